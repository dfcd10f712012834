// What an agent is: a function from one typed question to an answer, and the ways in which it can fail.
import type { HostValue } from "../feel/host/write.ts";
import type { TypeSpec } from "../model/index.ts";

export interface AgentRequest {
  /** The name of the decision that asks. */
  decision: string;
  decisionId: string;
  /** The id of the agent decision itself, where the model gives it one. */
  boxId?: string;
  /** On a retry it ends with what was wrong with the last answer. */
  prompt: string;
  /** The bindings. A number that a double would change is a `Decimal`. */
  inputs: Record<string, HostValue>;
  /** With item definitions spelt out, so that it names only built-in types. */
  outputType: TypeSpec;
  sessionHint?: string;
  /** From 0. */
  attempt: number;
  /** Aborts at the deadline, or when the caller gives up. */
  signal: AbortSignal;
}

export interface Usage {
  inputTokens?: number;
  outputTokens?: number;
}

export interface AgentReply {
  value: unknown;
  usage?: Usage;
  /** The language model that answered. */
  model?: string;
  /** Whatever finds this exchange in the agent's own logs. */
  sessionRef?: string;
  /** Set where the answer came from an earlier call, and so cost none. */
  reused?: boolean;
}

export interface Agent {
  (request: AgentRequest): Promise<AgentReply>;
  /** Awaited before a deadline starts, so that loading a client does not use up the first question's time. */
  prepare?(): Promise<unknown>;
}

/**
 * What follows a failure. `transient`: a retry after a pause. `unusable`: a retry at once, which tells the model the
 * message. `rate-limit`: a wait that uses no retry. `permanent`: no retry. `unasked`: no retry, and no call was made.
 */
export type FailureKind = "transient" | "unusable" | "rate-limit" | "permanent" | "unasked";

export interface AgentErrorOptions {
  kind?: FailureKind;
  /** Milliseconds that the server asked to be left alone. */
  retryAfter?: number;
  usage?: Usage;
  reused?: boolean;
}

/** Thrown by an agent to say how its failure is to be treated. */
export class AgentError extends Error {
  override readonly name = "AgentError";
  readonly options: Readonly<AgentErrorOptions & { kind: FailureKind }>;

  constructor(message: string, options: AgentErrorOptions = {}) {
    super(message);
    this.options = { ...options, kind: options.kind ?? "transient" };
  }
}

export function kindOfStatus(status: number): FailureKind {
  if (status === 429) return "rate-limit";
  return status >= 300 && status < 500 && status !== 408 && status !== 409 ? "permanent" : "transient";
}

/** Any thrown value as an `AgentError`. The clients of most providers put the HTTP status on their errors. */
export function asAgentError(error: unknown): AgentError {
  if (error instanceof AgentError) return error;
  const { status, statusCode = status, message = error } = Object(error);
  const kind = typeof statusCode === "number" ? kindOfStatus(statusCode) : undefined;
  return new AgentError(`the agent failed: ${typeof message === "object" ? "it gave no reason" : String(message)}`, {
    kind,
  });
}

/** Counts over any number of evaluations, to which each adds. */
export class AgentTally {
  /** Calls that reached an agent, retries included. */
  calls = 0;
  /** Agent decisions that the rules did not need. */
  skipped = 0;
  /** Answers that came from an earlier call or a record. */
  reused = 0;
  /** Questions that were needed and put to no one: there was no agent, or its cap was reached. */
  unanswered = 0;
  inputTokens = 0;
  outputTokens = 0;

  /** The calls that asking everything would have added. */
  get avoided(): number {
    return this.skipped + this.reused;
  }

  toJSON(): Record<string, number> {
    const { calls, avoided, skipped, reused, unanswered, inputTokens, outputTokens } = this;
    return { calls, avoided, skipped, reused, unanswered, inputTokens, outputTokens };
  }
}
