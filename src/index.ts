import type { EvaluateOptions } from "./evaluation/evaluate.ts";
import type { Findings } from "./evaluation/report/findings.ts";
import type { PatchNetwork } from "./recognisers/cdbn/cdbn.ts";
import type { NetworkTraining } from "./recognisers/cdbn/standalone.ts";

export { readClip } from "./audio/clip.ts";
export type { AudioInput, Samples } from "./audio/input.ts";
export type { MicrophoneStatus } from "./audio/microphone.ts";
export type { Board } from "./board/board.ts";
export type { Epoch, Filterbank, Layer, MtrnnShape, RbmShape } from "./engine/addon.ts";
export { mfcc, mfccSequence, normalised, rangeOf, type SequenceRange } from "./engine/mfcc.ts";
export { Mtrnn, type MtrnnFit, type MtrnnStates, type MtrnnTraining } from "./engine/mtrnn.ts";
export { Rbm, type RbmTraining } from "./engine/rbm.ts";
export { Spectrum, spectrogram } from "./engine/spectrum.ts";
export type { Progress, ProgressOptions } from "./engine/training.ts";
export { type ErrorCode, PinnaError } from "./errors.ts";
export { PROTOCOL_NAMES, type ProtocolName } from "./evaluation/protocols/catalogue.ts";
export { reportPage } from "./evaluation/report/page.ts";
export {
  type AdjustOptions,
  type Classification,
  type ClassifyOptions,
  Pinna,
  type TeachOptions,
} from "./pinna.ts";
export type { ModelName } from "./recognisers/models.ts";
export type { ListenEvent, SoundEndEvent, SoundEvent } from "./runtime/detections.ts";
export type { ListenOptions } from "./runtime/events.ts";
export type { Answer } from "./runtime/model-manager.ts";
export type { PinnaOptions } from "./runtime/runtime.ts";
export type { TeachReport } from "./runtime/teaching.ts";
export type { Difference } from "./store/history.ts";
export type { TaughtSound, TaughtTake } from "./store/listing.ts";
export type { TrashedSound } from "./store/trash.ts";
export type { EvaluateOptions, Findings, NetworkTraining, PatchNetwork };

// These load their code when they are first called, so a program that only listens pays nothing for them.

/** Trains the convolutional deep belief net of Niwa et al. `classes` holds each class's clips, as 16 kHz mono. */
export async function trainCdbn(classes: Float32Array[][], training?: NetworkTraining): Promise<PatchNetwork> {
  return (await import("./recognisers/cdbn/standalone.ts")).trainPatchNetwork(classes, true, training);
}

/** The same network without pre-training. */
export async function trainCnn(classes: Float32Array[][], training?: NetworkTraining): Promise<PatchNetwork> {
  return (await import("./recognisers/cdbn/standalone.ts")).trainPatchNetwork(classes, false, training);
}

/** Runs one of the protocols of `pinna eval` on a folder of sounds. */
export async function evaluate(folder: string, options?: EvaluateOptions): Promise<Findings> {
  return (await import("./evaluation/evaluate.ts")).evaluate(folder, options);
}
