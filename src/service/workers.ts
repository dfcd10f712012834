// Runs heavy work on other threads, within a time limit. Work waits in lanes, and no lane can take every thread.
import { availableParallelism } from "node:os";
import type { MessagePort } from "node:worker_threads";
import type { Piscina } from "piscina";
import { type Limits, parseJson, RulingError } from "../index.ts";
import { ServiceError } from "./errors.ts";
import type { TaskReply, Tasks } from "./service.worker.ts";

const THREADS = Math.min(Math.max(availableParallelism(), 4), 16);
const HEAP_MEGABYTES = 2048;
const LONGEST_LANE = 200;

interface Lane {
  running: number;
  waiting: (() => void)[];
}

export class Workers {
  private pool: Promise<Piscina> | undefined;
  private readonly lanes = new Map<string, Lane>();
  private readonly limits: Limits;
  private readonly seconds: number;
  private closed = false;

  constructor(limits: Limits, seconds: number) {
    this.limits = limits;
    this.seconds = seconds;
  }

  /** A lane is a model's id, or a word that cannot be one. */
  async run<Name extends keyof Tasks>(
    lane: string,
    name: Name,
    input: Parameters<Tasks[Name]>[0],
    transferList?: MessagePort[],
  ): Promise<Awaited<ReturnType<Tasks[Name]>>> {
    const leave = await this.enter(lane);
    const signal = AbortSignal.timeout(this.seconds * 1000);
    try {
      const pool = await this.start();
      const reply: TaskReply = await pool.run({ name, input }, { signal, transferList: transferList as never });
      if ("json" in reply) return parseJson(reply.json) as never;
      const { code, message, location, hint } = reply.refusal;
      throw new RulingError(code, message, location, hint);
    } catch (error) {
      if (this.closed) throw new ServiceError("BUSY", "the service is stopping; try again");
      if (signal.aborted) throw pastTime(this.seconds);
      if ((error as NodeJS.ErrnoException).code !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
      throw new ServiceError("LIMIT_EXCEEDED", `the work was stopped at the limit of ${HEAP_MEGABYTES} MB of memory`);
    } finally {
      leave();
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    await (await this.pool)?.destroy();
  }

  private start(): Promise<Piscina> {
    if (this.closed) throw new Error("the workers are closed");
    this.pool ??= import("piscina").then(({ Piscina }) =>
      new Piscina({
        filename: new URL("./service.worker.js", import.meta.url).href,
        workerData: this.limits,
        execArgv: [],
        minThreads: 0,
        maxThreads: THREADS,
        idleTimeout: 30_000,
        // An idle thread that blocks can neither collect its garbage nor finish a late import.
        atomics: "disabled",
        resourceLimits: { maxOldGenerationSizeMb: HEAP_MEGABYTES },
        // A thread that dies with no task harms no caller, and the pool starts another when it needs one.
      }).on("error", () => {}),
    );
    return this.pool;
  }

  private async enter(name: string): Promise<() => void> {
    const lane = this.lanes.get(name) ?? { running: 0, waiting: [] };
    this.lanes.set(name, lane);
    if (lane.waiting.length >= LONGEST_LANE)
      throw new ServiceError("BUSY", `${LONGEST_LANE} heavy calls for ${name} are waiting already; try again shortly`);
    if (lane.running < THREADS >> 1) lane.running++;
    else await new Promise<void>((resolve) => lane.waiting.push(resolve));
    return () => {
      const next = lane.waiting.shift();
      if (next) next();
      else if (--lane.running === 0) this.lanes.delete(name);
    };
  }
}

export function pastTime(seconds: number): ServiceError {
  const message = `the work was stopped at the limit of ${seconds} seconds; the operator may raise --limit seconds`;
  return new ServiceError("LIMIT_EXCEEDED", message);
}
