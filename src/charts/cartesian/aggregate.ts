// Groups rows by the values of some channels, and reduces the others within each group.
import { extentOf, present, quantile, sumOf, withoutNoise } from "../data/numbers.ts";
import type { Binding } from "../request.ts";
import type { Channel } from "./model.ts";

interface Groups {
  /** For each of the rows, its group. Groups are numbered as they are first met. */
  ids: Int32Array;
  count: number;
}

type Key = Pick<Channel, "kind" | "values" | "labels">;

export function groupBy(keys: readonly Key[], rows: Int32Array): Groups {
  let groups: Groups = { ids: new Int32Array(rows.length), count: Math.min(1, rows.length) };
  for (const key of keys) groups = split(groups, key, rows);
  return groups;
}

function split({ ids, count }: Groups, { values, labels, kind }: Key, rows: Int32Array): Groups {
  const codes = new Int32Array(rows.length);
  let width = labels.length;
  if (kind === "category") for (let at = 0; at < rows.length; at++) codes[at] = values[rows[at]];
  else width = number(rows.length, (at) => values[rows[at]], codes);
  if (count * width > 4 * rows.length)
    return { ids, count: number(ids.length, (at) => ids[at] * width + codes[at], ids) };
  const known = new Int32Array(count * width).fill(-1);
  let next = 0;
  for (let at = 0; at < ids.length; at++) {
    const pair = ids[at] * width + codes[at];
    if (known[pair] < 0) known[pair] = next++;
    ids[at] = known[pair];
  }
  return { ids, count: next };
}

/** Numbers the distinct keys, and returns how many there are. */
function number(length: number, keyAt: (at: number) => number, into: Int32Array): number {
  const known = new Map<number, number>();
  for (let at = 0; at < length; at++) {
    const key = keyAt(at);
    const id = known.get(key) ?? known.size;
    if (id === known.size) known.set(key, id);
    into[at] = id;
  }
  return known.size;
}

/** Sorts the rows by group, and returns them with the position at which each group starts. */
export function sortByGroup({ ids, count }: Groups, rows: Int32Array): { members: Int32Array; starts: Int32Array } {
  const starts = new Int32Array(count + 1);
  for (let at = 0; at < ids.length; at++) starts[ids[at] + 1]++;
  for (let group = 0; group < count; group++) starts[group + 1] += starts[group];
  const free = starts.slice();
  const members = new Int32Array(rows.length);
  for (let at = 0; at < rows.length; at++) members[free[ids[at]]++] = rows[at];
  return { members, starts };
}

/** The rows of each group. */
export function partition(keys: readonly Key[], rows: Int32Array): Int32Array[] {
  if (keys.length === 0) return [rows];
  const { members, starts } = sortByGroup(groupBy(keys, rows), rows);
  return Array.from(starts.subarray(1), (end, index) => members.subarray(starts[index], end));
}

export function pick(values: Float64Array, positions: ArrayLike<number>): Float64Array {
  const picked = new Float64Array(positions.length);
  for (let at = 0; at < picked.length; at++) picked[at] = values[positions[at]];
  return picked;
}

export function everyPosition(length: number): Int32Array {
  const positions = new Int32Array(length);
  for (let at = 0; at < length; at++) positions[at] = at;
  return positions;
}

type Aggregate = NonNullable<Binding["aggregate"]>;

const reducers: Record<Exclude<Aggregate, "count">, (values: Float64Array) => number> = {
  sum: sumOf,
  average: (values) => withoutNoise(sumOf(values) / values.length),
  median: (values) => withoutNoise(quantile(values.sort(), 0.5)),
  min: (values) => extentOf(values)[0],
  max: (values) => extentOf(values)[1],
  distinct: (values) => new Set(values).size,
};

/** One value for each group. A group with no value to reduce is a gap, never 0. */
export function reduce(
  values: Float64Array,
  { members, starts }: ReturnType<typeof sortByGroup>,
  aggregate: Aggregate,
) {
  const ordered = pick(values, members);
  return new Float64Array(starts.length - 1).map((_, group) => {
    if (aggregate === "count") return starts[group + 1] - starts[group];
    const all = ordered.subarray(starts[group], starts[group + 1]);
    const given = all.includes(Number.NaN) ? present(all) : all;
    return given.length > 0 || aggregate === "distinct" ? reducers[aggregate](given) : Number.NaN;
  });
}
