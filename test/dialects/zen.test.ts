// GoRules' graphs. Each expected answer is also that of Zen 2.0.2; the suite `graphs` in bench/ compares with the real one.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  cellNode,
  expressionNode,
  expressionTests,
  folder,
  graphOf,
  outputNode,
  sharedGraphs,
  switchNode,
  tableNode,
} from "../../bench/graphs/corpus.js";
import { checkModel } from "../../src/analysis/index.ts";
import { readModel, writeDmn, writeMarkdown, writeVdj } from "../../src/formats/index.ts";
import { loadModel, replay } from "../../src/index.ts";
import "../../src/zen.ts";
import { root, ruling, scratch } from "../support.ts";

const input = { x: 1, n: null, s: "héllo", o: { p: 1, q: null }, l: [{ v: 1 }, { v: 2 }, 3] };
const { n: _, ...passed } = input;
const passThrough = true;
const resultOf = (nodes, edges, given = input) => loadModel(graphOf(nodes, edges)).evaluate(given).outputs.result;
const FAILS = Symbol("fails");

describe("expressions", () => {
  test.each([
    ["1 == '1'", false],
    ["l == l", false],
    ["true and n", null],
    ["n and true", FAILS],
    ["n + 1 > 0 and false", FAILS],
    ["n + 1 == null", FAILS],
    ["n ? 1 : 2", FAILS],
    ["n < 1", FAILS],
    ["'a' < 'b'", FAILS],
    ["1 / 0", null],
    ["-5 % 3", -2],
    ["-2 ^ 2", 4],
    ["1 + n ?? 2", 3],
    ["not true == false", true],
    ["l.v", null],
    ["none.a.b", null],
    ["l[9]", null],
    ["l[-1]", FAILS],
    ["s[1:2]", "é"],
    ["s[0:1]", FAILS],
    ["s[0:len(s) - 2]", "héll"],
    ["[s[0], s[1], s[9]]", ["h", null, null]],
    ["matches('٣!', '^\\d[[:punct:]]$') and matches('a β', '\\<\\pL\\>\\s\\p{Greek}')", true],
    ["matches('a', '(?=a)')", FAILS],
    ["len(s)", 6],
    ["'p' in o", true],
    ["'a\\nb'", "a\\nb"],
    ["{x: 2, y: x}", { x: 2, y: 1 }],
    ["some([1, 'a'], # > 0)", true],
    ["all([1, 'a'], # > 0)", FAILS],
    ["extract('ab', '(x)?(?P<n>a)')", ["a", "a"]],
    ["k = 2; k * x", 2],
    ["[1..3)", "[1..3)"],
    ["d('2020-02-29').add(1, 'y')", "Invalid date"],
    ["d('2024-01-01').add(0.35, 'd').timestamp()", 1704097440000],
    ["duration('4.1m')", 246],
    ["d('2024-03-10T10:00:00.000065Z').format('%f')", "000065000"],
    ["d('2024-01-31').format('%+ %g')", "2024-01-31T00:00:00+00:00 24"],
    ["d('2020-01-01') - d('2020-01-01')", FAILS],
    ["d('2020-01-01', 'Asia/Tokyo')", "2020-01-01T00:00:00+09:00"],
    ["date('2020-01-01T10:00:00+02:00')", 1577865600],
  ])("%s", (text, value) => {
    const { outputs, diagnostics } = loadModel(graphOf([expressionNode("a", { "r.value": text })], "ia")).evaluate(
      input,
    );
    expect(outputs.result).toEqual(value === FAILS ? null : { r: { value } });
    expect(diagnostics.some(({ severity }) => severity === "error")).toBe(value === FAILS);
  });

  test.each([
    ["> 1, 'a'", "a", false],
    ["'a', > 1", "a", true],
    ["!= 1", "a", true],
    ["!= 1", null, true],
    ["> 1", "5", false],
    ["not in [1..2]", null, false],
    ["1, 2 and 3", 1, false],
    [">= 1 and < 2", 2, false],
    ["x == 1", 5, true],
    ["!contains($, 'a')", null, false],
    ["-", 1, false],
  ])("the cell %s on %j is %s, with no diagnostic", (cell, v, matches) => {
    const evaluation = loadModel(graphOf([cellNode("a", cell, "v")], "ia")).evaluate({ v, x: 1 });
    expect(evaluation).toEqual({ outputs: { result: { x: { value: matches } } }, diagnostics: [] });
  });

  test("the present is the evaluation's clock", () => {
    const model = loadModel(
      graphOf([expressionNode("a", { a: "date('now')", b: "d().year()", c: "d('2001-09-09').isToday()" })], "ia"),
    );
    expect(model.evaluate({}, { clock: () => new Date(1e12) }).outputs.result).toEqual({ a: 1e9, b: 2001, c: true });
  });
});

describe("graphs", () => {
  const [a, b] = [expressionNode("a", { y: "1" }), expressionNode("b", { y: "2" })];
  const failing = expressionNode("f", { y: "n + 1" });
  const loop = { inputField: "l", executionMode: "loop" };
  test.each([
    ["an input alone loses its nulls", [], "", passed],
    [
      "null removes a field that passes through",
      [expressionNode("a", { "o.p": "null", "z.k": "null" }, { passThrough })],
      "ia",
      { ...passed, o: { q: null }, z: { k: null } },
    ],
    [
      "$ holds earlier entries, which hide no input",
      [expressionNode("a", { x: "2", g: "x", h: "$.x" })],
      "ia",
      { x: 2, g: 1, h: 2 },
    ],
    [
      "a later key reaches into an earlier one",
      [expressionNode("a", { k: "{a: 1}", "k.b": "2" })],
      "ia",
      { k: { a: 1, b: 2 } },
    ],
    ["the earlier edge wins a join", [a, b, outputNode("o")], "ia ib ao bo", { y: 1 }],
    [
      "two nodes that each write a null remove it",
      ["a", "b"].map((id) => expressionNode(id, { "u.v": "n", "u.w": "{k: n, m: 1}" })),
      "ia ib",
      { u: { w: { m: 1 } } },
    ],
    [
      "one node's null that comes by two ways stays",
      [expressionNode("a", { "u.v": "n" }), switchNode("s", ["", ""], "collect"), outputNode("o")],
      "ia as so0 so1",
      { u: { v: null } },
    ],
    ["the later node wins among ends", [a, b], "ib ia", { y: 2 }],
    ["the first output node ends the walk", [a, failing, outputNode("o"), outputNode("p")], "ia if ao fp", { y: 1 }],
    ["a node fails although nothing reads it", [failing, b], "if fb", null],
    [
      "a branch not taken does not run",
      [switchNode("s", ["n + 1", "x == 2", ""]), failing, a],
      "is sf0 sf1 sa2",
      { y: 1 },
    ],
    [
      "a switch may take several branches",
      [switchNode("s", ["x == 1", ""], "collect"), a, expressionNode("c", { z: "1" })],
      "is sa0 sc1",
      { y: 1, z: 1 },
    ],
    ["no branch gives an empty result", [switchNode("s", ["false"]), a], "is sa0", {}],
    [
      "a rule whose output fails is passed over",
      [
        tableNode(
          "t",
          ["x"],
          ["y"],
          [
            ["1", "n * 2"],
            ["1", "len(n)"],
            ["", "2"],
          ],
        ),
      ],
      "it",
      { y: 2 },
    ],
    [
      "a column that fails matches only blanks",
      [
        tableNode(
          "t",
          ["n + 1"],
          ["y"],
          [
            ["!= null", "1"],
            ["", "2"],
          ],
        ),
      ],
      "it",
      { y: 2 },
    ],
    [
      "a blank output keeps a field, and null removes it",
      [
        tableNode(
          "t",
          [],
          ["x", "s"],
          [
            ["", "null"],
            ["null", ""],
          ],
          { passThrough },
        ),
      ],
      "it",
      { x: 1, o: input.o, l: input.l },
    ],
    [
      "collect gives an array",
      [
        tableNode(
          "t",
          ["x"],
          ["y.z"],
          [
            ["1", "1"],
            ["", ""],
          ],
          { hitPolicy: "collect" },
        ),
      ],
      "it",
      [{ y: { z: 1 } }, {}],
    ],
    [
      "a field that ends in [] collects",
      [
        tableNode(
          "t",
          [],
          ["y[]", "z"],
          [
            ["1", "1"],
            ["2", "2"],
          ],
        ),
      ],
      "it",
      { y: [1, 2], z: 1 },
    ],
    [
      "a loop gives null where no rule matches",
      [
        tableNode(
          "t",
          ["v"],
          ["y"],
          [
            ["2", "1"],
            ["null", "4"],
          ],
          loop,
        ),
      ],
      "it",
      [null, { y: 1 }, null],
    ],
    ["a loop needs an array", [expressionNode("a", { y: "1" }, { ...loop, inputField: "x" })], "ia", null],
    [
      "an input field and an output path",
      [expressionNode("a", { y: "p" }, { inputField: "o", outputPath: "r.s" })],
      "ia",
      { r: { s: { y: 1 } } },
    ],
    ["$nodes reads any earlier node", [a, expressionNode("c", { z: "$nodes.a.y + $nodes.i.x" })], "ia ac", { z: 2 }],
    ["a cycle is an error", [a, b], "ia ab ba", null],
  ])("%s", (_, nodes, edges, result) => {
    expect(resultOf(nodes, edges)).toEqual(result);
    expect(loadModel(writeDmn(readModel(graphOf(nodes, edges)))).evaluate(input).outputs.result).toEqual(result);
  });

  test("a node may have the name of an input, of another node or of the result", () => {
    const nodes = ["x", "x", "result"].map((name, index) => ({ ...expressionNode(`${index}`, { x: "x + 1" }), name }));
    expect(loadModel(graphOf(nodes, "i0 01 12")).evaluate(input).outputs).toEqual({ result: { x: 4 } });
  });

  test("a schema refuses what Zen refuses, and says what it does not check", () => {
    const schema = JSON.stringify({
      required: ["o"],
      properties: { o: { properties: { p: { type: "integer", format: "ipv4" } } } },
    });
    const model = loadModel(graphOf([a], "ia", { schema }));
    expect(model.diagnostics).toMatchObject([{ severity: "warning", message: expect.stringContaining('"format"') }]);
    expect(model.evaluate(input).outputs.result).toEqual({ y: 1 });
    expect(model.evaluate({}).diagnostics[0].message).toContain("input.o is required");
    expect(model.evaluate({ o: { p: 1.5 } })).toMatchObject({
      outputs: { result: null },
      diagnostics: [{ code: "input-type" }],
    });
  });

  test("a schema's pattern that cannot be used gets a warning at load", () => {
    const load = (pattern) =>
      loadModel(graphOf([a], "ia", { schema: JSON.stringify({ properties: { s: { items: { pattern } } } }) }));
    expect(load("^[a-z]+$").diagnostics).toEqual([]);
    expect(load("[a-").diagnostics).toMatchObject([
      { severity: "warning", code: "invalid-pattern", message: expect.stringMatching(/^in the schema of .*"\[a-"/) },
    ]);
  });

  test("a sub-decision is an import, which may run for each item", () => {
    const call = {
      id: "a",
      type: "decisionNode",
      content: { key: "parts/double.json", inputField: "l[0:1]", executionMode: "loop" },
    };
    const files = {
      "main.json": graphOf([call], "ia"),
      "parts/double.json": graphOf([expressionNode("a", { y: "v * 2" })], "ia"),
      "in.json": input,
    };
    const cwd = scratch(Object.fromEntries(Object.entries(files).map(([name, json]) => [name, JSON.stringify(json)])));
    const { stdout } = ruling(["eval", "main.json", "--input", "in.json", "--json"], { cwd });
    expect(JSON.parse(stdout).outputs).toEqual({ result: [{ y: 2 }, { y: 4 }] });
    expect(loadModel(files["main.json"]).diagnostics[0].code).toBe("missing-import");
  });

  test("a long chain of joins loads in little time", () => {
    const step = (index) =>
      ["l", "r"].map((side) => ({
        ...expressionNode(`${side}${index}`, { x: "x + 1" }, { passThrough }),
        name: `${side}${index}`,
      }));
    const graph = graphOf(Array.from({ length: 40 }, (_, index) => step(index)).flat(), "");
    graph.edges = graph.nodes.slice(1).flatMap(({ id }, index) =>
      (index < 2 ? ["i"] : ["l", "r"].map((side) => side + ((index >> 1) - 1))).map((sourceId) => ({
        sourceId,
        targetId: id,
      })),
    );
    expect(loadModel(graph).evaluate({ x: 0 }).outputs.result).toEqual({ x: 40 });
  });

  test("what passes through is redacted, and a record replays", async () => {
    const model = loadModel(graphOf([expressionNode("a", { y: "x" }, { passThrough })], "ia"));
    const given = { x: 1, card: "4111-1111", user: { mail: "ann@example.com" } };
    const { trace, record } = await model.evaluateAsync(given, {
      trace: true,
      record: true,
      redact: ["card", "user.mail"],
    });
    expect(JSON.stringify([trace, record])).not.toMatch(/4111|ann@/);
    expect(await replay(model, (await model.evaluateAsync(given, { record: true })).record)).toMatchObject({
      differences: [],
    });
  });
});

describe("what is not run", () => {
  test.each([
    [{ id: "f", name: "score", type: "functionNode", content: { source: "" } }, 'the node "score" is JavaScript'],
    [{ id: "f", type: "customNode", content: {} }, 'has the type "customNode"'],
    [expressionNode("f", { y: "x && x" }), 'but found "&"'],
    [expressionNode("f", { y: "lenn(s)" }), 'no function "lenn"'],
  ])("%j", (node, message) => {
    const model = loadModel(graphOf([node], "if"));
    expect(model.diagnostics).toMatchObject([{ severity: "error", message: expect.stringContaining(message) }]);
    expect(model.evaluate(input).outputs.result).toBeNull();
  });

  test.each([
    [[cellNode("a", "matches($, '[a-z--b]')", "s")], "ia", 'cannot hold "--"'],
    [[switchNode("s", [""]), expressionNode("a", {}), outputNode("o")], "is sa0 io", 'the node "a" does not lie'],
  ])("what may answer otherwise in Zen gets a warning", (nodes, edges, message) => {
    expect(loadModel(graphOf(nodes, edges)).diagnostics).toMatchObject([
      { severity: "warning", message: expect.stringContaining(message) },
    ]);
  });

  test("a cell that Zen cannot compile is a warning at its place", () => {
    expect(loadModel(graphOf([cellNode("a", "[1.)", "x")], "ia")).diagnostics).toMatchObject([
      { severity: "warning", code: "syntax-error", location: { decision: "a", rule: 1, column: "x", start: 3 } },
    ]);
  });

  test.each([
    [{ blocks: [] }, "GoRules policy"],
    [{ nodes: [], edges: [] }, "must hold one input node, not 0"],
    [graphOf([], "iz"), 'edges[0].targetId is "z"'],
    [graphOf([cellNode("a", 5)], "ia"), "nodes[1].content.rules[0].c0 must be a string"],
  ])("%j is refused", (json, message) => {
    expect(() => loadModel(JSON.stringify(json))).toThrow(message);
  });

  test.each([writeVdj, writeMarkdown])("a format with no place for edges refuses a graph", (write) => {
    expect(() => write(readModel(graphOf([], "")))).toThrow("GoRules graph");
  });
});

test("the page's example gives the result that it shows", () => {
  const { stdout } = ruling(["eval", "examples/gorules/postage.json", "--input", "examples/gorules/parcel.json"]);
  expect(stdout).toContain("total: 18.8");
  expect(readFileSync(join(root, "docs/gorules.md"), "utf8")).toContain(stdout);
});

describe("commands", () => {
  const postage = readFileSync(join(root, "examples/gorules/postage.json"), "utf8");
  const conditions = (limit) =>
    graphOf(
      [
        tableNode(
          "t",
          [""],
          ["y"],
          [
            [`a.n < ${limit} and s != 'x'`, "1"],
            ["a.n < 3 and s == 'y'", "2"],
            ["", "3"],
          ],
        ),
      ],
      "it",
    );

  test("check finds a gap and a rule that never decides", () => {
    expect(checkModel(postage).findings).toMatchObject([
      { kind: "gap", example: { parcel: { kg: 31 } } },
      { kind: "unreachable", example: { parcel: { country: "DE", kg: 10 } } },
    ]);
  });

  test("check and diff see into conditions", () => {
    expect(checkModel(conditions(5)).findings).toMatchObject([{ kind: "unreachable", location: { rule: 2 } }]);
    const cwd = scratch({ "a.json": JSON.stringify(conditions(5)), "b.json": JSON.stringify(conditions(6)) });
    expect(ruling(["diff", "a.json", "b.json"], { cwd }).stdout).toContain('example: {"a":{"n":5}');
    expect(ruling(["diff", "a.json", "a.json"], { cwd }).status).toBe(0);
  });

  test("a batch passes every column through, and types let any input be left out", () => {
    const cwd = scratch({ "p.json": postage, "rows.csv": "id,parcel.country,parcel.kg\nA7,FR,2\n" });
    expect(ruling(["batch", "p.json", "rows.csv"], { cwd }).stdout).toMatch(/""id"":""A7"".*""total"":5/);
    expect(ruling(["types", "p.json"], { cwd }).stdout).toContain("express?: boolean | null");
  });
});

describe.skipIf(!existsSync(folder))("with GoRules' own tests", () => {
  test.each([
    ["standard", 517],
    ["unary", 89],
    ["date", 210],
  ])("the %s expressions pass", (file, count) => {
    const tests = expressionTests(file);
    expect(tests).toHaveLength(count);
    for (const { text, graph, input, result } of tests)
      expect(loadModel(graph).evaluate(input).outputs.result, text).toEqual(result);
  });

  test("the graphs give their answers, also as DMN", { timeout: 30_000 }, () => {
    // Three graphs give the time at which their tests were recorded.
    const clock = () => new Date(1_755_622_502_000);
    for (const { name, graph, tests } of sharedGraphs())
      for (const model of [loadModel(graph), loadModel(writeDmn(readModel(graph)))])
        for (const { input, output } of tests)
          expect.soft(model.evaluate(input, { clock }).outputs.result, name).toEqual(output);
  });
});

test("a graph is named after its file, and its records replay under any name", async () => {
  const source = readFileSync(join(root, "examples/gorules/postage.json"));
  const model = loadModel(source, { file: "rules/postage.json" });
  expect(model.definitions.name).toBe("postage");
  const { record } = await model.evaluateAsync({ parcel: { country: "DE", kg: 1 } }, { record: true });
  expect((await loadModel(source).evaluateAsync({}, { record: true })).record.model).toBe(record.model);
});
