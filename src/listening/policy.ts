// The tracker's timings, in hops of 80 ms, and its margins, in log odds beside the threshold at which a sound is named.

export const HOPS = {
  /** Without activity, that end a burst; and without support, that end a track. */
  pause: 5,
  hangover: 7,
  /** No sound is named when it is younger, and from `mature` on it needs no margin. */
  young: 4,
  mature: 16,
  /** By then a sound is reported, with a name or without. */
  long: 23,
  /** The lengths at which a burst is examined, besides each time that it pauses. */
  examined: [6, 8, 11, 15, 19, 23],
  /** A candidate that nothing has bettered for this long is final. */
  stale: 12,
  /** Of `sure` activity, without which a burst is only a fluctuation of the background. */
  sure: 2,
  /** That something must run in the background to be reported. */
  running: 15,
  /** For which a sound that has ended still shows in the background's score. */
  lingering: 30,
  /** That such a sound holds by its level alone, as others on top of it upset its score for a while. */
  unscored: 75,
  /** Talk that has gone on for `longTalk` may pause for `talkPause`. */
  longTalk: 35,
  talkPause: 60,
  /** After an unknown sound, in which the next is likely more of the same. */
  aftermath: 15,
};

export const MARGINS = {
  /** For the first hops of a sound, and for one that has paused or been followed by another. */
  early: 3,
  paused: 0.8,
  /** For a second name in one burst, with an onset of its own and without. */
  second: -0.5,
  secondAtOnce: 0.6,
  /** More for it, times the cosine between its prototype and that of the sound that is open. */
  kindred: 3,
  /** For a candidate of the first stage alone, where the second stage could check it. */
  unexamined: 3.5,
  /** For a name within an unknown sound, and in its aftermath. */
  withinUnknown: 0.3,
  aftermath: 0.8,
  /** From which the first stage's leader is worth examining. */
  plausible: -6.5,
  /** Beside even odds, from which a burst is speech. */
  speech: 3,
  /** Down to which an open sound holds, in the foreground and in the background. */
  holdAhead: 0,
  holdBehind: -1.5,
};

/** Thresholds on what the encoder and the room model say, from 0 to 1. */
export const CHANCES = {
  /** Activity that starts a burst, the share of its highest that keeps it going, and that of a `sure` hop. */
  starts: 0.3,
  goesOn: 0.62,
  sure: 0.45,
  onset: 0.15,
  /** Talk or music that is there for sure, that is likely, and that may still be going on. */
  programme: 0.7,
  likelyProgramme: 0.5,
  lingeringProgramme: 0.35,
  /** Of the background, above which the second stage cannot mask it. */
  unrest: 0.3,
  /** Over talk or music, an unknown sound that the room model knows this well is part of them. */
  familiar: 0.35,
  /** The activity that a sound must reach to be reported without a name, and that over talk or music. */
  noticed: 0.7,
  standsOut: 0.9,
};
