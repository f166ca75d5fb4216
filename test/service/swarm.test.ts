import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { packageRoot } from "../../src/engine/load.ts";
import { Random } from "../../src/engine/random.ts";
import { LIMITS } from "../../src/limits.ts";
import { IntegrityCheck } from "../../src/store/integrity.ts";
import { ownersOf } from "../../src/store/manifest.ts";
import { audio, copyOf, listed, scratch, takes, until } from "../support/helpers.ts";
import { startBroker } from "../support/service.ts";
import { robotOn, settled } from "../support/swarm.ts";

const test = suite("swarm");
/** PINNA_SEEDS=100 searches further. */
const SEEDS = Number(process.env.PINNA_SEEDS ?? 3);
const STEPS = 70;

/** A short clip of its own for each number. */
function blip(number) {
  const random = new Random(number + 1);
  return audio(Float32Array.from({ length: 2400 }, (_, at) => (random.below(2001) / 1000 - 1) * 0.998 ** at));
}
const blips = (first, count) => Array.from({ length: count }, (_, index) => blip(first + index));

async function withRobots(count, work) {
  const broker = await startBroker("allow_anonymous true\nset_tcp_nodelay true");
  const robots = await Promise.all(Array.from({ length: count }, () => robotOn(broker)));
  const joinAll = async () => {
    for (const robot of robots) if (!robot.joined()) await robot.join();
  };
  /** Joins them all, and waits until each has these sounds. */
  const agreeOn = async (...expected) => {
    await joinAll();
    const has = (robot, index) => listed(robot.sounds()) === (expected[index] ?? expected[0]);
    await settled(robots, () => robots.every(has), `${expected}`);
  };
  try {
    await work({ broker, robots, joinAll, agreeOn });
  } finally {
    for (const robot of robots) await robot.leave().then(() => robot.close());
    await broker.stop();
  }
}

/** Knows, without the store's own bookkeeping, which teachings a robot can have heard of and which it then forgot. */
class Witness {
  teachings = [];

  constructor(robots) {
    this.robots = robots;
    this.broker = {};
    for (const robot of robots) {
      const change = robot.modelManager.change.bind(robot.modelManager);
      // Only the swarm's own changes come with a signal.
      robot.modelManager.change = (edit, progressOptions) =>
        change(progressOptions?.signal ? edit : (...args) => this.watch(robot, edit, ...args), progressOptions);
    }
  }

  async watch(robot, edit, before, keep) {
    const after = await edit(before, keep);
    const [was, is] = [before, after].map(ownersOf);
    for (const teaching of this.teachings) {
      const [from, to] = [was.get(teaching.id), is.get(teaching.id)];
      if (from === to || from === undefined || from === "ignored") continue;
      teaching.cancelled ||= to === "ignored" ? teaching.teacher === robot : teaching.known.has(robot);
    }
    for (const [id, sound] of is)
      if (sound !== "ignored" && sound !== was.get(id))
        this.teachings.push({ id, teacher: robot, known: new Set([robot]) });
    this.spread();
    return after;
  }

  /** The takes that nobody has forgotten, and that their own teacher no longer has. */
  lost() {
    const kept = ({ id, teacher }) => ownersOf(teacher.store.read()).has(id);
    return this.teachings.filter((teaching) => !teaching.cancelled && !kept(teaching)).map(({ id }) => id);
  }

  spread() {
    const linked = [this.broker, ...this.robots.filter((robot) => robot.joined())];
    for (const { known } of this.teachings)
      if (linked.some((each) => known.has(each))) for (const each of linked) known.add(each);
  }
}

async function simulate(seed, { broker, robots, joinAll }) {
  const [random, witness, bundle] = [new Random(seed), new Witness(robots), join(scratch(), "backup.tar")];
  const pick = (items) => items[random.below(items.length)];
  const label = () => pick(["door", "Door", "bell", "keys", "tap"]);
  const own = (robot) => robot.sounds()[random.below(robot.sounds().length || 1)]?.label ?? "none";
  let newest = 0;
  const teach = (robot) => {
    newest = random.below(24);
    return robot.teach(label(), blips(newest, 2));
  };
  const ignore = (robot) => robot.ignore(blip(newest));
  const partition = (robot) => (robot.joined() ? robot.leave() : robot.join());
  const actions = [
    ...[teach, teach, teach, teach, ignore, ignore, partition, partition, partition],
    (robot) => robot.forget(own(robot)),
    (robot) => robot.adjust(own(robot), pick([{ paused: true }, { sensitivity: 0.8 }, { sensitivity: null }])),
    (robot) =>
      robot.forgetExamples(
        robot
          .sounds()
          .flatMap(({ clips }) => clips[0])
          .slice(0, 1),
      ),
    (robot) => robot.rename(own(robot), label(), { merge: random.below(3) === 0 }),
    (robot) => robot.rename(own(robot), `new ${random.below(2)}`),
    (robot) => robot.forgetExamples(robot.ignored()),
    (robot) => robot.export(bundle),
    (robot) => robot.import(bundle),
    (robot) => robot.undo(),
    (robot) => robot.restore(label()),
    () => broker.stop().then(broker.start),
  ];
  const refusals = ["invalid-argument", "no-such-sound", "nothing-taught", "nothing-to-undo"];
  for (let step = 0; step < STEPS; step++) {
    const robot = pick(robots);
    await pick(actions)(robot).catch((error) => assert.ok(refusals.includes(error.code), error.stack));
    witness.spread();
    robot.sync();
    await sleep(random.below(30));
    assert.equal(witness.lost(), [], `seed ${seed} lost takes at step ${step}`);
  }
  for (const robot of robots) await robot.forgetExamples(robot.ignored());
  await joinAll();
  const agreeing = () => robots.every((robot) => isDeepStrictEqual(robot.sounds(), robots[0].sounds()));
  await settled(robots, () => robots.every((robot) => robot.connected()) && agreeing(), `seed ${seed} to converge`);
  const held = new Set(robots[0].sounds().flatMap(({ clips }) => clips));
  assert.equal(witness.lost(), [], `seed ${seed} lost takes in the end`);
  const labels = robots[0].sounds().map((sound) => sound.label.toLowerCase());
  assert.is(new Set(labels).size, labels.length, `seed ${seed} has twins`);
  for (const robot of robots) {
    assert.equal(await new IntegrityCheck(robot.store).damaged(), []);
    const kept = new Set([...held, ...robot.trash().flatMap(({ clips }) => clips)]);
    assert.ok(witness.teachings.every(({ id, teacher }) => teacher !== robot || kept.has(id)));
  }
}

test("through random changes, partitions and restarts, robots converge, lose no take and fall quiet", async () => {
  for (let seed = 1; seed <= SEEDS; seed++) await withRobots(3, (swarm) => simulate(seed, swarm));
});

test("ignoring a clip, and forgetting that, takes nothing from the others", () =>
  withRobots(2, async ({ robots: [a], agreeOn }) => {
    await a.teach("knock", blips(0, 3));
    await agreeOn("knock 3");
    await a.ignore(blip(0));
    await agreeOn("knock 2", "knock 3");
    await a.forgetExamples(a.ignored());
    await agreeOn("knock 3");
  }));

test("an older deletion spares what a robot has taught, imported or taught again since; undo spreads", () =>
  withRobots(3, async ({ robots: [a, b, c], agreeOn }) => {
    const bundle = join(scratch(), "keys.tar");
    for (const [index, label] of ["knock", "keys", "bell", "tap"].entries()) await a.teach(label, blips(2 * index, 2));
    await a.export(bundle, ["keys"]);
    await Promise.all([a.join(), b.join()]);
    await until(() => b.sounds().length === 4, "the second robot");
    await b.leave();
    for (const label of ["knock", "keys", "bell", "tap"]) await a.forget(label);
    await c.teach("knock", blips(0, 2));
    await c.import(bundle);
    await b.teach("bell", blips(4, 2));
    await agreeOn("bell 2,keys 2,knock 2");
    await a.forget("keys");
    await agreeOn("bell 2,knock 2");
    assert.equal((await c.undo()).added, [{ label: "keys", examples: 2 }]);
    await agreeOn("bell 2,keys 2,knock 2");
  }));

test("sounds renamed to one label stay two, and sounds taught under one label become one", () =>
  withRobots(2, async ({ robots: [a, b], agreeOn }) => {
    await a.teach("knock", blips(0, 1));
    await a.teach("bell", blips(1, 2));
    await agreeOn("bell 2,knock 1");
    await b.leave();
    await a.rename("knock", "door");
    await a.teach("keys", blip(3));
    await settled([a], () => true, "the first robot's news");
    await b.rename("bell", "Door");
    await b.teach("KEYS", blip(4));
    await agreeOn("door 1,door (2) 2,keys 2");
    assert.equal(b.warnings, [
      'sharing: two robots renamed different sounds to "door", so one of them is now "door (2)"',
    ]);
    await b.rename("door (2)", "door", { merge: true });
    await agreeOn("door 3,keys 2");
  }));

test("missing and damaged clips are mended, also after the broker has lost them", () =>
  withRobots(2, async ({ broker, robots: [a, b], agreeOn }) => {
    await a.teach("knock", takes("knock", 2));
    await agreeOn("knock 2");
    const [{ id, clips }] = b.sounds();
    const paths = clips.map((clip) => b.store.clipPath(id, clip));
    const before = paths.map((path) => readFileSync(path));
    await a.leave();
    rmSync(paths[0]);
    writeFileSync(paths[1], before[0]);
    await broker.stop().then(broker.start);
    await settled([b], b.connected, "a robot that nobody can help to fall quiet");
    await a.join();
    await until(async () => (await new IntegrityCheck(b.store).damaged()).length === 0, "the repair");
    assert.equal(
      paths.map((path) => readFileSync(path)),
      before,
    );
  }));

test("robots that together pass the limit say so once, fall quiet, and go on when enough is forgotten", () =>
  withRobots(1, async ({ broker, robots: [a] }) => {
    const ids = Array.from({ length: LIMITS.sounds }, (_, index) => String(index).padStart(24, "0"));
    const sounds = ids.map((id) => ({ id, label: id, revision: 1 }));
    const manifest = JSON.stringify({ format: 1, sounds, clips: ids.map((id) => ({ id, sound: id, revision: 1 })) });
    const { client, messages, last } = await broker.watch();
    await client.publishAsync("pinna/swarm/manifest", manifest, { retain: true, qos: 1 });
    await a.teach("knock", blip(0));
    await a.join();
    await until(() => a.warnings.length > 0, "the warning");
    await settled([a], () => true, "quiet");
    assert.match(a.warnings.join("\n"), /^sharing: this robot and the swarm together hold too much: .* 500 sounds.*$/);
    assert.is(messages.filter(({ topic }) => topic.includes("swarm")).length, 1);
    await a.forget("knock");
    a.sync();
    await until(() => last(/wanted/), "the robot to fetch the swarm's sounds");
    await client.endAsync(true);
  }));

test("catching up takes one change and a few messages a clip", () =>
  withRobots(2, async ({ robots: [a, b], agreeOn }) => {
    await a.teach("knock", blips(0, 150));
    await a.join();
    await settled([a], () => a.traffic > 150, "the upload");
    await agreeOn("knock 150");
    assert.is(b.store.read().history.length, 1);
    assert.ok(a.traffic < 170 && b.traffic < 170, `${a.traffic} and ${b.traffic} messages`);
  }));

test("a swarm that holds a manifest of format 1 loses nothing", () =>
  withRobots(1, async ({ broker, robots, agreeOn }) => {
    const store = copyOf(join(packageRoot, "test/fixtures/store-format-1"));
    const { sounds, clips } = JSON.parse(readFileSync(join(store, "manifest.json"), "utf8"));
    const [{ client }, tap] = [await broker.watch(), sounds[1].id];
    const keep = (topic, payload) => client.publishAsync(`pinna/swarm/${topic}`, payload, { retain: true, qos: 1 });
    const taps = clips.filter(({ sound }) => sound === tap);
    for (const { id } of taps) await keep(`clips/${id}`, readFileSync(join(store, "clips", tap, `${id}.wav`)));
    const deletions = clips.filter(({ sound }) => sound !== tap).map(({ id }) => ({ id, sound: null, revision: 99 }));
    await keep("manifest", JSON.stringify({ format: 1, sounds: [sounds[1]], clips: [...taps, ...deletions] }));
    await agreeOn("tap 2");
    robots.push(await robotOn(broker, { store }));
    await agreeOn("Tür/vorn 2,tap 2");
    assert.is(robots[1].ignored().length, 1);
    await client.endAsync(true);
  }));

test.run();
