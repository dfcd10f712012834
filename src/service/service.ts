// One replica's state: its database, what it has cached from it, and the watch that keeps the two in step.
import { EventEmitter } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { type Limits, RulingError } from "../index.ts";
import { type Database, readCounters } from "../store/database.ts";
import { openDatabase } from "../store/open.ts";
import { openQueue, type Queue } from "../store/queue.ts";
import type { Counter, Db } from "../store/tables.ts";
import { Writer } from "../store/writer.ts";
import { Keyring } from "./access/keyring.ts";
import { asServiceError, type ServiceError } from "./errors.ts";
import { Jobs } from "./jobs/runner.ts";
import { sweep } from "./log/retention.ts";
import { Metrics } from "./metrics.ts";
import { Registry } from "./models/registry.ts";
import type { Operation } from "./operations/operation.ts";
import { type Logger, type ServiceLimits, type ServiceOptions, splitLimits } from "./settings.ts";
import { shared } from "./single-flight.ts";
import { Evaluator } from "./threads/evaluator.ts";
import { Workers } from "./threads/workers.ts";

/** Polling needs no connection of its own, passes through any pooler, and misses nothing during an outage. */
const POLL_MILLISECONDS = 200;
const SWEEP_MILLISECONDS = 10 * 60_000;
const PARTS_GRACE_MILLISECONDS = 5000;
const WATCHED = ["models", "keys", "events"] as const;

export class Service {
  readonly options: ServiceOptions;
  readonly limits: ServiceLimits;
  readonly engineLimits: Limits;
  readonly log: Logger;
  readonly database: Database;
  readonly writer: Writer;
  readonly keys: Keyring;
  readonly models: Registry;
  readonly workers: Workers;
  readonly evaluator: Evaluator;
  readonly jobs: Jobs;
  readonly metrics = new Metrics();
  /** A counter's name tells that it changed, and "tick" follows each look at the database. */
  readonly signals = new EventEmitter<Record<Counter | "tick", []>>().setMaxListeners(0);
  /** Why the database cannot be used just now. */
  outage: ServiceError | undefined;
  /** False during an outage that stops reads too, when the cached keys and models may be out of date. */
  isCurrent = false;
  /** Catches up with the database. It never fails: a fault shows as `outage`. */
  readonly sync = shared(() => this.look());
  private readonly queue: Queue;
  private readonly stopping = new AbortController();
  private counters: Partial<Record<Counter, number>> = {};
  /** Why writes fail, while reads may work. */
  private unwritable: ServiceError | undefined;
  private loops: Promise<void>[] = [];

  /** It takes its share of the jobs of `operations`; with none, it leaves all jobs to others. */
  static async open(options: ServiceOptions, operations: readonly Operation[], log: Logger): Promise<Service> {
    splitLimits(options.limits);
    if (options.retainDays !== undefined && !(options.retainDays > 0))
      throw new RulingError("usage", "the days to keep the log must be a number above zero");
    const database = await openDatabase(options.database ?? "ruling.db");
    let service: Service | undefined;
    try {
      const queue = await openQueue(database, (error) => service?.report(error));
      service = new Service(options, database, queue, operations, log);
    } catch (error) {
      await database.close();
      throw new RulingError("database-unavailable", `the job queue cannot be opened: ${(error as Error).message}`);
    }
    await service.sync();
    service.loops = [
      service.every(POLL_MILLISECONDS, () => service.poll()),
      service.every(POLL_MILLISECONDS, () => service.tend()),
      service.every(SWEEP_MILLISECONDS, () => sweep(database, options, service.stopping.signal)),
    ];
    return service;
  }

  private constructor(
    options: ServiceOptions,
    database: Database,
    queue: Queue,
    operations: readonly Operation[],
    log: Logger,
  ) {
    const { own, engine } = splitLimits(options.limits);
    this.options = options;
    this.limits = own;
    this.engineLimits = engine;
    this.log = log;
    this.database = database;
    this.queue = queue;
    this.writer = new Writer(database, (seconds) => this.metrics.commits.observe(seconds));
    this.keys = new Keyring(database, options.adminKey);
    this.models = new Registry(database);
    this.workers = new Workers({ engine, own });
    this.evaluator = new Evaluator(this);
    this.jobs = new Jobs(this, queue, operations);
  }

  get isClosed(): boolean {
    return this.stopping.signal.aborted;
  }

  /** Runs a transaction. When it resolves, this replica's caches show what it changed. */
  async transact<Result>(work: (transaction: Db) => Promise<Result>): Promise<Result> {
    const result = await this.database.writer.transaction().execute(work);
    await this.sync();
    return result;
  }

  /** The error as a caller sees it. A fault of the service's own is logged; an outage is logged once, by the watch. */
  report(cause: unknown): ServiceError {
    const error = asServiceError(cause);
    if (error.code === "INTERNAL_ERROR" && !this.isClosed)
      this.log.error({ stack: (error.cause as Error | undefined)?.stack }, "an internal error");
    return error;
  }

  async close(): Promise<void> {
    const parts = this.jobs.stop();
    await Promise.race([parts, delay(PARTS_GRACE_MILLISECONDS, undefined, { ref: false })]);
    this.stopping.abort();
    this.signals.emit("tick");
    await this.workers.close();
    await Promise.all([...this.loops, this.writer.drain()]);
    await Promise.race([parts, delay(500, undefined, { ref: false })]);
    await this.queue.close();
    await this.database.close();
  }

  private async every(milliseconds: number, work: () => Promise<void>): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      await work().catch((error) => this.report(error));
      await delay(milliseconds, undefined, { signal }).catch(() => {});
    }
  }

  private async poll(): Promise<void> {
    await this.sync();
    if (!this.outage) this.jobs.pull();
  }

  /** Apart from the look, which must not wait for a write that hangs. */
  private async tend(): Promise<void> {
    this.unwritable = await this.writer.tend().then(() => undefined, asServiceError);
    if (this.unwritable && !this.outage) await this.sync();
  }

  private async look(): Promise<void> {
    let outage = this.unwritable;
    let isCurrent = false;
    try {
      const counters = await readCounters(this.database.reader);
      // A backup or a standby may have taken the database's place, and lack what this replica has seen.
      if (!this.isCurrent || WATCHED.some((name) => counters[name] < this.counters[name]!)) {
        this.models.forget();
        this.keys.forget();
        this.counters = {};
      }
      const changed = WATCHED.filter((name) => counters[name] !== this.counters[name]);
      if (changed.includes("models")) await this.models.refresh();
      if (changed.includes("keys")) await this.keys.refresh();
      this.counters = counters;
      isCurrent = true;
      for (const name of changed) this.signals.emit(name);
    } catch (error) {
      outage = asServiceError(error);
    }
    if (outage && !this.outage)
      this.log.error({ cause: (outage.cause as Error).message }, "the database is unavailable");
    if (!outage && this.outage) this.log.info({}, "the database is available again");
    this.outage = outage;
    this.isCurrent = isCurrent;
    this.metrics.databaseUp.set(outage ? 0 : 1);
    this.signals.emit("tick");
  }
}
