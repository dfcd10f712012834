// Each feature as the library, the command and the service offer it, with the part of its answer that all must agree on.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Writable } from "node:stream";
import {
  Backtest,
  checkModel,
  describeModel,
  diffModels,
  generateTests,
  jsonSchemas,
  whyNot,
} from "../../dist/analysis.js";
import { runBatch } from "../../dist/batch.js";
import { renderChart } from "../../dist/charts.js";
import { formatMarkdown, readModel, writeDmn, writeMarkdown, writeSpreadsheet } from "../../dist/formats.js";
import { evaluateFeel, loadModel, replay } from "../../dist/index.js";
import { loadModelFile } from "../../dist/node.js";
import { createRouter } from "../../dist/router.js";
import { verifyModel } from "../../dist/verify.js";
import { seeded } from "../measure.js";
import { generateTable } from "../tables/generate.js";
import { claims, claimsModel } from "./claims.js";

/**
 * `scale` is 1 for the usual size. `library` is timed whole. `command` is the arguments of a new process, or gives
 * them for each round. `service` prepares what it needs, and gives the operation and input that are then timed. Each of
 * the three may be absent.
 */
export async function featuresAt(scale, folder, call) {
  function file(name, content) {
    writeFileSync(join(folder, `${scale}-${name}`), content);
    return join(folder, `${scale}-${name}`);
  }
  let count = 0;
  /** The service remembers what it learnt of a version, so each round gets a text that it has not seen. */
  const unseen = (stages, edited) => claimsModel(stages, { edited, description: `${scale}.${count++}` });
  async function deployed(stages, ...edits) {
    const model = `m${scale}-${count}`;
    for (const edited of edits) await call("deploy-model", { model, source: unseen(stages, edited) });
    return model;
  }

  const stages = 5 * scale;
  const [source, edited] = [claimsModel(stages), claimsModel(stages, { edited: true })];
  const [model, modelFile, editedFile] = [loadModel(source), file("old.vdj", source), file("new.vdj", edited)];
  const [inputs] = claims(1, 20 * scale);
  const evaluating = ["eval", modelFile, "--input", file("claim.json", JSON.stringify(inputs)), "--json"];
  const served = await deployed(stages, false);
  // A program that runs a model often has it as generated code.
  for (let call = 0; call < 5000; call++) model.evaluate(inputs);
  const { record } = await model.evaluateAsync(inputs, { record: true });
  const { id: decisionId } = await call("evaluate-decision", { model: served, inputs });

  // Many rows go through the usual model, so that only their number grows.
  const rows = claims(2000 * scale, 3);
  const rowsFile = file("claims.jsonl", rows.map((row) => JSON.stringify(row)).join("\n"));
  const usual = [false, true].map((edited) => claimsModel(5, { edited }));
  const usualFiles = usual.map((text, at) => file(`usual-${at}.vdj`, text));
  const [before, after] = usual.map((text) => loadModel(text));
  const [batched, logged] = [await deployed(5, false), await deployed(5, false, true)];
  await call("evaluate-batch", { model: logged, inputs: rows });
  const cases = rows.slice(0, 100 * scale).map((row) => ({ inputs: row, expect: before.evaluate(row).outputs }));

  const expression = "decimal(sum(claim.lines[price > 100].price) / count(claim.lines), 2)";
  const text = `${"Please open the folder with last month's claims. ".repeat(scale)}Then print the newest one.`;
  const router = createRouter();
  const random = seeded(scale);
  const chart = {
    chartType: "bar",
    rows: rows.map(({ claim }) => ({ product: claim.product, grade: claim.grade, paid: Math.floor(random() * 900) })),
    encodings: { x: "product", y: { field: "paid", aggregate: "sum" }, color: "grade" },
    output: { svg: true, includeA11y: true },
  };

  /** Reads a file and evaluates it once, or deploys it. Each call of `make` gives a source that the service has not seen. */
  async function reading(name, make, given) {
    const path = file(name, await make());
    const library = async () => (await loadModelFile(path)).evaluate(given);
    const expected = (await library()).outputs;
    async function service() {
      const content = await make();
      const source = typeof content === "string" ? content : Buffer.from(content).toString("base64");
      return ["deploy-model", { model: `f${scale}-${count}`, source }];
    }
    const command = ["eval", path, "--input", file(`${name}.json`, JSON.stringify(given)), "--json"];
    return { library, command, service, answer: ({ outputs = expected, diagnostics }) => [outputs, diagnostics] };
  }
  const offers = () => generateTable(300 * scale, "FIRST", 1000 + count++);
  const order = { region: "R1", tier: "gold", amount: 4200.5, age: 37, member: true };
  const untidy = writeMarkdown(readModel(source)).replace(/ +\|/g, " |");
  const properties = ["Factor1 >= 0.5", `Grade in ("A", "B", "C", "D")`, 'Grade != "D"'];

  /** A folder with a model that the service has not seen, and a test file for it. */
  function project() {
    const path = join(folder, `p${scale}-${count}`);
    const name = `claims${scale}-${count}`;
    mkdirSync(path);
    writeFileSync(join(path, `${name}.vdj`), unseen(stages));
    const tests = rows.slice(0, 20 * scale).map((row) => ({ inputs: row, expect: model.evaluate(row).outputs }));
    writeFileSync(join(path, `${name}.test.json`), JSON.stringify({ cases: tests }));
    return path;
  }

  return {
    "load, or deploy": {
      library: () => loadModel(source),
      service: async () => ["deploy-model", { model: `d${scale}-${count}`, source: unseen(stages) }],
      answer: ({ diagnostics }) => diagnostics,
    },
    "read DMN XML": await reading("claims.dmn", () => writeDmn(readModel(unseen(stages))), inputs),
    "read Markdown": await reading("claims.dmn.md", () => writeMarkdown(readModel(unseen(stages))), inputs),
    "read a workbook": await reading(
      "offers.xlsx",
      () => writeSpreadsheet(readModel(offers().vdj), { format: "xlsx" }),
      order,
    ),
    "read JDM": await reading("offers.jdm", () => JSON.stringify(offers().zen), order),
    evaluate: {
      library: () => model.evaluate(inputs),
      command: evaluating,
      service: async () => ["evaluate-decision", { model: served, inputs }],
      answer: ({ outputs }) => outputs,
    },
    explain: {
      library: () => model.evaluate(inputs, { trace: true }),
      command: [...evaluating, "--explain"],
      service: async () => ["evaluate-decision", { model: served, inputs, trace: true }],
      answer: ({ trace }) => trace.map(({ result }) => result),
    },
    "an expression": {
      library: () => evaluateFeel(expression, inputs),
      command: ["feel", expression, ...evaluating.slice(2)],
      service: async () => ["evaluate-expression", { expression, inputs }],
      answer: ({ value }) => value,
    },
    replay: {
      library: () => replay(model, record),
      command: ["replay", file("record.json", JSON.stringify(record)), "--model", modelFile, "--json"],
      service: async () => ["replay-decision", { decisionId }],
      answer: ({ outputs, differences }) => [outputs, differences],
    },
    convert: {
      library: () => writeDmn(readModel(source)),
      command: ["convert", modelFile, "-", "--format", "dmn"],
      answer: (xml) => loadModel(xml).evaluate(inputs).outputs,
    },
    fmt: {
      library: () => ({ changed: formatMarkdown(untidy) === untidy ? [] : ["the text"] }),
      command: () => ["fmt", file("untidy.dmn.md", untidy), "--json"],
      answer: ({ changed }) => changed.length,
    },
    init: {
      command: () => ["init", join(folder, `i${scale}-${count++}`), "--json"],
      answer: ({ written }) => written.length,
    },
    "describe in prose": {
      library: () => describeModel(source),
      command: ["describe", modelFile, "--json"],
      answer: ({ decisions }) => decisions.map(({ logic }) => logic),
    },
    "types, or describe": {
      library: () => jsonSchemas(source),
      command: ["types", modelFile, "--json"],
      service: async () => ["describe-model", { model: await deployed(stages, false) }],
      answer: ({ inputs, inputSchema = inputs }) => Object.keys(inputSchema.properties),
    },
    check: {
      library: () => checkModel(source),
      command: ["check", modelFile, "--json"],
      service: async () => ["check-model", { model: await deployed(stages, false), version: 1 }],
      answer: ({ findings, proved }) => [findings.length, proved],
    },
    diff: {
      library: () => diffModels(source, edited),
      command: ["diff", modelFile, editedFile, "--json"],
      service: async () => ["diff-versions", { model: await deployed(stages, false, true), candidate: 2 }],
      answer: ({ equivalent, changes }) => [equivalent, changes.length],
    },
    verify: {
      library: () => verifyModel(source, properties),
      command: ["verify", modelFile, ...properties.flatMap((each) => ["--property", each]), "--json"],
      service: async () => ["verify-model", { model: await deployed(stages, false), version: 1, properties }],
      answer: (result) => result.properties.map(({ holds }) => holds),
    },
    "why not": {
      library: () => ({ whyNot: whyNot(source, inputs, { decision: "Grade", value: "E" }) }),
      command: [...evaluating, "--why-not", "Grade=E"],
      answer: (result) => result.whyNot,
    },
    "generate tests": {
      library: () => generateTests(source),
      command: ["test", modelFile, "--generate", "--out", "-", "--json"],
      answer: ({ cases }) => cases.length,
    },
    test: {
      library: () => ({ passed: cases.filter((each) => before.evaluate(each.inputs).outputs.Grade).length }),
      command: ["test", file("claims.test.json", JSON.stringify({ model: usualFiles[0], cases })), "--json"],
      answer: ({ passed }) => passed,
    },
    batch: {
      library: () => runBatch(before, rowsFile, new Writable({ write: (_, __, done) => done() })),
      command: ["batch", usualFiles[0], rowsFile, "--out", join(folder, "answers.jsonl"), "--json"],
      service: async () => ["evaluate-batch", { model: batched, inputs: rows }],
      answer: ({ failed, results, rows = results.length }) => [rows, failed],
    },
    backtest: {
      library() {
        const backtest = new Backtest();
        for (const inputs of rows)
          backtest.add({ inputs, before: before.evaluate(inputs).outputs, after: after.evaluate(inputs).outputs });
        return backtest.result();
      },
      command: ["diff", ...usualFiles, "--rows", rowsFile, "--json"],
      service: async () => ["run-backtest", { model: logged, version: 2 }],
      answer: (result) => (result.backtest ?? result).changed,
    },
    "deploy with tests": {
      command: () => ["deploy", project(), "--activate", "--json"],
      answer: ({ models: [{ active, tests }] }) => (active && tests.passed) || undefined,
    },
    pull: {
      command: () => ["pull", served, "--out", join(folder, `o${scale}-${count++}`), "--json"],
      answer: ({ files }) => files.length,
    },
    "export the log": {
      command: ["log", "export", "--model", logged, "--out", join(folder, "log.jsonl"), "--json"],
      answer: ({ exported }) => (exported === rows.length ? exported : undefined),
    },
    "search the log": {
      command: ["log", "search", "--model", logged, "--outcome", "B", "--limit", `${50 * scale}`, "--json"],
      service: async () => ["list-decisions", { model: logged, outcome: "B", limit: 50 * scale }],
      answer: ({ evaluations }) => evaluations.map(({ id }) => id),
    },
    "chart the log": {
      service: async () => ["chart-outcomes", { model: logged, decision: "Grade" }],
      answer: ({ evaluations }) => evaluations,
    },
    chart: {
      library: () => renderChart(chart),
      command: ["chart", file("chart.json", JSON.stringify(chart)), "--json"],
      service: async () => ["render-chart", chart],
      answer: ({ a11y }) => a11y.narrative,
    },
    route: {
      library: () => router.route({ text }),
      command: ["route", text, "--json"],
      service: async () => ["route-request", { text }],
      answer: ({ route, risk }) => [route, risk],
    },
  };
}
