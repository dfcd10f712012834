// Finds the cycles of the requirements graph and the height of each node. No recursion: a graph may be very deep.
import { Fault } from "../feel/values/fault.ts";
import { fillIn, type GraphBuilder } from "./graph.ts";
import type { GraphNode } from "./tree.ts";

const NAMED_IN_A_CYCLE = 12;

/** A service runs its decisions afresh, under the limit on depth, so nothing waits on what it requires. */
const edgesOf = (node: GraphNode): readonly GraphNode[] => (node.kind === "service" ? [] : node.requires);

/** Tarjan's strongly connected components, each after those that it requires. */
function components(nodes: readonly GraphNode[]): GraphNode[][] {
  const [entered, lowest] = [new Int32Array(nodes.length), new Int32Array(nodes.length)];
  const open: GraphNode[] = [];
  const found: GraphNode[][] = [];
  let clock = 0;
  for (const start of nodes) {
    const path = entered[start.slot] ? [] : [{ node: start, next: 0, base: 0 }];
    while (path.length > 0) {
      const step = path.at(-1)!;
      const { slot } = step.node;
      if (!entered[slot]) {
        entered[slot] = lowest[slot] = ++clock;
        step.base = open.push(step.node) - 1;
      }
      const required = edgesOf(step.node)[step.next];
      if (required && !entered[required.slot]) path.push({ node: required, next: 0, base: 0 });
      else if (required) {
        lowest[slot] = Math.min(lowest[slot], lowest[required.slot]);
        step.next++;
      } else {
        path.pop();
        if (lowest[slot] < entered[slot]) continue;
        found.push(open.splice(step.base));
        for (const closed of found.at(-1)!) lowest[closed.slot] = nodes.length + 1;
      }
    }
  }
  return found;
}

function describeCycle(members: ReadonlySet<GraphNode>, start: GraphNode): string {
  const walked = new Set<GraphNode>();
  let node = start;
  for (; !walked.has(node); node = edgesOf(node).find((required) => members.has(required))!) walked.add(node);
  const names = [...walked].slice([...walked].indexOf(node)).map(({ name }) => JSON.stringify(name));
  const shown = names.length > NAMED_IN_A_CYCLE ? [...names.slice(0, NAMED_IN_A_CYCLE), "…"] : names;
  return [...shown, names[0]].join(" → ");
}

/** Gives each node its height, and a fault to each decision that requires itself. */
export function orderGraph(graph: GraphBuilder): void {
  for (const component of components(graph.nodes)) {
    const height = component.flatMap(edgesOf).reduce((most, each) => Math.max(most, each.height + 1), 0);
    for (const node of component) fillIn(node, { height });
    // Knowledge models may call each other in a circle: that is recursion.
    const decisions = component.filter(({ kind }) => kind === "decision");
    if (decisions.length === 0 || (component.length === 1 && !component[0].requires.includes(component[0]))) continue;
    const message = `decisions require each other in a cycle: ${describeCycle(new Set(component), decisions[0])}`;
    for (const node of decisions) graph.addFault(node, new Fault("cycle", message, "remove one of these requirements"));
  }
}
