// Groups equal values in linear time, for `distinct values` and its kin.
import { checkDepth, spend, spendOnString } from "../limits.ts";
import { SECONDS_A_DAY } from "./calendar.ts";
import { familyOf, millisOf } from "./compare.ts";
import { Context } from "./context.ts";
import { FeelFunction } from "./function.ts";
import { Decimal } from "./number.ts";
import { toLiteral } from "./print.ts";
import { Range } from "./range.ts";
import { FeelDateTime, FeelTime } from "./temporal.ts";
import { isList, type List, type Value } from "./value.ts";

export interface Group {
  value: Value;
  count: number;
}

/** Each distinct value with the number of items equal to it, in order of first appearance. */
export function groupEqual(list: List): Group[] {
  const plain = new Map<Value, Group>();
  const spelt = new Map<Value, Group>();
  const functions = new Map<FeelFunction, number>();
  const groups: Group[] = [];
  for (const item of list) {
    spend(typeof item === "string" ? 30 + (item.length >> 4) : 30);
    const value = item instanceof Decimal && item.equals(item.toNumber()) ? item.toNumber() : item;
    const seen = typeof value === "object" ? spelt : plain;
    const key = seen === spelt ? spelling(value, 0) : value;
    const group = seen.get(key);
    if (group) group.count++;
    else seen.set(key, groups[groups.push({ value, count: 1 }) - 1]);
  }
  return groups;

  /** Text that two values share just when they are equal. */
  function spelling(value: Value, depth: number): string {
    checkDepth(depth);
    const inner = (item: Value | undefined): string => spelling(item ?? null, depth + 1);
    let text: string;
    if (isList(value)) text = `[${value.map(inner)}]`;
    else if (value instanceof Context) text = `{${value.entries().map(inner).sort()}}`;
    else if (value instanceof Range) {
      text = `(${[value.operator, value.startIncluded, value.endIncluded, inner(value.start), inner(value.end)]})`;
    } else if (value instanceof FeelTime)
      text = `${familyOf(value)} ${value.seconds - (value.offset ?? 0)} ${millisOf(value)}`;
    else if (value instanceof FeelDateTime) {
      const seconds =
        BigInt(value.date.epochDay) * BigInt(SECONDS_A_DAY) + BigInt(value.time.seconds - (value.offset ?? 0));
      text = `${familyOf(value)} ${seconds} ${millisOf(value.time)}`;
    } else if (value instanceof FeelFunction) {
      if (!functions.has(value)) functions.set(value, functions.size);
      text = `function ${functions.get(value)}`;
    } else text = toLiteral(value);
    spendOnString(text.length);
    return text;
  }
}
