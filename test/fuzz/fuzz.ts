// Seeded chance, mutations of text, and what every result must satisfy.
// FUZZ_SCALE=100 FUZZ_SEED=7 npx vitest run test/fuzz makes a long run on other inputs.
import { test } from "vitest";
import { type Diagnostic, formatDiagnostic, RulingError } from "../../src/index.ts";

const scale = Number(process.env.FUZZ_SCALE ?? 1);
const seed = Number(process.env.FUZZ_SEED ?? 1);
let state = 0;

/** The same choice of seed and length, as fast-check's parameters. */
export const runs = (count: number) => ({ seed, numRuns: count * scale });

export function below(count: number): number {
  state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
  return Math.floor((state / 2 ** 32) * count);
}

export const pick = <Item>(items: readonly Item[]): Item => items[below(items.length)];
export const some = <Item>(most: number, make: () => Item): Item[] => Array.from({ length: below(most + 1) }, make);

/** Fills each `#name` of a random form with a random form of that name. Near the bottom, only the first forms are taken. */
export function grammar(rules: Record<string, readonly string[]>) {
  const expand = (name: string, depth = 4): string =>
    pick(depth > 0 ? rules[name] : rules[name].slice(0, 1)).replace(/#([a-z]+)/g, (_, inner) =>
      expand(inner, depth - below(3)),
    );
  return expand;
}

const oddities = [..."()[]{}<>\"'`\\/*+-=!?.,:;&|$%@# \n\t\0é🐎", "\ud800", "..", "__proto__", "constructor", "1e999"];

/** Drops, repeats, moves or inserts a short stretch. */
export function damaged(text: string): string {
  const start = below(text.length + 1);
  const end = start + below(6);
  const elsewhere = below(text.length + 1);
  const patch = pick(["", pick(oddities), text.slice(start, end).repeat(2), text.slice(elsewhere, elsewhere + 8)]);
  return text.slice(0, start) + patch + text.slice(pick([start, end]));
}

export const perhapsDamaged = (text: string): string => (below(4) === 0 ? damaged(text) : text);

export function assertReadable(diagnostics: readonly Diagnostic[], source: string): void {
  for (const each of diagnostics) {
    const leak = /undefined(?! entity)|NaN|\[object /.exec(formatDiagnostic(each))?.[0];
    if (!each.code || (leak && !source.includes(leak))) throw new Error(`a broken message: ${formatDiagnostic(each)}`);
  }
}

/** The result, or undefined after a coded error. */
export async function unlessRefused<Result>(work: () => Result, source: string): Promise<Awaited<Result> | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof RulingError)) throw error;
    assertReadable([error.diagnostic], source);
    return undefined;
  }
}

/** A test that tries inputs, and shows the shortest that fails for each cause. */
export function fuzz(name: string, count: number, make: () => string, check: (input: string) => unknown): void {
  test(name, { timeout: 60_000 * scale }, async () => {
    state = seed;
    const failures = new Map<string, { input: string; error: Error }>();
    for (let run = 0; run < count * scale; run++) {
      const input = make();
      try {
        await check(input);
      } catch (error) {
        const cause = String(error).slice(0, 50);
        if (input.length < (failures.get(cause)?.input.length ?? Number.POSITIVE_INFINITY))
          failures.set(cause, { input, error });
      }
    }
    const shown = [...failures.values()].map(({ input, error }) => `${error.stack}\n${JSON.stringify(input)}`);
    if (shown.length > 0) throw new Error(shown.slice(0, 8).join("\n\n"));
  });
}
