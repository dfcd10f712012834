// The marks of a table that is drawn as DMN draws it: a corner with the hit policy, rule labels, allowed values,
// and double lines between the inputs, the outputs and the notes.
import { cellText, foldName, type Row } from "../../../rows/cell.ts";
import { type Draft, isTest, type SheetRows, type SheetTable, unclear } from "../parts.ts";
import { readHitPolicy } from "../vocabulary.ts";

const LABEL_HEADER = /^(?:#|no\.?|nr\.?|rule(?:#|no\.?|nr\.?|number)?)$/;
/** 1, 2a, R3 or Rule 4. */
export const RULE_LABEL = /^(?:r|rule)?[\s#._-]*\d+[a-z]?[.)]?$/i;

const textsOf = ({ index }: Draft, rows: Row[]) => rows.map((row) => cellText(row[index]).trim());

/** Takes the column of rule labels out of `drafts`, and the hit policy out of its header. */
export function takeRuleLabels(drafts: Draft[], rows: Row[], settings: SheetTable["settings"]): Draft | undefined {
  const [first] = drafts;
  const counts = (draft: Draft) => textsOf(draft, rows).every((text, at) => text === String(at + 1));
  if (!first) return undefined;
  const labels = textsOf(first, rows).filter(Boolean);
  const isNumbered = labels.every((label) => RULE_LABEL.test(label));
  const corner = first.header.text.replace(/^hit ?policy\W*/i, "");
  const policy = readHitPolicy(corner);
  if (policy && isCorner(corner, labels, drafts, counts(first))) {
    const stated = settings["Hit policy"];
    if (stated && JSON.stringify(readHitPolicy(stated.text)) !== JSON.stringify(policy)) {
      throw unclear(
        `the corner gives another hit policy than "${stated.text}"`,
        first.header.location,
        "remove one of them",
      );
    }
    settings["Hit policy"] = { ...first.header, text: corner };
    return drafts.shift();
  }
  if (!first.role && (first.header.text === "" ? isNumbered : LABEL_HEADER.test(foldName(first.header.text)))) {
    return drafts.shift();
  }
  const later = drafts.findIndex((draft) => /^(?:#|rule\S*)$/.test(foldName(draft.header.text)) && counts(draft));
  if (later !== -1 && !drafts[later].role && later < drafts.length - 1) drafts.splice(later, 1);
  return undefined;
}

/** A column may also be called A, P or Priority. */
function isCorner(corner: string, labels: string[], [first, ...others]: Draft[], counts: boolean): boolean {
  if (first.role || others.length === 0 || /^priority$/i.test(first.header.text)) return false;
  if (corner !== first.header.text || /^c[+#<>]$|^(?:unique|collect|rule|output)/i.test(corner)) return true;
  // Beside another single letter, it is likely one of a series, such as A and B.
  if (others[0].header.text.length === 1) return counts && corner !== "A";
  const isLabel = (label: string) => RULE_LABEL.test(label) || (corner.length === 1 && label !== "-" && !isTest(label));
  return labels.every(isLabel) && new Set(labels).size === labels.length && (others.length > 1 || counts);
}

const isList = (text: string) => /[,;]/.test(text) && !/^"[^"]*"$|^[\d\s.\p{Sc}]*,\d[^,]*$|\([^(\n]*,/u.test(text);
const isOpen = (text: string) => /^[-–]?$/.test(text);
const itemsOf = (text: string) => text.split(/[,;]/).map((item) => item.trim().replace(/^"|"$/g, ""));

/** Whether the first row under the header lists each column's values, and is no rule. */
export function isAllowedValuesRow(
  drafts: Draft[],
  rows: Row[],
  labels: Draft | undefined,
  settings: SheetTable["settings"],
): boolean {
  const columns = drafts.filter(({ role }) => role !== "note");
  const cells = rows.length > 1 ? columns.map(({ index }) => cellText(rows[0][index]).trim()) : [];
  if (cells.length === 0 || !cells.every((text) => isOpen(text) || isList(text) || isTest(text))) return false;
  const [own, ...others] = labels ? textsOf(labels, rows) : [];
  if (own || /^[-–]$/.test(cells.at(-1)!)) return false;
  if (labels && others.every(Boolean)) return true;

  // With no label to tell, it must hold every value under it. As a rule, it would then overlap all the others.
  const covers = (at: number) => {
    const items = new Set(itemsOf(cells[at]));
    const below = textsOf(columns[at], rows.slice(1)).filter((text) => !isOpen(text));
    return isList(cells[at]) && below.length > 0 && below.flatMap(itemsOf).every((item) => items.has(item));
  };
  const { hitPolicy } = readHitPolicy(settings["Hit policy"]?.text ?? "") ?? {};
  if (hitPolicy === "COLLECT" || hitPolicy === "RULE ORDER") return false;
  return covers(cells.length - 1) && cells.every((text, at) => isOpen(text) || covers(at));
}

/** Gives the columns the roles that double lines in the header show, and says whether there were any. */
export function markByDoubleLines(drafts: Draft[], sheet: SheetRows, line: number): boolean {
  const hasLine = (column: number) => sheet.hasDoubleLine?.(column, line, "right") === true;
  const ends = drafts.slice(0, -1).filter(({ index }) => hasLine(index));
  // A line around every cell says nothing.
  if (ends.length > 2 || drafts.some(({ role }) => role === "input" || role === "output")) return false;
  const hasNoInputs = ends.length === 0 && drafts.length > 0 && hasLine(drafts[0].index - 1);
  if (ends.length === 0 && !hasNoInputs) return false;
  const [lastInput = -1, lastOutput = Infinity] = ends.map(({ index }) => index);
  for (const draft of drafts) {
    if (draft.index <= lastInput) draft.role = "input";
    else if (draft.index > lastOutput) draft.role = "note";
    else if (draft.role !== "note" || draft.index === lastInput + 1 || ends.length === 2) draft.role = "output";
  }
  return true;
}
