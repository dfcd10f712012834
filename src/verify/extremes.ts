// The highest value that a quantity takes, found by asking the solver for a higher one until there is none.
import { RulingError } from "../diagnostics/index.ts";
import { type HostValue, toHost } from "../feel/host/write.ts";
import { Decimal, Decimal128, isNumber, toDecimal } from "../feel/values/number.ts";
import { kindBits } from "../feel/values/value.ts";
import { comparison } from "./encode/comparisons.ts";
import { constant, is, kindsOf, where } from "./encode/symbolic.ts";
import { type Examples, endValues, rounderValues, simplified, slotsOf, valueOfSlot, withValue } from "./examples.ts";
import type { Formula } from "./formula.ts";
import { Problem, type Question } from "./problem.ts";
import { type Witness, witnessOf } from "./properties.ts";
import { type Deadline, encoded, meetsAssumptions, search } from "./search.ts";
import { Rational } from "./smt/rational.ts";
import * as t from "./smt/terms.ts";
import { tryFormula } from "./trial.ts";

export interface Extreme extends Witness {
  kind: "highest" | "lowest" | "largest rise" | "largest rise in percent";
  /** The decision, or the FEEL, that was asked about. */
  of: string;
  /** The most extreme value that was found. The example gives it. */
  value?: HostValue;
  /** What no value goes beyond, as far as that is proved. */
  bound?: HostValue;
  /** Whether the bound is the value, or so near it that only their last places differ. */
  proved: boolean;
  /** Why it is not. */
  reason?: string;
  assumptions?: string[];
}

/** A quantity that still rises after so many questions beyond this size is taken to have no bound. */
const HUGE = 1e12;
const MAX_HUGE_TURNS = 4;

/** With a `sign` of -1 it finds the lowest. The bound is proved to `places` decimal places. */
export async function findExtreme(
  question: Question,
  formula: Formula,
  { sign, places }: { sign: 1 | -1; places: number },
  deadline: Deadline,
): Promise<Omit<Extreme, "kind" | "of">> {
  const problem = new Problem(question);
  const result = encoded(() => problem.addRun().formula(formula));
  if (typeof result === "string") return { proved: false, reason: result };
  const isNumeric = where(result.value, (form) => kindsOf(form) === kindBits.number);
  if (isNumeric === t.FALSE)
    throw new RulingError(
      "usage",
      "only a number has a highest or lowest value",
      { text: formula.text },
      "name a field of a context, as in Quote.total",
    );

  const signed = (score: Decimal) => Rational.of(score.times(sign)).toFeel();
  function scoreOf([example]: Examples): Decimal | undefined {
    const { value } = tryFormula(question, formula, example);
    return isNumber(value) ? toDecimal(value).times(sign) : undefined;
  }
  const above = (least: Decimal, time: Deadline) => {
    const beats = least.isFinite()
      ? is(comparison(problem.encoding, sign > 0 ? ">" : "<", result.value, constant(signed(least))), true)
      : isNumeric;
    return search(
      problem,
      t.and(beats, t.not(result.fails)),
      (examples) => scoreOf(examples)?.gt(least) ?? false,
      time,
    );
  };

  /** Extremes mostly lie at the ends of ranges, so trying those saves many questions. */
  function climbed(start: Examples): Examples {
    let best = start;
    for (const slot of slotsOf(problem)) {
      for (const value of [...endValues(slot.leaf), ...rounderValues(slot.leaf, valueOfSlot(best, slot) ?? null)]) {
        const changed = withValue(best, slot, value);
        if (changed && scoreOf(changed)?.gt(scoreOf(best)!) && meetsAssumptions(problem, changed)) best = changed;
      }
    }
    return best;
  }

  const first = await above(new Decimal128(Number.NEGATIVE_INFINITY), deadline);
  if (first.kind !== "found")
    return { proved: false, reason: first.kind === "none" ? "no allowed input makes it a number" : first.reason };
  let best = climbed(first.examples);
  let bound: Decimal | undefined;
  let reason: string | undefined;
  let hugeTurns = 0;
  for (let turn = 0; ; turn++) {
    const score = scoreOf(best)!;
    const ceiling = score.toDP(places, Decimal.ROUND_CEIL);
    if (bound?.lte(ceiling)) break;
    if (!bound && score.gt(HUGE) && ++hugeTurns > MAX_HUGE_TURNS)
      reason = `it seems to have no ${sign > 0 ? "upper" : "lower"} bound`;
    if (reason) break;
    // Asking for any better value ends the search at once where the best is found, and halving ends it in any case.
    const far = bound
      ? ceiling.plus(bound).div(2).toDP(places, Decimal.ROUND_FLOOR)
      : ceiling
          .abs()
          .plus(1)
          .times(2 ** turn)
          .toSD(1);
    const least = turn % 2 === 0 ? ceiling : far;
    const found = await above(least, deadline.share(0.5));
    if (found.kind === "found") best = climbed(found.examples);
    else if (found.kind === "none") bound = least;
    else if (turn % 2 === 1 || deadline.milliseconds < 50) reason = found.reason;
  }

  const score = scoreOf(best)!;
  const [example] = simplified(problem, best, (each) => !!scoreOf(each)?.eq(score) && meetsAssumptions(problem, each));
  const assumptions = [...problem.encoding.assumptions];
  return {
    value: toHost(signed(score), "auto"),
    ...witnessOf(problem, example),
    ...(bound && { bound: toHost(signed(bound), "auto") }),
    proved: reason === undefined,
    ...(reason && { reason }),
    ...(bound && assumptions.length > 0 && { assumptions }),
  };
}
