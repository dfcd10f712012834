// Finds the values of a column that differ so little that one is likely a slip, such as "Gold" among "gold".
import type { ReadCell } from "./column.ts";

const fold = (literal: string): string => literal.normalize("NFKC").toLowerCase().replace(/\."$/, '"');

/** Gives the function that sees a column's cells in turn, and warns of bare text that an earlier cell has in another way. */
export function nearTwinFinder(): (cell: ReadCell) => ReadCell["warning"] {
  const earlier = new Map<string, string>();
  return ({ as, feel }) => {
    if (as !== "words") return undefined;
    // Single letters are codes, in which the letter case often counts.
    const literals = feel.match(/"(?:[^"\\]|\\.)*"/g)?.filter(({ length }) => length > 3) ?? [];
    // A cell that lists both is meant to take either.
    const own = new Set(literals);
    const odd = literals.find((literal) => !own.has(earlier.get(fold(literal)) ?? literal));
    for (const literal of literals) if (!earlier.has(fold(literal))) earlier.set(fold(literal), literal);
    if (odd === undefined) return undefined;
    return {
      message: `${odd} is another text than ${earlier.get(fold(odd))} in an earlier rule, since text is compared exactly`,
      hint: "write both in the same way or, if they are meant to differ, put this one in quotes",
    };
  };
}
