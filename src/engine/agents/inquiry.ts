// The questions of one evaluation, which outlive its passes.

import type { Attempt, Question } from "../../agents/ask.ts";
import { grouped, RulingError } from "../../diagnostics/index.ts";
import { renderTemplate } from "../../dialects/go-template/render.ts";
import { type Span, TemplateError } from "../../dialects/go-template/tokens.ts";
import { type Effects, evaluating } from "../../feel/effects.ts";
import { stringifyJson } from "../../feel/host/json.ts";
import type { HostValue } from "../../feel/host/write.ts";
import { asLimitError, type Limits } from "../../feel/limits.ts";
import type { GraphNode } from "../../resolve/index.ts";
import { type Need, Pending, type Run } from "../expressions/run.ts";
import type { AgentBox } from "./box.ts";

export const NO_AGENT = "there is no agent to ask";

export interface BoxQuestion extends Question {
  box: AgentBox;
  /** The decision whose evaluation asks it. */
  asker: GraphNode;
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
  private readonly effects: Effects;
  private readonly limits: Limits;
  private readonly maxQuestions: number;
  private count = 0;

  constructor(effects: Effects, limits: Limits, maxQuestions: number) {
    this.effects = effects;
    this.limits = limits;
    this.maxQuestions = maxQuestions;
  }

  /** Equal bindings in one box are one question, however often a loop or a later pass meets them. */
  questionOf(box: AgentBox, inputs: Record<string, HostValue>, asker = box.node): BoxQuestion {
    const questions = this.opened.get(box)!;
    const key = stringifyJson(inputs);
    const known = questions.get(key);
    if (known) return known;
    if (this.count++ >= this.maxQuestions) {
      const message = `stopped at the limit of ${grouped(this.maxQuestions)} questions for an agent`;
      throw new RulingError("limit-exceeded", message, {}, "if this many are meant, raise maxQuestions");
    }
    const { source, outputType, maxRetries, maxLatency } = box;
    const { sessionHint } = source.policy ?? {};
    const question: BoxQuestion = {
      box,
      asker,
      request: {
        decision: asker.name,
        decisionId: asker.element.id,
        ...(source.id && { boxId: source.id }),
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
      run.decision = decision;
      this.apart(() => judge(attempt));
      run.decision = undefined;
      run.failure = undefined;
    };
  }

  /** Runs a part of the model outside any pass. Undefined where it waits or is stopped, which is for a pass to report. */
  apart<Result>(work: () => Result): Result | undefined {
    try {
      return evaluating(this.limits, this.effects, work);
    } catch (error) {
      if (!(error instanceof Pending)) asLimitError(error);
      return undefined;
    }
  }
}
