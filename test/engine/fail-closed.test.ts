// No answer rests on an error.
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { evaluateFeel, hasErrors, loadModel, replay } from "../../src/index.ts";
import { loadModelFile } from "../../src/node.ts";
import { ask, document } from "../agents/models.ts";
import { hasShared, ruling, shared } from "../support.ts";
import { codes, decision, input, literal, model, table } from "./models.ts";

const catchAll = (column) =>
  table(
    "FIRST",
    [column],
    [
      ["true", '"refuse"'],
      ["-", '"approve"'],
    ],
  );

describe("an expression", () => {
  const inputs = { a: { n: 1, none: null }, rows: [{ n: 1 }, { m: 2 }], text: "soon", nothing: null };
  test.each([
    ['if 1 / 0 > 1 then "a" else "b"', null, ["error division-by-zero"]],
    ['if nothing + 1 > 1 then "a" else "b"', null, ["error null-operand"]],
    ["[1, a.absent]", null, ["error missing-entry"]],
    ["for row in rows return row.n", null, ["error missing-entry"]],
    ["{unused: 1 / 0, r: 1}.r", null, ["error division-by-zero"]],
    ["some n in [0, 1] satisfies 1 / n = 1", null, ["error division-by-zero"]],
    ["1 / 0 > 1 or false", null, ["error division-by-zero"]],
    ["(if 1 / 0 > 1 then false else true) or false", null, ["error division-by-zero"]],
    ["upper case(a.absent) != null", null, ["error missing-entry"]],
    ["a.N != null", null, ["error missing-entry"]],
    ["Text != null", null, ["error unknown-name"]],
    ["a.absent != null and a.other > 1 or a.absent = null and a.other > 1", null, ["error missing-entry"]],
    ["if nothing < 5 then 1 else 2", 2, ["warning null-comparison"]],
    ["[a.none]", [null], []],
    ["date(text) != null", false, []],
    ["null = date(text)", true, []],
    ["(if 1 / 0 > 1 then 1 else 2) = null", true, []],
    ["if a.absent = null then 0 else a.absent", 0, []],
    ["{b: a.absent, r: if b = null then 0 else b}.r", 0, []],
    ["{f: function(n) if n = null then 0 else n, r: f(a.absent)}.r", 0, []],
    ["a.absent.deeper = null", true, []],
    ["if absent = null then 0 else absent", 0, []],
    ["for row in rows return if row.n = null then 0 else row.n", [1, 0], []],
    ["rows.n", [1, null], ["warning missing-entry"]],
    ["list contains([{banned: false}, {baned: true}].banned, true)", null, ["error missing-entry"]],
    ["count(rows[n = 1])", 1, ["warning missing-entry"]],
    ["count(rows[item.n = 1])", 1, ["warning missing-entry"]],
    ["1 / 0 > 1 or true", true, ["warning division-by-zero"]],
    ["a.absent and false", false, ["warning missing-entry"]],
    ["for n in [true, false] return count([1 / 0]) = 1 or n", null, ["error division-by-zero"]],
  ])("%s is %j", (text, value, reported) => {
    const result = evaluateFeel(text, inputs);
    expect([result.value, codes(result)]).toEqual([value, reported]);
  });

  test("goes on after an error under Camunda", () => {
    expect(evaluateFeel('if 1 / 0 > 1 then "a" else "b"', {}, { dialect: "camunda" }).value).toBe("b");
  });
});

describe("a decision", () => {
  const person = {
    name: "Person",
    components: [
      { name: "Age", type_ref: "number" },
      { name: "Listed", type_ref: "boolean" },
    ],
  };
  const load = (decisions, more = {}) =>
    loadModel(
      model(decisions, {
        item_definitions: [person],
        input_data: [input("P", "Person"), input("N", "number"), input("Note", "string", { optional: true })],
        ...more,
      }),
    );
  const all = { inputs: ["P", "N", "Note"] };

  test.each([
    ["absent", { P: { Age: 30 } }, "missing-input"],
    ["undefined", { P: { Age: 30, Listed: undefined } }, "missing-input"],
    ["misspelt", { P: { Age: 30, listed: true } }, "misspelt-input"],
    ["mistyped", { P: { Age: 30, Listed: "yes" } }, "input-type"],
    ["in an absent input", {}, "missing-input"],
  ])("fails where a field is %s, and so does its reader, but no other", (_, given, code) => {
    const loaded = load([
      decision("Screen", catchAll("P.Listed"), all),
      decision("Reader", 'if Screen = null then "unsure" else Screen', { decisions: ["Screen"] }),
      decision("Other", "N + 1", all),
    ]);
    const result = loaded.evaluate({ ...given, N: 1 }, { trace: true });
    expect(result.outputs).toEqual({ Reader: null, Other: 2 });
    expect(codes(result)).toEqual([`error ${code}`, "error failed-requirement"]);
    expect(result.trace.map(({ failed }) => failed)).toEqual([true, true, undefined]);
    expect(result.trace[0].tables[0].rules).toEqual([]);
  });

  test.each([
    ["an explicit null", catchAll("P.Listed"), { P: { Listed: null } }, "approve"],
    ["an optional input", catchAll('Note = "x"'), {}, "approve"],
    [
      "a cell that tests for null",
      table(
        "FIRST",
        ["N"],
        [
          ["null", "0"],
          ["-", "N"],
        ],
      ),
      {},
      0,
    ],
    ["a field that is tested for null", "if P.Age != null then P.Age else 0", { P: {} }, 0],
    ["a field that a copy sets", 'context put(P, "Age", 5).Age', { P: {} }, 5],
    ["a field that a merge leaves as it was", "context merge([{Age: 5}, P]).Age", { P: {} }, 5],
  ])("answers for %s", (_, logic, given, value) => {
    expect(load([decision("D", logic, all)]).evaluate(given)).toEqual({ outputs: { D: value }, diagnostics: [] });
  });

  test.each([
    ["a near key beside an input that is tested for null", "if Note = null then 0 else 1", { note: "x" }],
    ["a test of another field", "if P.Listed = null then P.Age else 0", { P: {} }],
    ["a copy of an input that lacks the field", 'context put(P, "x", 1).Listed', { P: {} }],
    [
      "a broken hit policy",
      table(
        "UNIQUE",
        ["N"],
        [
          ["-", "1"],
          ["1", "2"],
        ],
      ),
      { N: 1 },
    ],
    [
      "an error in a cell that an earlier rule holds",
      table(
        "FIRST",
        ["N"],
        [
          ["1 / ? > 1", "1"],
          ["-", "2"],
        ],
      ),
      { N: 0 },
    ],
    [
      "a value that no cell can be compared with",
      table(
        "FIRST",
        ["Note"],
        [
          ["> 1", "1"],
          ["-", "2"],
        ],
      ),
      { Note: "x" },
    ],
  ])("fails for %s", (_, logic, given) => {
    const result = load([decision("D", logic, all)]).evaluate(given);
    expect([result.outputs, hasErrors(result.diagnostics)]).toEqual([{ D: null }, true]);
  });

  test("is not excused by another's test for null, nor by an `or` that settled an earlier read", () => {
    const loaded = load([
      decision("Tests", "N = null", all),
      decision("Settled", "N > 1 or true", all),
      decision("Reads", "N", all),
    ]);
    expect(codes(loaded.evaluate({}, { decision: ["Tests", "Settled"] }))).toEqual(["warning missing-input"]);
    const result = loaded.evaluate({});
    expect(result.outputs).toEqual({ Tests: true, Settled: true, Reads: null });
    expect(codes(result)).toEqual(["error missing-input", "error failed-requirement"]);
  });

  test("of a service answers where another of its outputs fails, and fails its caller", () => {
    const service = { name: "S", output_decisions: ["A", "B"], input_data: ["P", "N"] };
    const loaded = load(
      [
        decision("A", "1 / N", all),
        decision("B", "P.Age", all),
        decision("Caller", "S(P, N).B != null", { ...all, knowledge: ["S"] }),
      ],
      { decision_services: [service] },
    );
    const given = { P: { Age: 3 }, N: 0 };
    expect(loaded.evaluate(given, { service: "S" }).outputs).toEqual({ A: null, B: 3 });
    expect(loaded.evaluate(given, { decision: "Caller" }).outputs).toEqual({ Caller: null });
  });

  test.each([
    ["error", null],
    ["null", "approve"],
    ["fallback", "refuse"],
  ])("follows an agent's policy %s", async (on_failure, value) => {
    const policy = { on_failure, ...(on_failure === "fallback" && { fallback_decision: "Safe" }) };
    const asked = {
      kind: "agentDecision",
      agent: { prompt_template: "Listed?", output_type: { type_ref: "boolean" }, policy },
    };
    const loaded = load([
      decision("Safe", "true"),
      decision("Asked", asked),
      decision("D", catchAll("Asked"), { decisions: ["Asked"] }),
    ]);
    const agent = () => Promise.reject(new Error("down"));
    expect((await loaded.evaluateAsync({}, { agent, decision: "D" })).outputs).toEqual({ D: value });
  });

  test("that 0.1 answered beside an error replays with the reason", async () => {
    const loaded = load([decision("D", catchAll("P.Listed"), all)]);
    const { record } = await loaded.evaluateAsync({ P: { Age: 30 } }, { record: true });
    const { differences } = await replay(loaded, { ...record, outputs: { D: "approve" }, diagnostics: [] });
    expect(differences).toEqual([
      {
        kind: "output",
        decision: "D",
        recorded: "approve",
        replayed: null,
        reason: expect.stringContaining('"Listed" was not given'),
      },
    ]);
  });
});

test("with an error in one place, each output fails, or is the same for every value that could stand there", async () => {
  const domain = [0, 1, 2, null];
  const name = fc.nat(20);
  const shapes = fc.constantFrom(
    (a, b) => `if ${a} > 0 then ${b} else 1`,
    (a, b) => `if ${a} = null then 2 else if ${b} = 1 then 0 else 1`,
    (a, b) => `if ${a} = 1 or ${b} = 1 then 1 else 0`,
    (a, b) => `if ${a} != 1 and ${b} != 2 then 2 else 0`,
    (a, b) => `count([${a}, ${b}][item = 1])`,
    (a, b) => `if some n in [1, 2] satisfies n = ${a} then ${b} else 0`,
    (a, b) => `{x: ${a}, r: if ${b} = 0 then 0 else x}.r`,
    (a, b) =>
      table(
        "FIRST",
        [a, b],
        [
          ["1", "-", "2"],
          ["-", "null", "0"],
          ["-", "-", "1"],
        ],
      ),
    (a, b) =>
      table(
        "FIRST",
        [a],
        [
          ["0", b],
          [`? = ${b}`, "2"],
          ["-", "1"],
        ],
      ),
    (a, b) =>
      table(
        "COLLECT",
        [a, b],
        [
          ["> 0", "-", "1"],
          ["-", "not(2)", "1"],
        ],
        { aggregation: "COUNT" },
      ),
  );
  const parts = fc.array(fc.tuple(shapes, name, name), { minLength: 1, maxLength: 5 });
  const values = fc.array(fc.constantFrom(...domain), { minLength: 3, maxLength: 3 });
  const property = fc.asyncProperty(parts, values, fc.nat(2), async (chosen, sound, faulty) => {
    const asked = { kind: "agentDecision", agent: { prompt_template: "?", output_type: { type_ref: "number" } } };
    const sources = [
      decision("Given", "X", { inputs: ["X"] }),
      decision("Computed", literal("if Y = 9 then 1 / 0 else Y"), { inputs: ["Y"] }),
      decision("Asked", asked),
    ];
    const names = ["X", "Given", "Computed", "Asked"];
    const decisions = chosen.map(([shape, a, b], index) => {
      const read = [a, b].map((each) => names[each % names.length]);
      names.push(`D${index}`);
      return decision(`D${index}`, shape(...read), {
        inputs: ["X"],
        decisions: [...new Set(read)].filter((each) => each !== "X"),
      });
    });
    const loaded = loadModel(
      model([...sources, ...decisions], { input_data: [input("X", "number"), input("Y", "number")] }),
    );
    expect(loaded.diagnostics).toEqual([]);
    const run = ([X, Y, answer]) => {
      const agent = async () => {
        if (answer === "down") throw new Error(answer);
        return { value: answer ?? 0 };
      };
      return loaded.evaluateAsync({ X, Y }, { agent, decision: decisions.map((each) => each.name) });
    };
    const broken = await run(sound.with(faulty, ["text", 9, "down"][faulty]));
    const others = await Promise.all(domain.map((value) => run(sound.with(faulty, value))));
    for (const [output, value] of Object.entries(broken.outputs)) {
      const hasFailed = broken.diagnostics.some(
        ({ severity, location }) => severity === "error" && location.decision === output,
      );
      if (hasFailed) expect(value).toBe(null);
      else expect(others.map(({ outputs }) => outputs[output])).toEqual(domain.map(() => value));
    }
  });
  await fc.assert(property, { seed: 20270102, numRuns: 400 });
});

describe("the time zone", () => {
  const dated = loadModel(
    model([decision("D", "[Day, today()]", { inputs: ["Day"] })], { input_data: [input("Day", "date")] }),
  );
  const berlinMidnight = new Date("2027-02-28T23:00:00Z");
  const clock = () => berlinMidnight;

  test("decides which Date is a date, and what today is", () => {
    expect(codes(dated.evaluate({ Day: berlinMidnight }))).toEqual(["error input-type"]);
    expect(dated.evaluate({ Day: new Date("2027-03-01") }, { clock }).outputs.D).toEqual(["2027-03-01", "2027-02-28"]);
    expect(dated.evaluate({ Day: berlinMidnight }, { clock, timeZone: "Europe/Berlin" }).outputs.D).toEqual([
      "2027-03-01",
      "2027-03-01",
    ]);
  });

  test("takes the start of a day that has no midnight", () => {
    const start = new Date("2018-11-04T03:00:00Z");
    expect(dated.evaluate({ Day: start }, { timeZone: "America/Sao_Paulo" }).outputs.D[0]).toBe("2018-11-04");
  });

  test("is kept in a record", async () => {
    const { record } = await dated.evaluateAsync(
      { Day: berlinMidnight },
      { clock, timeZone: "Europe/Berlin", record: true },
    );
    expect((await replay(dated, JSON.parse(JSON.stringify(record)))).differences).toEqual([]);
  });

  test("is refused where there is none of its name, and is a flag of the command", () => {
    expect(() => dated.evaluate({}, { timeZone: "Berlin" })).toThrow('there is no time zone "Berlin"');
    expect(ruling(["feel", "today()", "--now", "2027-03-01", "--time-zone", "America/Lima"]).stdout).toContain(
      "2027-03-01",
    );
  });
});

describe.skipIf(!hasShared)("the shared faults", () => {
  test("of the kind closed give no answer", async () => {
    const lines = readFileSync(shared("faults/cases.jsonl"), "utf8").trim().split("\n");
    const cases = lines.map((line) => JSON.parse(line)).filter(({ kind }) => kind === "closed");
    expect(cases.length).toBeGreaterThan(0);
    for (const { file, inputs, decision } of cases) {
      const loaded = await loadModelFile(shared("faults", file)).catch((error) =>
        expect(error.name, file).toBe("RulingError"),
      );
      const result = await loaded?.evaluateAsync?.(inputs, { decision });
      if (result) expect([Object.values(result.outputs), hasErrors(result.diagnostics)], file).toEqual([[null], true]);
    }
  });

  test("a batch of JSON Lines approves no row that lacks a field", () => {
    const { stdout, status } = ruling(["batch", shared("faults/screen.csv"), shared("faults/screen.jsonl")]);
    expect([status, stdout.includes("approve")]).toEqual([1, false]);
  });
});

test("a knowledge model's error is reported for the caller that it fails", () => {
  const f = {
    name: "f",
    encapsulated_logic: { kind: "functionDefinition", parameters: [{ name: "n" }], body: literal("1 / n") },
  };
  const callers = [
    decision("A", "f(0) > 1 or true", { knowledge: ["f"] }),
    decision("B", "f(0)", { knowledge: ["f"] }),
  ];
  const { outputs, diagnostics } = loadModel(model(callers, { business_knowledge_models: [f] })).evaluate();
  expect(outputs).toEqual({ A: true, B: null });
  expect(diagnostics.map(({ severity, location }) => `${severity} ${location.decision}`)).toEqual([
    "warning A",
    "error B",
  ]);
});

test("a test for null does not swallow the failure of a decision within a service", () => {
  const decisions = [
    decision("Inner", "f(0)", { inputs: ["f"] }),
    decision("Outer", "S(function(n) 1 / n) = null", { knowledge: ["S"] }),
  ];
  const service = { name: "S", output_decisions: ["Inner"], input_data: ["f"] };
  const result = loadModel(model(decisions, { input_data: [input("f")], decision_services: [service] })).evaluate(
    {},
    { decision: "Outer" },
  );
  expect([result.outputs, codes(result)[0]]).toEqual([{ Outer: null }, "error division-by-zero"]);
});

test("a column does not call the null of a failed decision a value outside its list", () => {
  const decisions = [
    decision("A", "1 / 0"),
    decision("B", table("FIRST", [{ expression: "A", values: "1, 2" }], [["-", "0"]]), { decisions: ["A"] }),
  ];
  expect(codes(loadModel(model(decisions)).evaluate())).toEqual(["error division-by-zero", "error failed-requirement"]);
});

test.each([
  ["limit-exceeded", "count(for i in 1..x return i)"],
  ["agent-needed", ask("How many?")],
])("an output has an error of its own where a decision below it stops with %s", (code, Count) => {
  const source = document({ Count, Many: "Count > 1" }, { inputs: ["x"] });
  const { outputs, diagnostics } = loadModel(source, { limits: { steps: 100_000 } }).evaluate({ x: 1e6 });
  expect(outputs).toEqual({ Many: null });
  expect(diagnostics.map((each) => [each.code, each.location.decision])).toEqual([
    [code, "Count"],
    ["failed-requirement", "Many"],
  ]);
});
