// Small helpers for flat, row-major Float32Arrays.

export function concat(parts: readonly Float32Array[]): Float32Array {
  const whole = new Float32Array(parts.reduce((length, part) => length + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

/** Views of `width` values each; the last may be shorter. */
export function rowsOf(values: Float32Array, width: number): Float32Array[] {
  return Array.from({ length: Math.ceil(values.length / width) }, (_, row) =>
    values.subarray(row * width, (row + 1) * width),
  );
}

export function meanRow(rows: readonly Float32Array[]): Float32Array {
  const mean = new Float32Array(rows[0].length);
  for (const row of rows) for (let i = 0; i < mean.length; i++) mean[i] += row[i] / rows.length;
  return mean;
}

export function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

export function squaredDistance(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += (a[i] - b[i]) ** 2;
  return sum;
}

export function peakOf(samples: Float32Array): number {
  let peak = 0;
  for (let i = 0; i < samples.length; i++) peak = Math.max(peak, Math.abs(samples[i]));
  return peak;
}

/** The index of the first largest value. */
export function argMax(values: ArrayLike<number>): number {
  let best = 0;
  for (let i = 1; i < values.length; i++) if (values[i] > values[best]) best = i;
  return best;
}

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** Interpolates between the two nearest values. */
export function quantile(values: ArrayLike<number>, share: number): number {
  const sorted = Float64Array.from(values).sort();
  const place = share * (sorted.length - 1);
  const low = Math.floor(place);
  return sorted[low] + (place - low) * (sorted[Math.ceil(place)] - sorted[low]);
}

export function logistic(x: number): number {
  return 1 / (1 + Math.exp(-x));
}

/** [rows × width] to [width × rows]. */
export function transposed(values: Float32Array, width: number): Float32Array {
  const rows = values.length / width;
  const result = new Float32Array(values.length);
  for (let row = 0; row < rows; row++) for (let i = 0; i < width; i++) result[i * rows + row] = values[row * width + i];
  return result;
}

export function difference(a: Float32Array, b: Float32Array): Float32Array {
  const result = new Float32Array(a.length);
  for (let i = 0; i < a.length; i++) result[i] = a[i] - b[i];
  return result;
}

/** Scales in place to this length. */
export function normalise(values: Float32Array, length = 1): Float32Array {
  const scale = length / Math.sqrt(dot(values, values) + 1e-20);
  for (let i = 0; i < values.length; i++) values[i] *= scale;
  return values;
}

/** sum += scale × values */
export function addScaled(sum: Float32Array, values: Float32Array, scale: number): Float32Array {
  for (let i = 0; i < sum.length; i++) sum[i] += scale * values[i];
  return sum;
}

/** The inverse of `logistic`. */
export function logit(chance: number): number {
  return Math.log(chance / (1 - chance));
}
