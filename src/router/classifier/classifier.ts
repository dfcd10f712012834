// Scores a text for each label with sparse linear weights.
import { wordCache } from "../cache.ts";
import { wordsOf } from "../words.ts";
import { type HashedWord, hashWord, type Sample, visitCues, visitPairs, visitWord } from "./features.ts";

/**
 * A trained classifier as plain data, laid out so that it is ready as soon as it is read. Feature `n` owns the entries
 * of `targets` and `values` from `starts[n]` to `starts[n + 1]`.
 */
export interface Weights {
  labels: string[];
  /** The scale of the quantised `values`: a weight is its value times this. */
  unit: number;
  /** The rarity of a feature that training never saw. */
  unseenRarity: number;
  /** Where in `features` each `bucketOf` begins. */
  buckets: Uint32Array;
  features: Int32Array;
  rarities: Uint8Array;
  starts: Uint32Array;
  targets: Uint16Array;
  values: Int8Array;
}

/** `count` is a power of two, and at least 2. */
export const bucketOf = (feature: number, count: number): number =>
  Math.imul(feature, 0x9e3779b1) >>> (Math.clz32(count) + 1);

/** All that a word adds to the scores by itself. */
interface ScoredWord {
  hashed: HashedWord;
  scores: Float32Array;
  squares: number;
}

/** Bounds on the cache of words' scores. */
const MAX_CACHED_BYTES = 6 << 20;
const MAX_CACHED_WORDS = 6_000;

/** How many features are looked up together. */
const BATCH = 256;

export class Classifier {
  readonly weights: Weights;
  readonly #words: (word: string) => ScoredWord;
  readonly #total: Float64Array;
  readonly #wordTotal: Float64Array;
  readonly #blank: Float32Array;
  /** The features that wait to be looked up, with their weights and their places in the arrays. */
  readonly #queued = new Int32Array(BATCH);
  readonly #amounts = new Float64Array(BATCH);
  readonly #starts = new Int32Array(BATCH);
  readonly #ends = new Int32Array(BATCH);
  #count = 0;
  /** Where the queued features add their scores and their squared amounts, and whether their rarity counts. */
  #scores: Float64Array;
  #squares = 0;
  #byRarity = true;

  constructor(weights: Weights) {
    this.weights = weights;
    this.#total = new Float64Array(weights.labels.length);
    this.#wordTotal = new Float64Array(weights.labels.length);
    this.#blank = new Float32Array(weights.labels.length);
    this.#scores = this.#total;
    const size = Math.min(MAX_CACHED_WORDS, Math.ceil(MAX_CACHED_BYTES / this.#blank.byteLength));
    this.#words = wordCache(size, (word) => this.#scoreWord(word));
  }

  /** One score for each label, valid until the next call. Unknown words draw every score towards zero. */
  score({ words, cues }: Sample): Float64Array {
    const total = this.#total.fill(0);
    const hashed: HashedWord[] = [];
    let squares = 0;
    const scoresAt = (at: number) => {
      if (at >= words.length) return this.#blank;
      const scored = this.#words(words[at]);
      hashed.push(scored.hashed);
      squares += scored.squares;
      return scored.scores;
    };
    for (let at = 0; at < words.length; at += 4)
      addFour(total, 0, scoresAt(at), scoresAt(at + 1), scoresAt(at + 2), scoresAt(at + 3));
    this.#begin(total, true);
    visitPairs(hashed, this.#queue);
    this.#flush();
    const scale = this.weights.unit / Math.sqrt(squares + this.#squares);
    for (let label = 0; label < total.length; label++) total[label] *= scale;
    if (cues) {
      this.#begin(total, false);
      visitCues(cues, this.#queue);
      this.#flush();
    }
    return total;
  }

  #scoreWord(word: string): ScoredWord {
    this.#begin(this.#wordTotal.fill(0), true);
    visitWord(word, this.#queue);
    this.#flush();
    return { hashed: hashWord(word), scores: new Float32Array(this.#wordTotal), squares: this.#squares };
  }

  #begin(scores: Float64Array, byRarity: boolean): void {
    this.#scores = scores;
    this.#squares = 0;
    this.#byRarity = byRarity;
  }

  readonly #queue = (feature: number, weight: number): void => {
    this.#queued[this.#count] = feature;
    this.#amounts[this.#count++] = weight;
    if (this.#count === BATCH) this.#flush();
  };

  /**
   * A look-up reads one array after another at scattered places, and mostly waits for memory. Taking each step for all
   * features before the next lets the processor overlap those waits.
   */
  #flush(): void {
    const { buckets, features, rarities, starts, targets, values, unseenRarity, unit } = this.weights;
    const queued = this.#queued;
    const amounts = this.#amounts;
    const from = this.#starts;
    const to = this.#ends;
    const scores = this.#scores;
    const count = this.#count;
    for (let at = 0; at < count; at++) {
      const bucket = bucketOf(queued[at], buckets.length - 1);
      from[at] = buckets[bucket];
      to[at] = buckets[bucket + 1];
    }
    for (let at = 0; at < count; at++) {
      let index = from[at];
      while (index < to[at] && features[index] !== queued[at]) index++;
      from[at] = index < to[at] ? index : -1;
    }
    let squares = 0;
    for (let at = 0; at < count; at++) {
      const index = from[at];
      amounts[at] *= this.#byRarity ? (index < 0 ? unseenRarity : rarities[index]) : unit;
      squares += amounts[at] * amounts[at];
      from[at] = index < 0 ? 0 : starts[index];
      to[at] = index < 0 ? 0 : starts[index + 1];
    }
    for (let at = 0; at < count; at++) {
      const amount = amounts[at];
      for (let entry = from[at], end = to[at]; entry < end; entry++) scores[targets[entry]] += values[entry] * amount;
    }
    this.#squares += squares;
    this.#count = 0;
  }
}

/** Adds four vectors of one length to `total`, from `start` on. One loop reads and writes it a quarter as often as four. */
export function addFour(
  total: Float64Array,
  start: number,
  a: Float32Array,
  b: Float32Array,
  c: Float32Array,
  d: Float32Array,
): void {
  for (let at = 0, { length } = a; at < length; at++) total[(start + at) | 0] += a[at] + b[at] + c[at] + d[at];
}

export interface WordWeight {
  word: string;
  /** How far the log-odds of the answer fall without the word. */
  weight: number;
}

/** Finds the words that contribute most to an answer, by leaving each out in turn. */
export function weighWords(words: readonly string[], logOdds: (words: readonly string[]) => number): WordWeight[] {
  const whole = logOdds(words);
  const without = (word: string) => words.filter((each) => each !== word);
  return [...new Set(words)]
    .filter((word) => wordsOf(word).length > 0)
    .slice(0, 64)
    .map((word) => ({ word, weight: Math.round((whole - logOdds(without(word))) * 100) / 100 }))
    .filter(({ weight }) => weight > 0)
    .sort((a, b) => b.weight - a.weight)
    .slice(0, 5);
}
