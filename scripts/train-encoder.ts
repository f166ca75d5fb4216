// Rebuilds the model file. docs/training.md says what it needs and how long it takes.
import { writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { program } from "commander";
import { interruption, wholeFrom } from "../src/cli/options.ts";
import { progressDisplay } from "../src/cli/terminal.ts";
import { setMemoryBudget } from "../src/engine/system.ts";
import { makeModel, SHIPPED_RECIPE } from "../src/factory/factory.ts";
import { SHIPPED_ENCODER } from "../src/learning/encoders.ts";

const { recordings, teacher, out, work, seed, steps, threads } = program
  .requiredOption("--recordings <folder>", "with the sub-folders sounds, more-sounds, speech, words, music and rooms")
  .requiredOption("--teacher <file>", "EfficientAT mn04 as ONNX")
  .option("--out <file>", "where to write the model file", SHIPPED_ENCODER)
  .option("--work <folder>", "where stages keep their results, and a run resumes from", "build/training")
  .option("--seed <n>", "of the weights, the sources and the scenes", wholeFrom(0, 50), SHIPPED_RECIPE.seed)
  .option("--steps <n>", "of each of the streaming encoder's courses", wholeFrom(1, 1e6))
  .option("--threads <n>", "which do not change the result", wholeFrom(1, 64), availableParallelism())
  .parse()
  .opts();

setMemoryBudget(2 ** 32);
const stream = SHIPPED_RECIPE.stream.map((course) => ({ ...course, steps: steps ?? course.steps }));
const recipe = { ...SHIPPED_RECIPE, seed, stream };
const module = import.meta.resolve("../src/factory/corpus/efficientat.ts");
const progressOptions = { signal: interruption(), onProgress: progressDisplay() };
writeFileSync(
  out,
  await makeModel(recipe, { recordings, teacher: { module, path: teacher }, work, threads, ...progressOptions }),
);
console.log(`Wrote ${out}`);
