import { chmodSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { Decimal } from "decimal.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { cellJson } from "../../src/rows/cell.ts";
import { readRecords } from "../../src/rows/records.ts";
import { replaceFile } from "../../src/rows/replace-file.ts";
import { writeRows } from "../../src/rows/sink.ts";
import { openRows } from "../../src/rows/source.ts";
import { scratch } from "../support.ts";

const stream = (text: string | Uint8Array) => Readable.from([Buffer.from(text)]);
const read = async (text: string | Uint8Array, options = {}) =>
  (await readRecords(stream(text), { infer: true, ...options })).records;

describe("files as they are really saved", () => {
  const clean = [
    { Zip: "01234", Weight: 1.5, Placed: "2026-03-04", Note: "a, b" },
    { Zip: "90210", Weight: 1234.25, Placed: "2026-03-24", Note: '5" nail' },
  ];
  const lines = ["Zip,Weight,Placed,Note", '01234,1.5,2026-03-04,"a, b"', '90210,1234.25,2026-03-24,5" nail'];
  test.each([
    ["clean", lines.join("\n")],
    ["a byte-order mark and CRLF", `\ufeff${lines.join("\r\n")}\r\n`],
    ["old Mac line ends", lines.join("\r")],
    ["mixed line ends", `${lines[0]}\n${lines[1]}\r\n${lines[2]}\n`],
    ["a title and export details", `Orders\nExported:,2026-04-01\n\n${lines.join("\n")}`],
    ["names of groups", `Address,Parcel,,\n${lines.join("\n")}`],
    ["empty rows", `${lines.join("\n\n  \n")}\n,,,\n`],
    ["a separator at the end", lines.map((line) => `${line},`).join("\n")],
    ["spaces after separators", lines.map((line) => line.replace(/,(?! )/g, ", ")).join("\n")],
    ["semicolons", 'sep=;\nZip;Weight;Placed;Note\n01234;1,5;04.03.2026;a, b\n90210;1.234,25;24.03.2026;5" nail'],
    ["tabs", 'Zip\tWeight\tPlaced\tNote\n01234\t1.5\t3/4/2026\ta, b\n90210\t1,234.25\t3/24/2026\t5" nail'],
  ])("%s", async (_, text) => {
    expect(await read(text)).toEqual(clean);
  });

  test.each([
    ["a\n03/04/2026", "ambiguous-cell", "--date-order", { dateOrder: "dmy" }, "2026-04-03"],
    ["a\n24/03/26", "ambiguous-cell", "--years-from", { yearsFrom: 1950 }, "2026-03-24"],
    ["a;b\n1.234;x", "ambiguous-cell", "--decimal", { decimal: "," }, 1234],
    ['a,b\n"1,234",x', "ambiguous-cell", "--decimal", { decimal: "." }, 1234],
    [Buffer.from("a\n\x80 \xe9", "latin1"), "invalid-encoding", "--encoding", { encoding: "windows-1252" }, "€ é"],
  ])("%j is refused until an option settles it", async (text, code, option, options, value) => {
    await expect(read(text)).rejects.toMatchObject({ code, hint: expect.stringContaining(option) });
    expect((await read(text, options))[0].a).toBe(value);
  });
});

test.each([
  ['a,b\n"1\n1",2\n"3,4\n5,6\n7\n8,9,10\n"x"y,1\n11,12', [4, 6, 7, 8], [2, 4, 5, 6, 7, 8, 9]],
  ['{"a":1}\n\n{"a":\n[1]\n{"a":2}', [3, 4], [1, 3, 4, 5]],
  ['[\n{"a":"],\\""},\n{"a" 1},\n{"a":[2]}\n]', [3], [2, 3, 4]],
])("the bad rows of %j spoil no others", async (text, bad, lines) => {
  const blocks = await Readable.from((await openRows(stream(text))).blocks()).toArray();
  expect(blocks.flatMap((block) => block.lines)).toEqual(lines);
  const faults = blocks.flatMap((block) => block.lines.filter((_, index) => block.faults?.has(index)));
  expect(faults).toEqual(bad);
});

describe.each(["csv", "xlsx", "jsonl", "json"])("%s", (format) => {
  test("any text comes back as it was written, across chunks", async () => {
    const path = join(scratch(), `rows.${format}`);
    const unit = fc.constantFrom(...`ab ,;"'=+-@\n\r\t<&é🐎\0`, "_x000A_", "1");
    const text = fc.string({ unit, minLength: 1, maxLength: 12 }).filter((each) => !each.endsWith("\r"));
    const rows = fc.sample(fc.tuple(text, text), { seed: 1, numRuns: 12_000 }).map((row, id) => [`r${id}`, ...row]);
    await writeRows(path, ["id", "__proto__", "c"], [rows]);
    expect((await readRecords(path)).records.map(Object.values)).toEqual(rows);
  });

  test("every digit is kept", async () => {
    const path = join(scratch(), `rows.${format}`);
    await writeRows(path, ["__proto__"], [[[new Decimal("12345678901234567890.123456789")], [0.1]]]);
    const { records } = await readRecords(path, { infer: true });
    expect(cellJson(records)).toBe('[{"__proto__":12345678901234567890.123456789},{"__proto__":0.1}]');
  });

  test("a failure leaves the old file, and nothing beside it", async () => {
    const folder = scratch({ [`rows.${format}`]: "old" });
    function* failing() {
      yield [["x"]];
      throw new Error("stopped");
    }
    await expect(writeRows(join(folder, `rows.${format}`), ["a"], failing())).rejects.toThrow("stopped");
    expect(readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"))).toEqual(["old"]);
  });
});

test("text that looks like a formula is written to CSV as text", async () => {
  const path = join(scratch(), "rows.csv");
  await writeRows(path, ["=a"], [[["=1+1"], ["@x"], ["+1+2"], ["-3.5"], [-2], ["-"]]]);
  expect(readFileSync(path, "utf8")).toBe("'=a\n'=1+1\n'@x\n'+1+2\n-3.5\n-2\n-\n");
});

test("a replaced file keeps its permissions and the links to it", async () => {
  const folder = scratch({ real: "old" });
  chmodSync(join(folder, "real"), 0o600);
  symlinkSync("real", join(folder, "link"));
  await replaceFile(join(folder, "link"), "new");
  expect(readFileSync(join(folder, "real"), "utf8")).toBe("new");
  expect(statSync(join(folder, "real")).mode & 0o777).toBe(0o600);
});

test.skipIf(process.getuid?.() === 0)("a read-only file is not replaced (skipped for root)", async () => {
  const path = join(scratch({ kept: "old" }), "kept");
  chmodSync(path, 0o444);
  await expect(replaceFile(path, "new")).rejects.toThrow("it is read-only");
});

test("a .tsv file gets tabs", async () => {
  const path = join(scratch(), "rows.tsv");
  await writeRows(path, ["a", "b"], [[[1, 2]]]);
  expect(readFileSync(path, "utf8")).toBe("a\tb\n1\t2\n");
});

test("a workbook stores a number as one wherever that keeps its digits", async () => {
  const path = join(scratch(), "rows.xlsx");
  await writeRows(path, ["a"], [[[0.1 + 0.2], [1e21], [1234567890123456]]]);
  expect((await readRecords(path)).records.map(({ a }) => a)).toEqual([0.1 + 0.2, 1e21, "1234567890123456"]);
});

test.each([
  [{ rows: 1000, cells: Infinity }, "the limit of 1,000 rows"],
  [{ rows: Infinity, cells: 1000 }, "the limit of 1,000 cells"],
])("an endless stream is refused at %j", async (limits, message) => {
  function* endless() {
    for (;;) yield Buffer.from("a,b\n".repeat(5000));
  }
  await expect(readRecords(Readable.from(endless()), { limits })).rejects.toThrow(message);
});

test.each([
  ["a,b\nx,1\ny,2\nTotal,3\n\n", [4]],
  ["a;b\nx;1,5\ny;1.000,25\nGesamt;1.001,75", [4]],
  ["a,b,c\nx,p,1\nx,q,2\nx Total,,3\ny,p,4\nSubtotal,,4\nGrand Total,,7", [4, 6, 7]],
  [`a,b\n${"x,1\n".repeat(100_000)}Total,100000\n`, [100_002]],
  ["a,b,c,d\nx,p,r,1\ny,q,s,2\nTotal,all,-,3", [4]],
  ["a,b\nShell,1\nBP,2\nTotal,7", []],
  ["a,b\nShell,1\nBP,2\nTotal,3\nEsso,4", []],
  ["a,b,c\nSignal,1,x\nColgate Total,2,\nElmex,3,y", []],
])("rows of totals are told from data (%#)", async (text, expected) => {
  const totals = [];
  const { lines } = await readRecords(join(scratch({ "a.csv": text }), "a.csv"), {
    onTotals: (line) => totals.push(line),
  });
  expect(totals).toEqual(expected);
  expect(lines.length + totals.length).toBe(text.trim().split("\n").length - 1);
});
