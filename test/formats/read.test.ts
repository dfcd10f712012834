// The readers, on small documents: what they accept, what they keep, and how they refuse.
import { describe, expect, test } from "vitest";
import { readModel, writeDmn, writeVdj } from "../../src/formats/index.ts";
import { DMN13, decision, dmn, literal, table, thrown, vdj } from "./models.ts";

const logicOf = (source) => readModel(source).decisions[0].logic;
const DMN11 = "http://www.omg.org/spec/DMN/20151101/dmn.xsd";

describe("DMN XML", () => {
  test.each([
    [DMN11, "1.1"],
    ["http://www.omg.org/spec/DMN/20151101/dmn11.xsd", "1.1"],
    ["http://www.omg.org/spec/DMN/20180521/MODEL/", "1.2"],
    ["http://www.omg.org/spec/DMN/20191111/MODEL", "1.3"],
    ["https://www.omg.org/spec/DMN/20211108/MODEL/", "1.4"],
    ["https://www.omg.org/spec/DMN/20230324/MODEL/", "1.5"],
    ["https://www.omg.org/spec/DMN/20240513/MODEL/", "1.6"],
  ])("%s is DMN %s, under any prefix", (namespace, version) => {
    const plain = dmn(decision(literal("1")), "", namespace);
    for (const text of [plain, plain.replace(/<(\/?)/g, "<$1semantic:").replace("xmlns", "xmlns:semantic")]) {
      expect(readModel(text)).toMatchObject({ dmnVersion: version, decisions: [{ logic: { text: "1" } }] });
    }
  });

  const text = (encoding: string) => `<?xml version="1.0" encoding="${encoding}"?>${dmn(decision(literal("é €")))}`;
  const utf16 = Buffer.from(`\uFEFF${text("UTF-16")}`, "utf16le");
  test.each([
    ["text with a byte-order mark", `\uFEFF${text("UTF-8")}`],
    ["text after an empty line", `\n  ${text("UTF-8")}`],
    ["UTF-8 with a byte-order mark", Buffer.from(`\uFEFF${text("windows-1252")}`)],
    ["UTF-8 that claims to be UTF-16", Buffer.from(text("utf-16"))],
    ["UTF-16LE", utf16],
    ["UTF-16BE", Buffer.from(utf16).swap16()],
    ["windows-1252", Buffer.from(text("windows-1252").replace("€", "\x80"), "latin1")],
    ["ISO-8859-15", Buffer.from(text("ISO-8859-15").replace("€", "\xa4"), "latin1")],
    ["an ArrayBuffer", new TextEncoder().encode(text("UTF-8")).buffer],
  ])("%s gives the right text", (_, source) => {
    expect(logicOf(source)).toMatchObject({ text: "é €" });
  });

  test("VDJ in another encoding needs its name", () => {
    const bytes = Buffer.from('\uFEFF{"vdj": "1.0", "name": "é €"}', "utf16le");
    expect(() => readModel(bytes)).toThrow(expect.objectContaining({ code: "invalid-encoding" }));
    expect(() => readModel(bytes, { encoding: "utf-61" })).toThrow('there is no encoding "utf-61"');
    expect(readModel(bytes, { encoding: "utf-16le" }).name).toBe("é €");
  });

  test("text is whole across references, CDATA and comments", () => {
    expect(logicOf(dmn(decision(literal("a &lt; <![CDATA[b <]]> <!-- why -->&#99;"))))).toMatchObject({
      text: "a < b < c",
    });
  });

  test.each([
    ["feel:string", "string"],
    ["f:date and time", "date and time"],
    ["tns:tLoan", "tLoan"],
    ["other:tRate", "rates.tRate"],
  ])("the DMN 1.1 type %s is %s", (typeRef, expected) => {
    const prefixes = 'xmlns:f="http://www.omg.org/spec/FEEL/20140401" xmlns:tns="urn:m" xmlns:other="urn:rates"';
    const body = `<import xmlns:k="urn:k" k:name="rates" namespace="urn:rates"/>
      <itemDefinition name="tLoan"><typeRef> ${typeRef} </typeRef></itemDefinition>
      <inputData name="I"><variable name="I" typeRef="${typeRef}"/></inputData>`;
    const model = readModel(dmn(body, prefixes, DMN11));
    expect([model.itemDefinitions[0].typeRef, model.inputData[0].variable.typeRef]).toEqual([expected, expected]);
  });

  test.each([
    ["#a", { target: "a" }],
    ["a", { target: "a" }],
    ["urn:m#a", { target: "a" }],
    ["#a%20b", { target: "a b" }],
    ["urn:other#a", { target: "a", namespace: "urn:other" }],
  ])("the href %s is %j", (href, expected) => {
    const body = decision(`<informationRequirement><requiredInput href="${href}"/></informationRequirement>`);
    expect(readModel(dmn(body)).decisions[0].requiredInputs).toEqual([expected]);
  });

  test("a vendor's attributes and a cell's language are kept", () => {
    const logic = table()
      .replace("<input>", '<input c:inputVariable="x">')
      .replace("<inputEntry>", '<inputEntry expressionLanguage="juel">');
    expect(logicOf(dmn(decision(logic), 'xmlns:c="urn:c"'))).toMatchObject({
      inputs: [{ attributes: [{ name: "inputVariable", namespace: "urn:c", prefix: "c", value: "x" }] }],
      rules: [{ whenDetails: [{ expressionLanguage: "juel" }] }, { when: ["2"] }],
    });
  });

  test.each([
    [table('hitPolicy="FRIST"'), '"FRIST" is not a hit policy; did you mean "FIRST"?'],
    [table('hitPolicy="COLLECT" aggregation="AVG"'), '"AVG" is not an aggregation'],
    [
      table().replace("<inputEntry><text>2</text></inputEntry>", ""),
      "rule 2 has 0 input cells, but the table has 1 input",
    ],
    [table().replace("<text>2</text>", "2"), "the text of <inputEntry> must stand in a <text> element"],
    [table().replace("<text>2</text>", "<txet>2</txet>"), "<txet> has no place in <inputEntry>"],
    [table().replace("</decisionTable>", "<rul/></decisionTable>"), "<rul> has no place in <decisionTable>"],
    [table().replace("<text>2", '<text xmlns="urn:m">2'), '<text xmlns="urn:m"> has no place in <inputEntry>'],
    ["<decisionTable/>", "the decision table has no output"],
    ['<relation><column name="a"/><row/></relation>', "row 1 has 0 cells, but the relation has 1 column"],
    [`<conditional><if>${literal("a")}</if></conditional>`, "<conditional> has no <then>"],
    ["<literalExpression><importedValues/></literalExpression>", "nothing named in a model is fetched"],
    ['<x:tree xmlns:x="urn:x"><x:leaf/></x:tree>', "<x:tree"],
  ])("malformed logic %#, is kept as unknown through both writers", (logic, cause) => {
    const model = readModel(dmn(decision(logic) + decision(literal("1"), "E")));
    const xml = writeDmn(model);
    for (const each of [model, readModel(xml), readModel(writeVdj(model))]) {
      expect(each.decisions.map(({ logic }) => logic)).toMatchObject([
        { kind: "unknown", detail: expect.stringContaining(cause) },
        { text: "1" },
      ]);
    }
    expect(xml.match(/<rule>/g)?.length).toBe(logic.match(/<rule>/g)?.length);
  });

  test("a decision with two expressions is an error, and runs neither", () => {
    const diagnostics = [];
    const { decisions } = readModel(dmn(decision(literal("1") + literal("2"))), { diagnostics });
    expect(decisions[0].logic.kind).toBe("unknown");
    expect(diagnostics).toMatchObject([
      { severity: "error", code: "malformed-model", location: { entry: 'decision "D"' } },
    ]);
  });

  test("a misspelt hit policy attribute is not read as UNIQUE", () => {
    expect(logicOf(dmn(decision(table('hitpolicy="FIRST"'))))).toMatchObject({ kind: "unknown" });
  });

  test("an unknown attribute is a warning", () => {
    const diagnostics = [];
    readModel(dmn('<inputData name="I" colour="red"/>'), { diagnostics });
    expect(diagnostics).toMatchObject([{ severity: "warning", code: "unknown-property", location: { entry: "I" } }]);
  });
});

describe("VDJ", () => {
  const grid = { kind: "decisionTable", inputs: [{ expression: "x" }], outputs: [{}] };

  test.each([
    [{ hit_policy: "F" }, "FIRST", undefined],
    [{ hit_policy: "R" }, "RULE ORDER", undefined],
    [{ hit_policy: "C#" }, "COLLECT", "COUNT"],
    [{ hit_policy: "C+", aggregation: "MAX" }, "COLLECT", "MAX"],
  ])("%j is %s %s", (policy, hitPolicy, aggregation) => {
    const logic = logicOf(vdj({ ...grid, ...policy }));
    expect([logic.hitPolicy, logic.aggregation]).toEqual([hitPolicy, aggregation]);
  });

  test("an id defaults to the name, and any array may be null", () => {
    const model = readModel({
      vdj: "1.0",
      id: "m",
      input_data: null,
      decisions: [{ name: "A b", required_inputs: null }],
    });
    expect(model).toMatchObject({ name: "m", inputData: [], decisions: [{ id: "A b", requiredInputs: [] }] });
  });

  test("a model shares nothing with the object that it was read from, and is itself read as it is", () => {
    const rule = { when: ["1"], then: ["2"] };
    const model = readModel(vdj({ ...grid, rules: [rule] }));
    rule.when[0] = "3";
    expect(model.decisions[0].logic.rules[0].when).toEqual(["1"]);
    expect(readModel(model)).toBe(model);
  });

  test("a misspelt property is an error with its path", () => {
    const diagnostics = [];
    readModel(vdj({ ...grid, rules: [{ when: ["1"], then: ["2"], descripton: "" }] }), { diagnostics });
    expect(diagnostics).toMatchObject([
      {
        severity: "error",
        location: { entry: "decisions[0].logic.rules[0].descripton" },
        hint: 'did you mean "description"?',
      },
    ]);
  });

  test.each([
    [
      { ...grid, rules: [{ when: ["1"], then: [4.95] }] },
      "decisions[0].logic.rules[0].then[0] must be a string, and is a number",
    ],
    [{ ...grid, rules: [{ when: ["1", "2"], then: ["3"] }] }, "rule 1 has 2 input cells"],
    [{ ...grid, hit_policy: "LAST" }, '"LAST" is not a hit policy'],
    [{ kind: "tree" }, 'decisions[0].logic.kind is "tree"'],
    [{ kind: "invocation" }, "decisions[0].logic.called is missing"],
    [{ kind: "unknown", detail: "<b>bold" }, "<b>bold"],
  ])("malformed logic %#, is kept as unknown through both writers", (logic, cause) => {
    const model = readModel(vdj(logic));
    for (const each of [model, readModel(writeDmn(model)), readModel(writeVdj(model))]) {
      expect(each.decisions[0].logic).toMatchObject({ kind: "unknown", detail: expect.stringContaining(cause) });
    }
  });

  test("a malformed decision leaves the others usable", () => {
    const diagnostics = [];
    const decisions = [{ name: "A", required_inputs: "x" }, 7, { name: "B" }];
    const model = readModel({ vdj: "1.0", id: "m", decisions }, { diagnostics });
    expect(model.decisions).toMatchObject([{ name: "A", logic: { kind: "unknown" } }, { name: "B" }]);
    expect(diagnostics.map(({ message }) => message)).toEqual([
      "decisions[0].required_inputs must be an array, and is a string",
      "decisions[1] must be an object, and is a number",
    ]);
  });
});

describe("a source that is no model", () => {
  const circular = { kind: "list", elements: [] };
  circular.elements.push(circular);

  test.each([
    ["nothing", " \n", "not-a-model", "empty"],
    ["prose", "hello", "not-a-model", "neither DMN XML nor VDJ"],
    ["null", null, "not-a-model", "must be given as text"],
    ["a process", '<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"/>', "not-a-model", "BPMN"],
    ["other JSON", '{"items": []}', "not-a-model", '"vdj"'],
    ["an empty graph", '{"nodes": []}', "malformed-model", "one input node"],
    ["a later VDJ", '{"vdj": "2.0"}', "not-a-model", "reads VDJ 1.0"],
    ["Latin-1 with no declaration", Buffer.from(dmn("é"), "latin1"), "invalid-encoding", "not UTF-8"],
    ["an entity", `<!DOCTYPE definitions [<!ENTITY a "b">]>${dmn("&a;")}`, "xml-entity", "never expanded"],
    ["deep XML", dmn("<list>".repeat(5000)), "limit-exceeded", "1000 elements"],
    ["a circular object", vdj(circular), "limit-exceeded", "300 objects"],
  ])("%s is refused", (_, source, code, cause) => {
    expect(thrown(() => readModel(source))).toMatchObject({ code, message: expect.stringContaining(cause) });
  });

  test.each([
    [`\n<definitions xmlns="${DMN13}">\n<decision>\n</definitions>`, "invalid-xml", 4],
    [dmn("\n\n<dmn:decision/>"), "invalid-xml", 3],
    [dmn(`\n${decision(literal("a < 5"))}`), "invalid-xml", 2],
    ['{\n"vdj": "1.0",\n}', "invalid-json", 3],
  ])("a syntax error names its line, %#", (source, code, line) => {
    expect(thrown(() => readModel(source, { file: "m" }))).toMatchObject({ code, location: { file: "m", line } });
  });

  test("a file past the limit is refused", () => {
    expect(thrown(() => readModel(dmn(""), { limits: { fileSize: 10 } })).code).toBe("limit-exceeded");
  });

  test("the deepest nesting that is allowed can be read and written", () => {
    const xml = dmn(decision("<list>".repeat(990) + "</list>".repeat(990)));
    expect(writeDmn(readModel(xml)).match(/<list/g)).toHaveLength(990);
    expect(thrown(() => writeVdj(readModel(xml))).code).toBe("limit-exceeded");
  });
});
