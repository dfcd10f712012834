// Puts questions to an agent: retries, pauses, the deadline and the limit on calls at once.
import { stringifyJson } from "../feel/host/json.ts";
import {
  type Agent,
  AgentError,
  type AgentReply,
  type AgentRequest,
  type AgentTally,
  asAgentError,
  type Usage,
} from "./agent.ts";
import { Deadline } from "./deadline.ts";
import { type Json, pack, unpack } from "./pack.ts";

/** One call and what came of it. It has an `answer` or an `error`. */
export interface Attempt {
  /** From 0. A call that repeats one which met a rate limit has its number. */
  attempt: number;
  /** What followed the prompt, on a retry. */
  feedback?: string;
  answer?: Json;
  /** Why the answer was rejected. */
  problem?: string;
  error?: string;
  /** Milliseconds. */
  latency: number;
  usage?: Usage;
  model?: string;
  sessionRef?: string;
  reused?: true;
}

export interface Question {
  request: Omit<AgentRequest, "attempt" | "signal">;
  maxRetries: number;
  /** Milliseconds for all attempts together. */
  maxLatency: number;
  attempts: Attempt[];
  /** Milliseconds used so far. Waiting for a turn, or for other questions, is not counted. */
  spent: number;
  /** Set once no further attempt may follow. */
  closed: boolean;
  /** Why it was put to no one. */
  unasked?: string;
  /** Gives the attempt a `problem` where its answer is already known to fail. */
  check(attempt: Attempt): void;
}

export interface Asking {
  agent: Agent;
  signal?: AbortSignal;
  concurrency: number;
  tally?: AgentTally;
}

const FIRST_PAUSE = 250;
const QUOTED_ANSWER = 2000;
const MAX_MESSAGE = 500;

export const nextAttempt = ({ attempts }: Question): number => (attempts.at(-1)?.attempt ?? -1) + 1;

function feedbackOn({ answer, problem }: Attempt): string | undefined {
  if (problem === undefined) return undefined;
  const text = stringifyJson(unpack(answer ?? null));
  return again(`${text.slice(0, QUOTED_ANSWER)}${text.length > QUOTED_ANSWER ? "…" : ""} was rejected: ${problem}`);
}

const again = (verdict: string): string => `Your last answer ${verdict}. Answer again.`;

function counts(usage: Usage | undefined): Usage | undefined {
  const known = (["inputTokens", "outputTokens"] as const).filter((key) => Number.isFinite(usage?.[key]));
  return known.length > 0 ? Object.fromEntries(known.map((key) => [key, usage![key]])) : undefined;
}

/** The parts of an attempt that the agent supplies. */
function resultOf(reply: AgentReply): Partial<Attempt> {
  if (typeof reply !== "object" || reply === null || !("value" in reply))
    throw new AgentError("the agent must give an object with a `value`", { kind: "permanent" });
  const { value, usage, model, sessionRef, reused } = reply;
  return {
    answer: pack(value),
    ...costOf(usage, reused),
    ...(typeof model === "string" && model && { model }),
    ...(typeof sessionRef === "string" && sessionRef && { sessionRef }),
  };
}

function costOf(given: Usage | undefined, reused: boolean | undefined): Partial<Attempt> {
  const usage = counts(given);
  return reused ? { reused } : usage ? { usage } : {};
}

function count(tally: AgentTally | undefined, { reused, usage }: Attempt): void {
  if (!tally) return;
  tally[reused ? "reused" : "calls"]++;
  tally.inputTokens += usage?.inputTokens ?? 0;
  tally.outputTokens += usage?.outputTokens ?? 0;
}

export function leaveUnasked(question: Question, reason: string, tally: AgentTally | undefined): void {
  question.closed = true;
  question.unasked = reason;
  if (tally) tally.unanswered++;
}

/** Asks until an answer may be right, or no attempt is left. */
async function ask(question: Question, { agent, tally }: Asking, deadline: Deadline): Promise<void> {
  const { request, attempts, maxRetries, maxLatency } = question;
  let number = nextAttempt(question);
  let feedback = attempts.length > 0 ? feedbackOn(attempts.at(-1)!) : undefined;
  for (let pauses = 0; number <= maxRetries && deadline.left > 0; ) {
    const prompt = feedback ? `${request.prompt}\n\n${feedback}` : request.prompt;
    const start = performance.now();
    let result: Partial<Attempt> = {};
    let failure: AgentError | undefined;
    try {
      result = resultOf(
        await deadline.race(() => agent({ ...request, prompt, attempt: number, signal: deadline.signal })),
      );
    } catch (error) {
      failure = asAgentError(error);
    }
    // An agent that blocks the thread keeps the timer from firing, so the time is checked too.
    if (deadline.left <= 0)
      failure = new AgentError(`no answer came within ${maxLatency / 1000} s`, { kind: "permanent" });
    if (failure?.options.kind === "unasked") return leaveUnasked(question, failure.message, tally);
    if (failure) {
      const { usage, reused } = failure.options;
      result = { error: failure.message.slice(0, MAX_MESSAGE), ...costOf(usage, reused) };
    }
    const latency = Math.round((performance.now() - start) * 10) / 10;
    const attempt: Attempt = { attempt: number, ...(feedback && { feedback }), ...result, latency };
    attempts.push(attempt);
    count(tally, attempt);

    if (!failure) {
      question.check(attempt);
      if (attempt.problem === undefined) return;
      feedback = feedbackOn(attempt);
      number++;
      continue;
    }
    const { kind, retryAfter = 0 } = failure.options;
    if (kind !== "rate-limit") number++;
    if (kind === "permanent" || number > maxRetries || retryAfter >= deadline.left) break;
    if (kind === "unusable") feedback = again(`could not be used: ${attempt.error}`);
    else {
      // Jitter keeps questions that failed together from coming back together.
      const backoff = FIRST_PAUSE * 2 ** pauses++ * (0.75 + Math.random() / 2);
      if (kind === "rate-limit" && pauses > 2 && backoff >= deadline.left) break;
      await deadline.sleep(Math.max(retryAfter, Math.min(backoff, deadline.left / 2)));
    }
  }
  question.closed = true;
}

/** Asks all the questions, some at a time. It rejects where the caller's signal aborts, and never for a failed call. */
export async function askAll(questions: readonly Question[], asking: Asking): Promise<void> {
  const { signal, concurrency } = asking;
  const running = new Set<Deadline>();
  const stop = (): void => {
    for (const deadline of running) deadline.abort(signal!.reason);
  };
  let next = 0;
  async function work(): Promise<void> {
    while (next < questions.length && !signal?.aborted) {
      const question = questions[next++];
      const deadline = new Deadline(question.maxLatency - question.spent);
      running.add(deadline);
      try {
        await ask(question, asking, deadline);
      } finally {
        question.spent = question.maxLatency - deadline.left;
        deadline.clear();
        running.delete(deadline);
      }
    }
  }
  if (asking.agent.prepare) await asking.agent.prepare();
  signal?.addEventListener("abort", stop);
  try {
    await Promise.all(Array.from({ length: Math.min(concurrency, questions.length) }, work));
  } finally {
    signal?.removeEventListener("abort", stop);
  }
  signal?.throwIfAborted();
}
