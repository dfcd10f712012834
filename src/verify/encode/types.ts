// Checks of a value against a type and its allowed values.
import { Fault } from "../../feel/values/fault.ts";
import { type Constraint, type FeelType, findMismatch } from "../../feel/values/type.ts";
import { ANY_KIND, kindBits, TEMPORAL_KINDS } from "../../feel/values/value.ts";
import { applyCheck, applyColumnCheck, passingKinds, type TypeCheck } from "../../resolve/index.ts";
import type { Term } from "../smt/terms.ts";
import * as t from "../smt/terms.ts";
import { Lookup } from "./cells.ts";
import { type Encoding, failureOf } from "./encoding.ts";
import { apply } from "./operation.ts";
import { either, type Form, is, isConstant, kindsOf, only, opened, type Symbolic } from "./symbolic.ts";
import { partsOfCall, unknown } from "./unknown.ts";

const MISMATCH = new Fault("type-mismatch", "the value is not of its type");
const NOT_ALLOWED = new Fault("not-allowed", "the value is outside its allowed values");
const MAX_DEPTH = 20;

const unknownTest = (encoding: Encoding, name: string, key: unknown, form: Form): Term =>
  partsOfCall(encoding, { name, key }, [only(form)])("passes", "bool");

export function meets(encoding: Encoding, form: Form, constraint: Constraint): Term {
  const { values, negated, text, readsClock, allows } = constraint;
  const name = `the allowed values ${text}`;
  if (readsClock) return unknownTest(encoding, name, name, form);
  if (values && kindsOf(form) < kindBits.list) {
    const cell = { negated, tests: values };
    return new Lookup(encoding, [cell], only(form)).passes(cell);
  }
  return is(
    apply(encoding, { name, key: name, kinds: kindBits.boolean, neverFails: true, run: allows }, [only(form)]),
    true,
  );
}

function formFits(encoding: Encoding, closed: Form, type: FeelType, depth: number): Term {
  if (isConstant(closed, null) || (closed.kind === "opaque" && closed.type === type)) return t.TRUE;
  if (!(kindsOf(closed) & type.kinds)) return t.FALSE;
  if (type.simple && !(kindsOf(closed) & ~type.kinds)) return t.TRUE;
  const form = opened(closed);
  const parts = type.constraints.map((constraint) => meets(encoding, closed, constraint));
  const ofPart = (value: Symbolic, part: FeelType): Term => fits(encoding, value, part, depth + 1);
  if (depth > MAX_DEPTH || form.kind === "opaque" || form.kind === "range" || form.kind === "function")
    return unknownTest(encoding, `the type ${type.name}`, type, form);
  if (form.kind === "list" && type.item)
    for (const { when, value } of form.items) parts.push(t.implies(when, ofPart(value, type.item)));
  if (form.kind === "context")
    for (const { name, type: part, optional } of type.fields ?? []) {
      if (form.entries.has(name)) parts.push(ofPart(form.entries.get(name)!, part));
      else parts.push(form.rest ? unknownTest(encoding, "an input's other fields", type, form) : t.truth(!!optional));
    }
  return t.all(parts);
}

/** Where the value has the type as it is, with no conversion. */
export function fits(encoding: Encoding, value: Symbolic, type: FeelType, depth = 0): Term {
  const isTimeless = type.constraints.every(({ readsClock }) => !readsClock) && !type.item && !type.fields;
  const parts = value.map(({ when, form }) =>
    t.implies(
      when,
      form.kind === "constant" && isTimeless
        ? t.truth(!findMismatch(form.value, type))
        : formFits(encoding, form, type, depth),
    ),
  );
  return t.all(parts);
}

/** Whether a value that does not have the type may yet be turned into one that has. */
function mayConvert(form: Form, { kinds }: FeelType, isColumn: boolean): boolean {
  const own = kindsOf(form);
  const isText = isColumn && own & kindBits.string && kinds & TEMPORAL_KINDS;
  const isDate = own & kindBits.date && kinds & kindBits["date and time"];
  return Boolean(isText || isDate || (own | kinds) & kindBits.list);
}

export function checked(encoding: Encoding, value: Symbolic, check: TypeCheck, isColumn = false): Symbolic {
  const outcome = encoding.capture(() => converted(encoding, value, check, isColumn));
  encoding.raise(outcome);
  const { event, at } = encoding;
  // A value that a dialect keeps in spite of its type is a misfit with no error, so those checks are not watched.
  if (event?.kind === "misfit" && at && !check.isLenient && !check.conversion && event.isAt(check, at))
    encoding.happens(failureOf(outcome));
  return outcome.value;
}

function converted(encoding: Encoding, value: Symbolic, check: TypeCheck, isColumn: boolean): Symbolic {
  const { type, conversion, isLenient } = check;
  const plain = passingKinds(check);
  const conversionOf = {
    name: `the conversion to ${type.name}`,
    key: check,
    kinds: ANY_KIND,
    run: (each: Parameters<typeof applyCheck>[1]) => (isColumn ? applyColumnCheck : applyCheck)(check, each),
  };
  const readsClock = type.constraints.some((constraint) => constraint.readsClock);
  return encoding.split([value], (form) => {
    const same = only(form);
    if (!(kindsOf(form) & ~plain)) return same;
    if (conversion || isConstant(form, null)) return apply(encoding, conversionOf, [same]);
    const isFit = fits(encoding, same, type);
    const misfit = encoding.under(t.not(isFit), () => {
      if (mayConvert(form, type, isColumn)) return (readsClock ? unknown : apply)(encoding, conversionOf, [same]);
      return isLenient ? same : encoding.settle(kindsOf(form) & type.kinds ? NOT_ALLOWED : MISMATCH);
    });
    return misfit === same ? same : either(isFit, same, misfit);
  });
}
