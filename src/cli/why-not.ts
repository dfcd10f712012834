// `ruling eval --why-not`: reads the question, and answers it from an evaluation that has been made.

import { formatWhyNot, type WhyNot, type WhyNotOptions } from "../analysis/index.ts";
import { valuesPassing } from "../analysis/why-not/wanted.ts";
import { RulingError } from "../diagnostics/index.ts";
import type { CompiledModel } from "../engine/index.ts";
import type { TimeOptions } from "../feel/effects.ts";
import { evaluateFeel, type Inputs, type Model, parseJson, type Trace } from "../index.ts";
import { type NearestOptions, nearestInputs } from "../verify/nearest.ts";

export type Question = Pick<WhyNotOptions, "decision" | "entry" | "value" | "tests">;

/** JSON, a FEEL literal such as `date("2026-03-31")`, unary tests such as `< 0`, or else plain text. */
function wantedIn(text: string): Pick<Question, "value" | "tests"> {
  try {
    return { value: parseJson(text) };
  } catch {
    const isTests = /^(?:[<>]|!=|not\s*\(|[[(\]].*\.\.)/.test(text) || (text.includes(",") && !!valuesPassing(text));
    if (isTests) return { tests: text };
    const result = /^[[{@]|^[a-z ]+\("/.test(text) ? evaluateFeel(text, {}, { exact: "auto" }) : undefined;
    return { value: result?.diagnostics.length === 0 ? result.value : text.replace(/^'(.*)'$/, "$1") };
  }
}

/** Reads `Decision=WANTED`, `Decision.entry=WANTED` or `Decision < 0`. A name may itself hold a dot or an operator. */
export function questionIn(text: string, model: Model): Question {
  const { nodes } = (model as CompiledModel).resolved;
  const names = new Set(nodes.flatMap(({ kind, name, element }) => (kind === "decision" ? [name, element.id] : [])));
  const splits = [...text.matchAll(/[<>!]=|[<>=]/g)].map(({ 0: operator, index }) => [
    text.slice(0, index).trim(),
    text.slice(operator === "=" ? index + 1 : index).trim(),
  ]);
  if (splits.length === 0)
    throw new RulingError("usage", "--why-not takes a decision and a value", {}, "as in --why-not 'Approval=approved'");
  for (const [path, wanted] of splits) {
    const parts = path.split(".");
    const length = parts.findLastIndex((_, at) => names.has(parts.slice(0, at + 1).join("."))) + 1;
    if (length === 0) continue;
    return { decision: parts.slice(0, length).join("."), entry: parts.slice(length), ...wantedIn(wanted) };
  }
  // This throws, and names the decisions that there are.
  model.describe({ decision: splits[0][0] });
  return { decision: splits[0][0], ...wantedIn(splits[0][1]) };
}

/** The agents' answers come from the trace, so that nobody is asked again. */
export async function answer(
  question: Question,
  model: Model,
  inputs: Inputs,
  trace: Trace,
  options: TimeOptions & Pick<NearestOptions, "fixed" | "timeout">,
): Promise<{ result: WhyNot; text: string }> {
  const answered = trace.flatMap(({ agents = [] }) => agents.filter(({ outcome }) => outcome === "answered"));
  const answers = Object.fromEntries(
    answered.map(({ location, result }) => [location.knowledgeModel ?? location.decision, result]),
  );
  const result = await nearestInputs(model, inputs, { ...question, answers, ...options });
  return { result, text: formatWhyNot(result) };
}
