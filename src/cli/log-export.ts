// Streams a service's log as JSON Lines or CSV, and keeps the cursor from which the next export goes on.
import { existsSync, fstatSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import type { Connection, RequestOptions } from "../client/connection.ts";
import { RulingError } from "../diagnostics/index.ts";
import { stringifyJson } from "../feel/host/json.ts";
import type { Row } from "../rows/cell.ts";
import { formatCsv } from "../rows/csv/write.ts";
import { replaceFile } from "../rows/replace-file.ts";
import type { Replies } from "../service/operations/catalogue.ts";

type Page = Replies["export-decisions"];

export interface ExportFlags {
  format?: "jsonl" | "csv";
  out?: string;
  after?: string;
  cursorFile?: string;
}

/** Inputs and outputs differ from version to version, so each is one cell of JSON, and every export has the same columns. */
const COLUMNS = [
  ...["id", "time", "model", "version", "number", "key", "reference", "traceparent", "requestId"],
  ...["decision", "service", "failed", "trial", "inputs", "outputs", "diagnostics", "redacted"],
] as (keyof Page["evaluations"][number])[];

const csv = (rows: Row[]): string => formatCsv(rows, { separator: "," });

const FORMATS = {
  jsonl: {
    header: "",
    lines: ({ evaluations }: Page) => evaluations.map((each) => `${stringifyJson(each)}\n`).join(""),
  },
  csv: {
    header: csv([COLUMNS]),
    lines: ({ evaluations }: Page) => csv(evaluations.map((each) => COLUMNS.map((name) => each[name]) as Row)),
  },
};

async function storedCursor(file: string): Promise<string | undefined> {
  if (!existsSync(file)) return undefined;
  const cursor = (await readFile(file, "utf8")).trim();
  if (/^\w+$/.test(cursor)) return cursor;
  throw new RulingError(
    "file-error",
    "this file holds no cursor",
    { file },
    "name a new file to export from the start",
  );
}

/** A cursor is kept only for what has been written, so a failed export is mended by running it again. */
export async function exportLog(
  connection: Connection,
  search: RequestOptions["query"],
  { format, out, after, cursorFile }: ExportFlags,
): Promise<{ exported: number; cursor: string }> {
  const start = cursorFile ? await storedCursor(cursorFile) : after;
  if (start && out && existsSync(out)) {
    const hint = "name a new file for each export, or append standard output to this one";
    throw new RulingError("file-error", "this file exists, and would lose the earlier export", { file: out }, hint);
  }
  if (out && !format && !/\.(?:csv|jsonl|ndjson)$/i.test(out))
    throw new RulingError(
      "usage",
      "the file's name tells no format",
      { file: out },
      "end it in .jsonl or .csv, or give --format",
    );
  const { header, lines } = FORMATS[format ?? (/\.csv$/i.test(out ?? "") ? "csv" : "jsonl")];
  let [cursor, exported] = [start, 0];
  // A file that standard output is appended to has its header already.
  const target = out ? undefined : fstatSync(process.stdout.fd);
  const isAppended = target?.isFile() && target.size > 0;

  async function* pieces(): AsyncGenerator<string> {
    for (let [opening, more] = [isAppended ? "" : header, true]; more; opening = "") {
      const query = { ...search, after: cursor };
      const page = await connection.call<Page>("GET", "/v1/evaluations/export", { query, retries: 4 });
      yield opening + lines(page);
      ({ cursor, more } = page);
      exported += page.evaluations.length;
    }
  }

  const keepCursor = () => (cursorFile && cursor ? replaceFile(cursorFile, `${cursor}\n`) : undefined);
  if (out) await replaceFile(out, pieces());
  else {
    const write = promisify<string, void>(process.stdout.write.bind(process.stdout));
    try {
      for await (const piece of pieces()) await write(piece);
    } catch (error) {
      await keepCursor();
      if (exported > 0)
        console.error(`The export stopped after ${exported.toLocaleString("en")}. Its cursor is ${cursor}.`);
      throw error;
    }
  }
  await keepCursor();
  return { exported, cursor: cursor! };
}
