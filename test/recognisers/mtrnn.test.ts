import { suite } from "uvu";
import * as assert from "uvu/assert";
import { rejects, takes, taught } from "../support/helpers.ts";

const test = suite("mtrnn");

for (const classifier of ["nearest", "prediction"]) {
  test(`the paper's recogniser, by the ${classifier} prototype, finds taught sounds and calls others unknown`, async () => {
    const ear = await taught(["doorbell", "knock", "whistle"], { model: "mtrnn", settings: { classifier } });
    const confidences = [];
    for (const name of ["doorbell", "knock", "whistle"]) {
      const { best, confidence } = await ear.classify(takes(name, 1, 10)[0]);
      assert.is(best, name);
      confidences.push(confidence);
    }
    for (const name of ["keys", "siren"]) {
      const { label, confidence } = await ear.classify(takes(name, 1)[0]);
      assert.ok(label === null && confidence < Math.min(...confidences));
    }
  });
}

test("a wrong setting is named", async () => {
  await rejects(
    taught(["knock"], { model: "mtrnn", settings: { fats: 20 } }),
    "invalid-argument",
    /"fats" is not a known key/,
  );
});

test.run();
