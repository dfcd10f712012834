// The names under which a dialect shows required decisions to the logic that requires them.
import type { Binding } from "../dialects/index.ts";
import type { Bound, GraphNode, GraphNodeOf } from "./tree.ts";

/** The decisions of its own model below a node, each after those that it requires. No recursion: a graph may be very deep. */
function decisionsBelow(top: GraphNode): GraphNodeOf<"decision">[] {
  const order: GraphNodeOf<"decision">[] = [];
  const seen = new Set([top]);
  const path = [{ node: top, next: 0 }];
  while (path.length > 0) {
    const step = path.at(-1)!;
    const required = step.node.requires[step.next++];
    if (!required) {
      path.pop();
      if (step.node !== top) order.push(step.node as GraphNodeOf<"decision">);
    } else if (required.kind === "decision" && required.unit === top.unit && !seen.has(required)) {
      seen.add(required);
      path.push({ node: required, next: 0 });
    }
  }
  return order;
}

export class Bindings {
  private readonly byNode = new Map<GraphNode, Binding[]>();
  private readonly byName = new Map<string, Bound[]>();

  constructor(nodes: readonly GraphNode[]) {
    for (const node of nodes) {
      if (node.kind !== "decision" || !node.unit.dialect.bindings) continue;
      this.byNode.set(node, node.unit.dialect.bindings(node.element));
      for (const binding of this.byNode.get(node)!) {
        if (!this.byName.has(binding.name)) this.byName.set(binding.name, []);
        this.byName.get(binding.name)!.push({ node, binding });
      }
    }
  }

  /** The names of the decisions that a node requires directly. */
  namesIn({ requires }: GraphNode): string[] {
    return requires.flatMap((node) => this.byNode.get(node) ?? []).map(({ name }) => name);
  }

  /** What a name means to a node's logic. A later binding hides an earlier one. */
  of(top: GraphNode, name: string): Bound[] {
    const isDirect = ({ node }: Bound): boolean => node.unit === top.unit && top.requires.includes(node);
    const candidates = (this.byName.get(name) ?? []).filter((each) => each.binding.indirect || isDirect(each));
    if (candidates.length === 0 || (candidates.length === 1 && isDirect(candidates[0]))) return candidates;
    const places = new Map(decisionsBelow(top).map((node, place) => [node, place]));
    return candidates.filter(({ node }) => places.has(node)).sort((a, b) => places.get(a.node)! - places.get(b.node)!);
  }
}
