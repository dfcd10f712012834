// The "advanced" layout of Camunda's converter: rows of roles, labels, languages, expressions and types above the rules.
import { cellText, isBlank } from "../../../rows/cell.ts";
import { type SheetColumn, type SheetRows, type SheetTable, unclear } from "../parts.ts";
import { cellAt, filledCells, isComment } from "../settings.ts";
import { readHitPolicy, typeNamed } from "../vocabulary.ts";

const HEAD_ROWS = 5;
const typeOf = (text: string) => (/^(?:long|double)$/i.test(text) ? "number" : typeNamed(text));

export function camundaTable(sheet: SheetRows): SheetTable | undefined {
  const { rows, lines } = sheet;
  const marked = filledCells(rows[0]).filter(({ text }) => /^(?:in|out)put$/i.test(text));
  // The row of languages is often empty, and an empty row is not among the sheet's.
  const [labels, languages, expressions, types] = [1, 2, 3, 4].map((step) => lines.indexOf(lines[0] + step));
  const textAt = (row: number, column: number) => cellText(rows[row]?.[column]).trim();
  const isLanguage = (text: string) => /^(?:|feel|juel|javascript|groovy|python|ruby)$/i.test(text);
  if (!marked.some(({ text }) => /^out/i.test(text)) || types === -1 || expressions === -1) return undefined;
  if (!marked.every(({ index }) => typeOf(textAt(types, index)) && isLanguage(textAt(languages, index))))
    return undefined;

  const body = rows.flatMap((row, at) =>
    lines[at] >= lines[0] + HEAD_ROWS && !isComment(row) && marked.some(({ index }) => !isBlank(row[index]))
      ? [at]
      : [],
  );
  const columns = marked.map(({ index, text }): SheetColumn => {
    const header = cellAt(sheet, textAt(expressions, index) || labels === -1 ? expressions : labels, index);
    const language = textAt(languages, index);
    if (!/^(?:feel)?$/i.test(language) && !/^[\p{L}_][\p{L}\p{N}_.]*$/u.test(header.text)) {
      throw unclear(
        `the expression "${header.text}" is in ${language}`,
        header.location,
        "write it in FEEL, and empty the cell above it",
      );
    }
    // Camunda's type "date" also holds a time of day.
    const hasTimes = body.some((at) => /date and time|\d:\d\d/.test(textAt(at, index)));
    const type = typeOf(textAt(types, index))!;
    const traits = {
      Type: { ...cellAt(sheet, types, index), text: type === "date" && hasTimes ? "date and time" : type },
      Label: textAt(labels, index) ? cellAt(sheet, labels, index) : undefined,
    };
    const isInput = /^in/i.test(text);
    if (isInput && /[-+*/<>=(]/.test(header.text)) header.text = `feel: ${header.text}`;
    return { index, role: isInput ? "input" : "output", header, traits };
  });
  const notes = marked.at(-1)!.index + 1;
  if (body.some((at) => textAt(at, notes))) {
    columns.push({
      index: notes,
      role: "note",
      header: { ...cellAt(sheet, 0, notes), text: "Annotation" },
      traits: {},
    });
  }
  const policy = marked[0].index > 0 ? cellAt(sheet, types, 0) : undefined;
  const settings =
    policy?.text && (readHitPolicy(policy.text) || !/^type/i.test(policy.text)) ? { "Hit policy": policy } : {};
  return {
    location: sheet.location,
    settings,
    columns,
    full: false,
    rows: body.map((at) => rows[at]),
    lines: body.map((at) => lines[at]),
  };
}
