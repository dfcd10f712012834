// Writes the bundled font's advance widths to assets/charts, so that drawing need not load a font parser.
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { openSync } from "fontkit";

/** Runs of consecutive code points, each as its first code point followed by widths in font units. */
function runsOf(weight) {
  const font = openSync(
    createRequire(import.meta.url).resolve(`@expo-google-fonts/arimo/${weight}/Arimo_${weight}.ttf`),
  );
  const runs = [];
  let previous;
  for (const point of font.characterSet.filter((each) => font.hasGlyphForCodePoint(each)).sort((a, b) => a - b)) {
    if (point !== previous + 1) runs.push([point]);
    runs.at(-1).push(font.glyphForCodePoint(point).advanceWidth);
    previous = point;
  }
  return { unitsPerEm: font.unitsPerEm, runs };
}

const metrics = { regular: runsOf("400Regular"), bold: runsOf("700Bold") };
writeFileSync(new URL("../assets/charts/arimo-widths.json", import.meta.url), `${JSON.stringify(metrics)}\n`);
