// Whole models beside hand-written code, as generated code and as closures.
import assert from "node:assert/strict";
import { loadModelFile } from "../../dist/node.js";
import { wholeModels } from "../engine/by-hand.js";
import { printTable, race, ratio } from "../measure.js";
import { column, list, report } from "../report.js";

/** Doubles round some exact halves the wrong way, so an amount may be a cent off for each rounding in it. */
function assertNear(exact, rough) {
  if (typeof exact === "number") assert.ok(Math.abs(exact - rough) < 0.045, `${exact} against ${rough}`);
  else if (typeof exact !== "object" || exact === null) assert.equal(exact, rough);
  else for (const key of Object.keys({ ...exact, ...rough })) assertNear(exact[key], rough[key]);
}

const rows = [];
for (const [file, byHand, someInputs] of wholeModels) {
  const [model, closures] = [await loadModelFile(file), await loadModelFile(file, { codegen: "off" })];
  // As a program gets them: parsed from JSON.
  const inputs = JSON.parse(JSON.stringify(Array.from({ length: 1024 }, someInputs)));
  const times = await race({
    ruling: (call) => model.evaluate(inputs[call & 1023]),
    closures: (call) => closures.evaluate(inputs[call & 1023]),
    byHand: (call) => byHand(inputs[call & 1023]),
  });
  for (const each of inputs) {
    assert.deepEqual(model.evaluate(each), { outputs: closures.evaluate(each).outputs, diagnostics: [] });
    assertNear(model.evaluate(each).outputs, byHand(each));
  }
  rows.push({
    model: byHand.name,
    "by hand, µs": times.byHand,
    "Ruling, µs": times.ruling,
    time: ratio(times.ruling / times.byHand, { atMost: 5 }),
    "closures, µs": times.closures,
    "their time": ratio(times.closures / times.byHand),
  });
}
printTable("One evaluation, over the time of hand-written doubles", rows);

report([
  ["Five whole models", `${list(column(rows, "time"))}; ${list(column(rows, "Ruling, µs"))} µs`, column(rows, "time")],
  ["The same by the closures", `${list(column(rows, "their time"))}; ${list(column(rows, "closures, µs"))} µs`],
]);
