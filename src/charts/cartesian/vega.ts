// Vega and Vega-Lite, loaded at first use and made to measure text by real font metrics.
import type * as Vega from "vega";
import type * as VegaLite from "vega-lite";
import { loadLibrary } from "../libraries.ts";
import type { Measure } from "../style/text.ts";

interface TextItem {
  font?: string;
  fontSize?: number;
  fontWeight?: string | number;
}

export type Generate = (context: { functions: object } | null, expression: object) => (...args: unknown[]) => unknown;

export interface Evaluator extends Record<"operator" | "parameter" | "event" | "handler" | "encode", Generate> {
  codegen: { get(path: string[]): unknown };
}

export interface SvgRenderer {
  mark(markup: object, scene: object): unknown;
  defs(markup: object): void;
}

/** Vega exports these, and its typings omit them. */
interface Untyped {
  textMetrics: { width(item: TextItem, text: unknown): number };
  runtimeContext(dataflow: object): { expr: Evaluator };
  SVGStringRenderer: new () => SvgRenderer;
}

/** How to measure each font that a chart has used. */
export const measures = new Map<string | undefined, Measure>();

let loaded: { vega: typeof Vega & Untyped; vegaLite: typeof VegaLite } | undefined;

export function libraries(): NonNullable<typeof loaded> {
  if (loaded) return loaded;
  const vega = loadLibrary<typeof Vega & Untyped>("vega");
  const estimate = vega.textMetrics.width;
  vega.textMetrics.width = (item, text) =>
    measures.get(item.font)?.(String(text ?? "").trim(), item.fontSize ?? 11, item.fontWeight === "bold") ??
    estimate(item, text);
  loaded = { vega, vegaLite: loadLibrary("vega-lite", vega) };
  return loaded;
}
