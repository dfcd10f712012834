// Compiled expressions beside Zen's synchronous call and feelin.
import assert from "node:assert/strict";
import { evaluate as feelin } from "feelin";
import { compileFeel, evaluateFeel } from "../../dist/index.js";
import { geometricMean, printTable, race, ratio, seeded } from "../measure.js";
import { zen } from "../tables/zen.js";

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
  const times = await race({
    ruling: (call) => expression.evaluate(input(call)),
    uncompiled: (call) => evaluateFeel(feel, input(call)),
    zen: (call) => zen.evaluateExpressionSync(zenText, input(call)),
    feelin: (call) => feelin(feel, input(call)),
  });
  ratios.zen.push(times.zen / times.ruling);
  if (feelinDiffers === 0) ratios.feelin.push(times.feelin / times.ruling);
  rows.push({
    expression: name,
    "`compileFeel`, µs": times.ruling,
    "`evaluateFeel`, µs": times.uncompiled,
    "to Zen": ratio(times.zen / times.ruling, { atLeast: 2 }),
    "to feelin": feelinDiffers > 0 ? "another answer" : ratio(times.feelin / times.ruling, { atLeast: 2 }),
  });
}
rows.push({
  expression: "geometric mean",
  "to Zen": ratio(geometricMean(ratios.zen), { atLeast: 10 }),
  "to feelin": ratio(geometricMean(ratios.feelin), { atLeast: 100 }),
});
printTable(
  "One evaluation of an expression (Zen's time includes its call into native code; both peers parse each time)",
  rows,
);
