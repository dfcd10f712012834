// KIE (Drools, Kogito), and Trisotech, which shares its aggregates. `bench/drools/` compares this with Drools.
import type { Decision, DecisionTable, Expression, KnowledgeModel } from "../../model/index.ts";
import { allBoxes } from "../../model/walk.ts";
import type { Dialect } from "../dialect.ts";
import { hasDefaults } from "../rows.ts";
import { standard } from "../standard.ts";
import { kieLibrary, trisotechLibrary } from "./library.ts";
import { operands, tolerates, withDecidedTests, withNullPassingNegation } from "./nulls.ts";

export const trisotech = (): Dialect => ({ ...standard, name: "trisotech", library: trisotechLibrary() });

const isCount = (box: Expression): box is DecisionTable =>
  box.kind === "decisionTable" &&
  box.hitPolicy === "COLLECT" &&
  box.aggregation === "COUNT" &&
  box.outputs.length === 1 &&
  !hasDefaults(box);

/** KIE's COUNT counts equal outputs once, as DMN 1.1 had it. */
function countingDistinct<Owner extends Decision | KnowledgeModel>(owner: Owner): Owner {
  if (!allBoxes(owner.logic).some(isCount)) return owner;
  const logic = structuredClone(owner.logic);
  for (const table of allBoxes(logic).filter(isCount)) {
    const outputs = { ...table, aggregation: undefined, typeRef: undefined };
    const count = { kind: "literalExpression", text: "count(distinct values(outputs))" };
    Object.assign(table, {
      kind: "context",
      entries: [{ variable: { name: "outputs" }, value: outputs }, { value: count }],
    });
  }
  return { ...owner, logic };
}

/** KIE checks no result's type unless it is set up to, so its files may hold types that were never right. */
export function kie(): Dialect {
  return {
    ...standard,
    name: "kie",
    library: kieLibrary(),
    keepsMistyped: true,
    trustsArguments: true,
    enforcesColumnValues: true,
    operands,
    tolerates,
    parseExpression(text, place) {
      const node = standard.parseExpression(text, place);
      return /\bin\b/.test(text) ? withDecidedTests(node) : node;
    },
    parseUnaryTests: (text, place) => withNullPassingNegation(standard.parseUnaryTests(text, place)),
    transform: (model) => ({
      ...model,
      decisions: model.decisions.map(countingDistinct),
      knowledgeModels: model.knowledgeModels.map(countingDistinct),
    }),
  };
}
