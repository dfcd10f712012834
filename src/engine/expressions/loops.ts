// Compiles `for`, `some` and `every`.
import { exceeded, meter, spend, spendOnList } from "../../feel/limits.ts";
import { Fault, invalid } from "../../feel/values/fault.ts";
import { notBoolean } from "../../feel/values/hints.ts";
import { toLiteral } from "../../feel/values/print.ts";
import { Range } from "../../feel/values/range.ts";
import { dateOfEpochDay, FeelDate } from "../../feel/values/temporal.ts";
import { isList, type List, type Value } from "../../feel/values/value.ts";
import type { ExprOf, Iterator } from "../../resolve/index.ts";
import { type Compiled, computed } from "./compiled.ts";
import { restart } from "./invariants.ts";
import { awaited, deferred, gathering, started } from "./pending.ts";
import type { Code, Run } from "./run.ts";
import type { Scope } from "./scope.ts";

/** Whole numbers or dates in steps of one, made as they are needed. */
interface Sequence {
  first: number;
  step: number;
  length: number;
  dates: boolean;
}

/** Where a loop that waits for an agent stands. */
interface Cursor {
  items: List | Sequence;
  index: number;
}

/** Does one turn of a loop. It gives undefined to go on, or the loop's result to stop. */
type Turn = (run: Run) => Value | undefined;

function sequence(from: Value, to: Value): Sequence | Fault {
  const dates = from instanceof FeelDate && to instanceof FeelDate;
  const [first, last] = dates ? [from.epochDay, to.epochDay] : [from, to];
  if (
    typeof first === "number" &&
    typeof last === "number" &&
    Number.isSafeInteger(first) &&
    Number.isSafeInteger(last)
  ) {
    return { first, step: first <= last ? 1 : -1, length: Math.abs(last - first) + 1, dates };
  }
  const message = `a loop counts in whole numbers or dates, but not from ${toLiteral(from, 60)} to ${toLiteral(to, 60)}`;
  return new Fault(from === null || to === null ? "null-operand" : "type-mismatch", message);
}

function domainOf(value: Value): List | Sequence | Fault {
  if (value === null) return new Fault("null-operand", "cannot loop over null");
  if (!(value instanceof Range)) return isList(value) ? value : [value];
  const whole = sequence(value.start ?? null, value.end ?? null);
  if (whole instanceof Fault) return whole;
  if (whole.step < 0)
    return invalid(`the range ${toLiteral(value, 60)} ends before it starts`, "to count down, leave out the brackets");
  const skipped = Number(!value.startIncluded);
  return { ...whole, first: whole.first + skipped, length: whole.length - skipped - Number(!value.endIncluded) };
}

/**
 * Compiles the iterators, each in the scope of those before. `around` wraps a turn in their loops. `cursors` is a slot
 * in which they note where they stand, and from which they go on.
 */
function compileIterators(
  iterators: readonly Iterator[],
  outer: Scope,
  cursors?: number,
): { scope: Scope; around: (turn: Turn, weight: number) => Turn } {
  let scope = outer;
  const loops = iterators.map((iterator, level) => {
    const { local, domain, to } = iterator;
    const site = scope.site(iterator);
    const [from, until] = scope.operands(scope.compileAll(to ? [domain, to] : [domain]));
    const body = scope.loopBody();
    const { loop } = body;
    const slot = body.declare(local);
    scope = body;
    return (turn: Turn, weight: number): Turn =>
      (run) => {
        const open = cursors === undefined ? undefined : (run.locals[cursors] as unknown as Cursor[]);
        const items = open?.[level]?.items ?? (until ? sequence(from(run), until(run)) : domainOf(from(run)));
        if (items instanceof Fault) return site.fail(run, items);
        restart(run, loop);
        for (let index = open?.[level]?.index ?? 0; index < items.length; index++) {
          spend(weight);
          if (open) open[level] = { items, index };
          run.locals[slot] = isList(items) ? items[index] : nth(items, index);
          const stop = turn(run);
          if (stop !== undefined) return stop;
        }
        if (open) open.length = level;
        return undefined;
      };
  });
  return { scope, around: (turn, weight) => loops.reduceRight((inner, loop) => loop(inner, weight), turn) };
}

function nth({ first, step, dates }: Sequence, index: number): Value {
  if (!dates) return first + step * index;
  spend(60);
  return dateOfEpochDay(first + step * index) as FeelDate;
}

export function compileFor({ iterators, body, partial }: ExprOf<"for">, outer: Scope): Compiled {
  const before = outer.frame.weight;
  const { suspends } = outer.environment;
  // With `partial`, each result may depend on those before, so their questions cannot go out together.
  const gathers = suspends && !partial;
  const cursors = suspends && partial ? outer.frame.allocate() : undefined;
  const { scope, around } = compileIterators(iterators, outer, cursors);
  const slot = partial ? scope.declare(partial, true) : scope.frame.allocate();
  const compiled = scope.compile(body);
  const item = gathers ? deferred(compiled.code) : compiled.code;
  const turn: Turn = (run) => {
    const value = item(run);
    if ((run.locals[slot] as Value[]).push(value) > meter.limits.listLength) throw exceeded("listLength");
    return undefined;
  };
  const loop = around(turn, scope.frame.weight - before + 12);
  const code: Code = (run) => {
    const results: Value[] = [];
    spendOnList(16);
    run.locals[slot] = results;
    if (cursors !== undefined) run.locals[cursors] = [];
    return loop(run) === undefined ? results : null;
  };
  if (cursors === undefined) return computed(gathers ? gathering(code) : code);
  const how = { rest: (run: Run) => loop(run) ?? null };
  return computed((run) => awaited(run, started(run, code, how)));
}

/**
 * `some` where true is decisive, `every` where false is. As in `or` and `and`, anything else leaves the result unknown.
 * DMN's boxed forms end at a condition that is neither a boolean nor null; FEEL's own go on.
 */
export function compileQuantifier(expr: ExprOf<"some" | "every">, outer: Scope): Compiled {
  const { iterators, body, isBoxed } = expr;
  const decisive = expr.kind === "some";
  const site = outer.site(isBoxed ? expr : body);
  const before = outer.frame.weight;
  const { scope, around } = compileIterators(iterators, outer);
  const verdict = scope.frame.allocate();
  const compiled = scope.compile(body);
  const { suspends } = scope.environment;
  const test = suspends ? deferred(compiled.code) : compiled.code;
  const loop = around(
    (run) => {
      const value = test(run);
      if (value === decisive) return decisive;
      if (value === !decisive) return undefined;
      run.locals[verdict] = value === null ? null : site.fail(run, notBoolean("a condition", value));
      return value === null || !isBoxed ? undefined : null;
    },
    scope.frame.weight - before + 4,
  );
  const code: Code = (run) => {
    run.locals[verdict] = !decisive;
    const stop = loop(run);
    return stop === undefined ? (run.locals[verdict] as Value) : stop;
  };
  return computed(suspends ? gathering(code, decisive) : code);
}
