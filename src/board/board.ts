import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { packageRoot } from "../engine/load.ts";
import { PinnaError } from "../errors.ts";
import { checkedJson, numberWithin, wholeNumber } from "../schema.ts";

export interface Board {
  name: string;
  /** Entries of the device tree's `compatible` list that select this board. */
  compatible: string[];
  cpu: string;
  /** The most threads that teaching uses. */
  threads: number;
  /** The most memory that the addon takes for weights and workspaces. */
  nativeMemoryMb: number;
  /** What `pinna bench` holds the whole process and one recognition to. */
  rssMb: number;
  recognitionMs: number;
}

const BoardSchema: v.GenericSchema<unknown, Board> = v.strictObject({
  name: v.string(),
  compatible: v.optional(v.array(v.string()), []),
  cpu: v.string(),
  threads: wholeNumber(1, 64),
  nativeMemoryMb: numberWithin(1, 1 << 20),
  rssMb: numberWithin(1, 1 << 20),
  recognitionMs: numberWithin(0, 1e6),
});

const FOLDER = join(packageRoot, "boards");
const DEVICE_TREE = "/proc/device-tree/compatible";

export function boardIds(): string[] {
  return readdirSync(FOLDER).flatMap((name) => (name.endsWith(".json") ? [name.slice(0, -5)] : []));
}

/** A built-in profile by its id, or the user's own by the path of its JSON file. */
export function loadBoard(idOrPath: string): Board {
  const path = boardIds().includes(idOrPath) ? join(FOLDER, `${idOrPath}.json`) : idOrPath;
  if (!existsSync(path)) {
    throw new PinnaError(
      "invalid-argument",
      `"${idOrPath}" is neither a board file nor one of: ${boardIds().join(", ")}`,
    );
  }
  return checkedJson(BoardSchema, readFileSync(path), path);
}

/** The profile that the device tree names, else the generic one. */
export function detectBoard(deviceTree = DEVICE_TREE): Board {
  if (!existsSync(deviceTree)) return loadBoard("generic");
  const boards = boardIds().map(loadBoard);
  for (const entry of readFileSync(deviceTree, "utf8").split("\0")) {
    const board = boards.find(({ compatible }) => compatible.includes(entry));
    if (board) return board;
  }
  return loadBoard("generic");
}

/** The named profile, else the one in $PINNA_BOARD, else the detected one. */
export function chooseBoard(idOrPath = process.env.PINNA_BOARD): Board {
  return idOrPath ? loadBoard(idOrPath) : detectBoard();
}
