// Finds the rules that match together where the hit policy forbids it.
import { counted } from "../../diagnostics/index.ts";
import { withShare } from "../budget.ts";
import { rulesInWords, whereInWords } from "../phrases.ts";
import { intersect } from "../sets/spans.ts";
import { NULL, TRUE } from "../sets/value-set.ts";
import { differing } from "../terms/operators.ts";
import type { Condition } from "../terms/term.ts";
import type { TableCheck } from "./table-check.ts";

const MAX_UNSETTLED = 30;

export function findOverlaps(check: TableCheck, isCalledUnseen: boolean, seen: Set<string>): void {
  const { table } = check;
  if (table.clash.length === 0) return;
  const { grid, results, subjects, hitPolicy } = table;
  const { most, translation } = check.checking;
  const unsettled: number[][] = [];
  let found = 0;
  let isNoted = false;
  let reached = 0;

  function compare(first: number, second: number): void {
    const differs =
      hitPolicy === "ANY"
        ? translation.terms.operation(differing, [results.rules[first], results.rules[second]])
        : undefined;
    if (differs?.kind === "constant" && !differs.value) return;
    const rules = [first + 1, second + 1];
    const box = table.cells.map((cells) => intersect(cells[first], cells[second]));
    const shared = grid.dimensions.map((dimension, at) => dimension.valuesAt(box[at]));
    const show = (domains: typeof shared, nullable?: TableCheck["nullable"]) => {
      const conditions = shared.map((set, at): Condition => [subjects[at].term, set.and(domains[at])]);
      if (differs) conditions.push([differs, TRUE]);
      return check.show(
        conditions,
        ({ hits, result }) => hits.includes(first) && hits.includes(second) && result === null,
        nullable,
      );
    };
    const withNull = check.expected.map((set) => set.or(NULL));
    let domains = check.expected.map((set, at) =>
      check.mayGetNull(at) && !shared[at].meets(set) ? withNull[at] : set,
    );
    let shown = show(domains, check.nullable);
    const needsMissing = shown === "impossible";
    if (needsMissing && !isNoted) [shown, domains] = [show(withNull), withNull];
    if (shown === "impossible" || seen.has(`${rules}`)) return;
    if (shown === "unknown" || isCalledUnseen) {
      if (!needsMissing) unsettled.push(rules);
      return;
    }
    seen.add(`${rules}`);
    isNoted ||= needsMissing;
    if (!needsMissing && found++ >= most) return;
    const { where } = check.described(box, domains);
    const lead = `${rulesInWords(rules)} both match${where.length > 0 ? ` where ${whereInWords(where)}` : " any input"}`;
    const tail = needsMissing
      ? "which only a missing input or a fault upstream brings about"
      : differs
        ? "with different outputs, which the hit policy ANY forbids"
        : "which the hit policy UNIQUE forbids";
    check.add({
      kind: "overlap",
      severity: needsMissing ? "note" : "error",
      message: `${lead}, ${tail}`,
      rules,
      where,
      ...shown,
    });
  }

  const ended = withShare(0.5, () => {
    const suspects = table.mayOverlap();
    for (; reached < results.rules.length; reached++) {
      if (!suspects[reached]) continue;
      for (const other of grid.touching(grid.boxOf(reached), reached + 1)) {
        if (hitPolicy === "UNIQUE" || results.rules[other] !== results.rules[reached]) compare(reached, other);
        if (found > most || unsettled.length > MAX_UNSETTLED) return true;
      }
    }
    return false;
  });
  if (found > most)
    check.leaveOpen("overlap", "too-many", `there are more overlaps than the ${counted(most, "pair")} listed`);
  if (ended === undefined)
    check.leaveOpen("overlap", "budget", `the search for overlaps ran out of budget at rule ${reached + 1}`);
  if (unsettled.length > 0) {
    const more = ended
      ? ", nor for many other pairs"
      : unsettled.length > 1
        ? `, nor for ${counted(unsettled.length - 1, "other pair")}`
        : "";
    const message = `no input was found on which ${rulesInWords(unsettled[0])} both match${more}, but one may exist`;
    check.leaveOpen(
      "overlap",
      "beyond-proof",
      message,
      [...new Set(unsettled.flat())].sort((a, b) => a - b),
    );
  }
}
