// A property that was meant to bear on the answers is never passed over.
import { expect, test } from "vitest";
import { loadModel } from "../../src/index.ts";
import { decision, dmn, literal, thrown } from "./models.ts";

const echo = { kind: "literalExpression", text: "Tier" };
const model = ({ type = {}, variable = {}, decision = { logic: echo }, top = {} }) => ({
  vdj: "1.0",
  item_definitions: [{ name: "tTier", type_ref: "string", ...type }],
  input_data: [{ name: "Tier", variable: { name: "Tier", type_ref: "tTier", ...variable } }],
  decisions: [{ name: "D", required_inputs: ["Tier"], ...decision }],
  ...top,
});
const table = { kind: "decisionTable", inputs: [], outputs: [{}] };
const rules = [{ when: [], then: ["Tier"] }];

test.each([
  [{ type: { allowedValues: '"gold"' } }, 'did you mean "allowed_values"?'],
  [{ type: { allowed: '"gold"' } }, 'did you mean "allowed_values"?'],
  [{ variable: { type_ref: undefined, type: "number" } }, 'did you mean "type_ref"?'],
  [{ variable: { allowedValues: '"gold"' } }, '"allowed_values" belongs elsewhere'],
  [{ decision: { logic: { ...table, rules, hitPolicy: "FIRST" } } }, 'did you mean "hit_policy"?'],
  [{ decision: { logic: { ...table, rules }, hit_policy: "FIRST" } }, '"hit_policy" belongs elsewhere'],
  [{ decision: { logic: { ...table, cases: rules } } }, 'the logic belongs in "rules"'],
  [{ decision: { logic: { kind: "literalExpression", expression: "Tier" } } }, ""],
  [{ decision: { logic: { ...table, rules, outputs: [{ outputValues: '"gold"' }] } } }, 'did you mean "values"?'],
  [{ decision: { logic: { ...table, rules, outputs: [{ default_output_entry: "1" }] } } }, '"default_value"'],
  [{ decision: { logic: { ...table, rules: [{ ...rules[0], enabled: false }] } } }, "to switch a rule off"],
  [{ decision: { decisionTable: table } }, 'the logic belongs in "logic"'],
])("%j is an error, and gives no answer", (change, hint) => {
  const loaded = loadModel(model(change));
  expect(loaded.diagnostics[0]).toMatchObject({ severity: "error", code: "unknown-property" });
  expect(loaded.diagnostics[0].hint).toContain(hint);
  const { outputs, diagnostics } = loaded.evaluate({ Tier: "tin", D: "tin" });
  expect([outputs, diagnostics[0].severity]).toEqual([{ D: null }, "error"]);
});

test("a rule that is switched off is found after one that is switched on", () => {
  const switched = [true, false].map((enabled) => ({ ...rules[0], enabled }));
  const loaded = loadModel(model({ decision: { logic: { ...table, hit_policy: "FIRST", rules: switched } } }));
  expect(loaded.evaluate({ Tier: "gold" }).outputs).toEqual({ D: null });
});

test.each([model({ top: { itemDefinitions: [] } }), { vdj: "1.0", decisions: [], rules: [{}] }])(
  "at the top, the document is refused (%#)",
  (source) => expect(thrown(() => loadModel(source)).code).toBe("unknown-property"),
);

test("a property that is like no other is passed over with a warning", () => {
  const loaded = loadModel(model({ decision: { logic: echo, reviewed_by: "Ann" } }));
  expect(loaded.diagnostics).toMatchObject([{ severity: "warning", code: "unknown-property" }]);
  expect(loaded.evaluate({ Tier: "tin" }).outputs).toEqual({ D: "tin" });
});

test("in XML, a misspelt constraint lets no value pass", () => {
  const type =
    '<itemDefinition name="t"><typeRef>string</typeRef><allowedValue><text>"a"</text></allowedValue></itemDefinition>';
  const loaded = loadModel(dmn(type + decision(`<variable name="D" typeRef="t"/>${literal('"b"')}`)));
  expect(loaded.diagnostics[0].message).toContain("did you mean <allowedValues>?");
  expect(loaded.evaluate().outputs).toEqual({ D: null });
});

test("XML in which no element is DMN's is no model", () => {
  expect(thrown(() => loadModel(dmn('<Decision name="D"/>'))).hint).toBe('did you mean "decision"?');
});
