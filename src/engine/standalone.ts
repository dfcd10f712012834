// One FEEL expression on its own, whose names read the caller's inputs.
import { type Diagnostic, didYouMean, hasErrors, isWorthSeeking } from "../diagnostics/index.ts";
import { chosenEffects, evaluating, type TimeOptions } from "../feel/effects.ts";
import { checkInputs, type Inputs } from "../feel/host/inputs.ts";
import { type Exactness, type HostValue, toHost } from "../feel/host/write.ts";
import { asLimitError, type Limits, metered } from "../feel/limits.ts";
import { hintIn } from "../feel/syntax/hints.ts";
import { Fault } from "../feel/values/fault.ts";
import { quote } from "../feel/values/print.ts";
import {
  isTestedForNull,
  type Language,
  type Reference,
  type ResolvedExpression,
  resolveExpression,
} from "../resolve/index.ts";
import { compileWhole } from "./expressions/compile.ts";
import { type Code, Run } from "./expressions/run.ts";
import type { Scope } from "./expressions/scope.ts";
import { type CodeGenerator, HotPath } from "./hot.ts";
import { Input, suggestedKeys } from "./inputs.ts";

export interface ValueOptions extends TimeOptions {
  /** True gives every number as a `Decimal`; "auto" only those that a double would change. */
  exact?: Exactness;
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
  const { dialect } = unit;
  const inputs = nodes.map((node) => new Input(node));
  const names = new Set(nodes.map(({ name }) => name));
  const isKnown = (key: string): boolean => names.has(key);
  /** What a name that is not defined may have been meant for. */
  const namesGiven = (run: Run): string[] => [
    ...suggestedKeys(run, isKnown),
    ...[...names].filter((name) => name in run.inputs),
    ...["true", "false", "null"],
  ];

  function read(reference: Reference, scope: Scope): Code {
    const { slot, name } = reference.kind === "binding" ? reference.input : reference.node;
    const input = inputs[slot];
    if (reference.kind === "given") return input.code(scope.compile(reference.otherwise).code);
    const site = scope.site(reference);
    return input.code((run) => {
      if (isTestedForNull(logic, reference) && input.misspelling(run, isKnown) === undefined) return null;
      if (dialect.readsUndeclared) return input.missing(run, isKnown, true);
      return run.fail(site, () => {
        const hint = isWorthSeeking(run.diagnostics) ? didYouMean(name, namesGiven(run)) : undefined;
        return site.describe(new Fault("unknown-name", `${quote(name)} is not defined`, hint ?? hintIn(name)), "error");
      });
    });
  }
  diagnostics.push(...found);
  const errors = found.filter(({ severity }) => severity === "error");
  const code = compileWhole(
    logic,
    errors,
    { suspends: false, tracing: false, dialect, root: logic, read },
    diagnostics,
  );
  return (run) => {
    const value = code(run);
    const hasFailed = run.failure !== undefined;
    if (hasFailed) run.confirmErrors();
    run.conclude();
    return hasFailed && dialect.onError === "fail" ? null : value;
  };
}

export function compileExpression(
  text: string,
  language: Language,
  limits: Limits,
  generator?: CodeGenerator,
): CompiledFeel {
  const diagnostics: Diagnostic[] = [];
  const resolved = metered(limits, () => resolveExpression(text, language));
  const code = metered(limits, () => compileResolved(resolved, diagnostics));
  const hot = new HotPath(hasErrors(diagnostics) ? undefined : generator, () => ({
    outputs: [{ name: undefined, value: resolved.logic }],
    dialect: language.dialect,
    nodes: resolved.inputs,
    spellingsOf: ({ name }) => [[name]],
  }));

  function evaluate(given: Inputs = {}, options?: ValueOptions): FeelResult {
    const inputs = checkInputs(given);
    const effects = chosenEffects(options);
    const quick = hot.run(inputs, options?.exact, limits, effects) as HostValue | undefined;
    if (quick !== undefined) return { value: quick, diagnostics: [] };
    const run = new Run(inputs, resolved.inputs.length);
    try {
      const value = evaluating(limits, effects, () => toHost(code(run), options?.exact));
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
