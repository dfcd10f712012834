import { describe, expect, test } from "vitest";
import { clientOf, sharedService, start } from "./harness.ts";
import { approval } from "./models.ts";

describe("a faulty request", () => {
  const api = sharedService("SQLite");
  const evaluate = "/v1/models/approval/evaluate";

  test.each([
    ["POST", evaluate, "{", 400, /not valid JSON/],
    ["POST", evaluate, Buffer.from('{"inputs":{"a":"\xe9"}}', "latin1"), 400, /not UTF-8/],
    ["POST", evaluate, "[]", 400, /expected a JSON object/],
    ["POST", evaluate, undefined, 400, /the field "inputs" is missing/],
    ["POST", evaluate, { input: {} }, 400, /unknown field "input"; did you mean "inputs"/],
    ["POST", evaluate, { "Credit Score": 1 }, 400, /the fields are .*inputs/],
    ["POST", evaluate, { inputs: [] }, 400, /"inputs" is not valid: expected an object/],
    ["POST", evaluate, { inputs: {}, trace: "yes" }, 400, /"trace" is not valid: expected boolean/],
    ["POST", evaluate, { inputs: {}, decision: "Aproval" }, 400, /did you mean "Approval"/],
    ["POST", evaluate, { inputs: {}, version: 9 }, 404, /has no version 9/],
    ["POST", evaluate, { inputs: {}, version: "latest" }, 400, /a version's number/],
    ["POST", `${evaluate}?version=2`, { inputs: {} }, 400, /put "version" in the JSON body/],
    ["POST", evaluate, `{"inputs":{"a":${"[".repeat(100_000)}`, 400, /nested more than 200 levels/],
    ["POST", evaluate, `{"inputs":{"a":"${"x".repeat(5 * 2 ** 20)}"}}`, 413, /limit of 4,194,304 bytes/],
    ["POST", "/v1/models/aproval/evaluate", { inputs: {} }, 404, /did you mean "approval"/],
    ["PUT", "/v1/models/two%20words", "{}", 400, /letters, digits/],
    ["GET", "/v1/models/%00", undefined, 400, /letters, digits/],
    ["GET", "/v1/models/%E0%A4", undefined, 400, /URL is not valid/],
    ["GET", "/v1/evaluations/nothing", undefined, 404, /no evaluation/],
    ["GET", "/v1/evaluations?from=monday", undefined, 400, /"from" is not valid: expected a time such as/],
    ["GET", "/v1/evaluations?limit=1001", undefined, 400, /"limit"/],
    ["GET", "/v1/evaluations?model=a&model=b", undefined, 400, /"model"/],
    ["POST", "/v1/charts/table", { table: "a,b" }, 400, /no rows/],
    ["POST", "/v1/route", { text: "" }, 400, /"text"/],
    ["DELETE", "/v1/models/approval", undefined, 404, /no route DELETE/],
  ])("%s %s gets a clear refusal (%#)", async (method, path, body, status, message) => {
    await api.deploy("approval", approval());
    const reply = await api.send(method, path, body);
    expect([reply.status, reply.body.error.message]).toEqual([status, expect.stringMatching(message)]);
  });

  test("is not one that `curl -d` or a Windows editor made", async () => {
    const body = '\uFEFF{"inputs":{"Credit Score":700}}';
    const reply = await api.send("POST", evaluate, body, { "content-type": "application/x-www-form-urlencoded" });
    expect(reply.body.outputs).toEqual({ Approval: "approved" });
  });

  test("for a chart is answered in the chart's own shape", async () => {
    const request = { chartType: "bar", rows: [{ a: 1 }], encodings: { x: "b", y: "a" } };
    expect((await api.post("/v1/charts", request)).errors[0].path).toContain("/encodings/x");
    expect((await api.send("POST", "/v1/charts", request, { accept: "image/png" })).status).toBe(422);
  });
});

test("a pasted table is drawn, and one that cannot make the chart says why", async () => {
  const api = await start(":memory:");
  const table = "Region\tSales\nNorth\t1200\nSouth\t800\n";
  const { columns, chart } = await api.post("/v1/charts/table", { table, x: "region" });
  expect([columns, chart.chartType, chart.svg.includes("South")]).toEqual([["Region", "Sales"], "bar", true]);
  expect((await api.post("/v1/charts/table", { table, type: "flow_map" })).chart.errors).toHaveLength(1);
});

test("a key that calls too fast is told to wait, and slows no other", async () => {
  const api = await start(":memory:", { limits: { rate: 5 } });
  const hasty = clientOf(api.url, (await api.server.createKey({ name: "hasty", permissions: ["evaluate"] })).secret);
  const replies = await Promise.all(Array.from({ length: 40 }, () => hasty.send("GET", "/v1/me")));
  expect(replies.find(({ status }) => status === 429)?.headers.get("retry-after")).toBe("1");
  expect((await api.send("GET", "/v1/me")).status).toBe(200);
});

test("metrics count requests by route, and evaluations", async () => {
  const api = await start(":memory:");
  await api.deploy("secret-name", approval());
  for (let call = 0; call < 3; call++) await api.evaluate("secret-name", {});
  const { text } = await api.send("GET", "/metrics");
  expect(text).toContain("ruling_evaluations_total 3\n");
  expect(text).toContain(
    'ruling_request_duration_seconds_count{method="POST",route="/v1/models/:id/evaluate",status="200"} 3\n',
  );
  expect(text).not.toContain("secret-name");
});
