// `eval`, `test` and `replay` with an agent, on the refunds example.
import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test, vi } from "vitest";
import { root, ruling, scratch } from "../support.ts";
import { completion, json, serve } from "./server.ts";

vi.setConfig({ testTimeout: 30_000 });

const example = (name: string) => readFileSync(join(root, "examples/refunds", name), "utf8");
const evaluation = ["eval", "refunds.dmn", "--input", "request.json"];
const unset = {
  RULING_AGENT: "",
  RULING_AGENT_URL: "",
  RULING_AGENT_KEY: "",
  OPENAI_API_KEY: "",
  ANTHROPIC_API_KEY: "",
};

function folder(files: Record<string, string> = {}) {
  const cwd = scratch({ "refunds.dmn": example("refunds.dmn"), "request.json": example("request.json"), ...files });
  return {
    cwd,
    run: (...args: string[]) => ruling(args, { cwd, env: unset }),
    /** Leaves this process free to serve the command's requests. */
    start: (args: string[], env: object) =>
      promisify(execFile)(process.execPath, [join(root, "dist/cli.js"), ...args], {
        cwd,
        env: { ...process.env, ...unset, ...env },
      }),
  };
}

test("the example runs with no key, through its fallback, and passes its tests", () => {
  expect(folder().run(...evaluation)).toMatchObject({
    status: 0,
    stdout: 'Outcome: "refund"\n',
    stderr: expect.stringContaining("warning agent-fallback"),
  });
  expect(ruling(["test", "examples/refunds"], { env: unset }).stdout).toContain("5 passed, 0 failed");
});

test("variables pick the agent, and the record replays with no call", async () => {
  const { url, seen } = await serve(completion('{"value": "changed mind"}'));
  const { cwd, run, start } = folder();
  const env = { RULING_AGENT: "openai:local", RULING_AGENT_URL: url, OPENAI_API_KEY: "meant-for-openai-alone" };
  const { stdout } = await start([...evaluation, "--record", "r.json", "--explain", "--redact", "Message"], env);
  expect(stdout).toMatch(
    /agent asked: rule 5 of Outcome.*12 tokens in, 3 out, served\): "changed mind".*Outcome: "store credit"/s,
  );
  expect(stdout + readFileSync(join(cwd, "r.json"), "utf8")).not.toContain("kettle");
  expect(seen[0].body.messages[1].content).toContain("kettle");
  expect(seen[0].headers.authorization).toBeUndefined();

  expect(await start(["replay", "r.json"], env)).toMatchObject({ stdout: 'Outcome: "store credit"\n' });
  expect(seen).toHaveLength(1);
  writeFileSync(join(cwd, "refunds.dmn"), example("refunds.dmn").replace("&lt;= 60", "&lt;= 45"));
  const { status, stdout: changes } = run("replay", "r.json");
  expect([status, changes]).toEqual([
    1,
    expect.stringMatching(/model has changed.*Outcome was "store credit", and is now "decline"/s),
  ]);
});

test("test asks the agent of its flag in a case with no script", async () => {
  const { url, seen } = await serve(json({ value: "changed mind" }));
  const inputs = JSON.parse(example("request.json"));
  const cases = [
    { inputs, expect: { Outcome: "store credit" } },
    { inputs, agent: { Claim: "unclear" }, expect: { Outcome: "review" } },
  ];
  const { start } = folder({ "refunds.test.json": JSON.stringify({ cases }) });
  expect((await start(["test", ".", "--agent", url], { RULING_AGENT_KEY: "bridge-key" })).stdout).toContain("2 passed");
  expect(seen.map(({ headers }) => headers.authorization)).toEqual(["Bearer bridge-key"]);
});

test("a script in a file answers", () => {
  expect(folder({ "s.yaml": "Claim: unclear" }).run(...evaluation, "--agent", "script:s.yaml").stdout).toBe(
    'Outcome: "review"\n',
  );
});

test.each([
  [[...evaluation, "--agent", "gpt"], "--agent takes openai:MODEL"],
  [[...evaluation, "--agent", "anthropic:any"], "ANTHROPIC_API_KEY"],
  [[...evaluation, "--agent", "script:s.yaml"], 'did you mean "answer"'],
  [[...evaluation, "--redact", "Customer.emial"], 'did you mean "Customer.email"'],
  [[...evaluation, "--record", "refunds.dmn"], "would overwrite"],
  [["replay", "request.json"], "not the record of an evaluation"],
])("%j is refused", (args, message) => {
  expect(folder({ "s.yaml": "- anwser: 1" }).run(...args)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});
