// Properties as people might mistype them: each gets a verdict or a clear error, and never a crash.
import fc from "fast-check";
import { expect, test } from "vitest";
import { RulingError } from "../../src/index.ts";
import { verifyModel } from "../../src/verify/index.ts";
import { modelOf, table } from "./support.ts";

const [model, against] = ["10", "12"].map((fee) =>
  modelOf(
    ["Age | integer | [0..120]", "Car.kind | text", "Car.value | number", "Claims | list of number", "On | date"],
    {
      "Base Fee": table("FIRST", "Age | out: Base Fee", `< 25 | ${fee}`, "- | 5"),
      Quote: "{net: Base Fee * Car.value, day: On}",
    },
  ),
);

const names = fc.constantFrom(
  ...["Age", "Car", "Car.kind", "Car.value", "Car.none", "Claims", "Claims[1]", "On", "On.year", "Base Fee", "Quote"],
  ...["Quote.net", "old", "old.Age", "old.Quote.net", "old.old", "1", "0", '"a"', "null", "today()", "9e6144", "abs"],
);
const marks = fc.constantFrom(
  ...[..."+-*/<>=,.()[]{}:?\"'", "**", "..", "//", "and", "or", "in", "not(", "if", "then", "else", "function(Age)"],
  ...["for Age in", "some old in", "return", "satisfies", "instance of", "between", "sum(", "rises with(", "🐎", "\n"],
);
const { term } = fc.letrec((tie) => ({
  term: fc.oneof(
    { maxDepth: 2 },
    { arbitrary: names, weight: 3 },
    fc
      .tuple(tie("term"), fc.constantFrom("+", "*", "/", "**", "<", "=", "in", "or"), tie("term"))
      .map((each) => each.join(" ")),
    fc.tuple(tie("term"), marks, tie("term")).map((each) => each.join(" ")),
  ),
}));
const properties = fc.oneof(
  fc.tuple(term, fc.constantFrom("<=", "=", "!="), term).map((each) => each.join(" ")),
  fc
    .tuple(fc.constantFrom("rises with", "falls with", "independent of"), fc.constantFrom("", "input: "), term, names)
    .map(([relation, label, subject, input]) => `${relation}(${label && "decision: "}${subject}, ${label}${input})`),
  fc.array(fc.oneof(names, marks), { maxLength: 7 }).map((each) => each.join(" ")),
);

test("any text gets a verdict or a clear error", { timeout: 3_600_000 }, async () => {
  let verdicts = 0;
  const numRuns = Number(process.env.RUNS ?? 60);
  const isAnswered = fc.asyncProperty(properties, fc.nat(5), async (text, role) => {
    const [asked, options] =
      role === 0 ? [["Age >= 0"], { assume: text }] : role === 1 ? [[], { highest: text }] : [[text]];
    try {
      await verifyModel(model, asked, { ...options, against, timeout: 0.05 });
      verdicts++;
    } catch (error) {
      if (!(error instanceof RulingError)) throw error;
    }
  });
  await fc.assert(isAnswered, { seed: Number(process.env.SEED ?? 1), numRuns, endOnFailure: true });
  expect(verdicts).toBeGreaterThan(numRuns / 10);
});
