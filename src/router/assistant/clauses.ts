// Finds the speaker's current intent: splits a text into clauses, and sets aside what is negated, withdrawn or quoted.
import type { Term } from "./lexicon.ts";
import { type Grammar, RISKY_ACTIONS } from "./word-classes.ts";

export interface Clause {
  /** Without fillers and polite openings. A word that can be a verb or a noun is here only one of them. */
  terms: Term[];
  /** What the clause only mentions, such as the words of a reminder. */
  quoted: Term[];
  negated: boolean;
  /** Whether it opens with "no wait" or the like. */
  corrects: boolean;
}

export interface Intent {
  /** The clauses that stand. Where all that was asked for is negated, the negated ones. */
  clauses: Clause[];
  /** Negated clauses, whether or not they are among `clauses`. */
  negated: Clause[];
  corrected: boolean;
  polite: boolean;
  /** Whether the text opens with "oh no", "no no" or the like. */
  alarmed: boolean;
}

/** Whether a term is of one of the classes. */
export function is(term: { grammar: readonly Grammar[] } | undefined, ...classes: Grammar[]): boolean {
  if (term === undefined) return false;
  const { grammar } = term;
  for (let at = 0; at < grammar.length; at++)
    for (let other = 0; other < classes.length; other++) if (grammar[at] === classes[other]) return true;
  return false;
}

/** The lists that `listOf` gives, as one. V8 takes ten times as long over `flatMap`. */
export function joinLists<Item, Part>(items: readonly Item[], listOf: (item: Item) => readonly Part[]): Part[] {
  const parts: Part[] = [];
  for (const item of items) for (const part of listOf(item)) parts.push(part);
  return parts;
}

/** V8 looks a negative index up as a property's name, which is slow. */
export const termAt = (terms: readonly Term[], at: number): Term | undefined => (at < 0 ? undefined : terms[at]);

export const termsIn = (clauses: readonly Clause[]): Term[] => joinLists(clauses, (clause) => clause.terms);

export const isVerb = (term: Term | undefined): boolean => term !== undefined && term.actions.length > 0;
export const isStop = (term: Term): boolean => term.actions.includes("do.stop");
export const isQuestion = (term: Term | undefined): boolean => is(term, "ask.how", "ask.what", "ask.whether");
export const isUnknown = (term: Term): boolean => term.grammar.length + term.actions.length + term.things.length === 0;
/** Whether a term says what a request is about. */
export const isContent = (term: Term): boolean => !isVerb(term) && (term.things.length > 0 || isUnknown(term));
export const isRisky = (term: Term): boolean => RISKY_ACTIONS.some((action) => term.actions.includes(action));
export const opensObject = (term: Term | undefined): boolean =>
  is(term, "determiner", "own", "pointer", "pronoun") && !term?.pause;
/** A verb that cannot be a noun, other than as in "stop drawing". */
const isPlainVerb = (term: Term | undefined) => isVerb(term) && term!.things.every((thing) => thing === "work");

const isInfinitive = (term: Term) => term.listed && isPlainVerb(term) && term.words.at(-1)!.endsWith("n");

/** After "wait" or "never mind", such a term starts a new request, and nothing is being stopped. */
const opensRequest = (term: Term | undefined) =>
  isQuestion(term) || (isVerb(term) && !isStop(term!) && !term!.things.includes("work"));

export function intentOf(terms: readonly Term[], verbLast: boolean): Intent {
  let clauses = split(withoutFillers(terms), verbLast);
  for (const clause of clauses) settleVerbs(clause, verbLast, clause === clauses[0]);
  const correction = clauses.findLastIndex((clause, at) => at > 0 && clause.corrects && !clause.negated);
  if (correction > 0) clauses = correct(clauses.slice(0, correction), clauses.slice(correction));
  const negated = clauses.filter((clause) => clause.negated);
  const standing = clauses.filter((clause) => !clause.negated);
  const asks = standing.some(({ terms }) => terms.some((term) => isVerb(term) || isQuestion(term)));
  if (asks && negated.length > 0) inheritObject(standing, negated);
  const [first, second] = terms;
  return {
    clauses: asks ? standing : clauses,
    negated,
    corrected: correction > 0,
    polite: terms.some((term) => is(term, "polite")),
    alarmed: is(first, "alarm") || (is(first, "refusal") && first.words[0] === second?.words[0]),
  };
}

/** In "don't move the booking, cancel it" the second verb has the object of the first. A bare "stop it" has none. */
function inheritObject(standing: Clause[], negated: Clause[]): void {
  const terms = termsIn(standing);
  const refers = terms.some((term) => is(term, "pronoun"));
  const acts = (term: Term) => isVerb(term) && (!isStop(term) || (isRisky(term) && refers));
  const clause = standing.find((each) => each.terms.some(acts));
  if (!clause || terms.some(isContent)) return;
  const object = negated.flatMap((each) => each.terms.filter(isContent));
  clause.terms = clause.terms.toSpliced(clause.terms.findIndex(acts) + 1, 0, ...object.slice(0, 8));
}

function withoutFillers(terms: readonly Term[]): Term[] {
  const kept: Term[] = [];
  let pause: Term["pause"];
  for (const term of terms) {
    pause = term.pause ?? pause;
    if (is(term, "filler", "polite")) continue;
    const { index, words, grammar, actions, things, listed, resembles } = term;
    kept.push({ index, words, grammar, actions, things, pause, listed, resembles });
    pause = undefined;
  }
  return kept;
}

function split(terms: Term[], verbLast: boolean): Clause[] {
  const clauses: Clause[] = [];
  let clause: Clause = { terms: [], quoted: [], negated: false, corrects: false };
  let [hasVerb, quoting] = [false, false];
  const begin = (corrects = false) => {
    if (clause.terms.length > 0) clauses.push(clause);
    const inherited = clause.terms.length === 0 && clause.corrects;
    clause = { terms: [], quoted: [], negated: false, corrects: corrects || inherited };
    [hasVerb, quoting] = [false, false];
  };

  for (let at = 0; at < terms.length; at++) {
    const term = terms[at];
    const previous = termAt(terms, at - 1);
    const next = terms[at + 1];
    const retracts = is(term, "correction") || (is(term, "refusal") && at > 0 && isPlainVerb(next));
    // "The files I actually open" corrects nothing.
    const corrects = retracts && !is(previous, "speaker", "listener");
    const joins = is(term, "joiner") && (!quoting || verbLast || isVerb(next) || is(next, "negation", "sequence"));
    const hesitates = is(term, "hesitation") && clause.terms.length === 0;
    const startsOver = hesitates && opensRequest(is(next, "pronoun", "sequence") ? terms[at + 2] : next);
    // In "nicht an Tom, sondern an Anna" the action stands.
    const contrasts = is(term, "contrast") && !terms.slice(at + 1, at + 9).some(isPlainVerb);
    if (contrasts) clause.negated = false;
    if (next && (corrects || joins || startsOver)) {
      begin(corrects || startsOver || contrasts);
      continue;
    }
    const commands = isVerb(next) || (next && isUnknown(next) && opensObject(terms[at + 2]));
    const follows = is(term, "sequence") && commands && (hasVerb || quoting);
    if (follows || (quoting && endsQuotation(previous!, term, next, verbLast))) begin();
    if (quoting) {
      clause.quoted.push(term);
      continue;
    }
    // A negation covers one verb, and not the "stopp" of "nicht das stopp".
    const interjects = verbLast && isStop(term) && !isInfinitive(term) && (hasVerb || !is(previous, "negation"));
    const repeats = isStop(term) && previous?.words.join() === term.words.join();
    // In "don't print the letter email it", the pronoun shows that "email" is a verb.
    const takesPronoun = isVerb(term) && is(next, "pronoun") && !is(next, "pointer") && !opensObject(previous);
    if (term.pause || repeats || (clause.negated && (isPlainVerb(term) || takesPronoun) && (hasVerb || interjects)))
      begin();

    if (is(term, "negation")) {
      const beforeVerb = isVerb(next) && !next.pause && (!verbLast || !clause.terms[0] || isInfinitive(next));
      if (beforeVerb && hasVerb) begin();
      if (beforeVerb || is(term, "ban")) clause.negated = true;
      else if (verbLast) clause.negated = negatesFromAfar(clause.terms, next, hasVerb);
    }
    clause.terms.push(term);
    hasVerb ||= isVerb(term) && (isPlainVerb(term) || clause.terms.length === 1 || is(previous, "negation"));
    quoting = is(term, "quote") && !clause.negated;
  }
  begin();
  for (const each of clauses) {
    const verb = each.terms.findIndex(isVerb);
    const negation = each.terms.findIndex((term) => is(term, "negation"));
    const isBanned = is(termAt(each.terms, negation), "ban");
    const covered = verb >= 0 && (isBanned || verb <= negation + 1 || verb === each.terms.length - 1);
    each.negated &&= covered && !is(each.terms[0], "ask.how", "ask.what");
  }
  return clauses;
}

/** Speech-to-text gives no commas, so a risky verb is a command of its own unless its form shows that it is quoted. */
function endsQuotation(previous: Term, term: Term, next: Term | undefined, verbLast: boolean): boolean {
  if (term.pause === "stop") return true;
  if (!isRisky(term) || !(isPlainVerb(term) || opensObject(next))) return false;
  if (verbLast && term.words[0].endsWith("n")) return false;
  return (
    term.pause !== undefined || !is(previous, "quote", "preposition", "common", "speaker", "ask.how", "determiner")
  );
}

/**
 * Whether a negation covers a verb that does not follow it at once. It does in "nicht die Fotos löschen" and "lösch
 * das nicht", and does not in "lösch die Fotos, die ich nicht brauche".
 */
function negatesFromAfar(before: Term[], next: Term | undefined, afterVerb: boolean): boolean {
  const near = before.slice(-6);
  if (!afterVerb) return near.every((term) => is(term, "refusal", "listener"));
  if (near.some((term) => is(term, "speaker", "ask.what"))) return false;
  const closes =
    !next || next.pause !== undefined || is(next, "joiner", "particle", "preposition", "time", "correction");
  return closes || isPlainVerb(next) || isVerb(near.at(-1));
}

/** Decides by its place whether a word such as "order" or "Mail" is a verb or a noun. */
function settleVerbs({ terms }: Clause, verbLast: boolean, first: boolean): void {
  const plainVerbs = terms.filter(isPlainVerb).length;
  const lead = terms.findIndex((term) => !is(term, "refusal", "negation", "social", "time", "sequence"));
  const endsInVerb = verbLast && isPlainVerb(terms.at(-1)) && terms.at(-1)!.listed;
  terms.forEach((term, at) => {
    if (!isVerb(term)) return;
    const previous = termAt(terms, at - 1);
    const next = terms[at + 1];
    const afterArticle = is(previous, "determiner", "own") && !(is(previous, "pronoun") && !next && plainVerbs < 2);
    let verb: boolean;
    if (isPlainVerb(term)) verb = !afterArticle;
    else if (at === lead) verb = (first || next !== undefined) && (!endsInVerb || opensObject(next));
    else if (verbLast) verb = !next && plainVerbs === 0 && !afterArticle && term.words[0].endsWith("n");
    else verb = !afterArticle && is(next, "determiner", "own", "pronoun") && !is(next, "pointer") && !isVerb(previous);
    if (verb) term.things = term.things.filter((thing) => thing === "work");
    else term.actions = [];
  });
}

/** The last request counts. If it lacks a verb or an object, it takes that from the request before it. */
function correct(earlier: Clause[], later: Clause[]): Clause[] {
  const terms = termsIn(later);
  const opener = terms.find((term) => !is(term, "refusal", "pronoun", "sequence"));
  const stops = terms.every((term) => isStop(term) || term.grammar.length > 0);
  if (isQuestion(opener) || (stops && terms.some(isVerb))) return later;
  const things = new Set(terms.flatMap((term) => term.things));
  const before = earlier.flatMap((clause) => (clause.negated ? [] : clause.terms));
  if (isVerb(opener) || isVerb(terms.at(-1))) {
    if (things.size > 0 && !terms.some((term) => is(term, "pronoun"))) return later;
    const isMedium = (term: Term) => term.things.includes("image") || term.things.includes("video");
    const changesMedium = terms.some(isMedium);
    const object = before.filter((term) => !isVerb(term) && !isQuestion(term) && !(changesMedium && isMedium(term)));
    return [{ ...later[0], terms: [...later[0].terms, ...object] }, ...later.slice(1)];
  }
  if (!things.has("image") && !things.has("video")) return [...earlier, ...later];
  const kept = before.filter((term) => !term.things.includes("image") && !term.things.includes("video"));
  return [{ ...earlier[0], negated: false, terms: [...kept, ...terms] }];
}
