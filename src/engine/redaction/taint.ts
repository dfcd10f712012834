// Finds the parts of a model that redacted inputs can reach. Where it cannot tell, it counts a part as reached.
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

/** The fields of `name` that a path picks, such as ["card"] for "Order.card"; undefined where it lies elsewhere. */
export function fieldsOf(path: string, name: string): string[] | undefined {
  if (path === name || name.startsWith(`${path}.`)) return [];
  return path.startsWith(`${name}.`) ? path.slice(name.length + 1).split(".") : undefined;
}

export class Taint {
  /** The chosen paths, under every name by which a caller may give their inputs. */
  readonly paths: ReadonlySet<string>;
  /** The redacted parts of each input. */
  readonly sources = new Map<GraphNode, string[][]>();
  /** The elements whose values may come from those parts. */
  readonly reached = new Set<GraphNode>();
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

    const readers = model.nodes.map((): GraphNode[] => []);
    for (const node of model.nodes) {
      for (const read of readsOf(node.logic)) {
        readers[read.node.slot].push(node);
        if (this.holds(read)) this.reached.add(node);
      }
    }
    for (const node of this.reached) for (const reader of readers[node.slot]) this.reached.add(reader);
    // A decision service that is called with such values has them in place of its own inputs.
    const called = [...this.reached].flatMap(({ requires }) => requires.filter(({ kind }) => kind === "service"));
    for (const node of closureOf(called)) this.reached.add(node);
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
