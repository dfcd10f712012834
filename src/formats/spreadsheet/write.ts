// Writes a model's decision tables as a workbook or a CSV file that an analyst can edit and bring back.
import { type Diagnostic, RulingError } from "../../diagnostics/index.ts";
import type { CellDetails, DecisionTable, Definitions } from "../../model/index.ts";
import { type Cell, cellText, isBlank, type Row } from "../../rows/cell.ts";
import { formatCsv } from "../../rows/csv/write.ts";
import type { SheetContent, Style } from "../../rows/xlsx/write.ts";
import { Dropped } from "../dropped.ts";
import { carriedRows, type TableOwner, tableOf, tableOwners } from "./carried.ts";
import { sameFeel } from "./cells/read-cell.ts";
import { cellWriter } from "./cells/write-cell.ts";
import { ModelIndex } from "./model-index.ts";
import { TRAITS, type Trait } from "./parts.ts";
import { readSheets } from "./read.ts";
import { SHEET_OF_NOTES } from "./vocabulary.ts";

export interface SpreadsheetWriteOptions {
  format: "xlsx" | "csv";
  /** Receives a warning that names what the rules carry and a sheet has no place for. */
  diagnostics?: Diagnostic[];
}

interface Column {
  role: string;
  header: string;
  traits?: Partial<Record<Trait, Cell>>;
  cells: Cell[];
}

interface TableSheet {
  name: string;
  settings: Row[];
  /** From the row of roles down to the header. */
  head: Row[];
  rules: Row[];
}

/** What was written is read back before it is given out. A table that would not come back the same is refused. */
export async function writeSpreadsheet(
  definitions: Definitions,
  { format, diagnostics }: SpreadsheetWriteOptions,
): Promise<Uint8Array> {
  const owners = tableOwners(definitions);
  if (owners.length === 0) {
    throw new RulingError("not-exportable", "the model has no decision table", {}, "convert it to .dmn or .vdj");
  }
  const index = new ModelIndex(definitions);
  const sheets = owners.map((owner) => tableSheet(owner, index));
  const rest = standAlone(sheets, definitions) ? [] : carriedRows(definitions);
  if (rest.length > 0)
    for (const { settings } of sheets) settings.push(["Part of", definitions.name.trim() || "the model"]);
  const back = new Map(
    tableOwners(readBack(sheets, rest, format === "csv")).map((owner) => [owner.name.trim(), owner]),
  );
  for (const owner of owners) {
    const twin = back.get(owner.name.trim());
    if (twin && sameTable(tableOf(owner)!, tableOf(twin)!)) continue;
    const message = "the table has something that a sheet has no place for, and would not come back the same";
    throw new RulingError("not-exportable", message, { decision: owner.name });
  }
  diagnostics?.push(...droppedFrom(owners).addTests(definitions).warnings("a sheet"));

  if (format === "csv") {
    const rows = [...sheets.flatMap((sheet) => [...rowsOf(sheet), []]), ...rest];
    const width = rows.reduce((widest, row) => Math.max(widest, row.length), 0);
    const padded = (rest.length > 0 ? rows : rows.slice(0, -1)).map((row) =>
      Array.from({ length: width }, (_, at) => row[at]),
    );
    const text = formatCsv(padded, { separator: "," });
    // Excel takes CSV for UTF-8 only with a byte-order mark.
    return new TextEncoder().encode(/\P{ASCII}/u.test(text) ? `\ufeff${text}` : text);
  }
  const { writeWorkbook } = await import("../../rows/xlsx/write.ts");
  const model = {
    name: "Ruling model",
    hidden: true,
    frozenRows: 1,
    columns: [{ width: 50 }],
    headStyles: [],
    rows: [rest],
  };
  const pieces: Uint8Array<ArrayBuffer>[] = [];
  const output = new WritableStream({ write: (piece) => void pieces.push(piece) });
  await writeWorkbook([...sheets.map(styled), ...(rest.length > 0 ? [model] : [])], output);
  return new Uint8Array(await new Blob(pieces).arrayBuffer());
}

function droppedFrom(owners: TableOwner[]): Dropped {
  const dropped = new Dropped();
  for (const rule of owners.flatMap((owner) => tableOf(owner)!.rules)) {
    dropped.addExtras(rule, { id: true, description: true });
    for (const cell of [...(rule.whenDetails ?? []), ...(rule.thenDetails ?? [])]) dropped.addDetails(cell);
  }
  return dropped;
}

const rowsOf = ({ settings, head, rules }: TableSheet) => [...settings, ...head, ...rules];

/** CSV gives every cell back as text, which has more readings than a stored number. */
function readBack(sheets: TableSheet[], rest: Row[], asText = false): Definitions {
  const grids = [...sheets.map(rowsOf), rest].map((all, index) => {
    const rows = all.filter((row) => !row.every(isBlank)).map((row) => (asText ? Array.from(row, cellText) : row));
    return { location: { sheet: `${index + 1}` }, rows, lines: rows.map((_, line) => line + 1), merged: [] };
  });
  try {
    return readSheets(grids, ".", {});
  } catch (error) {
    if (!(error instanceof RulingError)) throw error;
    const decision = sheets[Number(error.location.sheet) - 1]?.name;
    throw new RulingError("not-exportable", `the table would not come back from a sheet: ${error.message}`, {
      decision,
    });
  }
}

/** Whether the sheets say all that there is to the model, as they do for one that came from sheets. */
function standAlone(sheets: TableSheet[], definitions: Definitions): boolean {
  if (definitions.dmnVersion || definitions.namespace) return false;
  const shown = new Set(["origin", "rules", "values", "defaultValue"]);
  const outline = (model: Definitions) =>
    JSON.stringify({ ...model, name: "" }, (key, value) => (shown.has(key) ? undefined : value));
  try {
    return outline(readBack(sheets, [])) === outline(definitions);
  } catch {
    return false;
  }
}

function tableSheet(owner: TableOwner, index: ModelIndex): TableSheet {
  const table = tableOf(owner)!;
  const { rules } = table;
  const names = index.namesIn(owner);
  const writer = (typeRef: string | undefined, expression?: string) => {
    const kind = index.kindOf(typeRef === "Any" ? undefined : typeRef, expression);
    return (isInput: boolean) =>
      cellWriter({
        kind,
        isInput,
        header: expression,
        isTypeStated: kind !== "any",
        names,
        open: false,
        valueFormat: { presumedDecimal: "." },
      });
  };
  // A rule may have more annotations than its table has headers for them.
  const notes = rules.reduce(
    (most, { annotations = [] }) => Math.max(most, annotations.length),
    table.annotations.length,
  );
  const columns: Column[] = [
    ...table.inputs.map(({ expression: { text, typeRef }, label, values }, at) => {
      const write = writer(typeRef, text.trim())(true);
      const cells = rules.map(({ when, whenDetails }) => write(when[at], whenDetails?.[at]));
      const traits = { Type: typeRef || "Any", Allowed: values && write(values.text), Label: label };
      return { role: "Input", header: text.trim(), traits, cells };
    }),
    ...table.outputs.map(({ name, typeRef, label, values, defaultValue }, at) => {
      const [write, writeTests] = [false, true].map(writer(typeRef));
      const cells = rules.map(({ then, thenDetails }) => write(then[at], thenDetails?.[at]));
      const [Allowed, Default] = [values && writeTests(values.text), defaultValue && write(defaultValue.text)];
      return {
        role: "Output",
        header: name ?? owner.name,
        traits: { Type: typeRef || "Any", Allowed, Default, Label: label },
        cells,
      };
    }),
    ...Array.from({ length: notes }, (_, at) => ({
      role: "Note",
      header: table.annotations[at] ?? "",
      cells: rules.map((rule) => rule.annotations?.[at] ?? ""),
    })),
    ...[
      { role: "Rule description", header: "Description", cells: rules.map(({ description = "" }) => description) },
      { role: "Rule id", header: "Id", cells: rules.map(({ id = "" }) => id) },
    ].filter(({ cells }) => cells.some(Boolean)),
  ];

  const traitRows = TRAITS.map((trait): Row => [trait, ...columns.map(({ traits }) => traits?.[trait])]);
  const policy = [table.hitPolicy ?? "UNIQUE", table.hitPolicy === "COLLECT" ? table.aggregation : ""].join(" ").trim();
  const settings: Row[] = [
    ["Decision", owner.name],
    ["Hit policy", policy[0] + policy.slice(1).toLowerCase()],
    ["Ruling format", "2"],
  ];
  return {
    name: owner.name,
    settings,
    head: [
      ["Role", ...columns.map(({ role }) => role)],
      ...traitRows.filter((row) => !row.slice(1).every(isBlank)),
      ["Rule", ...columns.map(({ header }) => header)],
    ],
    rules: rules.map((_, at) => [at + 1, ...columns.map(({ cells }) => cells[at])]),
  };
}

/** Compares what the sheet shows. The rest of each table comes back from the carried model. */
function sameTable(a: DecisionTable, b: DecisionTable): boolean {
  const cell = (text: string | undefined, details?: CellDetails, blank = "") => {
    const feel = text?.trim() || blank;
    return feel === blank ? feel : `${details?.expressionLanguage || ""}|${feel}`;
  };
  const parts = ({ hitPolicy = "UNIQUE", aggregation, inputs, outputs, rules }: DecisionTable) => [
    `${hitPolicy} ${hitPolicy === "COLLECT" ? aggregation : ""}`,
    ...inputs.flatMap(({ expression, values }) => [
      expression.text,
      expression.typeRef || "",
      cell(values?.text, values, "-"),
    ]),
    ...outputs.flatMap(({ name, typeRef, values, defaultValue }) => [
      `${name} ${typeRef || ""}`,
      cell(values?.text, values, "-"),
      cell(defaultValue?.text, defaultValue),
    ]),
    ...rules.flatMap(({ when, then, whenDetails, thenDetails }) => [
      ...when.map((text, at) => cell(text, whenDetails?.[at], "-")),
      ...then.map((text, at) => cell(text, thenDetails?.[at])),
    ]),
  ];
  const [left, right] = [parts(a), parts(b)];
  return left.length === right.length && left.every((text, at) => sameFeel(text, right[at]));
}

function styled(sheet: TableSheet): SheetContent {
  const { name, settings, head, rules } = sheet;
  const roles = head[0];
  const tinted = roles.map((role): Style => (role === "Input" ? "input" : role === "Output" ? "output" : "label"));
  const quiet = roles.map((_, at): Style => (at === 0 ? "label" : "setting"));
  const sampled = [...head, ...rules.slice(0, 1000)];
  const widest = (at: number) => Math.max(...sampled.map((row) => cellText(row[at]).length));
  return {
    // A sheet with the name of a page of notes would be skipped when it is read.
    name: SHEET_OF_NOTES.test(name.replace(/[^\p{L}#]+/gu, " ").trim()) ? `Table ${name}` : name,
    frozenRows: settings.length + head.length,
    columns: roles.map((_, at) => ({
      width: Math.min(50, Math.max(12, widest(at) + 3)),
      style: at > 0 ? "text" : "left",
    })),
    headStyles: [
      ...settings.map((): Style[] => ["label", "text"]),
      ...head.map((_, at) => (at === 0 || at === head.length - 1 ? tinted : quiet)),
    ],
    rows: [rowsOf(sheet)],
  };
}
