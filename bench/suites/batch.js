// `ruling batch`: CSV rows through a 1,000-rule table, beside the same job on Zen and beside only copying the rows.
import assert from "node:assert/strict";
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { readRecords, writeRows as writeRecords } from "../../dist/batch.js";
import { checked, printTable, quick, ratio, runNode, seeded } from "../measure.js";
import { column, list, report, show, span } from "../report.js";
import { generateTable } from "../tables/generate.js";

const MILLION = 1_000_000;
const CHUNK_ROWS = 50_000;
const ROUNDS = quick ? 1 : 3;
const folder = mkdtempSync(join(tmpdir(), "ruling-bench-"));
const [cli, csvJob, peakMemory] = ["../../dist/ruling.cjs", "../batch/csv-job.js", "../batch/peak-memory.js"].map(
  (path) => join(import.meta.dirname, path),
);
const file = (name) => join(folder, name);

function writeRows(name, { inputs }, count) {
  const random = seeded(7);
  writeFileSync(file(name), "id,region,tier,amount,age,member\n");
  for (let first = 0; first < count; first += CHUNK_ROWS) {
    const lines = Array.from({ length: CHUNK_ROWS }, (_, index) => {
      const { region, tier, amount, age, member } = inputs[Math.floor(random() * inputs.length)];
      return `${first + index},${region},${tier},${(amount + random() * 20).toFixed(2)},${age},${member}\n`;
    });
    appendFileSync(file(name), lines.join(""));
  }
}

function timed(args) {
  const start = performance.now();
  const lines = runNode(["--import", pathToFileURL(peakMemory).href, ...args])
    .trim()
    .split("\n");
  return { seconds: (performance.now() - start) / 1000, megabytes: Number(lines.at(-1)) };
}

const batch = (rows, ...flags) =>
  timed([cli, "batch", file("model.vdj"), file(rows), "--out", file("out.csv"), ...flags]);
const fastest = (runs) => runs.reduce((best, run) => (run.seconds < best.seconds ? run : best));
const memory = ({ megabytes }) => checked(megabytes, { atMost: 300 });

try {
  const results = [];
  for (const hitPolicy of ["FIRST", "UNIQUE"]) {
    const table = generateTable(1000, hitPolicy);
    writeFileSync(file("model.vdj"), JSON.stringify(table.vdj));
    writeFileSync(file("zen.json"), JSON.stringify(table.zen));
    writeRows("million.csv", table, MILLION);
    const rounds = Array.from({ length: ROUNDS }, () => [
      timed([csvJob, file("million.csv"), file("copy.csv")]),
      batch("million.csv", "--threads", "1"),
      batch("million.csv"),
      timed([csvJob, file("million.csv"), file("zen.csv"), file("zen.json")]),
    ]);
    const [copy, alone, ruling, zen] = [0, 1, 2, 3].map((index) => fastest(rounds.map((round) => round[index])));
    assert.ok(readFileSync(file("out.csv")).equals(readFileSync(file("zen.csv"))), "answers differ");
    results.push({
      "hit policy": hitPolicy,
      "Ruling, s": ruling.seconds,
      "on one thread, s": alone.seconds,
      "Zen, s": zen.seconds,
      "to Zen": ratio(zen.seconds / ruling.seconds, { atLeast: 20 }),
      "read and write, s": copy.seconds,
      "to read and write": ratio(ruling.seconds / copy.seconds, { atMost: 1.6 }),
      "peak MB": memory(ruling),
    });
    if (hitPolicy === "UNIQUE" && !quick) writeRows("ten-million.csv", table, 10 * MILLION);
  }
  printTable("A million CSV rows through 1,000 rules, as whole processes", results);

  writeRows("rows.csv", generateTable(1000, "UNIQUE"), 200_000);
  const { columns, records } = await readRecords(file("rows.csv"), { infer: true });
  const times = [];
  let expected;
  for (const format of ["csv", "jsonl", "xlsx"]) {
    const [rows, out] = [`rows.${format}`, file(`answers.${format}`)];
    if (format !== "csv") await writeRecords(file(rows), columns, [records.map(Object.values)]);
    const run = fastest([0, 1].map(() => timed([cli, "batch", file("model.vdj"), file(rows), "--out", out])));
    const answered = await readRecords(out, { infer: true });
    const answers = answered.records.map((record) => record[answered.columns[columns.length]]);
    expected ??= { answers, ...run };
    assert.deepEqual(answers, expected.answers);
    times.push({
      format,
      "Ruling, s": run.seconds,
      "of CSV": ratio(run.seconds / expected.seconds),
      "peak MB": memory(run),
    });
  }
  printTable("200,000 rows, read and written in each format", times);

  const [leads, costs, peaks] = ["to Zen", "to read and write", "peak MB"].map((name) => column(results, name));
  const stated = [
    ["The whole command", `${list(leads)}; ${list(column(results, "Ruling, s"))} s`, leads],
    ["Beside only reading", list(costs), costs],
    ["200,000 rows", list(column(times.slice(1), "of CSV"))],
  ];
  if (!quick) {
    const long = batch("ten-million.csv");
    printTable("Ten million rows", [{ "Ruling, s": long.seconds, "peak MB": memory(long) }]);
    const text = `${span(peaks)} MB and ${show(memory(long))} MB; ten million take ${show(long.seconds)} s`;
    stated.push(["Peak memory", text, [...peaks, memory(long)]]);
  }
  report(stated);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
