// A Markdown model's sections, each with its tables, its code, its settings and its prose.
import { counted, misspellingOf, nearestName } from "../../diagnostics/index.ts";
import type { Position } from "../../model/positions.ts";
import { foldName } from "../../rows/cell.ts";
import { readHitPolicy } from "../spreadsheet/vocabulary.ts";
import {
  type Block,
  type CodeBlock,
  cellAt,
  type Heading,
  malformed,
  type ProseLine,
  splitRow,
  type Table,
} from "./blocks.ts";
import { plainText, splitOutside, unpiped } from "./inline.ts";

export interface Section {
  heading: Heading;
  blocks: Block[];
  children: Section[];
}

export interface Setting extends Position {
  /** As it is written, with its Markdown. */
  value: string;
}

export const RESERVED = ["Inputs", "Imports", "Types", "Examples", "Properties"] as const;
const LOGIC_LANGUAGES = ["feel", "prompt", "dmn"];

/** The reserved heading that a name is, or nearly is. */
export const reservedLike = (name: string): string | undefined =>
  RESERVED.find((each) => each === name) ?? nearestName(name, RESERVED);

/** The model's own section, whose children are the `##` sections. */
export function sectionsOf(blocks: Block[]): Section {
  const untitled: Heading = { kind: "heading", level: 1, text: "", line: 1, character: 1 };
  const root: Section = { heading: untitled, blocks: [], children: [] };
  const open = [root];
  let previous: Block | undefined;
  for (const block of blocks) {
    if (block.kind === "prose" && isLooseRow(block, previous)) {
      const hint = "a table has a header, then a row of dashes such as |---|---|, and no empty line between its rows";
      throw malformed("the row belongs to no table", block, hint);
    }
    if (block.kind !== "prose" || block.text.trim()) previous = block;
    if (block.kind === "heading" && /^hit.?policy\W{0,3}:/i.test(block.text))
      throw malformed("a setting is no heading", block, 'write it as a plain line, with no "#"');
    if (block.kind !== "heading") open.at(-1)!.blocks.push(block);
    else if (block.level === 1) {
      if (root.heading !== untitled || root.children.length > 0)
        throw malformed('only the first heading has one "#": it names the model', block, 'a decision starts with "##"');
      root.heading = block;
    } else {
      while (open.at(-1)!.heading.level >= block.level) open.pop();
      const section = { heading: block, blocks: [], children: [] };
      open.at(-1)!.children.push(section);
      open.push(section);
    }
  }
  return root;
}

/** A row needs no outer pipes, so a line that follows a table and has as many cells was cut off from it. */
function isLooseRow({ text }: ProseLine, previous: Block | undefined): boolean {
  if (/^\s*\|.*\|/.test(text)) return true;
  if (previous?.kind !== "table" || !text.replace(/`[^`]*`/g, "").includes("|")) return false;
  return splitRow(text, 0).cells.length === previous.header.cells.length;
}

export const tablesIn = ({ blocks }: Section): Table[] => blocks.filter((block) => block.kind === "table");

export const codeBlocksIn = ({ blocks }: Section): CodeBlock[] =>
  blocks.filter((block) => block.kind === "code").filter(({ language }) => LOGIC_LANGUAGES.includes(language));

export const holdsLogic = (section: Section): boolean =>
  tablesIn(section).length + codeBlocksIn(section).length > 0 || section.children.some(holdsLogic);

export const withSubsections = (section: Section): Section[] => [section, ...section.children.flatMap(withSubsections)];

/** The lines such as `Hit policy: first` in a section. They may be bold, or the items of a list. */
export class Settings {
  private readonly section: Section;
  private readonly unread = new Map<ProseLine, Setting & { key: string }>();
  private readonly taken = new Set<Block>();
  private readonly asked: string[] = [];

  constructor(section: Section) {
    this.section = section;
    for (const block of section.blocks) {
      if (block.kind !== "prose") continue;
      const text = block.text.trim().replace(/^(?:[-*+]\s+)?(?:(\*\*|__|[*_`])(.+?)\1)?/, "$2");
      const [key, ...rest] = splitOutside(text, ":");
      const value = text.slice(text.indexOf(":", key.length) + 1).trim();
      if (text[0] !== ">" && /\Whit.?policy\W{0,3}:/i.test(text))
        throw malformed("a setting needs a line of its own", block, 'start a line of prose that names it with ">"');
      if (rest.length > 0) this.unread.set(block, { key, value, line: block.line, character: block.character });
      else if (/^hit.?policy\W+\w+(?: \w+)?$/i.test(text))
        throw malformed("a setting needs a colon after its name", block, 'write, say, "Hit policy: first"');
    }
  }

  /** The setting of a name or, given a column's name, one such as `Default of Price`. */
  take(name: string, column?: string): Setting | undefined {
    const keys = column === undefined ? [name] : [`${name} of ${column}`, `${name} for ${column}`];
    this.asked.push(keys[0]);
    const found = [...this.unread].filter(([, { key }]) =>
      keys.some((each) => foldName(each) === foldName(plainText(key).replaceAll("`", ""))),
    );
    if (found.length > 1) throw malformed(`"${keys[0]}" is set twice`, found[1][1]);
    if (found.length === 0) return undefined;
    this.unread.delete(found[0][0]);
    this.taken.add(found[0][0]);
    return found[0][1];
  }

  text(name: string): string | undefined {
    const setting = this.take(name);
    return setting && plainText(setting.value);
  }

  /** Gives the section's prose. A line that is nearly a setting, or is one that has no effect here, is an error. */
  finish(): string | undefined {
    for (const setting of this.unread.values()) {
      const { key } = setting;
      const isPolicy = /policy$|^hit$/i.test(key) && this.asked.includes("Hit policy") && readHitPolicy(setting.value);
      const meant = isPolicy ? "Hit policy" : misspellingOf(key, this.asked);
      const ofColumn = this.asked.find((each) => each.toLowerCase().startsWith(`${key.toLowerCase()} of `));
      if (ofColumn && !meant) throw malformed(`"${key}" names no column`, setting, `write, say, "${ofColumn}"`);
      if (meant) throw malformed(`"${key}" is no setting`, setting, `did you mean "${meant}"?`);
      if (
        !/^(?:hit.?policy|dialect|other inputs|aggregation|conformance level)$|^(?:type|allowed|default) (?:of|for) /i.test(
          key,
        )
      )
        continue;
      const hint = `here the settings are ${[...new Set(this.asked)].join(", ")}; start a line of prose with ">"`;
      throw malformed(`"${key}" has no effect here`, setting, hint);
    }
    const { blocks, children } = this.section;
    const notes = children.filter((child) => child.heading.level > 2 && !holdsLogic(child)).flatMap(withSubsections);
    for (const note of notes) new Settings({ ...note, children: [] }).finish();
    const own = blocks.filter((block) => !this.taken.has(block));
    const lines = [...own, ...notes.flatMap(({ heading, blocks }) => [heading, ...blocks])].flatMap((block) => {
      if (block.kind === "heading") return `${"#".repeat(block.level)} ${block.text}`;
      if (block.kind === "code") return LOGIC_LANGUAGES.includes(block.language) ? [] : block.source;
      return block.kind === "prose" ? block.text : [];
    });
    return (
      lines
        .join("\n")
        .replace(/\n{3,}/g, "\n\n")
        .trim() || undefined
    );
  }
}

/** Markdown shows a row with too many cells without the last ones, and fills one that has too few. */
export function checkRows({ header, rows }: Table): void {
  for (const row of rows) {
    const { cells } = row;
    const struck = cells.findIndex((cell) => /^[*_]{0,3}(?:~~|~[^~\s][^~]*~$|<(?:s|del|strike)>)/i.test(cell));
    if (struck >= 0) throw malformed("the cell is struck through", cellAt(row, struck), "delete it, or its marks");
    if (cells.length === header.cells.length) continue;
    const hint =
      cells.length > header.cells.length
        ? "write a pipe inside a cell as \\|"
        : "give the row a cell for each column, or put an empty line between the table and what follows";
    throw malformed(
      `the row has ${counted(cells.length, "cell")}, and the header has ${header.cells.length}`,
      cellAt(row, 0),
      hint,
    );
  }
}

/** The rows of a table whose columns have fixed names. The first of `columns` must be there. */
export function recordsOf<Name extends string>(table: Table, columns: readonly Name[]): Record<Name, Setting>[] {
  checkRows(table);
  const { header } = table;
  const names = header.cells.map((cell, index) => {
    const written = plainText(cell)
      .replace(/^(?:notes|description|comments?)$/i, "Note")
      .replace(/ values$/i, "");
    const name = columns.find((each) => foldName(each) === foldName(written));
    if (name) return name;
    throw malformed(`"${cell}" is no column of this table`, cellAt(header, index), `use ${columns.join(", ")}`);
  });
  const repeated = names.findIndex((name, index) => names.indexOf(name) < index);
  if (repeated >= 0) throw malformed(`the table has two columns "${names[repeated]}"`, cellAt(header, repeated));
  if (!names.includes(columns[0])) throw malformed(`the table has no column "${columns[0]}"`, table);
  return table.rows
    .filter(({ cells }) => cells.some(Boolean))
    .map((row) => {
      const cellOf = (index: number) => ({
        ...cellAt(row, Math.max(index, 0)),
        value: unpiped(row.cells[index] ?? ""),
      });
      const record = Object.fromEntries(columns.map((name) => [name, cellOf(names.indexOf(name))]));
      if (!record[columns[0]].value) throw malformed(`the row has no ${columns[0]}`, record[columns[0]]);
      return record as Record<Name, Setting>;
    });
}
