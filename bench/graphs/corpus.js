// GoRules' own graphs and expression tests, which are outside data, and small graphs built from their parts.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { shared } from "../../test/outside-data.js";

export const folder = shared("zen");

export const sharedGraphs = () =>
  readdirSync(join(folder, "graphs")).map((file) => {
    const { tests, ...graph } = JSON.parse(readFileSync(join(folder, "graphs", file), "utf8"));
    return { name: file.replace(/\.json$/, ""), graph, tests };
  });

/** The tests use no more of JSON5 than bare keys and single quotes. */
const parseJson5 = (text) =>
  JSON.parse(
    text.replace(/"[^"]*"|'([^']*)'|([\w$]+)(?=\s*:)/g, (whole, single, key) =>
      whole[0] === '"' ? whole : JSON.stringify(single ?? key),
    ),
  );

/** Each test as a graph, with its input and the result that it must give. A unary test stands in a table's cell. */
export function expressionTests(file) {
  const lines = readFileSync(join(folder, "expressions", `${file}.csv`), "utf8").split(/\r?\n/);
  return lines.slice(1).flatMap((line) => {
    if (!line.trim() || line.startsWith("#")) return [];
    const [, quoted, plain, rest] = /^(?:"([^"]*)"|([^;]*));(.*)$/.exec(line);
    const [output, input] = rest.split(";").reverse();
    const text = quoted ?? plain;
    const expected = parseJson5(output);
    const node = file === "unary" ? cellNode("a", text) : expressionNode("a", { "x.value": text });
    return {
      text,
      graph: graphOf([node], "ia"),
      input: parseJson5(input?.trim() || "{}"),
      result: { x: { value: expected } },
    };
  });
}

export const expressionNode = (id, entries, settings) => ({
  id,
  type: "expressionNode",
  content: {
    expressions: (Array.isArray(entries) ? entries : Object.entries(entries)).map(([key, value], index) => ({
      id: `${index}`,
      key,
      value,
    })),
    ...settings,
  },
});

/** Each rule is a row of its cells, inputs first. */
export function tableNode(id, inputs, outputs, rules, settings) {
  const columns = [...inputs, ...outputs].map((field, index) => ({ id: `c${index}`, name: "", field }));
  const content = {
    hitPolicy: "first",
    inputs: columns.slice(0, inputs.length),
    outputs: columns.slice(inputs.length),
    rules: rules.map((cells) => Object.fromEntries(cells.map((cell, index) => [`c${index}`, cell]))),
  };
  return { id, type: "decisionTableNode", content: { ...content, ...settings } };
}

export const cellNode = (id, cell, field = "$") =>
  tableNode(
    id,
    [field],
    ["x.value"],
    [
      [cell, "true"],
      ["", "false"],
    ],
  );

export const switchNode = (id, conditions, hitPolicy = "first") => ({
  id,
  type: "switchNode",
  content: { hitPolicy, statements: conditions.map((condition, index) => ({ id: `${index}`, condition })) },
});

export const outputNode = (id, content = {}) => ({ id, type: "outputNode", content });

/** The input node is `i`. An edge is two one-letter ids and, from a switch, the position of its statement: "is sa0". */
export const graphOf = (nodes, edges, input = {}) => ({
  nodes: [{ id: "i", type: "inputNode", content: input }, ...nodes].map((node) => ({ name: node.id, ...node })),
  edges: (edges.match(/\S+/g) ?? []).map(([sourceId, targetId, sourceHandle], index) => ({
    id: `${index}`,
    sourceId,
    targetId,
    sourceHandle,
  })),
});
