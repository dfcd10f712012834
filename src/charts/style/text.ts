// Measures text by real font metrics, and shortens or wraps it to fit.
import arimo from "../../../assets/charts/arimo-widths.json" with { type: "json" };

/** The width of one line of text in pixels. */
export type Measure = (text: string, size: number, bold?: boolean) => number;

type Advance = (codePoint: number) => number | undefined;

function tabulated({ unitsPerEm, runs }: typeof arimo.regular): Advance {
  const widths = new Map<number, number | undefined>();
  return (codePoint) => {
    if (!widths.has(codePoint) && codePoint <= 0xffff) {
      const run = runs.find((each) => codePoint >= each[0] && codePoint < each[0] + each.length - 1);
      widths.set(codePoint, run && run[codePoint - run[0] + 1] / unitsPerEm);
    }
    return widths.get(codePoint);
  };
}

const bundled = [tabulated(arimo.regular), tabulated(arimo.bold)];

function measuring([regular, heavy = regular]: Advance[]): Measure {
  return (text, size, bold) => {
    const advance = bold ? heavy : regular;
    let width = 0;
    for (let at = 0; at < text.length; at++) {
      const codePoint = text.codePointAt(at)!;
      if (codePoint > 0xffff) at++;
      // A character that the font lacks is drawn in a fallback font. An ideograph is one em wide, an emoji a little
      // more.
      width += advance(codePoint) ?? (codePoint > 0xffff ? 1.3 : 1);
    }
    return width * size;
  };
}

export const bundledMeasure = measuring(bundled);

export async function measureFromFiles(files: string[]): Promise<Measure> {
  const { open } = await import("fontkit");
  const fonts = await Promise.all(files.map((file) => open(file)));
  return measuring(
    fonts.map((opened, weight): Advance => {
      const font = "fonts" in opened ? opened.fonts[0] : opened;
      return (codePoint) =>
        font.hasGlyphForCodePoint(codePoint)
          ? font.glyphForCodePoint(codePoint).advanceWidth / font.unitsPerEm
          : bundled[weight](codePoint);
    }),
  );
}

export function bundledFontCovers(text: string): boolean {
  return (text.match(/[^\s -~]/gu) ?? []).every((character) => bundled[0](character.codePointAt(0)!) !== undefined);
}

/** The width of text in one font. */
export type Ruler = (text: string) => number;

export function widest(texts: Iterable<string>, ruler: Ruler): number {
  let most = 0;
  for (const text of texts) most = Math.max(most, ruler(text));
  return most;
}

const MAX_LINE_LENGTH = 2000;

function oneLine(text: string): string {
  if (text.length <= MAX_LINE_LENGTH && !/^ | $| {2}|[^\S ]/.test(text)) return text;
  return text.slice(0, MAX_LINE_LENGTH).replace(/\s+/g, " ").trim();
}

// Accents, and the parts of an emoji or of an Indic syllable, are not cut from what they belong to.
const CHARACTER = /.(?:[\p{M}\p{Emoji_Modifier}]|\u200d.)*/gsu;

/** How many of the leading characters fit. */
function fitting(characters: string[], room: number, ruler: Ruler): number {
  let [count, used] = [0, 0];
  for (; count < characters.length; count++) {
    used += ruler(characters[count]);
    if (used > room) break;
  }
  return count;
}

/** One line that fits, with an ellipsis in place of what does not. `tail` is the share of the room kept for the end. */
export function shorten(text: string, room: number, ruler: Ruler, tail = 0): string {
  const line = oneLine(text);
  if (ruler(line) <= room) return line;
  const characters = line.match(CHARACTER) ?? [];
  const left = room - ruler("…");
  const end = characters.slice(characters.length - fitting(characters.toReversed(), left * tail, ruler)).join("");
  const start = characters.slice(0, fitting(characters, left - ruler(end), ruler)).join("");
  return `${start.trimEnd()}…${end}`;
}

/** Shortens labels at the end or, where that would make two of them alike, in the middle. */
export function shortenAll(texts: readonly string[], room: number, ruler: Ruler): string[] {
  const short = texts.map((text) => shorten(text, room, ruler));
  return new Set(short).size === new Set(texts).size ? short : texts.map((text) => shorten(text, room, ruler, 0.5));
}

// Chinese and Japanese have no spaces, and break before any character but a mark of punctuation.
const BREAKS = /(?<= )|(?<=[^\d ][-/_])|(?=[\u3041-\u30fa\u3400-\u9fff])/;

/** Breaks text between words into at most `most` lines that fit. */
export function wrap(text: string, room: number, most: number, ruler: Ruler): string[] {
  const line = oneLine(text);
  if (most === 1 || ruler(line) <= room) return [shorten(line, room, ruler)];
  const lines = [""];
  for (const word of line.split(BREAKS)) {
    const last = lines.length - 1;
    if (lines[last] && lines.length < most && ruler((lines[last] + word).trimEnd()) > room) lines.push(word);
    else lines[last] += word;
  }
  return lines.map((each) => shorten(each, room, ruler));
}

export const isCut = (lines: readonly string[]) => lines.some((line) => line.endsWith("…"));

/**
 * Both libraries use text as keys of plain objects, where "constructor" is taken; ECharts even writes to the prototype
 * of all objects when it measures "__proto__". A trailing space avoids that, and is not seen.
 */
export function safeLabel(text: string): string {
  if (text.includes("\n")) return text.split("\n").map(safeLabel).join("\n");
  return text.trimEnd() in Object.prototype ? `${text} ` : text;
}
