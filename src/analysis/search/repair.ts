// Looks for values that bring operations into the sets asked of them, by changing one variable at a time.
import { spend } from "../../feel/limits.ts";
import { add, divide, subtract } from "../../feel/values/arithmetic.ts";
import { compare } from "../../feel/values/compare.ts";
import { Context } from "../../feel/values/context.ts";
import { Fault } from "../../feel/values/fault.ts";
import { Decimal128, isInteger, isNumber, round } from "../../feel/values/number.ts";
import { toText } from "../../feel/values/print.ts";
import { Range } from "../../feel/values/range.ts";
import { parseTemporal } from "../../feel/values/temporal-text.ts";
import { isList, kindBit, kindBits, type Value } from "../../feel/values/value.ts";
import { edgesOf, endOf } from "../sets/samples.ts";
import { FAILED, familyKey, hasOrder, type ValueSet } from "../sets/value-set.ts";
import { type Condition, coneOf, type Term, type Variable } from "../terms/term.ts";
import { type Assignment, sampleOfType } from "./assignment.ts";

const PLAIN_NUMBERS = [100, 1000, 5000, 1e4, 10, 1e5];
const LADDER = [0, 1, 2, 1e6, 1e9, 0.5, 0.01, 1e-6, -1, -1000, -1e9];
const FAR_TEMPORALS = [
  "1990-01-01",
  "2025-01-01",
  "2027-01-01",
  "1950-01-01",
  "1900-01-01",
  "2200-01-01",
  "P0D",
  "P36500D",
  "-P36500D",
  "P0M",
  "P200Y",
  "-P200Y",
  "00:00:00",
  "23:59:59",
]
  .flatMap((text) => (/^\d{4}/.test(text) ? [text, `${text}T00:00:00`, `${text}T00:00:00Z`] : text))
  .map((text) => parseTemporal(text)!);
const MAX_HINTS = 40;
const HALVINGS = 60;
const ROUNDS = 12;

/** The plain values within a constant. */
export function scalarsIn(value: Value): Value[] {
  if (value === FAILED) return [];
  if (isList(value)) return value.flatMap(scalarsIn);
  if (value instanceof Context) return value.values.flatMap(scalarsIn);
  return value instanceof Range ? scalarsIn([value.start ?? null, value.end ?? null]) : hasOrder(value) ? [value] : [];
}

/** Texts that a hint would likely match if it were a regular expression. A wrong guess only costs a try. */
function matchesOf(pattern: string): string[] {
  const classes: Record<string, string> = { d: "1", w: "a", s: " ", b: "" };
  let text = pattern.slice(0, 500).replace(/\[([^\]^])[^\]]*\]/g, "$1");
  for (let depth = 0; depth < 4; depth++) text = text.replace(/\((?:\?:)?([^()|]*)[^()]*\)/g, "$1");
  text = text.replace(/(\\?.)\{(\d\d?)[,\d]*\}/g, (_, part, count) => part.repeat(count));
  const plain = text.replace(/\\(.)|[$^*+?]/g, (_, escaped = "") => classes[escaped] ?? escaped);
  return plain === pattern && !plain.includes("|") ? [] : plain.split("|").slice(0, 3);
}

/** Values that are worth trying for a variable: each hint and what lies beside it, in the variable's own kind. */
export function candidatesFor(variable: Variable, set: ValueSet, hints: readonly Value[], now: Value): Value[] {
  const near = hints.flatMap((hint) =>
    typeof hint === "string" || !hasOrder(hint)
      ? []
      : [
          hint,
          endOf({ to: { value: hint, after: false } }, "to", false),
          endOf({ from: { value: hint, after: true } }, "from", false),
        ].filter((each) => each !== undefined),
  );
  const texts = hints.flatMap((hint) => (typeof hint === "string" ? [...matchesOf(hint), hint] : toText(hint)));
  const joined = typeof now === "string" ? texts.flatMap((text) => [now + text, text + now]) : [];
  const item = variable.type.item ? sampleOfType(variable.type.item) : 1;
  const lists = [
    [],
    [item],
    [item, item],
    new Array(12).fill(item),
    ...near.flatMap((hint) => [[hint], [...(isList(now) ? now : []), hint]]),
  ];
  const all = [
    ...PLAIN_NUMBERS,
    ...FAR_TEMPORALS.slice(0, 3),
    ...edgesOf(set, variable.whole),
    ...near,
    ...texts,
    ...joined,
    "",
    "a long text ".repeat(9),
    ...LADDER,
    ...(variable.example === undefined ? [] : FAR_TEMPORALS.map(toText)),
    ...FAR_TEMPORALS,
    ...lists,
    FAILED,
  ];
  const kinds =
    (variable.type.kinds & kindBits.list && variable.type.kinds & kindBits.number ? variable.likely : 0) || -1;
  spend(40 * all.length);
  const fitting = all.filter((value) => set.has(value) && !(variable.whole && isNumber(value) && !isInteger(value)));
  const rank = (value: Value): number => (value === null || value === FAILED ? 2 : kindBit(value) & kinds ? 0 : 1);
  return [...new Set(fitting)].sort((a, b) => rank(a) - rank(b));
}

/** A value near the middle of two, with few digits. */
export function middleOf(low: Value, high: Value, whole: boolean): Value | undefined {
  const width = subtract(high, low);
  const half = width instanceof Fault ? width : divide(width, 2);
  let middle = half instanceof Fault ? half : add(low, half);
  if (isNumber(middle) && isNumber(width)) {
    const places = 1 - new Decimal128(width).dividedBy(2).e - 1;
    middle = round(middle, whole ? Math.min(0, places) : places, "half even");
  }
  return middle instanceof Fault || !(compare(low, middle) < 0 && compare(middle, high) < 0) ? undefined : middle;
}

/** Changes the assignment until all conditions hold, and says whether they do. */
export function repair(
  assignment: Assignment,
  conditions: readonly Condition[],
  setOf: (variable: Variable) => ValueSet,
): boolean {
  const holds = ([term, set]: Condition): boolean => set.has(assignment.valueOf(term));
  const failures = (): number => conditions.length - conditions.filter(holds).length;
  const tried = new Set<string>();

  /** Sets a variable so that the condition holds and the fewest others fail, and gives their number. */
  function improve(
    variable: Variable,
    condition: Condition,
    hints: readonly Value[],
    most: number,
  ): number | undefined {
    const start = assignment.own(variable);
    const set = setOf(variable);
    let best: { value: Value; failures: number } | undefined;
    const results: [Value, Value][] = [];
    const attempt = (value: Value): Value => {
      assignment.set(variable, value);
      const count = set.has(value) && holds(condition) ? failures() : Number.POSITIVE_INFINITY;
      if (
        count <= most &&
        count < (best?.failures ?? Number.POSITIVE_INFINITY) &&
        !tried.has(`${variable.id} ${toText(value)}`)
      )
        best = { value, failures: count };
      return assignment.valueOf(condition[0]);
    };
    for (const value of candidatesFor(variable, set, hints, start)) {
      if (best?.failures === 0) break;
      const result = attempt(value);
      if (hasOrder(value) && typeof value !== "string" && hasOrder(result)) results.push([value, result]);
    }
    // Between two values that fall on either side of a target lies one that meets it, if the term has no jump there.
    const sorted = results.sort(([a], [b]) => kindBit(a) - kindBit(b) || compare(a, b) || 0);
    for (const target of edgesOf(condition[1], condition[0].whole).filter(hasOrder).slice(0, 4)) {
      const side = (result: Value): number => Math.sign(compare(result, target));
      const at = sorted.findIndex(([, result], index) => index > 0 && side(result) * side(sorted[index - 1][1]) < 0);
      if (at < 0) continue;
      let [[low, lowResult], [high]] = sorted.slice(at - 1);
      for (let count = 0; count < HALVINGS && best?.failures !== 0; count++) {
        const middle = middleOf(low, high, !!variable.whole);
        if (middle === undefined) break;
        if (side(attempt(middle)) === side(lowResult)) low = middle;
        else high = middle;
      }
    }
    assignment.set(variable, best ? best.value : start);
    if (best) tried.add(`${variable.id} ${toText(best.value)}`);
    return best?.failures;
  }

  for (let round = 0; round < ROUNDS; round++) {
    const failing = conditions.filter((condition) => !holds(condition));
    if (failing.length === 0) return true;
    const condition = failing[round % failing.length];
    const cone = [...coneOf([condition[0]])];
    const variables = cone.filter((term): term is Variable => term.kind === "variable" && term.fields.size === 0);
    const valueIn = (term: Term): Value =>
      term.kind === "constant" || term.kind === "variable" ? assignment.valueOf(term) : null;
    const hints = [
      ...edgesOf(condition[1]).filter((value) => condition[1].line(familyKey(value)).cuts.length > 0),
      ...cone.flatMap((term) => scalarsIn(valueIn(term))),
    ];
    // A change that mends this condition and breaks another is taken only where none does better.
    const moved = [failing.length - 1, failing.length + 1].some((most) =>
      variables.some((variable) => improve(variable, condition, hints.slice(0, MAX_HINTS), most) !== undefined),
    );
    if (moved) continue;
    if (variables.length < 2 || round >= 3) return false;
    // No one variable can mend it, as in a product of two that are both too small. So all are moved.
    for (const variable of variables) {
      const values = candidatesFor(variable, setOf(variable), [], null).filter(
        (value) => kindBit(value) === kindBit(assignment.own(variable)),
      );
      if (values.length > 0) assignment.set(variable, values[(5 + 3 * round + variable.id) % values.length]);
    }
  }
  return failures() === 0;
}
