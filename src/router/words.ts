// Cuts text into words, spelt one way whatever the letter case, accents and apostrophes.

const WORD = /[\p{L}\p{N}\p{M}]+/gu;
// A mark ends a clause only before a space, so that "report.pdf" and "3,50" stay in theirs.
const WORD_OR_MARK = /[\p{L}\p{N}\p{M}]+|[,;:.!?](?=\s|$)|\n/gu;
const BEYOND_ASCII = /[^ -~\s]/;
// Normalising sorts each pile of accents, in time that grows with the square of its height.
const PILED_MARKS = /\p{M}{30,}/gu;
const GERMAN_LETTERS: Record<string, string> = { ä: "ae", ö: "oe", ü: "ue", ß: "ss" };

export function fold(text: string): string {
  if (!BEYOND_ASCII.test(text)) return text.toLowerCase().replace(/['`]/g, "");
  return text
    .replace(PILED_MARKS, "")
    .replace(/['`´‘’ʼ\u00ad\u200b\ufeff]/g, "")
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[äöüß]/g, (letter) => GERMAN_LETTERS[letter])
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC");
}

export function wordsOf(text: string): string[] {
  return fold(text).match(WORD) ?? [];
}

/** The words, and between them the punctuation marks that end a clause. */
export function wordsAndMarksOf(text: string): string[] {
  return fold(text).match(WORD_OR_MARK) ?? [];
}
