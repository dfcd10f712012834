// Large models get their answers, and what is kept about an evaluation stays bounded.
import { expect, test } from "vitest";
import { evaluateFeel, loadModel } from "../../src/index.ts";
import { codes, decision, input, model, table } from "./models.ts";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

test("a runaway among constants leaves the other decisions usable", () => {
  const runaway = `${"replace(".repeat(9)}"a"${', "a", "aaaaaaaaaa")'.repeat(9)}`;
  const decisions = [
    ...times(5, (at) => decision(`r${at}`, runaway)),
    decision("d", table("FIRST", ["1"], [["1", "2"]])),
  ];
  const loaded = loadModel(model(decisions), { limits: { steps: 3_000_000 } });
  expect(loaded.evaluate({}, { decision: "d" })).toEqual({ outputs: { d: 2 }, diagnostics: [] });
  expect(codes(loaded.evaluate({}, { decision: "r4" }))).toEqual(["error limit-exceeded"]);
});

test("indexing long numbers does not count as steps", () => {
  const rules = times(2000, (at) => [`1234567890123456${1000 + ((at * 7) % 2000)}`, `${at}`]);
  const loaded = loadModel(model([decision("d", table("FIRST", ["id"], rules))]), { limits: { steps: 100_000 } });
  expect(loaded.evaluate({ id: 12345678901234561007n })).toEqual({ outputs: { d: 1 }, diagnostics: [] });
});

test("ranking by many output values takes steps in proportion", () => {
  const values = times(5000, (at) => `"v${at}"`);
  const logic = table(
    "PRIORITY",
    ["1"],
    values.toReversed().map((value) => ["-", value]),
    { outputs: [{ values: `${values}` }] },
  );
  const loaded = loadModel(model([decision("d", logic)]), { limits: { steps: 1_000_000 } });
  expect(loaded.evaluate()).toEqual({ outputs: { d: "v0" }, diagnostics: [] });
});

test("a decision gives a hundred diagnostics at most, and then only its first error", () => {
  const rules = [...times(500, (at) => [`? > low or ? = ${-at}`, "1"]), ["-", "1 / 0"]];
  const loaded = loadModel(model([decision("d", table("FIRST", ["x"], rules))]));
  const found = codes(loaded.evaluate({ x: 1, low: null }));
  expect(found).toHaveLength(101);
  expect(found.at(-1)).toBe("error division-by-zero");
});

test("an expression gives a hundred errors at most at load", () => {
  const source = model([decision("d", `[${times(500, (at) => `a${at}`)}]`)], { input_data: [input("x")] });
  expect(loadModel(source).diagnostics).toHaveLength(100);
});

test("a near name is sought only for the first of an expression's many unknown names", () => {
  const { diagnostics } = evaluateFeel(`[${times(20_000, (at) => `price${at}`)}]`, { price: 1 });
  expect([diagnostics.length, diagnostics[0].hint]).toEqual([100, 'did you mean "price"?']);
});

test("a trace of a long loop over a service ends with the decision that was asked for", () => {
  const each = decision(
    "each",
    table(
      "COLLECT",
      ["n"],
      times(20, (at) => ["-", `${at}`]),
    ),
    { inputs: ["n"] },
  );
  const all = decision("all", "sum(for i in 1..15000 return count(service(i)))", { knowledge: ["service"] });
  const decision_services = [{ name: "service", output_decisions: ["each"], input_data: ["n"] }];
  const loaded = loadModel(model([each, all], { input_data: [input("n")], decision_services }));
  const { trace } = loaded.evaluate({}, { decision: "all", trace: true });
  expect(trace.at(-1)).toMatchObject({ decision: "all", result: 300_000 });
  expect(trace.length).toBeLessThan(11_000);
  expect(trace.flatMap(({ tables }) => tables.flatMap(({ rules }) => rules)).length).toBeLessThan(101_000);
});

test("a long chain of types is refused by name", () => {
  const item_definitions = times(5000, (at) => ({ name: `t${at}`, type_ref: `t${at + 1}` }));
  expect(() => loadModel(model([], { item_definitions }))).toThrow("limit of 300 other types");
});
