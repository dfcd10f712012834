// Chooses the points to draw where there are more than a picture can show. The choice does not depend on its size.
import { counted } from "../../diagnostics/index.ts";
import { extentOf } from "../data/numbers.ts";
import type { Warn } from "../issues.ts";
import { formatNumber } from "../style/formats.ts";
import { everyPosition } from "./aggregate.ts";
import { type Plot, totalsAlong } from "./model.ts";

const MAX_PATH_POINTS = 10_000;
const COLUMNS = 1000;
export const MAX_SCATTER_POINTS = 20_000;

interface Thinning {
  points: Int32Array;
  rule: string;
}

interface Axis {
  values: Float64Array;
  binding?: { scale?: string };
}

export function reportThinning({ points, rule }: Thinning, count: number, path: string, warn: Warn): void {
  warn("DOWNSAMPLED", `${formatNumber(points.length)} of ${counted(count, "point")} drawn: ${rule}`, path);
}

export function thinned(plot: Plot, series: () => Int32Array[]): Thinning | undefined {
  const { x, y, size } = plot.channels;
  if (plot.type === "scatter" && plot.count > MAX_SCATTER_POINTS) return thinScatter(x, y, size?.values, series());
  if ((plot.type !== "line" && plot.type !== "area") || plot.count <= MAX_PATH_POINTS) return undefined;
  const paths = series();
  // Beyond twenty series, each gets fewer columns, so that the total number of points stays about the same.
  const columns = Math.max(10, Math.min(COLUMNS, Math.floor((20 * COLUMNS) / paths.length)));
  const [places, values] = [plot.along.values, plot.measure.values];
  const columnOf = slicer(plot.along, columns);
  const kept = new Uint8Array(plot.count);
  if (plot.layout === "plain") for (const points of paths) markExtremes(points, places, values, columnOf, kept);
  else {
    // All layers of a stack must keep the same positions, so these are chosen from the stack's total.
    const totals = totalsAlong(plot, () => true);
    const shared = Float64Array.from(totals.keys()).sort();
    const marks = new Uint8Array(shared.length);
    markExtremes(
      everyPosition(shared.length),
      shared,
      shared.map((place) => totals.get(place)!),
      columnOf,
      marks,
    );
    const chosen = new Set(shared.filter((_, at) => marks[at]));
    for (let at = 0; at < plot.count; at++) kept[at] = Number(chosen.has(places[at]));
  }
  return {
    points: marked(kept),
    rule: `the ends, and the lowest and highest in each of ${counted(columns, "column")}`,
  };
}

/** Splits an axis into `count` equal parts, and returns a function that finds a value's part. */
function slicer({ values, binding }: Axis, count: number): (value: number) => number {
  const [least, most] = extentOf(values);
  if (binding?.scale === "log")
    return (value) => Math.floor((Math.log(value / least) / (Math.log(most / least) || 1)) * count);
  const factor = count / (most - least || 1);
  return (value) => Math.floor((value - least) * factor);
}

function markExtremes(
  points: Int32Array,
  places: Float64Array,
  values: Float64Array,
  columnOf: (place: number) => number,
  kept: Uint8Array,
): void {
  let [first, last] = [-1, -1];
  for (let at = 0; at < points.length; ) {
    const start = points[at];
    const column = columnOf(places[start]);
    let [lowest, highest] = [-1, -1];
    for (; at < points.length && columnOf(places[points[at]]) === column; at++) {
      const point = points[at];
      if (Number.isNaN(values[point])) continue;
      if (lowest < 0 || values[point] < values[lowest]) lowest = point;
      if (highest < 0 || values[point] > values[highest]) highest = point;
      if (first < 0) first = point;
      last = point;
    }
    // A column with no value keeps one of its gaps, so that the line stays broken there.
    if (lowest < 0) kept[start] = 1;
    else kept[lowest] = kept[highest] = 1;
  }
  if (first >= 0) kept[first] = kept[last] = 1;
}

/** Keeps the largest point of each series in each cell of a grid, so that every outlier is still drawn. */
export function thinScatter(x: Axis, y: Axis, sizes: Float64Array | undefined, series: Int32Array[]): Thinning {
  for (let side = 256; ; side = Math.floor(side * 0.7)) {
    const [columnOf, rowOf] = [slicer(x, side), slicer(y, side)];
    const kept = new Uint8Array(x.values.length);
    const takenBy = new Int32Array((side + 1) ** 2).fill(-1);
    const holders = new Int32Array(takenBy.length);
    series.forEach((points, index) => {
      for (const point of points) {
        const cell = columnOf(x.values[point]) * (side + 1) + rowOf(y.values[point]);
        if (takenBy[cell] === index) {
          if (!sizes || sizes[point] <= sizes[holders[cell]]) continue;
          kept[holders[cell]] = 0;
        }
        takenBy[cell] = index;
        holders[cell] = point;
        kept[point] = 1;
      }
    });
    const points = marked(kept);
    if (points.length <= MAX_SCATTER_POINTS || side < 16) {
      return { points, rule: `one of each series in each cell of a ${side} × ${side} grid` };
    }
  }
}

function marked(flags: Uint8Array): Int32Array {
  const positions: number[] = [];
  for (let at = 0; at < flags.length; at++) if (flags[at]) positions.push(at);
  return Int32Array.from(positions);
}
