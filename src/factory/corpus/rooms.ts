// Convolves samples with measured and made-up impulse responses.
import FFT from "fft.js";
import { normalise, peakOf } from "../../engine/arrays.ts";
import type { Random } from "../../engine/random.ts";
import { RATE } from "../../engine/spectrum.ts";
import { decibels } from "../../synth/note.ts";

/** Samples in a block, and in the longest response. */
const BLOCK = 1 << 14;
const fft = new FFT(2 * BLOCK);
/** Interleaved complex values. */
const [signal, spectrum] = [new Float64Array(4 * BLOCK), new Float64Array(4 * BLOCK)];

/** A direct path, then reflections that grow duller as they fade. Far off in a bare room, there is no direct path. */
export function madeUpResponse(random: Random): Float32Array {
  const [seconds, damping, density] = [random.log(0.2, 2), random.between(0, 0.9), random.log(0.02, 1)];
  const response = new Float32Array(BLOCK);
  for (let i = random.below(0.02 * RATE), smooth = 0; i < BLOCK; i++) {
    const age = i / RATE / seconds;
    const reflection = random.chance(density * (1 + i / 800)) ? random.between(-1, 1) : 0;
    smooth += (1 - damping * Math.min(1, 3 * age)) * (reflection - smooth);
    response[i] = smooth * decibels(-60 * age);
  }
  normalise(response)[0] += random.chance(0.35) ? 0 : decibels(random.between(-12, 6));
  return response;
}

export class Room {
  readonly #transfer = new Float64Array(4 * BLOCK);

  constructor(response: Float32Array) {
    const peak = peakOf(response);
    const first = response.findIndex((sample) => Math.abs(sample) > peak / 20);
    signal.fill(0);
    for (const [i, sample] of response.subarray(first, first + BLOCK).entries())
      signal[2 * i] = sample * Math.min(1, (4 * (BLOCK - i)) / BLOCK);
    fft.transform(this.#transfer, signal);
  }

  /**
   * The samples convolved with this room's response, with their tail. Two blocks share each transform, as its real and
   * imaginary parts.
   */
  hear(samples: Float32Array): Float32Array {
    const heard = new Float32Array(samples.length + 3 * BLOCK);
    const transfer = this.#transfer;
    for (let at = 0; at < samples.length; at += 2 * BLOCK) {
      signal.fill(0);
      for (let i = 0; i < 2 * BLOCK && at + i < samples.length; i++)
        signal[i < BLOCK ? 2 * i : 2 * (i - BLOCK) + 1] = samples[at + i];
      fft.transform(spectrum, signal);
      for (let i = 0; i < spectrum.length; i += 2) {
        const real = spectrum[i];
        spectrum[i] = real * transfer[i] - spectrum[i + 1] * transfer[i + 1];
        spectrum[i + 1] = real * transfer[i + 1] + spectrum[i + 1] * transfer[i];
      }
      fft.inverseTransform(signal, spectrum);
      for (let i = 0; i < 2 * BLOCK; i++) {
        heard[at + i] += signal[2 * i];
        heard[at + BLOCK + i] += signal[2 * i + 1];
      }
    }
    return heard.subarray(0, samples.length + BLOCK);
  }
}
