// What is not encoded is an unknown function of its arguments: the solver knows only that equal arguments give equal results.
import { kindBits } from "../../feel/values/value.ts";
import type { Sort, Term } from "../smt/terms.ts";
import * as t from "../smt/terms.ts";
import type { Encoding } from "./encoding.ts";
import { booleanOf, collapsed, either, type Form, measured, NULL, only, opened, type Symbolic } from "./symbolic.ts";

/** Values as terms. Where two lists of values have the same shape and equal terms, they are the same values. */
export interface Fingerprint {
  readonly shape: string;
  readonly terms: readonly Term[];
}

export function fingerprintOf(encoding: Encoding, values: readonly Symbolic[]): Fingerprint {
  const terms: Term[] = [];
  function addValue(value: Symbolic, outer: Term): string {
    const cases = collapsed(value).map(({ when, form }) => ({ when: t.and(outer, when), form: opened(form) }));
    const shapes = cases.map(({ when, form }) => {
      terms.push(when);
      return addForm(form, when);
    });
    return `(${shapes})`;
  }
  function addForm(form: Form, when: Term): string {
    const add = (term: Term, blank = t.numeral(0)): string => {
      terms.push(t.ite(when, term, blank));
      return form.kind;
    };
    switch (form.kind) {
      case "constant":
        return `#${encoding.idOf(form.value)}`;
      case "string":
        return add(form.term, t.text(""));
      case "opaque":
        return add(form.id);
      case "function":
        encoding.unfollowed = undefined;
        return add(t.variable("real"));
      case "context":
        for (const isAbsent of form.absent?.values() ?? []) terms.push(t.and(when, isAbsent));
        terms.push(t.ite(when, form.rest ?? t.numeral(0), t.numeral(0)));
        return `{${[...(form.absent?.keys() ?? [])]}:${Array.from(form.entries, ([key, value]) => JSON.stringify(key) + addValue(value, when))}}`;
      case "list":
        return `[${form.items.map((item) => addValue(item.value, t.and(when, item.when)))}]`;
      case "range": {
        const ends = [form.start, form.end].map((end) => end && addValue(end, when));
        return `<${[form.operator, form.startIncluded, form.endIncluded, ends]}>`;
      }
      default:
        return add(form.number.term);
    }
  }
  return { shape: String(values.map((value) => addValue(value, t.TRUE))), terms };
}

export interface UnknownFunction {
  /** What a reason calls it. */
  readonly name: string;
  /** What tells it from other functions. Without one, each call may give another result. */
  readonly key: unknown;
  /** The kinds of value that it may give, beside null. */
  readonly kinds: number;
  readonly neverFails?: boolean;
  readonly isNeverNull?: boolean;
}

/** Gives the parts of one call's result, each under a name of the caller's choice. */
export function partsOfCall(
  encoding: Encoding,
  { name, key }: Pick<UnknownFunction, "name" | "key">,
  args: readonly Symbolic[],
): (part: string, sort: Sort) => Term {
  encoding.unknowns.add(name);
  if (key === undefined) encoding.impureCalls++;
  const { shape, terms } = fingerprintOf(encoding, args);
  const id = encoding.idOf(`${encoding.idOf(key ?? {})} ${encoding.dialect.name} ${shape}`);
  return (part, sort) => t.applied(`f${id} ${part} ${sort}`, sort, terms);
}

/** So long that no arithmetic on it counts as exact. */
export const UNKNOWN_DIGITS = { low: -1e40, high: 1e40, places: 80, isAssumed: true };

export function unknown(encoding: Encoding, called: UnknownFunction, args: readonly Symbolic[]): Symbolic {
  const { kinds, neverFails, isNeverNull } = called;
  const part = partsOfCall(encoding, called, args);
  if (!neverFails) encoding.raise({ ofFeel: part("error", "bool"), ofModel: part("failure", "bool") });
  const options: [kinds: number, value: Symbolic][] = [
    [kindBits.boolean, booleanOf(part("boolean", "bool"))],
    [kindBits.number, measured("number", { term: part("number", "real"), ...UNKNOWN_DIGITS })],
    [kindBits.string, only({ kind: "string", term: part("string", "string") })],
    [-kindBits.date, only({ kind: "opaque", id: part("id", "real") })],
  ];
  const possible = options.filter(([bits]) => bits & kinds);
  const last = isNeverNull ? possible.shift()![1] : NULL;
  return possible.reduce((rest, [bits, value]) => either(part(`is ${bits}`, "bool"), value, rest), last);
}
