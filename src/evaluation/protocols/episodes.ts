// How well a folder's sounds work: teach a few clips of each, ask about the others, and again with half of them untaught.
import { mean } from "../../engine/arrays.ts";
import { Random } from "../../engine/random.ts";
import { drawSplit, QUERIES, requireClasses } from "../data/split.ts";
import { calibrationOf, classFs, confusionOf, rocCurve, share, unknownDetection } from "../metrics.ts";
import { runAll } from "../pool.ts";
import { calibrationFigure, calibrationTable, confusedPairsTable } from "../report/answers.ts";
import { barChart, confusionChart, lineChart } from "../report/charts.ts";
import { curveFigures, spaceFigure, summarised, withError } from "../report/findings.ts";
import { noiseInWords, type Protocol, pathsOf, testNoiseOf } from "./protocol.ts";

const COLUMNS = {
  accuracy: "Accuracy",
  named: "Named rightly",
  macroF: "Macro F",
  auroc: "Unknown: AUROC",
  balanced: "Unknown: balanced",
};
type Column = keyof typeof COLUMNS;

export const episodes: Protocol = async (dataset, plan, running) => {
  const { seed, settings, models = ["fused"], episodes = 10, shots = 4 } = plan;
  const { labels } = dataset;
  requireClasses(dataset, 2, "eval");
  const draws = Array.from({ length: episodes }, (_, episode) => {
    const random = new Random(seed, episode);
    return {
      ...drawSplit(dataset, shots, QUERIES, random),
      known: random.shuffled([...labels.keys()]).slice(0, Math.ceil(labels.length / 2)),
    };
  });
  const testNoise = testNoiseOf(plan);
  const trials = models.map((model) =>
    draws.flatMap(({ training, test, known }) =>
      [training, known.map((label) => training[label])].map((taught) => ({
        model,
        settings,
        training: taught,
        test,
        seed,
        testNoise,
      })),
    ),
  );
  const results = await runAll("runTrial", trials, running);

  const byModel = models.map((name, model) => {
    const runs = draws.map(({ test, known }, episode) => {
      const [closed, open] = results[model].slice(2 * episode);
      const truths = test.map(({ label }) => labels.indexOf(label));
      const answers = closed.verdicts.map((verdict, index) => ({ ...verdict, truth: truths[index] }));
      const [taught, untaught] = [true, false].map((wanted) =>
        open.verdicts
          .filter((_, index) => known.includes(truths[index]) === wanted)
          .map(({ confidence }) => ({ confidence, named: confidence >= 0.5 })),
      );
      const scores: Record<Column, number> = {
        accuracy: share(answers, ({ sound, truth }) => sound === truth),
        named: share(answers, ({ sound, truth, confidence }) => sound === truth && confidence >= 0.5),
        macroF: mean(classFs(confusionOf(answers, labels.length))),
        ...unknownDetection(taught, untaught),
      };
      return {
        answers,
        taught,
        untaught,
        scores,
        judged: open.verdicts.map(({ sound, confidence }, index) => ({
          confidence,
          right: known[sound] === truths[index],
        })),
        curves: closed.curves,
        open: open.verdicts.map(({ embedding }, index) => ({ truth: truths[index], point: embedding as Float32Array })),
      };
    });
    const confusion = confusionOf(
      runs.flatMap(({ answers }) => answers),
      labels.length,
    );
    const calibration = calibrationOf(runs.flatMap(({ judged }) => judged));
    return { name, runs, confusion, calibration, of: (column: Column) => runs.map(({ scores }) => scores[column]) };
  });

  const columns = Object.keys(COLUMNS) as Column[];
  const rocs = byModel.map(({ name, runs }) => ({
    name,
    points: rocCurve(
      runs.flatMap(({ taught }) => taught.map(({ confidence }) => confidence)),
      runs.flatMap(({ untaught }) => untaught.map(({ confidence }) => confidence)),
    ),
  }));
  return {
    title: `Pinna on ${plan.name}`,
    summary: `${labels.length} classes and ${dataset.clips.length} clips. Each of ${episodes} episodes teaches ${shots} clips of a class and asks about up to ${QUERIES} others${testNoise ? `, in ${noiseInWords(testNoise)}` : ""}.`,
    tables: [
      ...byModel.map(({ name, confusion }) => confusedPairsTable(name, labels, confusion)),
      {
        title: "Scores in percent, with standard errors",
        rows: [
          ["Model", ...Object.values(COLUMNS)],
          ...byModel.map(({ name, of }) => [name, ...columns.map((column) => withError(of(column)))]),
        ],
        note: "Accuracy scores the closest class, and “named rightly” the answer given. For the unknown columns, only half of the classes are taught; “balanced” averages the taught sounds accepted and the others refused.",
      },
      ...byModel.map(({ name, calibration }) => calibrationTable(name, calibration)),
    ],
    figures: [
      ...byModel.map(({ name, confusion }) => ({
        title: `Confusion: ${name}`,
        chart: confusionChart(labels, confusion),
        note: "A row is a true class, and shows in percent what it was taken for.",
      })),
      {
        title: "F-measure of each class, in percent",
        chart: barChart(
          labels,
          byModel.map(({ name, confusion }) => ({ name, values: classFs(confusion) })),
        ),
      },
      {
        title: "Detecting unknown sounds",
        chart: lineChart(rocs, {
          x: "untaught sounds given a name",
          y: "taught sounds given a name",
          xRange: [0, 1],
          yRange: [0, 1],
        }),
        note: "Raising the sensitivity moves along the curve, up and to the right.",
      },
      calibrationFigure(byModel),
      ...byModel
        .filter(({ runs }) => runs[0].open[0].point)
        .map(({ name, runs }) =>
          spaceFigure(`The sound space: ${name}`, labels, runs[0].open, (label) => draws[0].known.includes(label)),
        ),
      ...curveFigures(byModel.flatMap(({ name, runs: [{ curves }] }) => (curves ? [{ name, curves }] : []))),
    ],
    results: Object.fromEntries(
      byModel.map(({ name, of }) => [
        name,
        Object.fromEntries(columns.map((column) => [column, summarised(of(column))])),
      ]),
    ),
    calibration: Object.fromEntries(byModel.map(({ name, calibration }) => [name, calibration])),
    record: {
      protocol: "episodes",
      seed,
      models,
      settings,
      shots,
      noise: testNoise,
      draws: draws.map(({ training, known }) => ({
        taught: pathsOf(training),
        known: known.map((label) => labels[label]),
      })),
    },
  };
};
