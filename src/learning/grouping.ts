// Clusters embeddings without a given number of clusters, by modularity on their nearest-neighbour graph.
import { argMax, concat, meanRow, normalise, rowsOf, transposed } from "../engine/arrays.ts";
import { multiply } from "../engine/matrix.ts";

const ROUNDS = 5;

/** The cosines between unit vectors, [points × others]. */
function cosinesOf(points: Float32Array[], others: Float32Array[]): Float32Array[] {
  return rowsOf(multiply(concat(points), transposed(concat(others), others[0].length), others.length), others.length);
}

/** Found without sorting the whole row, which would be most of the time that grouping takes. */
function kthLargest(row: Float32Array, k: number): number {
  const largest = row.slice(0, k).sort();
  for (let j = k; j < row.length; j++) {
    if (row[j] <= largest[0]) continue;
    let at = 0;
    for (; at + 1 < k && largest[at + 1] < row[j]; at++) largest[at] = largest[at + 1];
    largest[at] = row[j];
  }
  return largest[0];
}

/** Links each point to its nearest neighbours, and gives for each pair how much more it is linked than by chance. */
function modularityOf(cosines: Float32Array[]): Float32Array[] {
  const count = cosines.length;
  const neighbours = Math.min(count - 1, Math.max(3, Math.round(1.1 * Math.sqrt(count))));
  const links = cosines.map(() => new Float32Array(count));
  const degrees = new Float64Array(count);
  for (const [i, row] of cosines.entries()) {
    const least = Math.max(0, kthLargest(row, neighbours + 1));
    for (let j = 0; j < count; j++) {
      if (j === i || row[j] < least) continue;
      links[i][j] += row[j];
      links[j][i] += row[j];
      degrees[i] += row[j];
      degrees[j] += row[j];
    }
  }
  const total = degrees.reduce((sum, degree) => sum + degree, 1e-9);
  for (const [i, row] of links.entries()) for (let j = 0; j < count; j++) row[j] -= (degrees[i] * degrees[j]) / total;
  return links;
}

/**
 * Average linkage: joins the two groups of the highest mean affinity while that is above `least`. Overwrites
 * `affinity`.
 */
function agglomerate(affinity: Float32Array[], least: number): number[][] {
  const groups = affinity.map((_, i) => [i]);
  for (const [i, row] of affinity.entries()) row[i] = Number.NEGATIVE_INFINITY;
  const partners = affinity.map(argMax);
  for (;;) {
    const a = argMax(partners.map((partner, i) => affinity[i][partner]));
    const b = partners[a];
    if (!(affinity[a][b] > least)) return groups.filter(({ length }) => length > 0);
    const share = groups[a].length / (groups[a].length + groups[b].length);
    groups[a].push(...groups[b].splice(0));
    for (const [i, row] of affinity.entries()) {
      affinity[a][i] = row[a] = i === a || i === b ? Number.NEGATIVE_INFINITY : share * row[a] + (1 - share) * row[b];
      row[b] = Number.NEGATIVE_INFINITY;
    }
    affinity[b].fill(Number.NEGATIVE_INFINITY);
    for (const [i, partner] of partners.entries())
      if (partner === a || partner === b) partners[i] = argMax(affinity[i]);
  }
}

/** Moves each point to the group whose mean direction is closest. */
function reassigned(points: Float32Array[], start: number[][]): number[][] {
  let groups = start;
  for (let round = 0; round < ROUNDS; round++) {
    const centres = groups.map((members) => normalise(meanRow(members.map((index) => points[index]))));
    const next = centres.map((): number[] => []);
    for (const [index, row] of cosinesOf(points, centres).entries()) next[argMax(row)].push(index);
    groups = next.filter(({ length }) => length > 0);
  }
  return groups;
}

/** Merges groups whose mean cosine is above `leastCosine`, as takes of one sound can form several communities. */
function rejoined(points: Float32Array[], groups: number[][], leastCosine: number): number[][] {
  const means = groups.map((members) => meanRow(members.map((index) => points[index])));
  return agglomerate(cosinesOf(means, means), leastCosine).map((parts) => parts.flatMap((part) => groups[part]));
}

function split(points: Float32Array[], members: number[], leastCosine: number): number[][] {
  const own = members.map((index) => points[index]);
  return agglomerate(cosinesOf(own, own), leastCosine).map((part) => part.map((index) => members[index]));
}

/** Mean cosines between two parts: at `same` they are one group, and under `apart` they are not. */
export interface Bounds {
  same?: number;
  apart?: number;
}

/** Groups of indices: the communities of the nearest-neighbour graph under the cosine. */
export function groupsOf(embeddings: Float32Array[], { same = 1, apart = -1 }: Bounds = {}): number[][] {
  if (embeddings.length === 0) return [];
  const points = embeddings.map((embedding) => normalise(embedding.slice()));
  const communities = rejoined(
    points,
    reassigned(points, agglomerate(modularityOf(cosinesOf(points, points)), 0)),
    same,
  );
  return communities
    .flatMap((members) => split(points, members, apart))
    .map((members) => members.sort((a, b) => a - b));
}

/** The mean cosine at which two parts are one sound, for the default encoder's embeddings. */
export const SAME_SOUND = 0.4;
/** Naming a group teaches all of it, so a stray member does more harm than a group in two halves. */
const OTHER_SOUND = 0.28;

/** The sounds that occur more than once among the default encoder's embeddings, as groups of indices, largest first. */
export function recurringSounds(embeddings: Float32Array[]): number[][] {
  return groupsOf(embeddings, { same: SAME_SOUND, apart: OTHER_SOUND })
    .filter(({ length }) => length > 1)
    .sort((a, b) => b.length - a.length);
}
