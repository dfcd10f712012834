// The service on loopback, with its log on: beside plain Fastify routes, on each transport and database, with large bodies and with a large log.
// PART=throughput, callers, batches, indexing, shadow or largeLog runs one part alone. `--write` runs only the parts whose
// figures it stores.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  closeSync,
  existsSync,
  fdatasyncSync,
  mkdtempSync,
  openSync,
  rmSync,
  statSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import Sqlite from "libsql";
import pg from "pg";
import { checked, figure, printTable, quick, race, ratio } from "../measure.js";
import { column, list, report, show, span } from "../report.js";
import { startIssuer } from "../service/issuer.js";
import { load, post } from "../service/load.js";
import { generateTable } from "../tables/generate.js";

const root = join(import.meta.dirname, "../..");
const postgres = process.env.RULING_TEST_POSTGRES;
if (!postgres && existsSync("/usr/lib/postgresql")) {
  const again = spawnSync("bash", ["-ec", 'source .ci/postgres; "$@"', "-", ...process.argv], {
    cwd: root,
    stdio: "inherit",
  });
  process.exit(again.status);
}

const stated = [];
const KEY = "the-key-of-the-benchmark";
const authorization = `Bearer ${KEY}`;
const folder = mkdtempSync(join(tmpdir(), "ruling-bench-"));
const children = [];
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(folder, { recursive: true, force: true });
});

const table = generateTable(1000, "FIRST");
const model = join(folder, "prices.vdj");
writeFileSync(model, JSON.stringify(table.vdj));
const inputs = table.inputs.map((input) => JSON.stringify(input));
const prices = table.inputs.map(table.handWritten());
const answers = prices.map((price) => `"outputs":{"price":${price}}`);
const answer = (call) => answers[call & 1023];

async function launch(...args) {
  const child = spawn(process.execPath, args, {
    cwd: root,
    env: { ...process.env, RULING_ADMIN_KEY: KEY },
    stdio: ["ignore", "pipe", "inherit"],
  });
  children.push(child);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const { url } = JSON.parse((await lines.next()).value);
  /** Gives the last line that it printed. */
  async function stop() {
    child.kill();
    return (await Promise.all([lines.next(), once(child, "exit")]))[0].value;
  }
  async function call(path, body) {
    const response = await fetch(url + path, { headers: { authorization }, ...(body && { method: "POST", body }) });
    assert.equal(response.status, 200);
    return path === "/metrics" ? response.text() : response.json();
  }
  return { url, stop, call };
}

const serve = (database) =>
  launch(
    "--import",
    "./bench/batch/peak-memory.js",
    "dist/cli.js",
    "serve",
    model,
    "--database",
    database,
    ..."--port 0 --json --log-level warn".split(" "),
  );

function cycling(url, path, body, expected, headers) {
  const requests = inputs.map((input) => post(path, body(input), { authorization, ...headers }));
  return { url, request: (call) => requests[call & 1023], expected };
}

const plainly = (url, path, expected = answer) => cycling(url, path, (input) => `{"inputs":${input}}`, expected);
let commands = 0;

const envelope = (type, schema, data) =>
  `{"specversion":"1.0","id":"${crypto.randomUUID()}","source":"bench","type":"${type}","datacontenttype":"application/json","dataschema":"http://localhost/best/commands/${schema}/1.0","time":"2026-01-01T00:00:00Z","correlationid":"c${commands++}","data":${data}}`;
const toolCall = (name, args, more = "") =>
  `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"${name}","arguments":${args}${more}}}`;
const accept = "application/json, text/event-stream";
const META =
  ',"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}';

const transports = {
  REST: (url) => plainly(url, "/v1/models/prices/evaluate"),
  "MCP 2025": (url) =>
    cycling(url, "/mcp", (input) => toolCall("evaluate_prices", input), answer, {
      accept,
      "mcp-protocol-version": "2025-11-25",
    }),
  "MCP 2026": (url) =>
    cycling(url, "/mcp", (input) => toolCall("evaluate_prices", input, META), answer, {
      accept,
      "mcp-protocol-version": "2026-07-28",
      "mcp-method": "tools/call",
      "mcp-name": "evaluate_prices",
    }),
  BEST: (url) => ({
    url,
    request: (call) =>
      post(
        "/best/commands",
        envelope("EvaluateDecision", "evaluate-decision", `{"model":"prices","inputs":${inputs[call & 1023]}}`),
        { authorization },
      ),
    expected: () => '"correlationId"',
  }),
};

/** They take turns, and each keeps its best round. The first round warms up. */
async function contest(targets, rounds) {
  const results = {};
  for (let round = 0; round <= (quick ? 1 : rounds); round++) {
    for (const [name, target] of Object.entries(targets)) {
      const result = await load(target, { seconds: 1 });
      if (round > 0 && !(results[name]?.rate > result.rate)) results[name] = result;
    }
  }
  for (const [name, target] of Object.entries(targets))
    results[name].alone = (await load(target, { connections: 1, seconds: 0.5 })).p50;
  return results;
}

function syncMilliseconds() {
  const file = openSync(join(folder, "sync"), "w");
  const times = Array.from({ length: 201 }, () => {
    writeSync(file, Buffer.alloc(4096));
    const start = performance.now();
    fdatasyncSync(file);
    return performance.now() - start;
  });
  closeSync(file);
  return times.sort((a, b) => a - b)[100];
}

async function throughput() {
  const baselines = await launch("bench/service/baselines.js", join(folder, "zen.db"));
  const databases = { SQLite: join(folder, "transports.db") };
  const admin = postgres && new pg.Client(postgres);
  if (admin) {
    await admin.connect();
    await admin.query(`create database bench_${process.pid}`);
    databases.PostgreSQL = Object.assign(new URL(postgres), { pathname: `bench_${process.pid}` }).href;
  } else console.log("PostgreSQL is left out: install it, or set RULING_TEST_POSTGRES.");

  const results = {};
  for (const [kind, database] of Object.entries(databases)) {
    const { url, stop, call } = await serve(database);
    const plain = {
      "empty route": plainly(baselines.url, "/empty", () => "{}"),
      "Zen, no log": plainly(baselines.url, "/zen"),
      "Zen in batches, no log": plainly(baselines.url, "/zen-batch"),
      "Zen, logged": plainly(baselines.url, "/zen-log"),
    };
    const own = Object.fromEntries(
      Object.entries(transports).map(([transport, target]) => [`${transport}, ${kind}`, target(url)]),
    );
    Object.assign(results, await (kind === "SQLite" ? contest({ ...plain, ...own }, 5) : contest(own, 3)));
    const { result } = await call(`/best/queries/get-result?correlationId=c${commands - 1}`);
    const logged = await call(`/v1/evaluations/${result.decisionId}`);
    assert.deepEqual(result.outputs, { price: table.handWritten()(logged.inputs) });
    await stop();
  }
  await admin?.query(`drop database bench_${process.pid}`).then(() => admin.end());
  await baselines.stop();

  const zenRate = Math.max(results["Zen, no log"].rate, results["Zen in batches, no log"].rate);
  const rows = Object.entries(results).map(([name, { rate, p50, p99, alone }]) => {
    const hasTarget = name === "REST, SQLite";
    return {
      route: name,
      "requests a second": rate,
      "p50, ms": p50,
      "p99, ms": p99,
      "p50 of one caller, ms": alone,
      "to Zen": ratio(rate / zenRate, { atLeast: hasTarget ? 0.8 : 0 }),
      "to Zen with a log": ratio(rate / results["Zen, logged"].rate, { atLeast: hasTarget ? 2 : 0 }),
      "to the empty route": ratio(rate / results["empty route"].rate, { atLeast: hasTarget ? 0.4 : 0 }),
    };
  });
  printTable(`A 1,000-rule table, 64 callers; the disk syncs 4 kB in ${figure(syncMilliseconds())} ms`, rows);

  const rest = rows.find(({ route }) => route === "REST, SQLite");
  const beside = (name, rate) => [`${show(rest[name])} its ${show(rate)} requests a second`, rest[name]];
  stated.push(
    ["REST on SQLite, beside a route that calls Zen and logs nothing", ...beside("to Zen", zenRate)],
    [
      "REST on SQLite, beside a route that calls Zen and logs as",
      ...beside("to Zen with a log", results["Zen, logged"].rate),
    ],
    ["REST on SQLite, beside an empty", ...beside("to the empty route", results["empty route"].rate)],
  );
  for (const kind of Object.keys(databases))
    for (const transport of ["REST", "BEST", "MCP 2026"]) {
      const { rate, p50, p99 } = results[`${transport}, ${kind}`];
      const name = `${transport.split(" ")[0]} on ${kind}`;
      stated.push([
        `${name}${name === "REST on SQLite" ? ":" : ""}`,
        `${show(rate)}; ${show(p50)} ms; ${show(p99)} ms`,
      ]);
    }
  if (admin)
    stated.push(["One caller", `${list(Object.keys(databases).map((kind) => results[`REST, ${kind}`].alone))} ms`]);
}

async function largeLog() {
  const [small, large] = [await serve(join(folder, "small.db")), await serve(join(folder, "large.db"))];
  await load(transports.REST(small.url), { count: 100_000 });
  const { rate } = await load(transports.REST(large.url), { count: 1_000_000 });
  assert.match(await large.call("/metrics"), /^ruling_evaluations_total 1000000$/m);

  const common = prices.find((price) => price !== null);
  const until = async ({ call }) => (await call("/v1/evaluations?limit=1000")).evaluations.at(-1).time;
  const searches = {
    "all models": () => "",
    "a model": () => "model=prices",
    "a model and a period": async (service) => `model=prices&from=2020-01-01T00:00:00Z&to=${await until(service)}`,
    "an outcome": () => `model=prices&outcome=${common}`,
    "an outcome that never occurred": () => "outcome=never",
    "an input": () => `input=${Object.values(table.inputs[0])[0]}`,
    "an input that never occurred": () => "input=never",
    "a version and a key": () => "model=prices&version=1&key=admin",
    "failures, which never occurred": () => "failed=true",
  };
  const rows = [];
  for (const [name, query] of Object.entries(searches)) {
    const [few, many] = [`/v1/evaluations?${await query(small)}`, `/v1/evaluations?${await query(large)}`];
    const length = name.includes("never") ? 0 : 50;
    for (const page of [await small.call(few), await large.call(many)]) assert.equal(page.evaluations.length, length);
    const times = await race({ few: async () => small.call(few), many: async () => large.call(many) }, { rounds: 15 });
    // Within a tenth is within the noise of two runs of the same search.
    rows.push({
      search: name,
      "100,000 records, ms": times.few / 1000,
      "1,000,000 records, ms": times.many / 1000,
      ratio: ratio(times.many / times.few, { atMost: 1.1 }),
    });
  }
  printTable("The first page of a log search, on SQLite", rows);

  const megabytes = checked(Number(await large.stop()), { atMost: 300 });
  const start = performance.now();
  assert.equal((await small.call("/v1/models/prices/backtest", '{"version":1}')).compared, 100_000);
  const seconds = (performance.now() - start) / 1000;
  printTable("Large work, on SQLite", [
    {
      "a million REST calls, a second": rate,
      "peak memory after them, MB": megabytes,
      "a backtest, records a second": 100_000 / seconds,
    },
  ]);
  const growths = column(rows, "ratio");
  stated.push(
    ["Peak memory", `${show(megabytes)} MB`, megabytes],
    [
      "The first page",
      `${span(growths)}; at most ${show(Math.max(...column(rows, "1,000,000 records, ms")))} ms`,
      growths,
    ],
    ["A backtest", show(100_000 / seconds)],
  );
  await small.stop();
}

/**
 * What the search index costs, on calls that each bring a new reference. In the baseline, a trigger keeps every record from
 * being queued for the index. A round ends with a search, so the time includes all the indexing.
 */
async function indexing() {
  const count = quick ? 5000 : 50_000;
  const rounds = quick ? 1 : 3;
  const services = {};
  for (const name of ["no index", "indexed"]) {
    const file = join(folder, `${name}.db`);
    await (await serve(file)).stop();
    const trigger = "create trigger skip before insert on unindexed begin select raise(ignore); end";
    if (name === "no index") new Sqlite(file).exec(trigger);
    services[name] = { ...(await serve(file)), file, rate: 0 };
  }
  for (let round = 0; round < rounds; round++) {
    for (const [name, service] of Object.entries(services)) {
      const body = (call) => `{"reference":"order-${round}-${call}","inputs":${inputs[call & 1023]}}`;
      const request = (call) => post("/v1/models/prices/evaluate", body(call), { authorization });
      const start = performance.now();
      await load({ url: service.url, request, expected: answer }, { count });
      const { evaluations } = await service.call(`/v1/evaluations?reference=order-${round}-${count - 1}`);
      service.rate = Math.max(service.rate, (1000 * count) / (performance.now() - start));
      assert.equal(evaluations.length, name === "indexed" ? 1 : 0);
    }
  }
  const rows = [];
  for (const [name, { rate, stop, file }] of Object.entries(services)) {
    await stop();
    const database = new Sqlite(file);
    database.exec("pragma wal_checkpoint(truncate)");
    rows.push({
      log: name,
      "requests a second": rate,
      "to no index": ratio(rate / services["no index"].rate, { atLeast: 0.8 }),
      "bytes a record": statSync(file).size / (rounds * count),
    });
  }
  printTable("REST on SQLite, with and without the search index", rows);
}

/** What a shadow takes from callers. Its version is the live one under another name, so no answer may differ. */
async function shadow() {
  const [plain, shadowed] = [await serve(join(folder, "plain.db")), await serve(join(folder, "shadowed.db"))];
  const body = JSON.stringify({ ...table.vdj, name: "Draft" });
  await fetch(`${shadowed.url}/v1/models/prices`, { method: "PUT", headers: { authorization }, body });
  await shadowed.call("/v1/models/prices/shadow", '{"version":2}');
  const results = await contest({ none: transports.REST(plain.url), shadow: transports.REST(shadowed.url) }, 5);
  const calls = Number(/^ruling_evaluations_total (\d+)$/m.exec(await shadowed.call("/metrics"))[1]);
  let found;
  do found = await delay(250).then(() => shadowed.call("/v1/models/prices/shadow"));
  while (found.compared + found.dropped < calls);
  assert.deepEqual([found.changed, found.compared + found.dropped], [0, calls]);
  const rows = Object.entries(results).map(([name, { rate, p99, alone }]) => ({
    shadow: name,
    "requests a second": rate,
    "to none": ratio(rate / results.none.rate, { atLeast: 0 }),
    "p99, ms": p99,
    "p50 of one caller, ms": alone,
    "calls compared, %": name === "none" ? 0 : (100 * found.compared) / calls,
  }));
  printTable("REST on SQLite, with and without a shadow", rows);
  await Promise.all([plain.stop(), shadowed.stop()]);
}

/** A batch through each transport, while another caller asks for the service's health again and again. */
async function batches() {
  const { url, stop } = await serve(join(folder, "batches.db"));
  const headers = { authorization, accept, "content-type": "application/json" };
  const send = (path, body) =>
    new Promise((resolve, reject) => {
      request(url + path, { method: body ? "POST" : "GET", headers }, (response) => resolve(buffer(response)))
        .on("error", reject)
        .end(body);
    });
  async function command(data) {
    await send("/best/commands", envelope("EvaluateBatch", "evaluate-batch", data));
    for (; ; await delay(10)) {
      const reply = await send(`/best/queries/get-result?correlationId=c${commands - 1}`);
      if (!reply.includes('"status":"pending"')) return reply;
    }
  }
  const ways = {
    REST: [(data) => send("/v1/models/prices/batch", data), (reply) => reply],
    BEST: [command, ({ result }) => result],
    MCP: [
      (data) => send("/mcp?maxReply=0", toolCall("evaluate-batch", data)),
      ({ result }) => result.structuredContent,
    ],
  };
  const rows = [];
  for (const count of [1000, 10_000, 100_000]) {
    const data = `{"model":"prices","inputs":[${Array.from({ length: count }, (_, call) => inputs[call & 1023])}]}`;
    const row = { rows: count, MB: data.length / 2 ** 20 };
    for (const [transport, [call, resultOf]] of Object.entries(ways)) {
      const rounds = [];
      for (let round = 0; round < (quick ? 1 : count < 100_000 ? 5 : 2); round++) {
        const start = performance.now();
        let [took, wait] = [undefined, 0];
        const reply = call(data).finally(() => (took = performance.now() - start));
        for (; took === undefined; await delay(2)) {
          const asked = performance.now();
          await send("/healthz");
          wait = Math.max(wait, performance.now() - asked);
        }
        assert.equal(resultOf(JSON.parse(await reply)).results.at(-1).outputs.price, prices[(count - 1) & 1023]);
        rounds.push({ took, wait });
      }
      row[`${transport}, rows a second`] = (1000 * count) / Math.min(...rounds.map(({ took }) => took));
      row[`${transport}, another's wait, ms`] = Math.min(...rounds.map(({ wait }) => wait));
    }
    rows.push(row);
  }
  printTable("A batch on SQLite, and the longest that another caller waits meanwhile", rows);
  const largest = (name) => span(Object.keys(ways).map((transport) => rows.at(-1)[`${transport}, ${name}`]));
  stated.push(["A batch of", `${largest("rows a second")}; ${largest("another's wait, ms")} ms`]);
  await stop();
}

/** What a person's access token costs a call, and what recording every span does. */
async function callers() {
  const audience = "https://ruling.example.com";
  const { issuer, token } = await startIssuer(audience, ["callers", "authors"]);
  const flags = [
    ...["dist/cli.js", "serve", model, "--port", "0", "--json", "--log-level", "warn"],
    ...["--public-url", audience, "--oidc-issuer", issuer, "--oidc-client-id", "bench"],
    ...["--group", "callers=evaluate on prices", "--group", "authors=deploy,read-log on other"],
  ];
  const plain = await launch(...flags, "--database", join(folder, "plain.db"));
  const traced = await launch(
    "--import",
    "./bench/service/tracing.js",
    ...flags,
    "--database",
    join(folder, "traced.db"),
  );
  const path = "/v1/models/prices/evaluate";
  const results = await contest(
    {
      "a key": plainly(plain.url, path),
      "an access token, with two groups": cycling(plain.url, path, (input) => `{"inputs":${input}}`, answer, {
        authorization: `Bearer ${token}`,
      }),
      "a key, with every span recorded": plainly(traced.url, path),
    },
    7,
  );
  await Promise.all([plain.stop(), traced.stop()]);
  printTable(
    "REST on SQLite, by caller",
    Object.entries(results).map(([caller, { rate }]) => ({
      caller,
      "requests a second": rate,
      "to a key": ratio(rate / results["a key"].rate, { atLeast: 0 }),
    })),
  );
}

const parts = { throughput, callers, batches, indexing, shadow, largeLog };
const unstated = process.argv.includes("--write") ? [callers, indexing, shadow] : [];
for (const [name, run] of Object.entries(parts)) {
  const isUsual = !unstated.includes(run) && !(quick && run === largeLog);
  if (process.env.PART ? process.env.PART === name : isUsual) await run();
}
if (stated.length > 0) report(stated);
