// Loops keep what they do not change, and index what they search again and again. Neither may change an answer.
import fc from "fast-check";
import { expect, test } from "vitest";
import { compileFeel, evaluateFeel, hasErrors } from "../../src/index.ts";

test.each([
  ["for a in 1..2 return for b in 1..2 return sum([a, 10])", "[[11, 11], [12, 12]]"],
  ["for a in 1..2, b in 1..2 return max([a]) * 10 + max([b])", "[11, 12, 21, 22]"],
  ["for a in 1..2 return {c: a, r: for b in 1..2 return abs(c)}.r", "[[1, 1], [2, 2]]"],
  ["for a in 1..2 return (function() a)()", "[1, 2]"],
  ["for a in 1..3 return for b in 1..1 return abs(if a = 1 then 0 else 5)", "[[0], [5], [5]]"],
  ["for a in 1..3 return count(for b in partial return 1)", "[0, 1, 2]"],
  ["for a in 1..3 return [1, 2][item <= count(partial)]", "[[], [1], [1, 2]]"],
  ["for a in 1..2 return a in (abs(?) = 2)", "[false, true]"],
  ["{f: function(n) for a in 1..2 return abs(n), r: [f(1), f(2)]}.r", "[[1, 1], [2, 2]]"],
  ["{n: 1, r: [{k: 1}, {k: 2, n: 2}, {k: 3}, {k: 1}][abs(n) = k].k}.r", "[1, 2, 1]"],
  ["{n: 1, r: [{n: 2}, {}, {n: 3}][some a in [1] satisfies abs(n) > 1]}.r", "[{n: 2}, {n: 3}]"],
  ["{n: 1, r: [{n: 2}, {}, {n: 1}][(function() n)() = 1]}.r", "[{}, {n: 1}]"],
  ["{n: 0, r: [{}, {n: 1}, {}][count([{}, {n: 0}][n = 0]) = 1]}.r", "[{n: 1}]"],
  ["[{n: 1}, {n: 2}][count([1, 2, 3][item > n]) = 1]", "[{n: 2}]"],
])("%s is %s", (expression, expected) => {
  expect(evaluateFeel(expression).value).toEqual(evaluateFeel(expected).value);
});

test("a host's function is called at every turn, also through another function", () => {
  let calls = 0;
  const text = "{f: function() next(), r: for a in 1..2 return [abs(next()), f()]}.r";
  expect(evaluateFeel(text, {}, { functions: { next: () => ++calls } }).value.flat()).toEqual([1, 2, 3, 4]);
});

test("a fault is reported only if a turn reaches it, and then even after an empty list hid it", () => {
  const codes = (text) => evaluateFeel(text, { none: [] }).diagnostics.map(({ code }) => code);
  expect(codes("for a in 1..2 return if a > 2 then sum(none) else 0")).toEqual([]);
  expect(codes("for list in [[], [1]] return list[sum(none)]")).toEqual(["empty-list"]);
});

const values = [null, true, 1, 2, 10n ** 20n + 1n, "1", "a", new Date(0), [1], { a: 1 }];
const long = (item) => fc.array(item, { minLength: 64, maxLength: 80 });
const kinds = fc.subarray(values, { minLength: 1, maxLength: 3 }).map((some) => fc.constantFrom(...some));
const rowsOf = (value) => [
  fc.record({ a: value, n: fc.nat(3) }),
  fc.record({ a: value, n: fc.nat(3), x: value, item: value }, { requiredKeys: ["n"] }),
];

test.each([
  "x in list",
  "list contains(list, x)",
  "index of(list, x)",
  "rows[a = x].n",
  "rows[x = item.a and n > 1].n",
  "rows[n = x + 1].n",
])("%s at each of many turns is what it is alone", (text) => {
  const [looped, alone] = [compileFeel(`for x in xs return ${text}`), compileFeel(text)];
  const failed = ({ diagnostics }) => hasErrors(diagnostics);
  const data = kinds.chain((value) =>
    fc.record({ list: long(value), rows: fc.oneof(...rowsOf(value).map(long)), last: fc.shuffledSubarray(values) }),
  );
  fc.assert(
    fc.property(data, ({ list, rows, last }) => {
      const xs = [...list.slice(0, 24), ...last];
      const result = looped.evaluate({ list, rows, xs });
      const each = xs.map((x) => alone.evaluate({ list, rows, x }));
      expect(result.value).toEqual(each.some(failed) ? null : each.map(({ value }) => value));
      expect(failed(result)).toBe(each.some(failed));
    }),
    { seed: 20270102, numRuns: 60 },
  );
});
