// The protocols that are made of scenarios, which scenarios/sessions.ts lists.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PinnaError } from "../../errors.ts";
import type { Dataset } from "../data/dataset.ts";
import { calibrationOf, confusionOf } from "../metrics.ts";
import { runAll } from "../pool.ts";
import { calibrationFigure, calibrationTable, confusedPairsTable } from "../report/answers.ts";
import { barChart } from "../report/charts.ts";
import { type Findings, summarised, withError } from "../report/findings.ts";
import { MEASURES, type Measure, type Outcome, type Scenario } from "../scenarios/scenario.ts";
import { type ScenarioProtocol, SESSIONS } from "../scenarios/sessions.ts";
import type { SubjectSpec } from "../scenarios/subject.ts";
import type { Plan, Protocol } from "./protocol.ts";

/** One subject's outcomes: for each scenario's id, one for each episode. */
interface Results {
  name: string;
  outcomes: Record<string, Outcome[]>;
}

/** What keeps a scenario from being run, if anything does. */
function obstacleTo(
  { id, needs = [], leastClasses = 0 }: Scenario,
  dataset: Dataset,
  { materials }: Plan,
): string | undefined {
  const missing = needs.filter((kind) => !materials[kind]).map((kind) => `--${kind}`);
  if (dataset.labels.length < leastClasses) missing.push(`${leastClasses} classes`);
  return missing.length > 0 ? `${id} needs ${missing.join(" and ")}` : undefined;
}

/** The scenarios to run, and why others are left out. One that `only` names is never left out quietly. */
function choose(all: Scenario[], dataset: Dataset, plan: Plan): { chosen: Scenario[]; obstacles: string[] } {
  const ids = all.map(({ id }) => id);
  const stray = plan.only?.find((id) => !ids.includes(id));
  if (stray !== undefined)
    throw new PinnaError("invalid-argument", `this protocol has no scenario "${stray}"; it has ${ids.join(", ")}`);
  const wanted = all.filter(({ id }) => plan.only?.includes(id) ?? true);
  const obstacles = wanted.flatMap((scenario) => obstacleTo(scenario, dataset, plan) ?? []);
  const chosen = wanted.filter((scenario) => !obstacleTo(scenario, dataset, plan));
  if (chosen.length < (plan.only ? wanted.length : 1)) throw new PinnaError("invalid-argument", obstacles.join("; "));
  return { chosen, obstacles };
}

function subjectsOf({ program, models = ["fused"], settings, sensitivity, board }: Plan): [string, SubjectSpec][] {
  return program ? [["program", { program }]] : models.map((model) => [model, { model, settings, sensitivity, board }]);
}

function figuresPart(scenarios: Scenario[], subjects: Results[]): Pick<Findings, "tables" | "figures" | "results"> {
  const valuesOf = ({ outcomes }: Results, id: string, measure: Measure): number[] =>
    outcomes[id].flatMap(({ figures }) => figures[measure] ?? []);
  const measuresOf = (id: string, among: Results[]): Measure[] =>
    (Object.keys(MEASURES) as Measure[]).filter((measure) =>
      among.some((each) => valuesOf(each, id, measure).length > 0),
    );
  const rows = scenarios.flatMap(({ id, title }) =>
    measuresOf(id, subjects).map((measure, index) => [
      index === 0 ? title : "",
      MEASURES[measure].title,
      ...subjects.map((subject) => withError(valuesOf(subject, id, measure), MEASURES[measure].scale)),
    ]),
  );
  const charted = scenarios.flatMap(({ id }) => {
    const measure = measuresOf(id, subjects).find((each) => ["accuracy", "balanced", "f", "covered"].includes(each));
    return measure ? [{ id, measure }] : [];
  });
  const bars = subjects.map((subject) => ({
    name: subject.name,
    values: charted.map(({ id, measure }) => summarised(valuesOf(subject, id, measure)).mean),
  }));
  const resultsOf = (subject: Results, id: string): object =>
    Object.fromEntries(
      measuresOf(id, [subject]).map((measure) => {
        const episodes = valuesOf(subject, id, measure);
        return [measure, { ...summarised(episodes), episodes }];
      }),
    );
  return {
    tables: [
      {
        title: "Scores with standard errors, in percent unless a unit is named",
        rows: [["Test", "Measure", ...subjects.map(({ name }) => name)], ...rows],
        textColumns: 2,
      },
    ],
    figures:
      charted.length > 1
        ? [
            {
              title: "The main score of each test, in percent",
              chart: barChart(
                charted.map(({ id }) => id),
                bars,
              ),
            },
          ]
        : [],
    results: Object.fromEntries(
      subjects.map((subject) => [
        subject.name,
        Object.fromEntries(scenarios.map(({ id }) => [id, resultsOf(subject, id)])),
      ]),
    ),
  };
}

/** The answers for clips, over all scenarios. Confusions count only where every class was taught. */
function answersOf({ name, outcomes }: Results, labels: string[]) {
  const all = Object.values(outcomes).flat();
  const answers = all.flatMap(({ answers = [] }) => answers);
  const closed = all
    .flatMap(({ answers = [], figures }) => (figures.accuracy === undefined ? [] : answers))
    .flatMap(({ truth, best }) =>
      best === null ? [] : [{ truth: labels.indexOf(truth), sound: labels.indexOf(best) }],
    );
  return {
    name,
    calibration: calibrationOf(answers.map(({ confidence, best, truth }) => ({ confidence, right: best === truth }))),
    confused: closed.length > 0 ? [confusedPairsTable(name, labels, confusionOf(closed, labels.length))] : [],
  };
}

export function scenarioProtocol(protocol: ScenarioProtocol): Protocol {
  return async (dataset, plan, running) => {
    const { seed, materials, episodes = 6, shots = 4 } = plan;
    const sessions = SESSIONS[protocol];
    const { chosen, obstacles } = choose(
      sessions.flatMap(({ scenarios }) => scenarios),
      dataset,
      plan,
    );
    const work = sessions
      .map(({ scenarios }, session) => ({
        session,
        scenarios: scenarios.filter((each) => chosen.includes(each)).map(({ id }) => id),
      }))
      .filter(({ scenarios }) => scenarios.length > 0);
    const specs = subjectsOf(plan);
    const scratch = mkdtempSync(join(tmpdir(), "pinna-eval-"));
    const trials = specs.map(([, subject]) =>
      work.flatMap((part) =>
        Array.from({ length: episodes }, (_, episode) => ({
          ...part,
          protocol,
          subject,
          dataset,
          materials,
          shots,
          seed,
          episode,
          scratch,
        })),
      ),
    );
    const done = await runAll("runSession", trials, running).finally(() =>
      rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }),
    );

    const subjects = specs.map(
      ([name], index): Results => ({
        name,
        outcomes: Object.fromEntries(
          chosen.map(({ id }) => [id, done[index].flatMap((outcomes) => outcomes[id] ?? [])]),
        ),
      }),
    );
    const { tables, figures, results } = figuresPart(chosen, subjects);
    const answered = subjects
      .map((subject) => answersOf(subject, dataset.labels))
      .filter(({ calibration }) => calibration.length > 0);
    return {
      title: `The ${protocol} protocol on ${plan.name}`,
      summary: `Episodes: ${episodes}. Examples of each taught sound: ${shots}.${obstacles.length > 0 ? ` Not measured: ${obstacles.join("; ")}.` : ""}`,
      tables: [
        ...answered.flatMap(({ confused }) => confused),
        ...tables,
        ...answered.map(({ name, calibration }) => calibrationTable(name, calibration)),
      ],
      figures: [...figures, ...(answered.length > 0 ? [calibrationFigure(answered)] : [])],
      results,
      calibration: Object.fromEntries(answered.map(({ name, calibration }) => [name, calibration])),
      record: {
        protocol,
        seed,
        episodes,
        shots,
        subjects: Object.fromEntries(specs),
        scenarios: Object.fromEntries(chosen.map(({ id, title }) => [id, title])),
        measures: MEASURES,
        classes: dataset.labels,
        materials,
      },
    };
  };
}
