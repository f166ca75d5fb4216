import type { Filterbank, Handle } from "./addon.ts";
import { native } from "./load.ts";

/** Samples a second of all audio inside Pinna. */
export const RATE = 16000;
/** Samples from one frame to the next: 10 ms. */
export const HOP = 160;
/** Samples in a frame. */
export const FRAME = 512;
/** Bands of the mel and gammatone filterbanks. */
export const BANDS = 64;

/** A streaming short-time power spectrum of 16 kHz mono. The frames do not depend on how the input is chunked. */
export class Spectrum {
  readonly #handle: Handle<"spectrum">;

  constructor(filterbank: Filterbank = "mel") {
    this.#handle = native().newSpectrum(filterbank);
  }

  /** The frames that these samples complete, [frames × bands]. */
  process(samples: Float32Array): Float32Array {
    return native().spectrumProcess(this.#handle, samples);
  }

  dispose(): void {
    native().dispose(this.#handle);
  }
}

/** The power spectrogram of a whole clip, [frames × bands]. */
export function spectrogram(samples: Float32Array, filterbank: Filterbank = "mel"): Float32Array {
  const spectrum = new Spectrum(filterbank);
  try {
    return spectrum.process(samples);
  } finally {
    spectrum.dispose();
  }
}
