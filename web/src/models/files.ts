// Models to and from the files on the user's machine.

import type { Diagnostic } from "ruling";
import {
  type CellReading,
  type Definitions,
  isSpreadsheetPath,
  isWorkbook,
  readModel,
  readSpreadsheet,
  sourceText,
  writeDmn,
  writeSpreadsheet,
  writeVdj,
} from "ruling/formats";
import { inheritedTableName } from "../../../src/service/models/names.ts";
import { saveFile } from "../shell/save-file.ts";

export const formats = { dmn: "DMN XML", vdj: "VDJ (JSON)", xlsx: "Excel workbook", csv: "CSV" };
export type Format = keyof typeof formats;

export interface ReadFile {
  /** DMN XML or VDJ, which is what the service stores. */
  source: string;
  definitions: Definitions;
  diagnostics: Diagnostic[];
  /** For a spreadsheet, each cell of its rules. */
  cells?: CellReading[];
}

/** `earlier` gives the decisions of the model of which the file becomes a new version. */
export async function readFile(
  file: File,
  encoding: string | undefined,
  earlier: () => Promise<{ name: string }[]>,
): Promise<ReadFile> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const diagnostics: Diagnostic[] = [];
  const options = { file: file.name, encoding, diagnostics };
  if (isSpreadsheetPath(file.name) || isWorkbook(bytes)) {
    const cells: CellReading[] = [];
    const first = await readSpreadsheet(bytes, { ...options, cells });
    const tableName = inheritedTableName(first, await earlier());
    const definitions = tableName ? await readSpreadsheet(bytes, { ...options, tableName, diagnostics: [] }) : first;
    return { source: writeDmn(definitions), definitions, diagnostics, cells };
  }
  // The text is stored letter for letter, with any part that the reader cannot take in.
  const source = sourceText(bytes, options);
  return { source, definitions: readModel(source, options), diagnostics };
}

/** One input and one table that reads it, to be renamed and filled in. */
export function starterModel(name: string): string {
  const logic = {
    kind: "decisionTable",
    inputs: [{ expression: "Amount", type_ref: "number" }],
    outputs: [{ type_ref: "string" }],
    rules: [
      { when: ["< 1000"], then: ['"approve"'] },
      { when: [">= 1000"], then: ['"review"'] },
    ],
  };
  const model = readModel({
    vdj: "1.0",
    name,
    input_data: [{ name: "Amount", variable: { name: "Amount", type_ref: "number" } }],
    decisions: [{ name: "Decision", required_inputs: ["Amount"], logic }],
  });
  return writeDmn(model);
}

/** Gives warnings of what the format has no place for. */
export async function download(name: string, source: string, format: Format): Promise<Diagnostic[]> {
  const diagnostics: Diagnostic[] = [];
  const convert = () => {
    const definitions = readModel(source);
    if (format === "xlsx" || format === "csv") return writeSpreadsheet(definitions, { format });
    return (format === "dmn" ? writeDmn : writeVdj)(definitions, { diagnostics });
  };
  saveFile(`${name}.${format}`, format === formatOf(source) && /^\s*[<{]/.test(source) ? source : await convert());
  return diagnostics;
}

export const formatOf = (source: string): "dmn" | "vdj" => (/^\s*</.test(source) ? "dmn" : "vdj");
