// Finds the name that a misspelt one most likely meant.

const MAX_COMPARED = 100;
/** Among more keys than this, one that is like a name is so by chance, and seeking it would cost seconds. */
const MAX_CANDIDATES = 1000;

/** Seeking a near name takes time for each candidate, so it stops once there are more problems than anyone reads. */
export const isWorthSeeking = (problems: { length: number }): boolean => problems.length < 100;

/** The hint for a name that is not among the candidates, if one of them is near it. */
export function didYouMean(name: string, candidates: Iterable<string>): string | undefined {
  const nearest = nearestName(name, candidates);
  return nearest === undefined ? undefined : `did you mean ${JSON.stringify(nearest)}?`;
}

/** Letter case, spaces, dashes and underscores cost nothing; one slip is allowed in four letters, three at most. */
export function nearestName(name: string, candidates: Iterable<string>): string | undefined {
  if (name.length > MAX_COMPARED) return undefined;
  const wanted = fold(name);
  let least = Math.min(3, Math.floor((wanted.length + 1) / 4)) + 1;
  let nearest: string | undefined;
  for (const candidate of candidates) {
    const folded = fold(candidate);
    if (candidate === name || Math.abs(folded.length - wanted.length) >= least) continue;
    const distance = editDistance(wanted, folded);
    if (distance < least) [least, nearest] = [distance, candidate];
  }
  return nearest;
}

/** As `nearestName`, but sure enough to call it an error: `line1` is a sibling of `line2`, and no slip. */
export function misspellingOf(name: string, candidates: Iterable<string>): string | undefined {
  const all = Array.isArray(candidates) ? (candidates as string[]) : [...candidates];
  if (all.length > MAX_CANDIDATES) return undefined;
  const stem = (text: string): string => text.replace(/\d+/g, "");
  return nearestName(
    name,
    all.filter((candidate) => stem(candidate) !== stem(name)),
  );
}

function fold(name: string): string {
  return name.toLowerCase().replace(/[\s_-]+/g, "");
}

/** Insertions, deletions, substitutions and swaps of neighbours each count one. */
function editDistance(a: string, b: string): number {
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) row[j] = Math.min(row[j], older[j - 2] + 1);
    }
    [older, previous] = [previous, row];
  }
  return previous[b.length];
}
