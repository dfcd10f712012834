// Writes `for`, `some`, `every`, filters and projections.
import { joinedBy } from "../engine/index.ts";
import { SHORTEST_INDEXED } from "../feel/values/list-index.ts";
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
import { asCondition, type Gathering, named, type Operand } from "./operand.ts";
import { paying, type Source } from "./source.ts";
import { loosePathOf, pathOf } from "./structures.ts";

const TURN_STEPS = 100;

const listKnown = (item: Known): Known => ({ kinds: kindBits.list, isDouble: true, isFresh: true, item });

/** A list that the loop of `expr` builds. */
class Gathered {
  readonly name: string;
  gathering: Gathering | undefined;
  private readonly source: Source;
  private readonly expr: Expr;
  private readonly declaration: number;

  constructor(source: Source, expr: Expr) {
    this.source = source;
    this.expr = expr;
    this.name = source.name();
    this.declaration = source.line(`const ${this.name} = [];`);
  }

  push(item: string): void {
    const { expr, declaration } = this;
    this.gathering = { expr, declaration, push: this.source.line(`${this.name}.push(${item});`), item };
  }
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

/** `turn` gets each item, and the code of it as the list holds it. */
function eachItem<Result>(generator: Generator, list: Operand, turn: (item: Operand, held: string) => Result): Result {
  const array = arrayOf(generator, list);
  return repeat(generator, `${array}.length`, (index) => {
    const held = generator.source.value(`${array}[${index}]`);
    return turn(itemOf(generator, list, held), held);
  });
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
  if (!iterator.to) return eachItem(generator, domain, next);
  const [from, to] = [domain.code(), write(generator, iterator.to).code()];
  source.bailIf(`!Number.isSafeInteger(${from}) || !Number.isSafeInteger(${to})`);
  const [count, step] = [source.value(`Math.abs(${to} - ${from}) + 1`), source.value(`${from} <= ${to} ? 1 : -1`)];
  return repeat(generator, count, (index) => next(named(source.value(`${from} + ${step} * ${index}`), WHOLE)));
}

/** Loops over ranges or dates, and those that read `partial`, are left to the closures. */
export function writeLoop(generator: Generator, expr: ExprOf<"for" | "some" | "every">): Operand {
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
  if (expr.kind === "for") {
    const results = new Gathered(source, expr);
    let item = NOTHING;
    iterate(generator, expr.iterators, (inner) => {
      const operand = write(inner, expr.body);
      results.push(operand.code());
      item = operand.known;
    });
    return { ...named(results.name, listKnown(item)), gathering: results.gathering };
  }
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

export function writeFilter(generator: Generator, expr: ExprOf<"filter">): Operand {
  const { source, inputs } = generator;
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
  const kept = new Gathered(source, expr);
  eachItem(generator, list, (item, held) => {
    const passed = asCondition(source, write(declare(generator, local, item), condition));
    source.block(`if (${passed} === true)`, () => kept.push(held));
  });
  const result = list.view?.type.item
    ? inputs.checked(kept.name, list.view.type)
    : named(kept.name, listKnown(list.known.item ?? ANYTHING));
  return { ...result, gathering: kept.gathering };
}

export function writePath(generator: Generator, expr: ExprOf<"path">): Operand {
  const { source } = generator;
  const holder = write(generator, expr.base);
  if (expr.isLoose) return loosePathOf(generator, holder, expr.name);
  const { view, known } = holder;
  const hasRecords = view
    ? view.type.item?.fields
    : isWithin(known, kindBits.list) && known.item?.record && isWithin(known.item, kindBits.context);
  if (!hasRecords) return pathOf(generator, holder, expr);
  const results = new Gathered(source, expr);
  return eachItem(generator, holder, (item) => {
    const entry = pathOf(generator, item, expr, false);
    results.push(entry.code());
    return { ...named(results.name, listKnown(entry.known)), gathering: results.gathering };
  });
}
