import type { Command } from "commander";
import { cleanLabel } from "../../store/label.ts";
import { trashedAs } from "../../store/trash.ts";
import { counted } from "../../text.ts";
import { type CommonOptions, command, openPinna } from "../options.ts";
import { print } from "../terminal.ts";

interface EraseOptions extends CommonOptions {
  example?: string[];
  ignored?: boolean;
  all?: boolean;
}

async function erase(label: string | undefined, options: EraseOptions, command: Command): Promise<void> {
  if ([label, options.example, options.ignored, options.all].filter((given) => given !== undefined).length !== 1)
    command.error("error: give one of a label, --example, --ignored and --all");
  const ear = await openPinna(options);
  const named = (): string[] =>
    (options.all ? ear.trash() : trashedAs(ear.trash(), label === undefined ? null : cleanLabel(label))).flatMap(
      ({ clips }) => clips,
    );
  const examples = options.example ?? named();
  await ear.erase(examples);
  print(options, { examples }, `Erased ${counted(examples.length, "example")} for good`);
}

export function addErase(program: Command): void {
  command(program, "erase [label]", "delete a forgotten sound from the trash, for good")
    .option("--example <id...>", "erase only these examples; `pinna restore --examples` lists the ids")
    .option("--ignored", "erase the ignored examples that were forgotten")
    .option("--all", "empty the trash")
    .action(erase);
}
