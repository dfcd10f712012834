// Fits a classifier's weights: a softmax with a margin and dropout, by seeded stochastic gradient descent.
import { bucketOf, type Weights } from "./classifier.ts";
import { hashWord, rarityOf, type Sample, visitCues, visitPairs, visitWord } from "./features.ts";
import { softmax } from "./probability.ts";

export interface LabelledSample extends Sample {
  label: number;
}

export interface Schedule {
  passes?: number;
  rate?: number;
  /** Called after each pass with the share of the work that is done. */
  onProgress?: (done: number) => void;
}

interface Vector {
  label: number;
  indexes: Int32Array;
  amounts: Float32Array;
}

/** The right label must win by this much before a sample stops teaching. */
const MARGIN = 3.5;
/** A label with a smaller error is left alone, which keeps the weights sparse and the passes short. */
const LEAST_ERROR = 0.03;
const SLIGHT_WEIGHT = 0.15;

export function trainWeights(samples: readonly LabelledSample[], labels: string[], schedule: Schedule = {}): Weights {
  const { vectors, features, rarities } = vectorise(samples);
  const rows = descend(vectors, features.length, labels.length, schedule);
  let largest = 0;
  for (const row of rows) for (let at = 1; at < row.length; at += 2) largest = Math.max(largest, Math.abs(row[at]));
  const unit = largest / 127 || 1;

  const unseenRarity = rarityOf(1, samples.length);
  // A feature of one sample that learnt next to nothing is as good as unseen, and most features are such.
  const matters = (index: number) =>
    rarities[index] !== unseenRarity ||
    rows[index].some((value, at) => at % 2 === 1 && Math.abs(value) >= SLIGHT_WEIGHT);
  const kept = [...rows.keys()].filter(matters);
  const bucketCount = 2 ** Math.max(1, 31 - Math.clz32(kept.length));
  const bucket = (index: number) => bucketOf(features[index], bucketCount);
  kept.sort((a, b) => bucket(a) - bucket(b));

  const buckets = new Uint32Array(bucketCount + 1);
  const [starts, targets, values]: number[][] = [[0], [], []];
  for (const index of kept) {
    buckets[bucket(index) + 1]++;
    for (let at = 0; at < rows[index].length; at += 2) {
      const value = Math.round(rows[index][at + 1] / unit);
      if (value === 0) continue;
      targets.push(rows[index][at]);
      values.push(value);
    }
    starts.push(values.length);
  }
  for (let at = 1; at <= bucketCount; at++) buckets[at] += buckets[at - 1];
  return {
    labels,
    unit,
    unseenRarity,
    buckets,
    features: Int32Array.from(kept, (index) => features[index]),
    rarities: Uint8Array.from(kept, (index) => rarities[index]),
    starts: Uint32Array.from(starts),
    targets: Uint16Array.from(targets),
    values: Int8Array.from(values),
  };
}

/** Numbers the features, and weighs each sample's as `Classifier.score` does. */
function vectorise(samples: readonly LabelledSample[]) {
  const indexOf = new Map<number, number>();
  const occurrences: number[] = [];
  const lastSeenIn: number[] = [];
  const vectors = samples.map(({ words, cues, label }, sample) => {
    const indexes: number[] = [];
    const amounts: number[] = [];
    const visit = (feature: number, weight: number) => {
      let index = indexOf.get(feature);
      if (index === undefined) {
        index = occurrences.push(0) - 1;
        lastSeenIn.push(-1);
        indexOf.set(feature, index);
      }
      if (lastSeenIn[index] !== sample) occurrences[index]++;
      lastSeenIn[index] = sample;
      indexes.push(index);
      amounts.push(weight);
    };
    for (const word of words) visitWord(word, visit);
    visitPairs(words.map(hashWord), visit);
    const firstCue = indexes.length;
    if (cues) visitCues(cues, visit);
    return { label, indexes: Int32Array.from(indexes), amounts: Float32Array.from(amounts), firstCue };
  });

  const rarities = Uint8Array.from(occurrences, (count) => rarityOf(count, samples.length));
  for (const { indexes, amounts, firstCue } of vectors) {
    let squares = 0;
    for (let at = 0; at < firstCue; at++) {
      amounts[at] *= rarities[indexes[at]];
      squares += amounts[at] * amounts[at];
    }
    for (let at = 0; at < firstCue; at++) amounts[at] /= Math.sqrt(squares);
  }
  return { vectors, features: Int32Array.from(indexOf.keys()), rarities };
}

/** Gives each feature's weights as a flat list: a label, its weight, the next label, and so on. */
function descend(vectors: Vector[], featureCount: number, labelCount: number, schedule: Schedule): number[][] {
  // A small set needs more passes to take enough steps.
  const { passes = Math.min(60, Math.max(10, Math.ceil(20_000 / vectors.length))), rate = 3, onProgress } = schedule;
  const rows = Array.from({ length: featureCount }, (): number[] => []);
  const errors = new Float64Array(labelCount);
  const places = new Int32Array(labelCount);
  const kept: number[] = [];
  const wrong: number[] = [];
  let state = 1;
  const random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return (state >>> 0) / 2 ** 32;
  };

  function learn({ label, indexes, amounts }: Vector, stride: number): void {
    let keptCount = 0;
    errors.fill(0);
    for (let at = 0; at < indexes.length; at++) {
      // Half of the features sit each step out, so that no answer rests on a few of them.
      if (random() < 0.5) continue;
      kept[keptCount++] = at;
      const row = rows[indexes[at]];
      const amount = 2 * amounts[at];
      for (let place = 0; place < row.length; place += 2) errors[row[place] | 0] += row[place + 1] * amount;
    }
    errors[label] -= MARGIN;
    softmax(errors)[label] -= 1;
    let wrongCount = 0;
    for (let each = 0; each < labelCount; each++) if (Math.abs(errors[each]) > LEAST_ERROR) wrong[wrongCount++] = each;

    for (let next = 0; wrongCount > 0 && next < keptCount; next++) {
      const row = rows[indexes[kept[next]]];
      const amount = -2 * amounts[kept[next]] * stride;
      for (let place = 0; place < row.length; place += 2) places[row[place] | 0] = place;
      for (let at = 0; at < wrongCount; at++) {
        const each = wrong[at];
        const place = places[each];
        if (place < row.length && row[place] === each) row[place + 1] += amount * errors[each];
        else row.push(each, amount * errors[each]);
      }
    }
  }

  for (let pass = 0; pass < passes; pass++) {
    for (let at = vectors.length - 1; at > 0; at--) {
      const other = Math.floor(random() * (at + 1));
      [vectors[at], vectors[other]] = [vectors[other], vectors[at]];
    }
    for (let at = 0; at < vectors.length; at++) learn(vectors[at], rate * (1 - (pass + at / vectors.length) / passes));
    onProgress?.((pass + 1) / passes);
  }
  return rows;
}
