// The edges of a graph, and the order in which Zen visits its nodes.
import type { Decision, Definitions, InputData } from "../../model/index.ts";
import { jdmSetting, RESULT } from "../../model/jdm.ts";

export interface Vertex {
  element: InputData | Decision;
  type: string | undefined;
  /** Both in the order of the file. */
  incoming: Edge[];
  outgoing: Edge[];
}

export interface Edge {
  source: Vertex;
  target: Vertex;
  /** Of an edge from a switch: the statement that opens it, from 1. */
  statement: number;
}

/** In the order of the file. */
export function verticesOf({ inputData, decisions }: Definitions): Vertex[] {
  const nodes = decisions.filter((decision) => jdmSetting(decision, "type") !== RESULT);
  const vertices = new Map<string, Vertex>();
  for (const element of inputData) vertices.set(element.id, { element, type: "inputNode", incoming: [], outgoing: [] });
  for (const element of nodes)
    vertices.set(element.id, { element, type: jdmSetting(element, "type"), incoming: [], outgoing: [] });
  const edges = nodes.flatMap(({ id, requiredInputs, requiredDecisions }) =>
    [...requiredInputs, ...requiredDecisions].map((reference) => ({
      source: vertices.get(reference.target)!,
      target: vertices.get(id)!,
      statement: Number(jdmSetting(reference, "statement") ?? 0),
      position: Number(jdmSetting(reference, "edge") ?? 0),
    })),
  );
  for (const edge of edges.filter(({ source }) => source).sort((a, b) => a.position - b.position)) {
    edge.source.outgoing.push(edge);
    edge.target.incoming.push(edge);
  }
  return [...vertices.values()];
}

export function hasCycle(vertices: readonly Vertex[]): boolean {
  const waiting = new Map(vertices.map((vertex) => [vertex, vertex.incoming.length]));
  const done = vertices.filter(({ incoming }) => incoming.length === 0);
  for (const { outgoing } of done)
    for (const { target } of outgoing)
      if (waiting.set(target, waiting.get(target)! - 1).get(target) === 0) done.push(target);
  return done.length < vertices.length;
}

/** Depth first from the input, along the earliest edge. A node waits for all that lead to it, even those that the input does not reach. */
export function visitOrder(vertices: readonly Vertex[]): Vertex[] {
  const visited = new Set<Vertex>();
  const stack = vertices.filter(({ type }) => type === "inputNode");
  while (stack.length > 0) {
    const vertex = stack.pop()!;
    if (visited.has(vertex)) continue;
    const open = vertex.incoming.map(({ source }) => source).filter((source) => !visited.has(source));
    if (open.length === 0) visited.add(vertex);
    for (const next of (open.length > 0 ? [...open, vertex] : vertex.outgoing.map(({ target }) => target)).reverse())
      stack.push(next);
  }
  return [...visited];
}

/**
 * The nodes that no edge leads to, or that lead nowhere beside an output node. A switch changes the order of Zen's
 * visits, and with it whether such a node counts. Ruling keeps the order that the graph has with all its branches.
 */
export function looseEnds(vertices: readonly Vertex[], guardOf: (vertex: Vertex) => Guard): Vertex[] {
  if (!vertices.some(({ type }) => type === "switchNode")) return [];
  const outputs = vertices.filter(({ type }) => type === "outputNode");
  // A node that ends one branch of a switch never runs beside an output that ends another.
  const runsBesideOutput = (vertex: Vertex): boolean =>
    outputs.some((output) => !areExclusive(guardOf(vertex), guardOf(output)));
  return vertices.filter((vertex) => {
    const { type, incoming, outgoing } = vertex;
    if (incoming.length === 0) return type !== "inputNode";
    return outgoing.length === 0 && type !== "outputNode" && runsBesideOutput(vertex);
  });
}

/** A statement of a switch that held. */
export interface Branch {
  from: Vertex;
  statement: number;
  /** Whether no other statement of the switch can have held too. */
  isFirst: boolean;
  /** When the switch itself runs. */
  outer: Guard;
}

/** When a node runs, or an edge is followed: where one of these branches is taken. Undefined is always. */
export type Guard = readonly Branch[] | undefined;

export const eitherOf = (guards: readonly Guard[]): Guard =>
  guards.length === 0 || guards.includes(undefined) ? undefined : [...new Set((guards as Branch[][]).flat())];

/** The search gives up below this many nested switches, and the branches are then merged as if both could be taken. */
const MAX_NESTING = 4;

export function areExclusive(a: Guard, b: Guard, depth = 0): boolean {
  if (!a || !b || depth > MAX_NESTING) return false;
  return a.every((one) =>
    b.every((other) =>
      one.from === other.from
        ? one.isFirst && one.statement !== other.statement
        : areExclusive(one.outer, [other], depth + 1) || areExclusive([one], other.outer, depth + 1),
    ),
  );
}
