// Tables as Camunda 7 and Flowable see them: a result is rows of named outputs, and each name becomes a variable.
import { type Diagnostic, diagnostic } from "../diagnostics/index.ts";
import { spendOnList } from "../feel/limits.ts";
import { Context, Shape } from "../feel/values/context.ts";
import { Fault } from "../feel/values/fault.ts";
import { isNumber } from "../feel/values/number.ts";
import { describe } from "../feel/values/print.ts";
import { isList, type Value } from "../feel/values/value.ts";
import type { Decision, DecisionTable } from "../model/index.ts";
import type { Binding, TableQuirks } from "./dialect.ts";

export const isBlank = (text: string | undefined): boolean => !text?.trim();

export function givesList({ hitPolicy, aggregation }: DecisionTable): boolean {
  return hitPolicy === "COLLECT" ? !aggregation : hitPolicy === "RULE ORDER" || hitPolicy === "OUTPUT ORDER";
}

export function hasDefaults({ outputs }: DecisionTable): boolean {
  return outputs.some(({ defaultValue }) => !isBlank(defaultValue?.text));
}

export function withoutDefaults(
  table: DecisionTable,
  { name }: Decision,
  engine: string,
  found: Diagnostic[],
): DecisionTable {
  if (!hasDefaults(table)) return table;
  const message = `${engine} does not read default outputs, so these never apply`;
  found.push(
    diagnostic("warning", "ignored-default", message, { decision: name }, "add a last rule that matches anything"),
  );
  return { ...table, outputs: table.outputs.map((output) => ({ ...output, defaultValue: undefined })) };
}

/** Keeps the entries of the chosen columns, in results that all have one shape. */
export function keeping(isKept: (column: number) => boolean): (result: Value) => Value {
  let kept: Shape | undefined;
  return (result) => {
    const { shape, values } = result as Context;
    kept ??= new Shape(shape.keys.filter((_, column) => isKept(column)));
    return new Context(
      kept,
      values.filter((_, column) => isKept(column)),
    );
  };
}

/** These engines aggregate the numbers of one output. COUNT counts the rules, whatever they give. */
function ofNumbers({ aggregation, outputs }: DecisionTable): TableQuirks["onHits"] {
  return (count, standard) => {
    if (aggregation === "COUNT") return count;
    if (outputs.length > 1)
      return new Fault("invalid-table", `${aggregation} needs one output, but there are ${outputs.length}`);
    const result = standard();
    if (result instanceof Fault || isNumber(result)) return result;
    return new Fault("type-mismatch", `${aggregation} needs numbers, but got ${describe(result)}`);
  };
}

export interface RowQuirks {
  /** Whether an empty output cell is left out of its rule's result, and is not null in it. */
  omitsBlanks: boolean;
  /** The result where no rule matches, from the standard's. */
  noHit(standard: Value): Value | Fault;
}

export function rowQuirks(
  table: DecisionTable,
  { omitsBlanks, noHit }: RowQuirks,
): Omit<TableQuirks, "inputs" | "outputs"> {
  const { hitPolicy, aggregation, outputs, rules } = table;
  const omits = omitsBlanks && rules.some(({ then }) => then.some(isBlank));
  // Ranks find the outputs by position.
  const isRanked = hitPolicy === "PRIORITY" || hitPolicy === "OUTPUT ORDER";
  const skipsRules = omits && outputs.length === 1 && (hitPolicy === "COLLECT" || givesList(table));

  function reshape(rule: number): ((result: Value) => Value) | undefined {
    const { then } = rules[rule];
    return then.some(isBlank) ? keeping((column) => !isBlank(then[column])) : undefined;
  }

  return {
    reshape: omits && outputs.length > 1 && !isRanked ? reshape : undefined,
    ignores: skipsRules ? (rule) => isBlank(rules[rule].then[0]) : undefined,
    onHits: hitPolicy === "COLLECT" && aggregation ? ofNumbers(table) : undefined,
    onNoHit: noHit,
  };
}

/** An output's value in a table's result; undefined where no rule gave one. */
function pickOf(table: DecisionTable, name: string): (result: Value) => Value | undefined {
  const ofRow = (row: Value): Value | undefined => (row instanceof Context ? row.get(name) : undefined);
  // A count takes its name from the first rule that matches, so that one of 0 has none.
  if (table.hitPolicy === "COLLECT" && table.aggregation === "COUNT") return (result) => result || undefined;
  if (!givesList(table)) return table.outputs.length > 1 ? ofRow : (result) => result ?? undefined;
  return (result) => {
    if (!isList(result)) return undefined;
    spendOnList(result.length);
    const values = table.outputs.length > 1 ? result.map(ofRow).filter((value) => value !== undefined) : result;
    return values.length > 0 ? values : undefined;
  };
}

/** Each output under its name. Where no rule gave it a value, the name keeps the meaning that it had. */
export function outputBindings(table: DecisionTable): Binding[] {
  return table.outputs.flatMap(({ name }) => (name ? { name, indirect: true, pick: pickOf(table, name) } : []));
}
