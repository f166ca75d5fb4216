// Asks arecord what microphones there are and what they can do, which the mic package does not tell.
import { execFile } from "node:child_process";
import { isStream, MICROPHONES, type MicrophoneProfile } from "../board/microphones.ts";
import { RATE } from "../engine/spectrum.ts";
import { codeOf, PinnaError } from "../errors.ts";

export interface Microphone {
  /** An ALSA name that survives a reboot or another USB port. */
  device: string;
  description: string;
}

export interface CaptureFormat {
  device: string;
  rate: number;
  channels: number;
}

const REMEDIES: [cause: RegExp, remedy: string][] = [
  [/busy/i, "another program holds it; stop that program, or find it with `fuser -v /dev/snd/*`"],
  [/permission denied/i, "run `sudo adduser $USER audio` and log in again"],
  [/./, "check that it is plugged in; `pinna doctor` lists the microphones"],
];

function run(program: "arecord" | "amixer", args: string[]): Promise<{ stdout: string; stderr: string }> {
  const options = { env: { ...process.env, LC_ALL: "C" }, timeout: 5000, killSignal: "SIGKILL" } as const;
  return new Promise((resolve, reject) => {
    execFile(program, args, options, (error, stdout, stderr) => {
      if (codeOf(error) === "ENOENT")
        reject(new PinnaError("microphone", `${program} is not installed: sudo apt-get install alsa-utils`));
      else resolve({ stdout, stderr });
    });
  });
}

/** The capture devices in the output of `arecord -l`. */
export function parseMicrophones(listing: string): Microphone[] {
  return [...listing.matchAll(/^card \d+: (\S+) \[(.*?)\], device (\d+):/gm)].map(([, card, description, index]) => ({
    device: `plughw:CARD=${card},DEV=${index}`,
    description,
  }));
}

export async function listMicrophones(): Promise<Microphone[]> {
  return parseMicrophones((await run("arecord", ["-l"])).stdout);
}

/**
 * Chooses from the output of `arecord --dump-hw-params --verbose`. ALSA's own resampler aliases, so Pinna takes the nearest
 * that the hardware has to what the profile wants. That is two channels, as one may be dead.
 */
export function chooseFormat(
  device: string,
  parameters: string,
  profile: MicrophoneProfile,
): CaptureFormat | undefined {
  const nearest = (key: string, wanted: number): number | undefined => {
    const range = new RegExp(`^${key}: [[(]?(\\d+)(?: (\\d+))?`, "m").exec(parameters);
    return range ? Math.min(Math.max(wanted, Number(range[1])), Number(range[2] ?? range[1])) : undefined;
  };
  // A plug, as `default` is, claims every format. The setup that is listed last is that of the hardware behind it.
  const behind = (key: string): number | undefined => {
    const value = [...parameters.matchAll(new RegExp(`^ +${key} +: (\\d+)`, "gm"))].at(-1)?.[1];
    return value ? Number(value) : undefined;
  };
  const rate = nearest("RATE", behind("rate") ?? profile.rate);
  const channels = nearest("CHANNELS", Math.min(profile.channels, behind("channels") ?? profile.channels));
  // The plug layer is left only to widen the samples to 32 bits.
  return rate && channels ? { device: device.replace(/^hw:/, "plughw:"), rate, channels } : undefined;
}

async function probe(device: string, profile: MicrophoneProfile): Promise<CaptureFormat> {
  const hardware = device.replace(/^plughw:/, "hw:");
  const controls = { ...Object.fromEntries(profile.switches.map((name) => [name, "on"])), ...profile.mixer };
  for (const [name, value] of Object.entries(controls))
    await run("amixer", ["-D", hardware.split(",")[0], "--", "cset", `name=${name}`, String(value)]);
  const wanted = [`--rate=${profile.rate}`, `--channels=${profile.channels}`, "--format=S16_LE"];
  const oneSample = ["--quiet", "--file-type=raw", "--samples=1", "--period-time=10000"];
  const { stderr } = await run("arecord", ["-D", hardware, "--dump-hw-params", "--verbose", ...wanted, ...oneSample]);
  const format = chooseFormat(device, stderr, profile);
  if (format) return format;
  if (stderr.includes(`Unknown PCM ${hardware}`))
    throw new PinnaError(
      "microphone",
      `"${device}" is neither an ALSA name, which "pinna doctor" lists, nor one of: ${MICROPHONES.ids().join(", ")}`,
    );
  const cause =
    stderr
      .trim()
      .split("\n")
      .at(-1)
      ?.replace(/^arecord: \w+:\d+: /, "") || "it does not answer";
  throw new PinnaError(
    "microphone",
    `microphone "${device}" cannot be opened (${cause}): ${REMEDIES.find(([pattern]) => pattern.test(cause))?.[1]}`,
  );
}

/** How to capture from a profile's device. Without one: ALSA's default if that can record, else the first microphone. */
export async function negotiate(profile: MicrophoneProfile): Promise<CaptureFormat> {
  if (profile.device && isStream(profile.device))
    return { device: profile.device, rate: RATE, channels: profile.channels };
  // The address is not repeated, as it may hold a password.
  if (profile.device?.includes("://"))
    throw new PinnaError("microphone", "a stream's URL begins with rtsp://, rtsps://, http:// or https://");
  if (profile.device) return probe(profile.device, profile);
  try {
    return await probe("default", profile);
  } catch (error) {
    const [first] = await listMicrophones();
    if (!first)
      throw new PinnaError(
        "microphone",
        'no microphone was found: plug one in, or name one with --device. "pinna demo" and "pinna listen --input FILE" need none',
        { cause: error },
      );
    return probe(first.device, profile);
  }
}
