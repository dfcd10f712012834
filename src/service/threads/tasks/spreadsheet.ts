// Reads a spreadsheet that is being deployed.
import type { Diagnostic } from "../../../diagnostics/index.ts";
import { writeDmn } from "../../../formats/dmn/write.ts";
import { readSpreadsheet } from "../../../formats/spreadsheet/read.ts";
import { inheritedTableName } from "../../models/names.ts";
import { limits } from "./models.ts";

interface Request {
  source: string;
  isBase64: boolean;
  file: string;
  /** The decisions of the model of which it becomes a version. */
  earlier: { name: string }[];
}

export async function spreadsheetAsDmn({ source, isBase64, file, earlier }: Request) {
  const content = isBase64 ? Buffer.from(source, "base64") : source;
  const diagnostics: Diagnostic[] = [];
  const options = { file, limits: limits.engine };
  const first = await readSpreadsheet(content, { ...options, diagnostics });
  const tableName = inheritedTableName(first, earlier);
  return { dmn: writeDmn(tableName ? await readSpreadsheet(content, { ...options, tableName }) : first), diagnostics };
}
