// KIE (Drools, Kogito), and Trisotech, which shares its aggregates. `bench/drools/` compares this with Drools.
import { type Diagnostic, diagnostic } from "../../diagnostics/index.ts";
import type { Decision, DecisionTable, Expression, KnowledgeModel } from "../../model/index.ts";
import { allBoxes } from "../../model/walk.ts";
import type { Dialect } from "../dialect.ts";
import { hasDefaults, isBlank } from "../rows.ts";
import { standard } from "../standard.ts";
import { kieLibrary, trisotechLibrary } from "./library.ts";
import { operands, tolerates, withDecidedTests, withNullPassingNegation } from "./nulls.ts";

export const trisotech = (): Dialect => ({ ...standard, name: "trisotech", library: trisotechLibrary() });

const isCount = (box: Expression): box is DecisionTable =>
  box.kind === "decisionTable" &&
  box.hitPolicy === "COLLECT" &&
  box.aggregation === "COUNT" &&
  box.outputs.length === 1;

/** KIE's COUNT counts equal outputs once, as DMN 1.1 had it. */
function countingDistinct<Owner extends Decision | KnowledgeModel>(owner: Owner): Owner {
  if (!allBoxes(owner.logic).some(isCount)) return owner;
  const logic = structuredClone(owner.logic);
  for (const table of allBoxes(logic).filter(isCount)) {
    const outputs = { ...table, aggregation: undefined, typeRef: undefined };
    const counted = "count(distinct values(outputs))";
    // A default output stands in for the count, and is no list.
    const text = hasDefaults(table) ? `if outputs instance of list then ${counted} else outputs` : counted;
    const count = { kind: "literalExpression", text };
    Object.assign(table, {
      kind: "context",
      entries: [{ variable: { name: "outputs" }, value: outputs }, { value: count }],
    });
  }
  return { ...owner, logic };
}

const hasSomeDefaults = (box: Expression): box is DecisionTable =>
  box.kind === "decisionTable" &&
  hasDefaults(box) &&
  box.outputs.some(({ defaultValue }) => isBlank(defaultValue?.text));

/** KIE takes a table's default outputs only where every output has one. */
function withWholeDefaults<Owner extends Decision | KnowledgeModel>(
  owner: Owner,
  kind: "decision" | "knowledgeModel",
  diagnostics: Diagnostic[],
): Owner {
  if (!allBoxes(owner.logic).some(hasSomeDefaults)) return owner;
  const logic = structuredClone(owner.logic);
  for (const { outputs } of allBoxes(logic).filter(hasSomeDefaults))
    for (const output of outputs) output.defaultValue = undefined;
  const message = "Drools reads default outputs only where every output has one, so these never apply";
  const hint = "give each output a default, which may be null";
  diagnostics.push(diagnostic("warning", "ignored-default", message, { [kind]: owner.name }, hint));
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
    transform: (model, diagnostics) => ({
      ...model,
      decisions: model.decisions.map((each) => countingDistinct(withWholeDefaults(each, "decision", diagnostics))),
      knowledgeModels: model.knowledgeModels.map((each) =>
        countingDistinct(withWholeDefaults(each, "knowledgeModel", diagnostics)),
      ),
    }),
  };
}
