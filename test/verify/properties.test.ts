import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tariffs } from "../../bench/verify/postcodes.js";
import { properties as questions } from "../../bench/verify/properties.js";
import { loadModel } from "../../src/index.ts";
import { loadModelFile } from "../../src/node.ts";
import { NO_FAILURE, verifyModel } from "../../src/verify/index.ts";
import { root } from "../support.ts";
import { modelOf, table } from "./support.ts";

const timeout = 30;
const verdictOf = async (model, property, options = {}) =>
  (await verifyModel(model, [property], { timeout, ...options })).properties[0];

const plain = modelOf(
  [
    "x | number",
    "y | number",
    "n | integer | [1..1000000]",
    "t | text",
    "day | date",
    'wait | duration | > duration("P1D")',
    "gift | optional number | >= 0",
  ],
  { Ratio: "x / y", Safe: "if Ratio = null then 0 else Ratio", Guarded: "if x / y = null then 0 else x / y" },
);

test.each([
  ["x + y = y + x", true],
  ["x / 3 * 3 = x", false],
  ["x / 4 * 4 = x", true],
  ["n / 3 * 3 = n", false],
  ["x > 30 or x / 3 + 1 <= 11", true],
  ["round half up(x / 12, 2) <= round half up((x + 1) / 12, 2)", true],
  ["x < 100000000000000000000", false],
  ["x <= 0 or x >= 0.0000000001", false],
  ["abs(decimal(x, 0) - x) <= 0.5", true],
  ["x != 2.5 or decimal(x, 0) = 2", true],
  ["round up(x, 0) >= x", false],
  ["modulo(n, 7) < 7", true],
  ['t = "a" or t != "a"', true],
  ['t < "m" or t > "m"', false],
  ["string length(t) = string length(t)", true],
  ['(day + duration("P1M")).day = day.day', false],
  ['day + duration("P7D") > day', true],
  ['wait > duration("P2D")', false],
  ["gift >= 0", false],
  ["gift = null or gift >= 0", true],
  ["Ratio = Ratio", false],
  ["Safe != null", false],
  ["Guarded != null", true],
  ["independent of(x + y, n)", true],
  ["rises with(min(x, 5), x)", true],
  ["falls with(min(x, 5), x)", false],
])("%s is %s", async (property, holds) => {
  expect((await verdictOf(plain, property)).holds).toBe(holds);
});

test("a proof that counts on short numbers says so, and one that does not says nothing", async () => {
  expect((await verdictOf(plain, "x + 1 > x")).assumptions).toEqual([expect.stringMatching(/at most 12 digits/)]);
  expect(await verdictOf(plain, "n + 1 > n")).toEqual({ property: "n + 1 > n", holds: true });
});

test("what is not encoded is not proved, and the reason names it", async () => {
  expect(await verdictOf(plain, "exp(-abs(x)) <= 1")).toMatchObject({
    holds: null,
    reason: expect.stringContaining("exp()"),
  });
});

test("assumptions narrow the inputs, and ones that leave none prove nothing", async () => {
  expect((await verdictOf(plain, "Ratio > 0", { assume: ["x > 0", "y > 0"] })).holds).toBe(true);
  expect(await verdictOf(plain, "x = 1", { assume: "n < 0" })).toMatchObject({
    holds: null,
    reason: "no allowed input meets the assumptions",
  });
});

test("two runs differ only in the named input, and the engine gives what the reason says", async () => {
  const model = await loadModelFile(join(root, "examples/prices/prices.vdj"));
  const { holds, example, other } = await verdictOf(model, "rises with(Quote.total, Seats)");
  expect(holds).toBe(false);
  expect({ ...other, Seats: example.Seats }).toEqual(example);
  expect(example.Seats).toBeLessThan(other.Seats);
  expect(model.evaluate(example).outputs.Quote.total).toBeGreaterThan(model.evaluate(other).outputs.Quote.total);
});

test("with no property it checks the model's own, and that no decision can fail", async () => {
  const source = readFileSync(join(root, "bench/verify/models/parcel.dmn.md"), "utf8");
  const { properties } = await verifyModel(`${source}\n## Properties\n\n- \`Charged > 0\`\n`, [], { timeout });
  expect(properties).toMatchObject([
    { property: "Charged > 0", holds: true },
    { property: NO_FAILURE, holds: false, example: { Zone: "world" }, reason: expect.stringMatching(/^Postage fails/) },
  ]);
});

test("a list is searched item by item, which refutes but does not prove", async () => {
  const model = modelOf(["Prices | list of number | >= 0"], { Total: "sum(Prices)" });
  const { example } = await verdictOf(model, "Total < 100", { assume: "count(Prices) > 1" });
  expect(model.evaluate(example).outputs.Total).toBeGreaterThanOrEqual(100);
  expect(await verdictOf(model, "Total = null or Total >= 0")).toMatchObject({
    holds: null,
    reason: expect.stringMatching(/up to 3 items/),
  });
});

test("a property must hold on any day", async () => {
  const model = modelOf(["x | number"], { Open: 'today() < date("2200-01-01")' });
  const { holds, clock } = await verdictOf(model, "Open");
  expect(holds).toBe(false);
  expect(model.evaluate({}, { clock: () => new Date(clock) }).outputs.Open).toBe(false);
});

test("an agent may give any answer of its type", async () => {
  const agent = {
    prompt_template: "{{.n}}",
    input_bindings: [{ name: "n", feel: "Note" }],
    output_type: { type_ref: "number" },
    validator: "value >= 0",
  };
  const model = loadModel({
    vdj: "1.0",
    id: "risk",
    input_data: ["Note", "Name"].map((name) => ({ name, variable: { name, type_ref: "string" } })),
    decisions: [{ name: "Risk", required_inputs: ["Note"], logic: { kind: "agentDecision", agent } }],
  });
  const { properties } = await verifyModel(
    model,
    ["Risk >= 0", "Risk < 10", "independent of(Risk, Name)", "independent of(Risk, Note)"],
    { timeout },
  );
  expect(properties.map(({ holds }) => holds)).toEqual([true, false, true, false]);
  expect(properties[1].answers.Risk).toBeGreaterThanOrEqual(10);
});

test.each([
  ["Ration > 0", /no input or decision "Ration"/],
  ["x >", /./],
  ["x + 1", /must be a condition/],
  ["old.Ratio = Ratio", /no input or decision "old"/],
  ["rises with(Ratio, Safe)", /must be an input/],
  ["rises with(Ratio, x) and x > 0", /must be a whole property/],
  ["rises with(Ratio, x.net)", /has no field "net"/],
])("%s is refused", async (property, message) => {
  await expect(verifyModel(plain, [property])).rejects.toMatchObject({
    name: "RulingError",
    message: expect.stringMatching(message),
  });
});

describe("extremes", () => {
  const fees = (rate) =>
    modelOf(["Amount | number | [10..5000]", "Card | text | debit, credit"], {
      Rate: table(
        "unique",
        "Card | Amount | out: Rate",
        "debit | - | 0.01",
        `credit | <= 3000 | ${rate}`,
        "credit | > 3000 | 0.011",
      ),
      Fee: "round half up(1 + Amount * Rate, 2)",
    });

  test("the highest, the lowest and the largest rise each come with their input", async () => {
    const options = {
      against: fees(0.02),
      highest: "Fee",
      lowest: "Fee",
      largestRise: "Fee",
      assume: "Amount = floor(Amount)",
      timeout,
    };
    expect((await verifyModel(fees(0.03), [], options)).extremes).toMatchObject([
      { kind: "highest", value: 91, bound: 91, proved: true, example: { Amount: 3000, Card: "credit" } },
      { kind: "lowest", value: 1.1, proved: true, example: { Amount: 10, Card: "debit" } },
      { kind: "largest rise", value: 30, proved: true, example: { Amount: 3000 } },
      { kind: "largest rise in percent", bound: 49.19, proved: true },
    ]);
  });

  test("one with no bound is not proved", async () => {
    const [extreme] = (await verifyModel(plain, [], { highest: "2 * x", timeout })).extremes;
    expect(extreme).toMatchObject({ proved: false, reason: "it seems to have no upper bound" });
    expect(extreme.bound).toBeUndefined();
  });
});

test("among a thousand postcodes, the one that rises too far is found", async () => {
  const holdsFor = ({ old, next }) => verdictOf(next, "Premium <= 1.1 * old.Premium", { against: old });
  expect((await holdsFor(tariffs({ postcodes: 1000, levels: 8 }))).holds).toBe(true);
  expect(await holdsFor(tariffs({ postcodes: 1000, levels: 8, raised: 700 }))).toMatchObject({
    holds: false,
    example: { Postcode: "P14900" },
  });
});

test.each(["child-benefit", "motor", "cancellation"])("the questions about %s get the right answers", async (name) => {
  const model = await loadModelFile(join(root, `bench/verify/models/${name}.dmn.md`));
  const { properties } = await verifyModel(
    model,
    questions[name].map(([property]) => property),
    { timeout },
  );
  expect(properties.map(({ property, holds }) => [property, holds])).toEqual(questions[name]);
});

test("a highest value of many digits is proved", async () => {
  const model = modelOf(["x | number | [0..5000000000000]"], { D: "x * 2" });
  const { extremes } = await verifyModel(model, [], { highest: "D" });
  expect(extremes).toMatchObject([{ value: 1e13, proved: true }]);
});

test("under FIRST, thresholds that each overlap all later ones are proved", async () => {
  const rules = Array.from({ length: 2000 }, (_, at) => `< ${at} | ${at % 7}`);
  const model = modelOf(["x | number"], { D: table("FIRST", "x | out: D", ...rules, "- | 0") });
  const { properties } = await verifyModel(model, ["D < 7", "D != 3 or x < 1990"], { timeout: 60 });
  expect(properties.map(({ holds }) => holds)).toEqual([true, false]);
});
