// Analyses a text into signals for the policy, and into words and cues for the classifiers.
import { hashCue, type Sample } from "../classifier/features.ts";
import type { Sequence, Token } from "../network/layout.ts";
import {
  type Clause,
  type Intent,
  intentOf,
  is,
  isContent,
  isQuestion,
  isUnknown,
  isVerb,
  joinLists,
  termAt,
  termsIn,
} from "./clauses.ts";
import type { Lexicon, Term } from "./lexicon.ts";
import { withoutQuotations } from "./quotations.ts";
import { leadOf, type Signals, signalsOf } from "./signals.ts";
import { GUARDED_OBJECTS, PLAIN_OBJECTS, type Thing } from "./word-classes.ts";

export interface TextAnalysis {
  signals: Signals;
  sample: Sample;
  sequence: Sequence;
  /** Whether the signals found a risk that may lie where the classifiers do not read: in a quotation or mid-text. */
  hidesRisk: boolean;
}

const ANCHORS = new Set<Thing>([...PLAIN_OBJECTS, ...GUARDED_OBJECTS]);

/** A long text is a request around pasted material, so the classifiers read its two ends. Signals read all of it. */
const ENDS = { opening: 36, closing: 36 };

function endsOf<Item>(items: Item[]): Item[] {
  if (items.length <= ENDS.opening + ENDS.closing) return items;
  return [...items.slice(0, ENDS.opening), ...items.slice(-ENDS.closing)];
}

/** `tokens` come from `wordsAndMarksOf`. */
export function analyseText(tokens: readonly string[], lexicon: Lexicon): TextAnalysis {
  const { own: all, cited } = withoutQuotations(tokens, lexicon);
  const intent = intentOf(all, lexicon.file.verbLast);
  const signals = signalsOf(all, cited, intent, lexicon);
  const spoken = joinLists(intent.clauses, ({ terms, quoted }) =>
    quoted.length > 0 ? [...terms, ...quoted.slice(0, 3)] : terms,
  );
  const words = joinLists(endsOf(spoken.length > 0 ? spoken : all), (term) => term.words);
  const cues = cuesOf(intent, signals, lexicon.file.verbLast);
  const read = endsOf(all);
  const isRisky = signals.action === "risky" || signals.action === "sensitive";
  const hidesRisk = isRisky && (read !== all || cited.length > 0);
  return { signals, sample: { words, cues }, sequence: sequenceOf(read, intent, cues), hidesRisk };
}

const PARTS = {
  wish: { first: hashCue("first in a wish"), other: hashCue("in a wish") },
  negation: { first: hashCue("first in a negation"), other: hashCue("in a negation") },
};
const QUOTED = hashCue("in a quotation");
const AFTER_PAUSE = hashCue("after a pause");

function marksOf(term: Term, part?: number): number[] {
  const marks: number[] = [];
  for (const each of classesOf(term)) marks.push(hashCue(each));
  if (part !== undefined) marks.push(part);
  return marks;
}

/** Every word in its order, also those that the clauses set aside, each marked with its classes and its clause's part. */
function sequenceOf(terms: Term[], intent: Intent, cues: number[]): Sequence {
  // A clause holds copies of the terms, which have the index of their originals.
  const placed = new Map<number, number[]>();
  for (const clause of [...intent.negated, ...intent.clauses]) {
    const { first, other } = clause.negated ? PARTS.negation : PARTS.wish;
    for (const term of clause.terms) placed.set(term.index, marksOf(term, term === clause.terms[0] ? first : other));
    for (const term of clause.quoted) placed.set(term.index, marksOf(term, QUOTED));
  }
  const opener = intent.clauses.at(-1)?.terms[0].index;
  const tokens: Token[] = [];
  let lastClause = 0;
  for (const term of terms) {
    if (term.index === opener) lastClause = tokens.length;
    const marks = placed.get(term.index) ?? marksOf(term);
    for (const word of term.words)
      tokens.push({ word, marks: term.pause && word === term.words[0] ? [...marks, AFTER_PAUSE] : marks });
  }
  return { tokens, lastClause, cues };
}

function classesOf(term: Term | undefined): string[] {
  if (!term) return ["nothing"];
  if (isUnknown(term)) return ["unknown", ...term.resembles];
  const { actions, things, grammar } = term;
  if (actions.length === 0) return things.length > 0 ? things : grammar;
  return things.length > 0 ? [...actions, ...things] : actions;
}

/** Whether a clause tells what someone did, says or wants, as "my dad wants to sell the boat" does. */
function isNarrated(clause: Clause): boolean {
  const verb = clause.terms.findIndex(isVerb);
  return clause.terms.slice(0, verb < 0 ? undefined : verb).some((term) => is(term, "narration"));
}

/** The verb of a command, which stands first or, in some languages, last. A verb elsewhere only tells of an action. */
function commandOf(clause: Clause, verbLast: boolean): Term | undefined {
  const lead = leadOf(clause);
  if (isVerb(lead)) return lead;
  // A last verb that has a subject before it, or "zu", is part of a statement.
  const isBare = !clause.terms.some((term) => is(term, "speaker") || isQuestion(term));
  const endsInCommand = verbLast && isBare && !isNarrated(clause) && !is(clause.terms.at(-2), "preposition");
  const other = is(lead, "negation") ? clause.terms.find(isVerb) : endsInCommand ? clause.terms.at(-1) : undefined;
  return isVerb(other) ? other : undefined;
}

/** Which media a text names, in which order, and whether as the thing asked for or as the place of something else. */
function mediaOf(terms: Term[]): string[] {
  const mediumOf = (term: Term | undefined) => term?.things.find((thing) => thing === "image" || thing === "video");
  const named: { medium: string; role: string }[] = [];
  terms.forEach((term, at) => {
    const medium = mediumOf(term);
    // In "movie poster" and "video file" the last noun counts.
    if (!medium || mediumOf(terms[at + 1]) || terms[at + 1]?.things.includes("file")) return;
    const before = terms.slice(Math.max(0, at - 3), at);
    const role = before.some((each) => is(each, "preposition"))
      ? "within"
      : before.some((each) => is(each, "pointer", "own"))
        ? "given"
        : "plain";
    named.push({ medium, role });
  });
  if (named.length === 0) return ["no medium"];
  return [`media ${named[0].medium} ${named.at(-1)!.medium}`, ...named.map(({ medium, role }) => `${role} ${medium}`)];
}

/** The hashes of distinct cues. A text has a few dozen, so searching a list is quicker than growing a `Set`. */
class Cues {
  readonly hashes: number[] = [];

  add(first: string, second?: string, third?: string): this {
    const hash = hashCue(first, second, third);
    if (!this.hashes.includes(hash)) this.hashes.push(hash);
    return this;
  }
}

/**
 * Word classes and their combinations. They are the same in every language and for every word of a class, which is
 * how the classifiers carry what they learnt over to words that no training request has.
 */
function cuesOf(intent: Intent, signals: Signals, verbLast: boolean): number[] {
  const terms = endsOf(termsIn(intent.clauses));
  const lead = intent.clauses.length > 0 ? leadOf(intent.clauses[0]) : undefined;
  const verb = intent.clauses.map((clause) => commandOf(clause, verbLast)).find(Boolean);
  const content = terms.filter(isContent);
  const things = joinLists(content, (term) => term.things);
  const size = String(Math.min(3, content.length));
  const owned = terms.some((term) => is(term, "own"));
  const otherwise = lead && isUnknown(lead) ? "unknown" : lead && isContent(lead) ? "name" : "statement";
  const forms = signals.question !== "none" ? [signals.question] : (verb?.actions ?? [otherwise]);
  // "List my files" is about the computer, and "list the planets" is not.
  const anchor = owned || things.some((thing) => ANCHORS.has(thing)) ? "anchored" : "adrift";
  const media = mediaOf(terms);
  const mine = terms.filter((_, at) => is(termAt(terms, at - 1), "own") || is(termAt(terms, at - 2), "own"));
  const { stop, action, object } = signals;
  const flags = flagsOf(intent, signals, terms, owned);

  const cues = new Cues().add("always").add("stop", stop).add("action", action).add("object", object).add("size", size);
  for (const flag of flags) cues.add(flag).add(flag, "stop", stop);
  if (flags.includes("narrated")) cues.add(verb ? "narrated, then a command" : `only narrated ${action}`);
  if (intent.alarmed && intent.negated.length > 0) cues.add("alarmed and called off");
  for (const each of classesOf(lead)) cues.add("lead", each).add("lead", each, size);
  for (const each of classesOf(terms.at(-1))) cues.add("last", each);
  for (const each of media) cues.add(each);
  for (const form of forms) {
    for (const each of media) cues.add(form, each);
    for (const term of mine) for (const thing of term.things) cues.add(form, "my", thing);
    cues.add("form", form).add(form, anchor).add(form, object).add(form, "size", size);
    for (const flag of flags) cues.add(form, flag);
    for (const thing of things) cues.add(form, "with", thing);
    for (const each of classesOf(content[0])) cues.add(form, "first", each);
    for (const each of classesOf(content.find((term) => term.things.length > 0))) cues.add(form, "head", each);
    for (const term of terms) if (term !== verb) for (const other of term.actions) cues.add(form, "then", other);
  }
  terms.forEach((term, at) => {
    const following = at < 5 ? classesOf(terms[at + 1]) : [];
    for (const each of classesOf(term)) {
      cues.add("has", each);
      for (const next of following) cues.add(each, "before", next);
    }
  });
  return cues.hashes;
}

/** The names of the yes-or-no findings that hold. */
function flagsOf(intent: Intent, signals: Signals, terms: Term[], owned: boolean): string[] {
  const flags: string[] = [];
  if (signals.negated) flags.push("negated");
  if (signals.contradiction) flags.push("contradiction");
  if (signals.cutOff) flags.push("cutOff");
  if (signals.screen) flags.push("screen");
  if (owned) flags.push("owned");
  if (intent.polite) flags.push("polite");
  if (intent.negated.length > 0) flags.push("calledOff");
  if (intent.alarmed) flags.push("alarmed");
  if (intent.clauses.some(isNarrated)) flags.push("narrated");
  if (terms.some((term) => is(term, "citation"))) flags.push("citing");
  if (intent.clauses.some(({ quoted }) => quoted.length > 0)) flags.push("quoting");
  return flags;
}
