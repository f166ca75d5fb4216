// The first paper's last item of future work: sorting untaught sounds into classes, with no prototypes and no given number.
import { difference, mean, meanRow } from "../../engine/arrays.ts";
import { Random } from "../../engine/random.ts";
import { PinnaError } from "../../errors.ts";
import { groupsOf, recurringSounds } from "../../learning/grouping.ts";
import { drawSplit, requireClasses } from "../data/split.ts";
import { adjustedRandIndex, standardError } from "../metrics.ts";
import { runAll } from "../pool.ts";
import { spaceFigure, summarised } from "../report/findings.ts";
import { noiseInWords, type Protocol, pathsOf, testNoiseOf } from "./protocol.ts";

const UNTAUGHT = 5;
const MOST_CLIPS = 40;

export const groups: Protocol = async (dataset, plan, running) => {
  const { seed, settings, models = ["fused"], episodes = 20, shots = 4 } = plan;
  requireClasses(dataset, 3, "Grouping");
  const spaceless = models.find((model) => model !== "fused" && model !== "mtrnn");
  if (spaceless)
    throw new PinnaError("invalid-argument", `${spaceless} has no space to group sounds in; use fused or mtrnn`);
  const count = Math.min(UNTAUGHT, dataset.labels.length - 1);
  const draws = Array.from({ length: episodes }, (_, episode) => {
    const random = new Random(seed, episode);
    const labels = random.shuffled(dataset.labels);
    const untaught = labels.splice(0, count);
    const test = untaught.flatMap((label) =>
      random.shuffled(dataset.clips.filter((clip) => clip.label === label)).slice(0, MOST_CLIPS),
    );
    return {
      untaught,
      test: random.shuffled(test),
      training: drawSplit({ ...dataset, labels }, shots, 1, random).training,
    };
  });
  const testNoise = testNoiseOf(plan);
  const results = await runAll(
    "runTrial",
    models.map((model) => draws.map(({ training, test }) => ({ model, settings, training, test, seed, testNoise }))),
    running,
  );

  const byModel = models.map((name, model) => {
    const runs = draws.map(({ test, untaught }, episode) => {
      const points = results[model][episode].verdicts.map(({ embedding }, index) => ({
        truth: untaught.indexOf(test[index].label),
        point: embedding as Float32Array,
      }));
      const embeddings = points.map(({ point }) => point);
      const centre = meanRow(embeddings);
      // Cs values have no natural origin, so their directions are taken from their mean.
      const parts =
        name === "fused" ? recurringSounds(embeddings) : groupsOf(embeddings.map((point) => difference(point, centre)));
      // Each clip is given its group's first member. One that is in no group stands alone.
      const found = points.map((_, index) => parts.find((members) => members.includes(index))?.[0] ?? index);
      return {
        points,
        groups: parts.length,
        agreement: adjustedRandIndex(
          points.map(({ truth }) => truth),
          found,
        ),
      };
    });
    return {
      name,
      runs,
      agreements: runs.map(({ agreement }) => agreement),
      groups: mean(runs.map(({ groups }) => groups)),
    };
  });
  return {
    title: `Grouping untaught sounds of ${plan.name}`,
    summary: `Each of ${episodes} draws leaves ${count} classes untaught and groups their clips${testNoise ? `, in ${noiseInWords(testNoise)}` : ""}.`,
    tables: [
      {
        title: "Agreement with the true classes",
        rows: [
          ["Model", "Adjusted Rand index", "Groups found"],
          ...byModel.map(({ name, agreements, groups }) => [
            name,
            `${mean(agreements).toFixed(3)} ±${standardError(agreements).toFixed(3)}`,
            groups.toFixed(1),
          ]),
        ],
      },
    ],
    figures: byModel.map(({ name, runs }) =>
      spaceFigure(`The first draw: ${name}`, draws[0].untaught, runs[0].points, () => false),
    ),
    results: Object.fromEntries(
      byModel.map(({ name, agreements, groups }) => [name, { adjustedRandIndex: summarised(agreements), groups }]),
    ),
    record: {
      protocol: "groups",
      seed,
      models,
      settings,
      shots,
      noise: testNoise,
      draws: draws.map(({ untaught, training }) => ({ untaught, taught: pathsOf(training) })),
    },
  };
};
