// Gives the fields of a suggested chart their channels, keeping those that the request has bound.
import type { Context } from "../chart.ts";
import { canBeTotalled, namesIdentifier } from "../data/names.ts";
import { Table } from "../data/table.ts";
import { quote, quoteSome, refuse } from "../issues.ts";
import type { FieldProfile } from "../output.ts";
import type { Binding, Bindings, CartesianType, ChannelName, PatternId } from "../request.ts";
import { readable } from "../style/formats.ts";
import type { Plan } from "./channels.ts";

export interface Fields {
  measures: FieldProfile[];
  dimensions: FieldProfile[];
  /** The dimensions that may take an axis, where the request has settled that. */
  leading?: FieldProfile[];
}

interface Manner extends Context {
  stacks: boolean;
  /** Whether every field was asked for by name. */
  drawsAll: boolean;
}

const MOST_SERIES = 12;

export function assign(
  family: CartesianType | "histogram" | "counts",
  fields: Fields,
  given: Bindings,
  source: Table,
  manner: Manner,
): { plan: Plan; notes: string[] } {
  const bindings = { ...given };
  const notes: string[] = [];
  const type = family === "histogram" || family === "counts" ? "bar" : family;
  let table = source;
  const isFree = ({ name }: FieldProfile) => !Object.values(bindings).some(({ field }) => field === name);
  const bindingOf = ({ name, type }: FieldProfile): Binding =>
    type === source.column(name).type ? { field: name } : { field: name, type };
  const bind = (name: ChannelName, profile: FieldProfile | undefined) => {
    if (!bindings[name] && profile) bindings[name] = bindingOf(profile);
  };
  const lack = (what: string, list: string): never => {
    const path = manner.drawsAll ? `/intent/${list}` : "/encodings";
    return refuse(
      "INVALID_DATA",
      `there are too few fields: a ${type} chart needs ${what}`,
      path,
      `name ${what}, or choose another kind of chart`,
    );
  };
  const measures = () => fields.measures.filter(isFree);
  const dimensions = () => fields.dimensions.filter(isFree);
  const axisDimension = () => pickDimension(dimensions(), type, manner.drawsAll);
  const count = (): Binding => ({ field: (bindings.x ?? bindings.y)!.field, aggregate: "count", title: "Count" });

  if (family === "scatter") {
    for (const name of ["x", "y"] as const)
      bind(name, measures()[0] ?? (manner.request.intent?.goal === "relationship" ? undefined : axisDimension()));
    if (!bindings.x || !bindings.y) lack("two measures", "measures");
    if (fields.measures.length === 1 && bindings.x!.field === fields.measures[0].name && !given.x && !given.y)
      [bindings.x, bindings.y] = [bindings.y, bindings.x];
    bind(
      "size",
      measures().find(({ min = 0, max = 0 }) => manner.drawsAll || (min >= 0 && max >= 1.5 * min)),
    );
  } else if (family === "heatmap") {
    for (const name of ["x", "y"] as const)
      bind(name, dimensions().find(({ cardinality }) => manner.drawsAll || cardinality > 6) ?? dimensions()[0]);
    if (!bindings.x || !bindings.y) lack("two dimensions", "dimensions");
    bind("color", measures()[0]);
  } else if (family === "histogram") {
    if (bindings.y && !bindings.x) [bindings.x, bindings.y] = [bindings.y, undefined];
    if (!bindings.y) delete bindings.y;
    bind("x", measures()[0]);
    if (manner.drawsAll && bindings.x && !given.x && source.column(bindings.x.field).isMostlyNumbers)
      bindings.x.type = "quantitative";
  } else if (fields.measures.length === 0) {
    if (!bindings.y) bind("x", axisDimension());
    if (bindings.x && bindings.y && !bindings.color) [bindings.color, bindings.y] = [bindings.y, count()];
    bindings[bindings.x ? "y" : "x"] ??= count();
  } else {
    const isMeasure = (binding?: Binding) => fields.measures.some(({ name }) => name === binding?.field);
    const lying = (bindings.y && !isMeasure(bindings.y)) || (type === "bar" && !bindings.y && isMeasure(bindings.x));
    const [along, across] = lying ? (["y", "x"] as const) : (["x", "y"] as const);
    bind(along, axisDimension() ?? (type !== "bar" && fields.measures.length > 1 ? measures()[0] : undefined));
    const drawn = bindings[across] ? [] : measuresToDraw(measures(), spareOf(), bindings, manner);
    if (!bindings[along] && (type !== "bar" || drawn.length === 0)) lack("a dimension", "dimensions");
    if (drawn.length > 1 || !bindings[along]) {
      const split = bindings.color ? undefined : spareOf();
      const folded = fold(
        source,
        drawn,
        Object.values(bindings).map(({ field }) => field),
        split,
        manner,
      );
      table = folded.table;
      bindings[across] = folded.value;
      bindings[!bindings[along] ? along : !bindings.color ? "color" : type === "line" ? "shape" : "detail"] ??=
        folded.series;
      if (drawn.length > 1) notes.push(`Each of ${quoteSome(drawn.map(({ name }) => name))} is drawn, on one scale.`);
      fields = {
        measures: fields.measures.filter((each) => !drawn.includes(each)),
        dimensions: fields.dimensions.filter((each) => each !== split),
      };
    } else bind(across, drawn[0]);
    if (
      type === "bar" &&
      !given.x &&
      !given.y &&
      table.fields.includes(bindings.x!.field) &&
      isCrowded(table, bindings.x!.field)
    ) {
      [bindings.x, bindings.y] = [
        bindings.y,
        { ...bindings.x!, sort: { field: bindings.y!.field, order: "descending" } },
      ];
      notes.push("The bars lie on their side, longest first, so that their labels have room.");
    }
  }

  function spareOf(): FieldProfile | undefined {
    const axis = fields.dimensions.find(({ name }) => name === bindings.x?.field || name === bindings.y?.field);
    const addsSeries = ({ name, cardinality }: FieldProfile) =>
      !axis || cardinality !== axis.cardinality || !determines(source, axis.name, name);
    return dimensions().find(
      (each) => manner.drawsAll || (each.cardinality > 1 && each.cardinality <= MOST_SERIES && addsSeries(each)),
    );
  }
  const spare = spareOf();
  if (
    spare &&
    table === source &&
    family !== "heatmap" &&
    !bindings.color &&
    (family !== "histogram" || manner.drawsAll)
  ) {
    bind("color", spare);
    notes.push(`${quote(spare.name)} splits the data by colour.`);
  }
  if (manner.drawsAll && table === source && family !== "heatmap")
    bind(type === "line" || type === "scatter" ? "shape" : "detail", dimensions()[0]);
  const left = [...measures(), ...(manner.drawsAll ? dimensions() : [])].map(({ name }) => name);
  if (left.length > 0) {
    notes.push(`${quoteSome(left)} ${left.length > 1 ? "are" : "is"} not drawn; name a field in encodings to show it.`);
    if (manner.drawsAll)
      manner.warn("OPTION_IGNORED", `a ${type} chart has no channel left for ${quoteSome(left)}`, "/intent");
  }
  return { plan: { type, preset: presetOf(family, bindings, manner), bindings, table }, notes };
}

/** Time for a line; for bars, a dimension that names things rather than numbers them. */
function pickDimension(dimensions: FieldProfile[], type: CartesianType, inOrder: boolean): FieldProfile | undefined {
  const time = dimensions.find((each) => each.type === "temporal");
  if (time && type !== "bar") return time;
  if (inOrder) return dimensions[0];
  const varied = dimensions.filter(({ cardinality, name }) => cardinality > 1 && !namesIdentifier(name));
  const few = varied.filter(({ cardinality }) => cardinality <= 60);
  return few.find(({ cardinality }) => cardinality > MOST_SERIES) ?? few[0] ?? varied[0] ?? dimensions[0];
}

function determines(table: Table, field: string, other: string): boolean {
  const [codes, others] = [table.column(field).categories.codes, table.column(other).categories.codes];
  return codes.every((code, row) => code === others[row]);
}

/** Where a dimension multiplies the series, measures of another magnitude would be a heap of flat lines. */
function measuresToDraw(
  measures: FieldProfile[],
  spare: FieldProfile | undefined,
  bindings: Bindings,
  { drawsAll, style }: Manner,
): FieldProfile[] {
  if (drawsAll || (!spare && !bindings.color)) return measures;
  const reach = ({ min = 0, max = 0 }: FieldProfile) => Math.max(-min, max);
  const largest = Math.max(...measures.map(reach));
  const alike = measures.filter((each) => reach(each) * 20 >= largest);
  return alike.slice(0, Math.max(1, Math.floor(style.categorical.length / (spare?.cardinality ?? 1))));
}

/** Several measures become one, with a field that tells them apart. */
function fold(
  table: Table,
  measures: FieldProfile[],
  kept: string[],
  split: FieldProfile | undefined,
  { limits, warn }: Manner,
) {
  const unusedName = (name: string): string => (kept.includes(name) ? unusedName(`${name}_`) : name);
  const additive = measures.every(({ name }) => canBeTotalled(name));
  const [series, value] = [unusedName("measure"), unusedName(additive ? "value" : "average value")];
  const columns = kept.map((field) => table.column(field));
  const parts = split && table.column(split.name).categories;
  const rows = measures.flatMap(({ name }) => {
    const column = table.column(name);
    column.reportSkipped(column.numbers, "number", table.path, warn);
    const label = readable(name);
    return table.rows.map((_, row) => {
      const shared = Object.fromEntries(columns.map((each) => [each.field, each.at(row)]));
      shared[series] = parts ? `${parts.labels[parts.codes[row]]}: ${label}` : label;
      shared[value] = Number.isNaN(column.numbers.values[row]) ? null : column.numbers.values[row];
      return shared;
    });
  });
  const folded = new Table(rows, table.path, { ...limits, rows: limits.rows * 2 });
  folded.column(value).isReported = true;
  const names = measures.map(({ name }) => readable(name));
  return {
    table: folded,
    series: {
      field: series,
      type: "nominal",
      sort: "none",
      title: split ? `${readable(split.name)} and measure` : "Measure",
    } satisfies Binding,
    value: {
      field: value,
      type: "quantitative",
      title: names.length <= 3 ? names.join(", ") : "Value",
    } satisfies Binding,
  };
}

function isCrowded(table: Table, field: string): boolean {
  const column = table.column(field);
  if (column.type !== "nominal") return false;
  const { labels } = column.categories;
  return labels.length > 12 || labels.join("").length > 100;
}

function presetOf(family: CartesianType | "histogram" | "counts", bindings: Bindings, { stacks }: Manner): PatternId {
  const isSplit = bindings.color !== undefined;
  if (family === "histogram") return "histogram";
  if (family === "line") return isSplit ? "multi-series-line" : "simple-line";
  if (family === "area") return "stacked-area";
  if (family === "scatter") return bindings.size ? "bubble-distribution" : "correlation-scatter";
  if (family === "heatmap") return "time-grid-heatmap";
  return !isSplit ? "simple-bar" : stacks || family === "counts" ? "stacked-bar" : "grouped-bar";
}
