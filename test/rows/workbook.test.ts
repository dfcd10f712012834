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
  [formatted(5, '00 "days"'), 5],
  [formatted(12345678, "00000\\-0000"), "01234-5678"],
  [formatted(1234, "[&lt;=99999]00000;00000\\-0000"), "01234"],
  [formatted(12345678, "[&lt;=99999]00000;00000\\-0000"), "01234-5678"],
  [formatted(12, '"SKU-"0000'), "SKU-0012"],
  [formatted(12000, "0\\ 000"), 12000],
  [{ xml: "><f>A1-A1</f><v>0</v>" }, 0],
  [{ xml: "><v>7.0000000000000007E-2</v>" }, 0.07],
  [{ xml: "><f>0.1+0.2</f><v>0.30000000000000004</v>" }, 0.3],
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

test.each([
  ["no value", "><f>A1</f>", false],
  ["the placeholder 0", "><f>A1</f><v>0</v>", true],
  ["the placeholder of text", 't="str"><f>A1</f><v></v>', true],
])("a formula that was never calculated, with %s, is refused", async (_, xml, fullCalcOnLoad) => {
  const bytes = await workbook({ Data: { rows: [["a"], [1], [{ xml }]] } }, { fullCalcOnLoad });
  await expect(read(bytes)).rejects.toMatchObject({
    message: expect.stringContaining("never calculated"),
    location: { row: 3 },
  });
});

test("with nothing to look for, a cover gives way to a table, and two like sheets are refused", async () => {
  const sales = {
    rows: [
      ["Region", "Sales"],
      ["North", 1],
    ],
  };
  const others = {
    Cover: { rows: [["Report"], ["by us"]] },
    Sales: sales,
    Staff: {
      rows: [
        ["Name", "Age"],
        ["Ann", 2],
      ],
    },
  };
  expect(await read(await workbook(others))).toEqual([{ Region: "North", Sales: 1 }]);
  await expect(read(await workbook({ 2025: sales, 2026: sales }))).rejects.toMatchObject({
    hint: "choose one with --sheet",
  });
});

test("a column is one of percentages where all its numbers are shown so", async () => {
  const share = formatted(0.6, "0%");
  const rows = [
    ["a", "b", "c", 2026],
    [share, share, formatted(6, '0.0"%"'), share],
    [share, 3, 4, share],
  ];
  expect((await readRecords(Readable.from([await workbook({ Data: { rows } })]))).percentages).toEqual(["a", "2026"]);
});

test.each([
  [Buffer.from("d0cf11e0a1b11ae1", "hex"), "an .xls workbook"],
  [Buffer.concat([Buffer.from("d0cf11e0", "hex"), Buffer.from("EncryptedPackage", "utf16le")]), "with a password"],
  [Buffer.from("<html><table></table></html>"), "a web page"],
  [Buffer.from("%PDF-1.7\n\xe2\xe3", "latin1"), "a PDF"],
])("another format is named (%#)", async (bytes, name) => {
  await expect(read(bytes)).rejects.toMatchObject({
    message: expect.stringContaining(name),
    hint: expect.stringContaining(".xlsx"),
  });
});
