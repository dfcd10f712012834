// Camunda 7 and 8, and the files that do not say which of them they are for.
import type { Diagnostic } from "../../diagnostics/index.ts";
import type { Decision, DecisionTable, Definitions } from "../../model/index.ts";
import type { Dialect } from "../dialect.ts";
import { isFeel } from "../standard.ts";
import { bindingsOf } from "./bindings.ts";
import { operands } from "./feel.ts";
import { camundaLibrary } from "./library.ts";
import { isLegacy, noteIndexes, pathsIn, readersOf } from "./reading.ts";
import { quirksOf, transformTable } from "./tables.ts";
import { resultConversion, typeName, withCheckedParameters } from "./types.ts";
import { originOf } from "./version.ts";

/** With no version, the model's markers and contents choose it. */
export function camunda(version: 7 | 8 | undefined, model?: Definitions): Dialect {
  const legacy = version !== 8 && model !== undefined && isLegacy(model);
  const origin = version || !model ? { version, stated: true } : originOf(model, legacy);
  const library = camundaLibrary();
  const readers = readersOf({ origin, legacy, library, inModel: model !== undefined });
  const readsPath = pathsIn(model!, readers, library);
  /** A transformed table's types describe its values, and those that were written decide the conversions. */
  const written = new Map<object, DecisionTable>();

  function transformDecision(decision: Decision, diagnostics: Diagnostic[]): Decision {
    const { logic } = decision;
    const variable = decision.variable && { ...decision.variable, typeRef: typeName(decision.variable.typeRef) };
    if (model?.dmnVersion === "1.1" && origin.version !== 8 && !legacy && isFeel(model.expressionLanguage))
      noteIndexes(decision, diagnostics);
    if (logic?.kind === "literalExpression") return { ...decision, variable, logic: { ...logic, typeRef: undefined } };
    if (logic?.kind !== "decisionTable") return { ...decision, variable };
    const table = transformTable(logic, decision, origin, diagnostics);
    written.set(table, logic);
    return { ...decision, variable, logic: table };
  }

  return {
    name: origin.version === 7 ? "camunda7" : "camunda",
    library,
    readsUndeclared: true,
    onError: "continue",
    trustsInputs: true,
    toleratesBadCalls: true,
    bindings: (decision) => bindingsOf(decision, origin, readsPath),
    keepsMistyped: true,
    operands,
    conversionOf: (decision) => resultConversion(decision, origin),
    quirksOf: (table) => quirksOf(written.get(table) ?? table, origin),
    transform(definitions, diagnostics) {
      const decisions = definitions.decisions.map((decision) => transformDecision(decision, diagnostics));
      const knowledgeModels = definitions.knowledgeModels.map(withCheckedParameters);
      return { ...definitions, decisions, knowledgeModels };
    },
    ...readers,
  };
}
