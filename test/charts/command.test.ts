// `ruling chart`, on requests and on files of rows.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";

import { renderChart } from "../../src/charts/index.ts";
import { writeRows } from "../../src/rows/sink.ts";
import { formatted, workbook } from "../rows/sheets.ts";
import { ruling, scratch } from "../support.ts";
import { draw, everyType } from "./support.ts";

const sales = "Region,Channel,Revenue\nTexas,Web,1200\nOhio,Web,300.5\nTexas,Shop,800\n";
const chart = (files: Record<string, string | Uint8Array>, ...args: string[]) => {
  const cwd = scratch(files);
  return { cwd, ...ruling(["chart", Object.keys(files)[0], ...args], { cwd }) };
};
const outputOf = (files: Record<string, string | Uint8Array>, ...args: string[]) =>
  JSON.parse(chart(files, "--json", ...args).stdout);

test("a CSV file becomes a PNG, and the choice is explained", () => {
  const { cwd, status, stdout, stderr } = chart({ "sales.csv": sales }, "--out", "sales.png", "--width", "500");
  expect([status, stdout, stderr]).toEqual([0, "", expect.stringContaining("Grouped bar chart of Revenue by Region")]);
  expect(readFileSync(join(cwd, "sales.png")).readUInt32BE(16)).toBe(500);
});

test("rows draw the same from any kind of file", async () => {
  const lines = [
    ["Region", "Channel", "Revenue"],
    ["Texas", "Web", 1200],
    ["Ohio", "Web", 300.5],
    ["Texas", "Shop", 800],
  ];
  const records = lines.slice(1).map(([Region, Channel, Revenue]) => ({ Region, Channel, Revenue }));
  const path = join(scratch(), "sales.xlsx");
  await writeRows(path, lines[0] as string[], [lines.slice(1)]);
  const files = {
    "sales.csv":
      "\ufeffOur sales\r\n\r\nRegion;Channel;Revenue\r\nTexas;Web;1.200,00\r\nOhio;Web;300,50\r\nTexas;Shop;800\r\n",
    "sales.json": JSON.stringify(records, null, 2),
    "sales.jsonl": records.map((record) => JSON.stringify(record)).join("\n"),
    "sales.xlsx": readFileSync(path),
  };
  const { svg } = await draw({ name: "Sales", rows: records });
  for (const [name, content] of Object.entries(files)) expect(chart({ [name]: content }).stdout, name).toBe(svg);
});

test.each([
  ["a row of totals", "Date,Revenue\n2026-01-15,10\n2026-02-15,20\nTotal,30\n"],
  ["a spreadsheet's day numbers", "Date,Revenue\n46037,10\n46068,20\n"],
])("%s change nothing but a note", (_, csv) => {
  const { stdout, stderr } = chart({ "a.csv": csv });
  expect(stdout).toContain("<svg");
  expect([stdout, stderr]).toEqual([
    chart({ "a.csv": "Date,Revenue\n2026-01-15,10\n2026-02-15,20\n" }).stdout,
    expect.stringMatching(/^note/),
  ]);
});

test.each([
  "Region,Uplift\nNorth,12.5%\nNorth,14.5%\nSouth,7%\n",
  "Region;Uplift\nNorth;12,5 %\nNorth;14,5 %\nSouth;7 %\nSouth;n/a\n",
])("percentages in %j are averaged, not added", (csv) => {
  expect(chart({ "a.csv": csv }, "--out", "a.svg").stderr).toContain(
    "Uplift (average, %) by Region, with values from 7 to 13.5",
  );
});

test("a request on standard input gives the library's output", async () => {
  const request = { ...everyType(["a", "b"], [1, 2])[7], output: { svg: true } };
  const { svgHash, contentHash } = await draw(request);
  expect(
    JSON.parse(ruling(["chart", "-", "--json"], { input: JSON.stringify(request, null, 2) }).stdout),
  ).toMatchObject({ svgHash, contentHash });
});

test.each([
  ["--type bar --x channel --y revenue", "Bar chart of Revenue by Channel, with values from 800 to 1,500.5."],
  ["--x Channel --aggregate count", "Bar chart of Count by Channel, with"],
  ["--type bar --x Revenue --y Region --aggregate max", "Revenue (max) by Region, with values from 300.5 to 1,200."],
  ["--type treemap --x Region --aggregate average", "the largest branch is Texas (1,000)"],
  ["--type sankey --aggregate count", "the largest is Texas to Web (1)"],
  ["--type choropleth --aggregate min", "Revenue (min) by region, with values for 2 of 51 regions, from 300.5 to 800"],
  ["--type heatmap", "Heatmap of Revenue by Region and Channel"],
  ["--type histogram", "Histogram of Count by Revenue"],
  ["--type treemap --x Channel --color Region", "the largest branch is Texas (2,000)"],
  ["--type sankey", "the largest is Texas to Web (1,200)"],
  ["--type choropleth", "values for 2 of 51 regions, from 300.5 to 2,000"],
])("%s overrides the choice", (flags, words) => {
  expect(outputOf({ "sales.csv": sales }, ...flags.split(" ")).a11yDescription).toContain(words);
});

test("a brand file colours the chart", () => {
  expect(
    chart(
      { "sales.csv": sales, "brand.json": '{"dark":{"background":"#001122"}}' },
      "--brand",
      "brand.json",
      "--theme",
      "dark",
    ).stdout,
  ).toContain('fill="#001122"');
});

test.each([
  [{ "a.csv": sales }, ["--y", "revenu"], 1, 'did you mean "Revenue"?'],
  [{ "a.csv": sales }, ["--type", "bubble-map"], 1, "longitudes"],
  [{ "a.csv": sales }, ["--type", "sankee"], 2, 'did you mean "sankey"?'],
  [{ "a.csv": "a,b\n" }, [], 2, "no rows"],
  [{ "a.json": '{\n"rows": [}\n' }, [], 2, "not valid JSON"],
  [{ "a.json": '{"chartType": "bar"}' }, [], 1, "at /rows"],
])("a fault is told, and no file is written (%#)", (files, flags, code, words) => {
  const { cwd, status, stderr } = chart(files, "--out", "out.svg", ...flags);
  expect([status, stderr, existsSync(join(cwd, "out.svg"))]).toEqual([code, expect.stringContaining(words), false]);
});

test.each([
  [["03/04/2026", "05/06/2026"], {}, undefined],
  [["03/04/2026", "05/06/2026"], { dateOrder: "dmy" }, ["2026-04-03", "2026-06-05"]],
  [["03/04/2026", "05/06/2026"], { dateOrder: "mdy" }, ["2026-03-04", "2026-05-06"]],
  [["03/04/2026", "25/06/2026"], {}, ["2026-04-03", "2026-06-25"]],
  [["24/03/26", "25/06/26"], {}, undefined],
  [["24/03/26", "25/06/26"], { yearsFrom: 1950 }, ["2026-03-24", "2026-06-25"]],
])("the command and the library read %j with %j alike", async (days, format, meant) => {
  const rowsOf = (dates) => dates.map((Day, at) => ({ Day, Sales: at + 1 }));
  const flags = Object.entries(format).map(([key, value]) => `--${key.replace(/[A-Z]/, "-$&").toLowerCase()}=${value}`);
  const library = await renderChart({ name: "A", rows: rowsOf(days), ...format, output: { svg: true } });
  const expected = meant && (await draw({ name: "A", rows: rowsOf(meant) })).svg;
  expect(library.svg).toBe(expected);
  const files = { "a.csv": `Day,Sales\n${days[0]},1\n${days[1]},2\n`, "a.json": JSON.stringify(rowsOf(days)) };
  for (const [name, text] of Object.entries(files)) {
    const { stdout, stderr } = chart({ [name]: text }, ...flags);
    if (meant) expect(stdout).toBe(expected);
    else expect(stderr).toContain(library.errors[0].message);
  }
});

test("a workbook's percent formats draw as their CSV does", async () => {
  const rows = [
    ["Region", "Uptake"],
    ...[
      ["North", 0.6],
      ["North", 0.7],
      ["South", 0.3],
    ].map(([region, share]) => [region, formatted(share, "0%")]),
  ];
  const { stdout } = chart({ "a.xlsx": await workbook({ Data: { rows } }) });
  expect(stdout).toContain("values from 30 to 65");
  expect(stdout).toBe(chart({ "a.csv": "Region,Uptake\nNorth,60%\nNorth,70%\nSouth,30%" }).stdout);
});
