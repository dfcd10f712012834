// Finds test files on disk, and the model that each one tests.
import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { RulingError } from "../diagnostics/index.ts";
import { filesIn, readBytes, readDefinitions } from "../disk/files.ts";
import { TEST_ENDING } from "../disk/find-models.ts";
import { isMarkdownPath, sourceText } from "../formats/source.ts";
import { exampleCases } from "../formats/tests/examples.ts";
import { readTckFile } from "../formats/tests/tck.ts";
import type { TestFile } from "../formats/tests/test-file.ts";
import { readYamlFile } from "../formats/tests/yaml.ts";
import type { FileOptions } from "../node.ts";

export interface FoundTests extends TestFile {
  file: string;
  model: string;
}

const MODEL_ENDINGS = [".dmn", ".dmn.md", ".vdj", ".xlsx", ".csv", ".xml", ".json"];

/** The cases in a file, or undefined for XML of another kind. */
async function readTests(file: string): Promise<FoundTests | undefined> {
  const text = sourceText(await readBytes(file), { file });
  const isXml = /^\s*</.test(text);
  if (isXml && !/<(?:[\w.-]+:)?testCases[\s>]/.test(text)) return undefined;
  const tests = isXml ? readTckFile(text, file) : readYamlFile(text, file);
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

/** A Markdown model's own examples, or undefined where it has none. */
async function readExamples(file: string, options: FileOptions): Promise<FoundTests | undefined> {
  const cases = exampleCases(await readDefinitions(file, options), file);
  return cases.length > 0 ? { file, model: file, format: "ruling", cases } : undefined;
}

/** A path is a test file, a folder to search at any depth, or a model, with its examples and the test files beside it. */
export async function* findTests(path: string, options: FileOptions = {}): AsyncGenerator<FoundTests | RulingError> {
  if (!existsSync(path)) throw new RulingError("file-error", "there is no such file or folder", { file: path });
  const isFolder = (await stat(path)).isDirectory();
  const own = isFolder || /\.(?:dmn|md|vdj|xlsx|csv)$/i.test(path) ? undefined : await readTests(path);
  if (own) return yield own;
  let count = 0;
  for await (const tests of testsNear(path, isFolder, options)) {
    count++;
    yield tests;
  }
  if (count === 0)
    throw new RulingError(
      "usage",
      "no test files were found",
      { file: path },
      'they are named *.test.yaml or *.test.json, or are TCK XML; a Markdown model lists its own under "## Examples"',
    );
}

/** The tests in a folder, or those of a model that stand in it or beside it. */
export async function* testsNear(
  path: string,
  isFolder: boolean,
  options: FileOptions,
): AsyncGenerator<FoundTests | RulingError> {
  const files = await filesIn(isFolder ? path : dirname(path), isFolder);
  const candidates = files.filter(
    (file) => TEST_ENDING.test(file) || /\.xml$/i.test(file) || (isFolder && /\.dmn\.md$/i.test(file)),
  );
  for (const file of !isFolder && isMarkdownPath(path) ? [path, ...candidates] : candidates) {
    // One unreadable file must not hide the results of the others.
    const tests = await (isMarkdownPath(file) ? readExamples(file, options) : readTests(file)).catch((error) =>
      error instanceof RulingError ? error : Promise.reject(error),
    );
    if (!tests || (!isFolder && !(tests instanceof RulingError) && resolve(tests.model) !== resolve(path))) continue;
    yield tests;
  }
}
