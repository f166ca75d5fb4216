import { execFile } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { scratch, start, until, writeWav } from "./helpers.ts";

/** A microphone for the real arecord: a private PulseAudio whose null sink plays files in real time. */
export async function fakeMicrophone() {
  const folder = scratch();
  const socket = join(folder, "pulse.sock");
  const env = { HOME: folder, XDG_RUNTIME_DIR: folder, PULSE_SERVER: `unix:${socket}`, PULSE_SOURCE: "mic.monitor" };
  const modules = [
    `module-native-protocol-unix socket=${socket} auth-anonymous=1`,
    "module-null-sink sink_name=mic rate=48000 channels=2 format=s16le norewinds=1",
  ];
  let server = null;
  const microphone = {
    env,
    device: "pulse",
    async plug() {
      const args = [
        "-n",
        "--daemonize=no",
        "--exit-idle-time=-1",
        "--use-pid-file=no",
        ...modules.flatMap((module) => ["-L", module]),
      ];
      server = start("pulseaudio", args, { env: { ...process.env, ...env } });
      await until(() => existsSync(socket), "PulseAudio");
    },
    async unplug() {
      await server.stop("SIGKILL");
      rmSync(socket, { force: true });
    },
    play: (samples, options = []) =>
      promisify(execFile)("paplay", ["-d", "mic", ...options, writeWav(join(scratch(), "played.wav"), samples)], {
        env: { ...process.env, ...env },
      }),
  };
  await microphone.plug();
  return microphone;
}
