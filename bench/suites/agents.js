// Agent decisions: what evaluateAsync adds where no agent is needed, how questions scale, and the calls avoided.
import assert from "node:assert/strict";
import { sharedAgent } from "../../dist/agents.js";
import { AgentTally, loadModel, replay } from "../../dist/index.js";
import { loadModelFile } from "../../dist/node.js";
import { LINEAR, printTable, race, ratio, seeded } from "../measure.js";
import { column, list, report, show } from "../report.js";

const refunds = await loadModelFile(new URL("../../examples/refunds/refunds.dmn", import.meta.url));
const random = seeded(4);
const claims = ["faulty", "wrong item", "changed mind", "unclear"];
const agent = async ({ prompt }) => ({ value: claims[prompt.length % claims.length] });

// Days and amounts fall off exponentially, with means of 25 days and 120; a tenth of orders are final sales.
const spread = (mean) => Math.round(-mean * Math.log(1 - random()));
const requests = Array.from({ length: 10_000 }, (_, index) => ({
  Order: { amount: spread(120), "days since delivery": spread(25), "final sale": random() < 0.1 },
  Customer: { email: `c${index}@example.com`, "refunds this year": spread(1) },
  Message: `Request ${index}${"!".repeat(index % 4)}`,
}));

function tableModel(rules) {
  const logic = {
    kind: "decisionTable",
    hit_policy: "FIRST",
    inputs: [{ expression: "x", type_ref: "number" }],
    outputs: [{ name: "band" }],
    rules: Array.from({ length: rules }, (_, rule) => ({ when: [`< ${rule + 1}`], then: [String(rule)] })),
  };
  return loadModel({
    vdj: "1.0",
    id: "m",
    input_data: [{ name: "x" }],
    decisions: [{ name: "Band", required_inputs: ["x"], logic }],
  });
}

const settled = requests.filter((inputs) => refunds.evaluate(inputs).diagnostics.length === 0);
const overhead = [];
for (const [name, model, rows] of [
  ["one table, no agent decision", tableModel(100), Array.from({ length: 100 }, (_, x) => ({ x }))],
  ["refunds, agent not needed", refunds, settled],
]) {
  const options = { agent };
  const recording = { agent, record: true };
  for (const inputs of rows) assert.deepEqual(await model.evaluateAsync(inputs, options), model.evaluate(inputs));
  const times = await race({
    plain: (call) => model.evaluate(rows[call % rows.length]),
    awaited: awaiting((call) => model.evaluateAsync(rows[call % rows.length], options)),
    recorded: awaiting((call) => model.evaluateAsync(rows[call % rows.length], recording)),
    empty: async () => {},
  });
  overhead.push({
    model: name,
    "evaluate, µs": times.plain,
    "evaluateAsync, µs": times.awaited,
    "of which an empty await": times.empty,
    "ratio (target 2×)": ratio(times.awaited / times.plain, { atMost: 2 }),
    "with a record, µs": times.recorded,
  });
}
printTable("Where no agent is needed", overhead);

/** `race` awaits the result of an async function. A real one around the call would add two turns of its own. */
function awaiting(work) {
  return Object.setPrototypeOf(
    work,
    Object.getPrototypeOf(async () => {}),
  );
}

const question = (index) => ({
  kind: "agentDecision",
  agent: {
    prompt_template: "Rate item {{.n}}.",
    input_bindings: [{ name: "n", feel: index }],
    output_type: { type_ref: "number" },
    validator: "value >= 0",
  },
});
const echo = async ({ inputs }) => ({ value: inputs.n });
const shapes = {
  "one loop": (size) => ({
    business_knowledge_models: [
      {
        name: "rate",
        encapsulated_logic: { kind: "functionDefinition", parameters: [{ name: "i" }], body: question("i") },
      },
    ],
    decisions: [
      {
        name: "All",
        required_knowledge: ["rate"],
        logic: { kind: "literalExpression", text: `for i in 1..${size} return rate(i)` },
      },
    ],
  }),
  "a box each": (size) => ({
    decisions: [
      { name: "All", logic: { kind: "list", elements: Array.from({ length: size }, (_, i) => question(`${i + 1}`)) } },
    ],
  }),
};
// Here each question is made from the answer before it.
shapes["a chain in a loop"] = (size) => {
  const model = shapes["one loop"](size);
  model.decisions[0].logic.text = `for i in 1..${size} return rate(if i = 1 then 1 else partial[-1] + 1)`;
  return model;
};
shapes["a chain of decisions"] = (size) => {
  const names = Array.from({ length: size }, (_, i) => `D${i + 1}`);
  const link = (name, i) => ({
    name,
    required_decisions: names.slice(Math.max(0, i - 1), i),
    logic: question(i === 0 ? "1" : `${names[i - 1]} + 1`),
  });
  const all = { kind: "literalExpression", text: `for i in 1..${names.at(-1)} return i` };
  return { decisions: [...names.map(link), { name: "All", required_decisions: names.slice(-1), logic: all }] };
};
const scaling = [];
for (const [shape, build] of Object.entries(shapes)) {
  const contenders = {};
  for (const size of [100, 1000, 10_000]) {
    const model = loadModel({ vdj: "1.0", id: "m", ...build(size) });
    const { outputs, record } = await model.evaluateAsync({}, { agent: echo, record: true });
    assert.deepEqual(
      outputs.All,
      Array.from({ length: size }, (_, i) => i + 1),
    );
    assert.deepEqual((await replay(model, record)).differences, []);
    contenders[size] = async () => model.evaluateAsync({}, { agent: echo });
  }
  const times = await race(contenders, { rounds: 5 });
  scaling.push({
    questions: shape,
    ...Object.fromEntries(Object.entries(times).map(([size, time]) => [`µs each of ${size}`, time / size])),
    "1,000 against 100 (linear is 10×)": ratio(times[1000] / times[100], LINEAR),
  });
}
printTable("Many questions in one evaluation, with an agent that answers at once", scaling);

const [onDemand, everything] = [new AgentTally(), new AgentTally()];
const shared = sharedAgent(agent);
for (const inputs of requests) {
  const lazy = await refunds.evaluateAsync(inputs, { agent: shared, tally: onDemand });
  const eager = await refunds.evaluateAsync(inputs, { agent, tally: everything, decision: ["Claim", "Outcome"] });
  assert.equal(lazy.outputs.Outcome, eager.outputs.Outcome);
}
const avoided = `${(100 * (1 - onDemand.calls / everything.calls)).toFixed(1)}%`;
printTable("Calls on the refunds example", [
  {
    requests: requests.length.toLocaleString("en"),
    "asking everything": everything.calls.toLocaleString("en"),
    "on demand": onDemand.calls.toLocaleString("en"),
    avoided,
  },
]);

const costs = column(overhead, "ratio (target 2×)");
const recordCost = overhead[0]["with a record, µs"] - overhead[0]["evaluateAsync, µs"];
const each = (row) => `${list([100, 1000, 10_000].map((size) => row[`µs each of ${size}`]))} µs`;
const growths = column(scaling, "1,000 against 100 (linear is 10×)");
report([
  [
    "`evaluateAsync`",
    `${show(costs[0])} on one table, ${show(costs[1])} on the refunds example; a record adds ${show(recordCost)} µs`,
    costs,
  ],
  ["The time a question", `${each(scaling[0])} from a loop; ${each(scaling[1])} from a box each`, growths.slice(0, 2)],
  ["The same where", `${each(scaling[2])} from a loop; ${each(scaling[3])} as decisions`, growths.slice(2)],
  ["Calls avoided", avoided],
]);
