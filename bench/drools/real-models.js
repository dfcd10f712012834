// The models of KIE's and Trisotech's own repositories, with inputs of their types: nulls, and values at their bounds.
import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import fc from "fast-check";
import { readModel } from "../../dist/formats.js";
import { shared } from "../../test/outside-data.js";

const folder = shared("real-models");

const NUMBER = /(?<![\w"-])-?\d+(?:\.\d+)?(?![\w"-])/g;
const stringsIn = (text) => [...text.matchAll(/"([^"]*)"/g)].map(([, inner]) => inner);
const around = (text) =>
  (text.match(NUMBER) ?? []).flatMap((each) => [-1, -0.01, 0, 0.01, 1].map((by) => +(+each + by).toFixed(4)));

const temporals = {
  date: ["2020-02-29", "2021-01-01", "2021-12-31"],
  time: ["00:00:00", "09:00:00", "23:59:59"],
  "date and time": ["2020-02-29T00:00:00", "2021-12-31T23:59:59"],
  "days and time duration": ["PT0S", "P1D", "PT36H"],
  "years and months duration": ["P0M", "P1Y", "P1Y6M"],
};
const aliases = {
  dateTime: "date and time",
  dayTimeDuration: "days and time duration",
  yearMonthDuration: "years and months duration",
};

/** Makes values of a type. This Drools checks no input, so a value outside the allowed ones would compare nothing. */
function valuesOfTypes(models, texts, allows) {
  const items = new Map(models.flatMap(({ itemDefinitions }) => itemDefinitions.map((item) => [item.name, item])));
  const numbers = [0, 1, 2, ...around(texts)];
  const strings = ["other", ...stringsIn(texts)];

  function ofItem({ typeRef, components, allowedValues, typeConstraint, isCollection }, depth) {
    const tests = (allowedValues ?? (isCollection ? undefined : typeConstraint))?.text;
    const listed = tests && [...stringsIn(tests), ...around(tests), ...numbers].filter((each) => allows(tests, each));
    const one = components?.length
      ? fc.record(Object.fromEntries(components.map((each) => [each.name, nullable(ofItem(each, depth + 1))])), {
          noNullPrototype: true,
        })
      : listed?.length
        ? fc.constantFrom(...listed)
        : ofType(typeRef, depth + 1);
    return isCollection ? fc.array(one, { maxLength: 3 }) : one;
  }

  function ofType(typeRef = "Any", depth = 0) {
    const item = items.get(typeRef) ?? items.get(typeRef.split(".").at(-1));
    if (item) return depth > 12 ? fc.constant(null) : ofItem(item, depth);
    const known = { number: numbers, string: strings, boolean: [true, false], ...temporals };
    return fc.constantFrom(...(known[aliases[typeRef] ?? typeRef] ?? numbers));
  }
  return ofType;
}

const nullable = (values) => fc.option(values, { freq: 10 });

export function realModels(count, allows) {
  const paths = readdirSync(folder, { recursive: true }).filter((path) => /^(?:kogito|trisotech).*\.dmn$/.test(path));
  const sources = new Map(paths.sort().map((path) => [path, readFileSync(join(folder, path), "utf8")]));
  const models = new Map([...sources].map(([path, xml]) => [path, readModel(xml)]));
  return paths.map((path, seed) => {
    const model = models.get(path);
    const imported = model.imports.flatMap(({ name, namespace }) => {
      const file = paths.find((each) => dirname(each) === dirname(path) && models.get(each).namespace === namespace);
      return file ? [{ name, file }] : [];
    });
    const all = [path, ...imported.map(({ file }) => file)];
    const texts = all.flatMap((file) =>
      [...sources.get(file).matchAll(/<(?:\w+:)?text>([^<]*)</g)].map(([, text]) => text),
    );
    const ofType = valuesOfTypes(
      all.map((file) => models.get(file)),
      texts.join("\n").replaceAll("&quot;", '"'),
      allows,
    );
    const inputsOf = ({ inputData }) =>
      Object.fromEntries(inputData.map(({ name, variable }) => [name, nullable(ofType(variable?.typeRef))]));
    const record = (fields) => fc.record(fields, { noNullPrototype: true });
    const nested = imported.map(({ name, file }) => [name, record(inputsOf(models.get(file)))]);
    return {
      name: path,
      files: Object.fromEntries(all.map((file) => [basename(file), sources.get(file)])),
      inputs: fc.sample(record({ ...inputsOf(model), ...Object.fromEntries(nested) }), { seed, numRuns: count }),
    };
  });
}
