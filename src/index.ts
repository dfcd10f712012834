// The `ruling` entry: joins the readers to the engine. It uses no Node API.

import QuickLRU from "quick-lru";
import { codeGenerator } from "./codegen/index.ts";
import { RulingError } from "./diagnostics/index.ts";
import { chooseDialect } from "./dialects/index.ts";
import type { Model, ModelTypes, Untyped } from "./engine/model.ts";
import { type CompiledFeel, compileExpression, type FeelResult, type ValueOptions } from "./engine/standalone.ts";
import { checkInputs, type Inputs } from "./feel/host/inputs.ts";
import { unusualKeys } from "./feel/host/keys.ts";
import { resolveLimits } from "./feel/limits.ts";
import { type ModelSource, readModel } from "./formats/read.ts";
import { type LanguageOptions, type LoadOptions, libraryOf, loadWith } from "./load.ts";

export { type Agent, AgentError, type AgentReply, type AgentRequest, AgentTally, type Usage } from "./agents/agent.ts";
export type { Attempt } from "./agents/ask.ts";
export {
  type Diagnostic,
  type DiagnosticCode,
  formatDiagnostic,
  hasErrors,
  type Location,
  RulingError,
  type Severity,
} from "./diagnostics/index.ts";
export type { DialectName } from "./dialects/index.ts";
export type { AsyncOptions, EvaluateOptions, Evaluation } from "./engine/evaluate.ts";
export type { Model, ModelTypes, Variable } from "./engine/model.ts";
export type { EvaluationRecord, QuestionRecord } from "./engine/records/record.ts";
export {
  type Difference as ReplayDifference,
  type Replay,
  type ReplayOptions,
  replay,
} from "./engine/records/replay.ts";
export type { CompiledFeel, FeelResult, ValueOptions } from "./engine/standalone.ts";
export type { AgentTrace, NotAsked } from "./engine/trace/agents.ts";
export { explain } from "./engine/trace/explain.ts";
export type { DecisionTrace, RuleTrace, TableTrace, Trace } from "./engine/trace/trace.ts";
export type { HostFunction } from "./feel/builtins/host.ts";
export type { Inputs } from "./feel/host/inputs.ts";
export { parseJson, stringifyJson } from "./feel/host/json.ts";
export type { HostValue } from "./feel/host/write.ts";
export { defaultLimits, type Limits } from "./feel/limits.ts";
export { Decimal } from "./feel/values/number.ts";
export type { FeelType } from "./feel/values/type.ts";
export type { ModelSource } from "./formats/read.ts";
export type { LanguageOptions, LoadOptions } from "./load.ts";
export type { Definitions } from "./model/index.ts";
export type { Selection } from "./resolve/index.ts";

export interface CompileOptions extends LanguageOptions {
  /** Names of inputs and fields that hold a keyword or a symbol, such as `Years in business`. */
  names?: readonly string[];
}

/** Reads and compiles DMN XML, VDJ or Markdown. Throws a `RulingError` only where the source is no model at all. */
export function loadModel<Types extends ModelTypes = Untyped>(
  source: ModelSource,
  options: LoadOptions = {},
): Model<Types> {
  return loadWith(readModel, codeGenerator(options.codegen), source, options) as unknown as Model<Types>;
}

/** Compiles an expression once, to evaluate it many times. */
export function compileFeel(expression: string, options: CompileOptions = {}): CompiledFeel {
  return compileWithFields(expression, options, []);
}

function compileWithFields(expression: string, options: CompileOptions, fields: readonly string[]): CompiledFeel {
  if (typeof expression !== "string") throw new RulingError("usage", "an expression must be a string");
  const dialect = chooseDialect(options.dialect);
  const language = { dialect, library: libraryOf(dialect, options.functions), names: options.names ?? [], fields };
  return compileExpression(expression, language, resolveLimits(options.limits), codeGenerator(options.codegen));
}

const MAX_CACHED_LENGTH = 2000;
const compiled = new QuickLRU<string, { variant: string; expression: CompiledFeel }>({ maxSize: 500 });

/** Evaluates one expression. The keys of `inputs` are its names, whatever they hold. */
export function evaluateFeel(
  expression: string,
  inputs: Inputs = {},
  options: CompileOptions & ValueOptions = {},
): FeelResult {
  const given = checkInputs(inputs);
  const keys = [...unusualKeys(given)];
  // A key deep in the data, such as "a-b", must not change what `a-b` means outside a filter.
  const names = [...keys.filter((key) => key in given), ...(options.names ?? [])];
  const isPlain = keys.length + names.length === 0;
  const variant = isPlain ? (options.dialect ?? "") : JSON.stringify([options.dialect, names, keys]);
  const isCacheable =
    !options.functions &&
    !options.limits &&
    !options.codegen &&
    expression?.length + variant.length <= MAX_CACHED_LENGTH;
  let entry = isCacheable ? compiled.get(expression) : undefined;
  if (entry?.variant !== variant) {
    entry = { variant, expression: compileWithFields(expression, { ...options, names }, keys) };
    if (isCacheable) compiled.set(expression, entry);
  }
  return entry.expression.evaluate(given, options);
}
