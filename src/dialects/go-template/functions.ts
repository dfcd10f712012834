// The standard functions of Go's templates.
import { spend } from "../../feel/limits.ts";
import { compare } from "../../feel/values/compare.ts";
import { compareNumbers, isNumber } from "../../feel/values/number.ts";
import { bytesOf, type Datum, dissected, entryOf, isContext, isTrue, joined, keysOf, kindOf, show } from "./data.ts";
import { hex, isPrintable, printf } from "./printf.ts";
import { TemplateError } from "./tokens.ts";

export interface TemplateFunction {
  /** How many arguments it takes. */
  least: number;
  most?: number;
  /** The truth of an argument after which the rest are not evaluated. */
  stopsAt?: boolean;
  run(args: Datum[]): Datum;
}

function order(a: Datum, b: Datum): number {
  if (isNumber(a) && isNumber(b)) return compareNumbers(a, b);
  if (typeof a === "string" && typeof b === "string") return compare(a, b);
  throw new TemplateError(`cannot compare ${kindOf(a)} with ${kindOf(b)}`);
}

function same(a: Datum, b: Datum): boolean {
  if (a === null || a === undefined || b === null || b === undefined) return (a ?? null) === (b ?? null);
  return typeof a === "boolean" && typeof b === "boolean" ? a === b : order(a, b) === 0;
}

function itemsOf(value: Datum): Datum[] | Uint8Array {
  if (Array.isArray(value)) return value;
  if (typeof value !== "string") throw new TemplateError(`${kindOf(value)} has no items`);
  spend(value.length);
  return bytesOf(value);
}

function position(value: Datum, last: number): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= last) return value;
  throw new TemplateError(isNumber(value) ? "a position is out of range" : `${kindOf(value)} is no position`);
}

function index(holder: Datum, key: Datum): Datum {
  if (isContext(holder) && typeof key === "string") return entryOf(holder, key);
  if (isContext(holder)) throw new TemplateError(`${kindOf(key)} is no key of a context`);
  const items = itemsOf(holder);
  return items[position(key, items.length - 1)];
}

function slice([value, ...bounds]: Datum[]): Datum {
  const items = itemsOf(value);
  if (typeof value === "string" && bounds.length > 2) throw new TemplateError("text is cut at two positions at most");
  const [from = 0, to = items.length, room = to] = bounds.map((bound) => position(bound, items.length));
  if (from > to || to > room) throw new TemplateError("the positions are out of order");
  spend(to - from);
  const part = items.slice(from, to);
  return part instanceof Uint8Array ? new TextDecoder("utf-8", { ignoreBOM: true }).decode(part) : (part as Datum);
}

/** A space parts two operands where neither is text. */
function print(args: Datum[]): string {
  const isSpaced = (at: number): boolean => at > 0 && typeof args[at] !== "string" && typeof args[at - 1] !== "string";
  return joined(args.map((arg, at) => (isSpaced(at) ? " " : "") + show(arg)));
}

/** Go's `html` writes these exact entities, which differ from those of `escapeMarkup`. */
const entities: Record<string, string> = {
  "\0": "\uFFFD",
  '"': "&#34;",
  "'": "&#39;",
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
};

function escapeJs(character: string): string {
  if ("\\'\"".includes(character)) return `\\${character}`;
  const stays = character === "\x7f" || (isPrintable(character) && !"<>&=".includes(character));
  return stays ? character : `\\u${hex(character.codePointAt(0)!, 4).toUpperCase()}`;
}

function escapeQuery(run: string): string {
  return Array.from(bytesOf(run), (byte) => (byte === 32 ? "+" : `%${hex(byte, 2).toUpperCase()}`)).join("");
}

const comparing = (test: (sign: number) => boolean): TemplateFunction => ({
  least: 2,
  most: 2,
  run: ([a, b]) => test(order(a, b)),
});

const escaping = (pattern: RegExp, replace: (text: string) => string): TemplateFunction => ({
  least: 0,
  run: (args) => dissected(print(args)).replace(pattern, replace),
});

export const functions: ReadonlyMap<string, TemplateFunction> = new Map(
  Object.entries<TemplateFunction>({
    and: { least: 1, stopsAt: false, run: (args) => args.at(-1) },
    or: { least: 1, stopsAt: true, run: (args) => args.at(-1) },
    not: { least: 1, most: 1, run: ([value]) => !isTrue(value) },
    eq: { least: 2, run: ([value, ...others]) => others.some((other) => same(value, other)) },
    ne: { least: 2, most: 2, run: ([a, b]) => !same(a, b) },
    lt: comparing((sign) => sign < 0),
    le: comparing((sign) => sign <= 0),
    gt: comparing((sign) => sign > 0),
    ge: comparing((sign) => sign >= 0),
    len: { least: 1, most: 1, run: ([value]) => (isContext(value) ? keysOf(value) : itemsOf(value)).length },
    index: { least: 1, run: ([holder, ...keys]) => keys.reduce(index, holder) },
    slice: { least: 1, most: 4, run: slice },
    print: { least: 0, run: print },
    println: { least: 0, run: (args) => `${joined(args.map(show), " ")}\n` },
    printf: { least: 1, run: ([format, ...args]) => printf(format, args) },
    html: escaping(/[\0"'&<>]/g, (character) => entities[character]),
    js: escaping(/[^\w ]/gu, escapeJs),
    urlquery: escaping(/[^\w.~-]+/g, escapeQuery),
    call: {
      least: 1,
      run: ([callee]) => {
        throw new TemplateError(`${kindOf(callee)} is no function`);
      },
    },
  }),
);
