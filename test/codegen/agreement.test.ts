// Cases that generated models seldom reach, where the generated code and the closures could part.
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { loadModel } from "../../src/index.ts";
import { document, literal } from "../agents/models.ts";
import { runs } from "../fuzz/fuzz.ts";
import { bothWays, tally } from "./support.ts";

const compared = (logic, inputs, limits?) =>
  bothWays(document({ D: logic }, { inputs: Object.keys(inputs) }), { limits }).compare(inputs, { exact: "auto" });

test.each([
  ["x ** 40 * x = null", { x: 1e150 }, true],
  ["{unread: exp(x) * exp(x), r: 1}.r", { x: 14_000 }, null],
  ["{c: {b: x}, r: for i in [1..1] return [[c.a] = null, c.a = null]}.r", { x: 1 }, [[false, true]]],
  ["-x", { x: 0.1 + 0.2 }, -0.30000000000000004],
  ["xs[item > o.limit]", { xs: [], o: {} }, []],
  ["(if x > 0 then (if x > 5 then x / 3 else null) else 1) = null", { x: 1 }, true],
  ["(if x > 0 then (if x > 5 then x / 3 else null) else 1) = null", { x: 7 }, false],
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

const roundings = ["decimal", "round half up", "round half down", "round up", "round down", "floor", "ceiling"];
const amount = fc.oneof(
  { weight: 20, arbitrary: fc.integer({ min: -2000, max: 2000 }).map((digits) => digits / 200) },
  fc.constantFrom(null, 0.1 + 0.2, 9e14, 1e-9),
);

test.each([
  "sum(lines.price)",
  "[sum(prices), mean(prices), min(prices), max(lines.price), decimal(mean(lines[count > 2].price), 1)]",
  "{shares: for line in lines return {share: line.price / 7, parts: for n in [1, 2] return [n / 3, line.count]}}",
  "max(for line in lines return if line.count > 8 then line.price else line.price / 7)",
  "min(for line in lines return if line.count > 8 then line.price else string(line.count))",
  "[prices, reverse(prices), for line in lines return line.count in [1, 2.0, 5]]",
  "sum(for band in [{top: 1.5, rate: 0.2}, {top: 4, rate: 0.125}], price in prices return min(price, band.top) * band.rate)",
  "for line in lines return (if line.count > 3 then {a: line.price, b: 1} else {a: 2, b: line.price}).b",
  "sum(prices[item > 1])",
  "sum(for line in lines return line.price / 3)",
  "sum(for line in lines, price in [line.price, 1] return price * line.count)",
  "{all: for line in lines return decimal(line.price, 1), total: sum(all), count: count(all)}",
  "[count(lines[price > 0]), count(lines.price), count(for price in prices return 1 / price)]",
  ...roundings.map((rounding) => `sum(for line in lines return ${rounding}(line.price * line.count, 2))`),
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
      for (const exact of [false, "auto"]) counts.add(model.compare(inputs, { exact }));
    }),
    runs(400),
  );
  expect(counts.share()).toBeGreaterThan(0.8);
});

test("formulas with quotients and branches give the closures' doubles, roundings and digits", () => {
  const { formula } = fc.letrec((tie) => {
    const part = tie("formula");
    const joined = (...parts) =>
      fc
        .tuple(...parts.map((each) => (typeof each === "string" ? fc.constant(each) : each)))
        .map((all) => all.join(""));
    return {
      formula: fc.oneof(
        { maxDepth: 4, depthSize: "xlarge" },
        fc.constantFrom("a", "b", "c", "3", "0.07", "100", "1e8"),
        joined("(", part, fc.constantFrom(" + ", " - ", " * ", " / ", " / "), part, ")"),
        joined(fc.constantFrom("min(", "max("), part, ", ", part, ")"),
        joined("(", part, " ** ", fc.constantFrom("2", "-3", "40", "floor(c / 100000000)"), ")"),
        joined(fc.constantFrom("abs(", "-("), part, ")"),
        joined(fc.constantFrom(...roundings), "(", part, fc.constantFrom(", 0)", ", 2)", ", 9)")),
        joined("(if ", part, " > b then ", part, " else ", fc.oneof(part, fc.constantFrom("0", "null")), ")"),
      ),
    };
  });
  const number = fc.oneof(
    fc.integer({ min: -12, max: 12 }),
    fc.tuple(fc.integer({ min: -1e9, max: 1e9 }), fc.nat(12)).map(([digits, places]) => Number(`${digits}e-${places}`)),
    fc.constantFrom(0.1 + 0.2, 999_999_999_999_999, 1e-15, 1e300),
  );
  const counts = tally();
  fc.assert(
    fc.property(formula, fc.array(fc.tuple(number, number, number), { minLength: 10 }), (text, rows) => {
      const source = document(
        { X: text, D: "{x: X, rest: if X = null then 0 else [round half up(X, 2), X / 3]}", Y: "X = null" },
        { inputs: ["a", "b", "c"] },
      );
      const model = bothWays(source);
      for (const [a, b, c] of rows) {
        for (const exact of [false, true]) counts.add(model.compare({ a, b, c }, { exact, decision: "D" }));
        model.compare({ a, b, c }, { decision: "Y" });
      }
    }),
    runs(200),
  );
  expect(counts.share()).toBeGreaterThan(0.7);
});

test("a number far smaller than a double's last digit at one half still rounds away from zero", () => {
  const { outputs, isGenerated } = compared("[floor(-x / 1e8), ceiling(x * x), round up(x * x * x, 2)]", { x: 1e-9 });
  expect([outputs.D, isGenerated]).toEqual([[-1, 1, 0.01], true]);
});

test("the lists within a result share no array", () => {
  const text = "{counts: for x in xs return count([x]), rows: for x in xs return {x: x, counts: counts}}";
  const { outputs, isGenerated } = compared(text, { xs: [1, 2] });
  const { generated } = bothWays(document({ D: text }, { inputs: ["xs"] }));
  const { counts, rows } = generated.evaluate({ xs: [1, 2] }).outputs.D;
  expect([isGenerated, counts]).toEqual([true, outputs.D.counts]);
  expect(new Set([counts, rows[0].counts, rows[1].counts]).size).toBe(3);
});

test.each([
  ["for x in xs return A", "standard", ["B"], ({ B }) => B],
  ["{a: A}", "camunda", ["A", "B"], ({ A, B }) => [A, B.a]],
])("%s gives the caller no array twice, in the dialect %s", (text, dialect, decision, listsOf) => {
  const source = document({ A: "for x in xs return x", B: text }, { inputs: ["xs"] });
  const { generated, compare } = bothWays(source, { dialect });
  const [first, second] = listsOf(generated.evaluate({ xs: [1, 2] }, { decision }).outputs);
  expect([first, compare({ xs: [1, 2] }, { decision }).isGenerated]).toEqual([[1, 2], true]);
  expect(first).not.toBe(second);
});

test("a table of a thousand formulas that differ in their numbers is generated", () => {
  const formulas = [
    (n) => `${n}.25 + ${n % 7}.1 * kg`,
    (n) => `2 * ${n} + kg`,
    (n) => `round half up(kg / ${n % 9}, ${n % 3})`,
    (n) => `max(${n}, kg * 0.5)`,
    (n) => `${n}`,
  ];
  const rows = upTo(1000).map((n) => `| ${n} | ${formulas[n % 5](n)} |`);
  const inputs = "## Inputs\n\n| Name | Type |\n|-|-|\n| zone | number |\n| kg | number |";
  const model = bothWays(`# Tariff\n\n${inputs}\n\n## Price\n\n| zone | out: Price |\n|-|-|\n${rows.join("\n")}\n`);
  const counts = tally();
  for (const zone of upTo(1001)) counts.add(model.compare({ zone, kg: ((zone * 37) % 1900) + 0.35 }));
  expect(model.compare({ zone: 15, kg: 3 }).outputs.Price).toBe(18.55);
  expect(counts.share()).toBe(1);
});

test("a model that is too long for one function is generated in sections", () => {
  const stages = upTo(180).map((n) => {
    const before = n === 0 ? "x" : `D${n - 1}`;
    const share = `(if x > ${n} then x / 7 else if x < 0 then null else ${n})`;
    const total = `sum(for each in xs return each * ${n % 5})`;
    return [`D${n}`, `decimal(${before} / 3 + ${share} + ${total} + string length("v${n} left") / (x - 5), 2)`];
  });
  const decisions = { ...Object.fromEntries(stages), Last: "{first: D0, last: D179 / 3, none: D90 = null}" };
  const [model, counts] = [bothWays(document(decisions, { inputs: ["x", "xs"] })), tally()];
  for (const x of [-1, 0, 5, 7.5, 100, 0.1 + 0.2, 999])
    for (const options of [{}, { exact: true }]) counts.add(model.compare({ x, xs: [1, 2.5] }, options));
  expect(counts.share()).toBe(1);
  for (const limits of [{ steps: 20_000 }, { depth: 150 }]) model.compare({ x: 1, xs: [1] }, { limits });
});
