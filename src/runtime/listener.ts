import { release } from "../engine/load.ts";
import type { MicrophoneArray } from "../engine/microphone-array.ts";
import { AudioStream } from "../listening/audio-stream.ts";
import type { Candidate, Span } from "../listening/scores.ts";
import { type Report, Tracker } from "../listening/tracker.ts";
import { PatternFollower } from "../patterns/follower.ts";
import { LONGEST_CHECK } from "../patterns/watch.ts";
import { candidateOf } from "../recognisers/recogniser.ts";
import type { Sound } from "../store/manifest.ts";
import type { Store } from "../store/store.ts";
import { type Detection, Detections, type Source } from "./detections.ts";
import { Locator } from "./locator.ts";
import type { ModelManager, TrainedModel } from "./model-manager.ts";
import { Thresholds } from "./thresholds.ts";

/** The model, its store and the general sensitivity. They may change at any time. */
interface ListenerContext {
  modelManager: ModelManager;
  store: Store;
  sensitivity: number;
}

/**
 * The stages that one unbroken stream passes: from samples to hops, to the tracker's reports, to those that pass their
 * checks.
 */
interface Chain extends Source {
  tracker: Tracker;
  follower: PatternFollower;
}

/** The seconds of past audio that are kept, for patterns and clips. */
const HISTORY_SECONDS = LONGEST_CHECK + 1.5;

/** Turns blocks of audio into events. */
export class Listener {
  readonly #context: ListenerContext;
  readonly #live: boolean;
  readonly #onPower?: (power: Float32Array) => void;
  readonly #detections: Detections;
  #chain?: Chain;
  #learned: TrainedModel = { labels: [] };
  /** What the thresholds were worked out from. */
  #tuned?: { sounds: Sound[]; sensitivity: number };
  #offset = 0;
  /** The milliseconds that the last block of audio took, from samples to events. */
  blockMs = 0;
  /** The microphones that the audio is taken from. Its clock must start with the audio, and again after `finish`. */
  array?: MicrophoneArray;

  constructor(context: ListenerContext, live: boolean, onPower?: (power: Float32Array) => void) {
    this.#context = context;
    this.#live = live;
    this.#detections = new Detections(new Locator(context.store));
    this.#onPower = onPower;
  }

  /** Seconds since the start of the input. */
  get now(): number {
    return this.#offset + (this.#chain?.stream.now ?? 0);
  }

  *push(samples: Float32Array): Generator<Detection> {
    this.#chain ??= this.#newChain();
    const chain = this.#chain;
    const { stream, tracker, follower } = chain;
    let started = performance.now();
    for (const block of stream.blocksOf(samples)) {
      // All are decided before any is handed on, as the model may change while the reader is at work.
      const detections = this.#catchUp(chain);
      for (const hop of stream.push(block)) {
        hop.scores = this.#detections.thresholds.shiftedScores(hop.scores);
        const reports = follower.step(this.#located(tracker.step(hop), chain), tracker.now, hop.programme);
        if (reports.length > 0) detections.push(...this.#detections.of(reports, chain, stream.readAt(tracker.now)));
      }
      this.blockMs = performance.now() - started;
      yield* detections;
      started = performance.now();
    }
  }

  /** Closes what is open. Audio that comes later starts afresh, as after a microphone was plugged in again. */
  *finish(): Generator<Detection> {
    const chain = this.#chain;
    if (!chain) return;
    yield* this.#catchUp(chain);
    const reports = chain.follower.finish(this.#located(chain.tracker.finish(), chain));
    yield* this.#detections.of(reports, chain, chain.stream.now);
    this.#offset = this.now;
    this.dispose();
  }

  /** Counts time in which no audio came. */
  skip(seconds: number): void {
    this.#offset += seconds;
  }

  dispose(): void {
    this.#chain?.stream.dispose();
    this.#chain = this.#tuned = undefined;
    this.#learned = { labels: [] };
  }

  #newChain(): Chain {
    const stream = new AudioStream(HISTORY_SECONDS, this.#context.modelManager.encoderPath);
    stream.onPower = this.#onPower;
    const tracker = new Tracker((span) => this.#examine(stream, span));
    return { stream, tracker, follower: new PatternFollower(stream), offset: this.#offset, live: this.#live };
  }

  #located(reports: Report[], chain: Chain): Report[] {
    for (const report of reports) this.#detections.locate(report, chain);
    return reports;
  }

  /** Adopts what has been taught or set since the last block. Gives the events that the old model still held back. */
  #catchUp(chain: Chain): Detection[] {
    const { stream, tracker, follower } = chain;
    const { modelManager, sensitivity } = this.#context;
    const [before, { learned, sounds }] = [this.#learned, modelManager];
    const retaught = learned.recogniser !== before.recogniser;
    [chain.offset, chain.array, this.#learned] = [this.#offset, this.array, learned];
    const held = retaught ? this.#detections.of(follower.finish(), chain, stream.readAt(tracker.now)) : [];
    if (retaught) {
      stream.setScorer(learned.recogniser?.scorer?.());
      follower.checks = learned.recogniser?.checks;
      tracker.renumber((sound) => learned.labels.indexOf(before.labels[sound]));
    }
    if (sounds !== this.#tuned?.sounds || sensitivity !== this.#tuned.sensitivity) {
      const byLabel = new Map(sounds.map((sound) => [sound.label, sound]));
      const ordered = learned.labels.map((label) => byLabel.get(label));
      const thresholds = new Thresholds(
        sensitivity,
        ordered.map((sound) => sound?.sensitivity),
      );
      this.#detections.sounds = ordered;
      this.#detections.thresholds = follower.thresholds = thresholds;
      tracker.threshold = thresholds.general;
      this.#tuned = { sounds, sensitivity };
    }
    return held;
  }

  #examine(stream: AudioStream, span: Span): Candidate | undefined {
    const { recogniser } = this.#learned;
    if (!recogniser) return undefined;
    const excerpt = stream.excerpt(span);
    const verdict = recogniser.recognise(excerpt);
    release(excerpt.power, excerpt.samples, excerpt.source.outputs);
    return this.#detections.thresholds.shifted(candidateOf(verdict));
  }
}
