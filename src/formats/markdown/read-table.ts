// Reads a Markdown table as a decision table, or as a relation.

import { RulingError } from "../../diagnostics/index.ts";
import type { DecisionTable, Relation } from "../../model/index.ts";
import type { SourcePart } from "../../model/positions.ts";
import { cellText } from "../../rows/cell.ts";
import { columnOf } from "../../rows/xlsx/marks.ts";
import { defined } from "../shape.ts";
import { cellReadings } from "../spreadsheet/cell-readings.ts";
import { ANYTHING } from "../spreadsheet/cells/read-cell.ts";
import { findTable } from "../spreadsheet/layout.ts";
import { crossTable } from "../spreadsheet/layouts/cross-table.ts";
import type { Names } from "../spreadsheet/names.ts";
import type { SheetColumn, SheetTable } from "../spreadsheet/parts.ts";
import { readTable } from "../spreadsheet/read-table.ts";
import { cellAt, malformed, type Table, type TableRow } from "./blocks.ts";
import { inputVariable } from "./dialects.ts";
import { codeIn, plainText, splitOutside, unpiped, unreadMarkup } from "./inline.ts";
import { cellsOf, placed, positionOfCell, readValues, withCellPositions } from "./read-cells.ts";
import type { ReadScope } from "./read-types.ts";
import { allowedValuesOf, declaredKind, kindOf } from "./scope.ts";
import { checkRows, type Section, type Settings, tablesIn } from "./sections.ts";

/** The heading of a context's result, and the header of an output that has no name. */
export const RESULT = "(result)";
const FORMAT_SETTINGS = ["Decimal mark", "Date order"] as const;

const isMarkedOutput = (header: string): boolean => /^out(?:put)?\s*:/i.test(header);

/** The scope with the section's own `Decimal mark` and `Date order`. */
export function withFormats<Outer extends Pick<ReadScope, "formats">>(scope: Outer, settings: Settings): Outer {
  const formats = { ...scope.formats };
  for (const name of FORMAT_SETTINGS) {
    const setting = settings.take(name);
    if (setting) formats[name] = placed(setting);
  }
  return { ...scope, formats };
}

/** Finds the columns and their roles. A declared name before the outputs is an input, even if it is "Note" or "Rule". */
function findColumns(table: Table, name: string, scope: Pick<ReadScope, "names" | "diagnostics">): SheetTable {
  checkRows(table);
  const rows = table.rows.filter(({ cells }) => cells.some(Boolean));
  const written = cellsOf(table.header);
  const firstOutput = written.findIndex(isMarkedOutput);
  const header = written.map((text, index) => (index < firstOutput && scope.names.has(text) ? `in: ${text}` : text));
  const grid = {
    rows: [["Decision", name || RESULT], header, ...rows.map(cellsOf)],
    lines: [table.line - 1, table.line, ...rows.map(({ line }) => line)],
    location: {},
    merged: [],
  };
  const found = withCellPositions(
    [table.header, ...rows],
    scope.diagnostics,
    (warnings) => (firstOutput < 0 ? crossTable(grid, warnings) : undefined) ?? findTable(grid, warnings),
  );
  if (!found) throw malformed("the table has no columns", table);
  for (const row of rows) {
    if (found.addressOf) for (const index of row.cells.keys()) refuseMarkup(row, index);
    for (const { index, role } of found.addressOf ? [] : found.columns) {
      if (role === "input") refuseStars(row, index);
      if (role === "input" || role === "output") refuseMarkup(row, index);
    }
  }
  return found;
}

/** The page shows `*sale*` in italics, and a spreadsheet takes it for all that contains "sale". */
function refuseStars(row: TableRow, index: number): void {
  const text = /(?:^|, ?)\*(\p{L}[^*]*)\*(?:$|,)/u.exec(row.cells[index].replace(/^`.*`$|"[^"]*"/g, ""))?.[1];
  if (text === undefined || ANYTHING.test(text)) return;
  const hint = `write _${text}_ for the first, or contains ${text} for the second`;
  throw malformed(`"*${text}*" could be ${text} in italics, or all that contains it`, cellAt(row, index), hint);
}

/** Taken as text, such a cell would mean something other than the page shows. */
function refuseMarkup(row: TableRow, index: number): void {
  const markup = unreadMarkup(row.cells[index]);
  if (markup === undefined) return;
  const hint = "write plain characters or, if the marks are part of the text, put it in quotes";
  throw malformed(`the cell holds "${markup}", which Ruling does not render`, cellAt(row, index), hint);
}

/** An output's name may stand in backticks. */
const outputName = ({ header }: SheetColumn): string => codeIn(header.text) ?? header.text;

/**
 * The outputs of a section's table, each with the FEEL that reads it and with its cells. What is wrong with the table is
 * reported when all of it is read.
 */
export function outputsOf(section: Section, owner: string, names: Names) {
  const [table] = tablesIn(section);
  const columnsIn = (rows: TableRow[]): SheetTable | undefined => {
    try {
      return findColumns({ ...table, rows }, owner, { names, diagnostics: [] });
    } catch (error) {
      if (!(error instanceof RulingError)) throw error;
      return undefined;
    }
  };
  // The first rows show the columns, and the rest are read only for a table that tests this one's results.
  const outputs = (table && columnsIn(table.rows.slice(0, 5)))?.columns.filter(({ role }) => role === "output") ?? [];
  let whole: SheetTable["rows"] | undefined;
  return outputs.map((column) => {
    const name = outputName(column);
    const cells = () => {
      whole ??= columnsIn(table.rows)?.rows ?? [];
      return whole.map((row) => cellText(row[column.index]));
    };
    const path = outputs.length > 1 ? [owner, name] : [owner];
    return { name, expression: path.map((step) => names.escape(step)).join("."), cells };
  });
}

/** Adds the positions of the columns and the cells to `part`. */
export function readDecisionTable(table: Table, part: SourcePart, settings: Settings, outer: ReadScope): DecisionTable {
  const scope = withFormats(outer, settings);
  const { names, types } = scope;
  const sheet = findColumns(table, part.name!, scope);
  const hitPolicy = settings.take("Hit policy");
  if (hitPolicy && sheet.settings["Hit policy"]?.location.cell) throw malformed('"Hit policy" is set twice', hitPolicy);
  Object.assign(sheet.settings, scope.formats, hitPolicy && { "Hit policy": placed(hitPolicy) });

  const expressionOf = ({ header: { text } }: Pick<SheetColumn, "header">): string => {
    if (names.has(text)) return names.escape(text);
    const results = scope.outputs.get(text)?.filter(({ decision }) => decision !== part.name) ?? [];
    if (results.length < 2) return results[0]?.expression ?? text.replace(/^feel:\s*/, "");
    const hint = `write ${results.map(({ expression }) => expression).join(" or ")}`;
    throw malformed(`"${text}" is an output of several tables`, table, hint);
  };

  const [inputs, outputs] = ["input", "output"].map((role) => sheet.columns.filter((each) => each.role === role));
  const columns = [...inputs, ...outputs];
  const columnName = (column: SheetColumn) => outputName(column).replace(/^feel:\s*|`/g, "");
  const variables = inputs.map((column) => settings.take("Input variable", columnName(column)));
  const statedTypes = columns.map((column) => {
    const take = (name: string) =>
      settings.take(name, columnName(column)) ??
      (column.role === "output" && outputs.length === 1 && name !== "Type" ? settings.take(name) : undefined);
    const [type, allowed, fallback] = [take("Type"), take("Allowed"), column.role === "output" && take("Default")];
    if (allowed) column.traits.Allowed = placed(allowed);
    if (fallback) column.traits.Default = placed(fallback);
    if (!type) return undefined;
    const typeRef = types.typeRef(type.value, type);
    column.traits.Type = placed({ ...type, value: kindOf(scope.items, typeRef) ?? "Any" });
    return { typeRef };
  });

  const rows = [table.header, ...table.rows];
  const { origin, ...read } = withCellPositions(rows, scope.diagnostics, (diagnostics) => {
    const columnKind = (typeRef: string | undefined, text = "") =>
      (typeRef
        ? kindOf(scope.items, typeRef)
        : declaredKind(scope, expressionOf({ header: { text, location: {} } }))) ?? "any";
    const context = {
      name: part.name!,
      names,
      presumedDecimal: "." as const,
      kindOf: columnKind,
      expressionOf,
      valuesOf: (column: SheetColumn) => {
        const expression = expressionOf(column);
        const results = scope.results.findLast((each) => each.has(expression))?.get(expression)?.();
        return allowedValuesOf(scope, expression).concat(results ?? []);
      },
      diagnostics,
    };
    return readTable(sheet, context).table;
  });
  const logic: DecisionTable = defined({
    ...read,
    inputs: read.inputs.map(({ expression, label: _, ...rest }, at) =>
      defined({
        ...rest,
        attributes: variables[at] && [inputVariable(plainText(variables[at].value))],
        expression: defined({ ...expression, ...statedTypes[at] }),
      }),
    ),
    outputs: read.outputs.map((output, at) => {
      const name = outputName(outputs[at]);
      return defined({
        ...output,
        name: outputs[at].header.text === RESULT ? undefined : name,
        ...statedTypes[inputs.length + at],
      });
    }),
  });

  const indexes = origin!.columns.map(columnOf);
  const headings = [...logic.inputs.map(({ expression }) => expression.text), ...logic.outputs.map(({ name }) => name)];
  const byLine = new Map(rows.map((row) => [row.line, row]));
  part.parts = headings.map((name, at) => ({
    kind: "column",
    name,
    ...positionOfCell(columns[at].header.location.cell, byLine),
  }));
  part.rows =
    origin!.cells?.map((cells) => cells.flatMap((cell) => Object.values(positionOfCell(cell, byLine)))) ??
    origin!.rows.map((line) => cellPositions(byLine.get(line)!, indexes));
  for (const reading of scope.readings ? cellReadings(sheet, logic, part.name!) : []) {
    const { line, character } = positionOfCell(reading.cell, byLine);
    scope.readings!.push({ ...reading, cell: `${line}:${character}` });
  }
  return logic;
}

function cellPositions({ line, starts }: TableRow, indexes: number[]): number[] {
  const positions: number[] = [];
  for (const index of indexes) positions.push(line, starts[index]);
  return positions;
}

/** Each header is a name, perhaps with a type, and each cell a value. */
export function readRelation(table: Table, part: SourcePart, settings: Settings, scope: ReadScope): Relation {
  checkRows(table);
  const heads = table.header.cells.map((cell, index) => {
    const [name, ...type] = splitOutside(unpiped(cell), ":");
    const typeRef = scope.types.typeRef(type.join(": "), cellAt(table.header, index));
    const kind = type.length > 0 ? (kindOf(scope.items, typeRef) ?? "any") : undefined;
    return { index, name: plainText(name), typeRef, kind };
  });
  const indexes = heads.map(({ index }) => index);
  part.parts = heads.map(({ name, index }) => ({ kind: "column", name, ...cellAt(table.header, index) }));
  part.rows = table.rows.map((row) => cellPositions(row, indexes));
  return {
    kind: "relation",
    columns: heads.map(({ name, typeRef }) => defined({ name, typeRef })),
    rows: readValues(table.rows, heads, withFormats(scope, settings)).map((cells) => ({
      kind: "list",
      elements: cells.map((text) => ({ kind: "literalExpression", text })),
    })),
  };
}
