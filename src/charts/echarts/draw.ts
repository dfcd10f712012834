// Draws an option's marks with ECharts, on the server and without a canvas, and its text as plain shapes.
import type * as ECharts from "echarts";
import { LRUCache } from "lru-cache";
import type { Picture, Size } from "../chart.ts";
import { loadLibrary } from "../libraries.ts";
import type { Spec } from "../output.ts";
import { contentOf } from "../svg.ts";
import { type Box, type Shape, shapesMarkup } from "./shapes.ts";

/** Gives the labels once ECharts has laid the data items out. `boxes` holds each item's place, by its data index. */
export type Labeller = (boxes: ReadonlyMap<number, Box>) => Shape[];

export interface Scene {
  /** The title and the legends. */
  frame: { option: Spec; shapes: Shape[] };
  series: Spec[];
  /** The land under the series. */
  geo?: Spec;
  registration?: Registration;
  /** These are drawn in place of the series' own labels. */
  labels: Shape[] | Labeller;
}

export interface Registration {
  name: string;
  geoJson: object;
}

let library: typeof ECharts | undefined;

const MAP = "map";

// The land under bubbles and routes takes most of the time, and is the same from one chart to the next.
const backdrops = new LRUCache<string, string>({
  max: 8,
  maxEntrySize: 2 ** 20,
  sizeCalculation: (markup) => markup.length + 1,
});

export function drawScene({ frame, series, geo, registration, labels }: Scene, size: Size): Picture {
  library ??= loadLibrary<typeof ECharts>("echarts");
  const register = (geoJson: object) => library!.registerMap(MAP, geoJson as Parameters<typeof ECharts.registerMap>[1]);
  const boxes = new Map<number, Box>();
  const bare = series.map((each) => ({ ...withoutLabels(each), ...(!Array.isArray(labels) && reportingTo(boxes)) }));
  let markup = `<rect width="${size.width}" height="${size.height}" fill="${frame.option.backgroundColor}"/>`;
  try {
    if (geo) {
      const key = JSON.stringify([geo, size]);
      let land = backdrops.get(key);
      if (land === undefined) {
        register(registration!.geoJson);
        land = paint({ geo: { ...geo, map: MAP } }, size);
        backdrops.set(key, land);
      }
      markup += land;
    }
    // The view is fixed by its corner coordinates, so the marks can be placed on an empty map.
    if (registration) register(geo ? NO_LAND : registration.geoJson);
    const option = geo
      ? { geo: { ...geo, map: MAP, show: false }, series: bare }
      : { series: registration ? [{ ...bare[0], map: MAP }] : bare };
    markup += paint(option, size);
    const shapes = [...(Array.isArray(labels) ? labels : labels(boxes)), ...frame.shapes];
    return { markup: markup + shapesMarkup(shapes), ...size };
  } finally {
    // ECharts cannot unregister a map, so an empty one replaces it to free the memory.
    if (registration) register(NO_LAND);
  }
}

const NO_LAND = { type: "FeatureCollection", features: [] };

function withoutLabels({ data, ...series }: Spec): Spec {
  const bare = (items: unknown): Spec[] | undefined =>
    (items as Spec[] | undefined)?.map(({ label, text, children, ...item }) =>
      children ? { ...item, children: bare(children) } : item,
    );
  return { ...series, data: bare(data), label: { show: false } };
}

/** ECharts tells where an item lies only when it lays out the item's label, so each item gets an empty one. */
function reportingTo(boxes: Map<number, Box>): Spec {
  return {
    label: { show: true, formatter: () => "" },
    labelLayout({ dataType, dataIndex, rect }: ECharts.LabelLayoutOptionCallbackParams) {
      if (dataType !== "edge") boxes.set(dataIndex!, rect);
    },
  };
}

// ECharts numbers the classes of its hover styles across the process, so equal charts would differ in their bytes.
// No text of the request is in this markup.
const HOVER_STYLES = / class="[^"]*"|<style.*<\/style>/gs;

function paint(option: Spec, size: Size): string {
  const chart = library!.init(null, null, { renderer: "svg", ssr: true, ...size });
  try {
    chart.setOption({ ...option, animation: false });
    return contentOf(chart.renderToSVGString()).replace(HOVER_STYLES, "");
  } finally {
    chart.dispose();
  }
}
