export function groupsOf(points: Float32Array[]): number[] {
  return points.map(() => 0);
}
