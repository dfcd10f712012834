// Places labels beside marks so that none leaves the picture or covers another.

import type { Style } from "../style/brands.ts";
import { LABEL_SIZE, LINE_HEIGHT } from "../style/frame.ts";
import { formatData } from "./formats.ts";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export function overlaps(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

function contains(outer: Box, inner: Box): boolean {
  return (
    inner.x >= outer.x &&
    inner.y >= outer.y &&
    inner.x + inner.width <= outer.x + outer.width &&
    inner.y + inner.height <= outer.y + outer.height
  );
}

/** A series' labels, which show each item's `text`. ECharts would read braces in a template string as variables. */
export function labelStyle(style: Style, { halo = false } = {}) {
  return {
    show: true,
    color: style.text,
    fontFamily: style.font,
    fontSize: LABEL_SIZE,
    lineHeight: LINE_HEIGHT,
    opacity: 1,
    textBorderColor: halo ? style.background : undefined,
    textBorderWidth: halo ? 3 : 0,
    ...formatData("text"),
  };
}

export interface Spot {
  x: number;
  y: number;
  radius: number;
  /** The width of its label; 0 for none. */
  width: number;
}

export const LABEL_DISTANCE = 4;
const MOST_LABELS = 300;

export type Side = "right" | "left" | "top" | "bottom";

/** For each spot a side where its label is free, if there is one. Larger spots choose first. */
export function placeLabels(
  spots: readonly Spot[],
  area: Box,
  preferred: (index: number) => Side[] = () => ["right", "left", "top", "bottom"],
): (Side | undefined)[] {
  const sides = new Array<Side | undefined>(spots.length).fill(undefined);
  const order = spots
    .map((_, at) => at)
    .filter((at) => spots[at].width > 0)
    .sort((a, b) => spots[b].radius - spots[a].radius)
    .slice(0, MOST_LABELS);
  const marks =
    order.length > 0
      ? spots.map(({ x, y, radius }) => ({
          x: x - radius * 0.85,
          y: y - radius * 0.85,
          width: radius * 1.7,
          height: radius * 1.7,
        }))
      : [];
  const taken: Box[] = [];
  for (const at of order) {
    const { x, y, radius, width } = spots[at];
    const reach = radius + LABEL_DISTANCE;
    const corners = {
      right: [x + reach, y - LINE_HEIGHT / 2],
      left: [x - reach - width, y - LINE_HEIGHT / 2],
      top: [x - width / 2, y - reach - LINE_HEIGHT],
      bottom: [x - width / 2, y + reach],
    };
    for (const side of preferred(at)) {
      const box = { x: corners[side][0] - 2, y: corners[side][1], width: width + 4, height: LINE_HEIGHT };
      if (
        !contains(area, box) ||
        taken.some((other) => overlaps(box, other)) ||
        marks.some((mark) => overlaps(box, mark))
      )
        continue;
      taken.push(box);
      sides[at] = side;
      break;
    }
  }
  return sides;
}

export const tenths = (value: number) => Math.round(value * 10) / 10 + 0;
