// Matches a file's columns to a model's inputs, and turns each row into the inputs of one evaluation.
import { type Diagnostic, diagnostic, nearestName, RulingError } from "../diagnostics/index.ts";
import { setEntry } from "../feel/host/write.ts";
import { type Cell, type CellRecord, foldName, isRecord, type Row } from "../formats/spreadsheet/cell.ts";
import type { Evidence, Spelling } from "../formats/spreadsheet/spelling.ts";
import { parseCellJson } from "./blocks.ts";
import { BadCell, type CellReader, cellReader } from "./cells.ts";
import { type Shape, untyped } from "./shapes.ts";

export interface Binding {
  /** From `shapeOfInputs`. */
  inputs: Shape;
  /** The name of the input, or its dotted path, for columns that are named otherwise. */
  renamed: ReadonlyMap<string, string>;
  /** Values for the inputs that have no column. */
  constants: CellRecord;
  spelling: Spelling;
  /** Whether the file says what is text and what is a number, as JSON does. */
  typed: boolean;
}

export interface BoundRows {
  /** The inputs, or the diagnostics of the cells that give no value. */
  read(row: Row): CellRecord | Diagnostic[];
  /** By position, the reader of each column that holds an input. */
  readers: (CellReader | undefined)[];
}

/** An input or a field, with the columns that hold it and its fields. */
interface Target {
  shape: Shape;
  columns: number[];
  fields: Map<string, Target>;
}

/** The one name among `names` that is `wanted`, or else that differs from it only in case and spacing. */
function nameAmong(names: Iterable<string>, wanted: string): string | undefined {
  const folded = foldName(wanted);
  const alike = [...names].filter((name) => foldName(name) === folded);
  return alike.includes(wanted) ? wanted : alike.length === 1 ? alike[0] : undefined;
}

/** The way to the input or field that a column's name stands for: `Age`, `applicant.age` or `applicant_age`. */
export function pathOf(column: string, holder: Shape, isRoot = true): string[] | undefined {
  const whole = nameAmong(holder.fields.keys(), column);
  if (whole !== undefined) return [whole];
  for (const { 0: joint, index } of column.slice(0, 500).matchAll(/\s*\.\s*|[\s_-]+/g)) {
    const name = nameAmong(holder.fields.keys(), column.slice(0, index));
    const shape = name === undefined ? undefined : holder.fields.get(name)!;
    if (shape?.kind !== "context" && shape?.kind !== "any") continue;
    // Only a dot may lead to a field that the model does not name.
    const rest = pathOf(column.slice(index + joint.length), shape, !joint.includes("."));
    if (rest) return [name!, ...rest];
  }
  const isOpen = !isRoot && column !== "" && (holder.kind === "any" || holder.fields.size === 0);
  return isOpen ? column.split(".", 20).map((part) => part.trim()) : undefined;
}

function targetsOf(columns: readonly string[], { inputs, renamed, typed }: Binding): Target {
  const root: Target = { shape: inputs, columns: [], fields: new Map() };
  const strengths = new Map<Target, number>();
  for (const [index, column] of columns.entries()) {
    const given = renamed.get(foldName(column));
    const path = pathOf(given ?? column, inputs);
    if (!path) continue;
    let target = root;
    for (const name of path) {
      const shape = target.shape.fields.get(name) ?? untyped();
      if (!target.fields.has(name)) target.fields.set(name, { shape, columns: [], fields: new Map() });
      target = target.fields.get(name)!;
    }
    const strength = given ? 2 : column === path.join(".") ? 1 : 0;
    const rival = strengths.get(target) ?? -1;
    if (strength === rival && !typed) {
      const message = `the columns "${columns[target.columns[0]]}" and "${column}" both hold the input "${path.join(".")}"`;
      throw new RulingError("duplicate-column", message, {}, "rename or remove one of them");
    }
    // One JSON record may spell a key otherwise than the next.
    if (strength > rival) target.columns = typed && !given ? [index, ...target.columns] : [index];
    else if (typed && rival < 2) target.columns.push(index);
    strengths.set(target, Math.max(strength, rival));
  }
  return root;
}

/** The inputs and fields that the model needs and that neither a column nor a constant gives, as errors. */
export function missingColumns(columns: readonly string[], binding: Binding): (Diagnostic & { near?: string })[] {
  const unused = columns.filter((column) => !pathOf(binding.renamed.get(foldName(column)) ?? column, binding.inputs));
  const visit = (shape: Shape, target: Target | undefined, constant: Cell | undefined, path: string[]): string[][] => {
    if (target?.columns.length || (constant !== undefined && !isRecord(constant))) return [];
    const fields = [...shape.fields].flatMap(([name, field]) => {
      const value = isRecord(constant) && Object.hasOwn(constant, name) ? constant[name] : undefined;
      return field.needed ? visit(field, target?.fields.get(name), value, [...path, name]) : [];
    });
    return fields.length > 0 || target || constant !== undefined ? fields : [path];
  };
  return visit(binding.inputs, targetsOf(columns, binding), binding.constants, []).map((path) => {
    const input = path.join(".");
    const near = nearestName(input, unused) ?? nameAmong(unused, path.at(-1)!);
    const value = JSON.stringify(path.reduceRight<Cell>((inner, name) => ({ [name]: inner }), null));
    const hint = `name its column with --column "${input}=${near ?? "COLUMN"}", or give every row one value with --input '${value}'`;
    return { ...diagnostic("error", "missing-column", `no column holds the input "${input}"`, { input }, hint), near };
  });
}

export function bindColumns(columns: readonly string[], binding: Binding, evidence?: Evidence): BoundRows {
  const readers: BoundRows["readers"] = [];
  let problems: Diagnostic[] | undefined;

  function compile(
    { shape, columns: held, fields }: Target,
    constant: Cell | undefined,
  ): (row: Row) => Cell | undefined {
    const readCell = shapeReader(shape, binding, evidence);
    for (const index of held) readers[index] = readCell;
    const [first] = held;
    const own = (row: Row): Cell | undefined => {
      const index = held.length === 1 ? first : (held.find((each) => row[each] !== undefined) ?? first);
      const cell = row[index];
      if (cell === undefined && binding.typed) return constant;
      const value = readCell(cell);
      if (!(value instanceof BadCell)) return value;
      problems ??= [];
      problems.push(diagnostic("error", value.code, value.message, { column: columns[index] }, value.hint));
      return null;
    };
    if (fields.size === 0 && held.length > 0) return own;

    const base = isRecord(constant) ? constant : {};
    // A string that has served as a key is found without hashing it, and a copy of one object has all its slots at once.
    const template = { ...Object.fromEntries([...fields.keys()].map((name) => [name, null])), ...base };
    const names = Object.keys(template).filter((name) => fields.has(name));
    const parts = names.map((name) => compile(fields.get(name)!, Object.hasOwn(base, name) ? base[name] : undefined));
    return (row) => {
      const record = { ...template } as Record<string, Cell | undefined>;
      for (let index = 0; index < names.length; index++) record[names[index]] = parts[index](row);
      const whole = held.length > 0 ? own(row) : undefined;
      if (!isRecord(whole)) return whole ?? (record as CellRecord);
      const given = Object.entries(record).filter(([, value]) => value !== undefined && value !== null);
      return { ...whole, ...Object.fromEntries(given) } as CellRecord;
    };
  }

  const readInputs = compile(targetsOf(columns, binding), binding.constants);
  return {
    readers,
    read(row) {
      problems = undefined;
      const inputs = readInputs(row) as CellRecord;
      return problems ?? inputs;
    },
  };
}

/** A list or a structure is JSON in its cell. A list of plain values may also be typed as `a, b` or `a; b`. */
function shapeReader(shape: Shape, binding: Binding, evidence?: Evidence): CellReader {
  const { kind } = shape;
  const { typed, spelling } = binding;
  const scalar = cellReader(kind === "list" || kind === "context" ? "any" : kind, spelling, evidence);
  if (kind === "string" && typed) return (cell) => (typeof cell === "string" ? cell : scalar(cell));
  if (kind !== "list" && kind !== "context" && kind !== "any") return scalar;

  const readers = new Map<Shape, CellReader>();
  const inner = (part: Shape, cell: Cell, isJson: boolean) => {
    const key = isJson ? part : shape;
    if (!readers.has(key)) readers.set(key, shapeReader(part, { ...binding, typed: isJson }, evidence));
    return readers.get(key)!(cell);
  };
  const names = new Map<string, string | undefined>();
  const structured = (cell: Cell, isJson: boolean): Cell | BadCell => {
    if (Array.isArray(cell) && shape.item) {
      const items = cell.map((item) => inner(shape.item!, item, isJson));
      return items.find((item) => item instanceof BadCell) ?? (items as Cell[]);
    }
    if (!isRecord(cell) || shape.fields.size === 0) return cell;
    const record: CellRecord = {};
    for (const [key, raw] of Object.entries(cell)) {
      if (!names.has(key) && names.size < 10_000) names.set(key, nameAmong(shape.fields.keys(), key));
      const match = names.get(key);
      const name = match !== undefined && (match === key || !Object.hasOwn(cell, match)) ? match : key;
      const field = shape.fields.get(name);
      const value = field ? inner(field, raw, true) : raw;
      if (value instanceof BadCell) return new BadCell(value.code, `${name}: ${value.message}`, value.hint);
      setEntry(record, name, value);
    }
    return record;
  };
  return (cell) => {
    if (typeof cell !== "string") return structured(cell ?? null, true);
    if (typed && kind === "any") return cell;
    const text = cell.trim();
    const json = text[0] === "[" || text[0] === "{" ? parseCellJson(text) : undefined;
    if (json && "value" in json) return structured(json.value, true);
    if (kind === "any" || text === "") return scalar(cell);
    if (json || kind === "context")
      return new BadCell("bad-cell", json?.fault ?? "a structure must be written as JSON");
    return structured(text.split(text.includes(";") ? ";" : shape.item?.kind === "string" ? "," : /,\s/), false);
  };
}
