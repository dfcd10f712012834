// Models on which a proof could go wrong, each with the input that would refute it.
import { describe, expect, test } from "vitest";
import { checkModel, diffModels, jsonSchemas, matchCells, whyNot } from "../../src/analysis/index.ts";
import { loadModel } from "../../src/index.ts";
import { modelOf, type TableSpec } from "./models.ts";

const rows = (text: string) => text.split(";").map((rule) => rule.split("|").map((cell) => cell.trim()));
const table = (name: string, policy: string, columns: TableSpec["columns"], rules: string, output = {}) => ({
  name,
  policy,
  columns,
  rules: rows(rules),
  outputs: [{ name, ...output }],
});
const typed = (type_ref: string) => ({ expression: "X", type_ref });
const kie = { namespace: "https://kie.apache.org/dmn/1" };
const texts = { item_definitions: [{ name: "texts", type_ref: "string", is_collection: true }] };
const served = (rules: string) => ({
  ...modelOf({ X: "number" }, [{ name: "Up", text: "if X > 0 then 1 else 2" }, table("T", "UNIQUE", ["Up"], rules)]),
  decision_services: [{ name: "S", output_decisions: ["T"], input_decisions: ["Up"] }],
});

describe("a comparison never calls the same", () => {
  const pair = <Part>(make: (part: Part) => object, old: Part, next: Part, dialect?: "camunda7") =>
    [old, next].map((part) => loadModel(make(part), { dialect }));
  const holder = (names: string[]) => ({
    item_definitions: [{ name: "holder", components: names.map((name) => ({ name, type_ref: "Any" })) }],
  });

  test.each([
    [
      "a column's allowed values that widen",
      pair(
        (values) => modelOf({ X: "string" }, [table("T", "FIRST", [{ expression: "X", values }], '"a" | 1; - | 2')]),
        '"a", "b"',
        '"a", "b", "c"',
      ),
      { X: "c" },
    ],
    ...["ANY", "C>"].map((policy) => [
      `rules that change places under ${policy}, where they give one instant in two zones`,
      pair(
        (rules) => modelOf({ X: "date and time", Y: "date and time" }, [table("T", policy, ["X"], rules)]),
        "- | X; - | Y",
        "- | Y; - | X",
      ),
      { X: "2024-01-01T10:00:00Z", Y: "2024-01-01T11:00:00+01:00" },
    ]),
    [
      "a list in a column with allowed values",
      pair(
        (result) =>
          modelOf(
            { X: "texts" },
            [table("T", "FIRST", [{ expression: "X", values: '"a", "b"' }], `count(?) > 1 | ${result}`)],
            texts,
          ),
        1,
        2,
      ),
      { X: ["a", "b"] },
    ],
    [
      "a list of one item, which only a column with a type takes for the item",
      pair((column) => modelOf({ X: "" }, [table("T", "FIRST", [column], "> 0 | 1")]), typed("number"), {
        expression: "X",
      }),
      { X: [1] },
    ],
    [
      "an order across kinds, which KIE takes for null",
      pair(
        (last) => ({
          ...modelOf({ X: "" }, [
            { name: "T", text: `if X = null or X > 5 then 1 else if X <= 5 then 2 else ${last}` },
          ]),
          ...kie,
        }),
        3,
        4,
      ),
      { X: "a" },
    ],
    [
      "results of the wrong type, which KIE keeps",
      pair((text) => ({ ...modelOf({}, [{ name: "T", text, type: "number" }]), ...kie }), '"a"', '"b"'),
      {},
    ],
    [
      "an input that two columns convert differently",
      pair(
        (cell) =>
          modelOf({}, [
            table("T", "FIRST", [typed("double")], `${cell} | 1`),
            table("U", "FIRST", [typed("integer")], "- | 1"),
          ]),
        "> 5",
        ">= 6",
        "camunda7",
      ),
      { X: 5.5 },
    ],
    [
      "a conversion that may fail, and none",
      pair(
        (name) => modelOf({}, [table("T", "FIRST", [{ expression: name, type_ref: "integer" }], "- | 1")]),
        "X",
        "1",
        "camunda7",
      ),
      { X: 0.5 },
    ],
    [
      "an overlap upstream that ends the evaluation, and none",
      pair(
        (policy) => modelOf({}, [table("Up", policy, ["X"], "> 0 | 1; > 1 | 1"), table("T", "FIRST", ["Up"], "- | 1")]),
        "UNIQUE",
        "FIRST",
        "camunda7",
      ),
      { X: 2 },
    ],
    [
      "an empty output that is left out, and null",
      pair((cell) => modelOf({}, [table("T", "COLLECT", ["X"], `- | 1; > 0 | ${cell}`)]), "", "null", "camunda7"),
      { X: 1 },
    ],
    [
      "text that is compared as it is and as a date",
      pair(
        (result) =>
          modelOf({ X: "" }, [
            table("Up", "FIRST", [typed("date")], `- | ${result}`),
            { name: "T", text: 'if X = "2026-01-01" then Up else 0' },
          ]),
        1,
        2,
      ),
      { X: "2026-01-01" },
    ],
    [
      "equal times in another order, of which ANY gives the first",
      pair(
        (rules) => modelOf({ X: "number" }, [table("T", "ANY", ["X"], rules)]),
        '- | @"10:00:00Z"; - | @"11:00:00+01:00"',
        '- | @"11:00:00+01:00"; - | @"10:00:00Z"',
      ),
      { X: 1 },
    ],
    [
      "a sum in another order, which is rounded on the way",
      pair(
        (rules) => modelOf({ X: "number" }, [table("T", "C+", ["X"], rules)]),
        "- | 10 ** 34; - | 1; - | -(10 ** 34)",
        "- | 10 ** 34; - | -(10 ** 34); - | 1",
      ),
      { X: 1 },
    ],
    [
      "a local time, which `<` compares with one in a zone and a unary test does not",
      pair((text) => modelOf({ X: "time" }, [{ name: "T", text }]), 'X < @"10:00:00Z"', 'X in (< @"10:00:00Z")'),
      { X: "09:00:00" },
    ],
    [
      "a field that only one type fills in",
      pair((names) => modelOf({ X: "holder" }, [{ name: "T", text: "X" }], holder(names)), ["a"], ["a", "b"]),
      { X: { a: 1 } },
    ],
  ])("%s", (_, [old, next], inputs) => {
    const [before, after] = [old, next].map((model) => model.evaluate(inputs, { decision: "T" }).outputs);
    expect(before).not.toEqual(after);
    expect(diffModels(old, next, { decision: "T", budget: 1e7 }).equivalent).not.toBe(true);
  });

  test("a service whose caller can give what the decision upstream never would", () => {
    expect(diffModels(served("< 3 | 1; 3 | 2"), served("< 3 | 1; 3 | 5")).changes).toMatchObject([
      { decision: "S", service: true, example: { Up: 3 }, before: 2, after: 5 },
    ]);
  });

  test("allowed values that go by the clock, and others that agree with them today", () => {
    const due = (allowed_values: string) =>
      modelOf({}, [{ name: "T", text: '@"2999-01-01"', type: "due" }], {
        item_definitions: [{ name: "due", type_ref: "date", allowed_values }],
      });
    expect(diffModels(due("> today()"), due('> @"2000-01-01"')).equivalent).toBeNull();
  });

  test("an agent's answer that is held to another bound", () => {
    const agent = { prompt_template: "How many?", output_type: { type_ref: "number" }, validator: "value < Most" };
    const asking = (text: string) =>
      modelOf({}, [
        { name: "Most", text },
        { name: "T", logic: { kind: "agentDecision", agent } },
      ]);
    expect(diffModels(asking("5"), asking("5")).equivalent).toBe(true);
    expect(diffModels(asking("5"), asking("9")).equivalent).not.toBe(true);
  });
});

describe("a check", () => {
  const kindsIn = (source: object) => checkModel(source).findings.map(({ kind, decision }) => `${kind} in ${decision}`);

  test("finds the gap that a null from upstream falls into, where nothing else comes there", () => {
    const up = { name: "Up", text: 'if X < 0 then null else "a"' };
    expect(kindsIn(modelOf({ X: "number" }, [up, table("T", "UNIQUE", ["Up", "X"], '"a" | >= 0 | 1')]))).toEqual([
      "gap in T",
    ]);
  });

  test("does not call a rule unreachable that the caller of a service can reach", () => {
    expect(kindsIn(served("< 3 | 1; 3 | 2"))).toEqual([]);
  });

  test("finds the gap for a list in a column with allowed values", () => {
    const up = table("Up", "COLLECT", ["X"], '- | "a"; > 0 | "b"');
    const main = table("T", "FIRST", [{ expression: "Up", values: '"a", "b"' }], "count(?) > 1 | 1");
    expect(kindsIn(modelOf({ X: "number" }, [up, main]))).toEqual(["gap in T"]);
  });

  test("reports a table that never runs", () => {
    const column = { expression: '"a"', values: '"b"' };
    expect(kindsIn(modelOf({}, [table("T", "FIRST", [column], "- | 1")]))).toEqual([
      "unreachable in T",
      "not-allowed in T",
    ]);
  });

  test("keeps the earliest of results that rank alike", () => {
    const source = modelOf({ X: "number" }, [
      table("T", "PRIORITY", ["X"], "> 0 | 1; > 0 | X; - | 1", { values: ">= 0" }),
    ]);
    expect(kindsIn(source)).toEqual([]);
  });
});

test("? stays the column's value within `in`", () => {
  const source = modelOf({ X: "number", Y: "number" }, [table("T", "FIRST", ["X"], "Y in (? + 1, 7) | 1")]);
  expect(matchCells(source, { X: 1, Y: 2 })).toMatchObject([{ hits: [1] }]);
});

test("a fraction in a column of integers matches as it does in an evaluation", () => {
  const source = modelOf({ X: "number" }, [table("T", "FIRST", [typed("integer")], "> 5 | 1; 6 | 2")]);
  expect(matchCells(source, { X: 5.5 })).toMatchObject([{ hits: [1] }]);
});

test("why-not finds a wanted value among the items of a computed list", () => {
  const { suggestion } = whyNot(modelOf({ X: "number" }, [{ name: "T", text: "[X, 1]" }]), { X: 0 }, { value: 100 });
  expect(suggestion?.inputs).toEqual({ X: 100 });
});

test("a count is not held to the allowed values of what it counts", () => {
  const counting = {
    ...table("T", "C#", ["X"], '- | "a" | 1'),
    outputs: [{ name: "a" }, { name: "b", values: "1, 2" }],
  };
  expect(JSON.stringify(jsonSchemas(modelOf({ X: "number" }, [counting])).outputs)).not.toContain("enum");
});

describe("each call of a host's function may give another value", () => {
  const body = { kind: "literalExpression", text: "draw(n)" };
  const rest = {
    business_knowledge_models: [
      { name: "drawn", encapsulated_logic: { kind: "functionDefinition", parameters: [{ name: "n" }], body } },
    ],
  };
  function loaded(source: object) {
    let calls = 0;
    return loadModel(source, { functions: { draw: (_) => (calls++ % 2) * 9 } });
  }

  test.each(["draw(1)", "drawn(1)"])("in equal cells that call %s", (call) => {
    const first = (rules: string) => loaded(modelOf({ X: "number" }, [table("T", "FIRST", ["X"], rules)], rest));
    const both = first(`< ${call} | 1; < ${call} | 2; - | 3`);
    expect(both.evaluate({ X: 4 }).outputs.T).toBe(2);
    expect(checkModel(both).findings).toEqual([]);
    expect(diffModels(both, first(`< ${call} | 1; < ${call} | 7; - | 3`)).equivalent).not.toBe(true);
    expect(diffModels(both, both).equivalent).toBe(true);
  });

  test.each([
    ["a loop", "sum(for n in [X] return drawn(n))"],
    ["a function that is passed on", "sort([1, 2], before)[1]"],
    ["a name for the function", "alias(X)"],
    ["a service", "Drawing(X)"],
  ])("by way of %s", (_, call) => {
    const [old, next] = ["1", "2"].map((result) => {
      const names = "before: function(a, b) drawn(a) > 4, alias: draw";
      const text = `{${names}, a: ${call}, b: ${call}, r: if a > 1 then 0 else if b > 1 then ${result} else 0}.r`;
      const source = modelOf(
        { X: "number" },
        [
          { name: "Drawn", text: "draw(X)" },
          { name: "T", text, requires: ["X", "drawn"] },
        ],
        rest,
      );
      source.decisions[1].required_knowledge.push("Drawing");
      return { ...source, decision_services: [{ name: "Drawing", output_decisions: ["Drawn"], input_data: ["X"] }] };
    });
    expect([old, next].map((each) => loaded(each).evaluate({ X: 4 }, { decision: "T" }).outputs.T)).toEqual([1, 2]);
    expect(diffModels(loaded(old), loaded(next), { decision: "T" }).equivalent).not.toBe(true);
    expect(diffModels(loaded(old), loaded(old)).equivalent).toBe(true);
  });
});
