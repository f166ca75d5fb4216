// What the streaming encoder gives for each hop.
import type { Embedding } from "../engine/addon.ts";

export { HOP_FRAMES } from "../engine/constants.ts";

/**
 * A hop's output is an embedding of the sounds in the foreground, one of what runs on behind them, and five logits.
 * Together they fill whole vectors on every instruction set.
 */
export const FOREGROUND = 256;
export const BACKGROUND = 107;
export const OUTPUTS: number = FOREGROUND + BACKGROUND + 5;
/** The logits: a sound is in the foreground; one has just begun; talk goes on; music does; the foreground is speech. */
export const LOGIT = {
  activity: OUTPUTS - 5,
  onset: OUTPUTS - 4,
  talk: OUTPUTS - 3,
  music: OUTPUTS - 2,
  speech: OUTPUTS - 1,
};

/** Where each embedding lies, with the logits that pool it. */
export const EMBEDDINGS: Record<"foreground" | "background", Embedding> = {
  foreground: { first: 0, size: FOREGROUND, activity: LOGIT.activity, onset: LOGIT.onset },
  background: { first: FOREGROUND, size: BACKGROUND, activity: LOGIT.activity, onset: LOGIT.onset },
};
