// What maps of points share: reading coordinates and amounts from rows, and the backdrop that they are drawn on.
import { counted } from "../../diagnostics/index.ts";
import { everyPosition, partition } from "../cartesian/aggregate.ts";
import { MAX_SCATTER_POINTS, reportThinning, thinScatter } from "../cartesian/thin.ts";
import { type Context, checkSizeSpread, type Size } from "../chart.ts";
import { extentOf } from "../data/numbers.ts";
import { type Column, isBlank, labelOf, Table } from "../data/table.ts";
import { numberText, withOtherFields } from "../data/text-columns.ts";
import type { Box } from "../echarts/shapes.ts";
import { quote, refuse, refuseEmpty } from "../issues.ts";
import { checkLimit } from "../limits.ts";
import type { Geo } from "../request.ts";
import { mix } from "../style/colors.ts";
import { readable } from "../style/formats.ts";
import { atlasOutline, worldAround } from "./atlas.ts";
import { suppliedOutline } from "./geometry.ts";
import { boundsOf, type Outline, type Point, viewOf } from "./outline.ts";

type FieldKey = Extract<keyof Geo, `${string}Field`>;

export interface Places {
  table: Table;
  outline: Outline;
  /** The rows that can be drawn. */
  rows: number[];
  /** For each of those rows, its one or two places: in degrees, and on the outline's plane. */
  degrees: Point[][];
  points: Point[][];
  amounts?: number[];
  isThinned: boolean;
  /** The fields that could name a place. */
  texts: Column[];
  /** One of a drawn row's places by its name, or else by its coordinates. */
  nameOf(at: number, end: number, names?: Column): string;
}

/** Reads pairs of longitude and latitude fields, and the field that sizes the marks. */
export function readPlaces(geo: Geo, pairs: [FieldKey, FieldKey][], amountKey: FieldKey, context: Context): Places {
  const { warn, limits } = context;
  const table = new Table(geo.rows!, "/geo/rows", limits, context.request);
  const read = (key: FieldKey, least: number, most: number, hint: string) => {
    const column = table.column(geo[key]!, `/geo/${key}`);
    const { values } = column.numbers;
    const isCoordinate = least < 0;
    const bad = values.findIndex(
      (value, row) =>
        value < least || value > most || (isCoordinate && Number.isNaN(value) && !isBlank(column.at(row))),
    );
    if (bad >= 0)
      refuse("INVALID_DATA", `${quote(column.field)} cannot be ${quote(column.at(bad))}`, column.pathAt(bad), hint);
    column.reportSkipped(column.numbers, "number", `/geo/${key}`, warn);
    return values;
  };
  const columns = pairs.map(([longitude, latitude]) => [
    read(longitude, -180, 180, "give a longitude in degrees, from -180 to 180"),
    read(latitude, -90, 90, "give a latitude in degrees, from -90 to 90; are longitude and latitude swapped?"),
  ]);
  const amounts = geo[amountKey] === undefined ? undefined : read(amountKey, 0, 1e300, "sizes cannot be negative");
  const needed = [...columns.flat(), ...(amounts ? [amounts] : [])];
  let usable: Int32Array = everyPosition(table.rows.length).filter((row) =>
    needed.every((values) => !Number.isNaN(values[row])),
  );
  const count = usable.length;
  if (pairs.length > 1) checkLimit(limits, "routes", count, table.path);
  else if (count > MAX_SCATTER_POINTS) {
    const [x, y] = columns[0].map((values) => ({ values }));
    const color = geo.colorField === undefined ? undefined : table.column(geo.colorField, "/geo/colorField");
    const groups = color?.type === "quantitative" ? undefined : color?.categoriesFor("/geo/colorField");
    const series = partition(groups ? [{ kind: "category", values: groups.codes, labels: groups.labels }] : [], usable);
    const thinning = thinScatter(x, y, amounts, series);
    usable = thinning.points;
    checkLimit({ ...limits, marks: Math.min(limits.marks, MAX_SCATTER_POINTS) }, "marks", usable.length, table.path);
    reportThinning(thinning, count, table.path, warn);
  }
  const complete = Array.from(usable);
  const places = complete.map((row) =>
    columns.map(([longitudes, latitudes]): Point => [longitudes[row], latitudes[row]]),
  );
  const outline =
    geo.geojson || geo.topojson
      ? suppliedOutline(geo, context)
      : geo.map === "us-states" || places.length === 0
        ? atlasOutline(geo.map ?? "world")
        : worldAround(places.flat());
  const projected = places.map((ends) => ends.map((place) => outline.project(...place)));
  const isOnMap = (_: unknown, at: number) => !projected[at].includes(undefined);
  const rows = complete.filter(isOnMap);
  if (rows.length === 0) refuseEmpty("no row has a place on this map", table.path, "check the coordinates");
  if (rows.length < complete.length)
    warn("ROWS_SKIPPED", `${counted(complete.length - rows.length, "row")} outside the map left out`, table.path);
  const kept = amounts && rows.map((row) => amounts[row]);
  if (kept && kept.length > 1) checkSizeSpread(context, geo[amountKey]!, extentOf(kept), `/geo/${amountKey}`);
  const texts = table.columns.filter(({ type, isEmpty }) => type === "nominal" && !isEmpty);
  const nameOf = (at: number, end: number, names?: Column) => {
    if (names && !isBlank(names.at(rows[at]))) return labelOf(names.at(rows[at]));
    const [longitude, latitude] = columns[end].map((values) => values[rows[at]]);
    const degrees = (value: number) => `${Number(Math.abs(value).toFixed(2))}°`;
    return `${degrees(latitude)}${latitude < 0 ? "S" : "N"} ${degrees(longitude)}${longitude < 0 ? "W" : "E"}`;
  };
  const points = projected.filter(isOnMap) as Point[][];
  return {
    table,
    outline,
    rows,
    degrees: places.filter(isOnMap),
    points,
    amounts: kept,
    texts,
    nameOf,
    isThinned: usable.length < count,
  };
}

/** Draws the outline in a muted colour, scaled so that it and all the points fit the area, with a margin for marks. */
export function backdrop({ outline, points }: Places, area: Box, inset: number, size: Size, { style }: Context) {
  const [west, south, east, north] = outline.bounds;
  const bounds = boundsOf([
    [
      [west, south],
      [east, north],
    ],
    points.flat(),
  ]);
  let view = viewOf(outline, bounds, area, size);
  const isInside = ([x, y]: Point) =>
    x >= area.x + inset && x <= area.x + area.width - inset && y >= area.y + inset && y <= area.y + area.height - inset;
  if (!points.every((ends) => ends.every((point) => isInside(view.toPixels(point))))) {
    const shrink = Math.min(inset, area.width / 4, area.height / 4);
    view = viewOf(
      outline,
      bounds,
      { x: area.x + shrink, y: area.y + shrink, width: area.width - 2 * shrink, height: area.height - 2 * shrink },
      size,
    );
  }
  const itemStyle = {
    areaColor: style.land,
    borderColor: mix(style.land, style.text, style.theme === "hc" ? 0.55 : 0.16),
    borderWidth: 0.5,
  };
  return {
    toPixels: view.toPixels,
    land: { geo: { ...view.settings, silent: true, itemStyle }, registration: outline.registration },
  };
}

/** The drawn rows, with the fields that the map shows first. */
export function placesTable({ table, rows }: Places, numeric: (string | undefined)[], category?: string) {
  const columns = [...new Set([...numeric, category])].flatMap((field) =>
    field === undefined ? [] : table.column(field),
  );
  const text = (column: Column, row: number) =>
    numeric.includes(column.field) ? numberText(column.numbers.values[row]) : labelOf(column.at(row));
  const shown = {
    columns: columns.map(({ field }) => ({ field, label: readable(field), isNumeric: numeric.includes(field) })),
    rows: rows.map((row) => columns.map((column) => text(column, row))),
  };
  return withOtherFields(
    shown,
    rows.map((row) => table.rows[row]),
  );
}
