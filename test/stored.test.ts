// What users have stored with a release still works. A folder of fixtures/ is made by its release, and never changed.
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadModel, replay } from "../src/index.ts";
import { loadRouter } from "../src/router/index.ts";
import { clientOf, newDatabase, start } from "./service/harness.ts";

const stored = (name: string) => join(import.meta.dirname, "fixtures/0.1", name);
const json = (name: string) => JSON.parse(readFileSync(stored(name), "utf8"));

test("a record of 0.1 replays on its agent's answer", async () => {
  const result = await replay(loadModel(readFileSync(stored("refunds.dmn"))), json("record.json"));
  // With no answer from the record, the outcome would be "review".
  expect(result).toMatchObject({ outputs: { Outcome: "refund" }, differences: [], unanswered: 0, diagnostics: [] });
});

test("a router of 0.1 routes as it did", () => {
  const router = loadRouter(readFileSync(stored("shop.router")));
  expect(router.route({ text: "my package is still not here" })).toMatchObject({ route: "parcel", confidence: 0.998 });
  expect(router.route({ text: "when does it ship" })).toMatchObject({ route: "human", reason_code: "out_of_scope" });
});

test("a database of 0.1 keeps its keys, versions and log, and takes more", async () => {
  const database = await newDatabase("SQLite");
  copyFileSync(stored("service.db"), database);
  const admin = await start(database);
  const checkout = clientOf(admin.url, json("service.json").checkoutKey);
  const total = async () =>
    (await checkout.evaluate("prices", { Plan: "team", Seats: 30, Billing: "yearly", Country: "DE" })).outputs.Quote
      .total;

  const [refund] = (await admin.get("/v1/evaluations?model=refunds")).evaluations;
  expect(await admin.get(`/v1/evaluations/${refund.id}/replay`)).toMatchObject({
    same: true,
    outputs: { Outcome: "refund" },
  });
  expect(await admin.post("/v1/models/prices/backtest", { version: 1 })).toMatchObject({ compared: 2, changed: 2 });
  expect((await admin.get("/v1/models/prices/activations")).activations).toMatchObject([
    { number: 2, note: "New list prices" },
    { number: 1 },
  ]);

  expect((await checkout.send("POST", "/v1/models/prices/rollback")).status).toBe(403);
  expect(await total()).toBe(482.49);
  await admin.post("/v1/models/prices/rollback");
  expect(await total()).toBe(452.14);
  expect((await admin.get("/v1/evaluations?model=prices")).evaluations).toHaveLength(4);
});
