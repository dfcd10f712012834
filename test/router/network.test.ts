// The networks' cached way of scoring agrees with the plain forward pass that training uses.
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { hashCue } from "../../src/router/classifier/features.ts";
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

test("a cue's parts hash as their joined text does", () => {
  expect([hashCue("lead", "own"), hashCue("do.send", "with", "mail")]).toEqual([
    hashCue("lead own"),
    hashCue("do.send with mail"),
  ]);
});
