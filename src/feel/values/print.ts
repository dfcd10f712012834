// Values as text: FEEL literals, the result of `string()`, and short forms for messages.
import { checkDepth, checkStringLength, spend } from "../limits.ts";
import { Context } from "./context.ts";
import { FeelFunction } from "./function.ts";
import { formatNumber, isNumber } from "./number.ts";
import { Range } from "./range.ts";
import type { Temporal } from "./temporal.ts";
import { formatTemporal } from "./temporal-text.ts";
import { isList, kindOf, type Value } from "./value.ts";

const MAX_PLAIN_KEY = 1000;
const PLAIN_KEY = /^[\p{L}_][\p{L}\d_]*(?: [\p{L}\d_]+)*$/u;

function temporalLiteral(value: Temporal): string {
  const kind = kindOf(value);
  return `${kind.endsWith("duration") ? "duration" : kind}("${formatTemporal(value)}")`;
}

export function quote(text: string): string {
  // FEEL has JSON's escapes, but for these two.
  return JSON.stringify(text).replace(/\\./g, (each) =>
    each === "\\b" ? "\\u0008" : each === "\\f" ? "\\u000c" : each,
  );
}

/** Prints until `room` characters are passed, so that a message about a huge value stays cheap. */
function print(root: Value, temporal: (value: Temporal) => string, room: number): string {
  let text = "";
  const put = (piece: string): void => {
    text += piece;
    if (room < Number.POSITIVE_INFINITY) return;
    checkStringLength(text.length);
    spend(30 + piece.length);
  };
  const write = (value: Value, depth: number): void => {
    checkDepth(depth);
    if (typeof value === "string") put(quote(value.slice(0, room + 1)));
    else if (isNumber(value)) put(formatNumber(value));
    else if (value === null || typeof value === "boolean") put(String(value));
    else if (isList(value) || value instanceof Context) {
      const [items, keys] = isList(value) ? [value] : [value.values, value.shape.keys];
      put(keys ? "{" : "[");
      for (let index = 0; index < items.length && text.length <= room; index++) {
        if (index > 0) put(", ");
        const key = keys?.[index].slice(0, room + 1);
        if (key !== undefined) put(`${key.length <= MAX_PLAIN_KEY && PLAIN_KEY.test(key) ? key : quote(key)}: `);
        write(items[index], depth + 1);
      }
      put(keys ? "}" : "]");
    } else if (value instanceof Range && value.operator) {
      put(`${value.operator} `);
      write(value.bound, depth + 1);
    } else if (value instanceof Range) {
      put(value.startIncluded ? "[" : "(");
      write(value.start ?? null, depth + 1);
      put("..");
      write(value.end ?? null, depth + 1);
      put(value.endIncluded ? "]" : ")");
    } else if (value instanceof FeelFunction) {
      put(`function(${value.signatures[0].parameters.map(({ name }) => name).join(", ")})`);
    } else put(temporal(value));
  };
  write(root, 0);
  return text.length > room ? `${text.slice(0, room)}…` : text;
}

/** FEEL that gives the value, cut short after `room` characters. */
export function toLiteral(value: Value, room = Number.POSITIVE_INFINITY): string {
  return print(value, temporalLiteral, room);
}

/** What `string()` gives. */
export function toText(value: Value): string {
  if (typeof value === "string") return value;
  return typeof value === "number" ? formatNumber(value) : print(value, formatTemporal, Number.POSITIVE_INFINITY);
}

/** The kind and the start of a value, such as `the string "12"`. */
export function describe(value: Value): string {
  return value === null ? "null" : `the ${kindOf(value)} ${print(value, formatTemporal, 60)}`;
}
