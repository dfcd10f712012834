// Computes the statistics of a field that chart suggestions use.
import type { FieldProfile } from "../output.ts";
import type { FieldType } from "../request.ts";
import { EMPTY, MISSING } from "../style/formats.ts";
import { isRegular, unitOf } from "./dates.ts";
import { namesLatitude, namesLongitude, namesRegion } from "./names.ts";
import { present, quantile, sumOf } from "./numbers.ts";
import type { Column } from "./table.ts";

const rounded = (value: number) => (Number.isFinite(value) ? Number(value.toFixed(6)) + 0 : 0);

export function profileOf(column: Column, type: FieldType = column.type): FieldProfile {
  const name = column.field;
  const base = { name, type, role: type === "quantitative" ? "measure" : "dimension", geoKind: "none" } as const;
  if (type === "nominal" || (type === "ordinal" && column.numbers.unreadable > 0)) {
    const { codes, labels } = column.categories;
    const isValue = labels.map((label) => label !== MISSING && label !== EMPTY);
    const count = codes.reduce((sum, code) => sum + Number(isValue[code]), 0);
    const geoKind = namesRegion(name) ? "region" : "none";
    return { ...base, ...variety(isValue.filter(Boolean).length, count), geoKind };
  }
  const sorted = present((type === "temporal" ? column.instants : column.numbers).values).sort();
  const distinct = sorted.filter((value, at) => value !== sorted[at - 1]);
  const profile = { ...base, ...variety(distinct.length, sorted.length) };
  if (sorted.length === 0) return profile;
  if (type === "temporal") {
    const unit = unitOf(distinct);
    const temporalGranularity =
      unit === "year" || unit === "quarter" || unit === "month" || unit === "day" ? unit : "time";
    return { ...profile, temporalGranularity, temporalRegular: isRegular(distinct, unit) };
  }
  const within = (degrees: number) => sorted[0] >= -degrees && sorted[sorted.length - 1] <= degrees;
  const geoKind = namesLatitude(name) && within(90) ? "lat" : namesLongitude(name) && within(180) ? "lon" : "none";
  return { ...profile, ...statistics(sorted), geoKind };
}

function variety(cardinality: number, count: number) {
  return { cardinality, distinctRatio: rounded(cardinality / count) };
}

function statistics(sorted: Float64Array) {
  const mean = sumOf(sorted) / sorted.length;
  const [lower, upper] = [quantile(sorted, 0.25), quantile(sorted, 0.75)];
  const fence = 1.5 * (upper - lower);
  let [squares, cubes, outlierCount] = [0, 0, 0];
  for (const value of sorted) {
    const deviation = value - mean;
    squares += deviation * deviation;
    cubes += deviation * deviation * deviation;
    if (value < lower - fence || value > upper + fence) outlierCount++;
  }
  const stddev = Math.sqrt(squares / sorted.length);
  return {
    min: rounded(sorted[0]),
    max: rounded(sorted[sorted.length - 1]),
    mean: rounded(mean),
    stddev: rounded(stddev),
    skew: rounded(cubes / sorted.length / stddev ** 3),
    outlierCount,
    hasNegative: sorted[0] < 0,
    hasZero: sorted.includes(0),
    isInteger: sorted.every(Number.isInteger),
  };
}
