// GoRules Zen, whose native addon is loaded directly, and the fastest ways to call it.
import { createRequire } from "node:module";

export const zen = createRequire(import.meta.url)("zen2");

// Zen otherwise offers each node the results of the nodes before it, which no graph here reads.
zen.overrideConfig({ nodesInContext: false });

const KEY = "graph";
const BATCH_SIZE = 256;
const IN_FLIGHT = 64;

/**
 * Zen compiles a graph, and indexes its tables, only in a `ZenDecisionContent` or a static loader. Given plain bytes
 * or an object, `createDecision` does neither, and large tables are then many times slower.
 */
export function compileZen(graph) {
  const engine = new zen.ZenEngine({ loader: { type: "static", content: { [KEY]: graph } } });
  const decision = engine.createDecision(new zen.ZenDecisionContent(graph));
  return {
    evaluate: (input) => decision.evaluate(input),
    /** Several batches are in flight, so that Zen's threads work while the main thread converts values. */
    async evaluateBatch(inputs) {
      const batches = [];
      for (let first = 0; first < inputs.length; first += BATCH_SIZE) {
        const requests = inputs.slice(first, first + BATCH_SIZE).map((context) => ({ key: KEY, context }));
        batches.push(engine.evaluateBatch(requests));
      }
      return (await Promise.all(batches)).flat().map(({ data }) => data);
    },
  };
}

/** Each way to evaluate all of `inputs` on a compiled graph. Each gives Zen's responses in the inputs' order. */
export function zenWays({ evaluate, evaluateBatch }, inputs) {
  async function inLanes(lanes) {
    const responses = [];
    let next = 0;
    const lane = async () => {
      for (let index = next++; index < inputs.length; index = next++) responses[index] = await evaluate(inputs[index]);
    };
    await Promise.all(Array.from({ length: lanes }, lane));
    return responses;
  }
  return {
    "one at a time": async () => inLanes(1),
    [`${IN_FLIGHT} in flight`]: async () => inLanes(IN_FLIGHT),
    "`evaluateBatch`": async () => evaluateBatch(inputs),
  };
}
