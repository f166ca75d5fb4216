// The scrolling spectrogram with each sound marked where it lies, and what is sounding now.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { HeardSound } from "../../messages.ts";
import { connection, lastHeard, type RobotState, spectrum } from "../connection.ts";
import { LevelMeter, Name } from "../controls.tsx";
import { drawnLabel } from "../format.ts";
import { BANDS, cellsOf, imageOf, RANGE } from "../spectrogram.ts";
import { useStore } from "../store.ts";
import { kindOf } from "./heard.tsx";

const SECONDS = 10;
const COLUMNS = 100 * SECONDS;
const LANES = 4;
const LANE_PIXELS = 22;
/** A label's padding, and the gap to the next. */
const LABEL_MARGIN = 16;
/** On the narrowest phone. Labels that are apart there are apart at any width, also while the phone is turned. */
const PIXELS_A_SECOND = 29;
/** A short sound has ended when it is reported, so it counts as sounding for this long afterwards. */
const LINGER_MS = 3000;

/** Gives each sound's label the first lane in which it covers no earlier one. If all are taken, its lane is -1. */
function inLanes(sounds: HeardSound[]): { sound: HeardSound; text: string; lane: number }[] {
  const freeFrom = new Array<number>(LANES).fill(Number.NEGATIVE_INFINITY);
  return [...sounds]
    .sort((a, b) => a.start - b.start)
    .map((sound) => {
      const { text, width } = drawnLabel(sound.label ?? "?");
      const lane = freeFrom.findIndex((second) => second <= sound.start);
      if (lane >= 0) freeFrom[lane] = sound.start + (width + LABEL_MARGIN) / PIXELS_A_SECOND;
      return { sound, text, lane };
    });
}

function Spectrogram({ recent }: { recent: HeardSound[] }): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const now = useStore(spectrum)?.end ?? 0;
  /** The second from which the canvas shows the audio without a gap. */
  const drawnFrom = useRef(now);
  useEffect(() => {
    const context = canvas.current?.getContext("2d") as CanvasRenderingContext2D;
    let [peak, drawnTo] = [0, 0];
    return spectrum.subscribe((event) => {
      if (!event) return;
      const cells = cellsOf(event.bands);
      // The colours follow the recent peak, so that a faint microphone looks like a loud one.
      const mean = cells.reduce((sum, cell) => sum + cell) / cells.length;
      peak = Math.max(peak - 0.1, ...cells, RANGE, mean + 0.75 * RANGE);
      const image = imageOf(cells, peak);
      if (Math.abs(event.end - drawnTo) > 1) {
        context.clearRect(0, 0, COLUMNS, BANDS);
        drawnFrom.current = event.end;
      }
      drawnTo = event.end;
      context.drawImage(context.canvas, -image.width, 0);
      context.putImageData(image, COLUMNS - image.width, 0);
    });
  }, []);
  const share = (seconds: number): string => `${(100 * seconds) / SECONDS}%`;
  return (
    <div class="spectrogram">
      <canvas ref={canvas} width={COLUMNS} height={BANDS} role="img" aria-label="The last ten seconds' spectrogram" />
      {inLanes(recent)
        .filter(
          ({ sound }) => (sound.ongoing || sound.end > Math.max(now - SECONDS, drawnFrom.current)) && sound.start < now,
        )
        .map(({ sound: { id, label, start, end, ongoing }, text, lane }) => (
          <div
            key={id}
            class={`mark ${label === null ? "unknown" : ""}`}
            style={{ left: share(start - now + SECONDS), width: share((ongoing ? now : end) - start) }}
          >
            {lane >= 0 && <span style={{ top: `${lane * LANE_PIXELS}px` }}>{text}</span>}
          </div>
        ))}
    </div>
  );
}

const SIDES = ["ahead", "ahead left", "left", "behind left", "behind", "behind right", "right", "ahead right"];

function bearingText(degrees: number): string {
  return `${SIDES[Math.round(degrees / 45) % 8]}, ${Math.round(degrees) % 360}°`;
}

/** The robot from above, with its front (+x) at the top. `directions` are degrees anticlockwise from there. */
function Compass({ directions }: { directions: number[] }): JSX.Element {
  return (
    <svg
      class="compass"
      viewBox="-26 -26 52 52"
      role="img"
      aria-label={`Direction: ${directions.map(bearingText).join("; ")}`}
    >
      <circle r="22" />
      <path class="front" d="M0 -26 4 -20H-4z" />
      <path class="ticks" d="M0 22v-4M22 0h-4M-22 0h4" />
      {directions.map((degrees) => (
        <path key={degrees} class="needle" d="M0 -18 6 6 0 2-6 6z" transform={`rotate(${-degrees})`} />
      ))}
    </svg>
  );
}

function Now({ state: { status, recent } }: { state: RobotState }): JSX.Element {
  const [latest, link] = [useStore(lastHeard), useStore(connection)];
  const [expired, setExpired] = useState(latest);
  useEffect(() => {
    const timer = setTimeout(() => setExpired(latest), LINGER_MS);
    return () => clearTimeout(timer);
  }, [latest]);
  const lingering = latest && latest !== expired && !status.ongoing.some(({ id }) => id === latest.id) ? [latest] : [];
  const sounds = (link === "open" ? [...status.ongoing, ...lingering] : []).map((sound) => ({
    ...(recent.find(({ id }) => id === sound.id) ?? sound),
    direction: sound.direction,
  }));
  const directions = sounds.flatMap(({ direction }) => direction ?? []);
  return (
    <section class="now" aria-label="Sounding now">
      <div>
        <small>{["Now", ...directions.map(bearingText)].join(" · ")}</small>
        <p>
          {sounds.length === 0 && <span class="hint">nothing stands out</span>}
          {sounds.map((sound) => (
            <Name key={sound.id} label={sound.label} otherwise={kindOf(sound)} />
          ))}
        </p>
      </div>
      {(directions.length > 0 || recent.some(({ direction }) => direction !== undefined)) && (
        <Compass directions={directions} />
      )}
    </section>
  );
}

export function Live({ state }: { state: RobotState }): JSX.Element {
  return (
    <section class="card live" aria-label="Live sound">
      <Spectrogram recent={state.recent} />
      <div class="under">
        <Now state={state} />
        <LevelMeter />
      </div>
    </section>
  );
}
