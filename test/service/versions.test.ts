import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { built, inDatabase, newDatabase, onEachDatabase, sharedService, start } from "./harness.ts";
import { approval, formula, importer, rates } from "./models.ts";

const score = { "Credit Score": 680 };

onEachDatabase((kind) => {
  const api = sharedService(kind);
  const answer = async (id: string, more = {}) => (await api.evaluate(id, score, more)).outputs.Approval;

  test("the first version goes live, later ones wait, and each is named by its content", async () => {
    const source = JSON.stringify(approval());
    const first = await api.send("PUT", "/v1/models/a", source);
    expect([first.status, first.body.number, first.body.active]).toEqual([201, 1, true]);
    expect(first.body.version).toBe(createHash("sha256").update(source).digest("hex"));
    const second = await api.deploy("a", approval(650));
    expect(second).toMatchObject({ number: 2, active: false });
    expect(await answer("a")).toBe("referred");
    for (const version of [2, "2", second.version, second.version.slice(0, 7)])
      expect(await answer("a", { version })).toBe("approved");

    const again = await api.send("PUT", "/v1/models/a", source);
    expect([again.status, again.body.number, again.body.created]).toEqual([200, 1, false]);
    expect((await api.send("GET", "/v1/models/a/versions/1/source")).text).toBe(source);
  });

  test("a key that may not activate leaves even a first version as a draft", async () => {
    expect((await (await api.as(["deploy"])).deploy("draft", approval())).active).toBe(false);
    const { status, body } = await api.send("POST", "/v1/models/draft/evaluate", { inputs: score });
    expect([status, body.error.code]).toEqual([409, "NO_ACTIVE_VERSION"]);
  });

  test("activations are recorded, and each rollback goes one further back", async () => {
    for (const threshold of [700, 650, 690]) await api.deploy("b", approval(threshold));
    const ops = await api.as(["activate"]);
    await ops.post("/v1/models/b/activate", { version: 2, note: "spring offer" });
    expect(await answer("b")).toBe("approved");
    await ops.post("/v1/models/b/activate", { version: 3 });
    expect((await ops.post("/v1/models/b/activate", { version: 3 })).changed).toBe(false);
    expect((await ops.post("/v1/models/b/rollback")).number).toBe(2);
    expect((await ops.post("/v1/models/b/rollback")).number).toBe(1);
    expect((await ops.send("POST", "/v1/models/b/rollback")).body.error.code).toBe("NOTHING_TO_ROLL_BACK");
    expect(await answer("b")).toBe("referred");

    const page = await api.get("/v1/models/b/activations?limit=3");
    const rest = await api.get(`/v1/models/b/activations?after=${page.nextCursor}`);
    expect([...page.activations, ...rest.activations].map(({ kind, number }) => `${kind} ${number}`)).toEqual([
      "rollback 1",
      "rollback 2",
      "activation 3",
      "activation 2",
      "activation 1",
    ]);
    expect(rest.activations[0]).toMatchObject({ note: "spring offer", by: { id: ops.id } });
    const { versions } = await api.get("/v1/models/b/versions");
    expect(versions.map(({ status }) => status)).toEqual(["retired", "retired", "active"]);
  });

  test("of people who save or activate at once, one wins and the others are told", async () => {
    const { version } = await api.deploy("c", approval());
    const saves = await Promise.all(
      [1, 2, 3, 4].map((n) => api.send("PUT", `/v1/models/c?expectedLatest=${version}`, approval(n))),
    );
    expect(saves.map(({ status }) => status).sort()).toEqual([201, 409, 409, 409]);
    expect((await api.send("PUT", "/v1/models/c?expectedLatest=none", approval(5))).body.error.code).toBe(
      "VERSION_CONFLICT",
    );
    await api.deploy("c", approval(6));
    const activations = await Promise.all(
      [2, 3].map((version) => api.send("POST", "/v1/models/c/activate", { version, expectedActive: 1 })),
    );
    expect(activations.map(({ status }) => status).sort()).toEqual([200, 409]);
  });

  test("a version's properties are proved or refuted on a worker, also against another version", async () => {
    await api.deploy("v", approval());
    await api.deploy("v", approval(650));
    const properties = ['old.Approval != "approved" or Approval = "approved"', "Approval = old.Approval"];
    const { body } = await api.send("POST", "/v1/models/v/versions/2/verify", { properties, against: 1 });
    expect(body.properties).toMatchObject([{ holds: true }, { holds: false, example: { "Credit Score": 650 } }]);
    const refused = await api.send("POST", "/v1/models/v/versions/2/verify", { properties: ["Aproval = 1"] });
    expect([refused.status, refused.body.error.message]).toEqual([400, expect.stringContaining("Aproval")]);
    for (const length of [1, 2]) {
      const asked = new URLSearchParams(properties.slice(0, length).map((each) => ["properties", each]));
      const answer = await api.get(`/best/queries/verify-model?model=v&version=2&against=1&timeout=9.5&${asked}`);
      expect(answer.properties.map(({ holds }) => holds)).toEqual([true, false].slice(0, length));
    }
  });

  test("a version is checked, compared with the active one, and described with an example that works", async () => {
    await api.deploy("d", approval());
    await api.deploy("d", approval(700, "< 400"));
    const { findings } = await api.get("/v1/models/d/versions/2/check");
    const { example } = findings.find(({ kind }) => kind === "gap");
    expect((await api.evaluate("d", example, { version: 2 })).outputs).toEqual({ Approval: null });
    expect(await api.get("/v1/models/d/diff?candidate=2")).toMatchObject({
      equivalent: false,
      changes: [{ before: "declined", after: null }],
    });
    expect((await api.get("/v1/models/d/diff?base=2&candidate=2")).equivalent).toBe(true);
    expect((await api.evaluate("d", (await api.get("/v1/models/d")).example)).diagnostics).toEqual([]);
  });

  test("a model with load errors is stored as a draft that cannot go live", async () => {
    const stored = await api.deploy("broken", formula("1 +"));
    expect(stored).toMatchObject({ active: false, errors: 1 });
    expect((await api.get("/v1/models/broken")).diagnostics).toEqual(stored.diagnostics);
    expect((await api.send("POST", "/v1/models/broken/activate", { version: 1 })).body.error.code).toBe(
      "VERSION_HAS_ERRORS",
    );
  });

  test.each([
    ["", /empty/],
    ["<a", /./],
    ["{", /JSON/],
    ["name,score\n", /holds no decision table/],
    ["a score", /neither DMN XML nor VDJ/],
  ])("%j is no model", async (source, message) => {
    const { status, body } = await api.send("PUT", "/v1/models/none", source);
    expect([status, body.error.code]).toEqual([400, "INVALID_MODEL"]);
    expect(body.error.message).toMatch(message);
    expect((await api.send("GET", "/v1/models/none")).status).toBe(404);
  });

  test("a file in another encoding is stored as UTF-8 that says so", async () => {
    const text = rates(1, "urn:encoded").replace("Rates", "Gebühren");
    const put = async (bytes: Buffer, charset: string) =>
      (await api.send("PUT", "/v1/models/encoded", bytes, { "content-type": `application/xml; charset=${charset}` }))
        .body;
    const latin = await put(Buffer.from(text.replace("UTF-8", "ISO-8859-1"), "latin1"), "iso-8859-1");
    const wide = await put(Buffer.from(`\uFEFF${text.replace("UTF-8", "UTF-16")}`, "utf16le"), "utf-16le");
    expect([latin.name, wide.version]).toEqual(["Gebühren", latin.version]);
    expect((await api.send("GET", "/v1/models/encoded/versions/1/source")).text).toBe(text);
  });

  test("an import is pinned when its importer is deployed", async () => {
    const fee = async () => (await api.evaluate("fees", {})).outputs.Fee;
    expect((await api.deploy("fees", importer)).diagnostics[0].code).toBe("missing-import");
    await api.deploy("rates", rates(0.1));
    expect((await api.deploy("fees", importer)).imports).toMatchObject([{ model: "rates", number: 1 }]);
    await api.post("/v1/models/fees/activate", { version: 2 });
    await api.deploy("rates", rates(0.2));
    await api.post("/v1/models/rates/activate", { version: 2 });
    expect(await fee()).toBe(10);
    expect((await api.get("/v1/models/fees/versions/2")).imports[0].source).toBe(rates(0.1));
    await api.post("/v1/models/fees/activate", { version: (await api.deploy("fees", importer)).version });
    expect(await fee()).toBe(20);

    const outsider = await api.as(["deploy"], { models: ["mine"] });
    expect((await outsider.deploy("mine", importer)).imports).toEqual([]);
    await api.deploy("rates-copy", rates(0.3));
    expect((await api.deploy("fees", importer)).diagnostics[0].code).toBe("import-conflict");
  });

  test.each(["__proto__", "constructor", "Prüfung_2.a"])("%s is an ordinary id", async (id) => {
    expect((await api.send("GET", `/v1/models/${id}`)).status).toBe(404);
    await api.deploy(id, approval());
    expect(await answer(id)).toBe("referred");
  });

  test("with a second approver, no key activates what it deployed", async () => {
    const strict = await start(await newDatabase(kind), { secondApprover: true });
    expect((await strict.deploy("a", approval())).active).toBe(false);
    expect((await strict.send("POST", "/v1/models/a/activate", { version: 1 })).status).toBe(403);
    expect((await (await strict.as(["activate"])).post("/v1/models/a/activate", { version: 1 })).changed).toBe(true);
  });

  test("a database from a newer release is refused, and left as it is", async () => {
    const database = await newDatabase(kind);
    await (await start(database)).server.close();
    await inDatabase(database, "insert into ruling.ruling_migrations values ('9999', '2099-01-01')");
    await inDatabase(database, "drop table ruling.handles");
    const state = () =>
      Promise.all(
        ["ruling_migrations", "counters"].map((table) => inDatabase(database, `select * from ruling.${table}`)),
      );
    const before = await state();
    await expect(built.createServer({ database })).rejects.toMatchObject({
      code: "database-mismatch",
      message: /newer release/,
    });
    expect(await state()).toEqual(before);
  });
});
