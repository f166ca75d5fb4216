import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { everydaySound } from "../../src/synth/everyday.ts";
import { collect, near, scratch, sox, taught, writeWav } from "../support/helpers.ts";

const test = suite("scale");

test("a float file at the scale of 16-bit or 32-bit integers is classified, heard and taught like the clean one", async () => {
  const ear = await taught(["doorbell", "rising doorbell", "whistle"]);
  const folder = scratch();
  const [clean, unit] = [writeWav(join(folder, "clean.wav"), everydaySound("doorbell", 9)), join(folder, "unit.wav")];
  sox(clean, "-r", "44100", "-c", "2", "-e", "float", "-b", "32", unit, "gain", "-n", "pad", "1", "1");
  const expected = await ear.classify(clean);
  const bytes = readFileSync(unit);
  for (const scale of [2 ** 15, 2 ** 31]) {
    const scaled = Buffer.from(bytes);
    for (let at = bytes.indexOf("data") + 8; at < bytes.length; at += 4)
      scaled.writeFloatLE(scale * bytes.readFloatLE(at), at);
    const path = join(folder, "scaled.wav");
    writeFileSync(path, scaled);
    for (const input of [path, scaled]) {
      const answers = [await ear.classify(input), ...(await collect(ear.listen({ input })))];
      assert.equal(
        answers.map(({ label }) => label),
        [expected.label, expected.label],
      );
      near(answers[0].confidence, (await ear.classify(bytes)).confidence, 0.02);
    }
    const other = await taught([]);
    await other.teach("scaled", path);
    assert.is((await other.classify(bytes)).label, "scaled");
  }
});

test.run();
