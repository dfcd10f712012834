// A network's forward pass as training runs it. It keeps each layer's values, and caches nothing, since the weights change.
import { visitWord } from "../classifier/features.ts";
import {
  cueWeight,
  EDGES,
  embeddingOf,
  FILTERS,
  HIDDEN,
  LAYERS,
  MARK_WEIGHT,
  OUTPUTS,
  POOLED,
  type Sequence,
  WIDTH,
  WINDOW,
} from "./layout.ts";

/** Slot 0 holds the cues, and the others the text's opening edge, its tokens and its closing edge. */
export function visitSequence(
  { tokens, cues }: Sequence,
  visit: (slot: number, embedding: number, weight: number) => void,
): void {
  let slot = 0;
  const add = (feature: number, weight: number) => visit(slot, embeddingOf(feature), weight);
  for (const cue of cues) add(cue, cueWeight(cues));
  slot++;
  add(EDGES.opening, 1);
  for (const { word, marks } of tokens) {
    slot++;
    visitWord(word, add);
    for (const mark of marks) add(mark, MARK_WEIGHT);
  }
  slot++;
  add(EDGES.closing, 1);
}

/** One row of a layer, applied to `length` inputs. The length is a multiple of four. */
function neuron(dense: Float32Array, row: number, inputs: Float32Array, start: number, length: number): number {
  let even = dense[row + length];
  let odd = 0;
  for (let at = 0; at < length; at += 4) {
    even += dense[row + at] * inputs[start + at] + dense[row + at + 2] * inputs[start + at + 2];
    odd += dense[row + at + 1] * inputs[start + at + 1] + dense[row + at + 3] * inputs[start + at + 3];
  }
  return even + odd;
}

/** The values of each layer for one text. Training reads them to send the error back. */
export class Activations {
  slots = new Float32Array(0);
  readonly pooled = new Float32Array(POOLED);
  /** Where in `slots` the window of each maximum starts. */
  readonly winners = new Int32Array(2 * FILTERS);
  readonly hidden = new Float32Array(HIDDEN);
  readonly scores = new Float64Array(OUTPUTS);

  clear({ tokens }: Sequence): Float32Array {
    const length = (tokens.length + 3) * WIDTH;
    if (this.slots.length < length) this.slots = new Float32Array(2 * length);
    return this.slots.fill(0, 0, length);
  }

  pool(dense: Float32Array, { tokens, lastClause }: Sequence): void {
    const { slots, pooled, winners } = this;
    pooled.fill(0).set(slots.subarray(0, WIDTH), 2 * FILTERS);
    for (let token = 0; token < tokens.length; token++) {
      const start = (token + 1) * WIDTH;
      const end = token < lastClause ? FILTERS : 2 * FILTERS;
      for (let filter = 0; filter < FILTERS; filter++) {
        const match = neuron(dense, LAYERS.filters + filter * (WINDOW + 1), slots, start, WINDOW);
        for (let at = filter; at < end; at += FILTERS) {
          if (match <= pooled[at]) continue;
          pooled[at] = match;
          winners[at] = start;
        }
      }
    }
  }

  score(dense: Float32Array): Float64Array {
    const { pooled, hidden, scores } = this;
    for (let at = 0; at < HIDDEN; at++)
      hidden[at] = Math.max(0, neuron(dense, LAYERS.hidden + at * (POOLED + 1), pooled, 0, POOLED));
    for (let at = 0; at < OUTPUTS; at++)
      scores[at] = neuron(dense, LAYERS.output + at * (HIDDEN + 1), hidden, 0, HIDDEN);
    return scores;
  }
}
