// Writes lists, contexts, the paths into them, and their checks against types.

import { compileOperation } from "../engine/index.ts";
import { Context, Shape } from "../feel/values/context.ts";
import { properties } from "../feel/values/properties.ts";
import { anyType, type FeelType, findMismatch } from "../feel/values/type.ts";
import { kindBits, TEMPORAL_KINDS } from "../feel/values/value.ts";
import { applyCheck, type Expr, type ExprOf, passingKinds, type TypeCheck } from "../resolve/index.ts";
import { Choice } from "./choice.ts";
import { type Generator, mayBeAbsent, write } from "./generator.ts";
import { isPlainKey } from "./inputs.ts";
import { ANYTHING, either, isWithin, type Known, NOTHING, NULL, ofType, WHOLE } from "./known.ts";
import { constantOperand, lazy, markerOf, named, notNull, type Operand } from "./operand.ts";
import { Absence, applied, EntrySite, entryOf, findLoosely, LEFT_OUT, LooseSite } from "./runtime.ts";
import { literal, SLOT_STEPS, type Source } from "./source.ts";

const SCALAR_KINDS = kindBits.list - 1;

/** Code for an array of the items. It is paid for here, since a loop makes it again where the closures share one. */
function arrayLiteral(source: Source, items: readonly Operand[]): string {
  source.steps += SLOT_STEPS * items.length;
  return `[${items.map((item) => item.code())}]`;
}

export function listOf(source: Source, items: readonly Operand[]): Operand {
  const known: Known = {
    kinds: kindBits.list,
    isDouble: true,
    isFresh: true,
    item: items.reduce((all, item) => either(all, item.known), NOTHING),
  };
  return lazy(source, known, () => source.value(arrayLiteral(source, items)), { items });
}

export function recordOf(source: Source, shape: Shape, items: readonly Operand[]): Operand {
  const known: Known = {
    kinds: kindBits.context,
    isDouble: true,
    record: { keys: shape.keys, entries: items.map((item) => item.known) },
  };
  const write = (): string =>
    source.value(`new ${source.ref(Context)}(${source.ref(shape)}, ${arrayLiteral(source, items)})`);
  return lazy(source, known, write, { entries: new Map(shape.keys.map((key, at) => [key, items[at]])) });
}

/** The entry of a context whose keys are known. */
function knownEntry(source: Source, holder: Operand, name: string): Operand | undefined {
  const { entries, known, constant } = holder;
  if (entries) return entries.get(name);
  const index = isWithin(known, kindBits.context) ? (known.record?.keys.indexOf(name) ?? -1) : -1;
  if (index < 0) return undefined;
  if (constant instanceof Context) return constantOperand(source, constant.values[index]);
  return named(source.value(`${notNull(source, holder)}.values[${index}]`), known.record!.entries[index]);
}

/** The path of anything but a list that is known as one. */
export function pathOf(
  generator: Generator,
  holder: Operand,
  expr: ExprOf<"path">,
  isTolerated = mayBeAbsent(generator, expr),
): Operand {
  const { source, inputs } = generator;
  const { name, location } = expr;
  const isProperty = properties.has(name) && isWithin(holder.known, TEMPORAL_KINDS);
  if (isProperty)
    return named(source.defined(source.call(properties.get(name)!, holder.code())), inferredProperty(name));
  const known = holder.view ? inputs.field(holder.view, name, isTolerated) : knownEntry(source, holder, name);
  if (known) return known;
  const base: Expr = { kind: "local", local: { name: "" }, location };
  const otherwise = compileOperation({ ...expr, base }, generator.holder, undefined, () => 0);
  const site = source.ref(new EntrySite(name, isTolerated ? new Absence(name, []) : undefined, otherwise));
  const code = holder.code();
  source.isMetered = true;
  return named(
    source.defined(`${code}?.shape === ${site}.shape ? ${code}.values[${site}.index] : ${site}.find(${code})`),
    ANYTHING,
  );
}

/** A context's entry, and null for anything else. */
export function loosePathOf({ source, inputs }: Generator, holder: Operand, name: string): Operand {
  const { view, entries, known } = holder;
  if (entries) return entries.get(name) ?? constantOperand(source, null);
  if (view && view.type === anyType && isPlainKey(name)) {
    const { raw } = view;
    const isObject = `typeof ${raw} === "object" && ${raw} !== null && !Array.isArray(${raw})`;
    return inputs.checked(source.shared(`${isObject} ? ${raw}[${literal(name)}] ?? null : null`), anyType);
  }
  const code = holder.code();
  if (known.record && isWithin(known, kindBits.context)) {
    const index = known.record.keys.indexOf(name);
    if (index < 0) return constantOperand(source, null);
    const entry = known.record.entries[index];
    return named(
      source.shared(`${code}?.values[${index}] ?? null`),
      known.kinds & kindBits.null ? either(entry, NULL) : entry,
    );
  }
  return source.once(`${code}.${name}`, () => {
    const site = source.ref(new LooseSite(name));
    return named(
      source.value(
        `${code}?.shape === ${site}.shape ? ${code}.values[${site}.index] : ${source.call(findLoosely, site, code)}`,
      ),
      ANYTHING,
    );
  });
}

const WHOLE_PROPERTIES = new Set([
  "year",
  "month",
  "day",
  "weekday",
  "hour",
  "minute",
  "years",
  "months",
  "days",
  "hours",
  "minutes",
]);

const inferredProperty = (name: string): Known => (WHOLE_PROPERTIES.has(name) ? WHOLE : ANYTHING);

/** A bare name in a filter. Where an item leaves out a field that its type has, the closures warn. */
export function writeItemField(generator: Generator, expr: ExprOf<"item field">, level = 0): Operand {
  const { source, inputs, locals } = generator;
  const { name, items, otherwise } = expr;
  if (level === items.length) {
    if (otherwise) return write(generator, otherwise);
    source.line("return;");
    return named("null", NOTHING);
  }
  const item = locals.get(items[level])!;
  const next = (): Operand => writeItemField(generator, expr, level + 1);
  if (isWithin(item.known, SCALAR_KINDS)) return next();
  if (item.view?.type.fields) {
    const entry = inputs.entry(item.view, name);
    if (entry && item.view.type.fields.some((field) => field.name === name))
      return inputs.field(item.view, name, false)!;
    if (entry && otherwise) {
      source.bailIf(`${entry.raw} !== undefined`);
      return next();
    }
  } else if (item.known.record && isWithin(item.known, kindBits.context))
    return knownEntry(source, item, name) ?? next();

  const entry = source.value(source.call(entryOf, item.code(), literal(name)));
  source.bailIf(`${entry} === ${source.ref(LEFT_OUT)}`);
  const choice = new Choice(source);
  source.block(`if (${entry} !== undefined)`, () => choice.set(named(entry, ANYTHING)));
  source.block("else", () => choice.set(next()));
  return choice.result();
}

/** Whether every value that the operand can have is of the type as it is. */
function conforms({ known, entries, view }: Pick<Operand, "known" | "entries" | "view">, type: FeelType): boolean {
  const { constraints, fields, item, signature } = type;
  if (known.type === type || (type.simple && isWithin(known, type.kinds))) return true;
  if (known.values && constraints.every(({ values }) => values) && !fields && !item)
    return known.values.every((value) => !findMismatch(value, type));
  if (constraints.length > 0 || signature || !isWithin(known, type.kinds)) return false;
  if (item)
    return view
      ? view.type.item === item
      : isWithin(known, kindBits.list) && !!known.item && conforms({ known: known.item }, item);
  if (view) return view.type.fields === fields;
  const { record } = known;
  return (
    !!record &&
    !!fields?.every(({ name, type: own }) => {
      const index = record.keys.indexOf(name);
      return index >= 0 && conforms(entries?.get(name) ?? { known: record.entries[index] }, own);
    })
  );
}

export function checked(source: Source, operand: Operand, check: TypeCheck, apply = applyCheck): Operand {
  const { type, conversion } = check;
  const plain = passingKinds(check);
  if (
    (operand.known.kinds & ~plain) === 0 ||
    (!conversion && !(operand.known.kinds & ~plain & kindBits.null) && conforms(operand, type))
  )
    return operand;
  if ((operand.known.kinds & ~plain) === kindBits.null) {
    source.bailIf(`${markerOf(operand)} === null`);
    return operand;
  }
  const code = operand.code();
  const general = source.call(applied, source.ref(apply), source.ref(check), code);
  const kind = (["string", "boolean", "number"] as const).find((each) => plain & kindBits[each]);
  const result = source.defined(kind ? `typeof ${code} === "${kind}" ? ${code} : ${general}` : general);
  if (conversion) return named(result, ANYTHING);
  // No conversion changes a scalar that is already of the type's kind.
  const isKept = isWithin(operand.known, type.kinds & SCALAR_KINDS);
  return named(result, { ...(isKept ? operand.known : ofType(type)), type });
}

export function writeContext(outer: Generator, expr: ExprOf<"context">): Operand {
  const locals = new Map(outer.locals);
  const generator = { ...outer, locals };
  const items = expr.entries.map((entry) => {
    const operand = write(generator, entry.value);
    locals.set(entry, operand);
    return operand;
  });
  return expr.result
    ? write(generator, expr.result)
    : recordOf(outer.source, new Shape(expr.entries.map(({ name }) => name)), items);
}
