// Finds one key in contexts, and judges where one lacks it.
import { didYouMean, misspellingOf } from "../../diagnostics/index.ts";
import { spend } from "../../feel/limits.ts";
import { Context, type Shape } from "../../feel/values/context.ts";
import { Fault } from "../../feel/values/fault.ts";
import { propertyHint } from "../../feel/values/hints.ts";
import { describe, quote } from "../../feel/values/print.ts";
import type { Value } from "../../feel/values/value.ts";
import { type ExprOf, isTestedForNull } from "../../resolve/index.ts";
import type { Run } from "./run.ts";
import type { Environment, Scope } from "./scope.ts";
import type { Site } from "./site.ts";

/** What comparing one key with a name costs. */
export const KEY_STEPS = 30;

export class Field {
  declare private readonly expr: ExprOf<"path" | "item field">;
  declare private readonly site: Site;
  declare private readonly environment: Environment;
  /** The last shape that was read, and where the key lay in it. */
  declare private shape: Shape | undefined;
  declare private index: number;
  /** The last shape that lacked the key, and the key of it that may be a misspelling. */
  declare private lacking: { shape: Shape; near: string | undefined } | undefined;

  constructor(expr: ExprOf<"path" | "item field">, scope: Scope) {
    this.expr = expr;
    this.site = scope.site(expr);
    this.environment = scope.environment;
    this.shape = undefined;
    this.index = -1;
    this.lacking = undefined;
  }

  /** The entry's value; undefined where the value is no context, or has no such entry. */
  of(run: Run, value: Value, isItem: boolean): Value | undefined {
    if (!(value instanceof Context)) return undefined;
    const { shape } = value;
    if (shape !== this.shape) {
      const index = shape.indexOf(this.expr.name);
      if (index >= shape.given) return this.missing(run, value, isItem);
      this.shape = shape;
      this.index = index;
    }
    return this.index < 0 ? undefined : value.values[this.index];
  }

  /** `isItem` says that the holder is one of a list's items, in a filter or a projection, which need not be alike. */
  missing(run: Run, holder: Value, isItem: boolean): null {
    const { site, expr, environment } = this;
    const { name } = expr;
    const noEntry = (hint?: string): Fault =>
      new Fault("missing-entry", `${describe(holder)} has no entry ${quote(name)}`, hint);
    // What made the holder null has most likely been said, and each of its paths would only say it again.
    if (holder === null) return run.diagnostics.length > 0 || run.failure ? null : site.warn(run, noEntry);
    if (!(holder instanceof Context)) return site.fail(run, noEntry(propertyHint(holder, name)));

    const { shape } = holder;
    if (this.lacking?.shape !== shape) {
      spend(KEY_STEPS * shape.undeclared.length);
      this.lacking = { shape, near: misspellingOf(name, shape.undeclared) };
    }
    const { near } = this.lacking;
    const failsClosed = environment.dialect.onError === "fail";
    const logic = run.decision?.logic ?? environment.root;
    if (near === undefined && logic && isTestedForNull(logic, expr)) return null;
    const fault = (): Fault => {
      if (shape.indexOf(name) < 0)
        return noEntry(didYouMean(name, near === undefined ? shape.keys.slice(0, 100) : [near]));
      if (near !== undefined)
        return new Fault(
          "misspelt-input",
          `the input has an unknown field ${quote(near)}`,
          `did you mean ${quote(name)}?`,
        );
      return new Fault(
        "missing-input",
        `the input's field ${quote(name)} was not given`,
        "if it has no value, give it as null",
      );
    };
    const isTolerated = isItem || !failsClosed || environment.dialect.tolerates?.("missing-entry", expr);
    return near === undefined && isTolerated ? site.warn(run, fault) : site.fail(run, fault(), !shape.isInput);
  }
}
