// Finds the texts in a table's cells that are likely misspelt: "Gold" beside "gold", one that its column never gets,
// or one that lacks its quotes.
import { quote } from "../../feel/values/print.ts";
import { ZEN } from "../../model/jdm.ts";
import { allBoxes } from "../../model/walk.ts";
import { partsOfKind, type ResolvedModel } from "../../resolve/index.ts";
import { looseText } from "../answers.ts";
import { addTo, groupBy } from "../groups.ts";
import { coneOf, type Term } from "../terms/term.ts";
import { type Finding, ownerOf } from "./findings.ts";
import type { TableCheck } from "./table-check.ts";

/** Zen and JUEL also have single quotes. */
const TEXT = /"[^"\\]*"|'[^'\\]*'/g;
const LIST = new RegExp(String.raw`^\s*(not\s*\()?\s*(?:${TEXT.source})(?:\s*,\s*(?:${TEXT.source}))*\s*\)?\s*$`);

/** The texts of a cell that holds nothing else. */
function textsIn(cell = ""): { texts: string[]; isNegated: boolean } {
  const match = LIST.exec(cell);
  return { texts: match ? cell.match(TEXT)!.map((text) => text.slice(1, -1)) : [], isNegated: !!match?.[1] };
}

export function findMisspellings(check: TableCheck): void {
  const { terms } = check.checking.translation;
  const textsOf = (term: Term): string[] | undefined =>
    terms
      .possible(term)
      .points()
      ?.filter((value) => typeof value === "string");

  for (const { term, name, column, isColumn, declared } of check.table.subjects) {
    if (!isColumn) continue;
    const { rules: all } = check.table.source;
    const distinct = new Set(all.map(({ when }) => when[column]));
    const cells = new Map(Array.from(distinct, (cell) => [cell, textsIn(cell)]));
    const uses = new Map<string, number[]>();
    for (const [at, { when }] of all.entries())
      for (const text of cells.get(when[column])!.texts) addTo(uses, text, at + 1);
    if (uses.size === 0) continue;
    const possible = textsOf(term);
    // Under Camunda a caller may stand in for a table, so the column can get anything. The table's results are still what is meant.
    const given = new Set(
      possible ?? [...coneOf([term])].flatMap((each) => (each.kind === "lookup" && textsOf(each)) || []),
    );
    const known = new Set([...given, ...(declared.points() ?? []).filter((value) => typeof value === "string")]);
    const spellings = groupBy(new Set([...known, ...uses.keys()]), looseText);

    for (const [text, used] of uses) {
      if (known.has(text)) continue;
      const [usual] = spellings.get(looseText(text))!;
      const rules = [...new Set(used)].filter((rule) => {
        const { texts, isNegated } = cells.get(all[rule - 1].when[column])!;
        // A cell that lists both spellings means to take either, and one that can match nothing is reported as unreachable.
        if (usual !== text && texts.includes(usual)) return false;
        return possible ? isNegated || texts.some((each) => given.has(each)) : usual !== text;
      });
      if (rules.length === 0) continue;
      const message = possible
        ? `${name} is never ${quote(text)}`
        : `${quote(text)} is ${quote(usual)} elsewhere, and text is compared exactly`;
      const hint = usual === text ? "correct it, or take it out of the cell" : `did you mean ${quote(usual)}?`;
      check.add({ kind: "misspelt-text", severity: "warning", message, rules, hint }, name);
    }
  }
}

/** One word, unlike `homeCountry` or `home_country`, which are surely names. */
const WORD = /^(?!(?:null|true|false)$)(?:\p{L}\p{Ll}*|\p{Lu}+)$/u;

/** Where names need no declaration, a text that lacks its quotes is read as a variable, which no caller gives. */
export function findUnquoted({ nodes, root }: ResolvedModel): Finding[] {
  const own = nodes.filter(({ unit }) => unit === root);
  const undeclared = new Set(own.flatMap((node) => (node.kind === "input" && !node.isDeclared ? node.name : [])));
  const isGraph = root.definitions.expressionLanguage === ZEN;
  if (undeclared.size === 0 && !isGraph) return [];
  const names = new Set(
    root.definitions.decisions
      .flatMap(({ logic }) => allBoxes(logic))
      .flatMap((box) => {
        if (box.kind === "context") return box.entries.map(({ variable }) => variable?.name);
        if (box.kind !== "decisionTable") return [];
        return [...box.inputs.map(({ expression }) => expression.text.trim()), ...box.outputs.map(({ name }) => name)];
      }),
  );
  const tables = own.flatMap(({ logic }) => partsOfKind(logic, "table"));
  return tables.flatMap(({ source: { rules }, inputs, location }) =>
    inputs.flatMap(({ name }, column) => {
      if (!rules.some(({ when }) => LIST.test(when[column] ?? ""))) return [];
      return rules.flatMap(({ when }, at): Finding | [] => {
        const items = (when[column] ?? "").replace(TEXT, "").split(",");
        const word = items
          .map((item) => item.trim())
          .find((item) => WORD.test(item) && (isGraph || undeclared.has(item)) && !names.has(item));
        if (!word) return [];
        return {
          kind: "misspelt-text",
          severity: "warning",
          message: `${word} has no quotes, so it is the name of a variable, while other rules test for text`,
          ...ownerOf(location),
          location: { ...location, rule: at + 1, ...(name && { column: name }) },
          rules: [at + 1],
          hint: `write ${quote(word)} for the text`,
        };
      });
    }),
  );
}
