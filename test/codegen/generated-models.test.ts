// Generated code equals the closures, in values and diagnostics, on generated models with usual and odd inputs.
import { expect, test } from "vitest";
import { Decimal } from "../../src/index.ts";
import { document, literal } from "../agents/models.ts";
import { below, fuzz, grammar, pick, some } from "../fuzz/fuzz.ts";
import { inputs as edgeInputs, feel } from "../fuzz/languages.ts";
import { bothWays, tally } from "./support.ts";

const forms = (text) => text.trim().split(/\s*¦\s*/);

/** Expressions that are mostly well typed, so that the generated code answers. */
const typed = grammar({
  any: forms(`#number ¦ #number ¦ #number ¦ #boolean ¦ #text ¦ #numbers ¦ #lines ¦ #date ¦ {a: #number, b: [#text, a]} ¦ order ¦ #line
    ¦ (if #boolean then #any else #any) ¦ null ¦ #choice ¦ (for v in #numbers return {a: #turn, b: for w in [v, #leaf] return #any})`),
  choice: forms(`#leaf / #leaf ¦ (if #boolean then #choice else #branch) ¦ (if #leaf > #leaf then #branch else #choice)
    ¦ (if #leaf > #leaf then (if #leaf < #leaf then #choice else #branch) else #branch)`),
  branch: forms("null ¦ #leaf ¦ #choice ¦ #number ¦ #text"),
  turn: forms(`v / #leaf ¦ v * #leaf ¦ (if v > #leaf then v / #leaf else #choice) ¦ #rounding(#turn, #scale) ¦ (#turn #operator #turn)
    ¦ {a: #turn, b: if a > #leaf then a else -a}.b ¦ #aggregate(for w in #numbers return w * #turn)`),
  aggregate: forms("sum ¦ mean ¦ min ¦ max ¦ count"),
  number:
    forms(`#leaf ¦ #leaf ¦ #leaf ¦ (#number #operator #number) ¦ (#number #operator #number) ¦ (#number #operator #leaf) ¦ -#leaf
    ¦ #rounding(#number, #scale) ¦ #rounding(#leaf * #leaf, #scale) ¦ #rounding(#leaf / #leaf, #scale) ¦ floor(#number) ¦ abs(#number)
    ¦ min(#number, #number) ¦ max([#number, #leaf, #leaf]) ¦ sum(#number, #leaf) ¦ (#leaf ** #power) ¦ sqrt(abs(#number))
    ¦ decimal(log(abs(#leaf) + 1) + exp(#leaf / 1000), #scale) ¦ (if #boolean then #number else #number) ¦ sum(#numbers) ¦ count(#lines)
    ¦ #numbers[#position] ¦ #line.price ¦ {a: #number, b: a * #leaf}.b ¦ twice(#number) ¦ (function(a: number) a + #leaf)(a: #number)
    ¦ #date.year ¦ (#date - day).days ¦ string length(#text) ¦ modulo(#number, 7) ¦ (if order.note = null then 1 else 2)
    ¦ #aggregate(#numbers) ¦ #aggregate(for v in #numbers return #turn) ¦ (#choice)`),
  leaf: forms(
    `x ¦ y ¦ x ¦ y ¦ n ¦ order.total ¦ First ¦ 1 ¦ 0 ¦ 2 ¦ 3 ¦ 100 ¦ 0.1 ¦ 0.19 ¦ 2.5 ¦ 1.005 ¦ 1e14 ¦ 1e-12 ¦ (1/3) ¦ 1e300`,
  ),
  operator: forms("+ ¦ - ¦ * ¦ * ¦ /"),
  power: forms("2 ¦ -3 ¦ 0.5 ¦ n ¦ 0 ¦ -n ¦ 40"),
  rounding: forms("decimal ¦ round half up ¦ round half down ¦ round up ¦ round down ¦ floor ¦ ceiling"),
  scale: forms("2 ¦ 0 ¦ 1 ¦ 4 ¦ 15 ¦ -1"),
  position: forms("1 ¦ -1 ¦ 2 ¦ n"),
  boolean:
    forms(`flag ¦ #number #comparison #number ¦ #number #comparison #leaf ¦ x + y #comparison y + x ¦ #text #comparison #text
    ¦ #date #comparison #date ¦ (#boolean and #boolean) ¦ (#boolean or #boolean) ¦ not(#boolean) ¦ (#number between #leaf and #leaf)
    ¦ (#number in (#test, #test)) ¦ (#number in #numbers) ¦ (#text in ("a", "gold")) ¦ (#any) = null ¦ (#any) != (#any) ¦ extra != null
    ¦ (some v in #numbers satisfies v > #leaf) ¦ (every v in #lines satisfies v.price < #number) ¦ starts with(#text, "g")
    ¦ ((#any) instance of number) ¦ list contains(#numbers, #leaf) ¦ (#choice) = null ¦ (#number in [1, 2.5, 0.3])
    ¦ (#text in ["a", "gold"])`),
  comparison: forms("< ¦ <= ¦ = ¦ != ¦ >= ¦ >"),
  test: forms("#leaf ¦ < #leaf ¦ >= 2.5 ¦ [0..100) ¦ (#leaf..#leaf] ¦ != 1 ¦ ? > #leaf ¦ null ¦ 0.3"),
  text: forms(
    `s ¦ "gold" ¦ "a" ¦ order.tier ¦ (#text + #text) ¦ upper case(#text) ¦ string(#number) ¦ #line.sku ¦ substring(#text, 1, 2)`,
  ),
  date: forms(`day ¦ @"2027-01-31" ¦ today() ¦ date("2026-12-31") ¦ (#date + @"P1M") ¦ order.placed`),
  numbers: forms(`xs ¦ [#number, #number] ¦ #lines.price ¦ #numbers[item > #leaf] ¦ (for v in #numbers return v * #leaf)
    ¦ (for v in 1..n return v + #leaf) ¦ (for v in #lines, w in [1, 2] return v.price * w) ¦ xs[item > mean(xs)] ¦ []
    ¦ (for v in #numbers return #turn)`),
  lines:
    forms(`order.lines ¦ #lines[price > #leaf] ¦ #lines[item.sku = s] ¦ #lines[x > price] ¦ [{price: #number, sku: #text}, {price: 1, sku: "a"}]
    ¦ (for v in #numbers return {price: v, sku: s})`),
  line: forms("order.lines[1] ¦ #lines[1] ¦ {price: #number, sku: #text}"),
  numbercell: forms(
    `- ¦ #test ¦ #test ¦ #test, #test ¦ not(#test) ¦ < 1 ¦ [1..2.5] ¦ > 0.3 ¦ ? >= 1 and ? < 100 ¦ "a"`,
  ),
  textcell: forms(`- ¦ "gold" ¦ "a", "gold" ¦ not("a") ¦ s ¦ starts with(?, "g") ¦ < "b" ¦ null`),
  booleancell: forms("- ¦ true ¦ false ¦ not(true) ¦ null"),
  datecell: forms(`- ¦ < @"2027-01-31" ¦ [@"2026-12-31"..@"2027-06-01") ¦ > day`),
  output: forms(`1 ¦ 2.5 ¦ 0.1 ¦ 0.2 ¦ 100 ¦ (1/3) ¦ null ¦ "a" ¦ #number ¦ #alike ¦ #alike`),
  alike: forms(
    "#constant + #constant * x ¦ y / #constant ¦ decimal(order.total / #constant, #scale) ¦ max(#constant, First)",
  ),
  constant: forms("3 ¦ 0 ¦ 1 ¦ 8 ¦ 0.19 ¦ 2.5 ¦ 1e14 ¦ 1e-12 ¦ 0.1234567890123456789"),
});

const odd = [
  null,
  undefined,
  -0,
  0.1 + 0.2,
  1e21,
  5e-324,
  Number.NaN,
  "7",
  "",
  true,
  [],
  [1],
  {},
  7n,
  new Date(0),
  new Map([["total", 1]]),
  new Decimal("1.00000000000000000001"),
];
let oddness = 0;
const or = (value) => (below(100) < oddness ? pick(odd) : value);
const number = () =>
  or(
    pick([below(5), below(20_000) / 100, below(2000) / 1000, -below(1000) / 8, 0.1, 0.2, 2.5, below(1e6) * 1e6 + 0.5]),
  );
const text = () => or(pick(["gold", "a", "green", "🐎"]));
const date = () => or(pick(["2027-01-31", "2026-12-31", "2027-03-15"]));
const line = () => or({ price: number(), sku: text(), ...(below(9) === 0 && { x: number() }) });

function someInputs() {
  oddness = pick([0, 0, 3, 15]);
  const order = {
    total: number(),
    tier: text(),
    placed: date(),
    lines: or([line(), ...some(3, line)]),
    ...pick([{}, {}, { note: text() }, { nota: 1 }]),
  };
  const inputs = {
    x: number(),
    y: number(),
    n: or(below(4)),
    s: text(),
    flag: or(below(2) === 0),
    day: date(),
    xs: or([number(), ...some(3, number)]),
    order: or(order),
  };
  return { ...inputs, ...pick([{}, {}, { extra: 1 }, { extr: 1 }]) };
}

const fields = (types) => Object.entries(types).map(([name, type_ref]) => ({ name, type_ref }));
const inputTypes = {
  x: "number",
  y: "number",
  n: "tSmall",
  s: "string",
  flag: "boolean",
  day: "date",
  xs: "tNumbers",
  order: "tOrder",
  extra: "number",
};
const types = [
  { name: "tSmall", type_ref: "number", allowed_values: "[0..10]" },
  { name: "tNumbers", type_ref: "number", is_collection: true },
  { name: "tLines", is_collection: true, components: fields({ price: "number", sku: "string" }) },
  {
    name: "tOrder",
    components: fields({ total: "number", tier: "string", placed: "date", lines: "tLines", note: "string" }),
  },
];

function table() {
  const kinds = [pick(["number", "text"]), ...some(2, () => pick(["number", "text", "boolean", "date"]))];
  const outputs = pick([["a"], ["a"], ["a", "b"]]);
  const depth = pick([0, 1, 1, 2]);
  const rules = Array.from({ length: pick([1, 3, 5, 20, 35]) }, () => ({
    when: kinds.map((kind) => typed(`${kind}cell`, 1)),
    then: outputs.map(() => typed("output", 1)),
  }));
  // Every other table holds constants alone.
  const isConstant = (cell) => !/\b(?:[xyns]|day|order|First|xs|flag|extra)\b/.test(cell);
  if (below(2) === 0)
    for (const rule of rules)
      Object.assign(rule, {
        when: rule.when.map((cell) => (isConstant(cell) ? cell : "-")),
        then: rule.then.map((cell) => (isConstant(cell) ? cell : "2")),
      });
  return {
    kind: "decisionTable",
    hit_policy: pick([
      "FIRST",
      "FIRST",
      "UNIQUE",
      "ANY",
      "PRIORITY",
      "COLLECT",
      "C+",
      "C<",
      "C#",
      "RULE ORDER",
      "OUTPUT ORDER",
    ]),
    inputs: kinds.map((kind) => ({ expression: typed(kind, depth) })),
    outputs: outputs.map((name) => ({
      name,
      ...pick([
        {},
        {},
        { type_ref: "number" },
        { default_value: typed("output", 1) },
        { values: "100, 2.5, 1, 0.1, 0.2" },
      ]),
    })),
    rules,
  };
}

function model(logic, rest = {}) {
  const dialect = pick(["standard", "standard", "standard", "camunda", "camunda7"]);
  const type = pick([...Array(12), "number", "tSmall", "tNumbers", "tLines"]);
  return JSON.stringify({ dialect, type, isTyped: below(3) > 0, decisions: { Second: logic, ...rest } });
}

function compared(counts) {
  return (text) => {
    const { dialect, type, isTyped, decisions } = JSON.parse(text);
    const source = document(
      { First: "x * 1.5 + 1", ...decisions },
      { inputs: Object.keys(inputTypes), types, functions: { twice: [["a"], literal("a + a")] } },
    );
    for (const input of source.input_data)
      input.variable = {
        name: input.name,
        type_ref: isTyped || input.name === "day" ? inputTypes[input.name] : undefined,
      };
    source.decisions[1].variable = { name: "Second", type_ref: type };
    const { compare } = bothWays(source, { dialect });
    for (let call = 0; call < 12; call++)
      counts.add(compare(someInputs(), { exact: pick([false, "auto", "auto", true]) }));
  };
}

const [expressions, tables] = [tally(), tally()];
fuzz("expressions", 1200, () => model(typed("any")), compared(expressions));
fuzz(
  "tables, alone and read by a formula",
  500,
  () =>
    model(
      table(),
      pick([{}, { Third: pick(["Second * x", "Second.a", "sum(Second)", "Second = 1", "Second = null"]) }]),
    ),
  compared(tables),
);

test("generated code answered most of the calls that have no diagnostic", () => {
  expect(expressions.share()).toBeGreaterThan(0.8);
  expect(tables.share()).toBeGreaterThan(0.8);
});

fuzz(
  "expressions at the edges of FEEL",
  2000,
  () => feel(pick(["e", "e", "loop"]), 3).replace(/[«»]/g, ""),
  (text) => {
    const source = document({ D: text }, { inputs: Object.keys(edgeInputs) });
    bothWays(source, { dialect: pick(["standard", "camunda"]), limits: { steps: 2_000_000, depth: 100 } }).compare(
      edgeInputs,
      { exact: "auto" },
    );
  },
);
