// Runs work on other threads. Heavy work waits in lanes, which take turns, and runs within limits of time and memory.
import { availableParallelism } from "node:os";
import type { MessagePort } from "node:worker_threads";
import type { Piscina } from "piscina";
import { parseSplitJson } from "../../feel/host/json.ts";
import { RulingError } from "../../index.ts";
import { asServiceError, ServiceError } from "../errors.ts";
import { HEAP_BYTES, pastLimit, type ThreadLimits } from "../settings.ts";
import { Lanes } from "./lanes.ts";
import type { TaskReply, Tasks } from "./service.worker.ts";

const THREADS = Math.min(Math.max(availableParallelism(), 4), 16);
const HEAP_MEGABYTES = Math.min(Math.floor(HEAP_BYTES / 2 ** 20), 2048);
const MAX_TIMER_MILLISECONDS = 2 ** 31 - 1;

const POOLS = {
  heavy: { minThreads: 0, maxThreads: THREADS, idleTimeout: 30_000 },
  resident: { minThreads: 1, maxThreads: 1, concurrentTasksPerWorker: 10_000 },
};

type Input<Name extends keyof Tasks> = Parameters<Tasks[Name]>[0];
type Output<Name extends keyof Tasks> = Promise<Awaited<ReturnType<Tasks[Name]>>>;

export class Workers {
  private readonly pools: Partial<Record<keyof typeof POOLS, Promise<Piscina>>> = {};
  private readonly lanes = new Lanes(THREADS);
  private readonly limits: ThreadLimits;
  private closed = false;

  constructor(limits: ThreadLimits) {
    this.limits = limits;
  }

  /** A lane is named by a model's id, or by a word that cannot be one. The time limit starts when the task has a thread. */
  async run<Name extends keyof Tasks>(
    lane: string,
    name: Name,
    input: Input<Name>,
    { ports, isGone }: { ports?: MessagePort[]; isGone?(): boolean } = {},
  ): Output<Name> {
    const leave = await this.lanes.enter(lane, isGone);
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), Math.min(1000 * this.limits.own.seconds, MAX_TIMER_MILLISECONDS));
    try {
      return await this.send("heavy", name, input, ports, late.signal);
    } catch (error) {
      if (late.signal.aborted) throw asServiceError(pastLimit("the work", "seconds", this.limits.own));
      if ((error as NodeJS.ErrnoException).code !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
      throw new ServiceError("LIMIT_EXCEEDED", `the work was stopped at the limit of ${HEAP_MEGABYTES} MB of memory`);
    } finally {
      clearTimeout(timer);
      leave();
    }
  }

  /** For brief work, on the one thread that stays and keeps what it has compiled. */
  runResident<Name extends keyof Tasks>(name: Name, input: Input<Name>, ports?: MessagePort[]): Output<Name> {
    return this.send("resident", name, input, ports);
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const pool of Object.values(this.pools)) await (await pool).destroy();
  }

  private async send(
    kind: keyof typeof POOLS,
    name: string,
    input: unknown,
    ports?: MessagePort[],
    signal?: AbortSignal,
  ) {
    const stopping = (): ServiceError => new ServiceError("BUSY", "the service is stopping; try again");
    if (this.closed) throw stopping();
    this.pools[kind] ??= this.start(kind);
    const reply: TaskReply = await (await this.pools[kind])
      .run({ name, input }, { signal, transferList: ports as never })
      .catch((error) => Promise.reject(this.closed ? stopping() : error));
    if ("json" in reply) return parseSplitJson(reply.json) as never;
    const { code, message, location, hint } = reply.refusal;
    throw new RulingError(code, message, location, hint);
  }

  private async start(kind: keyof typeof POOLS): Promise<Piscina> {
    const { Piscina } = await import("piscina");
    const pool = new Piscina({
      ...POOLS[kind],
      filename: new URL("./service.worker.js", import.meta.url).href,
      workerData: this.limits,
      execArgv: [],
      // An idle thread that blocks can neither collect its garbage nor finish a late import.
      atomics: "disabled",
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MEGABYTES },
    });
    // A thread that dies with no task harms no caller, and the pool starts another when it needs one.
    return pool.on("error", () => {});
  }
}
