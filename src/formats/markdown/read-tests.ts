// Reads a model's examples and its properties.
import { didYouMean } from "../../diagnostics/index.ts";
import type { Definitions, Example, Property } from "../../model/index.ts";
import { defined } from "../shape.ts";
import { Names } from "../spreadsheet/names.ts";
import { cellAt, malformed, type Table } from "./blocks.ts";
import { codeIn, pathIn, plainText, unpiped } from "./inline.ts";
import { cellsOf, readValues } from "./read-cells.ts";
import { withFormats } from "./read-table.ts";
import type { ReadScope } from "./read-types.ts";
import { kindOf } from "./scope.ts";
import { checkRows, codeBlocksIn, type Section, Settings, tablesIn, withSubsections } from "./sections.ts";

type Role = "input" | "expected" | "agent" | "name" | "errors";

export function readExamples(top: Section, model: Definitions, outer: ReadScope): Example[] {
  const [code] = withSubsections(top).flatMap(codeBlocksIn);
  if (code) throw malformed("examples are the rows of a table", code);
  const read = (section: Section, inherited: ReadScope, common: Pick<Example, "now" | "tolerance">): Example[] => {
    const settings = new Settings({ ...section, children: [] });
    const scope = withFormats(inherited, settings);
    const [now, tolerance] = [settings.take("Now"), settings.take("Tolerance")];
    settings.finish();
    const own = {
      ...common,
      ...defined({ now: now && plainText(now.value), tolerance: tolerance && Number(plainText(tolerance.value)) }),
    };
    if (now && !(/T.*(?:Z|[+-]\d\d:\d\d)$/.test(own.now!) && Date.parse(own.now!) >= -8.64e15))
      throw malformed('"Now" must be a time with an offset, such as 2026-03-31T09:00:00Z', now);
    if (tolerance && !(own.tolerance! >= 0)) throw malformed('"Tolerance" must be a number, such as 0.01', tolerance);
    const examples = tablesIn(section).flatMap((table) => readRows(table, model, scope));
    return [
      ...examples.map((each) => ({ ...each, ...own })),
      ...section.children.flatMap((each) => read(each, scope, own)),
    ];
  };
  // A cell is a value, so a word in it is text even where the model has that name.
  return read(top, { ...outer, names: new Names() }, {});
}

function readRows(table: Table, model: Definitions, scope: ReadScope): Example[] {
  checkRows(table);
  const columns = columnsOf(table, model, scope);
  const valued = columns.filter(({ role }) => role !== "name" && role !== "errors");
  const rows = table.rows.filter(({ cells }) => cells.some(Boolean));
  return readValues(rows, valued, scope).map((values, at) => {
    const row = rows[at];
    const cells = valued.map(({ role, path, index }, column) => ({
      role,
      path,
      feel: values[column],
      ...cellAt(row, index),
    }));
    const ofRole = (wanted: Role) =>
      cells.filter(({ role, feel }) => role === wanted && feel).map(({ role: _, ...cell }) => cell);
    const textOf = (wanted: Role) =>
      columns.flatMap(({ role, index }) => (role === wanted && cellsOf(row)[index]) || []);
    const [inputs, expected, answers] = [ofRole("input"), ofRole("expected"), ofRole("agent")];
    if (expected.length === 0)
      throw malformed("the example expects nothing", cellAt(row, 0), "write null for no result");
    const errors = textOf("errors").flatMap((codes) => codes.split(/[,\s]+/));
    return defined({ name: textOf("name").join(": ") || undefined, line: row.line, inputs, expected, answers, errors });
  });
}

/** As in a decision table, the columns that follow an output are outputs too. */
function columnsOf({ header }: Table, model: Definitions, scope: ReadScope) {
  const { inputData, decisions, decisionServices, imports } = model;
  const given = [...inputData, ...decisions.filter(({ logic }) => !logic)];
  let isPastInputs = false;
  const columns = header.cells.map((cell, index) => {
    const written = unpiped(cell).replace(/^\*\*(.*)\*\*$/, "$1");
    const [, mark = "", rest] = /^(?:(in|out|agent|note)(?:put)?\s*:\s*)?(.*)$/is.exec(
      codeIn(written)?.match(/^out:.*/)?.[0] ?? written,
    )!;
    const whole = plainText(rest);
    const find = (elements: typeof inputData) => {
      const path = elements.some(({ name }) => name === whole)
        ? [whole]
        : pathIn(whole.includes("`") ? whole : rest.replace(/^`([^`]*)`$/, "$1"));
      return { path, element: elements.find(({ name, id }) => name === path[0] || id === path[0]) };
    };
    let role = ({ in: "input", out: "expected", agent: "agent", note: "name" } as const)[mark.toLowerCase()] as
      | Role
      | undefined;
    if (!role && !find(given).element) {
      if (/^(?:#|name|example|case|notes?|description|comment)$/i.test(whole)) role = "name";
      else if (/^errors?$/i.test(whole)) role = "errors";
    }
    role ??= isPastInputs && !find(given).element ? "expected" : "input";
    isPastInputs ||= role === "expected";
    const candidates = role === "input" ? given : [...decisions, ...decisionServices];
    const { path, element } = find(candidates);
    const isImported = imports.some(({ name }) => role === "input" || name === path[0]);
    if (!element && !isImported && role !== "name" && role !== "errors") {
      const hint = didYouMean(
        path[0],
        candidates.map(({ name }) => name),
      );
      const what = role === "input" ? "input" : "decision";
      throw malformed(
        `"${path[0]}" is no ${what} of the model`,
        cellAt(header, index),
        hint ?? 'write "out:" before each decision, and "note:" before a column of notes',
      );
    }
    const logic = decisions.find((each) => each === element)?.logic;
    const outputs =
      logic?.kind === "decisionTable" && !/COLLECT|ORDER/.test(logic.hitPolicy ?? "") ? logic.outputs : [];
    const output =
      path.length === 1 && outputs.length === 1 ? outputs[0] : outputs.find(({ name }) => name === path[1]);
    const kind = kindOf(scope.items, element?.variable?.typeRef, path.slice(1)) ?? kindOf(scope.items, output?.typeRef);
    return { index, role, name: whole, path, kind };
  });
  const keys = columns.map(({ role, path }) => `${role} ${path.join(".")}.`);
  const repeated = keys.findIndex((key, at) =>
    keys.slice(0, at).some((other) => other.startsWith(key) || key.startsWith(other)),
  );
  if (repeated >= 0) throw malformed(`another column gives "${columns[repeated].name}" too`, cellAt(header, repeated));
  if (!isPastInputs)
    throw malformed(
      "the examples have no column of results",
      cellAt(header, 0),
      'write "out:" before a decision\'s name',
    );
  return columns;
}

/** Each item of a list is a property in backticks. The item's other words describe it. */
export function readProperties(top: Section): Property[] {
  const blocks = withSubsections(top).flatMap((section) => section.blocks);
  const hint = "write each as an item of a list, in backticks: - `Total > 0`";
  return blocks.flatMap((block, index) => {
    if (block.kind !== "prose") throw malformed("properties are the items of a list", block, hint);
    const marker = /^\s*(?:[-*+]|\d+[.)])\s+/.exec(block.text)?.[0];
    if (!marker && codeIn(block.text.trim()) !== undefined) throw malformed("the property is in no list", block, hint);
    if (!marker) return [];
    let { text } = block;
    for (let next = index + 1; blocks[next]?.kind === "prose"; next++) {
      const line = (blocks[next] as typeof block).text;
      if (!/^\s+(?![-*+]\s|\d+[.)]\s)\S/.test(line)) break;
      text += ` ${line.trim()}`;
    }
    const spans = [...text.matchAll(/(?<!`)(`+)(?!`).*?[^`]\1(?!`)/g)];
    if (spans.length !== 1)
      throw malformed(`the item has ${spans.length} texts in backticks, and needs one`, block, hint);
    const [{ 0: span, 1: fence, index: start }] = spans;
    const description =
      text
        .slice(marker.length)
        .replace(span, "")
        .replace(/^[\s:–—-]+|[\s:–—-]{1,9}$/g, "") || undefined;
    return defined({ text: codeIn(span)!, description, line: block.line, character: start + fence.length + 1 });
  });
}
