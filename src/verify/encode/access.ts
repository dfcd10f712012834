// Paths, filters and loops: what reaches into a value. Each gives undefined for what it cannot encode exactly.
import { Fault } from "../../feel/values/fault.ts";
import { properties } from "../../feel/values/properties.ts";
import { ANY_KIND, kindBits, type Value } from "../../feel/values/value.ts";
import type { Term } from "../smt/terms.ts";
import * as t from "../smt/terms.ts";
import { arithmetic } from "./arithmetic.ts";
import { equality } from "./comparisons.ts";
import { propertyOf } from "./dates.ts";
import type { Encoding } from "./encoding.ts";
import {
  choose,
  constant,
  constantOf,
  either,
  type Form,
  type Item,
  is,
  isConstant,
  kindsOf,
  listOf,
  measured,
  NULL,
  only,
  opened,
  type Symbolic,
} from "./symbolic.ts";
import { unknown } from "./unknown.ts";

export const NOT_BOOLEAN = new Fault("type-mismatch", "the condition is no boolean");
const MAX_TURNS = 400;

export function entryOf(form: Form, name: string): Symbolic | undefined {
  const open = kindsOf(form) === kindBits.context ? opened(form) : form;
  return open.kind === "context" ? open.entries.get(name) : undefined;
}

export function path(encoding: Encoding, base: Symbolic, name: string): Symbolic {
  return encoding.split([base], (holder) => {
    if (isConstant(holder, null)) return NULL;
    const entry = entryOf(holder, name);
    if (holder.kind === "context") encoding.raise({ ofModel: holder.absent?.get(name) });
    if (entry) return entry;
    const known = holder.kind === "constant" ? properties.get(name)?.(holder.value) : undefined;
    if (known !== undefined) return constant(known);
    const form = opened(holder);
    const property = "number" in form && propertyOf(form, name);
    if (property) return measured("number", property);
    if (form.kind === "list" && form.items.every(({ value }) => value.every((each) => entryOf(each.form, name))))
      return listOf(form.items.map(({ when, value }) => ({ when, value: path(encoding, value, name) })));
    if (form.kind !== "context" || form.rest)
      return unknown(encoding, { name: `the path .${name}`, key: `.${name}`, kinds: ANY_KIND }, [only(form)]);
    // Whether an absent entry is an error depends on the dialect, and on what else the decision tests.
    encoding.mayFail(`the absent entry ${name}`);
    return NULL;
  });
}

/** A value that is no list counts as a list of one item. */
export function itemsOf(closed: Form): readonly Item[] | undefined {
  const form = opened(closed);
  if (form.kind === "list") return form.items.length <= MAX_TURNS ? form.items : undefined;
  return form.kind === "opaque" || form.kind === "range" ? undefined : [{ when: t.TRUE, value: only(closed) }];
}

/** The whole numbers from one constant to another. */
export function sequenceOf(from: Symbolic, to: Symbolic): Item[] | undefined {
  const [first, last] = [constantOf(from), constantOf(to)] as number[];
  if (!Number.isSafeInteger(first) || !Number.isSafeInteger(last) || Math.abs(last - first) >= MAX_TURNS)
    return undefined;
  const values = Array.from({ length: Math.abs(last - first) + 1 }, (_, at) => first + Math.sign(last - first) * at);
  return values.map((value) => ({ when: t.TRUE, value: constant(value) }));
}

/** The item at a position from 1, or from -1 at the end; otherwise null. */
export function itemAt(encoding: Encoding, items: readonly Item[], position: Value | undefined): Symbolic | undefined {
  if (typeof position !== "number" || !Number.isInteger(position)) return undefined;
  let count = constant(0);
  const options = (position < 0 ? items.toReversed() : items).map(({ when, value }): [Term, Symbolic] => {
    count = arithmetic(encoding, "+", count, either(when, constant(1), constant(0)));
    return [t.and(when, is(equality(encoding, count, constant(Math.abs(position))), true)), value];
  });
  return choose([...options, [t.not(t.any(options.map(([when]) => when))), NULL]]);
}
