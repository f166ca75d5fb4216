import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type * as v from "valibot";
import { packageRoot } from "../engine/load.ts";
import { PinnaError } from "../errors.ts";
import { LIMITS, requireFileWithin } from "../limits.ts";
import { checkedJson } from "../schema.ts";

/** A folder of JSON files that fit one schema, to which users can add their own. */
export class Profiles<Profile> {
  readonly #kind: string;
  readonly #folder: string;
  readonly #schema: v.GenericSchema<unknown, Profile>;

  constructor(kind: string, folder: string, schema: v.GenericSchema<unknown, Profile>) {
    this.#kind = kind;
    this.#folder = join(packageRoot, folder);
    this.#schema = schema;
  }

  ids(): string[] {
    return readdirSync(this.#folder)
      .flatMap((name) => (name.endsWith(".json") ? [name.slice(0, -5)] : []))
      .sort();
  }

  /** Whether the text is meant as a profile: a shipped one's id in any case, or the path of a JSON file. */
  names(text: string): boolean {
    return this.ids().includes(text.toLowerCase()) || /\.json$/i.test(text);
  }

  load(idOrPath: string): Profile {
    const id = idOrPath.toLowerCase();
    const path = this.ids().includes(id) ? join(this.#folder, `${id}.json`) : idOrPath;
    if (!existsSync(path)) {
      throw new PinnaError(
        "invalid-argument",
        `"${idOrPath}" is neither a ${this.#kind} file nor one of: ${this.ids().join(", ")}`,
      );
    }
    requireFileWithin(path, LIMITS.textBytes);
    return checkedJson(this.#schema, readFileSync(path), path);
  }
}
