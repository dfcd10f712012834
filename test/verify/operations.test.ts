// Whatever the engine does with an operation must be possible in its encoding, or a proof could rule that run out.
// The solver is asked directly, since `verifyModel` would find the run by trial and so hide a wrong encoding.
import fc from "fast-check";
import { expect, test } from "vitest";
import { standardLibrary } from "../../src/feel/builtins/library.ts";
import { loadModel } from "../../src/index.ts";
import { sameness } from "../../src/verify/encode/comparisons.ts";
import { constant } from "../../src/verify/encode/symbolic.ts";
import { FormulaReader } from "../../src/verify/formula.ts";
import { Problem } from "../../src/verify/problem.ts";
import { encoded } from "../../src/verify/search.ts";
import { solve, withSolver } from "../../src/verify/smt/solver.ts";
import * as t from "../../src/verify/smt/terms.ts";
import { tryFormula, tryNode } from "../../src/verify/trial.ts";
import { modelOf as sourceOf } from "../analysis/models.ts";

const numbers = ["0", "1", "2", "3", "-1", "12", "31", "2024", "-7"];
const fractions = [...numbers, "0.5", "-2.5", "2.5", "1.005", "999999999999.999999", "0.000001"];
const temporals = (...texts: string[]) => texts.map((text) => `@"${text}"`);
const dates = temporals("2024-01-31", "2024-02-29", "2023-03-01", "1969-12-31", "0001-01-01", "9999-12-31");
const inputs = {
  i: ["integer", numbers],
  n: ["number", fractions],
  r: ["number", fractions],
  s: ["string", ['""', '"a"', '"ab"', '"12"', '"2024-02-29"', '"P1D"', '"10:00:00"']],
  b: ["boolean", ["true", "false"]],
  d: ["date", dates],
  e: ["date", dates],
  c: ["time", temporals("00:00:00", "23:59:59", "10:30:15")],
  w: ["date and time", temporals("2024-01-31T00:00:00", "1969-12-31T23:59:59", "2024-02-29T10:30:15")],
  p: ["days and time duration", temporals("PT0S", "PT1S", "-PT1H", "P1DT2H3M4S", "-P40DT25H")],
  q: ["years and months duration", temporals("P0M", "P1M", "-P13M", "P1Y11M")],
} as const;
const names = Object.keys(inputs) as (keyof typeof inputs)[];

const encodedNames = `abs modulo odd even min max sum count mean all any date floor ceiling decimal not`.split(" ");
const signatures = [...standardLibrary.values()].flat().filter(({ effect }) => !effect);
const shapes = [
  ...["+", "-", "*", "/", "**", "<", "<=", "=", "!=", "in", "and", "or"].map((operator) => `_ ${operator} _`),
  ...["-_", "_ = null", "_ between _ and _", "_ in [_.._)", "_ in (< _, _)", "_ in [_, _]", "_ in (!= _)", "_[1]"],
  ...["if _ then _ else _", "[_, _][item > _]", "[_, _][-1]", "{k: _}.k", "[{k: _}, {j: _}].k", "[_] = [_]", "_[true]"],
  ...["some x in [_, _] satisfies x > _", "every x in _ satisfies x", "for x in [_, _] return x + _", "[_.._].start"],
  ...["number", "date", "date and time", "Any", "list<number>"].flatMap((type) => [
    `_ instance of ${type}`,
    `(function(x: ${type}) x)(_)`,
  ]),
  ...`year month day weekday hour minute second days hours minutes seconds years months timezone`
    .split(" ")
    .map((name) => `_.${name}`),
  ...["min", "max", "sum", "mean", "all", "any", "count"].flatMap((name) => [`${name}([_])`, `${name}([_, _])`]),
  ...["min", "max", "sum", "mean", "all", "any"].map((name) => `${name}(_, _)`),
  ...["list contains([_, _], _)", "years and months duration(_, _)", "day of week(_)", "round half down(_, 2)"],
];
const callOf = ({ name, parameters }) => `${name}(${parameters.map(() => "_").join(", ")})`;
const shape = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom(...shapes) },
  { weight: 2, arbitrary: fc.constantFrom(...shapes.slice(0, 9)) },
  {
    weight: 2,
    arbitrary: fc.constantFrom(...signatures.filter(({ name }) => encodedNames.includes(name)).map(callOf)),
  },
  { weight: 1, arbitrary: fc.constantFrom(...signatures.map(callOf)) },
);
const constants = ["null", "[]", '@"2024-01-31T00:00:00Z"', '@"10:30:15+01:00"', '@"PT0.5S"'];
const leaf = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom(...names) },
  { weight: 2, arbitrary: fc.constantFrom("i", "n", "r") },
  { weight: 2, arbitrary: fc.constantFrom(...names).chain((name) => fc.constantFrom(...inputs[name][1])) },
  { weight: 1, arbitrary: fc.constantFrom(...constants) },
);
const over = (operand: fc.Arbitrary<string>) =>
  fc
    .tuple(shape, fc.infiniteStream(operand))
    .map(([text, operands]) => text.replaceAll("_", () => `(${operands.next().value})`));
const expression = over(fc.oneof({ weight: 3, arbitrary: leaf }, over(leaf)));
const pins = fc.tuple(...names.map((name) => fc.constantFrom(...inputs[name][1])));

/** The expressions whose real outcome on the pinned inputs the encoding rules out. */
async function ruledOut(texts: string[], values: string[], dialect): Promise<string[]> {
  const types = Object.fromEntries(names.map((name) => [name, inputs[name][0]]));
  const decisions = texts.map((text, at) => ({ name: `D${at}`, text }));
  // A Camunda model has only the inputs that it reads.
  const model = loadModel(sourceOf(types, [...decisions, { name: "All", text: `[${names}]` }]), { dialect });
  const reader = new FormulaReader({ model });
  const blank = { inputs: {}, answers: {}, oldAnswers: {}, clock: new Date(0) };
  const given = names.map((name, at) => [name, tryFormula({ model }, reader.read(values[at]), blank).value]);
  const assumptions = names.map((name, at) => reader.read(`${name} = ${values[at]}`));
  const problem = new Problem({ model, assumptions, formulas: [], clock: blank.clock });
  const run = problem.addRun();
  const goals = decisions.flatMap(({ name, text }, at) => {
    const [node] = model.resolved.named.get(name);
    const { value, error } = tryNode(model, node, { ...blank, inputs: Object.fromEntries(given) });
    // A proof leaves the limits aside. Most random operands are of the wrong kinds, so a part of the errors is enough.
    if (error && (error.code === "limit-exceeded" || at % 5 > 0)) return [];
    const goal = encoded(() => {
      const result = run.node(node);
      if (error) return result.fails;
      return t.and(t.not(result.fails), sameness(problem.encoding, result.value, constant(value)));
    });
    return { goal, text: `${text} is ${error?.code ?? JSON.stringify(value)}` };
  });
  async function among(some: typeof goals): Promise<string[]> {
    const goal = t.and(problem.premise, ...some.map((each) => each.goal));
    if ((await solve(goal, { milliseconds: 2000 })) !== "none") return [];
    if (some.length === 1) return [some[0].text];
    const half = some.length >> 1;
    return [...(await among(some.slice(0, half))), ...(await among(some.slice(half)))];
  }
  return among(goals);
}

test("the encoding of an operation allows what the engine does", { timeout: 3_600_000 }, async () => {
  const texts = fc.array(expression, { minLength: 150, maxLength: 150 });
  const dialects = fc.constantFrom("standard", "standard", "kie", "camunda", "camunda7");
  const isAllowed = fc.asyncProperty(texts, pins, dialects, async (...batch) => {
    expect(await withSolver(() => ruledOut(...batch))).toEqual([]);
  });
  const [seed, numRuns] = [Number(process.env.SEED ?? 1), Number(process.env.RUNS ?? 20)];
  await fc.assert(isAllowed, { seed, numRuns, endOnFailure: true, unbiased: true });
});
