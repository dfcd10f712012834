// What the analysis and the other layers above may use of the engine, beside the public `Model`.
export type { AgentOptions } from "./agents/consult.ts";
export { consult, type EvaluateOptions } from "./evaluate.ts";
export { outcomeOf } from "./expressions/site.ts";
export type { CodeGenerator, Generated, Target } from "./hot.ts";
export { CompiledModel } from "./model.ts";
export { compileOperation, evaluator, type Operation } from "./operation.ts";
export { checkRecord } from "./records/replay.ts";
export { REDACTED } from "./redaction/data.ts";
export { fitsModel, isReadByRules } from "./redaction/paths.ts";
export type { Axis } from "./table/axis.ts";
export { Classes, NULL_CLASS, OTHER_CLASS, type Spans } from "./table/classes.ts";
export { indexed, type LookUp, lookUpOf } from "./table/indexed.ts";
export { compareRanks, type Results } from "./table/results.ts";
export { SEVERAL, spansByRule } from "./table/rule-index.ts";
export { formatValue } from "./trace/explain.ts";
export type { Trace } from "./trace/trace.ts";
export type { TableRun } from "./trace/tracer.ts";
export { runTrial } from "./trial.ts";
