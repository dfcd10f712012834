// How a decision or a function finds its value, in words.
import { counted, cut, listed, oneLine } from "../../diagnostics/index.ts";
import type { AgentDecision, DecisionTable, Expression } from "../../model/index.ts";
import { boxesIn } from "../../model/walk.ts";

const MAX_FORMULA_LENGTH = 200;

/** The name of the decision that has an id. */
type NameOf = (id: string) => string;

const policies = {
  UNIQUE: "of which only one may match",
  FIRST: "of which the first that matches decides",
  PRIORITY: "of which the matching one with the highest priority decides",
  ANY: "of which all that match must agree",
  COLLECT: "and lists the results of all that match",
  "RULE ORDER": "and lists the results of all that match, in the order of the rules",
  "OUTPUT ORDER": "and lists the results of all that match, by their priority",
};

const aggregations = {
  SUM: "and adds up the results of all that match",
  COUNT: "and counts the results of all that match",
  MIN: "and takes the lowest result of all that match",
  MAX: "and takes the highest result of all that match",
};

const formula = (text: string): string => `\`${cut(oneLine(text).trim(), MAX_FORMULA_LENGTH)}\``;

function tableInWords({ rules, hitPolicy = "UNIQUE", aggregation, outputs }: DecisionTable): string {
  const policy = hitPolicy === "COLLECT" && aggregation ? aggregations[aggregation] : policies[hitPolicy];
  const defaults = outputs.flatMap(({ name, defaultValue }) =>
    defaultValue?.text.trim() ? formula(defaultValue.text) + (outputs.length > 1 ? ` for ${name}` : "") : [],
  );
  const otherwise = defaults.length > 0 ? `, or gives ${listed(defaults)} where none does` : "";
  return `uses a table of ${counted(rules.length, "rule")}, ${policy}${otherwise}`;
}

function agentInWords({ bindings, policy = {} }: AgentDecision, nameOf: NameOf): string {
  const sees = bindings.length > 0 ? `sees only ${listed(bindings.map(({ feel }) => formula(feel)))}` : "sees no input";
  const failures = {
    error: "fails",
    null: "is null",
    fallback: `falls back on ${nameOf(policy.fallbackDecision ?? "")}`,
  };
  return `asks an agent, which ${sees}, and ${failures[policy.onFailure ?? "error"]} where it gets no valid answer`;
}

/** The rest of a sentence that starts with "It". */
function boxInWords(box: Expression, nameOf: NameOf): string {
  switch (box.kind) {
    case "literalExpression":
      return `computes ${formula(box.text)}`;
    case "decisionTable":
      return tableInWords(box);
    case "agentDecision":
      return agentInWords(box, nameOf);
    case "context": {
      const names = listed(box.entries.flatMap(({ variable }) => variable?.name ?? []));
      const result = box.entries.find(({ variable }) => !variable)?.value;
      if (!result) return names ? `works out ${names} in turn` : "is an empty structure";
      return names ? `works out ${names}, and then ${boxInWords(result, nameOf)}` : boxInWords(result, nameOf);
    }
    case "invocation":
      return `calls ${box.callee?.kind === "literalExpression" ? oneLine(box.callee.text).trim() : "a function"}`;
    case "functionDefinition":
      return `defines a function of ${listed(box.parameters.map(({ name }) => name)) || "no parameters"}`;
    case "list":
      return `lists ${counted(box.elements.length, "item")}`;
    case "relation":
      return `holds ${counted(box.rows.length, "row")} of data`;
    case "conditional":
      return "chooses between two values by a condition";
    case "filter":
      return "keeps the items of a list that meet a condition";
    case "for":
      return "computes a value for each item of a list";
    case "some":
    case "every":
      return `tests whether ${box.kind} item of a list meets a condition`;
    case "unknown":
      return "has logic that Ruling does not run";
  }
}

/** The tables and agents inside a box. A reader must not miss that a decision asks a language model. */
function partsInWords(box: Expression, nameOf: NameOf): string[] {
  return boxesIn(box).flatMap((inner, at) => {
    if (!inner) return [];
    const name = box.kind === "context" ? box.entries[at].variable?.name : "A part of it";
    const isTold = name !== undefined && (inner.kind === "decisionTable" || inner.kind === "agentDecision");
    return isTold ? `${name} ${boxInWords(inner, nameOf)}.` : partsInWords(inner, nameOf);
  });
}

export function logicInWords(box: Expression | undefined, nameOf: NameOf): string {
  return box ? [`It ${boxInWords(box, nameOf)}.`, ...partsInWords(box, nameOf)].join(" ") : "It has no logic.";
}
