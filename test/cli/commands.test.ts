import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { decision, input, model } from "../engine/models.ts";
import { ruling, scratch } from "../support.ts";

const source = model([decision("Double", "n * 2", { inputs: ["n"] }), decision("Day", 'today() + @"P1D"')], {
  input_data: [input("n", "number")],
});

describe("eval", () => {
  test("takes inputs inline, from a file and from standard input, and keeps every digit", () => {
    const inputs = '{"n": 12345678901234567890.1}';
    const cwd = scratch({ "m.vdj": source, "in.json": `\uFEFF${inputs}` });
    for (const given of [inputs, "in.json", "-"]) {
      expect(ruling(["eval", "m.vdj", "--input", given, "--decision", "Double"], { cwd, input: inputs })).toEqual({
        status: 0,
        stdout: "Double: 24691357802469135780.2\n",
        stderr: "",
      });
    }
  });

  test("loads the parts that it needs only sometimes, such as the reader of workbooks", () => {
    const workbook = join(scratch(), "shipping.xlsx");
    ruling(["convert", "examples/shipping/shipping.csv", workbook]);
    const inputs = '{"Country": "DE", "Service": "standard", "Weight": 1, "Order value": 10}';
    expect(ruling(["eval", workbook, "-i", inputs])).toEqual({
      status: 0,
      stdout: "Shipping: {Price: 4.9, Days: 2}\n",
      stderr: "",
    });
  });

  test("prints JSON with a trace", () => {
    const { stdout } = ruling(["eval", "m.vdj", "-i", '{"n": 2}', "--json", "--explain", "--now", "2026-02-28"], {
      cwd: scratch({ "m.vdj": source }),
    });
    expect(JSON.parse(stdout)).toMatchObject({
      outputs: { Double: 4, Day: "2026-03-01" },
      diagnostics: [],
      trace: [{ reads: { n: 2 } }, {}],
    });
  });

  test.each([
    [["m.vdj", "-i", '{"n": "2"}'], 1, "error input-type"],
    [["m.vdj", "-i", "{n: 2}"], 2, "error invalid-json"],
    [["m.vdj", "-i", "[1]"], 2, "must be a JSON object"],
    [["m.vdj", "-d", "Doubel"], 2, 'did you mean "Double"?'],
    [["m.vdj", "--limit", "steps"], 2, "must be a name and a number"],
    [["m.vdj", "--limit", "steps=5=3"], 2, "must be a name and a number"],
    [["m.vdj", "--wat"], 2, "unknown option"],
    [["m.vdj", "--now", "2026-02-30"], 2, "--now takes a date"],
    [["gone.dmn"], 2, "there is no such file"],
    [["."], 2, "a folder"],
    [["notes.dmn"], 2, "error not-a-model"],
  ])("%j exits with %i and says why", (args, code, words) => {
    const { status, stderr } = ruling(["eval", ...args], { cwd: scratch({ "m.vdj": source, "notes.dmn": "hello" }) });
    expect([status, stderr]).toEqual([code, expect.stringContaining(words)]);
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});

describe("feel", () => {
  test("evaluates an argument, even one that starts with a minus", () => {
    expect(ruling(["feel", "-a / 3", "-i", '{"a": 1}']).stdout).toBe("-0.3333333333333333333333333333333333\n");
    expect(ruling(["feel", "-i", '{"index": 3}', "--", "-index + 1"]).stdout).toBe("-2\n");
    expect(ruling(["feel", "1 / 0", "--json"])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("division-by-zero"),
      stderr: "",
    });
  });

  test("evaluates each line of standard input", () => {
    expect(ruling(["feel"], { input: '1 + 1\n\nupper case("a")\n' }).stdout).toBe('2\n"A"\n');
  });
});

describe("test", () => {
  const run = (cases, ...flags) =>
    ruling(["test", ".", ...flags], {
      cwd: scratch({ "m.vdj": source, "m.test.yaml": `now: 2026-01-01T00:00:00Z\ncases:\n${cases}` }),
    });

  test("passes the examples", () => {
    expect(ruling(["test", "examples"])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^\d+ passed, 0 failed, 0 skipped\n$/m),
    });
    expect(ruling(["test", "examples/loan/loan.dmn"]).stdout).toContain("3 passed");
  });

  test("compares types and every digit, and shows expected beside actual", () => {
    const { status, stdout } = run(`
  - { inputs: { n: 2 }, expect: { Double: 4, Day: 2026-01-02 } }
  - { name: text, inputs: { n: 2 }, expect: { Double: "4" } }
  - { name: digits, inputs: { n: 0.50000000000000000001 }, expect: { Double: 1 } }
  - { inputs: { n: 0.5000001 }, expect: { Double: 1 }, tolerance: 0.001 }`);
    expect(status).toBe(1);
    expect(stdout).toContain('expected  "4"\n      actual    4\n');
    expect(stdout).toContain("actual    1.00000000000000000002");
    expect(stdout).toMatch(/\n2 passed, 2 failed, 0 skipped\n$/);
  });

  test("fails a case whose errors are not those expected, or whose decision does not exist", () => {
    const { stdout } = run(
      `
  - { inputs: { n: x }, expect: { Double: null } }
  - { inputs: { n: x }, expect: { Double: null }, errors: [input-type] }
  - { inputs: { n: 1 }, expect: { Double: 2 }, errors: [input-type] }
  - { expect: { Triple: null } }`,
      "--json",
    );
    expect(JSON.parse(stdout).cases.map(({ status }) => status)).toEqual(["failed", "passed", "failed", "failed"]);
  });

  test("names the line of a slip in a test file", () => {
    const { status, stdout } = run("  - inputs: { n: 1 }\n    expct: { Double: 2 }\n");
    expect([status, stdout]).toEqual([1, expect.stringMatching(/"expct".*m.test.yaml:4:.*did you mean "expect"/s)]);
  });

  test("refuses a folder with no tests", () => {
    expect(ruling(["test", "."], { cwd: scratch() }).status).toBe(2);
  });
});

test("every command has help with an example, and a place in the manual", () => {
  const names = [
    ...ruling(["--help"])
      .stdout.split(/Commands:|Example:/)[1]
      .matchAll(/^ {2}(\w+)/gm),
  ]
    .map(([, name]) => name)
    .filter((name) => name !== "help");
  const manual = readFileSync("docs/command-line.md", "utf8");
  expect(names).toEqual(expect.arrayContaining(["eval", "feel", "test"]));
  for (const name of names) {
    expect(ruling([name, "--help"]).stdout, name).toMatch(/Examples?:\n.*ruling /s);
    expect(manual).toContain(`ruling ${name}`);
  }
});

test.each([
  [["eval", "m.vdj", "--nou", "1"], { message: "unknown option '--nou'", hint: "did you mean --now?" }],
  [["batch", "m.vdj"], { message: "missing required argument 'rows'" }],
  [["route", "test", "a.csv", "--min-accuracy", "101"], { message: expect.stringContaining("must be a share") }],
])("%j is refused with a coded error, in JSON too", (args, diagnostic) => {
  const { status, stdout, stderr } = ruling([...args, "--json"]);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^error usage: /)]);
  expect(JSON.parse(stdout)).toMatchObject({ diagnostics: [{ code: "usage", ...diagnostic }] });
});

test.each([
  ["0.5", 0],
  ["50", 0],
  ["51%", 1],
])("half of the rules against the share %s exits with %i", (share, status) => {
  const cwd = scratch({
    "m.csv": "n,out\n1,a\n2,b\n",
    "m.test.yaml": "cases: [{ inputs: { n: 1 }, expect: { out: a } }]",
  });
  expect(ruling(["test", "m.csv", "--min-coverage", share], { cwd }).status).toBe(status);
});

test("a long test file is read as JSON, and refused as YAML", () => {
  const model = JSON.stringify({
    vdj: "1.0",
    id: "m",
    decisions: [{ name: "d", logic: { kind: "literalExpression", text: "x" } }],
  });
  const good = '{"inputs": {"x": 1.00000000000000000001}, "expect": {"d": 1.00000000000000000001}},'.repeat(4000);
  const run = (text) => ruling(["test", "m.test.yaml"], { cwd: scratch({ "m.vdj": model, "m.test.yaml": text }) });
  expect(run(`{"cases": [${good} {"inputs": {"x": 1.00000000000000000001}, "expect": {"d": 1}}]}`).stdout).toContain(
    "4000 passed, 1 failed",
  );
  expect(run(`{"cases": [${good} {"expect": 1}]}`).stderr).toContain("cases[4001].expect: expect must map names");
  expect(run(`cases: [${good.repeat(20)}]`).stderr).toContain("limit of 6 MB of YAML");
  expect(run(`cases: [${"1,".repeat(400_000)}]`).stderr).toContain("limit of 800,000 words and marks of YAML");
});

test("a result that is small in memory but vast as text is refused", () => {
  const repeated = '{s: string join(for i in 1..1000 return "\\u0001"), r: for i in 1..90000 return s}.r';
  for (const flags of [[], ["--json"]]) {
    const { status, stderr } = ruling(["feel", repeated, ...flags]);
    expect([status, stderr]).toEqual([2, expect.stringContaining("limit of 100,000,000 characters")]);
  }
});

test("coverage tells apart the tables in the cells of a relation", () => {
  const tableOf = (...cells) => ({
    kind: "decisionTable",
    inputs: [{ expression: "x" }],
    outputs: [{}],
    rules: cells.map((cell) => ({ when: [cell], then: ["2"] })),
  });
  const logic = {
    kind: "relation",
    columns: [{ name: "a" }, { name: "b" }],
    rows: [[tableOf("1", "2"), tableOf("5")]],
  };
  const cwd = scratch({
    "m.vdj": JSON.stringify({ vdj: "1.0", id: "m", decisions: [{ name: "d", logic }] }),
    "m.test.yaml": "cases: [{ inputs: { x: 1 }, expect: { d: [{ a: 2, b: null }] } }]",
  });
  const { stdout } = ruling(["test", ".", "--coverage"], { cwd });
  expect(stdout).toContain("1 of 3 rules fired");
  expect(stdout).toMatch(/column "b"\n +rule 1: 5/);
});
