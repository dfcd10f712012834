// Generated VDJ documents come back the same from XML of every version, and what is written on the way is valid.
import fc from "fast-check";
import { expect, test } from "vitest";
import { readModel, writeDmn, writeVdj } from "../../src/formats/index.ts";
import { hasShared } from "../support.ts";
import { hasXmllint, moddleWarnings, vdjProblems, xsdProblems } from "./validators.ts";

const pieces = [..."aZ9 \t\n\r<>&\"'#%é🐎", "]]>", "</text>", "--", "__proto__", "%20"];
const text = fc.array(fc.constantFrom(...pieces), { maxLength: 4 }).map((parts) => parts.join(""));
const name = fc.oneof(
  fc.constantFrom("a", "b", "a b", "a_b", "1", "Größe", "constructor", "diagram"),
  text.filter(Boolean),
);
const type = fc.constantFrom("number", "date and time", "tLoan", "");
const list = (item, maxLength = 2) => fc.option(fc.array(item, { maxLength }), { freq: 8 });
const some = (properties, ...requiredKeys) => fc.record(properties, { requiredKeys, noNullPrototype: true });
const exactly = (item, length) => fc.array(item, { minLength: length, maxLength: length });
const item = some({ id: name, name, type_ref: type, optional: fc.boolean() }, "name");
const boxed = (kind, properties, ...required) =>
  some({ kind: fc.constant(kind), id: name, type_ref: type, ...properties }, "kind", ...required);

const table = fc.tuple(fc.nat(2), fc.integer({ min: 1, max: 2 })).chain(([inputs, outputs]) =>
  boxed(
    "decisionTable",
    {
      hit_policy: fc.constantFrom("U", "A", "C", "C+", "C<", "O", "FIRST", "COLLECT", "RULE ORDER"),
      aggregation: fc.constantFrom("SUM", "MIN"),
      orientation: fc.constantFrom("CrossTable", "Rule-as-Row"),
      inputs: exactly(
        some({ id: name, label: text, expression: text, type_ref: type, values: text }, "expression"),
        inputs,
      ),
      outputs: exactly(
        some({ id: name, label: text, name, type_ref: type, values: text, default_value: text }),
        outputs,
      ),
      annotations: list(text),
      rules: list(
        some(
          {
            id: name,
            description: text,
            when: exactly(text, inputs),
            then: exactly(text, outputs),
            annotations: list(text),
          },
          "when",
          "then",
        ),
      ),
    },
    "inputs",
    "outputs",
  ),
);

const { logic, itemDefinition } = fc.letrec((tie) => ({
  typeSpec: some({
    type_ref: type,
    collection: fc.boolean(),
    enumeration: list(text),
    components: fc.oneof(
      { maxDepth: 1 },
      fc.constant({}),
      fc.dictionary(name, tie("typeSpec"), { maxKeys: 2, noNullPrototype: true }),
    ),
  }),
  agent: some(
    {
      prompt_template: text,
      input_bindings: list(some({ name, feel: text }, "name", "feel")),
      output_type: tie("typeSpec"),
      validator: text,
      policy: some({
        max_latency: fc.constant("PT5S"),
        max_retries: fc.nat(3),
        on_failure: fc.constantFrom("error", "null", "fallback"),
        fallback_decision: name,
        session_hint: text,
      }),
    },
    "prompt_template",
  ),
  logic: fc.oneof(
    { maxDepth: 3, depthSize: "medium" },
    boxed("literalExpression", { text, expression_language: fc.constantFrom("feel", "juel") }),
    table,
    boxed("unknown", { detail: text }),
    boxed("agentDecision", { agent: tie("agent") }, "agent"),
    boxed("list", { elements: list(tie("logic")) }),
    boxed("context", { entries: list(some({ variable: item, value: tie("logic") })) }),
    boxed(
      "invocation",
      { called: name, bindings: list(some({ parameter: item, value: tie("logic") }, "parameter")) },
      "called",
    ),
    boxed("relation", { columns: exactly(item, 2), rows: list(exactly(tie("logic"), 2)) }, "columns"),
    boxed("functionDefinition", {
      function_kind: fc.constantFrom("FEEL", "Java"),
      parameters: list(item),
      body: tie("logic"),
    }),
  ),
  itemDefinition: some(
    {
      id: name,
      name,
      description: text,
      type_ref: type,
      is_collection: fc.boolean(),
      allowed_values: text,
      type_constraint: text,
      components: fc.oneof({ maxDepth: 2 }, fc.constant(null), list(tie("itemDefinition"))),
      function_item: some({ parameters: list(item), output_type: type }),
    },
    "name",
  ),
}));

const nodes = (properties) => list(some({ id: name, name, description: text, ...properties }, "name"), 3);
const ids = list(name);
const requirements = { variable: item, required_inputs: ids, required_decisions: ids, required_knowledge: ids };

const documents = some(
  {
    vdj: fc.constant("1.0"),
    id: name,
    name,
    namespace: fc.constantFrom("urn:prices", "https://example.com/a"),
    version: text,
    description: text,
    conformance_level: fc.constantFrom("feel", "s-feel"),
    expression_language: fc.constant("https://www.omg.org/spec/DMN/20230324/FEEL/"),
    exporter: text,
    exporter_version: text,
    item_definitions: list(itemDefinition),
    input_data: nodes({ variable: item }),
    decisions: nodes({ question: text, allowed_answers: text, ...requirements, authority_requirements: ids, logic }),
    business_knowledge_models: nodes({ ...requirements, encapsulated_logic: logic }),
    decision_services: nodes({
      variable: item,
      output_decisions: ids,
      encapsulated_decisions: ids,
      input_decisions: ids,
      input_data: ids,
    }),
    knowledge_sources: nodes({
      type: text,
      owner: fc.oneof(text, fc.constant("#a")),
      location_uri: fc.constant("https://example.com"),
    }),
  },
  "vdj",
  "id",
);

const versions = [undefined, "1.2", "1.3", "1.4", "1.5", "1.6"] as const;
const samples = () => fc.sample(documents, { seed: 5, numRuns: 150 });

test("VDJ to XML and back gives the same document", () => {
  fc.assert(
    fc.property(documents, fc.constantFrom(...versions), (document, version) => {
      const xml = writeDmn(readModel(document), { version });
      const diagnostics = [];
      const model = readModel(xml, { diagnostics });
      expect(diagnostics).toEqual([]);
      expect(JSON.parse(writeVdj(model))).toEqual(document);
      expect(writeDmn(model, { version })).toBe(xml);
    }),
    { seed: 3, numRuns: 500 },
  );
});

test.skipIf(!hasShared)("the generated documents are valid VDJ", () => {
  for (const document of samples()) expect(vdjProblems(document)).toEqual([]);
});

test.skipIf(!hasShared || !hasXmllint).each(["1.2", "1.3", "1.5"] as const)(
  "their DMN %s is valid (needs xmllint)",
  (version) => {
    const files = samples().map((document, index) => [index, writeDmn(readModel(document), { version })]);
    expect(xsdProblems(Object.fromEntries(files), version)).toEqual([]);
  },
);

test("dmn-moddle reads their DMN 1.3 with no warning", async () => {
  for (const document of samples()) {
    const xml = writeDmn(readModel(document), { version: "1.3" });
    expect(await moddleWarnings(xml), xml).toEqual([]);
  }
});
