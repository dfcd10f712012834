// A choropleth: regions filled by their value, and named where the name fits inside.
import { counted } from "../../diagnostics/index.ts";
import type { Chart, Context } from "../chart.ts";
import { extentOf, sumOf, withoutNoise } from "../data/numbers.ts";
import { isBlank, labelOf, Table } from "../data/table.ts";
import { type ChartContent, frameOf, sceneChart } from "../echarts/frame.ts";
import { labelStyle } from "../echarts/labels.ts";
import { type Shape, textShape } from "../echarts/shapes.ts";
import { frequencyFindings, rankFindings, totalFinding } from "../findings.ts";
import { quoteSome, refuse, refuseEmpty } from "../issues.ts";
import type { Geo } from "../request.ts";
import { inkOn } from "../style/colors.ts";
import { brief, formatNumber, readable } from "../style/formats.ts";
import { LINE_HEIGHT, labelRuler } from "../style/frame.ts";
import { safeLabel, widest } from "../style/text.ts";
import { colorCategories, colorNumbers } from "./color-scale.ts";
import { joinRows } from "./join.ts";
import { type Outline, outlineOf, type Point, type Polygon, type Region, ringArea, viewOf } from "./outline.ts";

const MAX_LABELLED_REGIONS = 80;
const NO_DATA = "No data";

export function choropleth(geo: Geo, usual: Outline, context: Context): Chart {
  const { style, warn, limits } = context;
  const field = geo.valueField!;
  if (geo.rows && !geo.join)
    refuse(
      "INVALID_REQUEST",
      "the rows need a join to the regions",
      "/geo/join",
      'add {"dataKey": a field of the rows, "featureProperty": "name"}',
    );
  if (geo.join && !geo.rows)
    refuse("INVALID_REQUEST", "a join needs rows", "/geo/rows", "add the rows, or remove the join");
  const scalars = ({ properties }: Region) =>
    Object.fromEntries(Object.entries(properties).filter(([, value]) => typeof value !== "object" || value === null));
  const table = new Table(
    geo.rows ?? usual.regions.map(scalars),
    geo.rows ? "/geo/rows" : "/geo",
    limits,
    context.request,
  );
  const column = table.column(field, "/geo/valueField");
  const joined = geo.join
    ? joinRows(table, usual.regions, geo, context)
    : new Map(usual.regions.map((region, at) => [region, [at]]));
  const base = new Set(usual.regions);
  const added = [...joined.keys()].filter((region) => !base.has(region));
  const outline = added.length > 0 ? outlineOf([...usual.regions, ...added], usual.project) : usual;
  const { regions } = outline;

  const scale = geo.colorScale ?? (column.isMostlyNumbers || column.isEmpty ? "linear" : "ordinal");
  const title = column.isPercent && !field.includes("%") ? `${readable(field)} (%)` : readable(field);
  if (scale !== "ordinal") column.reportSkipped(column.numbers, "number", "/geo/valueField", warn);
  const { canBeTotalled } = column;
  const readings = new Map<number[] | undefined, { value: number; text?: string }>();
  for (const rows of new Set(joined.values())) {
    const given = rows.filter((row) =>
      scale === "ordinal" ? !isBlank(column.at(row)) : !Number.isNaN(column.numbers.values[row]),
    );
    if (given.length === 0) continue;
    const sum = scale === "ordinal" ? Number.NaN : sumOf(given.map((row) => column.numbers.values[row]));
    const value = canBeTotalled ? sum : withoutNoise(sum / given.length);
    readings.set(rows, { value, text: scale === "ordinal" ? labelOf(column.at(given[0])) : formatNumber(value) });
  }
  const values = Float64Array.from(regions, (region) => readings.get(joined.get(region))?.value ?? Number.NaN);
  const texts = regions.map((region) => readings.get(joined.get(region))?.text);
  const filled = texts.filter((text) => text !== undefined).length;
  if (filled === 0) refuseEmpty("no region has a value", "/geo/valueField", "fill in the empty values");
  const repeated = [...joined].filter(([, rows]) => rows.length > 1).map(([{ name }]) => name);
  if (repeated.length > 0) {
    const outcome =
      scale === "ordinal" ? "the first is drawn" : `their values are ${canBeTotalled ? "summed" : "averaged"}`;
    warn("JOIN_DUPLICATE", `several rows match ${quoteSome(repeated)}; ${outcome}`, "/geo/join/dataKey");
  }
  const { colors, legend } =
    scale === "ordinal" ? colorCategories(texts, title, context) : colorNumbers(values, scale, title, context);
  const range =
    scale === "ordinal"
      ? `in ${counted(new Set(texts.filter(Boolean)).size, "category", "categories")}`
      : `from ${extentOf(values).map(formatNumber).join(" to ")}`;
  const content: ChartContent = {
    rowCount: regions.length,
    fields: geo.rows ? table.fields : [],
    resolved: { geo: { ...geo, colorScale: scale } },
    summary: `Choropleth map of ${title} by region, with values for ${filled} of ${counted(regions.length, "region")}, ${range}.`,
    table: () => ({
      columns: [
        { field: geo.join?.dataKey ?? "region", label: readable(geo.join?.dataKey ?? "region"), isNumeric: false },
        { field, label: title, isNumeric: scale !== "ordinal" },
      ],
      rows: regions.map(({ name }, at) => [name, texts[at] ?? NO_DATA]),
    }),
    findings: () => [
      ...(scale === "ordinal"
        ? frequencyFindings(title, texts)
        : rankFindings(title, values, (at) => regions[at].name)),
      // Regions that share a key show the same rows, which count once.
      ...(canBeTotalled
        ? totalFinding(
            title,
            [...readings.values()].map(({ value }) => value),
          )
        : []),
      ...(filled < regions.length ? [`No data for ${counted(regions.length - filled, "region")}.`] : []),
    ],
  };
  const ruler = labelRuler(style);

  return sceneChart(content, context, (size) => {
    const { frame, area } = frameOf(context, size, [legend]);
    const view = viewOf(outline, outline.bounds, area, size);
    const labels: Shape[] = [];
    const data = regions.flatMap((region, at) => {
      const color = colors[at];
      if (!color) return [];
      const value = scale === "ordinal" ? texts[at]! : values[at];
      const shown = typeof value === "number" ? brief(value) : value;
      const names = geo.map === "us-states" ? [String(region.properties.code)] : [region.name];
      const choices = geo.map === "us-states" ? [names] : [[...names, shown], names];
      const fitsIn = (lines: string[]) =>
        holds(
          region,
          (widest(lines, ruler) / 2 / outline.aspectScale + 1) / view.scale,
          (lines.length * LINE_HEIGHT - 4) / 2 / view.scale,
        );
      const lines = regions.length <= MAX_LABELLED_REGIONS ? choices.find(fitsIn) : undefined;
      if (lines) {
        const [x, y] = view.toPixels(homeOf(region).centre);
        labels.push(textShape(lines.join("\n"), x, y, style, { align: "center", fill: inkOn(color) }));
      }
      return {
        name: safeLabel(region.name),
        value,
        itemStyle: { areaColor: color },
        ...(lines && { text: lines.join("\n"), label: { show: true, color: inkOn(color) } }),
      };
    });
    const series = {
      type: "map",
      name: title,
      ...view.settings,
      data,
      selectedMode: false,
      itemStyle: {
        areaColor: style.land,
        borderColor: style.background,
        borderWidth: regions.length > 500 ? 0.15 : regions.length > MAX_LABELLED_REGIONS ? 0.4 : 1,
      },
      label: { ...labelStyle(style), show: false },
    };
    return { frame, series: [series], registration: outline.registration, labels };
  });
}

const homes = new WeakMap<Region, { polygon: Polygon; centre: Point }>();

/** ECharts centres a label on the centroid of the region's polygon with the most points. */
function homeOf(region: Region) {
  if (!homes.has(region)) {
    const polygon = region.polygons.reduce((best, each) => (each[0].length > best[0].length ? each : best));
    const [ring] = polygon;
    const moment = (axis: number) =>
      ring.reduce((sum, point, at) => {
        const next = ring[(at + 1) % ring.length];
        return sum + (point[axis] + next[axis]) * (point[0] * next[1] - next[0] * point[1]);
      }, 0);
    homes.set(region, { polygon, centre: [moment(0) / (3 * ringArea(ring)), moment(1) / (3 * ringArea(ring))] });
  }
  return homes.get(region)!;
}

function holds(region: Region, halfWidth: number, halfHeight: number): boolean {
  const { polygon, centre } = homeOf(region);
  return [-1, 1].every((down) => {
    const y = centre[1] + down * halfHeight;
    // The label's top and bottom edges must each lie within one stretch of the polygon.
    let before = 0;
    for (const ring of polygon) {
      for (let at = 0; at < ring.length; at++) {
        const from = ring[at];
        const to = ring[(at + 1) % ring.length];
        if (from[1] > y === to[1] > y) continue;
        const x = from[0] + ((to[0] - from[0]) * (y - from[1])) / (to[1] - from[1]) - centre[0];
        if (Math.abs(x) < halfWidth) return false;
        if (x < 0) before++;
      }
    }
    return before % 2 === 1;
  });
}
