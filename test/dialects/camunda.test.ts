// Models in Camunda 7, in Camunda 8, and in files that name neither.

import { describe, expect, test } from "vitest";
import { readModel, writeDmn, writeVdj } from "../../src/formats/index.ts";
import { explain, loadModel } from "../../src/index.ts";
import { partsOfKind } from "../../src/resolve/index.ts";
import { answer, answerOf, decision, literal, load, table, xml } from "./models.ts";

const BOTH = "ambiguous-dialect";
const MISSING = "missing-input";

describe("a required decision", () => {
  const one = table(["x"], ["out"], [["1", '"a"']]);
  const two = table(
    ["x"],
    ["out", "more"],
    [
      ["1", '"a"', '"b"'],
      ["1, 2", '"c"', ""],
    ],
    "FIRST",
  );
  const many = table(
    ["x"],
    ["out", "more"],
    [
      ["1", '"a"', '"b"'],
      ["1, 2", '"c"', ""],
    ],
    "COLLECT",
  );
  const reading = (tool, logic, text, inputs, variable = "") =>
    answer(load(tool, decision("r", logic, { variable }), decision("d", literal(text), { requires: ["r"] })), inputs);

  test.each([
    [8, one, "r", { x: 1 }, ["a"]],
    [8, one, "r", { x: 2, r: "given" }, [null]],
    [8, one, "[out, R]", { x: 1, out: 1, R: 2 }, [[1, 2]]],
    [8, two, "r.more", { x: 1 }, ["b"]],
    [7, one, "out", { x: 1, out: "given" }, ["a"]],
    [7, one, "out", { x: 2, out: "given" }, ["given"]],
    [7, one, "r", { x: 1 }, [null, MISSING]],
    [7, two, "[out, more]", { x: 2, more: "given" }, [["c", "given"]]],
    [7, many, "[out, more]", { x: 1 }, [[["a", "c"], ["b"]]]],
    [7, many, "[out, more]", { x: 2 }, [[["c"], null]]],
    [7, many, "out", { x: 3 }, [null]],
    [
      7,
      table(
        ["x"],
        ["out"],
        [
          ["-", "2"],
          ["-", "3"],
        ],
        "COLLECT+SUM",
      ),
      "out",
      { x: 1 },
      [5],
    ],
    ["unmarked", two, "[r.out, more, R.more]", { x: 1 }, [["a", "b", "b"]]],
    ["unmarked", one, "R", { x: 1, R: "given" }, ["given"]],
    ["unmarked", one, "r", { x: 1, r: "given" }, ["a", BOTH]],
    ["unmarked", one, "out", { x: 1, out: "given" }, ["a", BOTH]],
    ["unmarked", table([], ["r"], [["1"]]), "r", {}, [1]],
    ["unmarked", table([], ["r", "s"], [["1", "2"]]), "r", {}, [1, BOTH]],
    ["unmarked", table([], ["r", "s"], [["1", "2"]]), "r.s", {}, [2, BOTH]],
    ["unmarked", table([], ["out"], [["'a'"]]), "[r, out]", {}, [["a", "a"]]],
  ])("%#: %s", (tool, logic, text, inputs, expected) => {
    expect(reading(tool, logic, text, inputs)).toEqual(expected);
  });

  test.each([7, 8, "unmarked"])("goes by its variable in %s", (tool) => {
    expect(reading(tool, literal("2"), "[v, r]", {}, "v")).toEqual([[2, null], MISSING]);
  });

  test("is seen through other decisions in Camunda 7 alone, and the later hides the earlier", () => {
    const chain = (tool, text) =>
      load(
        tool,
        decision("a", table([], ["out", "first"], [["1", "1"]])),
        decision("b", table(["x"], ["out"], [["true", "2"]]), { requires: ["a"] }),
        decision("d", literal(text), { requires: ["b"] }),
      );
    expect(answer(chain(7, "[out, first]"), { x: true })).toEqual([[2, 1]]);
    expect(answer(chain(7, "[out, first]"), { x: false })).toEqual([[1, 1]]);
    expect(answer(chain(8, "a"), { x: true })).toEqual([null, MISSING]);
  });

  test.each([
    [literal("assert(1, false)"), "assertion-failed"],
    [table([], ["r"], [["1"], ["2"]]), "hit-policy"],
    [table([], ["r"], [["1"], ["2"]], "ANY"), "hit-policy"],
  ])("fails those that read it, %#", (logic, code) => {
    for (const tool of [7, 8, "unmarked"]) expect(reading(tool, logic, "get or else(r, 0)", {})).toEqual([null, code]);
  });
});

describe("a table", () => {
  const rules = [["1", "5"]];
  test.each([
    ["COLLECT", ["out"], [[]], [null], [null, BOTH]],
    ["RULE ORDER", ["out"], [[]], [null], [null, BOTH]],
    ["COLLECT+COUNT", ["out"], [0], [null], [0, BOTH]],
    ["COLLECT+SUM", ["out"], [null], [null], [null]],
    ["UNIQUE", [""], [null], [null], [null]],
    ["UNIQUE", ["out::9"], [null], [9], [9, BOTH]],
    ["COLLECT+COUNT", ["out::9"], [0], [9], [9, BOTH]],
  ])("with no hit under %s and %j", (policy, outputs, ...expected) => {
    expect([7, 8, "unmarked"].map((tool) => answerOf(tool, table(["x"], outputs, rules, policy), { x: 2 }))).toEqual(
      expected,
    );
  });

  test("gives only the defaults that it has in Camunda 8", () => {
    const withDefaults = (outputs) => answerOf(8, table(["x"], outputs, [["1", "1", "1", "1"]]), { x: 2 });
    expect(withDefaults(["a::7", "b", "c::9"])).toEqual([{ a: 7, c: 9 }]);
    expect(withDefaults(["a", "b::8", "c"])).toEqual([8]);
  });

  test("leaves an empty output out in Camunda 7", () => {
    const wide = table(
      ["x"],
      ["a", "b"],
      [
        ["1", "", "x"],
        ["2", "2", ""],
      ],
    );
    expect([1, 2].map((x) => answerOf(7, wide, { x }))).toEqual([[{ b: 1 }], [{ a: 2 }]]);
    expect(answerOf(8, wide, { x: 2 })).toEqual([{ a: 2, b: null }]);
    const tall = (policy) => table([], ["a"], [["2"], [""], ["3"]], policy);
    expect(["COLLECT", "COLLECT+SUM", "COLLECT+COUNT"].map((policy) => answerOf(7, tall(policy)))).toEqual([
      [[2, 3]],
      [5],
      [2],
    ]);
    expect(answerOf(8, tall("COLLECT"))).toEqual([[2, null, 3]]);
  });

  test.each([7, 8, "unmarked"])("aggregates the numbers of one output in %s", (tool) => {
    expect(answerOf(tool, table([], ["a"], [["10"], ["9"]], "COLLECT+MIN"))).toEqual([9]);
    expect(answerOf(tool, table([], ["a"], [['"ten"'], ['"9"']], "COLLECT+MIN"))).toEqual([null, "type-mismatch"]);
    expect(answerOf(tool, table([], ["a", "b"], [["1", "2"]], "COLLECT+SUM"))).toEqual([null, "invalid-table"]);
  });

  test.each([
    [7, "a", "SUM", [19.5]],
    [7, "a", "MAX", [10]],
    [7, "a", "MIN", [9.5]],
    [7, "a:string", "SUM", [null, "type-mismatch"]],
    [8, "a", "SUM", [null, "type-mismatch"]],
    ["unmarked", "a", "SUM", [19.5]],
  ])("in %s, numeric strings in the output %s under %s give %j", (tool, output, aggregation, expected) => {
    expect(answerOf(tool, table([], [output], [['"10"'], ['"9.5"']], `COLLECT+${aggregation}`))).toEqual(expected);
  });

  test.each([
    [8, "amount > 100", ["high"]],
    [7, "[juel] amount > 100", ["high"]],
    [8, "-", ["high"]],
    [8, "> 100", [null, "invalid-table"]],
    [8, "? > 100", [null, "invalid-table"]],
    [7, '"a"', [null, "invalid-table"]],
    ["standard", "amount > 100", [null, "invalid-table"]],
  ])("in %s, the cell %s of a column with no expression gives %j", (tool, cell, expected) => {
    expect(answerOf(tool, table([""], ["out"], [[cell, '"high"']]), { amount: 500 })).toEqual(expected);
  });

  test("is refused under PRIORITY in Camunda 7, and ranked in 8, which allows values beyond those listed", () => {
    const ranked = table([], ["out"], [['"other"'], ['"low"'], ['"high"']], "OUTPUT ORDER").replace(
      "</output>",
      "<outputValues><text>high, low</text></outputValues></output>",
    );
    expect(answerOf(8, ranked)).toEqual([["high", "low", "other"]]);
    expect(answerOf("unmarked", ranked)).toEqual([["high", "low", "other"]]);
    expect(answerOf(7, ranked)).toEqual([null, "unsupported-logic"]);
  });

  test.each([
    ["", 1, true],
    ["y > 1", "anything", true],
    ["y > 5", "anything", false],
    ['starts with(s, "CAM"), "other"', "anything", true],
    ["not(y > 5)", 1, true],
    ["true", false, false],
    ["y", 2, true],
    ["ys", 4, true],
    ["ys", 5, false],
    ["y > null", 1, false],
    ['"a" in ?', ["a"], true],
    ["? > y", 1, false],
    ["cellInput > y", 3, true],
    ["some cellInput in ys satisfies cellInput > 3", 1, true],
  ])("matches the cell %j with %j: %s", (cell, x, matches) => {
    const inputs = { x, y: 2, ys: [3, 4], s: "CAM-1" };
    for (const tool of [7, 8])
      expect(answerOf(tool, table(["x"], [""], [[cell, "1"]]), inputs)[0]).toBe(matches ? 1 : null);
  });

  test("keeps its constant cells indexed", () => {
    const cells = ['"a", "b"', "not(1)", "[1..5]", '< date("2026-01-01")', 'duration("P1D")', "-3", 'upper case("a")'];
    for (const tool of [7, 8, "unmarked"]) {
      const [{ inputs }] = load(
        tool,
        decision(
          "d",
          table(
            ["x"],
            [""],
            cells.map((cell) => [cell, "1"]),
          ),
        ),
      ).resolved.nodes.flatMap(({ logic }) => partsOfKind(logic, "table"));
      expect(inputs[0].formulas.size).toBe(0);
    }
  });
});

test("in Camunda 7, a count of no rules binds no name", () => {
  const counted = decision("r", table(["x"], ["n"], [["1", "5"]], "COLLECT+COUNT"));
  const model = load(7, counted, decision("d", literal("n"), { requires: ["r"] }));
  expect([{ x: 1 }, { x: 2 }, { x: 2, n: 7 }].map((inputs) => answer(model, inputs)[0])).toEqual([1, null, 7]);
});

describe("a type", () => {
  const FAILS = [null, "conversion-failed"];
  test.each([
    ["string", 4.5, ["4.5"]],
    ["String", true, ["true"]],
    ["string", ["a", { value: 1, unit: "kg" }], ["[a, {value=1, unit=kg}]"]],
    ["string", { value: "gold", type: "String" }, FAILS],
    ["string", { value: "gold" }, FAILS],
    ["boolean", "TRUE", [true]],
    ["boolean", "yes", FAILS],
    ["boolean", 1, FAILS],
    ["integer", "-12", [-12]],
    ["integer", 2147483647, [2147483647]],
    ["integer", 2147483648, FAILS],
    ["integer", 1.5, FAILS],
    ["integer", "1.0", FAILS],
    ["long", 2147483648, [2147483648]],
    ["long", "9223372036854775808", FAILS],
    ["double", "1.5e2", [150]],
    ["double", "many", FAILS],
    ["date", "2026-03-31T14:30:00", ["2026-03-31T14:30:00"]],
    ["date", "2026-03-31T14:30:00.000+0200", ["2026-03-31T12:30:00"]],
    ["date", new Date(0), ["1970-01-01T00:00:00"]],
    ["date", "2026-03-31", FAILS],
    ["integer", null, [null]],
    ["number", "5", ["5"]],
  ])("%s converts %j in Camunda 7, and not in 8", (type, x, expected) => {
    expect(answerOf(7, table([], [`out:${type}`], [["x"]]), { x })).toEqual(expected);
    expect(answer(load(7, decision("d", literal("x"), { variable: `v:${type}` })), { x })).toEqual(expected);
    expect(answerOf(7, table([`x:${type}`], ["out"], [["-", "1"]]), { x })).toEqual(expected === FAILS ? FAILS : [1]);
    if (!(x instanceof Date))
      expect(answerOf(8, table([`x:${type}`], [`out:${type}`], [["-", "x"]]), { x })).toEqual([x]);
  });

  test("says what to do with a variable that is wrapped for Camunda 7's REST API", () => {
    const model = load(7, decision("d", table(["x:integer"], ["out"], [["-", "1"]])));
    expect(model.evaluate({ x: { value: 1, type: "Integer", valueInfo: {} } }).diagnostics).toMatchObject([
      { hint: expect.stringContaining("pass the value itself") },
    ]);
  });

  test("converts before the cells are tested, and converts constants", () => {
    const dated = table(["x:date"], ["out:string"], [['< date and time("2026-01-01T00:00:00")', "1"]]);
    expect(answerOf(7, dated, { x: "2025-06-01T00:00:00" })).toEqual(["1"]);
    expect(answerOf("unmarked", dated, { x: "2025-06-01T00:00:00" })).toEqual([1, BOTH]);
    expect(answerOf(8, dated, { x: "2025-06-01T00:00:00" })).toEqual([null, "type-mismatch"]);
    expect(answerOf(7, table([], ["out:date"], [['date("2026-01-01")']]))).toEqual(FAILS);
  });

  test.each([
    ["x:integer", "< 10", 5, [1]],
    ["x:integer", "< 10", "5", [1, BOTH]],
    ["x:integer", "< 10", 5.5, [1, BOTH]],
    ["x:string", "< 10", 5, [1]],
    ["x:string", '"5"', 5, [1, BOTH]],
  ])("in a file of either version, %s and %s take %j", (column, cell, x, expected) => {
    expect(answerOf("unmarked", table([column], ["out"], [[cell, "1"]]), { x })).toEqual(expected);
  });

  test.each([
    ["number", "1", [1]],
    ["feel:number", '"1"', [null, "type-mismatch"]],
    ["number", "[1]", [null, "type-mismatch"]],
    ["dateTime", "null", [null]],
    ["integer", '"1"', ["1"]],
  ])("%s on a decision checks %s in Camunda 8", (type, text, expected) => {
    const source = xml(8, decision("d", literal(text), { variable: "v:TYPE" })).replace("TYPE", type);
    expect(answer(loadModel(source))).toEqual(expected);
  });
});

test.each([
  ["number", "f(1)", [1]],
  ["feel:number", 'f("1")', [null, "type-mismatch"]],
  ["integer", 'f("1")', ["1"]],
])("a parameter of type %s takes %s in Camunda 8", (type, call, expected) => {
  const logic = `<encapsulatedLogic><formalParameter name="p" typeRef="${type}"/>${literal("p")}</encapsulatedLogic>`;
  const caller = decision(
    "d",
    `<knowledgeRequirement><requiredKnowledge href="#f"/></knowledgeRequirement>${literal(call)}`,
  );
  expect(answer(load(8, `<businessKnowledgeModel id="f" name="f">${logic}</businessKnowledgeModel>`, caller))).toEqual(
    expected,
  );
});

describe("a model", () => {
  const counting = decision("d", table(["x"], ["out"], [["1", "5"]], "COLLECT+COUNT"));

  test("that names no version says where they differ, and the option settles it", () => {
    const source = xml("unmarked", counting);
    expect(loadModel(source).diagnostics).toMatchObject([
      { code: BOTH, hint: expect.stringMatching(/"camunda7".*dialect/) },
    ]);
    for (const [dialect, value] of [
      ["camunda7", 0],
      ["camunda", null],
      ["standard", 0],
    ]) {
      const model = loadModel(source, { dialect });
      expect([model.diagnostics, answer(model, { x: 2 })]).toEqual([[], [value]]);
    }
    expect(answer(loadModel(xml(8, counting), { dialect: "camunda7" }), { x: 2 })).toEqual([0]);
  });

  test.each([7, 8, "unmarked", "flowable"])("of %s keeps its dialect through conversions", (tool) => {
    const read = readModel(xml(tool, counting));
    for (const source of [writeDmn(read), writeVdj(read), writeDmn(readModel(writeVdj(read)))])
      expect(answer(loadModel(source), { x: 2 })).toEqual(answer(loadModel(read), { x: 2 }));
  });

  test("reads the caller's variables, whatever input data it draws", () => {
    const drawn =
      '<inputData id="i" name="Number of Guests"/><inputData id="j" name="day"><variable name="day" typeRef="date"/></inputData>';
    const logic = table(["guests:integer", "sum:double"], ["out"], [["-", "-", "day + product"]]);
    const model = load(
      8,
      drawn,
      decision("d", `<informationRequirement><requiredInput href="#i"/></informationRequirement>${logic}`),
    );
    expect(answer(model, { guests: 1, sum: 1, day: "2026-01-05", product: "!" })).toEqual(["2026-01-05!"]);
    expect(model.describe().inputs.map(({ name, type }) => `${name}: ${type.name}`)).toEqual([
      "guests: number",
      "sum: number",
      "day: date",
      "product: Any",
    ]);
    expect(model.definitions.inputData).toHaveLength(2);
  });

  test.each([
    [7, "[javascript] x + 1", /javascript/],
    ["unmarked", "[groovy] x + 1", /groovy/],
    [8, "[juel] x + 1", /Camunda 8 does not run JUEL/],
  ])("of %s refuses %s, and its other decisions run", (tool, text, message) => {
    for (const logic of [
      literal(text),
      table(["x"], ["out"], [[text, "1"]]),
      table([text], ["out"], [["-", "1"]]),
      table([], ["out"], [[text]]),
    ]) {
      const { outputs, diagnostics } = load(tool, decision("d", logic), decision("e", literal("2"))).evaluate({ x: 1 });
      expect(outputs).toEqual({ D: null, E: 2 });
      expect(diagnostics).toMatchObject([
        { code: "unsupported-logic", severity: "error", message: expect.stringMatching(message) },
      ]);
    }
  });

  test("is explained, and found at fault, in its own words", () => {
    const model = load(
      7,
      decision(
        "r",
        table(
          ["tier:string"],
          ["rate:integer"],
          [
            ['[juel] cellInput == "gold"', "2"],
            ["'odd'", "1.5"],
          ],
        ),
      ),
      decision("d", literal("rate * 10"), { requires: ["r"] }),
    );
    expect(explain(model.evaluate({ tier: "gold" }, { trace: true }).trace).split("\n")).toEqual([
      "R = 2",
      '  read tier = "gold"',
      '  table (UNIQUE) on tier = "gold"',
      '    rule 1: tier: cellInput == "gold" → 2',
      "",
      "D = 20",
      "  read R = 2",
    ]);
    expect(model.evaluate({ tier: "odd" }).diagnostics).toMatchObject([
      { code: "conversion-failed", location: { decision: "R", rule: 2, column: "rate", text: "1.5" } },
    ]);
  });
});
