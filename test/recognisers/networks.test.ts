import { suite } from "uvu";
import * as assert from "uvu/assert";
import { native } from "../../src/engine/load.ts";
import { paperNetwork } from "../../src/recognisers/cdbn/network.ts";
import { everydaySound, scene } from "../../src/synth/everyday.ts";
import { audio, collect, takes, taught } from "../support/helpers.ts";

const test = suite("cdbn, cnn and gmm");
const NAMES = ["doorbell", "knock", "whistle"];

test("every map has the size of Table 1", () => {
  const network = native().newNetwork(paperNetwork(257, 17), 0);
  const sizes = native()
    .networkShapes(network)
    .map(({ bands, frames, maps }) => `${bands} × ${frames} × ${maps}`);
  assert.equal(sizes, ["253 × 9 × 16", "127 × 5 × 16", "123 × 4 × 16", "62 × 2 × 16", "58 × 1 × 16", "1 × 1 × 17"]);
  native().dispose(network);
});

for (const [model, settings] of [["cdbn"], ["cnn"], ["cdbn", { input: "stft", epochs: 15 }]]) {
  test(`${model} on ${settings?.input ?? "gammatone"} learns from four examples and works in listen`, async () => {
    const ear = await taught(NAMES, { model, settings });
    const heard = await collect(
      ear.listen({
        input: audio(
          scene(
            [...NAMES, "keys"].map((name) => everydaySound(name, 9)),
            20,
          ).samples,
        ),
      }),
    );
    assert.equal(
      heard.map(({ label }) => label),
      [...NAMES, null],
    );
    await ear.close();
  });
}

test("the GMM names taught sounds, calls others unknown, and obeys ignored examples", async () => {
  const ear = await taught(NAMES, { model: "gmm" });
  for (const name of [...NAMES, "keys"])
    assert.is((await ear.classify(takes(name, 1, 9)[0])).label, name === "keys" ? null : name);
  await ear.ignore(takes("bark", 1));
  assert.is((await ear.classify(takes("bark", 1, 9)[0])).ignored, true);
});

test.run();
