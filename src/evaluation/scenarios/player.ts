// Plays samples to a subject, as the files that a user would give it.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { peakOf } from "../../engine/arrays.ts";
import { RATE } from "../../engine/spectrum.ts";
import type { ClipAnswer, Subject } from "./subject.ts";

export interface Labelled {
  label: string;
  samples: Float32Array;
}

/** A sound that the subject gave a name. Times are in seconds from the start of the input. */
export interface Detection {
  label: string;
  start: number;
  end: number;
  /** Later than `end` if the sound was still going on when it was reported. */
  lastsUntil: number;
  reported?: number;
  direction?: number;
}

/** 16-bit, from interleaved samples. Unlike the store's files it keeps the level, unless the samples would clip. */
function wavOf(samples: Float32Array, channels: number): Buffer {
  const wav = Buffer.alloc(44 + 2 * samples.length);
  wav.write("RIFF....WAVEfmt ");
  wav.write("data", 36);
  // The 32-bit words of the header by their offsets. Those at 20 and 32 each hold two 16-bit fields.
  const header = {
    4: wav.length - 8,
    16: 16,
    20: 1 + (channels << 16),
    24: RATE,
    28: 2 * channels * RATE,
    32: 2 * channels + (16 << 16),
    40: 2 * samples.length,
  };
  for (const [at, value] of Object.entries(header)) wav.writeUInt32LE(value, Number(at));
  const [body, scale] = [
    new Int16Array(wav.buffer, wav.byteOffset + 44, samples.length),
    32000 / Math.max(1, peakOf(samples)),
  ];
  for (let i = 0; i < samples.length; i++) body[i] = Math.round(scale * samples[i]);
  return wav;
}

export class Player {
  readonly #subject: Subject;
  readonly #folder: string;
  /** The label behind each name that the subject knows. It is given plain names, as a label may be no folder's. */
  readonly #labels = new Map<string, string>();

  /** `folder` is made and removed for each call. */
  constructor(subject: Subject, folder: string) {
    this.#subject = subject;
    this.#folder = folder;
  }

  async teach(examples: Labelled[]): Promise<void> {
    const labels = [...new Set(examples.map(({ label }) => label))];
    for (const [index, label] of labels.entries()) this.#labels.set(`sound${index}`, label);
    const files = examples.map(({ label, samples }) => ({ folder: `sound${labels.indexOf(label)}`, samples }));
    await this.#withFiles(files, () => this.#subject.teach(this.#folder));
  }

  async classify(clips: Float32Array[]): Promise<ClipAnswer[]> {
    const files = clips.map((samples) => ({ samples }));
    const answers = await this.#withFiles(files, (paths) => this.#subject.classify(paths));
    return answers.map(({ label, best, confidence }) => ({
      label: label && this.#labelOf(label),
      best: best && this.#labelOf(best),
      confidence,
    }));
  }

  /** With `positions`, the samples are interleaved, from microphones at those places in metres. */
  async listen(samples: Float32Array, positions?: number[][]): Promise<Detection[]> {
    const channels = positions?.length ?? 1;
    const lines = await this.#withFiles([{ samples, channels }], ([path]) => {
      if (!positions) return this.#subject.listen(path);
      const profile = join(this.#folder, "array.json");
      writeFileSync(profile, JSON.stringify({ name: "Array", rate: RATE, channels, positions }));
      return this.#subject.listen(path, profile);
    });
    const ends = lines.filter(({ type }) => type === "sound-end");
    return lines.flatMap(({ type, label, start, end, reported, direction }) => {
      if (type !== "sound" || label === null) return [];
      const lastsUntil = ends.find((line) => line.label === label && line.start === start)?.end ?? end;
      return [{ label: this.#labelOf(label), start, end, lastsUntil, reported, direction }];
    });
  }

  #labelOf(name: string): string {
    const label = this.#labels.get(name);
    if (label === undefined) throw new Error(`the program answered ${JSON.stringify(name)}, which it was not taught`);
    return label;
  }

  async #withFiles<Result>(
    files: { folder?: string; samples: Float32Array; channels?: number }[],
    use: (paths: string[]) => Promise<Result>,
  ): Promise<Result> {
    const paths = files.map(({ folder = "", samples, channels = 1 }, index) => {
      mkdirSync(join(this.#folder, folder), { recursive: true });
      const path = join(this.#folder, folder, `${index}.wav`);
      writeFileSync(path, wavOf(samples, channels));
      return path;
    });
    return use(paths).finally(() => rmSync(this.#folder, { recursive: true }));
  }
}
