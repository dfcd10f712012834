// The `ruling/analysis` entry: proofs about models, and what a change will do. It uses no Node API, and calls no agent.
import { CompiledModel } from "../engine/index.ts";
import {
  type HostValue,
  type Inputs,
  type LoadOptions,
  loadModel,
  type Model,
  type ModelSource,
  type Selection,
} from "../index.ts";
import { type BudgetOptions, unmetered } from "./budget.ts";
import { type CheckOptions, check } from "./check/check.ts";
import type { CheckResult } from "./check/findings.ts";
import { describe, type ModelDescription } from "./describe/describe.ts";
import type { DiffResult } from "./diff/changes.ts";
import { type DiffOptions, diff } from "./diff/diff.ts";
import { exampleFor } from "./example.ts";
import { type GeneratedTests, generate } from "./generate-tests.ts";
import { matchTables, type TableMatch } from "./given.ts";
import { type Translation, translate } from "./terms/translation.ts";
import { type ModelSchemas, schemasOf } from "./types/schemas.ts";
import { typeNameOf, typeScriptOf } from "./types/typescript.ts";
import { explainMiss, type WhyNot, type WhyNotOptions } from "./why-not/why-not.ts";

export {
  Backtest,
  type BacktestCase,
  type BacktestOptions,
  type BacktestResult,
  mergeBacktests,
  type NumberChanges,
  type OutputChanges,
  outputsBeyond,
  type Transition,
} from "./backtest.ts";
export { backtestChart, type SankeyRequest } from "./backtest-chart.ts";
export { type BudgetOptions, DEFAULT_BUDGET } from "./budget.ts";
export type { CheckOptions } from "./check/check.ts";
export type { CheckResult, Finding, Unproved } from "./check/findings.ts";
export { formatCheck, formatFinding } from "./check/report.ts";
export { type DescribedLogic, formatDescription, type ModelDescription } from "./describe/describe.ts";
export type { DescribedField } from "./describe/values.ts";
export type { Change, DiffResult, RuleChange } from "./diff/changes.ts";
export type { DiffOptions } from "./diff/diff.ts";
export { formatBacktest, formatDiff, type ReportOptions } from "./diff/report.ts";
export type { GeneratedCase, GeneratedTests } from "./generate-tests.ts";
export type { TableMatch } from "./given.ts";
export { type Where, whereInWords } from "./phrases.ts";
export { type RenameOptions, type RenameTarget, renameElement } from "./rename.ts";
export type { JsonSchema, ModelSchemas } from "./types/schemas.ts";
export type { FailedCondition, Miss } from "./why-not/misses.ts";
export { formatWhyNot } from "./why-not/report.ts";
export type { Suggestion, WhyNot, WhyNotOptions } from "./why-not/why-not.ts";

/** A loaded model, or anything that `loadModel` takes. For a source, the options of `loadModel` apply too. */
export type ModelOrSource = Model | ModelSource;

const compiled = (model: ModelOrSource, options: LoadOptions): CompiledModel =>
  model instanceof CompiledModel ? model : (loadModel(model, options) as CompiledModel);

/** Finds gaps, overlaps, useless rules and other faults, without any data. */
export function checkModel(model: ModelOrSource, options: CheckOptions & LoadOptions = {}): CheckResult {
  return check(compiled(model, options), options);
}

/** Finds the inputs on which two models answer differently, or proves that there are none. */
export function diffModels(
  old: ModelOrSource,
  next: ModelOrSource,
  options: DiffOptions & LoadOptions = {},
): DiffResult {
  return diff(compiled(old, options), compiled(next, options), options);
}

/** Says why a decision does not give a value for these inputs, and what change of them would. */
export function whyNot(model: ModelOrSource, inputs: Inputs, options: WhyNotOptions & LoadOptions): WhyNot {
  return explainMiss(compiled(model, options), inputs, options);
}

/** An editor asks for the cells at each keystroke in the inputs. */
const translations = new WeakMap<CompiledModel, Translation>();

/** Which cells of each rule pass on these inputs, in the tables of one decision or knowledge model, or of all. */
export function matchCells(
  model: ModelOrSource,
  inputs: Inputs,
  options: Pick<WhyNotOptions, "decision" | "answers" | "clock"> & LoadOptions = {},
): TableMatch[] {
  const loaded = compiled(model, options);
  if (!translations.has(loaded)) translations.set(loaded, translate(loaded, { isGiven: () => true }));
  const translation = translations.get(loaded)!;
  translation.terms.now.setTime(options.clock?.().getTime() ?? Date.now());
  return unmetered(() => matchTables(translation, { inputs, answers: options.answers }, options.decision));
}

/** Inputs for a first call. Where it can find such, they fire rules and bring no diagnostics. */
export function exampleInputs(model: ModelOrSource, options: Selection & LoadOptions = {}): Record<string, HostValue> {
  return exampleFor(compiled(model, options), { decision: options.decision, service: options.service });
}

/** Cases that fire each reachable rule and both sides of its bounds, and expect what the model answers today. */
export function generateTests(model: ModelOrSource, options: BudgetOptions & LoadOptions = {}): GeneratedTests {
  return generate(compiled(model, options), options);
}

/** What a model decides, from what and how. `formatDescription` makes prose of it. */
export function describeModel(model: ModelOrSource, options: Selection & LoadOptions = {}): ModelDescription {
  return describe(compiled(model, options), { decision: options.decision, service: options.service });
}

/** Two self-contained JSON Schemas. */
export function jsonSchemas(model: ModelOrSource, options: Selection & LoadOptions = {}): ModelSchemas {
  return schemasOf(compiled(model, options), options);
}

/** A TypeScript module whose type `name`, by default made from the model's, is for `loadModel<Name>`. */
export function typeScriptTypes(
  model: ModelOrSource,
  options: { name?: string } & Selection & LoadOptions = {},
): string {
  const loaded = compiled(model, options);
  const isWhole = options.decision === undefined && options.service === undefined;
  return typeScriptOf(schemasOf(loaded, options, isWhole), options.name ?? typeNameOf(loaded.definitions.name));
}
