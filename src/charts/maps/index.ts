// The three map types: what each needs of `geo`, and what it leaves unused.
import type { Chart, Context } from "../chart.ts";
import { refuse } from "../issues.ts";
import type { Geo } from "../request.ts";
import { atlasOutline } from "./atlas.ts";
import { bubbleMap } from "./bubbles.ts";
import { choropleth } from "./choropleth.ts";
import { suppliedOutline } from "./geometry.ts";
import { flowMap } from "./routes.ts";

const geometries = ["geojson", "topojson", "map"] as const;
const keys = {
  choropleth: { needs: ["valueField"], takes: ["rows", "join", "colorScale"] },
  bubble_map: { needs: ["rows", "longitudeField", "latitudeField"], takes: ["sizeField", "colorField", "colorScale"] },
  flow_map: {
    needs: [
      "rows",
      "originLongitudeField",
      "originLatitudeField",
      "destinationLongitudeField",
      "destinationLatitudeField",
    ],
    takes: ["strengthField", "curvature"],
  },
} satisfies Record<string, Record<string, (keyof Geo)[]>>;

export function mapChart(context: Context, geo: Geo): Chart {
  const type = context.request.chartType as keyof typeof keys;
  const { needs, takes } = keys[type];
  const [geometry, second] = geometries.filter((key) => geo[key] !== undefined);
  if (second)
    refuse("INVALID_REQUEST", `geo holds both ${geometry} and ${second}`, `/geo/${second}`, "give one geometry");
  if (!geometry && type !== "bubble_map") {
    refuse(
      "INVALID_REQUEST",
      `a ${type} needs geometry`,
      "/geo",
      'set geo.map to "world" or "us-states", or give geo.geojson or geo.topojson',
    );
  }
  for (const key of needs) {
    if (geo[key] === undefined)
      refuse("INVALID_REQUEST", `a ${type} needs geo.${key}`, `/geo/${key}`, `a ${type} needs ${needs.join(", ")}`);
  }
  const used: string[] = [...geometries, ...needs, ...takes, ...(geo.topojson ? ["topoObjectName"] : [])];
  for (const [key, value] of Object.entries(geo)) {
    if (value !== undefined && !used.includes(key))
      context.warn("OPTION_IGNORED", `this ${type} has no use for geo.${key}`, `/geo/${key}`);
  }
  if (type === "choropleth")
    return choropleth(geo, geo.map ? atlasOutline(geo.map) : suppliedOutline(geo, context), context);
  return type === "bubble_map" ? bubbleMap(geo, context) : flowMap(geo, context);
}
