// What the log must not hold.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { unpack } from "../../src/agents/pack.ts";
import { loadModel } from "../../src/index.ts";
import { dropUnread } from "../../src/service/log/unread.ts";
import { root, scratch } from "../support.ts";
import { inDatabase, launch, newDatabase, onEachDatabase, start } from "./harness.ts";
import { formula } from "./models.ts";

const greeting = JSON.parse(
  JSON.stringify(formula('if Customer.email = "" then Customer.name else "hello"')).replace(/"x"/g, '"Customer"'),
);
const Customer = { email: "ada@example.com", name: "Ada", password: "hunter2" };

const functionOf = (name: string, text: string) => ({
  id: name,
  name,
  encapsulated_logic: {
    kind: "functionDefinition",
    parameters: [{ name: "p" }],
    body: { kind: "literalExpression", text },
  },
});

function modelOf(text: string) {
  const model = formula(text);
  return loadModel({
    ...model,
    business_knowledge_models: [
      functionOf("first", "p.a"),
      functionOf("same", "p"),
      functionOf("depth", "if p = null then 0 else 1 + depth(p.a)"),
    ],
    decisions: [{ ...model.decisions[0], required_knowledge: ["first", "same", "depth"] }],
  });
}

async function logged(model, inputs: object) {
  const evaluation = await model.evaluateAsync(inputs, { record: true });
  dropUnread(model, evaluation);
  return unpack(evaluation.record.inputs);
}

const _ = "[not logged]";
const pair = { a: 1, b: 2 };

test.each([
  ["1", 5, 5],
  ["1", pair, { a: _, b: _ }],
  ["x.a", pair, { a: 1, b: _ }],
  ["x", pair, pair],
  ['get value(x, "a")', pair, pair],
  ["(if x.a > 0 then x else null).a", pair, { a: 1, b: _ }],
  ["if x.a > 0 then x else null", pair, pair],
  ["first(x)", pair, { a: 1, b: _ }],
  ["first(p: x)", pair, { a: 1, b: _ }],
  ["same(x).a", pair, pair],
  ["count(x[a > 0])", [pair], [{ a: 1, b: _ }]],
  ["x[a > 0]", [pair], [pair]],
  ["for each in x return each.b", [pair], [{ a: _, b: 2 }]],
  ["x.a", { $number: "1" }, { $number: _ }],
])("for %s, the input %j is logged as %j", async (text, x, expected) => {
  expect(await logged(modelOf(text), { x, other: 1 })).toEqual({ x: expected, other: _ });
});

test("the logged inputs give the answer that the true ones gave", async () => {
  const forms = [
    "#.a",
    "#.b",
    "#[1]",
    "#[a = 1]",
    "#[item.b != null]",
    "first(#)",
    "same(#)",
    "depth(#)",
    "count(#)",
    "# = null",
    "# = #",
    "[#]",
    "{a: #}",
    "{c: #, d: c.a}.d",
    "for i in # return i.a",
    "for i in # return i",
    "some i in # satisfies i.b = 1",
    "if # != null then # else 0",
    "string(#)",
    "(function(q) q.b)(#)",
    "# instance of context<a: number>",
  ];
  const text = fc
    .array(fc.constantFrom(...forms), { minLength: 1, maxLength: 3 })
    .map((some) => some.reduce((inner, form) => `(${form.replaceAll("#", inner)})`, "x"));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(1, 2, null),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.record({ a: tie("value"), b: tie("value") }, { noNullPrototype: true }),
    ),
  }));
  const property = fc.asyncProperty(text, value, async (text, x) => {
    const model = modelOf(text);
    expect(model.evaluate(await logged(model, { x })).outputs).toEqual(model.evaluate({ x }).outputs);
  });
  await fc.assert(property, { seed: 1, numRuns: 1500 });
});

onEachDatabase((kind) => {
  test("an unread key is logged by name alone, in no row of the database", async () => {
    const api = await start(await newDatabase(kind), { redact: ["Customer.name"] });
    await api.deploy("a", greeting);
    const inputs = { Customer, token: "hunter2" };
    const { id } = await api.evaluate("a", inputs);
    await api.post("/v1/models/a/batch", { inputs: Array(101).fill(inputs) });
    await api.evaluate("a", { Customer: [[Customer], 1] });
    expect(JSON.stringify(await inDatabase(api.database, "select record from ruling.evaluations"))).not.toContain(
      "hunter2",
    );
    expect((await api.get(`/v1/evaluations/${id}`)).inputs).toEqual({
      Customer: { email: Customer.email, name: "[redacted]", password: _ },
      token: _,
    });
  });

  test("a backtest counts apart the records that lack what the draft reads, unless such values are logged", async () => {
    for (const logUnread of [false, true]) {
      const api = await start(await newDatabase(kind), { logUnread });
      for (const text of ["x.a", "x.b"]) await api.deploy("a", formula(text));
      const { id } = await api.evaluate("a", { x: pair });
      expect(await api.post("/v1/models/a/backtest", { version: 2 })).toMatchObject(
        logUnread ? { changed: 1, redacted: 0 } : { compared: 0, redacted: 1 },
      );
      expect((await api.get(`/v1/evaluations/${id}/replay`)).same).toBe(true);
      expect((await api.send("GET", `/v1/evaluations/${id}/replay?version=2`)).status).toBe(logUnread ? 200 : 400);
    }
  });

  test("a redaction that fits nothing is refused at the start, before any file goes live", async () => {
    const database = await newDatabase(kind);
    const folder = scratch({ "a.vdj": JSON.stringify(greeting) });
    for (const [path, hint] of [
      ["email", 'did you mean "Customer.email"'],
      ["Customer.emial", 'did you mean "Customer.email"'],
      ["phone", "name an input"],
    ]) {
      const { exited, output } = launch(["--database", database, "--redact", path, folder]);
      expect([await exited, output.stderr]).toEqual([2, expect.stringContaining(hint)]);
    }
    await expect(start(database, { redact: ["email"] })).rejects.toThrow("to redact");
    const api = await start(database);
    expect((await api.send("POST", "/v1/policy", { redact: ["email"] })).status).toBe(409);
    expect([(await api.get("/v1/models")).models[0].active, (await api.get("/v1/policy")).redact]).toEqual([null, []]);
  });
});

test("a service that starts empty refuses the model that a redaction only nearly fits", async () => {
  const api = await start(":memory:", { redact: ["email", "x"] });
  await api.deploy("other", formula("x"));
  const { status, body } = await api.send("PUT", "/v1/models/a", greeting);
  expect([status, body.error.message]).toEqual([409, expect.stringContaining('"Customer.email"')]);
  await expect.poll(async () => (await api.get("/v1/policy")).redact, { timeout: 20_000 }).toEqual(["x"]);
});

test("a structure that is passed to knowledge models keeps its declared fields, and no others", async () => {
  const inputs = JSON.parse(readFileSync(join(root, "examples/loan/applicant.json"), "utf8"));
  const withKey = (password: string) => ({ ...inputs, Applicant: { ...inputs.Applicant, password } });
  expect(await logged(loadModel(readFileSync(join(root, "examples/loan/loan.dmn"))), withKey("hunter2"))).toEqual(
    withKey(_),
  );
});
