// The questions of one evaluation, which outlive its passes.
import type { Attempt, Question } from "../../agents/ask.ts";
import { renderTemplate } from "../../agents/template/render.ts";
import { type Span, TemplateError } from "../../agents/template/tokens.ts";
import { diagnostic, RulingError } from "../../diagnostics/index.ts";
import { type Need, Pending } from "../../feel/compile/pending.ts";
import { type Clock, current, type Recording, type Run, Session } from "../../feel/compile/run.ts";
import { stringifyJson } from "../../feel/host/json.ts";
import type { HostValue } from "../../feel/host/write.ts";
import { asLimitError, type Limits, metered } from "../../feel/limits.ts";
import type { Graph } from "../graph.ts";
import type { AgentBox } from "./box.ts";

export const NO_AGENT = "there is no agent to ask";

export interface BoxQuestion extends Question {
  box: AgentBox;
  /** The rule that first could not be decided without it. */
  need?: Need;
  /** Where the prompt printed an entry that its context lacks. */
  missing?: Span;
}

export class Inquiry {
  /** The boxes that a pass has needed. The others stop before they evaluate a binding. */
  readonly opened = new Map<AgentBox, Map<string, BoxQuestion>>();
  /** The questions that were needed, in order. */
  readonly needed = new Set<BoxQuestion>();
  private readonly graph: Graph;
  private readonly limits: Limits;
  private readonly maxQuestions: number;
  private count = 0;

  constructor(graph: Graph, limits: Limits, maxQuestions: number) {
    this.graph = graph;
    this.limits = limits;
    this.maxQuestions = maxQuestions;
  }

  /** Equal bindings in one box are one question, however often a loop or a later pass meets them. */
  questionOf(box: AgentBox, inputs: Record<string, HostValue>, decision = box.node.name): BoxQuestion {
    const questions = this.opened.get(box)!;
    const key = stringifyJson(inputs);
    const known = questions.get(key);
    if (known) return known;
    if (this.count++ >= this.maxQuestions) {
      const message = `stopped at the limit of ${this.maxQuestions.toLocaleString("en")} questions for an agent`;
      throw new RulingError("limit-exceeded", message, {}, "if this many are meant, raise maxQuestions");
    }
    const { node, definition, outputType, maxRetries, maxLatency } = box;
    const asker = decision === node.name ? node : this.graph.find(node.unit, decision);
    const { sessionHint } = definition.policy ?? {};
    const question: BoxQuestion = {
      box,
      request: {
        decision,
        decisionId: asker?.element.id ?? decision,
        prompt: "",
        inputs,
        outputType,
        ...(sessionHint && { sessionHint }),
      },
      maxRetries,
      maxLatency,
      attempts: [],
      spent: 0,
      closed: false,
      check: () => {},
    };
    try {
      ({ text: question.request.prompt, missing: question.missing } = renderTemplate(box.template, inputs));
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
      question.closed = true;
      question.unasked = `the prompt cannot be rendered: ${error.message}`;
    }
    questions.set(key, question);
    return question;
  }

  /**
   * Lets `judge` run while other questions are still out, so that a rejected answer is retried at once. Where it cannot
   * tell yet, the next pass does.
   */
  betweenPasses(run: Run, judge: (attempt: Attempt) => unknown): (attempt: Attempt) => void {
    const { decision } = run;
    return (attempt) => {
      const outer = current.run;
      current.run = run;
      run.decision = decision;
      try {
        metered(this.limits, judge, attempt);
      } catch (error) {
        if (!(error instanceof Pending)) asLimitError(error);
      } finally {
        current.run = outer;
        run.decision = undefined;
      }
    };
  }
}

export class InquirySession extends Session {
  readonly inquiry: Inquiry;
  /** What the outputs of the running pass wait for. */
  readonly outputsWaiting: Pending[] = [];

  constructor(inquiry: Inquiry, journal: Map<string, Recording>, clock: Clock | undefined) {
    super(clock);
    this.inquiry = inquiry;
    this.journal = journal;
  }
}

/** Notes that an output waits. With no inquiry to answer its questions, that is an error. */
export function outputWaits(run: Run, pending: Pending): void {
  const { session } = run;
  if (session instanceof InquirySession) {
    session.outputsWaiting.push(pending);
    return;
  }
  for (const box of pending.questions().keys()) {
    const message = "an agent's answer is needed, which evaluate cannot wait for: use evaluateAsync";
    const hint = "await model.evaluateAsync(inputs, { agent })";
    run.report(box, () => diagnostic("error", "agent-needed", message, { ...(box as AgentBox).location }, hint));
  }
}
