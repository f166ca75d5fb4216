// Audio of any format, rate and channel count to 16 kHz mono, and back to WAV. A decoder or converter that is given an
// array hears only its microphones, and fills it. `keptShare` is the share of the power that lies below 8 kHz,
// where the input so far is loudest.
import type { FileSummary, StreamState } from "./addon.ts";
import { native } from "./load.ts";
import type { MicrophoneArray } from "./microphone-array.ts";
import { NativeObject } from "./native-object.ts";

/** Reads an open file of any format that libsndfile knows. */
export class FileDecoder extends NativeObject<"file"> {
  constructor(descriptor: number, array?: MicrophoneArray) {
    super(native().newFileDecoder(descriptor, array?.handle));
  }

  /** The rest of the file. The caller owns each block. */
  *blocks(): Generator<Float32Array> {
    for (let block = native().fileRead(this.handle); block.length > 0; block = native().fileRead(this.handle))
      yield block;
  }

  get keptShare(): number {
    return native().fileKeptShare(this.handle);
  }

  summary(): FileSummary {
    return native().fileSummary(this.handle);
  }
}

/** Decodes uncompressed WAV as its bytes arrive. */
export class StreamDecoder extends NativeObject<"stream"> {
  constructor(array?: MicrophoneArray) {
    super(native().newStreamDecoder(array?.handle));
  }

  get state(): StreamState {
    return native().streamState(this.handle);
  }

  /** Whether a sample of the last push reached full scale. */
  get clipped(): boolean {
    return native().streamClipped(this.handle);
  }

  get keptShare(): number {
    return native().streamKeptShare(this.handle);
  }

  push(bytes: Uint8Array): Float32Array {
    return native().streamPush(this.handle, bytes);
  }

  flush(): Float32Array {
    return native().streamFlush(this.handle);
  }
}

/** Takes interleaved samples. */
export class Converter extends NativeObject<"converter"> {
  constructor(rate: number, channels: number, array?: MicrophoneArray) {
    super(native().newConverter(rate, channels, array?.handle));
  }

  get keptShare(): number {
    return native().converterKeptShare(this.handle);
  }

  push(interleaved: Float32Array): Float32Array {
    return native().convert(this.handle, interleaved);
  }

  flush(): Float32Array {
    return native().convert(this.handle);
  }
}

/** A WAV file of 16 kHz mono. */
export function encodeWav(samples: Float32Array): Buffer {
  return native().encodeWav(samples);
}
