// Reading DMN XML against Camunda's dmn-moddle, reading VDJ against JSON.parse, and how each way in and out grows with a model.
import { deepStrictEqual } from "node:assert";
import { DmnModdle } from "dmn-moddle";
import {
  formatMarkdown,
  readModel,
  readSpreadsheet,
  writeDmn,
  writeSpreadsheet,
  writeVdj,
} from "../../dist/formats.js";
import { loadModel } from "../../dist/index.js";
import { LINEAR, printTable, race, ratio, seeded } from "../measure.js";
import { column, report, show, span } from "../report.js";

const random = seeded(3);
const below = (limit) => Math.floor(random() * limit);

function table(name, size) {
  const rules = Array.from({ length: size }, (_, index) => {
    const from = below(50_000);
    const when = [
      `"region ${below(40)}"`,
      `[${from}..${from + below(900)})`,
      `< ${below(99)}`,
      below(3) ? "-" : "true",
    ];
    return { id: `${name}_rule_${index}`, when, then: [`${below(9000) / 100}`] };
  });
  const inputs = ["Region", "Amount", "Age", "Member"].map((expression) => ({ label: expression, expression }));
  return { kind: "decisionTable", hit_policy: "FIRST", inputs, outputs: [{ name: "Price" }], rules };
}

function vdjOf(decisions, rules) {
  const each = Array.from({ length: decisions }, (_, index) => ({
    id: `d${index}`,
    name: `Decision ${index}`,
    required_decisions: index > 0 ? [`d${below(index)}`] : undefined,
    logic: table(`d${index}`, rules),
  }));
  return JSON.stringify({ vdj: "1.0", id: "prices", decisions: each });
}

/** As editors save it, with an id on every cell. */
function xmlOf(vdj) {
  let cells = 0;
  const xml = writeDmn(readModel(vdj)).replace(
    /<(inputEntry|outputEntry)>/g,
    (_, tag) => `<${tag} id="Cell_${1e7 + cells++}">`,
  );
  return Buffer.from(xml).toString();
}

const moddle = new DmnModdle();
const xmlRows = [];
for (const [decisions, rules] of [
  [1, 10],
  [40, 8],
  [1, 1000],
  [1, 10_000],
]) {
  const xml = xmlOf(vdjOf(decisions, rules));
  const { rootElement } = await moddle.fromXML(xml, "dmn:Definitions");
  deepStrictEqual(
    readModel(xml).decisions.map(({ logic }) => logic.rules.map(({ when, then }) => [...when, ...then])),
    rootElement.drgElement.map(({ decisionLogic }) =>
      decisionLogic.rule.map(({ inputEntry, outputEntry }) => [...inputEntry, ...outputEntry].map(({ text }) => text)),
    ),
  );
  const { ruling, peer } = await race(
    { ruling: () => readModel(xml), peer: async () => await moddle.fromXML(xml, "dmn:Definitions") },
    { rounds: 7 },
  );
  xmlRows.push({
    tables: decisions,
    "rules each": rules,
    kB: xml.length / 1000,
    "Ruling, ms": ruling / 1000,
    "dmn-moddle, ms": peer / 1000,
    "times as fast": ratio(peer / ruling, { atLeast: 2 }),
  });
}
printTable("Reading DMN XML", xmlRows);

/** The megabytes that a model holds once its source is gone. */
function held(source) {
  globalThis.gc();
  const before = process.memoryUsage().heapUsed;
  const model = readModel(source);
  /./.test("a"); // The engine keeps the last text that a pattern matched.
  globalThis.gc();
  return model.decisions.length && (process.memoryUsage().heapUsed - before) / 1e6;
}

const growthRows = [];
for (const rules of [10_000, 100_000]) {
  const vdj = vdjOf(1, rules);
  const xml = Buffer.from(xmlOf(vdj));
  const model = readModel(vdj);
  const times = await race(
    {
      parse: () => JSON.parse(vdj),
      readVdj: () => readModel(vdj),
      readXml: () => readModel(xml),
      writeVdj: () => writeVdj(model),
      writeXml: () => writeDmn(model),
    },
    { rounds: rules > 10_000 ? 2 : 7 },
  );
  growthRows.push({
    rules,
    "read VDJ, ms": times.readVdj / 1000,
    "of JSON.parse": ratio(times.readVdj / times.parse),
    "read XML, ms": times.readXml / 1000,
    "write VDJ, ms": times.writeVdj / 1000,
    "write XML, ms": times.writeXml / 1000,
    "XML, MB": xml.length / 1e6,
    "its model, MB": held(xml),
  });
}
printTable("One large table", growthRows);

/** One table with an input for each column. */
function wideVdj(columns) {
  const names = Array.from({ length: columns }, (_, column) => `Input ${column}`);
  const rules = Array.from({ length: 30 }, () => ({ when: names.map(() => `< ${below(1000)}`), then: ["1"] }));
  const inputs = names.map((expression) => ({ expression }));
  const logic = { kind: "decisionTable", hit_policy: "FIRST", inputs, outputs: [{ name: "Price" }], rules };
  const decisions = [{ name: "Price", required_inputs: names, logic }];
  return JSON.stringify({ vdj: "1.0", id: "wide", input_data: names.map((name) => ({ name })), decisions });
}

const cellsOf = ({ decisions }) => decisions.map(({ logic }) => logic.rules.map(({ when }) => when));

async function timesOf(vdj) {
  const bare = readModel(vdj);
  const xml = writeDmn(bare);
  const model = readModel(xml);
  const [csv, xlsx] = await Promise.all(["csv", "xlsx"].map((format) => writeSpreadsheet(model, { format })));
  for (const bytes of [csv, xlsx]) deepStrictEqual(cellsOf(await readSpreadsheet(bytes)), cellsOf(bare));
  const works = {
    "write XML, with a new diagram": () => writeDmn(bare),
    "read XML": () => readModel(xml),
    "write VDJ": () => writeVdj(model),
    "load as Camunda 7": () => loadModel(model, { dialect: "camunda7" }),
    "write CSV": async () => await writeSpreadsheet(model, { format: "csv" }),
    "read CSV": async () => await readSpreadsheet(csv),
    "write XLSX": async () => await writeSpreadsheet(model, { format: "xlsx" }),
    "read XLSX": async () => await readSpreadsheet(xlsx),
  };
  return race(works, { rounds: 2 });
}

const growths = [];
for (const [title, usual, large] of [
  ["100 and 1,000 tables of 5 rules", vdjOf(100, 5), vdjOf(1000, 5)],
  ["A table of 100 and of 1,000 columns", wideVdj(100), wideVdj(1000)],
]) {
  const [first, second] = [await timesOf(usual), await timesOf(large)];
  const rows = Object.keys(first).map((work) => ({
    work,
    "usual, ms": first[work] / 1000,
    "ten times, ms": second[work] / 1000,
    growth: ratio(second[work] / first[work], LINEAR),
  }));
  printTable(title, rows);
  growths.push(...column(rows, "growth"));
}

/** The same rules as people type them, in both formats that read such cells. */
function typedTable(size) {
  const rules = Array.from({ length: size }, () => {
    const from = below(50_000);
    return [
      `region ${below(40)}`,
      `${from}-${from + below(900)}`,
      `< ${below(99)}`,
      below(3) ? "-" : "true",
      `${below(9000) / 100}`,
    ];
  });
  const rows = [["Region", "Amount", "Age", "Member", "out: Price"], ...rules];
  const lines = (table) =>
    table
      .toSpliced(
        1,
        0,
        table[0].map(() => "-"),
      )
      .map((row) => `| ${row.join(" | ")} |`)
      .join("\n");
  const inputs = [
    ["Name", "Type"],
    ["Region", "text"],
    ["Amount", "number"],
    ["Age", "number"],
    ["Member", "boolean"],
  ];
  return {
    csv: `Hit policy,First\n${rows.join("\n")}\n`,
    markdown: formatMarkdown(
      `# Prices\n\n## Inputs\n\n${lines(inputs)}\n\n## Price\n\nHit policy: first\n\n${lines(rows)}\n`,
    ),
  };
}

const markdownRows = [];
for (const rules of [10_000, 100_000]) {
  const { csv, markdown } = typedTable(rules);
  deepStrictEqual(readModel(markdown).decisions[0].logic.rules, (await readSpreadsheet(csv)).decisions[0].logic.rules);
  const times = await race(
    { markdown: () => loadModel(markdown), csv: async () => loadModel(await readSpreadsheet(csv)) },
    { rounds: rules > 10_000 ? 2 : 7 },
  );
  markdownRows.push({
    rules,
    "Markdown, ms": times.markdown / 1000,
    "CSV, ms": times.csv / 1000,
    "of the CSV's time": ratio(times.markdown / times.csv, { atMost: 2 }),
  });
}
printTable("Loading Markdown", markdownRows);

const ofCsv = column(markdownRows, "of the CSV's time");
const leads = column(xmlRows, "times as fast");
const inAndOut = (row) =>
  `${show(row["read VDJ, ms"])} ms (${show(row["of JSON.parse"])} the time of \`JSON.parse\`), ${show(row["write VDJ, ms"])} ms, ${show(row["write XML, ms"])} ms`;
report([
  ["Reading DMN XML", `${span(leads)}; ${show(xmlRows.at(-1)["Ruling, ms"])} ms for 10,000 rules`, leads],
  ["Loading Markdown", `${span(ofCsv)}; ${show(markdownRows[0]["Markdown, ms"])} ms for 10,000 rules`, ofCsv],
  ["10,000 rules", inAndOut(growthRows[0])],
  ["100,000 rules", `${inAndOut(growthRows[1])}; ${show(growthRows[1]["its model, MB"])} MB once read`],
  ["Ten times", `${span(growths)} the time`, growths],
]);
