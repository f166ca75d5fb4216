// The calls that teach from the microphone: all in one go, or through a draft whose takes can be looked over first.
import * as v from "valibot";
import { LIMITS } from "../../../limits.ts";
import { teachFromFeed } from "../../../runtime/guided.ts";
import { wholeNumber } from "../../../schema.ts";
import { cleanLabel } from "../../../store/label.ts";
import { about, Done, Draft, Notice } from "../../messages.ts";
import { MOST_TAKES } from "../../teaching/upload.ts";
import { AUDIO_FILE, Digits, DONE, type Endpoint, endpoint, Label, WAV } from "./endpoint.ts";

const AMOUNTS = {
  takes: v.optional(about(wholeNumber(1, MOST_TAKES), "How many takes there are to be in all"), 4),
  seconds: v.optional(about(wholeNumber(1, LIMITS.noiseSeconds), "How long noise to ignore is recorded"), 20),
};
const OfDraft = v.object({ draft: about(v.string(), "The draft's id") });
const OfTake = v.object({ ...OfDraft.entries, id: about(Digits, "The take's id") });

export const TEACHING: Endpoint[] = [
  endpoint({
    method: "POST",
    path: "/api/record",
    summary: "Records takes, or noise to ignore, and teaches them at once. Disconnecting cancels",
    body: v.strictObject({ label: Label, ...AMOUNTS }),
    reply: { events: Notice },
    async handle({ ear, recorder }, { body, exchange }) {
      const [label, signal] = [body.label === null ? null : cleanLabel(body.label), exchange.closed];
      const notices = teachFromFeed(recorder.open(signal), { ...body, label }, (examples) =>
        label === null ? ear.ignore(examples, { signal }) : ear.teach(label, examples, { signal }),
      );
      for await (const notice of notices) exchange.push(notice);
      exchange.response.end();
    },
  }),
  endpoint({
    method: "GET",
    path: "/api/teaching",
    summary: "The draft that is being taught or was taught last, or null",
    reply: v.nullable(Draft),
    handle: ({ teaching }) => teaching.draft,
  }),
  endpoint({
    method: "POST",
    path: "/api/teaching",
    summary: "Begins a draft for a new or existing sound. There is one at a time",
    body: v.strictObject({ label: Label }),
    reply: Draft,
    handle: ({ teaching }, { body }) => teaching.begin(body.label),
  }),
  endpoint({
    method: "DELETE",
    path: "/api/teaching",
    summary: "Cancels a draft. If it has been learned, that is taken back",
    query: OfDraft,
    reply: Done,
    handle: ({ teaching }, { query }) => teaching.cancel(query.draft).then(() => DONE),
  }),
  endpoint({
    method: "POST",
    path: "/api/teaching/record",
    summary: "Records takes into a draft, and sends the draft whenever it changes. Disconnecting stops, and keeps them",
    query: OfDraft,
    body: v.strictObject({
      ...AMOUNTS,
      replace: v.optional(about(wholeNumber(1, 2 ** 48), "The id of a take that the first new one replaces")),
      keepClipped: v.optional(
        about(v.boolean(), "Keeps the take that was just refused as clipped, and any later ones"),
      ),
    }),
    reply: { events: Draft },
    async handle({ teaching, recorder, events }, { query, body, exchange }) {
      const session = teaching.named(query.draft);
      const push = ({ type, only }: { type: string; only?: string }): void => {
        if (type === "changed" && only === "teaching") exchange.push(session.draft);
      };
      events.on("event", push);
      try {
        await session.record(recorder, body, exchange.closed);
      } finally {
        events.off("event", push);
      }
      if (!exchange.response.headersSent) exchange.push(session.draft);
      exchange.response.end();
    },
  }),
  endpoint({
    method: "DELETE",
    path: "/api/teaching/record",
    summary: "Stops a draft's recording, whoever began it, and keeps the takes",
    query: OfDraft,
    reply: Done,
    handle: ({ teaching }, { query }) =>
      teaching
        .named(query.draft)
        .stopRecording()
        .then(() => DONE),
  }),
  endpoint({
    method: "POST",
    path: "/api/teaching/take",
    summary: "Adds a file to a draft: as one take, or cut apart if it holds three or more, or lasts over 30 s",
    query: v.object({
      ...OfDraft.entries,
      whole: v.optional(about(v.string(), "If present, a file of up to 30 s is never cut apart")),
    }),
    body: AUDIO_FILE,
    reply: Draft,
    limit: "work",
    async handle({ teaching }, { query, exchange }) {
      const session = teaching.named(query.draft);
      await session.addFile(exchange.body(LIMITS.uploadBytes), exchange.closed, query.whole !== undefined);
      return session.draft;
    },
  }),
  endpoint({
    method: "GET",
    path: "/api/teaching/take",
    summary: "The audio of a draft's take",
    query: OfTake,
    reply: WAV,
    handle: ({ teaching }, { query, exchange }) =>
      exchange.sendAudio(teaching.named(query.draft).wavOf(Number(query.id))),
  }),
  endpoint({
    method: "DELETE",
    path: "/api/teaching/take",
    summary: "Drops a take from a draft",
    query: OfTake,
    reply: Draft,
    handle({ teaching }, { query }) {
      const session = teaching.named(query.draft);
      session.drop(Number(query.id));
      return session.draft;
    },
  }),
  endpoint({
    method: "POST",
    path: "/api/teaching/learn",
    summary: "Teaches a draft's takes, and gives the draft with its report. Disconnecting stops it",
    query: OfDraft,
    reply: Draft,
    limit: "work",
    async handle({ teaching }, { query, exchange }) {
      const session = teaching.named(query.draft);
      await session.learn(exchange.closed);
      return session.draft;
    },
  }),
];
