// A flow map: an arrow for each route, its width in proportion to a value.
import { geoDistance } from "d3-geo";
import type { Chart, Context } from "../chart.ts";
import { extentOf } from "../data/numbers.ts";
import { type Column, isBlank, labelOf } from "../data/table.ts";
import { frameOf, type Legend, sceneChart } from "../echarts/frame.ts";
import { LABEL_DISTANCE, labelStyle, placeLabels, type Side, tenths } from "../echarts/labels.ts";
import { rankFindings } from "../findings.ts";
import { counted } from "../issues.ts";
import type { Geo } from "../request.ts";
import { formatNumber, readable } from "../style/formats.ts";
import { labelRuler } from "../style/frame.ts";
import { shorten } from "../style/text.ts";
import type { Point } from "./outline.ts";
import { backdrop, placesTable, readPlaces, spellPlace } from "./places.ts";

const MOST_LABELS = 30;
const DOT = 6;
// ECharts centres a symbol on the end of its line. The leading moves pad the outline, so that the tip is at the centre.
const ARROWHEAD = "path://M0 -10L0 -10M0 -2.5L4.5 10L-4.5 10Z";
const EARTH_RADIUS = 6371;
const endWords = [/(^|[^a-z])(from|origin|source|start)/i, /(^|[^a-z])(to([^a-z]|$)|dest|target|end)|^to[A-Z]/];

export function flowMap(geo: Geo, context: Context): Chart {
  const { style } = context;
  const ends = [
    ["originLongitudeField", "originLatitudeField"],
    ["destinationLongitudeField", "destinationLatitudeField"],
  ] as const;
  const places = readPlaces(
    geo,
    ends.map((pair) => [...pair]),
    "strengthField",
    context,
  );
  const { table, rows, points, amounts } = places;
  const curvature = geo.curvature ?? 0.3;
  // Fields such as "from" and "destination" name the ends.
  const nameColumns = endWords.map((words): Column | undefined =>
    table.fields
      .map((field) => table.column(field))
      .find(({ field, type }) => words.test(field.replace(/^./, (first) => first.toLowerCase())) && type === "nominal"),
  );
  const givenName = (at: number, end: number) =>
    nameColumns[end] && !isBlank(nameColumns[end].at(rows[at])) ? labelOf(nameColumns[end].at(rows[at])) : undefined;
  const routeOf = (at: number) =>
    ends
      .map(
        ([longitude, latitude], end) =>
          givenName(at, end) ?? spellPlace(table, geo[longitude]!, geo[latitude]!, rows[at]),
      )
      .join(" to ");
  const stops = new Map<string, { point: Point; name?: string; away: Point }>();
  points.forEach((pair, at) => {
    pair.forEach((point, end) => {
      const stop = stops.get(String(point)) ?? { point, away: [0, 0] };
      const [dx, dy] = [point[0] - pair[1 - end][0], point[1] - pair[1 - end][1]];
      const length = Math.hypot(dx, dy) || 1;
      stops.set(String(point), {
        point,
        name: stop.name ?? givenName(at, end),
        away: [stop.away[0] + dx / length, stop.away[1] + dy / length],
      });
    });
  });
  const extent = extentOf(amounts ?? []);
  const measure = readable(geo.strengthField ?? "");
  const facts = {
    type: "flow_map" as const,
    rowCount: table.rows.length,
    fields: table.fields,
    resolved: { geo: { ...geo, curvature } },
    summary: `Flow map of ${counted(rows.length, "route")} between ${counted(stops.size, "place")}, ${amounts ? `with ${measure} from ${extent.map(formatNumber).join(" to ")}` : `such as ${routeOf(0)}`}.`,
    table: () => placesTable(places, [...ends.flat().map((key) => geo[key]), geo.strengthField]),
    findings() {
      const column = (key: (typeof ends)[number][number]) => table.column(geo[key]!).numbers.values;
      const [from, to] = ends.map(([longitude, latitude]) =>
        rows.map((row): Point => [column(longitude)[row], column(latitude)[row]]),
      );
      const distances = from.map((origin, at) => Math.round(geoDistance(origin, to[at]) * EARTH_RADIUS));
      const reach = rankFindings("distance", distances, routeOf, (value) => `${formatNumber(value)} km`);
      return amounts ? [...rankFindings(measure, amounts, routeOf, formatNumber), reach[0]] : reach;
    },
  };
  const ruler = labelRuler(style);
  const [color] = style.categorical;

  return sceneChart(facts, context, (size) => {
    const widest = rows.length > 200 ? 3 : rows.length > 30 ? 5 : 8;
    const sizeOf = (value: number) =>
      amounts ? tenths(Math.max(0.6, (widest * value) / (extent[1] || 1))) : widest / 4;
    const legends: Legend[] = amounts ? [{ kind: "strokes", title: measure, extent, sizeOf, color }] : [];
    const { base, area } = frameOf("flow_map", context, size, legends);
    // ECharts bends a route to the left of its direction, and the crest must be in view too.
    const { aspectScale } = places.outline;
    const crests = points.map(([[x1, y1], [x2, y2]]): Point[] => [
      [(x1 + x2 - ((y2 - y1) * curvature) / aspectScale) / 2, (y1 + y2 + (x2 - x1) * curvature * aspectScale) / 2],
    ]);
    const { settings, toPixels } = backdrop({ ...places, points: [...points, ...crests] }, area, 10, size, context);
    const all = [...stops.values()];
    const texts = all.map(({ name }) => (name && all.length <= MOST_LABELS ? shorten(name, 140, ruler) : ""));
    const spots = all.map(({ point }, at) => {
      const [x, y] = toPixels(point);
      return { x, y, radius: DOT / 2 + 3, width: ruler(texts[at]) };
    });
    const sides = placeLabels(spots, area, (at) => {
      const [dx, dy] = all[at].away;
      const freedom = { right: dx, left: -dx, top: dy, bottom: -dy };
      return (Object.keys(freedom) as Side[]).sort((a, b) => freedom[b] - freedom[a]);
    });
    const routes = {
      type: "lines",
      coordinateSystem: "geo",
      progressive: 0,
      clip: false,
      z: 3,
      symbol: ["none", ARROWHEAD],
      data: points.map((coords, at) => {
        const width = sizeOf(amounts?.[at] ?? 0);
        return {
          name: routeOf(at),
          coords,
          value: amounts?.[at],
          lineStyle: { width },
          symbolSize: [1, 2].map((side) => tenths(side * (widest / 2 + 2 + width * 1.2))),
        };
      }),
      lineStyle: { color, opacity: rows.length > 30 ? 0.6 : 0.9, curveness: curvature },
    };
    const dots = {
      type: "scatter",
      coordinateSystem: "geo",
      progressive: 0,

      symbolSize: all.length > 100 ? DOT / 2 : DOT,
      data: all.map(({ point, name }, at) => ({
        name,
        value: point,
        ...(sides[at] && { text: texts[at], label: { show: true, position: sides[at] } }),
      })),
      itemStyle: { color: style.text, opacity: 1, borderColor: style.background, borderWidth: 1 },
      label: { ...labelStyle(style, { halo: true }), show: false, distance: LABEL_DISTANCE + 3 },
    };
    return { option: { ...base, ...settings, series: [routes, dots] } };
  });
}
