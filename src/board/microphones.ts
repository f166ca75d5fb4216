import * as v from "valibot";
import { numberWithin, wholeNumber } from "../schema.ts";
import { Profiles } from "./profiles.ts";

const MOST_MICROPHONES = 16;
const WIDEST_METRES = 1;

const metres = numberWithin(-100, 100);
const Positions = v.pipe(
  v.array(v.nullable(v.strictTuple([metres, metres, metres], "give [x, y, z] in metres, or null"))),
  v.check((all) => {
    const { length } = all.filter(Boolean);
    return length >= 1 && length <= MOST_MICROPHONES;
  }, `give 1 to ${MOST_MICROPHONES} microphones`),
  v.check(
    (all) =>
      all.every((a) => all.every((b) => !a || !b || Math.hypot(...a.map((at, axis) => at - b[axis])) <= WIDEST_METRES)),
    `give metres; microphones may be at most ${WIDEST_METRES} m apart`,
  ),
);

const MicrophoneSchema = v.pipe(
  v.strictObject({
    name: v.string(),
    /** For config.txt's `dtoverlay=`, with any parameters. */
    overlay: v.optional(v.pipe(v.string(), v.regex(/^[\w-]+(,[\w=.-]+)*$/, "give an overlay's name"))),
    /** Its ALSA name or a stream's URL. Without one, the microphone is looked for. */
    device: v.optional(v.string()),
    /** What is asked of the hardware, as far as it can do it. */
    rate: wholeNumber(1000, 768_000),
    channels: wholeNumber(1, 64),
    /** Where each channel's microphone is, or null if the channel is none. */
    positions: v.optional(Positions),
    /** Degrees by which the positions are turned on the robot, anticlockwise from above. */
    yaw: v.optional(numberWithin(-360, 360), 0),
    /** Mixer controls that are off after a boot and must be on. */
    switches: v.optional(v.array(v.string()), []),
    /** Other mixer controls, with their values as `amixer cset` takes them. */
    mixer: v.optional(v.record(v.string(), v.union([v.number(), v.string()])), {}),
    /** From each of its pins to the Pi's. */
    wiring: v.optional(v.record(v.string(), v.string()), {}),
  }),
  v.check(
    ({ positions, channels }) => !positions || positions.length === channels,
    '"positions" needs one entry for each of the "channels"',
  ),
);

export type MicrophoneProfile = v.InferOutput<typeof MicrophoneSchema>;

export const MICROPHONES: Profiles<MicrophoneProfile> = new Profiles(
  "microphone",
  "boards/microphones",
  MicrophoneSchema,
);

export function isStream(device: string): boolean {
  return /^(rtsps?|https?):\/\//i.test(device);
}

export function isProfile(device: string): boolean {
  return !isStream(device) && MICROPHONES.names(device);
}

/** The profile that a `--device` value names. An ALSA name or a URL gets the USB one, which fits all but a few microphones. */
export function microphoneFor(device?: string): MicrophoneProfile {
  return device && isProfile(device) ? MICROPHONES.load(device) : { ...MICROPHONES.load("usb"), device };
}
