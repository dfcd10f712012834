// The bundled outlines, from the packages world-atlas and us-atlas, and the names by which their regions are known.
import { createRequire } from "node:module";
import { type GeoProjection, geoAlbersUsa, geoAzimuthalEqualArea, geoCentroid, geoEqualEarth } from "d3-geo";
import { LRUCache } from "lru-cache";
import { feature } from "topojson-client";
import { type Vendored, vendoredPath } from "../vendored.ts";
import {
  boundsOf,
  type Outline,
  outlineOf,
  type Point,
  type Polygon,
  projectPolygons,
  type Region,
} from "./outline.ts";

export type AtlasName = "world" | "us-states";

const require = createRequire(import.meta.url);
const load = (file: Vendored) => require(vendoredPath(file));

function cacheOf(max: number) {
  const cache = new LRUCache<string, object, () => object>({
    max,
    memoMethod: (_key, _stale, { context }) => context(),
  });
  return <Value extends object>(key: string, make: () => Value) => cache.memo(key, { context: make }) as Value;
}

// The atlases and what is derived from them take seven entries, so none is ever dropped.
const atlasData = cacheOf(16);
const closeUps = cacheOf(4);

interface AtlasFeature {
  id?: string;
  properties: { name: string };
  geometry: { type: "Polygon"; coordinates: Polygon } | { type: "MultiPolygon"; coordinates: Polygon[] };
}

function regionsIn(
  file: Vendored,
  object: string,
  describe: (name: string, id?: string) => Omit<Region, "polygons">,
): Region[] {
  return atlasData(file, () => {
    const topology = load(file);
    const { features } = feature(topology, topology.objects[object]) as unknown as { features: AtlasFeature[] };
    return features.map(({ id, properties, geometry }) => ({
      ...describe(properties.name, id),
      polygons: geometry.type === "Polygon" ? [geometry.coordinates] : geometry.coordinates,
    }));
  });
}

// Names in common use that neither Natural Earth nor ISO 3166 has.
const otherNames: Record<string, string[]> = {
  BN: ["Brunei"],
  CD: ["DR Congo", "DRC", "Congo-Kinshasa", "Congo, Dem. Rep."],
  CG: ["Congo-Brazzaville", "Congo, Rep."],
  CV: ["Cabo Verde"],
  EG: ["Egypt, Arab Rep."],
  GB: ["Britain", "U.K."],
  IR: ["Iran, Islamic Rep."],
  KR: ["Korea", "Korea, Rep."],
  MM: ["Burma"],
  SK: ["Slovak Republic"],
  SZ: ["Swaziland"],
  TL: ["East Timor"],
  VA: ["Vatican City"],
  VN: ["Viet Nam"],
};

function country(given: string, id?: string): Omit<Region, "polygons"> {
  const codes = atlasData(
    "codes",
    () => new Map((load("i18n-iso-countries/codes.json") as string[][]).map((row) => [row[2], row])),
  );
  const [iso2, iso3] =
    (given === "Kosovo" ? ["XK", "XKX"] : given.startsWith("Ashmore") ? [] : codes.get(id ?? "")) ?? [];
  const official = [load("i18n-iso-countries/langs/en.json").countries[iso2] ?? []].flat() as string[];
  // Natural Earth abbreviates, as in "Dem. Rep. Congo".
  const name = /\.|^Macedonia/.test(given) ? (official[0] ?? given) : given;
  const aliases = [
    given,
    ...official.filter((each) => each !== "Congo"),
    ...(otherNames[iso2] ?? []),
    iso2,
    iso3,
  ].filter(Boolean);
  return { name, properties: { name, id, iso2, iso3 }, aliases };
}

const postalCodes =
  "01AL 02AK 04AZ 05AR 06CA 08CO 09CT 10DE 11DC 12FL 13GA 15HI 16ID 17IL 18IN 19IA 20KS 21KY 22LA 23ME 24MD 25MA 26MI " +
  "27MN 28MS 29MO 30MT 31NE 32NV 33NH 34NJ 35NM 36NY 37NC 38ND 39OH 40OK 41OR 42PA 44RI 45SC 46SD 47TN 48TX 49UT 50VT " +
  "51VA 53WA 54WV 55WI 56WY";

function state(name: string, id?: string): Omit<Region, "polygons"> {
  const code = postalCodes
    .split(" ")
    .find((entry) => entry.slice(0, 2) === id)
    ?.slice(2);
  return {
    name,
    properties: { name, id, code },
    aliases: code === "DC" ? [code, "Washington DC"] : code ? [code] : [],
  };
}

const countries = (detail: "110m" | "50m") => regionsIn(`world-atlas/countries-${detail}.json`, "countries", country);

function projectRegions(regions: Region[], projection: GeoProjection): Region[] {
  return regions
    .map((region) => ({ ...region, polygons: projectPolygons(region.polygons, projection, 1) }))
    .filter(({ polygons }) => polygons.length > 0);
}

function projector(projection: GeoProjection): Outline["project"] {
  return (longitude, latitude) => {
    const point = projection([longitude, latitude]);
    return point ? [Math.round(point[0] * 100) / 100 + 0, Math.round(-point[1] * 100) / 100 + 0] : undefined;
  };
}

// Both projections keep areas true. Their planes are some thousands of units wide, so that whole units are enough.
const equalEarth = geoEqualEarth().scale(1000).translate([0, 0]).precision(2);
const albers = geoAlbersUsa().scale(4000).translate([0, 0]);

export function atlasOutline(name: AtlasName): Outline {
  return atlasData(name, () => {
    if (name === "us-states")
      return outlineOf(
        projectRegions(regionsIn("us-atlas/states-10m.json", "states", state), albers),
        projector(albers),
      );
    const inhabited = countries("110m").filter((region) => region.name !== "Antarctica");
    return outlineOf(projectRegions(inhabited, equalEarth), projector(equalEarth));
  });
}

/** What the world map shows only where it has a value: Antarctica, and a dot for each country too small to see. */
export function optionalCountries(): Region[] {
  return atlasData("optional", () => {
    const drawn = new Set(countries("110m").map(({ name }) => name));
    const dots = countries("50m")
      .filter(({ name }) => !drawn.has(name))
      .map((region) => {
        const [x, y] = projector(equalEarth)(...geoCentroid({ type: "MultiPolygon", coordinates: region.polygons }))!;
        const ring = Array.from(
          { length: 13 },
          (_, at): Point => [
            Math.round(x + 30 * Math.cos((at * Math.PI) / 6)),
            Math.round(y - 30 * Math.sin((at * Math.PI) / 6)),
          ],
        );
        return { ...region, polygons: [[ring]] };
      });
    return [
      ...projectRegions(
        countries("110m").filter(({ name }) => name === "Antarctica"),
        equalEarth,
      ),
      ...dots,
    ];
  });
}

const CLOSE_UP = { width: 2000, height: 1100 };

/** Leaves out the polygons that are clearly further than `radians` from a place: clipping them takes far longer. */
function near(regions: Region[], [longitude, latitude]: Point, radians: number): Region[] {
  const down = (radians * 1.2 * 180) / Math.PI;
  if (Math.abs(latitude) + down > 80) return regions;
  const across = down / Math.cos(((Math.abs(latitude) + down) * Math.PI) / 180);
  const isNear = ([outer]: Polygon) => {
    const [west, south, east, north] = boundsOf([outer]);
    const meets = (turn: number) => west < longitude + turn + across && east > longitude + turn - across;
    return south < latitude + down && north > latitude - down && [-360, 0, 360].some(meets);
  };
  return regions.map((region) => ({ ...region, polygons: region.polygons.filter(isNear) }));
}

/** The part of the world around some places, or all of it if they lie far apart. */
export function worldAround(places: readonly Point[]): Outline {
  // Places on both sides of the antimeridian are close when longitudes run from 0 to 360.
  const [west, south, east, north] = [places, places.map(([x, y]): Point => [(x + 360) % 360, y])]
    .map((each) => boundsOf([each]))
    .reduce((best, bounds) => (bounds[2] - bounds[0] < best[2] - best[0] - 1 ? bounds : best));
  if (east - west > 90 || north - south > 50) return atlasOutline("world");
  // The view's centre and scale are rounded to steps, so that charts of nearby places share one cached outline.
  const span = Math.max(east - west, north - south);
  const step = span === 0 || span > 4 ? 1 : 1 / 32;
  const [longitude, latitude] = [west + east, south + north].map((sum) => Math.round(sum / 2 / step) * step);
  const projection = geoAzimuthalEqualArea().rotate([-longitude, -latitude]).clipAngle(90).scale(1).translate([0, 0]);
  // This is in radians. A single place is shown with its country, and places in one town with 13 km around them.
  let reach = span === 0 ? 0.04 : 0.002;
  for (const place of places) {
    const [x, y] = projection(place)!;
    reach = Math.max(reach, (Math.abs(x) * CLOSE_UP.height) / CLOSE_UP.width, Math.abs(y));
  }
  const scale = Math.floor(CLOSE_UP.height / 2 / 1.1 ** Math.ceil(Math.log(reach * 1.25) / Math.log(1.1)));
  return closeUps([longitude, latitude, scale].join(), () => {
    const [x, y] = [CLOSE_UP.width / 2, CLOSE_UP.height / 2];
    projection.scale(scale).clipExtent([
      [-x, -y],
      [x, y],
    ]);
    const land = projectRegions(
      near(countries(scale > 1500 ? "50m" : "110m"), [longitude, latitude], Math.hypot(x, y) / scale),
      projection,
    );
    if (land.length === 0) return atlasOutline("world");
    return { ...outlineOf(land, projector(projection)), bounds: [-x, -y, x, y] };
  });
}
