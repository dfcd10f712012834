// Generated code answers only under limits that the closures would have kept to.
import { expect, test } from "vitest";
import { document, table } from "../agents/models.ts";
import { bothWays } from "./support.ts";

const upTo = (count) => [...Array(count).keys()];
const long = (at) => `"${`${at}`.padEnd(190, "x")}"`;
const rules = (count, output) => upTo(count).map((at) => [`< ${at + 5}`, output(at)]);
const wide = Array(300).fill("x");
const text = "a".repeat(100_000);
const types = [
  { name: "tNumbers", type_ref: "number", is_collection: true },
  { name: "tRows", type_ref: "tNumbers", is_collection: true },
  { name: "tPoint", components: [{ name: "a", type_ref: "number" }] },
  { name: "tText", type_ref: "string", allowed_values: '!= "a"' },
];

function comparerOf(logic, type?) {
  const source = document({ D: logic }, { inputs: ["x"], types });
  source.input_data[0].variable = { name: "x", type_ref: type };
  return bothWays(source).compare;
}

test.each([
  ["fields that the type lacks", "x.a", { a: 1, ...upTo(3000) }, "tPoint"],
  ["a constant list", `if x > 0 then [${upTo(2000)}] else []`, 1],
  ["a constant list of texts", `if x > 0 then [${upTo(200).map(long)}] else []`, 1],
  ["a constant list in a context", `if x > 0 then {a: [${upTo(2000)}]} else null`, 1],
  ["a list that is given often", `{a: for i in 1..x return i, ${upTo(40).map((at) => `b${at}: a`)}}`, 300],
  ["a written list that is given often", `{a: [${wide}], r: for i in 1..x return a}`, 100],
  ["long texts that are compared", "count(for i in 1..100 return x.a = x.b)", { a: text, b: text }],
  ["a few hits", table("COLLECT", ["x"], rules(16, long)), 1],
  ["many hits", table("COLLECT", ["x"], rules(300, long)), 1],
  ["a sum of hits", table("C+", ["x"], rules(300, String)), 1],
  ["a sum", "sum(for i in 1..x return i)", 2000],
  ["plain data", "x.a", { a: 1, b: upTo(500).map((at) => ({ [`k${at}`]: at })) }],
  ["a long text with allowed values", "x = null", "b".repeat(30_000), "tText"],
])("%s", (_, logic, x, type?) => {
  const compare = comparerOf(logic, type);
  expect(compare({ x })).toMatchObject({ diagnostics: [], isGenerated: true });
  for (let limit = 1000; limit < 1_000_000; limit *= 2)
    for (const name of ["steps", "listLength", "stringLength"]) compare({ x }, { limits: { [name]: limit } });
});

test.each([
  ["a written list", `{a: [${wide}], r: for i in 1..1000 return a, n: count(r)}.n`, 1],
  ["an input's list", "{r: for i in 1..100, row in x return row, n: count(r)}.n", [upTo(2000), upTo(2000)], "tRows"],
])("copies of %s that the closures would share are paid for", (_, logic, x, type?) => {
  const compare = comparerOf(logic, type);
  expect(compare({ x }).isGenerated).toBe(true);
  expect(compare({ x }, { limits: { steps: 4_000_000 } })).toMatchObject({ diagnostics: [], isGenerated: false });
});

const nested = (levels) => upTo(levels).reduce((inner) => [inner], 1);
const countdown = "sort([1, 2], function(p, q) {f: function(n) n = 0 or f(n - 1), r: f(a)}.r)";

test.each([
  ["the result", "{a: {b: [[{c: x}]]}}", nested],
  ["lists that are built for the caller", "{a: for i in [1] return {b: for j in [1] return [x]}}", nested],
  ["calls", `{g: function(a) ${countdown}, h: function(a) g(a), r: h(x)}.r`, (levels) => levels],
])("the depth of %s counts", (_, logic, inputOf) => {
  const compare = comparerOf(logic);
  const results = upTo(20).map((at) => compare({ x: inputOf(85 + at) }, { limits: { depth: 100 } }));
  expect([results[0].isGenerated, results[19].diagnostics[0].code]).toEqual([true, "limit-exceeded"]);
});
