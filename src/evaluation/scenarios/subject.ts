// What is measured: Pinna through its public class, or an outside program that has the same three commands.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as v from "valibot";
import { messageOf } from "../../errors.ts";
import { Pinna } from "../../pinna.ts";
import type { PinnaOptions } from "../../runtime/runtime.ts";

/** `program` is a command and its first arguments. */
export type SubjectSpec = Pick<PinnaOptions, "model" | "settings" | "sensitivity" | "board"> | { program: string[] };

const ClipAnswer = v.object({ label: v.nullable(v.string()), best: v.nullable(v.string()), confidence: v.number() });
const SoundLine = v.object({
  type: v.picklist(["sound", "sound-end"]),
  label: v.nullable(v.string()),
  start: v.number(),
  end: v.number(),
  reported: v.optional(v.number()),
  direction: v.optional(v.number()),
});
export type ClipAnswer = v.InferOutput<typeof ClipAnswer>;
export type SoundLine = v.InferOutput<typeof SoundLine>;

/** Audio comes as WAV files at 16 kHz. */
export interface Subject {
  /** The folder has a sub-folder for each label. */
  teach(folder: string): Promise<unknown>;
  classify(files: string[]): Promise<ClipAnswer[]>;
  /** `device` is the path of a microphone profile, for a file that has several channels. */
  listen(file: string, device?: string): Promise<SoundLine[]>;
  close(): Promise<void>;
}

function pinnaSubject(ear: Pinna): Subject {
  return {
    teach: (folder) => ear.teachFolder(folder),
    async classify(files) {
      const answers = [];
      for (const file of files) answers.push(await ear.classify(file));
      return answers;
    },
    async listen(input, device) {
      const lines = [];
      for await (const event of ear.events({ input, device })) if (v.is(SoundLine, event)) lines.push(event);
      return lines;
    },
    close: () => ear.close(),
  };
}

function programSubject([program, ...first]: string[], store: string): Subject {
  const fault = (verb: string, cause: string): Error => new Error(`"${[program, ...first, verb].join(" ")}" ${cause}`);
  const run = async (verb: string, ...args: string[]): Promise<string> => {
    const running = promisify(execFile)(program, [...first, verb, "--store", store, ...args], { maxBuffer: 1 << 28 });
    running.child.stdin?.end();
    const { stdout } = await running.catch(({ code, signal, stderr }) => {
      throw fault(verb, `failed (${code ?? signal})${stderr ? `: ${stderr.trim().slice(-500)}` : ""}`);
    });
    return stdout;
  };
  /** The lines that `wanted` picks, checked against the schema. */
  const linesOf = async <Schema extends v.GenericSchema>(
    [verb, ...args]: string[],
    schema: Schema,
    wanted: (line: { type?: string }) => boolean,
  ): Promise<v.InferOutput<Schema>[]> =>
    (await run(verb, "--json", ...args)).split("\n").flatMap((text) => {
      try {
        return text.trim() && wanted(JSON.parse(text)) ? [v.parse(schema, JSON.parse(text))] : [];
      } catch (error) {
        throw fault(verb, `printed ${JSON.stringify(text.slice(0, 200))}, which is no answer: ${messageOf(error)}`);
      }
    });
  return {
    teach: (folder) => run("teach", "--from", folder),
    async classify(files) {
      const schema = v.object({ ...ClipAnswer.entries, file: v.string() });
      const lines = await linesOf(["classify", ...files], schema, () => true);
      return files.map((file) => {
        const answer = lines.find((line) => line.file === file);
        if (!answer) throw fault("classify", `gave no answer for ${file}`);
        return answer;
      });
    },
    listen: (file, device) =>
      linesOf(["listen", "--input", file, ...(device ? ["--device", device] : [])], SoundLine, ({ type }) =>
        v.is(SoundLine.entries.type, type),
      ),
    close: async () => {},
  };
}

/** `store` is a path that does not exist yet. */
export async function openSubject(spec: SubjectSpec, store: string): Promise<Subject> {
  if ("program" in spec) return programSubject(spec.program, store);
  // Warnings would be about the trial's own files, which the user never sees.
  return pinnaSubject(await Pinna.open({ ...spec, store, threads: 1, onWarning: () => {} }));
}
