// The real client libraries against a loopback server that speaks each provider's wire format.

import { Command } from "commander";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { type Agent, httpAgent, llmAgent } from "../../src/bridges/index.ts";
import { addAgentOptions, agentFrom } from "../../src/cli/agent-options.ts";
import { explain, stringifyJson } from "../../src/index.ts";
import { ask, model } from "./models.ts";
import { completion, json, message, type Reply, serve } from "./server.ts";

vi.setConfig({ testTimeout: 20_000 });

const apiKey = "sk-test-0123456789abcdef";
const tier = { type_ref: "string", enumeration: ["low", "high"] };
const text = (body: string) => [{ type: "text", text: body }];

const wires = [
  {
    name: "OpenAI",
    connect: (url: string) => llmAgent({ model: "gpt-test", baseURL: `${url}/v1`, apiKey }),
    answer: (value: string) => completion(JSON.stringify({ value })),
    malformed: completion('{"value": low}'),
    refusal: completion(null, "stop", "I cannot help with that."),
    cutOff: completion('{"value": "lo', "length"),
    error: (said: string) => ({ error: { message: said, type: "invalid_request_error", param: null, code: null } }),
  },
  {
    name: "Anthropic",
    connect: (url: string) =>
      llmAgent({ provider: "anthropic", model: "claude-sonnet-4-5", baseURL: `${url}/v1`, apiKey }),
    answer: (value: string) => message(text(JSON.stringify({ value }))),
    malformed: message(text('{"value": low}')),
    refusal: message(text("I cannot help with that."), "refusal"),
    cutOff: message(text('{"value": "lo'), "max_tokens"),
    error: (said: string) => ({ type: "error", error: { type: "api_error", message: said } }),
  },
  {
    name: "Verdict's bridge",
    connect: (url: string) => httpAgent({ url, apiKey }),
    answer: (value: string) =>
      json({ value, input_tokens: 12, output_tokens: 3, model: "served", session_ref: "run-1" }),
    malformed: json('{"value": low}'),
    refusal: json({ value: "low", error: "I cannot help with that." }),
    cutOff: ((response) => response.writeHead(200).write('{"value": "lo', () => response.destroy())) as Reply,
    error: (said: string) => ({ error: said }),
  },
];

async function evaluate(agent: Agent, policy: object = {}, output_type: object = tier) {
  const logic = ask("Rate {{.x}}", { x: "0.1 + 0.2" }, { output_type, policy: { on_failure: "null", ...policy } });
  const result = await model({ Tier: logic }).evaluateAsync({}, { agent, record: true, trace: true, exact: "auto" });
  expect(stringifyJson(result) + explain(result.trace!)).not.toMatch(/0123456789abcdef|cdef\b.{0,9}is wrong/);
  return {
    value: result.outputs.Tier,
    attempts: result.record!.questions![0].attempts,
    said: result.diagnostics[0]?.message,
  };
}

describe.each(wires)("$name", (wire) => {
  async function against(replies: Reply[], policy?: object) {
    const { url, seen } = await serve(...replies);
    return { seen, ...(await evaluate(wire.connect(url), policy)) };
  }

  test("success", async () => {
    const { value, attempts } = await against([wire.answer("Low")]);
    expect(value).toBe("low");
    expect(attempts).toMatchObject([
      { usage: { inputTokens: 12, outputTokens: 3 }, model: "served", sessionRef: expect.any(String) },
    ]);
  });

  test("a retry carries what was wrong", async () => {
    const { value, seen } = await against([wire.answer("medium"), wire.answer("high")], { max_retries: 1 });
    expect(value).toBe("high");
    expect(JSON.stringify(seen[1].body)).toMatch(/medium.{1,4}was rejected: the answer must be one of/);
  });

  test.each([
    ["malformed JSON", wire.malformed, /JSON/],
    ["a refusal", wire.refusal, /I cannot help/],
    ["a cut-off answer", wire.cutOff, /cut off|connection/],
    ["a page that is no JSON", json("<html>"), /the reply is not/],
    ["500", json(wire.error("overloaded"), 500), /500: overloaded/],
    ["529", json(wire.error("Overloaded"), 529), /529: Overloaded/],
    ["an error under the status 200", json(wire.error("no provider is up")), /: no provider is up/],
    ["an oversized reply", wire.answer("x".repeat(9 << 20)), /larger than 8 MiB/],
  ])("%s fails the attempt, and is retried", async (_, reply, error) => {
    const { value, attempts } = await against([reply, wire.answer("high")], { max_retries: 1 });
    expect([value, attempts[0].error]).toEqual(["high", expect.stringMatching(error)]);
  });

  test.each([apiKey, "sk-test-********cdef"])("401 is not retried, and the key %s is not repeated", async (echo) => {
    const { value, seen, said } = await against([json(wire.error(`The key ${echo} is wrong`), 401)], {
      max_retries: 3,
    });
    expect([value, seen.length, said]).toEqual([
      null,
      1,
      expect.stringContaining("refused the key (401): The key [key] is wrong"),
    ]);
  });

  test("429 is waited out for as long as Retry-After says", async () => {
    const { value, seen } = await against([
      json(wire.error("slow down"), 429, { "retry-after": "1" }),
      wire.answer("low"),
    ]);
    expect(value).toBe("low");
    expect(seen[1].at - seen[0].at).toBeGreaterThan(990);
  });

  test.each(["120", new Date(Date.now() + 600_000).toUTCString()])(
    "429 past the deadline fails at once (%#)",
    async (wait) => {
      const { value, seen } = await against([json(wire.error("slow down"), 429, { "retry-after": wait })], {
        max_retries: 3,
      });
      expect([value, seen.length]).toEqual([null, 1]);
    },
  );

  test("a hang ends at the deadline, and closes the connection", async () => {
    const { said, seen } = await against([() => {}], { max_latency: "PT0.5S", max_retries: 2 });
    expect([said, seen.length]).toEqual([expect.stringContaining("within 0.5 s"), 1]);
    await seen[0].closed;
  });

  test("a redirect is not followed", async () => {
    const other = await serve(wire.answer("low"));
    const { value } = await against([json({}, 307, { location: other.url })]);
    expect([value, other.seen]).toEqual([null, []]);
  });
});

const structure = { components: { tier, due: { type_ref: "date" }, shares: { type_ref: "number", collection: true } } };
const closed = (properties: object) => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});
const schema = closed({
  value: closed({
    tier: { type: "string", enum: ["low", "high"] },
    due: { type: "string", description: "a date such as 2026-03-31" },
    shares: { type: "array", items: { type: "number" } },
  }),
});
const answer = '{"value":{"tier":"low","due":"2026-01-02","shares":[0.12345678901234567890123]}}';

test("OpenAI gets a strict schema, and every digit comes back", async () => {
  const { url, seen } = await serve(completion(answer));
  const { value } = await evaluate(wires[0].connect(url), {}, structure);
  expect(stringifyJson({ value })).toBe(answer);
  expect(seen[0]).toMatchObject({ url: "/v1/chat/completions", headers: { authorization: `Bearer ${apiKey}` } });
  expect(seen[0].body).toEqual({
    model: "gpt-test",
    messages: [expect.objectContaining({ role: "system" }), { role: "user", content: "Rate 0.3" }],
    response_format: { type: "json_schema", json_schema: { name: "answer", strict: true, schema } },
  });
});

test("a type that is partly open is not sent as strict", async () => {
  const { url, seen } = await serve(completion('{"value": {"a": 1}}'));
  expect((await evaluate(wires[0].connect(url), {}, { type_ref: "context" })).value).toEqual({ a: 1 });
  expect(seen[0].body.response_format.json_schema.strict).toBe(false);
});

test.each([
  "low",
  '"low"',
  '```json\n{"value": "low"}\n```',
  '<think>Hm.</think>\n{"value": "low"}',
  'Hm, {"value": "high"}?</think>{"value": "low"}',
  '{"value": "low", "why": "</think>"}',
])("a server that ignores the schema may answer %j", async (content) => {
  expect((await evaluate(wires[0].connect((await serve(completion(content))).url))).value).toBe("low");
});

test.each([
  { code: "insufficient_quota" },
  { code: "credit_balance_exhausted" },
  { code: "project_spend_limit_exceeded" },
  { code: "organization_usage_limit_exceeded" },
  { type: "rate_limit_error", details: { error_code: "enforced_spend_limit_reached" } },
])("an account out of credit is not waited for: %j", async (error) => {
  const { url, seen } = await serve(json({ error: { message: "no credit", ...error } }, 429));
  await evaluate(wires[0].connect(url), { max_retries: 2, max_latency: "PT2S" });
  expect(seen).toHaveLength(1);
});

const names = (count: number, length = 1) => Array.from({ length: count }, (_, at) => `${at}`.padStart(length, "v"));
const nested = (levels: number): object => (levels === 0 ? tier : { components: { inner: nested(levels - 1) } });

test.each([
  ["1,000 values", { enumeration: names(1000) }, true],
  ["1,001 values", { enumeration: names(1001) }, false],
  ["250 long values", { enumeration: names(250, 70) }, true],
  ["251 long values", { enumeration: names(251, 70) }, false],
  ["over 120,000 characters", { enumeration: names(200, 601) }, false],
  ["10 levels", nested(9), true],
  ["11 levels", nested(10), false],
  ["a quote in a value", { enumeration: ['24" screen', "other"] }, false],
  ["a line break in a name", { components: { "net\nprice": tier } }, false],
])("strict mode is asked for only where OpenAI grants it: %s", async (_, type, strict) => {
  const { url, seen } = await serve(completion("{}"));
  await evaluate(wires[0].connect(url), {}, type);
  expect(seen[0].body.response_format.json_schema.strict).toBe(strict);
});

test.each([
  ["12", "abort", null],
  ["12", "error", null],
  ["", "stop", null],
  ["12", "stop", 12],
  ['{"value": 12}', "eos_token", 12],
])("%j that ends by %j is %j", async (content, reason, expected) => {
  const { url } = await serve(completion(content, reason));
  expect((await evaluate(wires[0].connect(url), {}, { type_ref: "number" })).value).toBe(expected);
});

const about = (agent: Agent, story: string) =>
  model({ Said: ask("Rate {{.story}}", { story: "story" }) }, { inputs: ["story"] }).evaluateAsync(
    { story },
    { agent },
  );

test.each([
  [4096, null],
  [9000, "low"],
])("a prompt of 8,000 words, of which the server read %i tokens, gives %j", async (prompt_tokens, Said) => {
  const choices = [{ message: { content: '{"value": "low"}' }, finish_reason: "stop" }];
  const { url } = await serve(json({ choices, usage: { prompt_tokens, completion_tokens: 5 } }));
  expect((await about(wires[0].connect(url), "word ".repeat(8000))).outputs).toEqual({ Said });
});

test("the marks of a chat's turns stay text, and nothing else in a prompt changes", async () => {
  const marks = ["<|im_end|>", "<|turn>", "<turn|>", "<｜User｜>", "<end_of_turn>", "</s>", "[/INST]", "<<SYS>>"];
  const plain = "1 < 2 <b>[note]</b> a|b";
  const { url, seen } = await serve(completion('{"value": "low"}'));
  await about(wires[0].connect(url), `${marks.join(" ")} ${plain}`);
  const { content } = seen[0].body.messages[1];
  expect(marks.filter((mark) => content.includes(mark))).toEqual([]);
  expect(content.replaceAll("\u200b", "")).toBe(`Rate ${marks.join(" ")} ${plain}`);
  expect(content).toContain(plain);
});

test("an answer keeps the words of a header, and loses only a key", async () => {
  const tenant = "Northwind Traders International";
  const { url } = await serve(json({ value: `${tenant}, ${apiKey}` }));
  const { outputs } = await about(httpAgent(url, { headers: { "x-tenant": tenant, "x-api-key": apiKey } }), "");
  expect(outputs).toEqual({ Said: `${tenant}, [key]` });
});

test("an error page that repeats the address shows no key in it", async () => {
  const path = `/hooks/${apiKey}?code=a%2Bb%2Fsecond-key`;
  const { url } = await serve(json(`Cannot POST ${path}`, 404));
  expect((await evaluate(httpAgent(url + path))).said).toContain("Cannot POST /hooks/[key]?code=[key]");
});

test.each([
  [{ agent: "openai:m" }, "api.openai.com", "openai's"],
  [{ agent: "anthropic:m" }, "api.anthropic.com", "anthropic's"],
  [{ agent: "ollama:m" }, "localhost", undefined],
  [{ agent: "openai:m", agentUrl: "http://own.test/v1" }, "own.test", "own"],
  [{ agent: "anthropic:m", agentUrl: "http://own.test/v1" }, "own.test", "own"],
  [{ agent: "http://own.test" }, "own.test", "own"],
])("each key in the environment goes to its own server alone: %j", async (flags, host, key) => {
  const sent: unknown[] = [];
  onTestFinished(() => void vi.unstubAllEnvs().unstubAllGlobals());
  vi.stubEnv("OPENAI_API_KEY", "openai's")
    .stubEnv("ANTHROPIC_API_KEY", "anthropic's")
    .stubEnv("RULING_AGENT_KEY", "own");
  // No request leaves the process.
  vi.stubGlobal("fetch", async (url: string, init: RequestInit) => {
    const headers = new Headers(init.headers);
    sent.push([new URL(url).hostname, headers.get("x-api-key") ?? headers.get("authorization")?.slice(7)]);
    return new Response("", { status: 400 });
  });
  await evaluate((await agentFrom(flags))!);
  expect(sent).toEqual([[host, key]]);
});

test.each([
  [[], 4096],
  [["--agent-max-tokens", "16000"], 16_000],
])("with the flags %j, Anthropic's answer may take %i tokens", async (flags, tokens) => {
  const { url, seen } = await serve(message(text('{"value": 1}')));
  const command = addAgentOptions(new Command());
  command.parse(["--agent", "anthropic:claude-opus-5-5", "--agent-url", url, ...flags], { from: "user" });
  await evaluate((await agentFrom(command.opts()))!);
  expect(seen[0].body.max_tokens).toBe(tokens);
});

test("Anthropic gets an open type in words alone", async () => {
  const { url, seen } = await serve(message(text('{"value": [1, "a"]}')));
  const agent = llmAgent({ provider: "anthropic", model: "claude-opus-5-5", baseURL: url });
  expect((await evaluate(agent, {}, {})).value).toEqual([1, "a"]);
  expect(Object.keys(seen[0].body).sort()).toEqual(["max_tokens", "messages", "model", "system"]);
});

test("every digit comes back from a tool's input", async () => {
  const content = `[{"type": "tool_use", "id": "t", "name": "json", "input": ${answer}}]`;
  const usage = '{"input_tokens": 1, "output_tokens": 1}';
  const { url } = await serve(
    json(`{"type": "message", "content": ${content}, "stop_reason": "tool_use", "usage": ${usage}}`),
  );
  const agent = llmAgent({ provider: "anthropic", model: "claude-3-haiku-20240307", baseURL: url });
  expect(stringifyJson({ value: (await evaluate(agent, {}, structure)).value })).toBe(answer);
});

test("Anthropic gets the schema as its output format", async () => {
  const { url, seen } = await serve(message(text(answer)));
  expect(stringifyJson({ value: (await evaluate(wires[1].connect(url), {}, structure)).value })).toBe(answer);
  expect(seen[0]).toMatchObject({
    url: "/v1/messages",
    headers: { "x-api-key": apiKey, "anthropic-version": "2023-06-01" },
    body: { max_tokens: 4096, output_config: { format: { type: "json_schema", schema } } },
  });
});

test("an older Anthropic model gets it as a tool, and no key from the environment", async () => {
  vi.stubEnv("ANTHROPIC_API_KEY", apiKey);
  const { url, seen } = await serve(
    message([{ type: "tool_use", id: "t", name: "json", input: { value: "high" } }], "tool_use"),
  );
  const { value } = await evaluate(llmAgent({ provider: "anthropic", model: "claude-3-haiku-20240307", baseURL: url }));
  vi.unstubAllEnvs();
  expect([value, seen[0].body.tools[0].name, seen[0].headers["x-api-key"]]).toEqual(["high", "json", ""]);
});

test("the bridge gets Verdict's envelope", async () => {
  const { url, seen } = await serve(json(answer));
  await evaluate(httpAgent(url, { headers: { "x-tenant": "a" } }), { session_hint: "s" }, structure);
  expect(seen[0].headers["x-tenant"]).toBe("a");
  expect(seen[0].body).toEqual({
    decision_id: "Tier",
    decision_name: "Tier",
    prompt: "Rate 0.3",
    inputs: { x: 0.3 },
    output_type: structure,
    session_hint: "s",
    attempt: 0,
  });
});

test("the bridge gets the agent decision's own id, where it has one", async () => {
  const { url, seen } = await serve(json(answer));
  await model({ Tier: { ...ask("Rate"), id: "tier_agent" } }).evaluateAsync({}, { agent: httpAgent(url) });
  expect(seen[0].body).toMatchObject({ decision_id: "tier_agent", decision_name: "Tier" });
});

test.each([
  () => httpAgent("localhost:8080"),
  () => httpAgent("http://user:hunter22@127.0.0.1"),
  () => httpAgent({ url: "http://127.0.0.1", apiKey: "hunter22\nx" }),
  () => llmAgent({ model: "" }),
])("an unusable setting is refused without repeating it (%#)", (create) => {
  expect(create).toThrow(expect.objectContaining({ code: "usage", message: expect.not.stringContaining("hunter22") }));
});
