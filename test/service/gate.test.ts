// A version that fails its model's tests goes live by no path.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { root, scratch } from "../support.ts";
import { newDatabase, onEachDatabase, sharedService, start } from "./harness.ts";
import { approval, formula, importer, rates, triage } from "./models.ts";

const LATER = "2999-01-01T00:00:00Z";
const referred = { name: "680 is referred", inputs: { "Credit Score": 680 }, expect: { Approval: "referred" } };
const fileExpecting = (answer: string) => ({
  "a.test.yaml": `cases:\n  - { inputs: { Credit Score: 680 }, expect: { Approval: ${answer} } }`,
});

onEachDatabase((kind) => {
  let asked = 0;
  const api = sharedService(kind, {
    agent: async () => {
      asked++;
      return { value: true };
    },
  });
  const activate = async (model: string, version: number, more = {}) =>
    (await api.send("POST", `/v1/models/${model}/activate`, { version, ...more })).body;
  const change = (model: string, body: object) => api.send("POST", `/v1/models/${model}/tests`, body);
  const active = async (model: string) =>
    (await api.get("/v1/models")).models.find(({ id }) => id === model).active?.number;
  const withTests = (model: string, source: unknown, tests: object) =>
    api.deploy(model, { source: typeof source === "string" ? source : JSON.stringify(source), tests });

  test("an activation, now or later, and a file are refused, and a rollback is not", async () => {
    await api.deploy("paths", approval(600));
    for (const threshold of [700, 650]) await api.deploy("paths", approval(threshold));
    await change("paths", { cases: [referred] });
    expect((await activate("paths", 2)).changed).toBe(true);
    const failures = ['the case "680 is referred" fails: Approval is "approved", not "referred"'];
    for (const [version, more] of [[3], [3, { at: LATER }], [1]])
      expect((await activate("paths", version, more)).error).toMatchObject({
        code: "TESTS_FAILED",
        details: { failures },
      });
    const folder = scratch({ "paths.vdj": JSON.stringify(approval(640)), "other.vdj": JSON.stringify(approval()) });
    expect((await api.server.deployFiles([folder])).map((each) => each.active)).toEqual([true, false]);
    expect(await active("paths")).toBe(2);
    expect((await api.post("/v1/models/paths/rollback")).number).toBe(1);
    await change("paths", { removeCases: [referred.name] });
    expect((await activate("paths", 3)).changed).toBe(true);
  });

  test("a first version that fails the tests sent with it, or its own examples, stays a draft", async () => {
    expect(await withTests("first", approval(650), { files: fileExpecting("referred") })).toMatchObject({
      active: false,
      failures: [expect.stringContaining("in a.test.yaml")],
    });
    const postage = readFileSync(join(root, "examples/postage/postage.dmn.md"), "utf8");
    expect((await api.deploy("postage", postage)).active).toBe(true);
    const wrong = `# Double\n\n## Inputs\n\n| Name | Type |\n|---|---|\n| x | number |\n\n## Twice\n\n\`\`\`feel\nx * 3\n\`\`\`\n\n## Examples\n\n| x | out: Twice |\n|---|---|\n| 2 | 4 |\n`;
    expect(await api.deploy("wrong", wrong)).toMatchObject({
      errors: 0,
      active: false,
      failures: [expect.stringContaining("Twice is 6, not 4")],
    });
  });

  test("a version is held to its own test files, or else to the newest", async () => {
    await withTests("files", approval(700), { files: fileExpecting("referred") });
    await withTests("files", approval(650), { files: fileExpecting("approved") });
    await api.deploy("files", approval(690));
    expect((await api.get("/v1/models/files/tests")).filesOf).toBe(2);
    const outcomes = [];
    for (const version of [2, 1, 3]) outcomes.push((await activate("files", version)).error?.code);
    expect(outcomes).toEqual([undefined, undefined, "TESTS_FAILED"]);
  });

  test("tests cannot change so that a scheduled version fails them", async () => {
    for (const threshold of [700, 650]) await api.deploy("waiting", approval(threshold));
    const { scheduled } = await activate("waiting", 2, { at: LATER });
    expect((await change("waiting", { cases: [referred] })).body.error.message).toContain("scheduled for 2999");
    await expect(withTests("waiting", approval(690), { files: fileExpecting("referred") })).rejects.toThrow(
      "TESTS_FAILED",
    );
    expect(await api.get("/v1/models/waiting/tests")).toMatchObject({ cases: [], filesOf: null });
    await api.send("DELETE", `/v1/models/waiting/schedule/${scheduled.id}`);
    expect((await change("waiting", { cases: [referred] })).status).toBe(200);
  });

  test("of an activation and a test that it fails, sent together, the activation never comes second", async () => {
    for (const threshold of [700, 650]) await api.deploy("race", approval(threshold));
    await change("race", { cases: [{ name: "low", inputs: { "Credit Score": 1 }, expect: { Approval: "declined" } }] });
    await Promise.all([activate("race", 2), change("race", { cases: [referred] })]);
    const { events } = await api.get("/best/events?limit=1000");
    expect(events.filter(({ data }) => data.model === "race").at(-1).type).toBe("TestsChanged");
  });

  test("a refusal names no scheduled importer that the key is not for", async () => {
    const own = await start(await newDatabase(kind));
    await own.deploy("rates?draft=true", rates(0.1));
    await own.deploy("fees?draft=true", importer);
    await own.post("/v1/models/fees/activate", { version: 1, at: "2999-01-01T00:00:00Z" });
    const scoped = await own.as(["deploy"], { models: ["rates"] });
    const { status, text } = await scoped.send("POST", "/v1/models/rates/tests", { properties: ["Rate > 1"] });
    expect([status, text]).toEqual([409, expect.not.stringContaining("fees")]);
  });

  test("a draft that fails its tests does not go live through its importer", async () => {
    await withTests("rates", rates(0.1), { cases: [{ name: "rate", expect: { Rate: 0.1 } }] });
    const sent = await api.deploy("fees", { source: importer, imports: { "rates.dmn": rates(0.9) } });
    expect(sent).toMatchObject({ active: false, failures: [expect.stringContaining('version 2 of "rates"')] });
    expect((await activate("fees", 1)).error.code).toBe("TESTS_FAILED");
  });

  test("only a proved property passes, and only a clean check", async () => {
    await api.deploy("proofs", approval(700));
    await api.deploy("proofs", approval(650, "< 400"));
    async function failuresWith(tests: object) {
      const { properties } = await api.get("/v1/models/proofs/tests");
      await change("proofs", { removeProperties: properties.map((each) => each.property), ...tests });
      return (await api.get("/v1/models/proofs/versions/2/tests")).failures;
    }
    expect(
      await failuresWith({ properties: [{ property: 'Approval = "approved"', assume: ["Credit Score >= 650"] }] }),
    ).toEqual([]);
    const kept = { property: "Approval = old.Approval", assume: ["Credit Score >= 700"] };
    expect(await failuresWith({ properties: [kept] })).toEqual([]);
    for (const [tests, cause] of [
      [{ properties: ['Approval != "approved"'] }, "is refuted by"],
      [{ properties: ["Aproval != null"] }, "is not proved"],
      [
        { properties: [{ property: "exp(Credit Score) > 0 or Approval = null", assume: ["Credit Score in [0..1]"] }] },
        "is not proved",
      ],
      [{ cleanCheck: true }, "no rule matches"],
    ]) {
      expect(await failuresWith(tests)).toContainEqual(expect.stringContaining(cause));
      expect((await activate("proofs", 2)).error.code).toBe("TESTS_FAILED");
    }
  }, 90_000);

  test("of two activations at once, the later is proved against the one that went live", async () => {
    for (const price of ["100", "105", "95"]) await api.deploy("steps", formula(price));
    await change("steps", { properties: ["Result - old.Result in [-5..5]"] });
    const replies = await Promise.all([2, 3].map((version) => activate("steps", version)));
    expect(replies.map(({ error }) => error?.code ?? "live").sort()).toEqual(["TESTS_FAILED", "live"]);
  }, 90_000);

  test.each([
    [{ files: { "a.test.yaml": "cases:\n  - { input: {}, expect: { a: 1 } }" } }, /a\.test\.yaml:2:.*"inputs"/],
    [{ cases: [{ name: "empty", expect: {} }] }, /the case "empty": expect must name a decision/],
    [{ cases: [referred, referred] }, /two cases are named/],
    [{ removeCases: ["nobody"] }, /has no case "nobody"/],
  ])("%j is refused, and nothing changes", async (body, cause) => {
    await api.deploy("refusals", approval());
    expect((await change("refusals", body)).body.error.message).toMatch(cause);
    expect(await api.get("/v1/models/refusals/tests")).toMatchObject({ cases: [], files: {} });
  });

  test("a logged call becomes a test with its clock, its digits and its agent's answer, and asks no agent", async () => {
    await api.deploy("clock", formula("[x, string(now())]"));
    const call = await api.send("POST", "/v1/models/clock/evaluate", '{"inputs":{"x":0.10000000000000000001,"pin":1}}');
    const kept = await api.send("POST", `/v1/evaluations/${call.body.id}/test`);
    expect([kept.body.omitted, kept.text]).toEqual([["pin"], expect.stringContaining('{"x":0.10000000000000000001}')]);
    expect(await api.get("/v1/models/clock/versions/1/tests")).toMatchObject({ passed: true, cases: { length: 1 } });

    await api.deploy("triage", triage(50));
    const { id } = await api.evaluate("triage", { Amount: 80, Story: "It broke." });
    await api.post(`/v1/evaluations/${id}/test`, { name: "plausible" });
    await api.deploy("triage", triage(60));
    await api.deploy("triage", triage(60, "-1"));
    expect([(await activate("triage", 2)).changed, (await activate("triage", 3)).error.code, asked]).toEqual([
      true,
      "TESTS_FAILED",
      1,
    ]);
  });

  test("a redacted value needs a stand-in that gives the same answer, and reading the call needs read-log", async () => {
    await api.deploy("secret", approval());
    await api.send("POST", "/v1/models/secret/log-policy", { redact: ["Credit Score"] });
    const { id } = await api.evaluate("secret", { "Credit Score": 681 });
    const keep = async (body: object, client = api) =>
      (await client.send("POST", `/v1/evaluations/${id}/test`, body)).body;
    expect((await keep({})).error.details).toEqual({ field: "inputs", redacted: ["Credit Score"] });
    expect((await keep({ inputs: { "Credit Score": 900 } })).error.message).toContain("does not repeat its answer");
    expect((await keep({ inputs: { "Credit Score": 600 } }, await api.as(["deploy"]))).error.code).toBe("FORBIDDEN");
    expect((await keep({ inputs: { "Credit Score": 600 } })).case.expect).toEqual({ Approval: "referred" });
  });
});

test("a call that reads a random number is not kept", async () => {
  const api = await start(":memory:", { dialect: "camunda" });
  await api.deploy("a", formula("random number()"));
  const { id } = await api.evaluate("a", { x: 1 });
  await expect(api.post(`/v1/evaluations/${id}/test`)).rejects.toThrow("does not repeat its answer");
});
