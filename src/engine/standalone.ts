// One FEEL expression on its own, whose names read the caller's inputs.
import { type Diagnostic, didYouMean } from "../diagnostics/index.ts";
import { type Clock, Effects, evaluating } from "../feel/effects.ts";
import { checkInputs, type Inputs } from "../feel/host/inputs.ts";
import { type Exactness, type HostValue, toHost } from "../feel/host/write.ts";
import { asLimitError, type Limits, metered } from "../feel/limits.ts";
import { hintIn } from "../feel/syntax/hints.ts";
import { Fault } from "../feel/values/fault.ts";
import { quote } from "../feel/values/print.ts";
import { type Language, type Reference, type ResolvedExpression, resolveExpression } from "../resolve/index.ts";
import { compileWhole } from "./expressions/compile.ts";
import { type Code, Run } from "./expressions/run.ts";
import type { Scope } from "./expressions/scope.ts";
import { Input, unknownKeys } from "./inputs.ts";

export interface ValueOptions {
  /** True gives every number as a `Decimal`; "auto" only those that a double would change. */
  exact?: Exactness;
  /** Read once, by the first `now()` or `today()`. */
  clock?: Clock;
}

export interface FeelResult {
  value: HostValue;
  diagnostics: Diagnostic[];
}

export interface CompiledFeel {
  /** Problems found while compiling. With an error among them, the expression evaluates to null. */
  readonly diagnostics: readonly Diagnostic[];
  evaluate(inputs?: Inputs, options?: ValueOptions): FeelResult;
}

function compileResolved(
  { logic, unit, inputs: nodes, diagnostics: found }: ResolvedExpression,
  diagnostics: Diagnostic[],
): Code {
  const inputs = nodes.map((node) => new Input(node));
  const isKnown = (key: string): boolean => nodes.some(({ name }) => name === key);

  function read(reference: Reference, scope: Scope): Code {
    const { slot, name } = reference.kind === "binding" ? reference.input : reference.node;
    const input = inputs[slot];
    if (reference.kind === "given") return input.code(scope.compile(reference.otherwise).code);
    if (unit.dialect.readsUndeclared) return input.code((run) => input.missing(run, isKnown, true));
    const site = scope.site(reference);
    return input.code((run) => {
      const isNew = !run.session.reported.has(site);
      const near = isNew ? didYouMean(name, [...unknownKeys(run, () => false), "true", "false", "null"]) : undefined;
      return site.fail(run, new Fault("unknown-name", `${quote(name)} is not defined`, near ?? hintIn(name)));
    });
  }
  diagnostics.push(...found);
  const errors = found.filter(({ severity }) => severity === "error");
  return compileWhole(logic, errors, { suspends: false, tracing: false, read }, diagnostics);
}

export function compileExpression(text: string, language: Language, limits: Limits): CompiledFeel {
  const diagnostics: Diagnostic[] = [];
  const resolved = metered(limits, () => resolveExpression(text, language));
  const code = metered(limits, () => compileResolved(resolved, diagnostics));

  function evaluate(given: Inputs = {}, options?: ValueOptions): FeelResult {
    const run = new Run(checkInputs(given), resolved.inputs.length);
    try {
      const value = evaluating(limits, new Effects(options?.clock), () => toHost(code(run), options?.exact));
      return { value, diagnostics: run.diagnostics };
    } catch (error) {
      const { diagnostic } = asLimitError(error);
      return {
        value: null,
        diagnostics: [...run.diagnostics, { ...diagnostic, location: { text, ...diagnostic.location } }],
      };
    }
  }
  return { diagnostics, evaluate };
}
