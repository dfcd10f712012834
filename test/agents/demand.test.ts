// An agent is asked only when its answer matters, and the answers are those that asking everything gives.
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type AgentRequest, AgentTally, explain, loadModel, replay } from "../../src/index.ts";
import { loadModelFile } from "../../src/node.ts";
import { hasShared, shared } from "../support.ts";
import { ask, codes, document, literal, model, sleep, spy, table } from "./models.ts";

const yesNo = { output_type: { type_ref: "boolean" } };
const answers: Record<string, boolean> = { A: true, B: false, C: true };

async function roundsOf(logic: object | string) {
  const { agent, rounds } = spy(({ prompt }) => answers[prompt] ?? prompt.endsWith("3"));
  const loaded = model(
    { A: ask("A", {}, yesNo), B: ask("B", {}, yesNo), C: ask("C", {}, yesNo), Result: logic },
    {
      inputs: ["yes"],
      functions: {
        judge: [["x"], ask("item {{.x}}", { x: "x" }, yesNo)],
        pick: [
          ["known", "asked"],
          table(
            "FIRST",
            ["asked", "known"],
            [
              ["-", "true", "1"],
              ["true", "-", "2"],
            ],
          ),
        ],
      },
    },
  );
  const { outputs, diagnostics } = await loaded.evaluateAsync({ yes: true }, { agent });
  expect([...loaded.diagnostics, ...diagnostics]).toEqual([]);
  return [outputs.Result, rounds.map((round) => round.join("+")).join(", ")];
}

test.each([
  ["A or yes", true, ""],
  ["A and not(yes)", false, ""],
  ["A or B", true, "A"],
  ["B or A or C", true, "B, A"],
  ["B and 1 / 0 > 1", false, "B"],
  ["if yes then 1 else A", 1, ""],
  ["if A then B else C", false, "A, B"],
  ["[A, B, C]", [true, false, true], "A+B+C"],
  ["[A = C, if B then 1 else 2]", [true, 2], "A+C+B"],
  ["[A, A, A]", [true, true, true], "A"],
  ["{a: A, b: B, c: 1}", { a: true, b: false, c: 1 }, "A+B"],
  ["for x in 1..3 return judge(x)", [false, false, true], "item 1+item 2+item 3"],
  ["for x in [1, 1, 3] return judge(x)", [false, false, true], "item 1+item 3"],
  ["for x in 1..2 return judge(count(partial))", [false, false], "item 0, item 1"],
  ["[1, 2, 3][item > 1 and judge(item)]", [3], "item 2+item 3"],
  ["some x in 1..3 satisfies x = 3 or judge(x)", true, ""],
  ["[A, judge(3), judge(B)]", [true, true, false], "A+item 3+B, item false"],
  ["pick(yes, A)", 1, ""],
  ["pick(false, A)", 2, "A"],
  ["{f: function(n) judge(n) or f(n + 1), r: f(1)}.r", true, "item 1, item 2, item 3"],
  ["sort([3, 1], function(a, b) (a < b) = A)", [1, 3], "A"],
])("%s is %j, and asks %j", async (text, ...expected) => {
  expect(await roundsOf(text)).toEqual(expected);
});

const ranked = { values: "3, 2, 1" };
test.each([
  [
    "FIRST",
    [
      ["-", "true", "-", "1"],
      ["true", "-", "-", "2"],
    ],
    1,
    "",
  ],
  [
    "FIRST",
    [
      ["true", "false", "-", "1"],
      ["-", "-", "false", "2"],
    ],
    2,
    "B",
  ],
  [
    "FIRST",
    [
      ["true", "-", "-", "1"],
      ["-", "-", "false", "2"],
    ],
    1,
    "A",
  ],
  [
    "FIRST",
    [
      ["false", "-", "-", "1"],
      ["-", "-", "false", "2"],
    ],
    2,
    "A, B",
  ],
  [
    "FIRST",
    [
      ["-", "? = yes", "-", "C"],
      ["true", "-", "-", "2"],
    ],
    true,
    "C",
  ],
  [
    "UNIQUE",
    [
      ["-", "true", "-", "1"],
      ["true", "false", "true", "2"],
    ],
    1,
    "",
  ],
  [
    "UNIQUE",
    [
      ["true", "-", "-", "1"],
      ["-", "-", "true", "2"],
    ],
    1,
    "A+B",
  ],
  [
    "ANY",
    [
      ["true", "-", "-", "1"],
      ["-", "true", "-", "1"],
    ],
    1,
    "",
  ],
  [
    "PRIORITY",
    [
      ["true", "-", "-", "1"],
      ["-", "true", "-", "2"],
    ],
    2,
    "",
  ],
  [
    "PRIORITY",
    [
      ["-", "-", "false", "2"],
      ["true", "-", "-", "3"],
    ],
    3,
    "A",
  ],
  [
    "C>",
    [
      ["true", "-", "-", "1"],
      ["-", "true", "-", "2"],
      ["-", "-", "true", "3"],
    ],
    2,
    "B",
  ],
  [
    "C+",
    [
      ["true", "-", "-", "1"],
      ["-", "true", "false", "2"],
    ],
    3,
    "A+B",
  ],
])("a %s table of %j gives %j, and asks %j", async (policy, rules, ...expected) => {
  const logic = table(policy, ["A", "yes", "B"], rules, policy === "PRIORITY" ? ranked : {});
  expect(await roundsOf(logic)).toEqual(expected);
});

test("an entry of a context is asked only where its result reads it", async () => {
  const entry = (name: string) => ({ variable: { name }, value: ask(`item ${name.at(-1)}`, {}, yesNo) });
  const context = (result: string) => ({
    kind: "context",
    entries: [entry("q2"), entry("q3"), { value: literal(result) }],
  });
  expect(await roundsOf(context("q3"))).toEqual([true, "item 3"]);
  const later = model({ F: context("function() q3"), R: "F()" });
  expect(
    (
      await later.evaluateAsync(
        {},
        spy(() => true),
      )
    ).outputs,
  ).toEqual({ R: true });
});

test("a function keeps an argument that was computed from an entry which still waited", async () => {
  const entries = [
    { variable: { name: "a" }, value: literal("next(A)") },
    { value: literal("(for i in [1] return constant(a + 100))[1]") },
  ];
  const functions = {
    next: [["x"], ask("{{.x}}", { x: "x" }, { output_type: { type_ref: "number" } })],
    constant: [["x"], literal("function() x")],
  };
  const loaded = model({ A: "next(5)", F: { kind: "context", entries }, R: "if A > 0 then F() else 0" }, { functions });
  const result = await loaded.evaluateAsync(
    {},
    spy(({ prompt }) => Number(prompt) + 1),
  );
  expect(result).toEqual({ outputs: { R: 107 }, diagnostics: [] });
});

test("an iterator among the inputs gives its items to the record and to every pass", async () => {
  function* items() {
    yield* [1, 2, 3];
  }
  const loaded = model({ A: ask("A"), R: "[count(xs), A]" }, { inputs: ["xs"] });
  const options = { ...spy(() => "a"), trace: true, record: true } as const;
  const { outputs, record } = await loaded.evaluateAsync({ xs: items() }, options);
  expect([outputs.R, record.inputs]).toEqual([[3, "a"], { xs: [1, 2, 3] }]);
});

test("a decision service asks too", async () => {
  const loaded = loadModel({
    ...document({ A: ask("{{.x}}", { x: "x" }) }, { inputs: ["x"] }),
    decision_services: [{ name: "S", input_data: ["x"], output_decisions: ["A"] }],
  });
  const { agent } = spy(({ prompt }) => `${prompt}!`);
  expect((await loaded.evaluateAsync({ x: "a" }, { service: "S", agent })).outputs).toEqual({ A: "a!" });
});

test("evaluate answers where no agent is needed, and points to evaluateAsync where one is", () => {
  const loaded = model({ A: ask("A", {}, { policy: { on_failure: "null" } }), R: "A or yes" }, { inputs: ["yes"] });
  expect(loaded.evaluate({ yes: true })).toEqual({ outputs: { R: true }, diagnostics: [] });
  const needed = loaded.evaluate({ yes: false });
  expect([needed.outputs, codes(needed)]).toEqual([{ R: null }, ["error agent-needed", "error failed-requirement"]]);
  expect(needed.diagnostics[0]).toMatchObject({
    message: expect.stringContaining("evaluateAsync"),
    location: { decision: "A" },
  });
});

const loop = (size: number) =>
  model({ R: `for x in 1..${size} return q(x)` }, { functions: { q: [["x"], ask("{{.x}}", { x: "x" })] } });

test.each([
  [undefined, 8],
  [3, 3],
  [100, 20],
])("with concurrency %s, %i calls are out at most", async (concurrency, most) => {
  let [running, peak] = [0, 0];
  const { agent } = spy(async () => {
    peak = Math.max(peak, ++running);
    await sleep(2);
    return running--;
  });
  await loop(20).evaluateAsync({}, { agent, concurrency });
  expect(peak).toBe(most);
});

test("too many questions are refused before any is asked", async () => {
  const { agent, requests } = spy(() => 1);
  expect(codes(await loop(20).evaluateAsync({}, { agent, maxQuestions: 19 }))).toEqual(["error limit-exceeded"]);
  expect(requests).toEqual([]);
});

test("an impure call in a loop that asks in turn runs once a turn", async () => {
  let calls = 0;
  const source = document(
    { R: "for i in 1..4 return q(if i < 3 then [i, count(partial)] else [next(), 0])" },
    { functions: { q: [["x"], ask("{{index .x 0}}", { x: "x" })] } },
  );
  const loaded = loadModel(source, { functions: { next: () => 10 + calls++ } });
  const { outputs } = await loaded.evaluateAsync(
    {},
    spy(({ prompt }) => prompt),
  );
  expect([outputs.R, calls]).toEqual([["1", "2", "10", "11"], 2]);
});

test("a long chain of decisions is asked link by link", async () => {
  const decisions = Array.from({ length: 3000 }, (_, at) => ({
    name: `D${at}`,
    required_decisions: at > 0 ? [`D${at - 1}`] : [],
    logic: ask("{{.n}}", { n: at > 0 ? `D${at - 1}` : "0" }, { output_type: { type_ref: "number" } }),
  }));
  const { agent, rounds } = spy(({ prompt }) => Number(prompt) + 1);
  const result = await loadModel({ vdj: "1.0", id: "m", decisions }).evaluateAsync({}, { agent });
  expect([result, rounds.length]).toEqual([{ outputs: { D2999: 3000 }, diagnostics: [] }, 3000]);
});

describe("a long chain within one decision takes one step a link", () => {
  const link = (n: string) => ask("{{.n}}", { n }, { output_type: { type_ref: "number" } });
  const entries = Array.from({ length: 3000 }, (_, at) => ({
    variable: { name: `e${at}` },
    value: link(at < 2 ? `${at}` : `max(e${at - 1}, e${at - 2})`),
  }));

  test.each([
    ["a context", { kind: "context", entries }, expect.objectContaining({ e2999: 3000 }), 3000],
    ["a context's result", { kind: "context", entries: [...entries, { value: literal("e2999") }] }, 3000, 3000],
    ["a loop", "(for i in 1..50, j in 1..60 return next(if i + j = 2 then 0 else partial[-1]))[-1]", 3000, 3000],
    ["a recursion", "{f: function(n) if n = 0 then 0 else next(f(n - 1)), r: f(200)}.r", 200, 200],
    ["an accumulator", "{f: function(n, a: number) if n = 0 then a else f(n - 1, next(a)), r: f(200, 0)}.r", 200, 200],
  ])("in %s", async (_, R, expected, calls) => {
    const { agent, requests } = spy(({ prompt }) => Number(prompt) + 1);
    const result = await model({ R }, { functions: { next: [["x"], link("x")] } }).evaluateAsync({}, { agent });
    expect([result, requests.length]).toEqual([{ outputs: { R: expected }, diagnostics: [] }, calls]);
  });

  test("a loop with more waiting calls than are kept track of asks each question once", async () => {
    const functions = { next: [["x"], link("x")], twice: [["x"], literal("{a: next(x), b: next(a)}.b")] };
    const wide = model({ R: "if next(0) = 1 then sum(for i in 1..12000 return twice(2 * i)) else 0" }, { functions });
    const { agent, requests } = spy(({ prompt }) => Number(prompt) + 1);
    const result = await wide.evaluateAsync({}, { agent });
    expect([result, requests.length]).toEqual([{ outputs: { R: 12000 * 12003 }, diagnostics: [] }, 24001]);
  });

  test("a recursion with no end stops at the limit of depth", async () => {
    const { agent, requests } = spy(() => 0);
    const endless = model(
      { R: "{f: function(n) next(n) = 1 or f(n + 1), r: f(0)}.r" },
      { functions: { next: [["x"], link("x")] } },
    );
    const result = await endless.evaluateAsync({}, { agent, limits: { depth: 50 } });
    expect([codes(result), requests.length]).toEqual([["error limit-exceeded"], 49]);
  });
});

test("an impure call and the clock are read once, whatever the passes", async () => {
  let [calls, readings] = [0, 0];
  const source = document(
    { R: "[next(), now(), q(next()), q(q(0))]" },
    { functions: { q: [["x"], ask("{{.x}}", { x: "x" })] } },
  );
  const { outputs } = await loadModel(source, { functions: { next: () => ++calls } }).evaluateAsync(
    {},
    { agent: spy(({ prompt }) => `${prompt}!`).agent, clock: () => new Date(1000 * ++readings), trace: true },
  );
  expect([outputs.R, calls, readings]).toEqual([[1, "1970-01-01T00:00:01Z", "2!", "0!!"], 2, 1]);
});

describe("on generated models", () => {
  const names = ["A", "B", "C", "x", "y"];
  const { truth } = fc.letrec<{ truth: string }>((tie) => {
    const part = tie("truth");
    const form = (write: (...parts: string[]) => string) =>
      fc.tuple(part, part, part).map((parts) => `(${write(...parts)})`);
    return {
      truth: fc.oneof(
        { maxDepth: 3, depthSize: "small" },
        fc.constantFrom(...names, "null"),
        form((a, b) => `${a} and ${b}`),
        form((a, b) => `${a} or ${b}`),
        form((a, b) => `${a} = ${b}`),
        form((a, b, c) => `if ${a} then ${b} else ${c}`),
        form((a, b, c) => `some i in [${a}, ${b}] satisfies judge(i) and ${c}`),
        form((a, b) => `every i in [1, 2, 3] satisfies judge([i, ${a}]) or ${b}`),
        form((a, b) => `count([1, 2][judge(item) or ${a}]) = 1 and ${b}`),
        form((a, b, c) => `choose(${a}, ${b}, ${c})`),
        form((a, b) => `{p: ${a}, q: p or ${b}}.q`),
        form((a, b) => `(for i in 1..3 return judge([partial, ${a}]) or ${b})[-1]`),
        form((a, b, c) => `{p: ${a}, q: judge(p) or ${b}, r: judge([q, p]) and ${c}}.r`),
        form(
          (a, b) =>
            `{f: function(n, s: boolean) if n = 0 then s else f(n - 1, judge([n, s]) or ${a}), r: f(2, ${b})}.r`,
        ),
        form((a, b) => `{g: function(n) if n = 0 then ${a} else judge(g(n - 1)) = ${b}, r: g(2)}.r`),
        form((a, b) => `{h: function(n) n < 2 and (judge(n) = ${a} or h(n + 1)), r: h(0)}.r or ${b}`),
        form((a, b) => `{p: judge(${a}), r: for i in [1, 2] return choose(${b}, not(p), judge([i, p]))}.r[2]`),
        form((a, b) => `(${a}) in (judge(?) = ${b}, choose(?, A, B))`),
        form((a, b) => `{k: function(s) 1 / (if s then 0 else 1), r: if k(${a}) = null then C else ${b}}.r`),
        form((a, b) => `{p: ${a}, q: for i in 1..2, j in [p, ${b}] return judge([partial, j]) and p}.q[-1]`),
      ),
    };
  });
  const cell = fc.constantFrom("-", "-", "true", "false", "null", "not(true)", "? = B", "x");
  const output = fc.constantFrom("1", "2", "3", "1", "2", "3", "if C then 1 else 3");
  const policy = fc.constantFrom(
    "FIRST",
    "UNIQUE",
    "ANY",
    "PRIORITY",
    "COLLECT",
    "C+",
    "C<",
    "C>",
    "C#",
    "RULE ORDER",
    "OUTPUT ORDER",
  );
  const rules = fc.array(fc.tuple(cell, cell, cell, output), { minLength: 1, maxLength: 5 });
  const tables = fc.tuple(policy, fc.tuple(truth, truth, truth), rules).map(([...parts]) => table(...parts, ranked));

  test("on-demand answers equal ask-everything answers, and replay", async () => {
    const tally = new AgentTally();
    const property = fc.asyncProperty(
      truth,
      tables,
      fc.boolean(),
      fc.boolean(),
      fc.func(fc.constantFrom(true, false, true, false, null)),
      async (first, logic, x, y, oracle) => {
        const build = (question: (key: string) => object) =>
          document(
            { A: question('"A"'), B: question('"B"'), C: question('["C", A]'), First: first, Table: logic },
            {
              inputs: ["x", "y"],
              functions: { judge: [["v"], question("v")], choose: [["a", "b", "c"], literal("if a then b else c")] },
            },
          );
        const selection = { decision: ["First", "Table"] };
        // The plain way: a synchronous function answers each question on the spot.
        const eager = loadModel(
          build((key) => literal(`oracle(string([${key}]))`)),
          { functions: { oracle } },
        );
        const lazy = loadModel(
          build((key) => ask("{{.key}}", { key: `string([${key}])` }, { ...yesNo, policy: { on_failure: "null" } })),
        );
        const agent = async ({ prompt }: AgentRequest) => ({ value: oracle(prompt) });
        const { outputs, diagnostics, record } = await lazy.evaluateAsync(
          { x, y },
          { ...selection, agent, tally, record: true },
        );
        const expected = eager.evaluate({ x, y }, selection);
        expect([...eager.diagnostics, ...lazy.diagnostics]).toEqual([]);
        expect(outputs).toEqual(expected.outputs);
        const errors = (result: typeof expected) => codes(result).filter((code) => code.startsWith("error"));
        expect(errors(expected)).toEqual(expect.arrayContaining(errors({ outputs, diagnostics })));
        expect(await replay(lazy, JSON.parse(JSON.stringify(record)))).toEqual({
          outputs,
          diagnostics,
          differences: [],
          unanswered: 0,
        });
        const synchronous = lazy.evaluate({ x, y }, selection);
        expect(codes(synchronous).includes("error agent-needed")).toBe(record!.questions !== undefined);
      },
    );
    await fc.assert(property, { seed: 4, numRuns: 400 });
    expect(Math.min(tally.calls, tally.skipped)).toBeGreaterThan(50);
  }, 60_000);

  test("going on with only the parts that an answer concerns asks what whole passes ask", async () => {
    const question = (key: string) => ask("{{.key}}", { key: `string([${key}])` }, yesNo);
    const oracles = fc.func(fc.boolean());
    const property = fc.asyncProperty(truth, truth, tables, oracles, async (first, second, logic, oracle) => {
      // An impure call leaves the engine no way but whole passes.
      const [inParts, inPasses] = await Promise.all(
        ["1", "tick()"].map(async (Tick) => {
          const source = document(
            {
              Tick,
              A: question('"A"'),
              B: question('"B", A'),
              C: "judge(B) and judge([B, 2])",
              First: first,
              Second: `First or ${second}`,
              Table: logic,
            },
            {
              inputs: ["x", "y"],
              functions: { judge: [["v"], question("v")], choose: [["a", "b", "c"], literal("if a then b else c")] },
            },
          );
          const { agent, rounds } = spy(({ prompt }) => oracle(prompt));
          const { outputs, diagnostics } = await loadModel(source, { functions: { tick: () => 1 } }).evaluateAsync(
            { x: true, y: false },
            { agent, decision: ["Tick", "Second", "Table"], concurrency: 100 },
          );
          return { outputs, diagnostics, rounds: rounds.map((round) => round.toSorted()) };
        }),
      );
      expect(inParts).toEqual(inPasses);
    });
    await fc.assert(property, { seed: 10, numRuns: 200 });
  }, 60_000);
});

describe.skipIf(!hasShared)("Verdict's models", () => {
  const cases = (hasShared ? readFileSync(shared("real-models/cases.jsonl"), "utf8").trim().split("\n") : [])
    .map((line) => JSON.parse(line))
    .filter((each) => each.model.startsWith("verdict/"));

  test.each(cases)("$model: $decision is $expected", async ({ model: file, decision, inputs, expected }) => {
    const result = await (await loadModelFile(shared("real-models", file))).evaluateAsync(inputs, { decision });
    expect(result.outputs[decision]).toEqual(expected);
    expect(codes(result).filter((code) => code.startsWith("error"))).toEqual([]);
  });

  test.each([
    [1, 0.5, "remove", 0, "not asked: rule 1 decided without it"],
    [0, 0.1, "allow", 0, "not asked: rule 2 decided without it"],
    [0, 0.5, "allow", 1, "asked: rule 4 of Moderation Verdict could not be decided without it"],
  ])(
    "a post with %i banned terms and toxicity %d is %s after %i calls",
    async (banned_terms, toxicity_score, verdict, calls, why) => {
      const moderation = await loadModelFile(shared("real-models/verdict/content_moderation.dmn"));
      const { agent, requests } = spy(() => "Allow");
      const inputs = {
        Post: { text: "hello", language: "en", link_count: 0, report_count: 0 },
        Author: { account_age_days: 900, prior_strikes: 0, trusted: false },
        Signals: { banned_terms, toxicity_score },
      };
      const { outputs, diagnostics, trace } = await moderation.evaluateAsync(inputs, { agent, trace: true });
      expect([outputs, diagnostics, requests.length]).toEqual([{ "Moderation Verdict": verdict }, [], calls]);
      expect(explain(trace!)).toContain(why);
    },
  );
});
