// Runs Z3: loaded on first use, one proof at a time, and never for long past its time.
import type { Z3_ast, Z3_context, Z3_solver, Z3Core } from "z3-solver";
import { Query, type Strategy, type TermValue } from "./query.ts";
import { FALSE, forgetTerms, type Term, variable } from "./terms.ts";

export type Solution = ReadonlyMap<Term, TermValue>;
export type Answer = Solution | "none" | "unknown";

/** Z3 looks at the clock only now and then. This long after its time, its thread is ended. */
const GRACE_MILLISECONDS = 2000;
/** Past this, Z3 answers "unknown". Its WebAssembly has a fixed 2 GB, and aborts when that is used up. */
const MAX_MEGABYTES = 1024;

const [SATISFIABLE, UNSATISFIABLE] = [1, -1];

const load = async () => {
  const { init, killThreads } = await import("z3-solver");
  const { Z3, em } = await init();
  Z3.global_param_set("memory_high_watermark_mb", String(MAX_MEGABYTES));
  return { z3: Z3, stop: () => killThreads(em) };
};

let loaded: ReturnType<typeof load> | undefined;
let queue: Promise<unknown> = Promise.resolve();

/** Loading Z3 and starting its threads must not count against the time of the first question. */
async function warmUp(): Promise<void> {
  if (!loaded) await solve(variable("bool"), { milliseconds: 60_000 });
}

/** Z3 takes one call at a time, and the terms of a proof share one table, so proofs wait their turn. */
export function withSolver<Result>(work: () => Promise<Result>): Promise<Result> {
  const result = queue.then(warmUp).then(work).finally(forgetTerms);
  queue = result.catch(() => undefined);
  return result;
}

export interface SolveOptions extends Strategy {
  milliseconds: number;
  /** The terms whose values the solution gives. */
  watched?: readonly Term[];
}

function solverFor(z3: Z3Core, context: Z3_context, assertions: readonly Z3_ast[], milliseconds: number): Z3_solver {
  // Z3's general solver first runs tactics, which took several times as long on these formulas.
  const solver = z3.mk_simple_solver(context);
  z3.solver_inc_ref(context, solver);
  const parameters = z3.mk_params(context);
  z3.params_inc_ref(context, parameters);
  z3.params_set_uint(context, parameters, z3.mk_string_symbol(context, "timeout"), Math.ceil(milliseconds));
  z3.solver_set_params(context, solver, parameters);
  z3.params_dec_ref(context, parameters);
  for (const assertion of assertions) z3.solver_assert(context, solver, assertion);
  return solver;
}

export async function solve(goal: Term, { milliseconds, watched = [], ...strategy }: SolveOptions): Promise<Answer> {
  if (goal === FALSE) return "none";
  if (milliseconds < 1) return "unknown";
  loaded ??= load();
  const { z3, stop } = await loaded;
  const config = z3.mk_config();
  const context = z3.mk_context(config);
  z3.del_config(config);
  let stopped: Promise<unknown> | undefined;
  let watchdog: ReturnType<typeof setTimeout> | undefined;
  try {
    const end = performance.now() + milliseconds;
    const query = new Query(z3, context, goal, watched, strategy);
    watchdog = setTimeout(() => {
      stopped = stop();
    }, milliseconds + GRACE_MILLISECONDS);
    for (const assertions of query.cases()) {
      const left = end - performance.now();
      if (left < 1) return "unknown";
      const solver = solverFor(z3, context, assertions, left);
      // The check is rejected where its thread was ended or ran out of memory. Z3's state is then of no further use.
      const status = await z3.solver_check(context, solver).catch(() => {
        stopped ??= stop();
      });
      if (stopped) return "unknown";
      const answer = status === SATISFIABLE ? query.solutionOf(solver, watched) : "unknown";
      z3.solver_dec_ref(context, solver);
      if (status !== UNSATISFIABLE) return answer;
    }
    return "none";
  } finally {
    clearTimeout(watchdog);
    if (stopped) loaded = undefined;
    else z3.del_context(context);
    await stopped;
  }
}
