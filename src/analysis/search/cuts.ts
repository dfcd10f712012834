// Cuts a set of rules in two, where the fewest of them lie on both sides.
import type { Spans } from "../../engine/table/classes.ts";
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
  const total = Math.min(SAMPLED, rules.length);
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

const COMPARED_IN_PAIRS = 16;

/** Marks with 1 every rule that meets another, and perhaps more. A table whose rules keep apart falls to pieces quickly. */
export function mayOverlap(cells: Cells, start: Box, count: number): Uint8Array {
  const marks = new Uint8Array(count);
  const usable = [...marks.keys()].filter((rule) => cells.every((column) => column[rule].length > 0));
  const parts: [Box, number[]][] = [[start, usable]];
  for (let next = parts.pop(); next; next = parts.pop()) {
    const [box, rules] = next;
    spend(20 * rules.length);
    if (rules.length <= COMPARED_IN_PAIRS) {
      for (let a = 0; a < rules.length; a++) {
        for (let b = 0; b < a; b++) {
          let at = 0;
          while (at < cells.length && relation(cells[at][rules[a]], cells[at][rules[b]]) !== APART) at++;
          if (at === cells.length) marks[rules[a]] = marks[rules[b]] = 1;
        }
      }
      continue;
    }
    const [dimension, part] = balancedCut(cells, box, rules) ?? [];
    const sides = (part ? [intersect(box[dimension!], part), without(box[dimension!], part)] : []).map(
      (spans): [Box, number[]] => [
        box.with(dimension!, spans),
        rules.filter((rule) => relation(cells[dimension!][rule], spans) !== APART),
      ],
    );
    const sizes = sides.map(([, own]) => own.length);
    if (part && sizes[0] + sizes[1] <= 1.2 * rules.length && Math.max(...sizes) <= 0.97 * rules.length)
      parts.push(...sides);
    else for (const rule of rules) marks[rule] = 1;
  }
  return marks;
}
