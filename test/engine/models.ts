// Small models for tests, as VDJ.
export const literal = (text) => ({ kind: "literalExpression", text });

export const input = (name, type_ref, more) => ({ name, variable: { name, type_ref, ...more } });

/** `rules` are rows of input cells followed by output cells. */
export function table(hit_policy, inputs, rules, more = {}) {
  return {
    kind: "decisionTable",
    hit_policy,
    inputs: inputs.map((each) => (typeof each === "string" ? { expression: each } : each)),
    outputs: [{}],
    rules: rules.map((cells) => ({ when: cells.slice(0, inputs.length), then: cells.slice(inputs.length) })),
    ...more,
  };
}

export function decision(name, logic, requires = {}) {
  const { inputs, decisions, knowledge, type } = requires;
  return {
    name,
    variable: { name, type_ref: type },
    logic: typeof logic === "string" ? literal(logic) : logic,
    required_inputs: inputs,
    required_decisions: decisions,
    required_knowledge: knowledge,
  };
}

export const model = (decisions, more = {}) => JSON.stringify({ vdj: "1.0", id: "test", decisions, ...more });

export const codes = ({ diagnostics }) => diagnostics.map(({ severity, code }) => `${severity} ${code}`);
