// Estimates the addon's time on each Raspberry Pi: QEMU counts how often each block of instructions runs, and llvm-mca
// gives a block's cycles. Run it as: node --import tsx scripts/estimate/estimate.ts
import { execFileSync, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import type { NetworkSpec } from "../../src/engine/addon.ts";
import { BLOCK_HOPS, HOP, HOP_FRAMES, RATE } from "../../src/engine/constants.ts";
import { bankNetwork } from "../../src/learning/bank.ts";
import { SHIPPED_ENCODER } from "../../src/learning/encoders.ts";
import { BACKGROUND, FOREGROUND } from "../../src/learning/hops.ts";
import { partsOf } from "../../src/learning/model-file.ts";

/** Boards that run the same kernels share a trace. */
const BOARDS = {
  "cortex-a53": [
    { board: "Zero 2 W", core: "cortex-a53", gigahertz: 1 },
    { board: "Pi 4", core: "cortex-a72", gigahertz: 1.5 },
  ],
  "cortex-a76": [{ board: "Pi 5", core: "cortex-a76", gigahertz: 2.4 }],
};
const BUILD = "build-tests/estimate";
const KINDS = ["convolution", "dense", "maxPool", "summary", "recurrence"];
const ITERATIONS = 20;

/** In the order in which workload.cpp reads them. */
function numbersOf({ frames, bands, maps, layers }: NetworkSpec): number[] {
  const [one, none] = [
    { frames: 1, bands: 1 },
    { frames: 0, bands: 0 },
  ];
  const defaults = {
    maps: 0,
    size: one,
    stride: one,
    padding: none,
    rectify: false,
    causal: false,
    residual: false,
    dilation: 1,
  };
  const numbers = layers.flatMap((layer) => {
    const { kind, maps, size, stride, padding, rectify, causal, residual, dilation } = { ...defaults, ...layer };
    const extents = [size, stride, padding].flatMap((extent) => [extent.frames, extent.bands]);
    return [KINDS.indexOf(kind), maps, ...extents, ...[rectify, causal, residual].map(Number), dilation];
  });
  return [frames, bands, maps, layers.length, ...numbers];
}

function shapes(): string {
  const { stream, excerpt } = partsOf(readFileSync(SHIPPED_ENCODER));
  const banks = [bankNetwork(FOREGROUND, stream.foregroundBank), bankNetwork(BACKGROUND, stream.backgroundBank)];
  const rest = [stream.readout, excerpt.network, ...banks].flatMap(numbersOf);
  return [...numbersOf(stream.network), stream.tapped.length, ...stream.tapped, ...rest].join(" ");
}

/** Each block's instructions as words by its address, and how often it ran in each stretch of work. */
async function trace(
  cpu: string,
): Promise<{ blocks: Map<number, string[]>; runs: Record<string, Map<number, number>> }> {
  const flags = ["-cpu", cpu, "-L", "/usr/aarch64-linux-gnu", "-d", "in_asm,exec,nochain"];
  const child = spawn("qemu-aarch64-static", [...flags, `${BUILD}/workload`], { stdio: ["pipe", "ignore", "pipe"] });
  child.stdin.end(shapes());
  const [blocks, runs] = [new Map<number, string[]>(), {} as Record<string, Map<number, number>>];
  let [words, counts]: [string[], Map<number, number> | undefined] = [[], undefined];
  for await (const line of createInterface(child.stderr)) {
    if (line.startsWith("Trace")) {
      if (!counts) continue;
      const address = Number.parseInt(line.split("/")[1], 16);
      counts.set(address, (counts.get(address) ?? 0) + 1);
    } else if (line.startsWith("IN:")) words = [];
    else if (line.startsWith("@ ")) counts = runs[line.slice(2)] = new Map();
    else if (line.startsWith("0x")) {
      const [address, word] = line.split(/:? +/);
      if (words.push(word) === 1) blocks.set(Number(address), words);
    }
  }
  if (!runs.end) throw new Error("the workload did not finish");
  return { blocks, runs };
}

/** Each block's cycles when it runs again and again. A branch or an atomic counts as a plain instruction. */
function cyclesOf(blocks: string[][], core: string): number[] {
  const llvm = (tool: string, flags: string[], input: string): string =>
    execFileSync(tool, flags, { input, encoding: "utf8", maxBuffer: 2 ** 28 });
  const bytes = blocks
    .flat()
    .join("")
    .replace(/(..)(..)(..)(..)/g, "0x$4 0x$3 0x$2 0x$1\n");
  const text = llvm("llvm-mc", ["--disassemble", "-triple=aarch64", `-mcpu=${core}`], bytes)
    .trim()
    .split("\n")
    .slice(1);
  const plain = text.map((line) =>
    line.replace(/^\s(bl?r?|b\.\w+|[ct]bn?z|ret|svc|adrp?|swp\w*|cas\w*|ldadd\w*)\b.*/, "add x18, x17, #0"),
  );
  const regions = blocks.map(({ length }) => `# LLVM-MCA-BEGIN\n${plain.splice(0, length).join("\n")}\n# LLVM-MCA-END`);
  const views = ["--instruction-info=0", "--resource-pressure=0", `--iterations=${ITERATIONS}`];
  const report = llvm("llvm-mca", ["-mtriple=aarch64", `-mcpu=${core}`, ...views], `${regions.join("\n")}\n`);
  const cycles = [...report.matchAll(/Total Cycles: +(\d+)/g)].map(([, total]) => Number(total) / ITERATIONS);
  if (cycles.length !== blocks.length || plain.length > 0) throw new Error("llvm-mca did not take every block");
  return cycles;
}

execFileSync("cmake", [
  "-S",
  ".",
  "-B",
  BUILD,
  `-DCMAKE_TOOLCHAIN_FILE=${process.cwd()}/boards/toolchains/arm64.cmake`,
]);
execFileSync("cmake", ["--build", BUILD, "--target", "workload", "--parallel", "2"]);
const perSecond = { listening: RATE / (BLOCK_HOPS * HOP_FRAMES * HOP), recognition: 1 };
for (const [cpu, boards] of Object.entries(BOARDS)) {
  const { blocks, runs } = await trace(cpu);
  for (const [work, scale] of Object.entries(perSecond)) {
    const [counts, used] = [[...runs[work].values()], [...runs[work].keys()].map((at) => blocks.get(at) as string[])];
    const millions = (each: number[]): number =>
      (scale / 1e6) * each.reduce((sum, value, i) => sum + value * counts[i], 0);
    const instructions = millions(used.map(({ length }) => length)).toFixed(1);
    for (const { board, core, gigahertz } of boards) {
      const ms = (millions(cyclesOf(used, core)) / gigahertz).toFixed(1);
      console.log(`${board}, ${work}: ${instructions} million instructions, about ${ms} ms for a second of audio`);
    }
  }
}
