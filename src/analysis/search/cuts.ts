// Cuts a set of rules in two, where the fewest of them lie on both sides.
import type { Spans } from "../../engine/index.ts";
import { spend } from "../../feel/limits.ts";
import { APART, COVERS, intersect, relation, unite, without } from "../sets/spans.ts";
import type { Box, Cells } from "./grid.ts";

const SAMPLED = 24;
const starts = new Int32Array(SAMPLED);
const ends = new Int32Array(SAMPLED);

/** A rule that lies on both sides doubles the work below it, which costs more than a lopsided cut. */
const costOf = (one: number, other: number, total: number): number =>
  one * one + other * other + 4 * total * (one + other - total);

/** Lists of names are scattered over their dimension, so no edge parts them. Groups of lists that share no name do. */
function gathered(cells: readonly Spans[], whole: Spans): { part: Spans; inside: number } | undefined {
  let left = cells.map((cell) => intersect(cell, whole));
  let part: Spans = [];
  let best: { part: Spans; inside: number } | undefined;
  while (2 * left.length > cells.length) {
    part = unite(part, left.pop()!);
    for (let before = -1; before !== left.length; ) {
      spend(20 * left.length);
      before = left.length;
      left = left.filter((cell) => {
        const lie = relation(part, cell);
        if (lie !== APART && lie !== COVERS) part = unite(part, cell);
        return lie === APART;
      });
    }
    if (left.length > 0) best = { part, inside: cells.length - left.length };
  }
  return best;
}

/** A dimension, and places that cut the box in two there, as judged on a sample of the rules that touch it. */
export function balancedCut(cells: Cells, box: Box, rules: readonly number[]): [number, Spans] | undefined {
  const total = Math.min(rules.length > 200 ? SAMPLED : SAMPLED / 2, rules.length);
  const sample = Array.from({ length: total }, (_, at) => rules[Math.floor(((at + 0.5) * rules.length) / total)]);
  const covering = box.map((whole, dimension) => {
    let count = 0;
    for (let at = 0; at < total; at++) if (relation(cells[dimension][sample[at]], whole) === COVERS) count++;
    return count;
  });
  spend(4 * total * box.length);
  let best: [number, Spans] | undefined;
  let least = Number.POSITIVE_INFINITY;
  for (const dimension of [...box.keys()].sort((a, b) => covering[a] - covering[b])) {
    const both = covering[dimension];
    if (both === total || costOf((total + both) / 2, (total + both) / 2, total) >= least) break;
    const whole = box[dimension];
    const column = cells[dimension];
    let isScattered = false;
    for (let at = 0; at < total; at++) {
      const cell = column[sample[at]];
      starts[at] = cell[0];
      ends[at] = cell[cell.length - 1];
      isScattered ||= cell.length > 2;
    }
    spend(2 * total * total);
    for (let candidate = 0; candidate < 2 * total; candidate++) {
      const edge = candidate < total ? starts[candidate] : ends[candidate - total];
      if (edge <= whole[0] || edge >= whole[whole.length - 1]) continue;
      let below = 0;
      let above = 0;
      for (let at = 0; at < total; at++) {
        below += (starts[at] - edge) >>> 31;
        above += (edge - ends[at]) >>> 31;
      }
      if (costOf(below, above, total) < least) [least, best] = [costOf(below, above, total), [dimension, [0, edge]]];
    }
    const group =
      isScattered &&
      gathered(
        sample.map((rule) => column[rule]).filter((cell) => relation(cell, whole) !== COVERS),
        whole,
      );
    if (group && costOf(group.inside + both, total - group.inside, total) < least)
      [least, best] = [costOf(group.inside + both, total - group.inside, total), [dimension, group.part]];
  }
  return best;
}

/** Up to the first number, comparing all pairs beats a cut; up to the second, it beats giving up. */
const [FEW_FOR_PAIRS, MAX_FOR_PAIRS] = [40, 512];

/** For each rule and dimension, where its cell starts and ends, in one array so that they lie together in memory. */
function extentsOf(cells: Cells, count: number): Int32Array {
  const extents = new Int32Array(2 * cells.length * count);
  for (const [dimension, column] of cells.entries()) {
    for (let rule = 0, at = 2 * dimension; rule < count; rule++, at += 2 * cells.length) {
      const cell = column[rule];
      if (cell.length === 0) continue;
      extents[at] = cell[0];
      extents[at + 1] = cell[cell.length - 1];
    }
  }
  return extents;
}

function markPairs(cells: Cells, extents: Int32Array, rules: readonly number[], marks: Uint8Array): void {
  const width = 2 * cells.length;
  spend(2 * rules.length ** 2);
  for (let a = 0; a < rules.length; a++) {
    const first = rules[a] * width;
    for (let b = 0; b < a; b++) {
      const second = rules[b] * width;
      let at = 0;
      while (
        at < width &&
        ((extents[first + at] - extents[second + at + 1]) & (extents[second + at] - extents[first + at + 1])) < 0
      )
        at += 2;
      if (at < width) continue;
      for (at = 0; at < cells.length && relation(cells[at][rules[a]], cells[at][rules[b]]) !== APART; ) at++;
      if (at === cells.length) marks[rules[a]] = marks[rules[b]] = 1;
    }
  }
}

/** Marks with 1 every rule that meets another, and perhaps more. A table whose rules keep apart falls to pieces quickly. */
export function mayOverlap(cells: Cells, start: Box, count: number): Uint8Array {
  const marks = new Uint8Array(count);
  const extents = extentsOf(cells, count);
  const usable: number[] = [];
  for (let rule = 0; rule < count; rule++) {
    let at = 0;
    while (at < cells.length && extents[2 * (rule * cells.length + at) + 1] > 0) at++;
    if (at === cells.length) usable.push(rule);
  }
  const parts: [Box, number[]][] = [[start, usable]];
  for (let next = parts.pop(); next; next = parts.pop()) {
    const [box, rules] = next;
    spend(20 * rules.length);
    const [dimension, part] = (rules.length > FEW_FOR_PAIRS && balancedCut(cells, box, rules)) || [];
    const sides = (part ? [intersect(box[dimension!], part), without(box[dimension!], part)] : []).map(
      (spans): [Box, number[]] => [
        box.with(dimension!, spans),
        rules.filter((rule) => relation(cells[dimension!][rule], spans) !== APART),
      ],
    );
    const sizes = sides.map(([, own]) => own.length);
    if (part && sizes[0] + sizes[1] <= 1.2 * rules.length && Math.max(...sizes) <= 0.97 * rules.length)
      parts.push(...sides);
    else if (rules.length <= MAX_FOR_PAIRS) markPairs(cells, extents, rules, marks);
    else for (const rule of rules) marks[rule] = 1;
  }
  return marks;
}
