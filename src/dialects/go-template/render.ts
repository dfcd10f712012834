// Renders a parsed template against its bindings. A bound value is only ever printed, and never parsed.

import type { HostValue } from "../../feel/host/write.ts";
import { checkDepth, checkStringLength, spend, spendOnString } from "../../feel/limits.ts";
import { compare } from "../../feel/values/compare.ts";
import { type Datum, entryOf, isContext, isTrue, keysOf, kindOf, show } from "./data.ts";
import { functions } from "./functions.ts";
import { type Operand, type Pipeline, ROOT, type Step, type Template, type Variable } from "./parse.ts";
import { type Span, TemplateError } from "./tokens.ts";

export interface Rendered {
  text: string;
  /** The first place that printed an entry which its context lacks. */
  missing?: Span;
}

type Variables = Map<Variable, Datum>;
type Jump = "break" | "continue" | undefined;

function evaluate(operand: Operand, dot: Datum, variables: Variables): Datum {
  spend(20);
  switch (operand.kind) {
    case "constant":
      return operand.value;
    case "dot":
      return dot;
    case "variable":
      return variables.get(operand.variable);
    case "pipeline":
      return run(operand.pipeline, dot, variables);
    case "field": {
      const holder = evaluate(operand.of, dot, variables);
      if (isContext(holder)) return entryOf(holder, operand.name);
      // As in FEEL, an entry of null is null.
      if (holder === null || holder === undefined) return holder;
      throw new TemplateError(`${kindOf(holder)} has no field "${operand.name}"`, operand);
    }
    case "call": {
      const callee = functions.get(operand.name)!;
      const args: Datum[] = [];
      for (const arg of operand.args) {
        args.push(evaluate(arg, dot, variables));
        if (callee.stopsAt !== undefined && isTrue(args.at(-1)) === callee.stopsAt) break;
      }
      try {
        const result = callee.run(args);
        if (typeof result === "string") spendOnString(result.length);
        return result;
      } catch (error) {
        throw error instanceof TemplateError ? new TemplateError(`${operand.name}: ${error.message}`, operand) : error;
      }
    }
  }
}

function run({ sets, value }: Pipeline, dot: Datum, variables: Variables): Datum {
  const result = evaluate(value, dot, variables);
  for (const variable of sets) variables.set(variable, result);
  return result;
}

/** The keys and items that `range` goes through. A context's come in the order of its keys, as in Go. */
function* turnsOf(value: Datum, { sets, value: span }: Pipeline): Generator<[Datum, Datum]> {
  if (Array.isArray(value)) yield* value.entries();
  else if (isContext(value)) for (const key of keysOf(value).sort(compare)) yield [key, value[key]];
  else if (typeof value === "number" && Number.isInteger(value) && sets.length < 2)
    for (let turn = 0; turn < value; turn++) yield [turn, turn];
  else if (value !== null && value !== undefined)
    throw new TemplateError(`range cannot go through ${kindOf(value)}`, span);
}

/** Throws a `TemplateError` where a value does not suit what the template does with it. */
export function renderTemplate({ steps, defined }: Template, bindings: Record<string, HostValue>): Rendered {
  const rendered: Rendered = { text: "" };

  function put(text: string): void {
    spend(16 + text.length);
    rendered.text += text;
    checkStringLength(rendered.text.length);
  }

  function walk(list: readonly Step[], dot: Datum, variables: Variables, depth: number): Jump {
    checkDepth(depth);
    for (const step of list) {
      const jump = take(step, dot, variables, depth + 1);
      if (jump) return jump;
    }
    return undefined;
  }

  function take(step: Step, dot: Datum, variables: Variables, depth: number): Jump {
    spend(20);
    const value = "pipeline" in step && step.pipeline ? run(step.pipeline, dot, variables) : undefined;
    switch (step.kind) {
      case "text":
        put(step.text);
        return undefined;
      case "break":
      case "continue":
        return step.kind;
      case "action":
        if (step.pipeline.sets.length > 0) return undefined;
        if (value === undefined) rendered.missing ??= step.pipeline.value;
        put(value === undefined ? "<no value>" : show(value));
        return undefined;
      case "template":
        return walk(defined.get(step.name.value as string)!, value, new Map([[ROOT, value]]), depth);
      case "if":
      case "with":
        if (!isTrue(value)) return walk(step.otherwise, dot, variables, depth);
        return walk(step.body, step.kind === "with" ? value : dot, variables, depth);
      case "range": {
        const { sets } = step.pipeline;
        let isEmpty = true;
        for (const [key, item] of turnsOf(value, step.pipeline)) {
          spend(40);
          isEmpty = false;
          if (sets.length > 1) variables.set(sets[0], key);
          if (sets.length > 0) variables.set(sets.at(-1)!, item);
          if (walk(step.body, item, variables, depth) === "break") break;
        }
        return isEmpty ? walk(step.otherwise, dot, variables, depth) : undefined;
      }
    }
  }

  walk(steps, bindings, new Map([[ROOT, bindings]]), 0);
  return rendered;
}
