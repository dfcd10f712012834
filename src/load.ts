// Joins a reader to the engine. The reader and the code generator are parameters, so that the router, whose policy needs
// neither Markdown nor generated code, can start without loading them.
import type { Codegen } from "./codegen/index.ts";
import type { Diagnostic } from "./diagnostics/index.ts";
import { chooseDialect, type Dialect, type DialectName } from "./dialects/index.ts";
import type { CodeGenerator } from "./engine/index.ts";
import { CompiledModel, type Model } from "./engine/model.ts";
import { extendLibrary, type Library } from "./feel/builtins/builtin.ts";
import { type HostFunction, hostFunction } from "./feel/builtins/host.ts";
import { type Limits, resolveLimits } from "./feel/limits.ts";
import { withPositions } from "./formats/markdown/diagnostics.ts";
import type { ModelSource, ReadOptions } from "./formats/read-standard.ts";
import { importFinder } from "./formats/supplied.ts";
import type { Definitions } from "./model/index.ts";
import type { Document, Linker } from "./resolve/index.ts";

export interface LanguageOptions {
  /** Overrides what the model's own markers choose. */
  dialect?: DialectName;
  /** Functions that expressions may call, by name. */
  functions?: Readonly<Record<string, HostFunction>>;
  limits?: Partial<Limits>;
  /** Under Node, what has run a thousand times is turned into JavaScript. "always" does so at once, and "off" never. */
  codegen?: Codegen;
}

export interface LoadOptions extends LanguageOptions {
  /** The models that may be imported: a list, matched by namespace, or an object whose keys may also be locations or import names. */
  imports?: readonly ModelSource[] | Readonly<Record<string, ModelSource>>;
  /** The file's name, for diagnostics. */
  file?: string;
  /** What `readModel` reported, where the source is a model that it read. These open the model's diagnostics. */
  diagnostics?: readonly Diagnostic[];
}

export function libraryOf({ library }: Dialect, functions: LanguageOptions["functions"]): Library {
  return functions
    ? extendLibrary(
        library,
        Object.entries(functions).map(([name, body]) => hostFunction(name, body)),
      )
    : library;
}

export function loadWith(
  readModel: (source: ModelSource, options: ReadOptions) => Definitions,
  generator: CodeGenerator | undefined,
  source: ModelSource,
  options: LoadOptions = {},
): Model {
  const limits = resolveLimits(options.limits);
  const diagnostics = [...(options.diagnostics ?? [])];
  const read = (text: ModelSource, file?: string): Document => ({
    definitions: readModel(text, { file, limits, diagnostics }),
    file,
  });
  const root = read(source, options.file);
  const isKeyed = !Array.isArray(options.imports);
  const supplied = Object.entries(options.imports ?? {}).map(([key, text]) => read(text, isKeyed ? key : undefined));
  const linker: Linker = {
    find: importFinder(root, supplied),
    dialectOf: (definitions) => chooseDialect(options.dialect, definitions),
    libraryOf: (dialect) => libraryOf(dialect, options.functions),
  };
  const model = new CompiledModel(root, linker, limits, diagnostics, generator) as Model;
  return withPositions(model, [root, ...supplied]);
}
