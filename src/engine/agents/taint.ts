// Finds the parts of a model that redacted inputs can reach. Where it cannot tell, it counts a part as reached.
import { closureOf, type Graph, type GraphNode, namesOf } from "../graph.ts";

/** FEEL allows any spacing within a name, and Camunda allows backticks around one. */
const squeeze = (text: string): string => text.replace(/[\s`]+/g, "");

function textsIn(data: unknown, texts: string[] = []): string[] {
  if (typeof data === "string") texts.push(data);
  else if (typeof data === "object" && data !== null) for (const part of Object.values(data)) textsIn(part, texts);
  return texts;
}

/** The fields of `name` that a path picks, such as ["card"] for "Order.card"; undefined where it lies elsewhere. */
export function fieldsOf(path: string, name: string): string[] | undefined {
  if (path === name || name.startsWith(`${path}.`)) return [];
  return path.startsWith(`${name}.`) ? path.slice(name.length + 1).split(".") : undefined;
}

const spellings = new WeakMap<Graph, Set<string>>();

/** The texts that the model itself holds. A value among them is a rule's conclusion, and no copy of an input. */
export function spellingsOf(graph: Graph): ReadonlySet<string> {
  if (!spellings.has(graph)) {
    const texts = textsIn(graph.units.map(({ definitions }) => definitions));
    const parts = texts.flatMap((text) => [
      ...Array.from(text.matchAll(/"((?:[^"\\]|\\.)*)"/g), ([, literal]) => literal.replace(/\\(["\\])/g, "$1")),
      ...Array.from(text.matchAll(/[{,]([^{}:,]{1,200}):/g), ([, key]) => key.trim()),
    ]);
    spellings.set(graph, new Set([...texts, ...parts]));
  }
  return spellings.get(graph)!;
}

export class Taint {
  /** By the name of each input, its redacted parts. */
  readonly sources = new Map<string, string[][]>();
  /** The names of the elements whose values may come from those parts. */
  readonly reached = new Set<string>();
  private readonly mentions: { name: string; field: string | undefined }[] = [];
  private readonly nodes = new Set<GraphNode>();

  constructor(graph: Graph, paths: readonly string[]) {
    for (const node of graph.nodes) {
      const names = [node.name, ...namesOf(node), ...namesOf(node).map((name) => [...node.unit.path, name].join("."))];
      const parts = paths
        .flatMap((path) => [...new Set(names)].map((name) => fieldsOf(path, name)))
        .filter((each) => !!each);
      if (parts.length === 0) continue;
      this.sources.set(node.name, parts);
      // An import that is read as a whole holds the input too.
      const imports = node.unit.path.slice(-1).map((name) => ({ name, field: node.element.name }));
      const own = parts.flatMap(([field]) => namesOf(node).map((name) => ({ name, field })));
      for (const { name, field } of [...own, ...imports])
        this.mentions.push({ name: squeeze(name), field: field && squeeze(field) });
    }
    const dependents = new Map(graph.nodes.map((node) => [node, [] as GraphNode[]]));
    for (const node of graph.nodes) {
      for (const required of node.requires) dependents.get(required)!.push(node);
      if ("logic" in node.element && textsIn(node.element.logic).some((text) => this.isIn(text))) this.nodes.add(node);
    }
    // The set grows as it is walked.
    for (const node of this.nodes) for (const dependent of dependents.get(node)!) this.nodes.add(dependent);
    // A decision service that is called with such values has them in place of its own inputs.
    const called = [...this.nodes].flatMap(({ requires }) => requires.filter(({ kind }) => kind === "service"));
    for (const node of closureOf(called)) this.nodes.add(node);
    for (const { name } of this.nodes) this.reached.add(name);
  }

  /** Whether a text names a redacted input, other than to pick another field of it. */
  private isIn(text: string): boolean {
    const squeezed = squeeze(text);
    return this.mentions.some(({ name, field }) =>
      squeezed
        .split(name)
        .slice(1)
        .some((rest) => field === undefined || rest[0] !== "." || rest.startsWith(field, 1) || /^\.\w+\(/.test(rest)),
    );
  }

  /** Whether an expression that stands directly in the node, with no local names around it, may give such a value. */
  reaches(node: GraphNode, text: string): boolean {
    const squeezed = squeeze(text);
    const named = (required: GraphNode): boolean =>
      required.unit !== node.unit ||
      node.unit.dialect.bindings !== undefined ||
      namesOf(required).some((name) => squeezed.includes(squeeze(name)));
    return this.isIn(text) || node.requires.some((required) => this.nodes.has(required) && named(required));
  }
}
