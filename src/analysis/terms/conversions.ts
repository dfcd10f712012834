// What a declared type, or a dialect's conversion, does to a term.

import type { Conversion } from "../../dialects/index.ts";
import { readTemporal } from "../../feel/host/read.ts";
import { FatalFault, Fault, Warning } from "../../feel/values/fault.ts";
import { Range } from "../../feel/values/range.ts";
import { type FeelType, findMismatch, readsClock } from "../../feel/values/type.ts";
import { ANY_KIND, kindBit, kindBits, TEMPORAL_KINDS, type Value } from "../../feel/values/value.ts";
import { applyCheck } from "../../resolve/index.ts";
import { admittedBy, isPlainType, valuesOfType } from "../sets/classes.ts";
import { EVERYTHING, FAILED, nameOfKind, orNull, TRUE, ValueSet } from "../sets/value-set.ts";
import type { Assumptions } from "./assumptions.ts";
import { applying, BOOLEANS } from "./operators.ts";
import { signatureOf } from "./signatures.ts";
import type { Condition, Constant, Term } from "./term.ts";
import type { Terms } from "./terms.ts";

const MAX_FIELD_DEPTH = 8;
/** Stands for a value that does not fit its column, which unlike null stops the whole table. */
const MISFIT = Range.of("=", "misfit");
const MISFITS = ValueSet.ofKinds(kindBits.range);

const acceptsAll = ({ kinds, simple }: FeelType): boolean => kinds === ANY_KIND && simple;

const orElse = (result: Value | Fault, otherwise: Value): Value =>
  result instanceof Warning ? result.value : result instanceof Fault ? otherwise : result;

export class Conversions {
  private readonly terms: Terms;
  private readonly assumptions: Assumptions;
  /** Whether a value that neither fits nor can be converted is passed on as it is. */
  private readonly isLenient: boolean;

  /** What a value that does not fit becomes. */
  private readonly misfit: Constant;

  constructor(terms: Terms, assumptions: Assumptions, misfit: Constant, isLenient = false) {
    this.misfit = misfit;
    this.terms = terms;
    this.assumptions = assumptions;
    this.isLenient = isLenient;
  }

  private coerce(value: Value, type: FeelType, subject: string): Value | Fault {
    return applyCheck({ type, subject, conversion: undefined, isLenient: this.isLenient }, value);
  }

  private keyOf(type: FeelType): string {
    return `${this.isLenient} ${this.misfit.id}  ${this.terms.numberOf(signatureOf(type))}`;
  }

  /** All that a type may let through. */
  private rangeOf(type: FeelType): ValueSet {
    return this.isLenient ? EVERYTHING : admittedBy(type);
  }

  /** What must hold for a variable or a context to pass as it is. A failure passes, since it is not the type's doing. */
  conditions(term: Term, type: FeelType, depth = 0): Condition[] {
    const { terms } = this;
    if (acceptsAll(type) || (term.kind === "variable" && signatureOf(term.type) === signatureOf(type))) return [];

    if (this.isLenient) return [];
    if (isPlainType(type)) return this.conforms(term, type) ? [] : [[term, valuesOfType(type).orFailure]];
    const keys = term.kind === "operation" ? term.operator.keys : undefined;
    const parts = type.constraints.length === 0 && depth < MAX_FIELD_DEPTH ? type.fields : undefined;
    if (parts && term.kind === "operation" && keys && parts.every(({ name }) => keys.includes(name)))
      return parts.flatMap((field) => this.conditions(term.args[keys.indexOf(field.name)], field.type, depth + 1));
    if (parts && term.kind === "variable" && depth < 3) {
      const inner = parts.flatMap((field) => this.conditions(terms.fieldOf(term, field.name), field.type, depth + 1));
      return [[term, orNull(kindBits.context).orFailure], ...inner];
    }
    const apply = applying(([value]) => !findMismatch(value, type), terms);
    const fits = {
      key: `fits ${this.keyOf(type)}`,
      pure: !readsClock(type),
      apply,
      isTotal: () => true,
      range: () => BOOLEANS,
    };
    return [[terms.operation(fits, [term]), TRUE.orFailure]];
  }

  /** Notes the variables that may come to a check as a list of one item, which the check would take for that item. */
  noteUnwrapping(root: Term, type: FeelType): void {
    const { unwrapped } = this.assumptions;
    const outcomes = new Set(this.terms.comparing && !(type.kinds & kindBits.list) ? [root] : []);
    for (const term of outcomes) {
      if (term.kind === "choice") for (const arm of term.arms) outcomes.add(arm.term);
      else if (term.kind === "lookup") for (const result of term.table.results.rules) outcomes.add(result);
      else if (term.kind === "variable" && term.type.kinds & kindBits.list)
        unwrapped.set(term, (unwrapped.get(term) ?? 0) + 1);
    }
  }

  /** Whether a value of the term that does not conform could still be converted: to a list, from one, or to a time. */
  private mayConvert(term: Term, type: FeelType): boolean {
    if (type.kinds & kindBits.list && type.kinds !== ANY_KIND) return true;
    if (term.kind === "operation")
      return (
        !term.operator.keys &&
        (!this.isLenient || !!(this.terms.possible(term).kinds & (kindBits.list | kindBits.date)))
      );
    if (term.kind === "variable" && !this.assumptions.isOpenTo(term)) return true;
    const { kinds } = this.terms.possible(term);
    return (
      kinds !== ANY_KIND &&
      !!(kinds & kindBits.list || (kinds & kindBits.date && type.kinds & kindBits["date and time"]))
    );
  }

  private converted(
    term: Term,
    key: string,
    convert: (value: Value) => Value,
    range: ValueSet,
    { whole = false, pure = true, isTotal = true } = {},
  ): Term {
    const apply = applying(([value]) => convert(value), this.terms);
    const result = this.terms.operation(
      { key, pure, apply, isTotal: () => isTotal, range: () => range, whole: whole ? "always" : "closed" },
      [term],
    );
    if (result.kind !== "constant") result.label ??= term.label;
    return result;
  }

  /** The term as the type wants it, and `misfit` where it does not fit. `report` gets what can never fit. */
  typed(term: Term, type: FeelType, subject: string, report: (fault: Fault) => void): Term {
    if (acceptsAll(type) || this.conforms(term, type)) return term;
    this.noteUnwrapping(term, type);
    const key = `as ${this.keyOf(type)}`;
    const { terms } = this;
    const pure = !readsClock(type);
    return terms.map(term, key, (leaf) => {
      if (leaf.kind === "constant" && pure) {
        const value = this.coerce(leaf.value, type, subject);
        if (value instanceof Fault) report(value);
        return terms.constant(orElse(value, this.misfit.value));
      }
      if (this.conforms(leaf, type)) return leaf;
      const kind = terms.kindOf(leaf);
      if (kind && !(kind & (type.kinds | kindBits.list | kindBits.date)) && !(type.kinds & kindBits.list))
        report(new Fault("type-mismatch", `${subject} must be of type ${type.name}, but is a ${nameOfKind(kind)}`));
      if (pure && !this.mayConvert(leaf, type)) return terms.guarded(this.conditions(leaf, type), leaf, this.misfit);
      const convert = (value: Value): Value => orElse(this.coerce(value, type, subject), this.misfit.value);
      const isTotal = this.isLenient || this.misfit === terms.null;
      return this.converted(leaf, key, convert, this.rangeOf(type), { pure, isTotal });
    });
  }

  private conforms(term: Term, type: FeelType): boolean {
    if (term.kind === "variable" && signatureOf(term.type) === signatureOf(type)) return true;
    return isPlainType(type) && this.terms.possible(term).isWithin(valuesOfType(type).orFailure);
  }

  /** What must hold for a value to fit. Where it cannot be converted this is said of the term itself, which proves more. */
  fitting(term: Term, type: FeelType, isColumn: boolean): Condition[] {
    const { kinds } = this.terms.possible(term);
    const converts =
      kinds & kindBits.list || (type.kinds !== ANY_KIND && type.kinds & (kindBits.list | TEMPORAL_KINDS));
    const isDirect = isPlainType(type) && !converts;
    return isDirect
      ? this.conditions(term, type)
      : (isColumn ? this.column(term, type) : this.accepted(term, type)).conditions;
  }

  /** A column's value, and what must hold for its table to run at all. */
  column(term: Term, type: FeelType): { term: Term; conditions: Condition[] } {
    return this.accepted(term, type, (type.kinds & TEMPORAL_KINDS) !== 0 && !(type.kinds & kindBits.string));
  }

  /** The value as the type wants it, and what must hold for it to fit. With `readsText`, text may spell a temporal. */
  accepted(term: Term, type: FeelType, readsText = false): { term: Term; conditions: Condition[] } {
    if (acceptsAll(type) || this.conforms(term, type)) return { term, conditions: [] };
    this.noteUnwrapping(term, type);
    const read = (value: Value): Value =>
      readsText && typeof value === "string" ? (readTemporal(value, type.kinds) ?? value) : value;
    if (
      term.kind === "variable" &&
      !this.mayConvert(term, type) &&
      !(readsText && term.type.kinds === kindBits.string)
    ) {
      if (readsText) this.assumptions.add(term, { kinds: type.kinds, whole: false, narrows: false, read });
      return { term, conditions: this.conditions(term, type) };
    }
    const key = `accept ${readsText} ${this.keyOf(type)}`;
    const accept = (value: Value): Value => orElse(this.coerce(read(value), type, ""), MISFIT);
    const range = this.rangeOf(type);
    const accepted = this.terms.map(term, key, (leaf) => {
      if (this.conforms(leaf, type)) return leaf;
      const staysAsIs = leaf.kind !== "constant" && !readsText && !this.mayConvert(leaf, type);
      return staysAsIs
        ? this.terms.guarded(this.conditions(leaf, type), leaf, this.terms.constant(MISFIT))
        : this.converted(leaf, key, accept, range.or(MISFITS), { pure: !readsClock(type) });
    });
    return { term: accepted, conditions: this.isLenient ? [] : [[accepted, range.minus(MISFITS).orFailure]] };
  }

  /** The term after a dialect's conversion. It fails where that fails the decision or ends the whole evaluation. */
  byDialect(term: Term, conversion: Conversion, failsClosed: boolean): Term {
    const { terms } = this;
    if (conversion.plain === ANY_KIND) return term;
    const attempt = (value: Value): Value | Fault =>
      kindBit(value) & conversion.plain ? value : conversion.convert(value, "");
    const convert = (value: Value): Value => orElse(attempt(value), null);
    const fails = (result: Value | Fault): boolean =>
      result instanceof (failsClosed ? Fault : FatalFault) && !(result instanceof Warning);
    const orHalt = (value: Value): Value => (fails(attempt(value)) ? FAILED : convert(value));
    // A conversion shows what it is by what it makes of a few values. One that it keeps with a doubt is not meant for it.
    const samples = [1, 0.5, 2 ** 40, true, "2026-01-15T12:00:00", "2026-01-15", "1"];
    const trials = samples.map((value) =>
      attempt(value) instanceof Warning && convert(value) === value ? null : convert(value),
    );
    const kinds = trials.reduce<number>((all, value) => all | kindBit(value), conversion.plain) & ~kindBits.null;
    const whole = kinds === kindBits.number && trials[1] === null;
    const isStrict = kinds !== 0 && kindBit(convert([1, 2])) !== kindBits.list;
    const key = `convert ${conversion.plain} ${[...samples, null, [1, 2]].map((value) => kindBit(orHalt(value)))} ${kinds} ${convert(null) === true}`;
    const passes = (leaf: Term): boolean => {
      // A conversion of null alone says nothing of what an input is meant to be.
      const tellsKinds = kinds !== 0 && (conversion.plain | kindBits.null) !== ANY_KIND;
      if (leaf.kind === "variable" && leaf.type.kinds === ANY_KIND && tellsKinds && this.assumptions.isOpenTo(leaf)) {
        this.assumptions.add(leaf, { kinds, whole, narrows: true, read: convert });
        return true;
      }
      return terms.possible(leaf).isWithin(ValueSet.ofKinds(conversion.plain).orFailure);
    };
    const range = isStrict ? orNull(kinds) : EVERYTHING;
    const mayHalt = [...samples, null].some((value) => fails(attempt(value)));
    return terms.map(term, key, (leaf) => {
      const converted = (): Term =>
        this.converted(leaf, key, orHalt, range, { whole: whole && isStrict, isTotal: !mayHalt });
      if (!passes(leaf)) return converted();
      // An input stands for what it is converted to. A comparison must still see that the conversion may refuse it.
      const isAssumed = leaf.kind === "variable" && leaf.type.kinds === ANY_KIND;
      return isAssumed && mayHalt && terms.comparing ? terms.strict([converted()], leaf) : leaf;
    });
  }
}
