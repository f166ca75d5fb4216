// The checks of `pinna doctor`.
import { accessSync, constants, existsSync, statfsSync } from "node:fs";
import { dirname } from "node:path";
import { listMicrophones, negotiate } from "../audio/alsa.ts";
import { shownName } from "../audio/camera.ts";
import { type ChannelLevels, isDead, measureLevels } from "../audio/levels.ts";
import type { Health } from "../board/health.ts";
import { microphoneFor } from "../board/microphones.ts";
import { simd } from "../engine/system.ts";
import { messageOf } from "../errors.ts";
import { IntegrityCheck } from "../store/integrity.ts";
import { liveClips, soundsOf } from "../store/manifest.ts";
import type { Store } from "../store/store.ts";
import { counted } from "../text.ts";

/** A finding with a remedy is a fault. */
export interface Finding {
  check: string;
  found: string;
  remedy?: string;
}

const HOT_CELSIUS = 80;
const LEAST_FREE_MB = 50;
const LOUD_NOISE_DB = -30;
const FAINT_DB = -85;
const LARGE_OFFSET = 0.25;
/** Microphones side by side hear the same room, so one with this many dB more noise makes its own. */
const NOISIER_DB = 15;

export async function attempt(
  check: string,
  remedy: string,
  work: () => Finding[] | Promise<Finding[]>,
): Promise<Finding[]> {
  try {
    return await work();
  } catch (error) {
    return [{ check, found: messageOf(error), remedy }];
  }
}

export function checkAddon(): Finding[] {
  return [{ check: "SIMD", found: `the addon runs on ${simd()}` }];
}

export function checkHealth({ celsius, underVoltage, throttled }: Health): Finding[] {
  const findings: Finding[] = [];
  if (underVoltage)
    findings.push({
      check: "power",
      found: "under-voltage",
      remedy: "give the board a 5 V supply of its own, apart from the motors', and a short, thick cable",
    });
  else
    findings.push({
      check: "power",
      found: underVoltage === false ? "no under-voltage" : "unknown: this kernel does not report under-voltage",
    });
  if (celsius !== undefined)
    findings.push({
      check: "temperature",
      found: `${celsius.toFixed(0)} °C`,
      remedy: celsius >= HOT_CELSIUS ? "add a heat sink or a fan" : undefined,
    });
  if (throttled)
    findings.push({
      check: "speed",
      found: "the firmware has slowed the CPU",
      remedy: "check the power supply and the cooling",
    });
  return findings;
}

export async function checkStore(store: Store): Promise<Finding[]> {
  const manifest = store.read();
  const damaged = await new IntegrityCheck(store).damaged();
  let existing = store.folder;
  while (!existsSync(existing)) existing = dirname(existing);
  accessSync(existing, constants.W_OK);
  const { bavail, bsize } = statfsSync(existing);
  const free = Math.floor((bavail * bsize) / 2 ** 20);
  const mend = `import them from a backup, or run: pinna forget --example ${damaged.map(({ id }) => id.slice(0, 8)).join(" ")}`;
  return [
    {
      check: "store",
      found: `${store.folder} holds ${counted(soundsOf(manifest).length, "sound")} in ${counted(liveClips(manifest).length, "example")}`,
    },
    {
      check: "disk",
      found: `${free} MB free`,
      remedy: free < LEAST_FREE_MB ? "free some space, or nothing more can be taught" : undefined,
    },
    ...(damaged.length > 0
      ? [{ check: "clips", found: `${damaged.length} are missing or altered`, remedy: mend }]
      : []),
  ];
}

/** Names the dead and the noisy channels. A dead one is a fault only where the profile has a microphone for it. */
function judgeChannels(
  channels: ChannelLevels[],
  microphones: ChannelLevels[],
  usual: number,
  placed: boolean,
): Finding[] {
  return microphones.flatMap((channel): Finding[] => {
    const [check, excess] = [`channel ${channels.indexOf(channel) + 1}`, channel.noise - usual];
    const mend = "check its wiring; Pinna listens without it, but direction suffers";
    if (isDead(channel) || excess < -NOISIER_DB)
      return [{ check, found: "dead, so the others are used", remedy: placed ? mend : undefined }];
    if (excess <= NOISIER_DB) return [];
    const remedy = "check its wiring and its gain in alsamixer, and switch the board off and on";
    return [{ check, found: `noisy, ${excess.toFixed(0)} dB over the others`, remedy }];
  });
}

/** Pinna itself corrects an offset, so that is only mentioned. `positions` are the profile's. */
export function judgeLevels(channels: ChannelLevels[], positions?: unknown[]): Finding[] {
  const microphones = channels.filter((_, index) => positions?.[index] !== null);
  const live = microphones.filter((channel) => !isDead(channel));
  if (live.length === 0)
    return [
      {
        check: "level",
        found: "nothing but zeros",
        remedy: "check the wiring; in alsamixer, press F4, unmute the capture and raise it",
      },
    ];
  // Of two that differ, the quieter is taken for the healthy one, unless it is too faint to be a microphone.
  const audible = live.filter(({ level }) => level >= FAINT_DB);
  const ranked = (audible.length > 0 ? audible : live).toSorted((a, b) => a.noise - b.noise);
  const { level, noise, offset, clipped } = ranked[Math.floor((ranked.length - 1) / 2)];
  return [
    ...judgeChannels(channels, microphones, noise, positions !== undefined),
    {
      check: "level",
      found: `${level.toFixed(0)} dBFS`,
      remedy:
        level < FAINT_DB ? "clap and run this again; if it stays this low, raise the gain in alsamixer" : undefined,
    },
    {
      check: "noise",
      found: `${noise.toFixed(0)} dBFS`,
      remedy:
        noise > LOUD_NOISE_DB
          ? "lower the gain in alsamixer, and mount the microphone on foam, away from motors and fans"
          : undefined,
    },
    {
      check: "clipping",
      found: `${(100 * clipped).toFixed(2)}% of samples`,
      remedy: clipped > 1e-4 ? "lower the gain in alsamixer" : undefined,
    },
    {
      check: "DC offset",
      found: `${(100 * offset).toFixed(1)}% of full scale, which Pinna removes`,
      remedy:
        Math.abs(offset) > LARGE_OFFSET
          ? "it leaves little headroom: check the microphone's supply and its overlay"
          : undefined,
    },
  ];
}

export async function checkDevices(): Promise<Finding[]> {
  const microphones = await listMicrophones();
  if (microphones.length === 0) return [{ check: "devices", found: "ALSA lists no sound card that records" }];
  return microphones.map(({ device, description }) => ({
    check: "devices",
    found: `${description}: --device ${device}`,
  }));
}

export async function checkMicrophone(
  device: string | undefined,
  seconds: number,
  signal: AbortSignal,
): Promise<Finding[]> {
  const profile = microphoneFor(device ?? process.env.PINNA_DEVICE);
  const format = await negotiate(profile);
  const found = `"${shownName(format.device)}" records ${format.channels} channels at ${format.rate} Hz`;
  const misfit = profile.positions && format.channels !== profile.channels;
  const remedy = misfit
    ? `direction needs the profile's ${profile.channels} channels; check the array's firmware`
    : undefined;
  const levels = await measureLevels(format, seconds, signal);
  return [{ check: "microphone", found, remedy }, ...judgeLevels(levels, misfit ? undefined : profile.positions)];
}
