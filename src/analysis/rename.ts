// Joins renaming to the readers, which it needs for the models that are imported.
import { chooseDialect } from "../dialects/index.ts";
import { metered, resolveLimits } from "../feel/limits.ts";
import { readModel } from "../formats/read.ts";
import { importFinder } from "../formats/supplied.ts";
import type { Definitions, LoadOptions } from "../index.ts";
import { type RenameTarget, rename } from "../resolve/rename/index.ts";

export type { RenameTarget };
export type RenameOptions = Pick<LoadOptions, "imports" | "dialect" | "file" | "limits">;

/**
 * A copy of the model in which an element, or a field of one, has another name in all its uses. Throws a `RulingError`
 * with the code `cannot-rename` where that would change what the model means.
 */
export function renameElement(
  definitions: Definitions,
  target: RenameTarget,
  to: string,
  options: RenameOptions = {},
): Definitions {
  const limits = resolveLimits(options.limits);
  const supplied = Object.entries(options.imports ?? {}).map(([key, source]) => {
    const file = Array.isArray(options.imports) ? undefined : key;
    return { definitions: readModel(source, { file, limits }), file };
  });
  const root = { definitions: readModel(definitions), file: options.file };
  return metered(limits, () =>
    rename(root, target, to, (copy) => ({
      find: importFinder(copy, supplied),
      dialectOf: (model) => chooseDialect(options.dialect, model),
      libraryOf: ({ library }) => library,
    })),
  );
}
