// Seeded variations of a graph's inputs, and seeded expressions and graphs, on which Ruling must agree with Zen.
import { cellNode, expressionNode, graphOf, outputNode, switchNode, tableNode } from "./corpus.js";

const picker = (random) => (items) => items[Math.floor(random() * items.length)];

/** Changes some values to others that the graph or its tests name. With `isOdd`, some are also dropped or mistyped. */
export function variations({ graph, tests }, count, random, isOdd) {
  const pick = picker(random);
  const contents = JSON.stringify(
    graph.nodes.map(({ content }) => content?.rules ?? content?.expressions ?? content?.statements),
  );
  const words = [...contents.matchAll(/'([^'"]*)'|\\"([^'"]*)\\"/g)].map(([, a, b]) => a ?? b);
  const numbers = [...contents.matchAll(/[ ("[](-?\d+(?:\.\d+)?)[ )\]"]/g)].map(([, digits]) => Number(digits));
  function vary(value) {
    if (isOdd && random() < 0.06) return pick([undefined, null, "5", 0, true, [], {}, [1], { a: null }]);
    if (Array.isArray(value)) return value.filter(() => random() < 0.9).map((item) => vary(item) ?? null);
    if (typeof value === "object") return value && varyFields(value);
    if (random() < 0.6) return value;
    if (typeof value === "boolean") return !value;
    if (typeof value === "string") return isOdd || !/\d/.test(value) ? (pick(words) ?? value) : value;
    return isOdd && numbers.length > 0 && random() < 0.5
      ? pick(numbers)
      : Number((value * 2 * random()).toFixed(Number.isInteger(value) ? 0 : 2));
  }
  const varyFields = (object) => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, vary(value)]));
  return Array.from({ length: count }, () => JSON.parse(JSON.stringify(varyFields(pick(tests).input))));
}

export const sampleInput = {
  n: 3,
  m: -1.5,
  s: "ab",
  t: true,
  f: false,
  z: null,
  l: [1, 2, 3],
  o: { p: 1, q: { r: "x" } },
  k: [{ p: 1 }, { p: 2, n: 5 }],
};

const atoms =
  "n m s t f z l o o.p o.q o.q.r k none 0 1 2 2.5 'ab' 'a' true false null [] d('2024-02-29') '2024-03-01'".split(" ");
const forms = [
  ..."+ - * / % == != < <= > >= in ?? and or".split(" ").map((operator) => `@ ${operator} @`),
  ..."len abs floor ceil round sum min max avg median mode flatten merge mergeDeep number bool type isNumeric upper date year d"
    .split(" ")
    .map((name) => `${name}(@)`),
  ..."contains startsWith split round".split(" ").map((name) => `${name}(@, @)`),
  ..."all some none one count filter map flatMap".split(" ").flatMap((name) => [`${name}(@, # > @)`, `${name}(l, @)`]),
  ...[
    "(@)",
    "not @",
    "-@",
    "@ ? @ : @",
    "(@ ? @ : @)",
    "[@, @]",
    "{a: @, n: @}",
    "(@)[@]",
    "(@).p",
    "(@)[@:@]",
    "@ not in [@, @]",
    "@ in [@..@)",
  ],
  ...["d(@).add(@, 'M')", "d(@).isBefore(@)", "d(@).diff(@, 'day')"],
];

export function randomExpression(random, depth = 2, names = atoms) {
  const pick = picker(random);
  return depth === 0 || random() < 0.15
    ? pick(names)
    : pick(forms).replaceAll("@", () => randomExpression(random, depth - 1, names));
}

function randomCell(random) {
  const pick = picker(random);
  const operand = () => randomExpression(random, pick([0, 0, 0, 1]), [...atoms, "$", "$", "$", "3"]);
  const test = () =>
    pick(["@", "@", "> @", "<= @", "!= @", "[@..@]", "[@, @]", "not in [@]", "$ == @"]).replaceAll("@", operand);
  return pick(["@", "@", "@, @", "@ and @", "@ or @ and @"]).replaceAll("@", test);
}

/** One expression, as a value, a condition, an output or a cell. */
export function randomExpressionGraph(random) {
  const pick = picker(random);
  const text = randomExpression(random, pick([1, 2, 2, 3]));
  const node = pick([
    () => expressionNode("a", { "x.value": text }),
    () => cellNode("a", text, ""),
    () => tableNode("a", [], ["x.value"], [[text], ["'skipped'"]]),
    () => cellNode("a", randomCell(random), randomExpression(random, pick([0, 0, 1]))),
  ])();
  return graphOf([node], "ia");
}

/** A few nodes of every kind and setting, which set and read the same few fields. */
export function randomGraph(random) {
  const pick = picker(random);
  const some = (most, make) => Array.from({ length: 1 + Math.floor(random() * most) }, make);
  const key = () => pick(["n", "x", "y", "o", "o.p", "o.q.r", "o.w", "u.v", "u.w"]);
  // Zen shares an object between its copies and later changes it in place, which can make a cycle that crashes it.
  const sized = (path) => `(type(${path}) in ['object', 'array'] ? len(keys(${path})) : ${path})`;
  const read = () => sized(pick(["n", "x", "o", "o.p", "u", "u.v", "o.q.r"]));
  const value = () =>
    pick(["1", "'a'", "null", read(), read(), read(), "{p: 7, w: null}", `{q: {r: ${read()}}}`, "n * 2"]);
  const condition = () => pick(["", "true", "false", "n > 2", "x == 1", "o.p == 1", "y != null", "u.v == 'a'"]);
  const settings = () => ({
    passThrough: random() < 0.7,
    ...pick([
      {},
      {},
      {},
      {},
      { outputPath: key() },
      { inputField: "o ?? {}" },
      { inputField: "k ?? []", executionMode: "loop", outputPath: key() },
    ]),
  });
  const nodes = some(6, (_, index) => {
    const id = "abcdef"[index];
    const outputs = some(2, key);
    const rules = some(3, () => [condition(), ...outputs.map(() => (random() < 0.2 ? "" : value()))]);
    return pick([
      () =>
        expressionNode(
          id,
          some(3, () => [key(), value()]),
          settings(),
        ),
      () => tableNode(id, [""], outputs, rules, settings()),
      () => tableNode(id, [""], outputs, rules, { ...settings(), hitPolicy: "collect", outputPath: key() }),
      () => switchNode(id, [condition(), condition()], pick(["first", "collect"])),
    ])();
  });
  const edges = nodes.flatMap(({ id }, index) => {
    const sources = new Set(
      some(2, () => pick([{ id: "i" }, ...nodes.slice(0, index), ...nodes.slice(0, index).slice(-1)])),
    );
    return [...sources].map((source) => `${source.id}${id}${source.type === "switchNode" ? pick([0, 1]) : ""}`);
  });
  // Zen's answer depends on shared objects and on its order of visits where several nodes end a graph, so they get an output.
  const ends = nodes.filter(({ id }) => !edges.some((edge) => edge[0] === id));
  if (ends.length > 2 || random() < 0.5) {
    nodes.push(outputNode("o"));
    edges.push(...ends.map(({ id, type }) => `${id}o${type === "switchNode" ? 0 : ""}`));
  }
  return graphOf(nodes, edges.join(" "));
}
