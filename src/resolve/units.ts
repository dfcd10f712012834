// Links a model with the models that it imports.

import { type Diagnostic, diagnostic } from "../diagnostics/index.ts";
import type { Dialect } from "../dialects/index.ts";
import type { Library } from "../feel/builtins/builtin.ts";
import { quote } from "../feel/values/print.ts";
import { importsModel } from "../model/imports.ts";
import type { Definitions, Import } from "../model/index.ts";
import type { Unit } from "./tree.ts";

/** A model as it was read, with its file's name where it has one. */
export interface Document {
  definitions: Definitions;
  file?: string;
}

export interface Linker {
  find(wanted: Import, importer: Document): Document | undefined;
  dialectOf(definitions: Definitions): Dialect;
  libraryOf(dialect: Dialect): Library;
}

/** The root first, then each imported model. */
export function linkUnits(root: Document, linker: Linker, diagnostics: Diagnostic[]): Unit[] {
  const units = new Map<Definitions, { unit: Unit & { imports: Unit["imports"][number][] }; document: Document }>();

  function unitOf(document: Document, path: readonly string[]): Unit {
    if (!units.has(document.definitions)) {
      const dialect = linker.dialectOf(document.definitions);
      const location = document.file === undefined ? {} : { file: document.file };
      const found: Diagnostic[] = [];
      const definitions = dialect.transform(document.definitions, found, document !== root);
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
