// Camunda's built-in functions: its extensions, and its forms of the standard's.

import { type Builtin, builtin, extendLibrary, type Library } from "../../feel/builtins/builtin.ts";
import { fromEntries, put } from "../../feel/builtins/contexts.ts";
import { standardLibrary } from "../../feel/builtins/library.ts";
import { patternFunctions } from "../../feel/builtins/patterns.ts";
import { spend } from "../../feel/limits.ts";
import { daysInMonth } from "../../feel/values/calendar.ts";
import { equal } from "../../feel/values/compare.ts";
import { Context } from "../../feel/values/context.ts";
import { FatalFault, Fault, invalid } from "../../feel/values/fault.ts";
import { type FeelNumber, isInteger } from "../../feel/values/number.ts";
import { describe, toLiteral } from "../../feel/values/print.ts";
import { atInstant, FeelDate, FeelDateTime, FeelTime } from "../../feel/values/temporal.ts";
import { parseDateTime, parseTime, parseZone } from "../../feel/values/temporal-text.ts";
import type { List, Value } from "../../feel/values/value.ts";
import { juelOperators } from "../juel/operators.ts";
import { kept, renamed } from "../standard-functions.ts";
import { feelOperations } from "./feel.ts";
import { listFunctions } from "./list-functions.ts";
import { textFunctions } from "./text-functions.ts";

function assert(value: Value, condition: Value, cause?: string | null): Value | Fault {
  return condition === true
    ? value
    : new FatalFault("assertion-failed", cause ?? `the assertion on ${describe(value)} does not hold`);
}

function nullFunctions(): Builtin[] {
  return [
    builtin({
      name: "is defined",
      parameters: { value: "Any" },
      returns: "boolean",
      run: (value: Value) => value !== null,
    }),
    builtin({
      name: "get or else",
      parameters: { value: "Any", default: "Any" },
      returns: "Any",
      run: (value: Value, otherwise: Value) => value ?? otherwise,
    }),
    builtin({
      name: "assert",
      parameters: { value: "Any", condition: "Any", cause: "string | null?" },
      returns: "Any",
      run: assert,
    }),
    builtin({
      name: "fromAi",
      parameters: { value: "Any", description: "Any?", type: "Any?", schema: "Any?", options: "Any?" },
      returns: "Any",
      run: (value: Value) => value,
    }),
  ];
}

function follow(context: Context, keys: List): Value {
  spend(8 * keys.length);
  const step = (holder: Value, key: Value): Value =>
    holder instanceof Context && typeof key === "string" ? (holder.get(key) ?? null) : null;
  return keys.length === 0 ? null : keys.reduce(step, context);
}

function contextFunctions(): Builtin[] {
  const puts = [
    kept("context put")[0],
    builtin({
      name: "context put",
      parameters: { context: "context", keys: "list<string>", value: "Any" },
      returns: "context",
      run: (context: Context, keys: List, value: Value) => put(context, keys, value, true),
    }),
  ];
  const merges = kept("context merge").map((each): Builtin => ({ ...each, spread: "or list" }));
  return [
    ...kept("get value"),
    builtin({
      name: "get value",
      parameters: { context: "context", key: "string" },
      returns: "Any",
      run: kept("get value")[0].run,
    }),
    builtin({ name: "get value", parameters: { context: "context", keys: "list" }, returns: "Any", run: follow }),
    ...kept("get entries"),
    builtin({
      name: "get entries",
      parameters: { context: "context" },
      returns: "list<context>",
      run: kept("get entries")[0].run,
    }),
    builtin({
      name: "context",
      parameters: { entries: "list<context>" },
      returns: "context",
      run: (list: (Context | null)[]) => fromEntries(list, true),
    }),
    ...puts,
    ...renamed("put", puts),
    ...merges,
    ...renamed("put all", merges),
  ];
}

/** By the names of Java's rounding modes. */
const roundings = new Map(
  Object.entries({
    UP: "round up",
    DOWN: "round down",
    CEILING: "ceiling",
    FLOOR: "floor",
    HALF_UP: "round half up",
    HALF_DOWN: "round half down",
    HALF_EVEN: "decimal",
    UNNECESSARY: "decimal",
  }),
);

function roundBy(number: FeelNumber, scale: FeelNumber, spelt: string): Value | Fault {
  const mode = spelt.toUpperCase();
  if (!roundings.has(mode))
    return invalid(`${toLiteral(spelt, 60)} is no rounding mode`, `use one of ${[...roundings.keys()].join(", ")}`);
  const rounded = kept(roundings.get(mode)!)[0].run(number, scale);
  const isRefused = mode === "UNNECESSARY" && !(rounded instanceof Fault) && !equal(rounded, number);
  return isRefused ? invalid(`${toLiteral(number, 60)} has more than ${scale} decimal places`) : rounded;
}

/** A fraction is neither odd nor even. */
function parity(name: "odd" | "even"): Builtin {
  const [standard] = kept(name);
  return { ...standard, run: (number) => isInteger(number as FeelNumber) && standard.run(number) };
}

function numberFunctions(): Builtin[] {
  return [
    builtin({ name: "random number", parameters: {}, returns: "number", effect: "impure", run: Math.random }),
    ...kept("number"),
    builtin({
      name: "number",
      parameters: { from: "string", "grouping separator": "string" },
      returns: "number",
      run: kept("number")[0].run,
    }),
    builtin({
      name: "number",
      parameters: { from: "string", grouping: "string", decimal: "string?" },
      returns: "number",
      run: kept("number")[0].run,
    }),
    ...kept("decimal"),
    builtin({
      name: "decimal",
      parameters: { n: "number", scale: "number", mode: "string" },
      returns: "number",
      run: roundBy,
    }),
    parity("odd"),
    parity("even"),
    ...kept("abs"),
    builtin({ name: "abs", parameters: { number: "number" }, returns: "number", run: kept("abs")[0].run }),
  ];
}

/** The same instant in a zone. A local time is taken to be on that zone's clocks. */
function inZone({ date, time, offset }: FeelDateTime, name: string): Value | Fault {
  const zone = parseZone(name) ?? parseZone(`@${name}`);
  if (zone === undefined) return invalid(`${toLiteral(name, 60)} is not a time zone`);
  if (offset === null) return new FeelDateTime(date, new FeelTime(time.seconds, time.nanos, zone));
  return atInstant(date.epochDay, time.seconds - offset, time.nanos, zone);
}

/** Camunda lets a time leave out its seconds, and start with the "T" that it has after a date. */
function readShort(from: Value | undefined, kind: "time" | "date and time", standard: Builtin): Value | Fault {
  const value = standard.run(from);
  if (!(value instanceof Fault) || typeof from !== "string") return value;
  const parse = kind === "time" ? parseTime : parseDateTime;
  return parse(from.replace(/^T/, "").replace(/^((?:[\d-]+T)?\d\d:\d\d)(?!:)/, "$1:00")) ?? value;
}

function temporalFunctions(): Builtin[] {
  const [fromText, ...fromParts] = kept("date and time");
  /** Java writes a zone after its offset, as in `+01:00[Europe/Berlin]`, which is how such values come back from JSON. */
  function read(from: Value | undefined): Value | Fault {
    const [, head, bracketed, marked] =
      (typeof from === "string" && /^([\d:.TZ+-]{20,50})(?:\[(.+)\]|@(.+))$/.exec(from)) || [];
    const moment = head && parseDateTime(head);
    return moment ? inZone(moment, bracketed ?? marked) : readShort(from, "date and time", fromText);
  }
  const [timeFromText, ...otherTimes] = kept("time");
  return [
    { ...fromText, run: read },
    ...fromParts,
    { ...timeFromText, run: (from) => readShort(from, "time", timeFromText) },
    ...otherTimes,
    builtin({
      name: "date and time",
      parameters: { date: "date and time", timezone: "string" },
      returns: "date and time",
      run: inZone,
    }),
    builtin({
      name: "last day of month",
      parameters: { date: "date | date and time" },
      returns: "date",
      run: (value: FeelDate | FeelDateTime) => {
        const { year, month } = value instanceof FeelDate ? value : value.date;
        return new FeelDate(year, month, daysInMonth(year, month));
      },
    }),
  ];
}

let library: Library | undefined;

/** Made at its first use, so that other models do not pay for it. */
export function camundaLibrary(): Library {
  if (library) return library;
  const extended = extendLibrary(standardLibrary, [
    ...patternFunctions("java"),
    ...nullFunctions(),
    ...textFunctions(),
    ...contextFunctions(),
    ...listFunctions(),
    ...numberFunctions(),
    ...temporalFunctions(),
    ...feelOperations(),
    ...juelOperators(),
  ]);
  // Inheriting leaves each signature's parameters unread until it is called.
  const strictly = (each: Builtin): Builtin => Object.create(each, { strict: { value: true } });
  library = new Map([...extended].map(([name, signatures]) => [name, signatures.map(strictly)]));
  return library;
}
