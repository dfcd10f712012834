// The inputs and the shape of a small convolutional network over a text's words. Each filter keeps its strongest match, in
// the whole text and in the last clause, so a short request counts as much after a long preamble as it does alone.
import { bucketOf } from "../classifier/classifier.ts";
import { hashCue } from "../classifier/features.ts";

export interface Token {
  word: string;
  /** What the caller knows of the word, such as its classes, each from `hashCue`. */
  marks: readonly number[];
}

export interface Sequence {
  tokens: readonly Token[];
  /** The index of the last clause's first token. */
  lastClause: number;
  /** What the caller knows of the whole text, each from `hashCue`. */
  cues: readonly number[];
}

/** Features share the rows of the embedding table by their hashes. */
export const ROWS = 1 << 15;
export const WIDTH = 24;
/** A filter reads three words. */
export const WINDOW = 3 * WIDTH;
export const FILTERS = 64;
/** The hidden layer reads each filter's two maxima, and the embedding of the cues. */
export const POOLED = 2 * FILTERS + WIDTH;
export const HIDDEN = 48;
export const OUTPUTS = 8;
/** An embedding is stored as a byte, in steps of this size. */
export const UNIT = 1 / 96;
export const MARK_WEIGHT = 0.7;

/** Each row of a layer's matrix ends in its bias. */
export const LAYERS = {
  filters: 0,
  hidden: FILTERS * (WINDOW + 1),
  output: FILTERS * (WINDOW + 1) + HIDDEN * (POOLED + 1),
};
export const DENSE = LAYERS.output + OUTPUTS * (HIDDEN + 1);
export const NETWORK_BYTES = 4 * DENSE + ROWS * WIDTH;

/** The features that stand before a text's first word and after its last. */
export const EDGES = { opening: hashCue("opening edge"), closing: hashCue("closing edge") };

/** Where a feature's embedding starts in the table. */
export const embeddingOf = (feature: number): number => bucketOf(feature, ROWS) * WIDTH;

export const cueWeight = (cues: readonly number[]): number => 1 / Math.sqrt(cues.length);
