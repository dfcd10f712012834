// A model resolved for editing: as it is written, with no constant folded, and with the way back from each part.
import { type Diagnostic, type Location, RulingError } from "../../diagnostics/index.ts";
import type { Dialect } from "../../dialects/index.ts";
import type { Node } from "../../feel/syntax/tree.ts";
import type { Definitions } from "../../model/index.ts";
import { type ResolvedModel, resolveModel } from "../model.ts";
import type { Evaluator } from "../scope.ts";
import type { SourceMap } from "../tree.ts";
import type { Document, Linker } from "../units.ts";

export interface Draft extends SourceMap {
  readonly definitions: Definitions;
  readonly model: ResolvedModel;
  readonly diagnostics: readonly Diagnostic[];
  /** The syntax trees of each text. Only they know the name that a use is written with, and the names of types. */
  readonly syntax: ReadonlyMap<string, readonly Node[]>;
}

/** A cell such as `{age: 18}` must stay a tree, since its key may be renamed. */
const NO_FOLDING: Evaluator = { constant: () => undefined, predicate: () => () => true };

export function draftOf(root: Document, linker: Linker): Draft {
  const syntax = new Map<string, Node[]>();
  function note(text: string, nodes: readonly Node[]): void {
    if (!syntax.has(text)) syntax.set(text, []);
    for (const node of nodes) syntax.get(text)!.push(node);
  }
  const asWritten = (dialect: Dialect): Dialect => ({
    ...dialect,
    // A transform copies boxes, and drops those that its engine ignores. They hold uses all the same.
    transform: (definitions) => definitions,
    parseExpression(text, place) {
      const node = dialect.parseExpression(text, place);
      note(text, [node]);
      return node;
    },
    parseUnaryTests(text, place) {
      const node = dialect.parseUnaryTests(text, place);
      note(text, node.tests);
      return node;
    },
  });
  const sourceMap: SourceMap = { boxes: new Map(), types: new Map(), tests: new Map() };
  const diagnostics: Diagnostic[] = [];
  const dialectOf = (definitions: Definitions): Dialect => asWritten(linker.dialectOf(definitions));
  const model = resolveModel(root, { ...linker, dialectOf }, NO_FOLDING, diagnostics, sourceMap);
  return { ...sourceMap, definitions: root.definitions, model, diagnostics, syntax };
}

export function refuse(cause: string, location?: Location, hint?: string): never {
  throw new RulingError("cannot-rename", cause, location, hint);
}
