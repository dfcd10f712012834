// Draws an option with ECharts, on the server and without a canvas.

import type * as ECharts from "echarts";
import type { Picture, Size } from "../chart.ts";
import { loadLibrary } from "../libraries.ts";
import type { Spec } from "../output.ts";
import type { Style } from "../style/brands.ts";
import { restoreEChartsFormats } from "./formats.ts";
import type { Box } from "./labels.ts";
import { type Shape, shapesMarkup, textShape } from "./shapes.ts";

/** Gives the labels as shapes, once ECharts has placed the data items. They stand in for the series' own labels. */
export type Labeller = (boxOf: (index: number) => Box | undefined) => Shape[];

export interface Scene {
  option: Spec;
  labeller?: Labeller;
}

export interface Registration {
  name: string;
  geoJson: object;
}

// What ECharts keeps to itself, and this file needs. The version is pinned, and the tests of labels cover both.
interface Internals {
  getModel(): {
    getSeriesByIndex(index: number): {
      getData(): { getItemLayout(index: number): Record<string, number> | undefined };
    };
  };
  getZr(): { painter: { renderToString(options: object): string } };
}

let measure: Style["measure"];
let library: typeof ECharts | undefined;

function load(): typeof ECharts {
  if (!library) {
    library = loadLibrary<typeof ECharts>("echarts");
    library.setPlatformAPI({
      measureText: (text, font = "") => ({
        width: measure(text ?? "", Number(/([\d.]+)px/.exec(font)?.[1] ?? 12), /\bbold\b/.test(font)),
      }),
    });
  }
  return library;
}

// ECharts never forgets a registered map, so a few names are used in turn.
const MAP_SLOTS = 4;
const slots: string[] = [];
let nextSlot = 0;

function slotFor({ name, geoJson }: Registration): string {
  if (!slots.includes(name)) {
    load().registerMap(`slot${nextSlot}`, geoJson as Parameters<typeof ECharts.registerMap>[1]);
    slots[nextSlot] = name;
    nextSlot = (nextSlot + 1) % MAP_SLOTS;
  }
  return `slot${slots.indexOf(name)}`;
}

export function drawScene({ option, labeller }: Scene, size: Size, style: Style): Picture {
  measure = style.measure;
  const { tooltip, backgroundColor, title, graphic = [], ...drawn } = option;
  const ready: Spec = labeller
    ? { ...drawn, series: (drawn.series as Spec[]).map(withoutLabels) }
    : restoreEChartsFormats(drawn);
  const registration = option.__registration as Registration | undefined;
  const [series] = ready.series as Spec[];
  const geo = ready.geo as Spec | undefined;
  let markup = `<rect width="${size.width}" height="${size.height}" fill="${backgroundColor}"/>`;
  if (geo) {
    const key = JSON.stringify([geo, size]);
    geo.map = slotFor(registration!);
    markup += backdropFor(key, () => paint({ geo }, size));
    geo.show = false;
  } else if (registration) series.map = slotFor(registration);
  const { text, left, top, textStyle } = (title ?? {}) as {
    text?: string;
    left: number;
    top: number;
    textStyle: object;
  };
  const heading = text ? [textShape(text, left, top, style, { ...textStyle, verticalAlign: "top" })] : [];
  return {
    markup: markup + paint(ready, size, labeller) + shapesMarkup([...heading, ...(graphic as Shape[])]),
    ...size,
  };
}

function withoutLabels({ data, ...series }: Spec): Spec {
  const bare = (items: unknown): Spec[] | undefined =>
    (items as Spec[] | undefined)?.map(({ label, text, children, ...item }) =>
      children ? { ...item, children: bare(children) } : item,
    );
  return { ...series, data: bare(data), label: { show: false } };
}

// The land under bubbles and routes takes most of the time, and is the same from one chart to the next.
const backdrops = new Map<string, string>();

function backdropFor(key: string, draw: () => string): string {
  if (!backdrops.has(key)) backdrops.set(key, draw());
  if (backdrops.size > 2 * MAP_SLOTS) backdrops.delete(backdrops.keys().next().value!);
  return backdrops.get(key)!;
}

function paint(option: Spec, size: Size, labeller?: Labeller): string {
  const chart = load().init(null, null, { renderer: "svg", ssr: true, ...size });
  const internals = chart as unknown as Internals;
  try {
    chart.setOption({ ...option, animation: false });
    const boxOf = (index: number) => {
      const layout = internals.getModel().getSeriesByIndex(0).getData().getItemLayout(index);
      return (
        layout && { x: layout.x, y: layout.y, width: layout.width ?? layout.dx, height: layout.height ?? layout.dy }
      );
    };
    // Hover styles would add class names that are numbered across the process.
    const svg = internals.getZr().painter.renderToString({ cssAnimation: false, cssEmphasis: false });
    return svg.slice(svg.indexOf(">") + 1, svg.lastIndexOf("</svg>")) + shapesMarkup(labeller?.(boxOf) ?? []);
  } finally {
    chart.dispose();
  }
}
