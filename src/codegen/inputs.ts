// Reads and checks the caller's inputs. A structure is checked once and then read where it lies, with no copy.
import type { Target } from "../engine/index.ts";
import { findByKeys } from "../feel/host/inputs.ts";
import { Reader } from "../feel/host/read.ts";
import { checkStringLength } from "../feel/limits.ts";
import { Range } from "../feel/values/range.ts";
import { anyType, type Constraint, type FeelType } from "../feel/values/type.ts";
import { ANY_KIND, kindBits, TEMPORAL_KINDS, type Value } from "../feel/values/value.ts";
import { enforcedType, type GraphNode, isWholeInput } from "../resolve/index.ts";
import { type Known, ofType } from "./known.ts";
import { lazy, named, type Operand, type View } from "./operand.ts";
import { Absence, afterPlainData, KEY_STEPS, MAX_DEPTH, OBJECT_STEPS, read, TemporalSite } from "./runtime.ts";
import { literal, SLOT_STEPS, type Source } from "./source.ts";

const MAX_INLINE_TESTS = 12;
const scalars = new Map<number, string>([
  [kindBits.string, "string"],
  [kindBits.number, "number"],
  [kindBits.boolean, "boolean"],
]);

const isUntyped = ({ kinds, constraints }: FeelType): boolean => kinds === ANY_KIND && constraints.length === 0;
/** Every object has a `constructor`, so a field of such a name cannot simply be read. */
export const isPlainKey = (name: string): boolean => !(name in Object.prototype);

/** Code that is true for the usual scalars, which FEEL reads as they are. */
const isPlainScalar = (raw: string): string =>
  `typeof ${raw} === "string" || typeof ${raw} === "boolean" || (typeof ${raw} === "number" && ${raw} !== 0 && ${raw} - ${raw} === 0)`;

function isViewed(type: FeelType): boolean {
  if (type.constraints.length > 0) return false;
  return type.kinds === kindBits.list
    ? type.item !== undefined
    : type.kinds === kindBits.context && !!type.fields?.every(({ name }) => isPlainKey(name));
}

/** Code that says whether a scalar of the type's kind is among its allowed values. */
function allows(source: Source, value: string, kind: string, { values, negated, allows: general }: Constraint): string {
  const isPlain = (each: Value | undefined): boolean => each === undefined || typeof each === kind;
  const isInline = (test: Value): boolean =>
    test instanceof Range
      ? kind === "number" && test.operator !== "!=" && isPlain(test.start) && isPlain(test.end)
      : isPlain(test);
  if (!values?.length || negated || values.length > MAX_INLINE_TESTS || !values.every(isInline)) {
    const test = source.call(general, value);
    // The closures hold a text to the limit of length before they test it.
    return kind === "string" ? `(${source.call(checkStringLength, `${value}.length`)}, ${test})` : test;
  }
  const tests = values.map((test) => {
    if (!(test instanceof Range)) return `${value} === ${literal(test as string)}`;
    const { start, end, startIncluded, endIncluded } = test;
    const above = start === undefined ? [] : [`${value} ${startIncluded ? ">=" : ">"} ${literal(start as number)}`];
    return [
      ...above,
      ...(end === undefined ? [] : [`${value} ${endIncluded ? "<=" : "<"} ${literal(end as number)}`]),
    ].join(" && ");
  });
  return `(${tests.join(" || ")})`;
}

export class InputReader {
  readonly whole: GraphNode | undefined;
  private readonly source: Source;
  private readonly target: Target;
  /** The name of the function that checks each structure or list. */
  private readonly checks = new Map<unknown, string>();
  /** By type, then by the name of the field. */
  private readonly temporals = new Map<FeelType, Map<string | undefined, TemporalSite>>();

  /** `whole` is the input that stands for the caller's whole object, where something reads that. */
  constructor(source: Source, target: Target, whole: GraphNode | undefined) {
    this.whole = whole;
    this.source = source;
    this.target = target;
  }

  /**
   * An input with no type is viewed if it `isReadByPaths` alone, since
   * anything else would have it read twice.
   */
  input(node: GraphNode, mayBeAbsent: "never" | "unless misspelt" | "quietly", isReadByPaths: boolean): Operand {
    const { source, target } = this;
    const type = enforcedType(node);
    const raw = this.raw(node);
    const others = (): string[] =>
      target.nodes.flatMap((each) => (each.kind === "input" ? target.spellingsOf(each).flat() : []));
    if (mayBeAbsent === "never") source.bailIf(`${raw} === undefined`);
    if (mayBeAbsent === "unless misspelt")
      source.bailIf(
        `${raw} === undefined && ${source.once(`absence ${raw}`, () => source.ref(new Absence(node.name, others())))}.in(inputs) === undefined`,
      );
    return source.once(`input ${raw}`, () => {
      const given = mayBeAbsent === "never" ? raw : source.value(`${raw} ?? null`);
      source.steps += OBJECT_STEPS;
      if (!scalars.has(type.kinds) && !isViewed(type) && !(isUntyped(type) && isReadByPaths))
        return this.converted(given, type);
      source.bailIf(`!(${this.check(given, type, "0")})`);
      return this.checked(given, type);
    });
  }

  /** The caller's value as it is, or undefined. */
  raw(node: GraphNode): string {
    const { source } = this;
    if (isWholeInput(node)) return "inputs";
    return source.once(`raw ${node.slot}`, () => {
      const spellings = this.target.spellingsOf(node);
      const sought = `${source.ref(findByKeys)}(inputs, ${source.ref(spellings)})`;
      if (!isPlainKey(node.name)) return source.value(sought);
      const own = source.value(`inputs[${literal(node.name)}]`);
      return spellings.length === 1 ? own : source.value(`${own} !== undefined ? ${own} : ${sought}`);
    });
  }

  /** Code that reads a value by the engine's own reader. */
  private reading(raw: string, type: FeelType, field?: string): string {
    const { source, temporals } = this;
    if (type.kinds & ~TEMPORAL_KINDS) return source.call(read, source.ref(new Reader(type)), raw);
    if (!temporals.has(type)) temporals.set(type, new Map());
    const sites = temporals.get(type)!;
    if (!sites.has(field)) sites.set(field, new TemporalSite(type));
    source.isMetered = true;
    return `${source.ref(sites.get(field))}.read(${raw})`;
  }

  private converted(raw: string, type: FeelType, field?: string): Operand {
    const { source } = this;
    const general = source.keptBy(raw, this.reading(raw, type, field));
    return named(source.defined(isUntyped(type) ? `${isPlainScalar(raw)} ? ${raw} : ${general}` : general), {
      ...ofType(type),
      type,
    });
  }

  /** Code that says whether the closures would read the value with no fault and no change of its form. */
  private check(raw: string, type: FeelType, depth: string, field?: string): string {
    const { source } = this;
    const kind = scalars.get(type.kinds);
    if (kind) {
      const finite = kind === "number" ? [`${raw} - ${raw} === 0`, `(${raw} !== 0 || 1 / ${raw} > 0)`] : [];
      const tests = [
        `typeof ${raw} === "${kind}"`,
        ...finite,
        ...type.constraints.map((each) => allows(source, raw, kind, each)),
      ];
      return `${tests.join(" && ")} || ${raw} === null`;
    }
    const passes = (check: string): string => `(left = ${check}(${raw}, ${depth}, left)) >= 0`;
    if (isUntyped(type)) return `${isPlainScalar(raw)} || ${passes(source.ref(afterPlainData))}`;
    if (!isViewed(type)) return `${this.reading(raw, type, field)} !== undefined`;
    return `${raw} === null || ${passes(this.checkOf(type))}`;
  }

  /** The name of a function that gives the steps that are left, which are below zero where the check fails. */
  private checkOf(type: FeelType): string {
    const { source, checks } = this;
    const { item, fields = [] } = type;
    const key = item ?? fields;
    if (checks.has(key)) return checks.get(key)!;
    const name = source.name("f");
    checks.set(key, name);
    const refuse = (inner: FeelType, field?: string): string =>
      `if (!(${this.check("entry", inner, "depth + 1", field)})) return -1;`;
    const isDeclared =
      fields.length > MAX_INLINE_TESTS
        ? `${source.ref(new Set(fields.map((field) => field.name)))}.has(key)`
        : fields.map((field) => `key === ${literal(field.name)}`).join(" || ");
    const body = item
      ? [
          "if (!Array.isArray(raw)) return -1;",
          `if ((left -= ${OBJECT_STEPS} + ${KEY_STEPS} * raw.length) < 0) return -1;`,
          `for (let index = 0; index < raw.length; index++) { const entry = raw[index]; ${refuse(item)} }`,
        ]
      : [
          'if (typeof raw !== "object" || raw.constructor !== Object || Symbol.iterator in raw) return -1;',
          `left -= ${OBJECT_STEPS + KEY_STEPS * fields.length};`,
          "let entry;",
          ...fields.map(
            (field) => `if ((entry = raw[${literal(field.name)}]) !== undefined) ${refuse(field.type, field.name)}`,
          ),
          `for (const key in raw) if (!(${isDeclared || "false"})) {`,
          `if ((left -= ${KEY_STEPS}) < 0) return -1;`,
          `if ((entry = raw[key]) !== undefined) ${refuse(anyType)}`,
          "}",
        ];
    source.define(
      [
        `function ${name}(raw, depth, left) {`,
        `if (depth > ${MAX_DEPTH}) return -1;`,
        ...body,
        "return left;",
        "}",
      ].join("\n"),
    );
    return name;
  }

  /** A part of an input that has passed `check`. */
  checked(raw: string, type: FeelType, field?: string): Operand {
    const { source } = this;
    const known: Known = { ...ofType(type), isDouble: true, type };
    if (scalars.has(type.kinds)) return named(raw, known);
    if (!isUntyped(type) && !isViewed(type))
      return type.kinds & TEMPORAL_KINDS
        ? source.once(`read ${raw}`, () => this.converted(raw, type, field))
        : this.converted(raw, type);
    // A checked list of scalars is one of FEEL's already. It is copied, since the caller may change it afterwards.
    const isScalars = type.item !== undefined && scalars.has(type.item.kinds);
    const copy = `(${raw} && ((left -= ${SLOT_STEPS} * ${raw}.length) < 0 ? undefined : [...${raw}]))`;
    const value = (): string => (isScalars ? copy : this.reading(raw, type));
    const write = (): string => source.defined(`typeof ${raw} === "object" ? ${source.keptBy(raw, value())} : ${raw}`);
    return lazy(source, known, write, { view: { raw, type } });
  }

  /** The caller's own value under a key, or undefined. It gives nothing for a view that may be no plain object. */
  entry({ raw, type }: View, name: string): { raw: string; type: FeelType } | undefined {
    const { source } = this;
    if (!isPlainKey(name) || type.item) return undefined;
    source.bailIf(
      type.fields ? `${raw} === null` : `typeof ${raw} !== "object" || ${raw} === null || Array.isArray(${raw})`,
    );
    return {
      raw: source.shared(`${raw}[${literal(name)}]`),
      type: type.fields?.find((field) => field.name === name)?.type ?? anyType,
    };
  }

  field(view: View, name: string, isTolerated: boolean): Operand | undefined {
    const { source } = this;
    const entry = this.entry(view, name);
    if (!entry) return undefined;
    const { fields = [] } = view.type;
    if (!isTolerated && !fields.some((field) => field.name === name && field.optional)) {
      source.bailIf(`${entry.raw} === undefined`);
      return this.checked(entry.raw, entry.type, name);
    }
    const absence = source.ref(
      new Absence(
        name,
        fields.map((field) => field.name),
      ),
    );
    return this.checked(
      source.defined(`${entry.raw} !== undefined ? ${entry.raw} : ${absence}.in(${view.raw})`),
      entry.type,
    );
  }
}
