// Decision tables in workbooks and CSV files, to and from a model.
export { isSpreadsheetPath, isWorkbook } from "../../rows/file-types.ts";
export type { CellReading } from "./cell-readings.ts";
export { tableNamedAfterFile } from "./origin.ts";
export { readSpreadsheet, type SpreadsheetOptions } from "./read.ts";
export { type SpreadsheetWriteOptions, writeSpreadsheet } from "./write.ts";
