// The `ruling/verify` entry: proves or refutes properties of a model with Z3, which is loaded on first use.
import { CompiledModel } from "../engine/index.ts";
import { type LoadOptions, loadModel, type Model, type ModelSource } from "../index.ts";
import { type Extreme, findExtreme } from "./extremes.ts";
import { FormulaReader } from "./formula.ts";
import type { Question } from "./problem.ts";
import { claimOf, NO_FAILURE, settle, type Verdict, verifyNoFailure } from "./properties.ts";
import { Deadline, secondsOf } from "./search.ts";
import { withSolver } from "./smt/solver.ts";

export { type CompletionOptions, completeCheck } from "./check.ts";
export { completeDiff } from "./diff.ts";
export type { Extreme } from "./extremes.ts";
export { type NearestOptions, nearestInputs } from "./nearest.ts";
export { NO_FAILURE, type Verdict } from "./properties.ts";
export { formatVerification } from "./report.ts";
export { DEFAULT_TIMEOUT } from "./search.ts";

type OneOrMore = string | readonly string[];

/** FEEL, perhaps with assumptions of its own. */
export type Property = string | { property: string; assume?: OneOrMore };

export interface VerifyOptions extends LoadOptions {
  /** FEEL conditions. Inputs that do not meet them all are left out. */
  assume?: OneOrMore;
  /** The model that `old` stands for. */
  against?: Model | ModelSource;
  /** Decisions, or any FEEL that gives a number, whose highest or lowest value is wanted. */
  highest?: OneOrMore;
  lowest?: OneOrMore;
  /** Decisions, or fields of them, whose largest rise over the old model is wanted, as an amount and in percent. */
  largestRise?: OneOrMore;
  /** The seconds that each property or extreme may take. */
  timeout?: number;
}

export interface Verification {
  properties: Verdict[];
  /** Only where some were asked for. */
  extremes?: Extreme[];
}

const listOf = (texts: OneOrMore | undefined): string[] => [texts ?? []].flat();

/** The model's own properties, then any others, then that no decision can fail. */
export function defaultProperties({ definitions }: Model, others: readonly Property[] = []): Property[] {
  return [...new Set([...(definitions.properties ?? []).map(({ text }) => text), ...others, NO_FAILURE])];
}

/**
 * With no property and no extreme, it checks the model's own properties, and that no decision can fail. It throws a
 * `RulingError` for a property that is no FEEL, or names what the model does not have.
 */
export async function verifyModel(
  source: Model | ModelSource,
  properties: string | readonly Property[] = [],
  options: VerifyOptions = {},
): Promise<Verification> {
  const { against } = options;
  const timeout = secondsOf(options);
  const compiled = (each: Model | ModelSource): CompiledModel =>
    each instanceof CompiledModel ? each : (loadModel(each as ModelSource, options) as CompiledModel);
  const models = { model: compiled(source), old: against === undefined ? undefined : compiled(against) };
  const reader = new FormulaReader(models);
  const assumptions = listOf(options.assume).map((text) => reader.read(text));

  const wanted = (kind: Extreme["kind"], of: string, text: string, ...premises: string[]) => ({
    kind,
    of,
    formula: reader.read(text),
    premises: premises.map((premise) => reader.read(premise)),
  });
  const quantities = [
    ...listOf(options.highest).map((of) => wanted("highest", of, of)),
    ...listOf(options.lowest).map((of) => wanted("lowest", of, of)),
    ...listOf(options.largestRise).flatMap((of) => [
      wanted("largest rise", of, `${reader.readPath(of)} - old.${of}`),
      wanted("largest rise in percent", of, `100 * (${of} - old.${of}) / old.${of}`, `old.${of} > 0`),
    ]),
  ];
  const given = [properties].flat();
  const base: Question = { ...models, assumptions, formulas: [], clock: new Date() };
  const proofs = (given.length + quantities.length > 0 ? given : defaultProperties(models.model)).map((each) => {
    const { property, assume } = typeof each === "object" && each ? each : { property: each, assume: undefined };
    const own = listOf(assume);
    const premises = [...assumptions, ...own.map((text) => reader.read(text))];
    const formulas = property === NO_FAILURE ? [] : [reader.read(property, true)];
    const question = { ...base, assumptions: premises, formulas };
    const claim = formulas[0] && claimOf(question, formulas[0]);
    return async (): Promise<Verdict> => {
      const deadline = new Deadline(timeout);
      const verdict = await (claim ? settle(question, claim, deadline) : verifyNoFailure(question, deadline));
      return { property, ...(own.length > 0 && { assume: own }), ...verdict };
    };
  });

  const verdicts: Verdict[] = [];
  for (const prove of proofs) verdicts.push(await withSolver(prove));
  const extremes: Extreme[] = [];
  for (const { kind, of, formula, premises } of quantities) {
    const question = { ...base, assumptions: [...assumptions, ...premises], formulas: [formula] };
    const goal = { sign: kind === "lowest" ? -1 : 1, places: kind === "largest rise in percent" ? 2 : 4 } as const;
    extremes.push({
      kind,
      of,
      ...(await withSolver(() => findExtreme(question, formula, goal, new Deadline(timeout)))),
    });
  }
  return { properties: verdicts, ...(quantities.length > 0 && { extremes }) };
}
