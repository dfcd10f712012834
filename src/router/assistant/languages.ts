// The languages that the router speaks: their files, and which of them a request is in.
import { readFileSync } from "node:fs";
import { wordsOf } from "../words.ts";
import { type LanguageFile, Lexicon, type WordLists } from "./lexicon.ts";

export type Language = "en" | "de";

/** The built chunks lie one folder below the package's root, and this source file three. */
const ASSETS = new URL(import.meta.url.endsWith(".ts") ? "../../../assets/router/" : "../assets/router/", import.meta.url);

export const readAsset = (name: string): Uint8Array => readFileSync(new URL(name, ASSETS));
const readJson = (name: string) => JSON.parse(new TextDecoder().decode(readAsset(name)));

const TAGS: [RegExp, Language | undefined][] = [
  [/^(en|eng|english)([-_.]|$)/i, "en"],
  [/^(de|deu|ger|german|deutsch)([-_.]|$)/i, "de"],
  [/^(und|auto)$/i, undefined],
];
const GERMAN_SPELLING = /[^aeioq]ue[^s]|ae[^l]|oe[^smt]|sch[^eo]|ung$|cht|tz|[^a]ier(e|en)?$|^z[uw]|lich|keit|heit/;
/** A language shows in its first words. */
const WORDS_TO_TELL = 60;

export class Languages {
  readonly #more: Partial<Record<Language, WordLists>>;
  readonly #lexicons: Partial<Record<Language, Lexicon>> = {};
  #foreign: Set<string> | undefined;

  constructor(more: Partial<Record<Language, WordLists>> = {}) {
    this.#more = more;
  }

  lexicon(language: Language): Lexicon {
    this.#lexicons[language] ??= new Lexicon(
      readJson(`${language}.json`) as LanguageFile,
      this.#more[language],
      language === "en" ? undefined : this.lexicon("en"),
    );
    return this.#lexicons[language];
  }

  /**
   * `spoken` is the language to answer in: the tag's, or else the text's. `written` is the one to read the text in,
   * which differs where a user set to German plainly speaks English.
   */
  identify(tag: string | null | undefined, tokens: readonly string[]): { spoken: Language | "other"; written: Language } {
    const known = tag ? TAGS.find(([pattern]) => pattern.test(tag.trim())) : [];
    const tagged = known ? known[1] : "other";
    const words = tokens.slice(0, WORDS_TO_TELL).filter((token) => /^[^\d\n,;:.!?]/.test(token));
    const evidence = (language: Language) =>
      words.reduce((sum, word) => sum + this.lexicon(language).evidenceOf(word), 0);
    const [en, de] = [evidence("en"), evidence("de")];
    const spelling = words.filter((word) => GERMAN_SPELLING.test(word)).length;
    const written = de + spelling - en + (tagged === "de" ? 2 : tagged === "en" ? -1 : 0) > 0 ? "de" : "en";
    return { spoken: tagged ?? (this.#isForeign(words, Math.max(en, de)) ? "other" : written), written };
  }

  #isForeign(words: string[], evidence: number): boolean {
    this.#foreign ??= new Set(wordsOf(Object.values(readJson("other-languages.json")).join(" ")));
    const foreign = words.filter((word) => this.#foreign!.has(word) || word[0] > "z").length;
    return foreign * 3 > evidence * (evidence > words.length ? 2 : 1) || (evidence === 0 && words.length > 3);
  }
}
