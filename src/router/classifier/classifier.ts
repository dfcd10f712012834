// Scores a text for each label with sparse linear weights.
import { LRUCache } from "lru-cache";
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
  scores: Float64Array;
  squares: number;
}

/** Bounds on the cache of words' scores. */
const MAX_CACHED_BYTES = 6 << 20;
const MAX_CACHED_WORDS = 4_000;
const MAX_CACHED_WORD_LENGTH = 40;

export class Classifier {
  readonly weights: Weights;
  readonly #words: LRUCache<string, ScoredWord>;
  readonly #total: Float64Array;
  #scores: Float64Array;
  #squares = 0;

  constructor(weights: Weights) {
    this.weights = weights;
    this.#total = new Float64Array(weights.labels.length);
    this.#scores = this.#total;
    this.#words = new LRUCache({
      max: Math.min(MAX_CACHED_WORDS, Math.ceil(MAX_CACHED_BYTES / this.#total.byteLength)),
    });
  }

  /** One score for each label, valid until the next call. Unknown words draw every score towards zero. */
  score({ words, cues }: Sample): Float64Array {
    const total = this.#total.fill(0);
    let squares = 0;
    const hashed = words.map((word) => {
      const scored = this.#words.get(word) ?? this.#scoreWord(word);
      const { scores } = scored;
      for (let label = 0; label < total.length; label++) total[label] += scores[label];
      squares += scored.squares;
      return scored.hashed;
    });
    this.#scores = total;
    this.#squares = squares;
    visitPairs(hashed, this.#addByRarity);
    const scale = this.weights.unit / Math.sqrt(this.#squares);
    for (let label = 0; label < total.length; label++) total[label] *= scale;
    if (cues) visitCues(cues, this.#addCue);
    return total;
  }

  #scoreWord(word: string): ScoredWord {
    this.#scores = new Float64Array(this.#total.length);
    this.#squares = 0;
    visitWord(word, this.#addByRarity);
    const scored = { hashed: hashWord(word), scores: this.#scores, squares: this.#squares };
    // The copy keeps a word from holding the whole text that it was cut from in memory.
    if (word.length <= MAX_CACHED_WORD_LENGTH) this.#words.set([...word].join(""), scored);
    return scored;
  }

  readonly #addByRarity = (feature: number, weight: number): void => {
    const index = this.#indexOf(feature);
    const amount = weight * (index < 0 ? this.weights.unseenRarity : this.weights.rarities[index]);
    this.#squares += amount * amount;
    if (index >= 0) this.#add(index, amount);
  };

  readonly #addCue = (feature: number, weight: number): void => {
    const index = this.#indexOf(feature);
    if (index >= 0) this.#add(index, weight * this.weights.unit);
  };

  #add(index: number, amount: number): void {
    const { starts, targets, values } = this.weights;
    const scores = this.#scores;
    const end = starts[index + 1];
    for (let at = starts[index]; at < end; at++) scores[targets[at]] += values[at] * amount;
  }

  #indexOf(feature: number): number {
    const { buckets, features } = this.weights;
    const bucket = bucketOf(feature, buckets.length - 1);
    for (let index = buckets[bucket]; index < buckets[bucket + 1]; index++)
      if (features[index] === feature) return index;
    return -1;
  }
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
