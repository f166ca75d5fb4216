import { native } from "./load.ts";
import { NativeObject } from "./native-object.ts";

/**
 * Which channels are microphones, where they are on the robot, and their last seconds of audio, which a decoder fills.
 * Times are in samples from the decoder's start. See native/direction/array.h.
 */
export class MicrophoneArray extends NativeObject<"array"> {
  /** Each channel's [x, y, z] in metres, or [] if it is no microphone. */
  constructor(positions: number[][]) {
    super(native().newArray(positions));
  }

  /** The power between two times, [ARRAY_BINS]. */
  spectrum(from: number, end: number): Float32Array {
    return native().arraySpectrum(this.handle, from, end);
  }

  /** The direction in degrees of what stands above `background` and is like `expected`, if that can be told. */
  locate(from: number, end: number, background: Float32Array, expected?: Float32Array): number | undefined {
    return native().arrayLocate(this.handle, from, end, background, expected);
  }
}
