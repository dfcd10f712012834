// What one evaluation takes from the outside world: the time, and the results of impure calls.

import { RulingError } from "../diagnostics/index.ts";
import { type Limits, metered } from "./limits.ts";
import type { Fault } from "./values/fault.ts";
import { type FeelDateTime, fromJsDate, type Zone } from "./values/temporal.ts";
import type { Value } from "./values/value.ts";
import { isZone } from "./values/zones.ts";

export type Clock = () => Date;

export interface TimeOptions {
  /** Read once, by the first `now()` or `today()`. */
  clock?: Clock;
  /** The zone, such as "Europe/Berlin", in which `now()`, `today()` and a `Date` are read. It is UTC by default. */
  timeZone?: string;
}

const UTC: TimeOptions = {};

/** Throws a `RulingError` where there is no such zone. */
export function zoneNamed(name: string): Zone {
  if (name === "UTC") return 0;
  if (typeof name === "string" && isZone(name)) return name;
  throw new RulingError(
    "usage",
    `there is no time zone ${JSON.stringify(name)}`,
    {},
    'use an IANA name, such as "Europe/Berlin"',
  );
}

/** The results of one impure call, in the order in which it was made. */
export interface Recording {
  results: (Value | Fault)[];
  /** How many of them this pass has used. */
  used: number;
}

export class Effects {
  /** Impure calls by place and arguments, where they must give the same results in a later pass or a replay. */
  declare readonly journal: Map<string, Recording> | undefined;
  declare readonly zone: Zone;
  /** How many impure calls were made. A value whose computation made one may not be kept. */
  declare calls: number;
  declare private readonly clock: Clock | undefined;
  declare private reading: Date | undefined;

  constructor({ clock, timeZone }: TimeOptions = UTC, journal?: Map<string, Recording>) {
    this.journal = journal;
    this.zone = timeZone === undefined ? 0 : zoneNamed(timeZone);
    this.calls = 0;
    this.clock = clock;
    this.reading = undefined;
  }

  /** The evaluation's time. The clock is read once. */
  get date(): Date {
    this.reading ??= this.clock ? this.clock() : new Date();
    if (!(this.reading instanceof Date) || Number.isNaN(this.reading.getTime()))
      throw new RulingError("usage", "the clock must return a Date");
    return this.reading;
  }

  get now(): FeelDateTime {
    return fromJsDate(this.date, this.zone);
  }
}

/** Undefined for the system's clock in UTC. Most evaluations never ask for those, so they are made on demand. */
export const chosenEffects = (options: TimeOptions | undefined): Effects | undefined =>
  options?.clock === undefined && options?.timeZone === undefined ? undefined : new Effects(options);

/** Null within an evaluation whose effects have not been made yet. */
let running: Effects | null | undefined;

/** Those of the evaluation that is running. Types and built-ins need them, and are given nothing but values. */
export function currentEffects(): Effects {
  if (running === null) running = new Effects();
  return running ?? new Effects();
}

/** Does a part of an evaluation under a fresh budget. A getter or a host function may start another within it. */
export function evaluating<Args extends unknown[], Result>(
  limits: Limits,
  effects: Effects | undefined,
  work: (...args: Args) => Result,
  ...args: Args
): Result {
  const outer = running;
  running = effects ?? null;
  try {
    return metered(limits, work, ...args);
  } finally {
    running = outer;
  }
}
