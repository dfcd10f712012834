// Finds the parts of a model that redacted inputs can reach. Where it cannot tell, it counts a part as reached.

import { properties } from "../../feel/values/properties.ts";
import {
  allParts,
  closureOf,
  type Expr,
  type GraphNode,
  isWholeInput,
  type Local,
  overlaps,
  type Read,
  type ResolvedModel,
  readsOf,
  spellingsOf,
} from "../../resolve/index.ts";
import { restOf } from "./data.ts";

/** The fields of `name` that a path picks, such as ["card"] for "Order.card"; undefined where it lies elsewhere. */
export function fieldsOf(path: string, name: string): string[] | undefined {
  const rest = restOf(path, name);
  return rest === "" ? [] : rest?.split(".");
}

/** Built-ins that can take a text or a number apart into numbers. */
const dissectors = new Set(["number", "modulo"]);

const dissects = (expr: Expr): boolean =>
  expr.kind === "path"
    ? properties.has(expr.name)
    : expr.kind === "builtin call" && dissectors.has(expr.signatures[0].name);

/** Whether it is a table that gives only its own constants. */
function onlyConcludes({ logic }: GraphNode): boolean {
  const value = logic?.kind === "typed" ? logic.value : logic;
  return (
    value?.kind === "table" && value.outputs.every(({ formulas, defaultValue }) => formulas.size === 0 && !defaultValue)
  );
}

export class Taint {
  /** The chosen paths, under every name by which a caller may give their inputs. */
  readonly paths: ReadonlySet<string>;
  /** The redacted parts of each input. */
  readonly sources = new Map<GraphNode, string[][]>();
  /** The elements whose values may come from those parts. */
  readonly reached = new Set<GraphNode>();
  /** The elements that read any field of an input with a redacted part. */
  readonly neighbours = new Set<GraphNode>();
  /** The elements whose numbers may be pieces of a value, such as the digits of a card or the year of a birth. */
  readonly dissecting: Set<GraphNode>;
  private readonly known = new Map<Expr, boolean>();

  constructor(model: ResolvedModel, chosen: readonly string[]) {
    const paths = new Set(chosen);
    const spellings = model.nodes.map((node) => spellingsOf(model, node).map((keys) => keys.join(".")));
    // The set grows as it is walked, since two imported inputs may share a bare name.
    for (const path of paths) {
      for (const node of model.nodes) {
        if (isWholeInput(node)) this.sources.set(node, [...(this.sources.get(node) ?? []), path.split(".")]);
        for (const fields of spellings[node.slot].flatMap((name) => [fieldsOf(path, name)]).filter((each) => !!each)) {
          this.sources.set(node, [...(this.sources.get(node) ?? []), fields]);
          for (const name of spellings[node.slot]) paths.add([name, ...fields].join("."));
        }
      }
    }
    this.paths = paths;
    for (const node of model.nodes.filter(isWholeInput))
      this.sources.set(
        node,
        Array.from(paths, (path) => path.split(".")),
      );

    const readers = model.nodes.map((): GraphNode[] => []);
    for (const node of model.nodes) {
      for (const read of readsOf(node.logic)) {
        readers[read.node.slot].push(node);
        if (this.sources.has(read.node)) this.neighbours.add(node);
        if (this.holds(read)) this.reached.add(node);
      }
    }
    for (const node of this.reached) for (const reader of readers[node.slot]) this.reached.add(reader);
    // A decision service that is called with such values, even through other functions, has them in place of its inputs.
    const called = [...closureOf([...this.reached])].filter(({ kind }) => kind === "service");
    for (const node of closureOf(called)) this.reached.add(node);

    const mayDissect = (node: GraphNode): boolean =>
      !onlyConcludes(node) && (node.kind === "knowledgeModel" || this.reached.has(node));
    this.dissecting = new Set(model.nodes.filter((node) => mayDissect(node) && allParts(node.logic).some(dissects)));
    for (const node of this.dissecting)
      for (const reader of readers[node.slot]) if (!onlyConcludes(reader)) this.dissecting.add(reader);
  }

  /** Whether a read takes a redacted part itself. */
  holds({ node, path }: Read): boolean {
    return this.sources.get(node)?.some((fields) => overlaps(fields, path)) ?? false;
  }

  /** Whether an expression, within a decision that is reached, may give a value that comes from a redacted part. A cell's `?` does not count. */
  reaches(expr: Expr, isCell = false): boolean {
    if (!this.known.has(expr)) {
      const locals = allParts(expr).flatMap((part) =>
        part.kind === "local" ? [part.local] : part.kind === "item field" ? part.items : [],
      );
      const isReached =
        readsOf(expr).some((read) => this.holds(read) || this.reached.has(read.node)) ||
        locals.some((local) => !(isCell && local.name === "?") && this.reachesLocal(local));
      this.known.set(expr, isReached);
    }
    return this.known.get(expr)!;
  }

  /** A parameter or the variable of a loop may be given anything. */
  private reachesLocal({ value }: Local): boolean {
    return !value || this.reaches(value);
  }
}
