import { setTimeout as delay } from "node:timers/promises";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { inDatabase, newDatabase, onEachDatabase, sharedService, start } from "./harness.ts";
import { approval, formula, loop, triage } from "./models.ts";

onEachDatabase((kind) => {
  const agent = vi.fn(async ({ prompt }) => ({ value: !prompt.includes("dragon"), usage: { inputTokens: 9 } }));
  const api = sharedService(kind, { agent, limits: { steps: 60_000_000 } });

  test("an answer has the fixed shape, and is in the log with a rebuilt trace", async () => {
    const { version } = await api.deploy("approval", approval());
    const answer = await api.evaluate("approval", { "Credit Score": 720 }, { trace: true });
    expect(answer).toEqual({
      id: expect.any(String),
      version,
      outputs: { Approval: "approved" },
      diagnostics: [],
      trace: expect.any(Array),
    });
    await api.post("/v1/models/approval/activate", { version: (await api.deploy("approval", approval(800))).version });

    const logged = await api.get(`/v1/evaluations/${answer.id}`);
    expect(logged).toMatchObject({ ...answer, model: "approval", key: "admin", inputs: { "Credit Score": 720 } });
    expect(logged.explanation).toContain("rule 1: Credit Score >= 700");
    expect(await api.get(`/v1/evaluations/${answer.id}?trace=false`)).not.toHaveProperty("trace");
    expect(await api.get(`/v1/evaluations/${answer.id}/replay`)).toMatchObject({ same: true, differences: [] });
    expect(await api.get(`/v1/evaluations/${answer.id}/replay?version=2`)).toMatchObject({
      same: false,
      differences: [{ decision: "Approval", recorded: "approved", replayed: "referred" }],
    });
  });

  test("numbers keep every digit, in the answer, a batch, the log and its index", async () => {
    await api.deploy("exact", formula("x + 0.000000000000000000001"));
    const [input, output] = ["12345678901.23456789012", "12345678901.234567890120000000001"];
    const { text, body } = await api.send("POST", "/v1/models/exact/evaluate", `{"inputs":{"x":${input}}}`);
    expect(text).toContain(`{"Result":${output}}`);
    expect((await api.send("GET", `/v1/evaluations/${body.id}`)).text).toContain(
      `"inputs":{"x":${input}},"outputs":{"Result":${output}}`,
    );
    expect((await api.get(`/v1/evaluations?outcome=${output}0`)).evaluations).toHaveLength(1);
    const batch = await api.send(
      "POST",
      "/v1/models/exact/batch",
      `{"inputs":[${Array(2001).fill(`{"x":${input}}`)}]}`,
    );
    expect(batch.text.split(`{"Result":${output}}`)).toHaveLength(2002);
  });

  test("any JSON comes back from the log as it went in", async () => {
    await api.deploy("echo", formula("x"));
    const odd = [
      '"a\\u0000b\\ud800"',
      '{"__proto__":{"a":1},"constructor":2}',
      '{"$number":"5"}',
      `"${"long ".repeat(2000)}"`,
      '{"__proto__":{"a":1},"b":0.12345678901234567890123}',
    ];
    const values = fc
      .sample(fc.jsonValue({ maxDepth: 3 }), { seed: 8, numRuns: 40 })
      .map((value) => JSON.stringify(value));
    for (const json of [...odd, ...values]) {
      const { body } = await api.send("POST", "/v1/models/echo/evaluate", `{"inputs":{"x":${json}}}`);
      expect((await api.send("GET", `/v1/evaluations/${body.id}?trace=false`)).text).toContain(
        `"inputs":{"x":${json}}`,
      );
    }
  });

  test("the clock and random numbers replay as they were", async () => {
    await api.send("PUT", "/v1/models/chance?dialect=camunda", formula("[now(), random number()]"));
    const { id, outputs } = await api.evaluate("chance", { x: 1 });
    await delay(5);
    expect(outputs.Result[1]).toBeTypeOf("number");
    expect(await api.get(`/v1/evaluations/${id}/replay`)).toMatchObject({ same: true, outputs });
  });

  test("searches by model, time and outcome agree with a plain filter, page by page", async () => {
    const all: { id: string; model: string; size: string; even: boolean; time?: string }[] = [];
    for (const model of ["left", "right"])
      await api.deploy(model, formula('{ size: if x > 20 then "Large" else "Small", even: even(x) }'));
    await api.deploy("filler", formula("x"));
    for (let x = 0; x < 36; x++) {
      const model = x % 3 ? "left" : "right";
      // So many records send those before them into the index, while the later ones still wait for it.
      if (x === 18)
        await api.post("/v1/models/filler/batch", {
          inputs: Array(300).fill({ x: Array.from({ length: 30 }, (_, n) => n) }),
        });
      const { id, outputs } = await api.evaluate(model, { x });
      all.unshift({ id, model, ...outputs.Result, time: (await api.get(`/v1/evaluations/${id}?trace=false`)).time });
    }
    const reader = await api.as(["read-log"], { models: ["left", "right"] });
    const times = fc.constantFrom(...all.map(({ time }) => time!));
    const search = fc.record(
      {
        model: fc.constantFrom("left", "right"),
        outcome: fc.constantFrom("large", "SMALL", "true", "none"),
        from: times,
        to: times,
        limit: fc.integer({ min: 3, max: 9 }),
      },
      { requiredKeys: ["limit"] },
    );
    await fc.assert(
      fc.asyncProperty(search, fc.boolean(), async (query, isScoped) => {
        const { model, outcome, from = "0", to = "9" } = query;
        const found: string[] = [];
        for (let after: string | undefined = ""; after !== undefined; ) {
          const page = await (isScoped ? reader : api).get(
            `/v1/evaluations?${new URLSearchParams({ ...query, ...(after && { after }) } as never)}`,
          );
          found.push(
            ...page.evaluations.filter((each) => isScoped || /left|right/.test(each.model)).map(({ id }) => id),
          );
          after = page.evaluations.at(-1)?.id < all.at(-1)!.id ? undefined : page.nextCursor;
        }
        const hasOutcome = (each) =>
          !outcome || [each.size.toLowerCase(), String(each.even)].includes(outcome.toLowerCase());
        const wanted = all.filter(
          (each) => (model ?? each.model) === each.model && each.time! >= from && each.time! <= to && hasOutcome(each),
        );
        expect(found).toEqual(wanted.map(({ id }) => id));
      }),
      { seed: 8, numRuns: 40 },
    );
    const count = async (decision: string) =>
      (await reader.get(`/v1/evaluations?outcome=true&decision=${decision}`)).evaluations.length;
    expect([await count("Result"), await count("Result.even"), await count("Result.size")]).toEqual([18, 18, 0]);
  });

  test.each([3, 4500])("a batch of %i keeps its order, and a bad row fails alone", async (length) => {
    const model = `batch${length}`;
    await api.deploy(model, formula("x * 2"));
    const inputs = Array.from({ length }, (_, x) => ({ x: x === 1 ? "one" : x }));
    const { results, failed } = await api.post(`/v1/models/${model}/batch`, { inputs });
    expect(results.map(({ outputs }) => outputs.Result)).toEqual(inputs.map((_, x) => (x === 1 ? null : 2 * x)));
    expect(failed).toBe(1);
    expect(
      await inDatabase(
        api.database,
        `select cast(count(*) as integer) n from ruling.evaluations where model = '${model}'`,
      ),
    ).toEqual([{ n: length }]);
  });

  test("a job can be followed in place of waited for", async () => {
    await api.deploy("later", formula("x"));
    const accepted = await api.send(
      "POST",
      "/v1/models/later/batch",
      { inputs: Array(4001).fill({ x: 1 }) },
      { prefer: "respond-async" },
    );
    expect(accepted.status).toBe(202);
    const path = accepted.headers.get("location")!;
    await expect
      .poll(() => api.get(path), { timeout: 20_000 })
      .toMatchObject({ status: "succeeded", parts: 3, partsDone: 3 });
    expect((await (await api.as(["evaluate"])).send("GET", path)).status).toBe(404);
  });

  test("an agent's answers are recorded, and a replay asks nothing", async () => {
    await api.deploy("triage", triage());
    agent.mockClear();
    const inputs = [
      { Amount: 10, Story: "late" },
      { Amount: 90, Story: "a dragon ate it" },
      { Amount: 90, Story: "it broke" },
    ];
    const { results } = await api.post("/v1/models/triage/batch", { inputs });
    expect(results.map(({ outputs }) => outputs.Refund)).toEqual(["pay", "review", "pay"]);
    const logged = await api.get(`/v1/evaluations/${results[1].id}`);
    expect(logged.record.questions).toMatchObject([
      { prompt: "Is this plausible? a dragon ate it", attempts: [{ answer: false }] },
    ]);
    expect(logged.trace.at(-1).result).toBe("review");
    expect(agent).toHaveBeenCalledTimes(2);
    const { request } = await api.post("/v1/models/triage/chart", { view: "agents", interval: "day" });
    expect(request.rows).toMatchObject([
      { Call: "made", Calls: 2 },
      { Call: "avoided", Calls: 1 },
    ]);
  });

  test("a backtest counts the answers that would change, on the recorded agent answers", async () => {
    for (const free of [50, 100, 5]) await api.deploy("refunds", triage(free));
    const stories = ["late", "a dragon ate it"];
    await api.post("/v1/models/refunds/batch", {
      inputs: [10, 90, 200].flatMap((Amount) => stories.map((Story) => ({ Amount, Story }))),
    });
    agent.mockClear();
    const generous = await api.post("/v1/models/refunds/backtest", { version: 2 });
    expect(generous).toMatchObject({
      compared: 6,
      changed: 1,
      samples: [{ inputs: { Amount: 90, Story: stories[1] }, before: { Refund: "review" }, after: { Refund: "pay" } }],
    });
    expect((await api.post("/v1/charts", generous.sankey)).status).toBe("ok");
    expect(await api.post("/v1/models/refunds/backtest", { version: 3 })).toMatchObject({
      compared: 4,
      changed: 0,
      unanswered: 2,
    });
    expect(await api.post("/v1/models/refunds/backtest", { version: 1, limit: 5 })).toMatchObject({
      compared: 5,
      more: true,
    });
    expect(await api.post("/v1/models/refunds/backtest", { version: 1, to: "2020-01-01" })).toMatchObject({
      compared: 0,
      sankey: null,
    });
    expect(agent).not.toHaveBeenCalled();
    expect((await api.get("/v1/evaluations?model=refunds")).evaluations).toHaveLength(6);
  });

  test("heavy work gets its full answer, and pays for no question twice", async () => {
    await api.deploy("heavy", loop);
    const { outputs, diagnostics } = await api.evaluate("heavy", { x: 2000 });
    expect([outputs.Result, diagnostics]).toEqual([((2000 * 2001) / 2) * 5050, []]);
    await api.deploy("heavy-triage", triage(50, "sum(for i in 1..Amount return i)"));
    agent.mockClear();
    expect((await api.evaluate("heavy-triage", { Amount: 200_000, Story: "it broke" })).outputs).toEqual({
      Refund: "pay",
    });
    expect(agent).toHaveBeenCalledTimes(1);
  });

  test("a runaway model fails alone", async () => {
    await api.deploy("runaway", loop);
    await api.deploy("calm", approval());
    let running = 12;
    const runaways = Array.from({ length: running }, () =>
      api.evaluate("runaway", { x: 1e9 }).finally(() => running--),
    );
    await delay(20);
    for (let call = 0; call < 2; call++) await api.evaluate("calm", { "Credit Score": 1 });
    expect(running).toBeGreaterThan(0);
    for (const { outputs, diagnostics } of await Promise.all(runaways))
      expect([outputs.Result, diagnostics[0].code]).toEqual([null, "limit-exceeded"]);
  });

  test("the log is drawn as outcomes, a timeline and rule hits", async () => {
    await api.deploy("drawn", approval());
    expect(await api.post("/v1/models/drawn/chart")).toEqual({ evaluations: 0, request: null });
    await api.post("/v1/models/drawn/batch", {
      inputs: Array.from({ length: 2500 }, (_, n) => ({ "Credit Score": n % 5 ? 750 : 600 })),
    });
    const outcomes = await api.post("/v1/models/drawn/chart");
    expect(outcomes.request.rows).toEqual([
      { Outcome: "approved", Evaluations: 2000 },
      { Outcome: "referred", Evaluations: 500 },
    ]);
    expect(outcomes.chart.svg).toContain("approved");
    expect((await api.get(`/v1/charts/references/${outcomes.chart.svgRef}`)).value).toBe(outcomes.chart.svg);
    const rules = await api.post("/v1/models/drawn/chart", { view: "rules" });
    expect(rules.request.rows.map(({ Hits }) => Hits)).toEqual([2000, 500, 0]);
    const timeline = await api.post("/v1/models/drawn/chart", { view: "timeline", limit: 2100 });
    expect(timeline).toMatchObject({ evaluations: 2100, since: expect.any(String), chart: { status: "ok" } });
    const png = await api.send("POST", "/v1/models/drawn/chart", {}, { accept: "image/png" });
    expect(png.bytes.subarray(1, 4).toString()).toBe("PNG");
  });

  test("a decision that is null is not counted as failed for an error in another", async () => {
    const model = formula("if x > 0 then null else 1 / x");
    model.decisions.push({ ...formula("1 / (x - 1)").decisions[0], name: "Other" });
    await api.deploy("apart", model);
    await api.post("/v1/models/apart/batch", { inputs: [{ x: 0 }, { x: 1 }, { x: 1 }, { x: 2 }] });
    const { failed, request } = await api.post("/v1/models/apart/chart", { decision: "Result" });
    expect([failed, request.rows.map(({ Evaluations }) => Evaluations)]).toEqual([1, [3]]);
  });

  test("a table is drawn as the command draws it, without its row of totals", async () => {
    const table = "Region,Sales\nNorth,10\nSouth,20\nTotal,30";
    const { rows, notes, chart } = await api.post("/v1/charts/table", { table, x: "region" });
    expect([rows, notes, chart.status]).toEqual([2, [expect.stringContaining("totals")], "ok"]);
    expect((await api.post("/v1/charts/table", { table, y: "Nothing" })).chart.status).toBe("error");
  });

  test("redacted inputs reach no row of the database, and the answer can still be explained", async () => {
    const own = await start(await newDatabase(kind), { agent, redact: ["Story"] });
    await own.deploy("triage", triage());
    const { id, outputs } = await own.evaluate("triage", { Amount: 90, Story: "a dragon ate it" });
    expect(outputs).toEqual({ Refund: "review" });
    const logged = await own.get(`/v1/evaluations/${id}`);
    expect(logged).toMatchObject({ redacted: ["Story"], inputs: { Amount: 90, Story: "[redacted]" } });
    expect(logged.explanation).toContain('Refund = "review"');
    const reading = {
      ...triage(),
      decisions: [{ ...formula('Story = "x"').decisions[0], required_inputs: ["Story"] }],
    };
    for (const draft of [triage(100), reading]) await own.deploy("triage", draft);
    expect(await own.post("/v1/models/triage/backtest", { version: 2 })).toMatchObject({ changed: 1, redacted: 0 });
    expect(await own.post("/v1/models/triage/backtest", { version: 3 })).toMatchObject({ compared: 0, redacted: 1 });
    const sent = await own.command("EvaluateDecision", {
      model: "triage",
      inputs: { Amount: 90, Story: "a dragon" },
      trace: true,
    });
    await expect
      .poll(async () => (await own.get(`/best/queries/get-result?id=${sent.body.id}`)).status, { timeout: 20_000 })
      .toBe("succeeded");
    for (const table of ["evaluations", "postings", "commands", "events", "jobs", "parts"])
      expect(JSON.stringify(await inDatabase(own.database, `select * from ruling.${table}`))).not.toContain("dragon");
  });

  test("nothing is deleted by default; with retention, only what is older goes", async () => {
    const database = await newDatabase(kind);
    const first = await start(database);
    await first.deploy("a", approval());
    const count = async (table: string) =>
      (await inDatabase(database, `select cast(count(*) as integer) n from ruling.${table}`))[0].n;
    const now = vi.spyOn(Date, "now").mockReturnValue(Date.now() - 400 * 86_400_000);
    // Batches this small are evaluated on the main thread, whose clock is the false one.
    for (let batch = 0; batch < 110; batch++)
      await first.post("/v1/models/a/batch", { inputs: Array(100).fill({ "Credit Score": 1 }) });
    await first.command("EvaluateDecision", { model: "a", inputs: {} });
    await first.command("DeployModel", { model: "a", source: JSON.stringify(approval(1)) });
    now.mockRestore();
    const recent = await first.evaluate("a", { "Credit Score": 1 });
    await first.server.close();

    await (await start(database)).server.close();
    expect(await count("evaluations")).toBe(11_002);
    const pruned = await start(database, { retainDays: 365 });
    await expect.poll(() => count("commands"), { timeout: 20_000 }).toBe(1);
    expect([await count("evaluations"), await count("blocks"), await count("versions")]).toEqual([1, 1, 2]);
    expect((await pruned.get("/v1/evaluations?outcome=declined")).evaluations).toMatchObject([{ id: recent.id }]);
  });
});

test("today() follows the call's time zone or else the service's, also in a job and a replay", async () => {
  // These two zones are 25 hours apart, so they never share a date.
  const [east, west] = ["Pacific/Kiritimati", "Pacific/Pago_Pago"];
  const api = await start(":memory:", { timeZone: east });
  await api.deploy("a", formula("string(today())"));
  for (const [timeZone, expected] of [
    [undefined, east],
    [west, west],
  ]) {
    const { results } = await api.post("/v1/models/a/batch", { inputs: Array(2001).fill({}), timeZone });
    for (const { id, outputs } of [await api.evaluate("a", {}, { timeZone }), results[0]]) {
      const { record } = await api.get(`/v1/evaluations/${id}`);
      expect(outputs.Result).toBe(new Date(record.clock).toLocaleDateString("sv", { timeZone: expected }));
      expect((await api.get(`/v1/evaluations/${id}/replay`)).same).toBe(true);
    }
  }
  const { status, body } = await api.send("POST", "/v1/models/a/evaluate", { inputs: {}, timeZone: "Berlin" });
  expect([status, body.error.details]).toEqual([400, { field: "timeZone" }]);
  await expect(start(":memory:", { timeZone: "Berlin" })).rejects.toThrow("no time zone");
});
