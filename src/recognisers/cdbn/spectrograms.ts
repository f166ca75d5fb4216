// The labelled spectrograms that the second paper's networks learn from. Class `sounds.length` is the background.
import { type Excerpt, excerptOf } from "../../audio/clip.ts";
import { concat, peakOf } from "../../engine/arrays.ts";
import { toLevels } from "../../engine/features.ts";
import { release } from "../../engine/load.ts";
import { Random } from "../../engine/random.ts";
import { FRAME, HOP, RATE, spectrogram } from "../../engine/spectrum.ts";
import { withNoise } from "../../synth/mixing.ts";
import { renderNoise, renderTake } from "../../synth/sources.ts";
import { readEach, type TrainingSet } from "../recogniser.ts";
import { type LabelledSpectrogram, type NetworkSettings, PATCH_FRAMES } from "./network.ts";

const PATCH_SAMPLES = FRAME + (PATCH_FRAMES - 1) * HOP;
/** Only this many samples of a sound are learned from, which bounds the memory that teaching takes. */
const LONGEST = 2 * RATE;
const LONGEST_BACKGROUND = 0.4 * RATE;
/** The samples of noise before a noisy copy, which are an example of the background. */
const MARGIN = 0.125 * RATE;
const STRANGER_SAMPLES = 0.3 * RATE;
/** Every fourth example is held out for early stopping. */
const HELD_OUT = 4;

type Input = NetworkSettings["input"];

function powerOf(samples: Float32Array, input: Input): Float32Array {
  const padded =
    samples.length < PATCH_SAMPLES ? concat([samples, new Float32Array(PATCH_SAMPLES - samples.length)]) : samples;
  return spectrogram(padded, input === "stft" ? "bins" : "gammatone");
}

/** Log power under the sound's own peak, so that gain does not matter, spread to about unit variance. */
function standardised(power: Float32Array, peak: number): Float32Array {
  const levels = toLevels(power, Math.max(peak, 1e-12));
  release(power);
  for (let i = 0; i < levels.length; i++) levels[i] = 4 * (levels[i] - 0.4);
  return levels;
}

export function levelsOf({ samples }: Pick<Excerpt, "samples">, input: Input): Float32Array {
  const power = powerOf(samples, input);
  return standardised(power, peakOf(power));
}

/** A sound, and the noise around it on the same scale. */
function soundAndNoiseLevels(
  sound: Float32Array,
  noise: Float32Array,
  input: Input,
): { sound: Float32Array; noise?: Float32Array } {
  const power = powerOf(sound, input);
  const peak = peakOf(power);
  return {
    sound: standardised(power, peak),
    noise:
      noise.length < PATCH_SAMPLES
        ? undefined
        : standardised(powerOf(noise.subarray(-LONGEST_BACKGROUND), input), peak),
  };
}

export async function labelledSpectrograms(
  trainingSet: TrainingSet,
  { input, copies, strangers, seed }: NetworkSettings,
  signal?: AbortSignal,
): Promise<LabelledSpectrogram[]> {
  const random = new Random(seed, 1);
  const background = trainingSet.sounds.length;
  const noises = Array.from({ length: copies > 0 ? 8 : 0 }, (_, index) =>
    renderNoise(index, 2.5).subarray(RATE / 10, -RATE / 10),
  );
  const spectrograms: LabelledSpectrogram[] = [];
  const add = (clip: Float32Array, label: number, heldOut: boolean): void => {
    const { samples } = excerptOf(clip);
    const sound = samples.subarray(0, LONGEST);
    const leadIn =
      samples.buffer === clip.buffer
        ? clip.subarray(0, (samples.byteOffset - clip.byteOffset) / 4)
        : new Float32Array();
    const versions = [soundAndNoiseLevels(sound, leadIn, input)];
    for (let copy = 0; copy < copies; copy++) {
      const noisy = withNoise(sound, random.pick(noises), random.between(3, 25), MARGIN / RATE, random);
      versions.push(soundAndNoiseLevels(noisy.subarray(MARGIN, -MARGIN), noisy.subarray(0, MARGIN), input));
      release(noisy);
    }
    for (const { sound, noise } of versions) {
      spectrograms.push({ levels: sound, label, heldOut });
      if (noise) spectrograms.push({ levels: noise, label: background, heldOut });
    }
  };
  for (const [label, examples] of [...trainingSet.sounds, trainingSet.ignored].entries()) {
    let index = 0;
    // The ignored examples are a class of their own, after the background.
    await readEach(
      examples,
      (clip) => add(clip, label < background ? label : background + 1, ++index % HELD_OUT === 0),
      signal,
    );
  }
  // A softmax must give every sound to some class, so the background takes in procedural sounds of all kinds.
  for (let index = 0; index < strangers; index++) {
    add(renderTake(index, 0, 0).subarray(0, STRANGER_SAMPLES), background, index % HELD_OUT === 0);
  }
  return spectrograms;
}
