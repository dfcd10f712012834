// Runs of classes as sets: the algebra that the search through a table runs on.
import type { Spans } from "../../engine/index.ts";

export const APART = 0;
const PARTLY = 1;
export const COVERS = 2;

const FEW_EDGES = 16;

/** The position of the first run that ends after a class. */
function firstRunBeyond(spans: Spans, member: number): number {
  let low = 0;
  for (let high = spans.length / 2; low < high; ) {
    const middle = (low + high) >> 1;
    if (spans[2 * middle + 1] <= member) low = middle + 1;
    else high = middle;
  }
  return 2 * low;
}

/** How a cell lies to a set of classes that is not empty. */
export function relation(cell: Spans, spans: Spans): number {
  if (cell.length === 2 && spans.length === 2) {
    if (cell[0] >= spans[1] || cell[1] <= spans[0]) return APART;
    return cell[0] <= spans[0] && cell[1] >= spans[1] ? COVERS : PARTLY;
  }
  let meets = false;
  let covers = true;
  for (let at = 0, own = 0; at < spans.length; at += 2) {
    while (own < cell.length && cell[own + 1] <= spans[at]) own += 2;
    const touches = own < cell.length && cell[own] < spans[at + 1];
    meets ||= touches;
    covers &&= touches && cell[own] <= spans[at] && cell[own + 1] >= spans[at + 1];
    if (meets && !covers) return PARTLY;
    if (own === cell.length) break;
    // What is left of a large table's column may have thousands of runs, so those before the cell's next are skipped.
    if (!touches && spans.length - at > FEW_EDGES) at = firstRunBeyond(spans, cell[own]) - 2;
  }
  return meets ? COVERS : APART;
}

export function intersect(a: Spans, b: Spans): Spans {
  const shared: Spans = [];
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    const from = Math.max(a[i], b[j]);
    const to = Math.min(a[i + 1], b[j + 1]);
    if (from < to) shared.push(from, to);
    if (a[i + 1] < b[j + 1]) i += 2;
    else j += 2;
  }
  return shared;
}

export function without(a: Spans, b: Spans): Spans {
  return intersect(a, [-1, ...b, 0x3fffffff]);
}

export function unite(a: Spans, b: Spans): Spans {
  const all: Spans = [];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (j === b.length || (i < a.length && a[i] <= b[j])) append(all, a[i++], a[i++]);
    else append(all, b[j++], b[j++]);
  }
  return all;
}

/** Adds a run that starts no earlier than those before it. */
export function append(spans: Spans, from: number, to: number): void {
  if (from >= to) return;
  if (spans.length > 0 && from <= spans[spans.length - 1]) spans[spans.length - 1] = Math.max(to, spans.at(-1)!);
  else spans.push(from, to);
}

/** The union of runs in any order. */
export function joined(runs: [number, number][]): Spans {
  const spans: Spans = [];
  for (const [from, to] of runs.sort((a, b) => a[0] - b[0])) append(spans, from, to);
  return spans;
}

export function runsOf(spans: Spans): [number, number][] {
  const runs: [number, number][] = [];
  for (let at = 0; at < spans.length; at += 2) runs.push([spans[at], spans[at + 1]]);
  return runs;
}

export function includes(spans: Spans, member: number): boolean {
  for (let at = 0; at < spans.length && spans[at] <= member; at += 2) if (member < spans[at + 1]) return true;
  return false;
}
