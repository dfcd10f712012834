// Tells a file's format by its name or its first bytes, without loading what reads it.
export type RowFormat = "csv" | "xlsx" | "jsonl" | "json";

const FORMATS: Record<string, RowFormat> = {
  ".csv": "csv",
  ".tsv": "csv",
  ".xlsx": "xlsx",
  ".xlsm": "xlsx",
  ".jsonl": "jsonl",
  ".ndjson": "jsonl",
  ".json": "json",
};

export function formatOfPath(path: string): RowFormat | undefined {
  return FORMATS[path.slice(path.lastIndexOf(".")).toLowerCase()];
}

export function isSpreadsheetPath(path: string): boolean {
  return formatOfPath(path) === "csv" || formatOfPath(path) === "xlsx";
}

/** These bytes open a zip archive, and an old or encrypted workbook. The content decides: exports are often misnamed. */
export function isWorkbook(bytes: Uint8Array): boolean {
  return ["PK\x03\x04", "\xd0\xcf\x11\xe0"].includes(String.fromCharCode(...bytes.subarray(0, 4)));
}
