// A bubble map: a circle at each place, its area in proportion to a value.
import type { Chart, Context } from "../chart.ts";
import { canBeTotalled } from "../data/names.ts";
import { extentOf, sumOf } from "../data/numbers.ts";
import { isBlank, labelOf } from "../data/table.ts";
import { frameOf, type Legend, sceneChart } from "../echarts/frame.ts";
import { LABEL_DISTANCE, labelStyle, placeLabels, tenths } from "../echarts/labels.ts";
import { extremesOf, rankFindings } from "../findings.ts";
import { counted } from "../issues.ts";
import type { Geo } from "../request.ts";
import { formatNumber, readable } from "../style/formats.ts";
import { labelRuler } from "../style/frame.ts";
import { shorten } from "../style/text.ts";
import { type Coloring, colorCategories, colorNumbers } from "./color-scale.ts";
import { backdrop, type Places, placesTable, readPlaces, spellPlace } from "./places.ts";

const MOST_LABELS = 30;

export function bubbleMap(geo: Geo, context: Context): Chart {
  const { style } = context;
  const places = readPlaces(geo, [["longitudeField", "latitudeField"]], "sizeField", context);
  const { table, rows, points, amounts, names } = places;
  const coloring = geo.colorField === undefined ? undefined : colorsOf(geo, places, context);
  const nameOf = (at: number) =>
    names && !isBlank(names.at(rows[at]))
      ? labelOf(names.at(rows[at]))
      : spellPlace(table, geo.longitudeField!, geo.latitudeField!, rows[at]);
  const extent = extentOf(amounts ?? []);
  const measure = readable(geo.sizeField ?? "");
  const facts = {
    type: "bubble_map" as const,
    rowCount: table.rows.length,
    fields: table.fields,
    summary: `${[
      `Bubble map of ${counted(rows.length, "place")}`,
      amounts ? `sized by ${measure} from ${extent.map(formatNumber).join(" to ")}` : `such as ${nameOf(0)}`,
      coloring && `coloured by ${coloring.legend.title}`,
    ]
      .filter(Boolean)
      .join(", ")}.`,
    table: () => placesTable(places, [geo.longitudeField, geo.latitudeField, geo.sizeField], geo.colorField),
    findings() {
      const [south, north] = extremesOf(rows.map((row) => table.column(geo.latitudeField!).numbers.values[row]));
      if (!amounts) return [`Furthest north: ${nameOf(north)}.`, `Furthest south: ${nameOf(south)}.`];
      const total =
        canBeTotalled(geo.sizeField!) && rows.length > 1 ? [`Total ${measure}: ${formatNumber(sumOf(amounts))}.`] : [];
      return [...rankFindings(measure, amounts, nameOf, formatNumber), ...total];
    },
  };
  // Large bubbles go underneath, so that they hide no small one.
  const order = rows.map((_, at) => at).sort((a, b) => (amounts ? amounts[b] - amounts[a] : 0));
  const ruler = labelRuler(style);

  return sceneChart(facts, context, (size) => {
    const room = Math.sqrt((size.width * size.height) / rows.length);
    const largest = amounts
      ? Math.max(8, Math.min(size.height / 10, size.width / 10, room * 0.6))
      : Math.max(3, Math.min(11, room * 0.25));
    const sizeOf = (value: number) =>
      tenths(amounts ? Math.max(2.5, largest * Math.sqrt(value / (extent[1] || 1))) : largest);
    const legends: Legend[] = coloring ? [coloring.legend] : [];
    if (amounts) legends.push({ kind: "circles", title: measure, extent, sizeOf, color: style.mutedText });
    const { base, area } = frameOf("bubble_map", context, size, legends);
    const { settings, toPixels } = backdrop(places, area, largest / 2, size, context);
    const texts = order.map((at, rank) =>
      names && rank < MOST_LABELS && (amounts || rows.length <= MOST_LABELS) ? shorten(nameOf(at), 140, ruler) : "",
    );
    const spots = order.map((at, rank) => {
      const [x, y] = toPixels(points[at][0]);
      return { x, y, radius: sizeOf(amounts?.[at] ?? 0) / 2, width: ruler(texts[rank]) };
    });
    const sides = placeLabels(spots, area);
    const series = {
      type: "scatter",
      coordinateSystem: "geo",
      progressive: 0,
      data: order.map((at, rank) => ({
        name: nameOf(at),
        value: amounts ? [...points[at][0], amounts[at]] : points[at][0],
        symbolSize: spots[rank].radius * 2,
        itemStyle: coloring && { color: coloring.colors[at] ?? style.land },
        ...(sides[rank] && { text: texts[rank], label: { show: true, position: sides[rank] } }),
      })),
      itemStyle: {
        color: style.categorical[0],
        opacity: style.theme === "hc" ? 0.95 : 0.85,
        borderColor: style.background,
        borderWidth: largest > 8 ? 0.75 : 0,
      },
      label: { ...labelStyle(style, { halo: true }), show: false, distance: LABEL_DISTANCE },
    };
    return { option: { ...base, ...settings, series: [series] } };
  });
}

function colorsOf({ colorField, colorScale }: Geo, { table, rows }: Places, context: Context): Coloring {
  const column = table.column(colorField!, "/geo/colorField");
  const title = readable(column.field);
  const scale = colorScale ?? (column.type === "quantitative" ? "linear" : "ordinal");
  if (scale === "ordinal")
    return colorCategories(
      rows.map((row) => labelOf(column.at(row))),
      title,
      context,
    );
  column.reportSkipped(column.numbers, "number", "/geo/colorField", context.warn);
  return colorNumbers(
    Float64Array.from(rows, (row) => column.numbers.values[row]),
    scale,
    title,
    context,
  );
}
