// Evaluates in passes: each ends with the questions that it needs, and the next begins once they are answered.
import type { Agent, AgentTally } from "../../agents/agent.ts";
import { askAll, leaveUnasked } from "../../agents/ask.ts";
import { RulingError } from "../../diagnostics/index.ts";
import { Effects, type Recording, type TimeOptions } from "../../feel/effects.ts";
import type { Inputs } from "../../feel/host/inputs.ts";
import type { Exactness } from "../../feel/host/write.ts";
import type { Limits } from "../../feel/limits.ts";
import { inputsOf, nodesOf, partsOfKind, type ResolvedModel } from "../../resolve/index.ts";
import { Pending, Run } from "../expressions/run.ts";
import { type Convert, runPass } from "../pass.ts";
import type { Request } from "../request.ts";
import type { AgentBox } from "./box.ts";
import { type BoxQuestion, Inquiry, NO_AGENT } from "./inquiry.ts";
import { Parts, type Waits } from "./parts.ts";
import { InquirySession } from "./session.ts";

export interface AgentOptions {
  /** With none, each agent decision that is needed fails by its policy. */
  agent?: Agent;
  /** Rejects the evaluation, and aborts its calls. */
  signal?: AbortSignal;
  /** The most calls at a time; 8 by default. */
  concurrency?: number;
  /** The most distinct questions in the evaluation; 100,000 by default. */
  maxQuestions?: number;
  /** Receives the counts of calls made and avoided. */
  tally?: AgentTally;
}

/** What an earlier evaluation has settled. */
export interface Past {
  journal: Map<string, Recording>;
  /** Gives the question its recorded attempts, and says whether there were any. */
  answer(question: BoxQuestion): boolean;
  /** Why a question that it does not answer goes unasked. */
  reasonFor(question: BoxQuestion): string;
}

export interface Job<Output> {
  model: ResolvedModel;
  limits: Limits;
  request: Request;
  inputs: Inputs;
  options: AgentOptions & TimeOptions & { exact?: Exactness; trace?: boolean };
  convert: Convert<Output>;
  past?: Past;
}

const reachable = new WeakMap<Request, number>();

/** How many agent decisions asking everything would ask. */
function agentsBelow(request: Request): number {
  if (!reachable.has(request)) {
    const given = inputsOf(request);
    const nodes = [...nodesOf(request)].filter((node) => !given.includes(node));
    reachable.set(request, nodes.flatMap(({ logic }) => partsOfKind(logic, "agent")).length);
  }
  return reachable.get(request)!;
}

export class Consultation<Output> {
  readonly effects: Effects;
  readonly inquiry: Inquiry;
  run: Run;
  outputs: Record<string, Output> = {};
  private readonly journal: Map<string, Recording>;
  private readonly job: Job<Output>;
  /** Whether the run has been through no pass yet. */
  private isFresh = true;
  /** What the last round was to settle. */
  private waits: Waits | undefined;

  constructor(job: Job<Output>) {
    const { agent, concurrency = 1, maxQuestions = 100_000 } = job.options;
    if (agent !== undefined && typeof agent !== "function")
      throw new RulingError("usage", "the agent must be a function");
    if (!(concurrency >= 1 && maxQuestions >= 0))
      throw new RulingError("usage", "concurrency must be a number from 1, and maxQuestions one from 0");
    this.job = job;
    this.journal = job.past?.journal ?? new Map();
    this.effects = new Effects(job.options, this.journal);
    this.inquiry = new Inquiry(this.effects, job.limits, maxQuestions);
    this.run = this.newRun();
  }

  private newRun(): Run {
    return new Run(this.job.inputs, this.job.model.nodes.length, new InquirySession(this.inquiry));
  }

  get session(): InquirySession {
    return this.run.session as InquirySession;
  }

  /** How many agent decisions the rules did without. */
  get skipped(): number {
    if (!this.job.model.hasAgents) return 0;
    return Math.max(0, agentsBelow(this.job.request) - this.inquiry.opened.size);
  }

  /** Runs to the end. It gives a promise only where an agent must be waited for. */
  finish(): Promise<void> | undefined {
    const questions = this.advance();
    return questions && this.askAndGoOn(questions);
  }

  private async askAndGoOn(first: BoxQuestion[]): Promise<void> {
    const { agent, signal, concurrency = 8, tally } = this.job.options;
    for (let questions: BoxQuestion[] | undefined = first; questions; questions = this.advance())
      await askAll(questions, { agent: agent!, signal, concurrency, tally });
  }

  /** Runs until the outputs are complete, or it has questions for the agent. */
  private advance(): BoxQuestion[] | undefined {
    for (;;) {
      const resumed = this.isFresh ? undefined : this.resume();
      const { run, isFresh } = this;
      this.waits = resumed ?? this.pass();
      if (this.waits) {
        const questions = this.take(this.waits);
        if (questions.length > 0) return questions;
      } else if (isFresh || !(this.job.options.trace || run.diagnostics.length > 0 || this.journal.size > 0))
        return undefined;
      // A pass that waits also runs code that the answers then rule out. A last, fresh one leaves no sign of that.
      else this.restart();
    }
  }

  /** Computes the outputs, and gives what they wait for. */
  private pass(): Waits | undefined {
    const { limits, request, options, convert } = this.job;
    const { run, session } = this;
    if (this.journal.size > 0) for (const recording of this.journal.values()) recording.used = 0;
    this.isFresh = false;
    this.outputs = runPass(limits, this.effects, request, run, options.exact, convert);
    if (session.outputsWaiting.length === 0) return undefined;
    const pending = new Pending(session.outputsWaiting.splice(0));
    return session.parts?.passed(pending) ?? pending.questions();
  }

  /** Goes on with the parts that the last round concerns, and gives what they wait for. Undefined where a pass is due. */
  private resume(): Waits | undefined {
    const { run, session } = this;
    const { parts } = session;
    // The journal gives an impure call's results in their order, so with any in it each decision runs from its start.
    const isPure = (): boolean => this.journal.size === 0;
    const isDue = parts && this.inquiry.apart(() => parts.resume(this.waits!.keys(), isPure));
    if (isDue !== undefined && isPure()) return isDue ? undefined : parts!.needed();
    // A finished decision may be a function that holds one of the parts, so none of the run outlives them.
    if (parts) this.restart();
    else {
      for (const [slot, value] of run.globals.entries()) if (value instanceof Pending) run.globals[slot] = undefined;
      if (isPure()) session.parts = new Parts();
    }
    return undefined;
  }

  private restart(): void {
    this.run = this.newRun();
    this.isFresh = true;
  }

  /** Settles what needs no agent, and gives the questions to ask now. */
  private take(waits: Waits): BoxQuestion[] {
    const { opened, needed } = this.inquiry;
    const { past, options } = this.job;
    const met = [...waits];
    const boxes = met.filter(([each]) => !("box" in each) && !opened.has(each as AgentBox));
    for (const [box] of boxes) opened.set(box as AgentBox, new Map());
    // The questions of these boxes are to go out together with the rest.
    if (boxes.length > 0) return [];

    const questions: BoxQuestion[] = [];
    let isStale = true;
    for (const [each, need] of met) {
      const question = each as BoxQuestion;
      if (!question.box || question.closed) continue;
      const last = question.attempts.at(-1);
      if (last && last.problem === undefined) continue;
      isStale = false;
      question.need ??= need;
      const isNew = !needed.has(question);
      needed.add(question);
      if (isNew && past?.answer(question)) {
        if (options.tally) options.tally.reused++;
      } else if (options.agent) questions.push(question);
      else leaveUnasked(question, past?.reasonFor(question) ?? NO_AGENT, options.tally);
    }
    // A finished decision may be a function that holds an entry which was still waiting.
    if (isStale) this.restart();
    return questions;
  }
}
