// Draws an option with ECharts, on the server and without a canvas.
import { createRequire } from "node:module";
import type * as ECharts from "echarts";
import type { Picture, Size } from "../chart.ts";
import type { Spec } from "../output.ts";
import type { Style } from "../style/brands.ts";
import { restoreEChartsFormats } from "./formats.ts";
import type { Box } from "./labels.ts";

/** Gives each data item's label, once ECharts has placed the items. */
export type Labeller = (boxOf: (index: number) => Box | undefined) => (index: number) => string;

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

// The single-file build loads several times as fast as the modules, and is apart from any copy that the host uses.
function load(): typeof ECharts {
  if (!library) {
    library = createRequire(import.meta.url)("echarts/dist/echarts.min") as typeof ECharts;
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
  const ready = restoreEChartsFormats(option);
  const [series] = ready.series as Spec[];
  if (option.__registration)
    ((ready.geo as Spec | undefined) ?? series).map = slotFor(option.__registration as Registration);
  const chart = load().init(null, null, { renderer: "svg", ssr: true, ...size });
  const internals = chart as unknown as Internals;
  try {
    if (labeller) {
      const boxOf = (index: number) => {
        const layout = internals.getModel().getSeriesByIndex(0).getData().getItemLayout(index);
        return (
          layout && { x: layout.x, y: layout.y, width: layout.width ?? layout.dx, height: layout.height ?? layout.dy }
        );
      };
      let labelOf: ReturnType<Labeller> | undefined;
      (series.label as Spec).formatter = ({ dataIndex }: { dataIndex: number }) => {
        labelOf ??= labeller(boxOf);
        return labelOf(dataIndex);
      };
    }
    chart.setOption({ ...ready, animation: false, tooltip: undefined });
    // Hover styles would add class names that are numbered across the process.
    return { svg: internals.getZr().painter.renderToString({ cssAnimation: false, cssEmphasis: false }), ...size };
  } finally {
    chart.dispose();
  }
}
