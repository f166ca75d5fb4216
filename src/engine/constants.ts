// Numbers that TypeScript and C++ must agree on. The build passes each line's to the compiler as PINNA_<NAME>, and
// native/core/constants.h names them there.

/** Samples a second of all audio inside Pinna. */
export const RATE = 16000;
/** Samples from one frame to the next: 10 ms. */
export const HOP = 160;
/** Samples in a frame. */
export const FRAME = 512;
/** Bands of the mel and gammatone filterbanks. */
export const BANDS = 64;
/** Frames from one output of the streaming encoder to the next: 80 ms. */
export const HOP_FRAMES = 8;
/**
 * A stream of samples begins with this many more copies of its first frame. Each hop is then complete just before a
 * multiple of 80 ms, when the microphone delivers, and not just after one.
 */
export const PRIMING_FRAMES = 3;
/** Hops in a block: the most that listening works on at once, and the room model's unit of learning. */
export const BLOCK_HOPS = 6;
/**
 * The columns of a hop's scores: the pooled hops' mean activity as a logit, the pool's mean cosine to the nearest
 * entries of the bank, its cosine to its reconstruction by the room model, and from there on its cosine to each
 * prototype.
 */
export const SCORE_ACTIVITY = 0;
export const SCORE_BANK_COSINE = 1;
export const SCORE_FAMILIARITY = 2;
export const SCORE_COSINES = 3;
/** Bins of a microphone array's spectrum: every second one of a frame's. */
export const ARRAY_BINS = 128;
/** The most resonances that a synthesised note has. */
export const NOTE_MODES = 16;
