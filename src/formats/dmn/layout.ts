// Places the boxes and arrows of a requirements graph: inputs at the bottom, each decision above what it requires.
import dagre from "@dagrejs/dagre";

export interface Point {
  x: number;
  y: number;
}

/** `x` and `y` are the top left corner. */
export interface Box extends Point {
  width: number;
  height: number;
}

export interface Arrow {
  from: Box;
  to: Box;
  points?: Point[];
}

const MARGIN = 80;
const GAP = 50;

/** Routing takes seconds beyond this many boxes and crossings of a layer by an arrow, and nobody could follow the routes. */
const MAX_ROUTED = 1000;

/** Sets the position of each box, and the route of the arrows that are not straight. */
export function layOut(boxes: Box[], arrows: Arrow[]): void {
  const heights = heightsOf(arrows);
  const span = ({ from, to }: Arrow) => Math.abs(heights.get(to)! - heights.get(from)!);
  const isRouted =
    arrows.length > 0 && arrows.reduce((sum, arrow) => sum + 1 + span(arrow), heights.size) <= MAX_ROUTED;
  const rest = isRouted ? boxes.filter((box) => !heights.has(box)) : [...boxes];
  const heightOf = (box: Box) => heights.get(box) ?? -1;
  rest.sort((a, b) => heightOf(b) - heightOf(a));

  const columns = Math.max(4, Math.ceil(Math.sqrt(rest.length / 2)));
  const width = rest.reduce((widest, box) => Math.max(widest, box.width), 0) + GAP;
  const height = rest.reduce((tallest, box) => Math.max(tallest, box.height), 0) + GAP;
  let [column, y] = [0, isRouted ? layer([...heights.keys()], arrows) + GAP : MARGIN];
  for (const [index, box] of rest.entries()) {
    if (column === columns || (index > 0 && heightOf(box) !== heightOf(rest[index - 1]))) [column, y] = [0, y + height];
    Object.assign(box, { x: MARGIN + column++ * width, y });
  }
}

/** For each box that an arrow touches, the longest chain of arrows below it. */
function heightsOf(arrows: Arrow[]): Map<Box, number> {
  const heights = new Map<Box, number>(
    arrows.flatMap(
      ({ from, to }) =>
        [
          [from, 0],
          [to, 0],
        ] as const,
    ),
  );
  const above = new Map(Array.from(heights.keys(), (box) => [box, [] as Box[]]));
  const waiting = new Map(heights);
  for (const { from, to } of arrows) {
    above.get(from)!.push(to);
    waiting.set(to, waiting.get(to)! + 1);
  }
  const ready = [...heights.keys()].filter((box) => waiting.get(box) === 0);
  for (const box of ready) {
    for (const next of above.get(box)!) {
      heights.set(next, Math.max(heights.get(next)!, heights.get(box)! + 1));
      if (waiting.set(next, waiting.get(next)! - 1).get(next) === 0) ready.push(next);
    }
  }
  // The spans within a cycle are unknown, so each of its boxes counts as a layer of its own.
  let top = ready.reduce((most, box) => Math.max(most, heights.get(box)!), 0);
  for (const [box, count] of waiting) if (count > 0) heights.set(box, ++top);
  return heights;
}

/** Gives the lower edge of the picture. */
function layer(boxes: Box[], arrows: Arrow[]): number {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir: "BT", ranker: "tight-tree", nodesep: GAP, ranksep: 80, marginx: MARGIN, marginy: MARGIN });
  const keys = new Map(boxes.map((box, index) => [box, String(index)]));
  for (const [{ width, height }, key] of keys) graph.setNode(key, { width, height });
  for (const { from, to } of arrows) graph.setEdge(keys.get(from)!, keys.get(to)!, {});
  dagre.layout(graph);
  for (const [box, key] of keys) {
    const { x, y } = graph.node(key);
    Object.assign(box, { x: Math.round(x - box.width / 2), y: Math.round(y - box.height / 2) });
  }
  for (const arrow of arrows) {
    const { points } = graph.edge(keys.get(arrow.from)!, keys.get(arrow.to)!) as { points: Point[] };
    // Three points join neighbouring layers, where no box stands in the way of a straight line.
    if (points.length > 3) arrow.points = points.filter((point, index) => !isOnLine(point, points, index));
  }
  return Math.max(...boxes.map(({ y, height }) => y + height));
}

const isOnLine = ({ x }: Point, points: Point[], index: number) =>
  points[index - 1]?.x === x && points[index + 1]?.x === x;

/** The route of an arrow: its own, or a straight line between the sides of its boxes that face each other. */
export function route({ from, to, points }: Arrow): Point[] {
  const side = (box: Box, other: Box): Point => {
    if (other.y + other.height <= box.y) return { x: box.x + box.width / 2, y: box.y };
    if (other.y >= box.y + box.height) return { x: box.x + box.width / 2, y: box.y + box.height };
    return { x: other.x < box.x ? box.x : box.x + box.width, y: box.y + box.height / 2 };
  };
  return (points ?? [side(from, to), side(to, from)]).map(({ x, y }) => ({ x: Math.round(x), y: Math.round(y) }));
}
