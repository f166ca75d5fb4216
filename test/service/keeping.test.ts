// What the service must not lose: a take that was moved, the owner's files, a pinned certificate and a slow backup.
import { once } from "node:events";
import { lstatSync, readdirSync, symlinkSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { encodeWav } from "../../src/engine/codecs.ts";
import { certificateFor } from "../../src/service/http/certificate.ts";
import { Exchange } from "../../src/service/http/exchange.ts";
import { settingsFrom } from "../../src/service/settings.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { folderOf, scratch, until } from "../support/helpers.ts";
import { startService } from "../support/service.ts";

const test = suite("what the service keeps");

test("cancelling a learned draft gives moved takes back, and never undoes a later change", async () => {
  const service = await startService();
  const learn = async (label, name, takes) => {
    const { id } = (await service.send("POST", "/api/teaching", { label })).body;
    for (const take of takes)
      await service.send("POST", `/api/teaching/take?draft=${id}&whole`, encodeWav(everydaySound(name, take)));
    await service.send("POST", `/api/teaching/learn?draft=${id}`);
    return () => service.send("DELETE", `/api/teaching?draft=${id}`);
  };
  await learn("whistle", "whistle", [0, 1]);
  const cancelMistyped = await learn("wistle", "whistle", [0, 1, 2]);
  assert.is(await service.taught(), "wistle 3");
  await cancelMistyped();
  assert.is(await service.taught(), "whistle 2");
  await (await learn("whistle", "whistle", [0, 1]))();
  assert.is(await service.taught(), "whistle 2");

  const cancelKeys = await learn("keys", "keys", [0]);
  await service.send("POST", "/api/sounds?label=bark", encodeWav(everydaySound("bark", 0)));
  await cancelKeys();
  assert.is(await service.taught(), "bark 1,whistle 2");
  await service.stop();
});

test("of the folders that it clears, the service deletes only its own files", async () => {
  const own = ["heard/index.json", `heard/${"a".repeat(24)}.wav`, "spool/backup.pinna.12-0.tmp"];
  const store = folderOf(Object.fromEntries([...own, "heard/owl.wav", "spool/notes.txt"].map((name) => [name, "x"])));
  const service = await startService({ store });
  await until(() => service.errors.includes("the history that was kept is deleted"), "a warning");
  assert.is((await service.send("GET", "/api/backup")).status, 409);
  await service.stop();
  assert.equal(
    ["heard", "spool"].map((folder) => readdirSync(join(store, folder))),
    [["owl.wav"], ["notes.txt"]],
  );
});

test("a certificate that cannot be read is not replaced", async () => {
  const [store, warnings] = [scratch(), []];
  const path = join(store, "certificate.pem");
  // Even root cannot read a link to itself.
  symlinkSync(path, path);
  await certificateFor(settingsFrom({}, {}), store, (message) => warnings.push(message));
  assert.ok(lstatSync(path).isSymbolicLink());
  assert.match(warnings.join(), "a temporary one");
});

test("a body has a deadline, and a backup's is put off for as long as it keeps coming", async () => {
  const server = createServer(async (incoming, response) => {
    const exchange = new Exchange(incoming, response, 1000);
    const body = exchange.body(100, { patient: exchange.path === "/patient" });
    exchange.send("text/plain", await text(body).catch(String));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const trickle = async (path, pauses) => {
    const sent = request({ host: "127.0.0.1", port: server.address().port, path, method: "POST", agent: false });
    const answer = once(sent, "response").then(
      ([response]) => text(response),
      ({ code }) => code,
    );
    for (const pause of pauses) {
      sent.write("x");
      await sleep(pause);
    }
    sent.on("error", () => {}).end();
    return answer;
  };
  const steady = Array(15).fill(100);
  assert.equal(await Promise.all([trickle("/patient", steady), trickle("/", steady), trickle("/patient", [1500])]), [
    "x".repeat(15),
    "ECONNRESET",
    "ECONNRESET",
  ]);
  server.close();
});

test.run();
