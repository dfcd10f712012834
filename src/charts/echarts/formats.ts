// Formats travel in an ECharts option as data, under the key `__oodsFormat`, since JSON holds no functions.
import type { Spec } from "../output.ts";
import { isRecord } from "../request.ts";
import { type NumberStyle, numberFormat, timeFormat, timeSpecifiers } from "../style/formats.ts";
import { safeLabel } from "../style/text.ts";

export interface FormatData extends NumberStyle {
  version: 1;
  /** The key of a data item that holds the value; on an axis, the field that it shows. */
  field: string;
  temporal?: boolean;
  locale: string;
}

export function formatData(
  field: string,
  style: NumberStyle & { temporal?: boolean } = {},
): { __oodsFormat: FormatData } {
  const { format, currency, temporal } = style;
  return { __oodsFormat: { version: 1, field, format, currency, temporal, locale: "en-US" } };
}

/**
 * A copy of an `echartsSpec` that is ready for `setOption`: each format has become a formatter function. No code is
 * evaluated. Maps also need `echarts.registerMap(spec.__registration.name, spec.__registration.geoJson)`.
 */
export function restoreEChartsFormats(option: Spec): Spec {
  const { __registration, ...rest } = option;
  return restore(rest, "") as Spec;
}

function restore(value: unknown, key: string): unknown {
  if (Array.isArray(value)) return value.map((item) => restore(item, key));
  if (!isRecord(value)) return value;
  const { __oodsFormat: data, ...others } = value;
  const restored = Object.fromEntries(Object.entries(others).map(([name, member]) => [name, restore(member, name)]));
  // ECharts escapes what a valueFormatter gives before it writes a tooltip's HTML; it trusts a formatter.
  if (isRecord(data) && data.version === 1)
    restored[key === "tooltip" ? "valueFormatter" : "formatter"] = formatterOf(data as unknown as FormatData);
  return restored;
}

function formatterOf(data: FormatData): (input: unknown) => string {
  const format = data.temporal ? timeFormat(data.format ?? timeSpecifiers.day) : numberFormat(data);
  return (input) => {
    const given = isRecord(input) && isRecord(input.data) ? input.data[data.field] : input;
    const value = Array.isArray(given) ? given.at(-1) : given;
    return typeof value === "number" ? (Number.isNaN(value) ? "" : format(value)) : safeLabel(String(value ?? ""));
  };
}
