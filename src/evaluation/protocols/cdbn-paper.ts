// The experiment of Niwa et al., section 3, on their STFT input and on the gammatone input that they leave to future work.
import { mean } from "../../engine/arrays.ts";
import { Random } from "../../engine/random.ts";
import { PinnaError } from "../../errors.ts";
import { type NetworkSettings, networkSettings } from "../../recognisers/cdbn/network.ts";
import type { Dataset } from "../data/dataset.ts";
import { drawSplit, requireClasses, type Split } from "../data/split.ts";
import { classFs, confusionOf } from "../metrics.ts";
import { runAll } from "../pool.ts";
import { barChart, confusionChart } from "../report/charts.ts";
import { curveFigures, summarised, withError } from "../report/findings.ts";
import { noiseInWords, type Protocol, pathsOf } from "./protocol.ts";

/** Section 3.1. The noise is added to the recordings, so the learner adds no copies or strangers of its own. */
const PRINTED: Omit<NetworkSettings, "input"> = {
  rbmEpochs: 100,
  rbmRate: 0.0001,
  rate: 0.001,
  epochs: 100,
  patience: 8,
  copies: 0,
  strangers: 0,
  seed: 0,
};
const TRAINING_SHARE = 0.7;

function givenSplit({ labels, clips }: Dataset, test: Dataset, shots: number | undefined, random: Random): Split {
  const strays = test.labels.filter((label) => !labels.includes(label));
  if (strays.length > 0)
    throw new PinnaError(
      "invalid-argument",
      `the test set has classes that the training set lacks: ${strays.join(", ")}`,
    );
  return {
    training: labels.map((label) => random.shuffled(clips.filter((clip) => clip.label === label)).slice(0, shots)),
    test: test.clips.map((clip) => ({ ...clip, index: clips.length + clip.index })),
  };
}

export const cdbnPaper: Protocol = async (dataset, plan, running) => {
  const { labels, clips } = dataset;
  const smallest = Math.min(...labels.map((label) => clips.filter((clip) => clip.label === label).length));
  const { seed, episodes = 3, snr = 10, shots = Math.max(1, Math.round(TRAINING_SHARE * smallest)) } = plan;
  requireClasses(dataset, 2, "The second paper's protocol");
  const noise = { snr, files: plan.materials.noise };
  const draws = Array.from({ length: episodes }, (_, episode) => {
    const random = new Random(seed, episode);
    return plan.test
      ? givenSplit(dataset, plan.test, plan.shots, random)
      : drawSplit(dataset, shots, Number.POSITIVE_INFINITY, random);
  });
  const inputs = plan.settings && "input" in plan.settings ? [plan.settings.input] : ["stft", "gammatone"];
  const networks = inputs.flatMap((input) =>
    (["cdbn", "cnn"] as const).map((model) => ({
      name: `${model.toUpperCase()}, ${input}`,
      model,
      settings: networkSettings({ ...PRINTED, input, ...plan.settings }),
    })),
  );
  const trials = networks.map(({ model, settings }) =>
    draws.map((split, episode) => ({
      model,
      settings: { ...settings, seed: settings.seed + episode },
      ...split,
      seed: seed + episode,
      trainingNoise: noise,
      testNoise: noise,
    })),
  );
  const results = await runAll("runTrial", trials, running);

  const scored = networks.map(({ name }, network) => {
    const runs = results[network];
    const answers = runs.map(({ verdicts }, episode) =>
      verdicts.map(({ sound }, index) => ({ sound, truth: labels.indexOf(draws[episode].test[index].label) })),
    );
    return {
      name,
      curves: runs[0].curves ?? [],
      confusion: confusionOf(answers.flat(), labels.length),
      fs: answers.map((each) => classFs(confusionOf(each, labels.length))),
    };
  });
  // Guessing evenly gives each class's clips to all classes alike.
  const chance = {
    name: "chance",
    fs: draws.map(({ test }) =>
      classFs(labels.map((label) => Array(labels.length).fill(test.filter((clip) => clip.label === label).length))),
    ),
  };
  const columns = [...scored, chance];
  const tested = [...labels.keys()].filter((label) => draws[0].test.some((clip) => clip.label === labels[label]));
  const macro = (fs: number[][]): number[] => fs.map((each) => mean(tested.map((label) => each[label])));

  return {
    title: `The CDBN paper's protocol on ${plan.name}`,
    summary: `${labels.length} classes, ${plan.test ? "tested on a separate folder" : `${shots} clips of each for training`}, ${episodes} runs. Training and test clips are in ${noiseInWords(noise)}.`,
    tables: [
      {
        title: "F-measure in percent, with standard errors",
        rows: [
          ["Class", ...columns.map(({ name }) => name)],
          ...tested.map((label) => [
            labels[label],
            ...columns.map(({ fs }) => withError(fs.map((each) => each[label]))),
          ]),
          ["Macro F", ...columns.map(({ fs }) => withError(macro(fs)))],
        ],
        note: "A clip's class is the vote of its patches.",
      },
    ],
    figures: [
      ...curveFigures(scored),
      {
        title: "Figure 4: F-measure of each class, in percent",
        chart: barChart(
          tested.map((label) => labels[label]),
          columns.map(({ name, fs }) => ({ name, values: tested.map((label) => mean(fs.map((each) => each[label]))) })),
        ),
      },
      ...scored.map(({ name, confusion }) => ({
        title: `Confusion: ${name}`,
        chart: confusionChart(labels, confusion),
      })),
    ],
    results: Object.fromEntries(columns.map(({ name, fs }) => [name, { macroF: summarised(macro(fs)) }])),
    record: { protocol: "cdbn", seed, noise, networks, draws: draws.map(({ training }) => pathsOf(training)) },
  };
};
