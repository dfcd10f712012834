// Finds the files that a model imports: by their location, or else by their namespace.
import { realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { type Diagnostic, diagnostic, listed, RulingError } from "../diagnostics/index.ts";
import type { ReadOptions } from "../formats/read.ts";
import { importPaths, importsModel, mayBeImport, namesOnlyFile } from "../model/imports.ts";
import type { Definitions, Import } from "../model/index.ts";
import { filesIn, readDefinitions } from "./files.ts";

/** The files that can state a namespace. */
const MODEL_FILE = /\.(?:dmn|xml|vdj|json|dmn\.md)$/i;

interface ModelFile {
  file: string;
  definitions: Definitions;
  diagnostics: Diagnostic[];
}

interface SearchOptions extends Pick<ReadOptions, "limits" | "encoding"> {
  importRoot?: string;
}

/** The models that `root` imports, and those that they import, by their paths. Problems join the root's diagnostics. */
export async function readImports(root: ModelFile, options: SearchOptions): Promise<Record<string, Definitions>> {
  const search = new ImportSearch(root, options);
  const found = new Set([root]);
  // The set grows as it is walked, which reaches the imports of imports.
  for (const importer of found) {
    for (const wanted of importer.definitions.imports.filter(importsModel)) {
      const imported = await search.find(wanted, importer);
      if (imported) found.add(imported);
    }
  }
  const imports: Record<string, Definitions> = Object.create(null);
  for (const { file, definitions, diagnostics } of [...found].slice(1)) {
    imports[file] = definitions;
    for (const each of diagnostics) root.diagnostics.push(each);
  }
  return imports;
}

class ImportSearch {
  private readonly root: ModelFile;
  private readonly options: SearchOptions;
  /** Each file is read once, however many imports are sought in it. */
  private readonly files = new Map<string, ModelFile | RulingError | "outside" | "absent">();

  constructor(root: ModelFile, options: SearchOptions) {
    this.root = root;
    this.options = options;
    this.files.set(resolve(root.file), root);
  }

  async find(wanted: Import, importer: ModelFile): Promise<ModelFile | undefined> {
    const subject = `the import ${JSON.stringify(wanted.name)}`;
    const problem = (message: string, hint: string) =>
      diagnostic("warning", "missing-import", `${subject} ${message}`, { file: importer.file }, hint);
    const problems: Diagnostic[] = [];
    for (const path of importPaths(wanted, importer.file)) {
      const located = await this.open(join(path));
      if (located === "absent" || located === importer) continue;
      if (located === "outside") {
        const hint = "allow a wider folder with importRoot, or --import-root";
        problems.push(problem("lies outside the model's folder, so it was not read", hint));
      } else if (located instanceof RulingError) problems.push(located.diagnostic);
      else if (mayBeImport(wanted, located.definitions)) return located;
      else {
        const message = `wants the namespace ${wanted.namespace}, and ${located.file} has ${located.definitions.namespace}`;
        problems.push(problem(message, "if that file is meant, give the import its namespace"));
      }
    }
    const matches = namesOnlyFile(wanted) ? [] : await this.inNamespace(wanted, importer);
    if (matches.length === 1) return matches[0];
    if (matches.length > 1) {
      const message = `fits several files, which differ: ${listed(matches.map(({ file }) => file))}`;
      problems.push(problem(message, "set its location to the one that is meant"));
    }
    this.root.diagnostics.push(...problems);
    return undefined;
  }

  /** The different models in the import's namespace: those beside the importer, or else those within `importRoot`. */
  private async inNamespace(wanted: Import, importer: ModelFile): Promise<ModelFile[]> {
    const { importRoot } = this.options;
    const filesWithin = (folder: string, isDeep: boolean) =>
      filesIn(folder, isDeep).catch(({ message }) =>
        Promise.reject(new RulingError("file-error", message, { file: folder })),
      );
    const beside = await this.matching(wanted, importer, await filesWithin(dirname(importer.file), false));
    if (beside.length > 0 || importRoot === undefined) return beside;
    return this.matching(wanted, importer, await filesWithin(importRoot, true));
  }

  private async matching(wanted: Import, importer: ModelFile, files: string[]): Promise<ModelFile[]> {
    const paths = files.filter((file) => MODEL_FILE.test(file));
    const names = importPaths(wanted).map((path) => basename(path));
    // A file that has moved mostly keeps its name.
    for (const group of [paths.filter((path) => names.includes(basename(path))), paths]) {
      const matches: ModelFile[] = [];
      for (const path of group) {
        const each = await this.open(path);
        // A file nearby that is no model is not this import, and no fault of this model.
        if (typeof each === "string" || each instanceof RulingError || each === importer) continue;
        if (each.definitions.namespace === wanted.namespace) matches.push(each);
      }
      if (matches.length === 0) continue;
      const isSame = ({ definitions }: ModelFile) =>
        JSON.stringify(definitions) === JSON.stringify(matches[0].definitions);
      return matches.slice(1).every(isSame) ? [matches[0]] : matches;
    }
    return [];
  }

  private async open(file: string) {
    const key = resolve(file);
    if (!this.files.has(key)) this.files.set(key, await this.read(file));
    return this.files.get(key)!;
  }

  private async read(file: string) {
    const { importRoot = dirname(this.root.file), limits, encoding } = this.options;
    const real = await realpath(file).catch(() => undefined);
    if (real === undefined) return "absent";
    const way = relative(await realpath(importRoot).catch(() => importRoot), real);
    if (way.split(sep)[0] === ".." || isAbsolute(way)) return "outside";
    try {
      const diagnostics: Diagnostic[] = [];
      return { file, definitions: await readDefinitions(file, { limits, encoding, diagnostics }), diagnostics };
    } catch (error) {
      if (error instanceof RulingError) return error;
      throw error;
    }
  }
}
