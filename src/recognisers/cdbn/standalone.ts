// The second paper's networks for the library: trained on clips in memory, without a store.
import * as v from "valibot";
import type { Layer } from "../../engine/addon.ts";
import type { ProgressOptions } from "../../engine/training.ts";
import { checked, wholeNumber } from "../../schema.ts";
import { PatchNetwork } from "./cdbn.ts";
import { bandsOf, type NetworkSettings, networkSettings, paperNetwork, trainNetwork } from "./network.ts";
import { labelledSpectrograms } from "./spectrograms.ts";

/** Beside these, the settings of the models `cdbn` and `cnn`, which docs/papers.md lists. */
export interface NetworkTraining extends ProgressOptions, Partial<NetworkSettings> {
  /** In place of the paper's hidden layers. The output layer is added. */
  layers?: Layer[];
  threads?: number;
}

const Classes = v.pipe(v.array(v.pipe(v.array(v.instance(Float32Array)), v.nonEmpty())), v.nonEmpty());

/** `classes` holds each class's clips, as 16 kHz mono. With `pretrain` it is a CDBN, and without it a CNN. */
export async function trainPatchNetwork(
  classes: Float32Array[][],
  pretrain: boolean,
  { layers, threads = 1, signal, onProgress, ...given }: NetworkTraining = {},
): Promise<PatchNetwork> {
  const settings = networkSettings(given);
  // Training frees each clip that it has read, so it gets copies.
  const sounds = checked(Classes, classes, "the classes").map((clips) =>
    clips.map((clip) => ({ id: "", read: async () => clip.slice() })),
  );
  const paper = paperNetwork(bandsOf(settings.input), sounds.length + 1);
  const spec = layers ? { ...paper, layers: [...layers, ...paper.layers.slice(-1)] } : paper;
  const training = { threads: checked(wholeNumber(1, 64), threads, "threads"), signal, onProgress };
  const spectrograms = await labelledSpectrograms({ sounds, ignored: [] }, settings, signal);
  return new PatchNetwork(
    spec,
    await trainNetwork(spec, spectrograms, pretrain, settings, training),
    sounds.length,
    settings.input,
  );
}
