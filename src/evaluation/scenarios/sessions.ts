// The scenarios of each protocol, and the unit of work that runs some of them after one teaching.
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Random } from "../../engine/random.ts";
import type { Dataset } from "../data/dataset.ts";
import type { Materials } from "../data/materials.ts";
import { CONDITIONS } from "./clips.ts";
import { DIRECTION } from "./direction.ts";
import { LASTING, PATTERNS } from "./patterns.ts";
import { Player } from "./player.ts";
import type { Outcome, Session, Stage } from "./scenario.ts";
import { LISTENING, LIVED_IN, WORDS } from "./streams.ts";
import { openSubject, type SubjectSpec } from "./subject.ts";
import { Surroundings } from "./surroundings.ts";

export type ScenarioProtocol = "conditions" | "listening" | "lived-in" | "lasting" | "patterns" | "words" | "direction";

export const SESSIONS: Record<ScenarioProtocol, Session[]> = {
  conditions: CONDITIONS,
  listening: LISTENING,
  "lived-in": LIVED_IN,
  lasting: LASTING,
  patterns: PATTERNS,
  words: WORDS,
  direction: DIRECTION,
};

export interface SessionTrial {
  protocol: ScenarioProtocol;
  /** An index into the protocol's sessions, and the ids of those of its scenarios that are wanted. */
  session: number;
  scenarios: string[];
  subject: SubjectSpec;
  dataset: Dataset;
  materials: Materials;
  shots: number;
  seed: number;
  episode: number;
  /** A folder for temporary files. */
  scratch: string;
}

/** Each scenario has random numbers of its own, so its outcome does not depend on which others run. */
export async function runSession(trial: SessionTrial): Promise<Record<string, Outcome>> {
  const { dataset, shots, materials, seed, episode } = trial;
  const { teach, scenarios } = SESSIONS[trial.protocol][trial.session];
  const folder = mkdtempSync(join(trial.scratch, "session-"));
  const subject = await openSubject(trial.subject, join(folder, "store"));
  const player = new Player(subject, join(folder, "audio"));
  const stageFor = (id: string): Stage => {
    const random = new Random(seed, episode, ...Buffer.from(id));
    return { dataset, shots, player, random, surroundings: new Surroundings(materials, episode, random) };
  };
  try {
    const taught = await teach(stageFor(""));
    const outcomes: Record<string, Outcome> = {};
    for (const { id, measure } of scenarios)
      if (trial.scenarios.includes(id)) outcomes[id] = await measure(stageFor(id), taught);
    return outcomes;
  } finally {
    await subject.close();
    rmSync(folder, { recursive: true });
  }
}
