// Vega and Vega-Lite, loaded at first use and made to measure text by real font metrics.
import type * as Vega from "vega";
import type * as VegaLite from "vega-lite";
import { loadLibrary } from "../libraries.ts";
import type { Style } from "../style/brands.ts";

/** Vega exports this object so that a program without a canvas can supply `width`. Its typings omit it. */
interface TextMetrics {
  width(item: { font?: string; fontSize?: number; fontWeight?: string | number }, text: unknown): number;
}

const measures = new Map<string | undefined, Style["measure"]>();

export const measureWith = ({ font, measure }: Style) => void measures.set(font, measure);

type Library = typeof Vega & { textMetrics: TextMetrics };

let vega: Library | undefined;
let vegaLite: typeof VegaLite | undefined;

export function loadVega(): typeof Vega {
  if (vega) return vega;
  vega = loadLibrary<Library>("vega");
  const estimate = vega.textMetrics.width;
  vega.textMetrics.width = (item, text) =>
    measures.get(item.font)?.(String(text ?? "").trim(), item.fontSize ?? 11, item.fontWeight === "bold") ??
    estimate(item, text);
  return vega;
}

export function loadVegaLite(): typeof VegaLite {
  vegaLite ??= loadLibrary<typeof VegaLite>("vega-lite", loadVega());
  return vegaLite;
}
