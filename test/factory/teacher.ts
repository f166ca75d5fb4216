// An outside teacher that needs no download: the mean and the highest log power of each mel band.
import { meanRow, rowsOf } from "../../src/engine/arrays.ts";
import { spectrogram } from "../../src/engine/spectrum.ts";

export const openTeacher = async () => async (samples) => {
  const frames = rowsOf(
    spectrogram(samples).map((power) => Math.log(power + 1e-4)),
    64,
  );
  const highest = frames.reduce((most, frame) => most.map((level, band) => Math.max(level, frame[band])));
  return Float32Array.of(...meanRow(frames), ...highest);
};
