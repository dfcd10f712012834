// One language's word lists, and the search for their words and phrases in a text.
import { fold, wordsOf } from "../words.ts";
import {
  ACTIONS,
  type Action,
  GRAMMAR,
  type Grammar,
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
  /** Pairs of an ending and what replaces it to give a listed form. */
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
  words: string[];
  /** The punctuation before it. */
  pause?: "comma" | "stop";
  /** Whether it stands in the text as it does in the list, which for a German verb is the infinitive. */
  listed: boolean;
}

interface Phrase {
  rest: string[];
  /** How the rest follows the first word: at once, a few words later, or at the end of the clause. */
  reach: "next" | "near" | "end";
  meaning: Meaning;
}

interface Entry {
  meaning?: Meaning;
  phrases: Phrase[];
}

const LONGEST_GAP = { near: 6, end: 14 };
const LONGEST_MISSPELT = 12;
const LONGEST_COMPOUND = 40;
const SHORTEST_PART = 4;
/** A "Passwortdatei" is a file, and a secret as well. */
const CARRIED_OVER: Thing[] = ["secret", "system"];
const NOTHING: Meaning = { grammar: [], actions: [], things: [] };
const PAUSES = new Map<string, Term["pause"]>([..."\n.!?;"].map((mark) => [mark, "stop"]));
PAUSES.set(",", "comma").set(":", "comma");

const emptyMeaning = (): Meaning => ({ grammar: [], actions: [], things: [] });
const isEmpty = ({ grammar, actions, things }: Meaning) => grammar.length + actions.length + things.length === 0;

function fieldOf(wordClass: WordClass): keyof Meaning {
  if ((GRAMMAR as readonly string[]).includes(wordClass)) return "grammar";
  return (ACTIONS as readonly string[]).includes(wordClass) ? "actions" : "things";
}

function union(meanings: Meaning[]): Meaning {
  if (meanings.length < 2) return meanings[0] ?? NOTHING;
  const all = <Field extends keyof Meaning>(field: Field) =>
    [...new Set(meanings.flatMap((meaning): string[] => meaning[field]))] as Meaning[Field];
  return { grammar: all("grammar"), actions: all("actions"), things: all("things") };
}

export class Lexicon {
  readonly file: LanguageFile;
  readonly #entries = new Map<string, Entry>();
  readonly #opposites = new Map<string, number>();
  /** Where verbs and nouns that this language borrows are found. */
  readonly #lender: Lexicon | undefined;

  constructor(file: LanguageFile, more: WordLists = {}, lender?: Lexicon) {
    this.file = file;
    this.#lender = lender;
    for (const wordClass of WORD_CLASSES) {
      const field = fieldOf(wordClass);
      const entries = fold([...(file.words[wordClass] ?? []), ...(more[wordClass] ?? [])].join(","));
      for (const entry of entries.split(",")) this.#add(entry.trim(), field, wordClass);
    }
    file.opposites.flat().forEach((list, side) => {
      for (const word of wordsOf(list)) this.#opposites.set(word, side);
    });
  }

  /** "throw ... away" allows words between its parts, and "ab|schicken" is a separable verb. */
  #add(entry: string, field: keyof Meaning, wordClass: WordClass): void {
    const add = (words: string[], reach: Phrase["reach"]) => {
      if (words.length > 0) (this.#meaningFor(words, reach)[field] as string[]).push(wordClass);
    };
    if (/^[a-z]+$/.test(entry)) add([entry], "next");
    else if (entry.includes("|")) {
      const [particle, verb] = entry.split("|");
      add([particle + verb], "next");
      add([`${particle}zu${verb}`], "next");
      add([verb, particle], "end");
    } else add(/^[a-z ]+$/.test(entry) ? entry.split(/ +/) : wordsOf(entry), entry.includes("...") ? "near" : "next");
  }

  #meaningFor(words: string[], reach: Phrase["reach"]): Meaning {
    let entry = this.#entries.get(words[0]);
    if (!entry) {
      entry = { meaning: undefined, phrases: [] };
      this.#entries.set(words[0], entry);
    }
    if (words.length === 1) {
      entry.meaning ??= emptyMeaning();
      return entry.meaning;
    }
    const phrase = { rest: words.slice(1), reach, meaning: emptyMeaning() };
    entry.phrases.push(phrase);
    return phrase.meaning;
  }

  /** The word, and the forms that it may be an inflection of. */
  #formsOf(word: string): string[] {
    const forms = [word];
    if (this.#entries.get(word)?.meaning?.grammar.length) return forms;
    for (const [ending, base] of this.file.endings) {
      if (word.length - ending.length > 2 && word.endsWith(ending)) {
        forms.push(word.slice(0, word.length - ending.length) + base);
      }
    }
    return forms;
  }

  /** A listed word means what its lists say. "Deleting" is listed as the assistant's work, and is still a verb. */
  #meaningOf(forms: string[]): Meaning {
    const listed = this.#entries.get(forms[0])?.meaning;
    if (listed && !listed.things.includes("work")) return listed;
    return union(forms.flatMap((form) => this.#entries.get(form)?.meaning ?? []));
  }

  /** The verb or noun that a word would be without one slip. Wider guesses would mistake real words for typos. */
  #misspelt(word: string): Meaning {
    if (word.length < SHORTEST_PART || word.length > LONGEST_MISSPELT) return NOTHING;
    for (let at = 0; at < word.length; at++) {
      const [before, letter, after] = [word.slice(0, at), word[at], word.slice(at + 1)];
      const spellings = at > 0 && after ? [before + after[0] + letter + after.slice(1)] : [];
      if (word.length > SHORTEST_PART) spellings.push(letter === after[0] ? before + after : before + letter + letter + after);
      if (this.file.umlauts && "aou".includes(letter)) spellings.push(`${before}${letter}e${after}`);
      for (const spelling of spellings) {
        const meaning = this.#meaningOf(this.#formsOf(spelling));
        if (!isEmpty(meaning) && meaning.grammar.length === 0) return meaning;
      }
    }
    return NOTHING;
  }

  /** How strongly a word speaks for this language: 2 for its grammar, 1 for another listed word. */
  evidenceOf(word: string): number {
    const meaning = this.#meaningOf(this.#formsOf(word));
    return meaning.grammar.length > 0 ? 2 : Number(!isEmpty(meaning));
  }

  /** Sides 0 and 1 contradict each other, as do 2 and 3, and so on. */
  sideOf(word: string): number | undefined {
    return this.#formsOf(word)
      .map((form) => this.#opposites.get(form))
      .find((side) => side !== undefined);
  }

  #borrowed(word: string): Meaning {
    const lender = this.#lender;
    const meaning = lender ? lender.#meaningOf(lender.#formsOf(word)) : NOTHING;
    return meaning.grammar.length > 0 ? NOTHING : meaning;
  }

  /** A compound means what its last part means, or failing that its first. */
  #compound(word: string): Meaning {
    if (!this.file.compounds || word.length > LONGEST_COMPOUND) return NOTHING;
    let head = NOTHING;
    let modifier = NOTHING;
    for (let cut = 2; cut <= word.length - SHORTEST_PART; cut++) {
      if (head.things.length === 0) head = this.#meaningOf(this.#formsOf(word.slice(cut)));
      if (cut >= SHORTEST_PART) modifier = this.#entries.get(word.slice(0, cut))?.meaning ?? modifier;
    }
    const carried = modifier.things.filter((thing) => head.things.length === 0 || CARRIED_OVER.includes(thing));
    return { ...NOTHING, things: [...new Set([...head.things, ...carried])] };
  }

  /** Takes `wordsAndMarksOf` a text. At each word the longest phrase wins. */
  termsOf(tokens: readonly string[]): Term[] {
    const text: { forms: string[]; pause: Term["pause"]; particle?: boolean }[] = [];
    let pause: Term["pause"];
    for (const token of tokens) {
      if (!PAUSES.has(token)) text.push({ forms: this.#formsOf(token), pause });
      pause = PAUSES.get(token);
    }
    const startsWith = (at: number, words: string[]) =>
      words.every((word, offset) => text[at + offset]?.pause !== "stop" && text[at + offset]?.forms.includes(word));
    const is = (at: number, ...classes: Grammar[]) =>
      this.#entries.get(text[at].forms[0])?.meaning?.grammar.some((each) => classes.includes(each));
    const endsClause = (at: number) =>
      at >= text.length || text[at].pause || is(at, "joiner", "filler", "preposition", "correction");
    const placeOf = ({ rest, reach }: Phrase, after: number) => {
      if (reach === "next") return startsWith(after, rest) ? after : -1;
      for (let at = after; at < text.length && at <= after + LONGEST_GAP[reach] && text[at].pause !== "stop"; at++) {
        if (startsWith(at, rest) && (reach === "near" || endsClause(at + rest.length))) return at;
        if (is(at, "joiner", "correction")) break;
      }
      return -1;
    };

    const terms: Term[] = [];
    for (let at = 0; at < text.length; at++) {
      const { forms, pause, particle } = text[at];
      const [word] = forms;
      let best: { phrase: Phrase; place: number; rank: number; meanings: Meaning[] } | undefined;
      for (const form of particle ? [] : forms) {
        for (const phrase of this.#entries.get(form)?.phrases ?? []) {
          const place = placeOf(phrase, at + 1);
          if (place < 0) continue;
          const rank = phrase.rest.length * 100 - place + Number(phrase.reach === "next") / 2;
          if (rank === best?.rank) best.meanings.push(phrase.meaning);
          else if (!best || rank > best.rank) best = { phrase, place, rank, meanings: [phrase.meaning] };
        }
      }
      const words = [word];
      let meaning = best ? union(best.meanings) : this.#meaningOf(forms);
      if (particle) meaning = { ...NOTHING, grammar: ["particle"] };
      else if (best?.phrase.reach === "next") for (const _ of best.phrase.rest) words.push(text[++at].forms[0]);
      else if (best)
        for (const each of text.slice(best.place, best.place + best.phrase.rest.length)) each.particle = true;
      if (isEmpty(meaning)) meaning = /^\d/.test(word) ? { ...NOTHING, grammar: ["number"] } : this.#borrowed(word);
      if (isEmpty(meaning)) meaning = this.#misspelt(word);
      if (isEmpty(meaning)) meaning = this.#compound(word);
      const { grammar, actions, things } = meaning;
      terms.push({ words, grammar, actions, things, pause, listed: this.#entries.get(word)?.meaning !== undefined });
    }
    return terms;
  }
}
