// The experiment of Zhang et al., section 3: four class groups, all four and each pair as known, 11 draws of four examples.
import { mean, rowsOf } from "../../engine/arrays.ts";
import { SEQUENCE_WIDTH } from "../../engine/mfcc.ts";
import { Random } from "../../engine/random.ts";
import { type MtrnnSettings, mtrnnSettings } from "../../recognisers/mtrnn/settings.ts";
import { RWCP_GROUPS } from "../data/dataset.ts";
import { drawSplit, requireClasses } from "../data/split.ts";
import { share, variance } from "../metrics.ts";
import { runAll } from "../pool.ts";
import { barChart, lineChart } from "../report/charts.ts";
import { type Figure, percent, spaceFigure, type Table } from "../report/findings.ts";
import type { Placed, SpaceResult } from "../trials.ts";
import { type Protocol, pathsOf } from "./protocol.ts";

/** Table 2 and section 3.1. The paper gives no β, rate or smoothing. */
const PRINTED: MtrnnSettings = {
  fast: 40,
  slow: 5,
  ioTau: 2,
  fastTau: 5,
  slowTau: 10000,
  beta: 0.9,
  steps: 150,
  smoothing: 5,
  optimiser: "descent",
  epochs: 50000,
  classifier: "nearest",
  seed: 0,
};
const COMPOSITIONS = [
  [0, 1, 2, 3],
  [0, 1],
  [0, 2],
  [0, 3],
  [1, 2],
  [1, 3],
  [2, 3],
];
const THRESHOLD_STEP = 0.001;

type Classifier = MtrnnSettings["classifier"];
type Tested = Placed & { truth: number; isKnown: boolean };

/** Table 4 for RWCP; otherwise four runs of the sorted classes. */
function groupsOf(labels: string[]): number[][] {
  if (RWCP_GROUPS.flat().every((name) => labels.includes(name)))
    return RWCP_GROUPS.map((names) => names.map((name) => labels.indexOf(name)));
  return [0, 1, 2, 3].map((group) =>
    [...labels.keys()].filter((label) => Math.floor((4 * label) / labels.length) === group),
  );
}

function detectionAt(tested: Tested[], threshold: number): number {
  return share(tested, ({ error, isKnown }) => error <= threshold === isKnown);
}

function bestDetection(tested: Tested[]): number {
  const steps = Math.ceil(Math.max(...tested.map(({ error }) => error)) / THRESHOLD_STEP);
  return Math.max(...Array.from({ length: steps + 1 }, (_, step) => detectionAt(tested, step * THRESHOLD_STEP)));
}

function predictionFigure({ label, actual, predicted }: SpaceResult["predictions"][number], trained: boolean): Figure {
  const series = [0, 1, 2].flatMap((colour) =>
    [actual, predicted].map((sequence) => ({
      name: `MFCC ${colour + 1}, ${sequence === actual ? "actual" : "predicted"}`,
      colour,
      faint: sequence !== actual,
      points: rowsOf(sequence, SEQUENCE_WIDTH).map((step, index): [number, number] => [index, step[colour]]),
    })),
  );
  return {
    title: `Closed-loop prediction: ${label} (${trained ? "known" : "untrained"})`,
    chart: lineChart(series, { x: "step", y: "normalised MFCC", yRange: [0, 1] }),
  };
}

export const mtrnnPaper: Protocol = async (dataset, plan, running) => {
  const { seed, episodes = 11, shots = 4 } = plan;
  const { labels } = dataset;
  requireClasses(dataset, 4, "The first paper's protocol");
  const settings = mtrnnSettings({ ...PRINTED, ...plan.settings });
  const groups = groupsOf(labels);
  const draws = Array.from({ length: episodes }, (_, draw) =>
    drawSplit(dataset, shots, Number.POSITIVE_INFINITY, new Random(seed, draw)),
  );
  const knowns = COMPOSITIONS.map((composition) => composition.flatMap((group) => groups[group]));
  const trials = knowns.flatMap((known) =>
    draws.map(({ training, test }, draw) => ({ settings, prototypes: training, known, test, plotted: draw === 0 })),
  );
  const results = await runAll("runSpaceTrial", trials, running);

  const columns = knowns.map((known, index) => {
    const runs = results.splice(0, episodes).map((result, draw) => {
      const truths = draws[draw].test.map(({ label }) => labels.indexOf(label));
      return {
        ...result,
        tested: result.placed.map(
          (placed, i): Tested => ({ ...placed, truth: truths[i], isKnown: known.includes(truths[i]) }),
        ),
      };
    });
    const rates = (classifier: Classifier): Record<"known" | "all", number[]> => ({
      known: runs.map(({ tested }) =>
        share(
          tested.filter(({ isKnown }) => isKnown),
          (each) => each.known[classifier] === each.truth,
        ),
      ),
      all: runs.map(({ tested }) => share(tested, (each) => each.all[classifier] === each.truth)),
    });
    const detection = {
      hindsight: runs.map(({ tested }) => bestDetection(tested)),
      automatic: runs.map(({ tested, threshold }) => detectionAt(tested, threshold)),
    };
    return {
      name: COMPOSITIONS[index].map((group) => `c${group + 1}`).join(", "),
      known,
      first: runs[0],
      nearest: rates("nearest"),
      prediction: rates("prediction"),
      detection,
      trainingErrors: runs.map(({ trainingError }) => trainingError),
    };
  });
  const [whole, ...pairs] = columns;

  /** A row of means and one of variances. Only the pairs have unknown classes. */
  const rowsFor = (
    name: string,
    from: typeof columns,
    of: (column: (typeof columns)[number]) => number[],
  ): string[][] => {
    const cells = (text: (values: number[]) => string): string[] =>
      columns.map((column) => (from.includes(column) ? text(of(column)) : ""));
    return [
      [name, ...cells((values) => percent(mean(values))), percent(mean(from.map((column) => mean(of(column)))))],
      ["  variance", ...cells((values) => variance(values.map((value) => 100 * value)).toFixed(1)), ""],
    ];
  };
  const heading = ["Known groups", ...columns.map(({ name }) => name), "Average"];
  const classification = (title: string, classifier: Classifier): Table => ({
    title,
    rows: [
      heading,
      ...rowsFor("Known sounds", columns, (column) => column[classifier].known),
      ...rowsFor("Known and unknown", pairs, (column) => column[classifier].all),
    ],
  });
  const overPairs = (classifier: Classifier, among: "known" | "all"): number =>
    mean(pairs.flatMap((column) => column[classifier][among]));
  const [trained, untrained] = [true, false].map((wanted) =>
    pairs[0].first.predictions.find(({ label }) => pairs[0].known.includes(labels.indexOf(label)) === wanted),
  );
  const departures = Object.entries(plan.settings ?? {}).map(([key, value]) => `${key}=${value}`);

  return {
    title: `The MTRNN paper's protocol on ${plan.name}`,
    summary: `${labels.length} classes in four groups, ${episodes} draws of ${shots} examples, ${departures.length > 0 ? `departing from the print in ${departures.join(", ")}` : "at the printed settings"}.`,
    tables: [
      classification("Table 5: success rate of classification in percent, by the nearest prototype", "nearest"),
      classification("The same by the prototype that predicts best", "prediction"),
      {
        title: "Figure 6: success rate of detecting unknown sounds in percent",
        rows: [
          heading,
          ...rowsFor("Best threshold in hindsight", pairs, ({ detection }) => detection.hindsight),
          ...rowsFor("Automatic threshold", pairs, ({ detection }) => detection.automatic),
        ],
      },
    ],
    figures: [
      {
        title: "Figure 6: detecting unknown sounds",
        chart: barChart(
          pairs.map(({ name }) => name),
          (["hindsight", "automatic"] as const).map((name) => ({
            name: `${name} threshold`,
            values: pairs.map(({ detection }) => mean(detection[name])),
          })),
        ),
      },
      {
        title: "Figure 10: success rate of classification",
        chart: barChart(
          ["all classes known", "the known half alone", "half of them unknown"],
          (["nearest", "prediction"] as const).map((name) => ({
            name,
            values: [mean(whole[name].known), overPairs(name, "known"), overPairs(name, "all")],
          })),
        ),
      },
      ...[whole, pairs[0], pairs[2]].map(({ name, known, first }, index) =>
        spaceFigure(`Figure ${7 + index}: the Cs space, trained on ${name}`, labels, first.tested, (label) =>
          known.includes(label),
        ),
      ),
      ...[trained, untrained].flatMap((each) => (each ? [predictionFigure(each, each === trained)] : [])),
    ],
    results: Object.fromEntries(
      columns.map(({ name, nearest, prediction, detection, trainingErrors }) => [
        name,
        { nearest, prediction, detection: name === whole.name ? undefined : detection, trainingErrors },
      ]),
    ),
    record: {
      protocol: "mtrnn",
      seed,
      settings,
      shots,
      groups: groups.map((group) => group.map((label) => labels[label])),
      draws: draws.map(({ training }) => pathsOf(training)),
    },
  };
};
