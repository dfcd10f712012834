// Matches a file's columns to a model's inputs, and turns each row into the inputs of one evaluation.

import { type Diagnostic, diagnostic, nearestName, RulingError } from "../diagnostics/index.ts";
import { Fault } from "../feel/values/fault.ts";
import { type Cell, type CellRecord, foldName, isRecord, nameFinder, type Row } from "../rows/cell.ts";
import type { CellReader } from "../rows/values/cell-reader.ts";
import type { Evidence, ValueFormat } from "../rows/values/format.ts";
import { nearTexts } from "./near-texts.ts";
import { pathOf } from "./paths.ts";
import { type Shape, untyped } from "./shapes.ts";
import { shapeReader } from "./structures.ts";

export interface Binding {
  /** From `shapeOfInputs`. */
  inputs: Shape;
  /** The name of the input, or its dotted path, for columns that are named otherwise. */
  renamed: ReadonlyMap<string, string>;
  /** Values for the inputs that have no column. */
  constants: CellRecord;
  valueFormat: ValueFormat;
  /** Whether the file says what is text and what is a number, as JSON does. */
  typed: boolean;
  /** Whether "Gold" is read as the "gold" that a table tests for. Otherwise it stays as it is, with a warning. */
  ignoreCase?: boolean;
}

export interface BoundRows {
  /** The inputs, or the diagnostics of the cells that give no value. */
  read(row: Row): CellRecord | Diagnostic[];
  /** By position, the reader of each column that holds an input. */
  readers: (CellReader | undefined)[];
  /** The warnings of the row that was read last. */
  warnings: Diagnostic[] | undefined;
}

/** An input or a field, with the columns that hold it and its fields. */
interface Target {
  shape: Shape;
  columns: number[];
  fields: Map<string, Target>;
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
  const unusedNamed = nameFinder(unused);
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
    const near = nearestName(input, unused) ?? unusedNamed(path.at(-1)!);
    const value = JSON.stringify(path.reduceRight<Cell>((inner, name) => ({ [name]: inner }), null));
    const hint = `name its column with --column "${input}=${near ?? "COLUMN"}", or give every row one value with --input '${value}'`;
    return { ...diagnostic("error", "missing-column", `no column holds the input "${input}"`, { input }, hint), near };
  });
}

export function bindColumns(columns: readonly string[], binding: Binding, evidence?: Evidence): BoundRows {
  const readers: BoundRows["readers"] = [];
  let problems: Diagnostic[] | undefined;
  const bound: BoundRows = {
    readers,
    warnings: undefined,
    read(row) {
      problems = bound.warnings = undefined;
      const inputs = readInputs(row) as CellRecord;
      return problems ?? inputs;
    },
  };

  function compile(
    { shape, columns: held, fields }: Target,
    constant: Cell | undefined,
    input?: string,
  ): (row: Row) => Cell | undefined {
    const readCell = shapeReader(shape, { ...binding, isForModel: true }, evidence);
    for (const index of held) readers[index] = shapeReader(shape, binding, evidence);
    const [first] = held;
    const meantBy = shape.kind === "string" && shape.texts ? nearTexts(shape.texts) : undefined;
    const own = (row: Row): Cell | undefined => {
      const index = held.length === 1 ? first : (held.find((each) => row[each] !== undefined) ?? first);
      const cell = row[index];
      if (cell === undefined && binding.typed) return constant;
      const value = readCell(cell);
      if (meantBy && typeof value === "string") {
        const meant = meantBy(value);
        if (meant === value || binding.ignoreCase) return meant;
        const message = `"${value}" does not match the rules for "${meant}", because text is compared exactly`;
        const hint = "if they are the same, add --ignore-case";
        const warning = diagnostic("warning", "near-miss", message, { column: columns[index] }, hint);
        bound.warnings = [...(bound.warnings ?? []), warning];
      }
      if (!(value instanceof Fault)) return value;
      problems ??= [];
      problems.push(diagnostic("error", value.code, value.message, { column: columns[index] }, value.hint));
      return null;
    };
    if (fields.size === 0 && (held.length > 0 || input !== undefined)) return own;

    const base = isRecord(constant) ? constant : {};
    // A string that has served as a key is found without hashing it, and a copy of one object has all its slots at once.
    const template = { ...Object.fromEntries([...fields.keys()].map((name) => [name, null])), ...base };
    const names = Object.keys(template).filter((name) => fields.has(name));
    const parts = names.map((name) =>
      compile(
        fields.get(name)!,
        Object.hasOwn(base, name) ? base[name] : undefined,
        shape === binding.inputs ? name : undefined,
      ),
    );
    return (row) => {
      const record = { ...template } as Record<string, Cell | undefined>;
      for (let index = 0; index < names.length; index++) record[names[index]] = parts[index](row);
      const whole = held.length > 0 ? own(row) : undefined;
      if (!isRecord(whole)) return whole ?? (record as CellRecord);
      const given = Object.entries(record).filter(([, value]) => value !== undefined && value !== null);
      return { ...whole, ...Object.fromEntries(given) } as CellRecord;
    };
  }

  const root = targetsOf(columns, binding);
  const readInputs = compile(root, binding.constants);
  return bound;
}
