// The outside teacher: EfficientAT mn04 (Schmid, Koutini and Widmer, MIT licence) on ONNX Runtime.
import { createRequire } from "node:module";
import { join } from "node:path";
import { peakOf } from "../../engine/arrays.ts";
import { packageRoot } from "../../engine/load.ts";
import { multiply } from "../../engine/matrix.ts";
import { FRAME, RATE, spectrogram } from "../../engine/spectrum.ts";

/** Gives an outside model's embedding of a sound, from its 16 kHz samples. */
export type Teacher = (samples: Float32Array) => Promise<Float32Array>;

/** The little of onnxruntime-node that is used. It is installed in training/, apart from the project. */
interface Runtime {
  Tensor: new (data: Float32Array, shape: number[]) => object;
  InferenceSession: {
    create(
      path: string,
      options: object,
    ): Promise<{ run(inputs: object, outputs: string[]): Promise<{ features: { data: Float32Array } }> }>;
  };
}

const [BANDS, BINS, TOP_HZ] = [128, FRAME / 2 + 1, 15000];
/** It was trained on 10 s, so a short sound is repeated to this many frames. */
const FRAMES = 288;

/**
 * [BINS × BANDS]. The model takes 32 kHz audio through a pre-emphasis of 0.97 and Kaldi's mel scale. Its window and
 * bins are as long and as wide as ours, so its spectrum is four times ours under these weights.
 */
function filterbank(): Float32Array {
  const step = Math.log1p(TOP_HZ / 700) / (BANDS + 1);
  return Float32Array.from({ length: BINS * BANDS }, (_, i) => {
    const hz = (Math.floor(i / BANDS) * RATE) / FRAME;
    const emphasis = 1 + 0.97 ** 2 - 2 * 0.97 * Math.cos((Math.PI * hz) / RATE);
    return 4 * emphasis * Math.max(0, 1 - Math.abs(Math.log1p(hz / 700) / step - (i % BANDS) - 1));
  });
}

/** `path` is the ONNX export, with the input "spec" and the output "features". */
export async function openTeacher(path: string): Promise<Teacher> {
  const runtime: Runtime = createRequire(join(packageRoot, "training", "package.json"))("onnxruntime-node");
  const session = await runtime.InferenceSession.create(path, { intraOpNumThreads: 1, logSeverityLevel: 3 });
  const weights = filterbank();
  return async (samples) => {
    const power = multiply(spectrogram(samples, "hannBins"), weights, BANDS);
    const [frames, gain] = [power.length / BANDS, (0.7 / peakOf(samples)) ** 2];
    const levels = new Float32Array(BANDS * FRAMES);
    for (let band = 0, at = 0; band < BANDS; band++) {
      for (let frame = 0; frame < FRAMES; frame++, at++) {
        levels[at] =
          frame < frames ? (Math.log(gain * power[frame * BANDS + band] + 1e-5) + 4.5) / 5 : levels[at - frames];
      }
    }
    const spec = new runtime.Tensor(levels, [1, 1, BANDS, FRAMES]);
    return (await session.run({ spec }, ["features"])).features.data.slice();
  };
}
