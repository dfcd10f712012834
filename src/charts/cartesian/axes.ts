// Fits the labels of an axis to its length: wrapped, turned, shortened or thinned out, but never overlapping.
import { LINE_HEIGHT } from "../style/frame.ts";
import { isCut, type Ruler, safeLabel, shortenAll, widest, wrap } from "../style/text.ts";
import type { Channel, Plot } from "./model.ts";
import { type Domain, everyNth, positionIn, ticksOf } from "./scales.ts";
import { barPadding } from "./spec.ts";

export interface AxisLabels {
  values: (string | number)[];
  lines: string[][];
  angle: 0 | -45 | -90;
  /** How far the labels reach from the axis, and beyond its start and its end. */
  depth: number;
  overhang: [number, number];
}

const GAP = 8;

/** The distance from one category to the next. */
export function stepOf({ labels }: Channel, length: number, plot: Plot): number {
  const { paddingInner, paddingOuter } = barPadding(plot);
  return length / (labels.length + (plot.type === "bar" ? 2 * paddingOuter - paddingInner : 0));
}

const tallest = (lines: string[][]) => lines.reduce((most, each) => Math.max(most, each.length), 1) * LINE_HEIGHT;

/** The labels of a vertical axis, at most `room` wide. */
export function verticalAxisLabels(
  channel: Channel,
  plot: Plot,
  domain: Domain,
  length: number,
  room: number,
  ruler: Ruler,
): AxisLabels {
  let values: (string | number)[];
  let lines: string[][];
  if (channel.kind === "category") {
    const step = stepOf(channel, length, plot);
    const shown = everyNth(channel.labels, Math.ceil(13 / step));
    const most = Math.min(3, Math.floor((step - 2) / LINE_HEIGHT));
    values = shown.map(safeLabel);
    lines = most > 1 ? shown.map((label) => wrap(label, room, most, ruler)) : [];
    if (most <= 1 || areAlike(lines)) lines = shortenAll(shown, room, ruler).map((line) => [line]);
  } else {
    const ticks = spacedTicks(channel, plot, domain, length, Math.min(7, length / 45), () => LINE_HEIGHT);
    values = ticks.values;
    lines = shortenAll(ticks.labels, room, ruler).map((line) => [line]);
  }
  return { values, lines, angle: 0, depth: widest(lines.flat(), ruler), overhang: [0, 0] };
}

function areAlike(lines: string[][]): boolean {
  return lines.some(isCut) && new Set(lines.map(String)).size < lines.length;
}

/** The labels of a horizontal axis, at most `room` deep. */
export function horizontalAxisLabels(
  channel: Channel,
  plot: Plot,
  domain: Domain,
  length: number,
  room: number,
  ruler: Ruler,
): AxisLabels {
  if (channel.kind !== "category") {
    const width = (label: string) => widest(label.split("\n"), ruler);
    const { values, labels, positions } = spacedTicks(channel, plot, domain, length, Math.min(10, length / 75), width);
    const lines = labels.map((label) => label.split("\n"));
    const reach = (from: (position: number) => number) =>
      Math.max(0, ...labels.map((label, at) => width(label) / 2 - from(positions[at])));
    const overhang: [number, number] = [reach((position) => position), reach((position) => length - position)];
    if (channel.binding.sort === "descending") overhang.reverse();
    return { values, lines, angle: 0, depth: tallest(lines), overhang };
  }
  const step = stepOf(channel, length, plot);
  const level = (shown: string[], lines: string[][]): AxisLabels => {
    const reach = (at: number) =>
      Math.max(
        0,
        widest(lines[at], ruler) / 2 -
          step / 2 -
          (at === 0 ? 0 : length - step * (channel.labels.lastIndexOf(shown[at]) + 1)),
      );
    return {
      values: shown.map(safeLabel),
      lines,
      angle: 0,
      depth: tallest(lines),
      overhang: [reach(0), reach(shown.length - 1)],
    };
  };
  if (step >= 12) {
    const most = Math.min(4, Math.floor(room / LINE_HEIGHT));
    const lines = channel.labels.map((label) => wrap(label, step - Math.min(GAP, step / 5), most, ruler));
    // If rotated labels would be truncated too, horizontal ones show more of their text.
    const holdsMore = step >= 60 && widest(channel.labels, ruler) > room * Math.SQRT2 && !areAlike(lines);
    if (!lines.some(isCut) || holdsMore) return level(channel.labels, lines);
  }
  // Labels of a sequence may be skipped, since a reader can infer them. Names are rotated so that all are shown.
  const longest = widest(channel.labels, ruler);
  if ((channel.ranked || ((plot.type === "line" || plot.type === "area") && step < 12)) && longest < length / 3) {
    const shown = everyNth(channel.labels, Math.ceil((longest + 2 * GAP) / step));
    return level(
      shown,
      shown.map((label) => wrap(label, longest + 1, 1, ruler)),
    );
  }
  const shown = everyNth(channel.labels, Math.ceil(13 / step));
  const angle = step >= 19 ? -45 : -90;
  const slant = angle === -45 ? Math.SQRT1_2 : 1;
  const texts = shortenAll(shown, Math.min(room, angle === -45 ? length * 0.3 : room) / slant, ruler);
  const before =
    angle === -45 ? Math.max(...texts.map((text, at) => ruler(text) * slant + 5 - step * (at + 0.5))) : 7 - step / 2;
  const depth = widest(texts, ruler) * slant + (angle === -45 ? 8 : 0);
  return {
    values: shown.map(safeLabel),
    lines: texts.map((text) => [text]),
    angle,
    depth,
    overhang: [Math.max(0, before), 0],
  };
}

/** Round values, as many as leave a gap between their labels. */
function spacedTicks(channel: Channel, plot: Plot, domain: Domain, length: number, wanted: number, extent: Ruler) {
  const position = positionIn(domain, channel);
  for (let count = Math.max(2, Math.round(wanted)); ; count--) {
    const ticks = ticksOf(channel, domain, count, plot);
    const all = ticks.values.map((value, at) => ({ value, label: ticks.labels[at], at: position(value) * length }));
    const kept: typeof all = [];
    for (const tick of all) {
      const previous = kept.at(-1);
      const isClear =
        !previous ||
        (tick.at - previous.at >= (extent(tick.label) + extent(previous.label)) / 2 + GAP &&
          tick.label !== previous.label);
      if (isClear) kept.push(tick);
    }
    if (kept.length === all.length || count === 2) {
      return {
        values: kept.map(({ value }) => value),
        labels: kept.map(({ label }) => label),
        positions: kept.map(({ at }) => at),
      };
    }
  }
}
