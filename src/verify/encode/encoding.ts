// The state of one encoding: the errors that the expression in hand may meet, and what was assumed or left unknown.
import type { Dialect } from "../../dialects/index.ts";
import { outcomeOf } from "../../engine/index.ts";
import { Fault, Warning } from "../../feel/values/fault.ts";
import type { Value } from "../../feel/values/value.ts";
import type { Expr, Table, TypeCheck } from "../../resolve/index.ts";
import type { Term } from "../smt/terms.ts";
import * as t from "../smt/terms.ts";
import { choose, combinations, constant, either, type Form, NULL, type Symbolic } from "./symbolic.ts";

/** Where an error is met. A test for null swallows FEEL's own errors, but not those of the model. */
export interface Errors {
  readonly ofFeel: Term;
  readonly ofModel: Term;
  /** Where an agent would have to give an invalid answer. Those cases are left out. */
  readonly excluded: Term;
  /** Where the event that is watched for happens. */
  readonly watched: Term;
}

/** Where there is an error, the value means nothing. */
export interface Outcome<Result = Symbolic> extends Errors {
  readonly value: Result;
}

export const failureOf = ({ ofFeel, ofModel }: Errors): Term => t.or(ofFeel, ofModel);

/** What a proof about arithmetic assumes of an input, where its allowed values do not say. */
export const ASSUMED_DIGITS = { before: 12, after: 6 };

/** Something that may happen while a model runs. A rule is `needed` where the table would answer otherwise without it. */
export type Event =
  | { readonly kind: "gap" | "overlap"; readonly table: Table }
  | { readonly kind: "hit" | "needed"; readonly table: Table; readonly rule: number }
  | { readonly kind: "misfit"; isAt(check: TypeCheck, expr: Expr): boolean };

export class Encoding {
  event: Event | undefined;
  /** Whether the place of the event was met. */
  hasMetEvent = false;
  /** The expressions that may run in ways that were not followed. Without a list, any function may. */
  unfollowed: Set<Expr> | undefined = new Set();
  /** What a proof rests on, in sentences. */
  readonly assumptions = new Set<string>();
  /** The terms that count as exact only if the inputs in them have few digits. */
  readonly assumedShort = new Set<Term>();
  /** What was taken as an unknown function, in words. */
  readonly unknowns = new Set<string>();
  /** Whether logic of a dialect that goes on after an error has been met. Nothing covers the errors of that. */
  hasMetLastingErrors = false;
  /** Whether a date, a time or a duration has been met, as a value or in a cell. */
  hasMetTemporal = false;
  /** How many calls have been met that may give another result each time. */
  impureCalls = 0;
  /** The expression in hand, and its dialect. */
  at: Expr | undefined;
  dialect: Dialect;
  private errors = { ofFeel: [] as Term[], ofModel: [] as Term[], excluded: [] as Term[], watched: [] as Term[] };
  private readonly ids = new Map<unknown, number>();

  constructor(dialect: Dialect) {
    this.dialect = dialect;
  }

  /** A number that is the same for the same key, and differs for all others. */
  idOf(key: unknown): number {
    if (!this.ids.has(key)) this.ids.set(key, this.ids.size);
    return this.ids.get(key)!;
  }

  assumeFewDigits(...terms: Term[]): void {
    const { before, after } = ASSUMED_DIGITS;
    for (const term of terms) this.assumedShort.add(term);
    this.assumptions.add(
      `Inputs that go into arithmetic have at most ${before} digits before the point and ${after} after it.`,
    );
  }

  raise(
    { ofFeel = t.FALSE, ofModel = t.FALSE, excluded = t.FALSE, watched = t.FALSE }: Partial<Errors>,
    when = t.TRUE,
  ): void {
    this.errors.ofFeel.push(t.and(when, ofFeel));
    this.errors.ofModel.push(t.and(when, ofModel));
    this.errors.excluded.push(t.and(when, excluded));
    this.errors.watched.push(t.and(when, watched));
  }

  happens(watched: Term): void {
    this.hasMetEvent = true;
    this.raise({ watched });
  }

  /** For a case that is too rare to encode: the solver may choose whether it is an error, and the engine tells. */
  mayFail(what: string, when = t.TRUE): void {
    if (when !== t.FALSE) this.unknowns.add(what);
    this.raise({ ofFeel: t.variable("bool"), ofModel: t.variable("bool") }, when);
  }

  /** Notes a fault as the engine would, where the condition holds. */
  report(fault: Fault, when = t.TRUE): void {
    const outcome = outcomeOf(fault, this.dialect, this.at);
    if (outcome !== "warning") this.raise(outcome === "error of FEEL" ? { ofFeel: when } : { ofModel: when });
  }

  /** The value that the engine goes on with after an operation gave this result. */
  settle(result: Value | Fault): Symbolic {
    if (result instanceof Warning) return constant(result.value);
    if (!(result instanceof Fault)) return constant(result);
    this.report(result);
    return NULL;
  }

  /** The value, or the fault where the condition holds. */
  unless(when: Term, fault: Fault, value: Symbolic): Symbolic {
    this.report(fault, when);
    return either(when, NULL, value);
  }

  /** Encodes something apart, so that the caller can say where its errors count. */
  capture<Result>(work: () => Result, dialect = this.dialect): Outcome<Result> {
    const outer = { errors: this.errors, dialect: this.dialect };
    this.errors = { ofFeel: [], ofModel: [], excluded: [], watched: [] };
    this.dialect = dialect;
    try {
      const value = work();
      const { ofFeel, ofModel, excluded, watched } = this.errors;
      return {
        value,
        ofFeel: t.any(ofFeel),
        ofModel: t.any(ofModel),
        excluded: t.any(excluded),
        watched: t.any(watched),
      };
    } finally {
      Object.assign(this, outer);
    }
  }

  /** Encodes something that is evaluated only where the condition holds. */
  under(when: Term, work: () => Symbolic): Symbolic {
    if (when === t.FALSE) return NULL;
    const outcome = this.capture(work);
    this.raise(outcome, when);
    return outcome.value;
  }

  /** Encodes something for each way to pick one case of each value. */
  split(values: readonly Symbolic[], work: (...forms: Form[]) => Symbolic): Symbolic {
    return choose(combinations(values).map(({ when, forms }) => [when, this.under(when, () => work(...forms))]));
  }
}
