// What a declared type, or a dialect's conversion, does to a term.
import type { Conversion } from "../../dialects/index.ts";
import { readTemporal } from "../../feel/host/read.ts";
import { Fault } from "../../feel/values/fault.ts";
import { Range } from "../../feel/values/range.ts";
import { coerce, type FeelType, findMismatch } from "../../feel/values/type.ts";
import { ANY_KIND, kindBit, kindBits, type Value } from "../../feel/values/value.ts";
import { isPlainType, valuesOfType } from "../sets/classes.ts";
import { EVERYTHING, NULL, TRUE, ValueSet } from "../sets/value-set.ts";
import { applying, argument, BOOLEANS, orNull } from "./operators.ts";
import { signatureOf } from "./signatures.ts";
import type { Condition, Term, Variable } from "./term.ts";
import type { Terms } from "./terms.ts";

export const TEMPORAL_KINDS = kindBits.list - kindBits.date;
const DEEPEST_FIELD = 8;
/** Stands for a value that does not fit its column, which unlike null stops the whole table. */
const MISFIT = Range.of("=", "misfit");

/** How a model reads a variable beyond what terms say: the kind that it is converted to, such as a date from text. */
export interface Assumption {
  kinds: number;
  whole: boolean;
  /** Whether the conversion lets nothing of another kind through. */
  narrows: boolean;
  /** Converts what the caller gave, where the type of the input does not. */
  read?(value: Value): Value;
}

const acceptsAll = ({ kinds, simple }: FeelType): boolean => kinds === ANY_KIND && simple;

export class Conversions {
  readonly assumptions = new Map<Variable, Assumption>();
  /** Receives what is wrong with a value that can never fit. */
  onFault: ((fault: Fault) => void) | undefined;
  private readonly terms: Terms;

  constructor(terms: Terms) {
    this.terms = terms;
  }

  /** What must hold for a variable or a context to conform as it is. */
  conditions(term: Term, type: FeelType, depth = 0): Condition[] {
    const { terms } = this;
    if (acceptsAll(type) || (term.kind === "variable" && signatureOf(term.type) === signatureOf(type))) return [];
    if (term.kind === "variable" && term.type.kinds === ANY_KIND)
      term.likely |= type.kinds === ANY_KIND ? 0 : type.kinds;
    if (term.kind === "variable" && isPlainType(type) && type.constraints.length > 0)
      term.allowed = valuesOfType(type).or(term.allowed ?? NULL);
    if (isPlainType(type)) return terms.possible(term).isWithin(valuesOfType(type)) ? [] : [[term, valuesOfType(type)]];
    const keys = term.kind === "operation" ? term.operator.keys : undefined;
    const parts = type.constraints.length === 0 && depth < DEEPEST_FIELD ? type.fields : undefined;
    if (parts && term.kind === "operation" && keys && parts.every(({ name }) => keys.includes(name)))
      return parts.flatMap((field) => this.conditions(term.args[keys.indexOf(field.name)], field.type, depth + 1));
    if (parts && term.kind === "variable" && depth < 3) {
      const inner = parts.flatMap((field) => this.conditions(terms.fieldOf(term, field.name), field.type, depth + 1));
      return [[term, orNull(kindBits.context)], ...inner];
    }
    const apply = applying((run) => !findMismatch(argument(0)(run), type), terms.now);
    return [
      [terms.operation({ key: `fits ${signatureOf(type)}`, pure: true, apply, range: () => BOOLEANS }, [term]), TRUE],
    ];
  }

  /** Whether a value of the term that does not conform could still be converted: to a list, from one, or to a time. */
  private mayConvert(term: Term, type: FeelType): boolean {
    if (type.kinds & kindBits.list && type.kinds !== ANY_KIND) return true;
    if (term.kind === "operation") return !term.operator.keys;
    const { kinds } = this.terms.possible(term);
    return (
      kinds !== ANY_KIND && (kinds & type.kinds & ~kindBits.null) === 0 && (kinds & ~kindBits.boolean) > kindBits.string
    );
  }

  private converted(term: Term, key: string, convert: (value: Value) => Value, range: ValueSet, whole = false): Term {
    const apply = applying((run) => convert(argument(0)(run)), this.terms.now);
    const result = this.terms.operation(
      { key, pure: true, apply, range: () => range, whole: whole ? "always" : "closed" },
      [term],
    );
    if (result.kind !== "constant") result.label ??= term.label;
    return result;
  }

  /** The term as the type wants it, and null where it does not fit. */
  typed(term: Term, type: FeelType, subject: string, conversion?: Conversion): Term {
    if (conversion) return this.byDialect(term, conversion);
    if (acceptsAll(type) || this.conforms(term, type)) return term;
    const key = `as ${signatureOf(type)}`;
    const { onFault, terms } = this;
    return terms.map(term, key, (leaf) => {
      if (leaf.kind === "constant") {
        const value = coerce(leaf.value, type, subject);
        if (value instanceof Fault) onFault?.(value);
        return terms.constant(value instanceof Fault ? null : value);
      }
      if (this.conforms(leaf, type)) return leaf;
      const kind = terms.kindOf(leaf);
      if (kind && !(kind & (type.kinds | kindBits.list | kindBits.date)) && !(type.kinds & kindBits.list))
        onFault?.(new Fault("type-mismatch", `${subject} must be of type ${type.name}, but is a ${nameOfKind(kind)}`));
      if (!this.mayConvert(leaf, type)) return terms.guarded(this.conditions(leaf, type), leaf);
      return this.converted(leaf, key, (value) => orElse(coerce(value, type, subject), null), valuesOfType(type));
    });
  }

  private conforms(term: Term, type: FeelType): boolean {
    if (term.kind === "variable" && signatureOf(term.type) === signatureOf(type)) return true;
    return isPlainType(type) && this.terms.possible(term).isWithin(valuesOfType(type));
  }

  /** A column's value, and what must hold for its table to run at all. */
  column(term: Term, type: FeelType, conversion?: Conversion): { term: Term; conditions: Condition[] } {
    if (conversion) return { term: this.byDialect(term, conversion), conditions: [] };
    return this.accepted(term, type, (type.kinds & TEMPORAL_KINDS) !== 0 && !(type.kinds & kindBits.string));
  }

  /** The value as the type wants it, and what must hold for it to fit. With `readsText`, text may spell a temporal. */
  accepted(term: Term, type: FeelType, readsText = false): { term: Term; conditions: Condition[] } {
    if (acceptsAll(type) || this.conforms(term, type)) return { term, conditions: [] };
    const read = (value: Value): Value =>
      readsText && typeof value === "string" ? (readTemporal(value, type.kinds) ?? value) : value;
    if (
      term.kind === "variable" &&
      !this.mayConvert(term, type) &&
      !(readsText && term.type.kinds === kindBits.string)
    ) {
      if (readsText) this.assumptions.set(term, { kinds: type.kinds, whole: false, narrows: false, read });
      return { term, conditions: this.conditions(term, type) };
    }
    const key = `accept ${readsText} ${signatureOf(type)}`;
    const accept = (value: Value): Value => orElse(coerce(read(value), type, ""), MISFIT);
    const misfit = ValueSet.of([MISFIT]);
    const range = valuesOfType(type).or(misfit);
    const accepted = this.terms.map(term, key, (leaf) => {
      if (this.conforms(leaf, type)) return leaf;
      const staysAsIs = leaf.kind !== "constant" && !readsText && !this.mayConvert(leaf, type);
      return staysAsIs
        ? this.terms.guarded(this.conditions(leaf, type), leaf, this.terms.constant(MISFIT))
        : this.converted(leaf, key, accept, range);
    });
    return { term: accepted, conditions: [[accepted, EVERYTHING.minus(misfit)]] };
  }

  private byDialect(term: Term, conversion: Conversion): Term {
    if (conversion.plain === ANY_KIND) return term;
    const convert = (value: Value): Value =>
      kindBit(value) & conversion.plain ? value : orElse(conversion.convert(value, ""), null);
    // A conversion shows what it is by what it makes of a few values.
    const trials = [1, 0.5, 2 ** 40, true, "2026-01-15T12:00:00"].map(convert);
    const kinds = trials.reduce<number>((all, value) => all | kindBit(value), conversion.plain) & ~kindBits.null;
    const whole = kinds === kindBits.number && trials[1] === null;
    const key = `convert ${conversion.plain} ${trials.map(kindBit)}`;
    return this.terms.map(term, key, (leaf) => {
      if (leaf.kind === "variable" && leaf.type.kinds === ANY_KIND && kinds !== 0) {
        this.assumptions.set(leaf, { kinds, whole, narrows: true, read: convert });
        leaf.likely |= kinds;
        return leaf;
      }
      if (this.terms.possible(leaf).isWithin(orNull(conversion.plain))) return leaf;
      return this.converted(leaf, key, convert, kinds === 0 ? EVERYTHING : orNull(kinds), whole);
    });
  }
}

const orElse = (value: Value | Fault, otherwise: Value): Value => (value instanceof Fault ? otherwise : value);

export const nameOfKind = (kind: number): string => Object.entries(kindBits).find(([, bit]) => bit === kind)![0];
