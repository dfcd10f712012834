// The classifiers' fast ways of scoring agree with the plain ones, such as the forward pass that training uses.
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { hashCue } from "../../src/router/classifier/features.ts";
import { logOdds } from "../../src/router/classifier/probability.ts";
import { Activations, visitSequence } from "../../src/router/network/activations.ts";
import { Ensemble } from "../../src/router/network/ensemble.ts";
import { DENSE, NETWORK_BYTES, type Sequence, UNIT, WIDTH } from "../../src/router/network/layout.ts";
import { root } from "../support.ts";

const saved = readFileSync(`${root}/assets/router/networks.bin`);

function plainScores(start: number, sequence: Sequence) {
  const dense = new Float32Array(new Uint8Array(saved.subarray(start, start + 4 * DENSE)).buffer);
  const values = new Activations();
  const slots = values.clear(sequence);
  visitSequence(sequence, (slot, embedding, weight) => {
    for (let at = 0; at < WIDTH; at++)
      slots[slot * WIDTH + at] += weight * UNIT * saved.readInt8(start + 4 * DENSE + embedding + at);
  });
  values.pool(dense, sequence);
  return values.score(dense);
}

test("an ensemble gives the sum of its networks' plain scores", () => {
  const ensemble = new Ensemble(saved);
  const hashes = (maxLength: number) =>
    fc.array(
      fc.nat(40).map((n) => hashCue(String(n))),
      { maxLength },
    );
  const word = fc.oneof(
    fc.constantFrom("stop", "delete", "the"),
    fc.string({ minLength: 1, maxLength: 80, size: "max" }),
  );
  const tokens = fc.array(fc.record({ word, marks: hashes(8) }));
  fc.assert(
    fc.property(tokens, hashes(10), fc.nat(), (tokens, cues, place) => {
      const sequence = { tokens, cues, lastClause: place % (tokens.length || 1) };
      const [first, second] = [plainScores(0, sequence), plainScores(NETWORK_BYTES, sequence)];
      for (const [at, score] of ensemble.score(sequence).entries())
        expect(score).toBeCloseTo(first[at] + second[at], 3);
    }),
    { seed: 1 },
  );
});

test("scores do not depend on which words are cached", () => {
  const ensemble = new Ensemble(saved);
  const scoresOf = (text: number) => {
    const tokens = Array.from({ length: 50 }, (_, at) => ({ word: `w${at % 5 ? 50 * text + at : at}`, marks: [] }));
    return [...ensemble.score({ tokens, cues: [], lastClause: 0 })];
  };
  const texts = Array.from({ length: 120 }, (_, text) => text);
  expect(texts.map(scoresOf)).toEqual(texts.toReversed().map(scoresOf).reverse());
});

test("log-odds are right to eight digits", () => {
  const scores = fc.array(fc.double({ min: -60, max: 60, noNaN: true }), { minLength: 2, maxLength: 200, size: "max" });
  fc.assert(
    fc.property(scores, ([first, ...others]) => {
      const exact = first - Math.log(others.reduce((sum, score) => sum + Math.exp(score), 0));
      expect(logOdds(Float64Array.of(first, ...others), 0)).toBeCloseTo(exact, 8);
    }),
    { seed: 1 },
  );
});

test("a cue's parts hash as their joined text does", () => {
  expect([hashCue("lead", "own"), hashCue("do.send", "with", "mail")]).toEqual([
    hashCue("lead own"),
    hashCue("do.send with mail"),
  ]);
});
