// Watched files go live however they are replaced, and only those that changed are compiled again.
import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../support.ts";
import { inDatabase, newDatabase, start } from "./harness.ts";
import { formula, importer, rates } from "./models.ts";

const PATIENT = { timeout: 30_000, interval: 50 };
const giving = (number: number) => JSON.stringify(formula(String(number)));

async function watching(path: string, database = ":memory:") {
  const api = await start(database);
  await api.server.deployFiles([path], { watch: true });
  return async (model: string) =>
    Object.values((await api.send("POST", `/v1/models/${model}/evaluate`, { inputs: {} })).body.outputs ?? {})[0];
}

function turnLink(link: string, target: string) {
  symlinkSync(target, `${link}.new`);
  renameSync(`${link}.new`, link);
}

test.skipIf(process.platform === "win32")("a link that is turned, as Kubernetes updates a ConfigMap", async () => {
  const folder = scratch({ "..1/a.vdj": giving(1), "..2/a.vdj": giving(2), "..3/a.vdj": giving(3) });
  turnLink(join(folder, "..data"), "..1");
  symlinkSync("..data/a.vdj", join(folder, "a.vdj"));
  const answer = await watching(folder);
  for (const number of [2, 3]) {
    turnLink(join(folder, "..data"), `..${number}`);
    await expect.poll(() => answer("a"), PATIENT).toBe(number);
  }
});

test("a folder that is removed and made again, and a file that is then added", async () => {
  const folder = join(scratch({ "models/a.vdj": giving(1) }), "models");
  const answer = await watching(folder);
  rmSync(folder, { recursive: true });
  mkdirSync(folder);
  for (const [model, number] of Object.entries({ a: 2, b: 3 })) {
    writeFileSync(join(folder, `${model}.vdj`), giving(number));
    await expect.poll(() => answer(model), PATIENT).toBe(number);
  }
});

test("a save stores that file and its importers again, and no other", async () => {
  const others = Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`m${at}.vdj`, giving(at)]));
  const folder = scratch({ ...others, "fees.dmn": importer, "rates.dmn": rates(1) });
  const database = await newDatabase("SQLite");
  const answer = await watching(folder, database);
  const changes = async () => (await inDatabase(database, "select * from counters where name = 'models'"))[0].value;
  const before = await changes();
  for (const rate of [2, 1]) {
    writeFileSync(join(folder, "rates.dmn"), rates(rate));
    await expect.poll(() => answer("fees"), PATIENT).toBe(100 * rate);
  }
  expect((await changes()) - before).toBeLessThan(20);
});
