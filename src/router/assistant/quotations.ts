// Sets quoted text aside, so that it is not mistaken for the speaker's own request.
import { is, isQuestion, isVerb } from "./clauses.ts";
import { type Lexicon, QUOTATION, type Term } from "./lexicon.ts";

export interface Cited {
  /** The speaker's own terms, with one placeholder term for each quotation. */
  own: Term[];
  cited: Term[];
}

const couldCommand = (term: Term): boolean => isVerb(term) || isQuestion(term) || is(term, "negation");

/** `tokens` come from `wordsAndMarksOf`. A quoted name, as in `open "Spotify"`, stays among the speaker's words. */
export function withoutQuotations(tokens: readonly string[], lexicon: Lexicon): Cited {
  const plain = (): Cited => ({ own: lexicon.termsOf(tokens.filter((token) => token !== QUOTATION)), cited: [] });
  if (!tokens.includes(QUOTATION)) return { own: lexicon.termsOf(tokens), cited: [] };
  const pieces: string[][] = [[]];
  for (const token of tokens) token === QUOTATION ? pieces.push([]) : pieces.at(-1)!.push(token);
  // With a mark left over, such as that of inches, there is no telling which side is quoted.
  if (pieces.length % 2 === 0) return plain();
  const inner = pieces.map((piece, at) => (at % 2 === 1 ? lexicon.termsOf(piece) : []));
  const citations = inner.map((terms) => (terms.some(couldCommand) ? terms : []));
  const own = lexicon.termsOf(pieces.flatMap((piece, at) => (citations[at].length > 0 ? [QUOTATION] : piece)));
  // A request may stand in quotes as a whole.
  const saysMore = own.some((term) => !is(term, "citation", "filler", "polite"));
  return saysMore ? { own, cited: citations.flat() } : plain();
}
