// The largest stores that the limits allow, under the smallest board's profile.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { chooseBoard } from "../../src/board/board.ts";
import { peakRssMb } from "../../src/evaluation/bench/processes.ts";
import { Pinna } from "../../src/index.ts";
import { renderTake } from "../../src/synth/sources.ts";
import { BIN, scratch, writeWav } from "../support/helpers.ts";

const test = suite("largest stores");
const board = "pi-zero-2w";

for (const [sounds, takes] of [
  [1, 2000],
  [500, 10],
]) {
  test(`${sounds} sounds of ${takes} takes fit, and rebuilding their model never holds up listening`, async () => {
    const [takesFolder, store] = [scratch(), scratch()];
    for (let sound = 0; sound < sounds; sound++) {
      for (let take = 0; take < takes; take++)
        writeWav(join(takesFolder, `sound ${sound}`, `${take}.wav`), renderTake(sound, take, 0.1).subarray(0, 16000));
    }
    const rssMb = await peakRssMb([BIN, "teach", "--from", takesFolder, "--store", store, "--board", board]);

    rmSync(join(store, "models", "fused.bin"));
    const [ear, delay] = [await Pinna.open({ store, board }), monitorEventLoopDelay()];
    delay.enable();
    await ear.load();
    await ear.close();
    const stallMs = delay.max / 1e6;
    console.log({ sounds, takes, rssMb, stallMs });
    assert.ok(rssMb <= chooseBoard(board).rssMb);
    // The pipe from the microphone holds a sixth of a second at 48 kHz, and ALSA's buffer half a second more.
    assert.ok(stallMs < 500);
  });
}

test.run();
