// Generated code equals the closures on GoRules' graphs, whose switches leave decisions out.
import { expect, test } from "vitest";
import { expressionNode, graphOf } from "../../bench/graphs/corpus.js";
import { randomExpressionGraph, randomGraph, sampleInput } from "../../bench/graphs/vary.js";
import "../../src/zen.ts";
import { below, fuzz, grammar, pick, some } from "../fuzz/fuzz.ts";
import { bothWays, tally } from "./support.ts";

const counts = tally();

fuzz(
  "graphs with switches",
  100,
  () => JSON.stringify(randomGraph(() => below(2 ** 30) / 2 ** 30)),
  (source) => {
    const { compare } = bothWays(source);
    for (let call = 0; call < 6; call++) {
      const varied = { n: pick([1, 5, 0.1, null]), x: pick([1, 2, undefined]), y: pick([null, "a"]) };
      counts.add(compare({ ...sampleInput, ...varied, ...pick([{}, { o: { p: 1 } }, { u: { v: "a" } }]) }));
    }
  },
);

fuzz(
  "Zen's expressions",
  200,
  () => JSON.stringify(randomExpressionGraph(() => below(2 ** 30) / 2 ** 30)),
  (source) => counts.add(bothWays(source).compare(sampleInput)),
);

const formula = grammar({
  number: [
    "#field",
    "(#number / #number)",
    "(#number / #number)",
    "(#number * #number)",
    "(#number - #number)",
    "(#number + #number)",
    "((#number / #number) ?? #number)",
    "sum(map([n, x, 3], (#number / #) ?? 1))",
    "#round(#number)",
    "round(#number, 2)",
    "trunc(#number, 1)",
    "(#number > 1 ? #number : #field)",
  ],
  field: ["n", "x", "3", "o.p", "($.q ?? 7)", "(q ?? 0.3)"],
  round: ["round", "floor", "ceil", "trunc", "abs"],
});
const nodeOfFormulas = (id) =>
  expressionNode(
    id,
    some(3, () => [pick(["q", "q", "r", "o.r", "o.p", "u.v"]), formula("number", 3)]).concat(
      below(5) === 0 ? [["u", "{v: n / x, w: null}"]] : [],
    ),
    { passThrough: below(4) > 0 },
  );

fuzz(
  "quotients that pass through nodes",
  200,
  () => JSON.stringify(graphOf(["a", "b"].map(nodeOfFormulas), pick(["ia ab", "ia ib"]))),
  (source) => {
    const { compare } = bothWays(source);
    const number = () => pick([0, 1, 3, -7, 2.5, -0.5, 0.07, 1e-9, 123_456.789]);
    for (const exact of [false, false, false, true, "auto"])
      counts.add(compare({ n: number(), x: number(), o: { p: number() } }, { exact }));
  },
);

test.each([
  ["n / x", {}],
  ["(n / x) ?? 5", { r: 5 }],
  ["(n / (x / 3)) ?? 5", { r: 5 }],
  ["map([x, 4, x], n / #)", { r: [null, 0.25, null] }],
])("generated code answers %s where x is zero", (r, expected) => {
  const { compare } = bothWays(JSON.stringify(graphOf([expressionNode("a", { r })], "ia")));
  const { outputs, isGenerated } = compare({ n: 1, x: 0 });
  expect([Object.values(outputs), isGenerated]).toEqual([[expected], true]);
});

test("generated code answered most of the calls that have no diagnostic", () => {
  expect(counts.share()).toBeGreaterThan(0.8);
});
