import type { Command } from "commander";
import { audioFilesIn, isFolder } from "../../audio/folders.ts";
import { codeOf, messageOf } from "../../errors.ts";
import { answerText, labelText } from "../describe.ts";
import { type CommonOptions, modelCommand, openPinna, sensitivityOption } from "../options.ts";
import { note, print, progressDisplay, warn } from "../terminal.ts";

async function classify(files: string[], options: CommonOptions & { scores?: boolean }): Promise<void> {
  const ear = await openPinna(options);
  const onProgress = progressDisplay();
  const filesIn = (path: string): string[] => {
    const found = isFolder(path) ? audioFilesIn(path, { onWarning: warn }) : [];
    return found.length > 0 ? found : [path];
  };
  for (const file of files.flatMap(filesIn)) {
    try {
      const answer = await ear.classify(file === "-" ? process.stdin : file, { onProgress, scores: options.scores });
      const scores = (answer.scores ?? []).map(
        ({ label, score }) => `\n  ${score.toFixed(3).padStart(7)}  ${labelText(label)}`,
      );
      print(options, { file, ...answer }, `${file}: ${answerText(answer)}${scores.join("")}`);
    } catch (error) {
      if (codeOf(error) !== "bad-audio") throw error;
      note(`pinna: ${messageOf(error)}`);
      process.exitCode = 1;
    }
  }
}

export function addClassify(program: Command): void {
  modelCommand(program, "classify <file...>", "name the sound in each file, or in each of a folder's; - is stdin")
    .addOption(sensitivityOption())
    .option("--scores", "list every taught sound's score too, the closest first")
    .action(classify);
}
