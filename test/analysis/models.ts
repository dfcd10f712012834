// Small models for tests: written by hand, or generated together with every input that could tell their rules apart.
import fc from "fast-check";

export interface TableSpec {
  name: string;
  policy?: string;
  /** An expression, or one with its type and allowed values. */
  columns: (string | { expression: string; type_ref?: string; values?: string })[];
  /** The input cells, then the output cells. */
  rules: string[][];
  outputs?: object[];
  requires?: string[];
}

export const tableOf = ({
  policy = "UNIQUE",
  columns,
  rules,
  outputs = [{ name: "result" }],
}: Omit<TableSpec, "name">) => ({
  kind: "decisionTable",
  hit_policy: policy,
  inputs: columns.map((column) => (typeof column === "string" ? { expression: column } : column)),
  outputs,
  rules: rules.map((cells) => ({ when: cells.slice(0, columns.length), then: cells.slice(columns.length) })),
});

type DecisionSpec = TableSpec | { name: string; text?: string; logic?: object; requires?: string[]; type?: string };

/** A decision requires the names that its logic mentions, unless it lists them. A type may end in its allowed values. */
export function modelOf(
  inputs: Record<string, string>,
  decisions: DecisionSpec[],
  rest: { business_knowledge_models?: { name: string }[]; item_definitions?: object[] } = {},
) {
  const typed = Object.entries(inputs).map(([name, type], at) => {
    const [, base, allowed] = /^([^:]*):?(.*)$/.exec(type)!;
    return {
      name,
      type: allowed ? `t${at}` : base,
      item: allowed ? [{ name: `t${at}`, type_ref: base, allowed_values: allowed }] : [],
    };
  });
  return {
    vdj: "1.0",
    id: "model",
    name: "Model",
    ...rest,
    item_definitions: [...typed.flatMap(({ item }) => item), ...(rest.item_definitions ?? [])],
    input_data: typed.map(({ name, type }) => ({ name, variable: { name, ...(type && { type_ref: type }) } })),
    decisions: decisions.map((spec) => {
      const logic = "columns" in spec ? tableOf(spec) : (spec.logic ?? { kind: "literalExpression", text: spec.text });
      const text = JSON.stringify(logic, (key, value) => (key === "name" || key === "kind" ? undefined : value));
      const needs = (names: string[]) =>
        names.filter(
          (name) =>
            name !== spec.name &&
            (spec.requires?.includes(name) ?? new RegExp(`(?<![\\w])${name}(?![\\w])`).test(text)),
        );
      return {
        name: spec.name,
        ...("type" in spec && { variable: { name: spec.name, type_ref: spec.type } }),
        required_inputs: needs(Object.keys(inputs)),
        required_decisions: needs(decisions.map(({ name }) => name)),
        required_knowledge: needs(rest.business_knowledge_models?.map(({ name }) => name) ?? []),
        logic,
      };
    }),
  };
}

const day = (count: number) => `2026-01-0${count + 2}`;

const ordered = (literal: (bound: number) => string) => {
  const bound = fc.integer({ min: 0, max: 3 });
  const one = fc.oneof(
    fc
      .tuple(fc.constantFrom("<", "<=", ">", ">=", ""), bound)
      .map(([operator, at]) => `${operator} ${literal(at)}`.trim()),
    fc
      .tuple(fc.constantFrom("[", "("), bound, bound, fc.constantFrom("]", ")"))
      .map(([open, a, b, close]) => `${open}${literal(Math.min(a, b))}..${literal(Math.max(a, b))}${close}`),
  );
  return fc.array(one, { minLength: 1, maxLength: 2 }).map((tests) => tests.join(", "));
};
const among = (...texts: string[]) =>
  fc.subarray(texts, { minLength: 1, maxLength: 2 }).map((some) => some.map((text) => `"${text}"`).join(", "));
const halves = [-0.5, 0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5];

/** For each input: its type, its cells, and a value from each class that cells can cut. */
export const inputs = {
  N: { type: "number", tests: ordered(String), values: halves },
  R: { type: "number:[0..2]", tests: ordered(String), values: halves.slice(1, 6) },
  D: { type: "date", tests: ordered((at) => `date("${day(at)}")`), values: [-1, 0, 1, 2, 3, 4].map(day) },
  S: { type: "string", tests: among("a", "b", "c"), values: ["a", "b", "c", "z"] },
  E: { type: 'string:"a","b"', tests: among("a", "b", "c"), values: ["a", "b"] },
  B: { type: "boolean", tests: fc.constantFrom("true", "false"), values: [true, false] },
};
export type InputName = keyof typeof inputs;

const cellOf = (column: string) => {
  const tests = column === "Up" ? among("x", "y", "w") : inputs[column as InputName].tests;
  return fc.oneof(
    { weight: 3, arbitrary: fc.constant("-") },
    { weight: 6, arbitrary: tests },
    { weight: 1, arbitrary: tests.map((each) => `not(${each})`) },
  );
};

export const ruleFor = (columns: string[], outputs: string[]) =>
  fc.tuple(...columns.map(cellOf), fc.constantFrom(...outputs));

export interface Generated {
  used: InputName[];
  tables: (TableSpec & { columns: string[] })[];
}

export const outputsFor = (policy = "") => (/^C[+<>#]/.test(policy) ? ["1", "2", "3"] : ['"p"', '"q"', '"r"']);

/** A table `Main`, perhaps below a table `Up` that reads the same inputs. With `isTotal`, `Up` always answers. */
export function generated(policies: string[], { isTotal = true, mostRules = 9 } = {}): fc.Arbitrary<Generated> {
  const names = Object.keys(inputs) as InputName[];
  return fc
    .tuple(fc.shuffledSubarray(names, { minLength: 1, maxLength: 3 }), fc.constantFrom(...policies), fc.boolean())
    .chain(([used, policy, hasUp]) => {
      const columns = hasUp ? ["Up", ...used.slice(-2)] : used;
      const ups = ['"x"', '"y"', '"w"'];
      return fc
        .tuple(
          fc.array(ruleFor(columns, outputsFor(policy)), { minLength: 1, maxLength: mostRules, size: "max" }),
          fc.array(ruleFor(used.slice(0, 2), ups), { minLength: 1, maxLength: 3 }),
        )
        .map(([rules, upRules]) => {
          const main = {
            name: "Main",
            policy,
            columns,
            rules,
            outputs: [{ name: "result", ...(/^(?:PRIO|OUTP)/.test(policy) && { values: '"r","q","p"' }) }],
          };
          const last = isTotal ? [[...used.slice(0, 2).map(() => "-"), '"x"']] : [];
          const up = {
            name: "Up",
            policy: isTotal ? "FIRST" : "UNIQUE",
            columns: used.slice(0, 2),
            rules: [...upRules, ...last],
          };
          return { used, tables: hasUp ? [main, up] : [main] };
        });
    });
}

export const sourceOf = ({ used, tables }: Generated) =>
  modelOf(Object.fromEntries(used.map((name) => [name, inputs[name].type])), tables);

export function everyInput(used: InputName[], withNull: boolean): Record<string, unknown>[] {
  return used.reduce<Record<string, unknown>[]>(
    (all, name) =>
      all.flatMap((each) =>
        [...inputs[name].values, ...(withNull ? [null] : [])].map((value) => ({ ...each, [name]: value })),
      ),
    [{}],
  );
}

export const withRules = (model: Generated, rules: string[][], table = 0): Generated => ({
  ...model,
  tables: model.tables.with(table, { ...model.tables[table], rules }),
});

/** More runs of the properties, for a longer hunt: `RUNS=5000 npx vitest run test/analysis`. */
export const runs = (usual: number) => ({
  seed: Number(process.env.SEED ?? 5),
  numRuns: Number(process.env.RUNS ?? usual),
});
