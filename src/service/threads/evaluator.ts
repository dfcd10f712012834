// Chooses the thread for an evaluation. It is first tried under a small budget where its version is at home, which spares
// nearly every call a trip to another thread. If that is not enough it starts again on a worker, and stalls no one.
import { setImmediate as nextTurn } from "node:timers/promises";
import type { AsyncOptions } from "../../engine/model.ts";
import { type Agent, type AgentReply, type Inputs, stringifyJson } from "../../index.ts";
import { type Answered, answered, type Origin, recordMeter } from "../log/records.ts";
import { type Bundle, shareable, sizeOf } from "../models/bundle.ts";
import type { Version } from "../models/registry.ts";
import type { Service } from "../service.ts";
import { offerAgent } from "./agent-port.ts";
import { Quick } from "./budget.ts";

/** Characters that compile in some 30 ms, or about 2,000 rules. A larger version is at home on the resident thread. */
const LARGEST_ON_MAIN = { vdj: 200_000, dmn: 800_000 };
/** A longer list is worth a trip to a worker. */
const MOST_ROWS_AT_HOME = 100;

/** What is asked of a version, but for the inputs. */
export interface Question {
  decision?: string | string[];
  service?: string;
  trace?: boolean;
  /** What to redact beside that which this replica does. */
  redact?: readonly string[];
}

/** So that no answer is paid for twice when an evaluation starts again. */
function remembering(agent: Agent): Agent {
  const replies = new Map<string, AgentReply>();
  return async (request) => {
    const key = stringifyJson([request.decision, request.prompt, request.inputs, request.sessionHint, request.attempt]);
    if (!replies.has(key)) replies.set(key, await agent(request));
    return replies.get(key)!;
  };
}

const isLarge = ({ bundle, summary }: Version): boolean => sizeOf(bundle) > LARGEST_ON_MAIN[summary.format];

export class Evaluator {
  private readonly service: Service;
  private readonly quick: Quick;
  private readonly shared = new WeakMap<Version, Bundle<Uint8Array>>();
  /** The versions that were on the resident thread when it failed. */
  private readonly evicted = new WeakSet<Version>();

  constructor(service: Service) {
    this.service = service;
    this.quick = new Quick(service.engineLimits);
  }

  waitsForAgent({ description }: Version): boolean {
    return description.asksAgents && this.service.options.agent !== undefined;
  }

  async one(version: Version, question: Question, inputs: Inputs, key: string): Promise<Answered> {
    const origin = originOf(version, question, key);
    const options = this.optionsOf(version, question);
    const quick = await this.atHome(version, origin, options, inputs);
    return quick ?? (await this.onWorker("evaluate", version, origin, options, [inputs]))[0];
  }

  /** In the order of the rows. */
  async many(version: Version, question: Question, rows: readonly Inputs[], key: string): Promise<Answered[]> {
    if (this.waitsForAgent(version)) return this.sideBySide(version, question, rows, key);
    const origin = originOf(version, question, key);
    const options = this.optionsOf(version, question);
    const count = recordMeter(this.service.limits);
    const answers: Answered[] = [];
    for (const inputs of rows.length <= MOST_ROWS_AT_HOME ? rows : []) {
      const answer = await this.atHome(version, origin, options, inputs);
      if (!answer) break;
      // Single calls are served in between.
      if (answers.push(count(answer)) % 4 === 0) await nextTurn();
    }
    if (answers.length === rows.length) return answers;
    return answers.concat(await this.onWorker("evaluate", version, origin, options, rows.slice(answers.length)));
  }

  private async sideBySide(version: Version, question: Question, rows: readonly Inputs[], key: string) {
    const count = recordMeter(this.service.limits);
    const answers: Answered[] = [];
    let next = 0;
    const work = async (): Promise<void> => {
      for (let index = next++; index < rows.length; index = next++)
        answers[index] = count(await this.one(version, question, rows[index], key));
    };
    // After a failure, no further row is paid for.
    await Promise.all(Array.from({ length: this.service.options.concurrency ?? 8 }, work)).finally(() => {
      next = rows.length;
    });
    return answers;
  }

  private optionsOf(version: Version, { decision, service, trace, redact: also }: Question): AsyncOptions {
    const { redact: own, concurrency, agent } = this.service.options;
    const redact = also ? [...new Set([...also, ...(own ?? [])])] : own;
    return {
      decision,
      service,
      // A redacted record could not rebuild its trace.
      trace: trace === true || redact !== undefined,
      redact,
      record: true,
      exact: "auto",
      agent: this.waitsForAgent(version) ? remembering(agent!) : undefined,
      concurrency,
      maxQuestions: this.service.limits.questions,
    };
  }

  private async atHome(version: Version, origin: Origin, options: AsyncOptions, inputs: Inputs) {
    if (!isLarge(version)) {
      const evaluation = await this.quick.evaluate(version.bundle, inputs, options);
      return evaluation && answered(evaluation, origin, this.service.limits);
    }
    if (this.evicted.has(version)) return undefined;
    const answers = await this.onWorker("quick", version, origin, options, [inputs]).catch((error) => {
      if (error.code !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
      this.evicted.add(version);
    });
    return answers?.[0];
  }

  private async onWorker(
    name: "quick" | "evaluate",
    version: Version,
    origin: Origin,
    { agent, ...options }: AsyncOptions,
    rows: readonly Inputs[],
  ): Promise<Answered[]> {
    if (isLarge(version) && !this.shared.has(version)) this.shared.set(version, shareable(version.bundle));
    const offer = agent && offerAgent(agent);
    const bundle = this.shared.get(version) ?? version.bundle;
    const task = { bundle, origin, options, rows: stringifyJson(rows), port: offer?.port };
    const { workers } = this.service;
    const ports = offer && [offer.port];
    try {
      if (name === "quick") return await workers.runResident(name, task, ports);
      return await workers.run(rows.length > 1 ? `${origin.model} (jobs)` : origin.model, name, task, ports);
    } finally {
      offer?.close();
    }
  }
}

function originOf({ summary: { model, number } }: Version, { trace = false }: Question, key: string): Origin {
  return { model, number, key, trace };
}
