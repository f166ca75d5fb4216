// The streaming encoder's layers, and the heads that it is trained through.
import type { Layer, NetworkSpec } from "../../engine/addon.ts";
import { BANDS } from "../../engine/spectrum.ts";
import { HOP_FRAMES } from "../../learning/hops.ts";

/** The outputs that imitate the teachers on the foreground and on the background, and the logits. */
export const HEADS = { foreground: 208, background: 108, logits: 4 };
export const OUTPUTS: number = HEADS.foreground + HEADS.background + HEADS.logits;
export const LOGIT = { activity: OUTPUTS - 4, onset: OUTPUTS - 3, talk: OUTPUTS - 2, music: OUTPUTS - 1 };
/** Of the teachers' vectors, so that they are about as large as the logits. */
export const TARGET_LENGTH = 8;
/** The layers that the readout sees, and their widths: before the recurrence, after it, and the heads. */
export const TAPPED = { layers: [6, 9, 11], width: 256 + 256 + OUTPUTS };

/** Four convolutions over time and bands, then residual ones over hops, around a gated recurrence. */
export function streamNetwork(hops: number): NetworkSpec {
  const causal = { kind: "convolution", causal: true, rectify: true } as const;
  const square = (maps: number, frames: number, stride: [frames: number, bands: number]): Layer => ({
    ...causal,
    maps,
    size: { frames, bands: 3 },
    stride: { frames: stride[0], bands: stride[1] },
    padding: { frames: 0, bands: 1 },
  });
  const dense = (maps: number, bands = 1): Layer => ({ ...causal, maps, size: { frames: 1, bands } });
  const block = (dilation: number): Layer => ({
    ...causal,
    maps: 256,
    size: { frames: 2, bands: 1 },
    residual: true,
    dilation,
  });
  return {
    frames: hops * HOP_FRAMES,
    bands: BANDS,
    maps: 3,
    layers: [
      square(16, 3, [2, 1]),
      square(32, 4, [2, 2]),
      square(48, 3, [1, 2]),
      square(64, 3, [2, 2]),
      dense(256, BANDS / 8),
      block(1),
      block(2),
      { ...dense(512), rectify: false },
      { kind: "recurrence" },
      block(3),
      dense(384),
      { ...dense(OUTPUTS), rectify: false },
    ],
  };
}
