// Tells a spreadsheet by its name or its first bytes, without loading what reads one.
export function isSpreadsheetPath(path: string): boolean {
  return /\.(?:csv|tsv|xlsx|xlsm)$/i.test(path);
}

/** These bytes open a zip archive, and an old or encrypted workbook. The content decides: exports are often misnamed. */
export function isWorkbook(bytes: Uint8Array): boolean {
  return ["PK\x03\x04", "\xd0\xcf\x11\xe0"].includes(String.fromCharCode(...bytes.subarray(0, 4)));
}
