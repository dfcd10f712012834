// A table as boxes in a grid. Each dimension counts the engine's classes, less those that no value can be in.
import { type Classes, NULL_CLASS, type Spans } from "../../engine/index.ts";
import { spend } from "../../feel/limits.ts";
import type { Value } from "../../feel/values/value.ts";
import { classesMeeting, valuesIn } from "../sets/classes.ts";
import { isInhabited } from "../sets/samples.ts";
import { APART, append, relation, runsOf } from "../sets/spans.ts";
import { FAILED, NULL, type ValueSet } from "../sets/value-set.ts";

/** For each dimension, some of its places. */
export type Box = Spans[];
/** For each dimension, the cell of each rule. */
export type Cells = readonly (readonly Spans[])[];

const TRIED_BLOCKS = 6;
const TURNS = 8;
const MAX_BLOCKS = 128;
const WORDS_PER_LEVEL = 1 << 17;

function bitsIn(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

export class Dimension {
  /** The values that can come here. A failure, which only a cell's own term can bring, shares the place of null. */
  readonly domain: ValueSet;
  readonly whole: boolean;
  /** For each rule, the places that pass its cell. */
  readonly cells: readonly Spans[];
  readonly all: Spans;
  private readonly classes: Classes;
  /** The class of each place. */
  private readonly kept: number[] = [];
  /** For each class, how many places come before it. */
  private readonly before: Int32Array;
  /** At level n, for each block of places, a bitset of the rules that touch it or the 2^n - 1 blocks after it. */
  private readonly levels: Int32Array[] = [];
  private readonly shift: number;
  private readonly words: number;
  private lastMet: { set: ValueSet; classes: Spans } | undefined;

  constructor(classes: Classes, cells: readonly Spans[], domain: ValueSet, whole: boolean) {
    this.classes = classes;
    this.domain = domain;
    this.whole = whole;
    for (const [from, to] of runsOf(classesMeeting(classes, domain.mayFail ? domain.or(NULL) : domain)))
      for (let each = from; each < to; each++) if (this.isInhabited(each)) this.kept.push(each);
    this.before = new Int32Array(classes.count + 1);
    for (const each of this.kept) this.before[each + 1] = 1;
    for (let each = 0; each < classes.count; each++) this.before[each + 1] += this.before[each];
    this.all = this.kept.length > 0 ? [0, this.kept.length] : [];
    this.cells = cells.map((spans) => this.placesOfClasses(spans));
    this.words = Math.ceil(cells.length / 32);
    const blocks = Math.max(4, Math.min(MAX_BLOCKS, WORDS_PER_LEVEL / this.words));
    this.shift = Math.max(0, Math.ceil(Math.log2(this.kept.length / blocks)));
  }

  private isInhabited(valueClass: number): boolean {
    const axis = this.classes.axes.find(({ first, end }) => valueClass >= first && valueClass < end);
    if (!axis) return true;
    const offset = valueClass - axis.first;
    // Between two doubles there is always a decimal.
    const areDoubles =
      typeof axis.bounds[offset >> 1] !== "object" && typeof axis.bounds[(offset >> 1) - 1] !== "object";
    if (axis.family === "number" ? !this.whole && areDoubles : axis.ordered ? offset % 2 === 1 : offset > 0)
      return true;
    return isInhabited(valuesIn(this.classes, [valueClass, valueClass + 1]).and(this.domain), this.whole);
  }

  private placesOfClasses(spans: Spans): Spans {
    const { before } = this;
    if (spans.length === 2) {
      const from = before[spans[0]];
      const to = before[spans[1]];
      return from === to ? [] : to - from === this.kept.length ? this.all : [from, to];
    }
    const places: Spans = [];
    for (let at = 0; at < spans.length; at += 2) append(places, before[spans[at]], before[spans[at + 1]]);
    return places;
  }

  /** The places that hold a value of the set. */
  placesOf(set: ValueSet): Spans {
    spend(100);
    // A search asks again and again with the same set, for each column that it has not narrowed since.
    if (set !== this.lastMet?.set) {
      const values = set.mayFail && this.domain.mayFail ? set.or(NULL) : set;
      this.lastMet = { set, classes: classesMeeting(this.classes, values) };
    }
    return this.placesOfClasses(this.lastMet.classes);
  }

  /** The place of a value, or none. */
  placeOf(value: Value): Spans {
    spend(20);
    const own = this.classes.classOf(value === FAILED ? null : value);
    return this.placesOfClasses([own, own + 1]);
  }

  valuesAt(places: Spans): ValueSet {
    const spans: Spans = [];
    for (const [from, to] of runsOf(places)) append(spans, this.kept[from], this.kept[to - 1] + 1);
    spend(200);
    const values = valuesIn(this.classes, spans);
    return (spans[0] === NULL_CLASS ? values.orFailure : values).and(this.domain);
  }

  private level(height: number): Int32Array {
    const { levels, words, shift, cells } = this;
    if (levels[height]) return levels[height];
    const bits = new Int32Array((((this.kept.length - 1) >> shift) + 1) * words);
    if (height > 0) {
      const below = this.level(height - 1);
      const step = words << (height - 1);
      for (let at = 0; at + step < bits.length; at++) bits[at] = below[at] | below[at + step];
    } else {
      // Each rule is marked where it starts and stops touching blocks, and a running XOR fills in those between.
      for (let rule = 0; rule < cells.length; rule++) {
        const cell = cells[rule];
        for (let at = 0, reached = 0; at < cell.length; at += 2) {
          const from = Math.max(reached, cell[at] >> shift);
          reached = ((cell[at + 1] - 1) >> shift) + 1;
          if (from === reached) continue;
          bits[from * words + (rule >> 5)] ^= 1 << rule;
          if (reached * words < bits.length) bits[reached * words + (rule >> 5)] ^= 1 << rule;
        }
      }
      for (let at = words; at < bits.length; at++) bits[at] ^= bits[at - words];
    }
    levels[height] = bits;
    return bits;
  }

  /** Of a few blocks among the places, takes the one that the fewest of the rules touch, and keeps those. Gives their number. */
  thin(places: Spans, rules: Int32Array, turn: number): number {
    const { shift, words } = this;
    const bits = this.level(0);
    const [first, last] = [places[0] >> shift, (places[places.length - 1] - 1) >> shift];
    let [least, best] = [Number.POSITIVE_INFINITY, first];
    for (let trial = 0; trial < Math.min(TRIED_BLOCKS, last - first + 1) && least > 0; trial++) {
      const spread =
        last - first < TRIED_BLOCKS
          ? trial
          : trial < 2 && turn === 0
            ? trial * (last - first)
            : (Math.imul(turn * 8 + trial, 0x9e3779b1) >>> 8) % (last - first + 1);
      const block = first + spread;
      if (places.length > 2 && relation(places, [block << shift, (block + 1) << shift]) === APART) continue;
      let count = 0;
      for (let word = 0, at = block * words; word < words && count < least; word++, at++) {
        const touching = rules[word] & bits[at];
        if (touching !== 0) count += bitsIn(touching);
      }
      if (count < least) [least, best] = [count, block];
      spend(words);
    }
    for (let word = 0; word < words; word++) rules[word] &= bits[best * words + word];
    return least;
  }

  /** Clears from `found` most rules that miss the places, and drops from `live` the words that this empties. */
  sift(places: Spans, found: Int32Array, live: Int32Array, count: number): number {
    const { shift, words } = this;
    let kept = 0;
    if (places.length > 2 && places.length <= 16 && shift === 0) {
      const bits = this.level(0);
      for (let at = 0; at < count; at++) {
        const word = live[at];
        let touching = 0;
        for (let run = 0; run < places.length; run += 2)
          for (let place = places[run]; place < places[run + 1]; place++) touching |= bits[place * words + word];
        found[word] &= touching;
        if (found[word] !== 0) live[kept++] = word;
      }
      return kept;
    }
    const first = places[0] >> shift;
    const end = ((places[places.length - 1] - 1) >> shift) + 1;
    const height = 31 - Math.clz32(end - first);
    const bits = this.level(height);
    const low = first * words;
    const high = (end - (1 << height)) * words;
    for (let at = 0; at < count; at++) {
      const word = live[at];
      const left = found[word] & (bits[low + word] | bits[high + word]);
      found[word] = left;
      live[kept] = word;
      kept += (left | -left) >>> 31;
    }
    return kept;
  }
}

export class Grid {
  readonly dimensions: readonly Dimension[];
  /** The dimensions, those with the most places first, since they leave the fewest rules. */
  private readonly sieves: number[];
  private readonly usable: Int32Array;
  private readonly found: Int32Array;
  private readonly live: Int32Array;

  constructor(dimensions: readonly Dimension[], rules: number) {
    this.dimensions = dimensions;
    this.sieves = [...dimensions.keys()].sort((a, b) => dimensions[b].all[1] - dimensions[a].all[1]);
    [this.usable, this.found, this.live] = [0, 1, 2].map(() => new Int32Array(Math.ceil(rules / 32)));
    for (let rule = 0; rule < rules; rule++) this.usable[rule >> 5] |= 1 << rule;
    for (const { cells } of dimensions)
      for (let rule = 0; rule < rules; rule++) if (cells[rule].length === 0) this.usable[rule >> 5] &= ~(1 << rule);
  }

  boxOf(rule: number): Box {
    return this.dimensions.map(({ cells }) => cells[rule]);
  }

  /** A quick look for a spot in the box that none of a bitset of rules matches. False proves nothing. */
  hasSpotWithout(box: Box, rules: Int32Array): boolean {
    const { dimensions, found } = this;
    // The dimensions that leave the least choice go first, so that the free ones can dodge what is left.
    const order = this.sieves.toSorted((a, b) => +(box[a] === dimensions[a].all) - +(box[b] === dimensions[b].all));
    for (let turn = 0; turn < TURNS; turn++) {
      found.set(rules);
      for (const at of order) if (dimensions[at].thin(box[at], found, turn) === 0) return true;
    }
    return false;
  }

  /** The rules, from `from` on, that match somewhere in the box; at `most` so many. */
  touching(box: Box, from = 0, most = Number.POSITIVE_INFINITY): number[] {
    const { dimensions, sieves, usable, found, live } = this;
    const rules: number[] = [];
    for (let at = 0; at < box.length; at++) if (box[at].length === 0) return rules;
    let count = 0;
    for (let word = from >> 5; word < usable.length; word++) live[count++] = word;
    found.set(usable);
    if (count > 0) found[from >> 5] &= -1 << from;
    let steps = 20;
    for (let at = 0; at < sieves.length && count > 0; at++) {
      const dimension = dimensions[sieves[at]];
      if (box[sieves[at]] === dimension.all) continue;
      steps += count;
      count = dimension.sift(box[sieves[at]], found, live, count);
    }
    for (let at = 0; at < count && rules.length < most; at++) {
      for (let bits = found[live[at]]; bits !== 0 && rules.length < most; bits &= bits - 1) {
        const rule = (live[at] << 5) + 31 - Math.clz32(bits & -bits);
        let each = 0;
        while (each < box.length && relation(dimensions[sieves[each]].cells[rule], box[sieves[each]]) !== APART) each++;
        if (each === box.length) rules.push(rule);
        steps += 4 + 3 * each;
      }
    }
    spend(steps);
    return rules;
  }
}
