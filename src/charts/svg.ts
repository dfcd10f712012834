// Makes a library's SVG a standalone, accessible document whose bytes depend on nothing but the request.
import { escapeMarkup, NOT_IN_XML } from "../diagnostics/markup.ts";
import type { Picture, Size } from "./chart.ts";

const MIN_LAYOUT: Size = { width: 240, height: 180 };

/** Labels have no room in a tiny picture, so it is laid out larger and then scaled down by this factor. */
export function reductionFor({ width = Infinity, height = Infinity }: Partial<Size>): number {
  return Math.min(1, width / MIN_LAYOUT.width, height / MIN_LAYOUT.height);
}

/** What lies inside the root element of a library's SVG. */
export const contentOf = (svg: string): string => svg.slice(svg.indexOf(">") + 1, svg.lastIndexOf("</svg>"));

export interface SvgOptions extends Size {
  name: string;
  description: string;
  /** Starts every id, so that several charts can share a page. */
  prefix: string;
}

export function finishSvg(picture: Picture, { name, description, prefix, width, height }: SvgOptions): string {
  let body = picture.markup;
  if (body.includes("<defs")) body = renumberIds(body, prefix);
  if (picture.width !== width || picture.height !== height) {
    body = `<g transform="scale(${width / picture.width} ${height / picture.height})">${body}</g>`;
  }
  const root =
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}"` +
    ` role="img" aria-label="${escapeMarkup(name)}" aria-describedby="${prefix}-desc">`;
  const alternative = `<title>${escapeMarkup(name)}</title><desc id="${prefix}-desc">${escapeMarkup(description)}</desc>`;
  return `${root}${alternative}${body}</svg>`.replace(NOT_IN_XML, " ");
}

function renumberIds(body: string, prefix: string): string {
  const numbers = new Map<string, number>();
  return body.replace(
    / (id="|(?:fill|stroke|clip-path)="url\(#)([^")]+)/g,
    (whole, before: string, id: string, at: number) => {
      // Users' text is escaped, so a match inside a tag is a real attribute, and a match outside one is text.
      if (body.lastIndexOf("<", at) < body.lastIndexOf(">", at)) return whole;
      if (!numbers.has(id)) numbers.set(id, numbers.size);
      return ` ${before}${prefix}-${numbers.get(id)}`;
    },
  );
}
