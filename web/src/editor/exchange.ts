// Hands a model to dmn-js and takes its edits back. The model is never replaced by what the editor writes: only what
// differs between its output before and after an edit is applied, so nothing that it fails to keep can be lost.
import { type Decision, type DecisionTable, type Definitions, type Rule, readModel, writeDmn } from "ruling/formats";
import { changeTable, withOwner } from "../workspace/logic.ts";
import type { Owner } from "../workspace/places.ts";
import { isSame, merge } from "./merge.ts";
import { withMeantServices } from "./services.ts";

interface Exchange {
  /** DMN 1.3 for the editor. */
  xml: string;
  /** Takes what the editor writes before any edit. Gives a function from what it writes later to the edited model. */
  begin(untouched: string): (edited: string) => Definitions;
}

/** dmn-js finds each part of a table by its id. The temporary ids that are added for it have this prefix. */
const LENT = "lent-to-editor-";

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

const withoutRules = <Each extends Owner>(owner: Each): Each =>
  owner.logic ? { ...owner, logic: changeTable(owner.logic, undefined, (table) => ({ ...table, rules: [] })) } : owner;

/** Rules are not on the screen, so they stay out, and a model of any size opens at once. */
export function graphExchange(model: Definitions): Exchange {
  const slim = {
    ...model,
    decisions: model.decisions.map(withoutRules),
    knowledgeModels: model.knowledgeModels.map(withoutRules),
  };
  const xml = writeDmn(slim, { version: "1.3" });
  let original: Definitions | undefined;
  return {
    xml,
    begin(untouched) {
      let before: Definitions | undefined;
      return (edited) => {
        before ??= readModel(untouched);
        // An edit builds on the diagram that the writer has completed, and on the ids that its edges point at.
        original ??= merge(model, slim, readModel(xml));
        const after = withMeantServices(before, readModel(edited));
        return isSame(before, after) ? model : merge(original, before, after);
      };
    },
  };
}

const NO_REQUIREMENTS = { requiredInputs: [], requiredDecisions: [], requiredKnowledge: [], authorityRequirements: [] };

/** The decision, and what it requires: dmn-js offers those names in its cells. */
function aloneIn(model: Definitions, decision: Decision): Definitions {
  const { requiredInputs, requiredDecisions, requiredKnowledge } = decision;
  const required = new Set([...requiredInputs, ...requiredDecisions, ...requiredKnowledge].map(({ target }) => target));
  const isRequired = ({ id }: { id: string }) => required.has(id) && id !== decision.id;
  const bare = <Each extends Owner>(owner: Each) => withoutRules({ ...owner, ...NO_REQUIREMENTS });
  return {
    ...model,
    decisions: [{ ...decision, authorityRequirements: [] }, ...model.decisions.filter(isRequired).map(bare)],
    knowledgeModels: model.knowledgeModels.filter(isRequired).map(bare),
    inputData: model.inputData.filter(isRequired),
    ...{ decisionServices: [], knowledgeSources: [], diagrams: undefined, elementOrder: undefined },
  };
}

/** Only the table comes back, and the rest of the model is not written out at each keystroke. */
export function tableExchange(model: Definitions, id: string): Exchange {
  const decisionIn = ({ decisions }: Definitions) => decisions.find((each) => each.id === id)!;
  const tableIn = (xml: string) => decisionIn(readModel(xml)).logic;
  const decision = decisionIn(model);
  const table = decision.logic as DecisionTable;
  const isAnnotated = showsAnnotation(table);
  const lent = lendIds(isAnnotated ? { ...table, rules: table.rules.map(describe) } : table);
  return {
    xml: writeDmn(aloneIn(model, { ...decision, logic: lent }), { version: "1.3" }),
    begin(untouched) {
      const before = tableIn(untouched);
      return (edited) => {
        const next = merge(lent, before, tableIn(edited));
        if (next === lent) return model;
        const rules = isAnnotated ? next.rules.map((rule) => annotate(rule, next)) : next.rules;
        return withOwner(model, { ...decision, logic: returnIds({ ...next, rules }) });
      };
    },
  };
}
