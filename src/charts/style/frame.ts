// The dimensions that all charts share, and the layout of a title and a legend above the plot.
import { ticks } from "d3-array";
import type { Style } from "./brands.ts";
import { type Ruler, shorten, shortenAll, widest, wrap } from "./text.ts";

export const MARGIN = 16;
export const LABEL_SIZE = 12;
export const LINE_HEIGHT = 14;
export const TITLE_SIZE = 17;
export const TITLE_LINE_HEIGHT = 21;

export const labelRuler =
  (style: Style, bold = false): Ruler =>
  (text) =>
    style.measure(text, LABEL_SIZE, bold);

/** The title's lines, and the height from the top of the picture to what follows them. */
export function layoutTitle(title: string | undefined, width: number, style: Style) {
  const lines = title ? wrap(title, width - 2 * MARGIN, 2, (text) => style.measure(text, TITLE_SIZE, true)) : [];
  return { lines, bottom: lines.length > 0 ? MARGIN + lines.length * TITLE_LINE_HEIGHT + 6 : MARGIN };
}

export const LEGEND = { swatch: 11, labelGap: 5, columnGap: 14, titleGap: 10, rowHeight: 17, below: 6, ramp: 160 };

export interface LegendGrid {
  title: string;
  titleWidth: number;
  /** The labels that there is room for. */
  labels: string[];
  /** A last entry that counts the others. */
  more?: string;
  columnWidths: number[];
  rows: number;
}

export function legendTitle(text: string, width: number, style: Style) {
  const ruler = labelRuler(style, true);
  const title = shorten(text, (width - 2 * MARGIN) * 0.35, ruler);
  return { title, titleWidth: ruler(title) + LEGEND.titleGap };
}

/** Sets a legend's entries in rows to the right of its title, in as many columns as fit. */
export function layoutLegend(
  name: string,
  entries: readonly string[],
  { width, height, swatch = LEGEND.swatch }: { width: number; height: number; swatch?: number },
  style: Style,
): LegendGrid {
  const ruler = labelRuler(style);
  const heading = legendTitle(name, width, style);
  const room = width - 2 * MARGIN - heading.titleWidth + LEGEND.columnGap;
  const around = swatch + LEGEND.labelGap + LEGEND.columnGap + 2;
  const mostRows = Math.max(1, Math.floor((height * 0.22) / LEGEND.rowHeight));
  const mostColumns = Math.max(1, Math.min(entries.length, Math.floor(room / (around + 7))));
  const shown = entries.slice(0, mostRows * mostColumns);
  const labels = shortenAll(shown, room / Math.ceil(Math.min(entries.length, 2 * mostRows) / mostRows) - around, ruler);
  for (let columns = mostColumns; ; columns--) {
    const cells = columns * mostRows;
    const kept = labels.slice(0, entries.length > cells ? Math.max(1, cells - 1) : cells);
    const more = kept.length < entries.length ? `${entries.length - kept.length} more` : undefined;
    const texts = more ? [...kept, more] : kept;
    const columnWidths = Array.from({ length: columns }, (_, column) => {
      const inColumn = texts.filter((_, index) => index % columns === column);
      return around + widest(inColumn, ruler);
    });
    if (columns === 1 || columnWidths.reduce((sum, each) => sum + each) <= room) {
      return { ...heading, labels: kept, more, columnWidths, rows: Math.ceil(texts.length / columns) };
    }
  }
}

/** Up to three round values that span a legend of sizes. */
export function sampleValues([least, most]: readonly number[]): number[] {
  const round = ticks(least, most, 4).filter((value) => value !== 0 || least < 0);
  return [...new Set(round.length > 1 ? [round[0], round[round.length >> 1], round[round.length - 1]] : [least, most])];
}
