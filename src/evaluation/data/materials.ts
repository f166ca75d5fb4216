/** The kinds of recordings that sounds are played in or among. */
export const MATERIALS = ["noise", "rooms", "talk", "music", "clatter", "strangers"] as const;
export type Material = (typeof MATERIALS)[number];
/** The audio files of each kind. Without files, noise and rooms are procedural. */
export type Materials = Partial<Record<Material, string[]>>;
