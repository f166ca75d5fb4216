#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Command, CommanderError } from "commander";
import { packageRoot } from "../engine/load.ts";
import { codeOf, messageOf } from "../errors.ts";
import { addAdjust } from "./commands/adjust.ts";
import { addBench } from "./commands/bench.ts";
import { addCard } from "./commands/card.ts";
import { addClassify } from "./commands/classify.ts";
import { addDemo } from "./commands/demo.ts";
import { addDoctor } from "./commands/doctor.ts";
import { addErase } from "./commands/erase.ts";
import { addEval } from "./commands/eval.ts";
import { addExport } from "./commands/export.ts";
import { addForget } from "./commands/forget.ts";
import { addImport } from "./commands/import.ts";
import { addListen } from "./commands/listen.ts";
import { addRename } from "./commands/rename.ts";
import { addRestore } from "./commands/restore.ts";
import { addServe } from "./commands/serve.ts";
import { addSounds } from "./commands/sounds.ts";
import { addTeach } from "./commands/teach.ts";
import { addUndo } from "./commands/undo.ts";
import { addUnknown } from "./commands/unknown.ts";
import { causeOf } from "./options.ts";
import { note } from "./terminal.ts";

const WRONG_USAGE = 2;

// Left to grow, V8's young generation takes 30 MB more of a small board and gains Pinna nothing.
setFlagsFromString("--semi-space-growth-factor=1");

const { version, description } = JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8"));
const program = new Command("pinna")
  .description(description)
  .version(version)
  .exitOverride()
  .showHelpAfterError("(add --help for usage)");
for (const add of [
  addDemo,
  addTeach,
  addClassify,
  addListen,
  addServe,
  addUnknown,
  addSounds,
  addAdjust,
  addRename,
  addForget,
  addUndo,
  addRestore,
  addErase,
  addExport,
  addImport,
  addEval,
  addBench,
  addDoctor,
  addCard,
])
  add(program);

// A reader such as `head` that has had enough is no failure.
process.stdout.on("error", (error) => process.exit(codeOf(error) === "EPIPE" ? 0 : 1));

program.parseAsync().catch((error) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
  } else {
    note(`pinna: ${messageOf(causeOf(error))}`);
    process.exitCode = 1;
  }
});
