// A draft's renames are repeated in the tests that the service keeps.
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { parse, stringify } from "yaml";
import { renameElement } from "../../src/analysis/index.ts";
import { readModel } from "../../src/formats/index.ts";
import { changeAfter } from "../../web/src/tests/renamed.ts";
import { renamesBetween } from "../../web/src/workspace/renames.ts";

vi.mock("ruling", () => import("../../src/index.ts"));
vi.mock("ruling/analysis", () => import("../../src/analysis/index.ts"));

const formula = (text: string) => ({ kind: "literalExpression", text });
const model = readModel({
  vdj: "1.0",
  name: "Orders",
  item_definitions: [
    { name: "tLine", components: [{ name: "price", type_ref: "number" }] },
    { name: "tOrder", components: [{ name: "lines", type_ref: "tLine", is_collection: true }] },
    { name: "tPet", components: [{ name: "price", type_ref: "number" }] },
  ],
  input_data: ["Order", "Pet"].map((name) => ({ name, variable: { name, type_ref: `t${name}` } })),
  decisions: [
    { name: "Total", required_inputs: ["Order", "Pet"], logic: formula("sum(Order.lines.price) + Pet.price") },
    {
      name: "Bill",
      required_decisions: ["Total"],
      logic: { kind: "context", entries: [{ variable: { name: "due" }, value: formula("Total") }] },
    },
  ],
});

const rename = (kind, path: string, to: string, box?: number) => ({ kind, path: path.split("."), to, box });
const after = (renames, suite) => changeAfter(renames, model, { cases: [], properties: [], files: {}, ...suite }, {});
const inFile = (renames, text: string) => after(renames, { files: { file: text } })?.files?.file ?? text;

const price = rename("input", "Order.lines.price", "cost");
const total = rename("decision", "Total", "Sum due");
const due = rename("decision", "Bill.due", "owed", 0);
const inputs = { Order: { lines: [{ price: 1 }, { price: 2 }] }, Pet: { price: 3 } };

test("cases and properties follow, and a field of the same name in another type stays", () => {
  const cases = [
    { name: "Total", inputs, expect: { Total: 6, Bill: { due: 6 } }, agent: [{ decision: "Total", answer: "Total" }] },
    { name: "Untouched", inputs: { Pet: { price: 3 } }, expect: { Bill: null } },
  ];
  const properties = [{ property: "Pet.price >= 0" }, { property: "Bill.due = Total", assume: ["Total > old.Total"] }];
  expect(after([price, total, due], { cases, properties })).toEqual({
    cases: [
      {
        name: "Total",
        inputs: { Order: { lines: [{ cost: 1 }, { cost: 2 }] }, Pet: { price: 3 } },
        expect: { "Sum due": 6, Bill: { owed: 6 } },
        agent: [{ decision: "Sum due", answer: "Total" }],
      },
    ],
    removeProperties: ["Pet.price >= 0", "Bill.due = Total"],
    properties: [properties[0], { property: "Bill.owed = Sum due", assume: ["Sum due > old.Total"] }],
  });
});

test("two names change places, and a case that was made since then stays as it is", () => {
  const renames = [rename("input", "Pet", "Animal"), rename("input", "Order", "Pet")];
  const caseOf = (name: string, given: object) => ({ name, inputs: given, expect: { Total: 1 } });
  const cases = [caseOf("before", { Order: 1, Pet: 2 }), caseOf("since", { Pet: 1, Animal: 2 })];
  expect(after(renames, { cases })).toEqual({ cases: [caseOf("before", { Pet: 1, Animal: 2 })] });
});

test("a rename of what the saved model lacks changes nothing", () => {
  expect(after([rename("input", "New input", "Age")], { cases: [{ name: "a", inputs, expect: {} }] })).toBeUndefined();
});

test("a YAML file keeps its comments, anchors and line ends", () => {
  const file = (field: string, decision: string, property: string) =>
    [
      "# Total is the price",
      "cases:",
      "  - inputs: &usual",
      `      Order: {lines: [&line {${field}: 1.50}, *line]}`,
      `    expect: {${decision}: 3.0}`,
      "  - inputs: {<<: *usual, Pet: {price: 1}}",
      "    expect:",
      `      ${decision}: 4 # Total`,
      "properties:",
      `  - ${property}`,
      "  - Pet.price >= 0",
    ].join("\r\n");
  expect(inFile([price, total], file("price", "Total", ">-\r\n    Total >= 0"))).toBe(
    file("cost", "Sum due", '"Sum due >= 0"'),
  );
});

test("a file of the compatibility kit follows", () => {
  const file = (field: string, decision: string, entry: string) => `<testCases><testCase id="Total">
    <inputNode name="Order"><component name="lines"><list><item><component name="${field}"/></item></list></component></inputNode>
    <inputNode name="Pet"><component name="price"/></inputNode>
    <resultNode type="name='x'" name="${decision}"/><resultNode name="Total" namespace="other"/>
    <resultNode name="Bill"><expected><component name="${entry}"/></expected></resultNode>
  </testCase></testCases>`;
  expect(inFile([price, total, due], file("price", "Total", "due"))).toBe(file("cost", "Sum due", "owed"));
});

test("any name reads back from any style of file, and undoing a saved rename gives the old name back", () => {
  const styles = [JSON.stringify, stringify, (data) => stringify(data, { collectionStyle: "flow" })];
  const names = fc.oneof(fc.string({ minLength: 1 }), fc.constantFrom("No", "1e3", "Größe 2", "a: b", "Null", "~"));
  const dataOf = (name: string) => ({ cases: [{ inputs, expect: { [name]: { due: 6 } } }] });
  fc.assert(
    fc.property(names, fc.constantFrom(...styles), (to, write) => {
      const renames = [rename("decision", "Bill", to)];
      let renamed: typeof model;
      try {
        renamed = renameElement(model, { kind: "decision", name: "Bill" }, to);
      } catch {
        return fc.pre(false);
      }
      const file = inFile(renames, write(dataOf("Bill")));
      expect(parse(file)).toEqual(dataOf(to));
      const suite = { cases: [], properties: [], files: { file } };
      expect(parse(changeAfter(renamesBetween(renames, []), renamed, suite, {}).files.file)).toEqual(dataOf("Bill"));
    }),
    { seed: 24, numRuns: 100 },
  );
});
