// The last day, with a strip for each sound.
import type { JSX } from "preact";
import type { Timeline as Day } from "../../messages.ts";
import { Card, Name } from "../controls.tsx";
import { clockTime, colourOf, type Sound } from "../format.ts";

const HEIGHT = 20;
/** The axis is labelled at this many equal steps. */
const STEPS = 4;

export function Timeline({ timeline, sounds }: { timeline: Day; sounds: Sound[] }): JSX.Element {
  const { from, slots, slotSeconds, kept } = timeline;
  const timeOf = (slot: number): string => clockTime(Date.parse(from) + 1000 * slotSeconds * slot);
  return (
    <Card title="The last day" empty={timeline.sounds.length === 0 && "Each sound's day will appear here."}>
      <ul class="timeline">
        {timeline.sounds.map(({ label, heard }) => {
          const total = heard.reduce((sum, { count }) => sum + count, 0);
          const most = Math.max(1, ...heard.map(({ seconds }) => seconds));
          const last = heard[heard.length - 1].slot;
          return (
            <li key={JSON.stringify(label)}>
              <div class="row wrap">
                <span class="grow">
                  <Name label={label} otherwise="unknown" />
                </span>
                <small>
                  {total <= 1 ? "once," : `${total} times, last`} around {timeOf(last)}
                </small>
              </div>
              <svg
                viewBox={`0 0 ${slots} ${HEIGHT}`}
                preserveAspectRatio="none"
                fill={colourOf(sounds, label)}
                aria-hidden="true"
              >
                {heard.map(({ slot, seconds }) => {
                  const height = HEIGHT * (0.4 + 0.6 * Math.sqrt(seconds / most));
                  return <rect key={slot} x={slot - 0.3} y={HEIGHT - height} width="1.3" height={height} />;
                })}
              </svg>
            </li>
          );
        })}
      </ul>
      <div class="axis" aria-hidden="true">
        {Array.from({ length: STEPS }, (_, step) => (
          <small key={step}>{timeOf((step * slots) / STEPS)}</small>
        ))}
        <small>now</small>
      </div>
      {!kept && <p class="hint">It starts afresh when the robot restarts.</p>}
    </Card>
  );
}
