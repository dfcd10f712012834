// Finds the texts of a model's logic.
import type { Definitions, Expression } from "../model/index.ts";
import { allBoxes } from "../model/walk.ts";

/** `isTest` tells a table's input cells from all other texts. */
export type TextTest = (text: string, language: string | undefined, isTest: boolean) => boolean;

/** Whether any text of the logic passes the test. */
export function someText(logic: Expression | undefined, test: TextTest): boolean {
  return allBoxes(logic).some((box) => {
    if (box.kind === "literalExpression") return test(box.text, box.expressionLanguage, false);
    if (box.kind === "agentDecision") return box.bindings.some(({ feel }) => test(feel, undefined, false));
    if (box.kind !== "decisionTable") return false;
    const heads = [...box.inputs.map(({ expression }) => expression), ...box.outputs.map((each) => each.defaultValue)];
    return (
      heads.some((head) => head && test(head.text, head.expressionLanguage, false)) ||
      box.rules.some(
        ({ when, then, whenDetails, thenDetails }) =>
          when.some((text, column) => test(text, whenDetails?.[column]?.expressionLanguage, true)) ||
          then.some((text, column) => test(text, thenDetails?.[column]?.expressionLanguage, false)),
      )
    );
  });
}

export function someTextOf({ decisions, knowledgeModels }: Definitions, test: TextTest): boolean {
  return [...decisions, ...knowledgeModels].some(({ logic }) => someText(logic, test));
}
