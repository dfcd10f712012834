// Writes `for`, `some`, `every`, filters and projections.

import { joinedBy } from "../engine/index.ts";
import { SHORTEST_INDEXED } from "../feel/values/list-index.ts";
import type { FeelType } from "../feel/values/type.ts";
import { kindBits } from "../feel/values/value.ts";
import {
  allParts,
  type Expr,
  type ExprOf,
  type Iterator,
  isReference,
  type Local,
  valuesOfTests,
} from "../resolve/index.ts";
import { declare, delegate, type Generator, inferred, write } from "./generator.ts";
import { ANYTHING, isWithin, type Known, NOTHING, WHOLE } from "./known.ts";
import { asCondition, named, type Operand } from "./operand.ts";
import { paying } from "./source.ts";
import { loosePathOf, pathOf } from "./structures.ts";

const TURN_STEPS = 100;

const listKnown = (item: Known): Known => ({ kinds: kindBits.list, isDouble: true, isFresh: true, item });

/** A list that is not built yet. A sum, for one, takes its items as they come. */
export interface Stream {
  /** Writes the loop. `turn` gets each item, and a way to the code of it as the list would hold it. */
  each(turn: (item: Operand, held: () => string) => void): void;
  /** The type of the list, where its items are the caller's own objects. */
  readonly viewedAs?: FeelType;
}

/** Builds the list of a stream. */
export function collected({ source, inputs }: Generator, list: Stream | Operand): Operand {
  if (!("each" in list)) return list;
  const array = source.value("[]");
  let known = NOTHING;
  list.each((item, held) => {
    source.line(`${array}.push(${held()});`);
    known = item.known;
  });
  return list.viewedAs ? inputs.checked(array, list.viewedAs) : named(array, listKnown(known));
}

/** Writes a loop of `count` turns, and pays for all of them before it starts. */
function repeat<Result>({ source }: Generator, count: string, turn: (index: string) => Result): Result {
  const [payment, before, index] = [source.line(""), source.steps, source.name()];
  source.loops++;
  const result = source.block(`for (let ${index} = 0; ${index} < ${count}; ${index}++)`, () => turn(index));
  source.loops--;
  source.rewrite(payment, paying(`${source.steps - before + TURN_STEPS} * ${count}`));
  source.steps = before;
  return result;
}

/** The code of the array that holds a list's items. Anything but a list goes to the closures. */
function arrayOf({ source }: Generator, list: Operand): string {
  const array = list.view?.type.item ? list.view.raw : list.code();
  if (list.known.kinds !== kindBits.list) source.bailIf(`!Array.isArray(${array})`);
  return array;
}

function itemOf({ inputs }: Generator, { view, known }: Operand, held: string): Operand {
  return view?.type.item ? inputs.checked(held, view.type.item) : named(held, known.item ?? ANYTHING);
}

export function itemsOf(generator: Generator, list: Operand): Stream {
  return {
    each(turn) {
      const array = arrayOf(generator, list);
      repeat(generator, `${array}.length`, (index) => {
        const held = generator.source.value(`${array}[${index}]`);
        turn(itemOf(generator, list, held), () => held);
      });
    },
    viewedAs: list.view?.type.item ? list.view.type : undefined,
  };
}

/** Computes the inputs and decisions that a loop reads before it starts, so that no turn computes one again. */
function hoist(generator: Generator, body: Expr): void {
  for (const part of allParts(body)) if (isReference(part) && part.kind !== "given") write(generator, part);
}

/**
 * Whether a loop's body goes through a list that is the same in every turn. The closures keep such results, and join
 * two lists by an index, where the plain loops written here would take quadratic time.
 */
function repeatsWork(body: Expr, locals: readonly Local[]): boolean {
  const isOwn = (part: Expr): boolean =>
    part.kind === "local"
      ? locals.includes(part.local)
      : part.kind === "item field" && (part.name === "item" || !part.otherwise) && locals.includes(part.items[0]);
  const mayBeLong = (part: Expr): boolean =>
    part.kind !== "list" && (inferred(part).kinds & kindBits.list) !== 0 && !allParts(part).some(isOwn);
  return allParts(body).some((part) => {
    if (part.kind === "filter") return mayBeLong(part.base);
    if ("iterators" in part) return mayBeLong(part.iterators[0].domain);
    if (part.kind === "in") return valuesOfTests(part.tests).some(mayBeLong);
    if (part.kind === "call") return part.args.length > 0 && part.args.every((arg) => !allParts(arg).some(isOwn));
    return (
      part.kind === "builtin call" &&
      part.args.some((arg, at) => part.signatures[0].parameters[at]?.type.kinds === kindBits.list && mayBeLong(arg))
    );
  });
}

function iterate(
  generator: Generator,
  [iterator, ...rest]: readonly Iterator[],
  turn: (inner: Generator) => unknown,
): unknown {
  if (!iterator) return turn(generator);
  const { source } = generator;
  const next = (item: Operand): unknown => iterate(declare(generator, iterator.local, item), rest, turn);
  const domain = write(generator, iterator.domain);
  if (!iterator.to) return itemsOf(generator, domain).each(next);
  const [from, to] = [domain.code(), write(generator, iterator.to).code()];
  source.bailIf(`!Number.isSafeInteger(${from}) || !Number.isSafeInteger(${to})`);
  const [count, step] = [source.value(`Math.abs(${to} - ${from}) + 1`), source.value(`${from} <= ${to} ? 1 : -1`)];
  return repeat(generator, count, (index) => next(named(source.value(`${from} + ${step} * ${index}`), WHOLE)));
}

/** Loops over ranges or dates, and those that read `partial`, are left to the closures. */
function writeLoop(generator: Generator, expr: ExprOf<"for" | "some" | "every">): Stream | Operand {
  const { source } = generator;
  const isUnusual = ({ domain, to }: Iterator): boolean =>
    domain.kind === "range" || (to !== undefined && isWithin(inferred(domain), kindBits.date));
  const turns = [...expr.iterators.slice(1).map(({ domain }) => domain), expr.body];
  if (
    (expr.kind === "for" && expr.partial) ||
    expr.iterators.some(isUnusual) ||
    turns.some((part) =>
      repeatsWork(
        part,
        expr.iterators.map(({ local }) => local),
      ),
    )
  )
    return delegate(generator, expr);
  hoist(generator, expr);
  if (expr.kind === "for")
    return {
      each: (turn) =>
        iterate(generator, expr.iterators, (inner) => {
          const item = write(inner, expr.body);
          turn(item, item.code);
        }),
    };
  const decisive = expr.kind === "some";
  const [result, label] = [source.variable(`${!decisive}`), source.name()];
  source.block(`${label}:`, () =>
    iterate(generator, expr.iterators, (inner) => {
      const code = asCondition(source, write(inner, expr.body));
      source.line(`if (${code} === ${decisive}) { ${result} = ${decisive}; break ${label}; }`);
      source.line(`if (${code} === null) ${result} = null;`);
    }),
  );
  return named(result, { kinds: kindBits.boolean | kindBits.null, isDouble: true });
}

function writeFilter(generator: Generator, expr: ExprOf<"filter">): Stream | Operand {
  const { source } = generator;
  const { condition, item: local } = expr;
  const position = condition.kind === "literal" && !expr.isPredicate ? condition.value : undefined;
  const isPosition = typeof position === "number" && Number.isInteger(position) && position !== 0;
  const isTest = expr.isPredicate || isWithin(inferred(condition), kindBits.boolean);
  if (!isPosition && (!isTest || repeatsWork(condition, [local]))) return delegate(generator, expr);
  const list = write(generator, expr.base);
  const array = arrayOf(generator, list);
  if (isPosition) {
    const held = source.defined(`${array}[${position > 0 ? position - 1 : `${array}.length - ${-position}`}]`);
    return itemOf(generator, list, held);
  }
  // `repeatsWork` does not see into a function that a loop calls, where the closures join a long list by an index too.
  if (source.loops > 0 && generator.calls.length > 0 && joinedBy(expr))
    source.bailIf(`${array}.length >= ${SHORTEST_INDEXED}`);
  hoist(generator, condition);
  const { each, viewedAs } = itemsOf(generator, list);
  return {
    each: (turn) =>
      each((item, held) => {
        const passed = asCondition(source, write(declare(generator, local, item), condition));
        source.block(`if (${passed} === true)`, () => turn(item, held));
      }),
    viewedAs,
  };
}

function writePath(generator: Generator, expr: ExprOf<"path">): Stream | Operand {
  const holder = write(generator, expr.base);
  if (expr.isLoose) return loosePathOf(generator, holder, expr.name);
  const { view, known } = holder;
  const hasRecords = view
    ? view.type.item?.fields
    : isWithin(known, kindBits.list) && known.item?.record && isWithin(known.item, kindBits.context);
  if (!hasRecords) return pathOf(generator, holder, expr);
  return {
    each: (turn) =>
      itemsOf(generator, holder).each((item) => {
        const entry = pathOf(generator, item, expr, false);
        turn(entry, entry.code);
      }),
  };
}

/** As `write`, but the list that a loop, a filter or a projection gives is left unbuilt. */
export function streamOf(generator: Generator, expr: Expr): Stream | Operand {
  if (expr.kind === "filter") return writeFilter(generator, expr);
  if (expr.kind === "path") return writePath(generator, expr);
  return "iterators" in expr ? writeLoop(generator, expr) : write(generator, expr);
}
