// DMN 1.0 and the draft of 1.7, and what a model remembers of where it came from.
import { describe, expect, test } from "vitest";
import { chooseDialect } from "../../src/dialects/index.ts";
import { readModel, writeDmn, writeVdj } from "../../src/formats/index.ts";
import { loadModel } from "../../src/index.ts";
import { decision, dmn, literal, table, vdj } from "./models.ts";

const DMN10 = "http://www.omg.org/spec/DMN/20130901";
const DMN17 = "https://www.omg.org/spec/DMN/";

describe("DMN 1.0", () => {
  const entry = (kind: string, id: string, text: string) =>
    `<${kind}Entry id="${id}"><text>${text}</text></${kind}Entry>`;
  const model = ({
    gold = '"gold"',
    picks = "gold big",
  } = {}) => `<Definitions xmlns="${DMN10}" id="m" namespace="urn:m">
    <ItemDefinition id="t1" name="tTier"><typeDefinition>string</typeDefinition>
      <allowedValue id="a1"><text>gold</text></allowedValue><allowedValue id="a2"><text>"basic"</text></allowedValue>
    </ItemDefinition>
    <InputData id="i1" name="Tier"><itemDefinition href="#t1"/></InputData><InputData id="i2" name="Sum"/>
    <BusinessKnowledgeModel id="k" name="twice"><InformationItem id="p" name="n"/>
      <LiteralExpression id="body"><text>n * 2</text></LiteralExpression></BusinessKnowledgeModel>
    <Decision id="d1" name="Points">
      <informationRequirement><requiredInput href="#i1"/></informationRequirement>
      <informationRequirement><requiredInput href="#i2"/></informationRequirement>
      <DecisionTable id="t" name="Points" hitPolicy="PRIORITY" isComplete="true">
        <clause><inputExpression id="e1" name="Tier"/>${entry("input", "gold", gold)}</clause>
        <clause><inputExpression id="e2"><text>Sum</text></inputExpression>
          ${entry("input", "big", ">= 100")}${entry("input", "small", "&lt; 100")}</clause>
        <clause name="Points">${entry("output", "ten", "10")}${entry("output", "one", "1")}</clause>
        <rule id="r1"><conclusion>one</conclusion></rule>
        <rule id="r2"><condition>${picks}</condition><conclusion>ten</conclusion></rule>
      </DecisionTable></Decision>
    <Decision id="d2" name="Bonus">
      <informationRequirement><requiredDecision href="#d1"/></informationRequirement>
      <knowledgeRequirement><requiredKnowledge href="#k"/></knowledgeRequirement>
      <Invocation id="call"><binding><LiteralExpression id="arg"><text>Points</text></LiteralExpression>
        <parameter href="#p"/></binding></Invocation></Decision></Definitions>`;

  test("runs, also once it is converted", () => {
    for (const source of [model(), writeDmn(readModel(model()))]) {
      const loaded = loadModel(source);
      const bonus = (Tier: string, Sum: number) => loaded.evaluate({ Tier, Sum }).outputs.Bonus;
      expect(loaded.diagnostics).toEqual([]);
      expect([bonus("gold", 100), bonus("gold", 99), bonus("basic", 100)]).toEqual([20, 2, 2]);
      expect(loaded.evaluate({ Tier: "tin", Sum: 1 }).diagnostics[0].severity).toBe("error");
    }
  });

  test.each([
    [{ gold: "gold" }, "the cell gold names no variable"],
    [{ picks: "big small" }, "rule 2 picks two cells of one column"],
    [{ picks: "huge" }, 'rule 2 picks "huge"'],
  ])("a table with %j is not guessed at", (change, message) => {
    expect(readModel(model(change)).decisions[0].logic).toMatchObject({ detail: expect.stringContaining(message) });
  });
});

test.each([DMN10, DMN17, "https://www.omg.org/spec/DMN/20250201/MODEL/"])(
  "a plain table under %s runs",
  (namespace) => {
    const loaded = loadModel(dmn(decision(table()), namespace === DMN17 ? 'dmnVersion="1.7"' : "", namespace));
    expect([loaded.diagnostics, loaded.evaluate({ x: 2 }).outputs]).toEqual([[], { D: "2" }]);
  },
);

test.each([
  '<itemDefinition name="t" isRange="true"><typeRef>number</typeRef></itemDefinition>',
  decision(`<functionDefinition><formalParameter name="n"><defaultValue/></formalParameter></functionDefinition>`),
  decision(table('novelty="1"')),
])("what the draft of 1.7 adds is an error: %s", (body) => {
  expect(loadModel(dmn(body, "", DMN17)).diagnostics).toMatchObject([{ severity: "error" }]);
});

test("KIE's namespace marks a model wherever it is declared, and after each conversion", () => {
  const model = readModel(dmn('<decision name="D" xmlns:k="http://www.drools.org/kie/dmn/1.2"/>'));
  for (const each of [model, readModel(writeDmn(model)), readModel(writeVdj(model))])
    expect(chooseDialect(undefined, each).name).toBe("kie");
});

test.each([
  [vdj({ kind: "literalExpression", text: "1" }), "vdj"],
  [dmn(decision(literal("1"))), undefined],
  [dmn(decision(literal("1")), 'xmlns:camunda="http://camunda.org/schema/1.0/dmn"'), undefined],
  [dmn(decision(literal("1")), 'xmlns:v="urn:vendor" xmlns:r="urn:ruling:dmn:1" r:sourceFormat="vdj"'), "vdj"],
])("no conversion changes whether a model was written in VDJ (%#)", (source, format) => {
  let model = readModel(source);
  for (const write of [writeVdj, writeDmn, writeDmn, writeVdj]) {
    model = readModel(write(model));
    expect([model.sourceFormat, model.knowledgeSources]).toEqual([format, []]);
  }
});
