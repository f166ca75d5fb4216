// What the HTTP API sends. The dashboard and the command line read these; docs/service.md describes them.
import type { MicrophoneStatus } from "../audio/microphone.ts";
import type { Health } from "../board/health.ts";
import type { Progress } from "../engine/training.ts";
import type { SoundEndEvent, SoundEvent } from "../runtime/listener.ts";

/** A sound that is still in memory, to be played or learned from by its `id`. */
export type HeardSound = SoundEvent & { id: number };

/** Unknown sounds that are alike, oldest first. `id` is the oldest one's. */
export interface Group {
  id: number;
  sounds: HeardSound[];
}

/** `bands` is base64 of [columns × 64] bytes of 0.5 dB, a column for each 10 ms up to `end`. `level` is in dBFS. */
export interface SpectrumEvent {
  type: "spectrum";
  end: number;
  level: number;
  bands: string;
}

/** "changed" says that the taught sounds, the recent ones or the groups are worth fetching again. */
export type ServiceEvent = HeardSound | SoundEndEvent | MicrophoneStatus | SpectrumEvent | { type: "changed" };

export interface Status extends Health {
  name: string;
  board: string;
  simd: string;
  microphone: Omit<MicrophoneStatus, "type">;
  /** The sounds that are on now, each with the `direction` of its last half second. */
  ongoing: HeardSound[];
  sensitivity: number;
  mutedSeconds: number;
  /** The median time that the last recognitions took. */
  latencyMs?: number;
  rssMb: number;
  uptimeSeconds: number;
  /** Present while a model is being learned. */
  learning?: Progress;
  mqtt?: "connected" | "disconnected";
}

/** `label` is null for an unknown sound. */
export interface MapPoint {
  label: string | null;
  x: number;
  y: number;
}
