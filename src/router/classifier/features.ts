// What the classifier sees of a text: its words, their parts and their pairs, each as a 32-bit hash with a weight.

export interface Sample {
  words: readonly string[];
  /** Features that the caller found in the text, each from `hashCue`. Unlike words, they keep their weight in a long text. */
  cues?: readonly number[];
}

export type Visit = (feature: number, weight: number) => void;

/** A word's hashes: whole, and cut short so that a pair matches whatever the endings. */
export interface HashedWord {
  whole: number;
  stem: number;
}

const WEIGHTS = { word: 0.7, opening: 1, letters: 0.3, neighbours: 0.5, pair: 0.25, cue: 0.22 };
const SEEDS = { word: 0x811c9dc5, opening: 0x1b873593, letters: 0x2c1b3c6d, stem: 0x297a2d39, cue: 0x5bd1e995 };
const PAIR_REACH = 8;
const MAX_WORD_LENGTH = 64;
const USUAL_CUES = 30;
const EDGE = 1;
const SPACE = 0x20;

const step = (hash: number, code: number) => Math.imul(hash ^ code, 0x01000193);

function hashOf(seed: number, text: string, length = text.length): number {
  let hash = seed | 0;
  for (let at = 0; at < length && at < text.length; at++) hash = step(hash, text.charCodeAt(at));
  return hash;
}

function join(first: number, second: number): number {
  const mixed = Math.imul(first ^ (first >>> 15), 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 13) ^ second, 0xc2b2ae35);
}

export function hashWord(word: string): HashedWord {
  return { whole: hashOf(SEEDS.word, word), stem: hashOf(SEEDS.stem, word, 5) };
}

/** The word, its opening and each run of two to four letters, which carry over to typos and compounds. */
export function visitWord(word: string, visit: Visit): void {
  visit(hashOf(SEEDS.word, word), WEIGHTS.word);
  visit(hashOf(SEEDS.opening, word.replace(/\d/g, "0"), 4), WEIGHTS.opening);
  const padded = ` ${word.slice(0, MAX_WORD_LENGTH)} `;
  const weight = WEIGHTS.letters * Math.sqrt(5 / (padded.length - 2));
  for (let start = 0; start < padded.length - 1; start++) {
    let hash = step(SEEDS.letters, padded.charCodeAt(start));
    for (let at = start + 1; at < start + 4 && at < padded.length; at++) {
      hash = step(hash, padded.charCodeAt(at));
      visit(hash, weight);
    }
  }
}

/** Neighbours in their order, the text's edges included, and nearby words in either order. */
export function visitPairs(words: readonly HashedWord[], visit: Visit): void {
  let previous = EDGE;
  for (let at = 0; at < words.length; at++) {
    const { whole, stem } = words[at];
    visit(join(previous, whole), WEIGHTS.neighbours);
    previous = whole;
    for (let before = Math.max(0, at - PAIR_REACH); before < at; before++) {
      const other = words[before].stem;
      visit(other < stem ? join(other, stem) : join(stem, other), WEIGHTS.pair);
    }
  }
  visit(join(previous, EDGE), WEIGHTS.neighbours);
}

/** The hash of up to three parts with spaces between them. It is computed without joining them, which takes far longer. */
export function hashCue(first: string, second?: string, third?: string): number {
  let hash = hashOf(SEEDS.cue, first);
  if (second !== undefined) hash = hashOf(step(hash, SPACE), second);
  return third === undefined ? hash : hashOf(step(hash, SPACE), third);
}

export function visitCues(cues: readonly number[], visit: Visit): void {
  const weight = WEIGHTS.cue * Math.min(1, Math.sqrt(USUAL_CUES / cues.length));
  for (const cue of cues) visit(cue, weight);
}

/** Inverse document frequency, in sixteenths so that it fits a byte. */
export function rarityOf(occurrences: number, samples: number): number {
  return Math.min(255, Math.round(16 * (Math.log((samples + 1) / (occurrences + 1)) + 1)));
}
