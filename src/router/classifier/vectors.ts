// Training samples as numbered features, weighed as `Classifier.score` weighs them.
import { type HashedWord, hashWord, rarityOf, type Sample, visitCues, visitPairs, visitWord } from "./features.ts";
import { grown } from "./rows.ts";

/** Features and their weights. Each word's are listed once, and each sample's pairs and cues. */
class Runs {
  indexes = new Int32Array(1024);
  weights = new Float32Array(1024);
  length = 0;

  push(index: number, weight: number): void {
    this.indexes = grown(this.indexes, this.length + 1);
    this.weights = grown(this.weights, this.length + 1);
    this.indexes[this.length] = index;
    this.weights[this.length++] = weight;
  }
}

/** The range of one run of features in the shared arrays. */
interface Run {
  start: number;
  end: number;
}

interface Vector {
  /** Its words' runs, and last that of its pairs. Its cues follow that, up to `end`. */
  runs: Run[];
  end: number;
  /** The factor that normalises the vector of words and pairs to length 1. */
  scale: number;
}

export class Vectors {
  /** Each feature's hash and rarity, by its number. */
  readonly features: Int32Array;
  readonly rarities: Uint8Array;
  /** Where `read` puts a sample's features and their amounts. */
  readonly indexes: Int32Array;
  readonly amounts: Float32Array;
  readonly #runs = new Runs();
  readonly #vectors: Vector[];

  constructor(samples: readonly Sample[]) {
    const runs = this.#runs;
    const indexOf = new Map<number, number>();
    const visit = (feature: number, weight: number) =>
      runs.push(indexOf.get(feature) ?? indexOf.set(feature, indexOf.size).size - 1, weight);
    const known = new Map<string, Run & HashedWord>();
    const runOf = (word: string) => {
      if (!known.has(word)) {
        const start = runs.length;
        visitWord(word, visit);
        known.set(word, { start, end: runs.length, ...hashWord(word) });
      }
      return known.get(word)!;
    };
    let longest = 0;
    this.#vectors = samples.map(({ words, cues }) => {
      const own = words.map(runOf);
      const start = runs.length;
      visitPairs(own, visit);
      const pairs = { start, end: runs.length };
      if (cues) visitCues(cues, visit);
      const size = own.reduce((sum, word) => sum + word.end - word.start, runs.length - start);
      longest = Math.max(longest, size);
      return { runs: [...own, pairs], end: runs.length, scale: 1 };
    });
    this.features = Int32Array.from(indexOf.keys());
    this.indexes = new Int32Array(longest);
    this.amounts = new Float32Array(longest);
    this.rarities = new Uint8Array(indexOf.size);
    this.#weigh();
  }

  #weigh(): void {
    const { indexes, rarities } = this;
    const runs = this.#runs;
    const occurrences = new Int32Array(rarities.length);
    const lastSeenIn = new Int32Array(rarities.length).fill(-1);
    for (const sample of this.#vectors.keys()) {
      for (let at = this.read(sample) - 1; at >= 0; at--) {
        if (lastSeenIn[indexes[at]] !== sample) occurrences[indexes[at]]++;
        lastSeenIn[indexes[at]] = sample;
      }
    }
    for (const index of rarities.keys()) rarities[index] = rarityOf(occurrences[index], this.#vectors.length);
    for (const vector of this.#vectors) {
      let squares = 0;
      for (const { start, end } of vector.runs)
        for (let at = start; at < end; at++) squares += (runs.weights[at] * rarities[runs.indexes[at]]) ** 2;
      vector.scale = 1 / Math.sqrt(squares);
    }
  }

  /** Puts a sample into `indexes` and `amounts`, and gives the number of its features. */
  read(sample: number): number {
    const { runs, end: last, scale } = this.#vectors[sample];
    const { indexes, amounts, rarities } = this;
    const { indexes: numbers, weights } = this.#runs;
    let count = 0;
    for (const { start, end } of runs) {
      for (let at = start; at < end; at++) {
        indexes[count] = numbers[at];
        amounts[count++] = weights[at] * rarities[numbers[at]] * scale;
      }
    }
    for (let at = runs[runs.length - 1].end; at < last; at++) {
      indexes[count] = numbers[at];
      amounts[count++] = weights[at];
    }
    return count;
  }
}
