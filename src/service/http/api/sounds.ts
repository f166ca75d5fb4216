// The calls about the taught sounds and the trash. A label travels in a query or a body, never in a path.
import { createHash } from "node:crypto";
import * as v from "valibot";
import { readClip } from "../../../audio/clip.ts";
import type { AudioInput } from "../../../audio/input.ts";
import { RATE } from "../../../engine/spectrum.ts";
import { PinnaError } from "../../../errors.ts";
import { LIMITS } from "../../../limits.ts";
import { isOdd } from "../../../runtime/teaching.ts";
import { numberWithin } from "../../../schema.ts";
import { cleanLabel } from "../../../store/label.ts";
import { trashedAs } from "../../../store/trash.ts";
import { about, Difference, Done, Sounds, TeachReport, TrashedSound } from "../../messages.ts";
import type { Robot } from "../../robot.ts";
import { noiseInFile } from "../../teaching/upload.ts";
import { DONE, type Endpoint, endpoint, WAV } from "./endpoint.ts";
import { AUDIO_FILES, examplesIn, isArchive } from "./uploads.ts";

const ByLabel = v.object({ label: v.string() });
const ById = v.object({ id: about(v.string(), "An example's id, or the start of it") });

/** Differs whenever another change would be undone next. */
function lastChange({ runtime }: Robot): string {
  return createHash("sha256").update(JSON.stringify(runtime.store.read().history)).digest("hex").slice(0, 16);
}

function soundsOf(robot: Robot): Sounds {
  const { ear, runtime } = robot;
  const { recogniser, labels } = runtime.modelManager.learned;
  const { examples = [], confusable = [] } = recogniser?.review ?? {};
  const reviews = new Map(examples.map((example) => [example.id, example]));
  const pairs = confusable.map((pair) => pair.map((sound) => labels[sound]));
  return {
    sounds: ear.sounds().map((sound) => ({
      ...sound,
      odd: sound.clips.filter((id) => isOdd(reviews.get(id) ?? { confidence: 1 }, sound.clips.length)),
      alike: pairs.flatMap((pair) => (pair.includes(sound.label) ? pair.filter((each) => each !== sound.label) : [])),
    })),
    ignored: ear.ignored(),
    ignoredTakes: ear.ignoredTakes(),
    change: lastChange(robot),
  };
}

export const SOUNDS: Endpoint[] = [
  endpoint({
    method: "GET",
    path: "/api/sounds",
    summary: "The taught sounds and the ignored examples, with their takes in the order in which they were taught",
    reply: Sounds,
    handle: soundsOf,
  }),
  endpoint({
    method: "POST",
    path: "/api/sounds",
    summary: "Teaches a file, or each file of a tar archive, as an example of a new or existing sound",
    query: ByLabel,
    body: AUDIO_FILES,
    reply: TeachReport,
    limit: "work",
    async handle({ ear }, { query, exchange }) {
      const [label, read] = [cleanLabel(query.label), (file: AudioInput) => readClip(file, { asTake: true })];
      if (isArchive(exchange)) return ear.teach(label, await examplesIn(exchange, async (file) => [await read(file)]));
      return ear.teach(label, { samples: await read(exchange.body(LIMITS.uploadBytes)), rate: RATE });
    },
  }),
  endpoint({
    method: "PATCH",
    path: "/api/sounds",
    summary: "Renames a sound, or sets its own sensitivity and pause",
    query: ByLabel,
    body: v.strictObject({
      label: v.optional(about(v.string(), "The new label")),
      merge: v.optional(about(v.boolean(), "Whether the new label may be another sound's, and the two become one")),
      sensitivity: v.optional(about(v.nullable(numberWithin(0, 1)), "Null follows the general sensitivity again")),
      paused: v.optional(v.boolean()),
    }),
    reply: Done,
    limit: "work",
    async handle({ ear }, { query, body: { label, merge, ...adjustment } }) {
      const adjusts = Object.keys(adjustment).length > 0;
      if (adjusts === (label !== undefined))
        throw new PinnaError("invalid-argument", 'the body: give either "label", or "sensitivity" and "paused"');
      await (label === undefined ? ear.adjust(query.label, adjustment) : ear.rename(query.label, label, { merge }));
      return DONE;
    },
  }),
  endpoint({
    method: "DELETE",
    path: "/api/sounds",
    summary: "Moves a sound to the trash",
    query: ByLabel,
    reply: Done,
    limit: "work",
    handle: ({ ear }, { query }) => ear.forget(query.label).then(() => DONE),
  }),
  endpoint({
    method: "GET",
    path: "/api/example",
    summary: "The audio of a take or an ignored example",
    query: ById,
    reply: WAV,
    handle: async ({ ear }, { query, exchange }) => exchange.sendAudio(await ear.recording(query.id)),
  }),
  endpoint({
    method: "DELETE",
    path: "/api/example",
    summary: "Moves a take or an ignored example to the trash",
    query: ById,
    reply: Done,
    limit: "work",
    handle: ({ ear }, { query }) => ear.forgetExamples([query.id]).then(() => DONE),
  }),
  endpoint({
    method: "POST",
    path: "/api/ignored",
    summary: "Teaches a file, or each file of a tar archive, as something that must never be given a name",
    body: AUDIO_FILES,
    reply: TeachReport,
    limit: "work",
    handle: async ({ ear }, { exchange }) =>
      ear.ignore(await examplesIn(exchange, (file) => noiseInFile(file, exchange.closed))),
  }),
  endpoint({
    method: "DELETE",
    path: "/api/ignored",
    summary: "Moves all ignored examples to the trash, in one change",
    reply: Done,
    limit: "work",
    async handle({ ear }) {
      if (ear.ignored().length > 0) await ear.forgetExamples(ear.ignored());
      return DONE;
    },
  }),
  endpoint({
    method: "POST",
    path: "/api/undo",
    summary: "Takes back the last change, whoever made it",
    query: v.object({
      change: v.optional(
        about(v.string(), "`change` from GET /api/sounds. If another has followed it, nothing is undone"),
      ),
    }),
    reply: Difference,
    limit: "work",
    handle(robot, { query }) {
      if (query.change !== undefined && query.change !== lastChange(robot))
        throw new PinnaError("nothing-to-undo", "that is no longer the last change");
      return robot.ear.undo();
    },
  }),
  endpoint({
    method: "GET",
    path: "/api/trash",
    summary: "What was forgotten and can still come back, newest first",
    reply: v.array(TrashedSound),
    handle: ({ ear }) => ear.trash(),
  }),
  endpoint({
    method: "POST",
    path: "/api/restore",
    summary: "Brings back what was last forgotten under a label",
    body: v.strictObject({ label: about(v.nullable(v.string()), "Null for the ignored examples") }),
    reply: Difference,
    limit: "work",
    handle: ({ ear }, { body }) => ear.restore(body.label),
  }),
  endpoint({
    method: "DELETE",
    path: "/api/trash",
    summary: "Erases a sound, a take or the ignored examples from the trash, for good",
    query: v.object({
      label: v.optional(v.string()),
      id: v.optional(ById.entries.id),
      ignored: v.optional(about(v.string(), "If present, the ignored examples")),
    }),
    reply: Done,
    limit: "work",
    async handle({ ear, events }, { query: { label, id, ignored } }) {
      if ((label ?? id ?? ignored) === undefined)
        throw new PinnaError("invalid-argument", 'the query needs "label", "id" or "ignored"');
      const trashed = (): string[] =>
        trashedAs(ear.trash(), ignored === undefined ? cleanLabel(label as string) : null).flatMap(
          ({ clips }) => clips,
        );
      await ear.erase(id === undefined ? trashed() : [id]);
      events.changed();
      return DONE;
    },
  }),
];
