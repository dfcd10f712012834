// Hands a model to dmn-js and takes its edits back. The model is never replaced by what the editor writes: only what
// differs between its output before and after an edit is applied, so nothing that it fails to keep can be lost.
import { type Decision, type DecisionTable, type Definitions, type Rule, readModel, writeDmn } from "ruling/formats";
import { isSame, merge } from "./merge.ts";
import { withMeantServices } from "./services.ts";

export interface Exchange {
  /** DMN 1.3 for the editor. */
  xml: string;
  /** Takes what the editor writes before any edit. Gives a function from what it writes later to the edited model. */
  begin(untouched: string): (edited: string) => Definitions;
}

/** dmn-js finds each part of a table by its id. Ids that are only lent for this start so. */
const LENT = "lent-to-editor-";

const mapTables = (model: Definitions, map: (table: DecisionTable, owner: Decision) => DecisionTable): Definitions => ({
  ...model,
  decisions: model.decisions.map((each) =>
    each.logic?.kind === "decisionTable" ? { ...each, logic: map(each.logic, each) } : each,
  ),
});

function lendIds(table: DecisionTable): DecisionTable {
  let next = 0;
  const named = <Part extends { id?: string }>(part: Part): Part => (part.id ? part : { ...part, id: LENT + next++ });
  const rules = table.rules.map((rule) => ({
    ...named(rule),
    whenDetails: rule.when.map((_, at) => named(rule.whenDetails?.[at] ?? {})),
    thenDetails: rule.then.map((_, at) => named(rule.thenDetails?.[at] ?? {})),
  }));
  const inputs = table.inputs.map((input) => ({ ...named(input), expression: named(input.expression) }));
  return { ...named(table), inputs, outputs: table.outputs.map(named), rules };
}

function returnIds(table: DecisionTable): DecisionTable {
  const unnamed = <Part extends { id?: string }>(part: Part): Part => {
    const { id, ...rest } = part;
    return id?.startsWith(LENT) ? (rest as Part) : part;
  };
  const rules = table.rules.map((rule) => {
    const bare = { ...unnamed(rule) };
    for (const side of ["whenDetails", "thenDetails"] as const) {
      bare[side] = rule[side]?.map((cell) => unnamed(cell ?? {}));
      if (!bare[side]?.some((cell) => Object.keys(cell).length > 0)) delete bare[side];
    }
    return bare;
  });
  const inputs = table.inputs.map((input) => ({ ...unnamed(input), expression: unnamed(input.expression) }));
  return { ...unnamed(table), inputs, outputs: table.outputs.map(unnamed), rules };
}

/** dmn-js shows a rule's description as its annotation, and knows no annotation columns. */
const showsAnnotation = ({ annotations, rules }: DecisionTable): boolean =>
  annotations.length > 0 && !rules.some(({ description }) => description);

const describe = (rule: Rule): Rule => ({ ...rule, description: rule.annotations?.[0] || undefined });

function annotate({ description = "", ...rule }: Rule, { annotations: columns }: DecisionTable): Rule {
  if (description === (rule.annotations?.[0] ?? "")) return rule;
  return { ...rule, annotations: columns.map((_, at) => (at === 0 ? description : (rule.annotations?.[at] ?? ""))) };
}

/** For the table of one decision or, with none named, for the graph. */
export function exchange(model: Definitions, decision?: string): Exchange {
  let isAnnotated = false;
  const lent = mapTables(model, (table, { id }) => {
    if (id !== decision) return table;
    isAnnotated = showsAnnotation(table);
    return lendIds(isAnnotated ? { ...table, rules: table.rules.map(describe) } : table);
  });
  // Rules that are not on the screen stay out, so that a model of any size opens at once.
  const slim = mapTables(lent, (table, { id }) => (id === decision ? table : { ...table, rules: [] }));
  const xml = writeDmn(slim, { version: "1.3" });
  // An edit of the graph builds on the diagram that the writer has completed, and on the ids that its edges point at.
  const original = decision === undefined ? merge(lent, slim, readModel(xml)) : lent;

  return {
    xml,
    begin(untouched) {
      const before = readModel(untouched);
      return (edited) => {
        const after = withMeantServices(before, readModel(edited));
        if (isSame(before, after)) return model;
        return mapTables(merge(original, before, after), (table, { id }) => {
          if (id !== decision) return table;
          return returnIds(isAnnotated ? { ...table, rules: table.rules.map((rule) => annotate(rule, table)) } : table);
        });
      };
    },
  };
}
