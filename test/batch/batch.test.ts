import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { readRecords, runBatch } from "../../src/batch/index.ts";
import { readSpreadsheet } from "../../src/formats/spreadsheet/index.ts";
import { loadModel, parseJson } from "../../src/index.ts";
import { loadModelFile } from "../../src/node.ts";
import { formatCsv } from "../../src/rows/csv/write.ts";
import { type TestSheet, workbook } from "../rows/sheets.ts";
import { hasShared, root, ruling, scratch, shared } from "../support.ts";

const shipping = join(root, "examples/shipping/shipping.csv");
const orders = join(root, "examples/shipping/orders.csv");

const literal = (inputs: Record<string, string>, feel: string) => ({
  vdj: "1.0",
  id: "m",
  item_definitions: [
    {
      name: "tPerson",
      components: [
        { name: "Age", type_ref: "number" },
        { name: "Born on", type_ref: "date" },
      ],
    },
    { name: "tTags", type_ref: "string", is_collection: true },
    { name: "tPeople", type_ref: "tPerson", is_collection: true },
  ],
  input_data: Object.entries(inputs).map(([name, type_ref]) => ({ name, variable: { name, type_ref } })),
  decisions: [{ name: "Out", required_inputs: Object.keys(inputs), logic: { kind: "literalExpression", text: feel } }],
});

async function batch(model: object, rows: string, options = {}) {
  const output = new PassThrough();
  const written = text(output);
  const summary = await runBatch(
    "evaluate" in model ? model : loadModel(model),
    Readable.from([Buffer.from(rows)]),
    output,
    {
      format: "jsonl",
      ...options,
    },
  );
  output.end();
  const lines = (await written).split("\n").filter(Boolean);
  const records = lines.map((line) => parseJson(line));
  return { ...summary, lines, records, answers: records.map(({ Out, error }) => error ?? Out) };
}

describe("declared types drive the conversion", () => {
  test.each([
    ["string", "01234", "01234"],
    ["string", " e\u0301 ", "é"],
    ["number", "01234", 1234],
    ["number", "1 234,5", 1234.5],
    ["number", "(12.50)", -12.5],
    ["number", "12-", -12],
    ["number", "−３", -3],
    ["number", "15%", 0.15],
    ["number", "$1,23,456.70", 123456.7],
    ["number", "1.5E+3", 1500],
    ["number", " ", null],
    ["boolean", "Yes", true],
    ["boolean", "0", false],
    ["date", "2026/3/4", "2026-03-04"],
    ["date", "20260304", "2026-03-04"],
    ["date", "Wednesday, March 4th, 2026", "2026-03-04"],
    ["date", "04-Mar-2026", "2026-03-04"],
    ["date", "2026-03-04 00:00:00", "2026-03-04"],
    ["time", "2:05 PM", "14:05:00"],
    ["date and time", "3/24/2026 12:30 am", "2026-03-24T00:30:00"],
    ["date and time", "2026-03-04 10:00:00+0100", "2026-03-04T10:00:00+01:00"],
    ["days and time duration", "36:30", "P1DT12H30M"],
    ["years and months duration", "18 months", "P1Y6M"],
    ["tTags", "a, b", ["a", "b"]],
    ["tPeople", '[{"age": "31", "born_on": "4 Mar 1995"}]', [{ Age: 31, "Born on": "1995-03-04" }]],
    ["Any", "007", "007"],
    ["Any", "7.5", 7.5],
    ["Any", "TRUE", true],
    ["Any", "[1, 2]", [1, 2]],
  ])("%s: %j is %j", async (type, cell, value) => {
    expect((await batch(literal({ X: type }, "X"), `id\tX\n1\t${cell}`)).answers).toEqual([value]);
  });

  test.each([
    ["number", "about 5", "is not a number"],
    ["number", "NaN", "is not a number"],
    ["number", "1,2,3", "is not a number"],
    ["string", "#N/A", "spreadsheet error"],
    ["boolean", "maybe", "is not a boolean"],
    ["date", "2026-02-30", "is not a date"],
    ["date", "2026-03-04 10:30", "is not a date"],
    ["date", "46085", "serial number"],
    ["date", "03/04/2026", "--date-order"],
  ])("%s: %j is an error", async (type, cell, message) => {
    expect((await batch(literal({ X: type }, "X"), `id\tX\n1\t${cell}`)).records[0].error).toContain(message);
  });

  test("plain digits are read exactly", async () => {
    const digits = fc.stringMatching(/^-?[1-9]\d{0,17}\.\d{0,14}[1-9]$/);
    const numbers = fc.sample(digits, { seed: 2, numRuns: 3000 });
    const { answers } = await batch(literal({ X: "number" }, "string(X)"), `X\n${numbers.join("\n")}`);
    expect(answers).toEqual(numbers);
  });

  test.skipIf(!hasShared).each([
    ["dmn-scala/decisiontable/holidays_collect_sum.dmn", "AGE,Years of service\n58,31", 30],
    ["kogito-runtimes/HospitalStatus.dmn", "Hospital\nNational", expect.any(String)],
  ])("%s takes plain CSV", async (path, rows, answer) => {
    const { records, failed } = await batch(await loadModelFile(shared("real-models", path)), rows);
    expect([failed, Object.values(records[0]).at(-1)]).toEqual([0, answer]);
  });

  test("an untyped input is read as its table tests it", async () => {
    const rules = [{ when: ['"80331"'], then: ["true"] }];
    const logic = { kind: "decisionTable", inputs: [{ expression: "home.zip" }], outputs: [{}], rules };
    expect(
      (await batch({ vdj: "1.0", id: "m", decisions: [{ name: "Out", logic }] }, "Home.ZIP\n80331")).answers,
    ).toEqual([true]);
    expect((await batch(literal({ X: "Any" }, "X"), "X\n5", { types: { X: "string" } })).answers).toEqual(["5"]);
  });
});

describe("columns match inputs", () => {
  const model = literal({ Applicant: "tPerson", "Loan amount": "number" }, "Applicant.Age + Loan amount");
  test.each([
    ["Applicant.Age,Loan amount\n30,5", {}],
    ["LOAN_AMOUNT,other,applicant . age \n5,x,30", {}],
    ["applicant_age,loanAmount\n30,5", {}],
    ["Report\nMade by,me\n\nApplicant.Age,Loan amount\n30,5", {}],
    ["years,Loan amount\n30,5", { columns: { "Applicant.Age": "Years" } }],
    ["Applicant.Age\n30", { inputs: { "Loan amount": 5 } }],
    ['{"applicant":{"age":"30"},"loan amount":5}', {}],
    ['[{"Applicant.Age":30,"Loan amount":5}]', {}],
  ])("%j", async (rows, options) => {
    expect((await batch(model, rows, options)).answers).toEqual([35]);
  });

  test.each([
    ["Applicant.Age,Loan amuont\n30,5", "missing-column", '"Loan amount=Loan amuont"'],
    ["Age,Loan amount\n30,5", "missing-column", '"Applicant.Age=Age"'],
    ["Applicant.Born on,Loan amount\n,5", "missing-column", '{"Applicant":{"Age":null}}'],
    ['{"Applicant":{"Age":1},"Loan amuont":5}', "missing-column", "Loan amuont"],
    ["Applicant.Age,loan amount,LOAN AMOUNT\n1,2,3", "duplicate-column", "rename"],
  ])("%j is refused", async (rows, code, hint) => {
    await expect(batch(model, rows)).rejects.toMatchObject({ code, hint: expect.stringContaining(hint) });
  });

  test("any name is an ordinary name", async () => {
    const odd = literal({ ["__proto__"]: "number", constructor: "number" }, "__proto__ + constructor");
    expect((await batch(odd, "__proto__,constructor,Out,error\n1,2,x,y")).lines).toEqual([
      '{"__proto__":1,"constructor":2,"Out":"x","error":"y","Out (2)":3}',
    ]);
  });
});

test("a bad row gets its error, the rest go on, and the summary counts them", async () => {
  const { answers, ...summary } = await batch(
    literal({ X: "number" }, "10 / X"),
    "X,Y\n2,a\nx,b\n0,c\n1,d,e\n\ny,f\n5,g",
  );
  expect(answers).toEqual([
    5,
    'column "X": "x" is not a number',
    expect.stringContaining("division by zero"),
    "the row has 3 cells, and the header has 2; left over: e",
    'column "X": "y" is not a number',
    2,
  ]);
  expect(summary).toMatchObject({
    rows: 6,
    failed: 4,
    diagnostics: [
      { code: "invalid-cell", count: 2, location: { line: 3, column: "X" } },
      {
        code: "division-by-zero",
        count: 1,
        message: expect.stringContaining("(for line 4)"),
        location: { decision: "Out" },
      },
      { code: "invalid-row", count: 1, location: { line: 5 } },
    ],
  });
});

test("text that a table tests for in another letter case is reported, or on request taken for it", async () => {
  const model = await readSpreadsheet("Tier,Out\ngold,1\n,0");
  const rows = "Tier\ngold\nGOLD\ntin\nGold.";
  expect(await batch(model, rows)).toMatchObject({
    answers: [1, 0, 0, 0],
    diagnostics: [{ code: "near-miss", count: 2 }],
  });
  expect(await batch(model, rows, { ignoreCase: true })).toMatchObject({ answers: [1, 1, 0, 1], diagnostics: [] });
});

test("a code that has lost its zero is a near miss", async () => {
  const model = loadModel(await readSpreadsheet("Zip,Out\n01067,1\n10115,2\n-,9"));
  const rows = "Zip\n1067\n10115.0\n10670";
  expect(await batch(model, rows)).toMatchObject({
    answers: [9, 9, 9],
    diagnostics: [{ code: "near-miss", count: 2 }],
  });
  expect(await batch(model, rows, { ignoreCase: true })).toMatchObject({ answers: [1, 2, 9], diagnostics: [] });
});

test("a date far down a file settles those above it", async () => {
  const folder = scratch({ "in.csv": `X\n${"03/04/2026\n".repeat(30_000)}24/04/2026\n` });
  const summary = await runBatch(
    loadModel(literal({ X: "date" }, "X")),
    join(folder, "in.csv"),
    join(folder, "out.csv"),
  );
  expect(summary).toMatchObject({ rows: 30_001, failed: 0 });
  expect(readFileSync(join(folder, "out.csv"), "utf8")).toMatch(/^X,Out,error\n03\/04\/2026,2026-04-03,\n/);
});

test("a decimal comma far down a file settles the numbers above it", async () => {
  const folder = scratch({ "in.tsv": `Id\tX\n${"1\t1.234\n".repeat(30_000)}2\t12,5\n` });
  await runBatch(loadModel(literal({ X: "number" }, "X")), join(folder, "in.tsv"), join(folder, "out.tsv"));
  expect(readFileSync(join(folder, "out.tsv"), "utf8")).toMatch(/^Id\tX\tOut\terror\n1\t1.234\t1234\t\n/);
});

test.each([
  ["1,2", {}, expect.stringContaining("could be one number or several")],
  ["100,200", {}, expect.stringContaining("could be one number or several")],
  ["1,2", { decimal: "," }, 1.2],
  ["1, 2", {}, 3],
  ["1,5; 2", {}, 3.5],
])("a list of numbers %j with %j adds up to %j", async (cell, options, sum) => {
  const model = literal({ X: "tSums" }, "sum(X)");
  model.item_definitions.push({ name: "tSums", type_ref: "number", is_collection: true });
  expect((await batch(model, `Id,X\n1,"${cell}"`, options)).answers).toEqual([sum]);
});

test("a key far down a JSON file is read, and copied", async () => {
  const folder = scratch({ "in.jsonl": `${'{"X":1}\n'.repeat(30_000)}{"Y":2,"X":1}\n` });
  const model = loadModel(literal({ X: "number", Y: "number" }, "if Y = null then X else X + Y"));
  await runBatch(model, join(folder, "in.jsonl"), join(folder, "out.csv"));
  expect(readFileSync(join(folder, "out.csv"), "utf8")).toMatch(/^X,Y,Out,error\n1,,1,\n.*\n1,2,3,\n$/s);
});

test("a key that a record leaves out fails that record, unless the model tests it for null", async () => {
  const model = literal({ X: "number", Y: "number" }, "if Y = null then X else X + Y");
  expect(await batch(model, '{"X":1,"Y":2}\n{"X":1}\n{"X":1,"Y":null}\n')).toMatchObject({
    answers: [3, 1, 1],
    diagnostics: [],
  });
  const sum = literal({ X: "number", Y: "number" }, "X + Y");
  expect(await batch(sum, '{"X":1,"Y":2}\n{"X":1}\n')).toMatchObject({
    answers: [3, expect.stringContaining('"Y" was not given')],
    failed: 1,
  });
});

test("from JSON to JSON, a record keeps its text", async () => {
  const { lines } = await batch(literal({ X: "number" }, "X"), '[{"b": 1.50, "2": -0,\r\n  "X": 1e2}, {\n}, 3]');
  expect(lines).toEqual([
    '{"b": 1.50, "2": -0,"X": 1e2,"Out":100}',
    expect.stringMatching(/^{"Out":null,"error":".*was not given/),
    '{"Out":null,"error":"this is not a JSON object: 3"}',
  ]);
});

test("every record has its answer under one key, whatever keys come late", async () => {
  const folder = scratch({ "in.jsonl": `${'{"X":1}\n'.repeat(30_000)}{"X":2,"Out":"old"}\n` });
  await runBatch(loadModel(literal({ X: "number" }, "X")), join(folder, "in.jsonl"), join(folder, "out.jsonl"));
  expect(readFileSync(join(folder, "out.jsonl"), "utf8").slice(-50)).toContain(
    '{"X":1,"Out":1}\n{"X":2,"Out (2)":"old","Out":2}\n',
  );
});

describe("rows in a workbook", () => {
  const model = loadModel(literal({ Region: "string" }, "Region"));
  async function run(sheet: TestSheet, out = "out.csv") {
    const folder = scratch({ "in.xlsx": await workbook({ Data: sheet }) });
    const { diagnostics } = await runBatch(model, join(folder, "in.xlsx"), join(folder, out));
    return { diagnostics, text: readFileSync(join(folder, out), "utf8") };
  }

  test("a merged cell counts for each row that it covers", async () => {
    const rows = [["Report"], ["Region", "Id"], ["north", 1], [undefined, 2], [undefined, 3]];
    expect((await run({ rows, merged: ["A1:B1", "A3:A4"] })).text).toBe(
      "Region,Id,Out,error\nnorth,1,north,\nnorth,2,north,\n,3,,\n",
    );
  });

  test("cells that get no column are reported", async () => {
    const rows = [["Region"], ...Array(30_000).fill(["north"]), ["south", "call back"]];
    expect((await run({ rows })).diagnostics).toMatchObject([{ code: "missing-column", location: { row: 30_002 } }]);
  });

  test("the output may not replace them, with their other sheets and formulas", async () => {
    await expect(run({ rows: [["Region"], ["north"]] }, "in.xlsx")).rejects.toMatchObject({ code: "usage" });
  });
});

test("rows in another encoding come back as UTF-8 that a spreadsheet knows", async () => {
  const folder = scratch({ "in.csv": Buffer.from("X\nfrüh\n", "latin1") });
  const model = loadModel(literal({ X: "string" }, "X"));
  await runBatch(model, join(folder, "in.csv"), join(folder, "out.csv"), { encoding: "windows-1252" });
  expect(readFileSync(join(folder, "out.csv"), "utf8")).toBe("\ufeffX,Out,error\nfrüh,früh,\n");
});

test("from CSV to CSV, every cell is copied and none becomes a formula", async () => {
  const cell = fc.string({ unit: fc.constantFrom(...'a1,=-+@\t\n" '), maxLength: 4 });
  const rows = fc.sample(fc.tuple(cell, cell), { seed: 5, numRuns: 20_000 }).map(([a, b], id) => [a, `${id}`, b]);
  const typed = (text: string) => (/[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const lines = rows.map((row, id) => row.map(typed).join(",") + ["\n", "\r\n", "\n\n"][id % 3]);
  const folder = scratch({ "in.csv": `A,X,B\n${lines.join("")}` });
  await runBatch(loadModel(literal({ X: "number" }, "X")), join(folder, "in.csv"), join(folder, "out.csv"));
  const expected = formatCsv([["A", "X", "B", "Out", "error"], ...rows.map((row) => [...row, row[1], ""])], {
    separator: ",",
  });
  expect(readFileSync(join(folder, "out.csv"), "utf8").split("\n")).toEqual(expected.split("\n"));
});

test("every row sees the same time", async () => {
  let days = 0;
  const { answers } = await batch(literal({ X: "number" }, "today()"), "X\n1\n2", {
    clock: () => new Date(864e5 * days++),
  });
  expect(answers).toEqual(["1970-01-01", "1970-01-01"]);
});

describe("the command", () => {
  const prices = [4.9, 0, 15.9, 14.85, 22.28, 0, 53.75, null, 46.3, 28.46];

  test.each(["csv", "tsv", "xlsx", "jsonl", "json"])("writes %s, and reads it again", async (format) => {
    const [first, second] = [join(scratch(), `first.${format}`), join(scratch(), "second.jsonl")];
    expect(JSON.parse(ruling(["batch", shipping, orders, "--out", first, "--json"]).stdout)).toEqual({
      rows: 10,
      failed: 0,
      diagnostics: [],
    });
    const { records } = await readRecords(first, { infer: true });
    expect(records.map((record) => (record.Shipping ? record.Shipping.Price : record["Shipping.Price"]))).toEqual(
      prices,
    );
    expect(records[0].Postcode).toBe("01067");
    await runBatch(shipping, first, second);
    expect((await readRecords(second)).records.map((each) => (each["Shipping (2)"] ?? each.Shipping).Price)).toEqual(
      prices,
    );
  });

  test("answers a spreadsheet in its own format", () => {
    const input = "\ufeffCountry;Service;Weight;Order value\r\nDE;express;3,3;1.049,00\r\nDE;express;schwer;1\r\n";
    const { status, stdout, stderr } = ruling(["batch", shipping, "-"], { input });
    expect(stdout).toContain(
      "\ufeffCountry;Service;Weight;Order value;Shipping.Price;Shipping.Days;error\r\nDE;express;3,3;1.049,00;14,85;1;\r\n",
    );
    expect(stderr).toContain("2 rows, 1 failed");
    expect(status).toBe(1);
  });

  const many = Array.from(
    { length: 40_000 },
    (_, id) => `${id},DE,express,${id % 997 === 0 ? "x" : id % 31},"a\n${id}",1\n`,
  );
  const header = "Id,Country,Service,Weight,Note,Order value\n";

  test("worker threads give what one thread gives", () => {
    const cwd = scratch({ "in.csv": header + many.join("") });
    const [one, three] = ["1", "3"].map((threads) => ({
      summary: JSON.parse(
        ruling(["batch", shipping, "in.csv", "-o", "out.csv", "--json", "--threads", threads], { cwd }).stdout,
      ),
      rows: readFileSync(join(cwd, "out.csv"), "utf8"),
    }));
    expect(one.summary).toMatchObject({ rows: 40_000, failed: 41 });
    expect(three.summary).toEqual(one.summary);
    expect(three.rows === one.rows).toBe(true);
  });

  test("a file that fails late leaves the old output", () => {
    const cwd = scratch({ "in.csv": Buffer.from(`${header}${many.join("")}\xff`, "latin1"), "out.csv": "old" });
    expect(ruling(["batch", shipping, "in.csv", "--out", "out.csv"], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("--encoding"),
    });
    expect(readFileSync(join(cwd, "out.csv"), "utf8")).toBe("old");
  });

  test.skipIf(process.platform === "win32")(
    "an interrupted run leaves the old output, and nothing beside it",
    async () => {
      const cwd = scratch({ "out.csv": "old" });
      const child = spawn(
        process.execPath,
        [join(root, "dist/ruling.cjs"), "batch", shipping, "-", "--out", "out.csv"],
        {
          cwd,
        },
      );
      child.stdin.on("error", () => {}).write(header + many.join(""));
      await vi.waitUntil(() => readdirSync(cwd).length > 1, { timeout: 20_000 });
      child.kill("SIGINT");
      await once(child, "exit");
      expect(readdirSync(cwd).map((name) => readFileSync(join(cwd, name), "utf8"))).toEqual(["old"]);
    },
  );

  test.skipIf(process.platform === "win32")("a write that fails leaves the old output, and says why", () => {
    const cwd = scratch({ "in.csv": header + many.join(""), "out.csv": "old" });
    const command = [process.execPath, join(root, "dist/ruling.cjs"), "batch", shipping, "in.csv", "--out", "out.csv"];
    const { status, stderr } = spawnSync("sh", ["-c", 'ulimit -f 1000; exec "$@"', "sh", ...command], { cwd });
    expect([status, `${stderr}`]).toEqual([2, expect.stringContaining("file-error: cannot write out.csv: EFBIG")]);
    expect([readdirSync(cwd).length, readFileSync(join(cwd, "out.csv"), "utf8")]).toEqual([2, "old"]);
  });

  test("the output may not replace the model", () => {
    const cwd = scratch({ "model.csv": readFileSync(shipping) });
    expect(ruling(["batch", "model.csv", orders, "--out", "./model.csv"], { cwd }).status).toBe(2);
  });
});
