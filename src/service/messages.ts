// What the HTTP API sends, as schemas. They type the service and its clients, and the OpenAPI file is made from them.
import * as v from "valibot";
import type { MicrophoneStatus } from "../audio/microphone.ts";
import type { SoundEndEvent, SoundEvent } from "../runtime/detections.ts";

/** The schema, with a description for the OpenAPI file. */
export function about<Schema extends v.GenericSchema>(
  schema: Schema,
  text: string,
): v.GenericSchema<v.InferInput<Schema>, v.InferOutput<Schema>> {
  return v.pipe(schema, v.description(text));
}

const number = (text: string) => about(v.number(), text);
const string = (text: string) => about(v.string(), text);
const flag = (text: string) => v.optional(about(v.literal(true), text));
const label = (ifNull: string) => about(v.nullable(v.string()), `Null for ${ifNull}`);
const TIME = "In ISO 8601";

export const Done = v.object({ ok: v.literal(true) });
export const Failure = v.object({ code: string("What a program may branch on"), error: string("For people") });

export const Answer = v.object({
  label: label("a sound that is not named"),
  best: about(v.nullable(v.string()), "The closest taught label either way"),
  confidence: number("From 0 to 1: how likely it is that this really is `best`"),
  ignored: flag("It matches an ignored example"),
  paused: flag("It would have been named `best`, but that sound is paused"),
});

const timed = {
  ...Answer.entries,
  start: number("Seconds since the service began to listen"),
  end: v.number(),
  reported: number("Up to which second audio had been read when this was decided"),
  level: number("Decibels above the background"),
  direction: v.optional(number("Degrees anticlockwise from the robot's +x axis")),
  time: v.optional(string(`When it began. ${TIME}`)),
};

export const HeardSound = v.object({
  type: v.literal("sound"),
  id: number("Plays or teaches the sound, for as long as it is in memory"),
  ...timed,
  ongoing: flag("A sound-end event with the same start and label follows"),
  corrected: flag("Its label is the one that it was taught under"),
});
export type HeardSound = SoundEvent & { id: number; corrected?: true };

export const Group = v.object({
  id: number("That of its oldest sound"),
  sounds: about(v.array(HeardSound), "Unknown sounds that are alike, oldest first"),
});
export type Group = { id: number; sounds: HeardSound[] };

const microphone = {
  state: v.picklist(["listening", "deaf", "silent", "gap"]),
  message: v.string(),
};

const SpectrumEvent = v.object({
  type: v.literal("spectrum"),
  end: number("The second of the last column"),
  level: number("In dBFS"),
  bands: string("Base64 of [columns × 64] bytes of 0.5 dB, a column for each 10 ms"),
});
export type SpectrumEvent = v.InferOutput<typeof SpectrumEvent>;

const ChangedEvent = v.object({
  type: about(v.literal("changed"), "Lists or settings are worth fetching again"),
  only: v.optional(about(v.picklist(["status", "teaching"]), "The one call whose reply has changed")),
});
export type ChangedEvent = v.InferOutput<typeof ChangedEvent>;

export const ServiceEvent = v.variant("type", [
  HeardSound,
  v.object({ type: v.literal("sound-end"), ...timed }),
  v.object({ type: v.literal("microphone"), ...microphone, lostSeconds: v.optional(v.number()) }),
  SpectrumEvent,
  ChangedEvent,
]);
export type ServiceEvent = HeardSound | SoundEndEvent | MicrophoneStatus | SpectrumEvent | ChangedEvent;

export const Status = v.object({
  name: v.string(),
  board: v.string(),
  simd: v.string(),
  celsius: v.optional(v.number()),
  underVoltage: v.optional(v.boolean()),
  throttled: v.optional(about(v.boolean(), "Whether the firmware has slowed the CPU since boot")),
  microphone: v.object(microphone),
  ongoing: about(v.array(HeardSound), "The sounds that are on now, each with the direction of its last half second"),
  sensitivity: v.number(),
  mutedSeconds: number("What is left of a timed mute"),
  muteHeld: about(v.boolean(), "Whether it is muted until that is turned off"),
  latencyMs: v.optional(number("The median time that the last recognitions took")),
  rssMb: v.number(),
  uptimeSeconds: v.number(),
  learning: v.optional(
    about(
      v.object({ stage: v.string(), done: v.number(), total: v.number() }),
      "Present while a model is being learned",
    ),
  ),
  mqtt: v.optional(v.picklist(["connected", "disconnected"])),
  fingerprint: v.optional(string("The SHA-256 of the HTTPS certificate")),
});
export type Status = v.InferOutput<typeof Status>;

export const MapPoint = v.object({ label: label("an unknown sound"), x: v.number(), y: v.number() });
export type MapPoint = v.InferOutput<typeof MapPoint>;

export const Timeline = v.object({
  from: string(`When the first slot begins. ${TIME}`),
  slotSeconds: v.number(),
  slots: number("How many there are. The last one holds the present"),
  kept: about(v.boolean(), "Whether it outlasts a restart"),
  sounds: v.array(
    v.object({
      label: label("the unknown sounds"),
      heard: about(
        v.array(
          v.object({ slot: v.number(), count: number("Sounds that began"), seconds: number("How long it was on") }),
        ),
        "The slots in which it was heard, oldest first",
      ),
    }),
  ),
});
export type Timeline = v.InferOutput<typeof Timeline>;

const StoredTake = v.object({ id: v.string(), taught: string(TIME), seconds: v.number() });

export const Sounds = v.object({
  sounds: v.array(
    v.object({
      id: v.string(),
      label: v.string(),
      clips: about(v.array(v.string()), "The ids of its takes, oldest first"),
      takes: v.array(StoredTake),
      sensitivity: v.optional(number("Replaces the general sensitivity for this sound")),
      paused: flag("It is not reported"),
      odd: about(v.array(v.string()), "The ids of the takes that are unlike its others"),
      alike: about(v.array(v.string()), "The labels of the sounds that it will be confused with"),
    }),
  ),
  ignored: about(v.array(v.string()), "The ids of the ignored examples"),
  ignoredTakes: v.array(StoredTake),
  change: string("Names the last change, for an undo that must take back no other"),
});
export type Sounds = v.InferOutput<typeof Sounds>;

export const TeachReport = v.object({
  taught: v.array(
    v.object({
      label: label("the ignored examples"),
      added: v.number(),
      examples: number("How many it has now"),
      understood: v.optional(string("The pattern that was found in it")),
    }),
  ),
  separation: v.optional(v.object({ right: v.number(), of: v.number() })),
  advice: v.array(v.string()),
  odd: v.optional(about(v.array(v.string()), "The ids of the takes that are unlike their siblings")),
  overruled: flag("What was to be ignored holds a taught sound, which is still named"),
});

export const Correction = v.object({
  ...TeachReport.entries,
  effective: about(v.boolean(), "Whether most of these sounds would now get the answer that was taught"),
});
export type Correction = v.InferOutput<typeof Correction>;

export const Notice = v.variant("type", [
  v.object({ type: v.picklist(["prompt", "take", "fault"]), message: v.string(), done: v.number(), total: v.number() }),
  v.object({ type: v.literal("taught"), ...TeachReport.entries }),
]);

const Examples = v.array(v.object({ label: label("the ignored examples"), examples: v.number() }));

export const Difference = v.object({
  added: Examples,
  removed: Examples,
  renamed: v.array(v.object({ from: v.string(), to: v.string() })),
  adjusted: v.array(v.object({ label: v.string(), sensitivity: v.optional(v.number()), paused: flag("It is paused") })),
});

export const TrashedSound = v.object({
  id: v.string(),
  label: label("ignored examples"),
  clips: v.array(v.string()),
  time: string(`When they were forgotten. ${TIME}`),
});

const DraftTake = v.object({
  id: v.number(),
  seconds: v.number(),
  spectrogram: string("Base64 of [48 × 64] bytes of 0.5 dB"),
  clipped: flag("It was too loud for the microphone, and was kept all the same"),
  example: v.optional(string("Its id in the store, once it is taught")),
});
export type DraftTake = v.InferOutput<typeof DraftTake>;

/** Takes that are gathered for a sound. Nothing of them is taught until the draft is learned. */
export const Draft = v.object({
  id: v.string(),
  label: label("noise to ignore"),
  state: about(
    v.picklist(["idle", "settling", "waiting", "hearing", "learning", "taught"]),
    "While recording it is settling, then waiting for a take or hearing one",
  ),
  takes: v.array(DraftTake),
  recording: v.optional(
    about(
      v.object({ done: v.number(), total: v.number(), replace: v.optional(v.number()) }),
      "How far the recording is, in takes, or for noise in seconds",
    ),
  ),
  fault: v.optional(
    about(v.picklist(["silent", "faint", "clipped", "timeout", "microphone"]), "Why the last try gave no take"),
  ),
  report: v.optional(TeachReport),
});
export type Draft = v.InferOutput<typeof Draft>;
