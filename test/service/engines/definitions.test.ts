import { expect, test } from "vitest";
import { type Client, newDatabase, onEachDatabase, sharedService, start } from "../harness.ts";
import { approval } from "../models.ts";
import { conforms } from "../schemas.ts";
import { basic, deploy7, evaluate7, file, literal } from "./files.ts";

/** A file whose decisions give these numbers. */
const giving = (values: Record<string, number>) =>
  file("definitions", ...Object.entries(values).map(([id, value]) => literal(id, String(value))));

/** The decision's value, or the status of the refusal. */
async function outputOf(client: Client, path: string) {
  const { status, body } = await evaluate7(client, path);
  return status === 200 ? body[0][path.split("/")[0]].value : status;
}

onEachDatabase((kind) => {
  const api = sharedService(kind);
  const models = async () => (await api.get("/v1/models?limit=1000")).models.map(({ id }) => id);

  test("two claimants are named, a deployment supersedes them, and a rollback undoes that", async () => {
    await api.deploy("east", giving({ toll: 1, east: 1 }));
    await api.deploy("west", giving({ toll: 2, west: 2 }));
    const { status, body } = await evaluate7(api, "toll");
    expect([status, body.message]).toEqual([409, expect.stringContaining('"east" and "west"')]);
    await deploy7(api, { "west.dmn": giving({ toll: 3, west: 3 }) });
    const replica = await start(api.database);
    expect([await outputOf(api, "toll"), await outputOf(replica, "toll"), await outputOf(api, "east")]).toEqual([
      3, 3, 1,
    ]);
    await api.post("/v1/models/west/rollback");
    expect(await outputOf(api, "toll")).toBe(409);
    await api.send("DELETE", "/v1/models/west");
    expect([await outputOf(api, "toll"), await outputOf(api, "west")]).toEqual([1, 404]);
  });

  test("a file ends no decision of another file, whatever the two are called", async () => {
    await deploy7(api, { "diagram_1.dmn": giving({ a: 1, b: 1 }) });
    await deploy7(api, { "diagram_1.dmn": giving({ c: 2 }) });
    await deploy7(api, { "only-b.dmn": giving({ b: 3 }) });
    const values = () => Promise.all(["a", "b", "c"].map((id) => outputOf(api, id)));
    expect(await values()).toEqual([1, 3, 2]);
    expect((await api.get("/engine-rest/decision-definition?key=b&latestVersion=true")).map(({ id }) => id)).toEqual([
      "b:1:only-b",
    ]);
    await deploy7(api, { "renamed.dmn": giving({ c: 4 }) });
    await deploy7(api, { "diagram_1.dmn": giving({ a: 1, b: 1 }) });
    expect(await values()).toEqual([1, 1, 4]);
    expect(await models()).toEqual(expect.arrayContaining(["diagram_1", "diagram_1-2", "only-b"]));
    expect(await models()).not.toContain("renamed");
  });

  test("a form with a field that means nothing is refused, and not deployed for every tenant", async () => {
    const seven = await deploy7(api, { "duty.dmn": giving({ duty: 1 }) }, { tenantId: "de" });
    expect([seven.status, seven.body.message]).toEqual([400, expect.stringContaining('did you mean "tenant-id"')]);
    const body = new FormData();
    body.append("resources", new Blob([giving({ duty: 1 })]), "duty.dmn");
    body.append("tenant-id", "de");
    const eight = await fetch(`${api.url}/v2/deployments`, { method: "POST", headers: basic(api.key), body });
    expect([eight.status, await outputOf(api, "duty")]).toEqual([400, 404]);
  });

  test("tenants keep their decisions apart", async () => {
    await deploy7(api, { "vat.dmn": giving({ vat: 19 }) }, { "tenant-id": "de" });
    await deploy7(api, { "vat.dmn": giving({ vat: 20 }) }, { "tenant-id": "at" });
    const paths = ["vat/tenant-id/de", "vat/tenant-id/at", "vat/tenant-id/fr", "vat"];
    expect(await Promise.all(paths.map((path) => outputOf(api, path)))).toEqual([19, 20, 404, 404]);
    const inEight = await api.post("/v2/decision-definitions/evaluation", {
      decisionDefinitionId: "vat",
      tenantId: "at",
    });
    expect([inEight.output, inEight.tenantId]).toEqual(["20", "at"]);
    const { decisionDefinitionKey } = inEight;
    const byKey = async (tenantId?: string) =>
      (await api.send("POST", "/v2/decision-definitions/evaluation", { decisionDefinitionKey, tenantId })).status;
    expect(await Promise.all(["at", "de", "<default>", undefined].map(byKey))).toEqual([200, 404, 404, 404]);
    expect((await api.get(`/v2/decision-definitions/${decisionDefinitionKey}`)).tenantId).toBe("at");
  });

  test.each([
    ["bad.dmn", file("bad", literal("bad", "1 +")), /bad\.dmn/],
    ["text.dmn", "<nothing", /text\.dmn/],
    ["twin.dmn", giving({ good: 2 }), /good\.dmn and twin\.dmn both have the id "good"/],
    ["order.bpmn", "<definitions/>", /order\.bpmn is no \.dmn file/],
  ])("with %s beside it, a good file is not stored", async (name, source, message) => {
    const { status, body } = await deploy7(api, { "good.dmn": giving({ good: 1 }), [name]: source });
    expect([status, body.message]).toEqual([400, expect.stringMatching(message)]);
    expect(await models()).not.toContain("good");
  });

  test("a model's tests hold against its own file and against any other", async () => {
    await deploy7(api, { "limits.dmn": giving({ limit: 10, floor: 0 }) });
    await api.post("/v1/models/limits/tests", { cases: [{ name: "ten", inputs: {}, expect: { "The limit": 10 } }] });
    const own = await deploy7(api, { "fine.dmn": giving({ fine: 1 }), "limits.dmn": giving({ limit: 11, floor: 0 }) });
    expect(own.body.message).toMatch(/fails its tests.*"ten"/);
    const other = await deploy7(api, { "other.dmn": giving({ limit: 12 }) });
    expect(other.body.message).toMatch(/pass by its tests/);
    expect([await outputOf(api, "limit"), await outputOf(api, "fine")]).toEqual([10, 404]);
    expect((await deploy7(api, { "limits.dmn": giving({ limit: 10, floor: 1 }) })).status).toBe(200);
  });

  test("a key learns nothing of the models that it is not for, and takes nothing from them", async () => {
    await deploy7(api, { "secret.dmn": giving({ bonus: 1, shared: 1 }) });
    const [{ decisionDefinitionKey }] = (
      await api.post("/v2/decision-definitions/search", { filter: { decisionDefinitionId: "bonus" } })
    ).items;
    const scoped = await api.as(["evaluate", "deploy", "activate"], { models: ["mine"] });
    expect((await deploy7(scoped, { "mine.dmn": giving({ shared: 2 }) })).status).toBe(200);
    expect([await outputOf(scoped, "shared"), await outputOf(api, "shared")]).toEqual([2, 409]);
    const replies = [
      await evaluate7(scoped, "bonus"),
      await evaluate7(scoped, "bonu"),
      await scoped.send("POST", "/v2/decision-definitions/evaluation", { decisionDefinitionKey }),
      await scoped.send("GET", "/engine-rest/decision-definition"),
      await scoped.send("GET", "/engine-rest/deployment"),
      await scoped.send("POST", "/twirp/verdict.v1.Engine/ListModels", {}),
      await scoped.send("GET", "/v1/openapi.json"),
    ];
    expect(replies.map(({ status }) => status)).toEqual([404, 404, 404, 200, 200, 200, 200]);
    for (const { text } of replies.slice(1)) expect(text).not.toMatch(/bonus|models\/secret|secret\.dmn/);
  });

  test("files wait as drafts for a second approver, who can send them again", async () => {
    const own = await start(await newDatabase(kind));
    await deploy7(own, { "both.dmn": giving({ x: 1, y: 1 }) });
    const files = { "x.dmn": giving({ x: 2 }), "z.dmn": giving({ z: 2 }) };
    const author = await own.as(["deploy"]);
    expect((await deploy7(author, files)).body.message).toMatch(/permission activate/);
    await own.post("/v1/policy", { secondApprover: true });
    const waiting = await deploy7(own, { "both.dmn": giving({ x: 3, y: 3 }) });
    expect([waiting.status, waiting.body.message]).toEqual([
      403,
      expect.stringMatching(/version 2 of "both".*another key/),
    ]);
    const draft = await own.send("POST", "/engine-rest/decision-definition/x:2:both/evaluate");
    expect([await outputOf(own, "x"), await outputOf(own, "z"), draft.status]).toEqual([1, 404, 404]);
    expect((await deploy7(own, files)).status).toBe(200);
    expect([await outputOf(own, "x"), await outputOf(own, "y"), await outputOf(own, "z")]).toEqual([2, 1, 2]);
    await deploy7(author, { "both.dmn": giving({ x: 1, y: 1 }) });
    expect(await outputOf(own, "x")).toBe(2);
  });

  test("a waiting file takes decisions over only as its deployment could have", async () => {
    await deploy7(api, { "held.dmn": giving({ cap: 1, rest: 1 }) });
    await deploy7(await api.as(["deploy"]), { "taker.dmn": giving({ cap: 2 }) });
    const activate = async (client: Client) =>
      (await client.send("POST", "/v1/models/taker/activate", { version: 1 })).body.error?.code;
    expect(await activate(await api.as(["activate"], { models: ["taker"] }))).toBe("FORBIDDEN");
    await api.post("/v1/models/held/tests", { cases: [{ name: "one", inputs: {}, expect: { "The cap": 1 } }] });
    expect([await activate(api), await outputOf(api, "cap")]).toEqual(["TESTS_FAILED", 1]);
    await api.post("/v1/models/held/tests", { removeCases: ["one"] });
    expect([await activate(api), await outputOf(api, "cap")]).toEqual([undefined, 2]);
  });

  test("a scheduled version's decisions answer from its time on", async () => {
    await api.deploy("timed", giving({ before: 1 }));
    await api.deploy("timed", giving({ after: 2 }));
    await api.post("/v1/models/timed/activate", { version: 2, at: new Date(Date.now() + 1500).toISOString() });
    await expect.poll(() => outputOf(api, "after"), { timeout: 10_000 }).toBe(2);
    expect(await outputOf(api, "before")).toBe(404);
  });

  test("the OpenAPI document types each active model's route, and a chart", async () => {
    await api.deploy("prüfung", approval());
    const { paths, components } = await api.get("/v1/openapi.json");
    const path = "/v1/models/pr%C3%BCfung/evaluate";
    const { requestBody, responses } = paths[path].post;
    const schemaOf = ({ content }) => ({ ...content["application/json"].schema, components });
    const body = conforms(schemaOf(requestBody), { inputs: { "Credit Score": 720 }, trace: true });
    const answer = conforms(schemaOf(responses[200]), await api.post(path, body));
    expect(() => conforms(schemaOf(requestBody), { inputs: { "Credit Score": "high" } })).toThrow();
    expect(() => conforms(schemaOf(responses[200]), { ...answer, outputs: { Approval: 1 } })).toThrow();
    expect(Object.keys(components.schemas).join("")).toMatch(/^[\w.-]+$/);

    const chart = schemaOf(paths["/v1/charts"].post.responses[200]);
    const rows = [{ kind: "a", count: 1 }];
    for (const request of [{ rows, output: { svg: true } }, { rows: [] }])
      conforms(chart, await api.post("/v1/charts", request));
    expect(() => conforms(chart, { status: "ok" })).toThrow();
  });
});
