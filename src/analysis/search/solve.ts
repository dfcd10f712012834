// Finds inputs that lie in a region, or proves that there are none.

import { within } from "../../feel/limits.ts";
import type { Value } from "../../feel/values/value.ts";
import { nearestTo } from "../sets/samples.ts";
import { NULL } from "../sets/value-set.ts";
import { type Condition, coneOf, partsOf, type Term, type Variable } from "../terms/term.ts";
import { Assignment, usualFor } from "./assignment.ts";
import { askedOf, enumerate, groundBy, isEnumerated } from "./enumerate.ts";
import type { Region } from "./region.ts";
import { repair } from "./repair.ts";

export type Solution<Found> = Found | "impossible" | "unknown";

export interface SolveOptions<Found> {
  /** Turns values that fit into a result, or rejects them, as where a real run disagrees. */
  accept(assignment: Assignment): Found | undefined;
  /** The value to keep a variable near. */
  near?(variable: Variable): Value | undefined;
  /** The most steps that the answer is worth. */
  steps?: number;
}

const STEPS_AT_FIRST = 400_000;
const ENUMERATION_STEPS = 200_000_000;
const STEPS_PER_SOLUTION = 30_000_000;
const STEPS_PER_REPAIR = 5_000_000;
const MAX_ATTEMPTS = 6;

export function solve<Found extends object>(
  outer: Region,
  conditions: readonly Condition[],
  { accept, near, steps: worth = Number.POSITIVE_INFINITY }: SolveOptions<Found>,
): Solution<Found> {
  const { terms } = outer;
  let found: Found | undefined;
  let attempts = 0;
  /** Conditions that no change of values brought about together. Other ways that ask the same are not worth an attempt. */
  const failed: Condition[][] = [];

  function attempt(region: Region): boolean {
    if (isContradictory(region)) return false;
    const setOf = (variable: Variable) => region.valuesOf(variable);
    const assignment = new Assignment(terms, (variable) => {
      const target = near?.(variable);
      const kept = target === undefined ? target : nearestTo(target, setOf(variable), variable.whole, variable.likely);
      return kept === undefined ? usualFor(variable, setOf(variable)) : kept;
    });
    // A variable lies in its set from the start, unless it is a field of one that is null.
    const asked = [...region.sets].filter(
      ([term]) => !region.aliases.has(term) && (term.kind !== "variable" || term.parent),
    );
    if (asked.length === 0 || within(STEPS_PER_REPAIR, () => repair(assignment, asked, setOf)))
      found = accept(assignment);
    else {
      const [unmet] =
        asked.find(([term, set]) => term.kind === "operation" && !set.has(assignment.valueOf(term))) ?? [];
      // Two tests of one input, such as two prefixes, may each be easy to meet, and never both.
      const inputs = unmet ? partsOf(unmet).filter(({ kind }) => kind === "variable") : [];
      if (unmet)
        failed.push(asked.filter(([term]) => term === unmet || partsOf(term).some((part) => inputs.includes(part))));
    }
    return found !== undefined || ++attempts >= MAX_ATTEMPTS;
  }

  /** Gives whether the search came to its end within the steps. */
  const search = (steps: number, work: (region: Region) => boolean): boolean =>
    within(steps, () => {
      [attempts, failed.length] = [0, 0];
      const region = outer.copy();
      let isApt = true;
      region.narrowAll(conditions, () => {
        isApt = work(region);
        return true;
      });
      return isApt;
    }) ?? false;
  const byEnumeration = (region: Region): boolean => {
    const enumeration = enumerate(terms, askedOf(region));
    if (enumeration) groundBy(enumeration, region, () => attempt(region));
    return !!enumeration;
  };
  const upstream = (region: Region): boolean => {
    region.ground(
      () => attempt(region),
      () => failed.some((all) => all.every(([term, set]) => region.sets.get(term)?.isWithin(set))),
    );
    return true;
  };
  // With too many ways to go through soon, trying values may hit one.
  const byTrial = (region: Region): boolean => attempt(region) && found !== undefined;
  const isSettled = within(
    worth,
    () =>
      search(STEPS_AT_FIRST, (region) => !isEnumerated(terms, askedOf(region)) && upstream(region)) ||
      search(ENUMERATION_STEPS, byEnumeration) ||
      search(STEPS_AT_FIRST * 5, upstream) ||
      search(STEPS_PER_REPAIR * 2, byTrial) ||
      search(STEPS_PER_SOLUTION, upstream),
  );
  return found ?? (isSettled && attempts === 0 ? "impossible" : "unknown");
}

/** Whether an operation is asked for what its arguments rule out, or a field for what its holder does. */
function isContradictory(region: Region): boolean {
  for (const [term, set] of region.sets) {
    if (term.kind === "operation" && !region.aliases.has(term) && region.rangeOf(term).isEmpty) return true;
    for (let holder = term.kind === "variable" ? term.parent : undefined; holder; holder = holder.parent) {
      const held = region.sets.get(holder);
      if (held?.isWithin(NULL.orFailure) && !held.meets(set)) return true;
    }
  }
  return false;
}

/** The terms below these that the model itself tests for null, with what would make them null. */
export function testedForNull(terms: Iterable<Term>, known: Iterable<Term>): Set<Term> {
  const tested = new Set(known);
  for (const term of coneOf(terms)) {
    if (term.kind === "lookup")
      for (const subject of term.table.subjects) if (subject.testsNull) tested.add(subject.term);
    if (term.kind !== "choice" || (term.subject.kind === "operation" && term.subject.operator.isOrder)) continue;
    const arm = term.arms.find(({ set }) => set.isWithin(NULL))?.term;
    if (arm && !(arm.kind === "constant" && arm.value === null)) tested.add(term.subject);
  }
  return withCauses(tested);
}

function withCauses(nullable: Set<Term>): Set<Term> {
  for (const term of nullable) {
    if (term.kind === "operation") for (const arg of term.args) nullable.add(arg);
    if (term.kind === "choice")
      for (const each of [term.subject, ...term.arms.map((arm) => arm.term)]) nullable.add(each);
  }
  return nullable;
}
