// The scrolling spectrogram, with each detection marked where it lies.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { HeardSound, ServiceEvent } from "../messages.ts";
import { liveListeners } from "./robot.ts";

const BANDS = 64;
const COLUMNS = 1000;
const SECONDS = 10;
/** Cells are half a decibel. This many of them, under the recent peak, are drawn. */
const RANGE = 130;

function draw(canvas: HTMLCanvasElement, cells: Uint8Array, top: number): void {
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  const columns = cells.length / BANDS;
  const image = context.createImageData(columns, BANDS);
  cells.forEach((cell, index) => {
    const heat = Math.max(0, 1 + (cell - top) / RANGE);
    const pixel = (BANDS - 1 - (index % BANDS)) * columns + Math.floor(index / BANDS);
    image.data.set(
      [16 + 420 * heat ** 2, 20 + 235 * heat ** 2.4, 34 + 420 * heat * (1 - heat) + 110 * heat ** 6, 255],
      4 * pixel,
    );
  });
  context.drawImage(canvas, -columns, 0);
  context.putImageData(image, COLUMNS - columns, 0);
}

export function Live({ recent }: { recent: HeardSound[] }): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [{ end, level }, setNow] = useState({ end: 0, level: -100 });
  useEffect(() => {
    let top = 0;
    const listener = (event: ServiceEvent): void => {
      if (event.type !== "spectrum" || !canvas.current) return;
      const cells = Uint8Array.from(atob(event.bands), (character) => character.charCodeAt(0));
      // A faint microphone gets the same picture as a loud one.
      top = Math.max(
        top - 0.1,
        Math.max(...cells),
        RANGE,
        cells.reduce((sum, cell) => sum + cell) / cells.length + 0.75 * RANGE,
      );
      draw(canvas.current, cells, top);
      setNow(event);
    };
    liveListeners.add(listener);
    return () => liveListeners.delete(listener);
  }, []);
  const percent = (seconds: number): string => `${(100 * seconds) / SECONDS}%`;
  return (
    <section class="live" aria-label="Live sound">
      <div class="spectrogram">
        <canvas ref={canvas} width={COLUMNS} height={BANDS} role="img" aria-label="The last ten seconds' spectrogram" />
        {recent
          .filter((sound) => sound.end > end - SECONDS && sound.end <= end + 1)
          .map((sound) => (
            <div
              key={sound.id}
              class={`mark ${sound.label === null ? "unknown" : ""}`}
              style={{ left: percent(sound.start - end + SECONDS), width: percent(sound.end - sound.start) }}
            >
              <span class={sound.label === null ? "own" : ""}>{sound.label ?? "?"}</span>
            </div>
          ))}
      </div>
      <label class="level">
        Level <meter min={-80} max={0} high={-3} optimum={-30} value={level} />{" "}
        <span>{level <= -100 ? "silent" : `${level} dB`}</span>
      </label>
    </section>
  );
}
