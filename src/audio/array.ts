import type { MicrophoneProfile } from "../board/microphones.ts";
import type { Handle } from "../engine/addon.ts";
import { native } from "../engine/load.ts";

/** Which channels are microphones, where they are on the robot, and their last seconds of audio. */
export type MicrophoneArray = Handle<"array">;

/** The caller disposes of it. A profile without `positions` has none. */
export function arrayOf({ positions, yaw }: MicrophoneProfile): MicrophoneArray | undefined {
  const [cos, sin] = [Math.cos((yaw * Math.PI) / 180), Math.sin((yaw * Math.PI) / 180)];
  const turned = ([x, y, z]: number[]): number[] => [x * cos - y * sin, x * sin + y * cos, z];
  return positions && native().newArray(positions.map((position) => (position ? turned(position) : [])));
}
