// Finds the rows that belong to each region of a map.
import { counted, didYouMean } from "../../diagnostics/index.ts";
import type { Context } from "../chart.ts";
import { isBlank, type Table } from "../data/table.ts";
import { quote, quoteSome, refuse, refuseEmpty } from "../issues.ts";
import type { Geo } from "../request.ts";
import { type AtlasName, atlasOutline, optionalCountries } from "./atlas.ts";
import type { Region } from "./outline.ts";

const exactKey = (value: unknown) => String(value).trim().toLowerCase();

/**
 * Normalises a name for the bundled maps, whose exact names a user cannot see: it drops accents, marks and leading
 * zeros.
 */
function looseKey(value: unknown): string {
  const bare = exactKey(value)
    .normalize("NFD")
    .replace(/&/g, "and")
    .replace(/^the |^0+/, "")
    .replace(/^st\b/, "saint");
  return bare.replace(/[^\p{L}\p{N}]/gu, "");
}

type Index = Map<string, Region[]>;

const indexes = new WeakMap<Region[], Map<string, Index>>();

function indexOf(regions: Region[], property: string, isBundled: boolean): Index {
  const known = indexes.get(regions) ?? new Map<string, Index>();
  indexes.set(regions, known);
  if (known.has(property)) return known.get(property)!;
  const index: Index = new Map();
  for (const region of regions) {
    const own = Object.hasOwn(region.properties, property) ? region.properties[property] : undefined;
    const names = [own, ...(property === "name" ? (region.aliases ?? []) : [])].filter((name) => !isBlank(name));
    for (const key of new Set(names.map(isBundled ? looseKey : exactKey)))
      if (!index.get(key)?.push(region)) index.set(key, [region]);
  }
  if (index.size > 0) known.set(property, index);
  return index;
}

/** The regions of a bundled map that a name or code stands for. */
export function findInAtlas(map: AtlasName, property: string, value: unknown): Region[] | undefined {
  const key = looseKey(value);
  return (
    indexOf(atlasOutline(map).regions, property, true).get(key) ??
    (map === "world" ? indexOf(optionalCountries(), property, true).get(key) : undefined)
  );
}

/** Regions that share a key share one list of rows. */
export function joinRows(
  table: Table,
  regions: Region[],
  { join, map }: Geo,
  { warn }: Context,
): Map<Region, number[]> {
  const { dataKey, featureProperty } = join!;
  const keys = table.column(dataKey, "/geo/join/dataKey");
  const index = indexOf(regions, featureProperty, map !== undefined);
  if (index.size === 0) {
    const properties = [...new Set(regions.flatMap((region) => Object.keys(region.properties)))];
    refuse(
      "FIELD_NOT_FOUND",
      `no feature has the property ${quote(featureProperty)}`,
      "/geo/join/featureProperty",
      `the properties are ${quoteSome(properties, 40) || "none"}`,
    );
  }
  const { codes, labels } = keys.categoriesFor("/geo/join/dataKey");
  const matches = labels.map((label) => (map ? findInAtlas(map, featureProperty, label) : index.get(exactKey(label))));
  const joined = new Map<Region, number[]>();
  let unmatched = 0;
  codes.forEach((code, row) => {
    const matched = matches[code];
    if (!matched) unmatched++;
    else if (!joined.get(matched[0])?.push(row)) {
      const rows = [row];
      for (const region of matched) joined.set(region, rows);
    }
  });
  if (unmatched > 0) {
    const strays = labels.filter((_, code) => !matches[code]);
    const names = regions.map(({ properties }) => String(properties[featureProperty]));
    const hint =
      didYouMean(strays[0], names) ??
      `regions are matched by ${quote(featureProperty)}, such as ${quoteSome(names.slice(0, 3))}`;
    const message = `${counted(unmatched, "row matches", "rows match")} no region: ${quoteSome(strays)}`;
    warn("JOIN_UNMATCHED", message, "/geo/join/dataKey", hint);
    if (joined.size === 0) refuseEmpty(message, "/geo/join/dataKey", hint);
  }
  return joined;
}
