// Links a model with the models that it imports.
import { type Diagnostic, diagnostic, type Location } from "../diagnostics/index.ts";
import type { Dialect } from "../dialects/index.ts";
import type { Library } from "../feel/builtins/builtin.ts";
import { quote } from "../feel/values/print.ts";
import type { Definitions, Import } from "../model/index.ts";

/** A model as it was read, with its file's name where it has one. */
export interface Document {
  definitions: Definitions;
  file?: string;
}

/** One model among those that are loaded together. A model that is imported twice is still one unit. */
export interface Unit {
  /** The model after its dialect's transform. */
  definitions: Definitions;
  dialect: Dialect;
  library: Library;
  location: Location;
  /** The imports that lead here from the root, on the shortest way. */
  path: readonly string[];
  /** `unit` is absent where the import is no DMN model, or was not supplied. */
  imports: { declared: Import; unit?: Unit }[];
}

export interface Linker {
  find(wanted: Import, importer: Document): Document | undefined;
  dialectOf(definitions: Definitions): Dialect;
  libraryOf(dialect: Dialect): Library;
}

export function importsModel({ importType }: Import): boolean {
  return !importType || /\/DMN|dmn\.xsd|\bvdj\b/i.test(importType);
}

/** The root first, then each imported model. */
export function linkUnits(root: Document, linker: Linker, diagnostics: Diagnostic[]): Unit[] {
  const units = new Map<Definitions, { unit: Unit; document: Document }>();

  function unitOf(document: Document, path: readonly string[]): Unit {
    if (!units.has(document.definitions)) {
      const dialect = linker.dialectOf(document.definitions);
      const location = document.file === undefined ? {} : { file: document.file };
      const found: Diagnostic[] = [];
      const definitions = dialect.transform(document.definitions, found);
      for (const each of found) diagnostics.push({ ...each, location: { ...location, ...each.location } });
      const unit = { definitions, dialect, library: linker.libraryOf(dialect), location, path, imports: [] };
      units.set(document.definitions, { unit, document });
    }
    return units.get(document.definitions)!.unit;
  }

  unitOf(root, []);
  // The map grows as it is walked, which visits the imports breadth first.
  for (const { unit, document } of units.values()) {
    for (const declared of unit.definitions.imports) {
      const imported = importsModel(declared) ? linker.find(declared, document) : undefined;
      unit.imports.push({
        declared,
        unit: imported && unitOf(imported, declared.name ? [...unit.path, declared.name] : unit.path),
      });
      if (imported || !importsModel(declared)) continue;
      const message = `the imported model ${quote(declared.name)} (${declared.locationUri || declared.namespace}) was not found`;
      const hint = "put its file beside this model, or pass it in `imports`";
      diagnostics.push(diagnostic("error", "missing-import", message, { ...unit.location }, hint));
    }
  }
  return [...units.values()].map(({ unit }) => unit);
}
