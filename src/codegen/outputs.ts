// Gives results to the caller as object literals, which V8 builds several times as fast as objects that grow key by key.

import { type Exactness, type HostValue, toHost } from "../feel/host/write.ts";
import { spend } from "../feel/limits.ts";
import type { Shape } from "../feel/values/context.ts";
import { kindBits, type Value } from "../feel/values/value.ts";
import { isWithin, type Known, NOTHING } from "./known.ts";
import type { Stream } from "./loops.ts";
import { nearestDouble } from "./numbers.ts";
import { named, type Operand } from "./operand.ts";
import { literal, Source, Unsupported, WRITING_STEPS } from "./source.ts";

const PLAIN_KINDS = kindBits.string | kindBits.boolean | kindBits.number;
/** A shape that only running reveals gets a function of its own once it has been written this often. */
const HOT_WRITES = 200;
const MAX_KEY_LENGTH = 2000;
/** What the code pays for giving the caller one item or entry: a short text, or a number that may become a Decimal. */
const ITEM_STEPS = 120;

/** A key that is written with no brackets would set the prototype, if it is `__proto__`. */
export const objectOf = (entries: readonly (readonly [string, string])[]): string =>
  `{ ${entries.map(([key, code]) => `${key === "__proto__" ? `[${literal(key)}]` : literal(key)}: ${code}`).join(", ")} }`;

/** An operand that only the caller reads. One who takes doubles does not need all the digits of a quotient. */
export function shortened(source: Source, operand: Operand): Operand {
  const { estimate, known } = operand;
  if (!estimate || estimate.unit !== undefined) return operand;
  const result = source.variable(`exact ? undefined : ${nearestDouble(source, estimate)}`);
  source.block(`if (${result} === undefined)`, () => source.line(`${result} = ${operand.code()};`));
  return named(result, known);
}

/** Code for a value as the caller gets it. It counts only if `left` is not below zero afterwards. */
export function hostValue(source: Source, operand: Operand, depth = 0): string {
  const { entries, items, known, host } = operand;
  function part(each: Operand, key = ""): string {
    source.steps += ITEM_STEPS + key.length;
    return hostValue(source, each, depth + 1);
  }
  spend(WRITING_STEPS);
  // The items of a list that was built for the caller have counted their depth from that list.
  source.depth = host ? source.depth + depth + 1 : Math.max(source.depth, depth);
  if (host) return host();
  if (entries) return objectOf(Array.from(entries, ([key, entry]) => [key, part(entry, key)]));
  if (items) return `[${items.map((item) => part(item))}]`;
  const code = shortened(source, operand).code();
  const general = (): string => source.call(written, code, "exact", "0");
  const isPlain = (each: Known): boolean =>
    isWithin(each, PLAIN_KINDS) && each.isDouble && (each.isShort || !(each.kinds & kindBits.string));
  // A text that the model does not spell out may be long, and is paid for.
  if (known.kinds & kindBits.string && isWithin(known, PLAIN_KINDS) && !known.isShort) return general();
  if (isWithin(known, PLAIN_KINDS & ~kindBits.number)) return code;
  if (isWithin(known, PLAIN_KINDS))
    return `(${known.isDouble ? "" : `typeof ${code} === "object" || `}exact === true ? ${source.ref(toHost)}(${code}, exact) : ${code})`;
  if (isWithin(known, kindBits.list) && known.item && isPlain(known.item)) {
    // Two outputs, or two turns of a loop, may hold one list. So only the first goes out with no copy.
    const isKept = !!known.isFresh && !source.hasGivenList && source.loops === 0;
    source.hasGivenList ||= isKept;
    const list = `exact === true ? ${source.ref(toHost)}(${code}, exact) : ${code}${isKept ? "" : ".slice()"}`;
    return `(${code} === null || (left -= ${ITEM_STEPS} * ${code}.length) < 0 ? null : ${list})`;
  }
  if (!isWithin(known, kindBits.context) || !known.record)
    return `(typeof ${code} === "number" && exact !== true ? ${code} : ${general()})`;
  const { keys, entries: parts } = known.record;
  return `(${code} === null ? null : ${objectOf(keys.map((key, at) => [key, part(named(`${code}.values[${at}]`, parts[at]), key)]))})`;
}

/** Builds a list in the form that the caller gets, and in no other. */
export function hostList(source: Source, list: Stream): Operand {
  const array = source.value("[]");
  let item = NOTHING;
  list.each((each) => {
    source.line(`${array}.push(${hostValue(source, each)});`);
    item = each.known;
  });
  function code(): never {
    throw new Unsupported();
  }
  const { loops } = source;
  let isGiven = false;
  /** No two places in a result may hold one array. */
  function host(): string {
    if (isGiven || source.loops !== loops) throw new Unsupported();
    isGiven = true;
    return array;
  }
  return { known: { kinds: kindBits.list, isDouble: true, item }, code, host };
}

const written = (value: Value, exact: Exactness, depth: number): HostValue => toHost(value, exact, depth, countWrite);

function countWrite(shape: Shape): void {
  if (++shape.writes !== HOT_WRITES || shape.keyLength + 20 * shape.keys.length > MAX_KEY_LENGTH) return;
  const source = new Source();
  const entry = (at: number): string =>
    `(typeof (value = values[${at}]) === "number" && exact !== true ? value : ${source.ref(written)}(value, exact, depth))`;
  source.line(`let value; return ${objectOf(shape.keys.map((key, at) => [key, entry(at)]))};`);
  shape.writer = source.compile("values, exact, depth");
}
