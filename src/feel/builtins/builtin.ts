// Declares built-in functions. The signature drives named arguments, conversions, nulls, messages and the reference.
import type { Operation } from "../values/estimate.ts";
import type { Fault } from "../values/fault.ts";
import type { Parameter, Signature } from "../values/function.ts";
import type { Rounding } from "../values/number.ts";
import type { Comparison } from "../values/range.ts";
import { builtinTypes, defineType, type FeelType, listType } from "../values/type.ts";
import { kindBits, type Value } from "../values/value.ts";

export interface Declaration {
  name: string;
  /**
   * Each parameter's type: a FEEL type, `list<T>`, or several joined by ` | `. Null is refused unless the type is `Any`
   * or names `null`. A trailing `?` makes the parameter optional; the body then gets undefined.
   */
  parameters: Record<string, string>;
  returns: string;
  /** The last parameter is the list of all remaining arguments. With "or list", a lone list stands for its items. */
  spread?: "always" | "or list";
  /** "clock": the body gets the evaluation's `now()` as its only argument. "impure": calls never fold, and are recorded. */
  effect?: "clock" | "impure";
  /** Set on a function that rounds its first argument to the scale in its second, which an estimate may settle. */
  rounding?: Rounding;
  /** Set on a function of one number that can be estimated. */
  operation?: Operation;
  /** Set on a dialect's function that is this operator, or this rounding to 0 to 15 places, wherever that gives a number. */
  onNumbers?: "+" | "-" | "*" | "/" | "abs" | Rounding;
  /** The position of an argument whose numbers only pass into the result, and decide nothing. */
  carries?: number;
  /** For one that takes anything: the kinds that its arguments are meant to have, from what is known of them. */
  expects?: (args: readonly { kind: number; value: Value | undefined }[]) => readonly number[];
  /** Set on one that is meant for a first argument that may be null. */
  testsForNull?: boolean;
  /** Set on one that gives no fault, whatever its arguments. */
  isTotal?: boolean;
  /**
   * Set on one that compares its first argument with its second, or with `operand`, as FEEL does for scalars of one kind
   * and for the order of numbers. `otherwise` is its result wherever that does not hold; with none, unlike kinds fail.
   */
  test?: { operator: Comparison | "in"; operand?: Value; otherwise?: boolean };
  /** Gives a faster body for one call, from those of its arguments that are constant. The others are undefined. */
  prepare?: (constants: readonly (Value | undefined)[]) => Declaration["run"] | undefined;
  /** Shown in the reference, with the result that it gives. */
  example?: string;
  run: (...args: never[]) => Value | Fault;
}

export interface BuiltinParameter extends Parameter {
  /** The type as declared. */
  text: string;
  nullable: boolean;
  /** The kinds of argument that need no conversion and no further check. */
  passes: number;
}

export interface Builtin extends Signature, Omit<Declaration, "parameters" | "run"> {
  parameters: readonly BuiltinParameter[];
  /** It can only be called, so its name alone is a variable. Arguments must fit as they are: a lone value is no list. */
  strict?: boolean;
  run: (...args: (Value | undefined)[]) => Value | Fault;
}

/** Built-ins by name. Each name has one or more signatures, which are tried in order. */
export type Library = ReadonlyMap<string, readonly Builtin[]>;

/** The type that a declaration spells. */
export function declaredType(text: string): FeelType {
  const item = /^list<(.*)>$/.exec(text)?.[1];
  if (item) return listType(declaredType(item));
  return (
    builtinTypes.get(text) ??
    defineType(
      text,
      text.split(" | ").reduce((kinds, each) => kinds | declaredType(each).kinds, 0),
    )
  );
}

function parameter(name: string, text: string): BuiltinParameter {
  const type = declaredType(text.replace(/\?$/, ""));
  const nullable = (type.kinds & kindBits.null) !== 0;
  return { name, text, type, optional: text.endsWith("?"), nullable, passes: type.simple ? type.kinds : 0 };
}

export function builtin({
  name,
  parameters,
  returns,
  spread,
  effect,
  rounding,
  operation,
  onNumbers,
  carries,
  expects,
  testsForNull,
  isTotal,
  test,
  prepare,
  example,
  run,
}: Declaration): Builtin {
  let parsed: BuiltinParameter[] | undefined;
  return {
    name,
    // A model calls few built-ins, and the command must start fast.
    get parameters() {
      parsed ??= Object.entries(parameters).map(([key, text]) => parameter(key, text));
      return parsed;
    },
    returns,
    spread,
    effect,
    rounding,
    operation,
    onNumbers,
    carries,
    expects,
    testsForNull,
    isTotal,
    test,
    prepare,
    example,
    run: run as Builtin["run"],
  } satisfies Record<keyof Declaration, unknown>;
}

/** The base with more built-ins. A name among them replaces all of the base's signatures of that name. */
export function extendLibrary(base: Library, builtins: readonly Builtin[]): Library {
  const added = new Map<string, Builtin[]>();
  for (const each of builtins) added.set(each.name, [...(added.get(each.name) ?? []), each]);
  return new Map([...base, ...added]);
}
