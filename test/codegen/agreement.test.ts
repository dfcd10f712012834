// Cases that generated models seldom reach, where the generated code and the closures could part.
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { loadModel } from "../../src/index.ts";
import { document, literal } from "../agents/models.ts";
import { bothWays, tally } from "./support.ts";

const compared = (logic, inputs, limits?) =>
  bothWays(document({ D: logic }, { inputs: Object.keys(inputs) }), { limits }).compare(inputs, { exact: "auto" });

test.each([
  ["x ** 40 * x = null", { x: 1e150 }, true],
  ["{unread: exp(x) * exp(x), r: 1}.r", { x: 14_000 }, null],
  ["{c: {b: x}, r: for i in [1..1] return [[c.a] = null, c.a = null]}.r", { x: 1 }, [[false, true]]],
  ["-x", { x: 0.1 + 0.2 }, -0.30000000000000004],
  ["xs[item > o.limit]", { xs: [], o: {} }, []],
  ["xs[o.position]", { xs: [], o: {} }, null],
])("%s on %j is %j", (text, inputs, expected) => {
  expect(compared(text, inputs).outputs.D).toEqual(expected);
});

const upTo = (count) => [...Array(count).keys()];

test.each([
  ["a part of an input", "get value(data.rates, string(k))", true],
  ["a list in a function", "isListed(k, keys)", true],
  ["a join in a function", "rowOf(k, rows)", false],
])("a loop does not go through %s again at each turn", (_, body, isGenerated) => {
  const keys = upTo(isGenerated ? 3000 : 200);
  const inputs = { keys, data: { rates: { ...keys } }, rows: keys.map((id) => ({ id })) };
  const functions = {
    isListed: [["key", "list"], literal("key in list")],
    rowOf: [["key", "list"], literal("list[id = key]")],
  };
  const source = document({ D: `for k in keys return ${body}` }, { inputs: Object.keys(inputs), functions });
  const limits = { steps: 20_000_000 };
  expect(bothWays(source, { limits }).compare(inputs)).toMatchObject({ diagnostics: [], isGenerated });
});

const chain = (link) => upTo(18).map((at) => `a${at + 1}: ${link(`a${at}`)}`);

test.each([
  [
    "calls",
    `{a0: function(v) v, ${chain((f) => `function(v) ${f}(${f}(${f}(${f}(v))))`)}, r: if x then a18(x) else 1}.r`,
  ],
  ["lists", `{a0: x, ${chain((a) => `[${a}, ${a}, ${a}, ${a}]`)}}`],
  ["contexts", `{a0: x, ${chain((a) => `{p: ${a}, q: ${a}, r: ${a}, s: ${a}}`)}, r: count([a18, a18])}.r`],
])("the generator gives up on %s that multiply", (_, text) => {
  expect(compared(text, { x: false }, { steps: 1_000_000 }).isGenerated).toBe(false);
});

test("allowed values that call the host call it once", () => {
  const types = [{ name: "tKnown", type_ref: "number", allowed_values: "isKnown(?)" }];
  const source = document({ D: "1 / x" }, { inputs: ["x"], types });
  source.input_data[0].variable = { name: "x", type_ref: "tKnown" };
  const isKnown = vi.fn((_) => true);
  loadModel(source, { codegen: "always", functions: { isKnown } }).evaluate({ x: 0 });
  expect(isKnown.mock.calls).toEqual([[0]]);
});

const amount = fc.oneof(
  { weight: 20, arbitrary: fc.integer({ min: -2000, max: 2000 }).map((digits) => digits / 200) },
  fc.constantFrom(null, 0.1 + 0.2, 9e14, 1e-9),
);

test.each([
  "sum(lines.price)",
  "sum(prices)",
  "sum(prices[item > 1])",
  "sum(for line in lines return line.price / 3)",
  "sum(for line in lines, price in [line.price, 1] return price * line.count)",
  "{all: for line in lines return decimal(line.price, 1), total: sum(all), count: count(all)}",
  "[count(lines[price > 0]), count(lines.price), count(for price in prices return 1 / price)]",
  ...["decimal", "round half up", "round half down", "round up", "round down", "floor", "ceiling"].map(
    (rounding) => `sum(for line in lines return ${rounding}(line.price * line.count, 2))`,
  ),
])("%s is generated, and agrees with the closures", (text) => {
  const numbers = ["price", "count"].map((name) => ({ name, type_ref: "number" }));
  const types = [
    { name: "tLines", is_collection: true, components: numbers },
    { name: "tPrices", is_collection: true, type_ref: "number" },
  ];
  const source = document({ D: text }, { inputs: ["lines", "prices"], types });
  source.input_data[0].variable = { name: "lines", type_ref: "tLines" };
  source.input_data[1].variable = { name: "prices", type_ref: "tPrices" };
  const [model, counts] = [bothWays(source), tally()];
  const lines = fc.array(fc.record({ price: amount, count: fc.integer({ min: 0, max: 9 }) }), { maxLength: 5 });
  fc.assert(
    fc.property(lines, (lines) => {
      const inputs = JSON.parse(JSON.stringify({ lines, prices: lines.map(({ price }) => price) }));
      counts.add(model.compare(inputs, { exact: "auto" }));
    }),
    { seed: 20270102, numRuns: 400 },
  );
  expect(counts.share()).toBeGreaterThan(0.8);
});
