// The assistant's classifiers. Linear ones and networks each score the route and an action's risk, and their scores are
// added. They err on different texts, so the sum is right more often, and is unsure where they disagree.
import { Classifier } from "../classifier/classifier.ts";
import { readClassifiers } from "../classifier/file.ts";
import { logOdds, roundProbability, softmax } from "../classifier/probability.ts";
import { ROUTES } from "../constraints.ts";
import type { Route } from "../contract.ts";
import { Ensemble } from "../network/ensemble.ts";
import type { TextAnalysis } from "./analyse.ts";
import type { Corrections } from "./corrections.ts";

export interface Guess {
  /** The likeliest route, and its probability. */
  route: Route;
  confidence: number;
  probabilities: Record<Route, number>;
  /** The probability that the request, if it is an action, is of high risk. */
  danger: number;
}

/** The bytes of the two files in assets/router/. */
export interface SavedClassifiers {
  linear: Uint8Array;
  networks: Uint8Array;
}

export interface ClassifierSettings {
  /** For the route and for the risk, the factor that turns the summed scores into calibrated ones. */
  sharpness: number[];
  /** Identifies the requests that were learnt, as the word lists analysed them. */
  digest: string;
}

/** Splits a network's outputs into the scores of the routes, and those of a medium and a high risk. */
export const headsOf = (scores: Float64Array): Float64Array[] => [
  scores.subarray(0, ROUTES.length),
  scores.subarray(ROUTES.length),
];

export class AssistantClassifiers {
  readonly settings: ClassifierSettings;
  readonly #linear: Classifier[];
  readonly #networks: Ensemble;

  constructor({ linear, networks }: SavedClassifiers) {
    const { settings, classifiers } = readClassifiers(linear);
    this.settings = settings as ClassifierSettings;
    this.#linear = classifiers.map((weights) => new Classifier(weights));
    this.#networks = new Ensemble(networks);
  }

  /** The scores of the routes and of the risks, valid until the next call. */
  score({ sample, sequence }: TextAnalysis): Float64Array[] {
    const sums = this.#linear.map((classifier) => classifier.score(sample));
    const scores = this.#networks.score(sequence);
    let output = 0;
    for (const sum of sums) for (let label = 0; label < sum.length; label++) sum[label] += scores[output++];
    return sums;
  }

  /** The scores as log-probabilities but for a constant, with the corrections learnt. */
  calibrated(analysis: TextAnalysis, corrections?: Corrections): Float64Array[] {
    const heads = this.score(analysis);
    heads.forEach((scores, head) => {
      for (let label = 0; label < scores.length; label++) scores[label] *= this.settings.sharpness[head];
    });
    corrections?.apply(analysis.sample, heads[0]);
    return heads;
  }

  guess(analysis: TextAnalysis, corrections?: Corrections): Guess {
    const [routes, risks] = this.calibrated(analysis, corrections).map((scores) => softmax(scores));
    const probabilities = {} as Record<Route, number>;
    let best = 0;
    for (let label = 0; label < ROUTES.length; label++) {
      probabilities[ROUTES[label]] = roundProbability(routes[label]);
      if (routes[label] > routes[best]) best = label;
    }
    const route = ROUTES[best];
    const danger = analysis.hidesRisk ? 1 : roundProbability(risks[1]);
    return { route, confidence: probabilities[route], probabilities, danger };
  }

  logOdds(analysis: TextAnalysis, route: Route, corrections?: Corrections): number {
    return logOdds(this.calibrated(analysis, corrections)[0], ROUTES.indexOf(route));
  }
}
