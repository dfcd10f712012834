import { describe, expect, test } from "vitest";
import { explain, formatDiagnostic, loadModel, RulingError } from "../../src/index.ts";
import { codes, decision, input, literal, model, table } from "./models.ts";

describe("inputs", () => {
  const loaded = loadModel(
    model([decision("d", "[Age, Person.tier, Person.since, Note]", { inputs: ["Age", "Person", "Note"] })], {
      input_data: [input("Age", "tAge"), input("Person", "tPerson"), input("Note", "string", { optional: true })],
      item_definitions: [
        { name: "tAge", type_ref: "number", allowed_values: "[0..130]" },
        {
          name: "tPerson",
          components: [
            { name: "tier", type_ref: "string", allowed_values: '"gold", "basic"' },
            { name: "since", type_ref: "date", allowed_values: "<= today()" },
            { name: "children", type_ref: "tPerson", is_collection: true },
          ],
        },
      ],
    }),
  );
  const Person = { tier: "gold", since: "2020-02-29" };

  test("that fit give no diagnostic", () => {
    expect(loaded.diagnostics).toEqual([]);
    expect(loaded.evaluate({ Age: 30, Person, extra: 1 })).toEqual({
      outputs: { d: [30, "gold", "2020-02-29", null] },
      diagnostics: [],
    });
  });

  test.each([
    [{ Person }, 'error missing-input: the input "Age" was not given'],
    [{ age: 30, Person }, 'error misspelt-input: there is no input "age"'],
    [{ Age: "30", Person }, 'error input-type: the input "Age" must be of type number, but is the string "30"'],
    [
      { Age: 200, Person },
      'error input-not-allowed: the input "Age" is 200, which is outside its allowed values: [0..130]',
    ],
    [{ Age: 30, Person: { since: Person.since } }, `error missing-input: the input's field "tier" was not given`],
    [
      { Age: 30, Person: { since: Person.since, teir: "gold" } },
      'error misspelt-input: the input has an unknown field "teir"',
    ],
    [
      { Age: 30, Person: { ...Person, since: "29.02.2020" } },
      'error input-type: the input "Person", at since, must be of type date',
    ],
    [{ Age: 30, Person: { ...Person, since: "2026-01-02" } }, 'error input-not-allowed: the input "Person", at since,'],
    [
      { Age: 30, Person: { ...Person, children: [{}, { tier: "tin" }] } },
      'error input-not-allowed: the input "Person", at children[2].tier, is "tin"',
    ],
  ])("%j gets its own message", (inputs, message) => {
    const [first] = loaded.evaluate(inputs, { clock: () => new Date("2026-01-01") }).diagnostics;
    expect(formatDiagnostic(first)).toContain(message);
    expect(first.location.decision).toBe("d");
  });

  test.each([
    ["date", new Date("2026-03-01T00:00:00Z"), "2026-03-01"],
    ["time", "09:00", "09:00:00"],
    ["dateTime", "2026-03-01 09:00+0100", "2026-03-01T09:00:00+01:00"],
    ["date and time", "2026-03-01", "2026-03-01T00:00:00"],
    ["dayTimeDuration", "PT48H", "P2D"],
    ["yearMonthDuration", "P14M", "P1Y2M"],
    ["string", "2026-03-01", "2026-03-01"],
  ])("of type %s read %j", (type, x, d) => {
    const echo = loadModel(model([decision("d", "x", { inputs: ["x"], type })], { input_data: [input("x", type)] }));
    expect(echo.evaluate({ x })).toEqual({ outputs: { d }, diagnostics: [] });
  });

  test("are described, also where only expressions name them", () => {
    expect(loaded.describe().inputs.map(({ name, type, optional }) => [name, type.name, optional])).toEqual([
      ["Age", "number", false],
      ["Person", "tPerson", false],
      ["Note", "string", true],
    ]);
    expect(
      loadModel(model([decision("d", "a + count(rows[kg > 1])")]))
        .describe()
        .inputs.map(({ name }) => name),
    ).toEqual(["a", "rows"]);
  });
});

describe("the graph", () => {
  test("computes a decision when it is needed, and once", () => {
    const calls = [];
    const loaded = loadModel(
      model([
        decision("a", 'note("a")'),
        decision("b", 'note("b")'),
        decision("c", "if true then a + a else b", { decisions: ["a", "b"] }),
      ]),
      { functions: { note: (name) => calls.push(name) } },
    );
    expect(loaded.evaluate().outputs).toEqual({ c: 2 });
    expect(calls).toEqual(["a"]);
  });

  test("is asked by name, by id and by list, and names what it lacks", () => {
    const loaded = loadModel(model([{ ...decision("Net Price", "1"), id: "net" }, decision("__proto__", "2")]));
    expect(Object.entries(loaded.evaluate({}, { decision: ["net", "__proto__"] }).outputs)).toEqual([
      ["Net Price", 1],
      ["__proto__", 2],
    ]);
    expect(() => loaded.evaluate({}, { decision: "net price" })).toThrow(
      expect.objectContaining({ hint: 'did you mean "Net Price"?' }),
    );
    expect(() => loaded.evaluate([])).toThrow(RulingError);
  });

  test("names a cycle at load, and leaves the other decisions usable", () => {
    const loaded = loadModel(
      model([decision("a", "b", { decisions: ["b"] }), decision("b", "a", { decisions: ["a"] }), decision("c", "1")]),
    );
    expect(loaded.diagnostics[0].message).toMatch(/cycle: "a" → "b" → "a"|cycle: "b" → "a" → "b"/);
    expect(loaded.evaluate().outputs).toEqual({ a: null, b: null, c: 1 });
    expect(codes(loaded.evaluate({}, { decision: "a" }))).toEqual(["error cycle"]);
    expect(codes(loaded.evaluate({}, { decision: "c" }))).toEqual([]);
  });

  test("shows a misspelt name as the style guide has it", () => {
    const logic = table("U", [{ expression: "Applicant.age", label: "Age" }], [["Aplicant.age >= 18", "1"]]);
    const source = model([decision("Eligibility", logic, { inputs: ["Applicant"] })], {
      input_data: [input("Applicant")],
    });
    expect(loadModel(source, { file: "loan.dmn" }).diagnostics.map(formatDiagnostic)).toEqual([
      `error unknown-name: "Aplicant" is not defined
  loan.dmn, decision "Eligibility", rule 1, column "Age"
    Aplicant.age >= 18
    ^^^^^^^^
  hint: did you mean "Applicant"?`,
    ]);
  });

  test("points at a requirement that is missing", () => {
    const loaded = loadModel(
      model([decision("a", "x"), decision("b", "1", { decisions: ["gone"] })], { input_data: [input("x")] }),
    );
    expect(loaded.diagnostics.map(({ code, hint }) => [code, hint])).toEqual([
      ["unknown-name", '"x" is in the model, but "a" does not require it'],
      ["missing-requirement", undefined],
    ]);
  });

  test("may be very deep", () => {
    const chain = Array.from({ length: 20_000 }, (_, at) =>
      at ? decision(`d${at}`, `d${at - 1} + 1`, { decisions: [`d${at - 1}`] }) : decision("d0", "1"),
    );
    expect(loadModel(model(chain)).evaluate()).toEqual({ outputs: { d19999: 20_000 }, diagnostics: [] });
  });

  test("lets a runaway decision fail alone", () => {
    const loaded = loadModel(
      model([decision("spin", "some i in 1..1e12 satisfies i < 0"), decision("fine", "sum(for i in 1..3 return i)")]),
      { limits: { steps: 1e6 } },
    );
    const { outputs, diagnostics } = loaded.evaluate();
    expect(outputs).toEqual({ spin: null, fine: 6 });
    expect(diagnostics).toMatchObject([{ code: "limit-exceeded", location: { decision: "spin" } }]);
  });

  test("gives a service its input decisions from the caller", () => {
    const service = { name: "s", input_decisions: ["a"], output_decisions: ["b", "c"] };
    const decisions = [
      decision("a", "1", { type: "number" }),
      decision("b", "a * 2", { decisions: ["a"] }),
      decision("c", "3"),
    ];
    const loaded = loadModel(model(decisions, { decision_services: [service] }));
    expect(loaded.evaluate({ a: 10 }, { service: "s" })).toEqual({ outputs: { b: 20, c: 3 }, diagnostics: [] });
    expect(loaded.evaluate({ a: 10 }).outputs).toEqual({ b: 2, c: 3 });
  });

  test("holds a model to S-FEEL", () => {
    const at = (text) => codes(loadModel(model([decision("d", text)], { conformance_level: "s-feel" })));
    expect(["a.b * 2 > -c", 'date("2026-01-01")', "if a then 1 else 2", "[1]", "abs(1)"].map(at)).toEqual([
      [],
      [],
      ...Array(3).fill(["error beyond-s-feel"]),
    ]);
  });

  test("keeps a Java function, and names it when it is called", () => {
    const java = {
      name: "cos",
      encapsulated_logic: {
        kind: "functionDefinition",
        function_kind: "Java",
        parameters: [{ name: "x" }],
        body: literal("1"),
      },
    };
    const { outputs, diagnostics } = loadModel(
      model([decision("d", "cos(1)", { knowledge: ["cos"] })], { business_knowledge_models: [java] }),
    ).evaluate();
    expect(outputs.d).toBeNull();
    expect(diagnostics[0]).toMatchObject({
      severity: "error",
      message: "Ruling does not run Java functions",
      location: { decision: "d", knowledgeModel: "cos" },
    });
  });
});

describe("imports", () => {
  const dmn = (namespace, body) =>
    `<d:definitions xmlns:d="https://www.omg.org/spec/DMN/20240513/MODEL/" name="m" namespace="${namespace}">${body}</d:definitions>`;
  const rates = dmn(
    "urn:rates",
    `<d:inputData id="c" name="Country"/><d:decision id="r" name="Pre-tax rate"><d:informationRequirement><d:requiredInput href="#c"/></d:informationRequirement>
     <d:literalExpression><d:text>if Country = "DE" then 19 else 0</d:text></d:literalExpression></d:decision>`,
  );
  const main = dmn(
    "urn:main",
    `<d:import name="tax" namespace="urn:rates" importType="https://www.omg.org/spec/DMN/20240513/MODEL/"/>
     <d:decision id="t" name="Total"><d:informationRequirement><d:requiredDecision href="urn:rates#r"/></d:informationRequirement>
     <d:literalExpression><d:text>tax.Pre-tax rate + 100</d:text></d:literalExpression></d:decision>`,
  );

  test.each([[[rates]], [{ tax: rates }], [{ "urn:rates": rates }]])(
    "are supplied as a list or by key (%#)",
    (imports) => {
      for (const inputs of [{ "tax.Country": "DE" }, { tax: { Country: "DE" } }, { Country: "DE" }]) {
        expect(loadModel(main, { imports }).evaluate(inputs)).toEqual({ outputs: { Total: 119 }, diagnostics: [] });
      }
    },
  );

  test("that are missing are named", () => {
    expect(codes(loadModel(main).evaluate())).toEqual(["error missing-import"]);
  });
});

describe("a trace", () => {
  const fee = table(
    "F",
    ["kg"],
    [
      ["< 1", "2"],
      ["-", "5"],
    ],
    { annotations: ["Why"] },
  );
  fee.rules[1].annotations = ["Heavy parcels"];
  const loaded = loadModel(
    model(
      [decision("Total", "sum(for each in Parcels return fee(each))", { inputs: ["Parcels"], knowledge: ["fee"] })],
      {
        input_data: [input("Parcels")],
        business_knowledge_models: [
          { name: "fee", encapsulated_logic: { kind: "functionDefinition", parameters: [{ name: "kg" }], body: fee } },
        ],
      },
    ),
  );

  test("tells what was read, which rules matched, and why", () => {
    expect(explain(loaded.evaluate({ Parcels: [3] }, { trace: true }).trace)).toBe(`Total = 5
  read Parcels = [3]
  table in knowledge model "fee" (FIRST) on kg = 3
    rule 2: always → 5
      Heavy parcels`);
  });

  test("of a long loop stays short, and loses no rule", () => {
    const [{ tables, omitted }] = loaded.evaluate({ Parcels: [...Array(500).fill(3), 0.5] }, { trace: true }).trace;
    expect([tables.length, omitted, tables.at(-1).rules[0].rule]).toEqual([101, 400, 1]);
  });
});

test("a name that two required elements share is an error where it is read", () => {
  const twins = ["a", "b"].map((id, at) => ({ ...decision("Rate", `${at}`), id }));
  const answer = (text) => loadModel(model([...twins, decision("d", text, { decisions: ["a", "b"] })])).evaluate();
  expect(answer("Rate").outputs).toEqual({ d: null });
  expect(codes(answer("Rate"))).toEqual(["error duplicate-name"]);
  expect(answer("1")).toEqual({ outputs: { d: 1 }, diagnostics: [] });
});

test("a constant result is held to allowed values that read the clock, in each evaluation", () => {
  const outputs = [{ name: "until", values: ">= today()" }];
  const logic = { ...table("FIRST", [], []), outputs, rules: [{ when: [], then: ['date("2999-01-01")'] }] };
  const loaded = loadModel(model([decision("d", logic)]));
  const at = (day) => loaded.evaluate({}, { clock: () => new Date(day) });
  expect(at("2999-01-01")).toEqual({ outputs: { d: "2999-01-01" }, diagnostics: [] });
  expect([at("2999-01-02").outputs, codes(at("2999-01-02"))]).toEqual([{ d: null }, ["error not-allowed"]]);
});
