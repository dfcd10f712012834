// Runs an example through the engine. No example is shown, and nothing counts as refuted, until it has been.
import { selectorOf } from "../analysis/probe.ts";
import type { Diagnostic } from "../diagnostics/index.ts";
import { type CompiledModel, compileOperation, runTrial, type TableRun } from "../engine/index.ts";
import { Effects, evaluating } from "../feel/effects.ts";
import { type HostValue, toHost } from "../feel/host/write.ts";
import { Context } from "../feel/values/context.ts";
import type { Value } from "../feel/values/value.ts";
import { type ExprOf, type GraphNode, isGiven, type Local, type Reference } from "../resolve/index.ts";
import { type Formula, lookUp, type Models } from "./formula.ts";

export type Values = Readonly<Record<string, Value>>;

/** All that one run depends on. */
export interface Example {
  readonly inputs: Values;
  /** By the name of each agent decision. Null is no answer. */
  readonly answers: Values;
  readonly oldAnswers: Values;
  readonly clock: Date;
  readonly timeZone?: string;
}

export interface Tried {
  readonly value: Value;
  readonly error?: Diagnostic;
  /** The tables that ran. */
  readonly tables?: readonly TableRun[];
}

const firstError = (diagnostics: readonly Diagnostic[]): Diagnostic | undefined =>
  diagnostics.find(({ severity }) => severity === "error");

export const toHostValues = (values: Values): Record<string, HostValue> =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, toHost(value, "auto")]));

export function tryNode(model: CompiledModel, node: GraphNode, { inputs, answers, clock, timeZone }: Example): Tried {
  if (isGiven(node)) return { value: inputs[node.name] ?? null };
  const selection = { decision: selectorOf(model, node) };
  const time = { clock: () => clock, timeZone };
  const { outputs, decisions, diagnostics } = runTrial(model.program, selection, inputs, toHostValues(answers), time);
  return {
    value: Object.values(outputs)[0],
    error: firstError(diagnostics),
    tables: decisions.flatMap(({ tables }) => tables),
  };
}

/** `reads` are the results of the formula's reads, in their order. It fails where any of them does. */
export function tryFormula({ model, old }: Models, formula: Formula, example: Example): Tried & { reads: Tried[] } {
  const { node } = formula;
  const reads = formula.reads.map((read) =>
    read.isOld
      ? tryNode(old!, read.node, { ...example, answers: example.oldAnswers })
      : tryNode(model, read.node, example),
  );
  const failed = reads.find(({ error }) => error);
  if (failed) return { value: null, error: failed.error, reads };
  const values = reads.map(({ value }) => value);
  const args = node.requires.map(({ name }) => lookUp(formula.reads, name, values, Context.from) ?? null);
  const diagnostics: Diagnostic[] = [];
  const positionOf = (outer: Reference | Local): number => (outer as ExprOf<"node">).node.slot;
  const run = (): Value | undefined => compileOperation(node.logic, node, node, positionOf)(args, diagnostics);
  const value = evaluating(model.program.limits, new Effects({ clock: () => example.clock }), run);
  return value === undefined ? { value: null, error: firstError(diagnostics), reads } : { value, reads };
}
