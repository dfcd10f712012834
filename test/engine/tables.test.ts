import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compileFeel, Decimal, evaluateFeel, hasErrors, loadModel } from "../../src/index.ts";
import { codes, decision, input, model, table } from "./models.ts";

const load = (logic, more) => loadModel(model([decision("d", logic)], more));

describe("the index equals a plain scan", () => {
  const families = {
    number: ["-1", "0", "1", "1.5", "2", "10", "1e20", "1.00000000000000000001"],
    string: ['""', '"a"', '"ab"', '"b"', '"1"'],
    date: ['@"2026-01-01"', 'date("2026-01-02")', '@"2026-06-30"'],
    moment: ['@"2026-01-01T12:00:00Z"', '@"2026-01-01T13:00:00+01:00"', '@"2026-01-01T14:00:00@Europe/Paris"'],
    local: ['@"2026-01-01T12:00:00"', '@"2026-01-02T00:00:00"'],
    duration: ['@"PT1H"', '@"PT60M"', '@"P1D"'],
    boolean: ["true", "false"],
  };
  const family = fc.constantFrom("number", "number", "string", ...Object.keys(families));
  const literalOf = (name) => fc.constantFrom(...families[name]);
  const testOf = (name) =>
    fc.oneof(
      literalOf(name),
      fc.tuple(fc.constantFrom("<", "<=", ">", ">=", "=", "!="), literalOf(name)).map((parts) => parts.join(" ")),
      fc
        .tuple(
          fc.constantFrom("[", "(", "]"),
          literalOf(name),
          fc.constant(".."),
          literalOf(name),
          fc.constantFrom("]", ")", "["),
        )
        .map((parts) => parts.join("")),
      fc.oneof(
        fc.constantFrom("null", "!= null"),
        literalOf(name).map((each) => `? = ${each}`),
        literalOf(name).map((each) => `[${each}]`),
      ),
    );
  const cellOf = (name) =>
    fc.oneof(
      { weight: 2, arbitrary: fc.constant({ tests: [] }) },
      {
        weight: 5,
        arbitrary: fc.record({
          tests: fc.array(testOf(name), { minLength: 1, maxLength: 2 }),
          negated: fc.constantFrom(false, false, true),
        }),
      },
      {
        weight: 1,
        arbitrary: fc.record({
          tests: fc.array(family.chain(testOf), { minLength: 1, maxLength: 2 }),
          negated: fc.boolean(),
        }),
      },
    );
  const valueIn = (name) =>
    fc.oneof(
      { weight: 6, arbitrary: literalOf(name) },
      { weight: 1, arbitrary: family.chain(literalOf) },
      { weight: 1, arbitrary: fc.constantFrom("null", "0.5", '"aa"', "[1]", "1 / 3") },
    );
  const scenario = fc.array(family, { minLength: 1, maxLength: 3 }).chain((columns) =>
    fc.record({
      rules: fc.array(fc.record({ cells: fc.tuple(...columns.map(cellOf)), output: fc.integer({ min: 1, max: 3 }) }), {
        maxLength: 40,
        size: "medium",
      }),
      values: fc.tuple(...columns.map(valueIn)),
    }),
  );

  const textOf = ({ tests, negated }) => (tests.length === 0 ? "-" : negated ? `not(${tests})` : `${tests}`);
  const passes = (value, { tests, negated }) =>
    tests.length === 0 || evaluateFeel(`(${value}) in (${tests})`).value === !negated;
  const ranking = [2, 3, 1];
  const ranked = (hits) => hits.toSorted((a, b) => ranking.indexOf(a) - ranking.indexOf(b));
  const orNull = (combine) => (hits) => (hits.length === 0 ? null : combine(hits));
  const policies = {
    U: (hits) => (hits.length === 1 ? hits[0] : null),
    F: (hits) => hits[0] ?? null,
    P: (hits) => ranked(hits)[0] ?? null,
    A: (hits) => (new Set(hits).size === 1 ? hits[0] : null),
    // These tables are VDJ, in which the ordering policies give an empty list where no rule matches.
    R: (hits) => hits,
    O: ranked,
    C: (hits) => hits,
    "C#": (hits) => hits.length,
    "C+": orNull((hits) => hits.reduce((a, b) => a + b)),
    "C<": orNull((hits) => Math.min(...hits)),
    "C>": orNull((hits) => Math.max(...hits)),
  };

  test("under every hit policy, traced or not", () => {
    fc.assert(
      fc.property(scenario, ({ rules, values }) => {
        const hits = rules.filter(({ cells }) => cells.every((cell, column) => passes(values[column], cell)));
        const rows = rules.map(({ cells, output }) => [...cells.map(textOf), String(output)]);
        const decisions = Object.keys(policies).map((policy) =>
          decision(policy, table(policy, values, rows, { outputs: [{ values: `${ranking}` }] })),
        );
        const loaded = loadModel(model(decisions));
        const plain = loaded.evaluate();
        const { trace, ...traced } = loaded.evaluate({}, { trace: true });
        const outputs = hits.map(({ output }) => output);
        // A table fails where it has to compare a value with a test of another kind.
        const failed = plain.diagnostics
          .filter(({ code }) => code === "type-mismatch")
          .map(({ location }) => location.decision);
        const isUnlike = ({ tests }, column) =>
          tests.some((each) => hasErrors(evaluateFeel(`(${values[column]}) in (${each})`).diagnostics));
        if (failed.length > 0) expect(rules.some(({ cells }) => cells.some(isUnlike))).toBe(true);
        expect(plain.outputs).toEqual(
          Object.fromEntries(
            Object.entries(policies).map(([policy, combine]) => [
              policy,
              failed.includes(policy) ? null : combine(outputs),
            ]),
          ),
        );
        expect(traced).toEqual(plain);
        if (failed.includes("C")) return;
        expect(trace.find((each) => each.decision === "C").tables[0].rules.map(({ rule }) => rules[rule - 1])).toEqual(
          hits,
        );
      }),
      { seed: 1, numRuns: 600 },
    );
  });

  const raw = fc.constantFrom(
    -1,
    0,
    1,
    1.5,
    10,
    "a",
    "1",
    "2026-01-01",
    true,
    null,
    undefined,
    Number.NaN,
    [1],
    new Decimal("1.00000000000000000001"),
  );
  const type = fc.constantFrom(undefined, undefined, "number", "string", "date", "small");

  test("on plain inputs, with no diagnostic left out", () => {
    const constant = (name) => cellOf(name).filter(({ tests }) => !/\?|^\[[^.]*\]$/m.test(tests.join("\n")));
    const rule = fc.tuple(
      fc.constantFrom("number", "string", "date").chain(constant),
      fc.constantFrom("1", "2", '"x"'),
    );
    fc.assert(
      fc.property(
        fc.constantFrom(...Object.keys(policies)),
        fc.array(rule, { maxLength: 4 }),
        fc.tuple(type, type, type),
        fc.array(raw, { minLength: 4 }),
        (policy, rules, types, values) => {
          const logic = table(
            policy,
            [{ expression: "x", type_ref: types[0] }],
            rules.map(([cell, output]) => [textOf(cell), output]),
          );
          const loaded = loadModel(
            model([decision("d", logic, { inputs: ["x"], type: types[1] })], {
              input_data: [input("x", types[2])],
              item_definitions: [{ name: "small", type_ref: "number", allowed_values: "[0..1]" }],
            }),
          );
          for (const x of values) {
            const { trace, ...usual } = loaded.evaluate({ x }, { trace: true });
            expect(loaded.evaluate({ x })).toEqual(usual);
          }
        },
      ),
      { seed: 2, numRuns: 1500 },
    );
  });

  test("through a structure, whatever its keys and their order", () => {
    const mostly = (usual) => fc.oneof({ weight: 8, arbitrary: usual }, raw);
    const value = mostly(fc.constantFrom(0, 1));
    const object = (fields) =>
      fc
        .tuple(
          fc.record(fields),
          fc.shuffledSubarray(Object.keys(fields), { minLength: Object.keys(fields).length - 1 }),
        )
        .map(([all, keys]) => Object.fromEntries(keys.map((key) => [key, all[key]])));
    const given = mostly(object({ a: value, unread: value, other: value, inner: mostly(object({ b: value })) }));
    const column = fc.constantFrom("x.a", "x.a", "x.inner.b", "x.inner", "x.other", "x", "y");
    fc.assert(
      fc.property(
        fc.constantFrom(...Object.keys(policies)),
        fc.tuple(column, column),
        fc.tuple(type, type, type, fc.constantFrom(undefined, "record", "record", "records", "number")),
        fc.array(given, { minLength: 8 }),
        (policy, columns, [a, unread, b, whole], values) => {
          const components = [
            { name: "a", type_ref: a },
            { name: "unread", type_ref: unread },
            { name: "inner", components: [{ name: "b", type_ref: b }] },
          ];
          const rules = [
            ["0", "-", "1"],
            ["-", "> 0", "2"],
            ["1", "0", "3"],
          ];
          const loaded = loadModel(
            model([decision("d", table(policy, columns, rules), { inputs: ["x", "y"] })], {
              input_data: [input("x", whole), input("y")],
              item_definitions: [
                { name: "small", type_ref: "number", allowed_values: "[0..1]" },
                { name: "record", components },
                { name: "records", type_ref: "record", is_collection: true },
              ],
            }),
          );
          for (const x of values) {
            const { trace, ...usual } = loaded.evaluate({ x, y: 1 }, { trace: true });
            expect(loaded.evaluate({ x, y: 1 })).toEqual(usual);
          }
        },
      ),
      { seed: 4, numRuns: 600 },
    );
  });

  test("where a column has too many classes to keep a bitset for each", () => {
    const spans = fc
      .sample(fc.tuple(fc.integer({ min: 0, max: 1e6 }), fc.nat(3000)), { seed: 3, numRuns: 6000 })
      .map(([from, width]) => [from, from + width]);
    const rows = spans.map(([from, to], rule) => [`[${from}..${to})`, `not("k${rule}")`, String(rule)]);
    const loaded = load(table("COLLECT", ["x", "key"], rows));
    for (const [rule, edges] of spans.entries()) {
      const x = edges[rule % 2] - (rule % 3) / 2;
      const key = `k${rule % 5 ? -1 : rule}`;
      if (rule % 7 > 0) continue;
      const expected = spans.flatMap(([from, to], other) => (x >= from && x < to && key !== `k${other}` ? other : []));
      expect(loaded.evaluate({ x, key }).outputs.d).toEqual(expected);
    }
  });
});

describe("a table", () => {
  test("names the rules that break UNIQUE and ANY", () => {
    const rules = [
      ["> 1", "1"],
      ["< 0", "2"],
      ["> 2", "3"],
    ];
    expect(load(table("U", ["x"], rules)).evaluate({ x: 3 }).diagnostics[0].message).toBe(
      "rules 1 and 3 match, but the hit policy UNIQUE allows one",
    );
    expect(load(table("A", ["x"], rules)).evaluate({ x: 3 }).diagnostics[0].message).toContain(
      "rules 1 and 3 match and give 1 and 3",
    );
  });

  test("with no match gives its defaults, or null with no diagnostic", () => {
    const outputs = [{ name: "a", default_value: "x + 1" }, { name: "b" }];
    expect(load(table("U", ["x"], [["1", "1", "2"]], { outputs })).evaluate({ x: 5 }).outputs.d).toEqual({
      a: 6,
      b: null,
    });
    expect(load(table("U", ["x"], [["1", "1"]])).evaluate({ x: 5 })).toEqual({ outputs: { d: null }, diagnostics: [] });
  });

  test("reports a value that no cell can be compared with", () => {
    expect(
      codes(
        load(
          table(
            "F",
            ["x"],
            [
              ["> 1", "1"],
              ["-", "2"],
            ],
          ),
        ).evaluate({ x: "5" }),
      ),
    ).toEqual(["error type-mismatch"]);
  });

  test("refuses a value outside a column's type or values, and reads text as the column's date", () => {
    const loaded = load(table("F", [{ expression: "x", type_ref: "date", values: '>= @"2026-01-01"' }], [["-", "1"]]));
    expect(
      ["2026-05-01", "2025-05-01", 3]
        .map((x) => loaded.evaluate({ x }))
        .map((each) => [each.outputs.d, ...codes(each)]),
    ).toEqual([[1], [null, "error not-allowed"], [null, "error type-mismatch"]]);
  });

  test("with a broken cell never falls through to another rule", () => {
    const loaded = load(
      table(
        "F",
        [{ expression: "x", label: "Age" }],
        [
          ["1", "1"],
          [">> 2", "2"],
          ["-", "3"],
        ],
      ),
    );
    const { outputs, diagnostics } = loaded.evaluate({ x: 5 });
    expect(outputs.d).toBeNull();
    expect(diagnostics[0].location).toMatchObject({ decision: "d", rule: 2, column: "Age", text: ">> 2" });
  });

  test("ranks an output by the first of its values that it passes", () => {
    const rules = ["7", "1", "20", "5.0"].map((output) => ["-", output]);
    const loaded = load(table("OUTPUT ORDER", ["1"], rules, { outputs: [{ values: "5, > 10, 20, 1, [0..10], 7" }] }));
    expect(loaded.evaluate().outputs.d).toEqual([5, 20, 1, 7]);
  });

  test("names the rule at fault among those with equal cells", () => {
    const rules = ["1", "2", "3"].map((x) => [x, "> 1 / y", "10 / z"]);
    const loaded = load(table("U", ["x", "x"], rules));
    const faults = (inputs) =>
      loaded.evaluate(inputs).diagnostics.map(({ location }) => [location.rule, location.text]);
    expect(faults({ x: 3, y: 0, z: 1 })[0]).toEqual([3, "> 1 / y"]);
    expect(faults({ x: 2, y: 1, z: 0 })).toEqual([[2, "10 / z"]]);
    expect(faults({ x: 1, y: 2, z: 0 })).toEqual([[1, "10 / z"]]);
    const broken = load(
      table(
        "U",
        ["x"],
        [
          ["1", "nosuch(x)"],
          ["2", "nosuch(x)"],
        ],
      ),
    );
    expect(broken.diagnostics.map(({ location }) => location.rule)).toEqual([1, 2]);
  });

  test("may call itself from a cell", () => {
    const body = table(
      "C+",
      ["n"],
      [
        ["> 0", "n"],
        ["? > 0 and down(? - 1) >= 0", "down(n - 1)"],
        ["0", "0"],
      ],
    );
    const down = {
      name: "down",
      encapsulated_logic: { kind: "functionDefinition", parameters: [{ name: "n" }], body },
    };
    const loaded = loadModel(
      model([decision("d", "down(4)", { knowledge: ["down"] })], { business_knowledge_models: [down] }),
    );
    expect(loaded.evaluate()).toEqual({ outputs: { d: 10 }, diagnostics: [] });
  });

  test("gives lists that the caller may change", () => {
    const loaded = load(table("C", ["x"], [["> 0", "1"]]));
    for (const x of [0, 1]) loaded.evaluate({ x }).outputs.d.push(2);
    expect([0, 1].map((x) => loaded.evaluate({ x }).outputs.d)).toEqual([[], [1]]);
  });

  test("gives results that the caller may change", () => {
    const loaded = load(table("F", ["x"], [["-", "{a: [1]}"]]));
    loaded.evaluate({ x: 1 }).outputs.d.a.push(2);
    expect(loaded.evaluate({ x: 1 }).outputs.d).toEqual(compileFeel("{a: [1]}").evaluate().value);
  });
});
