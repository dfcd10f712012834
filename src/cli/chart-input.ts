// Reads the files of `ruling chart`: a request or plain rows, and a brand.
import { stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { type ChartRequest, isRecord, type Row } from "../charts/request.ts";
import { type Brand, registerBrand } from "../charts/style/brands.ts";
import { RulingError } from "../diagnostics/index.ts";
import { readBytes } from "../disk/files.ts";
import type { ReadOptions } from "../rows/source.ts";
import { textDecoder } from "../rows/text.ts";

type ChartInput = ({ request: ChartRequest; rows?: undefined } | { rows: Row[] }) & {
  /** The column that a flag means, whatever its letter case. */
  fieldFor(name: string): string;
};

/** A file that holds one JSON object is a request. Anything else is rows. */
export async function readChartInput(path: string, options: ReadOptions, named: string[]): Promise<ChartInput> {
  const isRows = /\.(csv|tsv|xlsx|jsonl|ndjson)$/i.test(path);
  const bytes = isRows ? undefined : path === "-" ? await buffer(process.stdin) : await readBytes(path);
  const text = bytes && new TextDecoder(options.encoding).decode(bytes);
  const isJsonLines = text && /^\s*\{.*\}[ \t\r]*\n\s*\{/.test(text);
  if (text && /^\s*\{/.test(text) && !isJsonLines) {
    return { request: parseJson(bytes, path, options.encoding) as ChartRequest, fieldFor: (name) => name };
  }
  const { readChartRows } = await import("../charts/from-file.ts");
  // A pipe, such as /dev/stdin or a shell's `<(…)`, cannot be read a second time.
  const isSpent = bytes && (path === "-" || !(await stat(path)).isFile());
  const input = await readChartRows(isSpent ? Readable.from([bytes]) : path, options, named);
  for (const note of input.notes) console.error(`note: ${note}`);
  return input;
}

/** Registers the brand in a file, whose font paths are relative to it, and gives its name. */
export async function readBrandFile(path: string, wanted: string | undefined): Promise<string> {
  const brand = parseJson(await readBytes(path), path);
  const font = (isRecord(brand) && isRecord(brand.font) ? brand.font : {}) as Record<string, unknown>;
  for (const weight of ["regular", "bold"])
    if (typeof font[weight] === "string") font[weight] = resolve(dirname(path), font[weight]);
  const name = wanted && wanted !== "A" ? wanted : "custom";
  registerBrand(name, brand as Brand);
  return name;
}

/** Numbers are doubles here, as charts draw them, and so this is not the engine's `parseJson`. */
function parseJson(bytes: Uint8Array, file: string, encoding?: string): unknown {
  // Outside streaming mode, Node 20 reads windows-1252 as Latin-1.
  const text = textDecoder({ file, encoding })(bytes, true);
  try {
    return JSON.parse(text);
  } catch (error) {
    const { message } = error as SyntaxError;
    const position = /at position (\d+)/.exec(message)?.[1];
    const line = position === undefined ? undefined : text.slice(0, Number(position)).split("\n").length;
    throw new RulingError("invalid-json", `this is not valid JSON: ${message}`, { file, line });
  }
}
