// Where a model's parts stand in its text, so that a diagnostic can give a line and a column.
import type { Diagnostic, Location } from "../diagnostics/index.ts";

/** Both count from 1. */
export interface Position {
  line: number;
  character: number;
}

const elementKinds = ["decision", "knowledgeModel", "service", "input", "itemDefinition"] as const;

/** A part of a model, with the parts inside it. The root is the model itself. */
export interface SourcePart extends Position {
  /** The field of a `Location` that names such a part. An entry with no name adds nothing to a location's `entry`. */
  kind?: (typeof elementKinds)[number] | "import" | "entry" | "column";
  name?: string;
  /** An expression that stands in the file exactly as it is here, and where it starts. */
  text?: Position & { value: string };
  parts?: SourcePart[];
  /** For each rule of a table, or row of a relation: the line and the character of each column's cell, in turn. */
  rows?: number[][];
}

/** The position of the innermost part that a location names, or else that of the model. */
export function positionOf(root: SourcePart, location: Location): Position {
  const { entry = "", column, rule = location.row, text, start = 0 } = location;
  let part = descend(elementOf(root, location) ?? root, entry);
  const columns = part.parts?.filter(({ kind }) => kind === "column") ?? [];
  const index = columns.findIndex(({ name }) => name === column);
  const row = rule === undefined ? undefined : part.rows?.[rule - 1];
  // A sole output may have no name of its own.
  const at = 2 * (index < 0 && column !== undefined ? columns.length - 1 : Math.max(index, 0));
  if (row && at < row.length) return { line: row[at], character: row[at + 1] };
  part = columns[index] ?? part;
  if (!part.text || part.text.value !== text) return { line: part.line, character: part.character };
  const before = text.slice(0, start).split("\n");
  const margin = before.length === 1 ? part.text.character : 1;
  return { line: part.text.line + before.length - 1, character: margin + before.at(-1)!.length };
}

/** In an imported model, a location's name starts with the names of the imports that lead there. */
function elementOf({ parts = [] }: SourcePart, location: Location): SourcePart | undefined {
  for (const kind of elementKinds) {
    const steps = location[kind]?.split(".") ?? [];
    for (let first = 0; first < steps.length; first++) {
      const name = steps.slice(first).join(".");
      const found = parts.find((part) => part.kind === kind && part.name === name);
      if (found) return found;
    }
  }
  return undefined;
}

/** Follows the names of boxes that a location's `entry` joins with dots. */
function descend(part: SourcePart, entry: string): SourcePart {
  const entries = part.parts?.filter(({ kind }) => kind === "entry") ?? [];
  // A name may hold dots itself, so the longest that fits is meant.
  const [named] = entries
    .filter(({ name }) => name && `${entry}.`.startsWith(`${name}.`))
    .sort((a, b) => b.name!.length - a.name!.length);
  const next = named ?? entries.find(({ name }) => !name);
  return next ? descend(next, named ? entry.slice(named.name!.length + 1) : entry) : part;
}

/** The diagnostic with its line and character, unless it has them already. A finding stands at the first of its rules. */
export function positioned<Found extends Pick<Diagnostic, "location" | "message">>(
  found: Found,
  root: SourcePart,
): Found {
  const { location, message, rules } = found as Found & { rules?: number[] };
  if (location.character !== undefined) return found;
  // A location has no field for an import, so only the message tells which one is at fault.
  const isNamed = ({ kind, name }: SourcePart) => kind === "import" && message.includes(JSON.stringify(name));
  const imported = elementOf(root, location) ? undefined : root.parts?.find(isNamed);
  return { ...found, location: { ...location, ...positionOf(imported ?? root, { rule: rules?.[0], ...location }) } };
}

/** Gives the position of each offset in a text. */
export function positionFinder(text: string): (offset: number) => Position {
  const starts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), ({ 0: ending, index }) => index + ending.length)];
  return (offset) => {
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (starts[middle] <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, character: offset - starts[low] + 1 };
  };
}
