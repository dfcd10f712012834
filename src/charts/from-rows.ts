// Makes a request of any chart type from plain rows, choosing the fields that are not named.

import type { ValueFormat } from "../rows/values/format.ts";
import { everyPosition, groupBy, reduce, sortByGroup } from "./cartesian/aggregate.ts";
import { modeOf } from "./cartesian/channels.ts";
import { dimensionToCount, suggest } from "./cartesian/suggest.ts";
import {
  namesCountry,
  namesLatitude,
  namesLongitude,
  namesLowerBound,
  namesQuotient,
  namesState,
  namesUpperBound,
} from "./data/names.ts";
import { type Column, isBlank, Table } from "./data/table.ts";
import { checkShares } from "./data/units.ts";
import { type FigurePattern, isFigurePattern } from "./figures/plans.ts";
import { quote, refuse } from "./issues.ts";
import { checkLimit, defaultChartLimits } from "./limits.ts";
import type { AtlasName } from "./maps/atlas.ts";
import { findInAtlas } from "./maps/join.ts";
import {
  type Binding,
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
  /** The fields to correlate, to lay over an area, or to give a panel each. */
  measures?: string[];
  /** How the rows that share a place are combined. */
  aggregate?: Binding["aggregate"];
  /** A bundled outline; by default, the one that knows more of the rows' regions. */
  map?: AtlasName;
  /** How the text in the rows writes numbers and dates. */
  format?: ValueFormat;
}

/** Throws a `Refusal` where the rows cannot make that type of chart. */
export async function requestFromRows(rows: Row[], choices: Choices): Promise<ChartRequest> {
  const { type } = choices;
  const preset = type && Object.hasOwn(patternTypes, type) ? (type as PatternId) : undefined;
  const family = cartesianTypes.find((each) => each === (preset ? patternTypes[preset] : type));
  const table = new Table(rows, "/rows", defaultChartLimits, choices.format);
  if (type && !family) return nodesOrMap(type as ChartType, table, choices);
  const bindings = withAggregate(choices, table);
  if (type === undefined) {
    if (!(bindings.x && bindings.y)) return { rows, encodings: bindings };
    // Whoever names both axes wants no other column to split the chart.
    const columns = Object.entries(bindings).map(([name, { field }]) => table.column(field, `/encodings/${name}`));
    return {
      rows: rows.map((_, row) => Object.fromEntries(columns.map((column) => [column.field, column.at(row)]))),
      encodings: bindings,
    };
  }
  const mode: ChartRequest = preset ? { pattern: `pattern:viz:${preset}` } : { chartType: family };
  if (preset === "correlation-matrix") return { ...mode, rows, encodings: { ...bindings, measures: choices.measures } };
  if (isFigurePattern(preset))
    return { ...mode, rows, encodings: figureEncodings(preset, table, { ...choices, bindings }) };
  if (bindings.x && (bindings.y || preset === "histogram")) return { ...mode, rows, encodings: bindings };
  const context = { request: {}, style: await styleOf("A", "light"), limits: defaultChartLimits, warn() {} };
  const { plan } = suggest(table, bindings, context, preset === "histogram" ? preset : family);
  return { ...(preset ? mode : modeOf(plan)), rows: plan.table.rows, encodings: plan.bindings };
}

/** The first date or name goes on x and the first amount on y. The pattern's series come from what is left. */
function figureEncodings(
  preset: FigurePattern,
  table: Table,
  { bindings, measures }: Choices,
): ChartRequest["encodings"] {
  const { maybe, need } = picker(table, bindings, preset, measures);
  const isBar = patternTypes[preset] === "bar";
  const named = (column?: Column) => column && { field: column.field };
  const x =
    bindings.x ??
    named((isBar ? maybe("names") : undefined) ?? maybe("dates") ?? maybe("names") ?? need("places", "x"));
  const hasBand = preset.includes("band");
  const y =
    bindings.y ??
    (measures && preset !== "layered-line-area" ? undefined : named(need(hasBand ? "levels" : "amounts", "y")));
  const encodings = { ...bindings, x, y, measures };
  const hasPanels = preset === "sparkline-grid" || preset.startsWith("facet-");
  const isSplit = bindings.color || measures || (hasPanels && bindings.facet);
  const needsSplit = hasPanels || preset === "layered-line-area" || preset.endsWith("-bar");
  // Whoever names both axes wants no other column to split the chart, unless the pattern needs one.
  if (isSplit || preset === "waterfall" || (bindings.x && bindings.y && !needsSplit)) return encodings;
  const color = named(maybe("series") ?? (isBar ? maybe("dates") : undefined));
  if (color)
    return {
      ...encodings,
      color,
      ...(preset === "drilldown-stacked-bar" && { facet: bindings.facet ?? named(maybe("series")) }),
    };
  if (isBar || hasBand || !needsSplit) return encodings;
  const others = table.columns.filter(
    ({ holdsAmounts, field }) => holdsAmounts && field !== x!.field && field !== y!.field,
  );
  return { ...encodings, measures: others.length > 0 ? others.map(({ field }) => field) : undefined };
}

/** The aggregate goes to the measure: a heatmap's colour, the x of bars that lie on their side, or else y. */
function withAggregate({ type, bindings, aggregate }: Choices, table: Table): Bindings {
  if (!aggregate) return bindings;
  const { x, y } = bindings;
  const holdsAmounts = (name: "x" | "y") => kinds.amounts(table.column(bindings[name]!.field, `/encodings/${name}`));
  const isLying =
    x && y && aggregate !== "count" && aggregate !== "distinct" && holdsAmounts("x") && !holdsAmounts("y");
  const name = type?.endsWith("heatmap") ? "color" : isLying ? "x" : "y";
  const measure = bindings[name];
  if (measure) return { ...bindings, [name]: { ...measure, aggregate } };
  if (aggregate !== "count")
    refuse("INVALID_REQUEST", `the ${aggregate} needs a column`, `/encodings/${name}`, `name it as ${name}`);
  const along = x ?? { field: dimensionToCount(table) };
  return { ...bindings, x: along, [name]: { field: along.field, title: "Count", aggregate } };
}

const isShare = (column: Column) => column.isPercent || namesQuotient(column.field);

const kinds = {
  names: (column: Column) => column.type === "nominal" && !column.isEmpty,
  series: (column: Column) =>
    column.type === "nominal" &&
    column.categories.labels.length > 1 &&
    column.categories.labels.length < column.table.rows.length,
  dates: (column: Column) => column.type === "temporal",
  places: (column: Column) => !column.isEmpty,
  amounts: (column: Column) => column.holdsAmounts,
  totals: (column: Column) => column.holdsAmounts && !isShare(column),
  levels: ({ holdsAmounts, field }: Column) => holdsAmounts && !namesLowerBound(field) && !namesUpperBound(field),
  longitudes: (column: Column) => namesLongitude(column.field) && column.isMostlyNumbers,
  latitudes: (column: Column) => namesLatitude(column.field) && column.isMostlyNumbers,
};

/** Hands out columns: the one that a channel names, or else the next unused one of a kind. */
function picker(table: Table, bindings: Bindings, type: string, taken: string[] = []) {
  const used = new Set([...Object.values(bindings).map(({ field }) => field), ...taken]);
  const maybe = (kind: keyof typeof kinds, channel?: ChannelName): Column | undefined => {
    const named = channel && bindings[channel];
    if (named) return table.column(named.field, `/encodings/${channel}`);
    const column = table.columns.find((each) => !used.has(each.field) && kinds[kind](each));
    if (column) used.add(column.field);
    return column;
  };
  const need = (kind: keyof typeof kinds, channel?: ChannelName): Column => {
    const hint = channel
      ? `name the column to use as ${channel}`
      : `add a column whose name holds "${kind.slice(0, 3)}"`;
    return maybe(kind, channel) ?? refuse("INVALID_DATA", `a ${type} needs another column of ${kind}`, "/rows", hint);
  };
  return { maybe, need };
}

function nodesOrMap(chartType: ChartType, table: Table, { bindings, aggregate, map }: Choices): ChartRequest {
  const { rows } = table;
  const { maybe, need } = picker(table, bindings, chartType);
  const amounts = (channel: ChannelName) =>
    aggregate === "count" ? undefined : (aggregate ? need : maybe)("amounts", channel);
  if (aggregate && (chartType === "bubble_map" || chartType === "flow_map"))
    refuse("INVALID_REQUEST", `a ${chartType} draws each row, and takes no ${aggregate}`, "", "remove the aggregate");
  switch (chartType) {
    case "treemap":
    case "sunburst": {
      const first = need("names", "x");
      // Whoever names the leaves wants no other column to split them.
      const second = bindings.x && !bindings.color ? undefined : maybe("names", "color");
      // Unless they are named, the column with fewer values holds the parents.
      const swaps = second && !bindings.color && second.categories.labels.length > first.categories.labels.length;
      const levels = !second ? [first] : swaps ? [first, second] : [second, first];
      const sizes = (aggregate === "count" ? undefined : maybe("totals", "y")) ?? amounts("y");
      if (sizes && isShare(sizes) && aggregate !== "sum")
        checkShares(sizes.numbers.values, quote(sizes.field), chartType, "/encodings/y");
      const leaves = combined(levels, sizes, aggregate, "nodes");
      const parents = second ? [...new Set(leaves.map(({ keys }) => keys[0]))] : [];
      const data = [
        ...parents.map((name) => ({ id: `in ${name}`, name, parentId: null })),
        ...leaves.map(({ keys, value }, id) => ({ id, name: keys.at(-1), parentId: second && `in ${keys[0]}`, value })),
      ];
      return { chartType, hierarchy: { type: "adjacency_list", data } };
    }
    case "sankey":
    case "chord":
    case "force_graph": {
      const pairs = combined([need("names", "x"), need("names", "y")], amounts("size"), aggregate, "links");
      const links = pairs.map(({ keys: [source, target], value }) => ({ source, target, value }));
      const names = [...new Set(pairs.flatMap(({ keys }) => keys))];
      if (chartType === "force_graph") return { chartType, network: { nodes: names.map((id) => ({ id })), links } };
      return { chartType, [chartType]: { nodes: names.map((name) => ({ name })), links } };
    }
    case "choropleth": {
      const others = table.columns.filter(kinds.names);
      const { column, atlas } = bestJoin([need("names", "x"), ...(bindings.x ? [] : others)], map);
      const channel = bindings.color ? "color" : "y";
      const measure = aggregate ? amounts(channel) : need("amounts", channel);
      const note =
        aggregate && measure && ` (${aggregate}${measure.isPercent && aggregate !== "distinct" ? ", %" : ""})`;
      const valueField = `${measure?.field ?? "Count"}${note ?? ""}`;
      const joined = aggregate
        ? combined([column], measure, aggregate, "categories").map(({ keys, value }) => ({
            [column.field]: keys[0],
            [valueField]: value,
          }))
        : rows;
      const join = { dataKey: column.field, featureProperty: "name" };
      return { chartType, geo: { map: atlas, rows: joined, join, valueField } };
    }
    case "bubble_map": {
      const [longitudeField, latitudeField] = [need("longitudes", "x").field, need("latitudes", "y").field];
      const [sizeField, colorField] = [amounts("size")?.field, bindings.color?.field];
      return { chartType, geo: { map, rows, longitudeField, latitudeField, sizeField, colorField } };
    }
    default: {
      const [originLongitudeField, originLatitudeField] = [need("longitudes").field, need("latitudes").field];
      const [destinationLongitudeField, destinationLatitudeField] = [need("longitudes").field, need("latitudes").field];
      const ends = { originLongitudeField, originLatitudeField, destinationLongitudeField, destinationLatitudeField };
      return { chartType, geo: { map: map ?? "world", rows, ...ends, strengthField: amounts("size")?.field } };
    }
  }
}

/** The column and the bundled map that have the most regions in common. */
function bestJoin(columns: Column[], map?: AtlasName): { column: Column; atlas: AtlasName } {
  const pairs = columns.flatMap((column) =>
    (map ? [map] : (["us-states", "world"] as const)).map((atlas) => {
      const known = column.categories.labels.slice(0, 300).filter((label) => findInAtlas(atlas, "name", label));
      return { column, atlas, count: known.length };
    }),
  );
  const best = pairs.reduce((best, each) => (each.count > best.count ? each : best));
  const { column, count } = best;
  if (count === 0 || !pairs.some((each) => each.atlas !== best.atlas && each.column === column && each.count === count))
    return best;
  // "DE", "CA" and "Georgia" are on both maps.
  if (namesCountry(column.field) !== namesState(column.field))
    return { column, atlas: namesCountry(column.field) ? "world" : "us-states" };
  const message = `${quote(column.field)} may hold countries or US states`;
  return refuse("INVALID_DATA", message, "/geo/map", 'name the column "Country" or "State", or use --map');
}

/** For each combination of keys, its amounts combined, or else the count of its rows. */
function combined(
  columns: Column[],
  amounts: Column | undefined,
  aggregate: Choices["aggregate"] = "sum",
  limit: "nodes" | "links" | "categories",
) {
  const { table } = columns[0];
  const values = amounts?.numbers.values ?? new Float64Array(table.rows.length);
  const bad = amounts ? values.findIndex((value, row) => Number.isNaN(value) && !isBlank(amounts.at(row))) : -1;
  if (amounts && bad >= 0) {
    const message = `${quote(amounts.at(bad))} in ${quote(amounts.field)} is no number`;
    refuse("INVALID_DATA", message, amounts.pathAt(bad), "mend it, or leave it empty");
  }
  amounts?.checkCurrency();
  const keys = columns.map((column) => {
    const { codes, labels } = column.categoriesFor(table.path);
    return { kind: "category", values: codes, labels } as const;
  });
  const rows = everyPosition(table.rows.length);
  const groups = groupBy(keys, rows);
  checkLimit(table.limits, limit, groups.count, table.path);
  const gathered = sortByGroup(groups, rows);
  return Array.from(reduce(values, gathered, amounts ? aggregate : "count"), (value, group) => ({
    keys: keys.map(({ values: codes, labels }) => labels[codes[gathered.members[gathered.starts[group]]]]),
    value: Number.isNaN(value) ? null : value,
  }));
}
