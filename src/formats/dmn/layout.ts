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

/** Beyond this many boxes and arrows, layering takes many seconds and gives a picture that nobody can read. */
const MOST_LAYERED = 500;

/** Sets the position of each box, and the route of the arrows that are not straight. */
export function layOut(boxes: Box[], arrows: Arrow[]): void {
  const joined = new Set(arrows.flatMap(({ from, to }) => [from, to]));
  if (joined.size + arrows.length > MOST_LAYERED) joined.clear();
  const bottom = joined.size > 0 ? layer([...joined], arrows) + GAP : MARGIN;
  const loose = boxes.filter((box) => !joined.has(box));
  const columns = Math.max(4, Math.ceil(Math.sqrt(loose.length / 2)));
  const width = loose.reduce((widest, box) => Math.max(widest, box.width), 0) + GAP;
  const height = loose.reduce((tallest, box) => Math.max(tallest, box.height), 0) + GAP;
  for (const [index, box] of loose.entries()) {
    box.x = MARGIN + (index % columns) * width;
    box.y = bottom + Math.floor(index / columns) * height;
  }
}

/** Gives the lower edge of the picture. */
function layer(boxes: Box[], arrows: Arrow[]): number {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir: "BT", nodesep: GAP, ranksep: 80, marginx: MARGIN, marginy: MARGIN });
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
