// What an answer must be, and what happens when it is not: coercion, the validator, retries, deadlines and failures.
import { afterEach, describe, expect, test, vi } from "vitest";
import { AgentError, AgentTally, scriptedAgent, sharedAgent } from "../../src/bridges/index.ts";
import { writeDmn } from "../../src/formats/index.ts";
import { type Agent, Decimal, loadModel } from "../../src/index.ts";
import { ask, codes, document, model, sleep, spy } from "./models.ts";

const types = [
  { name: "tTier", type_ref: "string", allowed_values: '"low", "high"' },
  { name: "tShare", type_ref: "number", allowed_values: "[0..1]" },
  { name: "tTiers", type_ref: "tTier", is_collection: true },
  {
    name: "tRisk",
    components: [
      { name: "tier", type_ref: "tTier" },
      { name: "share", type_ref: "tShare" },
    ],
  },
  {
    name: "tChain",
    components: [
      { name: "n", type_ref: "number" },
      { name: "next", type_ref: "tChain" },
    ],
  },
];
const of = (type_ref: string) => ({ type_ref });
const tier = { enumeration: ["low", "high"] };
const nested = { components: { ok: of("boolean"), items: { collection: true, components: { due: of("date") } } } };

async function answerTo(output_type: object, value: unknown) {
  const source = document({ A: ask("?", {}, { output_type }) }, { types });
  const [vdj, dmn] = await Promise.all(
    [source, writeDmn(loadModel(source).definitions)].map((each) =>
      loadModel(each).evaluateAsync({}, { agent: async () => ({ value }), exact: "auto" }),
    ),
  );
  expect(dmn.outputs).toEqual(vdj.outputs);
  return vdj;
}

test.each([
  [of("number"), " 42 ", 42],
  [of("number"), "-1.5e2", -150],
  [of("number"), "12345678901234567890.1", new Decimal("12345678901234567890.1")],
  [of("boolean"), "Yes", true],
  [of("boolean"), "FALSE", false],
  [of("boolean"), false, false],
  [of("string"), 42, "42"],
  [of("string"), "", ""],
  [of("date"), "2026-03-31\n", "2026-03-31"],
  [of("date and time"), new Date(0), "1970-01-01T00:00:00Z"],
  [of("dayTimeDuration"), "PT36H", "P1DT12H"],
  [{}, { any: [1, null] }, { any: [1, null] }],
  [tier, " LOW ", "low"],
  [tier, '"high"', "high"],
  [{ enumeration: ["us", "US"] }, " US", "US"],
  [{ ...of("number"), enumeration: ["1", "2"] }, "2", 2],
  [{ ...tier, collection: true }, '["Low", "high"]', ["low", "high"]],
  [{ ...of("tTiers"), collection: true }, ["Low"], ["low"]],
  [of("tTiers"), [], []],
  [of("tRisk"), '```json\n{"share": "0.5", "tier": "HIGH", "extra": 1}\n```', { tier: "high", share: 0.5 }],
  [of("tChain"), { n: 1, next: { n: "2", next: null } }, { n: 1, next: { n: 2, next: null } }],
  [nested, { ok: "no", items: '[{"due": "2026-01-02"}]' }, { ok: false, items: [{ due: "2026-01-02" }] }],
  [
    JSON.parse('{"components": {"__proto__": {"type_ref": "number"}}}'),
    '{"__proto__": "1"}',
    JSON.parse('{"__proto__": 1}'),
  ],
])("%j takes %j", async (type, given, expected) => {
  const { outputs, diagnostics } = await answerTo(type, given);
  expect([JSON.stringify(outputs.A), diagnostics]).toEqual([JSON.stringify(expected), []]);
});

test.each([
  [of("number"), "about 42", "must be a number"],
  [of("number"), "", "must be a number"],
  [of("number"), "0x10", "must be a number"],
  [of("number"), "1,000", "must be a number"],
  [of("number"), true, "must be a number"],
  [of("number"), Number.NaN, "is not a JSON value"],
  [of("boolean"), "probably", "must be true or false"],
  [of("string"), { a: 1 }, "must be text"],
  [of("string"), null, "is missing"],
  [{}, undefined, "is missing"],
  [of("date"), "2026-02-30", "must be a date"],
  [tier, "high risk", 'must be one of "low", "high"'],
  [tier, ["low"], "must be text"],
  [{ enumeration: ["us", "US"] }, "Us", "must be one of"],
  [of("tShare"), 1.5, "must be within [0..1]"],
  [of("tTiers"), "low", "must be a JSON array"],
  [of("tTiers"), ["low", null], '"[2]" in the answer is missing'],
  [of("tRisk"), { tier: "low" }, '"share" in the answer is missing'],
  [of("tRisk"), { tier: null, share: 1 }, '"tier" in the answer is missing'],
  [of("tRisk"), '{"tier": "low", "sha', "must be a JSON object"],
  [nested, { ok: true, items: [{ due: "soon" }] }, '"items[1].due" in the answer must be a date'],
])("%j refuses %j", async (type, given, problem) => {
  const { outputs, diagnostics } = await answerTo(type, given);
  expect(outputs.A).toBeNull();
  expect(diagnostics).toMatchObject([
    { severity: "error", code: "agent-failed", message: expect.stringContaining(problem) },
  ]);
});

test("the agent gets its bindings, and its type with item definitions spelt out", async () => {
  const logic = ask(
    "n={{.n}}",
    { n: "secret.n + 1" },
    { output_type: { ...of("tRisk"), collection: true }, policy: { session_hint: "s" } },
  );
  const { agent, requests } = spy(() => []);
  await model({ A: logic }, { types, inputs: ["secret"] }).evaluateAsync({ secret: { n: 1, pin: 7 } }, { agent });
  const outputType = {
    collection: true,
    components: { tier: { typeRef: "string", ...tier }, share: { typeRef: "number" } },
  };
  expect(requests).toEqual([
    {
      decision: "A",
      decisionId: "A",
      prompt: "n=2",
      inputs: { n: 2 },
      outputType,
      sessionHint: "s",
      attempt: 0,
      signal: expect.any(AbortSignal),
    },
  ]);
});

test("an answer must fit the decision's own type too", async () => {
  const source = document({ A: ask("?", {}, { output_type: of("string"), policy: { max_retries: 1 } }) }, { types });
  Object.assign(source.decisions[0], { variable: { name: "A", type_ref: "tTier" } });
  const agent = scriptedAgent([{ attempt: 0, answer: "medium" }, { answer: "High" }]);
  expect(await loadModel(source).evaluateAsync({}, { agent })).toEqual({ outputs: { A: "high" }, diagnostics: [] });
});

test("a retry says what was wrong, and a rejected answer leaves no diagnostic", async () => {
  const logic = ask(
    "Pick.",
    {},
    { output_type: of("number"), validator: "limit / value > 1", policy: { max_retries: 3 } },
  );
  const { agent, requests } = spy(({ attempt }) => ["many", 0, "4"][attempt]);
  expect(await model({ A: logic }, { inputs: ["limit"] }).evaluateAsync({ limit: 5 }, { agent })).toEqual({
    outputs: { A: 4 },
    diagnostics: [],
  });
  expect(requests.map(({ prompt }) => prompt)).toEqual([
    "Pick.",
    'Pick.\n\nYour last answer "many" was rejected: the answer must be a number. Answer again.',
    "Pick.\n\nYour last answer 0 was rejected: the answer fails the check `limit / value > 1`. Answer again.",
  ]);
});

test("a validator sees the values around it, and other agents' answers", async () => {
  const rest = { output_type: of("number"), validator: "value >= least", policy: { max_retries: 3 } };
  const loaded = model(
    { B: ask("B"), R: "[q(2), q(0), q(B)]" },
    { functions: { q: [["least"], ask("same", {}, rest)] } },
  );
  const { agent, requests } = spy(({ prompt, attempt }) => (prompt === "B" ? 3 : attempt));
  expect((await loaded.evaluateAsync({}, { agent })).outputs.R).toEqual([2, 0, 3]);
  expect(requests).toHaveLength(5);
});

const failures: [string, Agent | undefined][] = [
  ["no agent", undefined],
  ["a wrong answer", async () => ({ value: "x" })],
  ["a rejection", () => Promise.reject(undefined)],
  ["a throw", () => JSON.parse("{")],
  ["no reply", (async () => 5) as unknown as Agent],
  ["a hang", () => new Promise(() => {})],
];
describe.each([
  [undefined, null, "error agent-failed"],
  ["null", null, "warning agent-null"],
  ["fallback", 7, "warning agent-fallback"],
])("on failure %s", (on_failure, value, code) => {
  test.each(failures)("%s", async (_, agent) => {
    const policy = {
      on_failure,
      fallback_decision: on_failure === "fallback" ? "F" : undefined,
      max_latency: "PT0.02S",
    };
    // The fallback comes later, and so is not among the requirements.
    const source = document({ A: ask("?", {}, { output_type: of("number"), policy }) });
    source.decisions.push(...document({ F: "7" }).decisions);
    const result = await loadModel(source).evaluateAsync({}, { agent, decision: "A" });
    expect([result.outputs.A, codes(result)]).toEqual([value, [code]]);
  });
});

test.each([
  [{ max_latency: "10s" }, "error invalid-policy"],
  [{ max_latency: "P1M" }, "error invalid-policy"],
  [{ on_failure: "fallback" }, "error invalid-policy"],
  [{ on_failure: "fallback", fallback_decision: "G" }, "error missing-requirement"],
  [{ on_failure: "fallback", fallback_decision: "A" }, "error cycle"],
  [{ fallback_decision: "F" }, "warning invalid-policy"],
])("the policy %j is reported at load", (policy, code) => {
  expect(codes(model({ F: "1", A: ask("?", {}, { policy }) }))).toEqual([code]);
});

describe("in time", () => {
  afterEach(() => vi.useRealTimers());

  /** The milliseconds at which each call began, and at which the evaluation ended. */
  async function timeline(
    policy: object,
    answer: (call: number, prompt: string) => unknown,
    text = "q(1)",
    concurrency = 8,
  ) {
    vi.useFakeTimers();
    const logic = ask("{{.x}}", { x: "x" }, { output_type: of("number"), validator: "value > 0", policy });
    const starts: number[] = [];
    const { agent, requests } = spy(({ prompt }) => answer(starts.push(performance.now()) - 1, prompt));
    const running = model({ R: text }, { functions: { q: [["x"], logic] } }).evaluateAsync({}, { agent, concurrency });
    const ended = running.then(() => performance.now());
    await vi.runAllTimersAsync();
    return { ...(await running), starts, end: await ended, requests };
  }
  const never = () => new Promise(() => {});
  const failing = (options: object) => Promise.reject(new AgentError("no", options));

  test("the deadline is 30 seconds by default, and holds for an agent that ignores its signal", async () => {
    const { end, requests, diagnostics } = await timeline({ max_retries: 5 }, never);
    expect([end, requests.length, requests[0].signal.aborted]).toEqual([30_000, 1, true]);
    expect(diagnostics[0].message).toContain("within 30 s");
  });

  test("it bounds all attempts together", async () => {
    const { starts, end } = await timeline({ max_latency: "PT1S", max_retries: 9 }, () => sleep(400).then(() => 0));
    expect([starts, end]).toEqual([[0, 400, 800], 1000]);
  });

  test("it starts when the question's turn comes", async () => {
    const { outputs } = await timeline(
      { max_latency: "PT1S" },
      () => sleep(900).then(() => 1),
      "[q(1), q(2), q(3)]",
      1,
    );
    expect(outputs.R).toEqual([1, 1, 1]);
  });

  test("a rejected answer is retried at once, while a slower question is out", async () => {
    const answer = (call: number, prompt: string) => (prompt === "2" ? sleep(5000).then(() => 2) : call);
    const { starts, outputs } = await timeline({ max_retries: 1 }, answer, "[q(1), q(2)]");
    expect([starts, outputs.R]).toEqual([
      [0, 0, 0],
      [2, 2],
    ]);
  });

  test("a rate limit is waited out, and uses no retry", async () => {
    const { starts, outputs } = await timeline({}, (call) => call || failing({ kind: "rate-limit", retryAfter: 2000 }));
    expect([starts, outputs.R]).toEqual([[0, 2000], 1]);
  });

  test("a rate limit that outlasts the deadline fails at once", async () => {
    const { starts, end } = await timeline({ max_retries: 3 }, () =>
      failing({ kind: "rate-limit", retryAfter: 60_000 }),
    );
    expect([starts, end]).toEqual([[0], 0]);
  });

  test("an endless rate limit is asked ever more seldom", async () => {
    const { starts, end } = await timeline({}, () => failing({ kind: "rate-limit", retryAfter: 0 }));
    expect(starts.length).toBeLessThan(10);
    expect(end).toBeLessThan(30_000);
  });

  test.each([
    [500, 3],
    [401, 1],
    [403, 1],
  ])("an error with the status %i is tried %i times", async (status, calls) => {
    const { starts } = await timeline({ max_retries: 2 }, () =>
      Promise.reject(Object.assign(new Error("no"), { status })),
    );
    expect(new Set(starts).size).toBe(calls);
  });
});

test("the caller's signal rejects the evaluation, and aborts its calls", async () => {
  const controller = new AbortController();
  const { agent, requests } = spy(() => new Promise(() => controller.abort(new Error("stop"))));
  const loaded = model({ A: ask("?", {}, { policy: { on_failure: "null", max_retries: 2 } }) });
  await expect(loaded.evaluateAsync({}, { agent, signal: controller.signal })).rejects.toThrow("stop");
  expect(requests.map(({ signal }) => signal.aborted)).toEqual([true]);
  await expect(model({ A: "1" }).evaluateAsync({}, { signal: controller.signal })).rejects.toThrow("stop");
});

describe("a shared agent", () => {
  const gated = (policy: object = {}) =>
    model(
      { A: ask("{{.x}}", { x: "x" }, { policy: { on_failure: "null", ...policy } }), R: "if x = 0 then 0 else A" },
      { inputs: ["x"] },
    );

  test("asks an identical question once, up to its cap, and the tally says so", async () => {
    const tally = new AgentTally();
    const agent = sharedAgent(
      async ({ inputs }) => ({ value: inputs.x, usage: { inputTokens: 10, outputTokens: 1 } }),
      { maxCalls: 2 },
    );
    const loaded = gated();
    const results = await Promise.all([0, 1, 1, 2, 3].map((x) => loaded.evaluateAsync({ x }, { agent, tally })));
    results.push(await loaded.evaluateAsync({ x: 2 }, { agent, tally }));
    expect(results.map(({ outputs }) => outputs.R)).toEqual([0, 1, 1, 2, null, 2]);
    expect(results[4].diagnostics[0].message).toContain("cap of 2 calls");
    expect(tally.toJSON()).toEqual({
      calls: 2,
      avoided: 3,
      skipped: 1,
      reused: 2,
      unanswered: 1,
      inputTokens: 20,
      outputTokens: 2,
    });
  });

  test("tells two agent decisions of one decision apart by their ids", async () => {
    const entries = ["a", "b"].map((id) => ({ variable: { name: id }, value: { ...ask("the same"), id } }));
    const agent = sharedAgent(async ({ boxId }) => ({ value: boxId }));
    const { outputs } = await model({ R: { kind: "context", entries } }).evaluateAsync({}, { agent });
    expect(outputs.R).toEqual({ a: "a", b: "b" });
  });

  test("keeps a call going while anyone waits for it, and does not keep a passing failure", async () => {
    let calls = 0;
    const agent = sharedAgent(async ({ signal }) => {
      if (calls++ === 0) throw new Error("busy");
      await sleep(60);
      return { value: signal.aborted };
    });
    expect((await gated().evaluateAsync({ x: 1 }, { agent })).outputs.R).toBeNull();
    const results = await Promise.all(
      [gated({ max_latency: "PT0.02S" }), gated()].map((each) => each.evaluateAsync({ x: 1 }, { agent })),
    );
    expect([results.map(({ outputs }) => outputs.R), calls]).toEqual([[null, false], 2]);
  });
});
