// The real ffmpeg, on files that it made and on servers at the loopback address.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { readClip } from "../../src/audio/clip.ts";
import { capture } from "../../src/audio/microphone.ts";
import { asWav } from "../../src/audio/pcm.ts";
import { dot } from "../../src/engine/arrays.ts";
import { packageRoot } from "../../src/engine/load.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { degreesApart, heardBy, hiss, interleaved, profileOf, SQUARE } from "../support/array.ts";
import { near, pinna, rejects, scratch, sox, start, startPinna, until, writeWav } from "../support/helpers.ts";
import { freePort, startService } from "../support/service.ts";

const test = suite("inputs");
const folder = scratch();
const clean = writeWav(join(folder, "clean.wav"), everydaySound("doorbell", 9));
const PICTURE = ["-f", "lavfi", "-i", "color=s=32x32:d=1"];

function made(name, ...args) {
  execFileSync("ffmpeg", ["-v", "error", "-i", clean, ...args, join(folder, name)]);
  return join(folder, name);
}

async function serve(handle) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  return { host: `127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}

test("a voice memo, a browser's recording and a video are read, by path and as an upload", async () => {
  const expected = await readClip(clean);
  const memo = made("it's a memo.m4a", "-ar", "44100");
  const files = [
    memo,
    made("a.webm"),
    made("a.aac"),
    ...["a.mov", "a.avi", "a.ts"].map((name) => made(name, ...PICTURE)),
  ];
  for (const input of [...files, readFileSync(memo)]) {
    const samples = await readClip(input);
    near(samples.length, expected.length, 3000);
    near(dot(samples, samples) / dot(expected, expected), 1, 0.2);
  }
});

test("a video without sound, a broken memo and a missing ffmpeg each have their message", async () => {
  await rejects(readClip(made("mute.mp4", ...PICTURE, "-an")), "bad-audio", /mute.mp4 has no sound track/);
  const memo = made("memo.m4a");
  await rejects(readClip(readFileSync(memo).subarray(0, 3000)), "bad-audio", /is not audio that Pinna can read: moov/);
  const { status, stderr } = pinna(["listen", "--store", scratch(), "--input", memo], { env: { PATH: scratch() } });
  assert.is(status, 1);
  assert.match(stderr, "memo.m4a can only be read with ffmpeg: sudo apt-get install ffmpeg");
});

test("a playlist is refused, and opens neither its files nor its addresses", async () => {
  let requests = 0;
  const server = await serve((_, response) => response.end(String(requests++)));
  const lists = [
    `#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://${server.host}/a.ts\n#EXT-X-ENDLIST\n`,
    "ffconcat version 1.0\nfile clean.wav\n",
  ];
  for (const list of [...lists, ...lists.map((text) => `#EXTftyp\n${text}`)]) {
    writeFileSync(join(folder, "list.m4a"), list);
    for (const input of [join(folder, "list.m4a"), Buffer.from(list)])
      await rejects(readClip(input), "bad-audio", /is not audio/);
  }
  assert.is(requests, 0);
  server.close();
});

test("raw samples in each format are the same audio as their WAV file", async () => {
  const expected = await readClip(clean);
  const encodings = { S16_LE: "s16", S24_3LE: "s24", S32_LE: "s32", FLOAT_LE: "f32", U8: "u8" };
  for (const [format, type] of Object.entries(encodings)) {
    const bytes = sox("-D", clean, "-c", "2", "-t", type, "-");
    const samples = await readClip(
      asWav([bytes.subarray(0, 1001), bytes.subarray(1001)], { rate: 16000, channels: 2, format }),
    );
    assert.is(samples.length, expected.length);
    near(dot(samples, expected) / dot(expected, expected), 1, 0.01);
  }
  const listen = (input, ...args) =>
    pinna(["listen", "--json", "--store", scratch(), "--input", "-", ...args], { input });
  const [wav, raw] = ["wav", "raw"].map((type) => sox("-D", clean, "-r", "22050", "-t", type, "-", "pad", "1", "1"));
  const { lines } = listen(wav);
  assert.ok(lines.length > 0);
  assert.equal(listen(raw, "--rate", "22050", "--format", "s16le").lines, lines);
  assert.match(listen(wav, "--rate", "22050").stderr, "is a WAV file, not raw samples");
  assert.is(listen(raw, "--channels", "2").status, 2);
});

test("the service hears an array over HTTP, follows a sound that moves, reconnects, and never shows the password", async () => {
  const sources = [
    { samples: everydaySound("siren", 0).subarray(0, 32000), at: 1, degrees: 40 },
    { samples: everydaySound("siren", 0).subarray(32000), at: 3, degrees: 200 },
  ];
  const bytes = Buffer.from(interleaved(heardBy(SQUARE, 4.5, sources)).samples.buffer);
  const responses = [];
  const server = await serve(async (request, response) => {
    if (request.headers.authorization !== `Basic ${btoa("eye:s3cret'/x")}`)
      return response.writeHead(401, { "WWW-Authenticate": 'Basic realm="eye"' }).end();
    responses.push(response);
    for await (const part of asWav([bytes], { rate: 16000, channels: 4, format: "FLOAT_LE" })) response.write(part);
  });
  const device = profileOf(SQUARE, { device: `http://eye:s3cret'%2Fx@${server.host}/audio?key=s3cret` });
  const service = await startService({ microphone: { device } });
  const { direction } = await until(() => service.sounds()[0], "the siren");
  assert.ok(degreesApart(direction, 40) <= 10, `${direction}°`);
  const status = async () => (await service.send("GET", "/api/status")).body;
  await until(
    async () => (await status()).ongoing.some((sound) => degreesApart(sound.direction, 200) <= 10),
    "its new place",
    10,
  );
  const python = start(
    "python3",
    ["-B", "-c", `from pinna_client import Pinna; print(*(s["direction"] for s in Pinna("${service.url}").ongoing()))`],
    { cwd: join(packageRoot, "docs/examples") },
  );
  await python.exited;
  assert.ok(degreesApart(Number.parseFloat(python.lines[0]), 200) <= 10, python.errors);
  const shown = [
    await status(),
    execFileSync("ps", ["-o", "args=", "--ppid", String(service.child.pid)], { encoding: "utf8" }),
  ];
  responses[0].destroy();
  await until(() => service.lines.some(({ message }) => /after being deaf/.test(message)), "the stream's return");
  assert.is(await service.stop(), 0);
  assert.match(shown[1], "ffmpeg");
  assert.not.match(JSON.stringify([shown, service.lines, service.errors]), "s3cret");

  for (const [password, cause] of [
    ["s3cret", /stopped: .*(401|authorization)/i],
    ["s3cret/#", /write \/ as %2F/],
  ]) {
    const refused = startPinna(["listen", "--store", scratch(), "--input", `http://eye:${password}@${server.host}/`]);
    assert.is(await refused.exited, 1);
    assert.match(refused.errors, cause);
    assert.not.match(refused.errors, "s3cret");
  }
  const { stderr } = pinna(["listen", "--store", scratch(), "--device", `rstp://eye:s3cret@${server.host}/`]);
  assert.ok(stderr.includes("begins with rtsp://") && !stderr.includes("s3cret"), stderr);
  server.close();
});

test("an RTSP camera is waited for, and heard once it is there", async () => {
  const [port, sourcePort] = [await freePort(), await freePort()];
  const settings = `client_listen_port => ${port}, source_listen_port => ${sourcePort}, client_listen_address => "127.0.0.1", source_listen_address => "127.0.0.1"`;
  const server = start("perl", [
    "-MAnyEvent",
    "-MRTSP::Server",
    "-e",
    `my $s = RTSP::Server->new(${settings}); $s->listen; AnyEvent->condvar->recv`,
  ]);
  const noise = writeWav(join(folder, "noise.wav"), hiss(160_000, 1, 1));
  const signal = AbortSignal.timeout(20_000);
  let [camera, loud] = [null, 0];
  const messages = [];
  for await (const item of capture({ device: `rtsp://eye:s3cret@127.0.0.1:${port}/live`, patient: true, signal })) {
    if (item instanceof Float32Array) loud += dot(item, item) > 1e-3 * item.length ? item.length : 0;
    else messages.push(item.message);
    if (loud > 8000) break;
    if (camera || !/404|not found/i.test(messages.at(-1))) continue;
    camera = start("ffmpeg", [
      "-v",
      "error",
      "-re",
      "-i",
      noise,
      "-ar",
      "8000",
      "-codec:a",
      "pcm_alaw",
      "-f",
      "rtsp",
      `rtsp://127.0.0.1:${sourcePort}/live`,
    ]);
  }
  await Promise.all([camera?.stop("SIGKILL"), server.stop("SIGKILL")]);
  assert.ok(loud > 8000, messages.join("\n"));
  assert.match(messages.at(-1), `listening to "rtsp://127.0.0.1:${port}"`);
  assert.not.match(messages.join(), "s3cret");
});

test.run();
