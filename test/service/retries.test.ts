// Callers who give up, and callers who try again.
import { expect, test, vi } from "vitest";
import { Lanes } from "../../src/service/threads/lanes.ts";
import { type Client, inDatabase, newDatabase, onEachDatabase, start } from "./harness.ts";
import { approval, formula, loop } from "./models.ts";

const PATIENT = { timeout: 40_000, interval: 50 };
const inputs = { "Credit Score": 680 };
const keyed = (api: Client, key: string, path: string, body?: unknown, more = {}) =>
  api.send("POST", path, body, { "idempotency-key": key, ...more });

function abandon({ url, key }: Client, path: string, body: object, signal: AbortSignal) {
  fetch(url + path, { method: "POST", headers: { "x-api-key": key }, body: JSON.stringify(body), signal }).catch(
    () => {},
  );
}

onEachDatabase((kind) => {
  test("a rollback that is sent again, to any replica, goes back once", async () => {
    const database = await newDatabase(kind);
    const [one, two] = [await start(database), await start(database)];
    for (const version of [1, 2, 3]) {
      await one.deploy("a", approval(version));
      await one.post("/v1/models/a/activate", { version });
    }
    const replies = await Promise.all([one, two, one, two].map((api) => keyed(api, "undo", "/v1/models/a/rollback")));
    expect(replies.map(({ status, body }) => [status, body.number])).toEqual(Array(4).fill([200, 2]));
    expect(replies.filter(({ headers }) => headers.has("idempotent-replayed"))).toHaveLength(3);
    expect((await keyed(one, '"undo"', "/v1/models/a/rollback")).body.number).toBe(2);
    const other = await keyed(one, "undo", "/v1/models/a/rollback", { note: "again" });
    expect([other.status, other.body.error.code]).toEqual([422, "IDEMPOTENCY_KEY_REUSED"]);
    expect((await keyed(one, "x".repeat(256), "/v1/models/a/rollback")).status).toBe(400);
    // Each API key has idempotency keys of its own.
    expect((await keyed(await one.as(["activate"]), "undo", "/v1/models/a/rollback")).body.number).toBe(1);
  });

  test("a deletion that is sent to two replicas at once gets the same result from both", async () => {
    const database = await newDatabase(kind);
    const [one, two] = [await start(database), await start(database)];
    await one.deploy("a", approval());
    await one.send("DELETE", "/v1/models/a");
    const replies = await Promise.all([one, two].map((api) => keyed(api, "delete", "/v1/models/a/delete")));
    expect(replies.map(({ body }) => body)).toEqual([{ model: "a" }, { model: "a" }]);
  });

  test("evaluations, jobs, deployments and keys are made once, and a refusal leaves the key free", async () => {
    const api = await start(await newDatabase(kind));
    const evaluate = () => keyed(api, "order", "/v1/models/a/evaluate", { inputs });
    expect((await evaluate()).status).toBe(404);
    const deploy = () => api.send("PUT", "/v1/models/a?expectedLatest=none", approval(), { "idempotency-key": "put" });
    expect([(await deploy()).status, (await deploy()).status]).toEqual([201, 201]);
    expect((await evaluate()).text).toBe((await evaluate()).text);
    expect((await api.command("EvaluateDecision", { model: "a", inputs }, { id: "order" })).status).toBe(201);

    const batch = (more = {}) => keyed(api, "rows", "/v1/models/a/batch", { inputs: Array(2001).fill(inputs) }, more);
    const { job } = (await batch({ prefer: "respond-async" })).body;
    expect((await batch()).body).toEqual((await api.get(`/v1/jobs/${job}`)).result);
    expect(await inDatabase(api.database, "select cast(count(*) as integer) n from ruling.evaluations")).toEqual([
      { n: 2003 },
    ]);

    const create = () => keyed(api, "key", "/v1/keys", { name: "shop", permissions: ["evaluate"] });
    const { id, secret } = (await create()).body;
    expect((await create()).body.error).toMatchObject({ code: "SECRET_ALREADY_SHOWN", details: { id } });
    expect(JSON.stringify(await inDatabase(api.database, "select result from ruling.commands"))).not.toContain(secret);
  });

  test("an idempotency key is forgotten after a day", async () => {
    const first = await start(await newDatabase(kind));
    await first.deploy("a", approval());
    const evaluate = async (api: Client, key: string) =>
      (await keyed(api, key, "/v1/models/a/evaluate", { inputs })).body.id;
    const now = vi.spyOn(Date, "now").mockReturnValue(Date.now() - 2 * 86_400_000);
    const old = await evaluate(first, "old");
    now.mockRestore();
    const recent = await evaluate(first, "recent");
    const second = await start(first.database);
    await expect.poll(() => evaluate(second, "old"), PATIENT).not.toBe(old);
    expect(await evaluate(second, "recent")).toBe(recent);
  });

  test("a job ends when the caller who waits for it has gone", async () => {
    const api = await start(await newDatabase(kind));
    await api.deploy("a", formula("sum(for i in 1..20000 return i * x)"));
    const caller = new AbortController();
    abandon(api, "/v1/models/a/batch", { inputs: Array(100_000).fill({ x: 1 }) }, caller.signal);
    const jobs = () => inDatabase(api.database, "select status from ruling.jobs");
    await expect.poll(jobs, PATIENT).toEqual([{ status: "pending" }]);
    caller.abort();
    await expect.poll(jobs, PATIENT).toEqual([{ status: "failed" }]);
  });
});

test("heavy evaluations whose callers have gone are not run", async () => {
  const api = await start(":memory:");
  await api.deploy("a", loop);
  const callers = new AbortController();
  for (let call = 0; call < 60; call++)
    abandon(api, "/v1/models/a/evaluate", { inputs: { x: 20_000 } }, callers.signal);
  const logged = async () => (await api.get("/v1/evaluations?limit=100")).evaluations.length;
  await expect.poll(logged, PATIENT).toBeGreaterThan(0);
  callers.abort();
  await api.evaluate("a", { x: 20_000 });
  expect(await logged()).toBeLessThan(40);
});

test("callers who have gone keep nobody out of a full lane", async () => {
  const lanes = new Lanes(2);
  let isGone = false;
  const leave = await lanes.enter("a");
  const dropped = Promise.allSettled(Array.from({ length: 200 }, () => lanes.enter("a", () => isGone)));
  await expect(lanes.enter("a")).rejects.toMatchObject({ code: "BUSY" });
  isGone = true;
  const next = lanes.enter("a");
  leave();
  await next;
  expect(new Set((await dropped).map(({ status }) => status))).toEqual(new Set(["rejected"]));
});
