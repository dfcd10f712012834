// Carries out the parts of long work, whichever replica accepted it, and ends each job exactly once.
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { setImmediate as nextTurn } from "node:timers/promises";
import { parseJson, stringifyJson } from "../../index.ts";
import { newId } from "../../store/ids.ts";
import {
  countPartsLeft,
  finishJob,
  finishPart,
  insertJob,
  type PartId,
  readJob,
  readPart,
  readResults,
  sizeOfResults,
} from "../../store/jobs.ts";
import { FINISHED, LEASE_MILLISECONDS, leaseParts, setLeases } from "../../store/leases.ts";
import type { JobRow } from "../../store/tables.ts";
import { asServiceError, callerGone, type ErrorBody, ServiceError } from "../errors.ts";
import { eventRows, type ServiceEvent } from "../events.ts";
import type { Replica } from "../replica.ts";
import { pastLimit } from "../settings.ts";
import { singleFlight } from "../single-flight.ts";
import type { Done, JobContext, JobSteps, Plan, Receipt } from "./job.ts";
import { jsonOf } from "./json-text.ts";

/** More parts run than there are cores, since a part spends some of its time on the database. */
const MAX_RUNNING_PARTS = Math.min(2 * availableParallelism(), 8);
const MAX_WAITING_PARTS = 200;
const RETRY_MILLISECONDS = 1000;

export interface JobKind {
  name: string;
  job?: JobSteps<unknown, unknown>;
}

/** Yields to the event loop every two milliseconds, so that other callers are served meanwhile. */
async function mapYielding<From, To>(items: readonly From[], map: (item: From) => To): Promise<To[]> {
  const mapped: To[] = [];
  let pauseAt = performance.now() + 2;
  for (const item of items) {
    mapped.push(map(item));
    if (performance.now() < pauseAt) continue;
    await nextTurn();
    pauseAt = performance.now() + 2;
  }
  return mapped;
}

export class Jobs {
  /** Leases parts and runs them, while there is room for more. */
  readonly pull: () => Promise<void>;
  private readonly service: Replica;
  private readonly kinds: readonly JobKind[];
  private readonly running = new Map<string, { id: PartId; ended: Promise<void> }>();
  /** How many of the running parts only wait for an agent. */
  private waiting = 0;
  private closed = false;

  constructor(service: Replica, kinds: readonly JobKind[]) {
    this.service = service;
    this.kinds = kinds;
    this.pull = singleFlight(async () => {
      while (!this.closed && kinds.length > 0 && this.room() > 0) {
        // The service's polling reports a database that is down, and pulls again when it is back.
        const parts = await leaseParts(service.database, this.room()).catch(() => []);
        if (parts.length === 0) return;
        for (const id of parts) {
          const name = `${id.job}/${id.part}`;
          if (!this.running.has(name)) this.running.set(name, { id, ended: this.run(name, id) });
        }
      }
    });
    service.every(LEASE_MILLISECONDS / 5, () =>
      this.setLeases(
        Array.from(this.running.values(), ({ id }) => id),
        Date.now() + LEASE_MILLISECONDS,
      ),
    );
  }

  async submit(kind: string, plan: Plan<unknown>, key: string, receipt: Receipt | undefined): Promise<string> {
    const job: JobRow = {
      id: newId(),
      kind,
      model: plan.model,
      key_id: key,
      command: receipt?.id ?? null,
      correlation: receipt?.correlation || null,
      spec: stringifyJson(plan.spec),
      parts: plan.parts.length,
      status: "pending",
      result: null,
    };
    const inputs = await mapYielding(plan.parts, stringifyJson);
    const { database, writer } = this.service;
    await database.writer.transaction().execute(async (transaction) => {
      if (receipt)
        await writer.appendWithin(transaction, { commands: [{ ...receipt, status: "pending", result: null }] });
      await insertJob(transaction, job, inputs);
    });
    this.pull();
    return job.id;
  }

  /** Waits for the job's end, and gives its result as JSON. A job that failed throws, and one whose caller goes is ended. */
  async result(id: string, isGone?: () => boolean): Promise<string> {
    for (;;) {
      if (this.closed) throw new ServiceError("BUSY", `the service is stopping; the job ${id} goes on`, { job: id });
      const next = once(this.service.signals, "tick");
      const job = (await readJob(this.service.database.reader, id).catch((cause) => {
        // The error names the job, since a caller who sent the request again would have it done twice.
        throw new ServiceError(this.service.report(cause).code, `the database failed; the job ${id} goes on`, {
          job: id,
        });
      }))!;
      const { status, result } = job;
      if (status === "succeeded") return result!;
      if (status === "failed") {
        const { code, message, details } = parseJson(result!) as ErrorBody;
        throw new ServiceError(code, message, details);
      }
      if (isGone?.()) await this.end(job, "failed", { result: callerGone().body });
      await next;
    }
  }

  /** Takes no more parts. The promise is for those that are running. */
  async stop(): Promise<void> {
    this.closed = true;
    await this.pull();
    await Promise.all(Array.from(this.running.values(), ({ ended }) => ended));
  }

  private room(): number {
    return this.waiting < MAX_WAITING_PARTS ? MAX_RUNNING_PARTS - (this.running.size - this.waiting) : 0;
  }

  private async makingRoom<Result>(wait: Promise<Result>): Promise<Result> {
    this.waiting++;
    this.pull();
    return wait.finally(() => this.waiting--);
  }

  /** A lease that cannot be written runs out by itself, and the part is then run again, which does no harm. */
  private setLeases(parts: PartId[], until: number): Promise<void> {
    return setLeases(this.service.database, parts, until).catch(() => {});
  }

  private async run(name: string, id: PartId): Promise<void> {
    const error = await this.work(id).catch((cause) => this.service.report(cause));
    const ending = this.setLeases([id], error ? Date.now() + RETRY_MILLISECONDS : FINISHED);
    this.running.delete(name);
    await ending;
    if (!error) this.pull();
  }

  private async work(id: PartId): Promise<void> {
    const { service } = this;
    const { reader, writer } = service.database;
    const job = await readJob(reader, id.job);
    const part = job?.status === "pending" ? await readPart(reader, id) : undefined;
    if (!job || !part) return;
    const steps = this.kinds.find(({ name }) => name === job.kind)!.job!;
    const context: JobContext<unknown> = {
      service,
      key: job.key_id,
      model: job.model,
      spec: parseJson(job.spec),
    };
    try {
      if (part.result === null) {
        const work = steps.part(parseJson(part.input) as never, context);
        const done = await (steps.waits ? this.makingRoom(work) : work);
        const isFirst = await writer.transaction().execute(async (transaction) => {
          const isFirst = await finishPart(transaction, id, stringifyJson(done.result));
          if (isFirst) await service.writer.appendWithin(transaction, done);
          return isFirst;
        });
        if (isFirst) service.metrics.parts.inc();
        if (isFirst) service.metrics.countLogged(done);
      }
      const left = await countPartsLeft(reader, job.id);
      if (!steps.mustFinish && (await sizeOfResults(reader, job.id)) > service.limits.answer)
        throw pastLimit("the job's result", "answer", service.limits);
      if (left > 0) return;
      const results = await mapYielding(await readResults(reader, job.id), parseJson);
      // If there are fewer results than parts, another replica has just ended the job and deleted its parts.
      if (results.length === job.parts)
        await this.end(job, "succeeded", await steps.finish(results as never[], context));
    } catch (cause) {
      const error = asServiceError(cause);
      if (error.status === 503) throw error;
      service.report(error);
      const { code, message } = error;
      const publish: ServiceEvent[] = job.correlation
        ? [{ type: "CommandFailed", data: { id: job.command!, code, message } }]
        : [];
      await this.end(job, "failed", { result: error.body, publish });
    }
  }

  private async end(job: JobRow, status: "succeeded" | "failed", done: Done<unknown>): Promise<void> {
    const { handles, publish = [], result } = done;
    const text = jsonOf(result);
    await this.service.transact(async (transaction) => {
      if (!(await finishJob(transaction, job, status, text))) return;
      const events = eventRows(publish, job.key_id, job.correlation);
      await this.service.writer.appendWithin(transaction, { handles, events });
    });
  }
}
