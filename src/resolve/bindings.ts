// The names under which a dialect shows required decisions to the logic that requires them.
import { bottomUp } from "./graph.ts";
import type { Bound, ExprOf, GraphNode, GraphNodeOf } from "./tree.ts";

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

/** Where a depth-first walk entered and left each node. A node within another's span is surely below it. */
function spansOf(nodes: readonly GraphNode[]): Map<GraphNode, [number, number]> {
  const spans = new Map<GraphNode, [number, number]>();
  for (const top of bottomUp(nodes).reverse()) {
    if (spans.has(top)) continue;
    spans.set(top, [spans.size, 0]);
    for (const path = [{ node: top, next: 0 }]; path.length > 0; ) {
      const step = path.at(-1)!;
      const required = step.node.requires[step.next++];
      if (!required) spans.get(path.pop()!.node)![1] = spans.size;
      else if (required.kind === "decision" && required.unit === top.unit && !spans.has(required)) {
        spans.set(required, [spans.size, 0]);
        path.push({ node: required, next: 0 });
      }
    }
  }
  return spans;
}

type Meaning = Pick<ExprOf<"binding">, "bound" | "latest">;

export class Bindings {
  private readonly nodes: readonly GraphNode[];
  private readonly byNode = new Map<GraphNode, Bound[]>();
  /** By name, the bindings that reach beyond direct requirements, the lowest decision's first. */
  private readonly indirect = new Map<string, Bound[]>();
  private spans: Map<GraphNode, [number, number]> | undefined;

  /** The nodes must have their heights. */
  constructor(nodes: readonly GraphNode[]) {
    this.nodes = nodes;
    for (const node of bottomUp(nodes)) {
      if (node.kind !== "decision" || !node.unit.dialect.bindings) continue;
      const own = node.unit.dialect.bindings(node.element).map((binding) => ({ node, binding }));
      this.byNode.set(node, own);
      for (const each of own.filter(({ binding }) => binding.indirect))
        if (!this.indirect.get(each.binding.name)?.push(each)) this.indirect.set(each.binding.name, [each]);
    }
  }

  /** The bindings of the decisions that a node requires directly, by name. */
  directIn({ requires, unit }: GraphNode): Map<string, Bound[]> {
    const direct = new Map<string, Bound[]>();
    for (const each of requires.flatMap((node) => (node.unit === unit && this.byNode.get(node)) || []))
      if (!direct.get(each.binding.name)?.push(each)) direct.set(each.binding.name, [each]);
    return direct;
  }

  /**
   * What a name means to a node's logic, if it is bound there. In a long chain each decision may have all those before
   * it among its bindings, so they are only listed when they are asked for.
   */
  of(top: GraphNode, name: string, direct: readonly Bound[] = []): Meaning | undefined {
    const indirect = this.indirect.get(name) ?? [];
    const only = direct[0] ?? indirect[0];
    const isAlone = direct.length <= 1 && indirect.length <= 1 && (indirect[0] ?? only) === only;
    if (isAlone && (direct.length > 0 || this.isSurelyBelow(top, indirect))) return { bound: [only], latest: only };

    let all: Bound[] | undefined;
    const list = (): Bound[] => {
      all ??= decisionsBelow(top)
        .flatMap((node) => this.byNode.get(node) ?? [])
        .filter((each) => each.binding.name === name && (each.binding.indirect || direct.includes(each)));
      return all;
    };
    const mayBeBelow = indirect.length > 0 && indirect[0].node.height < top.height;
    if (direct.length === 0 && !(mayBeBelow && (this.isSurelyBelow(top, indirect) || list().length > 0)))
      return undefined;
    // A node's one required decision comes after all else below it.
    const isLast = direct.length > 0 && top.requires.every((node) => node === only.node || node.kind !== "decision");
    return {
      get bound() {
        return list();
      },
      get latest() {
        return (isLast ? direct : list()).at(-1)!;
      },
    };
  }

  private isSurelyBelow(top: GraphNode, candidates: readonly Bound[]): boolean {
    if (candidates.length === 0) return false;
    this.spans ??= spansOf(this.nodes);
    const [entered, left] = this.spans.get(top)!;
    for (const { node } of candidates) {
      if (node.height >= top.height) break;
      const [place] = this.spans.get(node)!;
      if (place > entered && place < left) return true;
    }
    return false;
  }
}
