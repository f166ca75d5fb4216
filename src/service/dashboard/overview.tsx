// The map of the sound space, the sensitivity and the robot's health.
import type { JSX } from "preact";
import type { MapPoint, Status } from "../messages.ts";
import { call } from "./api.ts";
import { Card } from "./controls.tsx";
import type { Act } from "./robot.ts";

const [WIDTH, HEIGHT, MARGIN] = [340, 210, 32];

export function SoundMap({ points }: { points: MapPoint[] }): JSX.Element {
  const scale = (values: number[], size: number): number[] => {
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return values.map((value) => MARGIN + ((value - low) / (high - low || 1)) * (size - 2 * MARGIN));
  };
  const [xs, ys] = [
    scale(
      points.map(({ x }) => x),
      WIDTH,
    ),
    scale(
      points.map(({ y }) => y),
      HEIGHT,
    ),
  ];
  const labels = [...new Set(points.map(({ label }) => label))];
  return (
    <Card title="Sound map" empty={points.length === 0 && "Sounds that are alike will lie close together here."}>
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label="Taught and unknown sounds, placed by likeness">
        {labels.map((label, index) => {
          const members = [...points.keys()].filter((member) => points[member].label === label);
          const colour = label === null ? "var(--dim)" : `hsl(${(160 + 137 * index) % 360} 60% 48%)`;
          const x = members.reduce((sum, member) => sum + xs[member], 0) / members.length;
          return (
            <g key={label} fill={colour}>
              {members.map((member) => (
                <circle
                  key={member}
                  cx={xs[member]}
                  cy={ys[member]}
                  r="4"
                  stroke={colour}
                  fill-opacity={label === null ? 0 : 0.7}
                />
              ))}
              <text x={x} y={Math.min(...members.map((member) => ys[member])) - 9} text-anchor="middle">
                {label}
              </text>
            </g>
          );
        })}
      </svg>
      <p class="hint">Close means alike. Hollow dots are unknown sounds.</p>
    </Card>
  );
}

export function Health({ status, act }: { status: Status; act: Act }): JSX.Element {
  const facts = {
    Microphone: status.microphone.state,
    Recognition: status.latencyMs === undefined ? "none yet" : `${status.latencyMs.toFixed(1)} ms`,
    Memory: `${status.rssMb.toFixed(0)} MB`,
    Temperature: status.celsius === undefined ? "not reported" : `${status.celsius.toFixed(0)} °C`,
    Board: `${status.board}, ${status.simd}`,
    ...(status.underVoltage && { Power: "under-voltage" }),
    ...(status.mqtt && { MQTT: status.mqtt }),
  };
  return (
    <Card title="Settings and health">
      <label class="row">
        Sensitivity
        <input
          class="grow"
          type="range"
          min="0.05"
          max="0.95"
          step="0.05"
          defaultValue={String(status.sensitivity)}
          onChange={({ currentTarget }) =>
            act(() => call("PUT", "sensitivity", { value: currentTarget.valueAsNumber }))
          }
        />
      </label>
      <p class="hint">Higher names more sounds, and more of them wrongly.</p>
      <dl>
        {Object.entries(facts).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </Card>
  );
}
