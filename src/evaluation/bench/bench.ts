// Runs every benchmark in a temporary folder. The user's own store is only read.
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { type Health, readHealth } from "../../board/health.ts";
import { concat } from "../../engine/arrays.ts";
import { encodeWav } from "../../engine/codecs.ts";
import { RATE } from "../../engine/spectrum.ts";
import { memoryUse, setMemoryBudget, simd } from "../../engine/system.ts";
import { Pinna } from "../../pinna.ts";
import type { ModelName } from "../../recognisers/models.ts";
import { type PinnaOptions, Runtime } from "../../runtime/runtime.ts";
import { benchKernels, type KernelFigures } from "./kernels.ts";
import { benchListening, type Listening } from "./listening.ts";
import { busyRoom, clipOf, fullSources, quietRoom, recordedRoom, TAKES, writeTakes } from "./material.ts";
import { PINNA, peakRssMb, runNode } from "./processes.ts";
import { benchLatency, type Latency } from "./recognition.ts";
import { fastest, timed } from "./timing.ts";

export interface BenchOptions extends Pick<PinnaOptions, "board" | "threads"> {
  /** To time with these sounds and not with procedural ones. */
  store?: string;
  /** A recording to take for the busy room. */
  room?: string;
  sounds: number;
  models: ModelName[];
  /** For each latency. */
  seconds: number;
  signal: AbortSignal;
  onStage(stage: string): void;
}

export interface Figures extends KernelFigures, Listening, Health {
  board: string;
  cpu: string;
  simd: string;
  sounds: number;
  recognitionP50Ms: number;
  models: Record<string, Latency & { teachSeconds: number }>;
  addSoundSeconds: number;
  classifyProcessMs: number;
  bareNodeMs: number;
  rssMb: Record<"listening" | "teaching", number>;
  nativeMb: Record<"listening" | "teaching", number>;
  budgets: { name: string; budget: number; measured: number; holds: boolean }[];
}

/** The most native memory that was in use at once since the last call. */
function takeNativePeakMb(): number {
  const { peak, budget } = memoryUse();
  setMemoryBudget(budget); // starts a new peak
  return peak / 2 ** 20;
}

async function measure(folder: string, options: BenchOptions): Promise<Figures> {
  const { board, threads, seconds, signal } = options;
  const stage = (name: string): void => {
    signal.throwIfAborted();
    options.onStage(name);
  };
  const [extra, ...sources] = fullSources(options.sounds + 1);
  const scene = quietRoom(sources);
  const busy = options.room === undefined ? busyRoom(scene) : await recordedRoom(options.room, signal);
  const takesFolder = options.store ? undefined : writeTakes(join(folder, "takes"), sources);
  const clips = sources.slice(0, 20).map((source) => clipOf(source, TAKES));
  /** A new store that holds the user's clips, or nothing yet. */
  const newStore = (name: string): string => {
    const store = join(folder, name);
    const own = options.store;
    if (own)
      for (const part of ["manifest.json", "clips"]) cpSync(join(own, part), join(store, part), { recursive: true });
    return store;
  };
  const learn = (ear: Pinna): Promise<unknown> =>
    takesFolder ? ear.teachFolder(takesFolder, { signal }) : ear.load({ signal });

  const models: Figures["models"] = {};
  for (const model of new Set<ModelName>(["fused", ...options.models])) {
    stage(`the ${model} model`);
    const runtime = await Runtime.open({ store: newStore(model), model, board, threads });
    const ear = new Pinna(runtime);
    const teachSeconds = (await timed(() => learn(ear))) / 1000;
    models[model] = { teachSeconds, ...(await benchLatency(runtime, clips, seconds)) };
    await ear.close();
  }

  stage("listening");
  const runtime = await Runtime.open({ store: newStore("again"), board, threads });
  const ear = new Pinna(runtime);
  await learn(ear);
  const teaching = takeNativePeakMb();
  const listening = await benchListening(runtime, scene, busy);
  const nativeMb = { teaching, listening: takeNativePeakMb() };
  const sounds = ear.sounds().length;
  const added = Array.from({ length: TAKES + 1 }, (_, take) => ({ samples: clipOf(extra, take), rate: RATE }));
  const addSoundSeconds =
    (await timed(() => ear.teach("one more", added.slice(0, TAKES)).then(() => ear.classify(added[TAKES])))) / 1000;
  // Adding a sound keeps the old model at work beside the new one.
  nativeMb.teaching = Math.max(teaching, takeNativePeakMb());
  await ear.close();

  stage("whole processes");
  const [clip, long] = [join(folder, "clip.wav"), join(folder, "long.wav")];
  writeFileSync(clip, encodeWav(clips[0]));
  writeFileSync(long, encodeWav(concat([scene.samples, busy, scene.samples, busy])));
  const flags = [
    "--store",
    newStore("process"),
    ...(board ? ["--board", board] : []),
    ...(threads ? ["--threads", String(threads)] : []),
  ];
  const rssMb = {
    teaching: await peakRssMb([
      PINNA,
      ...(takesFolder ? ["teach", "--from", takesFolder] : ["classify", clip]),
      ...flags,
    ]),
    listening: await peakRssMb([PINNA, "listen", "--input", long, ...flags]),
  };
  const classifyProcessMs = await fastest(7, () => runNode([PINNA, "classify", clip, ...flags]));
  const bareNodeMs = await fastest(7, () => runNode(["-e", "0"]));

  stage("the kernels");
  const budgets = [
    { name: "recognition p99 in ms", budget: ear.board.recognitionMs, measured: models.fused.p99 },
    { name: "resident memory in MB", budget: ear.board.rssMb, measured: Math.max(rssMb.teaching, rssMb.listening) },
    { name: "native memory in MB", budget: ear.board.nativeMemoryMb, measured: nativeMb.teaching },
  ].map((each) => ({ ...each, holds: each.measured <= each.budget }));
  return {
    board: ear.board.name,
    cpu: cpus()[0]?.model ?? ear.board.cpu,
    simd: simd(),
    sounds,
    recognitionP50Ms: models.fused.p50,
    models,
    ...listening,
    addSoundSeconds,
    classifyProcessMs,
    bareNodeMs,
    rssMb,
    nativeMb,
    ...(await benchKernels()),
    ...readHealth(),
    budgets,
  };
}

export async function bench(options: BenchOptions): Promise<Figures> {
  const folder = mkdtempSync(join(tmpdir(), "pinna-bench-"));
  return measure(folder, options).finally(() => rmSync(folder, { recursive: true }));
}
