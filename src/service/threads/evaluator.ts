// Chooses the thread for an evaluation. It first runs under a small budget of steps on the main thread, or on the resident
// thread if its version is large. One that needs more starts again on a worker, where it delays no other caller.
import { setImmediate as nextTurn } from "node:timers/promises";
import { pack } from "../../agents/pack.ts";
import { isTemporal } from "../../feel/values/temporal.ts";
import { type Agent, type AgentReply, type Inputs, stringifyJson } from "../../index.ts";
import { type Answered, type Asker, answered, type Labels, recordMeter } from "../log/records.ts";
import { type Bundle, shareable, sizeOf } from "../models/bundle.ts";
import type { Version } from "../models/registry.ts";
import type { ServiceLimits, ServiceOptions, ThreadLimits } from "../settings.ts";
import { offerAgent } from "./agent-port.ts";
import { BUDGET, BudgetedEvaluator, type LoggedOptions } from "./budget.ts";
import type { Workers } from "./workers.ts";

/** Characters that compile in some 30 ms, or about 2,000 rules. A larger version runs on the resident thread. */
const MAX_SIZE_ON_MAIN = { vdj: 200_000, jdm: 200_000, dmn: 800_000, "dmn.md": 10_000, csv: 800_000, xlsx: 800_000 };
/** A batch with more rows than this runs on a worker from the start. */
const MAX_ROWS_WITHIN_BUDGET = 100;

/** What is asked of a version, but for the inputs. */
export interface EvaluationRequest {
  reference?: string;
  /** One for each row of a batch. */
  references?: readonly (string | null)[];
  decision?: string | string[];
  service?: string;
  trace?: boolean;
  timeZone?: string;
  /** Paths to redact in addition to those of this replica. */
  redact?: readonly string[];
  /** In place of this replica's own setting. */
  logUnread?: boolean;
}

interface Requester extends Omit<Labels, "reference"> {
  /** The id of the key that asks. */
  key: string;
  isGone?(): boolean;
}

/** Keeps the agent's replies, so that none is paid for twice when an evaluation starts again. */
function memoized(agent: Agent): Agent {
  const replies = new Map<string, AgentReply>();
  return async (request) => {
    const key = stringifyJson([request.decision, request.prompt, request.inputs, request.sessionHint, request.attempt]);
    if (!replies.has(key)) replies.set(key, await agent(request));
    return replies.get(key)!;
  };
}

const isLarge = ({ bundle, summary }: Version): boolean => sizeOf(bundle) > MAX_SIZE_ON_MAIN[summary.format];

export class Evaluator {
  private readonly workers: Workers;
  private readonly options: ServiceOptions;
  private readonly limits: ServiceLimits;
  private readonly redaction: (model: string) => readonly string[] | undefined;
  private readonly budgeted: BudgetedEvaluator;
  private readonly shared = new WeakMap<Version, Bundle<Uint8Array>>();
  /** The versions that were on the resident thread when it failed. */
  private readonly evicted = new WeakSet<Version>();

  constructor(
    workers: Workers,
    options: ServiceOptions,
    limits: ThreadLimits,
    redaction: (model: string) => readonly string[] | undefined,
  ) {
    this.redaction = redaction;
    this.workers = workers;
    this.options = options;
    this.limits = limits.own;
    this.budgeted = new BudgetedEvaluator(limits.engine);
  }

  waitsForAgent({ description }: Version): boolean {
    return description.asksAgents && this.options.agent !== undefined;
  }

  /** What to send to a worker. A large version is put into shared memory once, and not copied for each call. */
  bundleOf(version: Version): Bundle<string | Uint8Array> {
    if (isLarge(version) && !this.shared.has(version)) this.shared.set(version, shareable(version.bundle));
    return this.shared.get(version) ?? version.bundle;
  }

  async one(version: Version, request: EvaluationRequest, inputs: Inputs, requester: Requester): Promise<Answered> {
    const origin = originOf(version, request, requester);
    const options = this.optionsOf(version, request);
    const answer = await this.withinBudget(version, origin, options, inputs);
    return answer ?? (await this.onWorker("evaluate", version, origin, options, [inputs], requester.isGone))[0];
  }

  /** In the order of the rows. */
  async many(
    version: Version,
    request: EvaluationRequest,
    rows: readonly Inputs[],
    requester: Requester,
  ): Promise<Answered[]> {
    if (this.waitsForAgent(version)) return this.concurrently(version, request, rows, requester);
    const origin = originOf(version, request, requester);
    const options = this.optionsOf(version, request);
    const count = recordMeter(this.limits);
    const answers: Answered[] = [];
    for (const inputs of rows.length <= MAX_ROWS_WITHIN_BUDGET ? rows : []) {
      const answer = await this.withinBudget(version, fromRow(origin, answers.length), options, inputs);
      if (!answer) break;
      // Single calls are served in between.
      if (answers.push(count(answer)) % 4 === 0) await nextTurn();
    }
    if (answers.length === rows.length) return answers;
    return answers.concat(
      await this.onWorker(
        "evaluate",
        version,
        fromRow(origin, answers.length),
        options,
        rows.slice(answers.length),
        requester.isGone,
      ),
    );
  }

  private async concurrently(
    version: Version,
    request: EvaluationRequest,
    rows: readonly Inputs[],
    requester: Requester,
  ) {
    const count = recordMeter(this.limits);
    const answers: Answered[] = [];
    let next = 0;
    const work = async (): Promise<void> => {
      for (let index = next++; index < rows.length; index = next++)
        answers[index] = count(await this.one(version, fromRow(request, index, index + 1), rows[index], requester));
    };
    // After a failure, no further row is paid for.
    await Promise.all(Array.from({ length: this.options.concurrency ?? 8 }, work)).finally(() => {
      next = rows.length;
    });
    return answers;
  }

  private optionsOf(
    version: Version,
    { decision, service, trace, timeZone, redact: also, logUnread }: EvaluationRequest,
  ): LoggedOptions {
    const { concurrency, agent } = this.options;
    const own = this.redaction(version.summary.model);
    const redact = also ? [...new Set([...also, ...(own ?? [])])] : own;
    return {
      decision,
      service,
      // A redacted record could not rebuild its trace.
      trace: trace === true || redact !== undefined,
      redact,
      logUnread: logUnread ?? this.options.logUnread,
      // The budget is set here, since copying the options to add it would cost more than most evaluations.
      limits: BUDGET,
      timeZone: timeZone ?? this.options.timeZone,
      record: true,
      exact: "auto",
      agent: this.waitsForAgent(version) ? memoized(agent!) : undefined,
      concurrency,
      maxQuestions: this.limits.questions,
    };
  }

  private async withinBudget(version: Version, origin: Asker, options: LoggedOptions, inputs: Inputs) {
    if (!isLarge(version)) {
      const evaluation = await this.budgeted.evaluate(version.bundle, inputs, options);
      return evaluation && answered(evaluation, origin, this.limits);
    }
    if (this.evicted.has(version)) return undefined;
    const answers = await this.onWorker("withinBudget", version, origin, options, [inputs]).catch((error) => {
      if (error.code !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
      this.evicted.add(version);
    });
    return answers?.[0];
  }

  private async onWorker(
    name: "withinBudget" | "evaluate",
    version: Version,
    origin: Asker,
    { agent, ...options }: LoggedOptions,
    rows: readonly Inputs[],
    isGone?: () => boolean,
  ): Promise<Answered[]> {
    const offer = agent && offerAgent(agent);
    const bundle = this.bundleOf(version);
    // A typed variable of Camunda 7 is a date already, which plain JSON would turn into text.
    const isPacked = rows.length === 1 && Object.values(rows[0]).some(isTemporal);
    const text = stringifyJson(isPacked ? pack(rows) : rows);
    const task = { bundle, origin, options, rows: text, isPacked, port: offer?.port };
    const { workers } = this;
    const ports = offer && [offer.port];
    try {
      if (name === "withinBudget") return await workers.runResident(name, task, ports);
      return await workers.run(rows.length > 1 ? `${origin.model} (jobs)` : origin.model, name, task, {
        ports,
        isGone,
      });
    } finally {
      offer?.close();
    }
  }
}

function originOf({ summary: { model, number } }: Version, request: EvaluationRequest, requester: Requester): Asker {
  const { trace = false, reference, references } = request;
  const { key, traceparent, requestId } = requester;
  return { model, number, key, trace, reference, references, traceparent, requestId };
}

/** Narrows what holds a reference for each row of a batch to some of the rows. */
function fromRow<Holder extends Pick<Asker, "references">>(holder: Holder, start: number, end?: number): Holder {
  return holder.references ? { ...holder, references: holder.references.slice(start, end) } : holder;
}
