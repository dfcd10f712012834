// Decides which columns are inputs and which are outputs where a sheet does not say, and asks where that is in doubt.
import { type Diagnostic, diagnostic } from "../../diagnostics/index.ts";
import { cellText, type Row } from "../../rows/cell.ts";
import { type Draft, type SheetColumn, type SheetRows, unclear } from "./parts.ts";

/** With no output marked, the last column is the output and the others are inputs. */
export function assignRoles(drafts: Draft[], rows: Row[], sheet: SheetRows, diagnostics: Diagnostic[]): SheetColumn[] {
  const firstOutput = drafts.findIndex(({ role }) => role === "output");
  const texts = ({ index }: Draft) => rows.map((row) => cellText(row[index]).trim());
  if (firstOutput !== -1) {
    const inputsLead = drafts.slice(0, firstOutput).some(({ role = "input" }) => role === "input");
    const following = inputsLead ? drafts.slice(firstOutput).filter(({ role }) => !role) : [];
    const stray = following.find((draft) => texts(draft).some((text) => /^[<>≤≥]=?\s*\d/.test(text)));
    if (stray) {
      const message = `"${stray.header.text}" holds conditions, but stands after an output`;
      throw unclear(message, stray.header.location, 'write "in:" or "out:" before its name');
    }
    return drafts.map((draft) => ({ ...draft, role: draft.role ?? (following.includes(draft) ? "output" : "input") }));
  }
  const mark = ({ header }: Draft, role: string) => `"${role}: ${header.text}"`;
  const open = drafts.filter(({ role }) => role !== "note");
  // In a table of two columns, a second one named Description is what the table gives.
  const output = open.length === 1 ? drafts.at(-1) : open.at(-1);
  if (!output || output.role === "input") {
    throw unclear("the table has no output column", sheet.location, 'write "out:" before the name of each output');
  }
  const isTest = (text: string) => /^(?:[<>≤≥≠]|\d[\d.,]*\s*(?:–|-|\.\.)\s*\d[\d.,]*$|[[(].*\.\.)/.test(text);
  const inputs = open.filter((draft) => draft !== output);
  if (texts(output).some(isTest) && !inputs.some((draft) => texts(draft).some(isTest))) {
    const message = `the last column, "${output.header.text}", holds conditions, so it is not clear which is the output`;
    throw unclear(message, output.header.location, 'write "out:" before the name of each output');
  }

  // A column of plain values that no rule needs in order to differ from the others may be a second output.
  const doubtful = inputs.at(-1);
  if (doubtful && !doubtful.role && inputs.length > 1 && rows.length > 1) {
    const earlier = inputs.slice(0, -1).map(texts);
    const isNeeded = new Set(rows.map((_, at) => JSON.stringify(earlier.map((each) => each[at])))).size < rows.length;
    const values = texts(doubtful);
    if (!isNeeded && values.every((text) => !isTest(text) && !/^(?:|[-–*]|any|.*[,;] .*|.*\+)$/i.test(text))) {
      const hint = `write ${mark(doubtful, "out")} if it is an output, or ${mark(output, "out")} if only that is one`;
      const message = `"${doubtful.header.text}" could be an input or an output`;
      if (values.every((text) => /^\P{L}*$/u.test(text))) throw unclear(message, doubtful.header.location, hint);
      const { location } = doubtful.header;
      diagnostics.push(diagnostic("warning", "unclear-table", `${message}, and is read as an input`, location, hint));
    }
  }
  return drafts.map((draft) => ({ ...draft, role: draft === output ? "output" : (draft.role ?? "input") }));
}
