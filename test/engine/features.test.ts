import { readFileSync } from "node:fs";
import fc from "fast-check";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { argMax, concat } from "../../src/engine/arrays.ts";
import { mfcc, mfccSequence, normalised, rangeOf, Spectrum, spectrogram } from "../../src/index.ts";
import { near } from "../support/helpers.ts";

const test = suite("features");
const signal = Float32Array.from(
  { length: 2000 },
  (_, n) =>
    0.5 * Math.sin(0.05 * n + 2e-4 * n * n) +
    0.2 * Math.sin(1.1 * n) * Math.exp(-n / 600) +
    0.05 * (((n * n * 7 + n * 3) % 101) / 50 - 1),
);
const tone = (hz) => Float32Array.from({ length: 512 }, (_, n) => Math.sin((2 * Math.PI * hz * n) / 16000));

test("MFCCs match librosa's", () => {
  const expected = JSON.parse(
    readFileSync(new URL("../fixtures/librosa-mfcc.json", import.meta.url), "utf8"),
  ).mfcc.flat();
  const actual = mfcc(spectrogram(signal));
  assert.is(actual.length, expected.length);
  for (const [i, value] of expected.entries()) near(actual[i], value, 0.005);
});

test("the paper's sequence is MFCCs 1 to 12, smoothed, and scaled to 0.1 to 0.9", () => {
  const [coefficients, sequence] = [mfcc(spectrogram(signal)), mfccSequence(spectrogram(signal), 3)];
  near(sequence[4 * 12], (coefficients[3 * 20 + 1] + coefficients[4 * 20 + 1] + coefficients[5 * 20 + 1]) / 3, 1e-4);
  const scaled = normalised(sequence, rangeOf([sequence]));
  near(Math.min(...scaled), 0.1, 1e-5);
  near(Math.max(...scaled), 0.9, 1e-5);
});

test("a tone falls in the bin and the gammatone band that its frequency says", () => {
  const bins = spectrogram(tone(1000), "bins");
  assert.is(bins.length, 257);
  assert.is(argMax(bins), 32);
  near(bins[32], (0.54 * 256) ** 2, 1); // a Hamming window's gain
  const erbNumber = (hz) => Math.log(1 + hz / 228.8);
  for (const hz of [300, 1000, 5000]) {
    near(
      argMax(spectrogram(tone(hz), "gammatone")),
      (64 * (erbNumber(hz) - erbNumber(50))) / (erbNumber(8000) - erbNumber(50)),
      0.6,
    );
  }
});

test("the spectrum does not depend on how the input is chunked", () => {
  const samples = concat(Array(8).fill(signal));
  fc.assert(
    fc.property(fc.constantFrom("mel", "gammatone", "bins"), fc.array(fc.nat(samples.length)), (filterbank, cuts) => {
      const spectrum = new Spectrum(filterbank);
      const edges = [0, ...cuts.sort((a, b) => a - b), samples.length];
      const chunked = concat(edges.slice(1).map((end, i) => spectrum.process(samples.subarray(edges[i], end))));
      spectrum.dispose();
      assert.ok(Buffer.from(chunked.buffer).equals(Buffer.from(spectrogram(samples, filterbank).buffer)));
    }),
  );
});

test.run();
