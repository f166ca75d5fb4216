// Paints the service's mel spectrograms, whose cells are bytes of half a decibel.
export const BANDS = 64;
/** This many steps under the peak are drawn. */
export const RANGE = 130;

export function cellsOf(base64: string): Uint8Array {
  return Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
}

/** `cells` is [columns × bands], and those of the value `peak` are the brightest. */
export function imageOf(cells: Uint8Array, peak: number): ImageData {
  const columns = cells.length / BANDS;
  const image = new ImageData(columns, BANDS);
  cells.forEach((cell, index) => {
    const heat = Math.max(0, 1 + (cell - peak) / RANGE);
    const pixel = (BANDS - 1 - (index % BANDS)) * columns + Math.floor(index / BANDS);
    image.data.set(
      [16 + 420 * heat ** 2, 20 + 235 * heat ** 2.4, 34 + 420 * heat * (1 - heat) + 110 * heat ** 6, 255],
      4 * pixel,
    );
  });
  return image;
}
