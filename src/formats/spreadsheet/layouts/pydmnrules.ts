// The sheets that pyDMNrules has beside its tables: a glossary of variables, an order of tables, and tests.
import { type Diagnostic, diagnostic } from "../../../diagnostics/index.ts";
import { cellText, foldName } from "../../../rows/cell.ts";
import { type SheetRows, type SheetTable, unclear } from "../parts.ts";
import { cellAt, filledCells } from "../settings.ts";

export interface Project {
  /** The variable for each `Concept.attribute`, which is how formulas name it. */
  glossary: Map<string, string>;
  /** The titles of the tables that are run, in order. */
  order?: string[];
}

const ROWS_SEARCHED = 20;
const PATH = /(?<!\\)"(?:[^"\\]|\\.)*"|(?<![\p{L}\p{N}_])[\p{L}_][\p{L}\p{N}_]*\.[\p{L}_][\p{L}\p{N}_]*/gu;

/** Adds what the sheet says to `project`. False where it is none of these sheets. */
export function readProjectSheet(sheet: SheetRows, project: Project): boolean {
  const { rows, lines } = sheet;
  if (/^tests?$/i.test(sheet.location.sheet ?? "") && rows.some((row) => row.includes("DMNrulesTests"))) return true;
  for (const [at, row] of rows.slice(0, ROWS_SEARCHED).entries()) {
    const cells = filledCells(row);
    const columnOf = (name: RegExp) => cells.find(({ text }) => name.test(foldName(text)))?.index ?? -1;
    const [variable, concept, attribute, execute] = [
      /^variable$/,
      /^businessconcept$/,
      /^attribute$/,
      /^executedecisiontables?$/,
    ].map(columnOf);
    const isGlossary = Math.min(variable, concept, attribute) >= 0;
    if (!isGlossary && execute === -1) continue;
    const firstCondition = cells[0].index;
    const lastCondition = (columnOf(/^decisions?$/) === -1 ? execute : columnOf(/^decisions?$/)) - 1;
    let group = "";
    for (let next = at + 1; lines[next] === lines[next - 1] + 1; next++) {
      const text = (column: number) => cellText(rows[next][column]).trim();
      if (isGlossary) {
        group = text(concept) || group;
        if (text(variable)) project.glossary.set(`${group}.${text(attribute)}`, text(variable));
        continue;
      }
      const condition = filledCells(rows[next]).find(
        (cell) => cell.index >= firstCondition && cell.index <= lastCondition && cell.text !== "-",
      );
      if (condition) {
        const hint = `Ruling runs each table once: move the condition into a column of "${text(execute)}"`;
        throw unclear(
          "this pyDMNrules workbook runs a table only under a condition",
          cellAt(sheet, next, condition.index).location,
          hint,
        );
      }
      if (text(execute)) project.order = [...(project.order ?? []), text(execute)];
    }
    return true;
  }
  return false;
}

/** The tables that the project runs, with the glossary's variables in their formulas. */
export function projectTables(
  all: SheetTable[],
  { glossary, order }: Project,
  diagnostics: Diagnostic[],
): SheetTable[] {
  const named = (table: SheetTable, role: string) => table.columns.filter((column) => column.role === role);
  for (const { header } of all.flatMap((table) => (table.isDrawn || order ? named(table, "output") : []))) {
    if (header.text !== "Execute") continue;
    const hint = "Ruling runs each table once: give the other table a column that reads this one's result";
    throw unclear("this pyDMNrules table runs other tables", header.location, hint);
  }
  if (glossary.size === 0 && !order) return all;
  const tables = order ? [...new Set(order)].map((name) => titled(name, all)) : all;
  for (const { title, location } of all.filter((table) => !tables.includes(table))) {
    const message = `the sheet "Decision" does not run the table "${title?.text}", so it was not read`;
    diagnostics.push(diagnostic("warning", "sheet-skipped", message, title?.location ?? location));
  }

  const escaped = (name: string) => (/^\p{L}[\p{L}\p{N}_ ]*$/u.test(name) ? name : `\`${name}\``);
  const results = new Map<string, string>();
  const variables = new Set(glossary.values());
  for (const [at, table] of tables.entries()) {
    for (const { header } of named(table, "input")) {
      const setter = tables
        .slice(at + 1)
        .find((later) => named(later, "output").some((each) => each.header.text === header.text));
      if (!order || !setter || results.has(header.text)) continue;
      const message = `"${header.text}" is read here, and changed later by the table "${setter.title!.text}"`;
      throw unclear(message, header.location, "a name has one value: give that table's output another");
    }
    const others = new Set<string>();
    const feelOf = (variable: string) => {
      if (!results.has(variable)) others.add(variable);
      return results.get(variable) ?? escaped(variable);
    };
    for (const row of table.rows) {
      for (const { index, role } of table.columns) {
        const text = role === "note" ? "" : cellText(row[index]).trim();
        const whole = glossary.get(text) ?? (role === "output" && variables.has(text) ? text : undefined);
        const feel = text.replace(PATH, (path) => (glossary.has(path) ? feelOf(glossary.get(path)!) : path));
        if (whole || feel !== text) row[index] = whole ? `feel: ${feelOf(whole)}` : feel;
      }
    }
    table.otherInputs = [...others].filter((name) => !named(table, "input").some(({ header }) => header.text === name));
    const outputs = named(table, "output").map(({ header }) => header.text);
    if (outputs.length > 1 && table.title) table.settings.Decision ??= table.title;
    const owner = table.settings.Decision?.text;
    for (const name of outputs) {
      results.set(name, outputs.length > 1 && owner ? `${escaped(owner)}.${escaped(name)}` : escaped(owner ?? name));
    }
  }
  return tables;
}

function titled(name: string, tables: SheetTable[]): SheetTable {
  const table = tables.find(({ title }) => title?.text === name);
  if (table) return table;
  throw unclear(
    `the sheet "Decision" runs "${name}", and no table has that title`,
    { file: tables[0]?.location.file },
    "put the table's name in the cell above its corner",
  );
}
