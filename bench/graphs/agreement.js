// Compares Ruling's answer on a graph with the real Zen's.
import { loadModel } from "../../dist/index.js";
import { zen } from "../tables/zen.js";

/** Zen keeps 28 digits and Ruling 34, so a quotient may differ in the last digit of a double. */
export function isSame(a, b) {
  if (typeof a === "number" && typeof b === "number") return Math.abs(a - b) <= 1e-14 * Math.abs(a) + 1e-24;
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return a === b;
  const keys = Object.keys(a);
  return (
    Array.isArray(a) === Array.isArray(b) &&
    keys.length === Object.keys(b).length &&
    keys.every((key) => isSame(a[key], b[key]))
  );
}

/** Zen is quicker where it need not offer each node the outputs of the others. */
export const offerNodes = (graph) => zen.overrideConfig({ nodesInContext: JSON.stringify(graph).includes("$nodes") });

const engine = new zen.ZenEngine();

/** The inputs on which the two differ. Where either fails, its answer is null. */
export async function differences(graph, inputs, model = loadModel(graph)) {
  offerNodes(graph);
  const decision = engine.createDecision(new zen.ZenDecisionContent(graph));
  const found = [];
  for (const input of inputs) {
    const expected = await decision.evaluate(input).then(
      ({ result }) => result,
      () => null,
    );
    const { outputs, diagnostics } = model.evaluate(input);
    if (!isSame(expected, outputs.result)) found.push({ input, zen: expected, ruling: outputs.result, diagnostics });
  }
  return found;
}
