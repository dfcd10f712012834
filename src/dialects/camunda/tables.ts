// Decision tables in each version of Camunda.
import type { Diagnostic } from "../../diagnostics/index.ts";
import type { Context } from "../../feel/values/context.ts";
import type { Value } from "../../feel/values/value.ts";
import type { Decision, DecisionTable, Expression } from "../../model/index.ts";
import type { TableQuirks } from "../dialect.ts";
import { givesList, hasDefaults, isBlank, keeping, type RowQuirks, rowQuirks, withoutDefaults } from "../rows.ts";
import { inputConversion, outputConversion, testedType, typeName } from "./types.ts";
import { ambiguityAt, ambiguous, type Origin } from "./version.ts";

const isCount = ({ hitPolicy, aggregation }: DecisionTable): boolean =>
  hitPolicy === "COLLECT" && aggregation === "COUNT";

/** Camunda 8 gives only the outputs that have a default, and a lone one with no context around it. */
function defaultsOf({ outputs }: DecisionTable): (standard: Value) => Value {
  const columns = outputs.flatMap(({ defaultValue }, column) => (isBlank(defaultValue?.text) ? [] : [column]));
  if (columns.length === 0) return () => null;
  if (columns.length === outputs.length) return (standard) => standard;
  return columns.length > 1
    ? keeping((column) => columns.includes(column))
    : (standard) => (standard as Context).values[columns[0]];
}

/** How the versions differ where no rule matches, if they do. */
function noHitDifference(table: DecisionTable): string | undefined {
  const lead = "where no rule matches,";
  if (hasDefaults(table)) return `${lead} Camunda 8 gives the default outputs, as here, and Camunda 7 does not`;
  if (isCount(table)) return `${lead} COUNT is 0 in Camunda 7, as here, and null in Camunda 8`;
  return givesList(table) ? `${lead} Camunda 8 gives null, as here, and Camunda 7 an empty list` : undefined;
}

function noHitOf(table: DecisionTable, { version }: Origin): RowQuirks["noHit"] {
  const empty = isCount(table) ? 0 : givesList(table) ? [] : null;
  if (version === 7) return () => empty;
  const in8 = defaultsOf(table);
  const difference = version === undefined && noHitDifference(table);
  if (!difference) return in8;
  const counts = isCount(table) && !hasDefaults(table);
  return (standard) => ambiguous(counts ? 0 : in8(standard), difference);
}

export function quirksOf(table: DecisionTable, origin: Origin): TableQuirks {
  return {
    inputs: table.inputs.map((_, column) => inputConversion(table, column, origin)),
    outputs: table.outputs.map(({ typeRef }) => outputConversion(table, typeRef, origin)),
    ...rowQuirks(table, { omitsBlanks: origin.version !== 8, noHit: noHitOf(table, origin) }),
  };
}

/** Says at load where the versions are sure to differ. A list that may be empty is too common to be worth a word. */
function noteDifferences(table: DecisionTable, { name: decision }: Decision, diagnostics: Diagnostic[]): void {
  if (hasDefaults(table) || isCount(table)) diagnostics.push(ambiguityAt({ decision }, noHitDifference(table)!));
  const rule = table.rules.findIndex(({ then }) => then.some(isBlank));
  if (rule < 0 || (table.outputs.length === 1 && table.hitPolicy !== "COLLECT" && !givesList(table))) return;
  const difference = "an empty output cell is left out of the result in Camunda 7, as here, and is null in Camunda 8";
  diagnostics.push(ambiguityAt({ decision, rule: rule + 1 }, difference));
}

export function transformTable(
  written: DecisionTable,
  decision: Decision,
  origin: Origin,
  diagnostics: Diagnostic[],
): Expression {
  const table = {
    ...written,
    typeRef: undefined,
    inputs: written.inputs.map((input, column) => ({
      ...input,
      expression: { ...input.expression, typeRef: testedType(written, column, origin) },
    })),
    outputs: written.outputs.map((output) => ({ ...output, typeRef: typeName(output.typeRef) })),
  };
  if (origin.version === undefined) noteDifferences(table, decision, diagnostics);
  if (origin.version !== 7) return table;
  if (table.hitPolicy === "PRIORITY" || table.hitPolicy === "OUTPUT ORDER")
    return {
      kind: "unknown",
      detail: `Camunda 7 refuses the hit policy ${table.hitPolicy}; the dialect "camunda" runs it`,
    };
  return withoutDefaults(table, decision, "Camunda 7", diagnostics);
}
