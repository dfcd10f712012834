// Finds the model that an import means, among those that a caller supplied.
import { importPaths, mayBeImport, normalPath } from "../model/imports.ts";
import type { Definitions, Import } from "../model/index.ts";

interface ModelFile {
  definitions: Definitions;
  /** For a supplied model, its key. */
  file?: string;
}

export type ImportFinder = (wanted: Import, importer: ModelFile) => ModelFile | undefined;

export function importFinder(root: ModelFile, supplied: readonly ModelFile[]): ImportFinder {
  const all = [...supplied, root];
  const byKey = new Map(supplied.map((each) => [each.file, each]));
  const byPath = new Map(all.map((each) => [each.file && normalPath(each.file), each]));
  const keyed = ({ locationUri, namespace, name }: Import) =>
    [locationUri, namespace, name].flatMap((key) => (key !== undefined && byKey.get(key)) || []);

  const byLocationOrNamespace: ImportFinder = (wanted, importer) => {
    const located = importPaths(wanted, importer.file).flatMap((path) => byPath.get(path) ?? []);
    const isInNamespace = ({ definitions }: ModelFile) => definitions.namespace === wanted.namespace;
    return [
      ...located.filter(({ definitions }) => mayBeImport(wanted, definitions)),
      ...[...keyed(wanted), ...all].filter(isInNamespace),
    ].find((each) => each !== importer);
  };

  // A key alone binds a model, unless it is plainly there for another import, and only happens to have that key.
  const claimed = new Set(
    all.flatMap((each) => each.definitions.imports.map((one) => byLocationOrNamespace(one, each))),
  );
  return (wanted, importer) =>
    byLocationOrNamespace(wanted, importer) ?? keyed(wanted).find((each) => !claimed.has(each));
}
