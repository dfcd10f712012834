// What an operator relies on: probes, metrics, spans, CORS, signals, and settings from the environment or a file.
import { execFileSync, spawnSync } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { connect as connectTls } from "node:tls";
import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { ModelCounts } from "../../src/service/model-counts.ts";
import { root, ruling, scratch } from "../support.ts";
import {
  ADMIN,
  built,
  clientOf,
  newDatabase,
  onEachDatabase,
  postgres,
  serve,
  sharedService,
  start,
} from "./harness.ts";
import { approval, formula } from "./models.ts";
import { CLIENT, cookieJar, startProvider, startProxy } from "./provider.ts";

const PATIENT = { timeout: 30_000, interval: 50 };
const inputs = { "Credit Score": 680 };

const probes = ({ url }) =>
  Promise.all(["/livez", "/readyz", "/healthz"].map(async (path) => (await fetch(url + path)).status));

const seriesOf = async (client) => (await client.send("GET", "/metrics")).text.match(/^ruling_model_.*/gm) ?? [];

describe("probes", () => {
  test("a service that is stopping is not ready, and answers until its delay is over", async () => {
    const api = await start(":memory:", { shutdownDelay: 2 });
    expect(await probes(api)).toEqual([200, 200, 200]);
    const closed = api.server.close();
    expect(await probes(api)).toEqual([200, 503, 200]);
    expect((await api.send("GET", "/v1/me")).status).toBe(200);
    await closed;
  });

  test.skipIf(!postgres)("a silent PostgreSQL shows long before a query would time out", async () => {
    const database = new URL(await newDatabase("PostgreSQL"));
    const target = { host: database.hostname, port: Number(database.port) };
    const sockets = [];
    let isSilent = false;
    const cable = createServer((near) => {
      const far = connect(target);
      near.pipe(far).pipe(near);
      for (const socket of [near, far]) sockets.push(socket.on("error", () => {}));
      if (isSilent) near.pause();
    });
    await once(cable.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void cable.close());
    database.port = cable.address().port;
    const api = await start(database.href);
    isSilent = true;
    for (const socket of sockets) socket.pause();
    await expect.poll(() => probes(api), PATIENT).toEqual([200, 503, 503]);
    // No query has failed yet, or the message would be that of an outage.
    expect((await api.send("GET", "/healthz")).body.error.message).toBe("the database does not answer");
    isSilent = false;
    for (const socket of sockets) socket.resume();
    await expect.poll(() => probes(api), PATIENT).toEqual([200, 200, 200]);
  });

  test.skipIf(!postgres)("so do writes that hang while reads go on", async () => {
    const api = await start(await newDatabase("PostgreSQL"));
    await api.deploy("a", approval());
    const holder = new pg.Client(api.database);
    await holder.connect();
    await holder.query("begin; lock table ruling.evaluations in share mode");
    const answer = api.evaluate("a", inputs);
    await expect.poll(() => probes(api), PATIENT).toEqual([200, 503, 503]);
    await holder.end();
    expect((await answer).outputs).toEqual({ Approval: "referred" });
    await expect.poll(() => probes(api), PATIENT).toEqual([200, 200, 200]);
  });
});

onEachDatabase((kind) => {
  test("metrics tell answers, nulls and failures by version, to those who may see the model", async () => {
    const api = await start(await newDatabase(kind));
    await api.deploy("a", formula("if x > 0 then 1 / (x - 1) else null"));
    await api.deploy("a", formula("null"));
    await api.deploy("b", formula("x"));
    await api.post("/v1/models/a/batch", { inputs: Array.from({ length: 2500 }, (_, x) => ({ x })) });
    await api.command("EvaluateDecision", { model: "a", inputs: { x: 0 } });
    await api.evaluate("a", { x: 1 }, { version: 2 });
    const { diagnostics } = await api.evaluate("a", { x: 1 });
    await api.evaluate("b", { x: 1 });
    expect(await seriesOf(await api.as(["monitor"], { models: ["a"] }))).toEqual([
      'ruling_model_evaluations_total{model="a",version="1",outcome="answered"} 2498',
      'ruling_model_evaluations_total{model="a",version="1",outcome="null"} 2',
      'ruling_model_evaluations_total{model="a",version="1",outcome="failed"} 2',
      `ruling_model_failures_total{model="a",version="1",code="${diagnostics[0].code}"} 2`,
    ]);
    expect(await seriesOf(await api.as(["read-log"]))).toHaveLength(7);
    const other = await api.as(["evaluate", "deploy", "activate", "administer", "sync"]);
    expect(await seriesOf(other)).toEqual([]);
    expect((await other.send("GET", "/metrics")).text).toMatch(/^ruling_evaluations_total 2504$/m);
  });
});

test("the series of models are bounded", async () => {
  const counts = new ModelCounts();
  for (let version = 1; version <= 3000; version++) counts.count({ model: "a", version, outcome: "answered" });
  for (let code = 0; code < 100; code++) counts.count({ model: "a", version: 3000, outcome: `code-${code}` });
  const text = await counts.registryOf(null).metrics();
  expect(text.match(/^ruling_model_/gm)).toHaveLength(3 * 1000 + 11);
  expect(text).toContain('code="other"} 90');
});

test("with the SDK loaded, a call's spans join the caller's trace, and hold no value", async () => {
  const cwd = scratch();
  const sdk = `
    const { NodeTracerProvider, SimpleSpanProcessor } = require(${JSON.stringify(join(root, "node_modules/@opentelemetry/sdk-trace-node"))});
    const exporter = { export(spans, done) {
      for (const span of spans) {
        const { name, kind, attributes, status, parentSpanContext } = span;
        console.error(JSON.stringify({ span: name, kind, attributes, status, ...span.spanContext(), parent: parentSpanContext?.spanId }));
      }
      done({ code: 0 });
    } };
    new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();`;
  writeFileSync(join(cwd, "sdk.cjs"), sdk);
  const api = await serve(["--database", ":memory:"], {
    RULING_ADMIN_KEY: ADMIN,
    NODE_OPTIONS: `--require ${join(cwd, "sdk.cjs")}`,
  });
  await api.deploy("a", approval());
  const spansOf = (id) =>
    (api.output.stderr.match(/^\{"span".*\}$/gm) ?? [])
      .map((line) => JSON.parse(line))
      .filter(({ traceId }) => traceId === id);
  const call = (model: string, trace: string, flags = "01") =>
    api.send(
      "POST",
      `/v1/models/${model}/evaluate`,
      { inputs: { ...inputs, Email: "private" } },
      { traceparent: `00-${trace}-${"b".repeat(16)}-${flags}`, "x-request-id": "r-1" },
    );
  const [unsampled, good, bad] = ["1", "2", "3"].map((digit) => digit.repeat(32));

  await call("a", unsampled, "00");
  const { id } = (await call("a", good)).body;
  await expect.poll(() => spansOf(good), PATIENT).toHaveLength(3);
  const [operation, commit, server] = spansOf(good);
  expect(server).toMatchObject({
    span: "POST /v1/models/:id/evaluate",
    kind: 1,
    parent: "b".repeat(16),
    attributes: {
      "http.response.status_code": 200,
      "ruling.evaluation.id": id,
      "ruling.version": 1,
      "ruling.outcome": "answered",
    },
  });
  expect(operation).toMatchObject({
    span: "evaluate-decision",
    parent: server.spanId,
    attributes: { "ruling.model": "a" },
  });
  expect(commit).toMatchObject({ span: "commit", parent: server.spanId });
  expect(await api.get(`/v1/evaluations/${id}`)).toMatchObject({
    traceparent: expect.stringContaining(good),
    requestId: "r-1",
  });
  expect(spansOf(unsampled)).toEqual([]);

  await call("none", bad);
  await expect
    .poll(() => spansOf(bad)[0], PATIENT)
    .toMatchObject({ status: { code: 2 }, attributes: { "error.type": "MODEL_NOT_FOUND" } });
  // A call that brings no trace starts one, and its record points there.
  const { traceparent } = await api.get(`/v1/evaluations/${(await api.evaluate("a", inputs)).id}`);
  await expect.poll(() => spansOf(traceparent.split("-")[1]), PATIENT).toHaveLength(3);
  await api.get("/v1/evaluations?input=private");
  const { key } = await api.as(["evaluate"]);
  await api.send("DELETE", `/v1/keys/${key}`);
  await api.stop();
  expect(api.output.stderr).not.toContain("private");
  expect(api.output.stderr).toContain('"url.path":"/v1/keys/REDACTED"');
  expect(api.output.stderr).not.toContain(key);
});

describe("requests from pages and proxies", () => {
  const origin = "https://app.example.com";
  const closed = sharedService("SQLite");
  const api = sharedService("SQLite", { corsOrigins: [origin] });
  const allowed = ({ headers }) => headers.get("access-control-allow-origin");
  const preflight = (service, from = origin) =>
    clientOf(service.url, "").send("OPTIONS", "/v1/models/a", undefined, {
      origin: from,
      "access-control-request-method": "PUT",
      "access-control-request-headers": "authorization",
    });

  test("CORS is off by default, and otherwise for the named origins, never with cookies", async () => {
    expect(allowed(await preflight(closed))).toBeNull();
    expect(allowed(await closed.send("GET", "/v1/me", undefined, { origin }))).toBeNull();
    expect(allowed(await preflight(api, "https://other.example.com"))).toBeNull();
    const { status, headers } = await preflight(api);
    expect([status, headers.get("access-control-allow-credentials")]).toEqual([204, null]);
    expect(Object.fromEntries(headers)).toMatchObject({
      "access-control-allow-origin": origin,
      "access-control-allow-headers": "authorization",
      "access-control-allow-methods": expect.stringContaining("PUT"),
    });
  });

  test("a page can read answers, refusals, MCP and an event stream", async () => {
    const headers = { origin, accept: "application/json, text/event-stream" };
    const replies = [
      await api.send("GET", "/v1/me", undefined, headers),
      await clientOf(api.url, "wrong").send("GET", "/v1/me", undefined, headers),
      await api.send("GET", "/v1/nothing", undefined, headers),
      await api.send("POST", "/mcp", { jsonrpc: "2.0", id: 1, method: "tools/list" }, headers),
      await fetch(`${api.url}/best/events/stream`, { headers: { origin, "x-api-key": ADMIN } }),
    ];
    expect(replies.map((each) => [each.status, allowed(each)])).toEqual(
      [200, 401, 404, 200, 200].map((status) => [status, origin]),
    );
    await replies[4].body.cancel();
  });

  test.each(["https://app.example.com/", "app.example.com", "https://*.example.com"])("%s is no origin", (each) =>
    expect(built.createServer({ database: ":memory:", corsOrigins: [each] })).rejects.toThrow("is not an origin"),
  );

  const ids = `${"a".repeat(32)}-${"b".repeat(16)}-01`;
  test.each([
    [`00-${ids}`, `00-${ids}`],
    [`01-${ids}-more`, `01-${ids}`],
    [`00-${ids}-more`, undefined],
    [`ff-${ids}`, undefined],
    [`00-${ids.toUpperCase()}`, undefined],
    [`00-${ids.replaceAll("a", "0")}`, undefined],
  ])("the traceparent %s is kept as %s", async (traceparent, kept) => {
    await api.deploy("a", approval());
    const { body } = await api.send("POST", "/v1/models/a/evaluate", { inputs }, { traceparent });
    expect((await api.get(`/v1/evaluations/${body.id}`)).traceparent).toBe(kept);
  });
});

test.skipIf(spawnSync("openssl", ["version"]).status !== 0)(
  "SIGHUP takes up a new certificate, and keeps the old one if the new is broken (needs openssl)",
  async () => {
    const cwd = scratch();
    const request =
      "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -addext subjectAltName=IP:127.0.0.1";
    const authorities = [];
    function issue(name: string) {
      execFileSync("openssl", [...request.split(" "), "-subj", `/CN=${name}`], { cwd, stdio: "pipe" });
      authorities.push(readFileSync(join(cwd, "cert")));
    }
    issue("first");
    const api = await serve(["--database", ":memory:", "--tls-cert", join(cwd, "cert"), "--tls-key", join(cwd, "key")]);
    const { port } = new URL(api.url);
    async function subject() {
      const socket = connectTls({ host: "127.0.0.1", port, ca: authorities });
      await once(socket, "secureConnect");
      const { raw } = socket.getPeerCertificate();
      socket.destroy();
      return new X509Certificate(raw).subject;
    }
    issue("second");
    expect(await subject()).toBe("CN=first");
    api.child.kill("SIGHUP");
    await expect.poll(subject, PATIENT).toBe("CN=second");
    writeFileSync(join(cwd, "key"), "half written");
    api.child.kill("SIGHUP");
    await expect.poll(() => api.output.stderr, PATIENT).toContain("the certificate was not changed");
    expect(await subject()).toBe("CN=second");
    const check = () =>
      spawnSync(process.execPath, [join(root, "deploy/healthcheck.js")], { env: { RULING_PORT: port } }).status;
    expect([check(), await api.stop(), check()]).toEqual([0, 0, 1]);
  },
);

describe("settings", () => {
  test("a flag comes before its variable, and that before the file; SIGHUP ends nothing", async () => {
    const cwd = scratch();
    const config = join(cwd, "ruling.yaml");
    const settings = {
      database: join(cwd, "r.db"),
      models: ["examples/prices/prices.vdj"],
      port: 1,
      "second-approver": true,
      "cors-origin": "https://file.example",
      limit: { body: 100 },
    };
    writeFileSync(config, JSON.stringify(settings));
    const api = await serve([], {
      RULING_ADMIN_KEY: ADMIN,
      RULING_CONFIG: config,
      RULING_PORT: "2",
      RULING_CORS_ORIGIN: "https://one.example, https://two.example",
      RULING_TIME_ZONE: "",
      RULING_SERVICE_HOST: "set by Kubernetes",
      RULING_DB_PORT: "tcp://10.0.0.1:5432",
      RULING_COLOUR: "red",
    });
    expect(api.ready.models).toMatchObject([{ model: "prices" }]);
    expect(Number(new URL(api.url).port)).toBeGreaterThan(2);
    const allows = async (origin) =>
      (await api.send("GET", "/v1/me", undefined, { origin })).headers.has("access-control-allow-origin");
    expect([await allows("https://two.example"), await allows("https://file.example")]).toEqual([true, false]);
    expect((await api.send("POST", "/v1/route", { text: "x".repeat(100) })).status).toBe(413);
    expect(api.output.stderr.match(/RULING_\w+/g)).toEqual(["RULING_COLOUR"]);
    api.child.kill("SIGHUP");
    await expect.poll(() => api.output.stderr, PATIENT).toContain("SIGHUP changes nothing");
    const key = ruling(["keys", "create", "shop", "--config", config]).stdout.trim();
    expect(await clientOf(api.url, key).get("/v1/policy")).toMatchObject({ secondApprover: true });
  });

  test("the variables of Kubernetes, of other commands, and the operator's own stop no start", async () => {
    const cwd = scratch();
    writeFileSync(join(cwd, "c.yaml"), `database: ${join(cwd, "r.db")}`);
    const others = { RULING_CONFIG: join(cwd, "c.yaml"), RULING_DATABASE: "" };
    const api = await serve(["--time-zone", "Asia/Tokyo"], {
      ...others,
      RULING_ADMIN_KEY: ADMIN,
      RULING_ADMIN_KEY_OLD: "kept for a rollback",
      RULING_TIME_ZONE_2: "Asia/Tokyo",
      RULING_URL: "http://127.0.0.1:1",
      RULING_KEY: "k",
      RULING_CODEGEN: "off",
      RULING_SERVICE_HOST: "127.0.0.1",
      RULING_SERVICE_PORT: "1",
      RULING_SERVICE_PORT_HTTP: "1",
      RULING_PORT: "tcp://127.0.0.1:1",
      RULING_PORT_1_TCP: "tcp://127.0.0.1:1",
      RULING_PORT_1_TCP_PROTO: "tcp",
      RULING_PORT_1_TCP_PORT: "1",
      RULING_PORT_1_TCP_ADDR: "127.0.0.1",
    });
    expect(api.output.stderr.match(/RULING_\w+/g)).toEqual(["RULING_ADMIN_KEY_OLD", "RULING_TIME_ZONE_2"]);
    // The empty variable hides the file's database from neither command.
    const key = ruling(["keys", "create", "shop"], { env: others }).stdout.trim();
    expect((await clientOf(api.url, key).get("/v1/me")).name).toBe("shop");
    const env = { RULING_PORT: "tcp://127.0.0.1:1", PORT: new URL(api.url).port };
    expect(spawnSync(process.execPath, [join(root, "deploy/healthcheck.js")], { env }).status).toBe(0);
  });

  test.each([
    ["port: 0\ntlsCert: a", {}, /no setting "tlsCert".*c\.yaml:2.*did you mean "tls-cert"/s],
    ["port: eighty", {}, /port is not valid. It must be a number from 0 to 65535.*c\.yaml:1/s],
    ["port: 1\nport: 2", {}, /unique.*c\.yaml:2/s],
    ["host: [a, b]", {}, /host takes one value/],
    ["group:\n  pricing: [evaluate, deploy on prices]", {}, /each entry of group must be one line of text/],
    ["oidc-client-secret: s", {}, /set RULING_OIDC_CLIENT_SECRET in the environment/],
    ["", { RULING_DATABSE: "a.db" }, /no variable RULING_DATABSE.*did you mean RULING_DATABASE/s],
    ["", { RULING_BEHIND_PROXY: "maybe" }, /RULING_BEHIND_PROXY is not valid. It must be true or false/],
    ["behind-proxy: true\nhost: 0.0.0.0", { RULING_BEHIND_PROXY: "false" }, /unencrypted/],
    ["", { RULING_GROUP: "pricing=deploy" }, /give --oidc-issuer/],
  ])("%j with %j is refused", (text, env, message) => {
    const { status, stderr } = ruling(["serve", "--config", "c.yaml"], { cwd: scratch({ "c.yaml": text }), env });
    expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
  });
});

onEachDatabase((kind) => {
  test("with the manual's settings, a sign-in that a killed replica began is finished by another, and lasts", async () => {
    const later = (cleanUp) => onTestFinished(() => void cleanUp());
    const { url, targets } = await startProxy("", later);
    const { issuer } = await startProvider(url, later);
    const [, manual] = /```yaml\n(.*?)```/s.exec(readFileSync(join(root, "docs/sign-in.md"), "utf8"));
    const text = manual
      .replace("https://ruling.example.com", url)
      .replace("https://id.example.com", issuer)
      .replace("pricing:", "a-owners:");
    const args = [
      "--config",
      join(scratch({ "ruling.yaml": text }), "ruling.yaml"),
      "--database",
      await newDatabase(kind),
    ];
    const env = {
      RULING_ADMIN_KEY: ADMIN,
      RULING_OIDC_CLIENT_ID: CLIENT.clientId,
      RULING_OIDC_CLIENT_SECRET: CLIENT.clientSecret,
    };
    const [first, second] = [await serve(args, env), await serve(args, env)];
    const browser = cookieJar(url);

    targets[0] = first.url;
    const answer = await browser.authorize("cy");
    await first.stop("SIGKILL");
    targets[0] = second.url;
    expect(await browser.next(answer)).toMatch(/#sign-in=done$/);
    await second.deploy("prices", formula("null"));
    await second.evaluate("prices", {});
    await second.stop("SIGKILL");
    const third = await serve(args, env);
    targets[0] = third.url;
    expect(await probes(third)).toEqual([200, 200, 200]);
    // Each replica counts only its own calls, so a sum over them counts none twice.
    await third.evaluate("prices", {});
    expect(await seriesOf(third)).toContain(
      'ruling_model_evaluations_total{model="prices",version="1",outcome="null"} 1',
    );
    expect(await (await browser.call("/v1/me")).json()).toMatchObject({
      name: "Cy Chen",
      permissions: ["evaluate", "read-log", "deploy"],
      models: ["prices", "discounts"],
    });
  });
});
