// Builds a decision table from the parts that were found in a sheet.

import { type Diagnostic, diagnostic, didYouMean } from "../../diagnostics/index.ts";
import { type DecisionTable, hitPolicies, type InputClause, type OutputClause, type Rule } from "../../model/index.ts";
import { type Cell, cellText, columnLetters, foldName } from "../../rows/cell.ts";
import type { ScalarKind } from "../../rows/values/cell-reader.ts";
import { type DateOrder, type DecimalMark, Evidence, type ValueFormat } from "../../rows/values/format.ts";
import type { CellColumn, ReadCell } from "./cells/column.ts";
import { DEPENDS_ON_FORMAT, inferKind } from "./cells/column-kind.ts";
import { nearTwinFinder } from "./cells/near-twins.ts";
import { Neighbours } from "./cells/neighbours.ts";
import { readCell, tryCell } from "./cells/read-cell.ts";
import { refuseLostMerges } from "./lost-merges.ts";
import type { Names } from "./names.ts";
import { placeOf, type SheetColumn, type SheetTable, unclear } from "./parts.ts";
import { readHitPolicy, typeNamed } from "./vocabulary.ts";

export interface TableContext {
  name: string;
  names: Names;
  presumedDecimal: DecimalMark;
  /** The table as it was exported, without its rules. It holds what the sheet does not show. */
  carried?: DecisionTable;
  /** The kind of a type of the model; with no type, of the input that the column reads. */
  kindOf(typeRef: string | undefined, expression?: string): ScalarKind;
  /** The FEEL expression that an input's header stands for. */
  expressionOf(column: SheetColumn): string;
  /** The values that an input is known to take, such as the results of the other table that its header names. */
  valuesOf?(column: SheetColumn): string[];
  /** Receives the warnings on cells. */
  diagnostics?: Diagnostic[];
}

/** `uses` holds the names in the cells' formulas. */
export function readTable(sheet: SheetTable, context: TableContext): { table: DecisionTable; uses: Set<string> } {
  const { carried } = context;
  const { addressOf } = sheet;
  const ofRole = (role: string) => sheet.columns.filter((column) => column.role === role);
  const [inputs, outputs, notes] = [ofRole("input"), ofRole("output"), ofRole("note")];
  const uses = new Set<string>();
  const evaluated = [...inputs, ...outputs];
  const readers = columnReaders(sheet, evaluated, context, uses);
  const [inputReaders, outputReaders] = [readers.slice(0, inputs.length), readers.slice(inputs.length)];

  const [ids, descriptions] = [ofRole("id")[0], ofRole("description")[0]];
  const seenIds = new Set([""]);
  const rules = sheet.rows.map((row, index): Rule => {
    const line = sheet.lines[index];
    const [when, then] = [inputReaders, outputReaders].map((each) => each.map(({ at, read }) => read(row[at], line)));
    if (!sheet.full && outputs.every((column) => cellText(row[column.index]).trim() === "")) {
      const hint = 'write null for no result; to make the row a comment, start it with "# "';
      throw unclear("the rule has no output", placeOf(sheet, outputs[0].index, line), hint);
    }
    const rule: Rule = { when: when.map(({ feel }) => feel), then: then.map(({ feel }) => feel) };
    const details = (cells: ReadCell[]) =>
      cells.map(({ language }) => (language ? { expressionLanguage: language } : {}));
    if (when.some(({ language }) => language)) rule.whenDetails = details(when);
    if (then.some(({ language }) => language)) rule.thenDetails = details(then);
    if (notes.length > 0) rule.annotations = notes.map((column) => cellText(row[column.index]));
    // A copied row brings its id along.
    const id = cellText(row[ids?.index]).trim();
    if (!seenIds.has(id)) rule.id = id;
    seenIds.add(id);
    const description = cellText(row[descriptions?.index]);
    if (description) rule.description = description;
    return rule;
  });

  const oldInputs = matchClauses(inputs, carried?.inputs, (clause) => clause.expression.text);
  const oldOutputs = matchClauses(outputs, carried?.outputs, (clause) => clause.name ?? context.name);
  const table: DecisionTable = {
    ...carried,
    kind: "decisionTable",
    aggregation: undefined,
    ...hitPolicyOf(sheet, rules),
    inputs: inputs.map((column, at): InputClause => {
      const { typeRef, values } = inputReaders[at];
      const old = oldInputs[at];
      const text = context.expressionOf(column);
      return {
        ...old,
        label: column.traits.Label?.text ?? (text === column.header.text ? undefined : column.header.text),
        expression: { ...old?.expression, kind: "literalExpression", text, typeRef: typeRef(old?.expression.typeRef) },
        values: values === undefined ? undefined : { ...old?.values, text: values },
      };
    }),
    outputs: outputs.map((column, at): OutputClause => {
      const { typeRef, values, fallback } = outputReaders[at];
      const old = oldOutputs[at];
      const { text } = column.header;
      return {
        ...old,
        name: old && (old.name ?? context.name).trim() === text ? old.name : text,
        label: column.traits.Label?.text,
        typeRef: typeRef(old?.typeRef),
        values: values === undefined ? undefined : { ...old?.values, text: values },
        defaultValue: fallback ? { ...old?.defaultValue, kind: "literalExpression", text: fallback } : undefined,
      };
    }),
    annotations: notes.map(({ header }) => header.text),
    rules,
    origin: {
      sheet: sheet.location.sheet,
      rows: sheet.lines,
      columns: evaluated.map(({ index }) => columnLetters(index)),
      cells: addressOf && sheet.lines.map((line) => evaluated.map(({ index }) => addressOf(index, line))),
    },
  };
  refuseLostMerges(sheet, inputs, table);
  return { table, uses };
}

function columnReaders(sheet: SheetTable, columns: SheetColumn[], context: TableContext, uses: Set<string>) {
  const given = valueFormatOf(sheet, context.presumedDecimal);
  const evidence = new Evidence();
  const textInputs = new Set<string>();
  const shared = { names: context.names, open: context.carried !== undefined, valueFormat: given, textInputs };
  const drafts = columns.map((column) => {
    const isInput = column.role === "input";
    const header = column.header.text;
    const { Type, Allowed } = column.traits;
    const stated = Type?.text;
    const cells = [...new Set(sheet.rows.map((row) => row[column.index]))];
    const isAny = stated !== undefined && foldName(stated) === "any";
    const declared = stated && !isAny ? (context.carried ? stated : (typeNamed(stated) ?? stated)) : undefined;
    const known = context.kindOf(declared, isInput ? header : undefined);
    if (declared && known === "any" && !context.carried && declared !== "context") {
      const hint = "the types are text, number, integer, boolean, date, time, date and time, duration and Any";
      throw unclear(`"${stated}" is not a type`, Type!.location, hint);
    }
    const listed = [Allowed?.text ?? [], isInput ? (context.valuesOf?.(column) ?? []) : []].flat();
    const neighbours = new Neighbours(() => cells.map(cellText), listed);
    const draft = { ...shared, kind: known, isInput, header, neighbours, isTypeStated: known !== "any" };
    const inferred = new Map<Cell | undefined, ReadCell>();
    const kind = stated === undefined && known === "any" ? inferKind(cells, draft, inferred) : known;
    if (isInput && kind === "string") textInputs.add(header);
    if (kind !== "string") study(cells, { ...draft, kind }, evidence);
    return { ...draft, kind, column, declared, isAny, inferred };
  });
  const valueFormat = evidence.settle(given);
  const isFormat1 = hasFormat1(sheet, columns);

  return drafts.map(({ column, declared, isAny, inferred, ...draft }) => {
    const settled: CellColumn = { ...draft, valueFormat, isFormat1 };
    const known = new Map<Cell | undefined, ReadCell>();
    const nearTwin = draft.isInput ? nearTwinFinder() : undefined;
    const read = (cell: Cell | undefined, line: number): ReadCell => {
      let found = known.get(cell);
      if (!found) {
        const place = () => ({ ...placeOf(sheet, column.index, line), column: column.header.text });
        const earlier = inferred.get(cell);
        found = earlier?.kind === draft.kind && earlier.kind !== "any" ? earlier : readCell(cell, settled, place);
        known.set(cell, found);
        for (const name of found.uses ?? []) uses.add(name);
        const warning = nearTwin?.(found) ?? found.warning;
        if (warning)
          context.diagnostics?.push(diagnostic("warning", "ambiguous-cell", warning.message, place(), warning.hint));
      }
      return found;
    };
    const typeRef = (old: string | undefined) => {
      if (declared || isAny) return declared ?? (old === "Any" ? old : undefined);
      const cells = [...known.values()];
      if (draft.kind === "any" || (!draft.isInput && cells.some(({ as }) => as === "formula"))) return undefined;
      if (draft.kind !== "duration") return draft.kind;
      return typeNamed(cells.some(({ feel }) => /"-?P[\dYM]+"/.test(feel)) ? "year month duration" : "duration");
    };
    const { Allowed, Default } = column.traits;
    const values =
      Allowed &&
      readCell(Allowed.text, { ...settled, isInput: true, isAllowedValues: true }, () => Allowed.location).feel;
    const fallback = Default && readCell(Default.text, settled, () => Default.location).feel;
    return { at: column.index, read, typeRef, values, fallback };
  });
}

/** Reads cells for what they show of the sheet's numbers and dates. Faults are reported when each is read in its place. */
function study(cells: (Cell | undefined)[], column: CellColumn, evidence: Evidence): void {
  const studied = { ...column, evidence };
  const hasPoint = column.valueFormat.presumedDecimal === ".";
  for (const cell of cells) {
    if (typeof cell !== "string") continue;
    // Nobody writes a thousand to three decimal places, so 1,000 shows what groups the digits, and so does 1.000 €.
    if (hasPoint && /\d,000\b/.test(cell)) evidence.decimals.add(".");
    if (hasPoint ? /\d\.000\s?€/.test(cell) : /[1-9]0*\.000\b/.test(cell)) evidence.decimals.add(",");
    // Once a decimal point has been seen, only a comma or a date can show anything new.
    if ((evidence.decimals.has(".") ? /\d[,/]\d|\d([.-])\d+\1\d/ : DEPENDS_ON_FORMAT).test(cell))
      tryCell(cell, studied);
  }
}

/** Version 0.1 wrote no number for its format. It is told by its rows, and by FEEL's name for every column's type. */
function hasFormat1({ full, settings }: SheetTable, columns: SheetColumn[]): boolean {
  const stated = settings["Ruling format"];
  if (stated && !/^[12]$/.test(stated.text))
    throw unclear("this file was exported by a newer Ruling", stated.location, "upgrade Ruling");
  if (stated) return stated.text === "1";
  const isTyped = columns.every(({ traits }) => traits.Type && (traits.Type.text !== "text" || settings["Part of"]));
  return full && isTyped && settings.Decision !== undefined && settings["Hit policy"] !== undefined;
}

function valueFormatOf({ settings }: SheetTable, presumedDecimal: DecimalMark): ValueFormat {
  const choose = <Value>(name: "Decimal mark" | "Date order", choices: Record<string, Value>, hint: string) => {
    const setting = settings[name];
    const choice = Object.entries(choices).find(([word]) => setting && word === foldName(setting.text));
    if (setting && !choice) throw unclear(`"${setting.text}" is no ${name.toLowerCase()}`, setting.location, hint);
    return choice?.[1];
  };
  const marks = { point: ".", dot: ".", ".": ".", comma: ",", ",": "," } as const;
  const orders = { dmy: "dmy", dayfirst: "dmy", mdy: "mdy", monthfirst: "mdy", ymd: "ymd" } as const;
  return {
    decimal: choose<DecimalMark>("Decimal mark", marks, "write point or comma"),
    dateOrder: choose<DateOrder>("Date order", orders, "write dmy, mdy or ymd"),
    presumedDecimal,
  };
}

/** With none stated, rules may not overlap, unless the last one catches all: that has a meaning only under FIRST. */
function hitPolicyOf({ settings }: SheetTable, rules: Rule[]): Pick<DecisionTable, "hitPolicy" | "aggregation"> {
  const stated = settings["Hit policy"];
  if (!stated) {
    const catchesAll = rules.length > 1 && rules.at(-1)!.when.every((test) => test === "-");
    return { hitPolicy: catchesAll ? "FIRST" : "UNIQUE" };
  }
  const policy = readHitPolicy(stated.text);
  if (policy) return policy;
  const listed =
    "write Unique, First, Priority, Any, Rule order, Output order, Collect, or Collect sum, count, min or max";
  throw unclear(
    `"${stated.text}" is not a hit policy`,
    stated.location,
    didYouMean(stated.text, hitPolicies) ?? listed,
  );
}

/** Pairs columns with the exported clauses: by name, or by position where a column was renamed. */
function matchClauses<Clause>(columns: SheetColumn[], clauses: Clause[] = [], nameOf: (clause: Clause) => string) {
  const free = new Set(clauses);
  const byName = new Map<string, Clause[]>(clauses.map((clause) => [nameOf(clause).trim(), []]));
  for (const clause of clauses) byName.get(nameOf(clause).trim())!.push(clause);
  const named = columns.map(({ header }) => {
    const clause = byName.get(header.text)?.shift();
    if (clause) free.delete(clause);
    return clause;
  });
  const sameCount = columns.length === clauses.length;
  return named.map((clause, at) => clause ?? (sameCount && free.has(clauses[at]) ? clauses[at] : undefined));
}
