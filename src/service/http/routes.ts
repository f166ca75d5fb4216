// The HTTP API. docs/service.md describes each call. A label travels in a query or a body, never in a path.
import * as v from "valibot";
import { readClip, readLoudest } from "../../audio/clip.ts";
import type { Samples } from "../../audio/input.ts";
import { RATE } from "../../engine/spectrum.ts";
import { PinnaError } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import { teachFromFeed } from "../../runtime/guided.ts";
import { numberWithin, wholeNumber } from "../../schema.ts";
import { cleanLabel } from "../../store/label.ts";
import { trashedAs } from "../../store/trash.ts";
import { learnHeard } from "../heard/corrections.ts";
import type { ServiceEvent } from "../messages.ts";
import type { Robot } from "../robot.ts";
import type { Exchange } from "./exchange.ts";

/** Returns the JSON to send, or nothing if it has answered by itself. */
export type Route = (exchange: Exchange) => Promise<unknown> | unknown;

const MOST_LISTENERS = 32;
const MOST_WORKING = 4;

const Label = v.nullable(v.string());
const Learning = v.strictObject({ ids: v.pipe(v.array(wholeNumber(0, 2 ** 48)), v.nonEmpty()), label: Label });
const Recording = v.strictObject({
  label: Label,
  takes: v.optional(wholeNumber(1, 50), 4),
  seconds: v.optional(wholeNumber(1, LIMITS.noiseSeconds), 20),
});
const DONE = { ok: true };

function required(exchange: Exchange, name: string): string {
  const value = exchange.query(name);
  if (value === undefined) throw new PinnaError("invalid-argument", `the query needs "${name}"`);
  return value;
}

/** Lets only so many calls of these routes be under way at once. */
function atMost(most: number, what: string): (route: Route) => Route {
  let count = 0;
  return (route) => async (exchange) => {
    if (count >= most) throw new PinnaError("busy", `there are already ${most} ${what}`);
    count++;
    try {
      return await route(exchange);
    } finally {
      count--;
    }
  };
}

export function routesOf(robot: Robot): Record<string, Route> {
  const { ear, recent, map } = robot;
  const working = atMost(MOST_WORKING, "uploads or changes under way");
  // Read to the end first, so that a slow upload never holds the store's lock.
  const upload = async (exchange: Exchange, read: typeof readClip): Promise<Samples> => ({
    samples: await read(exchange.body(LIMITS.uploadBytes)),
    rate: RATE,
  });

  return {
    "GET /api/status": () => robot.status(),
    "GET /api/events": atMost(
      MOST_LISTENERS,
      "event streams",
    )((exchange) => {
      const push = (event: ServiceEvent): void => exchange.push(event);
      push(robot.detector.microphone);
      robot.events.on("event", push);
      if (exchange.query("spectrum") !== undefined) robot.events.on("spectrum", push);
      return new Promise((resolve) => exchange.response.on("close", resolve)).then(
        () => void robot.events.off("event", push).off("spectrum", push),
      );
    }),
    "POST /api/mute": async (exchange) => {
      robot.mute.set((await exchange.json(v.strictObject({ seconds: numberWithin(0, 3600) }))).seconds);
      return DONE;
    },
    "PUT /api/sensitivity": working(async (exchange) => {
      await robot.setSensitivity((await exchange.json(v.strictObject({ value: numberWithin(0, 1) }))).value);
      return DONE;
    }),
    "POST /api/classify": working(async (exchange) => ear.classify(await upload(exchange, readLoudest))),

    "GET /api/sounds": () => ({ sounds: ear.sounds(), ignored: ear.ignored() }),
    "POST /api/sounds": working(async (exchange) =>
      ear.teach(cleanLabel(required(exchange, "label")), await upload(exchange, readClip)),
    ),
    "PATCH /api/sounds": working(async (exchange) => {
      await ear.rename(required(exchange, "label"), (await exchange.json(v.strictObject({ label: v.string() }))).label);
      return DONE;
    }),
    "DELETE /api/sounds": working((exchange) => ear.forget(required(exchange, "label")).then(() => DONE)),
    "GET /api/example": async (exchange) => {
      exchange.send("audio/wav", await ear.recording(required(exchange, "id")));
    },
    "DELETE /api/example": working((exchange) => ear.forgetExamples([required(exchange, "id")]).then(() => DONE)),
    "POST /api/record": async (exchange) => {
      const { label, ...amounts } = await exchange.json(Recording);
      const recording = { ...amounts, label: label === null ? null : cleanLabel(label) };
      for await (const notice of teachFromFeed(robot.recorder.open(exchange.closed), recording, (examples) =>
        label === null ? ear.ignore(examples) : ear.teach(label, examples),
      ))
        exchange.push(notice);
      exchange.response.end();
    },

    "POST /api/undo": working(() => ear.undo()),
    "GET /api/trash": () => ear.trash(),
    "POST /api/restore": working(async (exchange) =>
      ear.restore((await exchange.json(v.strictObject({ label: Label }))).label),
    ),
    "DELETE /api/trash": working(async (exchange) => {
      const id = exchange.query("id");
      const label = (): string | null =>
        exchange.query("ignored") === undefined ? cleanLabel(required(exchange, "label")) : null;
      const ids = id === undefined ? trashedAs(ear.trash(), label()).flatMap(({ clips }) => clips) : [id];
      await ear.erase(ids);
      robot.events.changed();
      return DONE;
    }),

    "GET /api/recent": () => recent.recent(),
    "GET /api/unknown": () => recent.groups(),
    "GET /api/heard": (exchange) => exchange.send("audio/wav", recent.wavOf(Number(required(exchange, "id")))),
    "POST /api/learn": working(async (exchange) => {
      const { ids, label } = await exchange.json(Learning);
      return learnHeard(robot, ids, label);
    }),
    "GET /api/map": working(() => map.points()),
  };
}
