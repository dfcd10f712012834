// The work on one chunk of a batch: parse its rows, evaluate them, and make the output's text. Any thread can do it.
import { type Diagnostic, diagnostic, formatLocation } from "../diagnostics/index.ts";
import type { EvaluateOptions, Evaluation, Model } from "../index.ts";
import { type Chunk, parseChunk, type RowBlock, type RowLayout } from "../rows/blocks.ts";
import { type CellRecord, cellText, distinctNames, isBlank, type Row } from "../rows/cell.ts";
import type { Encoded, RowStyle } from "../rows/sink.ts";
import { assembler } from "./assembler.ts";
import type { BoundRows } from "./bind.ts";
import { type Match, rowReader } from "./model-rows.ts";
import { type OutputColumn, outputColumns } from "./outputs.ts";
import { countProblem, countRules, emptyTally, increment, type Tally } from "./tally.ts";

/** Plain data that can go to a worker thread. */
export interface Job {
  layout: RowLayout;
  match: Match;
  /** The file's columns that the output repeats. With none, each block of JSON keeps its own. */
  copied?: string[];
  /** The header, or the keys of the first records. */
  firstColumns: string[];
  style: RowStyle;
  /** The one time that every row sees as now. */
  now: Date;
  timeZone: string | undefined;
  /** Whether to count outcomes and rule hits. */
  counts: boolean;
}

export interface ChunkResult {
  encoded: Encoded;
  tally: Tally;
}

/** A bad row is `undefined`, in both lists. */
type EvaluateAll = (rows: (CellRecord | undefined)[], options: EvaluateOptions) => Promise<(Evaluation | undefined)[]>;

const UNNAMED_CELLS = diagnostic(
  "warning",
  "missing-column",
  "the row has cells to the right of the last column, which are not in the output",
  {},
  "give their column a name in the header",
);

export class Processor {
  private readonly model: Model;
  private readonly job: Job;
  private readonly bind: (block: RowBlock) => BoundRows;
  private readonly options: EvaluateOptions;
  /** The file's columns keep their names, and so an answer's column of the same name becomes "Price (2)". */
  private readonly added: string[];
  readonly outputs: OutputColumn[];

  constructor(model: Model, job: Job) {
    this.model = model;
    this.job = job;
    this.bind = rowReader(model, job.match);
    this.options = {
      ...job.match.selection,
      exact: "auto",
      clock: () => job.now,
      timeZone: job.timeZone,
      trace: job.counts,
    };
    this.outputs = outputColumns(model, job.match.selection, !job.style.format.startsWith("json"));
    const known = job.copied ?? job.firstColumns;
    this.added = distinctNames([...known, ...this.outputs.map(({ name }) => name), "error"]).slice(known.length);
  }

  /** A key of JSON that first comes late gives way to an answer's, so that every record has its answers under one name. */
  columns(copied: string[]): string[] {
    if (!this.job.style.format.startsWith("json")) return [...copied, ...this.added];
    return [...distinctNames([...this.added, ...distinctNames(copied)]).slice(this.added.length), ...this.added];
  }

  process(chunk: Chunk): ChunkResult {
    const { model, options } = this;
    return this.finish(chunk, parseChunk(chunk, this.job.layout), (inputs) => model.evaluate(inputs, options));
  }

  /** As `process`, for evaluations that may wait. */
  async processWith(chunk: Chunk, evaluateAll: EvaluateAll): Promise<ChunkResult> {
    const block = parseChunk(chunk, this.job.layout);
    const { read } = this.bind(block);
    const rows = block.rows.map((row, index) => {
      const inputs = block.faults?.has(index) ? [] : read(row);
      return Array.isArray(inputs) ? undefined : inputs;
    });
    const results = await evaluateAll(rows, this.options);
    return this.finish(chunk, block, (_, index) => results[index]!);
  }

  private finish(
    chunk: Chunk,
    block: RowBlock,
    evaluate: (inputs: CellRecord, index: number) => Evaluation,
  ): ChunkResult {
    const { outputs, job } = this;
    const { rows, lines, faults } = block;
    const bound = this.bind(block);
    const copied = job.copied ?? block.columns;
    const tally = emptyTally();
    const output = assembler({ chunk, block, copied, columns: this.columns(copied), bound, job });
    const added: Row = [...outputs.map(() => null), undefined];
    for (let index = 0; index < rows.length; index++) {
      const fault = faults?.get(index);
      const inputs = fault === undefined ? bound.read(rows[index]) : [badRow(fault, rows[index], copied.length)];
      if (bound.warnings && fault === undefined) report(bound.warnings, lines[index], tally);
      if (
        rows[index].length > copied.length &&
        job.layout.format === "xlsx" &&
        !rows[index].slice(copied.length).every(isBlank)
      )
        countProblem(tally, UNNAMED_CELLS, lines[index]);
      const result = Array.isArray(inputs) ? undefined : evaluate(inputs, index);
      const diagnostics = result?.diagnostics ?? (inputs as Diagnostic[]);
      const error = diagnostics.length === 0 ? undefined : report(diagnostics, lines[index], tally);
      // After an error an input counts as null, and what the model makes of that is no answer for this row.
      for (let at = 0; at < outputs.length; at++)
        added[at] = error === undefined ? outputs[at].read(result!.outputs) : null;
      added[outputs.length] = error;
      output.add(index, added);
      if (!job.counts || error !== undefined) continue;
      increment(tally.outcomes, typeof added[0] === "number" ? added[0] : cellText(added[0]));
      countRules(tally, result!.trace!);
    }
    const written = new Set(copied);
    for (const column of block.columns) {
      if (written.has(column)) continue;
      const message = `the key "${column}" first comes after the header was written, so it is not in the output`;
      const hint = "read the rows from a file, or write JSON Lines";
      countProblem(tally, diagnostic("warning", "missing-column", message, { column }, hint), lines[0]);
    }
    tally.rows = rows.length;
    return { encoded: output.encoded(), tally };
  }
}

function badRow(fault: string, row: Row, width: number): Diagnostic {
  const rest = row.slice(width).filter((cell) => !isBlank(cell));
  return diagnostic("error", "invalid-row", rest.length > 0 ? `${fault}; left over: ${rest.join(" | ")}` : fault);
}

/** Counts a row's diagnostics, and gives the text of its errors. */
function report(diagnostics: Diagnostic[], line: number, tally: Tally): string | undefined {
  const errors: string[] = [];
  for (const each of diagnostics) {
    countProblem(tally, each, line);
    if (each.severity !== "error") continue;
    const { file, input, ...location } = each.location;
    const place = formatLocation({ ...location, line: undefined, character: undefined });
    errors.push(`${place && `${place}: `}${each.message}${each.hint ? ` (${each.hint})` : ""}`);
  }
  if (errors.length === 0) return undefined;
  tally.failed++;
  return errors.join("; ");
}
