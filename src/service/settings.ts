// What an operator may set, and the defaults.
import type { Agent, DialectName, Limits } from "../index.ts";

export type LogLevel = "debug" | "info" | "warn" | "error" | "silent";

export interface ServiceLimits {
  /** Bytes in a request's body. */
  body: number;
  /** Bytes in a body that holds a model, a batch or a chart. */
  largeBody: number;
  /** Levels of nesting in a JSON body. */
  nesting: number;
  /** Requests a second for one key, on one replica. */
  rate: number;
  /** Seconds for one piece of work on a worker thread: a check, a diff, a chart, or a part of a backtest. */
  seconds: number;
  /** Questions for an agent in one evaluation. */
  questions: number;
}

export const defaultServiceLimits: Readonly<ServiceLimits> = {
  body: 4 * 2 ** 20,
  largeBody: 32 * 2 ** 20,
  nesting: 200,
  rate: 50_000,
  seconds: 60,
  questions: 1000,
};

export interface ServiceOptions {
  /** The path of a SQLite file, `:memory:`, or a `postgres://` URL. The default is `ruling.db`. */
  database?: string;
  /** The secret of a key with every permission. It is never stored. */
  adminKey?: string;
  /** Answers agent decisions. With none, each fails by its policy. */
  agent?: Agent;
  /** The most calls to the agent at a time, in one evaluation or one part of a batch. */
  concurrency?: number;
  /** Inputs, or their fields such as `Customer.email`, to keep out of the log and out of traces. */
  redact?: readonly string[];
  /** Evaluations, commands and events are deleted after this many days. By default nothing is. */
  retainDays?: number;
  /** If true, a version goes live only by another key than the one that deployed it. */
  secondApprover?: boolean;
  /** For models that are deployed from now on, whatever their own markers say. */
  dialect?: DialectName;
  /** The service's limits, and the engine's for each evaluation. */
  limits?: Partial<ServiceLimits & Limits>;
}

export interface Logger {
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}
