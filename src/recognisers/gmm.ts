// The baseline that the first paper leaves to future work: one Gaussian mixture per sound, on the same MFCCs.
import { setImmediate } from "node:timers/promises";
import * as v from "valibot";
import { excerptOf } from "../audio/clip.ts";
import { argMax, concat, logistic, quantile } from "../engine/arrays.ts";
import { SEQUENCE_WIDTH } from "../engine/mfcc.ts";
import { fitMixture, meanLogLikelihood } from "../learning/mixture.ts";
import { checked, wholeNumber } from "../schema.ts";
import { FEATURE_SETTINGS, featuresOf } from "./features.ts";
import { keyOf, type Learn, readEach } from "./recogniser.ts";

const Settings = v.strictObject({
  components: v.optional(wholeNumber(1, 64), 4),
  ...FEATURE_SETTINGS,
});
const MOST_FOLDS = 4;
/** In nepers a frame: how far under a typical held-out example the threshold lies, and how soft it is. */
const SLACK = 3;

/** The threshold comes from examples that the mixture has not seen. A lone example can only be given more slack. */
function fitSound(sequences: Float32Array[], components: number): { mixture: Float32Array; threshold: number } {
  const fit = (parts: Float32Array[]): Float32Array => fitMixture(concat(parts), SEQUENCE_WIDTH, components);
  const mixture = fit(sequences);
  if (sequences.length === 1)
    return { mixture, threshold: meanLogLikelihood(mixture, sequences[0], SEQUENCE_WIDTH) - 4 * SLACK };
  const heldOut = sequences
    .slice(0, MOST_FOLDS)
    .map((sequence, index) => meanLogLikelihood(fit(sequences.toSpliced(index, 1)), sequence, SEQUENCE_WIDTH));
  return { mixture, threshold: quantile(heldOut, 0.5) - SLACK };
}

export const learnGmm: Learn = async (trainingSet, { cache, settings: given = {}, signal }) => {
  const settings = checked(Settings, given, "the gmm model's settings");
  const fits = await cache.remember("gmm", keyOf(trainingSet, settings), async () => {
    const fits = [];
    for (const examples of [...trainingSet.sounds, ...trainingSet.ignored.map((example) => [example])]) {
      fits.push(
        fitSound(
          await readEach(examples, (clip) => featuresOf(excerptOf(clip), settings), signal),
          settings.components,
        ),
      );
      await setImmediate();
    }
    return fits;
  });
  return {
    recognise(excerpt) {
      const features = featuresOf(excerpt, settings);
      const likelihoods = fits.map(({ mixture }) => meanLogLikelihood(mixture, features, SEQUENCE_WIDTH));
      const scores = Float32Array.from(likelihoods.slice(0, trainingSet.sounds.length));
      const sound = argMax(likelihoods.slice(0, trainingSet.sounds.length));
      if (argMax(likelihoods) !== sound) return { sound, scores, confidence: 0, ignored: true };
      return { sound, scores, confidence: logistic((likelihoods[sound] - fits[sound].threshold) / SLACK) };
    },
    dispose() {},
  };
};
