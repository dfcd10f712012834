// Runs the policy, a Ruling model that turns signals and the classifiers' guess into a decision.
import { type Diagnostic, RulingError } from "../../diagnostics/index.ts";
import { stringifyJson } from "../../feel/host/json.ts";
import { readModel } from "../../formats/read-standard.ts";
import type { Evaluation, Inputs, Model, ModelSource, Trace } from "../../index.ts";
import { loadWith } from "../../load.ts";
import { invalidVerdictField, type Verdict } from "../checks.ts";
import type { RouteRequest } from "../contract.ts";
import { readAsset } from "./assets.ts";
import type { Guess } from "./classifiers.ts";
import type { Language } from "./languages.ts";
import type { Signals } from "./signals.ts";

export interface AnalysedRequest {
  request: RouteRequest;
  language: Language | "other";
  signals: Signals;
  guess: Guess;
}

export interface FiredRule {
  decision: string;
  /** From 1. */
  rule: number;
  id?: string;
  description?: string;
}

export const POLICY_OUTPUT = "Decision";

const policyError = (what: string, { message, location, hint }: Pick<Diagnostic, "message" | "location" | "hint">) =>
  new RulingError("invalid-router-policy", `${what}: ${message}`, location, hint);

const firstError = (diagnostics: readonly Diagnostic[]) => diagnostics.find(({ severity }) => severity === "error");

function refuseMarkdown(): never {
  const hint = 'pass the model that loadModel from "ruling" gives';
  throw new RulingError("invalid-router-policy", "the router does not read a policy in Markdown by itself", {}, hint);
}

/** `loadModel` would bring Markdown's reader and the code generator, which take a sixth of the router's start to import. */
const load = (policy: ModelSource): Model =>
  loadWith((source, options) => readModel(source, options, refuseMarkdown), undefined, policy);

export function loadPolicy(policy: ModelSource | Model = readAsset("policy.vdj")): Model {
  const model = typeof policy === "object" && "evaluate" in policy ? (policy as Model) : load(policy);
  const error = firstError(model.diagnostics);
  if (error) throw policyError("the policy has an error", error);
  if (!model.definitions.decisions.some(({ name }) => name === POLICY_OUTPUT)) {
    const hint = "start from a copy of the shipped one, which `ruling route policy` prints";
    throw new RulingError("invalid-router-policy", 'the policy has no decision named "Decision"', {}, hint);
  }
  return model;
}

export function policyInputs({ request, language, signals, guess }: AnalysedRequest, agentGiven: boolean): Inputs {
  return {
    Text: request.text,
    Language: language,
    "Vision asked": request.needs_vision ?? false,
    "Agent given": agentGiven,
    "Stop word": signals.stop,
    Negated: signals.negated,
    Contradiction: signals.contradiction,
    Question: signals.question,
    Action: signals.action,
    Object: signals.object,
    "Cut off": signals.cutOff,
    Screen: signals.screen,
    Guess: guess.route,
    Confidence: guess.confidence,
    Probabilities: guess.probabilities,
    Danger: guess.danger,
  };
}

/** A replaced policy may answer anything, and callers rely on the contract. */
export function verdictOf({ outputs, diagnostics }: Evaluation): Verdict {
  const answer = outputs[POLICY_OUTPUT];
  const field = invalidVerdictField(answer);
  if (field === undefined) return answer as Verdict;
  const message = `"${field}" is missing or wrong in ${stringifyJson(answer)}`;
  throw policyError(
    "the policy gave no valid decision",
    firstError(diagnostics) ?? { message, location: { decision: POLICY_OUTPUT } },
  );
}

export function firedRules(trace: Trace): FiredRule[] {
  return trace.flatMap(({ decision, tables }) =>
    tables.flatMap(({ rules }) =>
      rules.map(({ rule, id, annotations }) => ({ decision, rule, id, description: annotations[0] })),
    ),
  );
}
