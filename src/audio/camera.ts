// A camera or any other RTSP or HTTP stream as a microphone, through the ffmpeg program.
import { spawn } from "node:child_process";
import { isStream } from "../board/microphones.ts";
import { codeOf, PinnaError } from "../errors.ts";
import type { CaptureFormat } from "./alsa.ts";
import type { Recorder } from "./arecord.ts";
import { INSTALL_FFMPEG } from "./media.ts";

/** All that a stream may use. Files are not among them. */
const PROTOCOLS = "pipe,http,https,tcp,tls,udp,rtp,crypto";

/** A device as it may be shown. Cameras take passwords in the path and the query too, so only the host is left. */
export function shownName(device: string): string {
  if (!isStream(device)) return device;
  const { protocol, host } = addressOf(device);
  return `${protocol}//${host}`;
}

function addressOf(device: string): URL {
  const url = URL.canParse(device) ? new URL(device) : undefined;
  // A password with a / ? or # in it would be taken for a port and a path.
  if (url?.host && !(url.password === "" && /^\w+:\/\/[^/?#]*:[^@/?#]*[/?#].*@/.test(device)) && !url.hash) return url;
  throw new PinnaError(
    "microphone",
    "the stream's address is no URL; in a password, write / as %2F, ? as %3F and # as %23",
  );
}

/** One of ffmpeg's messages without any part of the address that may be secret. */
export function withoutSecrets(message: string, device: string): string {
  const { password, pathname, search } = addressOf(device);
  const plain = message.replace(/^(\[.*?\]|pipe:0:) /, "").replace(/\w+:\/\/\S+[^\s:']/g, shownName(device));
  const secrets = [password, search, pathname.slice(1)].filter(Boolean);
  return secrets.reduce((text, secret) => text.replaceAll(secret, "…"), plain);
}

export function startCamera({ device, rate, channels }: CaptureFormat): Recorder {
  const { href, protocol } = addressOf(device);
  const input = [
    "-protocol_whitelist",
    PROTOCOLS,
    "-analyzeduration",
    "1",
    "-f",
    "concat",
    "-safe",
    "0",
    "-i",
    "pipe:0",
  ];
  const output = ["-map", "0:a:0", "-ar", String(rate), "-ac", String(channels), "-f", "s32le", "pipe:1"];
  const ffmpeg = spawn("ffmpeg", ["-nostdin", "-loglevel", "error", "-threads", "1", ...input, ...output]);
  // As a list of one on stdin, the address stays out of the arguments, which every user can read.
  const options = ["analyzeduration 500000", "timeout 5000000"];
  if (protocol.startsWith("rtsp")) options.push("allowed_media_types audio");
  const list = [`file '${href.replaceAll("'", "'\\''")}'`, ...options.map((option) => `option ${option}`)];
  ffmpeg.stdin.on("error", () => {}).end(`${list.join("\n")}\n`);
  const missing = new PinnaError("microphone", `a stream can only be heard with ffmpeg: ${INSTALL_FFMPEG}`);
  ffmpeg.on("error", (error) => ffmpeg.stdout.destroy(codeOf(error) === "ENOENT" ? missing : error));
  return { samples: ffmpeg.stdout, messages: ffmpeg.stderr, patienceMs: 10_000, stop: () => ffmpeg.kill("SIGKILL") };
}
