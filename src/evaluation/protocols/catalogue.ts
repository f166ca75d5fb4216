// The protocols by name. Each is loaded only when it is run.
import type { Material } from "../data/materials.ts";
import type { ScenarioProtocol } from "../scenarios/sessions.ts";
import type { Protocol } from "./protocol.ts";

export type ProtocolName = "episodes" | ScenarioProtocol | "groups" | "mtrnn" | "cdbn";

interface Entry {
  load(): Promise<Protocol>;
  /** Whether its input is a dataset of classes, and not just recordings. */
  labelled: boolean;
  /** Of the options that only some protocols have a use for, those that this one takes. */
  takes: (Material | "model" | "snr" | "test" | "only" | "program" | "sensitivity" | "recording")[];
}

function ofScenarios(name: ScenarioProtocol, labelled: boolean, ...materials: Material[]): Entry {
  const takes: Entry["takes"] = ["model", "only", "program", "sensitivity", "noise", ...materials];
  return {
    load: async () => (await import("./scenarios.ts")).scenarioProtocol(name),
    labelled,
    takes: labelled ? [...takes, "recording"] : takes,
  };
}

export const PROTOCOLS: Record<ProtocolName, Entry> = {
  episodes: {
    load: async () => (await import("./episodes.ts")).episodes,
    labelled: true,
    takes: ["model", "snr", "noise", "recording"],
  },
  conditions: ofScenarios("conditions", true, "rooms"),
  listening: ofScenarios("listening", true, "strangers"),
  "lived-in": ofScenarios("lived-in", true, "rooms", "talk", "music", "clatter"),
  lasting: ofScenarios("lasting", false, "rooms", "talk", "music"),
  patterns: ofScenarios("patterns", false, "rooms"),
  words: ofScenarios("words", true),
  direction: ofScenarios("direction", true),
  groups: {
    load: async () => (await import("./groups.ts")).groups,
    labelled: true,
    takes: ["model", "snr", "noise", "recording"],
  },
  mtrnn: { load: async () => (await import("./mtrnn-paper.ts")).mtrnnPaper, labelled: true, takes: ["recording"] },
  cdbn: {
    load: async () => (await import("./cdbn-paper.ts")).cdbnPaper,
    labelled: true,
    takes: ["snr", "noise", "test", "recording"],
  },
};

export const PROTOCOL_NAMES = Object.keys(PROTOCOLS) as ProtocolName[];
