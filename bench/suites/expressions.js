// Compiled expressions beside Zen, feelin and hand-written JavaScript, and how loops grow.
import assert from "node:assert/strict";
import { evaluate as feelin } from "feelin";
import { compileFeel, evaluateFeel } from "../../dist/index.js";
import { fastestOf, geometricMean, LINEAR, printTable, race, ratio, seeded } from "../measure.js";
import { column, list, report, show, span } from "../report.js";
import { compileZen, zen, zenWays } from "../tables/zen.js";

const random = seeded(7);
const whole = (below) => Math.floor(random() * below);
const money = () => (1 + whole(50_000)) / 100;
const pick = (...values) => values[whole(values.length)];
const day = (from, years) => `${from + whole(years)}-0${1 + whole(9)}-${10 + whole(18)}`;
const items = (count) =>
  Array.from({ length: count }, (_, index) => ({ sku: `S${index}`, price: money(), qty: 1 + whole(9) }));

// The name, FEEL, the same in Zen's language, and a maker of inputs.
const cases = [
  [
    "money: an invoice line",
    "price * qty * (1 - discount) + shipping",
    undefined,
    () => ({ price: money(), qty: 1 + whole(20), discount: whole(30) / 100, shipping: money() }),
  ],
  [
    "money: rounded tax",
    "round half up(net * rate / 100, 2)",
    "round(net * rate / 100, 2)",
    () => ({ net: money(), rate: pick(7, 19, 5.5) }),
  ],
  [
    "money: a share that does not divide",
    "round half up(total / parts, 2)",
    "round(total / parts, 2)",
    () => ({ total: money(), parts: pick(3, 7, 11) }),
  ],
  [
    "money: a tiered fee",
    "if amount > 250 and member then amount * 0.015 else amount * 0.029 + 0.3",
    "amount > 250 and member ? amount * 0.015 : amount * 0.029 + 0.3",
    () => ({ amount: money(), member: pick(true, false) }),
  ],
  [
    "strings: a label",
    'upper case(last) + ", " + first',
    'upper(last) + ", " + first',
    () => ({ first: pick("Ada", "Grace", "Edsger"), last: pick("Lovelace", "Hopper", "Dijkstra") }),
  ],
  [
    "strings: tests",
    'starts with(iban, "DE") and contains(note, "rent")',
    'startsWith(iban, "DE") and contains(note, "rent")',
    () => ({ iban: pick("DE", "FR") + whole(1e9), note: pick("monthly rent, flat 4", "invoice 2231") }),
  ],
  [
    "strings: a pattern",
    'matches(code, "^[A-Z]{2}-[0-9]+$")',
    undefined,
    () => ({ code: pick("AB-", "ab-", "XYZ") + whole(1e6) }),
  ],
  [
    "dates: a deadline",
    'date(sent) + duration("P30D") < date(paid)',
    'd(sent).add("30d") < d(paid)',
    () => ({ sent: day(2025, 2), paid: day(2025, 2) }),
  ],
  ["dates: a weekday", "date(due).weekday >= 6", "d(due).weekday() >= 6", () => ({ due: day(2020, 9) })],
  [
    "lists: count of 10",
    "count(items[price > 250])",
    "len(filter(items, #.price > 250))",
    () => ({ items: items(10) }),
  ],
  [
    "lists: total of 100",
    "sum(for line in items[qty > 3] return line.price * line.qty)",
    "sum(map(filter(items, #.qty > 3), #.price * #.qty))",
    () => ({ items: items(100) }),
  ],
  [
    "lists: some of 100",
    "some line in items satisfies line.price > 495",
    "some(items, #.price > 495)",
    () => ({ items: items(100) }),
  ],
];

const expressionGraph = (value) => ({
  nodes: [
    { id: "in", type: "inputNode", name: "in" },
    { id: "it", type: "expressionNode", name: "it", content: { expressions: [{ id: "value", key: "value", value }] } },
  ],
  edges: [{ id: "edge", sourceId: "in", targetId: "it" }],
});

const rows = [];
const ratios = { zen: [], feelin: [] };
for (const [name, feel, zenText = feel, make] of cases) {
  const samples = Array.from({ length: 256 }, make);
  const input = (call) => samples[call & 255];
  const expression = compileFeel(feel);
  let feelinDiffers = 0;
  for (const sample of samples) {
    const { value, diagnostics } = expression.evaluate(sample);
    assert.deepEqual(diagnostics, []);
    assert.deepEqual(value, zen.evaluateExpressionSync(zenText, sample), feel);
    // feelin computes in doubles, and so is near but seldom equal.
    const theirs = feelin(feel, sample).value;
    if (typeof value === "number" ? !(Math.abs(theirs - value) < 0.011) : theirs !== value) feelinDiffers++;
  }
  // Zen compiles an expression only within a graph, which it evaluates on other threads.
  const ways = zenWays(compileZen(expressionGraph(zenText)), [samples, samples, samples, samples].flat());
  for (const way of Object.values(ways))
    for (const [call, { result }] of (await way()).entries())
      assert.deepEqual(result.value, expression.evaluate(input(call)).value, feel);
  const times = await race({
    ruling: (call) => expression.evaluate(input(call)),
    uncompiled: (call) => evaluateFeel(feel, input(call)),
    synchronous: () => Array.from({ length: 1024 }, (_, call) => zen.evaluateExpressionSync(zenText, input(call))),
    ...ways,
    feelin: (call) => feelin(feel, input(call)),
  });
  const fastest = fastestOf(times, ["synchronous", ...Object.keys(ways)]);
  const zenBest = fastest.time / 1024;
  ratios.zen.push(zenBest / times.ruling);
  if (feelinDiffers === 0) ratios.feelin.push(times.feelin / times.ruling);
  rows.push({
    expression: name,
    "`compileFeel`, µs": times.ruling,
    "`evaluateFeel`, µs": times.uncompiled,
    "Zen's fastest way": fastest.name,
    "to Zen": ratio(zenBest / times.ruling, { atLeast: 2 }),
    "to feelin": feelinDiffers > 0 ? "another answer" : ratio(times.feelin / times.ruling, { atLeast: 2 }),
  });
}
rows.push({
  expression: "geometric mean",
  "to Zen": ratio(geometricMean(ratios.zen), { atLeast: 10 }),
  "to feelin": ratio(geometricMean(ratios.feelin), { atLeast: 100 }),
});
printTable("One evaluation of an expression (Zen's time includes its call into native code)", rows);

const cents = (amount) => Math.round(amount * 100) / 100;
const total = (lines) => lines.reduce((sum, { price }) => sum + price, 0);

// The name, FEEL, the same in doubles, and a maker of inputs.
const byHand = [
  [
    "tax within a price",
    "decimal(gross / 1.19 * 0.19, 2)",
    ({ gross }) => cents((gross / 1.19) * 0.19),
    () => ({ gross: money() }),
  ],
  [
    "an annuity",
    "decimal(loan * (rate / 12) / (1 - (1 + rate / 12) ** -months), 2)",
    ({ loan, rate, months }) => cents((loan * (rate / 12)) / (1 - (1 + rate / 12) ** -months)),
    () => ({ loan: 1000 + whole(99_000), rate: (1 + whole(900)) / 1e4, months: 12 + whole(300) }),
  ],
  [
    "a logistic score",
    "decimal(100 / (1 + exp(-score)), 2)",
    ({ score }) => cents(100 / (1 + Math.exp(-score))),
    () => ({ score: (whole(600) - 300) / 100 }),
  ],
  ["a quotient of 34 digits", "gross / 1.19", ({ gross }) => gross / 1.19, () => ({ gross: money() })],
  ["a logarithm of 34 digits", "log(gross)", ({ gross }) => Math.log(gross), () => ({ gross: money() })],
  [
    "days between dates",
    "(date(paid) - date(sent)).days",
    ({ paid, sent }) => (Date.parse(paid) - Date.parse(sent)) / 86_400_000,
    () => ({ sent: day(2025, 1), paid: day(2026, 1) }),
  ],
  [
    "spaces removed",
    String.raw`replace(iban, "\s+", "")`,
    ({ iban }) => iban.replace(/\s+/g, ""),
    () => ({ iban: `DE89 3704 0044 0532 0130 ${whole(99)}` }),
  ],
  [
    "a function over 20 lines",
    "{cost: function(line) line.price * line.qty, r: sum(for line in items return cost(line))}.r",
    (inputs) => inputs.items.reduce((sum, { price, qty }) => sum + price * qty, 0),
    () => ({ items: items(20) }),
  ],
];

const handRows = [];
for (const [name, feel, hand, make] of byHand) {
  const samples = Array.from({ length: 256 }, make);
  const expression = compileFeel(feel);
  for (const sample of samples) {
    const [{ value }, theirs] = [expression.evaluate(sample), hand(sample)];
    assert.ok(typeof value === "number" ? Math.abs(value - theirs) < 0.011 : value === theirs, feel);
  }
  const times = await race(
    {
      ruling: (call) => expression.evaluate(samples[call & 255]),
      hand: (call) => hand(samples[call & 255]),
      compile: () => compileFeel(feel),
    },
    { rounds: 5 },
  );
  handRows.push({
    expression: name,
    "evaluating, µs": times.ruling,
    "to hand-written": ratio(times.ruling / times.hand),
    "compiling, µs": times.compile,
  });
}
printTable("Beside hand-written JavaScript, which computes in doubles and checks nothing", handRows);

// The name, FEEL, and the answer.
const loops = [
  [
    "above the mean",
    "count(items[price > mean(items.price)])",
    (lines, mean = total(lines) / lines.length) => lines.filter(({ price }) => price > mean).length,
  ],
  ["membership", "count(items[sku in items.sku])", (lines) => lines.length],
  [
    "a join",
    "sum(for line in items return items[sku = line.sku][1].qty)",
    (lines) => lines.reduce((sum, { qty }) => sum + qty, 0),
  ],
  ["`count(partial)`", "(for line in items return count(partial))[-1]", (lines) => lines.length - 1],
];

const loopRows = [];
for (const [name, feel, answer] of loops) {
  const expression = compileFeel(feel);
  const [few, many] = [{ items: items(10_000) }, { items: items(100_000) }];
  for (const inputs of [few, many]) assert.equal(expression.evaluate(inputs).value, answer(inputs.items), feel);
  const times = await race(
    { few: () => expression.evaluate(few), many: () => expression.evaluate(many) },
    { rounds: 5 },
  );
  loopRows.push({
    loop: name,
    "10,000 items, ms": times.few / 1000,
    "100,000 items, ms": times.many / 1000,
    growth: ratio(times.many / times.few, LINEAR),
  });
}
printTable("Loops that read a whole list at each turn", loopRows);

const mean = rows.at(-1);
const least = [ratios.zen, ratios.feelin].map((each) => ratio(Math.min(...each), { atLeast: 2 }));
const exact = handRows.filter(({ expression }) => /34 digits|20 lines/.test(expression));
const rounded = handRows.filter((row) => !exact.includes(row));
const beside = (format, each) =>
  `${format(column(each, "to hand-written"))}; ${format(column(each, "evaluating, µs"))} µs`;
const growths = column(loopRows, "growth");
report([
  ["Geometric mean, beside Zen", show(mean["to Zen"]), mean["to Zen"]],
  ["Geometric mean, beside feelin", show(mean["to feelin"]), mean["to feelin"]],
  ["The least lead", `${show(least[0])} over Zen, and ${show(least[1])} over feelin`, least],
  ["Rounded formulas", beside(span, rounded)],
  ["The same for a quotient", beside(list, exact)],
  ["Loops", `${span(growths)}; ${span(column(loopRows, "100,000 items, ms"))} ms`, growths],
]);
