// The merge that carries an editor's changes over to the model.
import fc from "fast-check";
import { expect, test } from "vitest";
import { merge } from "../../web/src/editor/merge.ts";

const part = fc.record({
  id: fc.constantFrom(..."abcdef"),
  text: fc.constantFrom("x", "y"),
  when: fc.array(fc.constantFrom("-", "1"), { maxLength: 3 }),
});
const parts = fc.uniqueArray(part, { selector: ({ id }) => id, maxLength: 6 });
const seed = { seed: 9, numRuns: 500 };

test("where the editor loses nothing, the merge gives what it wrote", () => {
  fc.assert(
    fc.property(
      parts,
      parts,
      (before, after) =>
        void expect(merge({ parts: before }, { parts: before }, { parts: after })).toEqual({ parts: after }),
    ),
    seed,
  );
});

test("what the editor never saw is kept, on every part that it keeps", () => {
  const marked = (each: { id: string }) => ({ ...each, comments: [`on ${each.id}`] });
  fc.assert(
    fc.property(parts, parts, (before, after) => {
      const merged = merge([{ id: "unseen" }, ...before.map(marked)], before, after);
      expect(merged).toEqual([
        { id: "unseen" },
        ...after.map((each) => (before.some(({ id }) => id === each.id) ? marked(each) : each)),
      ]);
    }),
    seed,
  );
});

test("logic of another kind takes nothing over from the old", () => {
  const [table, literal] = [
    { kind: "decisionTable", rules: [] },
    { kind: "literalExpression", text: "1" },
  ];
  expect(merge({ ...table, rules: [{ when: [] }], comments: ["old"] }, table, literal)).toEqual(literal);
});
