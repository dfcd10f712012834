// What a trace says of agent decisions: what was asked and why, and what was not asked and why not.
import type { Attempt } from "../../agents/ask.ts";
import { mapEntries, unpack } from "../../agents/pack.ts";
import type { Location } from "../../diagnostics/index.ts";
import type { HostValue } from "../../feel/host/write.ts";
import { type GraphNode, partsOfKind } from "../../resolve/index.ts";
import { type Need, Pending } from "../expressions/run.ts";
import { questionRecord } from "../records/record.ts";
import type { Redactor } from "../redaction/redactor.ts";
import type { AgentRun, DecisionRun } from "./tracer.ts";

export interface AgentTrace extends Pick<AgentRun, "outcome" | "failure"> {
  location: Location;
  /** The rule that could not be decided without the answer, if a rule needed it. */
  neededBy?: Need;
  prompt: string;
  inputs: Record<string, HostValue>;
  attempts: Attempt[];
  /** The decision that stood in. */
  fallback?: string;
  result: HostValue;
}

export interface NotAsked {
  /** The decision or knowledge model that holds the agent decision. */
  decision: string;
  reason: string;
}

export function agentTrace(
  { question, outcome, failure }: AgentRun,
  result: HostValue,
  redactor?: Redactor,
): AgentTrace {
  const { box, need, asker } = question;
  const { prompt, inputs, attempts } = redactor?.question(question) ?? questionRecord(question);
  return {
    location: { ...box.location },
    ...(need && { neededBy: need }),
    prompt,
    inputs: mapEntries(inputs, unpack) as Record<string, HostValue>,
    attempts,
    outcome,
    ...(failure !== undefined && { failure: redactor?.message(asker, failure) ?? failure }),
    ...(outcome === "fallback" && { fallback: box.fallback }),
    result,
  };
}

function reasonIn({ tables }: DecisionRun): string {
  const table = tables.findLast(({ values }) => values?.some((value) => value instanceof Pending));
  if (!table) return "the result did not depend on it";
  const { hits } = table;
  if (hits.length === 0) return "every rule that tests it was ruled out by another column";
  return `rule${hits.length > 1 ? "s" : ""} ${hits
    .slice(0, 10)
    .map((rule) => rule + 1)
    .join(", ")}${hits.length > 10 ? " and more" : ""} decided without it`;
}

/** Each agent decision that was not asked, under the first decision that could have needed it. */
export function notAskedIn(decisions: readonly DecisionRun[]): Map<DecisionRun, NotAsked[]> {
  const asked = new Set(decisions.flatMap(({ agents }) => Array.from(agents.keys(), ({ box }) => box.source)));
  const seen = new Set(decisions.map(({ node }) => node));
  const done = new Set<GraphNode>();
  const found = new Map<DecisionRun, NotAsked[]>();
  for (const decision of decisions) {
    if (done.has(decision.node)) continue;
    done.add(decision.node);
    const below = [decision.node];
    for (const node of below) {
      for (const each of node.requires) {
        if (!seen.has(each)) below.push(each);
        seen.add(each);
      }
    }
    const skipped = below.filter(({ logic }) => partsOfKind(logic, "agent").some(({ source }) => !asked.has(source)));
    if (skipped.length > 0)
      found.set(
        decision,
        skipped.map(({ name }) => ({ decision: name, reason: reasonIn(decision) })),
      );
  }
  return found;
}
