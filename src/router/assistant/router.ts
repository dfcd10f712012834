// The assistant's router: signals, then the classifiers, then the policy, which alone may ask an agent.
import type { Diagnostic, Evaluation, Model, ModelSource } from "../../index.ts";
import { type WordWeight, weighWords } from "../classifier/classifier.ts";
import { checkRequest, type RouteDecision, type RouteRequest } from "../contract.ts";
import { wordsAndMarksOf } from "../words.ts";
import { AssistantClassifiers, type Guess } from "./classifiers.ts";
import { type Language, type LanguageAdditions, Languages, readAsset } from "./languages.ts";
import {
  type Facts,
  type FiredRule,
  firedRules,
  loadPolicy,
  POLICY_OUTPUT,
  policyInputs,
  verdictOf,
} from "./policy.ts";
import { read } from "./reading.ts";
import type { Signals } from "./signals.ts";

export interface RouterOptions {
  /** Replaces the shipped policy: DMN XML, VDJ or a loaded model. */
  policy?: ModelSource | Model;
  /** More words for the lists, and other acknowledgements. */
  languages?: LanguageAdditions;
}

export interface RouteExplanation {
  decision: RouteDecision;
  language: Language | "other";
  signals: Signals;
  classifier: Guess;
  /** The words that speak most for the classifier's guess. */
  words: WordWeight[];
  /** The policy's rules that fired, in order. The first chose the route. */
  rules: FiredRule[];
  /** What the policy reported, such as an agent's failure. */
  diagnostics: Diagnostic[];
}

export interface Router {
  readonly policy: Model;
  /** Synchronous, and never asks an agent. */
  route(request: RouteRequest): RouteDecision;
  routeAsync(request: RouteRequest): Promise<RouteDecision>;
  explain(request: RouteRequest): RouteExplanation;
}

/** Words are weighed within this many of a text's first, since each weighing reads the text anew. */
const WEIGHED_TOKENS = 200;

let shippedClassifiers: AssistantClassifiers | undefined;
const shippedLanguages = new Languages();

export function createRouter(options: RouterOptions = {}): Router {
  const policy = loadPolicy(options.policy);
  const languages = options.languages ? new Languages(options.languages) : shippedLanguages;
  shippedClassifiers ??= new AssistantClassifiers(readAsset("assistant.router"));
  const classifiers = shippedClassifiers;

  function study(given: RouteRequest) {
    const request = checkRequest(given);
    const tokens = wordsAndMarksOf(request.text);
    const { spoken, written } = languages.identify(request.language, tokens);
    const lexicon = languages.lexicon(written);
    const { signals, sample } = read(tokens, lexicon);
    return { request, language: spoken, signals, guess: classifiers.guess(sample), tokens, lexicon };
  }

  function decide({ language }: Facts, evaluation: Evaluation): RouteDecision {
    const verdict = verdictOf(evaluation);
    return { ...verdict, ack: languages.ack(language, verdict) };
  }

  function explanationOf(facts: ReturnType<typeof study>, evaluation: Evaluation): RouteExplanation {
    const { language, signals, guess, tokens, lexicon } = facts;
    const logOdds = (rest: readonly string[]) => classifiers.logOdds(read(rest, lexicon).sample, guess.route);
    return {
      decision: decide(facts, evaluation),
      language,
      signals,
      classifier: guess,
      words: weighWords(tokens.slice(0, WEIGHED_TOKENS), logOdds),
      rules: firedRules(evaluation.trace!),
      diagnostics: evaluation.diagnostics,
    };
  }

  function route(request: RouteRequest) {
    const facts = study(request);
    return decide(facts, policy.evaluate(policyInputs(facts, false), POLICY_OUTPUT));
  }

  return {
    policy,
    route,
    routeAsync: async (request) => route(request),
    explain(request) {
      const facts = study(request);
      return explanationOf(facts, policy.evaluate(policyInputs(facts, false), { ...POLICY_OUTPUT, trace: true }));
    },
  };
}
