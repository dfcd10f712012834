// The analysis where decisions fail: a failure is no null, and each declared type is a claim that needs a proof.
import { describe, expect, test } from "vitest";
import {
  checkModel,
  diffModels,
  formatDiff,
  formatWhyNot,
  jsonSchemas,
  matchCells,
  typeScriptTypes,
  whyNot,
} from "../../src/analysis/index.ts";
import { shapeOfInputs } from "../../src/batch/shapes.ts";
import { loadModel } from "../../src/index.ts";
import { modelOf, type TableSpec } from "./models.ts";

const table = (name: string, policy: string, columns: TableSpec["columns"], rules: string, output = {}) => ({
  name,
  policy,
  columns,
  rules: rules.split(";").map((rule) => rule.split("|").map((cell) => cell.trim())),
  outputs: [{ name, ...output }],
});
const numbers = { X: "number", Y: "number" };
const formula = (text: string, inputs: Record<string, string> = numbers) => modelOf(inputs, [{ name: "T", text }]);
const ruled = (policy: string, columns: string[], rules: string) =>
  modelOf(numbers, [table("T", policy, columns, rules)]);
const asking = (on_failure: string) =>
  modelOf({}, [
    {
      name: "A",
      logic: {
        kind: "agentDecision",
        agent: { prompt_template: "Go?", output_type: { type_ref: "boolean" }, policy: { on_failure } },
      },
    },
    { name: "T", text: "if A then 1 else null" },
  ]);

describe("a comparison", () => {
  test.each([
    ["null, and a division by zero", formula("if X = 0 then null else 1 / X"), formula("1 / X")],
    ["an entry that nothing reads", formula("X"), formula("{ a: 1 / X, b: X }.b")],
    [
      "a column that no rule tests",
      ruled("FIRST", ["X"], "> 0 | 1; - | 2"),
      ruled("FIRST", ["X", "Y"], "> 0 | - | 1; - | - | 2"),
    ],
    [
      "a rule for null, which lets the input be absent",
      ruled("FIRST", ["X"], "null | 2; > 0 | 1; - | 2"),
      ruled("FIRST", ["X"], "> 0 | 1; - | 2"),
    ],
    ["an absent field", formula("if X.a = null then null else X.a", { X: "" }), formula("X.a", { X: "" })],
    [
      "a cell that is now tested first",
      ruled("FIRST", ["X"], "> 0 | 1; > 1 / Y | 1"),
      ruled("FIRST", ["X"], "> 1 / Y | 1; > 0 | 1"),
    ],
    ["a gap, and an overlap", ruled("UNIQUE", ["X"], "< 0 | 1; > 0 | 1"), ruled("UNIQUE", ["X"], "<= 0 | 1; >= 0 | 1")],
    [
      "an operand that no longer covers an error",
      formula("X = 0 or 1 / X > 1"),
      formula("if 1 / X > 1 then true else X = 0"),
    ],
    ["an agent's failure", asking("null"), asking("error")],
  ])("tells a failure from an answer: %s", (_, old, next) => {
    const { equivalent, changes } = diffModels(old, next, { budget: 1e8 });
    expect(equivalent).toBe(false);
    expect(changes.map(({ fails }) => fails)).toContainEqual(["after"]);
  });

  test.each([
    ["operands in another order", formula("X = 0 or 1 / X > 1"), formula("1 / X > 1 or X = 0")],
    ["a part that gets a name", formula("X * Y + 1"), formula("{ a: X * Y, b: a + 1 }.b")],
    [
      "computed cells in another order",
      ruled("UNIQUE", ["X"], "< Y | 1; >= Y | 2"),
      ruled("UNIQUE", ["X"], ">= Y | 2; < Y | 1"),
    ],
  ])("proves the same, failures included: %s", (_, old, next) => {
    expect(diffModels(old, next).equivalent).toBe(true);
  });

  test("lists an input that is newly needed once, and not for each rule", () => {
    const result = diffModels(
      ruled("FIRST", ["X"], "< 0 | 1; < 5 | 2; - | 3"),
      ruled("FIRST", ["X", "Y"], "< 0 | - | 1; < 5 | - | 2; - | - | 3"),
    );
    expect(result.changes).toHaveLength(1);
    expect(result.changes[0].example).not.toHaveProperty("Y");
    expect(formatDiff(result)).toMatch(/→ fails, for example\n {2}among the inputs where Y is absent\n/);
  });
});

describe("the caller's variable beneath a Camunda binding", () => {
  const load = (result: string) =>
    loadModel(
      modelOf({}, [
        table("Up", "FIRST", ["X"], '> 0 | "a"', { name: "risk" }),
        { ...table("T", "FIRST", ["risk"], `"b" | ${result}`), requires: ["Up"] },
      ]),
      { dialect: "camunda7" },
    );
  const inputs = { X: 0, risk: "b" };

  test("is compared", () => {
    expect(load("1").evaluate(inputs).outputs).toEqual({ T: 1 });
    expect(diffModels(load("1"), load("2")).changes).toMatchObject([{ before: 1, after: 2, example: { risk: "b" } }]);
  });

  test("is matched with the cells", () => {
    expect(matchCells(load("1"), inputs, { decision: "T" })).toMatchObject([{ values: ["b"], hits: [1] }]);
  });
});

describe("a check of types", () => {
  const money = { item_definitions: [{ name: "money", type_ref: "number", allowed_values: ">= 0" }] };
  const priced = (text: string, inputs = {}, more = {}) =>
    modelOf(
      { Garage: "boolean", ...inputs },
      [table("Discount", "UNIQUE", ["Garage"], "true | 120; false | 0"), { name: "Premium", text, type: "money" }],
      { ...money, ...more },
    );
  const verdict = (source: object) => {
    const { findings, unproved } = checkModel(source);
    return [...findings.map(({ kind }) => kind), ...unproved.map(({ kind }) => `unproved ${kind}`)];
  };
  const capped = (output: string) =>
    modelOf({ X: "number" }, [table("T", "FIRST", ["X"], `[0..50] | ${output}; - | 0`, { values: "[0..100]" })]);
  const half = {
    business_knowledge_models: [
      {
        name: "Half",
        encapsulated_logic: {
          kind: "functionDefinition",
          parameters: [{ name: "p", type_ref: "money" }],
          body: { kind: "literalExpression", text: "p * 0.5" },
        },
      },
    ],
  };

  test("refutes a constraint with an input that breaks it", () => {
    expect(checkModel(priced("100 - Discount")).findings).toMatchObject([
      { kind: "not-allowed", severity: "error", decision: "Premium", example: { Garage: true } },
    ]);
  });

  test.each([
    ["few values", priced("120 - Discount"), []],
    ["the extent of a sum", priced("Base * 2 + Discount", { Base: "money" }), []],
    ["a condition", priced("if Base > 0 then Base else Discount", { Base: "number" }), []],
    ["an input that is not bounded", priced("Base + Discount", { Base: "number" }), ["not-allowed"]],
    ["a branch of another type", priced('if Garage then "free" else Discount'), ["type-mismatch"]],
    ["a rule's own bounds", capped("X * 2"), []],
    ["a rule's own bounds, which are too wide", capped("X * 3"), ["not-allowed"]],
    ["an argument", priced("Half(Discount)", {}, half), []],
    ["an argument that may be negative", priced("Half(Discount - 1)", {}, half), ["not-allowed"]],
    [
      "a column that gets what no cell can be compared with",
      modelOf({ X: "number" }, [
        { name: "Up", text: 'if X > 0 then 1 else "a"' },
        table("T", "FIRST", ["Up"], "1 | 1"),
      ]),
      ["type-mismatch"],
    ],
    ...[
      ["sort(reverse(L), function(a, b) a < b)", []],
      ["concatenate(L, [1])", ["type-mismatch"]],
    ].map(([text, kinds]) => [
      text,
      modelOf({ L: "texts" }, [{ name: "T", text, type: "texts" }], {
        item_definitions: [{ name: "texts", type_ref: "string", is_collection: true }],
      }),
      kinds,
    ]),
    [
      "a function that is not looked into",
      priced("abs(Base) + Discount", { Base: "number" }),
      ["unproved not-allowed"],
    ],
  ])("%s", (_, source, expected) => {
    expect(verdict(source)).toEqual(expected);
  });

  test.each([
    ["Grade", '"a", "b"', ["not-allowed"]],
    ["Grade", '"a", "b", "c"', []],
    ["Free", '"a", "b"', []],
    ['if Grade = "c" then null else Grade', '"a", "b"', ["not-allowed"]],
    ['if Grade = "c" then null else Grade', '"a", "b", null', []],
  ])("a column that gets %s and allows %s", (expression, values, expected) => {
    const source = modelOf(
      { [expression === "Free" ? "Free" : "Grade"]: expression === "Free" ? "string" : "grade" },
      [table("T", "FIRST", [{ expression, values }], "- | 1")],
      { item_definitions: [{ name: "grade", type_ref: "string", allowed_values: '"a", "b", "c"' }] },
    );
    const { findings, proved } = checkModel(source, { dialect: "standard" });
    expect([findings.map(({ kind }) => kind), proved]).toEqual([expected, true]);
  });

  test("says of an open point which value and which constraint it is", () => {
    expect(checkModel(priced("abs(Base) + Discount", { Base: "number" })).unproved).toMatchObject([
      {
        decision: "Premium",
        reason: "beyond-proof",
        check: { subject: 'the decision "Premium"', type: "number", allowed: [">= 0"] },
      },
    ]);
  });
});

test("two tests that exclude each other do not hide the input that meets one", () => {
  const zone = table("Zone", "FIRST", ["P"], 'starts with(?, "1") | "c"; starts with(?, "2") | "r"; - | "x"');
  const charge = table(
    "T",
    "UNIQUE",
    ["Zone", "W"],
    '"c" | <= 5 | 1; "r" | <= 5 | 2; "c", "r" | > 5 | W * 2; "x" | - | W * 3',
  );
  expect(checkModel(modelOf({ P: "string", W: "number:> 0" }, [zone, charge]))).toMatchObject({
    findings: [],
    proved: true,
  });
});

describe("a check finds slips", () => {
  const kindsIn = (source: object) => checkModel(source).findings.map(({ kind }) => kind);

  test.each([
    ["< 10,000", true],
    ["> 0,45", true],
    ["not(>= 1,500)", true],
    ["1,000,000", true],
    ["2,500", true],
    ["1,2,3", false],
    ["100,200", false],
    ["< 10, 500", false],
    ["< 10,>20", false],
    ["< max(10,000)", false],
  ])("a comma within a number in %s: %s", (cell, isFound) => {
    expect(kindsIn(ruled("FIRST", ["X"], `${cell} | 1; - | 2`)).includes("comma-in-number")).toBe(isFound);
  });

  test("an empty result, but not one that says null", () => {
    expect(checkModel(ruled("FIRST", ["X", "Y"], "< 1 | - | ; > 2 | - | null; - | - | 2")).findings).toMatchObject([
      { kind: "empty-result", rules: [1] },
    ]);
  });

  test("two decisions of one name", () => {
    const source = modelOf({}, [
      { name: "D", text: "1" },
      { name: "D", text: "2" },
    ]);
    expect(kindsIn({ ...source, decisions: source.decisions.map((each, at) => ({ ...each, id: `d${at}` })) })).toEqual([
      "duplicate-name",
    ]);
  });
});

describe("why not", () => {
  test("takes unary tests, also for one entry", () => {
    const source = formula("{ price: 100 - X, tax: -5 }");
    expect(whyNot(source, { X: 0 }, { tests: "< 0", entry: ["price"] }).suggestion?.changes).toEqual([
      { input: "X", from: 0, to: 101 },
    ]);
    expect(whyNot(ruled("FIRST", ["X"], "< 0 | 1; - | 2"), { X: 0 }, { tests: "not(1, 2)" }).reached).toBe(false);
  });

  test("does not take a failure for the null that is wanted", () => {
    expect(whyNot(formula("1 / X"), { X: 0 }, { value: null }).reached).toBeNull();
  });

  test("names the error, and gives an input that is absent", () => {
    const result = whyNot(ruled("FIRST", ["X"], "< 0 | 1; - | 2"), {}, { value: 2 });
    expect(formatWhyNot(result)).toContain('T fails, so it is not 2.\n  the input "X" was not given');
    expect(result.suggestion).toMatchObject({ changes: [{ input: "X" }], result: 2 });
  });

  test("reads the clock in the time zone", () => {
    const time = { clock: () => new Date("2026-03-31T23:00:00Z"), timeZone: "Europe/Berlin" };
    expect(whyNot(formula("today().day + X"), { X: 0 }, { value: 5, ...time }).suggestion?.inputs).toEqual({ X: 4 });
  });
});

describe("the schema of the inputs", () => {
  const inputsOf = (source: object) => jsonSchemas(source).inputs;

  test.each([
    ['starts with(Zip, "1")', "Zip", "string", { type: "string" }],
    [
      "sum(Items[price > 1].price)",
      "Items",
      "list",
      { type: "array", items: { properties: { price: { type: "number" } } } },
    ],
    ['date(Day) >= date("2026-01-01")', "Day", "string", { type: "string" }],
    [
      'Day >= date("2026-01-01")',
      "Day",
      "date",
      { not: {}, description: expect.stringContaining("type date is declared") },
    ],
  ])("agrees with a batch on %s", (text, name, kind, schema) => {
    const source = formula(text, { [name]: "" });
    expect(shapeOfInputs(loadModel(source), {}).fields.get(name)?.kind).toBe(kind);
    expect(inputsOf(source).properties![name]).toMatchObject(schema);
  });

  test("offers text for a date only where the engine reads it as one", () => {
    const column = (type_ref?: string) =>
      modelOf({ Day: "" }, [table("T", "FIRST", [{ expression: "Day", type_ref }], '> @"2026-01-01" | 1')]);
    expect(
      [column("date"), column()].map((source) => loadModel(source).evaluate({ Day: "2026-03-01" }).outputs.T),
    ).toEqual([1, null]);
    expect(typeScriptTypes(column("date"))).toContain("Day: string | Date;");
    expect(typeScriptTypes(column())).toContain("Day: never;");
  });

  test("lets an input be absent only where every decision that reads it does", () => {
    const tested = { name: "A", text: "if X = null or Y = null then 0 else X + Y" };
    expect(inputsOf(modelOf(numbers, [tested, { name: "B", text: "X > 1" }]))).toMatchObject({
      properties: { X: { type: ["number", "null"] }, Y: { type: ["number", "null"] } },
      required: ["X"],
    });
  });

  test("allows only what every column does", () => {
    const allowing = (name: string, values: string) => table(name, "FIRST", [{ expression: "X", values }], "- | 1");
    expect(
      inputsOf(modelOf({ X: "string" }, [allowing("A", '"a", "b"'), allowing("B", '"b", "c"')])).properties!.X.enum,
    ).toEqual(["b"]);
  });
});
