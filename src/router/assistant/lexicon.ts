// One language's word lists, and the search for their words and phrases in a text.
import { wordCache } from "../cache.ts";
import { fold, wordsOf } from "../words.ts";
import {
  ACTIONS,
  type Action,
  GRAMMAR,
  type Grammar,
  RISKY_ACTIONS,
  type Thing,
  WORD_CLASSES,
  type WordClass,
} from "./word-classes.ts";

export type WordLists = Partial<Record<WordClass, string[]>>;

/** A file of assets/router/. Each string of a list holds entries with commas between them. */
export interface LanguageFile {
  acks: Record<string, string>;
  /** Whether a request may end in its verb, and long words are made of short ones, as in German. */
  verbLast: boolean;
  compounds: boolean;
  /** Whether a word may have lost the dots of an umlaut. */
  umlauts: boolean;
  /** Whether the other language's verbs and nouns are in common use. */
  loanWords: boolean;
  /** Stemming rules: pairs of an ending and the replacement that turns the word into a listed form. */
  endings: [string, string][];
  /** Pairs of lists whose entries contradict each other. */
  opposites: [string, string][];
  words: WordLists;
}

export interface Meaning {
  grammar: Grammar[];
  actions: Action[];
  things: Thing[];
}

/** A word, or a listed phrase, with its classes. */
export interface Term extends Meaning {
  /** Its place among the terms of its text. */
  index: number;
  words: string[];
  /** The punctuation before it. */
  pause?: "comma" | "stop";
  /** Whether it stands in the text as it does in the list, which for a German verb is the infinitive. */
  listed: boolean;
  /** For a word that no list has, the classes of the key words that it may be a typo of. */
  resembles: readonly WordClass[];
}

interface Phrase {
  /** The words that follow the first at once. */
  next: string[];
  /** The words that come after a gap. */
  later: string[];
  /** Whether those must end the clause, as a separable verb's particle does. */
  separable: boolean;
  meaning: Meaning;
}

/** What the lists say of a word, whatever stands around it. */
interface Entry {
  /** The word, then the forms that it may be an inflection of. */
  forms: string[];
  /** The classes that the word is listed under, exactly as it is spelt. */
  listed: Meaning | undefined;
  /** The phrases that it may open. */
  phrases: readonly Phrase[];
  /** Its meaning outside any phrase, and its `resembles`. */
  meaning: Meaning;
  resembles: readonly WordClass[];
}

/** The spellings that are one slip away from the listed words with one first letter. */
interface NearMisses {
  /** The verbs that must not be missed, by each spelling that lacks one inner letter. */
  clipped: Map<string, Meaning>;
  /** The classes of verbs and media, by each spelling that `shortened` gives. */
  keyWords: Map<string, WordClass[]>;
}

/** A word of a text, ready for the search for phrases. */
interface Word {
  entry: Entry;
  pause: Term["pause"];
  /** Whether an earlier word has claimed it as the rest of its phrase. */
  particle: boolean;
}

const MAX_CACHED_WORDS = 4_000;
const MAX_GAP = { phrase: 6, separable: 14 };
const MAX_MISSPELT_LENGTH = 12;
const MAX_COMPOUND_LENGTH = 40;
const MIN_PART_LENGTH = 4;
const MIN_CLIPPED_LENGTH = 6;
/** A "Passwortdatei" is a file, and a secret as well. */
const CARRIED_OVER: Thing[] = ["secret", "system"];
const URGENT: Action[] = ["do.stop", ...RISKY_ACTIONS];
const NOTHING: Meaning = { grammar: [], actions: [], things: [] };
const NO_NEAR_MISSES: NearMisses = { clipped: new Map(), keyWords: new Map() };
const NUMBER = meaningOfClass("number");
/** Among tokens, this is a quotation mark. In the lexicon, it is the placeholder for quoted text. */
export const QUOTATION = '"';
const CITED = meaningOfClass("citation");
const PARTICLE = meaningOfClass("particle");
const PAUSES = new Map<string, Term["pause"]>([..."\n.!?;"].map((mark) => [mark, "stop"]));
PAUSES.set(",", "comma").set(":", "comma");

const isEmpty = ({ grammar, actions, things }: Meaning) => grammar.length + actions.length + things.length === 0;

/** The word, and the word without each one of its letters but the first. */
function shortened(word: string): string[] {
  const spellings: string[] = [];
  for (let at = 1; at <= word.length; at++) spellings.push(word.slice(0, at) + word.slice(at + 1));
  return spellings;
}

/** Nearly every test fails at the last letter, which a loop finds sooner than a call of `String.endsWith`. */
function endsWith(word: string, ending: string): boolean {
  for (let back = 1; back <= ending.length; back++)
    if (word.charCodeAt(word.length - back) !== ending.charCodeAt(ending.length - back)) return false;
  return true;
}

function meaningOfClass(wordClass: WordClass): Meaning {
  const within = (classes: readonly string[]) => classes.includes(wordClass);
  return { ...NOTHING, [within(GRAMMAR) ? "grammar" : within(ACTIONS) ? "actions" : "things"]: [wordClass] };
}

function union(meanings: Meaning[]): Meaning {
  if (meanings.length < 2) return meanings[0] ?? NOTHING;
  const both = <Item>(first: Item[], second: Item[]) =>
    first.length === 0 ? second : second.length === 0 ? first : [...new Set([...first, ...second])];
  return meanings.reduce((first, second) => ({
    grammar: both(first.grammar, second.grammar),
    actions: both(first.actions, second.actions),
    things: both(first.things, second.things),
  }));
}

/** Normalises a user's entry like the shipped ones: "E-Mail " becomes "e mail". */
function tidyEntry(entry: string): string {
  const part = (text: string) => wordsOf(text).join(" ");
  return entry.includes("...") ? entry.split("...").map(part).join(" ... ") : entry.split("|").map(part).join("|");
}

/** "throw ... away" allows words between its parts, and "ab|schicken" is a separable verb. */
function phraseOf([entry, meaning]: [string, Meaning]): Phrase {
  if (!entry.includes(" ")) return { next: [], later: entry.split("|", 1), separable: true, meaning };
  const next = entry.split(" ").slice(1);
  const gap = next.indexOf("...");
  return { next, later: gap < 0 ? [] : next.splice(gap).slice(1), separable: false, meaning };
}

export class Lexicon {
  readonly file: LanguageFile;
  readonly #words = new Map<string, Meaning>();
  readonly #entryOf = wordCache(MAX_CACHED_WORDS, (word) => this.#lookUp(word));
  /** The entries of several words, by the first. Most are never looked at, so each is parsed when it is first needed. */
  readonly #unparsed = new Map<string, [string, Meaning][]>();
  readonly #phrases = new Map<string, Phrase[]>();
  readonly #opposites = new Map<string, number>();
  /** The other language, whose verbs and nouns a speaker may mix in. */
  readonly #lender: () => Lexicon;
  #initials: Set<string> | undefined;
  readonly #nearMisses = new Map<string, NearMisses>();

  constructor(file: LanguageFile, more: WordLists, lender: () => Lexicon) {
    this.file = file;
    this.#lender = lender;
    for (const wordClass of WORD_CLASSES) {
      const meaning = meaningOfClass(wordClass);
      const added = (more[wordClass] ?? []).flatMap((list) => list.split(",")).map(tidyEntry);
      for (const entry of fold([...(file.words[wordClass] ?? []), ...added].join(", ")).split(", "))
        this.#add(entry, meaning);
    }
    file.opposites.flat().forEach((list, side) => {
      for (const word of wordsOf(list)) this.#opposites.set(word, side);
    });
  }

  #add(entry: string, meaning: Meaning): void {
    const space = entry.indexOf(" ");
    const bar = space < 0 ? entry.indexOf("|") : -1;
    if (space < 0 && bar < 0) {
      const known = this.#words.get(entry);
      this.#words.set(entry, known ? union([known, meaning]) : meaning);
      return;
    }
    const first = bar < 0 ? entry.slice(0, space) : entry.slice(bar + 1);
    if (!this.#unparsed.get(first)?.push([entry, meaning])) this.#unparsed.set(first, [[entry, meaning]]);
    if (bar < 0) return;
    this.#add(entry.slice(0, bar) + first, meaning);
    this.#add(`${entry.slice(0, bar)}zu${first}`, meaning);
  }

  #phrasesFrom(first: string): readonly Phrase[] {
    const entries = this.#unparsed.get(first);
    if (entries && !this.#phrases.has(first)) this.#phrases.set(first, entries.map(phraseOf));
    return entries ? this.#phrases.get(first)! : [];
  }

  /** The word, and the forms that it may be an inflection of. */
  #formsOf(word: string): string[] {
    const forms = [word];
    if (this.#words.get(word)?.grammar.length) return forms;
    for (const rule of this.file.endings) {
      const stem = word.length - rule[0].length;
      if (stem > 2 && endsWith(word, rule[0])) forms.push(word.slice(0, stem) + rule[1]);
    }
    return forms;
  }

  /** A listed word means what its lists say. "Deleting" is listed as the assistant's work, and is still a verb. */
  #meaningOf(forms: string[]): Meaning {
    const listed = this.#words.get(forms[0]);
    if (listed && !listed.things.includes("work")) return listed;
    let meaning = NOTHING;
    for (const form of forms) {
      const found = this.#words.get(form);
      if (found) meaning = meaning === NOTHING ? found : union([meaning, found]);
    }
    return meaning;
  }

  /** Finds the verb or noun that is one typo away from a word. Wider guesses would mistake real words for typos. */
  #misspelt(word: string): Meaning {
    if (word.length < MIN_PART_LENGTH || word.length > MAX_MISSPELT_LENGTH) return NOTHING;
    for (let at = 0; at < word.length; at++) {
      const [before, letter, after] = [word.slice(0, at), word[at], word.slice(at + 1)];
      const spellings = at > 0 && after ? [before + after[0] + letter + after.slice(1)] : [];
      if (word.length > MIN_PART_LENGTH)
        spellings.push(letter === after[0] ? before + after : before + letter + letter + after);
      if (this.file.umlauts && "aou".includes(letter)) spellings.push(`${before}${letter}e${after}`);
      for (const spelling of spellings) {
        const meaning = this.#meaningOf(this.#formsOf(spelling));
        if (!isEmpty(meaning) && meaning.grammar.length === 0) return meaning;
      }
    }
    return NOTHING;
  }

  /** Listing them for all letters at once would hold up the first request with an unknown word for milliseconds. */
  #nearMissesOf(letter: string): NearMisses {
    const known = this.#nearMisses.get(letter);
    if (known) return known;
    // A text in another script has thousands of first letters, and no listed word shares them.
    this.#initials ??= new Set(Array.from(this.#words.keys(), (word) => word[0]));
    if (!this.#initials.has(letter)) return NO_NEAR_MISSES;
    const [clipped, keyWords] = [new Map<string, Meaning>(), new Map<string, WordClass[]>()];
    this.#words.forEach(({ actions, things }, word) => {
      if (word[0] !== letter) return;
      if (word.length >= MIN_CLIPPED_LENGTH && actions.some((action) => URGENT.includes(action))) {
        const meaning = { ...NOTHING, actions };
        for (const spelling of shortened(word).slice(0, -2)) clipped.set(spelling, meaning);
      }
      const classes = [...actions, ...things.filter((thing) => thing === "image" || thing === "video")];
      if (classes.length > 0 && word.length >= MIN_PART_LENGTH && word.length <= MAX_MISSPELT_LENGTH)
        for (const spelling of shortened(word)) keyWords.set(spelling, classes);
    });
    this.#nearMisses.set(letter, { clipped, keyWords });
    return { clipped, keyWords };
  }

  /** The stop word or risky verb that a word would be with one more letter. */
  #lacksLetter(forms: string[]): Meaning {
    if (forms[0].length < MIN_CLIPPED_LENGTH - 1) return NOTHING;
    const { clipped } = this.#nearMissesOf(forms[0][0]);
    return forms.map((form) => clipped.get(form)).find(Boolean) ?? NOTHING;
  }

  /** Two words that are alike once each has lost at most one letter are one slip apart. That is a hint, and no signal. */
  #resembled(forms: string[]): WordClass[] {
    if (forms[0].length < MIN_PART_LENGTH || forms[0].length > MAX_MISSPELT_LENGTH) return [];
    const { keyWords } = this.#nearMissesOf(forms[0][0]);
    const found: WordClass[] = [];
    for (const form of forms)
      for (const spelling of shortened(form))
        for (const each of keyWords.get(spelling) ?? NOTHING.actions) if (!found.includes(each)) found.push(each);
    return found;
  }

  /** How strongly a word speaks for this language: 2 for its grammar, 1 for another listed word. */
  evidenceOf(word: string): number {
    const meaning = this.#meaningOf(this.#formsOf(word));
    return meaning.grammar.length > 0 ? 2 : Number(!isEmpty(meaning));
  }

  /** Sides 0 and 1 contradict each other, as do 2 and 3, and so on. */
  sideOf(word: string): number | undefined {
    return this.#entryOf(word)
      .forms.map((form) => this.#opposites.get(form))
      .find((side) => side !== undefined);
  }

  /** A risky verb counts in any mix of languages. */
  #borrowed(word: string): Meaning {
    const lender = this.#lender();
    const meaning = lender.#meaningOf(lender.#formsOf(word));
    const risky = RISKY_ACTIONS.some((action) => meaning.actions.includes(action));
    return meaning.grammar.length === 0 && (risky || this.file.loanWords) ? meaning : NOTHING;
  }

  /** A compound means what its last part means, or failing that its first. */
  #compound(word: string): Meaning {
    if (!this.file.compounds || word.length > MAX_COMPOUND_LENGTH) return NOTHING;
    let head = NOTHING;
    let modifier = NOTHING;
    for (let cut = 2; cut <= word.length - MIN_PART_LENGTH; cut++) {
      if (head.things.length === 0) head = this.#meaningOf(this.#formsOf(word.slice(cut)));
      if (cut >= MIN_PART_LENGTH) modifier = this.#words.get(word.slice(0, cut)) ?? modifier;
    }
    const carried = modifier.things.filter((thing) => head.things.length === 0 || CARRIED_OVER.includes(thing));
    return { grammar: [], actions: [], things: [...new Set([...head.things, ...carried])] };
  }

  /** The phrase that starts at a word: the longest, then the one with the least gap. Its later words are at `place`. */
  #phraseAt(text: Word[], start: number): (Phrase & { place: number }) | undefined {
    let best: (Phrase & { place: number; rank: number }) | undefined;
    let end: number | undefined;
    for (const phrase of text[start].entry.phrases) {
      const { next, later, separable } = phrase;
      if (!standsAt(text, start + 1, next)) continue;
      const first = start + 1 + next.length;
      if (later.length > 0) end ??= this.#endOfClause(text, start);
      const last = later.length > 0 ? Math.min(end!, first + MAX_GAP[separable ? "separable" : "phrase"]) : first;
      for (let place = first; place <= last; place++) {
        if (!standsAt(text, place, later) || (separable && !this.#closes(text[place], text[place + 1]))) continue;
        const rank = (next.length + later.length) * 100 - (place - first) - Number(later.length > 0) / 2;
        if (rank === best?.rank) best.meaning = union([best.meaning, phrase.meaning]);
        else if (!best || rank > best.rank) best = { next, later, separable, meaning: phrase.meaning, place, rank };
        break;
      }
    }
    return best;
  }

  #endOfClause(text: Word[], start: number): number {
    let at = start + 1;
    const limit = Math.min(text.length - 1, at + MAX_GAP.separable);
    while (at < limit && text[at + 1].pause !== "stop" && !isListedAs(text[at], "joiner", "correction")) at++;
    return at;
  }

  /** Whether a word is a separable verb's particle. One that may also open a noun phrase must show that it does not. */
  #closes(word: Word, next: Word | undefined): boolean {
    if (isListedAs(word, "particle") && !isListedAs(word, "preposition", "determiner")) return true;
    const followers: Grammar[] = ["joiner", "filler", "preposition", "correction", "speaker"];
    return !next || next.pause !== undefined || isListedAs(next, ...followers);
  }

  #meaningAlone(forms: string[]): Meaning {
    let meaning = forms[0] === QUOTATION ? CITED : this.#meaningOf(forms);
    if (isEmpty(meaning)) meaning = /^\d/.test(forms[0]) ? NUMBER : this.#borrowed(forms[0]);
    if (isEmpty(meaning)) meaning = this.#misspelt(forms[0]);
    if (isEmpty(meaning)) meaning = this.#compound(forms[0]);
    return isEmpty(meaning) ? this.#lacksLetter(forms) : meaning;
  }

  #lookUp(word: string): Entry {
    const forms = this.#formsOf(word);
    const phrases: Phrase[] = [];
    for (const form of forms) phrases.push(...this.#phrasesFrom(form));
    const meaning = this.#meaningAlone(forms);
    const resembles = isEmpty(meaning) ? this.#resembled(forms) : NOTHING.actions;
    return { forms, listed: this.#words.get(word), phrases, meaning, resembles };
  }

  /** `tokens` come from `wordsAndMarksOf`. */
  termsOf(tokens: readonly string[]): Term[] {
    const text: Word[] = [];
    let pause: Term["pause"];
    for (const token of tokens) {
      const mark = token.length === 1 ? PAUSES.get(token) : undefined;
      if (!mark) text.push({ entry: this.#entryOf(token), pause, particle: false });
      pause = mark;
    }
    const terms: Term[] = [];
    for (let at = 0; at < text.length; at++) {
      const { entry, pause, particle } = text[at];
      const phrase = particle ? undefined : this.#phraseAt(text, at);
      const words = [entry.forms[0]];
      if (phrase) {
        for (const word of text.slice(at + 1, at + 1 + phrase.next.length)) words.push(word.entry.forms[0]);
        for (const word of text.slice(phrase.place, phrase.place + phrase.later.length)) word.particle = true;
      }
      const meaning = particle ? PARTICLE : (phrase?.meaning ?? entry.meaning);
      const { grammar, actions, things } = meaning;
      const { listed, resembles } = entry;
      terms.push({
        index: terms.length,
        words,
        grammar,
        actions,
        things,
        pause,
        listed: listed !== undefined,
        resembles: isEmpty(meaning) ? resembles : NOTHING.actions,
      });
      at += words.length - 1;
    }
    return terms;
  }
}

const isListedAs = ({ entry }: Word, ...classes: Grammar[]): boolean =>
  entry.listed?.grammar.some((each) => classes.includes(each)) ?? false;

function standsAt(text: Word[], place: number, words: string[]): boolean {
  for (let offset = 0; offset < words.length; offset++) {
    const word = text[place + offset];
    if (!word || word.pause === "stop" || !word.entry.forms.includes(words[offset])) return false;
  }
  return true;
}
