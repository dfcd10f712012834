// FEEL values to plain JavaScript.
import { checkDepth, meter, spend, spendOnList } from "../limits.ts";
import { Context, type Shape } from "../values/context.ts";
import { FeelFunction } from "../values/function.ts";
import { Decimal, Decimal128, toDouble } from "../values/number.ts";
import { toLiteral } from "../values/print.ts";
import { Range } from "../values/range.ts";
import { formatTemporal } from "../values/temporal-text.ts";
import { isList, type Value } from "../values/value.ts";

export type HostValue = null | boolean | number | string | Decimal | HostValue[] | { [key: string]: HostValue };

/** True gives every number as a Decimal; "auto" only those that a double would change. */
export type Exactness = boolean | "auto" | undefined;

const DECIMAL_STEPS = 150;

type OnShape = (shape: Shape) => void;

/** It pays for the value as it would be printed, with its indentation. `onShape` hears of each shape with no writer. */
export function toHost(value: Value, exact?: Exactness, depth = 0, onShape?: OnShape): HostValue {
  if (typeof value === "object") return value === null ? null : objectToHost(value, exact, depth, onShape);
  if (typeof value !== "string") return exact === true && typeof value === "number" ? exactly(value) : value;
  // A list may hold one string a million times, which costs nothing until the caller prints it. What a short one
  // overdraws is noticed at the next list or context.
  if (value.length > 64) spend(value.length);
  else meter.steps -= value.length;
  return value;
}

function exactly(value: number): Decimal {
  spend(DECIMAL_STEPS);
  return new Decimal128(value);
}

function objectToHost(value: Value & object, exact: Exactness, depth: number, onShape?: OnShape): HostValue {
  checkDepth(depth);
  if (isList(value)) {
    meter.steps -= 32 + (16 + 2 * depth) * value.length;
    spendOnList(value.length);
    const list = new Array<HostValue>(value.length);
    for (let index = 0; index < value.length; index++) list[index] = toHost(value[index], exact, depth + 1, onShape);
    return list;
  }
  if (value instanceof Context) {
    const { keys, writer } = value.shape;
    spend(32 + (8 + 2 * depth) * keys.length + value.shape.keyLength);
    if (onShape && writer) return writer(value.values, exact, depth + 1) as HostValue;
    onShape?.(value.shape);
    const object: Record<string, HostValue> = {};
    for (let index = 0; index < keys.length; index++)
      setEntry(object, keys[index], toHost(value.values[index], exact, depth + 1, onShape));
    return object;
  }
  spend(100);
  if (value instanceof Decimal) {
    if (exact) return value;
    const double = toDouble(value);
    // No double is near a number past 1e308, and infinity would be a wrong answer.
    return Number.isFinite(double) ? double + 0 : value;
  }
  return value instanceof Range || value instanceof FeelFunction ? toLiteral(value) : formatTemporal(value);
}

/** Sets a property, even one named `__proto__`. */
export function setEntry<Entry>(object: Record<string, Entry>, key: string, value: Entry): void {
  if (key !== "__proto__") object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}
