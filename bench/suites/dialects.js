// One table as standard DMN, in each version of Camunda and with JUEL cells: a dialect should cost nothing.
import assert from "node:assert/strict";
import { readModel, writeDmn } from "../../dist/formats.js";
import { loadModel } from "../../dist/index.js";
import { printTable, race, ratio } from "../measure.js";
import { column, report, span } from "../report.js";
import { generateTable } from "../tables/generate.js";

function toJuel(cell) {
  const range = /^\[(.*)\.\.(.*)\)$/.exec(cell);
  if (range) return `cellInput >= ${range[1]} && cellInput < ${range[2]}`;
  if (cell === "-") return "";
  return /^[<>]/.test(cell) ? `cellInput ${cell}` : `cellInput == ${cell.replaceAll(", ", " || cellInput == ")}`;
}

/** The model as Camunda's editors save it: with no input data, and with Java's types. */
function forCamunda(vdj, inJuel) {
  const model = readModel(JSON.stringify(vdj));
  const [decision] = model.decisions;
  Object.assign(model, { inputData: [], expressionLanguage: inJuel ? "juel" : undefined });
  decision.requiredInputs = [];
  for (const { expression } of decision.logic.inputs)
    if (expression.typeRef === "number") expression.typeRef = expression.text === "age" ? "integer" : "double";
  if (inJuel) for (const rule of decision.logic.rules) rule.when = rule.when.map(toJuel);
  return writeDmn(model);
}

const rows = [];
for (const [size, hitPolicy] of [
  [10, "UNIQUE"],
  [1000, "FIRST"],
  [10_000, "FIRST"],
]) {
  const { vdj, inputs } = generateTable(size, hitPolicy);
  const [plain, feel, juel] = [writeDmn(readModel(JSON.stringify(vdj))), forCamunda(vdj, false), forCamunda(vdj, true)];
  const loaders = {
    standard: () => loadModel(plain),
    "Camunda 8": () => loadModel(feel, { dialect: "camunda" }),
    "Camunda 7": () => loadModel(feel, { dialect: "camunda7" }),
    JUEL: () => loadModel(juel, { dialect: "camunda7" }),
  };
  const models = Object.entries(loaders).map(([name, load]) => [name, load()]);
  for (const input of inputs)
    for (const [, model] of models) assert.deepEqual(model.evaluate(input), models[0][1].evaluate(input));
  const evaluators = Object.fromEntries(
    models.map(([name, model]) => [name, (call) => model.evaluate(inputs[call & 1023])]),
  );
  for (const [work, contenders] of Object.entries({ evaluate: evaluators, load: loaders })) {
    const { standard, ...others } = await race(contenders, { rounds: 9 });
    const ratios = Object.entries(others).map(([name, time]) => [name, ratio(time / standard)]);
    rows.push({ rules: size.toLocaleString("en"), work, "standard, µs": standard, ...Object.fromEntries(ratios) });
  }
}
printTable("A table in Camunda's dialects, as multiples of its time as standard DMN", rows);

const over = (work, ...names) =>
  span(
    names.flatMap((name) =>
      column(
        rows.filter((row) => row.work === work),
        name,
      ),
    ),
  );
const camunda = ["Camunda 7", "Camunda 8"];
report([
  [
    "A table of",
    `${over("evaluate", ...camunda, "JUEL")} to evaluate; ${over("load", ...camunda)} to load, and ${over("load", "JUEL")} for JUEL`,
  ],
]);
