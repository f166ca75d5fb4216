import type { Command } from "commander";
import { counted } from "../../text.ts";
import { type CommonOptions, command, openPinna } from "../options.ts";
import { print } from "../terminal.ts";

const UNDO = '"pinna undo" takes that back';

interface ForgetOptions extends CommonOptions {
  example?: string[];
  ignored?: boolean;
}

async function forget(label: string | undefined, options: ForgetOptions, command: Command): Promise<void> {
  if ([label, options.example, options.ignored].filter((given) => given !== undefined).length !== 1) {
    command.error("error: give one of a label, --example and --ignored");
  }
  const ear = await openPinna(options);
  if (label !== undefined) {
    await ear.forget(label);
    return print(options, { label }, `Forgot "${label}"; ${UNDO}`);
  }
  const examples = options.example ?? ear.ignored();
  await ear.forgetExamples(examples);
  print(options, { examples }, `Forgot ${counted(examples.length, "example")}; ${UNDO}`);
}

export function addForget(program: Command): void {
  command(program, "forget [label]", "move a sound and its recordings to the trash")
    .option("--example <id...>", "forget only these examples; `pinna sounds --examples` lists the ids")
    .option("--ignored", "forget all the ignored examples")
    .action(forget);
}
