// Cells, headers and settings as people type them, for spreadsheets and for Markdown's tables.
import { expect } from "vitest";
import { explain, loadModel } from "../../src/index.ts";
import { assertReadable, below, damaged, grammar, pick, some } from "./fuzz.ts";

const forms = (text: string) => text.split(/ ¦ |\n\s*/);

const typed = grammar({
  number: forms("5 ¦ 0 ¦ 10 ¦ 20 ¦ -3 ¦ 2.5 ¦ 2,5 ¦ 1,000 ¦ 1.500 ¦ 15% ¦ $9.90 ¦ (12) ¦ 1e3 ¦ 007 ¦ 1 000 € ¦ 5 kg"),
  date: forms("2026-03-24 ¦ 24/03/2026 ¦ 03/04/2026 ¦ 1 Mar 2026 ¦ 9999-12-31 ¦ 2026-03-24 10:00 ¦ Mon ¦ Dec"),
  time: forms("9:00 ¦ 17:30 ¦ 5pm ¦ 24:00 ¦ 23:59 ¦ noon ¦ 10:00+02:00 ¦ P2D ¦ 3 days"),
  text: forms(`gold ¦ silver ¦ DE ¦ "a, b" ¦ 'x' ¦ N/A ¦ 10* ¦ *sale* ¦ yes ¦ no ¦ TRUE ¦ null ¦ (blank) ¦ Age ¦ 🐎`),
  value: forms("#number ¦ #number ¦ #date ¦ #time ¦ #text ¦ #text"),
  test: forms(`#value ¦ - ¦  ¦ any ¦ #numbers ¦ #numbers ¦ #dates ¦ #time-#time ¦ #test, #test ¦ #test or #test
    not #test ¦ not(#test) ¦ in (#value, #value) ¦ <> #value ¦ starts with #text ¦ feel: #test ¦ ? > Age`),
  numbers: forms(`< #number ¦ ≥ #number ¦ #number+ ¦ #number-#number ¦ [#number..#number) ¦ up to #number
    between #number and #number ¦ #number <= x < #number ¦ > #number and < #number ¦ < Age * #number`),
  dates: forms("from #date ¦ #date to #date ¦ after #date ¦ [#date..#date] ¦ #date-#date"),
  result: forms("#value ¦ #value ¦ #value ¦ Age * #number ¦ =Age ¦ feel: [#value] ¦ - ¦ #value + #value"),
  header: forms(`Age ¦ Tier ¦ Day ¦ Age: number ¦ Tier: text ¦ Day: date ¦ Day: date and time ¦ Hour ¦ At: time
    Wait: duration ¦ Member: boolean ¦ Weight (kg) ¦ Order.total ¦ Age * 2 ¦ Age \\ Tier ¦ in: Note ¦ constructor`),
  setting: forms(`Hit policy: first ¦ Hit policy: collect ¦ Hit policy: C+ ¦ Hit policy: rule order
    Decimal mark: comma ¦ Decimal mark: point ¦ Date order: dmy`),
});

const rarelyDamaged = (text: string) => (below(25) === 0 ? damaged(text) : text);
const KINDS: [RegExp, string][] = [
  [/^(?:Age|Hour|Weight|Order)/, "numbers"],
  [/^Day/, "dates"],
  [/^(?:At|Wait)/, "time"],
];

/** Most cells suit their column, so that many tables can be read. */
export function randomTable(): { settings: string[]; rows: string[][] } {
  const inputs = [typed("header"), ...some(1, () => typed("header"))];
  const kinds = inputs.map((header) => KINDS.find(([pattern]) => pattern.test(header))?.[1] ?? "text");
  const outputs = [pick(["out: Fee", "out: Fee", "Fee", "out: Fee: number"]), ...some(1, () => pick(["Note", "Band"]))];
  const rule = () => [
    ...kinds.map((kind) => typed(pick([kind, kind, "test"]), 3)),
    ...outputs.map(() => typed("result")),
  ];
  return {
    settings: some(1, () => rarelyDamaged(typed("setting"))),
    rows: [[...inputs, ...outputs], rule(), ...some(2, rule)].map((row) => row.map(rarelyDamaged)),
  };
}

const INPUTS = [0, 5, 15].map((number, at) => ({
  ...{ Age: number, Hour: number, "Weight (kg)": number, Order: { total: number }, Days: number },
  ...{ Tier: ["gold", "DE", null][at], Member: at === 0, Day: "2026-03-24", At: "09:00:00", Wait: "P2D" },
}));

/** The answers on a few inputs, or undefined for a model that has an error at load. */
export function answersOf(definitions, source: string, inputs: object[] = INPUTS) {
  const model = loadModel(definitions, { limits: { steps: 300_000, depth: 100 } });
  assertReadable(model.diagnostics, source);
  const answers = inputs.map((input) => {
    const { outputs, diagnostics, trace } = model.evaluate(input, { clock: () => new Date(0), trace: true });
    explain(trace);
    assertReadable(diagnostics, source);
    expect(diagnostics.map(({ code }) => code)).not.toContain("internal-error");
    return outputs;
  });
  return model.diagnostics.some(({ severity }) => severity === "error") ? undefined : answers;
}
