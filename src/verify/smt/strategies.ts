// No one way of asking suits all formulas. Each gets a short turn, and then those that may yet answer get long ones.
import { isProduct } from "./products.ts";
import type { Strategy } from "./query.ts";
import { type Answer, type Solution, type SolveOptions, solve } from "./solver.ts";
import { coneOf, type Term } from "./terms.ts";

const SHORT_TURN = 0.1;
/** With more terms than this, no short turn would be enough. */
const MAX_SMALL_CONE = 5000;

/** Whole numbers are hard where they meet products. Multiplying out helps with factors from tables, but not with sizes. */
function strategiesFor(cone: readonly Term[]): Strategy[] {
  const has = (wanted: Term["op"]): boolean => cone.some(({ op }) => op === wanted);
  const products = cone.filter(isProduct);
  const keepsProducts = products.some(({ args }) => args.filter(({ values }) => values).length > 1);
  const strategies: (Strategy | false)[] = [
    has("round") && { relaxes: "roundings", keepsProducts },
    has("first day") && { relaxes: "calendar", keepsProducts },
    { keepsProducts },
    products.length > 0 && { keepsProducts: !keepsProducts },
    products.length > 0 && { relaxes: "all", keepsProducts: true },
  ];
  return strategies.filter((strategy) => strategy !== false);
}

/** The solution of a relaxed formula counts only where it `isReal`. */
export async function decide(
  goal: Term,
  { milliseconds, watched }: SolveOptions,
  isReal: (solution: Solution) => boolean,
): Promise<Answer> {
  const end = performance.now() + milliseconds;
  const cone = coneOf([goal]);
  const open = new Set(strategiesFor(cone));
  const isLarge = cone.length > MAX_SMALL_CONE;
  for (const isLast of isLarge ? [true] : [false, true]) {
    for (const [at, strategy] of [...open].entries()) {
      if (!isLast && open.size === 1) break;
      const left = end - performance.now();
      const turn = !isLast
        ? Math.min(left, milliseconds * SHORT_TURN)
        : at === open.size - 1
          ? left
          : left * (isLarge ? 0.8 : 0.5);
      const answer = await solve(goal, { ...strategy, milliseconds: turn, watched });
      if (answer === "unknown") continue;
      if (answer === "none" || !strategy.relaxes || (strategy.relaxes !== "all" && isReal(answer))) return answer;
      if (!isLast) open.delete(strategy);
    }
  }
  return "unknown";
}
