// The second paper's recognisers: a convolutional deep belief net, and the same network without pre-training.

import { type Excerpt, excerptOf } from "../../audio/clip.ts";
import type { Epoch, NetworkSpec } from "../../engine/addon.ts";
import { argMax, rowsOf } from "../../engine/arrays.ts";
import { Network } from "../../engine/network.ts";
import { keyOf, type Learn, type Recogniser, type Verdict } from "../recogniser.ts";
import {
  bandsOf,
  type NetworkSettings,
  networkSettings,
  PATCH_STRIDE,
  paperNetwork,
  type Trained,
  trainNetwork,
} from "./network.ts";
import { labelledSpectrograms, levelsOf } from "./spectrograms.ts";

/** Each patch votes with its log probabilities, by how little it looks like background. */
function verdictOf(patches: Float32Array[], sounds: number): Verdict {
  const votes = new Float32Array(patches[0].length);
  for (const patch of patches) {
    for (let label = 0; label < votes.length; label++)
      votes[label] += (1.001 - patch[sounds]) * Math.log(patch[label] + 1e-3);
  }
  const sound = argMax(votes.subarray(0, sounds));
  const weight = patches.reduce((sum, patch) => sum + 1.001 - patch[sounds], 0);
  const scores = votes.slice(0, sounds).map((vote) => vote / weight);
  if (votes[sounds + 1] > votes[sound]) return { sound, scores, confidence: 0, ignored: true };
  // Pauses and tails are background even in a known sound, so its better half of the patches decides.
  const best = patches
    .map((patch) => patch[sound])
    .sort((a, b) => b - a)
    .slice(0, Math.ceil(patches.length / 2));
  return { sound, scores, confidence: best.reduce((sum, probability) => sum + probability) / best.length };
}

/** A trained network. Its classes are the sounds, then the background, then the ignored examples if there are any. */
export class PatchNetwork implements Recogniser {
  readonly spec: NetworkSpec;
  /** Each layer's weights and biases, in the order of the layers. */
  readonly parameters: Float32Array;
  readonly curves: Epoch[];
  readonly #network: Network;
  readonly #sounds: number;
  readonly #input: NetworkSettings["input"];

  constructor(spec: NetworkSpec, { parameters, curves }: Trained, sounds: number, input: NetworkSettings["input"]) {
    [this.spec, this.parameters, this.curves] = [spec, parameters, curves];
    [this.#network, this.#sounds, this.#input] = [new Network(spec, parameters), sounds, input];
  }

  /** The class probabilities of each 100 ms patch of a 16 kHz mono clip. A patch begins every 50 ms. */
  probabilities(samples: Float32Array): Float32Array[] {
    const classes = this.#network.shapes().at(-1)?.maps as number;
    return rowsOf(this.#network.classify(levelsOf({ samples }, this.#input), PATCH_STRIDE), classes);
  }

  /** Finds the sound in a 16 kHz mono clip, and lets its patches vote. */
  classify(samples: Float32Array): Verdict {
    return this.recognise(excerptOf(samples));
  }

  recognise({ samples }: Excerpt): Verdict {
    return verdictOf(this.probabilities(samples), this.#sounds);
  }

  dispose(): void {
    this.#network.dispose();
  }
}

function learner(name: "cdbn" | "cnn"): Learn {
  return async (trainingSet, learnOptions) => {
    const settings = networkSettings(learnOptions.settings);
    const classes = trainingSet.sounds.length + (trainingSet.ignored.length > 0 ? 2 : 1);
    const spec = paperNetwork(bandsOf(settings.input), classes);
    const trained = await learnOptions.cache.remember(name, keyOf(trainingSet, settings), async () =>
      trainNetwork(
        spec,
        await labelledSpectrograms(trainingSet, settings, learnOptions.signal),
        name === "cdbn",
        settings,
        learnOptions,
      ),
    );
    return new PatchNetwork(spec, trained, trainingSet.sounds.length, settings.input);
  };
}

export const learnCdbn: Learn = learner("cdbn");
export const learnCnn: Learn = learner("cnn");
