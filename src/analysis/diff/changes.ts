// What a comparison reports.
import type { HostValue } from "../../feel/host/write.ts";
import type { Where } from "../phrases.ts";

/** The rules of one table that matched the example, from 1. A side is absent where the table did not run. */
export interface RuleChange {
  /** The decision or knowledge model, and the entry within it. */
  table: string;
  before?: number[];
  after?: number[];
}

export interface Change {
  decision: string;
  kind: "changed" | "added" | "removed";
  /** Set where `decision` names a decision service, and only a call of that shows the change. */
  service?: true;
  /** The region. It is empty for all inputs, and absent for an example that a search hit upon. */
  where?: Where[];
  /** Set where the decision only reads these inputs under new names. Given the same values, it answers as before. */
  renamed?: { from: string; to: string }[];
  /** Whether the whole region has just these answers. Where they are computed, they vary, and may agree in places. */
  throughout: boolean;
  example: Record<string, HostValue>;
  /** What the example needs agent decisions to answer, in both models. */
  answers?: Record<string, HostValue>;
  before: HostValue;
  after: HostValue;
  /** The models in which the example fails, so that its answer there is null with an error. */
  fails?: ("before" | "after")[];
  rules: RuleChange[];
}

export interface DiffResult {
  /** True where proved, false where an example shows a difference, and null otherwise. */
  equivalent: boolean | null;
  changes: Change[];
  /** The changes of the decisions below those, each after the ones that it reads. They show where a change starts. */
  upstream: Change[];
  /** The decisions for which there may be differences beyond `changes`. */
  unproved: {
    decision: string /** Set where `decision` names a decision service. */;
    service?: true;
    reason: "budget" | "beyond-proof" | "too-many";
    message: string;
  }[];
  /** The decisions that were compared. */
  decisions: string[];
  /** What the solver's proofs rest on, where it settled what this comparison had left open. */
  assumptions?: string[];
}

export type Shown = Pick<Change, "service" | "example" | "answers" | "before" | "after" | "fails" | "rules">;
