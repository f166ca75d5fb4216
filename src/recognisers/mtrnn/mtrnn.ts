// The first paper's recogniser: one MTRNN for all sounds, the nearest prototype in Cs space, unknown by prediction error.
import { excerptOf } from "../../audio/clip.ts";
import { argMax, logistic } from "../../engine/arrays.ts";
import { featuresOf } from "../features.ts";
import { keyOf, type Learn, readEach } from "../recogniser.ts";
import { mtrnnSettings } from "./settings.ts";
import { CsSpace, learnSpace } from "./space.ts";

/** How fast confidence falls with the log of the error. */
const STEEPNESS = 6;

export const learnMtrnn: Learn = async (trainingSet, learnOptions) => {
  const settings = mtrnnSettings(learnOptions.settings);
  const { learned, threshold, ignored } = await learnOptions.cache.remember(
    "mtrnn",
    keyOf(trainingSet, settings),
    async () => {
      const extract = (clip: Float32Array): Float32Array => featuresOf(excerptOf(clip), settings);
      const features = await readEach(trainingSet.sounds.flat(), extract, learnOptions.signal);
      const learned = await learnSpace(features, settings, learnOptions.threads, learnOptions);
      const space = new CsSpace(learned, settings);
      let next = 0;
      const classes = trainingSet.sounds.map((examples) => examples.map(() => next++));
      const threshold = space.threshold(
        features.map((each) => space.sequenceOf(each)),
        classes,
      );
      const ignored = await readEach(
        trainingSet.ignored,
        (clip) => space.locate(space.sequenceOf(extract(clip))),
        learnOptions.signal,
      );
      return { learned, threshold, ignored };
    },
  );
  const space = new CsSpace(learned, settings);
  const owners = trainingSet.sounds.flatMap((examples, sound) => examples.map(() => sound));
  const prototypes = [...learned.points, ...ignored];

  return {
    recognise(excerpt) {
      const sequence = space.sequenceOf(featuresOf(excerpt, settings));
      const point = space.locate(sequence);
      const nearness = space.distances(sequence, point, prototypes, settings.classifier).map((distance) => -distance);
      const sound = owners[argMax(nearness.slice(0, owners.length))];
      const scores = new Float32Array(trainingSet.sounds.length).fill(Number.NEGATIVE_INFINITY);
      for (const [example, owner] of owners.entries()) scores[owner] = Math.max(scores[owner], nearness[example]);
      if (argMax(nearness) >= owners.length) return { sound, scores, confidence: 0, ignored: true, embedding: point };
      return {
        sound,
        scores,
        embedding: point,
        confidence: logistic(STEEPNESS * Math.log(threshold / (space.predictionError(sequence, point) + 1e-9))),
      };
    },
    dispose() {},
  };
};
