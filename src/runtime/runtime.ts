import { availableParallelism } from "node:os";
import { type Board, chooseBoard } from "../board/board.ts";
import { setMemoryBudget } from "../engine/system.ts";
import { learnerOf, type ModelName } from "../recognisers/models.ts";
import { checked, numberWithin, onlyKeys, wholeNumber } from "../schema.ts";
import { defaultStore, Store } from "../store/store.ts";
import { ModelManager } from "./model-manager.ts";

export interface PinnaOptions {
  /** The folder of taught sounds. By default $PINNA_STORE, else the XDG data folder. */
  store?: string;
  model?: ModelName;
  /** The model's own settings; see docs/papers.md. */
  settings?: Record<string, number | string>;
  /** From 0 to 1, 0.5 by default. Higher names more sounds, and more of them wrongly. */
  sensitivity?: number;
  /** A profile's id or the path of its file. By default $PINNA_BOARD, else the detected one. */
  board?: string;
  /** For teaching. By default, the board's. */
  threads?: number;
  onWarning?(message: string): void;
}

/**
 * A store, the model that is kept in step with it, and the general sensitivity. `Pinna` is its public interface.
 * The service and the benchmarks open it themselves, and share it between a `Pinna`, a listener and a swarm.
 */
export class Runtime {
  readonly board: Board;
  readonly store: Store;
  readonly modelManager: ModelManager;
  readonly warn: (message: string) => void;
  #sensitivity = 0.5;

  private constructor(options: PinnaOptions) {
    const { model = "fused", settings } = options;
    this.board = chooseBoard(options.board);
    this.sensitivity = options.sensitivity ?? this.#sensitivity;
    this.warn = options.onWarning ?? ((message) => process.emitWarning(message, "PinnaWarning"));
    this.store = new Store(options.store || defaultStore(), this.warn);
    const wanted = options.threads ?? Math.min(this.board.threads, availableParallelism());
    const threads = checked(wholeNumber(1, 64), wanted, "threads");
    this.modelManager = new ModelManager(this.store, { model, settings, threads, warn: this.warn });
  }

  static async open(options: PinnaOptions = {}): Promise<Runtime> {
    onlyKeys(options, ["store", "model", "settings", "sensitivity", "board", "threads", "onWarning"], "Pinna.open");
    const runtime = new Runtime(options);
    setMemoryBudget(runtime.board.nativeMemoryMb * 2 ** 20);
    await learnerOf(options.model ?? "fused");
    runtime.store.read();
    return runtime;
  }

  get sensitivity(): number {
    return this.#sensitivity;
  }

  set sensitivity(value: number) {
    this.#sensitivity = checked(numberWithin(0, 1), value, "sensitivity");
  }
}
