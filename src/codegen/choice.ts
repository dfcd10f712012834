// Writes a value that each of several branches sets.
import { kindBits } from "../feel/values/value.ts";
import { either, isWithin, NOTHING } from "./known.ts";
import { leaf, MAX_LEAVES } from "./numbers.ts";
import { type Estimate, lazy, named, type Operand } from "./operand.ts";
import type { Source } from "./source.ts";

/** Each is written out again wherever the exact value may be needed. */
const MAX_DEFERRED = 4;

/** A branch that gives a quotient sets its estimate, as in `if b > 0 then a / b else 0`. Its digits can wait. */
export class Choice {
  private readonly source: Source;
  private readonly name: string;
  /** The variables that say which deferred branch was taken, counted from 1, and its magnitude. */
  private readonly taken: string;
  private readonly magnitude: string;
  private readonly declaration: number;
  private readonly deferred: Estimate[] = [];
  private known = NOTHING;

  constructor(source: Source) {
    this.source = source;
    this.name = source.variable();
    this.taken = source.name();
    this.magnitude = source.name();
    this.declaration = source.line("");
  }

  set(operand: Operand): void {
    const { source, name, taken, magnitude, deferred } = this;
    const { estimate } = operand;
    this.known = either(this.known, operand.known);
    if (!estimate || estimate.unit !== undefined || estimate.leaves > MAX_LEAVES || deferred.length === MAX_DEFERRED) {
      source.line(`${name} = ${operand.code()};`);
      return;
    }
    source.rewrite(this.declaration, `var ${taken} = 0, ${magnitude} = 0;`);
    // A branch that is itself a choice may be null, which its marker shows and its estimate does not.
    const value = operand.marker ?? estimate.value;
    source.line(`${name} = ${value}; ${taken} = ${deferred.push(estimate)}; ${magnitude} = ${estimate.magnitude};`);
  }

  /** It is asked for once, after the last branch. */
  result(): Operand {
    const { source, name, taken, deferred, known } = this;
    if (deferred.length === 0) return named(name, known);
    const chosen = (part: "exact" | "precise", otherwise: string | undefined): string =>
      `(${deferred.map((each, at) => `${taken} === ${at + 1} ? ${each[part]} : `).join("")}${otherwise})`;
    const exact = chosen("exact", name);
    const code = (): string => source.defined(exact);
    if (!isWithin(known, kindBits.number)) return lazy(source, known, code, { marker: name });
    const plain = leaf(source, named(source.value(`${name} ?? 0`), { ...known, kinds: kindBits.number }));
    const all = [plain, ...deferred];
    const estimate: Estimate = {
      value: plain.value,
      // No estimate settles anything about null.
      magnitude: source.value(`${name} === null ? NaN : Math.max(${plain.magnitude}, ${this.magnitude})`),
      roundings: Math.max(...all.map(({ roundings }) => roundings)),
      leaves: all.reduce((sum, { leaves }) => sum + leaves, 0),
      unit: undefined,
      exact,
      precise: all.every(({ precise }) => precise) ? chosen("precise", plain.precise) : undefined,
    };
    return lazy(source, known, code, { estimate, marker: name });
  }
}
