// A FEEL value that depends on the inputs: the forms that it can take, each under a condition.
import { SECONDS_A_DAY } from "../../feel/values/calendar.ts";
import { Context } from "../../feel/values/context.ts";
import { Fault } from "../../feel/values/fault.ts";
import { type FeelNumber, isNumber, toDouble } from "../../feel/values/number.ts";
import { type Comparison, Range } from "../../feel/values/range.ts";
import {
  atInstant,
  DayTimeDuration,
  dateOfEpochDay,
  dayTimeDuration,
  FeelDate,
  FeelDateTime,
  FeelTime,
  YearMonthDuration,
  yearMonthDuration,
} from "../../feel/values/temporal.ts";
import type { FeelType } from "../../feel/values/type.ts";
import { ANY_KIND, isList, kindBit, kindBits, kindOf, type Value } from "../../feel/values/value.ts";
import type { Rational } from "../smt/rational.ts";
import type { Term } from "../smt/terms.ts";
import * as t from "../smt/terms.ts";
import * as numbers from "./numbers.ts";
import { type Numeric, numeric } from "./numbers.ts";

/** The kinds that a number stands for. Dates count days; times are local, and count whole seconds. */
export const measures = [
  "number",
  "date",
  "time",
  "date and time",
  "days and time duration",
  "years and months duration",
] as const;
export type Measure = (typeof measures)[number];

export type Form = Readonly<
  | { kind: "constant"; value: Value }
  /** `constants` are all the values that it can have, where they are known. */
  | { kind: Measure; number: Numeric; constants?: Symbolic }
  | { kind: "string"; term: Term; constants?: Symbolic }
  /**
   * Where a field of an input is `absent`, it is null, and reading it is an error. `rest` stands for an input's other
   * fields, which a model may read in ways that its usage does not show, as with `get value`.
   */
  | { kind: "context"; entries: ReadonlyMap<string, Symbolic>; absent?: ReadonlyMap<string, Term>; rest?: Term }
  | { kind: "list"; items: readonly Item[] }
  | {
      kind: "range";
      start: Symbolic | undefined;
      end: Symbolic | undefined;
      startIncluded: boolean;
      endIncluded: boolean;
      operator?: Comparison;
    }
  /** `call` gives undefined where the call cannot be followed. */
  | { kind: "function"; call(args: readonly Symbolic[], names: readonly string[] | undefined): Symbolic | undefined }
  /** Not null, and otherwise known only by an id. Equal ids stand for equal values. */
  | { kind: "opaque"; id: Term; type?: FeelType; example?: Value }
>;

export type FormOf<Kind extends Form["kind"]> = Form & { kind: Kind };

export interface Case {
  readonly when: Term;
  readonly form: Form;
}

/** Exactly one case holds. */
export type Symbolic = readonly Case[];

/** An item that is in its list only where the condition holds. */
export interface Item {
  readonly when: Term;
  readonly value: Symbolic;
}

export const only = (form: Form): Symbolic => [{ when: t.TRUE, form }];
export const constant = (value: Value): Symbolic => only({ kind: "constant", value });
export const measured = (kind: Measure, number: Numeric): Symbolic => only({ kind, number });
export const NULL = constant(null);

export const isConstant = (form: Form, value: Value): boolean => form.kind === "constant" && form.value === value;
export const where = (value: Symbolic, test: (form: Form) => boolean): Term =>
  t.any(value.filter(({ form }) => test(form)).map(({ when }) => when));
export const is = (value: Symbolic, wanted: null | boolean): Term => where(value, (form) => isConstant(form, wanted));

export function constantOf(value: Symbolic): Value | undefined {
  return value.length === 1 && value[0].form.kind === "constant" ? value[0].form.value : undefined;
}

/** Booleans, numbers and strings always have forms of their own, so an opaque value is none of them. */
export function kindsOf(form: Form): number {
  if (form.kind === "opaque") return (form.type?.kinds ?? ANY_KIND) & -kindBits.date;
  return form.kind === "constant" ? kindBit(form.value) : kindBits[form.kind];
}

function countOf(value: Value): FeelNumber | undefined {
  if (isNumber(value)) return value;
  if (value instanceof FeelDate) return value.epochDay;
  if (value instanceof YearMonthDuration) return value.months;
  if (value instanceof DayTimeDuration) return value.nanos === 0 ? value.seconds : undefined;
  if (value instanceof FeelTime) return value.nanos === 0 && value.zone === null ? value.seconds : undefined;
  if (!(value instanceof FeelDateTime) || countOf(value.time) === undefined) return undefined;
  const seconds = value.date.epochDay * SECONDS_A_DAY + value.time.seconds;
  return Number.isSafeInteger(seconds) ? seconds : undefined;
}

/** The value that a number stands for, or null where there is none. */
export function valueAt(kind: Measure, count: Rational): Value {
  const number = count.toFeel();
  const whole = toDouble(number);
  const value = {
    number: () => number,
    date: () => dateOfEpochDay(whole),
    time: () => new FeelTime(whole, 0, null),
    "date and time": () => atInstant(0, whole, 0, null),
    "days and time duration": () => dayTimeDuration(whole, 0),
    "years and months duration": () => yearMonthDuration(whole),
  }[kind]();
  return value instanceof Fault ? null : value;
}

/** A constant in the form that a value of its kind has when it varies, if there is one. Other forms stay as they are. */
export function opened(form: Form): Form {
  if (form.kind !== "constant") return form;
  const { value } = form;
  if (typeof value === "string") return { kind: "string", term: t.text(value), constants: only(form) };
  if (isList(value)) return { kind: "list", items: value.map((item) => ({ when: t.TRUE, value: constant(item) })) };
  if (value instanceof Context)
    return { kind: "context", entries: new Map(value.entries().map(([key, entry]) => [key, constant(entry)])) };
  if (value instanceof Range) {
    const [start, end] = [value.start, value.end].map((each) => (each === undefined ? undefined : constant(each)));
    return { ...value, kind: "range", start, end };
  }
  const count = countOf(value);
  return count === undefined ? form : { kind: kindOf(value) as Measure, number: numeric(count), constants: only(form) };
}

export function listOf(all: readonly Item[]): Symbolic {
  const items = all.filter(({ when }) => when !== t.FALSE);
  const values = items.map(({ when, value }) => (when === t.TRUE ? constantOf(value) : undefined));
  return values.includes(undefined) ? only({ kind: "list", items }) : constant(values as Value[]);
}

export function contextOf(entries: readonly (readonly [string, Symbolic])[]): Symbolic {
  if (entries.some(([, value]) => constantOf(value) === undefined))
    return only({ kind: "context", entries: new Map(entries) });
  return constant(Context.from(entries.map(([key, value]) => [key, constantOf(value)!])));
}

/** One case for all the numbers among these, one for all the strings, and so on. */
function joined(cases: Symbolic): Symbolic {
  const groups = new Map<unknown, Case[]>();
  for (const each of cases) {
    const { form } = each;
    const open = kindsOf(form) < kindBits.list ? opened(form) : form;
    const key = "number" in open || open.kind === "string" ? open.kind : each;
    if (!groups.get(key)?.push(each)) groups.set(key, [each]);
  }
  return Array.from(groups.values(), (group): Case => {
    if (group.length === 1) return group[0];
    const when = t.any(group.map((each) => each.when));
    const constants = group.every(({ form }) => form.kind === "constant") ? group : undefined;
    const forms = group.map(({ form }) => opened(form));
    const [{ kind }] = forms;
    if (kind === "string") {
      const term = t.select(group.map((each, at) => [each.when, (forms[at] as FormOf<"string">).term]));
      return { when, form: { kind, term, constants } };
    }
    const number = numbers.select(group.map((each, at) => [each.when, (forms[at] as FormOf<Measure>).number]));
    return { when, form: { kind: kind as Measure, number, constants } };
  });
}

/** As few cases as the value's kinds allow. */
export function collapsed(value: Symbolic): Symbolic {
  const cases = joined(value);
  return cases.length === 1 ? only(cases[0].form) : cases;
}

/** The value whose condition holds. Exactly one of the conditions must hold. */
export function choose(options: readonly (readonly [when: Term, value: Symbolic])[]): Symbolic {
  const groups = new Map<unknown, { form: Form; conditions: Term[] }>();
  for (const [outer, value] of options) {
    for (const { when: inner, form } of value) {
      const when = t.and(outer, inner);
      const key = form.kind === "constant" ? form.value : form;
      if (when !== t.FALSE && !groups.get(key)?.conditions.push(when)) groups.set(key, { form, conditions: [when] });
    }
  }
  const cases = Array.from(groups.values(), ({ form, conditions }) => ({ when: t.any(conditions), form }));
  const constants = cases.filter(({ form }) => form.kind === "constant");
  const all = [...constants, ...joined(cases.filter(({ form }) => form.kind !== "constant"))];
  return all.length > 1 ? all : all.length === 1 ? only(all[0].form) : NULL;
}

export const either = (condition: Term, then: Symbolic, otherwise: Symbolic): Symbolic =>
  choose([
    [condition, then],
    [t.not(condition), otherwise],
  ]);

export const booleanOf = (condition: Term): Symbolic => either(condition, constant(true), constant(false));

/** True or false where one of the conditions holds, and otherwise null. */
export const ternary = (isTrue: Term, isFalse: Term): Symbolic =>
  choose([
    [isTrue, constant(true)],
    [isFalse, constant(false)],
    [t.not(t.or(isTrue, isFalse)), NULL],
  ]);

export const countOfCombinations = (values: readonly Symbolic[]): number =>
  values.reduce((count, { length }) => count * length, 1);

/** Each way to pick one case of each value. */
export function combinations(values: readonly Symbolic[]): { when: Term; forms: Form[] }[] {
  let found = [{ when: t.TRUE, forms: [] as Form[] }];
  for (const value of values) {
    found = found
      .flatMap(({ when, forms }) =>
        value.map((next) => ({ when: t.and(when, next.when), forms: [...forms, next.form] })),
      )
      .filter(({ when }) => when !== t.FALSE);
  }
  return found;
}

/** Each way to give the values as constants, unless there are more than `most`. */
export function enumerate(values: readonly Symbolic[], most: number): { when: Term; values: Value[] }[] | undefined {
  const listed: Symbolic[] = [];
  for (const value of values) {
    const options = value.map(({ when, form }) => [when, constantsOf(form, most)] as const);
    if (options.some(([, constants]) => !constants)) return undefined;
    listed.push(choose(options as (readonly [Term, Symbolic])[]));
    if (countOfCombinations(listed) > most) return undefined;
  }
  return combinations(listed).map(({ when, forms }) => ({
    when,
    values: forms.map((form) => (form as FormOf<"constant">).value),
  }));
}

const ABSENT = new Context(Context.from([]).shape, []);

function constantsOf(form: Form, most: number): Symbolic | undefined {
  const built = (parts: readonly Symbolic[], build: (values: Value[]) => Value): Symbolic | undefined =>
    enumerate(parts, most)?.map(({ when, values }) => ({ when, form: { kind: "constant", value: build(values) } }));
  if (form.kind === "constant") return only(form);
  if (form.kind === "context" && !form.rest) {
    const keys = [...form.entries.keys()];
    return built([...form.entries.values()], (values) => Context.from(keys.map((key, at) => [key, values[at]])));
  }
  if (form.kind === "list") {
    const items = form.items.map(({ when, value }) => either(when, value, constant(ABSENT)));
    return built(items, (values) => values.filter((value) => value !== ABSENT));
  }
  if (!("number" in form)) return form.kind === "string" ? form.constants : undefined;
  return (
    form.constants ??
    numbers.valuesOf(form.number, most)?.map((count) => ({
      when: t.equals(form.number.term, t.numeral(count)),
      form: { kind: "constant", value: valueAt(form.kind, count) },
    }))
  );
}
