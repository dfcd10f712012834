// The standard's functions, as the material of other engines' own.

import type { Builtin } from "../feel/builtins/builtin.ts";
import { standardLibrary } from "../feel/builtins/library.ts";
import type { Fault } from "../feel/values/fault.ts";
import { compareNumbers, type FeelNumber, modulo, negate } from "../feel/values/number.ts";
import { isList, type List } from "../feel/values/value.ts";

export const kept = (name: string): readonly Builtin[] => standardLibrary.get(name)!;

export const renamed = (name: string, signatures: readonly Builtin[]): Builtin[] =>
  signatures.map((each) => ({ ...each, name }));

/** For a function that joins lists: null is an item, like any other value that is no list. */
export function takingNullAsItem(joining: Builtin): Builtin {
  return { ...joining, run: (lists) => joining.run((lists as List).map((each) => (isList(each) ? each : [each]))) };
}

/** The `%` of Java and of Rust, which has the sign of the dividend. FEEL's `modulo` has that of the divisor. */
export function remainder(a: FeelNumber, b: FeelNumber): FeelNumber | Fault {
  const isNegative = (number: FeelNumber): boolean => compareNumbers(number, 0) < 0;
  return modulo(a, isNegative(a) === isNegative(b) ? b : negate(b));
}
