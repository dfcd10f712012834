// Random models over a few inputs. Some inputs have many allowed values, so that the solver reasons about them in
// general, and an assumption narrows them to a few that a test can enumerate.
import fc from "fast-check";

const inputs = {
  i: { type: "integer", allowed: "[-1..2]", values: [-1, 0, 1, 2] },
  r: { type: "number", values: [-2.5, 0, 0.25, 10] },
  s: { type: "string", allowed: '"a", "b"', values: ["a", "b"] },
  t: { type: "string", values: ["a", "ab", "z"] },
  n: { type: "number", optional: true, values: [null, 1.5] },
  d: { type: "date", values: ["2024-01-31", "2024-02-29"] },
};

const literal = (type, value) => (type === "date" ? `@"${value}"` : JSON.stringify(value));

/** `points` are all the values of the inputs that the texts name, as far as the assumptions leave them. */
export function domainOf(texts, needed) {
  const entries = Object.entries(inputs)
    .filter(([name]) => needed.some((input) => input.name === name))
    .filter(([name]) => new RegExp(`\\b${name}\\b`).test(texts))
    .map(([name, input]) => ({ name, ...input }));
  return {
    assume: entries.map(({ name, type, values }) =>
      values.map((value) => `${name} = ${literal(type, value)}`).join(" or "),
    ),
    points: entries.reduce(
      (points, { name, values }) => points.flatMap((point) => values.map((value) => ({ ...point, [name]: value }))),
      [{}],
    ),
  };
}

const of = fc.constantFrom;
const joined = (strings, ...parts) => fc.tuple(...parts).map((values) => String.raw(strings, ...values));
const rounding = of("decimal", "floor", "ceiling", "round up", "round down", "round half up", "round half down");

function grammar(decisions) {
  const choice = (leaf, ...others) =>
    fc.oneof({ depthIdentifier: "feel", maxDepth: 3, depthSize: "large" }, { arbitrary: leaf, weight: 5 }, ...others);
  return fc.letrec((tie) => {
    const [number, string, boolean, date, list, any, test] = [
      "number",
      "string",
      "boolean",
      "date",
      "list",
      "any",
      "test",
    ].map(tie);
    const order = of("<", "<=", ">", ">=", "=", "!=");
    return {
      number: choice(
        of("i", "r", "i", "r", "n", "0", "1", "2", "3", "0.5", "-2.5", ...decisions),
        { arbitrary: joined`(${number} ${of("+", "-", "*", "/")} ${number})`, weight: 5 },
        joined`${rounding}(${number}, ${of("0", "1", "-1")})`,
        joined`${of("min", "max", "sum", "mean", "modulo")}(${number}, ${number})`,
        joined`${of("abs", "-", "sqrt", "twice")}(${number})`,
        joined`(${number} ** 2)`,
        joined`(if ${boolean} then ${number} else ${number})`,
        joined`${of("sum", "min", "max", "count")}(${list})`,
        joined`${list}[${of("1", "2", "-1")}]`,
        joined`{p: ${number}, q: p + ${number}}.${of("p", "q", "q")}`,
        joined`(${date}).${of("year", "month", "day", "weekday")}`,
        joined`(${date} - ${date}).days`,
        joined`years and months duration(${date}, ${date}).${of("years", "months")}`,
        fc.oneof({ arbitrary: of("i", "r"), weight: 3 }, any),
      ),
      string: choice(
        of("s", "t", '"a"', '"b"'),
        joined`(${string} + ${string})`,
        joined`(if ${boolean} then ${string} else ${string})`,
      ),
      date: choice(
        of("d", "d", '@"2023-02-28"', '@"2025-03-31"'),
        joined`(${date} ${of("+", "-")} ${of('@"P1M"', '@"P1Y"', '@"P30D"', '@"PT12H"', 'i * @"P1M"')})`,
      ),
      list: choice(
        joined`[${of("i", "r", "1")}, ${of("r", "n", "2")}]`,
        joined`[${number}, ${number}]`,
        joined`${list}[item ${order} ${number}]`,
        joined`(for x in ${list} return x * ${number})`,
      ),
      boolean: choice(
        joined`(${of("i", "r", "n")} ${order} ${of("0", "1", "r")})`,
        { arbitrary: joined`(${number} ${order} ${number})`, weight: 3 },
        joined`(${string} ${order} ${string})`,
        joined`(${date} ${order} ${date})`,
        { arbitrary: joined`(${boolean} ${of("and", "or")} ${boolean})`, weight: 3 },
        joined`not(${boolean})`,
        joined`(${any} ${of("=", "!=")} null)`,
        joined`(${number} between ${number} and ${number})`,
        joined`(${number} in (${test}))`,
        joined`(${of("some", "every")} x in ${list} satisfies x ${order} ${number})`,
        joined`list contains(${list}, ${number})`,
        joined`${of("all", "any")}(${boolean}, ${boolean})`,
        joined`${of("odd", "even")}(${number})`,
        joined`(${any} ${order} ${any})`,
      ),
      test: choice(
        of("< 1", ">= 0", "0", "1, 2", "[0..1]", "(0..2)", "!= 1", "null", "> 0.25"),
        joined`${order} ${number}`,
        joined`[${number}..${number})`,
        joined`? * 2 > ${number}`,
        list,
      ),
      any: choice(of("null", "t", "n", "d", "true"), number, number, string, boolean, list),
    };
  });
}

function table({ number, string, test }) {
  const columns = fc.oneof(
    fc.record({
      expression: number,
      cells: fc.array(fc.oneof(of("-", "not(1)", "not(< 0)"), test, test), { minLength: 4, maxLength: 4 }),
    }),
    fc.record({
      expression: string,
      cells: fc.array(of("-", '"a"', '"b", "z"', 'not("a")', '>= "ab"', "null"), { minLength: 4, maxLength: 4 }),
    }),
  );
  return fc
    .record({
      policy: of("UNIQUE", "FIRST", "ANY", "PRIORITY", "RULE ORDER", "OUTPUT ORDER", "COLLECT", "C+", "C<", "C>", "C#"),
      columns: fc.array(columns, { minLength: 1, maxLength: 2 }),
      results: fc.array(fc.oneof(of("1", "2", "3"), of("1", "2", ""), number), { minLength: 1, maxLength: 4 }),
      // A table with many rules is cut into groups first.
      padding: of(0, 0, 70),
      output: fc.record({ type_ref: of("number"), values: of("3, 1, 2"), default_value: number }, { requiredKeys: [] }),
    })
    .map(({ policy, columns, results, padding, output }) => ({
      kind: "decisionTable",
      hit_policy: policy,
      inputs: columns.map(({ expression }) => ({ expression })),
      outputs: [{ name: "out", ...output }],
      rules: [
        ...results.map((result, rule) => ({ when: columns.map(({ cells }) => cells[rule]), then: [result] })),
        ...Array.from({ length: padding }, (_, rule) => ({
          when: columns.map(({ expression }, at) =>
            at > 0 ? "-" : /^\(?[st"]/.test(expression) ? `"p${rule}"` : `${rule + 2}`,
          ),
          then: [`${(rule % 3) + 1}`],
        })),
      ],
    }));
}

function logic(decisions) {
  const parts = grammar(decisions);
  const formula = fc.oneof(parts.number, parts.boolean).map((text) => ({ kind: "literalExpression", text }));
  return fc.oneof(formula, table(parts));
}

/** The logic of a decision A, and of a decision B that may read it. */
export const logics = fc.tuple(logic([]), logic(["A", "A", "A"]));

export function modelOf(decisions) {
  const names = Object.keys(inputs);
  return {
    vdj: "1.0",
    id: "generated",
    item_definitions: Object.entries(inputs).map(([name, { type, allowed }]) => ({
      name: `t${name}`,
      type_ref: type,
      allowed_values: allowed,
    })),
    input_data: names.map((name) => ({
      id: name,
      name,
      variable: { name, type_ref: `t${name}`, optional: inputs[name].optional },
    })),
    business_knowledge_models: [
      {
        id: "twice",
        name: "twice",
        encapsulated_logic: {
          kind: "functionDefinition",
          parameters: [{ name: "x", type_ref: "number" }],
          body: { kind: "literalExpression", text: "2 * x" },
        },
      },
    ],
    decisions: decisions.map((logic, at) => ({
      id: "AB"[at],
      name: "AB"[at],
      required_inputs: names,
      required_decisions: at > 0 ? ["A"] : [],
      required_knowledge: ["twice"],
      logic,
    })),
  };
}
