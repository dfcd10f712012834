import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  Backtest,
  backtestChart,
  diffModels,
  formatBacktest,
  formatDiff,
  mergeBacktests,
  outputsBeyond,
} from "../../src/analysis/index.ts";
import { readModel, writeDmn } from "../../src/formats/index.ts";
import { loadModel, parseJson, stringifyJson } from "../../src/index.ts";
import { modelOf, runs } from "./models.ts";

const table = (rules: string[][], policy = "FIRST", type = "number") =>
  modelOf({ X: type }, [{ name: "T", policy, columns: ["X"], rules }]);
const formula = (text: string, types = { X: "number", Y: "number" }) =>
  modelOf(types, [{ name: "F", text, requires: ["X", "Y"] }]);
const [low, high] = [
  ["< 5", '"low"'],
  [">= 5", '"high"'],
];

describe("what is no change", () => {
  test.each([
    ["another order", table([low, high]), table([high, low])],
    ["another hit policy", table([low, high]), table([low, high], "UNIQUE")],
    ["a rule in two pieces", table([low, high]), table([["< 0", '"low"'], ["[0..5)", '"low"'], high])],
    ["another format", table([low, high]), writeDmn(readModel(table([low, high])))],
    ["spacing", formula("X*2+Y"), formula("2 * X + Y // the same")],
    [
      "a condition turned round",
      formula("if X > 5 and Y = 1 then 1 else 2"),
      formula("if not(1 = Y and 5 < X) = false then 1 else 2"),
    ],
    [
      "a table for a condition",
      modelOf({ X: "number" }, [{ name: "T", text: 'if X < 5 then "low" else "high"' }]),
      table([low, ["-", '"high"']]),
    ],
  ])("%s", (_, old, next) => {
    expect(diffModels(old, next)).toMatchObject({ equivalent: true, changes: [], unproved: [] });
  });

  test("a label upstream that is renamed on both sides", () => {
    const graph = (label: string) =>
      modelOf({ X: "number" }, [
        { name: "Band", columns: ["X"], rules: [["< 5", label], high] },
        {
          name: "T",
          columns: ["Band"],
          rules: [
            [label, "1"],
            ['"high"', "2"],
          ],
        },
      ]);
    expect(diffModels(graph('"low"'), graph('"small"')).equivalent).toBe(true);
    expect(diffModels(graph('"low"'), graph('"small"'), { decision: "Band" }).equivalent).toBe(false);
  });
});

describe("changes", () => {
  test("a moved bound, with its region, answers and rules", () => {
    expect(diffModels(table([low, high]), table([["< 7", '"low"'], high])).changes).toEqual([
      {
        decision: "T",
        kind: "changed",
        where: [{ name: "X", test: "[5..7)" }],
        throughout: true,
        example: { X: 5 },
        before: "high",
        after: "low",
        rules: [{ table: "T", before: [2], after: [1] }],
      },
    ]);
  });

  test.each([
    ["a missing input", table([low, high]), table([low, ["-", '"high"']]), { X: null }],
    ["narrower allowed values", table([low, high]), table([low, high], "FIRST", "number:<= 100"), { X: 101 }],
    ["one point of a formula", formula("X * 2"), formula("if X = 12345.678 then 0 else X * 2"), { X: 12345.678 }],
    ["a bound behind arithmetic", formula("X * 3 > 100.5"), formula("X * 3 >= 100.5"), { X: 33.5 }],
  ])("%s", (_, old, next, example) => {
    expect(diffModels(old, next)).toMatchObject({ equivalent: false, changes: [{ example }] });
  });

  test("a test that always fails is not one that never passes", () => {
    const [old, next] = ["1 / 0", '= "failed"'].map((test) => formula(`X in (${test})`, { X: "string", Y: "number" }));
    expect(diffModels(old, next)).toMatchObject({ equivalent: false, changes: [{ fails: ["before"] }] });
    const tables = ["[false..true]", '"failed"'].map((cell) => table([[cell, "1"]], "FIRST", "string"));
    expect(diffModels(tables[0], tables[1]).equivalent).toBe(false);
  });

  test("an input that is only renamed is one change, and one that is also used otherwise is not called renamed", () => {
    const reading = (name: string, limit: number) =>
      modelOf({ [name]: "number", Y: "number" }, [
        { name: "S", text: `${name} * Y`, requires: [name, "Y"] },
        { name: "F", text: `if S > ${limit} then 1 else 2`, requires: ["S"] },
      ]);
    const result = diffModels(reading("X", 5), reading("Z", 5));
    expect(result).toMatchObject({
      equivalent: false,
      changes: [{ renamed: [{ from: "X", to: "Z" }], where: [{ name: "Z", test: "absent" }], fails: ["after"] }],
      upstream: [],
      unproved: [],
    });
    expect(formatDiff(result)).toContain('the input "X" is now "Z"; callers who use the new name get the same answers');
    expect(formatDiff(diffModels(reading("X", 5), reading("Z", 6)))).not.toContain("is now");
  });

  test("a renamed decision is one removed and one added", () => {
    const { changes } = diffModels(formula("1"), modelOf({ X: "number" }, [{ name: "G", text: "1" }]));
    expect(changes.map(({ decision, kind }) => `${kind} ${decision}`)).toEqual(["removed F", "added G"]);
  });

  test.each([
    ["X + X", "X * 2"],
    ["abs(X)", "abs(-X)"],
  ])("%s and %s are neither proved equal nor shown to differ", (old, next) => {
    const result = diffModels(formula(old), formula(next));
    expect(result).toMatchObject({ equivalent: null, changes: [], unproved: [{ reason: "beyond-proof" }] });
    expect(formatDiff(result)).toContain("Not proved");
  });

  test("a budget that runs out proves nothing", () => {
    expect(diffModels(table([low, high]), table([high, low]), { budget: 100 }).equivalent).toBeNull();
  });

  test("a changed prompt is never proved harmless, and a changed rule behind an agent comes with its answer", () => {
    const asking = (prompt: string, result: string) => {
      const agent = { prompt_template: prompt, output_type: { type_ref: "boolean" } };
      return modelOf({ X: "number" }, [
        { name: "Spam", logic: { kind: "agentDecision", agent }, requires: [] },
        { name: "T", text: `if Spam then ${result} else X` },
      ]);
    };
    expect(diffModels(asking("Spam?", "0"), asking("Spam?", "0")).equivalent).toBe(true);
    expect(diffModels(asking("Spam?", "0"), asking("Junk?", "0")).equivalent).toBeNull();
    expect(diffModels(asking("Spam?", "0"), asking("Spam?", "1")).changes).toMatchObject([
      { answers: { Spam: true }, before: 0, after: 1 },
    ]);
  });

  test("a model's text stays text in Markdown", () => {
    const text = formatDiff(
      diffModels(
        table([["-", '"a|b `x`"']]),
        modelOf({ X: "number" }, [
          { name: "T", text: "1" },
          { name: "<img> @all", text: "1" },
        ]),
      ),
      { markdown: true },
    );
    expect(text).toContain('`` "a\\|b `x`" ``');
    expect(text).not.toMatch(/[^\\]<img|@all/);
  });

  const { condition, value } = fc.letrec<{ condition: string; value: string }>((tie) => {
    const operand = fc.constantFrom("X", "Y", "0", "1", "null");
    const options = { maxDepth: 2 };
    return {
      condition: fc.oneof(
        options,
        fc.tuple(operand, fc.constantFrom("<", "<=", "=", "!=", ">"), operand).map((parts) => parts.join(" ")),
        fc.constantFrom("X in (0, > 1)", "Y between 0 and 1", "X in [0, 1]"),
        fc
          .tuple(tie("condition"), fc.constantFrom("and", "or"), tie("condition"))
          .map(([a, link, b]) => `(${a}) ${link} (${b})`),
        tie("condition").map((inner) => `not(${inner})`),
      ),
      value: fc.oneof(
        options,
        fc.constantFrom("0", "1", "X", "X + 1", "null", "{a: Y, b: a}.b"),
        tie("condition").map((inner) => `(${inner})`),
        fc.tuple(tie("condition"), tie("value"), tie("value")).map(([a, b, c]) => `(if ${a} then ${b} else ${c})`),
      ),
    };
  });

  test("on expressions and types, true is never said where an input differs, and each example is real", {
    timeout: 600_000,
  }, () => {
    const types = fc.constantFrom("number", "number", "number:[0..1]", "");
    const points = [null, -1, 0, 0.5, 1, 2, "text"];
    const property = fc.property(
      condition,
      condition,
      value,
      value,
      types,
      types,
      (first, second, a, b, before, after) => {
        const models = [
          [first, before],
          [second, after],
        ].map(([test, X]) => loadModel(formula(`if ${test} then ${a} else ${b}`, { X, Y: "number" })));
        const { equivalent, changes } = diffModels(models[0], models[1], { budget: 2e7 });
        const answers = (inputs) => models.map((model) => model.evaluate(inputs).outputs.F);
        const differs = points.some((X) =>
          points.some((Y) => !isDeepStrictEqual(...(answers({ X, Y }) as [unknown, unknown]))),
        );
        if (differs) expect(equivalent).toBe(false);
        for (const change of changes) expect(answers(change.example)).toEqual([change.before, change.after]);
      },
    );
    fc.assert(property, runs(100));
  });
});

describe("backtests", () => {
  const answer = fc.oneof(
    fc.constantFrom(null, "a", "b", 0.1, 0.2, [1]),
    fc.record({ price: fc.constantFrom(0.1, 0.7, null) }),
  );
  const cases = fc.array(
    fc.record({ inputs: fc.constant({}), before: fc.record({ D: answer }), after: fc.record({ D: answer }) }),
    { size: "medium" },
  );
  const resultOf = (all) => {
    const backtest = new Backtest({ samples: 0 });
    for (const each of all) backtest.add(each);
    return backtest.result();
  };

  test("parts that went through JSON merge to the whole", () => {
    const byPath = ({ outputs, ...rest }) => ({
      ...rest,
      outputs: Object.fromEntries(outputs.map((each) => [each.path.join(), each])),
    });
    const property = fc.property(cases, cases, (first, second) => {
      const all = [...first, ...second];
      const merged = mergeBacktests([first, second].map((part) => parseJson(stringifyJson(resultOf(part))) as never));
      expect(byPath(merged)).toEqual(byPath(resultOf(all)));
      expect(merged.changed).toBe(
        all.filter(({ before, after }) => JSON.stringify(before) !== JSON.stringify(after)).length,
      );
    });
    fc.assert(property, runs(200));
  });

  test("a failure is another answer than null", () => {
    const same = { inputs: {}, before: { D: null }, after: { D: null } };
    const result = resultOf(
      [["after"], ["after"], ["before"], ["before", "after"], []].map((fails) => ({ ...same, fails })),
    );
    expect(result).toMatchObject({ compared: 5, changed: 3, startedFailing: 2, stoppedFailing: 1 });
  });

  test("sums are exact, and memory is bounded where every answer differs", () => {
    const result = resultOf(
      Array.from({ length: 3000 }, (_, at) => ({ inputs: {}, before: { D: at / 10 }, after: { D: (at + 1) / 10 } })),
    );
    expect(result.outputs).toMatchObject([
      {
        changed: 3000,
        partial: true,
        numbers: { raised: 3000, totalBefore: 449850, totalAfter: 450150, least: 0.1, greatest: 0.1 },
      },
    ]);
    expect(result.outputs[0].transitions).toHaveLength(500);
    expect(formatBacktest(result)).toContain("total 449,850 → 450,150 (+300");
    expect(backtestChart(result)!.sankey.links).toEqual([{ source: "all rows", target: "now higher", value: 3000 }]);
  });

  test("samples show different kinds of change", () => {
    const backtest = new Backtest({ samples: 2 });
    for (const [id, D] of [..."aaab"].entries()) backtest.add({ id, inputs: {}, before: { D: "z" }, after: { D } });
    expect(backtest.result().samples.map(({ id }) => id)).toEqual([0, 3]);
  });
});

test("parts of a backtest merge after JSON.stringify, which writes their Decimals as text", () => {
  const part = new Backtest();
  part.add({ inputs: {}, before: { Price: 3 }, after: { Price: 4 } });
  const sent = JSON.parse(JSON.stringify(part.result()));
  expect(mergeBacktests([sent, sent])).toEqual(mergeBacktests([part.result(), part.result()]));
});

test.each([
  [null, { rate: null }],
  [{ rate: null }, {}],
])("a backtest names the output that goes from %j to %j", (before, after) => {
  const backtest = new Backtest();
  backtest.add({ inputs: {}, before: { Offer: before }, after: { Offer: after } });
  expect(outputsBeyond(backtest.result(), 10)).toMatchObject([{ path: ["Offer"], changed: 1 }]);
});

test("a change from zero is beyond any percentage, also where the answers are Decimals", () => {
  const model = loadModel(formula("X + Y"));
  const [before, after] = [0, 5].map((X) => model.evaluate({ X, Y: 0 }, { exact: true }).outputs);
  const backtest = new Backtest();
  backtest.add({ inputs: {}, before, after });
  expect(outputsBeyond(backtest.result(), 10)).toMatchObject([{ path: ["F"], numbers: { fromZero: 1 } }]);
});
