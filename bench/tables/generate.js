// Seeded decision tables, each as VDJ, as a Zen graph and as a hand-written chain of `if`s, with inputs to try.
import { seeded } from "../measure.js";

const COLUMNS = { region: "string", tier: "string", amount: "number", age: "number", member: "boolean" };
const TIERS = ["basic", "silver", "gold", "platinum", "staff"];

// A test is undefined (anything), { among }, or { from, to } with either end left out.
const toFeel = (test) => {
  if (!test) return "-";
  if (test.among) return test.among.map((value) => JSON.stringify(value)).join(", ");
  if (test.from === undefined) return `< ${test.to}`;
  return test.to === undefined ? `>= ${test.from}` : `[${test.from}..${test.to})`;
};

const toJs = (name, test) =>
  test.among
    ? `(${test.among.map((value) => `${name} === ${JSON.stringify(value)}`).join(" || ")})`
    : [test.from !== undefined && `${name} >= ${test.from}`, test.to !== undefined && `${name} < ${test.to}`]
        .filter(Boolean)
        .join(" && ");

/** A tariff: every region and tier has its own bands of amounts, and no two rules overlap. */
function tariff(size, random) {
  const regions = Math.max(1, Math.round(Math.sqrt(size) / 3));
  const bands = size / regions / TIERS.length;
  const rules = [];
  for (let group = 0; rules.length < size; group++) {
    const count = Math.min(size - rules.length, Math.ceil(bands));
    for (let band = 0, from = 0; band < count; band++) {
      const to = from + 50 + Math.floor(random() * 20_000) / 100;
      const amount = {
        from: band === 0 ? undefined : Number(from.toFixed(2)),
        to: band === count - 1 && band > 0 ? undefined : Number(to.toFixed(2)),
      };
      rules.push({
        region: { among: [`R${Math.floor(group / TIERS.length)}`] },
        tier: { among: [TIERS[group % TIERS.length]] },
        amount,
      });
      from = to;
    }
  }
  return rules;
}

/** Offers: rules of mixed tests that overlap here and there, with some cells left open. */
function offers(size, random) {
  const whole = (below) => Math.floor(random() * below);
  const regions = Math.ceil(Math.sqrt(size));
  const width = 100_000 / Math.sqrt(size);
  return Array.from({ length: size }, () => {
    const from = whole(100_000);
    return {
      region: { among: [...new Set(Array.from({ length: 1 + whole(2) }, () => `R${whole(regions)}`))] },
      tier: random() < 0.3 ? undefined : { among: [TIERS[whole(TIERS.length)]] },
      amount: { from, to: from + 1 + whole(2 * width) },
      age: random() < 0.5 ? undefined : random() < 0.5 ? { from: 18 + whole(50) } : { to: 25 + whole(50) },
      member: random() < 0.6 ? undefined : { among: [random() < 0.5] },
    };
  });
}

/** Nine inputs in ten are made to fit a rule chosen at random; the rest may fit none. */
function sampleInput(rules, random) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  const [rule, other] = [pick(rules), pick(rules)];
  const source = random() < 0.9 ? rule : other;
  const within = ({ to = undefined, from = Math.max(0, to - 15) } = { from: 18, to: 80 }) =>
    from + random() * ((to ?? from + 15) - from);
  return {
    region: pick(rule.region.among),
    tier: pick(rule.tier?.among ?? TIERS),
    amount: Math.floor(within(source.amount) * 100) / 100,
    age: Math.floor(within(rule.age)),
    member: pick(rule.member?.among ?? [true, false]),
  };
}

export function generateTable(size, hitPolicy, seed = 1, decision = "price") {
  const random = seeded(seed + size);
  const rules = (hitPolicy === "UNIQUE" ? tariff : offers)(size, random);
  const prices = rules.map(() => Math.floor(random() * 100_000) / 100);
  const names = Object.keys(COLUMNS).filter((name) => rules.some((rule) => rule[name]));

  const logic = {
    kind: "decisionTable",
    hit_policy: hitPolicy,
    inputs: names.map((name) => ({ expression: name, type_ref: COLUMNS[name] })),
    outputs: [{ name: "price", type_ref: "number" }],
    rules: rules.map((rule, index) => ({
      when: names.map((name) => toFeel(rule[name])),
      then: [String(prices[index])],
    })),
  };
  const vdj = {
    vdj: "1.0",
    id: "prices",
    input_data: names.map((name) => ({ name, variable: { name, type_ref: COLUMNS[name] } })),
    decisions: [{ name: decision, required_inputs: names, logic }],
  };

  const content = {
    // Zen has no UNIQUE. Its "first" does less work, since it stops at the first match.
    hitPolicy: hitPolicy === "COLLECT" ? "collect" : "first",
    inputs: names.map((name) => ({ id: name, name, field: name })),
    outputs: [{ id: "price", name: "price", field: "price" }],
    rules: rules.map((rule, index) => ({
      _id: String(index),
      ...Object.fromEntries(names.map((name) => [name, rule[name] ? toFeel(rule[name]) : ""])),
      price: String(prices[index]),
    })),
  };
  // Zen needs no output node, and would spend time on one.
  const zen = {
    nodes: [
      { id: "in", type: "inputNode", name: "in" },
      { id: "table", type: "decisionTableNode", name: "table", content },
    ],
    edges: [{ id: "edge", sourceId: "in", targetId: "table" }],
  };

  /** In functions of 100 rules, since V8 does not optimise a very long one. */
  function handWritten() {
    const collects = hitPolicy === "COLLECT";
    const lines = rules.map((rule, index) => {
      const condition = names.flatMap((name) => (rule[name] ? toJs(name, rule[name]) : [])).join(" && ");
      return `if (${condition}) ${collects ? "found.push" : "return "}(${prices[index]});`;
    });
    const parts = Array.from(
      { length: Math.ceil(size / 100) },
      (_, part) =>
        `function part${part}({ ${names} }, found) {${lines.slice(100 * part, 100 * part + 100).join("\n")}}`,
    );
    const calls = parts.map((_, part) => `part${part}(input, found)`);
    const body = collects
      ? `const found = []; ${calls.join(";")}; return found;`
      : `let found; return ${calls.join(" ?? ")} ?? null;`;
    return new Function(`${parts.join("\n")}\nreturn (input) => { ${body} };`)();
  }

  return { vdj, zen, handWritten, inputs: Array.from({ length: 1024 }, () => sampleInput(rules, random)) };
}

/** Zen's result as Ruling gives it. */
export const priceFromZen = ({ result }) =>
  Array.isArray(result) ? result.map(({ price }) => price) : (result.price ?? null);
