// Seeded models of tables and expressions, whose inputs fall on their bounds and are often null.
import fc from "fast-check";

const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const text = (tag, body, attributes = "") =>
  body === null ? "" : `<${tag}${attributes}><text>${escaped(body)}</text></${tag}>`;
const pick = fc.constantFrom;
/** A template whose parts are arbitraries. */
const feel = (strings, ...parts) => fc.tuple(...parts).map((values) => String.raw(strings, ...values));

const number = pick("0", "1", "5", "10", "2.5", "-1");
const word = pick('"a"', '"b"', '"c"');
const day = pick('date("2024-02-28")', 'date("2024-02-29")', 'date("2024-03-01")');
const order = pick("<", "<=", ">", ">=");
const interval = feel`${pick("[", "(")}${pick("0", "1")}..${pick("5", "10")}${pick("]", ")")}`;
const numberTest = fc.oneof(number, feel`${order} ${number}`, interval);

const cellsOf = (test, ...others) =>
  fc.oneof(
    pick("-"),
    test,
    test,
    test,
    feel`${test}, ${test}`,
    feel`not(${test})`,
    feel`not(${test}, ${test})`,
    pick("null", "not(null)", ...others),
  );

const columns = [
  { name: "x", type: "number", cells: cellsOf(numberTest, "> y", "!= 5"), values: [">= 0", "[0..10], null"] },
  { name: "x + y", type: "number", cells: cellsOf(numberTest), values: [">= 0"] },
  { name: "s", type: "string", cells: cellsOf(word), values: ['"a","b"', '"a","b","c",null'] },
  { name: "s", type: "tGrade", cells: cellsOf(word), values: ['"a","c"'] },
  { name: "flag", type: "boolean", cells: pick("-", "true", "false", "null"), values: ["true,false"] },
  { name: "day", type: "date", cells: cellsOf(feel`${order} ${day}`), values: ['>= date("2024-02-29")'] },
  { name: "thing.price", type: "number", cells: cellsOf(numberTest), values: ["> 0"] },
];

const policies = [
  "UNIQUE",
  "FIRST",
  "PRIORITY",
  "ANY",
  "RULE ORDER",
  "OUTPUT ORDER",
  "COLLECT",
  "SUM",
  "MIN",
  "MAX",
  "COUNT",
];
const rarely = (values) => fc.oneof({ weight: 3, arbitrary: fc.constant(null) }, { weight: 1, arbitrary: values });

const table = fc
  .tuple(
    pick(...policies),
    fc.shuffledSubarray(columns, { minLength: 1, maxLength: 2 }),
    fc.integer({ min: 1, max: 2 }),
  )
  .chain(([policy, chosen, width]) => {
    const isAggregated = policies.indexOf(policy) > policies.indexOf("COLLECT");
    const names = isAggregated || width === 1 ? [""] : [' name="p"', ' name="q"'];
    const input = ({ name, type, values }) =>
      rarely(pick(...values)).map(
        (listed) =>
          `<input>${text("inputExpression", name, ` typeRef="${type}"`)}${text("inputValues", listed)}</input>`,
      );
    const ranking = pick("3,1,2", "2,1,3,null", "2,1");
    const output = (name) =>
      fc
        .tuple(policy === "PRIORITY" || policy === "OUTPUT ORDER" ? ranking : rarely(ranking), rarely(pick("2")))
        .map(
          ([listed, fallback]) =>
            `<output${name}>${text("outputValues", listed)}${text("defaultOutputEntry", fallback)}</output>`,
        );
    const cells = [
      ...chosen.map(({ cells }) => cells.map((cell) => text("inputEntry", cell))),
      ...names.map(() => pick("1", "2", "3", "1", "2", "y", "null").map((cell) => text("outputEntry", cell))),
    ];
    const rule = fc.tuple(...cells).map((all) => `<rule>${all.join("")}</rule>`);
    const head = isAggregated ? `hitPolicy="COLLECT" aggregation="${policy}"` : `hitPolicy="${policy}"`;
    return fc
      .tuple(...chosen.map(input), ...names.map(output), fc.array(rule, { minLength: 1, maxLength: 4 }))
      .map((parts) => `<decisionTable ${head}>${parts.flat().join("")}</decisionTable>`);
  });

const { amount, condition, string, list } = fc.letrec((tie) => {
  const [n, b, s, l] = ["amount", "condition", "string", "list"].map(tie);
  const shallow = (leaf, ...others) =>
    fc.oneof({ maxDepth: 2, depthIdentifier: "feel", depthSize: "max" }, leaf, ...others);
  return {
    amount: shallow(
      fc.oneof(pick("x", "y", "thing.price"), pick("x", "y"), number),
      feel`(${n} ${pick("+", "-", "*", "/")} ${n})`,
      feel`-(${n})`,
      feel`${pick("abs", "floor", "ceiling", "double")}(${n})`,
      feel`decimal(${n}, 1)`,
      feel`${pick("sum", "min", "max", "mean", "count", "nn sum", "nn max", "nn count")}(${l})`,
      feel`(if ${b} then ${n} else ${n})`,
      feel`${l}[${pick("1", "2", "-1")}]`,
      feel`string length(${s})`,
      pick("day.month", '(day - date("2024-02-01")).days'),
    ),
    condition: shallow(
      pick("flag", "x > 1", 's = "a"'),
      feel`(${n} ${pick("<", "<=", ">", ">=", "=", "!=")} ${n})`,
      feel`(${pick("x", "s", "thing", "thing.price")} ${pick("=", "!=")} null)`,
      feel`(${b} ${pick("and", "or")} ${b})`,
      feel`not(${b})`,
      feel`(${n} between 1 and 5)`,
      feel`(${n} in (${numberTest}, ${numberTest}))`,
      feel`(${n} in ${fc.oneof(interval, l)})`,
      feel`(${pick("some", "every")} each in ${l} satisfies each > ${number})`,
      feel`list contains(${l}, ${n})`,
      feel`${pick("contains", "starts with")}(${s}, "a")`,
      feel`(day ${pick("<", ">", "=")} ${day})`,
      feel`${pick("all", "any")}([${b}, ${b}])`,
    ),
    string: shallow(
      fc.oneof(pick("s", "thing.name"), word),
      feel`(${s} + ${s})`,
      feel`upper case(${s})`,
      feel`substring(${s}, 1, 1)`,
      feel`string(${pick("x", "flag", "day", "numbers")})`,
      feel`(if ${b} then ${s} else ${s})`,
    ),
    list: shallow(
      pick("numbers", "[x, y]"),
      feel`numbers[item > ${number}]`,
      feel`(for each in ${l} return each + ${pick("1", "x")})`,
      feel`append(${l}, ${n})`,
      feel`${pick("distinct values", "reverse", "flatten")}(${l})`,
      feel`${pick("union", "concatenate")}(${l}, ${l})`,
    ),
  };
});

const literal = fc.oneof(amount, condition, string, list).map((body) => text("literalExpression", body));

const inputTypes = {
  x: "number",
  y: "number",
  s: "string",
  flag: "boolean",
  day: "date",
  numbers: "tNumbers",
  thing: "tItem",
};
const orNull = (values) => fc.option(values, { freq: 5 });
const amounts = orNull(pick(-1, 0, 0.99, 1, 1.01, 2, 2.5, 3, 5, 5.01, 10, 11));
const words = orNull(pick("a", "b", "c", "ab"));
const record = (fields) => fc.record(fields, { noNullPrototype: true });
const inputs = record({
  x: amounts,
  y: amounts,
  s: words,
  flag: orNull(fc.boolean()),
  day: orNull(pick("2024-02-28", "2024-02-29", "2024-03-01")),
  numbers: orNull(fc.array(amounts, { maxLength: 3 })),
  thing: orNull(record({ price: amounts, name: words })),
});

const declarations = `
<itemDefinition name="tGrade"><typeRef>string</typeRef>${text("allowedValues", '"a","b","c"')}</itemDefinition>
<itemDefinition name="tSmall"><typeRef>number</typeRef>${text("allowedValues", "[0..5]")}</itemDefinition>
<itemDefinition name="tNumbers" isCollection="true"><typeRef>number</typeRef></itemDefinition>
<itemDefinition name="tItem">
  <itemComponent name="price"><typeRef>number</typeRef></itemComponent>
  <itemComponent name="name"><typeRef>string</typeRef></itemComponent>
</itemDefinition>
${Object.entries(inputTypes)
  .map(
    ([name, type]) => `<inputData id="${name}" name="${name}"><variable name="${name}" typeRef="${type}"/></inputData>`,
  )
  .join("\n")}
<businessKnowledgeModel id="double" name="double"><variable name="double"/>
  <encapsulatedLogic><formalParameter name="n" typeRef="tSmall"/>${text("literalExpression", "n * 2")}</encapsulatedLogic>
</businessKnowledgeModel>`;

const required = (kind, id) => `<informationRequirement><required${kind} href="#${id}"/></informationRequirement>`;
const everything = `${Object.keys(inputTypes)
  .map((name) => required("Input", name))
  .join("")}<knowledgeRequirement><requiredKnowledge href="#double"/></knowledgeRequirement>`;
const decision = (name, content) =>
  `<decision id="${name}" name="${name}"><variable name="${name}"/>${content}</decision>`;

/** Every fourth decision has another above it, which shows whether its null was a failure. */
function modelOf(boxes) {
  const above = (name) => decision(`${name}Above`, required("Decision", name) + text("literalExpression", `[${name}]`));
  const decisions = boxes.map(
    (box, at) => decision(`d${at}`, everything + box) + (at % 4 === 0 ? above(`d${at}`) : ""),
  );
  const root = 'xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/" name="m" namespace="https://kie.org/dmn/m"';
  return `<definitions ${root}>${declarations}\n${decisions.join("\n")}</definitions>`;
}

function modelsOf(name, box, count, seed) {
  const model = fc.tuple(
    fc.array(box, { minLength: 20, maxLength: 20 }),
    fc.array(inputs, { minLength: 10, maxLength: 10 }),
  );
  return fc
    .sample(model, { seed, numRuns: count, unbiased: true })
    .map(([boxes, inputs]) => ({ name, files: { "m.dmn": modelOf(boxes) }, inputs }));
}

export const generatedTables = (count, seed) => modelsOf("generated tables", table, count, seed);
export const generatedExpressions = (count, seed) => modelsOf("generated expressions", literal, count, seed);
