// A large table's rules, split by their most selective column and again within each part, so that a look-up tests few.
import { holdsClass, type Spans } from "./classes.ts";

/** Fewer rules than this are tested sooner than split. */
const LEAF_RULES = 2;
/** A rule stands in each part that its cell reaches. These bound the copies, at one split and in all. */
const COPIES_A_SPLIT = 3;
const COPIES = 40;
/** A part that is longer than this share of the table is searched sooner by the bitsets. */
const MAX_SHARE = 1 / 48;
export const UNSPLIT = -1;

/** The classes of a column that a part covers. */
interface Window {
  from: number;
  to: number;
}

/** A window, cut into buckets of 2 ** `shift` classes. */
interface Cut extends Window {
  column: number;
  shift: number;
  copies: number;
  meanSize: number;
}

function eachRun(
  spans: Spans,
  { from, to, shift }: Window & { shift: number },
  visit: (first: number, end: number) => void,
): void {
  let next = 0;
  for (let at = 0; at < spans.length; at += 2) {
    const [low, high] = [Math.max(spans[at], from), Math.min(spans[at + 1], to)];
    if (low >= high) continue;
    const first = Math.max(next, (low - from) >> shift);
    next = ((high - 1 - from) >> shift) + 1;
    visit(first, next);
  }
}

const bucketsOf = ({ from, to, shift }: Window & { shift: number }): number => ((to - 1 - from) >> shift) + 1;

export class Split {
  /** A branch is its column, first class and shift, then the place of each bucket's part. A leaf is -1, a count, and rules. */
  declare readonly tree: Int32Array;
  declare private readonly root: number;
  /** For each rule and column: the first class that passes, one past the last, and a bit for each of them modulo 32. */
  declare private readonly hulls: Int32Array;
  /** The rules with a cell that those three numbers do not describe. */
  declare private readonly isRough: Uint8Array;
  declare private readonly spans: readonly (readonly Spans[])[];

  /** `spans` are by column, then by rule. `counts` are the numbers of classes. */
  constructor(spans: readonly (readonly Spans[])[], counts: readonly number[]) {
    const rules = [...spans[0].keys()];
    this.spans = spans;
    this.hulls = new Int32Array(3 * rules.length * spans.length);
    this.isRough = new Uint8Array(rules.length);
    for (const rule of rules) for (const column of spans.keys()) this.describe(rule, column);
    const tree: number[] = [];
    this.root = this.grow(
      tree,
      rules,
      counts.map((to) => ({ from: 0, to })),
      COPIES,
    );
    this.tree = Int32Array.from(tree);
  }

  private describe(rule: number, column: number): void {
    const own = this.spans[column][rule];
    const [from = 0, to = 0] = [own[0], own.at(-1)];
    const isMasked = own.length > 2 && to - from <= 32;
    let mask = isMasked ? 0 : -1;
    for (let at = 0; isMasked && at < own.length; at += 2)
      for (let each = own[at]; each < own[at + 1]; each++) mask |= 1 << each;
    if (own.length > 2 && !isMasked) this.isRough[rule] = 1;
    this.hulls.set([from, to, mask], 3 * (rule * this.spans.length + column));
  }

  /** The finest cut of one column that makes no more than so many copies of a rule. */
  private finestCut(rules: readonly number[], column: number, window: Window, allowed: number): Cut | undefined {
    const width = window.to - window.from;
    let finest: Cut | undefined;
    for (let shift = 31 - Math.clz32(width - 1); shift >= 0 && width >> shift <= 4 * rules.length; shift--) {
      const cut = { ...window, column, shift, copies: 0, meanSize: 0 };
      let entries = 0;
      const count = (first: number, end: number): void => {
        entries += end - first;
      };
      for (const rule of rules) eachRun(this.spans[column][rule], cut, count);
      if (entries > allowed * rules.length) break;
      finest = { ...cut, copies: entries / rules.length, meanSize: entries / bucketsOf(cut) };
    }
    return finest;
  }

  private grow(tree: number[], rules: readonly number[], windows: readonly Window[], copies: number): number {
    const cuts =
      rules.length <= LEAF_RULES
        ? []
        : windows.flatMap(
            (window, column) => this.finestCut(rules, column, window, Math.min(copies, COPIES_A_SPLIT)) ?? [],
          );
    const [cut] = cuts.sort((a, b) => a.meanSize - b.meanSize);
    const place = tree.length;
    if (!cut || cut.meanSize > 0.8 * rules.length) {
      if (rules.length > 4 * LEAF_RULES + MAX_SHARE * this.isRough.length) return UNSPLIT;
      tree.push(-1, rules.length);
      for (const rule of rules) tree.push(rule);
      return place;
    }
    const { column, from, to, shift } = cut;
    const parts = Array.from({ length: bucketsOf(cut) }, (): number[] => []);
    for (const rule of rules)
      eachRun(this.spans[column][rule], cut, (first, end) => {
        for (let bucket = first; bucket < end; bucket++) parts[bucket].push(rule);
      });
    tree.push(column, from, shift);
    for (const _ of parts) tree.push(UNSPLIT);
    for (const [bucket, part] of parts.entries()) {
      const window = { from: from + (bucket << shift), to: Math.min(to, from + ((bucket + 1) << shift)) };
      tree[place + 3 + bucket] = this.grow(tree, part, windows.with(column, window), copies / Math.max(1, cut.copies));
    }
    return place;
  }

  /** The place in `tree` of the count of the rules that may match, which follow it; or `UNSPLIT`. */
  leafOf(classes: Int32Array): number {
    const { tree } = this;
    let at = this.root;
    while (at !== UNSPLIT) {
      const column = tree[at];
      if (column < 0) return at + 1;
      at = tree[at + 3 + ((classes[column] - tree[at + 1]) >> tree[at + 2])];
    }
    return UNSPLIT;
  }

  matches(rule: number, classes: Int32Array): boolean {
    const { hulls } = this;
    // One branch at the end costs less than one for each column, which the processor cannot foresee.
    let misses = 0;
    for (let column = 0, at = 3 * rule * classes.length; column < classes.length; column++, at += 3) {
      const own = classes[column];
      misses |= (own - hulls[at]) | (hulls[at + 1] - 1 - own) | (~hulls[at + 2] << (31 - own));
    }
    return (
      misses >= 0 &&
      (this.isRough[rule] === 0 || this.spans.every((column, at) => holdsClass(column[rule], classes[at])))
    );
  }
}
