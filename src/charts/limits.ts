// Ceilings on what one request may ask for.
import { counted, refuse } from "./issues.ts";

export interface ChartLimits {
  /** Rows of a table or a map. */
  rows: number;
  /** Bars, cells, points or links that are drawn, after aggregation and thinning. */
  marks: number;
  /** Lines or colours in one chart. */
  series: number;
  /** Nodes of a hierarchy, a flow or a network; regions of a map. */
  nodes: number;
  /** Levels of a hierarchy. */
  depth: number;
  /** Coordinates in a map's geometry. */
  coordinates: number;
  /** The width or height of a picture. */
  pixels: number;
  /** The size of a spec or an SVG. */
  bytes: number;
}

export const defaultChartLimits: Readonly<ChartLimits> = {
  rows: 5_000_000,
  marks: 100_000,
  series: 2_000,
  nodes: 10_000,
  depth: 100,
  coordinates: 2_000_000,
  pixels: 8_192,
  bytes: 64 * 2 ** 20,
};

const remedies: Record<keyof ChartLimits, [noun: string, hint: string]> = {
  rows: ["row", "aggregate or filter the rows first"],
  marks: ["mark", "use a field with fewer distinct values, or a timeUnit"],
  series: ["series", "split the chart by a field with fewer distinct values"],
  nodes: ["node", "merge or leave out the smallest nodes"],
  depth: ["level", "cut the hierarchy off at a shallower level"],
  coordinates: ["coordinate", "simplify the geometry"],
  pixels: ["pixel", "ask for a smaller picture; an SVG scales to any size"],
  bytes: ["byte", "draw fewer marks or shorten their labels"],
};

export function checkLimit(limits: ChartLimits, name: keyof ChartLimits, count: number, path: string): void {
  if (count <= limits[name]) return;
  const [noun, hint] = remedies[name];
  const amount = (value: number) => counted(value, noun, noun === "series" ? noun : undefined);
  refuse("LIMIT_EXCEEDED", `${amount(count)} exceed the limit of ${amount(limits[name])}`, path, hint);
}
