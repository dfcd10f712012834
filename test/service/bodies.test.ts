// Bodies past a limit get a clear refusal, and no damaged body gets an internal error.
import { once } from "node:events";
import { connect } from "node:net";
import fc from "fast-check";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { deploy7, file, table } from "./engines/files.ts";
import { ADMIN, envelope, serve, sharedService } from "./harness.ts";
import { formula } from "./models.ts";

const api = sharedService("SQLite");
const MB = 2 ** 20;
const fee = file("fees", table("fee", ["kg:double"], ["amount:double"], [["> 0", "5"]]));
beforeAll(() => deploy7(api, { "fees.dmn": fee }));

/** Sends the headers of a request whose body is yet to come. With no length, the body is to be chunked. */
function announce(path: string, length?: number, { url }: { url: string } = api) {
  const socket = connect(Number(new URL(url).port), "127.0.0.1");
  onTestFinished(() => void socket.destroy());
  socket.write(`POST ${path} HTTP/1.1\r\nhost: a\r\nx-api-key: ${ADMIN}\r\ncontent-type: application/json\r\n`);
  socket.write(`${length ? `content-length: ${length}` : "transfer-encoding: chunked"}\r\n\r\n`);
  return socket;
}

const chunkOf = (text: string) => `${text.length.toString(16)}\r\n${text}\r\n`;
const PROBE = "GET /livez HTTP/1.1\r\nhost: a\r\nconnection: close\r\n\r\n";

test.each(["/v1/models/fees/evaluate", "/kogito/fees"])(
  "%s lets a caller finish sending what it refuses",
  async (path) => {
    const socket = announce(path, 5 * MB);
    expect(String(await once(socket, "data"))).toContain(" 413 ");
    socket.write(`${" ".repeat(5 * MB)}${PROBE}`);
    expect(Buffer.concat(await socket.toArray()).toString()).toContain("200 OK");
  },
);

test("a chunked body is answered within its limit, and refused past it", async () => {
  const socket = announce("/kogito/fees");
  socket.write(chunkOf('{"kg":') + chunkOf("1}") + chunkOf(""));
  expect(String(await once(socket, "data"))).toContain('"The fee":5');
  const long = announce("/kogito/fees");
  long.write(chunkOf(" ".repeat(5 * MB)) + chunkOf("") + PROBE);
  expect(Buffer.concat(await long.toArray()).toString()).toMatch(/ 413 .*200 OK/s);
});

test("large bodies are refused while too many bytes are arriving, and a stated length takes no room", async () => {
  const small = await serve(["--database", ":memory:"], {
    RULING_ADMIN_KEY: ADMIN,
    NODE_OPTIONS: "--max-old-space-size=200",
  });
  await small.deploy("one", formula("1"));
  const [path, batch] = ["/v1/models/one/batch", `{"inputs":[{}]}`.padEnd(MB)];
  const stated = Array.from({ length: 3 }, () => announce(path, 32 * MB, small));
  expect((await small.send("POST", path, batch)).status).toBe(200);
  const chunked = Array.from({ length: 3 }, () => announce(path, undefined, small));
  const [sockets, bytes] = [[...stated, ...chunked], Buffer.from(chunkOf(" ".repeat(20 * MB)))];
  for (const each of sockets) each.write(bytes);
  expect(String(await Promise.race(sockets.map((each) => once(each, "data"))))).toMatch(/ 503 .*retry-after.*BUSY/s);
  for (const each of sockets) each.destroy();
  await expect
    .poll(async () => (await small.send("POST", path, batch.padEnd(21 * MB))).status, { timeout: 20_000 })
    .toBe(200);
});

test("a form of too many parts, and a body of too many keys, are refused", async () => {
  const part = '--b\r\nContent-Disposition: form-data; name="imports"; filename="a.csv"\r\n\r\n1\r\n';
  const type = { "content-type": 'multipart/form-data; boundary="b"' };
  const form = await api.send("PUT", "/v1/models/a", `${part.repeat(1001)}--b--\r\n`, type);
  const row = `{${Array.from({ length: 150_000 }, (_, at) => `"k${at}":1`)}}`;
  const keys = await api.send("POST", "/v1/charts", `{"rows":[${Array(4).fill(row)}]}`);
  expect([form.body.error, keys.body.error]).toMatchObject([
    { code: "PAYLOAD_TOO_LARGE", details: { limit: 1000 } },
    { code: "PAYLOAD_TOO_LARGE", details: { limit: 500_000 } },
  ]);
  const repeated = await api.send("POST", "/v1/charts/rows", `{"rowz":[${Array(600_000).fill('{"k":1}')}]}`);
  expect(repeated.body.error.message).toContain('did you mean "rows"');
});

test("a deployment's JSON may start with a byte-order mark, and a DELETE's body is refused only where a field would be lost", async () => {
  await api.deploy("marked", `\uFEFF${JSON.stringify({ source: JSON.stringify(formula("1")) })}`);
  expect((await api.send("DELETE", "/v1/models/marked", { note: "Why." })).body.error.message).toContain("no body");
  expect((await api.send("DELETE", "/v1/models/marked", {})).status).toBe(200);
  const { id } = await api.as(["evaluate"]);
  expect((await api.send("DELETE", `/v1/keys/${id}`, { id, reason: "leaked" })).status).toBe(200);
});

const twirp = (name: string) => `/twirp/verdict.v1.Engine/${name}`;
const model = "fees";
const ofVerdict = { model_id: model, version: "", decision_id: "fee", inputs_json: '{"kg":1}', include_trace: true };
const typed = (type: string, value: unknown) => ({
  type,
  value,
  valueInfo: { serializationDataFormat: "application/json" },
});
const bodies: [path: string, body: object][] = [
  [
    "/engine-rest/decision-definition/key/fee/evaluate",
    {
      variables: {
        kg: typed("Double", 1),
        a: typed("Date", "2027-01-01T00:00:00.000+0100"),
        b: typed("Object", "[1]"),
        c: typed("Short", 1),
      },
    },
  ],
  ["/v2/decision-definitions/evaluation", { decisionDefinitionId: "fee", variables: { kg: 1 }, tenantId: "a" }],
  ["/v2/decision-definitions/evaluation", { decisionDefinitionKey: "1000000000001" }],
  [
    "/v2/decision-definitions/search",
    {
      filter: { decisionDefinitionId: "fee", version: 1 },
      sort: [{ field: "name", order: "asc" }],
      page: { after: "MA==", limit: 1 },
    },
  ],
  ["/kogito/fees/dmnresult", { kg: 1, fee: { a: 1 } }],
  ...["Evaluate", "EvaluateDecision", "Explain"].map((name): [string, object] => [twirp(name), ofVerdict]),
  [twirp("GetTrace"), { trace_id: "01900000-0000-7000-8000-000000000000" }],
  ["/api/rules/shop/evaluate/fees.json", { context: { kg: 1 }, trace: true }],
  [
    "/best/commands",
    envelope(
      "http://a",
      "EvaluateDecision",
      { model, inputs: { kg: 1 }, asOf: "2999-01-01T00:00:00Z" },
      { correlationid: "c" },
    ),
  ],
  ["/mcp", { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "evaluate_fees", arguments: { kg: 1 } } }],
  ["/v1/activations", { versions: [{ model, version: 1, expectedActive: 1 }], at: "2999-01-01T00:00:00Z", note: "n" }],
  ["/v1/keys", { name: "n", permissions: ["evaluate"], models: [model], expiresIn: 1 }],
  [
    "/v1/drafts/evaluate",
    { model, version: 1, inputs: { kg: 1 }, edits: [{ table: "The fee", rule: 1, set: { KG: "> 1" } }] },
  ],
  ["/v1/deployments", { resources: [{ name: "b.vdj", source: JSON.stringify(formula("1")) }], tenant: "t", name: "n" }],
];
const odd = fc.oneof(
  fc.jsonValue({ maxDepth: 2, stringUnit: "binary" }),
  fc.constantFrom(
    undefined,
    null,
    "",
    "\0",
    "\ud800",
    "__proto__",
    "constructor",
    0,
    -1,
    2 ** 31,
    1e300,
    "9".repeat(30),
    [],
    {},
    [null],
  ),
  fc.constant({ toString: 1, valueOf: 1, constructor: 1 }),
);

/** Replaces the part of a value that the steps lead to. */
function damaged(value: unknown, [step, ...rest]: number[], put: unknown): unknown {
  if (step === undefined || typeof value !== "object") return put;
  const key = Object.keys(value!)[step % Object.keys(value!).length];
  return Object.assign(structuredClone(value!), { [key]: damaged(value![key], rest, put) });
}

test("no damaged body gets an internal error", async () => {
  const steps = fc.array(fc.nat(20), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(fc.constantFrom(...bodies), steps, odd, async ([path, body], at, put) => {
    const { text } = await api.send("POST", path, damaged(body, at, put), {
      accept: "application/json, text/event-stream",
    });
    expect(text).not.toContain("a fault of its own");
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
