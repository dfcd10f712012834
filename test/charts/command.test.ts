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

test.each([
  ["Month,Won,Lost\n2026-01,61%,20%\n2026-02,66%,18%\n", [], "Won, Lost (%) over Month"],
  ["Bank,Rate\nA,3.125%\nB,4.375%\n", [], "from 3.125 to 4.375"],
  ["Country,Margin\nFrance,10%\nFrance,20%\nSpain,5%\n", ["--type", "choropleth"], "from 5 to 15"],
  ["Country,Price\nFrance,10\nFrance,20\nSpain,5\n", ["--type", "choropleth"], "their values are averaged"],
  ["Country,Sales\nFrance,10\nFrance,20\nSpain,5\n", ["--type", "choropleth"], "from 5 to 30"],
  ["Country,Margin\nFrance,10%\nSpain,5%\n", ["--type", "choropleth", "--aggregate", "max"], "Margin (max, %)"],
])("%j with %j keeps its unit", (csv, flags, words) => {
  expect(chart({ "a.csv": csv }, "--out", "a.svg", ...flags).stderr).toContain(words);
});

test.each([
  ["Country,Sales\nDE,1\nCA,2\nIN,3\n", [], "India"],
  ["State,Sales\nDE,1\nCA,2\nIN,3\n", [], "Indiana"],
  ["Market,Sales\nDE,1\nCA,2\nIN,3\n", [], "may hold countries or US states"],
  ["Market,Sales\nDE,1\nCA,2\nIN,3\n", ["--map", "world"], "India"],
  ["Market,Sales\nDE,1\nNY,2\nIN,3\n", [], "Indiana"],
])("the codes in %j with %j choose their map", (csv, flags, words) => {
  const { errors, echartsSpec } = outputOf({ "a.csv": csv }, "--type", "choropleth", ...flags);
  const highest = echartsSpec?.series[0].data.find(({ value }: { value: number }) => value === 3);
  expect(errors?.[0].message ?? highest.name).toMatch(new RegExp(`${words}$`));
});

test.each(["bar", "treemap", "choropleth"])("a %s does not add dollars to euros", (type) => {
  const { errors } = outputOf({ "a.csv": "Country,Sales\nFrance,$100\nFrance,€200\nSpain,50\n" }, "--type", type);
  expect(errors).toMatchObject([{ code: "INVALID_DATA", message: expect.stringContaining("more than one currency") }]);
});

test("a request that is not UTF-8 is refused, or read in the encoding that is named", () => {
  const files = { "a.json": Buffer.from('{"name":"K\xf6ln in \x80","rows":[{"a":"x","b":1}]}', "latin1") };
  expect(outputOf(files).diagnostics[0].code).toBe("invalid-encoding");
  expect(outputOf(files, "--encoding", "windows-1252").spec.title).toBe("Köln in €");
});

test("an empty column of dates brings no note", () => {
  expect(chart({ "a.csv": "Region,Sales,Date\nNorth,3,\nSouth,4,\n" }).stderr).toBe("");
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

const weeks =
  "Week,Team,Site,Days,Low,High\n2026-01-05,A,p,3,2,5\n2026-01-12,A,q,6,2,5\n2026-01-05,B,q,4,2,5\n2026-01-12,B,p,1,2,5\n";
const wide = "Month,Sales,Plan\n2026-01,5,4\n2026-02,7,6\n2026-03,6,8\n";

test.each([
  ["waterfall", "Step,Amount\nOpening,10\nIn,5\nOut,-3\nTotal,12\n", "from 10 to 12 in 2 steps"],
  ["correlation-matrix", wide, "2 measures, with coefficients from 0.50"],
  ["sparkline-grid", wide, "in 2 panels by Measure"],
  ["facet-small-multiples-line --facet site", weeks, "Days over Week, in 2 panels by Site"],
  ["facet-target-band", weeks, "in 2 panels by Team, with values from 1 to 6. The target is Low to High."],
  ["target-band-line --y sales --lower 3.5 --upper plan", wide, "The target is 3.5 to Plan."],
  ["layered-line-area", wide, "Sales is the area."],
  ["stacked-area-projection --projected-from 2026-01-12", weeks, "from 12 Jan 2026 on are projected"],
  ["focus-context-line --select 2026-01 2026-02", wide, "focuses on Jan 2026 to Feb 2026"],
  ["detail-overview-bar --x week --select B", weeks, "shows B by Week"],
  ["drilldown-stacked-bar --x week --select 2026-01-12", weeks, "shows 12 Jan 2026 by Site"],
])("--type %s draws a file of rows", (flags, csv, words) => {
  const { a11yDescription, errors } = outputOf({ "a.csv": csv }, "--type", ...flags.split(" "));
  expect(a11yDescription ?? errors[0].message).toContain(words);
});

test.each([
  ["Part,Margin\na,40%\nb,70%\n", "no shares of one whole"],
  ["Part,Share\na,40%\nb,60%\n", "the largest branch is b (60)"],
  ["Part,Margin,Sales\na,40%,9\nb,70%,2\n", "the largest branch is a (9)"],
])("a treemap of %j adds up only what makes a whole", (csv, words) => {
  expect(chart({ "a.csv": csv }, "--type", "treemap", "--out", "a.svg").stderr).toContain(words);
});

test.each([
  ["K,V\na,1.200\nb,950\n", "values from 950 to 1,200"],
  ["K,V\na,1.200\nb,2.500\n", "--decimal point or --decimal comma"],
  ["K,V\na,1.085\nb,1.102\n", '"1.085" is read with three decimal places'],
  ["K,V\na,$(300.00)\nb,$ -\n", "values from -300 to 0"],
  ["K,V\nOct-25,1\nOct-26,2\nOct-27,3\n", "Bar chart of V by K"],
  ["Month,V\n46053,1\n46081,2\n", `"Month" are read as a spreadsheet's dates`],
  ["K,2024,2025,Total\na,1,2,3\nb,4,5,9\n", "Value over Year, split by K, with values from 1 to 5"],
])("%j is read as it is meant, or not at all", (csv, words) => {
  expect(chart({ "a.csv": csv }, "--out", "a.svg").stderr).toContain(words);
});

test("a tokenCssRef resolves to its brand's CSS", () => {
  const files = { "sales.csv": sales, "brand.json": '{"dark":{"background":"#001122"}}' };
  const { tokenCssRef } = outputOf(files, "--brand", "brand.json");
  const resolve = (...flags: string[]) => ruling(["chart", tokenCssRef, ...flags], { cwd: scratch(files) });
  expect([resolve("--brand", "brand.json").stdout, resolve().status]).toEqual([expect.stringContaining("#001122"), 2]);
});
