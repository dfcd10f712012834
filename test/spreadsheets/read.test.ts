import { describe, expect, test } from "vitest";
import type { Diagnostic } from "../../src/diagnostics/index.ts";
import { readSpreadsheet, tableNamedAfterFile } from "../../src/formats/spreadsheet/index.ts";
import type { DecisionTable } from "../../src/model/index.ts";
import { formatCsv } from "../../src/rows/csv/write.ts";
import { formatted, workbook } from "../rows/sheets.ts";

const csv = (rows: string[][]) => formatCsv(rows, { separator: "," });
const tableIn = async (source: string | Uint8Array) =>
  (await readSpreadsheet(source)).decisions[0].logic as DecisionTable;
const rulesOf = ({ rules }: DecisionTable) =>
  rules.map(({ when, then }) => `${when.join(" | ")} => ${then.join(" | ")}`);

test.each([
  ["gold", '"gold"'],
  ["gold, silver", '"gold", "silver"'],
  ['"Smith, John"', '"Smith, John"'],
  ["“gold”", '"gold"'],
  ["not(gold, silver)", 'not("gold", "silver")'],
  ["<> gold", 'not("gold")'],
  ["not applicable", '"not applicable"'],
  ["Approved (manual)", '"Approved (manual)"'],
  ["N/A", '"N/A"'],
  ["A-1", '"A-1"'],
  ["555-0100", '"555-0100"'],
  ["01234", '"01234"'],
  ["", "-"],
  ["any", "-"],
  ["10-20", "[10..20]"],
  ["10 – 20", "[10..20]"],
  ["-10--5", "[-10..-5]"],
  ["10 to 20", "[10..20]"],
  ["between 10 and 20", "[10..20]"],
  ["10-20%", "[0.1..0.2]"],
  ["01000-01999", "[1000..1999]"],
  ["> 10 and ≤ 20", "(10..20]"],
  ["10 <= x < 20", "[10..20)"],
  ["[10..20)", "[10..20)"],
  ["≥ 5", ">= 5"],
  ["65+", ">= 65"],
  ["65 plus", ">= 65"],
  ["70 & over", ">= 70"],
  ["all others", "-"],
  ["N", "false"],
  ["5 or more", ">= 5"],
  ["under 18", "< 18"],
  ["≠ 5", "not(5)"],
  ["= 5", "5"],
  ["> $1,000", "> 1000"],
  ["< 2,5", "< 2.5"],
  ["15%", "0.15"],
  ["1, 2, 5-7", "1, 2, [5..7]"],
  ["1,2,3", "1,2,3"],
  ["12345678901234567890.1", "12345678901234567890.1"],
  ["TRUE", "true"],
  ["Yes", "true"],
  ["2026-03-04", 'date("2026-03-04")'],
  ["before 4 Mar 2026", '< date("2026-03-04")'],
  ["01/03/2026 - 31/03/2026", '[date("2026-03-01")..date("2026-03-31")]'],
  ["9:00-17:30", '[time("09:00:00")..time("17:30:00")]'],
  ["> P2D", '> duration("P2D")'],
  ["< Limit * 2", "< Limit * 2"],
  ['starts with(?, "A")', 'starts with(?, "A")'],
])("the input cell %j is %s", async (cell, feel) => {
  const table = await tableIn(
    csv([
      ["X", "Limit", "out: Y"],
      [cell, "", "1"],
    ]),
  );
  expect(table.rules[0].when[0]).toBe(feel);
});

test.each([
  ["approve, with care", '"approve, with care"'],
  ["10-20", '"10-20"'],
  ["Yes", '"Yes"'],
  ["Limit", '"Limit"'],
  ["15%", "0.15"],
  ["€ 9,90", "9.9"],
  ["FALSE", "false"],
  ["(3.25)", "-3.25"],
  ["Limit * 1.2", "Limit * 1.2"],
  ["=Limit", "Limit"],
  ["max(Limit, 5)", "max(Limit, 5)"],
  ["-", ""],
])("the output cell %j is %s", async (cell, feel) => {
  expect(
    (
      await tableIn(
        csv([
          ["Limit", "Y"],
          ["< 1", cell],
        ]),
      )
    ).rules[0].then[0],
  ).toBe(feel);
});

describe("a table as it is really saved", () => {
  const rules = ['"gold" | < 2.5 => 0.15 | 1', '"gold" | >= 2.5 => 0.1 | 2', '"basic" | - => 0 | 3'];
  const body = "gold,< 2.5,15%,1\ngold,≥ 2.5,10%,2\nbasic,,0,3";
  test.each([
    ["marks in the header", `Tier,Weight,out: Discount,Days\n${body}`],
    ["roles above", `When,,Then,\nTier,Weight,Discount,Days\n${body}`],
    ["roles and types below", `Tier,Weight,Discount,Days\nin,in,out,out\ntext,number,number,number\n${body}`],
    [
      "a title, a mark and CRLF",
      `\ufeffDiscounts\n\nTier,Weight: number,→ Discount,Days\n${body}`.replaceAll("\n", "\r\n"),
    ],
    ["comments and empty rows", `Tier,Weight,Discount (output),Days\n# Members\n,,,\n${body}\n\n`],
    ["semicolons", "Tier;Weight;out: Discount;Days\ngold;< 2,5;0,15;1\ngold;≥ 2,5;0,100;2\nbasic;;0;3"],
    [
      "numbers and notes",
      "U,Tier,Weight,out: Discount,Days,Notes\n1,gold,< 2.5,15%,1,x\n2,gold,≥ 2.5,10%,2\n3,basic,,0,3\n4,,,,,",
    ],
  ])("with %s", async (_, text) => {
    const table = await tableIn(text);
    expect(rulesOf(table)).toEqual(rules);
    expect(table.inputs.map(({ expression }) => `${expression.text}: ${expression.typeRef}`)).toEqual([
      "Tier: string",
      "Weight: number",
    ]);
    expect(table.outputs.map(({ name }) => name)).toEqual(["Discount", "Days"]);
  });
});

test.each([
  ["A,B\n1,x\n2,y", "UNIQUE", undefined],
  ["A,B\n1,x\n,y", "FIRST", undefined],
  ["Hit policy,Collect sum\nA,B\n1,2\n,3", "COLLECT", "SUM"],
  ["hit policy: rule order\nA,B\n1,2", "RULE ORDER", undefined],
  ["C+,A,B\n1,5,2\n2,6,3", "COLLECT", "SUM"],
])("the hit policy of %j is %s", async (text, hitPolicy, aggregation) => {
  const table = await tableIn(text);
  expect([table.hitPolicy, table.aggregation]).toEqual([hitPolicy, aggregation]);
});

test.each(["Type", "Role", "Input", "Label"])("a first column may be named %s", async (name) => {
  expect(rulesOf(await tableIn(`${name},Result\nadmin,allow\nguest,deny`))).toEqual([
    '"admin" => "allow"',
    '"guest" => "deny"',
  ]);
});

test.each([
  ["Age,Y\n< 18,a\n1O,b", "invalid-cell", "A3", "text"],
  ["Age,Y\n18-25 years,a\nover 25 years,b", "invalid-cell", "A2", "unit"],
  ["Age,Y\n< 5 kg,a", "invalid-cell", "A2", "quotes"],
  ["Age,Y\n1,Rate * 2", "invalid-cell", "B2", "Other inputs"],
  ["Weight,Y\n1,Wieght * 2", "invalid-cell", "B2", 'did you mean "Weight"'],
  ["Age,Y\n1,2\n2,3\n3,#REF!", "invalid-cell", "B4", ""],
  ["Day,Y\n03/04/2026,a", "ambiguous-cell", "A2", "Date order"],
  ['Age,Y\n"1,5",a', "ambiguous-cell", "A2", "Decimal mark"],
  ["Age;Y\n> 1.250;a", "ambiguous-cell", "A2", "Decimal mark"],
  ["Zone,Weight,Price,Days\nEU,< 2,5,3\nEU,≥ 2,9,4", "unclear-table", "C1", "out: Price"],
  ["Zone,Price,Weight\nEU,5,< 2\nUS,9,≥ 2", "unclear-table", "C1", "out:"],
  ["Tier,out: Fee,Region\ngold,2,EU\ngold,3,US", "unclear-table", "C1", "in:"],
  ["Hit policy,Frist\nA,B\n1,2", "unclear-table", "B1", 'did you mean "FIRST"'],
  ["Role,Input,Output,Remark\nType,text,text,\nRule,A,B,C\n1,a,b,c", "unclear-table", "D1", "Input, Output or Note"],
  ["A,B\n1,2\n3,", "unclear-table", "B3", "null"],
  ["A,B\n1,2\n2,3\ngold,silver,3", "unclear-table", "C4", "quotes"],
  ["A,B,out: C,D\n1,2,3,4\n1,3,4", "unclear-table", "D3", "each column"],
  ["< 18,minor\n≥ 18,adult", "unclear-table", "A1", "header row"],
])("%j is refused with its cell and a way out", async (text, code, cell, hint) => {
  const error = await readSpreadsheet(text).catch((thrown) => thrown);
  expect([error.code, error.location?.cell]).toEqual([code, cell]);
  expect(error.hint ?? "").toContain(hint);
});

test("a column may hold whole numbers", async () => {
  const table = await tableIn("Age: integer,Y\n21-24,a");
  expect([table.inputs[0].expression.typeRef, ...rulesOf(table)]).toEqual(["integer", '[21..24] => "a"']);
});

test("among outputs that are formulas over an input, its name alone is that input", async () => {
  const [{ logic }] = (await readSpreadsheet("Price,Due\n> 100,Price * 0.9\n<= 100,Price")).decisions;
  expect(logic.rules.map(({ then }) => then[0])).toEqual(["Price * 0.9", "Price"]);
});

test("outputs may come first", async () => {
  expect(rulesOf(await tableIn("out: Price,Weight,Zone\n5,< 2,EU"))).toEqual(['< 2 | "EU" => 5']);
});

test("settings settle what is ambiguous", async () => {
  const table = await tableIn("Date order;dmy\nDecimal mark;comma\nDay;Y\n03/04/2026;1.250");
  expect(rulesOf(table)).toEqual(['date("2026-04-03") => 1250']);
});

test("a workbook's dates, percentages and merged cells are read as they are shown", async () => {
  const day = formatted(46085, "dd/mm/yyyy");
  const rows = [
    ["Tier", "Day", "Member", "Rate"],
    ["gold", day, true, formatted(0.15, "0%")],
    [undefined, day, false, 0],
  ];
  expect(rulesOf(await tableIn(await workbook({ Rates: { rows, merged: ["A2:A3"] } })))).toEqual([
    '"gold" | date("2026-03-04") | true => 0.15',
    '"gold" | date("2026-03-04") | false => 0',
  ]);
});

test.each([
  [
    ["# 1", "gold"],
    ['"gold" | >= 5 => 2', '"silver" | - => 3'],
  ],
  [[undefined, "# gold"], ['"silver" | - => 3']],
])("a merged cell in the comment %j counts for each row that it covers", async (start, rules) => {
  const rows = [
    ["Rule", "Tier", "Age", "out: Fee"],
    [...start, "< 5", 1],
    [start[0] && 2, undefined, ">= 5", 2],
    [3, "silver", "-", 3],
  ];
  expect(rulesOf(await tableIn(await workbook({ Rates: { rows, merged: ["B2:B3"] } })))).toEqual(rules);
});

test.each([
  ["Sales (000),Fee\n< 5000,1", "< 5000 => 1"],
  ["Age (1),Fee\n< 21,1", "< 21 => 1"],
  ["# for 2026, as agreed\nTier,Band\ngold,high", '"gold" => "high"'],
  ["# of items,Fee\n< 5,1", "< 5 => 1"],
  ['Role,Input,Output\nAllowed,"any, some",\nRule,Pick,Fee\n1,any,1', '"any" => 1'],
  ["Age,Fee\n< 5,null + 5", '< 5 => "null + 5"'],
])("%j has the one rule %s", async (text, rule) => {
  expect(rulesOf(await tableIn(text))).toEqual([rule]);
});

test.each([
  [["gold", "Gold"], ["A3"]],
  [["gold, silver", "silver."], ["A3"]],
  [["gold", '"Gold"', "gold, GOLD", "a", "A"], []],
])("among %j, these are likely slips: %j", async (tiers, cells) => {
  const diagnostics: Diagnostic[] = [];
  await readSpreadsheet(csv([["Tier", "Fee"], ...tiers.map((tier) => [tier, "1"])]), { diagnostics });
  expect(diagnostics.map(({ location }) => location.cell)).toEqual(cells);
});

test("a range that the spreadsheet turned into a date is reported with its sheet and cell", async () => {
  const rows = [
    ["Age", "Band"],
    ["< 10", "a"],
    [formatted(46315, "dd/mm/yyyy"), "b"],
    ["> 20", "c"],
  ];
  await expect(readSpreadsheet(await workbook({ Bands: { rows } }))).rejects.toMatchObject({
    location: { sheet: "Bands", cell: "A3" },
    hint: expect.stringContaining("10..20"),
  });
});

test("a column named after another sheet's output reads that decision", async () => {
  const diagnostics: Diagnostic[] = [];
  const bytes = await workbook({
    Cover: { rows: [["Tariff 2026"]] },
    Prices: {
      rows: [
        ["zone", "Parcel.Weight", "Price"],
        ["home", "< 2", 5],
        ["home", "≥ 2", "Parcel.Weight * 3"],
      ],
    },
    Zones: {
      rows: [
        ["Country", "Zone"],
        ["DE", "home"],
      ],
    },
    Old: {
      rows: [
        ["Country", "Zone"],
        ["DE", "abroad"],
      ],
      hidden: true,
    },
  });
  const model = await readSpreadsheet(bytes, { diagnostics });
  expect(model.inputData.map(({ name }) => name)).toEqual(["Parcel", "Country"]);
  expect(model.itemDefinitions).toEqual([{ name: "tParcel", components: [{ name: "Weight", typeRef: "number" }] }]);
  expect(model.decisions[0]).toMatchObject({
    requiredDecisions: [{ target: "Zone" }],
    requiredInputs: [{ target: "Parcel" }],
  });
  expect(diagnostics.map(({ code, location }) => `${code} ${location.sheet}`)).toEqual([
    "sheet-skipped Cover",
    "sheet-skipped Old",
  ]);
});

test("a table that nothing names takes its file's name, or the name that it had before", async () => {
  const text = "Tier,out: Fee,Days\ngold,1,2";
  expect(tableNamedAfterFile(await readSpreadsheet(text, { file: "fees.csv" }))).toBe("fees");
  expect(tableNamedAfterFile(await readSpreadsheet(text, { file: "fees (1).csv", tableName: "fees" }))).toBe("fees");
  const named = await readSpreadsheet(`Decision,Costs\n${text}`, { tableName: "fees" });
  expect([named.decisions[0].name, tableNamedAfterFile(named)]).toEqual(["Costs", undefined]);
});
