// Splits a box until the same rules match throughout each part, and leaves out the parts that cannot matter.
import type { Spans } from "../../engine/index.ts";
import { spend } from "../../feel/limits.ts";
import { APART, COVERS, intersect, relation, without } from "../sets/spans.ts";
import { balancedCut } from "./cuts.ts";
import type { Box, Cells } from "./grid.ts";

export interface Goal {
  /** Whether only the first rule that matches counts. */
  first: boolean;
  /** How many rules that match settle a part, whatever the others do. */
  enough?: number;
  /** Whether a part is of no interest, given the rules that may match in it, and whether one surely does. */
  skips?(rules: readonly number[], covered: boolean): boolean;
  /** True ends the search. The box is lent for the call alone. */
  visit(box: Box, hits: readonly number[]): boolean;
}

/** With more rules than this, a cut that halves them beats following one rule's edges. */
const FEW = 6;

/** `rules` are those that touch the box, in the order in which they count. Gives true if `visit` ended the search. */
export function explore(cells: Cells, start: Box, rules: readonly number[], goal: Goal): boolean {
  const box = start.slice();
  const { first, enough = Number.POSITIVE_INFINITY } = goal;

  /** `open` counts, for each rule, the dimensions in which it does not cover the box. */
  function descend(all: readonly number[], open: readonly number[]): boolean {
    spend(60 + 16 * all.length);
    let certain = 0;
    let count = 0;
    while (count < all.length && !(first && certain > 0)) if (open[count++] === 0) certain++;
    const live = count < all.length ? all.slice(0, count) : all;
    if (goal.skips?.(live, certain > 0)) return false;
    if (certain === count) return goal.visit(box, live);
    if (certain >= enough)
      return goal.visit(
        box,
        live.filter((_, at) => open[at] === 0),
      );

    const [dimension, part] = chooseCut(cells, box, live, open, first);
    const whole = box[dimension];
    const column = cells[dimension];
    const sides = [without(whole, part), intersect(whole, part)].map((spans) => {
      const side = { spans, rules: [] as number[], open: [] as number[] };
      for (let at = 0; at < count; at++) {
        const cell = column[live[at]];
        const lie = relation(cell, spans);
        if (lie === APART) continue;
        side.rules.push(live[at]);
        side.open.push(lie === COVERS && relation(cell, whole) !== COVERS ? open[at] - 1 : open[at]);
      }
      return side;
    });
    if (sides[1].rules.length < sides[0].rules.length) sides.reverse();
    for (const side of sides) {
      box[dimension] = side.spans;
      if (descend(side.rules, side.open)) return true;
    }
    box[dimension] = whole;
    return false;
  }

  if (box.some((spans) => spans.length === 0)) return false;
  spend(3 * rules.length * box.length);
  const open = rules.map((rule) => {
    let count = 0;
    for (let at = 0; at < box.length; at++) if (relation(cells[at][rule], box[at]) !== COVERS) count++;
    return count;
  });
  return descend(rules, open);
}

/** A dimension, and places that cut the box in two there. */
function chooseCut(
  cells: Cells,
  box: Box,
  rules: readonly number[],
  open: readonly number[],
  first: boolean,
): [number, Spans] {
  let nearest = -1;
  for (let at = 0; at < rules.length; at++) if (open[at] > 0 && (nearest < 0 || open[at] < open[nearest])) nearest = at;
  let dimension = 0;
  while (relation(cells[dimension][rules[nearest]], box[dimension]) === COVERS) dimension++;
  const cell = cells[dimension][rules[nearest]];
  // A rule that lacks one dimension settles its whole side of the cut, which pays unless that side is a sliver.
  const settles = (): boolean =>
    first && open[nearest] === 1 && 4 * size(intersect(cell, box[dimension])) >= size(box[dimension]);
  return (rules.length > FEW && !settles() && balancedCut(cells, box, rules)) || [dimension, cell];
}

function size(spans: Spans): number {
  let total = 0;
  for (let at = 0; at < spans.length; at += 2) total += spans[at + 1] - spans[at];
  return total;
}
