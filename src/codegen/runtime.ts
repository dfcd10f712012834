// What generated code calls, beside the engine's own functions. Each gives undefined to hand the call to the closures.

import { type Diagnostic, misspellingOf } from "../diagnostics/index.ts";
import type { Doubles, Operation } from "../engine/index.ts";
import { isPlainObject } from "../feel/host/iterables.ts";
import { fromHost, Reader } from "../feel/host/read.ts";
import { Context, type Shape } from "../feel/values/context.ts";
import { Fault } from "../feel/values/fault.ts";
import { Decimal, type FeelNumber, roughly } from "../feel/values/number.ts";
import { parseDate } from "../feel/values/temporal-text.ts";
import type { FeelType } from "../feel/values/type.ts";
import { kindBits, type Value } from "../feel/values/value.ts";

/** Every fault brings a diagnostic. */
export const settled = (result: Value | Fault): Value | undefined =>
  typeof result === "object" && result instanceof Fault ? undefined : result;

export function applied(
  operation: (a: never, b: never) => Value | Fault,
  a: Value | undefined,
  b: Value | undefined,
): Value | undefined {
  return a === undefined || b === undefined ? undefined : settled(operation(a as never, b as never));
}

/** Runs a part of the model by its closures. */
export function delegated(operation: Operation, args: Value[]): Value | undefined {
  const diagnostics: Diagnostic[] = [];
  const value = operation(args, diagnostics);
  return diagnostics.length === 0 ? value : undefined;
}

export const read = (reader: Reader, raw: unknown): Value | undefined => settled(fromHost(raw, "", reader));

/** Reads the values of one temporal field. Checking a structure parses each, so the last is kept for the read that follows. */
export class TemporalSite {
  private text: string | undefined = undefined;
  private value: Value | undefined = undefined;
  private readonly reader: Reader;
  private readonly isDate: boolean;

  constructor(type: FeelType) {
    this.reader = new Reader(type);
    this.isDate = type.kinds === kindBits.date && type.constraints.length === 0;
  }

  read(raw: unknown): Value | undefined {
    if (typeof raw !== "string" || !this.isDate) return read(this.reader, raw);
    if (raw !== this.text) this.value = parseDate(raw);
    this.text = raw;
    return this.value;
  }
}

export const isNearDouble = (value: FeelNumber | undefined): boolean =>
  value !== undefined && Number.isFinite(roughly(value));

/** For a Decimal, a double that lies between the same two bounds. For any other value, NaN. */
export function nearby(bounds: Doubles, value: Value): number | undefined {
  if (!(value instanceof Decimal)) return Number.NaN;
  const rough = roughly(value);
  return bounds.isClear(rough, 1e-13 * Math.abs(rough)) ? rough : undefined;
}

/** What reading an object costs the closures at most, and each of its keys. */
export const OBJECT_STEPS = 150;
export const KEY_STEPS = 60;
export const MAX_DEPTH = 32;

/** The steps that are left after reading a value. They are below zero unless it is plain JSON, which FEEL reads as it is. */
export function afterPlainData(raw: unknown, depth: number, steps: number): number {
  if (typeof raw === "number") return raw - raw === 0 && (raw !== 0 || 1 / raw > 0) ? steps : -1;
  if (typeof raw !== "object" || raw === null)
    return raw === null || typeof raw === "string" || typeof raw === "boolean" ? steps : -1;
  if (depth > MAX_DEPTH) return -1;
  let left = steps - OBJECT_STEPS;
  if (Array.isArray(raw)) {
    left -= KEY_STEPS * raw.length;
    for (let index = 0; index < raw.length && left >= 0; index++) left = afterPlainData(raw[index], depth + 1, left);
    return left;
  }
  if (!isPlainObject(raw)) return -1;
  for (const key in raw) {
    const entry = (raw as Record<string, unknown>)[key];
    left -= KEY_STEPS;
    if (entry !== undefined) left = afterPlainData(entry, depth + 1, left);
    if (left < 0) break;
  }
  return left;
}

const MAX_CLEARED_KEYS = 1000;

/** A name that may be absent, unless one of the keys beside it seems to be a misspelling of it. */
export class Absence {
  private readonly name: string;
  /** The keys that are known to be no misspelling. */
  private readonly cleared: Set<string>;

  constructor(name: string, others: Iterable<string>) {
    this.name = name;
    this.cleared = new Set(others);
  }

  private clears(key: string): boolean {
    if (this.cleared.has(key)) return true;
    if (this.cleared.size >= MAX_CLEARED_KEYS || misspellingOf(this.name, [key]) !== undefined) return false;
    this.cleared.add(key);
    return true;
  }

  in(raw: object): null | undefined {
    for (const key in raw) if (!this.clears(key)) return undefined;
    return null;
  }

  inShape({ undeclared }: Shape): null | undefined {
    return undeclared.every((key) => this.clears(key)) ? null : undefined;
  }
}

/** One place that reads an entry. The code compares the shape itself, and calls `find` for another. */
export class EntrySite {
  shape: Shape | null = null;
  index = 0;
  private readonly name: string;
  private readonly absence: Absence | undefined;
  private readonly otherwise: Operation;

  /** `otherwise` reads the path of anything that is no context. */
  constructor(name: string, absence: Absence | undefined, otherwise: Operation) {
    this.name = name;
    this.absence = absence;
    this.otherwise = otherwise;
  }

  find(holder: Value): Value | undefined {
    if (!(holder instanceof Context)) return delegated(this.otherwise, [holder]);
    const { shape, values } = holder;
    const index = shape.indexOf(this.name);
    if (index < 0 || index >= shape.given) return this.absence?.inShape(shape);
    this.shape = shape;
    this.index = index;
    return values[index];
  }
}

/** As `EntrySite`, where anything but a context's entry is null. */
export class LooseSite {
  shape: Shape | null = null;
  index = 0;
  readonly name: string;

  constructor(name: string) {
    this.name = name;
  }
}

export function findLoosely(site: LooseSite, holder: Value): Value {
  const index = holder instanceof Context ? holder.shape.indexOf(site.name) : -1;
  if (index < 0) return null;
  site.shape = (holder as Context).shape;
  site.index = index;
  return (holder as Context).values[index];
}

/** The entry of a filter's item; undefined where it has none, and `LEFT_OUT` where its input's type has one. */
export function entryOf(item: Value, name: string): Value | undefined | typeof LEFT_OUT {
  const index = item instanceof Context ? item.shape.indexOf(name) : -1;
  if (index < 0) return undefined;
  return index < (item as Context).shape.given ? (item as Context).values[index] : LEFT_OUT;
}

export const LEFT_OUT = Symbol();
