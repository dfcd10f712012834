// The `ruling/batch` entry: streams a file of rows through a model, and writes each row with its answers.

import { realpath } from "node:fs/promises";
import type { Agent } from "../agents/agent.ts";
import { type Diagnostic, RulingError } from "../diagnostics/index.ts";
import { zoneNamed } from "../feel/effects.ts";
import { tableOf, tableOwners } from "../formats/spreadsheet/carried.ts";
import { AgentTally, loadModel, type Model } from "../index.ts";
import { type FileOptions, readModelFile } from "../node.ts";
import { formatOfPath, type RowFormat } from "../rows/file-types.ts";
import { type RowOutput, type RowStyle, writeEncoded } from "../rows/sink.ts";
import type { ReadOptions, RowInput, RowSource } from "../rows/source.ts";
import { type AskingOptions, askChunks } from "./asking.ts";
import { type Job, Processor } from "./job.ts";
import { type MatchOptions, openModelRows } from "./model-rows.ts";
import { addTally, emptyTally, increment, rowProblems, type Tally } from "./tally.ts";
import { processChunks } from "./threads.ts";

export type { Cell, CellRecord, Row } from "../rows/cell.ts";
export { type Records, readRecords } from "../rows/records.ts";
export { writeRows } from "../rows/sink.ts";
export type { MatchOptions, ReadOptions, RowFormat, RowInput, RowOutput };

export interface BatchOptions extends MatchOptions, AskingOptions, Omit<ReadOptions, "isExpected" | "onTotals"> {
  /** By default, what the output's extension says; for a stream, the input's format. */
  format?: RowFormat;
  /** How to load a model that is given by its path. */
  model?: FileOptions;
  /** How many threads work on the rows. Only a model that is given by its path, with no host functions, can use several. */
  threads?: number;
  /** Read once, so that all rows see the same time. */
  clock?: () => Date;
  /** The zone of `now()` and `today()`; UTC by default. */
  timeZone?: string;
  /** Adds `counts` to the summary, which slows the batch. */
  counts?: boolean;
  /** `share` is the part of a file that has been read. */
  onProgress?: (progress: { rows: number; failed: number; share?: number }) => void;
  /** Called once the model is loaded, if it has agent decisions, for a caller that makes its agent only then. */
  makeAgent?: () => Promise<Agent | undefined>;
}

export interface BatchSummary {
  rows: number;
  /** The rows that got an error in place of answers. */
  failed: number;
  /** The model's own problems, then each kind of problem in the rows: the first of them, and how many there were. */
  diagnostics: (Diagnostic & { count?: number })[];
  /** For a model with agent decisions: the calls that were made, and those that were avoided. */
  agent?: AgentTally;
  counts?: BatchCounts;
}

export interface BatchCounts extends Pick<Tally, "outcomes" | "step" | "hits"> {
  /** The column whose values `outcomes` counts. */
  output: string;
}

/** Throws a `RulingError` where the model or the file cannot be used at all. A bad row only gets its error. */
export async function runBatch(
  model: Model | string | URL,
  rows: RowInput,
  output: RowOutput,
  options: BatchOptions = {},
): Promise<BatchSummary> {
  const files =
    typeof model === "string" || model instanceof URL ? await readModelFile(model, options.model) : undefined;
  const { definitions, ...rest } = files ?? (model as Model);
  const load = files && { ...options.model, ...rest, imports: { ...files.imports, ...options.model?.imports } };
  const loadStart = performance.now();
  const loaded = load ? loadModel(definitions, load) : (model as Model);
  const loadMilliseconds = performance.now() - loadStart;

  const target = typeof output === "string" ? await realpath(output).catch(() => undefined) : undefined;
  if (files && target === (await realpath(files.file)))
    throw new RulingError("usage", "the output would replace the model");

  const { source, match, warnings } = await openModelRows(loaded, rows, options);
  try {
    const losesParts = source.layout.format === "xlsx" || source.layout.headerLine > 1;
    const replacesRows =
      target !== undefined && target === (await realpath(source.location.file ?? "").catch(() => {}));
    const refuseLoss = () => {
      if (!replacesRows || !(losesParts || warnings().length > 0)) return;
      const message = "the output would replace the file of rows, and lose what it holds beside them";
      throw new RulingError("usage", message, source.location, "write to another file");
    };
    refuseLoss();
    const style = styleOf(output, options, source, match.valueFormat.decimal ?? match.valueFormat.presumedDecimal);
    const copied = await copiedColumns(source, style);
    zoneNamed(options.timeZone ?? "UTC");
    const now = options.clock?.() ?? new Date();
    const job: Job = {
      layout: source.layout,
      match,
      copied,
      firstColumns: source.columns,
      style,
      now,
      timeZone: options.timeZone,
      counts: options.counts === true,
    };
    const processor = new Processor(loaded, job);
    // A workbook's cells and a host function cannot be copied to another thread.
    const canShare = load && !load.functions && style.format !== "xlsx" && source.layout.format !== "xlsx";
    const setup = { definitions, options: load ?? {}, job };
    const threading = { setup, threads: canShare ? options.threads : 1, loadMilliseconds, progress: source.progress };

    const total = emptyTally();
    const calls = loaded.hasAgents ? new AgentTally() : undefined;
    const onRows = (count: number) => options.onProgress?.({ rows: total.rows + count, failed: total.failed });
    const agent = calls && (options.agent ?? (await options.makeAgent?.()));
    const results = calls
      ? askChunks(source.chunks(), processor, { ...options, agent, model: loaded, tally: calls, onRows })
      : processChunks(source.chunks(), processor, threading);
    async function* encoded() {
      for await (const { encoded, tally } of results) {
        options.signal?.throwIfAborted();
        refuseLoss();
        addTally(total, tally);
        options.onProgress?.({ rows: total.rows, failed: total.failed, share: source.progress() });
        yield encoded;
      }
    }
    await writeEncoded(output, processor.columns(copied ?? []), encoded(), style);

    const { outcomes, step, hits } = total;
    for (const owner of tableOwners(loaded.definitions)) {
      const counts = hits.get(owner.name);
      for (let rule = tableOf(owner)!.rules.length; counts && rule > 0; rule--) increment(counts, rule, 0);
    }
    return {
      rows: total.rows,
      failed: total.failed,
      diagnostics: [...loadProblems(loaded, total), ...rowProblems(source, total), ...warnings()],
      ...(calls && { agent: calls }),
      ...(options.counts && { counts: { output: processor.outputs[0]?.name, outcomes, step, hits } }),
    };
  } finally {
    await source.close();
  }
}

/** CSV is written as the input was, so that it opens as well in the spreadsheet that the input came from. */
function styleOf(
  output: RowOutput,
  options: BatchOptions,
  { layout, textStyle }: RowSource,
  decimal?: string,
): RowStyle {
  const path = typeof output === "string" ? output : undefined;
  if (path && /\.(?:xls|xlsm|ods|parquet)$/i.test(path) && !options.format) {
    throw new RulingError("usage", `Ruling cannot write ${path}`, {}, "name a .csv, .tsv, .xlsx, .jsonl or .json file");
  }
  const format = options.format ?? formatOfPath(path ?? "") ?? (layout.format === "xlsx" ? "csv" : layout.format);
  const own = layout.csv?.separator;
  const separator = /\.tsv$/i.test(path ?? "") ? "\t" : own;
  return { format, separator, decimalComma: own !== undefined && decimal === ",", ...textStyle };
}

/** A table's header comes first, so the keys of all JSON records must be known before any is written. */
async function copiedColumns(source: RowSource, { format }: RowStyle): Promise<string[] | undefined> {
  if (source.layout.header.length > 0) return source.columns;
  if (format.startsWith("json")) return undefined;
  const keys = new Set<string>();
  for await (const { columns } of source.lookAhead()) {
    for (const key of columns) keys.add(key);
    if (keys.size > 16_384)
      throw new RulingError("limit-exceeded", "the records have over 16,384 keys", source.location);
  }
  return [...keys];
}

/** A fault that no row met touched no answer, so it only warns. */
function loadProblems({ diagnostics }: Model, { problems }: Tally): Diagnostic[] {
  const met = new Set([...problems.values()].map(({ diagnostic }) => diagnostic.message));
  return diagnostics
    .filter(({ message }) => !met.has(message))
    .map((each) => (each.severity === "error" ? { ...each, severity: "warning" } : each));
}
