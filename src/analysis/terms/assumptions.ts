// An input that a model converts, such as text to a date, stands in the terms for what it becomes.
import { kindBits, type Value } from "../../feel/values/value.ts";
import { orNull } from "../sets/value-set.ts";
import type { Variable } from "./term.ts";

export interface Assumption {
  kinds: number;
  whole: boolean;
  /** Whether the conversion lets nothing of another kind through. */
  narrows: boolean;
  /** Converts what the caller gave, where the type of the input does not. */
  read?(value: Value): Value;
}

export const areAlike = (a: Assumption, b: Assumption): boolean =>
  a.kinds === b.kinds && a.whole === b.whole && a.narrows === b.narrows;

export class Assumptions {
  readonly made = new Map<Variable, Assumption>();
  /** For each variable that may be a list, how many checks would take a list of one item for that item. The terms do not. */
  readonly unwrapped = new Map<Variable, number>();
  /** The labels of the variables that an earlier reading found contested. Their conversions are computed. */
  private readonly refuted: ReadonlySet<string>;
  private readonly clashing = new Set<Variable>();

  constructor(refuted: ReadonlySet<string>) {
    this.refuted = refuted;
  }

  isOpenTo(variable: Variable): boolean {
    return !this.refuted.has(variable.label!);
  }

  add(variable: Variable, assumption: Assumption): void {
    if (!areAlike(this.made.get(variable) ?? assumption, assumption)) this.clashing.add(variable);
    this.made.set(variable, assumption);
  }

  /** Whether the model also uses a variable as something other than what it was taken for. */
  isContested(variable: Variable): boolean {
    const { likely, allowed } = variable;
    const { kinds = 0, read, narrows } = this.made.get(variable) ?? {};
    const others = !read ? 0 : narrows ? ~kinds : kindBits.string;
    return this.clashing.has(variable) || !!(likely & (others | (allowed ? kindBits.list : 0)));
  }

  /** Narrows the variables to what they are converted to. A comparison does so only where both models agree. */
  apply(variables: Iterable<Variable> = this.made.keys(), mayBeAbsent = false): void {
    for (const variable of variables) {
      const { kinds, whole, narrows } = this.made.get(variable)!;
      const possible = mayBeAbsent ? orNull(kinds).orFailure : orNull(kinds);
      if (narrows) Object.assign(variable, { possible, whole: whole || variable.whole });
    }
  }
}
