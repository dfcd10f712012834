// Activations at a set time, and answers by the version that was active at a time.
import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { firstReleaseDatabase } from "./first-release.ts";
import { type Client, inDatabase, newDatabase, onEachDatabase, start } from "./harness.ts";
import { formula } from "./models.ts";

const iso = (time: number) => new Date(time).toISOString();
const activate = async (api: Client, version: number, at?: number) =>
  (await api.send("POST", "/v1/models/a/activate", { version, at: at && iso(at) })).body;
const answer = async (api: Client, more = {}) => {
  const { body } = await api.send("POST", "/v1/models/a/evaluate", { inputs: { x: 0 }, ...more });
  return body.error?.code ?? body.outputs.Result;
};
const history = async (api: Client) => (await api.get("/v1/models/a/activations")).activations.reverse();

/** Version N answers N. */
async function withVersions(database: string, options = {}) {
  const api = await start(database, options);
  for (const number of [1, 2, 3]) await api.deploy("a", formula(String(number)));
  return api;
}

/** The services run in this process, so they follow this clock, while their timers run on. */
function setClock(time: number) {
  vi.setSystemTime(time);
  onTestFinished(() => void vi.useRealTimers());
}

onEachDatabase((kind) => {
  test("each replica switches at the very millisecond, and the history has it once, at that time", async () => {
    const api = await withVersions(await newDatabase(kind));
    const at = Date.now() + 3_600_000;
    const { scheduled } = await activate(api, 2, at);
    await activate(api, 1, at + 1000);
    expect(await activate(api, 2, at)).toMatchObject({ changed: false, scheduled });
    expect((await activate(api, 3, at)).error.code).toBe("SCHEDULE_CONFLICT");
    const other = await start(api.database);
    const shop = await other.as(["evaluate"]);
    expect((await other.get("/v1/models/a/schedule")).scheduled).toMatchObject([
      { ...scheduled, number: 2 },
      { number: 1 },
    ]);
    expect(await answer(shop, { version: 2 })).toBe("FORBIDDEN");
    for (const [time, number] of [
      [at - 1, 1],
      [at, 2],
      [at + 999, 2],
      [at + 1000, 1],
    ]) {
      setClock(time);
      expect(await Promise.all([answer(api), answer(shop), answer(shop, { version: number })])).toEqual([
        number,
        number,
        number,
      ]);
    }
    expect((await history(other)).slice(1)).toMatchObject([
      { number: 2, at: iso(at) },
      { number: 1, at: iso(at + 1000) },
    ]);
    expect((await api.get("/best/events?type=VersionActivated")).events).toHaveLength(3);
    expect((await api.get("/v1/evaluations")).evaluations.filter(({ trial }) => trial)).toEqual([]);
    expect((await api.post("/v1/models/a/rollback")).number).toBe(2);
  });

  test("a time that passes while no replica runs holds from the first call, with its own time", async () => {
    const api = await withVersions(await newDatabase(kind));
    const at = Date.now() + 3_600_000;
    await activate(api, 2, at);
    await activate(api, 3, at + 1000);
    await api.server.close();
    setClock(at + 60_000);
    const next = await start(api.database);
    expect([await answer(next), await answer(next, { asOf: iso(at + 999) })]).toEqual([3, 2]);
    expect((await history(next)).slice(1).map((each) => each.at)).toEqual([iso(at), iso(at + 1000)]);
  });

  test("it can be cancelled until a second before, and cannot lie in the past", async () => {
    const api = await withVersions(await newDatabase(kind));
    const at = Date.now() + 3_600_000;
    const cancel = async ({ scheduled }) => (await api.send("DELETE", `/v1/models/a/schedule/${scheduled.id}`)).body;
    expect((await activate(api, 2, Date.now() - 1)).error.message).toContain("has passed");
    const [second, third] = [await activate(api, 2, at), await activate(api, 3, at + 5000)];
    expect((await cancel(third)).number).toBe(3);
    expect((await cancel(third)).error.code).toBe("SCHEDULE_NOT_FOUND");
    setClock(at - 999);
    expect((await cancel(second)).error.code).toBe("SCHEDULE_CONFLICT");
    setClock(at + 5000);
    expect(await answer(api)).toBe(2);
  });

  test("it obeys the second approver, also one that is required only later", async () => {
    const api = await withVersions(await newDatabase(kind));
    const reviewer = await api.as(["activate"]);
    const at = Date.now() + 3_600_000;
    await activate(api, 2, at);
    await activate(reviewer, 3, at + 1);
    await api.post("/v1/policy", { secondApprover: true });
    expect((await activate(api, 2, at)).error.code).toBe("FORBIDDEN");
    expect((await api.get("/v1/models/a/schedule")).scheduled).toMatchObject([{ number: 3, by: { id: reviewer.id } }]);
    expect((await api.get("/best/events?type=ActivationCancelled")).events).toMatchObject([{ data: { number: 2 } }]);
  });

  test("revoking a key cancels what it has scheduled, and says so; its expiry does not", async () => {
    const api = await withVersions(await newDatabase(kind));
    const [leaked, brief] = [await api.as(["activate"]), await api.as(["activate"], { expiresIn: 60 })];
    const at = Date.now() + 3_600_000;
    await activate(brief, 2, at);
    const { scheduled } = await activate(leaked, 3, at + 1000);
    const { body } = await api.send("DELETE", `/v1/keys/${leaked.id}`);
    expect(body.cancelled).toMatchObject([{ ...scheduled, model: "a", number: 3 }]);
    expect((await api.get("/best/events?type=ActivationCancelled")).events).toMatchObject([{ data: { number: 3 } }]);
    setClock(at + 5000);
    expect(await answer(api)).toBe(2);
  });

  test("a replica that has not heard of a revocation schedules nothing for that key", async () => {
    const api = await withVersions(await newDatabase(kind));
    const leaked = await api.as(["activate"]);
    // No counter moves, so the service goes on taking the key.
    await inDatabase(api.database, "update ruling.keys set revoked = 1");
    expect((await activate(leaked, 2, Date.now() + 3_600_000)).error.code).toBe("UNAUTHENTICATED");
  });

  test("what becomes of it is published under the BEST command that scheduled it", async () => {
    const api = await withVersions(await newDatabase(kind));
    const [planner, other] = [await api.as(["activate"]), await api.as(["activate"])];
    const at = Date.now() + 3_600_000;
    for (const version of [2, 3])
      await planner.command("ActivateVersion", { model: "a", version, at: iso(at + version) }, { id: `v${version}` });
    const [, { id }] = (await api.get("/v1/models/a/schedule")).scheduled;
    await other.command("CancelActivation", { model: "a", activation: id }, { id: "cancel" });
    setClock(at + 5000);
    await other.command("RollBack", { model: "a" }, { id: "back" });
    const seenBy = async (client) =>
      (await client.get("/best/events")).events.map(({ type, correlationid }) => `${correlationid} ${type}`);
    expect(await seenBy(planner)).toEqual([
      "v2 ActivationScheduled",
      "v3 ActivationScheduled",
      "v3 ActivationCancelled",
      "v2 VersionActivated",
    ]);
    expect(await seenBy(other)).toEqual(["cancel ActivationCancelled", "back VersionActivated"]);
  });

  test("over BEST, a retired model is refused as any other state is", async () => {
    const api = await withVersions(await newDatabase(kind));
    await api.send("DELETE", "/v1/models/a");
    const { status, body } = await api.command("EvaluateDecision", { model: "a", inputs: { x: 0 } });
    expect([status, body.error.code]).toEqual([400, "MODEL_RETIRED"]);
  });

  test("asOf follows activations, rollbacks, retirements and the schedule", async () => {
    const api = await withVersions(await newDatabase(kind));
    const shop = await api.as(["evaluate"]);
    for (const step of [
      () => activate(api, 2),
      () => api.send("DELETE", "/v1/models/a"),
      () => api.post("/v1/models/a/restore"),
      () => api.post("/v1/models/a/rollback"),
    ]) {
      await delay(3);
      await step();
    }
    const times = (await history(api)).map(({ at }) => Date.parse(at));
    const answersAt = (shift: number) => Promise.all(times.map((time) => answer(shop, { asOf: iso(time + shift) })));
    expect(await answersAt(0)).toEqual([1, 2, "NO_ACTIVE_VERSION", 2, 1]);
    expect(await answersAt(-1)).toEqual(["NO_ACTIVE_VERSION", 1, 2, "NO_ACTIVE_VERSION", 2]);
    const { results } = await shop.post("/v1/models/a/batch", { inputs: [{ x: 0 }], asOf: iso(times[1]) });
    expect(results[0].outputs.Result).toBe(2);

    const asOf = iso(Date.now() + 3_600_000);
    await activate(api, 3, Date.parse(asOf));
    expect([await answer(shop, { asOf }), await answer(api, { asOf })]).toEqual(["FORBIDDEN", 3]);
    for (const more of [{ asOf, version: 1 }, { asOf: "2027-01-01" }])
      expect(await answer(api, more)).toBe("INVALID_DATA");
  });

  test("a database of 0.1 answers asOf, and takes tests, a schedule, a shadow and a retirement", async () => {
    const api = await start(await firstReleaseDatabase(kind));
    const order = { Plan: "team", Seats: 30, Billing: "yearly", Country: "DE" };
    const total = async (more = {}) => (await api.evaluate("prices", order, more)).outputs.Quote.total;
    const [second, first] = (await api.get("/v1/models/prices/activations")).activations;
    expect([await total({ asOf: first.at }), await total({ asOf: second.at })]).toEqual([452.14, 482.49]);
    await api.post("/v1/models/prices/shadow", { version: 1 });
    await api.post("/v1/models/prices/activate", { version: 1, at: "2999-01-01T00:00:00Z" });
    await expect(api.post(`/v1/evaluations/${(await api.evaluate("prices", order)).id}/test`)).rejects.toThrow(
      "scheduled",
    );
    await api.send("DELETE", "/v1/models/prices");
    await api.post("/v1/models/prices/restore");
    expect(await total()).toBe(482.49);
  });
});
