// Finds test files on disk, and the model that each one tests.
import { existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { RulingError } from "../diagnostics/index.ts";
import { sourceText } from "../formats/source.ts";
import { readTckFile } from "../formats/tests/tck.ts";
import type { TestFile } from "../formats/tests/test-file.ts";
import { readYamlFile } from "../formats/tests/yaml.ts";
import { parseXml } from "../formats/xml.ts";
import { readBytes } from "../node.ts";

export interface FoundTests extends TestFile {
  file: string;
  model: string;
}

const OWN_FILE = /\.tests?\.(?:ya?ml|json)$/i;
const MODEL_ENDINGS = [".dmn", ".vdj", ".xlsx", ".csv", ".xml", ".json"];

/** The cases in a file, or undefined for XML of another kind. */
async function readTests(file: string): Promise<FoundTests | undefined> {
  const text = sourceText(await readBytes(file), { file });
  const isXml = /^\s*</.test(text);
  if (isXml && !/<(?:[\w.-]+:)?testCases[\s>]/.test(text)) return undefined;
  const tests = isXml ? readTckFile(parseXml(text, { file }), file) : readYamlFile(text, file);
  const stem = file.replace(/(?:\.tests?|-test-\d+)?\.\w+$/i, "");
  const named = tests.model && (isAbsolute(tests.model) ? tests.model : join(dirname(file), tests.model));
  const model = named || MODEL_ENDINGS.map((ending) => stem + ending).find((each) => each !== file && existsSync(each));
  if (model) return { ...tests, file, model };
  throw new RulingError(
    "invalid-test-file",
    "the file names no model, and none beside it has its name",
    { file },
    "add a line `model: FILE`",
  );
}

async function candidatesIn(folder: string, isDeep: boolean): Promise<string[]> {
  const found: string[] = [];
  for (const entry of (await readdir(folder, { withFileTypes: true })).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(folder, entry.name);
    if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
    if (entry.isDirectory()) found.push(...(isDeep ? await candidatesIn(path, true) : []));
    else if (OWN_FILE.test(path) || /\.xml$/i.test(path)) found.push(path);
  }
  return found;
}

/** A path is a test file, a folder to search at any depth, or a model whose test files lie beside it. */
export async function* findTests(path: string): AsyncGenerator<FoundTests | RulingError> {
  if (!existsSync(path)) throw new RulingError("file-error", "there is no such file or folder", { file: path });
  const isFolder = (await stat(path)).isDirectory();
  const own = isFolder || /\.(?:dmn|vdj|xlsx|csv)$/i.test(path) ? undefined : await readTests(path);
  if (own) return yield own;
  let count = 0;
  for (const file of await candidatesIn(isFolder ? path : dirname(path), isFolder)) {
    // One unreadable file must not hide the results of the others.
    const tests = await readTests(file).catch((error) =>
      error instanceof RulingError ? error : Promise.reject(error),
    );
    if (!tests || (!isFolder && !(tests instanceof RulingError) && resolve(tests.model) !== resolve(path))) continue;
    count++;
    yield tests;
  }
  if (count === 0)
    throw new RulingError(
      "usage",
      "no test files were found",
      { file: path },
      "they are named *.test.yaml or *.test.json, or are TCK XML",
    );
}
