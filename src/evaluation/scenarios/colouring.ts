// Simulated microphones, and a simulated bare room.
import { peakOf } from "../../engine/arrays.ts";
import type { Random } from "../../engine/random.ts";
import { RATE } from "../../engine/spectrum.ts";
import { Room } from "../../factory/corpus/rooms.ts";
import { decibels } from "../../synth/note.ts";

export type Effect = (samples: Float32Array) => Float32Array;

/** A Butterworth filter of even order, as a cascade of biquads. */
export function butterworth(pass: "low" | "high", hz: number, order: number): Effect {
  const [cos, sin] = [Math.cos, Math.sin].map((of) => of((2 * Math.PI * hz) / RATE));
  const b1 = pass === "low" ? 1 - cos : -1 - cos;
  const b0 = Math.abs(b1) / 2;
  return (input) => {
    const samples = input.slice();
    for (let section = 0; section < order / 2; section++) {
      const alpha = sin * Math.sin((Math.PI * (2 * section + 1)) / (2 * order));
      for (let i = 0, first = 0, second = 0; i < samples.length; i++) {
        const x = samples[i];
        const y = (b0 * x + first) / (1 + alpha);
        first = b1 * x + 2 * cos * y + second;
        second = b0 * x - (1 - alpha) * y;
        samples[i] = y;
      }
    }
    return samples;
  };
}

function band(low: number, high: number, order: number): Effect {
  return (samples) => butterworth("low", high, order)(butterworth("high", low, order)(samples));
}

/** Compresses levels by 3 to 1 down to 60 dB under the peak. The gain falls within 10 ms and recovers in 0.8 s. */
function automaticGain(samples: Float32Array): Float32Array {
  const floor = peakOf(samples) * decibels(-60);
  let level = floor;
  return samples.map((sample) => {
    const size = Math.max(floor, Math.abs(sample));
    level += (size - level) / (RATE * (size > level ? 0.01 : 0.8));
    return sample * level ** (-2 / 3);
  });
}

/** Overdriven by 18 dB. */
function clipping(samples: Float32Array): Float32Array {
  const most = peakOf(samples) * decibels(-18);
  return samples.map((sample) => Math.max(-most, Math.min(most, sample)));
}

/** A thin one, a telephone, one with automatic gain, and one that clips. */
export const CHEAP_MICROPHONES: Effect[] = [band(400, 4000, 4), band(300, 3400, 12), automaticGain, clipping];

/** Only reverberation arrives, which falls by 60 dB in 0.6 to 1.2 s and lacks the lowest and highest notes. */
export function bareRoom(random: Random): Room {
  const length = RATE * random.between(0.6, 1.2);
  const tail = Float32Array.from({ length }, (_, i) => random.between(-1, 1) * decibels((-60 * i) / length));
  return new Room(band(400, 5000, 2)(tail));
}
