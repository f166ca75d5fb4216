// Procedural scenes to listen to.
import { concat, rowsOf } from "../../src/engine/arrays.ts";
import { Listener } from "../../src/runtime/listener.ts";
import { rmsOf } from "../../src/synth/mixing.ts";
import { renderNoise, renderTake } from "../../src/synth/sources.ts";

export const RATE = 16000;
export const silence = (seconds) => new Float32Array(seconds * RATE);
export const atRms = (samples, rms) =>
  samples.map(
    (
      (gain) => (sample) =>
        gain * sample
    )(rms / rmsOf(samples)),
  );
export const noise = (seconds, rms = 0.001, index = 2) =>
  atRms(renderNoise(index, seconds + 0.2).subarray(1600, -1600), rms);

/** Adds each [seconds, samples] to the bed. */
export function mixed(bed, ...parts) {
  for (const [at, samples] of parts)
    for (let i = 0; i < samples.length; i++) bed[Math.round(at * RATE) + i] += samples[i];
  return bed;
}

/** Three procedural voices that talk at once. */
export function babble(seconds, rms) {
  const voice = (index) =>
    concat(
      Array.from({ length: 2 * seconds }, (_, take) =>
        atRms(renderTake(7000 + index, take, 0.2, "speech").slice(0, -0.6 * RATE), 1),
      ),
    );
  return atRms(mixed(silence(seconds), ...[0, 1, 2].map((index) => [0, voice(index)])), rms);
}

/** Every event. The audio comes in chunks of 40 ms. */
export async function eventsIn(ear, samples, chunk = 640) {
  await ear.modelManager.refresh();
  const listener = new Listener(ear, false);
  const heard = [...rowsOf(samples, chunk).flatMap((block) => [...listener.push(block)]), ...listener.finish()];
  return heard.map(({ event }) => event);
}

/** Each sound once, with the `end` that it had in the end. */
export async function soundsIn(ear, samples) {
  const events = await eventsIn(ear, samples);
  const endOf = ({ start, label }) => events.findLast((event) => event.start === start && event.label === label).end;
  return events.filter(({ type }) => type === "sound").map((sound) => ({ ...sound, end: endOf(sound) }));
}
