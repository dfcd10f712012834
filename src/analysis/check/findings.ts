// What a check reports.
import type { DiagnosticCode, Location, Severity } from "../../diagnostics/index.ts";
import type { HostValue } from "../../feel/host/write.ts";
import type { Where } from "../phrases.ts";

export interface Finding {
  /** `gap`, `overlap`, `unreachable`, `redundant`, or the code of any other diagnostic. */
  kind: DiagnosticCode;
  severity: Severity;
  message: string;
  /** The decision or knowledge model. It is absent for a finding on an input, a type or the file. */
  decision?: string;
  location: Location;
  /** The rules at fault, from 1. */
  rules: number[];
  /** The rules that hide a rule, or that would take its place. */
  others?: number[];
  /** The region that it holds for. */
  where?: Where[];
  /** For a gap: the input cells of a rule that closes it. */
  when?: string[];
  /** Inputs that show it when `decision` is evaluated, or `through` where that is given. */
  example?: Record<string, HostValue>;
  /** The decision that calls the knowledge model, or the decision service that is given the inputs. */
  through?: string;
  /** What the example needs agent decisions to answer. Null stands for a failure. */
  answers?: Record<string, HostValue>;
  hint?: string;
}

/** A question that was left open. */
export interface Unproved {
  /** The kind of finding that there may be, or be more of. */
  kind: DiagnosticCode;
  reason: "budget" | "beyond-proof" | "too-many" | "errors";
  message: string;
  decision?: string;
  /** The table, or for a type the value that must fit it. */
  location: Location;
  rules: number[];
  /** For a gap: the region that no rule matches, and that no input was found to reach. */
  where?: Where[];
  /** For `type-mismatch` and `not-allowed`: what the value is called, its type, and that type's allowed values as unary tests. */
  check?: { subject: string; type: string; allowed: string[] };
}

export interface CheckResult {
  /** Errors and warnings. */
  findings: Finding[];
  /** What is worth knowing, but no fault. */
  notes: Finding[];
  unproved: Unproved[];
  /** The findings and notes that the model accepts, each with its reason. It is absent where there are none. */
  accepted?: (Finding & { reason: string })[];
  /** Whether every question was settled. The model is clean when this is true and there are no findings. */
  proved: boolean;
  /** What the solver's proofs rest on, where it settled what this check had left open. */
  assumptions?: string[];
}

export const tableKinds = ["gap", "overlap", "unreachable", "redundant"] as const;
export type TableKind = (typeof tableKinds)[number];

export const ownerOf = ({ decision, knowledgeModel }: Location): { decision?: string } =>
  (knowledgeModel ?? decision) === undefined ? {} : { decision: knowledgeModel ?? decision };
