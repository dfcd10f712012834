// The values that were redacted from one evaluation, and the forms in which they may turn up again.
import { collect } from "./data.ts";

/** Another letter case, or spaces around it, do not make a text another. Nor do leading zeros or rounding to a double. */
function fold(text: string): string {
  const trimmed = text.trim().toLowerCase();
  return /^[-+]?[\d.]+(?:e[-+]?\d+)?$/.test(trimmed) && Number.isFinite(+trimmed) ? String(+trimmed) : trimmed;
}

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** Among more digits than this, each search would take long, and would find most short numbers anyway. */
const MAX_SEARCHED_DIGITS = 10_000;

export class Secrets {
  private readonly written = new Set<string>();
  private readonly values: ReadonlySet<string>;
  private readonly keys: ReadonlySet<string>;
  /** The words of each value, by the first of them. */
  private phrases: Map<string, string[][]> | undefined;
  private digits: string | undefined;

  constructor(removed: readonly unknown[]) {
    const keys = new Set<string>();
    collect(removed, this.written, keys);
    this.values = new Set(Array.from(this.written, fold));
    this.keys = new Set(Array.from(keys, fold));
  }

  isValue(text: string): boolean {
    return this.values.has(fold(text));
  }

  /** A redacted context may be keyed by data, such as addresses. */
  isValueOrKey(text: string): boolean {
    const folded = fold(text);
    return this.values.has(folded) || this.keys.has(folded);
  }

  /** Whether the words of a redacted value stand in the text. */
  isIn(text: string): boolean {
    if (!this.phrases) {
      this.phrases = new Map();
      for (const words of Array.from(this.written, wordsOf))
        if (!this.phrases.get(words[0])?.push(words)) this.phrases.set(words[0], [words]);
    }
    const words = wordsOf(text);
    const startsAt = (phrase: readonly string[], start: number): boolean =>
      phrase.every((word, at) => words[start + at] === word);
    return words.some((word, start) => this.phrases!.get(word)?.some((phrase) => startsAt(phrase, start)));
  }

  /** Whether a whole number's digits may follow each other in a redacted value, as `870` does in `4929 8703`. */
  hasDigits(number: string): boolean {
    this.digits ??= Array.from(this.written, (text) => text.replace(/\D/g, "")).join(" ");
    return this.digits.length > MAX_SEARCHED_DIGITS ? /^\d+$/.test(number) : this.digits.includes(number);
  }
}
