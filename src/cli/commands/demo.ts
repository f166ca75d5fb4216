import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Command } from "commander";
import { RATE } from "../../engine/spectrum.ts";
import { answerText } from "../describe.ts";
import { type CommonOptions, interruption, modelCommand, openPinna } from "../options.ts";
import { note, print, progressDisplay } from "../terminal.ts";

const TAUGHT = ["doorbell", "knock", "whistle", "keys"] as const;
const PLAYED = ["knock", "doorbell", "bark", "keys", "whistle", "doorbell"] as const;

async function demo(options: CommonOptions): Promise<void> {
  const { everydaySound, scene } = await import("../../synth/everyday.ts");
  const signal = interruption();
  const store = await mkdtemp(join(tmpdir(), "pinna-demo-"));
  try {
    const ear = await openPinna({ ...options, store });
    note(`Teaching four synthesised takes each of: ${TAUGHT.join(", ")}`);
    for (const name of TAUGHT) {
      const takes = [0, 1, 2, 3].map((take) => ({ samples: everydaySound(name, take), rate: RATE }));
      await ear.teach(name, takes, { signal, onProgress: progressDisplay() });
    }
    note("Listening to new takes over motor noise, and to a bark, which was not taught");
    const { samples, starts } = scene(
      PLAYED.map((name, index) => everydaySound(name, 10 + index)),
      10,
    );
    for await (const sound of ear.listen({ input: { samples, rate: RATE }, signal })) {
      const played = PLAYED[starts.findIndex((start) => Math.abs(start - sound.start) < 0.5)] ?? "only noise";
      print(
        options,
        { ...sound, played },
        `${sound.start.toFixed(2).padStart(6)} s  played ${played.padEnd(10)} heard ${answerText(sound)}`,
      );
    }
  } finally {
    await rm(store, { recursive: true });
  }
}

export function addDemo(program: Command): void {
  modelCommand(program, "demo", "teach a few synthesised sounds and listen to a noisy scene of them").action(demo);
}
