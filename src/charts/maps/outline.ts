// The regions of a map on a plane, and where that plane lies in the picture.
import { type GeoProjection, geoStream } from "d3-geo";
import { canonicalJson, freezeShared, inKeyOrder, sha256 } from "../canonical.ts";
import type { Size } from "../chart.ts";
import type { Registration } from "../echarts/draw.ts";
import { edgesOf } from "../echarts/frame.ts";
import type { Box } from "../echarts/shapes.ts";
import type { Row } from "../request.ts";
import { safeLabel } from "../style/text.ts";

export type Point = [number, number];
/** An outer ring, and its holes. */
export type Polygon = Point[][];
export type Bounds = [west: number, south: number, east: number, north: number];

export interface Region {
  /** Unique in its outline. */
  name: string;
  properties: Row;
  polygons: Polygon[];
  /** Other names under which rows may join it. */
  aliases?: string[];
}

/** A plane whose y axis points north. */
export interface Outline {
  regions: Region[];
  bounds: Bounds;
  /** How much shorter a unit of x is than a unit of y. */
  aspectScale: number;
  /** Returns undefined for a place that the map does not cover. */
  project(longitude: number, latitude: number): Point | undefined;
  registration: Registration;
}

export function outlineOf(regions: Region[], project: Outline["project"], aspectScale?: number): Outline {
  const features = regions.map(({ name, polygons }) => ({
    geometry:
      polygons.length === 1
        ? { coordinates: polygons[0], type: "Polygon" }
        : { coordinates: polygons, type: "MultiPolygon" },
    properties: { name: safeLabel(name) },
    type: "Feature",
  }));
  const geoJson = inKeyOrder({ features, type: "FeatureCollection" });
  // A bundled outline is returned with many charts, so they share one frozen copy. Supplied geometry is not reused.
  if (aspectScale === undefined) freezeShared(geoJson);
  const registration = { name: `map-${sha256(canonicalJson(geoJson)).slice(0, 16)}`, geoJson };
  return {
    regions,
    bounds: boundsOf(regions.flatMap(({ polygons }) => polygons.map(([outer]) => outer))),
    aspectScale: aspectScale ?? 1,
    project,
    registration,
  };
}

export function boundsOf(rings: readonly (readonly Point[])[]): Bounds {
  let [west, south, east, north] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const ring of rings) {
    for (const point of ring) {
      west = Math.min(west, point[0]);
      east = Math.max(east, point[0]);
      south = Math.min(south, point[1]);
      north = Math.max(north, point[1]);
    }
  }
  return [west, south, east, north];
}

/** Twice the signed area of a ring: positive where it runs anticlockwise. */
export function ringArea(ring: readonly Point[]): number {
  return ring.reduce((sum, point, at) => {
    const next = ring[(at + 1) % ring.length];
    return sum + point[0] * next[1] - next[0] * point[1];
  }, 0);
}

/** Projects polygons, cut at the antimeridian and at the projection's edge, to a precision of 1 / `grain`. */
export function projectPolygons(polygons: Polygon[], projection: GeoProjection, grain: number): Polygon[] {
  const rings: Point[][] = [];
  const ignore = () => {};
  const sink = {
    polygonStart: ignore,
    polygonEnd: ignore,
    lineStart: () => void rings.push([]),
    lineEnd: ignore,
    point(x: number, y: number) {
      const ring = rings[rings.length - 1];
      const point: Point = [Math.round(x * grain) / grain + 0, Math.round(-y * grain) / grain + 0];
      if (point[0] !== ring.at(-1)?.[0] || point[1] !== ring.at(-1)?.[1]) ring.push(point);
    },
  };
  geoStream({ type: "MultiPolygon", coordinates: polygons }, projection.stream(sink));
  const projected: Polygon[] = [];
  for (const ring of rings.filter(({ length }) => length >= 3)) {
    // d3 winds outer rings clockwise, and holes the other way.
    if (ringArea(ring) > 0 && projected.length > 0) projected[projected.length - 1].push([...ring, ring[0]]);
    else projected.push([[...ring, ring[0]]]);
  }
  return projected;
}

/** Fits bounds into an area: the settings that make ECharts do so, and the same mapping for placing labels. */
export function viewOf(
  { registration, aspectScale }: Outline,
  [west, south, east, north]: Bounds,
  area: Box,
  size: Size,
) {
  const scale = Math.min(area.width / ((east - west) * aspectScale), area.height / (north - south));
  const [middleX, middleY] = [area.x + area.width / 2, area.y + area.height / 2];
  return {
    settings: {
      map: registration.name,
      ...edgesOf(area, size),
      preserveAspect: "contain",
      aspectScale,
      boundingCoords: [
        [west, north],
        [east, south],
      ],
    },
    scale,
    toPixels: ([x, y]: Point): Point => [
      middleX + (x - (west + east) / 2) * aspectScale * scale,
      middleY - (y - (south + north) / 2) * scale,
    ],
  };
}
