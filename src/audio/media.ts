// Voice memos, browsers' recordings and videos, whose sound the ffmpeg program takes out.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readSync } from "node:fs";
import type { Readable } from "node:stream";
import { codeOf } from "../errors.ts";
import { badAudio, type DecodeOptions } from "./file.ts";

export const INSTALL_FFMPEG = "sudo apt-get install ffmpeg";

/**
 * ffmpeg's name for each container, and how its first bytes read in hexadecimal. ffmpeg is never left to guess, as it
 * would follow a playlist to other files and addresses.
 */
const CONTAINERS = {
  mov: /^.{8}(66747970|6d6f6f76|6d646174|77696465)/,
  matroska: /^1a45dfa3/,
  avi: /^52494646.{8}41564920/,
  asf: /^3026b2758e66cf11/,
  flv: /^464c5601/,
  amr: /^2321414d52/,
  aac: /^fff[0189]/,
  mpeg: /^000001ba/,
  mpegts: /^(.{8})?47(.{374}|.{382})47(.{374}|.{382})47/,
  ogg: /^4f676753.{48}(807468656f7261|66697368656164)/,
};

/** The container of an open file, if it is one that needs ffmpeg. */
export function containerOf(descriptor: number): string | undefined {
  const start = Buffer.alloc(400);
  const hex = start.toString("hex", 0, readSync(descriptor, start, 0, start.length, 0));
  return Object.entries(CONTAINERS).find(([, pattern]) => pattern.test(hex))?.[0];
}

/** The first sound track of an open file, as WAV with its own rate and channels. */
export async function* soundTrack(
  descriptor: number,
  container: string,
  name: string,
  { onWarning, signal }: DecodeOptions,
): AsyncGenerator<Uint8Array> {
  const input = ["-protocol_whitelist", "file", "-f", container, "-i", "file:/dev/stdin"];
  const output = ["-map", "0:a:0", "-codec:a", "pcm_f32le", "-f", "wav", "pipe:1"];
  const ffmpeg = spawn("ffmpeg", ["-nostdin", "-loglevel", "error", "-threads", "1", ...input, ...output], {
    stdio: [descriptor, "pipe", "pipe"],
    killSignal: "SIGKILL",
    signal,
  });
  const ended = once(ffmpeg, "close").catch((error) => [codeOf(error)]);
  let complaint = "";
  ffmpeg.stderr?.on("data", (text) => {
    complaint ||= String(text)
      .split("\n")[0]
      .replace(/^\[.*?\] /, "");
  });
  try {
    yield* ffmpeg.stdout as Readable;
    const [status] = await ended;
    signal?.throwIfAborted();
    if (status === "ENOENT") throw badAudio(name, `can only be read with ffmpeg: ${INSTALL_FFMPEG}`);
    if (complaint.includes("matches no streams")) throw badAudio(name, "has no sound track");
    if (status !== 0) throw badAudio(name, `is not audio that Pinna can read: ${complaint || "ffmpeg failed"}`);
    if (complaint) onWarning?.(`${name} is damaged or cut short (${complaint}); it was read as far as it goes`);
  } finally {
    ffmpeg.kill("SIGKILL");
  }
}
