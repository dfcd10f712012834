// Reads and checks the geometry that a request supplies.

import { geoArea, geoEquirectangular } from "d3-geo";
import { feature } from "topojson-client";
import { counted } from "../../diagnostics/index.ts";
import type { Context } from "../chart.ts";
import { isBlank } from "../data/table.ts";
import { quote, quoteSome, Refusal, refuse, refuseEmpty } from "../issues.ts";
import { checkLimit } from "../limits.ts";
import { type Geo, isRecord, type Row } from "../request.ts";
import {
  boundsOf,
  type Outline,
  outlineOf,
  type Point,
  type Polygon,
  projectPolygons,
  type Region,
} from "./outline.ts";

export function suppliedOutline(geo: Geo, context: Context): Outline {
  const path = geo.geojson ? "/geo/geojson" : "/geo/topojson";
  const collection = geo.geojson ?? fromTopology(geo.topojson!, geo.topoObjectName, context);
  const { features } = collection;
  if (collection.type !== "FeatureCollection" || !Array.isArray(features)) {
    refuse(
      "INVALID_DATA",
      `the geometry is of type ${quote(collection.type)}, or has no features`,
      path,
      'give {"type": "FeatureCollection", "features": […]}',
    );
  }
  checkLimit(context.limits, "nodes", features.length, path);
  const names = new Set<string>();
  let [coordinates, ringCount] = [0, 0];
  const count = (ring: unknown[]) => {
    checkLimit(context.limits, "marks", ++ringCount, path);
    coordinates += ring.length;
    checkLimit(context.limits, "coordinates", coordinates, path);
    return ring;
  };
  const all = features.map((each: unknown, at): Region => {
    const place = geo.geojson ? `${path}/features/${at}` : path;
    if (!isRecord(each)) refuse("INVALID_DATA", `a feature cannot be ${quote(each)}`, place, "give a GeoJSON Feature");
    const properties: Row = {
      ...(each.id !== undefined && { id: each.id }),
      ...(isRecord(each.properties) && each.properties),
    };
    const polygons = polygonsOf(each.geometry, geo.geojson ? `${place}/geometry` : path, count);
    const given = ["name", "NAME", "Name", geo.join?.featureProperty ?? "id", "id"].map((key) => properties[key]);
    const first = String(
      given.find((value) => !isBlank(value) && typeof value !== "object" && typeof value !== "function") ??
        `Region ${at + 1}`,
    );
    checkLimit(context.limits, "characters", first.length, place);
    let name = first;
    while (names.has(name)) name = `${name} (${at + 1})`;
    names.add(name);
    return { name, properties, polygons: polygons.flatMap(cutAtAntimeridian) };
  });
  const regions = all.filter(({ polygons }) => polygons.length > 0);
  if (regions.length === 0) refuseEmpty("no feature has an area", path, "give Polygon or MultiPolygon features");
  if (regions.length < all.length) {
    const { name } = all.find(({ polygons }) => polygons.length === 0)!;
    context.warn(
      "ROWS_SKIPPED",
      `${counted(all.length - regions.length, "feature")} without an area left out, such as ${quote(name)}`,
      path,
    );
  }
  return onPlane(regions, path);
}

/** Degrees are used as plane coordinates, with longitudes scaled for the latitude at the middle of the map. */
function onPlane(regions: Region[], path: string): Outline {
  const outers = regions.flatMap(({ polygons }) => polygons.map(([outer]) => outer));
  const [west, south, east, north] = boundsOf(outers);
  if (west === east || south === north) refuseEmpty("the geometry has no area", path, "check its coordinates");
  const aspectScale = Math.round(Math.cos((((south + north) / 2) * Math.PI) / 180) * 1000) / 1000;
  // A country that straddles the antimeridian would otherwise stretch round the globe.
  const wraps = east - west > 300 && outers.every((ring) => ring.every(([longitude]) => Math.abs(longitude) > 15));
  const unwrap = (longitude: number, latitude: number): Point => [
    wraps && longitude < 0 ? longitude + 360 : longitude,
    latitude,
  ];
  const moved = wraps
    ? regions.map((region) => ({
        ...region,
        polygons: region.polygons.map((rings) => rings.map((ring) => ring.map(([x, y]) => unwrap(x, y)))),
      }))
    : regions;
  return outlineOf(moved, unwrap, Math.max(0.1, aspectScale));
}

function fromTopology(topology: Row, wanted: string | undefined, { limits }: Context): Row {
  const { objects, arcs } = topology;
  if (topology.type !== "Topology" || !isRecord(objects) || !Array.isArray(arcs)) {
    refuse(
      "INVALID_DATA",
      "the topojson is no topology",
      "/geo/topojson",
      'give {"type": "Topology", "objects": {…}, "arcs": […]}',
    );
  }
  const names = Object.keys(objects);
  const name = wanted ?? (names.length === 1 ? names[0] : undefined);
  if (name === undefined || !names.includes(name)) {
    const message =
      name === undefined
        ? `the topology holds ${counted(names.length, "object")}`
        : `the topology has no object ${quote(name)}`;
    refuse("INVALID_REQUEST", message, "/geo/topoObjectName", `set topoObjectName to one of ${quoteSome(names, 20)}`);
  }
  // An arc may be used any number of times, so a small topology can stand for a vast geometry.
  const lengthOf = (part: unknown): number => {
    if (typeof part === "number") return arcs[part < 0 ? ~part : part].length - 1;
    if (isRecord(part)) return lengthOf(part.geometries ?? part.arcs);
    return Array.isArray(part) ? part.reduce((sum, each) => sum + lengthOf(each), 0) : 0;
  };
  try {
    checkLimit(limits, "coordinates", lengthOf(objects[name]), "/geo/topojson");
    const decoded = (feature as (topology: unknown, object: unknown) => unknown)(topology, objects[name]) as Row;
    return decoded.type === "FeatureCollection" ? decoded : { type: "FeatureCollection", features: [decoded] };
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const hint = "check that its arcs are in the topology";
    return refuse("INVALID_DATA", `the object ${quote(name)} cannot be decoded`, "/geo/topojson", hint);
  }
}

const withoutArea = ["Point", "MultiPoint", "LineString", "MultiLineString"];

function polygonsOf(geometry: unknown, path: string, count: (ring: unknown[]) => unknown[], nested = false): Polygon[] {
  if (geometry === null || geometry === undefined) return [];
  const invalid = (message: string, hint: string) => refuse("INVALID_DATA", message, path, hint);
  const list = (value: unknown, least: number): unknown[] =>
    Array.isArray(value) && value.length >= least
      ? value
      : invalid(
          `the coordinates hold ${quote(value)} where a longer list belongs`,
          "a Polygon is a list of rings, each of four or more [longitude, latitude] positions",
        );
  const position = (value: unknown): Point => {
    const [x, y] = list(value, 2);
    if (typeof x === "number" && typeof y === "number" && Math.abs(x) <= 181 && Math.abs(y) <= 90.001) return [x, y];
    return invalid(
      `[${quote(x)}, ${quote(y)}] is no place on Earth`,
      "give [longitude, latitude] in degrees, not projected coordinates",
    );
  };
  const polygon = (rings: unknown): Polygon => list(rings, 1).map((ring) => count(list(ring, 3)).map(position));
  const { type, coordinates, geometries } = isRecord(geometry) ? geometry : ({} as Row);
  if (type === "Polygon") return [polygon(coordinates)];
  if (type === "MultiPolygon") return list(coordinates, 0).map(polygon);
  if (type === "GeometryCollection" && !nested)
    return list(geometries, 0).flatMap((each) => polygonsOf(each, path, count, true));
  return withoutArea.includes(type as string)
    ? []
    : invalid(`a geometry cannot be of type ${quote(type)}`, "give a Polygon or a MultiPolygon");
}

const inDegrees = geoEquirectangular()
  .scale(180 / Math.PI)
  .translate([0, 0])
  .precision(0);

/** A ring that jumps from one edge of the map to the other, as TopoJSON's do, would streak across it. */
function cutAtAntimeridian(polygon: Polygon): Polygon[] {
  const [outer] = polygon;
  const jumps = outer.some(
    (point, at) => at > 0 && Math.abs(point[0] - outer[at - 1][0]) > 300 && Math.abs(point[1]) < 89,
  );
  const isBand = outer.length <= 5 && outer.every(([longitude]) => Math.abs(longitude) === 180);
  if (!jumps || isBand) return [polygon];
  const isInsideOut = geoArea({ type: "Polygon", coordinates: [outer] }) > 2 * Math.PI;
  return projectPolygons([isInsideOut ? polygon.map((ring) => ring.toReversed()) : polygon], inDegrees, 1e5);
}
