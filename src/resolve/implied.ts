// The elements that Verdict lets logic use although it does not list them as required.
import { Vocabulary } from "../feel/syntax/vocabulary.ts";
import { namesOf } from "./graph.ts";
import type { GraphNode, Unit } from "./tree.ts";

/** A table with one output and no variable also goes by the name of that output. */
function outputNameOf(node: GraphNode): string | undefined {
  if (node.kind !== "decision" || node.element.variable?.name) return undefined;
  const { logic } = node.element;
  return logic?.kind === "decisionTable" && logic.outputs.length === 1 ? logic.outputs[0].name || undefined : undefined;
}

/** The key under which Verdict gives a decision's result. */
export const variableOf = (node: GraphNode): string => outputNameOf(node) ?? namesOf(node).at(-1)!;

/** The elements of one name. */
interface Namesakes {
  nodes: Set<GraphNode>;
  /** Those of them that are nearest below a node. With this, a long chain is walked only once. */
  nearest: Map<GraphNode, GraphNode[]>;
}

export class ImpliedNames {
  /** The names that the parser must be told of. */
  readonly vocabulary: Vocabulary;
  private readonly byName = new Map<string, Namesakes>();

  constructor(unit: Unit, nodes: readonly GraphNode[], base: Vocabulary) {
    const own = nodes.filter((node) => node.unit === unit);
    for (const node of own) for (const name of namesOf(node)) this.add(name, node);
    const taken = new Set(this.byName.keys());
    for (const node of own) {
      const name = outputNameOf(node);
      if (name && !taken.has(name)) this.add(name, node);
    }
    this.vocabulary = new Vocabulary(base, this.byName.keys());
  }

  private add(name: string, node: GraphNode): void {
    if (!this.byName.has(name)) this.byName.set(name, { nodes: new Set(), nearest: new Map() });
    this.byName.get(name)!.nodes.add(node);
  }

  /** What the node requires, however indirectly; or else any service, or the knowledge model that a box invokes. */
  find(node: GraphNode, name: string, isInvoked: boolean): GraphNode[] {
    const namesakes = this.byName.get(name);
    if (!namesakes) return [];
    const isCallable = ({ kind }: GraphNode): boolean => kind === "service" || (isInvoked && kind === "knowledgeModel");
    const [first] = namesakes.nodes;
    if (namesakes.nodes.size === 1 && isCallable(first)) return [first];
    const below = nearestBelow(node, namesakes);
    return below.length > 0 ? below : [...namesakes.nodes].filter(isCallable);
  }
}

function nearestBelow(top: GraphNode, { nodes, nearest }: Namesakes): GraphNode[] {
  const parents = new Map<GraphNode, GraphNode | undefined>([[top, undefined]]);
  for (let level = [top]; level.length > 0; ) {
    const next: GraphNode[] = [];
    for (const node of level)
      for (const required of node.kind === "service" ? [] : node.requires) {
        if (parents.has(required)) continue;
        parents.set(required, node);
        next.push(required);
      }
    const hits = next.filter((node) => nodes.has(node));
    const known =
      hits.length === 0 && (nodes.size === 1 || next.length === 1) && next.find((node) => nearest.has(node));
    const found = known ? nearest.get(known)! : hits;
    if (found.length > 0) {
      const ends = nodes.size === 1 || level.length === 1 ? parents.get(known || hits[0]) : top;
      for (let node = ends; node; node = parents.get(node)) nearest.set(node, found);
      return found;
    }
    level = next;
  }
  return [];
}
