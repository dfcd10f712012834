// Reads a file of labelled examples, and reports an error in an example at its line of the file.

import { didYouMean, RulingError } from "../../diagnostics/index.ts";
import { checkExamples } from "../../router/examples.ts";
import type { TestExample } from "../../router/index.ts";
import { type CellRecord, cellText, foldName } from "../../rows/cell.ts";
import { readRecords } from "../../rows/records.ts";
import type { ReadOptions } from "../../rows/source.ts";

export interface ExampleFlags extends ReadOptions {
  textColumn: string;
  routeColumn: string;
}

export interface ExampleFile {
  examples: TestExample[];
  lines: number[];
  /** The names of the two columns, as the file writes them. */
  names: [text: string, route: string];
  /** Runs `work`. If it throws an error that names a row, the error is given that row's line in this file. */
  placing<Result>(work: () => Result): Result;
}

/**
 * Typed by hand, "Refund" and "refund." are one route. Gives a name as a `known` route has it, or else as
 * most of `names` do.
 */
function canonicalNames(names: string[], known: readonly string[]): (name: string) => string {
  const keyOf = (name: string) => name.normalize("NFKC").toLowerCase().replace(/\.$/, "");
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  const rarestFirst = [...counts.keys()].reverse().sort((a, b) => counts.get(a)! - counts.get(b)!);
  const canonical = new Map([...rarestFirst, ...known].map((name) => [keyOf(name), name]));
  return (name) => canonical.get(keyOf(name))!;
}

export async function readExamples(
  path: string,
  flags: ExampleFlags,
  knownRoutes: readonly string[],
): Promise<ExampleFile> {
  const file = path === "-" ? undefined : path;
  const wanted = [flags.textColumn, flags.routeColumn].map(foldName);
  const isExpected = (name: string) => wanted.includes(foldName(name));
  const { columns, records, lines } = await readRecords(path, { ...flags, isExpected });
  if (records.length === 0) throw new RulingError("invalid-route-examples", "the file holds no examples", { file });

  const find = (name: string) => columns.find((column) => foldName(column) === foldName(name));
  const required = (name: string, flag: string) => {
    const column = find(name);
    if (column !== undefined) return column;
    const hint =
      didYouMean(name, columns) ?? `name one of ${columns.map((each) => JSON.stringify(each)).join(", ")} with ${flag}`;
    throw new RulingError("invalid-route-examples", `there is no column ${JSON.stringify(name)}`, { file }, hint);
  };
  const [text, route] = [required(flags.textColumn, "--text-column"), required(flags.routeColumn, "--route-column")];
  const [language, risk] = [find("language"), find("risk")];

  const cell = (record: CellRecord, column: string | undefined) => (column ? cellText(record[column]).trim() : "");
  const canonical = canonicalNames(
    records.map((record) => cell(record, route)),
    knownRoutes,
  );
  const examples = records.map((record) => ({
    text: cell(record, text),
    route: canonical(cell(record, route)),
    language: cell(record, language) || null,
    risk: cell(record, risk).toLowerCase(),
  }));

  function placing<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof RulingError) || error.location.row === undefined) throw error;
      throw new RulingError(error.code, error.message, { file, line: lines[error.location.row - 1] }, error.hint);
    }
  }
  return { examples: placing(() => checkExamples(examples, "examples")), lines, names: [text, route], placing };
}

/** A file of corrections has the columns `text` and `route`, whatever the examples' are called. */
export const CORRECTIONS: ExampleFlags = { textColumn: "text", routeColumn: "route" };

export const readCorrections = async (path: string, knownRoutes: readonly string[]): Promise<TestExample[]> =>
  (await readExamples(path, CORRECTIONS, knownRoutes)).examples;
