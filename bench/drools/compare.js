// Runs Drools beside Ruling, and counts the decisions with equal values, and those that also agree in whether they failed.
// It fails on a difference that has no known reason, or where under 99.5% of the values of KIE's files are equal.
// `--seed N` generates other models, and `--show` prints an example of each reason.
import { parseArgs } from "node:util";
import { evaluateFeel, loadModel } from "../../dist/index.js";
import { generatedExpressions, generatedTables } from "./generated-models.js";
import { realModels } from "./real-models.js";
import { reasons } from "./reasons.js";
import { startDrools } from "./server.js";

const TARGET = 0.995;
const options = { seed: { type: "string", default: "1" }, show: { type: "boolean" } };
const { seed, show } = parseArgs({ options }).values;

const holds = (expression, inputs) => evaluateFeel(expression, inputs).value === true;

/** Drools sends doubles and Java's formats: two days are "PT48H". */
function isSame(ours, theirs) {
  if (typeof ours === "number" && typeof theirs === "number") return Math.abs(ours - theirs) <= 1e-14 * Math.abs(ours);
  if (typeof ours === "string" && typeof theirs === "string")
    return ours === theirs || (/^-?P[\dT]/.test(ours) && holds("duration(ours) = duration(theirs)", { ours, theirs }));
  if (!ours || !theirs || typeof ours !== "object" || typeof theirs !== "object") return ours === theirs;
  const keys = Object.keys(ours);
  const isAlike = Array.isArray(ours) === Array.isArray(theirs) && keys.length === Object.keys(theirs).length;
  return isAlike && keys.every((key) => isSame(ours[key], theirs[key]));
}

/** The XML of a decision and of those that it requires. */
function logicOf(xml, id) {
  const own = new RegExp(`<(\\w+:)?decision [^>]*id="${id}".*?</\\1decision>`, "s").exec(xml)?.[0] ?? "";
  const below = [...own.matchAll(/requiredDecision href="#([^"]*)"/g)].map(([, each]) => logicOf(xml, each));
  return [own.replace(/<(\w+Requirement)\b.*?<\/\1>/gs, "").replaceAll("&lt;", "<"), ...below].join("\n");
}

async function* outcomesOf(drools, { name, files, inputs: cases }) {
  const [xml, ...imports] = Object.values(files);
  const model = loadModel(xml, { dialect: "kie", imports });
  for (const inputs of cases) {
    const reply = await drools.evaluate(files, inputs);
    if (!reply) return console.log(`Drools cannot run ${name}.`);
    for (const { decisionId, decisionName, result, evaluationStatus } of reply.decisionResults) {
      if (!model.definitions.decisions.some(({ name }) => name === decisionName)) continue;
      const { outputs, diagnostics } = model.evaluate(inputs, { decision: decisionName });
      const value = outputs[decisionName];
      const ours = { value, failed: value === null && diagnostics.some(({ severity }) => severity === "error") };
      const theirs = { value: result, failed: evaluationStatus !== "SUCCEEDED" };
      const isEqual = isSame(ours.value, theirs.value);
      const agrees = isEqual && ours.failed === theirs.failed;
      const details = !agrees && { logic: logicOf(xml, decisionId), status: evaluationStatus, diagnostics, reply };
      yield { isEqual, agrees, name, decision: decisionName, inputs, ours, theirs, ...details };
    }
  }
}

function print({ name, decision, inputs, ours, theirs, logic, diagnostics }) {
  const lines = { inputs, Ruling: ours, Drools: theirs, diagnostics: diagnostics.map(({ message }) => message) };
  console.log(`  ${name}, ${decision}: ${logic.slice(0, 1500)}`);
  for (const [label, value] of Object.entries(lines)) console.log(`    ${label}: ${JSON.stringify(value)}`);
}

const real = realModels(100, (tests, value) => holds(`value in (${tests})`, { value }));
const groups = {
  "KIE's files": real.filter(({ name }) => name.startsWith("kogito")),
  "Trisotech's files": real.filter(({ name }) => name.startsWith("trisotech")),
  "generated tables": generatedTables(30, Number(seed)),
  "generated expressions": generatedExpressions(30, Number(seed)),
};

const drools = await startDrools();
try {
  for (const [group, models] of Object.entries(groups)) {
    const differences = new Map();
    let [total, equal, agreed, failed] = [0, 0, 0, 0];
    for (const model of models)
      for await (const outcome of outcomesOf(drools, model)) {
        total++;
        if (outcome.isEqual) equal++;
        if (outcome.agrees) {
          agreed++;
          if (outcome.ours.failed) failed++;
          continue;
        }
        const reason = reasons.find(({ explains }) => explains(outcome))?.reason;
        if (!differences.get(reason)?.push(outcome)) differences.set(reason, [outcome]);
      }
    const share = (count) => `${count} (${((100 * count) / total).toFixed(2)}%)`;
    console.log(`\n${group}: of ${total} values, ${share(equal)} are equal`);
    console.log(`  ${share(agreed)} also agree in whether they failed, and ${failed} of those did`);
    for (const [reason, outcomes] of differences) {
      console.log(`${String(outcomes.length).padStart(6)}  ${reason ?? "NOT EXPLAINED"}`);
      const distinct = [...new Map(outcomes.map((each) => [each.logic, each])).values()];
      for (const outcome of distinct.slice(0, reason ? Number(!!show) : 20)) print(outcome);
    }
    if (differences.has(undefined) || (group === "KIE's files" && !(equal / total >= TARGET))) process.exitCode = 1;
  }
} finally {
  drools.stop();
}
