// Scores a text with trained networks, and adds their scores. A filter's match is linear in the words and marks of its
// window, so what each word or mark contributes is computed once and cached, and a known one then costs only additions.
import { wordCache } from "../cache.ts";
import { addFour } from "../classifier/classifier.ts";
import { type Visit, visitWord } from "../classifier/features.ts";
import {
  cueWeight,
  DENSE,
  EDGES,
  embeddingOf,
  FILTERS,
  HIDDEN,
  LAYERS,
  MARK_WEIGHT,
  NETWORK_BYTES,
  OUTPUTS,
  POOLED,
  ROWS,
  type Sequence,
  UNIT,
  WIDTH,
  WINDOW,
} from "./layout.ts";
import { type Matrix, multiply } from "./multiply.ts";

/** A word's contribution takes 768 bytes for each network. */
const MAX_CACHED_WORDS = 4_000;

/** Three rows, each with the filters of all networks: for the window before a token, its own, and the one after it. */
type Contribution = Float32Array;

interface Network {
  embeddings: Int8Array;
  /** The filters' weights for a window's last, middle and first token, which is the order of a contribution's rows. */
  filters: Matrix[];
  hidden: Matrix;
  output: Matrix;
}

/** `saved` holds the layers as little-endian floats, and then the embeddings. */
function readNetwork(saved: Uint8Array): Network {
  const values = new Float64Array(new Float32Array(new Uint8Array(saved.subarray(0, 4 * DENSE)).buffer));
  const layer = (start: number, rows: number, columns: number, stride = columns): Matrix => ({
    values,
    start,
    stride,
    rows,
    columns,
  });
  return {
    embeddings: new Int8Array(saved.buffer, saved.byteOffset + 4 * DENSE, ROWS * WIDTH),
    filters: [2, 1, 0].map((place) => layer(LAYERS.filters + place * WIDTH, FILTERS, WIDTH, WINDOW + 1)),
    // A row ends in its bias, so the inputs of these two layers end in a 1.
    hidden: layer(LAYERS.hidden, HIDDEN, POOLED + 1),
    output: layer(LAYERS.output, OUTPUTS, HIDDEN + 1),
  };
}

export class Ensemble {
  readonly #networks: Network[];
  /** The number of filters in all networks. */
  readonly #width: number;
  /** The arrays of evicted words are used again. They lie outside the heap, where tens of megabytes await a collection. */
  readonly #spares: Contribution[] = [];
  readonly #ofWord = wordCache(
    MAX_CACHED_WORDS,
    (word) => this.#contributionOf((visit) => visitWord(word, visit)),
    (_, contribution) => this.#spares.push(contribution),
  );
  /** There are only about a hundred marks, so this needs no bound. */
  readonly #marks = new Map<number, Contribution>();
  readonly #opening: Contribution;
  readonly #closing: Contribution;
  readonly #blank: Contribution;
  /** Row `n + 2` holds each filter's match, less its bias, for the window around token `n`. */
  #matches = new Float64Array(0);
  readonly #embedding = new Float64Array(WIDTH);
  readonly #products: Float64Array;
  readonly #pooled = new Float64Array(POOLED + 1).fill(1);
  readonly #hidden = new Float64Array(HIDDEN + 1).fill(1);
  readonly #scores = new Float64Array(OUTPUTS);

  /** `saved` holds one network after another. */
  constructor(saved: Uint8Array) {
    const length = saved.length / NETWORK_BYTES;
    this.#networks = Array.from({ length }, (_, at) => readNetwork(saved.subarray(at * NETWORK_BYTES)));
    this.#width = length * FILTERS;
    this.#products = new Float64Array(3 * this.#width);
    this.#blank = new Float32Array(3 * this.#width);
    this.#opening = this.#contributionOf((visit) => visit(EDGES.opening, 1));
    this.#closing = this.#contributionOf((visit) => visit(EDGES.closing, 1));
  }

  /** One score for each output, valid until the next call. */
  score(sequence: Sequence): Float64Array {
    const [pooled, hidden, products] = [this.#pooled, this.#hidden, this.#products];
    const scores = this.#scores.fill(0);
    this.#convolve(sequence);
    const rows = sequence.cues.map(embeddingOf);
    const weights = rows.map(() => cueWeight(sequence.cues));
    this.#networks.forEach((network, index) => {
      this.#pool(sequence, index);
      pooled.set(this.#embed(network, rows, weights), 2 * FILTERS);
      multiply(network.hidden, pooled, hidden);
      for (let at = 0; at < HIDDEN; at++) hidden[at] = larger(hidden[at], 0);
      multiply(network.output, hidden, products);
      for (let at = 0; at < OUTPUTS; at++) scores[at] += products[at];
    });
    return scores;
  }

  /** The weighted sum of some rows of the embedding table, valid until the next call. */
  #embed({ embeddings }: Network, rows: number[], weights: number[]): Float64Array {
    const sum = this.#embedding;
    // Four columns at a time, so that the sums stay in registers.
    for (let column = 0; column < WIDTH; column += 4) {
      let a = 0;
      let b = 0;
      let c = 0;
      let d = 0;
      for (let next = 0; next < rows.length; next++) {
        const at = rows[next] + column;
        const weight = weights[next];
        a += weight * embeddings[at];
        b += weight * embeddings[at + 1];
        c += weight * embeddings[at + 2];
        d += weight * embeddings[at + 3];
      }
      sum[column] = a * UNIT;
      sum[column + 1] = b * UNIT;
      sum[column + 2] = c * UNIT;
      sum[column + 3] = d * UNIT;
    }
    return sum;
  }

  #contributionOf(visitFeatures: (visit: Visit) => void): Contribution {
    const rows: number[] = [];
    const weights: number[] = [];
    visitFeatures((feature, weight) => {
      rows.push(embeddingOf(feature));
      weights.push(weight);
    });
    this.#networks.forEach((network, index) => {
      const embedding = this.#embed(network, rows, weights);
      for (let row = 0; row < 3; row++)
        multiply(network.filters[row], embedding, this.#products, row * this.#width + index * FILTERS);
    });
    const contribution = this.#spares.pop() ?? new Float32Array(this.#products.length);
    contribution.set(this.#products);
    return contribution;
  }

  #ofMark(marks: readonly number[], at: number): Contribution {
    if (at >= marks.length) return this.#blank;
    return this.#marks.get(marks[at]) ?? this.#addMark(marks[at]);
  }

  #addMark(mark: number): Contribution {
    const contribution = this.#contributionOf((visit) => visit(mark, MARK_WEIGHT));
    this.#marks.set(mark, contribution);
    return contribution;
  }

  #convolve({ tokens }: Sequence): void {
    const width = this.#width;
    const length = (tokens.length + 4) * width;
    if (this.#matches.length < length) this.#matches = new Float64Array(2 * length);
    const matches = this.#matches.fill(0, 0, length);
    matches.set(this.#opening);
    let start = width;
    for (const { word, marks } of tokens) {
      let first = this.#ofWord(word);
      for (let at = 0; at === 0 || at < marks.length; at += 3) {
        addFour(
          matches,
          start,
          first,
          this.#ofMark(marks, at),
          this.#ofMark(marks, at + 1),
          this.#ofMark(marks, at + 2),
        );
        first = this.#blank;
      }
      start += width;
    }
    const closing = this.#closing;
    for (let at = 0; at < width; at++) matches[start + at] += closing[at];
  }

  /** Finds each filter's strongest match in one network, in the whole text and in the last clause. */
  #pool({ tokens, lastClause }: Sequence, index: number): void {
    const matches = this.#matches;
    const pooled = this.#pooled;
    const width = this.#width;
    const { values, stride } = this.#networks[index].filters[0];
    const first = 2 * width + index * FILTERS;
    for (let filter = 0; filter < FILTERS; filter++) {
      const bias = values[LAYERS.filters + filter * stride + WINDOW];
      let strongest = -bias;
      let token = tokens.length - 1;
      for (; token >= lastClause; token--) strongest = larger(strongest, matches[first + token * width + filter]);
      pooled[FILTERS + filter] = strongest + bias;
      for (; token >= 0; token--) strongest = larger(strongest, matches[first + token * width + filter]);
      pooled[filter] = strongest + bias;
    }
  }
}

/** `Math.max` branches, and the processor cannot predict which of two matches is stronger. */
const larger = (a: number, b: number): number => (a + b + Math.abs(a - b)) * 0.5;
