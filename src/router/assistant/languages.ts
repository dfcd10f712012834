// The languages that the router speaks: their files, and which of them a request is in.

import { didYouMean, RulingError } from "../../diagnostics/index.ts";
import { isRecord } from "../../feel/host/json.ts";
import { wordCache } from "../cache.ts";
import { fits, type Verdict } from "../checks.ts";
import { readAsset } from "./assets.ts";
import { type LanguageFile, Lexicon, type WordLists } from "./lexicon.ts";
import { WORD_CLASSES } from "./word-classes.ts";

export type Language = "en" | "de";

/** Words join the shipped lists. An acknowledgement, keyed by a route or a reason code, replaces the shipped one. */
export type LanguageAdditions = Partial<Record<Language, { words?: WordLists; acks?: Record<string, string> }>>;

const readJson = (name: string) => JSON.parse(new TextDecoder().decode(readAsset(name)));

const TAGS: [RegExp, Language | undefined][] = [
  [/^(en|eng|english)([-_.]|$)/i, "en"],
  [/^(de|deu|ger|german|deutsch)([-_.]|$)/i, "de"],
  [/^(und|auto)$/i, undefined],
];
const GERMAN_SPELLING = /[^aeioq]ue[^s]|ae[^l]|oe[^smt]|sch[^eo]|ung$|cht|tz|[^a]ier(e|en)?$|^z[uw]|lich|keit|heit/;
/** The language is detected from this many words at the start of a text. */
const WORDS_TO_TELL = 60;
const MAX_CACHED_WORDS = 4_000;

/** How strongly one word, or a whole text, speaks for each language. */
interface Evidence {
  en: number;
  de: number;
  germanSpelling: number;
  foreign: number;
  words: number;
}
const NO_EVIDENCE: Evidence = { en: 0, de: 0, germanSpelling: 0, foreign: 0, words: 0 };

function checkAdditions(additions: LanguageAdditions): void {
  const fail = (entry: string, message: string, hint?: string) => {
    throw new RulingError("invalid-router-words", `${entry} ${message}`, { entry }, hint);
  };
  const entriesOf = (entry: string, value: unknown, names?: readonly string[]): [string, unknown][] => {
    if (!isRecord(value)) return fail(entry, "must be an object");
    const unknown = Object.keys(value).find((name) => names && !names.includes(name));
    if (unknown === undefined) return Object.entries(value);
    return fail(`${entry}.${unknown}`, "is unknown", didYouMean(unknown, names!) ?? `there are ${names!.join(", ")}`);
  };
  for (const [language, parts] of entriesOf("languages", additions, ["en", "de"])) {
    for (const [part, content] of entriesOf(language, parts, ["words", "acks"])) {
      for (const [name, value] of entriesOf(
        `${language}.${part}`,
        content,
        part === "words" ? WORD_CLASSES : undefined,
      )) {
        const entry = `${language}.${part}.${name}`;
        if (part === "acks") {
          if (!fits(value, "ack")) fail(entry, "must be 1 to 240 characters of text");
        } else if (!Array.isArray(value) || value.some((each) => typeof each !== "string")) {
          fail(entry, "must be a list of strings");
        }
      }
    }
  }
}

export class Languages {
  readonly #more: LanguageAdditions;
  readonly #lexicons: Partial<Record<Language, Lexicon>> = {};
  #foreign: Set<string> | undefined;
  readonly #evidenceOf = wordCache(MAX_CACHED_WORDS, (token) => this.#weigh(token));

  constructor(more: LanguageAdditions = {}) {
    checkAdditions(more);
    this.#more = more;
  }

  lexicon(language: Language): Lexicon {
    this.#lexicons[language] ??= new Lexicon(
      readJson(`${language}.json`) as LanguageFile,
      this.#more[language]?.words ?? {},
      () => this.lexicon(language === "en" ? "de" : "en"),
    );
    return this.#lexicons[language];
  }

  /** The reason's own acknowledgement, or else the route's. A speaker of another language is answered in English. */
  ack(spoken: Language | "other", { route, reason_code }: Verdict): string {
    const language = spoken === "other" ? "en" : spoken;
    const [added = {}, shipped] = [this.#more[language]?.acks, this.lexicon(language).file.acks];
    const own = [added, shipped].find((acks) => Object.hasOwn(acks, reason_code));
    return own?.[reason_code] ?? added[route] ?? shipped[route];
  }

  /**
   * `spoken` is the language to answer in: the tag's, or else the text's. `written` is the one to read the text in,
   * which differs where a user set to German plainly speaks English.
   */
  identify(
    tag: string | null | undefined,
    tokens: readonly string[],
  ): { spoken: Language | "other"; written: Language } {
    const known = tag ? TAGS.find(([pattern]) => pattern.test(tag.trim())) : [];
    const tagged = known ? known[1] : "other";
    let { en, de, germanSpelling, foreign, words } = NO_EVIDENCE;
    for (const token of tokens.slice(0, WORDS_TO_TELL)) {
      const evidence = this.#evidenceOf(token);
      en += evidence.en;
      de += evidence.de;
      germanSpelling += evidence.germanSpelling;
      foreign += evidence.foreign;
      words += evidence.words;
    }
    const written = de + germanSpelling - en + (tagged === "de" ? 2 : tagged === "en" ? -1 : 0) > 0 ? "de" : "en";
    const native = Math.max(en, de);
    const isForeign = foreign * 3 > native * (native > words ? 2 : 1) || (native === 0 && words > 3);
    return { spoken: tagged ?? (isForeign ? "other" : written), written };
  }

  #weigh(token: string): Evidence {
    if (/^[\d\n",;:.!?]/.test(token)) return NO_EVIDENCE;
    // The file's words are stored normalised, since removing their accents would add over a millisecond to the start.
    this.#foreign ??= new Set(Object.values(readJson("other-languages.json")).join(" ").split(" "));
    return {
      en: this.lexicon("en").evidenceOf(token),
      de: this.lexicon("de").evidenceOf(token),
      germanSpelling: Number(GERMAN_SPELLING.test(token)),
      foreign: Number(this.#foreign.has(token) || token[0] > "z"),
      words: 1,
    };
  }
}
