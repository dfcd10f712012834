// Tells which version of Camunda a model was made for.
import { type Diagnostic, diagnostic, type Location } from "../../diagnostics/index.ts";
import { Warning } from "../../feel/values/fault.ts";
import type { Value } from "../../feel/values/value.ts";
import type { Definitions, Element } from "../../model/index.ts";
import { isWrapped } from "../juel/parser.ts";
import { isFeel } from "../standard.ts";
import { someTextOf } from "../texts.ts";

export interface Origin {
  /** Undefined where both versions would run the model. */
  version: 7 | 8 | undefined;
  /** Whether the file or the caller names the version. If not, it is inferred from what the model holds. */
  stated: boolean;
}

const HINT = 'set the dialect to "camunda7" or "camunda" (Camunda 8), with the option `dialect` or --dialect';

/** The value to go on with, and a warning that the other version has another. */
export function ambiguous(value: Value, difference: string): Warning {
  return new Warning(value, "ambiguous-dialect", `the file names no Camunda version, and ${difference}`, HINT);
}

export function ambiguityAt(location: Location, difference: string): Diagnostic {
  const { code, message, hint } = ambiguous(null, difference);
  return diagnostic("note", code, message, location, hint);
}

/** The value of an attribute in one of Camunda's namespaces, or in those of its forks. */
export function camundaAttribute({ attributes }: Element, name: string): string | undefined {
  return attributes?.find((each) => each.name === name && each.namespace !== "")?.value.trim() || undefined;
}

export function originOf(model: Definitions, isLegacy: boolean): Origin {
  const platform = camundaAttribute(model, "executionPlatform") ?? "";
  if (/cloud|camunda 8/i.test(platform)) return { version: 8, stated: true };
  if (platform) return { version: 7, stated: true };
  const needs7 =
    isLegacy ||
    !isFeel(model.expressionLanguage) ||
    model.decisions.some((decision) => camundaAttribute(decision, "historyTimeToLive")) ||
    someTextOf(model, (text, language) => !isFeel(language) || isWrapped(text));
  const needs8 = model.decisions.some(({ logic }) =>
    logic?.kind === "decisionTable"
      ? logic.hitPolicy === "PRIORITY" || logic.hitPolicy === "OUTPUT ORDER"
      : logic && logic.kind !== "literalExpression" && logic.kind !== "unknown",
  );
  return { version: needs7 === needs8 ? undefined : needs7 ? 7 : 8, stated: false };
}
