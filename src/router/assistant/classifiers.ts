// The assistant's two classifiers, one for the route and one for an action's risk: their training and their answers.

import { Classifier } from "../classifier/classifier.ts";
import type { Sample } from "../classifier/features.ts";
import { readClassifiers, writeClassifiers } from "../classifier/file.ts";
import { fitSharpness, logOdds, roundProbability, softmax } from "../classifier/probability.ts";
import { type LabelledSample, trainWeights } from "../classifier/training.ts";
import { ROUTES } from "../constraints.ts";
import type { Risk, Route } from "../contract.ts";
import { wordsAndMarksOf } from "../words.ts";
import { analyseText } from "./analyse.ts";
import { type Language, Languages } from "./languages.ts";

export interface Guess {
  /** The likeliest route, and its probability. */
  route: Route;
  confidence: number;
  probabilities: Record<Route, number>;
  /** The probability that the request, if it is an action, is of high risk. */
  danger: number;
}

export interface LabelledRequest {
  text: string;
  language: Language;
  route: Route;
  risk: Risk;
}

const SCHEDULE = { passes: 40, rate: 0.5 };
const FOLDS = 4;

export class AssistantClassifiers {
  readonly #classifiers: Classifier[];
  readonly #sharpness: number[];

  constructor(saved: Uint8Array) {
    const { settings, classifiers } = readClassifiers(saved);
    this.#classifiers = classifiers.map((weights) => new Classifier(weights));
    this.#sharpness = (settings as { sharpness: number[] }).sharpness;
  }

  guess(sample: Sample): Guess {
    const [routes, risks] = this.#classifiers.map((each, at) => softmax(each.score(sample), this.#sharpness[at]));
    const probabilities = {} as Record<Route, number>;
    for (const [label, route] of ROUTES.entries()) probabilities[route] = roundProbability(routes[label]);
    const route = ROUTES[routes.indexOf(Math.max(...routes))];
    return { route, confidence: probabilities[route], probabilities, danger: roundProbability(risks[1]) };
  }

  logOdds(sample: Sample, route: Route): number {
    return logOdds(this.#classifiers[0].score(sample), ROUTES.indexOf(route));
  }
}

/** Gives the bytes of assets/router/classifiers.bin. */
export function trainAssistant(requests: readonly LabelledRequest[]): Uint8Array {
  const languages = new Languages();
  const rows = requests.map((request) => {
    return { ...request, ...analyseText(wordsAndMarksOf(request.text), languages.lexicon(request.language)).sample };
  });
  const routes = rows.map((row) => ({ ...row, label: ROUTES.indexOf(row.route) }));
  const risks = rows
    .filter(({ route }) => route === "hermes")
    .map((row) => ({ ...row, label: Number(row.risk === "high") }));
  const trained = [train(routes, [...ROUTES]), train(risks, ["medium", "high"])];
  return writeClassifiers(
    { sharpness: trained.map(({ sharpness }) => sharpness) },
    trained.map(({ weights }) => weights),
  );
}

/** Requests on one topic stand together in the files, so a fold takes runs of them, and meets topics it never saw. */
function train(samples: LabelledSample[], labels: string[]) {
  const foldOf = (at: number) => Math.floor(at / 40) % FOLDS;
  const heldOut = Array.from({ length: FOLDS }, (_, fold) => {
    const classifier = new Classifier(
      trainWeights(
        samples.filter((_, at) => foldOf(at) !== fold),
        labels,
        SCHEDULE,
      ),
    );
    const tried = samples.filter((_, at) => foldOf(at) === fold);
    return tried.map((sample) => ({ scores: classifier.score(sample).slice(), label: sample.label }));
  });
  return { weights: trainWeights(samples, labels, SCHEDULE), sharpness: fitSharpness(heldOut.flat()) };
}
