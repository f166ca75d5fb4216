// The taught and unknown sounds on a plane, with labels that cover neither each other nor, if they can help it, a dot.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { MapPoint } from "../../messages.ts";
import { call } from "../api.ts";
import type { RobotState } from "../connection.ts";
import { Card } from "../controls.tsx";
import { colourOf, drawnLabel } from "../format.ts";

const [WIDTH, HEIGHT, MARGIN] = [320, 220, 24];
const LINE = 20;
/** Between the places that are tried for a label. */
const GRID = 10;
/** Covering one dot is as bad as lying this much further from the sound. */
const DOT_COST = 25;

/** `x` and `y` are its centre. */
interface Label extends MapPoint {
  text: string;
  width: number;
}

function fitted(points: MapPoint[]): MapPoint[] {
  const [xs, ys] = (["x", "y"] as const).map((axis) => {
    const values = points.map((point) => point[axis]);
    const [low, high, size] = [Math.min(...values), Math.max(...values), axis === "x" ? WIDTH : HEIGHT];
    return values.map((value) => MARGIN + ((value - low) / (high - low || 1)) * (size - 2 * MARGIN));
  });
  return points.map(({ label }, index) => ({ label, x: xs[index], y: ys[index] }));
}

/** Each label takes the free place that is closest to its sound's centre. One that finds none is left out. */
function labelsFor(dots: MapPoint[]): Label[] {
  const placed: Label[] = [];
  for (const label of new Set(dots.flatMap((dot) => dot.label ?? []))) {
    const own = dots.filter((dot) => dot.label === label);
    const mean = (axis: "x" | "y"): number => own.reduce((sum, dot) => sum + dot[axis], 0) / own.length;
    const [{ text, width }, centreX, centreY] = [drawnLabel(label), mean("x"), mean("y")];
    let [best, least] = [undefined as Label | undefined, Number.POSITIVE_INFINITY];
    for (let x = width / 2 + 2; x < WIDTH - width / 2; x += GRID) {
      for (let y = LINE / 2; y <= HEIGHT - LINE / 2; y += GRID) {
        const meets = (other: MapPoint, across: number, down: number): boolean =>
          Math.abs(other.x - x) < (width + across) / 2 && Math.abs(other.y - y) < down;
        const distance = Math.hypot(x - centreX, y - centreY);
        if (distance >= least || placed.some((other) => meets(other, other.width + 8, LINE))) continue;
        const cost = distance + DOT_COST * dots.filter((dot) => meets(dot, 10, 13)).length;
        if (cost < least) [best, least] = [{ label, text, width, x, y }, cost];
      }
    }
    if (best) placed.push(best);
  }
  return placed;
}

export function SoundMap({ state: { sounds: list, recent, unknown } }: { state: RobotState }): JSX.Element {
  const [{ dots, labels }, setMap] = useState({ dots: [] as MapPoint[], labels: [] as Label[] });
  const [visible, setVisible] = useState(false);
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setVisible(entries[entries.length - 1].isIntersecting));
    observer.observe(frame.current as Element);
    return () => observer.disconnect();
  }, []);
  // The robot works the map out anew each time, so it is asked only while the map is in view and may have changed.
  useEffect(() => {
    const leave = new AbortController();
    if (visible)
      call<MapPoint[]>("GET", "map", undefined, leave.signal)
        .then(fitted)
        .then((points) => setMap({ dots: points, labels: labelsFor(points) }))
        .catch(() => {}); // the old map stays
    return () => leave.abort();
  }, [visible, list.change, unknown.length, recent.find(({ label }) => label === null)?.id]);
  return (
    <div ref={frame}>
      <Card title="Sound map" empty={dots.length === 0 && "Sounds that are alike will lie close together here."}>
        <svg
          class="map"
          viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
          role="img"
          aria-label="Taught and unknown sounds, placed by likeness"
        >
          {dots.map(({ label, x, y }, index) => {
            const colour = colourOf(list.sounds, label);
            return <circle key={index} cx={x} cy={y} r="4" stroke={colour} fill={label === null ? "none" : colour} />;
          })}
          {labels.map(({ label, text, x, y }) => (
            <text key={label} x={x} y={y} fill={colourOf(list.sounds, label)}>
              {text}
            </text>
          ))}
        </svg>
        <p class="hint">Close means alike. Hollow dots are unknown sounds.</p>
      </Card>
    </div>
  );
}
