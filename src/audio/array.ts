import type { MicrophoneProfile } from "../board/microphones.ts";
import { MicrophoneArray } from "../engine/microphone-array.ts";

/** The profile's microphone array, turned by its `yaw`, or none if it has no `positions`. The caller disposes of it. */
export function arrayOf({ positions, yaw }: MicrophoneProfile): MicrophoneArray | undefined {
  const [cos, sin] = [Math.cos((yaw * Math.PI) / 180), Math.sin((yaw * Math.PI) / 180)];
  const turned = ([x, y, z]: number[]): number[] => [x * cos - y * sin, x * sin + y * cos, z];
  return positions && new MicrophoneArray(positions.map((position) => (position ? turned(position) : [])));
}
