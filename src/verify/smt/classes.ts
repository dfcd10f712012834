// Replaces a variable that is only looked up, such as a postcode, by the few classes of values that no test tells apart.
import { Rational } from "./rational.ts";
import { FALSE, ite, type Term, TRUE, variable } from "./terms.ts";

/** With fewer bounds than this, comparisons serve as well. */
const MIN_BOUNDS = 64;
/** Tests that overlap widely, such as thousands of thresholds, would take quadratic memory. They stay comparisons too. */
const MAX_PASSED = 1_000_000;

export interface Classes {
  /** The number of the variable's class, in binary, from the highest bit. */
  readonly bits: readonly Term[];
  /** One value for each number that the bits can spell. */
  readonly members: readonly Rational[];
  /** Each test of the variable, as a condition on the bits. */
  readonly tests: ReadonlyMap<Term, Term>;
}

const HALF = new Rational(1n, 2n);
const ONE = new Rational(1n);

/** A value strictly between two bounds, a whole one where possible. */
function between(low: Rational | undefined, high: Rational | undefined, isWhole: boolean): Rational | undefined {
  if (!low) return high!.floor().plus(new Rational(-1n));
  const next = low.floor().plus(ONE);
  if (!high || next.compare(high) < 0) return next;
  return isWhole ? undefined : low.plus(high).times(HALF);
}

/** `tests` are all the uses of one variable, and `placeOf` gives the number that a constant stands for. */
export function classesOf(tests: readonly Term[], placeOf: (constant: Term) => Rational): Classes | undefined {
  const ends = new Set(tests.flatMap(({ intervals }) => intervals!.flatMap(({ from, to }) => [from, to])));
  const bounds = [...ends].filter((end) => end !== undefined).sort((a, b) => placeOf(a).compare(placeOf(b)));
  if (bounds.length < MIN_BOUNDS) return undefined;
  const isWhole = tests[0].args[0].sort === "int";

  // The segments alternate: what lies below the first bound, that bound, what lies between it and the next, and so on.
  const segmentOf = new Map(bounds.map((bound, at) => [bound, 2 * at + 1]));
  const passed = Array.from({ length: 2 * bounds.length + 1 }, () => new Set<number>());
  let room = MAX_PASSED;
  for (const [test, { intervals }] of tests.entries()) {
    for (const { from, to, excludesFrom, excludesTo } of intervals!) {
      const last = to ? segmentOf.get(to)! - Number(!!excludesTo) : passed.length - 1;
      const first = from ? segmentOf.get(from)! + Number(!!excludesFrom) : 0;
      room -= last - first + 1;
      if (room < 0) return undefined;
      for (let at = first; at <= last; at++) passed[at].add(test);
    }
  }

  const places = bounds.map(placeOf);
  const classes = new Map<string, { member: Rational; passes: Set<number> }>();
  for (const [at, passes] of passed.entries()) {
    const member = at % 2 ? places[at >> 1] : between(places[at / 2 - 1], places[at / 2], isWhole);
    const key = String([...passes]);
    if (member && (member.isWhole || !isWhole) && !classes.has(key)) classes.set(key, { member, passes });
  }

  const found = [...classes.values()];
  const bits = Array.from({ length: Math.ceil(Math.log2(found.length)) }, () => variable("bool"));
  const padded = Array.from({ length: 2 ** bits.length }, (_, at) => found[at] ?? found[0]);
  const passing = tests.map((): number[] => []);
  for (const [at, { passes }] of padded.entries()) for (const test of passes) passing[test].push(at);
  function condition(numbers: readonly number[], bit: number): Term {
    const size = 2 ** (bits.length - bit);
    if (numbers.length === 0 || numbers.length === size) return numbers.length === 0 ? FALSE : TRUE;
    const [set, clear] = [true, false].map((isSet) => numbers.filter((at) => at % size >= size / 2 === isSet));
    return ite(bits[bit], condition(set, bit + 1), condition(clear, bit + 1));
  }
  return {
    bits,
    members: padded.map(({ member }) => member),
    tests: new Map(tests.map((test, at) => [test, condition(passing[at], 0)])),
  };
}
