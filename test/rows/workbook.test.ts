import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { readRecords } from "../../src/rows/records.ts";
import { formatted, workbook } from "./sheets.ts";

const read = async (bytes: Uint8Array, options = {}) => (await readRecords(Readable.from([bytes]), options)).records;

test.each([
  [formatted(46085, "dd/mm/yyyy"), "2026-03-04"],
  [formatted(59, "dd/mm/yyyy"), "1900-02-28"],
  [formatted(46085.604166666664, "yyyy-mm-dd hh:mm"), "2026-03-04T14:30:00"],
  [formatted(0.75, "h:mm AM/PM"), "18:00:00"],
  [formatted(1.5, "[h]:mm"), "PT36H0M0S"],
  [formatted(0.15, "0%"), 0.15],
  [formatted(1067, "00000"), "01067"],
  [formatted(2.5, '0.00 "days"'), 2.5],
  [{ xml: "><v>7.0000000000000007E-2</v>" }, 0.07],
  [{ xml: "><f>0.1+0.2</f><v>0.30000000000000004</v>" }, 0.3],
  [{ xml: "><f>A1</f>" }, "#UNCALCULATED"],
  [{ xml: 't="e"><v>#DIV/0!</v>' }, "#DIV/0!"],
  ["東京_x000D_", "東京\r"],
  [true, true],
])("the stored cell %j is %j", async (cell, value) => {
  expect(await read(await workbook({ Data: { rows: [["a"], [cell]] } }))).toEqual([{ a: value }]);
});

test("dates may count from 1904", async () => {
  const bytes = await workbook({ Data: { rows: [["a"], [formatted(44623, "dd/mm/yyyy")]] } }, { date1904: true });
  expect(await read(bytes)).toEqual([{ a: "2026-03-04" }]);
});

test("the sheet is the one that has the columns, or the one that is named", async () => {
  const rows = (value: number) => ({ rows: [["Age"], [value]] });
  const isExpected = (name: string) => name === "Age";
  expect(await read(await workbook({ Cover: { rows: [["Report"]] }, A: rows(1) }), { isExpected })).toEqual([
    { Age: 1 },
  ]);
  const two = await workbook({ A: rows(1), B: rows(2) });
  await expect(read(two, { isExpected })).rejects.toMatchObject({ hint: "choose one with --sheet" });
  expect(await read(two, { isExpected, sheet: "b" })).toEqual([{ Age: 2 }]);
});

test("a workbook that inflates is refused, also where it understates its size", async () => {
  const bytes = Buffer.from(await workbook({ Data: { rows: [["a"], [{ xml: `><v>1</v>${" ".repeat(20e6)}` }]] } }));
  await expect(read(bytes)).rejects.toMatchObject({ code: "limit-exceeded" });
  bytes.writeUInt32LE(1000, bytes.indexOf("PK\x01\x02") + 24);
  await expect(read(bytes)).rejects.toMatchObject({ code: "unreadable-data" });
});

test.each([
  ["cut short", (bytes: Buffer) => bytes.subarray(0, 500)],
  ["damaged", (bytes: Buffer) => bytes.fill(7, 90, 100)],
  ["in the old format", () => Buffer.from("d0cf11e0a1b11ae1", "hex")],
])("a workbook that is %s is refused", async (_, spoil) => {
  const bytes = Buffer.from(await workbook({ Data: { rows: [["a"], [1]] } }));
  await expect(read(spoil(bytes))).rejects.toMatchObject({ code: "unreadable-data" });
});
