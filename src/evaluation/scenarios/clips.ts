// Scenarios in which clips are classified: in noise, in rooms, through microphones, and among untaught sounds.
import { addScaled, peakOf } from "../../engine/arrays.ts";
import { RATE } from "../../engine/spectrum.ts";
import type { Room } from "../../factory/corpus/rooms.ts";
import { mixInto, trimmed } from "../../synth/mixing.ts";
import { decibels } from "../../synth/note.ts";
import { samplesOf } from "../data/clips.ts";
import type { Clip } from "../data/dataset.ts";
import { drawSplit, QUERIES } from "../data/split.ts";
import { share, unknownDetection } from "../metrics.ts";
import { bareRoom, CHEAP_MICROPHONES, type Effect } from "./colouring.ts";
import type { Outcome, Scenario, Session, Stage } from "./scenario.ts";
import { atSnr } from "./surroundings.ts";

/** The classes that were taught, and clips of all classes that were not used for it, in random order. */
export interface Split {
  taught: string[];
  queries: Clip[];
}

interface Recording {
  /** In dB. Without it, no noise is added. */
  snr?: number;
  room?(stage: Stage): Room | Promise<Room>;
  /** They take turns. */
  microphones?: Effect[];
}

/** The clips as someone would record them: with a moment before and after, and peaking 1 to 19 dB under full scale. */
async function recorded(clips: Clip[], { snr, room, microphones }: Recording, stage: Stage): Promise<Float32Array[]> {
  const { random, surroundings } = stage;
  const recordings = [];
  for (const [index, clip] of clips.entries()) {
    const dry = await samplesOf(clip);
    const sound = room ? (await room(stage)).hear(dry) : dry;
    const margin = (): number =>
      Math.round(RATE * (snr === undefined ? random.between(0, 0.4) : random.between(0.5, 0.8)));
    const [lead, body] = [margin(), snr === undefined ? sound : atSnr(trimmed(sound), snr)];
    const length = lead + body.length + margin();
    const mix = mixInto(snr === undefined ? new Float32Array(length) : await surroundings.noise(length), body, lead);
    const output = microphones?.[index % microphones.length](mix) ?? mix;
    recordings.push(addScaled(new Float32Array(length), output, decibels(random.between(-19, -1)) / peakOf(output)));
  }
  return recordings;
}

/** Teaches `shots` clips of each of as many classes as `count` says, given how many there are. */
export function teaching(count: (classes: number) => number, recording: Recording = {}): Session<Split>["teach"] {
  return async (stage) => {
    const { dataset, shots, random, player } = stage;
    const { training, test } = drawSplit(dataset, shots, QUERIES, random);
    const clips = random.shuffled(training).slice(0, count(training.length)).flat();
    const queries = random.shuffled(test);
    const examples = await recorded(clips, recording, stage);
    await player.teach(clips.map(({ label }, index) => ({ label, samples: examples[index] })));
    return { taught: [...new Set(clips.map(({ label }) => label))], queries };
  };
}

export const ALL = (classes: number): number => classes;
export const HALF = (classes: number): number => Math.ceil(classes / 2);

function classifying(recording: Recording = {}): Scenario<Split>["measure"] {
  return async (stage, { taught, queries }): Promise<Outcome> => {
    const given = await stage.player.classify(await recorded(queries, recording, stage));
    const answers = given.map((answer, index) => ({ ...answer, truth: queries[index].label }));
    const [known, unknown] = [true, false].map((wanted) =>
      answers
        .filter(({ truth }) => taught.includes(truth) === wanted)
        .map(({ label, confidence }) => ({ named: label !== null, confidence })),
    );
    if (unknown.length > 0) return { answers, figures: unknownDetection(known, unknown) };
    const accuracy = share(answers, ({ best, truth }) => best === truth);
    return { answers, figures: { accuracy, named: share(answers, ({ label, truth }) => label === truth) } };
  };
}

export const HALF_UNTAUGHT: Scenario<Split> = {
  id: "untaught",
  title: "Half of the classes untaught",
  leastClasses: 2,
  measure: classifying(),
};

export const CONDITIONS: Session<Split>[] = [
  {
    teach: teaching(ALL),
    scenarios: [
      { id: "clean", title: "As recorded", measure: classifying() },
      {
        id: "rooms",
        title: "In other rooms, with noise at 20 dB",
        measure: classifying({ snr: 20, room: ({ surroundings }) => surroundings.room() }),
      },
      {
        id: "bare-room",
        title: "Far off in a bare room, simulated",
        measure: classifying({ snr: 20, room: ({ random }) => bareRoom(random) }),
      },
      {
        id: "microphones",
        title: "Through thin, telephone, automatic and clipping microphones",
        measure: classifying({ snr: 25, microphones: CHEAP_MICROPHONES }),
      },
      { id: "noise", title: "In noise at 10 dB", measure: classifying({ snr: 10 }) },
      { id: "loud-noise", title: "In noise at 0 dB", measure: classifying({ snr: 0 }) },
    ],
  },
  {
    teach: teaching(ALL, { snr: 10 }),
    scenarios: [{ id: "taught-in-noise", title: "Taught in noise at 10 dB, heard in quiet", measure: classifying() }],
  },
  { teach: teaching(HALF), scenarios: [HALF_UNTAUGHT] },
  { teach: teaching(() => 1), scenarios: [{ ...HALF_UNTAUGHT, id: "one-sound", title: "One class taught" }] },
];
