// Applies one of FEEL's operations to symbolic values. On constants the engine's own code runs, so they are always exact.
import type { Fault } from "../../feel/values/fault.ts";
import type { Value } from "../../feel/values/value.ts";
import { Rational } from "../smt/rational.ts";
import type { Encoding } from "./encoding.ts";
import {
  choose,
  collapsed,
  countOfCombinations,
  enumerate,
  type Form,
  only,
  opened,
  type Symbolic,
  valueAt,
} from "./symbolic.ts";
import { type UnknownFunction, unknown } from "./unknown.ts";

export interface Operation extends UnknownFunction {
  run(...values: Value[]): Value | Fault;
  /** Gets constants in their `opened` form. It gives undefined, and notes no error, for what it cannot encode exactly. */
  encode?(...forms: Form[]): Symbolic | undefined;
  /** The kind of its result, where it is sure to have one, even if that is unknown. */
  totalKind?(...forms: Form[]): number | undefined;
}

/** Up to this many combinations of constants are computed one by one, rather than left to the solver. */
const MAX_PREFERRED = 256;
/** The same, where the operation would otherwise be unknown. */
const MAX_TABULATED = 4096;

/** Some value of the form's kind, for results that depend on the kind alone. */
export function sampleOf(form: Form): Value | undefined {
  if (form.kind === "constant") return form.value;
  return form.kind === "string" ? "" : "number" in form ? valueAt(form.kind, Rational.of(1)) : undefined;
}

function tabulated(
  encoding: Encoding,
  { run }: Operation,
  args: readonly Symbolic[],
  most: number,
): Symbolic | undefined {
  const rows = enumerate(args, most);
  return (
    rows && choose(rows.map(({ when, values }) => [when, encoding.under(when, () => encoding.settle(run(...values)))]))
  );
}

const isRounded = (value: Symbolic): boolean =>
  value.some(({ form }) => "number" in form && form.number.term.op === "decimal128");

export function apply(encoding: Encoding, operation: Operation, args: readonly Symbolic[]): Symbolic {
  if (args.every((arg) => arg.every(({ form }) => form.kind === "constant"))) {
    const result = tabulated(encoding, operation, args, Math.max(MAX_PREFERRED, ...args.map(({ length }) => length)));
    if (result) return result;
  }
  const operands = args.map(collapsed);
  if (countOfCombinations(operands) > MAX_TABULATED) return unknown(encoding, operation, operands);
  return encoding.split(operands, (...forms) => {
    const parts = forms.map(only);
    if (forms.every(({ kind }) => kind === "constant")) return tabulated(encoding, operation, parts, 1)!;
    const encoded = encoding.capture(() => operation.encode?.(...forms.map(opened)));
    const { value } = encoded;
    const listed =
      (!value || isRounded(value)) && tabulated(encoding, operation, parts, value ? MAX_PREFERRED : MAX_TABULATED);
    if (listed) return listed;
    if (!value) {
      const kinds = operation.totalKind?.(...forms);
      return unknown(encoding, kinds ? { ...operation, kinds, neverFails: true, isNeverNull: true } : operation, parts);
    }
    encoding.raise(encoded);
    return value;
  });
}
