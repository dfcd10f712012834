// Writes a set of values as unary tests, such as a table's cell holds.
import { toLiteral } from "../../feel/values/print.ts";
import { endOf, isInhabited, usualOf } from "./samples.ts";
import { hasOrder, type Interval, isPoint, kindOfFamily, NOT_NULL, singles, ValueSet } from "./value-set.ts";

function intervalTest(family: string, interval: Interval, whole: boolean): string {
  let { from, to } = interval;
  if (family === "date" || family === "years and months duration" || (whole && family === "number")) {
    // Where values can be counted, "[6..9]" says more than "(5..10)".
    if (from && to) {
      from = { value: endOf(interval, "from", whole)!, after: false };
      to = { value: endOf(interval, "to", whole)!, after: true };
    }
  }
  if (isPoint({ from, to })) return toLiteral(from!.value);
  if (from && to)
    return `${from.after ? "(" : "["}${toLiteral(from.value)}..${toLiteral(to.value)}${to.after ? "]" : ")"}`;
  if (from) return `${from.after ? ">" : ">="} ${toLiteral(from.value)}`;
  if (to) return `${to.after ? "<=" : "<"} ${toLiteral(to.value)}`;
  const usual = usualOf(family) ?? null;
  return hasOrder(usual) ? `< ${toLiteral(usual)}, >= ${toLiteral(usual)}` : `? instance of ${family}`;
}

function listed(set: ValueSet, whole: boolean): string[] {
  const families = [...set.lines.keys()]
    .filter((family) => set.hasAnyOf(family))
    .sort((a, b) => kindOfFamily(b) - kindOfFamily(a) || (a < b ? 1 : -1));
  return families.flatMap((family) =>
    singles.has(family)
      ? family
      : set
          .intervals(family)
          .filter((interval) => isInhabited(ValueSet.ofInterval(family, interval), whole))
          .map((interval) => intervalTest(family, interval, whole)),
  );
}

/** Tests that, of the values in `domain`, pass just those of the set. */
export function testsFor(values: ValueSet, outcomes: ValueSet, whole = false): string {
  const domain = outcomes.withoutFailure;
  const set = values.and(domain);
  const others = domain.minus(set);
  if (!isInhabited(others, whole)) return "-";
  if (!isInhabited(others.and(NOT_NULL), whole)) return "not(null)";
  if (set.rest) return `anything but ${listed(set.not(), whole).join(", ")}`;
  // `not(…)` is null for a value of another family, so it can only say what is left of one.
  const isOneFamily = domain.and(NOT_NULL).lines.size === 1 && !domain.rest;
  const arePoints = (of: ValueSet): boolean =>
    [...of.lines.keys()].every((family) => singles.has(family) || of.intervals(family).every(isPoint));
  const isShorter = isOneFamily && !arePoints(set) && arePoints(others);
  return isShorter ? `not(${listed(others, whole).join(", ")})` : listed(set, whole).join(", ");
}
