// Fits a network's weights by seeded stochastic gradient descent, with dropout of features and of filters.
import { seededRandom } from "../classifier/random.ts";
import { Activations, visitSequence } from "./activations.ts";
import { DENSE, FILTERS, HIDDEN, LAYERS, OUTPUTS, POOLED, ROWS, type Sequence, UNIT, WIDTH, WINDOW } from "./layout.ts";

const RATES = { dense: 0.012, embeddings: 0.06 };
/** The chances that a step omits a feature, a whole word, all cues, and an input of the hidden layer. */
const DROPOUT = { feature: 0.25, word: 0.04, cues: 0.3, pooled: 0.2 };
/** A sample with a smaller error teaches too little to be worth the step. */
const MIN_ERROR = 0.004;

export class NetworkTrainer {
  readonly #random: () => number;
  readonly #dense: Float32Array;
  readonly #embeddings: Float32Array;
  readonly #values = new Activations();
  /** The gradient of the loss by each value of `#values`. */
  readonly #errors = new Activations();

  constructor(seed: number) {
    const random = seededRandom(seed);
    this.#random = random;
    this.#dense = Float32Array.from({ length: DENSE }, () => (random() - 0.5) * 0.35);
    this.#embeddings = Float32Array.from({ length: ROWS * WIDTH }, () => (random() - 0.5) * 0.04);
  }

  /** `toErrors` replaces the scores by the loss's gradient. `pace` falls from 1 to 0 over the training. */
  learn(sequence: Sequence, toErrors: (scores: Float64Array) => void, pace: number): void {
    const [random, dense, embeddings, values] = [this.#random, this.#dense, this.#embeddings, this.#values];
    const slots = values.clear(sequence);
    const kept: number[] = [];
    let [current, omitted] = [-1, false];
    visitSequence(sequence, (slot, embedding, weight) => {
      if (slot !== current) omitted = random() < (slot === 0 ? DROPOUT.cues : DROPOUT.word);
      current = slot;
      if (omitted || random() < DROPOUT.feature) return;
      const amount = weight / (1 - DROPOUT.feature);
      kept.push(slot * WIDTH, embedding, amount);
      for (let at = 0; at < WIDTH; at++) slots[slot * WIDTH + at] += amount * embeddings[embedding + at];
    });
    values.pool(dense, sequence);
    for (let at = 0; at < 2 * FILTERS; at++)
      values.pooled[at] *= random() < DROPOUT.pooled ? 0 : 1 / (1 - DROPOUT.pooled);
    toErrors(values.score(dense));
    if (values.scores.every((error) => Math.abs(error) < MIN_ERROR)) return;

    const errors = this.#sendBack(sequence, pace * RATES.dense);
    for (let next = 0; next < kept.length; next += 3) {
      const slot = kept[next] | 0;
      const row = kept[next + 1] | 0;
      const step = kept[next + 2] * pace * RATES.embeddings;
      for (let at = 0; at < WIDTH; at++) embeddings[row + at] -= step * errors[slot + at];
    }
  }

  /** Updates the layers from the last to the first, and gives the errors of the slots. */
  #sendBack(sequence: Sequence, rate: number): Float32Array {
    const [dense, values, errors] = [this.#dense, this.#values, this.#errors];
    function update(row: number, layer: "hidden" | "pooled" | "slots", start: number, length: number, error: number) {
      const inputs = values[layer];
      const inputErrors = errors[layer];
      for (let at = 0; at < length; at++) {
        inputErrors[start + at] += error * dense[row + at];
        dense[row + at] -= rate * error * inputs[start + at];
      }
      dense[row + length] -= rate * error;
    }
    errors.clear(sequence);
    errors.hidden.fill(0);
    errors.pooled.fill(0);
    for (let at = 0; at < OUTPUTS; at++)
      update(LAYERS.output + at * (HIDDEN + 1), "hidden", 0, HIDDEN, values.scores[at]);
    for (let at = 0; at < HIDDEN; at++)
      if (values.hidden[at] > 0) update(LAYERS.hidden + at * (POOLED + 1), "pooled", 0, POOLED, errors.hidden[at]);
    for (let at = 0; at < 2 * FILTERS; at++) {
      const row = LAYERS.filters + (at % FILTERS) * (WINDOW + 1);
      if (values.pooled[at] > 0) update(row, "slots", values.winners[at], WINDOW, errors.pooled[at]);
    }
    errors.slots.set(errors.pooled.subarray(2 * FILTERS));
    return errors.slots;
  }

  /** The bytes that `Ensemble` reads. */
  save(): Uint8Array {
    const bytes = Int8Array.from(this.#embeddings, (value) => Math.max(-127, Math.min(127, Math.round(value / UNIT))));
    return Buffer.concat([new Uint8Array(this.#dense.buffer), new Uint8Array(bytes.buffer)]);
  }
}
