import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { native, packageRoot } from "../../src/engine/load.ts";
import { RecentSounds } from "../../src/service/heard/recent.ts";
import { Exchange } from "../../src/service/http/exchange.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { pinna, scratch, until } from "../support/helpers.ts";
import { startService } from "../support/service.ts";

const test = suite("HTTP");
const wav = (name, take) => native().encodeWav(everydaySound(name, take));
const TOKEN = "correct-horse-battery";

test("the API teaches, classifies, renames and forgets, with any label, and keeps the sensitivity over a restart", async () => {
  const service = await startService({ store: join(scratch(), "a-long-path-".repeat(12)) });
  const { send, store } = service;
  const label = encodeURIComponent("../Tür & <b>?");
  assert.is((await send("POST", "/api/classify", wav("knock", 9))).status, 409);
  for (const take of [0, 1, 2])
    assert.is((await send("POST", `/api/sounds?label=${label}`, wav("knock", take))).status, 200);
  assert.is((await send("POST", "/api/classify", wav("knock", 9))).body.label, "../Tür & <b>?");
  assert.is((await send("GET", "/api/map")).body.length, 3);
  const [first] = (await send("GET", "/api/sounds")).body.sounds[0].clips;
  assert.match((await send("GET", `/api/example?id=${first}`)).body, /^RIFF/);
  await send("DELETE", `/api/example?id=${first}`);
  await send("PATCH", `/api/sounds?label=${label}`, { label: ".." });
  assert.is(await service.taught(), ".. 2");
  await send("DELETE", "/api/sounds?label=..");
  assert.is(await service.taught(), "");

  assert.equal(
    [(await send("GET", "/healthz")).status, (await send("POST", "/api/record", { label: "x" })).status],
    [503, 503],
  );
  assert.match(pinna(["serve", "--store", store, "--port", "0"]).stderr, /a service is already running/);
  assert.match(pinna(["unknown", "--store", store]).stderr, /No unknown sound/);
  await send("PUT", "/api/sensitivity", { value: 0.8 });
  await service.stop("SIGKILL");
  assert.match(pinna(["unknown", "--store", store]).stderr, /no service is running/);
  const again = await startService({ store });
  assert.is((await again.send("GET", "/api/status")).body.sensitivity, 0.8);
  assert.is(await again.stop(), 0);
});

test("another page or host name can neither read nor drive it, and a token is required once set", async () => {
  const [open, locked] = await Promise.all([
    startService(),
    startService({ env: { PINNA_TOKEN: TOKEN }, args: ["--allow-host", "rover.example"] }),
  ]);
  const status = async (service, headers, path = "/api/recent") =>
    (await service.send("GET", path, undefined, headers)).status;
  assert.match(open.url, "//127.0.0.1:");
  assert.is(await status(open, { origin: open.url, "sec-fetch-site": "same-origin" }), 200);
  for (const headers of [
    { origin: "http://other.example" },
    { origin: "null" },
    { origin: "http://127.0.0.1:1" },
    { "sec-fetch-site": "cross-site" },
    { "sec-fetch-site": "same-site" },
    { host: "other.example" },
  ]) {
    assert.equal(
      [await status(open, headers), (await open.send("POST", "/api/mute", { seconds: 60 }, headers)).status],
      [403, 403],
    );
  }
  assert.is((await open.send("GET", "/api/status")).body.mutedSeconds, 0);
  assert.match((await open.send("GET", "/")).headers["content-security-policy"], "frame-ancestors 'none'");

  const authorization = `Bearer ${TOKEN}`;
  assert.equal(
    [await status(locked, {}), await status(locked, { authorization: "Bearer wrong" }), await status(locked, {}, "/")],
    [401, 401, 200],
  );
  assert.equal(
    [await status(locked, { authorization }), await status(locked, { authorization, host: "rover.example" })],
    [200, 200],
  );
  assert.is(await status(locked, { authorization, host: "other.example" }), 403);
  await Promise.all([open.stop(), locked.stop()]);
});

test("bad bodies get a clear 4xx, uploads and clients have limits, and the service lives on", async () => {
  const service = await startService();
  const { send } = service;
  const calls = [
    "POST /api/mute",
    "PUT /api/sensitivity",
    "POST /api/learn",
    "POST /api/sounds?label=x",
    "PATCH /api/sounds?label=x",
    "POST /api/sounds",
    "POST //",
    "POST /api/%",
  ];
  const fields = fc.record({ ids: fc.jsonValue(), label: fc.jsonValue() }, { requiredKeys: [] });
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...calls),
      fc.oneof(fc.jsonValue(), fields, fc.uint8Array()),
      async (call, body) => {
        const response = await send(...call.split(" "), body);
        assert.ok(response.status >= 400 && response.status < 500 && response.body.error, JSON.stringify(response));
      },
    ),
    { numRuns: 200 },
  );
  assert.is((await send("POST", "/api/mute", new Uint8Array(100_000))).status, 413);
  assert.is((await send("POST", "/api/classify", undefined, { "content-length": 1e9 })).status, 413);
  assert.match(
    (await send("POST", "/api/sounds?label=x", native().encodeWav(new Float32Array(31 * 16000).fill(1)))).body.error,
    "longer than the 30 s",
  );

  const leave = new AbortController();
  const streams = await Promise.all(
    Array.from({ length: 33 }, () => fetch(`${service.url}/api/events`, { signal: leave.signal })),
  );
  assert.equal(
    streams.map(({ status }) => status).filter((status) => status !== 200),
    [429],
  );
  leave.abort();
  await until(async () => (await fetch(`${service.url}/api/events`)).status === 200, "a free stream");
  assert.is(await service.stop(), 0);
});

test("a client that does not read its events is dropped before much waits for it", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const client = connect(server.address().port, "127.0.0.1").on("error", () => {});
  client.pause().write("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n");
  const exchange = new Exchange(...(await once(server, "request")));
  for (let sent = 0; sent < 20000 && !exchange.closed.aborted; sent++) {
    exchange.push({ text: "x".repeat(5000) });
    assert.ok(exchange.response.writableLength < 300_000);
    await setImmediate();
  }
  assert.ok(exchange.closed.aborted);
  client.destroy();
  server.close();
});

test("heard audio is capped in bytes, and unknown sounds outlast named ones", () => {
  const memory = new RecentSounds();
  const add = (embedding) => memory.add({ type: "sound" }, Buffer.alloc(64000), embedding).id;
  const unknown = add(Float32Array.of(1, 0));
  const named = Array.from({ length: 500 }, () => add());
  assert.equal([Boolean(memory.get(unknown)), named.filter((id) => memory.get(id)).length], [true, 30]);
  for (let i = 0; i < 1000; i++) add(Float32Array.of(1, 0));
  assert.ok(!memory.get(unknown) && memory.unknown().length * 64000 <= 8 << 20);
  fc.assert(
    fc.property(fc.nat(200_000), (length) => {
      const wav = randomBytes(length);
      const [older] = memory.recent().map(({ id }) => [id, memory.wavOf(id)]);
      assert.ok(memory.wavOf(memory.add({ type: "sound" }, wav, Float32Array.of(1, 0)).id).equals(wav));
      assert.ok(memory.wavOf(older[0]).equals(older[1]));
    }),
  );
});

test("only a group that may change the store may use its socket", async () => {
  for (const [storeMode, socketMode] of [
    [0o755, 0o600],
    [0o2770, 0o660],
  ]) {
    const store = scratch();
    chmodSync(store, storeMode);
    const service = await startService({ store });
    assert.is(statSync(join(store, "service.sock")).mode & 0o777, socketMode);
    await service.stop();
  }
});

test("the dashboard is under 150 kB", () => {
  assert.ok(
    ["index.html", "app.js", "style.css"].reduce(
      (sum, name) => sum + statSync(join(packageRoot, "dist/dashboard", name)).size,
      0,
    ) < 150_000,
  );
});

test.run();
