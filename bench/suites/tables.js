// Decision tables: evaluation beside Zen and a chain of `if`s, and loading beside Zen.
import assert from "node:assert/strict";
import { writeDmn } from "../../dist/formats.js";
import { loadModel } from "../../dist/index.js";
import { fastestOf, printTable, race, ratio } from "../measure.js";
import { column, list, report, span } from "../report.js";
import { generateTable, priceFromZen } from "../tables/generate.js";
import { compileZen, zen, zenWays } from "../tables/zen.js";

const engine = new zen.ZenEngine();
const rows = [];

/** The same table over the fields of one input, `order`, and read by a formula that gives its result again. */
function withinGraph({ input_data, decisions: [decision], ...rest }) {
  const inputs = decision.logic.inputs.map((column) => ({ ...column, expression: `order.${column.expression}` }));
  return {
    ...rest,
    item_definitions: [{ name: "tOrder", components: input_data.map(({ variable }) => variable) }],
    input_data: [{ name: "order", variable: { name: "order", type_ref: "tOrder" } }],
    decisions: [
      {
        ...decision,
        id: "table",
        name: "table",
        variable: undefined,
        required_inputs: ["order"],
        logic: { ...decision.logic, inputs },
      },
      {
        name: decision.name,
        required_decisions: ["table"],
        logic: { kind: "literalExpression", text: "if table != null then table else null" },
      },
    ],
  };
}

for (const size of [10, 100, 1000, 10_000]) {
  for (const hitPolicy of ["FIRST", "UNIQUE", "COLLECT"]) {
    // Each model has a decision of its own name, as in a real program: V8 is quicker where all are named alike.
    const name = `price ${rows.length}`;
    const table = generateTable(size, hitPolicy, 1, name);
    const input = (call) => table.inputs[call & 1023];
    const model = loadModel(JSON.stringify(table.vdj));
    const nested = loadModel(JSON.stringify(withinGraph(table.vdj)));
    const closures = loadModel(JSON.stringify(table.vdj), { codegen: "off" });
    const orders = table.inputs.map((order) => ({ order }));
    const ways = zenWays(compileZen(table.zen), table.inputs);
    const chain = table.handWritten();
    const prices = table.inputs.map(chain);
    // Enough calls for the models to be hot, and their tables split.
    for (let call = 0; call < 2048 + 6 * size; call++) {
      const { outputs, diagnostics } = model.evaluate(input(call));
      assert.deepEqual(diagnostics, []);
      assert.deepEqual(outputs[name], prices[call & 1023]);
      assert.deepEqual(nested.evaluate(orders[call & 1023]), { outputs, diagnostics });
      assert.deepEqual(closures.evaluate(input(call)), { outputs, diagnostics });
    }
    for (const way of Object.values(ways)) assert.deepEqual((await way()).map(priceFromZen), prices);
    const times = await race({
      ruling: (call) => model.evaluate(input(call)),
      nested: (call) => nested.evaluate(orders[call & 1023]),
      closures: (call) => closures.evaluate(input(call)),
      chain: (call) => chain(input(call)),
      ...ways,
    });
    const fastest = fastestOf(times, Object.keys(ways));
    const zenBest = fastest.time / table.inputs.length;
    rows.push({
      rules: size.toLocaleString("en"),
      "hit policy": hitPolicy,
      "Ruling, µs": times.ruling,
      "Zen, µs": zenBest,
      "its fastest way": fastest.name,
      "to Zen": ratio(zenBest / times.ruling, { atLeast: 100 }),
      "within a graph, µs": times.nested,
      "that, to Zen": ratio(zenBest / times.nested, { atLeast: 100 }),
      "closures, to Zen": ratio(zenBest / times.closures),
      "`if` chain, µs": times.chain,
      "to the chain": ratio(times.chain / times.ruling, { atLeast: size >= 1000 ? 1 : 0 }),
    });
  }
}
printTable("One evaluation of a table (Zen's time includes its call into native code)", rows);

const loads = [];
for (const hitPolicy of ["FIRST", "UNIQUE"]) {
  const table = generateTable(10_000, hitPolicy, 2);
  const [vdj, graph, [input]] = [JSON.stringify(table.vdj), Buffer.from(JSON.stringify(table.zen)), table.inputs];
  const xml = writeDmn(loadModel(vdj).definitions);
  const expected = priceFromZen(await engine.createDecision(graph).evaluate(input));
  for (const source of [vdj, xml]) assert.equal(loadModel(source).evaluate(input).outputs.price, expected);
  const times = await race({
    vdj: () => loadModel(vdj).evaluate(input),
    xml: () => loadModel(xml).evaluate(input),
    zen: async () => engine.createDecision(graph).evaluate(input),
    zenCompiled: async () => engine.createDecision(new zen.ZenDecisionContent(graph)).evaluate(input),
  });
  loads.push({
    "hit policy": hitPolicy,
    "from VDJ, ms": times.vdj / 1000,
    "Zen with no index, ms": times.zen / 1000,
    "Zen compiled, ms": times.zenCompiled / 1000,
    "to the faster": ratio(Math.min(times.zen, times.zenCompiled) / times.vdj, { atLeast: 1.2 }),
    "from XML, ms": times.xml / 1000,
  });
}
printTable("Loading 10,000 rules from text, to the first answer", loads);

const of = (size, name) =>
  column(
    rows.filter(({ rules }) => rules === size),
    name,
  );
const spans = (sizes, name) => [
  sizes.map((size) => span(of(size, name))).join("; "),
  sizes.flatMap((size) => of(size, name)),
];
report([
  ...["10", "100", "1,000", "10,000"].map((size) => [
    `${size} rules |`,
    `${list(of(size, "to Zen"))}; ${list(of(size, "Ruling, µs"))} µs`,
    of(size, "to Zen"),
  ]),
  ["10 rules within", list(of("10", "that, to Zen")), of("10", "that, to Zen")],
  ["The same with 100", ...spans(["100", "1,000", "10,000"], "that, to Zen")],
  ["By the closures", spans(["10", "100", "1,000", "10,000"], "closures, to Zen")[0]],
  ["1,000 and 10,000 rules", ...spans(["1,000", "10,000"], "to the chain")],
  [
    "Loading",
    `${list(column(loads, "to the faster"))}; ${list(column(loads, "from VDJ, ms"))} ms`,
    column(loads, "to the faster"),
  ],
  ["The same from XML", `${list(column(loads, "from XML, ms"))} ms`],
]);
