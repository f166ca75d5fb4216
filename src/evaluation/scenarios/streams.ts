// Scenarios in which the subject listens to a long recording: over machines, and in a lived-in room.
import { RATE } from "../../engine/spectrum.ts";
import { trimmed } from "../../synth/mixing.ts";
import { samplesOf } from "../data/clips.ts";
import { ALL, HALF, HALF_UNTAUGHT, type Split, teaching } from "./clips.ts";
import type { Scenario, Session, Stage } from "./scenario.ts";
import { type Cue, type Match, mixed, sceneOf, scoreScene, wellTimed } from "./scene.ts";
import { type Activity, atSnr } from "./surroundings.ts";

/** Noise alone, motors that start and stop, or activities all at once. */
type Background = Activity[] | "motors";

const MOST_SOUNDS = 60;
const UNDISTURBED_SECONDS = 600;

function backgroundOf({ surroundings }: Stage, background: Background, length: number): Promise<Float32Array> {
  return background === "motors" ? surroundings.motors(length) : surroundings.background(length, background);
}

function cueOf({ random }: Stage, label: string | null, samples: Float32Array, snr: number): Cue {
  return { label, samples: atSnr(trimmed(samples), snr + random.between(-5, 5)) };
}

/** Some of the queries, each within 5 dB of the SNR. */
export async function cuesOf(stage: Stage, { taught, queries }: Split, snr: number): Promise<Cue[]> {
  const cues = [];
  for (const clip of stage.random.shuffled(queries).slice(0, MOST_SOUNDS))
    cues.push(cueOf(stage, taught.includes(clip.label) ? clip.label : null, await samplesOf(clip), snr));
  return cues;
}

async function play(
  stage: Stage,
  cues: Cue[],
  over: Background,
  match?: Match,
): Promise<ReturnType<typeof scoreScene>> {
  const scene = sceneOf(cues, [1.5, 3], stage.random);
  const detections = await stage.player.listen(mixed(scene, await backgroundOf(stage, over, scene.length)));
  return scoreScene(scene.sounds, detections, match);
}

function soundsOver(id: string, title: string, over: Background, snr: number, match?: Match): Scenario<Split> {
  return {
    id,
    title,
    needs: over === "motors" ? [] : over,
    async measure(stage, split) {
      const { f } = await play(stage, await cuesOf(stage, split, snr), over, match);
      return { figures: { f } };
    },
  };
}

function alone(id: string, title: string, background: Background): Scenario {
  return {
    id,
    title,
    needs: background === "motors" ? [] : background,
    async measure(stage) {
      const detections = await stage.player.listen(await backgroundOf(stage, background, UNDISTURBED_SECONDS * RATE));
      return { figures: { falsePerHour: (3600 * detections.length) / UNDISTURBED_SECONDS } };
    },
  };
}

const STRANGERS: Scenario = {
  id: "strangers",
  title: "Sounds of another set, at 10 dB",
  needs: ["strangers"],
  async measure(stage) {
    const cues = (await stage.surroundings.strangers(MOST_SOUNDS)).map((samples) => cueOf(stage, null, samples, 10));
    return { figures: { misnamed: (await play(stage, cues, [])).misnamed } };
  },
};

const DELAY: Scenario<Split> = {
  id: "delay",
  title: "Listening at 15 dB",
  async measure(stage, split) {
    const { f, delayMs } = await play(stage, await cuesOf(stage, split, 15), []);
    return { figures: { f, delayMs } };
  },
};

/** The second sound of a pair begins anywhere from the first one's start to 0.3 s after its end. */
const PAIRS: Scenario<Split> = {
  id: "pairs",
  title: "Two sounds that overlap or touch",
  leastClasses: 2,
  async measure(stage, split) {
    const waiting = await cuesOf(stage, split, 20);
    const cues: Cue[] = [];
    for (let first = waiting.pop(); first; first = waiting.pop()) {
      const { label, samples } = first;
      const partner = waiting.findIndex((cue) => cue.label !== label);
      const after = stage.random.between(0, samples.length / RATE + 0.3);
      if (partner >= 0) cues.push(first, { ...waiting.splice(partner, 1)[0], after });
    }
    return { figures: { f: (await play(stage, cues, [])).f } };
  },
};

const AMONG_UNTAUGHT: Scenario<Split> = {
  ...soundsOver("untaught", "At 10 dB with half of the classes untaught, onsets right to 0.5 s", [], 10, wellTimed),
  leastClasses: 2,
};

export const LISTENING: Session<Split>[] = [
  {
    teach: teaching(ALL),
    scenarios: [
      soundsOver("noise", "Listening at 10 dB, onsets right to 0.5 s", [], 10, wellTimed),
      soundsOver("motors", "At 5 dB as motors start and stop, onsets right to 0.5 s", "motors", 5, wellTimed),
      STRANGERS,
      alone("motors-alone", "Motors alone", "motors"),
    ],
  },
  { teach: teaching(HALF), scenarios: [AMONG_UNTAUGHT] },
];

export const LIVED_IN: Session<Split>[] = [
  {
    teach: teaching(ALL),
    scenarios: [
      DELAY,
      soundsOver("talk", "At 5 dB over talk", ["talk"], 5),
      soundsOver("music", "At 5 dB over music", ["music"], 5),
      soundsOver("tv", "At 0 dB over talk and music", ["talk", "music"], 0),
      soundsOver("clatter", "At 5 dB over other sounds without a pause", ["clatter"], 5),
      PAIRS,
      alone("talk-alone", "Talk alone", ["talk"]),
      alone("tv-alone", "Talk and music alone", ["talk", "music"]),
      alone("clatter-alone", "Other sounds alone, without a pause", ["clatter"]),
    ],
  },
];

export const WORDS: Session<Split>[] = [
  {
    teach: teaching(HALF),
    scenarios: [
      { ...HALF_UNTAUGHT, id: "clips", title: "Half of one voice's words untaught" },
      {
        id: "listening",
        title: "Listening to those words at 20 dB",
        leastClasses: 2,
        async measure(stage, split) {
          const { f, misnamed } = await play(stage, await cuesOf(stage, split, 20), []);
          return { figures: { f, misnamed } };
        },
      },
    ],
  },
];
