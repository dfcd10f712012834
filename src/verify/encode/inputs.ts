// The values that an input, or an agent's answer, ranges over: those that its type allows, or else those that its use implies.
import { epochDayOf, SECONDS_A_DAY } from "../../feel/values/calendar.ts";
import { Range } from "../../feel/values/range.ts";
import { anyType, defineType, type FeelType, listType } from "../../feel/values/type.ts";
import { ANY_KIND, kindBit, kindBits, type Value } from "../../feel/values/value.ts";
import type { Usage } from "../../resolve/index.ts";
import type { Sort, Term } from "../smt/terms.ts";
import * as t from "../smt/terms.ts";
import { ASSUMED_DIGITS, type Encoding } from "./encoding.ts";
import type { Numeric } from "./numbers.ts";
import {
  booleanOf,
  choose,
  constant,
  either,
  type Form,
  listOf,
  type Measure,
  measures,
  NULL,
  only,
  opened,
  type Symbolic,
} from "./symbolic.ts";
import { meets } from "./types.ts";
import { UNKNOWN_DIGITS } from "./unknown.ts";

/** What one or two models say of a value that they are given. */
export interface Description {
  /** The first that says anything sets the allowed values. */
  readonly types: readonly FeelType[];
  readonly usages: readonly Usage[];
  readonly isNullable: boolean;
}

export type Path = readonly (string | number)[];

/** A number, date or duration within an input. */
export interface Leaf {
  readonly path: Path;
  readonly kind: Measure;
  readonly type: FeelType;
  readonly number: Numeric;
  /** The ends that its allowed values have. */
  readonly low: number | undefined;
  readonly high: number | undefined;
}

export interface Source {
  /** The term for a part of the value at a path. */
  termOf(path: Path, part: string, sort: Sort): Term;
  /** With this many items at most, a list is encoded item by item. Without, it is opaque. */
  readonly maxItems?: number;
  /** An answer's type is enforced and no more, so nothing is assumed of it. */
  readonly isAnswer?: boolean;
  /** Takes in all that a caller may send: null anywhere, absent fields, and for want of a type any plain kind. */
  readonly isWide?: boolean;
}

export interface Declared {
  readonly value: Symbolic;
  readonly leaves: readonly Leaf[];
  readonly assumptions: ReadonlySet<string>;
  readonly hasLists: boolean;
  /** Whether it leaves out times with an offset, or an absence that is neither just null nor just an error. */
  readonly isPartial?: boolean;
  /** Whether a part with no type is taken to be a number, although a date or a duration may be used in the same way. */
  readonly isGuessed?: boolean;
}

/** Up to this many allowed values are cases of their own. */
const MAX_CASES = 32;
/** A whole number with up to this many values is multiplied out value by value. */
const MAX_SPREAD = 128;
const MAX_DEPTH = 5;
const MAX_PARTS = 2000;
const DURATIONS = kindBits["days and time duration"] | kindBits["years and months duration"];
const TIMES = kindBits.time | kindBits["date and time"];

const isRead = (usages: readonly Usage[]): boolean => usages.some((usage) => usage.isRead);

const [FIRST_DAY, LAST_DAY] = [epochDayOf(1, 1, 1), epochDayOf(9999, 12, 31)];
const SPAN = LAST_DAY - FIRST_DAY;
const DURATION_ASSUMPTION = "Durations are shorter than 10,000 years, and in whole seconds.";
const temporals: Record<Exclude<Measure, "number">, [low: number, high: number, assumption: string]> = {
  date: [FIRST_DAY, LAST_DAY, "Dates lie in the years 1 to 9999."],
  time: [0, SECONDS_A_DAY - 1, "Times are in whole seconds, with no offset or zone."],
  "date and time": [
    FIRST_DAY * SECONDS_A_DAY,
    (LAST_DAY + 1) * SECONDS_A_DAY - 1,
    "Dates with times lie in the years 1 to 9999, and are in whole seconds, with no offset or zone.",
  ],
  "days and time duration": [-SPAN * SECONDS_A_DAY, SPAN * SECONDS_A_DAY, DURATION_ASSUMPTION],
  "years and months duration": [-119_999, 119_999, DURATION_ASSUMPTION],
};

export const nameOfPath = (path: Path): string =>
  path.map((step, at) => (typeof step === "number" ? `[${step + 1}]` : at > 0 ? `.${step}` : step)).join("");

const listedBy = ({ constraints }: FeelType): (readonly Value[])[] =>
  constraints.flatMap(({ values, negated }) => (values?.length && !negated ? [values] : []));

/** All the allowed values of one kind, where they are listed one by one. */
function pointsOf(type: FeelType, kind: number): Value[] | undefined {
  const listed = listedBy(type).find((values) => !values.some((value) => value instanceof Range));
  if (!listed || type.constraints.some(({ readsClock }) => readsClock)) return undefined;
  return [...new Set(listed)].filter(
    (value) => kindBit(value) === kind && type.constraints.every(({ allows }) => allows(value)),
  );
}

function endsOf(type: FeelType, kind: Measure): [low: number, high: number] {
  const countOf = (value: Value | undefined, otherwise: number): number => {
    const form = opened({ kind: "constant", value: value ?? null });
    return form.kind === kind && "number" in form ? form.number.low : otherwise;
  };
  let [low, high] = [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];
  for (const values of listedBy(type)) {
    let [least, most] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
    for (const test of values.filter((value) => value !== null)) {
      const [start, end] = !(test instanceof Range)
        ? [test, test]
        : test.operator === "!="
          ? []
          : [test.start, test.end];
      least = Math.min(least, countOf(start, Number.NEGATIVE_INFINITY));
      most = Math.max(most, countOf(end, Number.POSITIVE_INFINITY));
    }
    [low, high] = [Math.max(low, least), Math.min(high, most)];
  }
  return [low, high];
}

function kindsInWords(kinds: number, isWhole: boolean): string {
  return Object.entries(kindBits)
    .flatMap(([name, bit]) => (kinds & bit ? [`a ${isWhole && name === "number" ? "whole number" : name}`] : []))
    .join(" or ");
}

/** What it comes to where a value is not given: the same as null, an error at each read, or one here and one there. */
export function absenceOf(usages: readonly Usage[], optionals: readonly boolean[]): "null" | "error" | "mixed" {
  if (optionals.includes(true)) return optionals.includes(false) ? "mixed" : "null";
  if (!usages.some(({ isTestedForNull }) => isTestedForNull)) return "error";
  return usages.every(({ mayBeAbsent, isRead }) => mayBeAbsent || !isRead) ? "null" : "mixed";
}

class Declaration implements Declared {
  readonly value: Symbolic;
  readonly leaves: Leaf[] = [];
  readonly assumptions = new Set<string>();
  hasLists = false;
  isPartial = false;
  isGuessed = false;
  private readonly encoding: Encoding;
  private readonly source: Source;
  private parts = 0;

  constructor(encoding: Encoding, source: Source, name: string, description: Description) {
    this.encoding = encoding;
    this.source = source;
    this.value = this.valueAt([name], description);
  }

  private typeOf(path: Path, { types, usages }: Description): FeelType {
    const declared = types.find((type) => type.kinds !== ANY_KIND || !type.simple);
    if (declared && declared.kinds !== ANY_KIND) return declared;
    const columns = [...new Set(usages.flatMap(({ allowed }) => [...allowed]))];
    const texts = new Set(columns.map(({ constraints }) => String(constraints.map(({ text }) => text))));
    const type = declared ?? (texts.size === 1 && !this.source.isWide ? columns[0] : anyType);
    const bounds = listedBy(type)
      .flat()
      .map((test) => (test instanceof Range ? test.bound : test));
    let kinds = type.kinds === ANY_KIND ? bounds.reduce<number>((all, value) => all | kindBit(value), 0) : type.kinds;
    kinds &= ~kindBits.null;
    kinds ||= usages.find(({ likelyKinds }) => likelyKinds)?.likelyKinds ?? kindBits.number;
    // `abs` and its kin take a number or a duration, and `sum` a list or a number.
    if (kinds & kindBits.number) kinds &= ~DURATIONS;
    this.isGuessed ||= (kinds & kindBits.number) !== 0 && isRead(usages);
    if (this.source.isWide && !declared) kinds |= kindBits.boolean | kindBits.number | kindBits.string;
    const isWhole = type.isWhole || usages.some((usage) => usage.isWhole);
    const allowed = declared ? "" : type.constraints.map(({ text }) => ` within ${text}`).join("");
    if (isRead(usages))
      this.assumptions.add(
        `${nameOfPath(path)} has no type, and is taken to be ${kindsInWords(kinds, isWhole)}${allowed}.`,
      );
    return defineType(type.name, kinds, { ...type, isWhole });
  }

  private valueAt(path: Path, description: Description): Symbolic {
    const type = this.typeOf(path, description);
    this.isPartial ||= (type.kinds & TIMES) !== 0 && isRead(description.usages);
    const options: Symbolic[] = [];
    const offer = (kind: number, make: () => Symbolic | undefined): void => {
      const value = type.kinds & kind && pointsOf(type, kind)?.length !== 0 && make();
      if (value) options.push(value);
    };
    const isDeep = path.length > MAX_DEPTH || this.parts++ > MAX_PARTS;
    for (const kind of measures) offer(kindBits[kind], () => this.measure(path, kind, type));
    offer(kindBits.string, () =>
      this.scalar(type, { kind: "string", term: this.source.termOf(path, "string", "string") }),
    );
    offer(kindBits.boolean, () => {
      const points = pointsOf(type, kindBits.boolean);
      return points?.length === 1 ? constant(points[0]) : booleanOf(this.source.termOf(path, "boolean", "bool"));
    });
    if (type.kinds & kindBits.context)
      options.push(isDeep ? this.opaque(path, type, null) : this.context(path, type, description));
    if (type.kinds & kindBits.list)
      options.push(isDeep ? this.opaque(path, type, []) : this.list(path, type, description));
    if (type.kinds & (kindBits.range | kindBits.function)) options.push(this.opaque(path, type, null));
    if (description.isNullable || this.source.isWide || options.length === 0) options.push(NULL);
    return options.reduce((rest, value, at) => either(this.source.termOf(path, `is ${at}`, "bool"), value, rest));
  }

  private opaque(path: Path, type: FeelType, example: Value): Symbolic {
    return only({ kind: "opaque", id: this.source.termOf(path, "id", "real"), type, example });
  }

  /** Undefined where no value of the kind is allowed. */
  private scalar(
    type: FeelType,
    form: Form & ({ kind: "string" } | { kind: Measure }),
    facts: Term[] = [],
  ): Symbolic | undefined {
    const term = form.kind === "string" ? form.term : form.number.term;
    const allowed = type.constraints.map((constraint) => meets(this.encoding, form, constraint));
    if (allowed.includes(t.FALSE)) return undefined;
    term.facts = [...facts, ...allowed];
    const points = pointsOf(type, kindBits[form.kind])?.map((value) => ({
      value,
      open: opened({ kind: "constant", value }),
    }));
    if (!points?.every(({ open }) => open.kind === form.kind)) return only(form);
    const byTerm = new Map(
      points.map(({ value, open }) => ["number" in open ? open.number.term : t.text(value as string), value]),
    );
    const constants = choose(Array.from(byTerm, ([point, value]) => [t.equals(term, point), constant(value)]));
    return points.length <= MAX_CASES ? constants : only({ ...form, constants });
  }

  private measure(path: Path, kind: Measure, type: FeelType): Symbolic | undefined {
    const { isAnswer, termOf } = this.source;
    const points = pointsOf(type, kindBits[kind]);
    const isWhole = kind !== "number" || (type.isWhole && !isAnswer) || points?.every(Number.isInteger);
    const term = termOf(path, kind, isWhole ? "int" : "real");
    const [from, to] = endsOf(type, kind);
    const most = 10 ** ASSUMED_DIGITS.before - 1;
    const [least, greatest, assumption] = kind === "number" ? [-most, most] : temporals[kind];
    const [low, high] = [Number.isFinite(from) ? from : undefined, Number.isFinite(to) ? to : undefined];
    const isAssumed = kind === "number" && (!isWhole || low === undefined || high === undefined);
    const places = isWhole ? 0 : ASSUMED_DIGITS.after;
    const bounds = { low: low ?? Math.min(least, to), high: high ?? Math.max(greatest, from), places, isAssumed };
    const number = { term, ...(isAnswer && isAssumed ? UNKNOWN_DIGITS : bounds) };
    if (this.source.isWide && type.isWhole) this.assumptions.add("An input of the type integer is a whole number.");
    if (assumption) this.assumptions.add(assumption);
    if (isWhole && !isAssumed && bounds.high - bounds.low < MAX_SPREAD && Math.abs(bounds.low) < 1e12) {
      const first = Math.floor(bounds.low);
      term.values = Array.from({ length: Math.ceil(bounds.high) - first + 1 }, (_, at) => t.numeral(first + at));
      term.choices = term.values.length;
    }
    if (!points) this.leaves.push({ path, kind, type, number, low, high });
    const facts = assumption ? [t.within(term, [{ from: t.numeral(least), to: t.numeral(greatest) }])] : [];
    return this.scalar(type, { kind, number }, facts);
  }

  private context(path: Path, type: FeelType, { types, usages }: Description): Symbolic {
    const fields = [type, ...types].flatMap((each) => each.fields ?? []);
    const names = new Set([...fields.map(({ name }) => name), ...usages.flatMap((usage) => [...usage.fields.keys()])]);
    const absent = new Map<string, Term>();
    const entries = Array.from(names, (name): [string, Symbolic] => {
      const declared = fields.filter((field) => field.name === name);
      const used = usages.flatMap((usage) => usage.fields.get(name) ?? []);
      const isNullable = declared[0]?.optional === true || used.some(({ isTestedForNull }) => isTestedForNull);
      const value = this.valueAt([...path, name], {
        types: declared.map((field) => field.type),
        usages: used,
        isNullable,
      });
      if (!this.source.isWide) return [name, value];
      const absence = absenceOf(
        used,
        declared.map(({ optional }) => optional === true),
      );
      this.isPartial ||= absence === "mixed";
      if (absence !== "error") return [name, value];
      absent.set(name, this.source.termOf([...path, name], "is absent", "bool"));
      return [name, either(absent.get(name)!, NULL, value)];
    });
    return only({ kind: "context", entries: new Map(entries), absent, rest: this.source.termOf(path, "rest", "real") });
  }

  private list(path: Path, type: FeelType, { usages }: Description): Symbolic {
    const { maxItems, termOf } = this.source;
    this.hasLists = true;
    if (maxItems === undefined) return this.opaque(path, type.kinds === kindBits.list ? type : listType(anyType), []);
    // A path on a list reads the fields of its items.
    const used = usages.flatMap((usage) => [
      ...(usage.item ? [usage.item] : []),
      ...(usage.fields.size > 0 ? [usage] : []),
    ]);
    const item =
      type.item ?? (used.some(({ fields }) => fields.size > 0) ? defineType("context", kindBits.context) : anyType);
    const isNullable = used.some((usage) => !usages.includes(usage) && usage.isTestedForNull);
    let when = t.TRUE;
    return listOf(
      Array.from({ length: maxItems }, (_, at) => {
        when = t.and(when, termOf([...path, at], "is there", "bool"));
        return { when, value: this.valueAt([...path, at], { types: [item], usages: used, isNullable }) };
      }),
    );
  }
}

export const declare = (encoding: Encoding, source: Source, name: string, description: Description): Declared =>
  new Declaration(encoding, source, name, description);
