// Compiles an agent decision: bind, find the question, take its first acceptable answer, or else fail by the policy.
import { type Attempt, nextAttempt } from "../../agents/ask.ts";
import { specOfType } from "../../agents/output-type.ts";
import { type HostValue, toHost } from "../../feel/host/write.ts";
import { Shape } from "../../feel/values/context.ts";
import { Fault } from "../../feel/values/fault.ts";
import type { FeelFunction } from "../../feel/values/function.ts";
import { quote } from "../../feel/values/print.ts";
import { anyType } from "../../feel/values/type.ts";
import type { Value } from "../../feel/values/value.ts";
import type { AgentExpr } from "../../resolve/index.ts";
import { type Compiled, computed } from "../expressions/compiled.ts";
import { awaited } from "../expressions/pending.ts";
import { Pending, type Run } from "../expressions/run.ts";
import type { Scope } from "../expressions/scope.ts";
import { compileRecord } from "../expressions/structures.ts";
import { tracerOf } from "../trace/tracer.ts";
import { type AgentBox, typedAnswer } from "./box.ts";
import { type BoxQuestion, NO_AGENT } from "./inquiry.ts";
import { InquirySession } from "./session.ts";

function failureOf({ attempts, unasked }: BoxQuestion): string {
  const last = attempts.at(-1);
  if (unasked !== undefined || !last) return unasked ?? NO_AGENT;
  return `${last.error ?? last.problem}${attempts.length > 1 ? `, after ${attempts.length} attempts` : ""}`;
}

export function compileAgent(expr: AgentExpr, scope: Scope): Compiled {
  const { source, bindings, types } = expr;
  const { onFailure = "error", maxRetries = 0 } = source.policy ?? {};
  const { node, tracing } = scope.environment;
  const box: AgentBox = {
    ...expr,
    node: node!,
    outputType: specOfType(types[0] ?? anyType),
    maxRetries: Math.max(0, maxRetries),
    fallback: expr.fallback?.kind === "node" ? expr.fallback.node.name : undefined,
  };
  const values = scope.compileAll(bindings.map(({ value }) => value));
  const bind = compileRecord(new Shape(bindings.map(({ name }) => name)), values, scope).code;
  const check = source.validator?.trim();
  const site = scope.site(expr);
  // As a function, the validator keeps the values around it, and so can run again as soon as an answer comes.
  const validator = expr.validator && scope.compile(expr.validator);
  const fallback = expr.fallback && scope.compile(expr.fallback).code;
  const prompt = { ...expr.location, text: source.promptTemplate };
  const missingEntry = new Fault("missing-entry", "the prompt prints an entry that its context lacks");
  const unopened = new Pending(box);
  scope.frame.weight += 400;

  function judgeIn(run: Run): (attempt: Attempt) => Value | Fault {
    const validate = validator ? (validator.code(run) as FeelFunction) : undefined;
    return (attempt) => {
      let value = typedAnswer(box, attempt);
      if (validate && !(value instanceof Fault)) {
        const args = [value];
        // What goes wrong in checking a bad answer is that answer's fault, and none of the evaluation's.
        if (run.quietly(() => validate.invoke(args, undefined) === true) !== true)
          value = new Fault("agent-failed", `the answer fails the check \`${check}\``);
      }
      if (value instanceof Fault) attempt.problem = value.message;
      return value;
    };
  }

  function fail(run: Run, question: BoxQuestion): Value {
    const cause = failureOf(question);
    const hint = cause === NO_AGENT ? "pass `agent` to evaluateAsync, or --agent to the command" : undefined;
    const fault = box.fallback
      ? new Fault("agent-fallback", `${cause}, so ${quote(box.fallback)} stands in`, hint)
      : new Fault(onFailure === "null" ? "agent-null" : "agent-failed", `${cause}, so the answer is null`, hint);
    if (onFailure === "error") run.fail(question, () => site.describe(fault, "error"));
    else run.report(question, () => site.describe(fault, "warning"));
    const result = fallback ? fallback(run) : null;
    if (tracing) tracerOf(run).agent({ question, outcome: onFailure, failure: cause, result });
    return result;
  }

  return computed((run) => {
    const { session } = run;
    if (!(session instanceof InquirySession) || !session.inquiry.opened.has(box)) return awaited(run, unopened);
    const { failure } = run;
    const bound = bind(run);
    // A question that rests on an error is not worth its cost.
    if (run.failure !== failure && scope.failsClosed) return null;
    const inputs = toHost(bound, "auto") as Record<string, HostValue>;
    const question = session.inquiry.questionOf(box, inputs, run.decision);
    if (question.missing) {
      const printed = scope.site({ location: prompt, ...question.missing });
      if (scope.failsClosed) return run.fail(missingEntry, () => printed.describe(missingEntry, "error"));
      run.report(missingEntry, () => printed.describe(missingEntry, "warning"));
    }
    const judge = judgeIn(run);
    for (const attempt of question.attempts) {
      const result = attempt.error === undefined && attempt.attempt <= box.maxRetries ? judge(attempt) : undefined;
      if (result === undefined || result instanceof Fault) continue;
      if (tracing) tracerOf(run).agent({ question, outcome: "answered", result });
      return result;
    }
    if (question.closed || nextAttempt(question) > box.maxRetries) return fail(run, question);
    question.check = session.inquiry.betweenPasses(run, judge);
    return awaited(run, new Pending(question));
  });
}
