// What the streaming encoder gives for each hop.

/** Frames in a hop: kHopFrames in native/audio/normaliser.h. */
export const HOP_FRAMES = 8;

/** A hop's output is an embedding of the sounds in the foreground, one of what runs on behind them, and four logits. */
export const FOREGROUND = 256;
export const BACKGROUND = 108;
export const OUTPUTS: number = FOREGROUND + BACKGROUND + 4;
/** Where the logits lie: a sound is in the foreground; one has just begun; someone talks; music plays. */
export const LOGIT = { activity: OUTPUTS - 4, onset: OUTPUTS - 3, talk: OUTPUTS - 2, music: OUTPUTS - 1 };
