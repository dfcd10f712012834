// JUEL: its expressions, its cells, and the files that hold it with no mark.

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { generateTests } from "../../src/analysis/index.ts";
import { evaluateFeel, loadModel } from "../../src/index.ts";
import { partsOfKind } from "../../src/resolve/index.ts";
import { answer, answerOf, decision, literal, load, table, xml } from "./models.ts";

const wrap = (text: string) => `\${${text}}`;
const inputs = { n: 7, s: "Gold", none: null, items: ["a", "b"], order: { total: 12, year: 2026, "a-b": 1 }, in: 2 };
const juel = (text: string) => evaluateFeel(wrap(text), inputs, { dialect: "camunda7" });

test.each([
  ["1 + 2 * 3 - -4", 11],
  ["n / 2 + n div 7", 4.5],
  ["-n % 4 + n mod -4 * 10", 27],
  ["'5' + none + \"\" + 1e1", 15],
  ["n == '7' && n ne 8 and 'true' == true", true],
  ["none == null && !(none < 1) && !(none >= 1) && none != 0", true],
  ["n gt 9 || not (s le 'A')", true],
  ["none ? 1 : n > 5 ? 2 : 3", 2],
  ["false && s > 1", false],
  ["empty none and empty '' and not empty items and !empty order", true],
  ["items[0]", "a"],
  ["items[n - 6]", "b"],
  ["items[2] == null && items[-1] == null && none[0] == null", true],
  ["order.total + order['a-b'] + order.year + in", 2041],
  [String.raw`'it\'s "}" \\'`, `it's "}" \\`],
  ["s.toLowerCase().startsWith('go') && s.contains('ol') && s.equalsIgnoreCase('GOLD')", true],
  ["s.substring(1, 3).concat(s.length()).replace('l', '$&')", "o$&4"],
  ["s.matches('G|Gold') && !s.matches('ol') && s.matches('(?i)gold')", true],
  ["items.contains('b') && items.size() == 2 && items.get(1).equals('b') && order.containsKey('total')", true],
  ["none.contains('x')", null],
  ["variableContext.resolve('n').getValue() + variableContext.resolve(\"in\").value", 9],
])("%s is %j", (text, value) => {
  expect(juel(text)).toEqual({ value, diagnostics: [] });
});

test("text around the braces makes a string", () => {
  const text = `${wrap("s")} has ${wrap("n")}${wrap("none")}.`;
  expect(evaluateFeel(text, inputs, { dialect: "camunda7" }).value).toBe("Gold has 7.");
});

test.each([
  ["s + 1", "conversion-failed", /"Gold" as a number/],
  ["(n / 0) + 1", "division-by-zero", /zero/],
  ["n && true", "conversion-failed", /true or false/],
  ["items.get(5)", "invalid-argument", /get\(\)/],
  ["n.length()", "invalid-argument", /length\(\)/],
  ["rules.check(n)", "unsupported-logic", /check\(\)/],
  ["fn:size(items)", "unsupported-logic", /fn:size\(\)/],
  ["n = 1", "syntax-error", /JUEL/],
  [`head-of-${wrap("s")}`, "syntax-error", /inside a JUEL expression/],
  ["'open", "syntax-error", /JUEL/],
  ["(".repeat(5000), "limit-exceeded", /depth/],
])("refusal %#", (text, code, message) => {
  expect(juel(text)).toMatchObject({ value: null, diagnostics: [{ code, message: expect.stringMatching(message) }] });
});

test("an input on which a method of strings is called gets text in generated tests", () => {
  const model = load(7, decision("d", table(["n:integer"], ["out"], [["> 5", wrap("team.toLowerCase()")]])));
  const { cases, unfired } = generateTests(model);
  expect([unfired, cases[0].inputs.team]).toEqual([[], expect.any(String)]);
});

describe("an input cell", () => {
  test.each([
    ['[juel] cellInput == "gold"', "x:string", "gold", true],
    [wrap("cellInput >= 5 && cellInput < 9"), "x:integer", "8", true],
    [wrap("cellInput >= 5 && cellInput < 9"), "x:integer", 9, false],
    [wrap("cellInput == 5"), "x", "5", true],
    ['[juel] cellInput.contains("ol")', "x:string", "gold", true],
    [wrap("tier == 'gold' && inputVariableName == 'tier'"), "x:string:tier", "gold", true],
    [wrap("x == 1"), "x", 1, true],
    ['[juel] "gold"', "x:string", "gold", false],
    [wrap("'true'"), "x", true, false],
    ["cellInput == 'gold'", "x:string", "gold", true],
    ["'silver', 'gold'", "x:string", "gold", true],
    ["[juel] ", "x", 1, true],
  ])("%s in %s on %j", (cell, column, x, matches) => {
    expect(answerOf(7, table([column], ["out"], [[cell, "1"]]), { x })).toEqual([matches ? 1 : null]);
  });

  test("is indexed where it is simple", () => {
    const cells = [
      "cellInput == 1 || 3 < cellInput",
      "cellInput >= 5 && cellInput < 9",
      "cellInput != 1 and cellInput ne 2",
    ];
    const model = load(
      7,
      decision(
        "d",
        table(
          ["x:long"],
          ["out"],
          cells.map((cell) => [wrap(cell), "1"]),
          "FIRST",
        ),
      ),
    );
    const [{ inputs }] = model.resolved.nodes.flatMap(({ logic }) => partsOfKind(logic, "table"));
    expect(inputs[0].formulas.size).toBe(0);
  });

  test("matches just where its condition is true as an expression", () => {
    const values = {
      long: [0, 1, 2, 3],
      string: ["", "a", "b", "1", "true"],
      boolean: [true, false],
      "": ["", "a", "b", "1"],
    };
    const cases = Object.entries(values).map(([type, own]) => {
      const operand = fc.constantFrom(...own, null).map((value) => JSON.stringify(value));
      const operator = fc.constantFrom(...(type === "boolean" ? ["==", "!="] : ["==", "!=", "<", "<=", ">", ">="]));
      const comparison = fc
        .tuple(operator, operand, fc.boolean())
        .map(([sign, other, swapped]) => (swapped ? `${other} ${sign} cellInput` : `cellInput ${sign} ${other}`));
      const { condition } = fc.letrec((tie) => ({
        condition: fc.oneof(
          { maxDepth: 2 },
          type === "boolean" ? fc.oneof(comparison, fc.constant("cellInput")) : comparison,
          tie("condition").map((inner) => `!(${inner})`),
          fc
            .tuple(tie("condition"), fc.constantFrom("&&", "||"), tie("condition"))
            .map((parts) => `(${parts.join(" ")})`),
        ),
      }));
      return fc.tuple(fc.constant(type), fc.constant([...own, null]), condition);
    });
    const property = fc.property(fc.oneof(...cases), ([type, candidates, condition]) => {
      const model = load(7, decision("d", table([`x:${type}`], ["out"], [[wrap(condition), "true"]])));
      for (const x of candidates) {
        const { value } = evaluateFeel(wrap(condition), { cellInput: x }, { dialect: "camunda7" });
        expect(answer(model, { x })).toEqual([value === true ? true : null]);
      }
    });
    fc.assert(property, { seed: 7, numRuns: 600 });
  });
});

describe("a file with no mark", () => {
  test.each([["'a'"], ["items[0]"], [wrap("items[0]")], ["n > 5 ? 'a' : 'b'"], ['empty none ? "a" : "b"']])(
    "reads %s as JUEL",
    (output) => {
      expect(answerOf("unmarked", table(["n"], ["out"], [["> 5", output]]), inputs)).toEqual(["a"]);
    },
  );

  test("counts from 0 throughout once one text shows JUEL, but for texts that are plainly FEEL", () => {
    const outputs = ["'x'", "items[1]", "[feel] items[1]", "upper case(s)", 's + "!"'];
    const logic = table([], ["a", "b", "c", "d", "e"], [outputs]);
    expect(answerOf("unmarked", logic, inputs)).toEqual([{ a: "x", b: "b", c: "a", d: "GOLD", e: "Gold!" }]);
  });

  test("is FEEL otherwise, with a warning where DMN 1.1 could mean either", () => {
    const source = xml("unmarked", decision("d", literal("items[1]")), decision("e", literal(`"it's == 100%"`)));
    expect(answer(loadModel(source), inputs)).toEqual(["a"]);
    expect(loadModel(source).diagnostics).toEqual([]);
    const old = loadModel(source.replace(/https:[^"]*/, "http://www.omg.org/spec/DMN/20151101/dmn.xsd"));
    expect(old.diagnostics).toMatchObject([{ code: "ambiguous-dialect", location: { decision: "D" } }]);
  });
});
