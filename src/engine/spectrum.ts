import type { Filterbank } from "./addon.ts";
import { native } from "./load.ts";
import { NativeObject } from "./native-object.ts";

export { BANDS, FRAME, HOP, RATE } from "./constants.ts";

/** A streaming short-time power spectrum of 16 kHz mono. The frames do not depend on how the input is chunked. */
export class Spectrum extends NativeObject<"spectrum"> {
  constructor(filterbank: Filterbank = "mel") {
    super(native().newSpectrum(filterbank));
  }

  /** The frames that these samples complete, [frames × bands]. */
  process(samples: Float32Array): Float32Array {
    return native().spectrumProcess(this.handle, samples);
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
