// The model file: a line of JSON that describes it, the arrays that the line names, and a CRC-32 of both.
import { crc32 } from "node:zlib";
import { BANDS, FRAME, HOP, RATE } from "../engine/spectrum.ts";
import type { Programmes } from "./copies.ts";
import type { ExcerptParts } from "./excerpt-encoder.ts";
import { BACKGROUND, FOREGROUND, HOP_FRAMES } from "./hops.ts";
import type { StreamParts } from "./stream-encoder.ts";

/** The weight of each named term of a log odds. "bias" is the constant. */
export type Weights = Record<string, number>;

/** All that the training command fits on recordings that it kept out of training. */
export interface Calibration {
  /**
   * For a clip and for a stream, by the first stage alone and by both; for a stream while there is talk or music; and
   * for a sound that runs in the background.
   */
  odds: Record<"clip" | "clipExamined" | "stream" | "programme" | "streamExamined" | "background", Weights>;
  /** The second stage's share in choosing between sounds. */
  share: number;
  /** The mean cosine between two takes of a typical sound, in each stage. It stands in for a lone example's. */
  likeness: [first: number, second: number];
}

export interface ModelParts {
  stream: StreamParts;
  excerpt: ExcerptParts;
  /** A bank of the excerpt encoder's embeddings of other sounds, recorded and procedural. */
  cohort: Uint8Array;
  programmes: Programmes;
  calibration: Calibration;
}

/** A model file is refused unless its header holds exactly this. */
const FORMAT = {
  version: 3,
  frontEnd: { rate: RATE, frame: FRAME, hop: HOP, melBands: BANDS, hopFrames: HOP_FRAMES },
  heads: { foreground: FOREGROUND, background: BACKGROUND },
};
const CHECK_BYTES = 4;

export function modelFile(parts: ModelParts): Buffer {
  const arrays: Uint8Array[] = [];
  const describe = (value: unknown): unknown => {
    if (!ArrayBuffer.isView(value)) return value;
    arrays.push(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    return { array: value instanceof Float32Array ? "float32" : "packed", bytes: value.byteLength };
  };
  // By the time that a replacer gets a Buffer it has been turned into a list, so the value is read from its holder.
  const header = JSON.stringify({ format: FORMAT, ...parts }, function (key) {
    return describe(this[key]);
  });
  const file = Buffer.concat([Buffer.from(`${header}\n`), ...arrays, Buffer.alloc(CHECK_BYTES)]);
  file.writeUInt32LE(crc32(file.subarray(0, -CHECK_BYTES)), file.length - CHECK_BYTES);
  return file;
}

/** `id` changes with the contents. Packed arrays are views of `file`. */
export function partsOf(file: Buffer): ModelParts & { id: number } {
  const id = crc32(file.subarray(0, -CHECK_BYTES));
  if (file.length < CHECK_BYTES || id !== file.readUInt32LE(file.length - CHECK_BYTES))
    throw new Error("it is damaged, or from another version");
  let at = file.indexOf("\n") + 1;
  const { format, ...parts } = JSON.parse(file.toString("utf8", 0, at), (_, value) => {
    if (!value?.array) return value;
    at += value.bytes;
    const bytes = file.subarray(at - value.bytes, at);
    return value.array === "float32" ? new Float32Array(Uint8Array.from(bytes).buffer) : bytes;
  });
  if (JSON.stringify(format) !== JSON.stringify(FORMAT)) throw new Error("it is from another version");
  return { ...parts, id };
}
