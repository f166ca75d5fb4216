// What the library offers for repeating and extending the papers.
import { spawnSync } from "node:child_process";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { dot, rowsOf } from "../../src/engine/arrays.ts";
import { packageRoot } from "../../src/engine/load.ts";
import { Mtrnn, trainCdbn, trainCnn } from "../../src/index.ts";
import { near, rejects, takes, taught } from "../support/helpers.ts";

const test = suite("the papers' parts");
const NAMES = ["keys", "knock", "whistle"];
const later = (name) => takes(name, 1, 9)[0];

test("the MTRNN's states are those of the paper's equations, step by step", () => {
  const shape = { io: 2, fast: 3, slow: 2, ioTau: 2, fastTau: 5, slowTau: 20, beta: 0.9 };
  const network = new Mtrnn(shape, 3);
  const sequence = Float32Array.from({ length: 2 * 12 }, (_, at) => 0.5 + 0.4 * Math.sin(at));
  const states = network.states(sequence, Float32Array.of(1, -2));
  const [targets, taus] = [rowsOf(sequence, 2), [2, 2, 5, 5, 5, 20, 20]];
  let potentials = [...[...targets[0]].map((value) => Math.log(value / (1 - value))), 0, 0, 0, 1, -2];
  for (const [step, target] of targets.entries()) {
    const outputs = potentials.map((value) => 1 / (1 + Math.exp(-value)));
    const found = ["io", "fast", "slow"].flatMap((group) => [...rowsOf(states[group], shape[group])[step]]);
    for (const [node, value] of outputs.entries()) near(found[node], value, 1e-4);
    const inputs = outputs.map((value, node) => (node < 2 ? 0.9 * value + 0.1 * target[node] : value));
    const connected = (i, j) => Math.min(i, j) >= 2 || Math.max(i, j) < 5;
    const drive = (i) =>
      inputs.reduce((sum, value, j) => sum + (connected(i, j) ? network.weights[7 * i + j] * value : 0), 0);
    potentials = potentials.map((value, node) => value + (drive(node) - value) / taus[node]);
  }
});

test("every model gives each sound a score, with the right one first", async () => {
  for (const [model, settings] of [
    ["fused"],
    ["gmm"],
    ["mtrnn", { epochs: 150, steps: 40 }],
    ["cnn", { epochs: 6, strangers: 0 }],
  ]) {
    const ear = await taught(NAMES, { model, settings });
    const { scores, ...answer } = await ear.classify(takes("whistle")[0], { scores: true });
    assert.equal(answer, await ear.classify(takes("whistle")[0]));
    assert.equal([scores[0].label, scores.map(({ label }) => label).sort()], ["whistle", NAMES], model);
    assert.ok(scores[0].score > scores[1].score && scores[1].score >= scores[2].score && scores[2].score > -1e9, model);
    await ear.close();
  }
});

test("embeddings need no store, have length 1, and lie closest for one sound", async () => {
  const ear = await taught([]);
  const [knock, again, whistle] = await Promise.all(
    [...takes("knock", 2), later("whistle")].map((take) => ear.embed(take)),
  );
  near(dot(knock, knock), 1, 1e-4);
  assert.ok(dot(knock, again) > dot(knock, whistle) + 0.1);
  await ear.close();
  assert.equal(await ear.embed(takes("knock")[0]), knock);
});

test("the networks train on clips in memory, with or without pre-training, and with other layers", async () => {
  const classes = ["knock", "whistle"].map((name) => takes(name).map(({ samples }) => samples));
  const layers = [{ kind: "convolution", maps: 4, size: { frames: 2, bands: 5 }, rectify: true }];
  const training = { layers, rbmEpochs: 1, epochs: 8, strangers: 0 };
  const [cdbn, cnn] = [await trainCdbn(classes, training), await trainCnn(classes, training)];
  assert.not.equal(cdbn.parameters, cnn.parameters);
  for (const network of [cdbn, cnn]) {
    assert.equal([network.spec.layers.length, network.curves.length], [2, 8]);
    assert.equal(
      ["knock", "whistle"].map((name) => network.classify(later(name).samples).sound),
      [0, 1],
    );
    for (const [a, b, background] of network.probabilities(classes[0][0])) near(a + b + background, 1, 1e-4);
    network.dispose();
  }
  for (const wrong of [[], [[]], [["a.wav"]]]) await rejects(trainCnn(wrong), "invalid-argument", /the classes/);
  await rejects(trainCnn(classes, { epoch: 1 }), "invalid-argument", /"epoch" is not a known key/);
});

test("importing the library loads neither the networks' training nor evaluation", () => {
  const code = `
    import { readFileSync } from "node:fs";
    import { Session } from "node:inspector";
    await import("pinna");
    const session = new Session();
    session.connect();
    session.on("Debugger.scriptParsed", ({ params: { url } }) => url.includes("/dist/") && console.log(readFileSync(new URL(url), "utf8").match(/^\\/\\/ src\\/.*/gm)?.join("\\n")));
    session.post("Debugger.enable");`;
  const { stdout } = spawnSync(process.execPath, ["--input-type=module", "-e", code], {
    cwd: packageRoot,
    encoding: "utf8",
    maxBuffer: 1 << 24,
  });
  assert.match(stdout, "src/pinna.ts");
  assert.not.match(stdout, /src\/recognisers\/cdbn|src\/evaluation\/(evaluate|pool|data\/dataset)/);
});

test.run();
