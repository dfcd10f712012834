import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import { Tape } from "../../src/client/tape.ts";
import { Decimal, loadModel } from "../../src/index.ts";
import { inDatabase, newDatabase, onEachDatabase, postgres, serve, sharedService } from "../service/harness.ts";
import { approval, formula, importer, rates } from "../service/models.ts";
import { root } from "../support.ts";

const SLOW = { timeout: 20_000 };
const score = (value: number) => ({ "Credit Score": value });

async function follow(api, models: string[], options = {}) {
  const errors = [];
  const { key } = await api.as(["sync"], { models });
  const client = await connect({ url: api.url, key, models, onError: (error) => errors.push(error), ...options });
  onTestFinished(() => client.close(1).catch(() => {}));
  return Object.assign(client, { errors });
}

const logOf = async (api, query: string) => (await api.get(`/v1/evaluations?limit=1000&${query}`)).evaluations;

/** Stands before replicas, takes them in turn, and can lose the replies to records or refuse all. */
async function proxy(...targets: string[]) {
  const state = { isDown: false, lose: 0, bodies: [] as string[], url: "", onRecords(_target: string) {} };
  let turn = 0;
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray());
    const [target, isRecords] = [targets[turn++ % targets.length], request.url!.endsWith("/records")];
    if (state.isDown) return response.writeHead(502).end();
    try {
      const headers = { authorization: request.headers.authorization! };
      const replying = fetch(target + request.url, { method: "POST", headers, body });
      if (isRecords && state.bodies.push(body.toString())) state.onRecords(target);
      const reply = await replying;
      const text = await reply.text();
      if (isRecords && state.lose-- > 0) return response.destroy();
      response.writeHead(reply.status).end(text);
    } catch {
      response.destroy();
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  state.url = `http://127.0.0.1:${server.address().port}`;
  return state;
}

onEachDatabase((kind) => {
  const api = sharedService(kind, { timeZone: "Asia/Tokyo" });

  test("its records are the service's own: searchable, replayable, and used in backtests", async () => {
    await api.deploy("a", approval());
    const client = await follow(api, ["a"]);
    const inputs = { ...score(680), Other: { secret: 1 } };
    const result = client.evaluate("a", inputs, { reference: "order-1" });
    expect(result).toEqual(loadModel(approval()).evaluate(inputs));
    const served = await api.evaluate("a", inputs, { reference: "order-1" });
    [inputs["Credit Score"], result.outputs.Approval] = [1, "changed"];
    client.evaluate("a", { "Credit Score": "high" });
    await client.close();

    const found = await logOf(api, "reference=order-1");
    const [own, theirs] = await Promise.all(found.toReversed().map(({ id }) => api.get(`/v1/evaluations/${id}`)));
    const [one, other] = own.id === served.id ? [theirs, own] : [own, theirs];
    expect({ ...one.record, clock: "" }).toEqual({ ...other.record, clock: "" });
    expect([one.version, one.explanation, one.differences]).toEqual([other.version, other.explanation, undefined]);
    expect(await logOf(api, "model=a&input=680")).toHaveLength(2);
    expect(await logOf(api, "model=a&failed=true")).toHaveLength(1);
    await api.deploy("a", approval(650));
    expect(await api.post("/v1/models/a/backtest", { version: 2 })).toMatchObject({ compared: 3, changed: 2 });
    expect(() => client.evaluate("a", inputs)).toThrow("closed");
  });

  test("a lost reply stores nothing twice, and brings back nothing that was erased", async () => {
    await api.deploy("b", approval());
    const via = await proxy(api.url);
    const client = await follow(api, ["b"], { url: via.url });
    via.lose = 2;
    for (let at = 0; at < 20; at++) client.evaluate("b", score(at), { reference: `r${at}` });
    await client.flush();
    expect([via.bodies.length, (await logOf(api, "model=b")).length]).toEqual([3, 20]);
    expect(client.status().records).toEqual({ waiting: 0, sent: 20, lost: 0 });

    const batch = { ...JSON.parse(via.bodies[0]), client: randomUUID() };
    const replies = await Promise.all([1, 2, 3].map(() => api.post("/v1/client/records", batch)));
    expect(replies.filter(({ duplicate }) => !duplicate)).toHaveLength(1);
    await api.post("/v1/evaluations/erase", { model: "b", reference: "r7" });
    await api.post("/v1/client/records", batch);
    expect([(await logOf(api, "model=b")).length, await logOf(api, "reference=r7")]).toEqual([38, []]);
  });

  test("it follows an activation, a set time to the millisecond, a retirement and a restoration", async () => {
    for (const value of ["1", "2", "3"]) await api.deploy("c", formula(`[${value}, string(now())]`));
    const via = await proxy(api.url);
    const client = await follow(api, ["c"], { url: via.url });
    const answer = () => client.evaluate("c", { x: 0 }).outputs.Result;
    await api.post("/v1/models/c/activate", { version: 2 });
    await expect.poll(() => answer()[0], SLOW).toBe(2);

    const at = Date.now() + 3000;
    await api.post("/v1/models/c/activate", { version: 3, at: new Date(at).toISOString() });
    await delay(at - 500 - Date.now());
    via.isDown = true;
    await delay(at - 30 - Date.now());
    const seen = [];
    do seen.push(answer());
    while (Date.now() < at + 5 && (await delay(1, true)));
    for (const [value, now] of [...seen, answer()])
      expect(value).toBe(Date.parse(`${now.split("@")[0]}+09:00`) < at ? 2 : 3);
    via.isDown = false;

    await api.send("DELETE", "/v1/models/c");
    await expect.poll(() => client.status().models.c, SLOW).toBe(null);
    expect(answer).toThrow('"c" is retired');
    await api.post("/v1/models/c/restore");
    await expect.poll(() => client.status().models.c?.number, SLOW).toBe(3);
    await client.close();
    expect(await logOf(api, "model=c")).toHaveLength(client.status().records.sent);
  });
});

describe("on one service", () => {
  const api = sharedService("SQLite");

  test("pinned imports, exact numbers, chance and selections replay", async () => {
    await api.deploy("rates", rates(2));
    await api.deploy("fees", importer);
    await api.post("/v1/models/rates/activate", { version: (await api.deploy("rates", rates(5))).number });
    await api.deploy("third", formula("x / 3"));
    await api.send("PUT", "/v1/models/dice?dialect=camunda", formula("[random number() / 3, x]"));
    const client = await follow(api, ["fees", "third", "dice"]);
    expect(client.evaluate("fees", {}, { decision: "Fee" }).outputs).toEqual({ Fee: 200 });
    expect(client.evaluate("third", { x: 1 }).outputs.Result).toBe(1 / 3);
    const exactly = client.evaluate(
      "third",
      { x: new Decimal("3.000000000000000000003") },
      { exact: true, trace: true },
    );
    expect([String(exactly.outputs.Result), exactly.trace!.length]).toEqual(["1.000000000000000000001", 1]);
    class Order {
      get x() {
        return 6;
      }
    }
    client.evaluate("third", new Order());
    const [thrown] = client.evaluate("dice", { x: new Date(0) }, { timeZone: "Europe/Berlin" }).outputs.Result;
    await client.close();
    const entries = (await Promise.all(["fees", "third", "dice"].map((id) => logOf(api, `model=${id}`)))).flat();
    expect([entries.length, entries.at(-1).outputs.Result[0], entries[1].inputs]).toEqual([5, thrown, { x: 6 }]);
    for (const { id } of entries) expect((await api.get(`/v1/evaluations/${id}`)).differences).toBeUndefined();
    expect((await api.send("GET", `/v1/evaluations/${entries[3].id}`)).text).toContain(`0.${"3".repeat(34)}`);
  });

  test("what is redacted or unread does not leave the process, and a newer policy is applied on arrival", async () => {
    await api.deploy("mail", formula("{ loud: upper case(x.email), long: string length(x.name) > 3 }"));
    await api.post("/v1/models/mail/log-policy", { redact: ["x.email"] });
    const via = await proxy(api.url);
    const client = await follow(api, ["mail"], { url: via.url });
    const inputs = { x: { email: "ada@example.com", name: "Lovelace", card: "4111" } };
    expect(client.evaluate("mail", inputs).outputs.Result.loud).toBe("ADA@EXAMPLE.COM");
    await client.flush();
    expect(via.bodies.join()).not.toMatch(/ada@|4111/i);
    const [{ id }] = await logOf(api, "model=mail");
    const [own, served] = await Promise.all(
      [id, (await api.evaluate("mail", inputs)).id].map((each) => api.get(`/v1/evaluations/${each}`)),
    );
    expect([{ ...own.record, clock: "" }, own.trace]).toEqual([{ ...served.record, clock: "" }, served.trace]);

    await api.post("/v1/evaluations/erase", { model: "mail" });
    await api.post("/v1/models/mail/log-policy", { redact: ["x.email", "x.name"] });
    await api.post("/v1/client/records", { ...JSON.parse(via.bodies[0]), client: randomUUID() });
    const rows = await inDatabase(api.database, "select record from ruling.evaluations where model = 'mail'");
    expect([rows.length, /Lovelace/.test(rows[0].record)]).toEqual([1, false]);
    // Its trace showed the name, and one that was rebuilt from "[redacted]" would be false.
    const late = await api.get(`/v1/evaluations/${(await logOf(api, "model=mail"))[0].id}`);
    const { evaluations } = await api.post("/v1/models/mail/chart", { view: "rules" });
    expect([late.record.redacted, late.trace, evaluations]).toEqual([["x.email", "x.name"], undefined, 0]);
  });

  test("in an outage it answers, holds what fits, and tells the program and the service of the rest", async () => {
    await api.deploy("d", approval());
    const via = await proxy(api.url);
    const [client, strict] = await Promise.all(
      ["drop", "throw"].map((whenFull) => follow(api, ["d"], { url: via.url, bufferSize: 2000, whenFull })),
    );
    via.isDown = true;
    for (let at = 0; at < 100; at++) expect(client.evaluate("d", score(700 + at)).outputs.Approval).toBe("approved");
    const { waiting, lost } = client.status().records;
    expect([waiting + lost, waiting > 10, lost > 10]).toEqual([100, true, true]);
    await expect(client.close(400)).rejects.toThrow(`has not confirmed ${waiting} records`);
    expect(client.errors.map(({ message }) => message).join()).toContain(
      `${lost} records of "d" will not be in the log`,
    );
    via.isDown = false;
    await client.close();
    expect(await logOf(api, "model=d")).toHaveLength(waiting);
    expect((await api.get("/best/events?type=RecordsLost")).events).toMatchObject([{ data: { records: lost } }]);
    expect(() => Array.from({ length: 100 }, () => strict.evaluate("d", score(1)))).toThrow("buffer was full");
    expect(strict.status().records.lost).toBe(0);
  });

  test("an export brings the records that arrive late, once, and a search puts them at their own time", async () => {
    await api.deploy("late", formula("x"));
    const via = await proxy(api.url);
    const client = await follow(api, ["late"], { url: via.url });
    let after = "p0";
    async function exported() {
      const { evaluations, cursor } = await api.get(`/v1/evaluations/export?model=late&after=${after}`);
      after = cursor;
      return evaluations.map(({ inputs }) => inputs.x);
    }
    via.isDown = true;
    for (const x of [1, 2]) client.evaluate("late", { x });
    await delay(20);
    await api.evaluate("late", { x: 3 });
    expect(await exported()).toEqual([3]);
    via.isDown = false;
    await client.close();
    expect([await exported(), await exported()]).toEqual([[1, 2], []]);
    expect((await logOf(api, "model=late&failed=false")).map(({ inputs }) => inputs.x)).toEqual([3, 2, 1]);
  });

  test("inputs that cannot be written cost their own record alone", async () => {
    await api.deploy("e", formula("if x = null then 0 else count([x])"));
    const client = await follow(api, ["e"]);
    const circle = { self: {} };
    circle.self = circle;
    for (const inputs of [{ x: 1 }, { x: circle }, { x: 2, unread: circle }]) client.evaluate("e", inputs);
    await client.close();
    expect((await logOf(api, "model=e")).map(({ inputs }) => inputs.x)).toEqual([2, 1]);
    expect(client.errors).toMatchObject([{ code: "records-lost" }]);
  });

  test("the service refuses records that do not fit, and keeps the others", async () => {
    const { version } = await api.deploy("f", approval());
    const [draft, foreign] = [await api.deploy("f", approval(1)), await api.deploy("g", approval(2))];
    const good = { Approval: "declined" };
    function part(time, outputs, rest?, change = {}) {
      const tape = new Tape();
      tape.add(time, undefined, score(1), outputs, rest);
      return { model: "f", version, timeZone: "UTC", ...tape.toJSON(), ...change };
    }
    const now = Date.now();
    const bad = [
      part("today", good),
      part(now, { Other: 1 }),
      part(now, good, { inputs: {} }),
      part(now, good, { decision: "Nothing" }),
      part(now, good, { diagnostics: [{}] }),
      part(now, good, { redacted: ["a"], trace: [1] }),
      part(now, good, undefined, { bytes: "CAgI" }),
      part(now, good, undefined, { version: foreign.version }),
      part(now, good, undefined, { model: "g", version: foreign.version }),
    ];
    const parts = [...bad, part(now + 1e10, good), part(now, good, undefined, { version: draft.version })];
    const sender = await api.as(["sync"], { models: ["f"] });
    const reply = await sender.post("/v1/client/records", {
      format: 1,
      client: randomUUID(),
      sequence: 1,
      parts,
      lost: [],
    });
    expect([reply.stored, reply.refused.length]).toEqual([2, bad.length]);
    const [future, trial] = await logOf(api, "model=f");
    expect([Date.parse(future.time) <= Date.now(), trial.trial]).toEqual([true, true]);
    const contents = [version, draft.version, foreign.version];
    const fetched = await sender.post("/v1/client/models", { models: ["f"], contents });
    expect(fetched.models[0].versions).toMatchObject([{ version }]);
    expect((await sender.send("POST", "/v1/client/models", { models: ["g"] })).status).toBe(403);
  });

  test("the manual's program prints what it says", async () => {
    await api.deploy("prices", readFileSync(join(root, "examples/prices/prices.vdj")));
    const [, program] = /^```js\n(.*?)^```/ms.exec(readFileSync(join(root, "docs/client.md"), "utf8"))!;
    const env = { ...process.env, RULING_URL: api.url, RULING_KEY: (await api.as(["sync"])).key };
    const child = spawn(process.execPath, ["--input-type=module", "-e", program], { cwd: root, env });
    expect(
      Buffer.concat(await child.stdout.toArray())
        .toString()
        .trim(),
    ).toBe(/→ (.*)/.exec(program)![1]);
    expect(await logOf(api, "reference=order-1042")).toHaveLength(1);
  });

  test("connecting says what is wrong", async () => {
    await api.deploy("h", approval());
    const attempt = (options) => connect({ url: api.url, key: api.key, models: ["h"], ...options });
    await expect(attempt({ models: ["nothing"] })).rejects.toThrow('"nothing" is not in the service');
    await expect(attempt({ models: "h" })).rejects.toThrow("ids of the models");
    await expect(attempt({ key: (await api.as(["evaluate"])).key })).rejects.toThrow("permission sync");
    const client = await follow(api, ["h"]);
    expect(() => client.evaluate("g", {})).toThrow("does not follow");
    expect(() => client.evaluate("h", {}, { reference: 5 })).toThrow("must be a string");
  });

  test.each([
    ["", 1, /^$/],
    ["process.exit();", 0, /ends with 1 record/],
  ])("a program that ends without close, by %j, has %i records logged", async (ending, count, printed) => {
    const model = `exit${count}`;
    await api.deploy(model, approval());
    const options = JSON.stringify({ url: api.url, key: api.key, models: [model] });
    const script = `require(${JSON.stringify(join(root, "dist/client.cjs"))}).connect(${options}).then((client) => {
      client.evaluate("${model}", { "Credit Score": 1 }); ${ending} });`;
    const child = spawn(process.execPath, ["-e", script]);
    expect(Buffer.concat(await child.stderr.toArray()).toString()).toMatch(printed);
    expect(await logOf(api, `model=${model}`)).toHaveLength(count);
  });
});

test.skipIf(!postgres)(
  "with one of two replicas killed as it takes a batch, each record is logged once (needs RULING_TEST_POSTGRES)",
  async () => {
    const database = await newDatabase("PostgreSQL");
    const [first, second] = [await serve(["--database", database]), await serve(["--database", database])];
    for (const threshold of [700, 650]) await first.deploy("a", approval(threshold));
    const via = await proxy(first.url, second.url);
    const client = await follow(second, ["a"], { url: via.url });
    const killed = new Promise((resolve) => {
      via.onRecords = (target) => {
        if (target === first.url && via.bodies.length > 3) resolve(delay(30).then(() => first.stop("SIGKILL")));
      };
    });
    let made = 0;
    const load = setInterval(() => {
      for (let at = 0; at < 20; at++) client.evaluate("a", score(680), { reference: `r${made++}` });
    }, 10);
    onTestFinished(() => clearInterval(load));
    await killed;
    await second.post("/v1/models/a/activate", { version: 2 });
    await expect.poll(() => client.status().models.a!.number, SLOW).toBe(2);
    await delay(100);
    clearInterval(load);
    await client.close();
    const counts = `select count(*)::int as rows, count(distinct record::json->>'reference')::int as calls,
      count(distinct version)::int as versions from ruling.evaluations`;
    expect(await inDatabase(database, counts)).toEqual([{ rows: made, calls: made, versions: 2 }]);
  },
  120_000,
);
