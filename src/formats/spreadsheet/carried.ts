// The rest of a model, which travels with its tables as DMN XML in cells, so that an export changes no answer.
import type { Decision, DecisionTable, Definitions, KnowledgeModel } from "../../model/index.ts";
import { cellText, type Row } from "../../rows/cell.ts";
import { writeDmn } from "../dmn/write.ts";
import { readModel } from "../read-standard.ts";
import { type SheetRows, unclear } from "./parts.ts";

const VERSION = 1;
const LABEL = /^# Ruling model, format (\d+), part (\d+) of (\d+)/;
/** Even with every character escaped, a part fits in a cell. */
const PART_LENGTH = 5000;

export type TableOwner = Decision | KnowledgeModel;

export function tableOf(owner: TableOwner): DecisionTable | undefined {
  const logic = isKnowledgeModel(owner) ? owner.logic?.body : owner.logic;
  return logic?.kind === "decisionTable" ? logic : undefined;
}

export function withTable<Owner extends TableOwner>(owner: Owner, table: DecisionTable): Owner {
  return { ...owner, logic: isKnowledgeModel(owner) ? { ...owner.logic, body: table } : table };
}

export function isKnowledgeModel(owner: TableOwner): owner is KnowledgeModel {
  return owner.logic?.kind === "functionDefinition";
}

export function tableOwners({ decisions, knowledgeModels }: Definitions): TableOwner[] {
  return [...decisions, ...knowledgeModels].filter(tableOf);
}

/** Each part is a JSON string, whose quotes and escapes keep a spreadsheet from trimming it or changing its line ends. */
export function carriedRows(definitions: Definitions): Row[] {
  const emptied = <Owner extends TableOwner>(owner: Owner) => {
    const table = tableOf(owner);
    return table ? withTable(owner, { ...table, rules: [] }) : owner;
  };
  const { decisions, knowledgeModels } = definitions;
  const xml = writeDmn({
    ...definitions,
    decisions: decisions.map(emptied),
    knowledgeModels: knowledgeModels.map(emptied),
  });
  const count = Math.ceil(xml.length / PART_LENGTH);
  return Array.from({ length: count }, (_, index) => [
    `# Ruling model, format ${VERSION}, part ${index + 1} of ${count}. Do not edit.`,
    JSON.stringify(xml.slice(index * PART_LENGTH, (index + 1) * PART_LENGTH)),
  ]);
}

export function isCarriedRow(row: Row): boolean {
  return typeof row[0] === "string" && LABEL.test(row[0]);
}

export function readCarriedModel(sheets: SheetRows[]): Definitions | undefined {
  const rows = sheets.flatMap((sheet) => sheet.rows.filter(isCarriedRow));
  if (rows.length === 0) return undefined;
  const { location } = sheets.find((sheet) => sheet.rows.some(isCarriedRow))!;
  const labels = rows.map((row) => LABEL.exec(cellText(row[0]))!.slice(1).map(Number));
  const [version, , count] = labels[0];
  if (version > VERSION) throw unclear("this file was exported by a newer Ruling", location, "upgrade Ruling");
  try {
    const parts = new Map(labels.map(([, part], index) => [part, JSON.parse(cellText(rows[index][1]))]));
    if (parts.size !== count || rows.length !== count) throw new Error(`it has ${rows.length} of ${count} parts`);
    return readModel(
      [...parts]
        .sort(([a], [b]) => a - b)
        .map(([, text]) => text)
        .join(""),
    );
  } catch (error) {
    const message = `the rest of the model, which was exported with its tables, is damaged: ${(error as Error).message}`;
    throw unclear(message, location, "export the model again, and copy the rules into the new file");
  }
}
