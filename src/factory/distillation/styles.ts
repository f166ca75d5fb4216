// The two kinds of scene that the streaming encoder learns from, one after the other.

export interface Style {
  hops: number;
  /** Cumulative shares of the scenes: in quiet, over a machine, and over talk or music. The rest are over clatter. */
  settings: [number, number, number];
  /** The ranges of the level of talk or music, and of clatter, in dB beside the usual event. */
  programme: [number, number];
  clatter: [number, number];
  /** The chance of a cheap microphone over a machine or in quiet. */
  cheap: number;
  /** Whether there are long lulls, backgrounds vary and have drums, and clatter counts less than other sounds. */
  lifelike: boolean;
  /** The weight of the logits' loss, and of the foreground's while there is only talk or music. */
  logits: number;
  lull: number;
}

/**
 * Crowded scenes are short and full of sounds, so the embeddings are learned quickly. They also teach that
 * another sound is always due, which the lulls of lifelike scenes undo.
 */
export const STYLES = {
  crowded: {
    hops: 96,
    settings: [0.26, 0.52, 0.91],
    programme: [-16, 2],
    clatter: [-13, -3],
    cheap: 0.3,
    lifelike: false,
    logits: 0.1,
    lull: 0,
  },
  lifelike: {
    hops: 128,
    settings: [0.19, 0.42, 0.86],
    programme: [-12, 4],
    clatter: [-10, 0],
    cheap: 0.42,
    lifelike: true,
    logits: 0.2,
    lull: 0.08,
  },
} satisfies Record<string, Style>;

export type StyleName = keyof typeof STYLES;
