// Recognises the layouts whose cells are parts of another engine's code, to say what they are and how to go on.
import { placeOf, type SheetRows, unclear } from "../parts.ts";
import { filledCells } from "../settings.ts";

const ROWS_SEARCHED = 200;
const OPEN_RULES =
  /^(?:(?:DecisionTable\w*|BigTable\w*|Datatype|Glossary)\s+\w+|(?:Rules|Method)\s+(?:void|int|long|double|boolean|[A-Z][\w<>[\]]*)\s+[a-z]\w*\s*\(.*|Decision\s+\w+|Environment)$/s;
const OPEN_RULES_COLUMNS =
  /^(?:Condition\w*|Conclusion|Action\w*|If|Then|Message|C1|include|import\.\w+|(?:Decision )?Variable(?: Name)?)$/;

export function refuseOtherTools(sheet: SheetRows): void {
  const rows = sheet.rows.slice(0, ROWS_SEARCHED).map((row) => filledCells(row.slice(0, 100)));
  for (const [at, cells] of rows.entries()) {
    const next = rows[at + 1] ?? [];
    const place = (column: number) => placeOf(sheet, column, sheet.lines[at]);
    const table = cells.find(({ text }) => /^RuleTable\b/i.test(text));
    if (table && next.some(({ text }) => /^(?:CONDITION|ACTION)$/i.test(text))) {
      const hint =
        'keep the rules, and replace the rows from RuleSet down to the code with one header that names each input, and each output after "out:". Move operators from the code into the cells, as in ">= 18". Drools fires every rule that matches, as the hit policy "Rule order" does';
      throw unclear("this is a Drools decision table, whose header is Java and DRL code", place(table.index), hint);
    }
    const { text, index } = cells[0] ?? { text: "" };
    if (cells.length !== 1 || !OPEN_RULES.test(text)) continue;
    // Ruling's own layout may also have a title that starts with Decision, above a row with If and Then.
    const keywords = /^Decision\s/.test(text) ? /^(?:Conclusion|ActionExecute|ActionPrint)$/ : OPEN_RULES_COLUMNS;
    if (/^(?:Rules|Method)\s/.test(text) || next.some((cell) => keywords.test(cell.text))) {
      const hint =
        'keep each table\'s row of names and its rules, write "out:" before each conclusion, and join each operator to its value, as in ">= 18". Put "Hit policy" and "First" above a DecisionTable, and start the names of the other sheets with "#"';
      throw unclear(
        "this is an OpenRules workbook, whose tables assign to the variables of a glossary",
        place(index),
        hint,
      );
    }
  }
}
