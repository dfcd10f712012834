// Names the columns of a table, and the places of its cells.
import type { Location } from "../diagnostics/index.ts";
import type { DecisionTable } from "../model/index.ts";

/** The heading of a column. The outputs are numbered after the inputs. */
export function columnName({ inputs, outputs }: DecisionTable, column: number): string {
  if (column < inputs.length) return inputs[column].label?.trim() || inputs[column].expression.text.trim();
  const output = outputs[column - inputs.length];
  return output.name || output.label || "output";
}

export function placeOfCell(table: DecisionTable, rule: number, column: number): Location {
  const { inputs, rules, origin } = table;
  const text = column < inputs.length ? rules[rule].when[column] : rules[rule].then[column - inputs.length];
  const place: Location = { rule: 0, column: columnName(table, column), text };
  if (origin?.sheet) place.sheet = origin.sheet;
  return moveToRule(place, table, rule, column);
}

export function moveToRule(place: Location, { origin }: DecisionTable, rule: number, column: number): Location {
  place.rule = rule + 1;
  if (origin) place.cell = origin.cells?.[rule][column] ?? origin.columns[column] + origin.rows[rule];
  return place;
}
