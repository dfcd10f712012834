// Opens a file of rows for a model: finds the header by the model's inputs, checks the columns, and settles how it writes numbers and dates.
import { type Diagnostic, diagnostic, didYouMean, RulingError } from "../diagnostics/index.ts";
import { type Inputs, type Model, parseJson, type Selection, stringifyJson } from "../index.ts";
import type { RowBlock } from "../rows/blocks.ts";
import { type CellRecord, foldName } from "../rows/cell.ts";
import { openRows, placeOfRow, type ReadOptions, type RowInput, type RowSource } from "../rows/source.ts";
import type { ScalarKind } from "../rows/values/cell-reader.ts";
import { Evidence, type ValueFormat } from "../rows/values/format.ts";
import { type Binding, type BoundRows, bindColumns, missingColumns } from "./bind.ts";
import { pathOf } from "./paths.ts";
import { type Shape, shapeOfInputs, untyped } from "./shapes.ts";

export interface MatchOptions extends Selection {
  /** The column of each input that has another name in the file: `{ "Applicant.Age": "age_years" }`. */
  columns?: Readonly<Record<string, string>>;
  /** Types for inputs that the model leaves untyped. */
  types?: Readonly<Record<string, ScalarKind>>;
  /** Values for every row, of inputs that have no column. */
  inputs?: Inputs;
  /** Reads text that differs only in letter case or spacing from what a table tests for as that. */
  ignoreCase?: boolean;
}

/** How rows become inputs, as plain data that can go to a worker thread. */
export interface Match {
  selection: Selection;
  columns: Record<string, string>;
  types: Record<string, ScalarKind>;
  /** JSON, which keeps the digits that a copy between threads would lose. */
  constants: string;
  valueFormat: ValueFormat;
  typed: boolean;
  ignoreCase?: boolean;
}

export interface ModelRows {
  source: RowSource;
  /** For `rowReader`, with this model or with another version of it. */
  match: Match;
  /** On the rows that have been left out so far. */
  warnings(): (Diagnostic & { count: number })[];
}

/** `also` is another version of the model, which will read the same rows. */
export async function openModelRows(
  model: Model,
  input: RowInput,
  options: MatchOptions & ReadOptions & { also?: Model } = {},
): Promise<ModelRows> {
  const { decision, service, columns = {}, types = {}, inputs = {}, ignoreCase } = options;
  const constants = stringifyJson(inputs);
  const match: Match = {
    selection: { decision, service },
    columns,
    types,
    constants,
    valueFormat: {},
    typed: false,
    ignoreCase,
  };
  const models = options.also ? [model, options.also] : [model];
  const bindings = () => models.map((each) => bindingOf(each, match));
  const [{ inputs: shape, renamed }, ...others] = bindings();
  for (const other of others) shape.fields = new Map([...other.inputs.fields, ...shape.fields]);
  for (const name of [...Object.keys(columns), ...Object.keys(types), ...Object.keys(inputs)]) {
    if (Object.hasOwn(inputs, name) ? shape.fields.has(name) : pathOf(name, shape)) continue;
    throw new RulingError("usage", `the model reads no input "${name}"`, {}, didYouMean(name, shape.fields.keys()));
  }

  // Only the names that the model reads tell a header from a title.
  const read = { ...shape, isWhole: false };
  const isExpected = (name: string) => renamed.has(foldName(name)) || pathOf(name.trim(), read) !== undefined;
  const totals: number[] = [];
  const source = await openRows(input, { ...options, isExpected, onTotals: (line) => totals.push(line) });
  try {
    match.typed = source.layout.header.length === 0;
    match.valueFormat = source.valueFormat;
    const evidence = new Evidence();
    for (const binding of bindings()) {
      checkColumns(source, binding, Object.values(columns));
      await gatherEvidence(source, binding, evidence);
    }
    match.valueFormat = evidence.settle(source.valueFormat);
    const warnings = () => {
      const message = "the row holds totals, so it is not evaluated and not in the output";
      const warning = diagnostic("warning", "totals-skipped", message, placeOfRow(source, totals[0]));
      return totals.length > 0 ? [{ ...warning, count: totals.length }] : [];
    };
    return { source, match, warnings };
  } catch (error) {
    await source.close();
    if (error instanceof RulingError) Object.assign(error.location, source.location);
    throw error;
  }
}

/** Gives, for each block, the reader of its rows. */
export function rowReader(model: Model, match: Match): (block: RowBlock) => BoundRows {
  return blockBinder(bindingOf(model, match));
}

function blockBinder(binding: Binding, evidence?: Evidence): (block: RowBlock) => BoundRows {
  let last: { columns: string[]; bound: BoundRows } | undefined;
  return ({ columns }) => {
    if (last?.columns.length !== columns.length || last.columns.some((name, index) => name !== columns[index])) {
      last = { columns, bound: bindColumns(columns, binding, evidence) };
    }
    return last.bound;
  };
}

function bindingOf(model: Model, { selection, columns, types, constants, ...file }: Match): Binding {
  const inputs = shapeOfInputs(model, selection);
  for (const [name, kind] of Object.entries(types)) {
    let holder: Shape = inputs;
    for (const part of pathOf(name, inputs) ?? []) {
      const shape = holder.fields.get(part) ?? untyped();
      holder = holder.fields.set(part, { ...shape, fields: new Map(shape.fields) }).get(part)!;
    }
    if (holder !== inputs)
      Object.assign(holder, { kind, temporalKinds: kind === holder.kind ? holder.temporalKinds : undefined });
  }
  const renamed = new Map(Object.entries(columns).map(([name, column]) => [foldName(column), name]));
  return { inputs, renamed, constants: parseJson(constants) as CellRecord, ...file };
}

/** A column that is missing or misspelt would give every row a null input, and often an answer that looks right. */
function checkColumns({ columns, sample }: RowSource, binding: Binding, wanted: string[]): void {
  if (binding.typed && sample.every(({ rows, faults }) => rows.length === (faults?.size ?? 0))) return;
  const shown = columns.filter(Boolean).map((name) => `"${name}"`);
  const listed = `the file has ${shown.slice(0, 12).join(", ")}${shown.length > 12 ? " and more" : ""}`;
  const absent = wanted.find((name) => !columns.some((column) => foldName(column) === foldName(name)));
  if (absent !== undefined) {
    throw new RulingError(
      "missing-column",
      `there is no column "${absent}"`,
      {},
      didYouMean(absent, columns) ?? listed,
    );
  }
  const matchesNone = bindColumns(columns, binding).readers.length === 0;
  // JSON leaves out what it has no value for, so there only a misspelt key or a file of other data is refused.
  const missing = missingColumns(columns, binding).filter(({ near }) => !binding.typed || matchesNone || near);
  if (missing.length === 0) return;
  const names = missing.map(({ location }) => `"${location.input}"`).join(", ");
  const message = `no column holds the input${missing.length > 1 ? "s" : ""} ${names}; ${listed}`;
  throw new RulingError("missing-column", message, {}, missing[0].hint);
}

/** Reads the first rows for what they show. Only if some of them stay ambiguous does it read on, until they are not. */
async function gatherEvidence(source: RowSource, binding: Binding, evidence: Evidence): Promise<void> {
  const bind = blockBinder(binding, evidence);
  const study = (block: RowBlock) => {
    const { read } = bind(block);
    for (const [index, row] of block.rows.entries()) if (!block.faults?.has(index)) read(row);
  };
  const isSettled = () => evidence.isConclusive(source.valueFormat);
  for (const block of source.sample) study(block);
  if (!isSettled()) {
    for await (const block of source.lookAhead()) {
      study(block);
      if (isSettled()) break;
    }
  }
}
