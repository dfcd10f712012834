// Splits text into words, and normalises their letter case, accents and apostrophes.

const BEYOND_ASCII = /[^ -~\t-\r]/;
const GERMAN_LETTERS: Record<string, string> = { ä: "ae", ö: "oe", ü: "ue", ß: "ss" };

// Patterns with Unicode classes take milliseconds to compile, so plain text has patterns of its own.
// A mark ends a clause only before a space, so that "report.pdf" and "3,50" stay in theirs.
const patternsFor = (letter: string, flags: string) => ({
  words: new RegExp(`${letter}+`, flags),
  wordsAndMarks: new RegExp(`${letter}+|[,;:.!?](?=[\\s"]|$)|["\\n]`, flags),
});
const PLAIN = patternsFor("[a-z0-9]", "g");
let unicode: typeof PLAIN | undefined;

const spellOut = (text: string) =>
  text
    .toLowerCase()
    .replace(/['`´‘’ʼ\u00ad\u200b\ufeff]/g, "")
    .replace(/[“”„«»]/g, '"')
    .replace(/[äöüß]/g, (letter) => GERMAN_LETTERS[letter]);

export function fold(text: string): string {
  const spelt = spellOut(text);
  if (!BEYOND_ASCII.test(spelt)) return spelt;
  // Unicode normalisation sorts each run of combining marks, in time that grows with the square of its length.
  const composed = spelt.replace(/\p{M}{30,}/gu, "").normalize("NFKC");
  return spellOut(composed)
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC");
}

function cut(text: string, into: keyof typeof PLAIN): string[] {
  const folded = fold(text);
  if (!BEYOND_ASCII.test(folded)) return folded.match(PLAIN[into]) ?? [];
  unicode ??= patternsFor("[\\p{L}\\p{N}\\p{M}]", "gu");
  return folded.match(unicode[into]) ?? [];
}

export const wordsOf = (text: string): string[] => cut(text, "words");

/** The words, and between them quotation marks and the marks that end a clause. */
export const wordsAndMarksOf = (text: string): string[] => cut(text, "wordsAndMarks");
