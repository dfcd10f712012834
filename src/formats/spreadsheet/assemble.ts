// Joins the tables of a file into one model: names the decisions, and finds the inputs and what requires what.

import type { Diagnostic } from "../../diagnostics/index.ts";
import { noElements } from "../../model/empty.ts";
import type { DecisionTable, Definitions } from "../../model/index.ts";
import { cellText, foldName } from "../../rows/cell.ts";
import type { DecimalMark } from "../../rows/values/format.ts";
import { type TableOwner, tableOf, tableOwners, withTable } from "./carried.ts";
import { ModelIndex } from "./model-index.ts";
import type { Names } from "./names.ts";
import { CONDITIONAL, type Placed, type SheetColumn, type SheetTable, unclear } from "./parts.ts";
import { readTable } from "./read-table.ts";
import { typeNamed } from "./vocabulary.ts";

const PATH = /^\p{L}[\p{L}\p{N}_ ]*(?:\.\p{L}[\p{L}\p{N}_ ]*)+$/u;
const MARKED_FEEL = /^feel:\s*/;
/** A header is a name, however odd, unless it multiplies, calls a function or chooses. */
const isComputed = (header: string) =>
  /\s\*\s|^[a-z][a-z ]*[a-z]\(.*\)|^`.*`$/.test(header) || CONDITIONAL.test(header) || MARKED_FEEL.test(header);
const DEFAULT_SHEET = /^(?:sheet|tabelle|feuil|hoja|foglio|blad|planilha|table) ?\d*$/i;

const headers = (table: SheetTable, role: string) => table.columns.filter((column) => column.role === role);

interface AssembleOptions {
  /** The file's name, without its extension. */
  name: string;
  tableName?: string;
  presumedDecimal: DecimalMark;
  diagnostics?: Diagnostic[];
  onTable?(sheet: SheetTable, table: DecisionTable, decision: string): void;
}

export function assemble(
  tables: SheetTable[],
  carried: Definitions | undefined,
  options: AssembleOptions,
): Definitions {
  const model: Definitions = carried ?? { name: options.name, ...noElements() };
  const ownNames = namesInSheets(tables);
  const names = ownNames.map((name) => name ?? options.tableName ?? options.name);
  checkNames(tables, names);
  const exported = new Map(tableOwners(model).map((owner) => [owner.name.trim(), owner]));
  checkWhole(tables, new Set(names), exported, carried);
  // In Camunda's models, names read the caller's variables only while there is no input data.
  const declaresInputs = !carried || model.inputData.length > 0;
  const index = new ModelIndex(model);
  const owners = names.map((name) => exported.get(name) ?? index.addDecision(name));

  const listed = tables.flatMap(otherInputs);
  const plain = tables.flatMap((table, at) => (exported.has(names[at]) ? [] : headers(table, "input")));
  const texts = plain.map(({ header }) => header.text);
  const heads = texts.filter((text) => !isComputed(text));
  const offered = new Set([
    ...heads.map((text) => (PATH.test(text) ? text.split(".")[0] : text)),
    ...listed.map(([name]) => name),
  ]);
  for (const name of offered) index.names.add(name);
  // The names in a computed header are inputs, which cells may use too.
  for (const text of texts.filter(isComputed)) {
    for (const name of index.names.inspect(text.replace(MARKED_FEEL, "")).unknown) {
      offered.add(name);
      index.names.add(name);
    }
  }
  for (const [name, typeRef] of listed) index.addInput([name], typeRef);
  const resultOf = resultFinder(tables, names, index.names);

  const needs = tables.map((sheet, at) => {
    const owner = owners[at];
    const old = exported.has(names[at]) ? tableOf(owner) : undefined;
    const scope = index.namesIn(owner);
    const oldHeaders = new Set(old?.inputs.map(({ expression }) => expression.text.trim()));
    const isFeel = (text: string) => {
      if (PATH.test(text) || MARKED_FEEL.test(text) || CONDITIONAL.test(text)) return true;
      const { error, unknown } = scope.inspect(text);
      return !error && (isComputed(text) || (unknown.length === 0 && !scope.has(text)));
    };
    const expressionOf = ({ header }: SheetColumn) => {
      const { text } = header;
      if (oldHeaders.has(text) || PATH.test(text)) return text;
      if (MARKED_FEEL.test(text) || CONDITIONAL.test(text)) return checkedFeel(header, scope);
      return resultOf(header, at)?.expression ?? (isFeel(text) ? text : scope.escape(text));
    };
    const valuesOf = ({ header }: SheetColumn) => {
      const result = oldHeaders.has(header.text) ? undefined : resultOf(header, at);
      return result ? tables[result.table].rows.map((row) => cellText(row[result.column])) : [];
    };
    const kindOf = index.kindOf.bind(index);
    const context = { ...options, name: owner.name, names: scope, carried: old, kindOf, expressionOf, valuesOf };
    const { table, uses } = readTable(sheet, context);
    options.onTable?.(sheet, table, owner.name);
    if (ownNames[at] === undefined) table.origin!.isUnnamed = true;
    Object.assign(owner, withTable(owner, table));

    const needed: string[] = [];
    for (const [position, column] of headers(sheet, "input").entries()) {
      const { text } = column.header;
      const { text: expression, typeRef } = table.inputs[position].expression;
      if (oldHeaders.has(text)) continue;
      checkHeader(column, sheet);
      const isName = !isFeel(text) && expression === scope.escape(text);
      const found = isName ? { uses: [text], unknown: [] } : scope.inspect(expression);
      for (const name of [...found.uses, ...found.unknown]) {
        const path = PATH.test(text) ? text.split(".").map((part) => part.trim()) : [name];
        const isParameter = scope.has(name) && !offered.has(name) && !index.inputs.has(name);
        if (declaresInputs && !isParameter) index.addInput(path, isName || path.length > 1 ? typeRef : undefined);
        needed.push(name);
      }
    }
    return old ? needed : [...needed, ...uses];
  });
  for (const [at, owner] of owners.entries()) index.addRequirements(owner, needs[at]);
  return model;
}

/** A table is named by its Decision row, else by its one output, else by its sheet. */
function namesInSheets(tables: SheetTable[]): (string | undefined)[] {
  const soleOutputs = tables.map((table) => {
    const [output, ...more] = headers(table, "output").map(({ header }) => header.text);
    const isInputToo = headers(table, "input").some(({ header }) => foldName(header.text) === foldName(output ?? ""));
    return more.length > 0 || isInputToo ? undefined : output;
  });
  const givers = new Map<string | undefined, number>();
  for (const output of soleOutputs) givers.set(output, (givers.get(output) ?? 0) + 1);
  return tables.map(({ settings, title, isDrawn, location: { sheet } }, at) => {
    const output = givers.get(soleOutputs[at]) === 1 ? soleOutputs[at] : undefined;
    const isNamed = sheet !== undefined && (tables.length > 1 || !DEFAULT_SHEET.test(sheet));
    return settings.Decision?.text ?? output ?? (isDrawn ? title?.text : undefined) ?? (isNamed ? sheet : undefined);
  });
}

function checkNames(tables: SheetTable[], names: string[]): void {
  const taken = new Set<string>();
  for (const [at, table] of tables.entries()) {
    const isOwnInput = !table.full && headers(table, "input").some(({ header }) => header.text === names[at]);
    const isFree = !taken.has(names[at]) && !isOwnInput;
    taken.add(names[at]);
    if (isFree) continue;
    const message = `the name "${names[at]}" belongs to ${isOwnInput ? "a table and its input" : "two tables"}`;
    const hint = 'give this table another name, in a row above the header that starts with "Decision"';
    throw unclear(message, table.settings.Decision?.location ?? table.location, hint);
  }
}

/** Tables that were exported together give their answers only together. */
function checkWhole(
  tables: SheetTable[],
  names: Set<string>,
  exported: Map<string, TableOwner>,
  carried?: Definitions,
) {
  const part = tables.find(({ settings }) => settings["Part of"])?.settings["Part of"];
  if (part && !carried) {
    const message = `the table is part of the model "${part.text}", and the rest of that model is not in this file`;
    const hint = 'use the whole file as it was exported or, to use the table alone, delete the row "Part of"';
    throw unclear(message, part.location, hint);
  }
  const missing = [...exported.keys()].find((name) => !names.has(name));
  if (missing === undefined) return;
  const hint = "a table can be renamed or removed only in the model itself: restore its sheet and its Decision row";
  throw unclear(`the exported table "${missing}" is not in the file`, { file: tables[0].location.file }, hint);
}

function checkHeader(column: SheetColumn, sheet: SheetTable): void {
  const { text, location } = column.header;
  if (sheet.full || (/\p{L}/u.test(text) && !/^[<>≤≥"[]/.test(text))) return;
  const hint =
    'add a header row that names every column; in a cross table, name both inputs in the corner, as in "Weight \\ Zone"';
  throw unclear(`"${text}" is no name for an input`, location, hint);
}

function checkedFeel({ text, location }: Placed, scope: Names): string {
  const feel = text.replace(MARKED_FEEL, "");
  const { error } = scope.inspect(feel);
  if (error) throw unclear(error.message, { ...location, text: feel, start: error.start, end: error.end });
  return feel;
}

/** From `Other inputs | Distance: number, Coupon`. */
function otherInputs({ settings, otherInputs = [] }: SheetTable): [name: string, typeRef: string | undefined][] {
  const setting = settings["Other inputs"];
  return [...(setting?.text.split(/[,;]/) ?? []), ...otherInputs]
    .filter((item) => item.trim())
    .map((item) => {
      const [name, type] = item.split(":").map((part) => part.trim());
      if (type && !typeNamed(type)) throw unclear(`"${type}" is not a type`, setting!.location);
      return [name, type ? typeNamed(type) : undefined];
    });
}

interface Result {
  table: number;
  column: number;
  expression: string;
}

/** Gives the result of another table that a header stands for: by the name of the table, or of an output. */
function resultFinder(tables: SheetTable[], names: string[], scope: Names) {
  const results = new Map<string, Result[]>();
  for (const [table, sheet] of tables.entries()) {
    const outputs = headers(sheet, "output");
    const decision = scope.escape(names[table]);
    for (const { header, index: column } of outputs) {
      const expression = outputs.length > 1 ? `${decision}.${scope.escape(header.text)}` : decision;
      for (const name of new Set([header.text, ...(outputs.length > 1 ? [] : [names[table]])].map(foldName))) {
        results.set(name, [...(results.get(name) ?? []), { table, column, expression }]);
      }
    }
  }
  return ({ text, location }: Placed, self: number): Result | undefined => {
    const found = results.get(foldName(text))?.filter(({ table }) => table !== self) ?? [];
    const byTable = found.find(({ table }) => names[table] === text);
    if (byTable || found.length < 2) return byTable ?? found[0];
    const message = `"${text}" is an output of the table "${names[found[0].table]}", and also of "${names[found[1].table]}"`;
    throw unclear(message, location, `write ${found[0].expression} or ${found[1].expression}`);
  };
}
