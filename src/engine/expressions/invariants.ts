// Keeps what a loop does not change, such as the mean in `xs[item > mean(xs)]`, so that it is computed once.
// It is still computed only where it is first needed, so a loop gives the same faults and asks the same questions.
import { currentEffects } from "../../feel/effects.ts";
import type { Value } from "../../feel/values/value.ts";
import { type Compiled, computed } from "./compiled.ts";
import type { Run } from "./run.ts";
import { type Loop, MAX_LEVELS, type Scope } from "./scope.ts";

/** Each guard takes one bit of an integer mask, so at most 30 fit. */
const MAX_GUARDS = 30;

/** Forgets what the loop kept when it last ran. */
export function restart(run: Run, { kept }: Loop): void {
  for (let index = 0; index < kept.length; index++) (run.locals as unknown[])[kept[index]] = undefined;
}

/** Compiles an expression within loops. Those whose variables it does not read keep its value between their turns. */
export function keptIfInvariant(scope: Scope, innermost: Loop, compile: () => Compiled): Compiled {
  const { frame } = scope;
  const { levelsRead, guards } = frame;
  const firstGuard = guards.length;
  frame.levelsRead = 0;
  const compiled = compile();
  const level = 31 - Math.clz32((frame.levelsRead & ((2 << innermost.level) - 1)) | 1);
  frame.levelsRead |= levelsRead;
  const isVariant = level === innermost.level || innermost.level === MAX_LEVELS;
  if (isVariant || compiled.constant !== undefined || guards.length - firstGuard > MAX_GUARDS) return compiled;

  let loop = innermost;
  while (loop.level > level + 1) loop = loop.outer!;
  const slot = frame.allocate();
  loop.kept.push(slot);
  const askedSlot = frame.allocate();
  const crossed = guards.slice(firstGuard).filter((guard) => guard.level > level && guard.level <= innermost.level);
  const { code } = compiled;

  /** Whether the present items hide a name that the value was computed from. */
  function hides(run: Run, asked: number): boolean {
    for (let index = 0; asked >> index > 0; index++)
      if ((asked >> index) & 1 && crossed[index].isField(run)) return true;
    return false;
  }

  return computed((run) => {
    const kept = run.locals[slot];
    if (kept !== undefined && !hides(run, run.locals[askedSlot] as number)) return kept as Value;
    const effects = currentEffects();
    const before = effects.calls + run.unreported;
    const { failure } = run;
    const since = ++run.ticks;
    const value = code(run);
    let asked = 0;
    for (let index = 0; index < crossed.length; index++)
      if ((run.locals[crossed[index].askedAt] as number) >= since) asked |= 1 << index;
    if (effects.calls + run.unreported === before && run.failure === failure && !hides(run, asked)) {
      run.locals[slot] = value;
      run.locals[askedSlot] = asked;
    }
    return value;
  });
}
