// What both readers require of logic, and how they keep logic that falls short of it.
import { counted, didYouMean } from "../diagnostics/index.ts";
import {
  type Aggregation,
  aggregations,
  type DecisionTable,
  type Expression,
  type FunctionDefinition,
  type HitPolicy,
  hitPolicies,
  type ItemDefinition,
  type Requirements,
  type UnknownLogic,
} from "../model/index.ts";

/** Thrown inside a reader, and caught at the nearest boxed expression or element of the graph. */
export class Malformed extends Error {}

/** The text of a literal expression that stands in for logic which DMN has no place for. Other engines fail on it. */
export const STAND_IN = "logic kept in a Ruling extension()";

/** Leaves out the properties that are undefined, so that a model is the same after JSON.stringify. */
export function defined<T extends object>(value: T): T {
  const result: Partial<T> = {};
  for (const key in value) if (value[key] !== undefined) result[key] = value[key];
  return result as T;
}

export function unknownLogic(detail: string, original: UnknownLogic["original"]): UnknownLogic {
  return defined({ kind: "unknown", detail, original });
}

/** Stands for a type that could not be read. Left out, it would check nothing; this lets no value pass. */
export function malformedType(name: string): ItemDefinition {
  return { name, typeConstraint: { text: "? = null /* the type is malformed */" } };
}

/** A knowledge model holds a function. Any other logic is the body of one with no parameters. */
export function asFunction(logic: Expression): FunctionDefinition {
  return logic.kind === "functionDefinition" ? logic : { kind: "functionDefinition", parameters: [], body: logic };
}

const signs: Record<Aggregation, string> = { SUM: "C+", COUNT: "C#", MIN: "C<", MAX: "C>" };

/** Reads the long or the short spelling of a hit policy. */
export function parseHitPolicy(text: string): { hitPolicy?: HitPolicy; aggregation?: Aggregation } {
  const spelling = text.trim().toUpperCase().replace("_", " ");
  const aggregation = aggregations.find((each) => signs[each] === spelling);
  if (aggregation) return { hitPolicy: "COLLECT", aggregation };
  return defined({ hitPolicy: hitPolicies.find((each) => each === spelling || each[0] === spelling) });
}

/** Gives the table its hit policy. A table that does not fit together becomes unknown logic that holds it. */
export function checkedTable(table: DecisionTable, hitPolicy?: string, aggregation?: string): Expression {
  let problem: string | undefined;
  const refuse = (name: string, what: string, value: string, known: readonly string[]) => {
    table.attributes = [...(table.attributes ?? []), { name, namespace: "", prefix: "", value }];
    problem ??= `"${value}" is not ${what}; ${didYouMean(value, known) ?? `use one of ${known.join(", ")}`}`;
  };
  if (hitPolicy) {
    Object.assign(table, parseHitPolicy(hitPolicy));
    if (!table.hitPolicy) refuse("hitPolicy", "a hit policy", hitPolicy, hitPolicies);
  }
  if (aggregation) {
    table.aggregation = aggregations.find((each) => each === aggregation.trim().toUpperCase());
    if (!table.aggregation) refuse("aggregation", "an aggregation", aggregation, aggregations);
  }
  problem ??= misfit(table);
  return problem ? unknownLogic(problem, table) : table;
}

function misfit({ inputs, outputs, rules }: DecisionTable): string | undefined {
  if (outputs.length === 0) return "the decision table has no output";
  const index = rules.findIndex(({ when, then }) => when.length !== inputs.length || then.length !== outputs.length);
  if (index < 0) return undefined;
  const { when, then } = rules[index];
  const [cells, columns, side] = when.length !== inputs.length ? [when, inputs, "input"] : [then, outputs, "output"];
  return `rule ${index + 1} has ${counted(cells.length, `${side} cell`)}, but the table has ${counted(columns.length, side)}`;
}

export function checkRows(columns: unknown[], rows: { elements: unknown[] }[]): void {
  const index = rows.findIndex(({ elements }) => elements.length !== columns.length);
  if (index < 0) return;
  const cells = counted(rows[index].elements.length, "cell");
  throw new Malformed(`row ${index + 1} has ${cells}, but the relation has ${counted(columns.length, "column")}`);
}

export const failureModes = ["error", "null", "fallback"] as const;

export function oneOf<T extends string>(known: readonly T[], value: string | undefined, what: string): T | undefined {
  if (value === undefined || value === "") return undefined;
  if (known.includes(value as T)) return value as T;
  throw new Malformed(`${what} is "${value}", and must be one of ${known.join(", ")}`);
}

/** The lists of an element that requires nothing yet. */
export const noRequirements = (): Requirements => ({
  requiredInputs: [],
  requiredDecisions: [],
  requiredKnowledge: [],
  authorityRequirements: [],
});
