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
import type { Queue, Ticket } from "../../store/queue.ts";
import type { JobRow } from "../../store/tables.ts";
import { asServiceError, type ErrorBody, ServiceError } from "../errors.ts";
import type { Fact } from "../events.ts";
import { eventsOf, type Receipt } from "../operations/commit.ts";
import { type Done, isCommand, type JobContext, type Operation, type Plan } from "../operations/operation.ts";
import type { Service } from "../service.ts";
import { pastLimit } from "../settings.ts";
import { shared } from "../single-flight.ts";

/** More than there are cores, since a part spends some of its time on the database. */
const PARTS_AT_ONCE = Math.min(2 * availableParallelism(), 8);
const WAITING_AT_ONCE = 200;

/** A job's result that is JSON already, and too large to parse and write again without holding up other callers. */
export class JsonText {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** Other callers are served in between. */
async function mapInTurns<From, To>(items: readonly From[], map: (item: From) => To): Promise<To[]> {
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
  /** Takes parts from the queue while there is room for them. */
  readonly pull: () => Promise<void>;
  private readonly service: Service;
  private readonly queue: Queue;
  private readonly operations: readonly Operation[];
  private readonly running = new Map<string, Promise<void>>();
  /** How many of them only wait for an agent. */
  private waiting = 0;
  private closed = false;

  constructor(service: Service, queue: Queue, operations: readonly Operation[]) {
    this.service = service;
    this.queue = queue;
    this.operations = operations;
    this.pull = shared(async () => {
      while (!this.closed && operations.length > 0 && this.hasRoom()) {
        // The service's own watch reports a database that is down, and pulls again when it is back.
        const ticket = await queue.take().catch(() => undefined);
        if (!ticket) return;
        const name = `${ticket.job}/${ticket.part}`;
        if (this.running.has(name)) continue;
        const work = this.take(ticket).then((isDone) => {
          this.running.delete(name);
          if (isDone) this.pull();
        });
        this.running.set(name, work);
      }
    });
  }

  async submit(kind: string, plan: Plan<unknown>, key: string, receipt: Receipt | undefined): Promise<string> {
    const job: JobRow = {
      id: newId(),
      kind,
      model: plan.model,
      key_id: key,
      command: receipt?.id ?? null,
      correlation: receipt?.correlation ?? null,
      spec: stringifyJson(plan.spec),
      parts: plan.parts.length,
      status: "pending",
      result: null,
    };
    const inputs = await mapInTurns(plan.parts, stringifyJson);
    const { database, writer } = this.service;
    await database.writer.transaction().execute(async (transaction) => {
      if (receipt)
        await writer.appendWithin(transaction, { commands: [{ ...receipt, status: "pending", result: null }] });
      await insertJob(transaction, job, inputs);
      const parts = inputs.map((_, part) => ({ job: job.id, part }));
      await this.queue.add(transaction, parts, plan.seconds);
    });
    this.pull();
    return job.id;
  }

  async result(id: string): Promise<unknown> {
    return parseJson(await this.text(id));
  }

  /** Waits for the job's end, and gives its result as JSON. A job that failed throws its error. */
  async text(id: string): Promise<string> {
    for (;;) {
      if (this.closed) throw new ServiceError("BUSY", `the service is stopping; the job ${id} goes on`, { job: id });
      const next = once(this.service.signals, "tick");
      const { status, result } = (await readJob(this.service.database.reader, id).catch((cause) => {
        // A caller who sent it again would have it done twice.
        throw new ServiceError(this.service.report(cause).code, `the database failed; the job ${id} goes on`, {
          job: id,
        });
      }))!;
      if (status === "succeeded") return result!;
      if (status === "failed") {
        const { code, message, details } = parseJson(result!) as ErrorBody;
        throw new ServiceError(code, message, details);
      }
      await next;
    }
  }

  /** Takes no more parts. The promise is for those that are running. */
  async stop(): Promise<void> {
    this.closed = true;
    await this.pull();
    await Promise.all(this.running.values());
  }

  private hasRoom(): boolean {
    return this.running.size - this.waiting < PARTS_AT_ONCE && this.waiting < WAITING_AT_ONCE;
  }

  private async makingRoom<Result>(wait: Promise<Result>): Promise<Result> {
    this.waiting++;
    this.pull();
    return wait.finally(() => this.waiting--);
  }

  private async take(ticket: Ticket): Promise<boolean> {
    try {
      await this.work(ticket);
      await ticket.done();
      return true;
    } catch (error) {
      this.service.report(error);
      // If this fails as well, the queue takes the part back when its time is up.
      await ticket.release().catch(() => {});
      return false;
    }
  }

  private async work(id: PartId): Promise<void> {
    const { service } = this;
    const { reader, writer } = service.database;
    const job = await readJob(reader, id.job);
    const part = job?.status === "pending" ? await readPart(reader, id) : undefined;
    if (!job || !part) return;
    const steps = this.operations.filter(isCommand).find(({ name }) => name === job.kind)!.job!;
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
        if (isFirst) service.metrics.evaluations.inc(done.evaluations?.length ?? 0);
      }
      const left = await countPartsLeft(reader, job.id);
      if ((await sizeOfResults(reader, job.id)) > service.limits.answer)
        throw pastLimit("the job's result", "answer", service.limits);
      if (left > 0) return;
      const results = await mapInTurns(await readResults(reader, job.id), parseJson);
      // With fewer, another replica has just ended the job and deleted its parts.
      if (results.length === job.parts)
        await this.end(job, "succeeded", await steps.finish(results as never[], context));
    } catch (cause) {
      const error = asServiceError(cause);
      if (error.status === 503) throw error;
      service.report(error);
      const { code, message } = error;
      const facts: Fact[] = job.command ? [{ type: "CommandFailed", data: { id: job.command, code, message } }] : [];
      await this.end(job, "failed", { result: error.body, facts });
    }
  }

  private async end(job: JobRow, status: "succeeded" | "failed", done: Done<unknown>): Promise<void> {
    const { handles, facts = [], result } = done;
    const text = result instanceof JsonText ? result.text : stringifyJson(result);
    await this.service.transact(async (transaction) => {
      if (!(await finishJob(transaction, job, status, text))) return;
      const events = eventsOf(facts, job.key_id, job.correlation);
      await this.service.writer.appendWithin(transaction, { handles, events });
    });
  }
}
