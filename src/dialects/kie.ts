// KIE (Drools, Kogito) and Trisotech, which runs on it: the standard, and aggregates that pass over nulls.
import { type Builtin, builtin, extendLibrary, type Library } from "../feel/builtins/builtin.ts";
import { standardLibrary } from "../feel/builtins/library.ts";
import { spendOnList } from "../feel/limits.ts";
import type { List } from "../feel/values/value.ts";
import type { Decision, DecisionTable, Expression, KnowledgeModel } from "../model/index.ts";
import { allBoxes } from "../model/walk.ts";
import type { Dialect } from "./dialect.ts";
import { hasDefaults } from "./rows.ts";
import { standard } from "./standard.ts";

const aggregates = ["all", "any", "count", "max", "mean", "median", "min", "mode", "stddev", "sum"];

function skippingNulls(name: string): Builtin {
  const [{ run: aggregate, returns }] = standardLibrary.get(name)!;
  const run = (list: List | null) => {
    spendOnList(list?.length ?? 0);
    const items = list?.filter((item) => item !== null) ?? [];
    return name === "sum" && list && items.length === 0 ? 0 : aggregate(items);
  };
  return builtin({ name: `nn ${name}`, parameters: { list: "list | null" }, spread: "or list", returns, run });
}

let library: Library | undefined;

export function trisotech(): Dialect {
  library ??= extendLibrary(standardLibrary, aggregates.map(skippingNulls));
  return { ...standard, name: "trisotech", library };
}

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
    ...trisotech(),
    name: "kie",
    tolerates: new Set(["null-operand", "missing-entry"]),
    keepsMistyped: true,
    transform: (model) => ({
      ...model,
      decisions: model.decisions.map(countingDistinct),
      knowledgeModels: model.knowledgeModels.map(countingDistinct),
    }),
  };
}
