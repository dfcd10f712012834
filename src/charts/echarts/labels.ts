// Places labels beside marks so that none leaves the picture or covers another.

import type { Style } from "../style/brands.ts";
import { LABEL_SIZE, LINE_HEIGHT, labelRuler } from "../style/frame.ts";
import { formatData } from "./formats.ts";
import { type Box, type Shape, textShape } from "./shapes.ts";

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

export const haloOf = ({ background }: Style) => ({ stroke: background, lineWidth: 3 });

export interface Spot {
  x: number;
  y: number;
  radius: number;
  /** Empty for no label. */
  text: string;
}

export const LABEL_DISTANCE = 4;
const MAX_LABELS = 300;
const SIDES = ["right", "left", "top", "bottom"] as const;

export type Side = (typeof SIDES)[number];

/**
 * Gives each spot's label a side where it is free, if there is one: the first by `crowding`. Larger spots choose first.
 * `items` says so to ECharts, for each spot.
 */
export function labelSpots(
  spots: readonly Spot[],
  area: Box,
  style: Style,
  crowding?: (at: number) => Record<Side, number>,
) {
  const ruler = labelRuler(style);
  const items = spots.map((): { text?: string; label?: { show: true; position: Side } } => ({}));
  const shapes: Shape[] = [];
  const order = [...spots.keys()].filter((at) => spots[at].text).sort((a, b) => spots[b].radius - spots[a].radius);
  const taken = spots.map(({ x, y, radius }): Box => {
    const half = radius * 0.85;
    return { x: x - half, y: y - half, width: 2 * half, height: 2 * half };
  });
  for (const at of order.slice(0, MAX_LABELS)) {
    const { x, y, radius, text } = spots[at];
    const [width, reach] = [ruler(text), radius + LABEL_DISTANCE];
    const corners = {
      right: [x + reach, y - LINE_HEIGHT / 2],
      left: [x - reach - width, y - LINE_HEIGHT / 2],
      top: [x - width / 2, y - reach - LINE_HEIGHT],
      bottom: [x - width / 2, y + reach],
    };
    const crowds = crowding?.(at);
    for (const side of crowds ? SIDES.toSorted((a, b) => crowds[a] - crowds[b]) : SIDES) {
      const [left, top] = corners[side];
      const box = { x: left - 2, y: top, width: width + 4, height: LINE_HEIGHT };
      if (!contains(area, box) || taken.some((other) => overlaps(box, other))) continue;
      taken.push(box);
      items[at] = { text, label: { show: true, position: side } };
      shapes.push(
        textShape(text, left + width / 2, top + LINE_HEIGHT / 2, style, { align: "center", ...haloOf(style) }),
      );
      break;
    }
  }
  const label = { ...labelStyle(style, { halo: true }), show: false, distance: LABEL_DISTANCE };
  return { items, label, labels: shapes };
}
