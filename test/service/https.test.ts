import { execFileSync } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { chromium } from "playwright-core";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { native } from "../../src/engine/load.ts";
import { certificateFor, selfSigned } from "../../src/service/http/certificate.ts";
import { servesHttps, settingsFrom } from "../../src/service/settings.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { folderOf, pinna, rejects, scratch, until } from "../support/helpers.ts";
import { startService } from "../support/service.ts";

const test = suite("HTTPS");
const TOKEN = "correct-horse-battery";
const authorization = `Bearer ${TOKEN}`;
let service = null;
let [port, ca] = [0, ""];

/** A request to the service on loopback, under the name that a phone would use. HTTPS verifies the certificate. */
async function ask(client, path, { headers, body, ...options } = {}) {
  const host = `rover.local:${port}`;
  const target = { host: "127.0.0.1", port, path, ca, agent: false, headers: { host, ...headers }, ...options };
  const [response] = await once(client.request(target).end(body), "response");
  return { status: response.statusCode, location: response.headers.location, body: await text(response) };
}

test.before(async () => {
  service = await startService({ args: ["--https", "yes", "--name", "rover"], env: { PINNA_TOKEN: TOKEN } });
  [port, ca] = [Number(new URL(service.url).port), readFileSync(join(service.store, "certificate.pem"), "utf8")];
});

test("HTTPS is served beyond loopback or with a certificate, unless it is turned off", () => {
  const serves = (flags) => servesHttps(settingsFrom({ token: TOKEN, ...flags }, {}));
  assert.equal(
    [
      {},
      { host: "::1" },
      { host: "0.0.0.0" },
      { host: "::" },
      { "tls-cert": "a.pem" },
      { host: "0.0.0.0", https: "no" },
    ].map(serves),
    [false, false, true, true, true, false],
  );
  assert.throws(() => serves({ "tls-key": "a.pem" }), /set "tls-cert" too/);
});

test("one port answers both, with the same guards, and sends only the page's visitors to HTTPS", async () => {
  const { url, fingerprint } = service.lines.find(({ type }) => type === "ready");
  assert.equal([url, fingerprint], [`https://127.0.0.1:${port}`, new X509Certificate(ca).fingerprint256]);
  const { lines } = pinna(["doctor", "--json", "--store", service.store]);
  assert.is(lines.find(({ check }) => check === "certificate").found, `SHA-256 ${fingerprint}`);
  assert.is(statSync(join(service.store, "certificate.pem")).mode & 0o777, 0o600);
  for (const [take, client] of [http, https].entries()) {
    const body = native().encodeWav(everydaySound("knock", take));
    const statuses = [
      await ask(client, "/api/sounds?label=knock", { method: "POST", headers: { authorization }, body }),
      await ask(client, "/api/sounds"),
      await ask(client, "/api/sounds", { headers: { authorization, origin: "https://other.example" } }),
      await ask(client, "/healthz"),
    ];
    assert.equal(
      statuses.map(({ status }) => status),
      [200, 401, 403, 503],
    );
  }
  const page = async (client, headers) => {
    const { status, location } = await ask(client, "/?a=1", { headers });
    return location ?? status;
  };
  assert.is(await page(http), `https://rover.local:${port}/?a=1`);
  assert.is(await page(http, { host: "192.0.2.7" }), "https://192.0.2.7:80/?a=1");
  assert.is(await page(http, { host: "other.example" }), 403);
  for (const headers of [{ host: "localhost:9000" }, { "x-forwarded-proto": "https" }])
    assert.is(await page(http, headers), 200, "a tunnel or a proxy has encrypted it already");
  assert.is(await page(https), 200);
});

test("in Chromium the released address warns, and then leads to a secure page with its token", async () => {
  const browser = await chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--host-resolver-rules=MAP rover.local 127.0.0.1", "--no-proxy-server"],
  });
  try {
    const address = `http://rover.local:${port}/#token=${TOKEN}`;
    assert.match(await (await browser.newPage()).goto(address).catch(String), "ERR_CERT_AUTHORITY_INVALID");
    const page = await browser.newPage({ ignoreHTTPSErrors: true });
    await page.goto(address);
    await page.getByText("knock").first().waitFor();
    assert.equal(await page.evaluate("[location.origin, isSecureContext]"), [`https://rover.local:${port}`, true]);

    await page.evaluate("localStorage.clear()");
    await page.reload();
    await page.getByText("needs its token").waitFor();
    await page.goto(`${page.url()}#token=${TOKEN}`);
    await page.getByText("knock").first().waitFor();
    assert.is(page.url(), `https://rover.local:${port}/`, "a link unlocks an open page, and leaves no token on show");
  } finally {
    await browser.close();
  }
});

test("connections that break off or say nothing harm nothing, and do not hold up the stop", async () => {
  const openings = ["", "\x16", "\x16\x03\x01\x00\x05hello", "\x00\x01"];
  const open = (bytes) =>
    connect(port, "127.0.0.1")
      .on("error", () => {})
      .resume()
      .setNoDelay()
      .on("connect", function () {
        this.write(Buffer.from(bytes, "latin1"));
      });
  const [ending, lingering] = [openings.map(open), openings.map(open)];
  assert.is((await ask(https, "/")).status, 200);
  for (const socket of ending) socket.end();
  await until(() => ending.every(({ closed }) => closed), "the service to let go", 8);
  assert.is((await ask(https, "/")).status, 200);
  assert.is(await service.stop(), 0);
  await until(() => lingering.every(({ closed }) => closed), "the connections' end");
});

test("the robot keeps its certificate and replaces a damaged one, and the owner's is checked", async () => {
  const [store, warnings] = [scratch(), []];
  const get = (flags = {}) => certificateFor(settingsFrom(flags, {}), store, (message) => warnings.push(message));
  const first = await get();
  assert.equal([await get(), warnings], [first, []]);
  writeFileSync(join(store, "certificate.pem"), first.cert.slice(0, 300));
  assert.is.not((await get()).fingerprint, first.fingerprint);
  assert.match(warnings.join(), "a new certificate takes its place");

  const [key, cert] = first.cert.split(/(?=-----BEGIN CERTIFICATE)/);
  const folder = folderOf({ key, cert, other: await selfSigned("other") });
  const own = (...names) => get({ "tls-cert": join(folder, names[0]), "tls-key": names[1] && join(folder, names[1]) });
  assert.is((await own("cert", "key")).fingerprint, first.fingerprint);
  for (const names of [["cert"], ["cert", "other"], ["key", "cert"]])
    await rejects(own(...names), "invalid-argument", /must hold a certificate and its key/);
  await rejects(own("lost"), "invalid-argument", /lost cannot be read/);
});

test.run();
