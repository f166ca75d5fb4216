// The calls about what the robot hears and has heard.
import * as v from "valibot";
import { readLoudest } from "../../../audio/clip.ts";
import { RATE } from "../../../engine/spectrum.ts";
import { PinnaError } from "../../../errors.ts";
import { LIMITS } from "../../../limits.ts";
import { numberWithin, wholeNumber } from "../../../schema.ts";
import {
  Answer,
  about,
  Correction,
  Done,
  Group,
  HeardSound,
  MapPoint,
  ServiceEvent,
  Status,
  Timeline,
} from "../../messages.ts";
import { AUDIO_FILE, Digits, DONE, type Endpoint, endpoint, Label, WAV } from "./endpoint.ts";

export const LISTENING: Endpoint[] = [
  endpoint({
    method: "GET",
    path: "/api/status",
    summary: "The microphone, the sounds that are on now, the settings and the board's health",
    reply: Status,
    handle: (robot) => robot.status(),
  }),
  endpoint({
    method: "GET",
    path: "/api/events",
    summary: "Every event from now on, beginning with the microphone's state",
    query: v.object({ spectrum: v.optional(about(v.string(), "If present, the live spectrogram is sent too")) }),
    reply: { events: ServiceEvent },
    limit: "streams",
    async handle({ events, detector }, { query, exchange }) {
      const push = (event: ServiceEvent): void => exchange.push(event);
      push(detector.microphone);
      events.on("event", push);
      if (query.spectrum !== undefined) events.on("spectrum", push);
      await new Promise((resolve) => exchange.response.on("close", resolve));
      events.off("event", push).off("spectrum", push);
    },
  }),
  endpoint({
    method: "POST",
    path: "/api/mute",
    summary: "Drops every sound for a while, as when the robot's own speaker plays",
    body: v.strictObject({
      seconds: v.optional(about(numberWithin(0, 3600), "Mutes for this long; 0 ends that")),
      held: v.optional(about(v.boolean(), "Mutes until it is set to false, whatever `seconds` does")),
    }),
    reply: Done,
    handle({ mute }, { body: { seconds, held } }) {
      if ((seconds ?? held) === undefined) throw new PinnaError("invalid-argument", 'the body: "seconds" is missing');
      if (seconds !== undefined) mute.set(seconds);
      if (held !== undefined) mute.held = held;
      return DONE;
    },
  }),
  endpoint({
    method: "POST",
    path: "/api/playback",
    summary: "Says that a recording is being played nearby, which is then no sound and no take. A mute stays as it is",
    body: v.strictObject({ seconds: numberWithin(0, LIMITS.noiseSeconds + 10) }),
    reply: Done,
    handle({ mute }, { body }) {
      mute.playback.set(body.seconds);
      return DONE;
    },
  }),
  endpoint({
    method: "PUT",
    path: "/api/sensitivity",
    summary: "Sets the sensitivity of all sounds that have none of their own",
    body: v.strictObject({ value: numberWithin(0, 1) }),
    reply: Done,
    limit: "work",
    handle: (robot, { body }) => robot.setSensitivity(body.value).then(() => DONE),
  }),
  endpoint({
    method: "POST",
    path: "/api/classify",
    summary: "Names the sound in a file",
    body: AUDIO_FILE,
    reply: Answer,
    limit: "work",
    handle: async ({ ear }, { exchange }) =>
      ear.classify({ samples: await readLoudest(exchange.body(LIMITS.uploadBytes)), rate: RATE }),
  }),
  endpoint({
    method: "GET",
    path: "/api/recent",
    summary: "The last 30 sounds, newest first, with their labels as renamed or corrected since",
    reply: v.array(HeardSound),
    handle: ({ recent }) => recent.recent(),
  }),
  endpoint({
    method: "GET",
    path: "/api/unknown",
    summary: "The unknown sounds that recur, in groups, the largest first",
    reply: v.array(Group),
    handle: ({ recent }) => recent.groups(),
  }),
  endpoint({
    method: "GET",
    path: "/api/heard",
    summary: "The audio of a recent or unknown sound",
    query: v.object({ id: Digits }),
    reply: WAV,
    handle: ({ recent }, { query, exchange }) => exchange.sendAudio(recent.wavOf(Number(query.id))),
  }),
  endpoint({
    method: "POST",
    path: "/api/learn",
    summary: "Teaches or ignores sounds that were heard, which corrects them",
    body: v.strictObject({ ids: v.pipe(v.array(wholeNumber(0, 2 ** 48)), v.nonEmpty()), label: Label }),
    reply: Correction,
    limit: "work",
    handle: ({ corrections }, { body }) => corrections.learn([...new Set(body.ids)], body.label),
  }),
  endpoint({
    method: "GET",
    path: "/api/history",
    summary: "How often and how long each sound was heard in the last day",
    reply: Timeline,
    handle: (robot) => robot.timeline(),
  }),
  endpoint({
    method: "GET",
    path: "/api/map",
    summary: "The taught examples and the unknown sounds on a plane, where close means alike",
    reply: v.array(MapPoint),
    limit: "work",
    handle: ({ map }) => map.points(),
  }),
];
