// Legends and labels as plain shapes: ECharts graphic elements in a spec, and markup of their own in a picture.
import { escapeMarkup } from "../../diagnostics/markup.ts";
import type { Style } from "../style/brands.ts";
import { LABEL_SIZE, LINE_HEIGHT } from "../style/frame.ts";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export const tenths = (value: number) => Math.round(value * 10) / 10 + 0;

export interface TextStyle {
  text: string;
  fill: string;
  fontFamily: string;
  fontSize: number;
  lineHeight: number;
  verticalAlign: "top" | "middle";
  align?: "left" | "center" | "right";
  fontWeight?: "bold";
  /** A halo. */
  stroke?: string;
  lineWidth?: number;
}

interface Ramp {
  type: "linear";
  x: 0;
  y: 0;
  x2: 1;
  y2: 0;
  colorStops: { offset: number; color: string }[];
}

export type Shape =
  | { type: "text"; x: number; y: number /** Anticlockwise, in radians. */; rotation?: number; style: TextStyle }
  | { type: "rect"; shape: Box; style: { fill: string | Ramp } }
  | { type: "circle"; shape: { cx: number; cy: number; r: number }; style: { fill: "none"; stroke: string } };

/** Text that is centred on `y`, unless `more` says otherwise. */
export function textShape(
  text: string,
  x: number,
  y: number,
  style: Style,
  more?: Partial<TextStyle>,
): Shape & { type: "text" } {
  return {
    type: "text",
    x: tenths(x),
    y: tenths(y),
    style: {
      text,
      fill: style.text,
      fontFamily: style.font,
      fontSize: LABEL_SIZE,
      lineHeight: LINE_HEIGHT,
      verticalAlign: "middle",
      ...more,
    },
  };
}

/** Writes shapes as SVG directly. ECharts would take longer over these few than over all the marks of a small chart. */
export function shapesMarkup(shapes: readonly Shape[]): string {
  return shapes.map((each, at) => (each.type === "text" ? textMarkup(each) : figureMarkup(each, `ramp${at}`))).join("");
}

function figureMarkup(figure: Exclude<Shape, { type: "text" }>, id: string): string {
  if (figure.type === "circle") {
    const { cx, cy, r } = figure.shape;
    return `<circle cx="${cx}" cy="${cy}" r="${r}" fill="none" stroke="${figure.style.stroke}"/>`;
  }
  const { x, y, width, height } = figure.shape;
  const { fill } = figure.style;
  const rect = (paint: string) => `<rect x="${x}" y="${y}" width="${width}" height="${height}" fill="${paint}"/>`;
  if (typeof fill === "string") return rect(fill);
  const stops = fill.colorStops.map(({ offset, color }) => `<stop offset="${offset}" stop-color="${color}"/>`);
  return `<defs><linearGradient id="${id}">${stops.join("")}</linearGradient></defs>${rect(`url(#${id})`)}`;
}

const anchors = { left: "start", center: "middle", right: "end" };

function textMarkup({ x, y, rotation, style }: Shape & { type: "text" }): string {
  const { fontSize, lineHeight, fontWeight, stroke, align = "left" } = style;
  const lines = style.text.split("\n");
  const turn = rotation ? ` rotate(${tenths((-rotation * 180) / Math.PI)})` : "";
  const halo = stroke
    ? ` stroke="${stroke}" stroke-width="${style.lineWidth}" stroke-linejoin="round" paint-order="stroke"`
    : "";
  const font = `font-family="${style.fontFamily}" font-size="${fontSize}px"${fontWeight ? ' font-weight="bold"' : ""}`;
  const attributes = `transform="translate(${x} ${y})${turn}" text-anchor="${anchors[align]}" ${font} fill="${style.fill}"${halo}`;
  const top = style.verticalAlign === "top" ? 0 : (-lines.length * lineHeight) / 2;
  // The baseline lies about 0.35 em below the middle of a line.
  const baseline = (line: number) => tenths(top + (line + 0.5) * lineHeight + 0.35 * fontSize);
  return lines
    .map((line, at) => `<text y="${baseline(at)}" ${attributes}>${escapeMarkup(line, "content")}</text>`)
    .join("");
}
