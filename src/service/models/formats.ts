// Tells the format of what is deployed. The workbench uses this too, so nothing here needs Node.
import { isJdm } from "../../formats/jdm/read.ts";
import { isMarkdown, isMarkdownPath } from "../../formats/source.ts";
import { isSpreadsheetPath } from "../../rows/file-types.ts";

export type TextFormat = "dmn" | "vdj" | "jdm" | "dmn.md";

export function textFormatOf(source: string): TextFormat {
  if (isMarkdown(source)) return "dmn.md";
  if (/^\s*</.test(source)) return "dmn";
  try {
    return source.includes('"nodes"') && isJdm(JSON.parse(source)) ? "jdm" : "vdj";
  } catch {
    // The workbench also asks about text that is still being typed.
    return "vdj";
  }
}

/** The first bytes of a zip archive, and of an old or encrypted workbook, in base64. */
const WORKBOOK = /^(?:UEsDB|0M8R4)/;

/** Undefined for any other model. A workbook travels in base64. */
export function spreadsheetFormatOf(source: string, fileName = ""): "csv" | "xlsx" | undefined {
  if (WORKBOOK.test(source)) return "xlsx";
  if (isSpreadsheetPath(fileName)) return "csv";
  if (isMarkdownPath(fileName) || /^\s*[<{[]/.test(source)) return undefined;
  // A row of comment in CSV starts with "# ", as the title of a Markdown model does.
  if (isMarkdown(source) && /^ {0,3}(?:## |\||```)/m.test(source)) return undefined;
  return /[,;\t|]/.test(source) ? "csv" : undefined;
}
