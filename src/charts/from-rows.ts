// Makes a request of any chart type from plain rows, choosing the fields that are not named.

import { modeOf } from "./cartesian/channels.ts";
import { suggest } from "./cartesian/suggest.ts";
import { namesIdentifier, namesLatitude, namesLongitude } from "./data/names.ts";
import { sumOf } from "./data/numbers.ts";
import { type Column, isBlank, labelOf, Table } from "./data/table.ts";
import { quote, refuse } from "./issues.ts";
import { defaultChartLimits } from "./limits.ts";
import { findInAtlas } from "./maps/join.ts";
import {
  type Bindings,
  type ChannelName,
  type ChartRequest,
  type ChartType,
  cartesianTypes,
  type PatternId,
  patternTypes,
  type Row,
} from "./request.ts";
import { styleOf } from "./style/brands.ts";

export interface Choices {
  type?: ChartType | PatternId;
  bindings: Bindings;
  /** A bundled outline; by default, the one that knows more of the rows' regions. */
  map?: "world" | "us-states";
}

/** Throws a `Refusal` where the rows cannot make that type of chart. */
export async function requestFromRows(rows: Row[], { type, bindings, map }: Choices): Promise<ChartRequest> {
  if (type === undefined && !(bindings.x && bindings.y)) return { rows, encodings: bindings };
  const table = new Table(rows, "/rows", defaultChartLimits);
  if (type === undefined) {
    // Whoever names both axes wants no other column to split the chart.
    const columns = Object.entries(bindings).map(([name, { field }]) => table.column(field, `/encodings/${name}`));
    return {
      rows: rows.map((_, row) => Object.fromEntries(columns.map((column) => [column.field, column.at(row)]))),
      encodings: bindings,
    };
  }
  const preset = Object.hasOwn(patternTypes, type) ? (type as PatternId) : undefined;
  const family = cartesianTypes.find((each) => each === (preset ? patternTypes[preset] : type));
  if (!family) return nodesOrMap(type as ChartType, picker(table, bindings, type), table, map);
  const mode: ChartRequest = preset ? { pattern: `pattern:viz:${preset}` } : { chartType: family };
  if (bindings.x && (bindings.y || preset === "histogram")) return { ...mode, rows, encodings: bindings };
  const context = { request: {}, style: await styleOf("A", "light"), limits: defaultChartLimits, warn() {} };
  const { plan } = suggest(table, bindings, context, preset === "histogram" ? preset : family);
  return { ...(preset ? mode : modeOf(plan)), rows: plan.table.rows, encodings: plan.bindings };
}

const kinds = {
  names: (column: Column) => column.type === "nominal",
  amounts: (column: Column) =>
    column.isMostlyNumbers && column.type !== "temporal" && !namesIdentifier(column.field) && !column.isSerial,
  longitudes: (column: Column) => namesLongitude(column.field),
  latitudes: (column: Column) => namesLatitude(column.field),
};

/** Hands out columns: the one that a channel names, or else the next unused one of a kind. */
function picker(table: Table, bindings: Bindings, type: string) {
  const used = new Set(Object.values(bindings).map(({ field }) => field));
  const maybe = (kind: keyof typeof kinds, channel?: ChannelName): Column | undefined => {
    const named = channel && bindings[channel];
    if (named) return table.column(named.field, `/encodings/${channel}`);
    const column = table.fields
      .filter((field) => !used.has(field))
      .map((field) => table.column(field))
      .find(kinds[kind]);
    if (column) used.add(column.field);
    return column;
  };
  const need = (kind: keyof typeof kinds, channel?: ChannelName): Column => {
    const hint = channel
      ? `name the column to use as ${channel}`
      : `add a column whose name holds "${kind.slice(0, 3)}"`;
    return maybe(kind, channel) ?? refuse("INVALID_DATA", `a ${type} needs another column of ${kind}`, "/rows", hint);
  };
  return { maybe, need, bindings };
}

function nodesOrMap(
  chartType: ChartType,
  { maybe, need, bindings }: ReturnType<typeof picker>,
  table: Table,
  map?: Choices["map"],
): ChartRequest {
  const { rows } = table;
  switch (chartType) {
    case "treemap":
    case "sunburst": {
      const [first, second] = [need("names", "x"), maybe("names", "color")];
      // Unless they are named, the column with fewer values holds the parents.
      const swaps =
        second && !bindings.x && !bindings.color && second.categories.labels.length > first.categories.labels.length;
      const levels = !second ? [first] : swaps ? [first, second] : [second, first];
      const leaves = totalled(levels, maybe("amounts", "y"), table);
      const parents = second ? [...new Set(leaves.map(({ keys }) => keys[0]))] : [];
      const nodes = leaves.map(({ keys, value }, id) => ({
        id,
        name: keys.at(-1),
        parentId: second ? `in ${keys[0]}` : null,
        value,
      }));
      return {
        chartType,
        hierarchy: {
          type: "adjacency_list",
          data: [...parents.map((name) => ({ id: `in ${name}`, name, parentId: null })), ...nodes],
        },
      };
    }
    case "sankey":
    case "chord":
    case "force_graph": {
      const ends = [need("names", "x"), need("names", "y")];
      const links = totalled(ends, maybe("amounts", "size"), table).map(({ keys: [source, target], value }) => ({
        source,
        target,
        value,
      }));
      const names = [...new Set(links.flatMap(({ source, target }) => [source, target]))];
      if (chartType === "force_graph") return { chartType, network: { nodes: names.map((id) => ({ id })), links } };
      return { chartType, [chartType]: { nodes: names.map((name) => ({ name })), links } };
    }
    case "choropleth": {
      const known = (atlas: "world" | "us-states", { categories }: Column) =>
        categories.labels.slice(0, 300).filter((label) => findInAtlas(atlas, "name", label)).length;
      const texts = bindings.x
        ? [need("names", "x")]
        : table.fields.map((field) => table.column(field)).filter(kinds.names);
      const pairs = texts.flatMap((column) =>
        (map ? [map] : (["us-states", "world"] as const)).map((atlas) => ({
          column,
          atlas,
          count: known(atlas, column),
        })),
      );
      const [best] = pairs.sort((a, b) => b.count - a.count);
      const join = { dataKey: (best?.column ?? need("names", "x")).field, featureProperty: "name" };
      return {
        chartType,
        geo: { map: best.atlas, rows, join, valueField: need("amounts", bindings.color ? "color" : "y").field },
      };
    }
    case "bubble_map": {
      const [longitudeField, latitudeField] = [need("longitudes", "x").field, need("latitudes", "y").field];
      return {
        chartType,
        geo: {
          map,
          rows,
          longitudeField,
          latitudeField,
          sizeField: maybe("amounts", "size")?.field,
          colorField: bindings.color?.field,
        },
      };
    }
    default: {
      const [originLongitudeField, originLatitudeField] = [need("longitudes").field, need("latitudes").field];
      const [destinationLongitudeField, destinationLatitudeField] = [need("longitudes").field, need("latitudes").field];
      const ends = { originLongitudeField, originLatitudeField, destinationLongitudeField, destinationLatitudeField };
      return { chartType, geo: { map: map ?? "world", rows, ...ends, strengthField: maybe("amounts", "size")?.field } };
    }
  }
}

/** The total of the amounts, or else the count of the rows, for each combination of keys. */
function totalled(columns: Column[], amounts: Column | undefined, table: Table) {
  const groups = new Map<string, { keys: string[]; values: number[] }>();
  for (let row = 0; row < table.rows.length; row++) {
    const keys = columns.map((column) => labelOf(column.at(row)));
    const value = amounts ? amounts.numbers.values[row] : 1;
    if (amounts && Number.isNaN(value) && !isBlank(amounts.at(row))) {
      refuse(
        "INVALID_DATA",
        `${quote(amounts.at(row))} in ${quote(amounts.field)} is no number`,
        amounts.pathAt(row),
        "mend it, or leave it empty",
      );
    }
    const id = JSON.stringify(keys);
    if (!groups.has(id)) groups.set(id, { keys, values: [] });
    groups.get(id)!.values.push(value);
  }
  return [...groups.values()].map(({ keys, values }) => ({
    keys,
    value: values.every(Number.isNaN) ? null : sumOf(values),
  }));
}
