import { suite } from "uvu";
import * as assert from "uvu/assert";
import { Random } from "../../src/engine/random.ts";
import { groupsOf } from "../../src/learning/grouping.ts";
import { fitMixture, meanLogLikelihood } from "../../src/learning/mixture.ts";
import { principalPlane } from "../../src/learning/plane.ts";
import { near } from "../support/helpers.ts";

const test = suite("grouping, mixtures and PCA");
const random = new Random(5);
const cloud = (axis, count) =>
  Array.from({ length: count }, () =>
    Float32Array.from({ length: 64 }, (_, i) => Number(i === axis) + 0.08 * random.normal()),
  );
const sizes = (groups) => groups.map(({ length }) => length).sort((a, b) => a - b);

test("grouping finds clouds of any size without being told how many, and leaves a lone point alone", () => {
  const bounds = { same: 0.4, apart: 0.28 };
  assert.equal(sizes(groupsOf([0, 1, 2, 3].flatMap((axis) => cloud(axis, 15)))), [15, 15, 15, 15]);
  assert.equal(
    sizes(groupsOf([...cloud(0, 60), ...cloud(1, 2), ...cloud(2, 5), ...cloud(3, 1)], bounds)),
    [1, 2, 5, 60],
  );
  assert.equal([groupsOf([]), groupsOf(cloud(0, 1)), groupsOf(cloud(0, 2), bounds)], [[], [[0]], [[0, 1]]]);
});

test("a mixture fitted to two Gaussians reaches their true likelihood", () => {
  const frames = Float32Array.from({ length: 4000 }, () => (random.chance(0.5) ? 100 : -100) + 20 * random.normal());
  const sorted = frames.toSorted();
  const truth = -Math.log(2) - 0.5 * Math.log(2 * Math.PI * Math.E * 400);
  near(meanLogLikelihood(fitMixture(sorted, 1, 2), frames, 1), truth, 0.03);
  assert.ok(meanLogLikelihood(fitMixture(sorted, 1, 1), frames, 1) < truth - 0.8);
});

test("the principal plane holds the two largest variances", () => {
  const rows = [
    [3, 0, 0],
    [-3, 0, 0],
    [0, 0, 2],
    [0, 0, -2],
    [0, 1, 0],
    [0, -1, 0],
  ].map((row) => Float32Array.from(row, (value) => value + 7));
  const { points, ratio } = principalPlane(rows);
  near(ratio, 13 / 14, 1e-5);
  near(Math.abs(points[0][0]), 3, 1e-4);
  near(Math.abs(points[2][1]), 2, 1e-4);
});

test.run();
