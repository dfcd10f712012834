// Agent decisions: one typed question for a language model.
import type { Boxed } from "./expression.ts";

export interface AgentDecision extends Boxed {
  kind: "agentDecision";
  /** A Go text/template, rendered against the bindings. */
  promptTemplate: string;
  /** All that the agent sees. */
  bindings: { name: string; feel: string }[];
  outputType?: TypeSpec;
  /** FEEL that must be true with the answer bound to `value`. */
  validator?: string;
  policy?: AgentPolicy;
}

export interface TypeSpec {
  typeRef?: string;
  collection?: boolean;
  enumeration?: string[];
  components?: Record<string, TypeSpec>;
}

export interface AgentPolicy {
  /** An ISO 8601 duration that bounds all attempts together. */
  maxLatency?: string;
  maxRetries?: number;
  onFailure?: "error" | "null" | "fallback";
  /** The id or name of the decision that stands in when `onFailure` is "fallback". */
  fallbackDecision?: string;
  sessionHint?: string;
}
