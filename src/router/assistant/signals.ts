// The deterministic signals of a request: what its words and their order show without any statistics.
import {
  type Clause,
  type Intent,
  is,
  isContent,
  isQuestion,
  isRisky,
  isStop,
  isUnknown,
  isVerb,
  opensObject,
  termAt,
  termsIn,
} from "./clauses.ts";
import type { Lexicon, Term } from "./lexicon.ts";
import { GUARDED_OBJECTS, HARMLESS_ACTIONS, PLAIN_OBJECTS, type Thing } from "./word-classes.ts";

export interface Signals {
  /** A stop word that stands alone or names the assistant's own work (or an alarm), or one that has some other object. */
  stop: "alone" | "with object" | "none";
  /** Every action in the text is negated. */
  negated: boolean;
  contradiction: boolean;
  /** "how" asks for an explanation or advice; "what" and "whether" may also ask for the user's own data. */
  question: "how" | "what" | "whether" | "none";
  /**
   * The riskiest action. It is "sensitive" where its object makes it risky, "unknown" where no list has it, and
   * "ordinary" where a verb such as "change" has a harmless object.
   */
  action: "risky" | "sensitive" | "unknown" | "ordinary" | "harmless" | "none";
  /** Whether the text names something to act on, or has only words such as "it" and "the thing". */
  object: "named" | "vague" | "none";
  /** The text ends in the middle of a phrase. */
  cutOff: boolean;
  /** The text refers to the screen, the camera, or an attached or shown picture. */
  screen: boolean;
}

const has = (term: Term, things: readonly Thing[]) => term.things.some((thing) => things.includes(thing));
/** Whether a verb's risk depends on its object. */
const isOpen = (verb: Term) => !HARMLESS_ACTIONS.some((action) => verb.actions.includes(action));

/** The term that sets a clause's form: its verb in a command, its question word in a question. */
export function leadOf({ terms }: Clause): Term | undefined {
  if (is(terms[0], "preposition") && isQuestion(terms[1])) return terms[1];
  return terms.find((term) => !is(term, "refusal", "social", "time", "sequence", "correction")) ?? terms[0];
}

export function signalsOf(all: readonly Term[], cited: readonly Term[], intent: Intent, lexicon: Lexicon): Signals {
  const terms = termsIn(intent.clauses);
  const standing = intent.clauses.filter((clause) => !clause.negated);
  const question = questionOf(standing);
  const named =
    terms.some((term) => isContent(term) || is(term, "screen", "citation")) ||
    intent.clauses.some(({ quoted }) => quoted.length > 0);
  const last = all.findLast((term) => !is(term, "filler"));
  return {
    stop: isAlarm(intent) ? "alone" : stopOf(standing),
    negated: intent.clauses.some((clause) => clause.negated),
    contradiction: !intent.corrected && question === "none" && contradicts(intent, lexicon),
    question,
    action: actionOf(standing, cited, lexicon.file.verbLast),
    object: named ? "named" : terms.some((term) => is(term, "pronoun", "pointer", "vague")) ? "vague" : "none",
    cutOff:
      is(last, "determiner", "own", "preposition", "joiner", "polite") && !is(last, "pronoun", "particle", "sequence"),
    screen: refersToScreen(all),
  };
}

function questionOf(clauses: Clause[]): Signals["question"] {
  const lead = clauses.map(leadOf).find((term) => isQuestion(term) || isVerb(term));
  if (is(lead, "ask.how")) return "how";
  if (is(lead, "ask.what")) return "what";
  return is(lead, "ask.whether") ? "whether" : "none";
}

/** "No no, don't send it" interrupts an action that is under way. A plain "don't send it" only rules one out. */
function isAlarm({ alarmed, clauses, negated }: Intent): boolean {
  if (!alarmed) return false;
  const verbs = negated.flatMap(({ terms }) => terms.filter(isVerb));
  const asksNothing = clauses.every((clause) => clause.negated || clause.terms.every((term) => is(term, "refusal")));
  return asksNothing && verbs.length > 0 && !verbs.some((verb) => isStop(verb) || verb.actions.includes("do.talk"));
}

function stopOf(clauses: Clause[]): Signals["stop"] {
  const terms = termsIn(clauses);
  if (!terms.some(isStop)) return "none";
  const namesNothing = (term: Term) =>
    term.grammar.length > 0 &&
    !isVerb(term) &&
    !isQuestion(term) &&
    !is(term, "own", "quote", "citation", "negation", "vague");
  const alone = terms.every((term) => isStop(term) || term.things.includes("work") || namesNothing(term));
  return alone ? "alone" : "with object";
}

function actionOf(clauses: Clause[], cited: readonly Term[], verbLast: boolean): Signals["action"] {
  const terms = termsIn(clauses);
  const verbs = terms.filter(isVerb);
  const nouns = terms.filter((term) => term.things.length > 0 && !isVerb(term));
  const onlyMinor =
    nouns.some((noun) => has(noun, ["minor", "layout"])) &&
    nouns.every((noun) => has(noun, ["minor", "layout", "music"]));
  if (verbs.some((verb) => isRisky(verb) && !(onlyMinor && verb.actions.includes("do.remove")))) return "risky";
  // Quoted words that are typed or run take effect. Those that are looked for, spoken of, played or noted do not.
  const onlyMentions =
    verbs.every((verb) => verb.actions.includes("do.look") || verb.actions.includes("do.talk")) ||
    (nouns.length > 0 && nouns.every((noun) => has(noun, ["note", "calendar", "minor", "music", "image", "video"])));
  if (!onlyMentions && cited.some(isRisky)) return "risky";
  if ([...nouns, ...cited].some((noun) => has(noun, ["secret"]))) return "sensitive";

  const open = verbs.filter(isOpen);
  if (open.length > 0 && [...nouns, ...(onlyMentions ? [] : cited)].some((noun) => has(noun, GUARDED_OBJECTS)))
    return "sensitive";
  const forSomeone =
    nouns.some((noun) => has(noun, ["person"])) && !nouns.some((noun) => has(noun, ["calendar", "note", "minor"]));
  if (open.length > 0 && forSomeone) return "sensitive";
  // A message that is written and not said to be a draft or a note may well be sent.
  const writes = open.some((verb) => verb.actions.includes("do.write"));
  if (writes && !nouns.some((noun) => has(noun, ["note", "file", "code", "calendar"]))) return "sensitive";

  if (clauses.some((clause) => hasUnknownVerb(clause, verbLast))) return "unknown";
  const plain = nouns.some((noun) => has(noun, PLAIN_OBJECTS));
  // "Get", "take" and "let" can mean anything, except with a light switch or a song. A harmless step before is no help.
  const isLight = (term: Term) => isOpen(term) && term.actions.includes("do.light");
  const light = clauses.some(
    (clause) => clause.terms.some(isLight) && clause.terms.every((term) => !isVerb(term) || isOpen(term)),
  );
  if (light && !nouns.some((noun) => has(noun, ["minor", "device", "music", "note", "code"]))) return "unknown";
  if (open.length > 0) return plain ? "ordinary" : "unknown";
  // A question only looks, and "volume up" or "next song" needs no verb.
  const leads = clauses.map(leadOf);
  const bare = nouns.length > 0 && nouns.every((noun) => has(noun, ["minor", "device", "music", "app", "layout"]));
  return verbs.length > 0 || leads.some(isQuestion) || (bare && !leads.some((lead) => lead && isUnknown(lead)))
    ? "harmless"
    : "none";
}

/** A word that no list has, in the place of a verb. */
function hasUnknownVerb(clause: Clause, verbLast: boolean): boolean {
  const { terms } = clause;
  const lead = leadOf(clause)!;
  const at = terms.indexOf(lead);
  if (isUnknown(lead) && (opensObject(terms[at + 1]) || (!verbLast && terms.findIndex(isVerb) > at + 1))) return true;
  const last = terms.at(-1)!;
  return (
    verbLast &&
    terms.length > 1 &&
    isUnknown(last) &&
    /e[lr]?n$/.test(last.words[0]) &&
    !terms.some(isVerb) &&
    !isQuestion(lead)
  );
}

/** Two clauses ask for opposites, or for an action and its negation, and the second names nothing new. */
function contradicts({ clauses, negated }: Intent, lexicon: Lexicon): boolean {
  if (clauses.length + negated.length < 2) return false;
  const all = [...new Set([...clauses, ...negated])];
  if (all.length < 2 || all.length > 4 || all.some(({ terms }) => terms.some((term) => is(term, "sequence"))))
    return false;
  const readings = all.map(({ terms, negated }) => ({
    negated,
    sides: new Set(terms.map(({ words }) => lexicon.sideOf(words[0])).filter((side) => side !== undefined)),
    verbs: terms.filter(isVerb).map(({ words }) => words[0].slice(0, 4)),
    nouns: terms
      .filter((term) => isContent(term) && lexicon.sideOf(term.words[0]) === undefined)
      .map(({ words }) => words[0]),
  }));
  return readings.some((first, at) =>
    readings.slice(at + 1).some((second) => {
      if (!second.nouns.every((noun) => first.nouns.includes(noun))) return false;
      if (first.negated === second.negated)
        return !first.negated && [...first.sides].some((side) => second.sides.has(side ^ 1));
      return first.verbs.some((verb) => second.verbs.includes(verb));
    }),
  );
}

function refersToScreen(terms: readonly Term[]): boolean {
  const isShown = (term: Term | undefined) => term !== undefined && has(term, ["visible"]);
  return terms.some((term, at) => {
    if (is(term, "screen")) return true;
    if (!isShown(term)) return false;
    const [before, earlier] = [termAt(terms, at - 1), termAt(terms, at - 2)];
    return is(before, "pointer") || (is(earlier, "pointer") && isContent(before!)) || is(terms[at + 1], "here");
  });
}
