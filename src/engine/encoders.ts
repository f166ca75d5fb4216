// The two encoders' networks, which run in integers from packed weights.
import type { Description, Embedding, Handle, MelExcerpt, NetworkSpec, Pooled, StreamNetworks } from "./addon.ts";
import { native } from "./load.ts";
import { Forkable } from "./native-object.ts";

/** The causal network that gives a row of outputs for each hop. See native/encoder/stream.h. */
export class StreamNetwork extends Forkable<"encoder"> {
  constructor(networks: StreamNetworks) {
    super(native().newStreamEncoder(networks));
  }

  /** From a clip's mel power [frames × BANDS] to [hops × outputs], as if a stream held only that clip. */
  encode(power: Float32Array): Float32Array {
    return native().encodeClip(this.handle, power);
  }

  /** The same for each clip, off the JavaScript thread. */
  encodeAll(clips: Float32Array[]): Promise<Float32Array[]> {
    return this.onCopy((copy) => native().encodeClips(copy, clips));
  }

  protected fork(): Handle<"encoder"> {
    return native().encoderFork(this.handle);
  }
}

/** The foreground of a whole clip's outputs [hops × width], whose hops weigh as they do while listening. */
export function poolForeground(foreground: Embedding, outputs: Float32Array, width: number): Pooled {
  return native().poolForeground(foreground, outputs, width);
}

/** The network that sums up a whole excerpt, beside its auditory statistics. See native/encoder/excerpt.h. */
export class ExcerptNetwork extends Forkable<"excerpt"> {
  constructor(network: NetworkSpec, packed: Uint8Array) {
    super(native().newExcerptEncoder(network, packed));
  }

  describe(excerpt: MelExcerpt): Description {
    return native().describe(this.handle, excerpt);
  }

  /** The same for each sound, off the JavaScript thread. */
  describeAll(sounds: MelExcerpt[]): Promise<Description[]> {
    return this.onCopy((copy) => native().describeAll(copy, sounds));
  }

  protected fork(): Handle<"excerpt"> {
    return native().excerptEncoderFork(this.handle);
  }
}
