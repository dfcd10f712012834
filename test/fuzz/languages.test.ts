// Any text in any of the languages gives a result or a coded error.
import { expect } from "vitest";
import { readSpreadsheet } from "../../src/formats/index.ts";
import { evaluateFeel, explain, loadModel, stringifyJson } from "../../src/index.ts";
import { formatCsv } from "../../src/rows/csv/write.ts";
import { ask, document, table } from "../agents/models.ts";
import { assertReadable, damaged, fuzz, perhapsDamaged, pick, some, unlessRefused } from "./fuzz.ts";
import { cell, feel, inputs, juel, template } from "./languages.ts";

const limits = { steps: 300_000, depth: 100 };
const clock = () => new Date(0);

function assertSound(value: unknown): void {
  const isBroken = typeof value === "number" ? !Number.isFinite(value) || Object.is(value, -0) : value === undefined;
  if (isBroken || (typeof value === "string" && /NaN|undefined|Infinity|\[object /.test(value)))
    throw new Error(`the result holds ${value}`);
  if (value && Object.getPrototypeOf(value) === Object.prototype) Object.values(value).forEach(assertSound);
  else if (Array.isArray(value)) for (const item of value) assertSound(item);
}

const evaluating = (dialect) => (text: string) => {
  const { value, diagnostics } = evaluateFeel(text, inputs, { dialect, limits, clock, exact: "auto" });
  assertSound(value);
  assertReadable(diagnostics, text);
  JSON.parse(stringifyJson(value));
};

const tokens =
  `1 -2 1e400 "a" x xs item ? null @"P1D" ( ) [ ] { } , : . .. + - * / ** = != < >= and or in between if then
  else for some return satisfies function instance of list<Any> a sum( date( not( \` " /* //`.split(/\s+/);

fuzz("FEEL", 6000, () => perhapsDamaged(feel("e")), evaluating("standard"));
fuzz("FEEL's tokens in any order", 5000, () => some(12, () => pick(tokens)).join(" "), evaluating("standard"));
fuzz(
  "loops, which answer as if they kept nothing between turns",
  1500,
  () => feel("loop", 3),
  (text) => {
    // A call of a host's function makes the loop forget what holds it.
    const functions = { same: () => true };
    const run = (form: string) => evaluateFeel(text.replace(/«(.+?)»/g, form), inputs, { functions, limits, clock });
    const [kept, plain] = [run("($1)"), run("(if same() then $1 else null)")];
    if (![kept, plain].some(({ diagnostics }) => diagnostics.at(-1)?.code === "limit-exceeded"))
      expect(kept.value).toEqual(plain.value);
  },
);
fuzz("Camunda's FEEL", 3000, () => perhapsDamaged(feel("e")), evaluating("camunda"));
fuzz("JUEL", 3000, () => perhapsDamaged(`\${${juel("e")}}`), evaluating("camunda7"));

const names = Object.keys(inputs);
const policies = ["UNIQUE", "FIRST", "ANY", "PRIORITY", "COLLECT", "C+", "C<", "C#", "OUTPUT ORDER"];

fuzz(
  "unary tests, in tables that answer alike with a trace",
  1200,
  () => {
    const rules = some(3, () => [perhapsDamaged(feel("tests", 2)), feel("atom", 2)]);
    const logic = table(pick(policies), [feel("atom", 2)], rules, { values: pick(["", "", feel("tests", 2)]) });
    return JSON.stringify([pick(["standard", "camunda", "camunda7"]), document({ D: logic }, { inputs: names })]);
  },
  (text) => {
    const [dialect, source] = JSON.parse(text);
    const model = loadModel(source, { dialect, limits });
    const { outputs, diagnostics } = model.evaluate(inputs, { clock });
    const traced = model.evaluate(inputs, { clock, trace: true });
    assertSound([outputs, explain(traced.trace)]);
    assertReadable([...model.diagnostics, ...diagnostics], text);
    if (!diagnostics.some(({ code }) => code === "limit-exceeded")) expect(traced.outputs).toEqual(outputs);
  },
);

fuzz(
  "prompt templates",
  1200,
  () => perhapsDamaged(template("t")),
  async (text) => {
    const bindings = Object.fromEntries(names.map((name) => [name, name]));
    const model = loadModel(document({ A: ask(text, bindings) }, { inputs: names }), { limits });
    const agent = async ({ prompt }) => ({ value: prompt });
    const { outputs, diagnostics } = await model.evaluateAsync(inputs, { agent });
    assertSound(outputs);
    assertReadable([...model.diagnostics, ...diagnostics], text);
  },
);

fuzz(
  "spreadsheet cells",
  600,
  () => {
    const rows = some(3, () => [perhapsDamaged(cell("cell")), cell("cell"), perhapsDamaged(cell("value"))]);
    const heading = pick(["Age", "Age: number", "Age (date)", "__proto__", "constructor.name"]);
    const text = formatCsv([[heading, "Tier", "Result"], ...rows], { separator: pick([",", ";"]) });
    return pick([text, text, damaged(text)]);
  },
  async (text) => {
    const definitions = await unlessRefused(() => readSpreadsheet(text), text);
    if (!definitions) return;
    const model = loadModel(definitions, { limits });
    assertReadable([...model.diagnostics, ...model.evaluate({ Age: 1, Tier: "gold" }).diagnostics], text);
  },
);
