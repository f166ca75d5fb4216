import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import fc from "fast-check";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { readClip, readLoudest } from "../../src/audio/clip.ts";
import { decodeFile } from "../../src/audio/file.ts";
import { decode } from "../../src/audio/input.ts";
import { concat, dot, peakOf } from "../../src/engine/arrays.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { audio, collect, DATA, near, rejects, scratch, sox, taught, withData, writeWav } from "../support/helpers.ts";

const test = suite("decoding");
const folder = scratch();
const clean = writeWav(
  join(folder, "clean.wav"),
  everydaySound("doorbell", 9).map((sample) => sample / 2),
);
const converted = (name, format = [], effects = []) =>
  sox("-v", "0.8", clean, ...format, join(folder, name), ...effects) && join(folder, name);
const all = async (input, options) => concat(await collect(decode(input, options)));
const tone = (hz, rate) => Float32Array.from({ length: rate }, (_, n) => 0.5 * Math.sin((2 * Math.PI * hz * n) / rate));
const rms = (samples) => Math.sqrt(dot(samples, samples) / samples.length);

function withLength(name, length) {
  const bytes = readFileSync(clean);
  bytes.writeUInt32LE(length === 0 ? 36 : Math.min(0xffffffff, length + 36), 4);
  bytes.writeUInt32LE(length, 40);
  writeFileSync(join(folder, name), bytes);
  return join(folder, name);
}

test("every ordinary form of a file gives the clean file's answer, by path and through a pipe", async () => {
  const ear = await taught(["doorbell", "rising doorbell", "whistle"]);
  const expected = await ear.classify(clean);
  const files = [
    ...["a.flac", "a.ogg", "a.mp3", "a.aiff", "a.au", "LOUD.WAV"].map((name) => converted(name, ["-r", "44100"])),
    ...["8000", "22050", "48000", "96000"].map((rate) => converted(`${rate}.wav`, ["-r", rate])),
    converted("24.wav", ["-b", "24"]),
    converted("32.wav", ["-b", "32"], ["vol", "0.0002"]),
    converted("float.wav", ["-e", "float", "-b", "64"]),
    converted("big.wav", ["-B"]),
    converted("ulaw.wav", ["-e", "u-law"]),
    converted("stereo.wav", [], ["remix", "1", "1"]),
    converted("dead-left.wav", [], ["remix", "0", "1"]),
    converted("inverted.wav", [], ["remix", "1", "1v-1"]),
    converted("six.wav", [], ["remix", "0", "0", "1", "1v-1", "0", "1"]),
    converted("offset.wav", [], ["vol", "0.2", "dcshift", "0.4"]),
    withLength("zero.wav", 0),
    withLength("2gb.wav", 0x80000000),
    withLength("4gb.wav", 0xffffffff),
  ];
  for (const file of files) {
    for (const input of [file, Readable.from([readFileSync(file)])]) {
      const answer = await ear.classify(input);
      assert.is(answer.label, "doorbell", file);
      near(answer.confidence, expected.confidence, 0.05);
    }
  }
  assert.equal(ear.warnings, []);
  await ear.close();
});

test("a stream's samples do not depend on how its bytes are chunked, and no header or trailer is heard", async () => {
  const file = converted("chunked.wav", ["-r", "44100", "-b", "24"], ["remix", "1", "1v-0.5", "trim", "0", "0.2"]);
  const bytes = Buffer.concat([readFileSync(file), Buffer.from("LIST\x08\0\0\0INFOloud", "latin1")]);
  const expected = Buffer.from((await all(file)).buffer);
  await fc.assert(
    fc.asyncProperty(fc.array(fc.oneof(fc.nat(100), fc.nat(bytes.length))), async (cuts) => {
      const edges = [0, ...cuts.sort((a, b) => a - b), bytes.length];
      const chunks = edges.slice(1).map((end, i) => bytes.subarray(edges[i], end));
      assert.ok(expected.equals(Buffer.from((await all(Readable.from(chunks))).buffer)));
    }),
  );
});

test("resampling keeps a tone's level and length, and stops what would alias", async () => {
  for (const rate of [8000, 44100, 48000]) {
    const samples = await all({ samples: tone(1000, rate), rate });
    near(samples.length, 16000, 2);
    near(rms(samples), 0.5 / Math.SQRT2, 0.004);
  }
  assert.ok(rms((await all({ samples: tone(10000, 48000), rate: 48000 })).subarray(200, -200)) < 1e-4);
});

test("DC is removed without a step at the start, and samples that are not finite become silence", async () => {
  assert.is(peakOf(await all(audio(new Float32Array(1000).fill(0.3)))), 0);
  const samples = tone(1000, 16000);
  samples.set([Number.NaN, Number.POSITIVE_INFINITY, -1e38], 100);
  assert.ok(peakOf(await all(audio(samples))) < 0.6);
});

test("a file cut short is read as far as it goes, with a warning", async () => {
  const long = ["repeat", "5"];
  for (const file of ["cut.wav", "cut.aiff", "cut.flac", "cut.ogg"].map((name) => converted(name, [], long))) {
    const bytes = readFileSync(file);
    const whole = (await all(file)).length;
    writeFileSync(file, bytes.subarray(0, Math.floor(0.7 * bytes.length)));
    for (const input of [file, readFileSync(file)]) {
      const warnings = [];
      const { length } = await all(input, { onWarning: (message) => warnings.push(message) });
      assert.ok(length > 0.3 * whole && length < 0.8 * whole, `${file}: ${length} of ${whole}`);
      assert.match(warnings.join(), /is cut short/, file);
    }
  }
});

test("an empty, silent, missing or non-audio file is refused with its name and the cause", async () => {
  const file = (name, content) => writeFileSync(join(folder, name), content) ?? join(folder, name);
  mkdirSync(join(folder, "folder.wav"));
  await rejects(readClip(file("empty.wav", "")), "bad-audio", /empty\.wav is empty/);
  await rejects(readClip(file("header.wav", readFileSync(clean).subarray(0, 44))), "bad-audio", /header\.wav is empty/);
  await rejects(
    readClip(file("notes.wav", "These are my notes.\n".repeat(50))),
    "bad-audio",
    /notes\.wav is not audio/,
  );
  await rejects(readClip(converted("zeros.wav", ["-D"], ["vol", "0"])), "bad-audio", /zeros\.wav is silent/);
  await rejects(readClip(converted("dither.wav", [], ["vol", "0", "dither"])), "bad-audio", /dither\.wav is silent/);
  await rejects(readClip(join(folder, "missing.wav")), "bad-audio", /missing\.wav does not exist/);
  await rejects(readClip(join(folder, "folder.wav")), "bad-audio", /folder\.wav cannot be read: it is a folder/);
});

test("a long recording is refused as an example, and classified by its loudest half minute", async () => {
  const samples = new Float32Array(200 * 16000);
  samples.set(everydaySound("whistle", 0), 134.8 * 16000);
  await rejects(readClip(audio(samples)), "over-limit", /--split/);
  const loudest = await readLoudest(audio(samples));
  assert.is(loudest.length, 30 * 16000);
  const whole = await all(audio(samples));
  near(dot(loudest, loudest), dot(whole, whole), 1e-3);
});

test("damaged headers never crash or hang the decoder", async () => {
  const originals = ["a.flac", "a.ogg", "a.aiff", "24.wav"].map((name) =>
    readFileSync(join(folder, name)).subarray(0, 6000),
  );
  const damage = fc.array(fc.tuple(fc.nat(90), fc.constantFrom(0, 1, 127, 128, 255)), { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...originals), damage, async (original, changes) => {
      const bytes = Buffer.from(original);
      for (const [at, value] of changes) bytes[at] = value;
      const samples = await all(bytes).catch((error) => assert.is(error.code, "bad-audio") ?? []);
      assert.ok(samples.every(Number.isFinite));
    }),
    { numRuns: 300 },
  );
});

withData(test)("every file in formats/expected.tsv is read as listed, or refused where listed", async () => {
  const rows = readFileSync(join(DATA, "formats/expected.tsv"), "utf8").trim().split("\n").slice(1);
  assert.ok(rows.length > 50);
  for (const [name, rate, channels, frames, level] of rows.map((row) => row.split("\t"))) {
    const path = join(DATA, "formats", name);
    if (rate === "refused") {
      await rejects(all(path), "bad-audio", /is not audio that Pinna can read: \w/);
      continue;
    }
    const descriptor = openSync(path, "r");
    const blocks = decodeFile(descriptor, name, {});
    let next = await blocks.next();
    while (!next.done) next = await blocks.next();
    closeSync(descriptor);
    assert.equal([name, next.value.rate, next.value.channels, next.value.frames], [name, +rate, +channels, +frames]);
    near(next.value.rms, +level, 2e-6);
    near((await all(path)).length, (frames * 16000) / rate, 16000 / rate + 2);
  }
});

test.run();
