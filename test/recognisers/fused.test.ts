import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { native } from "../../src/engine/load.ts";
import { Random } from "../../src/engine/random.ts";
import { SHIPPED_ENCODER } from "../../src/learning/encoders.ts";
import { everydaySound, scene } from "../../src/synth/everyday.ts";
import { FAMILIES, renderTake } from "../../src/synth/sources.ts";
import { audio, collect, DATA, takes, taught, withData } from "../support/helpers.ts";

const test = suite("fused");
const labelsOf = async (ear, inputs) => Promise.all(inputs.map(async (input) => (await ear.classify(input)).label));
const inNoise = (name, take, snr = 10) => audio(scene([everydaySound(name, take)], snr, 0.6, take).samples);
// Every fourth family is kept for sounds that are never taught.
const [TAUGHT, UNTAUGHT] = [true, false].map((taught) => FAMILIES.filter((_, index) => index % 4 > 0 === taught));
const source = (index, take, families = TAUGHT) =>
  audio(renderTake(5000 + index, take, 0.03, families[index % families.length]));

test("sounds that differ only in order or rhythm are told apart, in quiet and in noise", async () => {
  const names = ["doorbell", "rising doorbell", "knock", "double knock"];
  const ear = await taught(names);
  for (const name of names) {
    const inputs = [
      ...takes(name, 8, 10),
      ...[20, 21, 22, 23].map((take) => audio(scene([everydaySound(name, take)], 10, 0.6).samples)),
    ];
    assert.equal(await labelsOf(ear, inputs), Array(12).fill(name));
  }
});

test("a sound taught over noise is recognised in silence", async () => {
  const ear = await taught([]);
  for (const name of ["whistle", "keys", "bark"])
    await ear.teach(
      name,
      [0, 1, 2, 3].map((take) => inNoise(name, take)),
    );
  for (const name of ["whistle", "keys", "bark"])
    assert.equal(await labelsOf(ear, takes(name, 3, 10)), Array(3).fill(name));
});

test("with one sound taught, from one example to hundreds, it is named and others are unknown", async () => {
  for (const count of [1, 4, 200]) {
    const ear = await taught([]);
    await ear.teach("knock", takes("knock", count));
    assert.equal(await labelsOf(ear, takes("knock", 4, 500)), Array(4).fill("knock"));
    for (const other of ["doorbell", "whistle", "keys", "bark"]) {
      const { label, best, confidence } = await ear.classify(takes(other, 1)[0]);
      assert.equal([label, best, confidence < 0.5], [null, "knock", true]);
    }
    await ear.close();
  }
});

test("with fifty sounds taught, new takes are named and most other sounds are unknown", async () => {
  const ear = await taught([]);
  const fifty = [...Array(50).keys()];
  for (const index of fifty)
    await ear.teach(
      `sound ${index}`,
      [0, 1, 2].map((take) => source(index, take)),
    );
  const named = await labelsOf(
    ear,
    fifty.map((index) => source(index, 9)),
  );
  assert.ok(named.filter((label, index) => label === `sound ${index}`).length >= 45, named.join());
  const strangers = await labelsOf(
    ear,
    fifty.map((index) => source(index + 500, 0, UNTAUGHT)),
  );
  assert.ok(strangers.filter((label) => label === null).length >= 35, strangers.join());
  await ear.close();
});

test("a higher sensitivity names more and never changes the confidence", async () => {
  const ear = await taught(["knock"]);
  const [bark] = takes("bark", 1);
  const { confidence } = await ear.classify(bark);
  for (const [sensitivity, label] of [
    [1, "knock"],
    [1 - 2 * confidence, null],
    [0, null],
  ]) {
    ear.sensitivity = sensitivity;
    assert.equal(await ear.classify(bark), { label, best: "knock", confidence });
  }
  assert.throws(() => Object.assign(ear, { sensitivity: 2 }), /sensitivity/);
});

test("ignored examples suppress their kind and leave the rest as it was", async () => {
  const ear = await taught(["doorbell", "knock"], { sensitivity: 1 });
  const kept = [...takes("doorbell", 4, 10), ...takes("knock", 4, 10)];
  const before = await Promise.all(kept.map((input) => ear.classify(input)));
  await ear.ignore(takes("rising doorbell", 1));
  await ear.ignore(audio(scene([everydaySound("keys", 0), everydaySound("bark", 0)], 10).samples));
  assert.equal(
    await labelsOf(ear, [...takes("rising doorbell", 3, 10), inNoise("keys", 11), inNoise("bark", 12)]),
    Array(5).fill(null),
  );
  assert.equal(await Promise.all(kept.map((input) => ear.classify(input))), before);
});

test("teaching says how well the sounds separate, and warns of a confusable pair and of an odd take", async () => {
  const ear = await taught(["whistle"]);
  const fine = await ear.teach("knock", takes("knock"));
  assert.equal([fine.separation, fine.advice], [{ right: 8, of: 8 }, []]);
  assert.equal((await ear.teach("rap", takes("knock", 4, 10))).advice, [
    '"knock" and "rap" sound alike and will be confused at times',
  ]);
  const { advice } = await ear.teach("keys", [...takes("keys", 3), ...takes("whistle", 1, 30)]);
  assert.is(advice.length, 1);
  assert.match(advice[0], 'take 4 is unlike the other examples of "keys", and more like "whistle"');
});

test("11 sounds taught one by one, in any order and on any number of threads, answer exactly as when taught together", async () => {
  const eleven = [...Array(11).keys()];
  const answers = async (order, threads, batches) => {
    const ear = await taught([], { threads });
    for (const batch of batches)
      for (const index of order)
        await ear.teach(
          `sound ${index}`,
          batch.map((take) => source(index, take)),
        );
    await ear.teach("passing", takes("bark"));
    await ear.forget("passing");
    const result = await Promise.all([...Array(15).keys()].map((index) => ear.classify(source(index, 9))));
    return { ear, result };
  };
  const first = await answers(eleven, 1, [[0, 1, 2, 3]]);
  assert.equal(
    (
      await answers(new Random(1).shuffled(eleven), 3, [
        [3, 1],
        [2, 0],
      ])
    ).result,
    first.result,
  );

  const together = await taught([]);
  const bundle = join(together.store.folder, "../together.tar");
  await first.ear.export(bundle);
  await together.import(bundle);
  assert.equal(
    await Promise.all([...Array(15).keys()].map((index) => together.classify(source(index, 9)))),
    first.result,
  );
});

test("adding or forgetting a sound studies no other sound again", async () => {
  const ear = await taught(["knock", "whistle"]);
  const models = join(ear.store.folder, "models");
  const cached = readdirSync(models).filter((name) => !["fused.bin", "patterns.bin"].includes(name));
  const stamps = () => cached.map((name) => statSync(join(models, name), { bigint: true }).ctimeNs);
  const before = stamps();
  await ear.teach("keys", takes("keys"));
  await ear.forget("keys");
  assert.equal([cached.length, stamps()], [10, before]);
});

test("with 20 sounds, native memory stays under 24 MB teaching and 8 MB listening", async () => {
  // Under another path, so that the weights count here and are not shared with other tests' models.
  const ear = await taught([], { threads: 4, settings: { encoder: SHIPPED_ENCODER.replace(/\/(?=[^/]*$)/, "/./") } });
  const startNewPeak = () => native().setMemoryBudget(native().memory().budget);
  startNewPeak();
  const others = native().memory().used;
  for (let index = 0; index < 20; index++)
    await ear.teach(
      `sound ${index}`,
      [0, 1, 2, 3].map((take) => source(index, take)),
    );
  assert.ok(native().memory().peak - others < 24 * 2 ** 20, `${native().memory().peak - others}`);
  startNewPeak();
  assert.is(
    (await collect(ear.listen({ input: audio(scene([source(3, 9).samples], 10).samples) })))[0].best,
    "sound 3",
  );
  assert.ok(native().memory().peak - others < 8 * 2 ** 20, `${native().memory().peak - others}`);
});

withData(test)("on real office recordings, four examples each give at least 88% right", async () => {
  const ear = await taught([]);
  const classes = readdirSync(join(DATA, "office")).map((label) => [
    label,
    new Random(3)
      .shuffled(readdirSync(join(DATA, "office", label)).sort())
      .map((name) => join(DATA, "office", label, name)),
  ]);
  for (const [label, files] of classes) await ear.teach(label, files.slice(0, 4));
  let right = 0;
  for (const [label, files] of classes)
    right += (await labelsOf(ear, files.slice(4))).filter((answer) => answer === label).length;
  assert.ok(right >= 0.88 * 11 * 16, `${right} of 176`);
});

test.run();
