import fc from "fast-check";
import { expect, test } from "vitest";
import { Decimal } from "../values/number.ts";
import { joinedLength, joinJson, parseJson, parseSplitJson, splitJson, stringifyJson } from "./json.ts";

const DIGITS = "0.12345678901234567890123";
const large = fc.oneof(
  fc.array(fc.jsonValue({ maxDepth: 1 }), { minLength: 40, maxLength: 50 }),
  fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 1 }), { minKeys: 40, maxKeys: 50 }),
);

test("a value that stands in several places is written once, and reads back as plain JSON does", () => {
  fc.assert(
    fc.property(large, fc.jsonValue({ maxDepth: 2 }), (shared, other) => {
      const holding = (number) => [{ shared, other, number }, Object.fromEntries([["__proto__", shared]]), [shared]];
      const value = holding(new Decimal(DIGITS));
      const expected = JSON.stringify(holding(DIGITS)).replace(`"${DIGITS}"`, DIGITS);
      const split = splitJson(value);
      expect(joinJson(split)).toBe(expected);
      expect(joinedLength(split)).toBe(expected.length);
      expect(split.parts.length).toBeGreaterThan(1);
      expect(stringifyJson(parseSplitJson(split))).toBe(stringifyJson(parseJson(expected)));
      expect(stringifyJson(holding(1), 2)).toBe(JSON.stringify(holding(1), null, 2));
    }),
    { seed: 1, numRuns: 50 },
  );
});

test("the places of a repeated value share it when it is read", () => {
  const lines = Array.from({ length: 100 }, (_, price) => ({ price }));
  const [first, second] = parseSplitJson(splitJson([{ lines }, { lines }]));
  expect(first.lines).toEqual(lines);
  expect(second.lines).toBe(first.lines);
});
