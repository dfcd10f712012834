// Encodes a resolved model: each expression becomes a symbolic value, with the conditions under which it meets an error.

import { compare, relate } from "../../feel/values/compare.ts";
import { Fault } from "../../feel/values/fault.ts";
import { argumentOrder, takes } from "../../feel/values/function.ts";
import { Range } from "../../feel/values/range.ts";
import { kindBits, TEMPORAL_KINDS, type Value } from "../../feel/values/value.ts";
import {
  type AgentExpr,
  allParts,
  closureOf,
  type Expr,
  type ExprOf,
  enforcedType,
  type GraphNode,
  type Iterator,
  inferredType,
  isGiven,
  isWholeInput,
  type Local,
  readsOf,
  testedForNullBy,
  type UnaryTests,
  type Usage,
} from "../../resolve/index.ts";
import type { Term } from "../smt/terms.ts";
import * as t from "../smt/terms.ts";
import { entryOf, itemAt, itemsOf, NOT_BOOLEAN, path, sequenceOf } from "./access.ts";
import { arithmetic, negation } from "./arithmetic.ts";
import { builtinCall, isStandard } from "./builtins.ts";
import { comparison, inRange, opposite, passes } from "./comparisons.ts";
import { type Encoding, failureOf, type Outcome } from "./encoding.ts";
import { declare } from "./inputs.ts";
import {
  booleanOf,
  choose,
  constant,
  constantOf,
  contextOf,
  either,
  enumerate,
  type Form,
  type FormOf,
  type Item,
  is,
  isConstant,
  kindsOf,
  listOf,
  NULL,
  only,
  opened,
  type Symbolic,
  ternary,
  where,
} from "./symbolic.ts";
import { isEncoded, TableEncoder } from "./tables.ts";
import { checked } from "./types.ts";
import { partsOfCall, unknown } from "./unknown.ts";

/** What lies outside the model. */
export interface World {
  /** The value that the caller gives under a name, if any. */
  given(name: string): Symbolic | undefined;
  /** All that the caller gives, as one context. */
  whole(): Symbolic;
  /** Where what the caller gives under the name cannot be read. */
  isRefused(name: string): Term;
  today(): Symbolic;
  usageOf(answer: AgentExpr): Usage | undefined;
}

type Locals = ReadonlyMap<Local, Symbolic>;

/** Recursion is unfolded this deep, and all calls together this often. What lies beyond is unknown. */
const MAX_CALL_DEPTH = 40;
const MAX_CALLS = 2000;
const MAX_PICKED = 4096;

const INCOMPARABLE = new Fault("type-mismatch", "the values cannot be compared");
const NULL_OPERAND = new Fault("null-operand", "the list is null");

const isNull = (value: Symbolic): Term => is(value, null);
const isNoBoolean = (value: Symbolic): Term => where(value, (form) => kindsOf(form) > kindBits.boolean);
const hasNullEnd = (test: Symbolic): Term =>
  t.any(
    test.map(({ when, form }) => {
      const range = opened(form);
      return range.kind === "range"
        ? t.and(when, t.any([range.start, range.end].map((end) => (end ? isNull(end) : t.FALSE))))
        : t.FALSE;
    }),
  );
const withLocal = (locals: Locals, local: Local, value: Symbolic): Locals => new Map(locals).set(local, value);

export class ModelEncoder {
  /** By the name of each agent decision that was met: its answer, or null where it gives none. */
  readonly answers = new Map<string, Symbolic>();
  private readonly encoding: Encoding;
  private readonly world: World;
  private readonly outcomes = new Map<GraphNode, Outcome>();
  private calls = 0;
  private depth = 0;

  constructor(encoding: Encoding, world: World) {
    this.encoding = encoding;
    this.world = world;
  }

  /** Whoever reads a node that met an error has an error of the model. */
  outcomeOf(node: GraphNode): Outcome {
    if (!this.outcomes.has(node)) {
      this.encoding.hasMetLastingErrors ||= node.unit.dialect.onError === "continue";
      const outcome = this.encoding.capture(() => this.compute(node), node.unit.dialect);
      this.outcomes.set(node, { ...outcome, ofFeel: t.FALSE, ofModel: failureOf(outcome) });
    }
    return this.outcomes.get(node)!;
  }

  private compute(node: GraphNode): Symbolic {
    const { encoding } = this;
    const given = isWholeInput(node) ? this.world.whole() : isGiven(node) ? this.world.given(node.name) : undefined;
    if (node.errors.length > 0 && node.kind !== "input") encoding.raise({ ofModel: t.TRUE });
    else if (given) {
      encoding.raise({ ofModel: this.world.isRefused(node.name) });
      const check = { type: enforcedType(node), subject: node.name, conversion: undefined, isLenient: false };
      return checked(encoding, given, check);
    } else if (node.kind === "service") return only({ kind: "function", call: () => undefined });
    else if (node.logic) return this.encode(node.logic, new Map());
    else encoding.mayFail(node.name);
    return NULL;
  }

  private read(node: GraphNode): Symbolic {
    const outcome = this.outcomeOf(node);
    this.encoding.raise(outcome);
    return outcome.value;
  }

  encode(expr: Expr, locals: Locals): Symbolic {
    const { encoding } = this;
    const outer = encoding.at;
    encoding.at = expr;
    const value = this.encodeKind(expr, locals) ?? this.unknown(expr, locals);
    encoding.at = outer;
    encoding.hasMetTemporal ||= value.some(({ form }) => !(kindsOf(form) & ~TEMPORAL_KINDS));
    return value;
  }

  /** As `split`, where the expression is unknown in each case that the work gives up on. */
  private splitOrUnknown(
    expr: Expr,
    locals: Locals,
    value: Symbolic,
    work: (form: Form) => Symbolic | undefined,
  ): Symbolic {
    return this.encoding.split([value], (form) => work(form) ?? this.unknown(expr, locals));
  }

  private encodeKind(expr: Expr, locals: Locals): Symbolic | undefined {
    const { encoding } = this;
    const of = (part: Expr): Symbolic => this.encode(part, locals);
    switch (expr.kind) {
      case "literal":
        return constant(expr.value);
      case "local":
        return locals.get(expr.local);
      case "node":
        return this.read(expr.node);
      case "given":
        return this.world.given(expr.node.name) ? this.read(expr.node) : of(expr.otherwise);
      case "binding":
        return this.binding(expr, expr.bound.length - 1);
      case "item field":
        return this.itemField(expr, locals, 0);
      case "list":
        return listOf(expr.items.map((item) => ({ when: t.TRUE, value: of(item) })));
      case "record":
        return contextOf(expr.keys.map((key, at) => [key, of(expr.items[at])]));
      case "context": {
        const inner = new Map(locals);
        for (const entry of expr.entries) inner.set(entry, this.encode(entry.value, inner));
        if (expr.result) return this.encode(expr.result, inner);
        return contextOf(expr.entries.map((entry) => [entry.name, inner.get(entry)!]));
      }
      case "range": {
        const [start, end] = [of(expr.from), of(expr.to)];
        const isBroken = t.and(
          isNull(comparison(encoding, "<", start, end, compare)),
          t.not(isNull(start)),
          t.not(isNull(end)),
        );
        const range = rangeOf({
          kind: "range",
          start,
          end,
          startIncluded: expr.fromIncluded,
          endIncluded: expr.toIncluded,
        });
        return encoding.unless(isBroken, INCOMPARABLE, range);
      }
      case "bound": {
        const operand = of(expr.operand);
        const { start, end, ...rest } = Range.of(expr.operator, 0);
        return rangeOf({
          ...rest,
          kind: "range",
          start: start === 0 ? operand : undefined,
          end: end === 0 ? operand : undefined,
        });
      }
      case "negation":
        return negation(encoding, of(expr.operand));
      case "arithmetic":
        return arithmetic(encoding, expr.operator, of(expr.left), of(expr.right));
      case "comparison": {
        const tested = testedForNullBy(expr);
        const [left, right] = [expr.left, expr.right].map((side) =>
          side === tested ? this.testedForNull(side, locals) : of(side),
        );
        const result = comparison(encoding, expr.operator, left, right);
        encoding.report(INCOMPARABLE, t.and(isNull(result), t.not(isNull(left)), t.not(isNull(right))));
        return result;
      }
      case "between": {
        const [value, start, end] = [expr.value, expr.low, expr.high].map(of);
        const result = inRange(
          encoding,
          value,
          { kind: "range", start, end, startIncluded: true, endIncluded: true },
          relate,
        );
        const culprit = either(isNull(comparison(encoding, "<=", start, value)), start, end);
        encoding.report(INCOMPARABLE, t.and(isNull(result), t.not(isNull(value)), t.not(isNull(culprit))));
        return result;
      }
      case "and":
      case "or":
        return this.logic(expr, locals);
      case "in":
        return this.tests(expr.tests, of(expr.value), locals, false);
      case "instance of":
        return this.splitOrUnknown(expr, locals, of(expr.value), (form) => {
          if (isConstant(form, null)) return constant(expr.type.name === "null");
          const isTold = kindsOf(form) < kindBits.list && form.kind !== "opaque";
          return isTold ? constant((kindsOf(form) & expr.type.kinds) !== 0) : undefined;
        });
      case "if":
        return this.conditional(expr, locals);
      case "for":
      case "some":
      case "every":
        return this.loop(expr, locals);
      case "path":
        if (!expr.isLoose) return path(encoding, of(expr.base), expr.name);
        return this.splitOrUnknown(expr, locals, of(expr.base), (form) => {
          const mayHaveMore = form.kind === "opaque" || (form.kind === "context" && form.rest);
          return entryOf(form, expr.name) ?? (mayHaveMore ? undefined : NULL);
        });
      case "filter":
        return this.splitOrUnknown(expr, locals, of(expr.base), (form) => this.filter(expr, locals, form));
      case "builtin call":
        if (expr.signatures[0].name === "today" && isStandard(expr.signatures[0])) return this.world.today();
        return builtinCall(encoding, expr.signatures, expr.args.map(of), inferredType(expr).kinds);
      case "call": {
        const { callee, names } = expr;
        const [target, ...args] = [
          callee.kind === "builtin" && callee.variable ? callee.variable : callee,
          ...expr.args,
        ].map(of);
        return this.splitOrUnknown(expr, locals, target, (form) =>
          form.kind === "function" ? form.call(args, names) : undefined,
        );
      }
      case "function":
        return this.closure(expr, locals);
      case "typed":
        return checked(encoding, of(expr.value), expr.check);
      case "table": {
        if (!isEncoded(expr)) return undefined;
        const cell = (tests: UnaryTests, value: Symbolic): Symbolic => this.tests(tests, value, locals, true);
        return new TableEncoder(encoding, expr, { value: of, cell }).result();
      }
      case "agent":
        return this.agent(expr, locals);
      case "fault":
        return encoding.settle(expr.fault);
      case "builtin":
        return undefined;
    }
  }

  /** An unknown function of all that the expression reads from outside itself. */
  private unknown(expr: Expr, locals: Locals): Symbolic {
    const { encoding } = this;
    const direct = readsOf(expr).map(({ node }) => node);
    const isCallable = ({ kind }: GraphNode): boolean => kind === "knowledgeModel" || kind === "service";
    const called = [...closureOf(direct.filter(isCallable))];
    const nodes = new Set([...direct, ...called].filter((node) => !isCallable(node)));
    const parts = [expr, ...called.map(({ logic }) => logic)].flatMap(allParts);
    for (const part of parts) encoding.unfollowed?.add(part);
    const used = parts.flatMap((part) =>
      part.kind === "local" ? [part.local] : part.kind === "item field" ? part.items : [],
    );
    const outcomes = Array.from(nodes, (node) => this.outcomeOf(node));
    const args = [
      ...outcomes.flatMap(({ value, ofModel }) => [value, booleanOf(ofModel)]),
      ...used.map((local) => locals.get(local)).filter((value) => value !== undefined),
    ];
    const isImpure = parts.some(
      (part) => "signatures" in part && part.signatures.some(({ effect }) => effect === "impure"),
    );
    const { location, start, end } = expr;
    const words = start === undefined ? `a boxed ${expr.kind}` : location.text?.slice(start, end).replace(/\s+/g, " ");
    const name = `${words} in ${location.decision ?? location.knowledgeModel ?? "the property"}`;
    return unknown(encoding, { name, key: isImpure ? undefined : expr, kinds: inferredType(expr).kinds }, args);
  }

  private binding(expr: ExprOf<"binding">, last: number): Symbolic | undefined {
    const { encoding } = this;
    const isGivenToo = this.world.given(expr.input.name) !== undefined;
    if (last < 0) return isGivenToo ? this.read(expr.input) : NULL;
    const { node, binding } = expr.bound[last];
    const hidden = (): Symbolic => this.binding(expr, last - 1) ?? this.unknown(expr, new Map());
    const own = (): Symbolic => {
      const { pick, isLastResort } = binding;
      const result = this.read(node);
      if (!pick) return result;
      const rows = enumerate([result], MAX_PICKED);
      if (!rows) return this.unknown(expr, new Map());
      const picked = (value: Value | Fault | undefined): Symbolic =>
        value !== undefined ? encoding.settle(value) : isLastResort ? NULL : hidden();
      return choose(rows.map(({ when, values }) => [when, encoding.under(when, () => picked(pick(values[0])))]));
    };
    if (!binding.isLastResort) return own();
    const earlier = hidden();
    return isGivenToo ? earlier : either(isNull(earlier), encoding.under(isNull(earlier), own), earlier);
  }

  private itemField(expr: ExprOf<"item field">, locals: Locals, level: number): Symbolic | undefined {
    if (level === expr.items.length) return expr.otherwise && this.encode(expr.otherwise, locals);
    return this.splitOrUnknown(expr, locals, locals.get(expr.items[level])!, (form) =>
      form.kind === "opaque" ? undefined : (entryOf(form, expr.name) ?? this.itemField(expr, locals, level + 1)),
    );
  }

  private testedForNull(expr: Expr, locals: Locals): Symbolic {
    const { encoding } = this;
    if (encoding.dialect.onError !== "fail" && expr.kind !== "path") return this.encode(expr, locals);
    const { value, ofFeel, ofModel, excluded, watched } = encoding.capture(() => this.encode(expr, locals));
    // How far the engine goes on after one of FEEL's errors, and so whether it meets one of the model's, is left open.
    encoding.raise({
      ofModel: ofModel === t.FALSE ? ofModel : t.ite(ofFeel, t.variable("bool"), ofModel),
      excluded,
      watched,
    });
    return either(ofFeel, NULL, value);
  }

  /** An operand that meets an error counts as null, and the error only counts where no other operand settles the result. */
  private logic(expr: ExprOf<"and" | "or">, locals: Locals): Symbolic {
    const { encoding } = this;
    const decisive = expr.kind === "or";
    const forgives = encoding.dialect.onError === "fail";
    let [isSettled, isOpposite] = [t.FALSE, t.TRUE];
    const operands = encoding.capture(() => {
      for (const operand of expr.operands) {
        if (isSettled === t.TRUE) break;
        const outcome = encoding.capture(() => {
          const value = this.encode(operand, locals);
          encoding.report(NOT_BOOLEAN, isNoBoolean(value));
          return value;
        });
        encoding.raise(outcome, t.not(isSettled));
        const isSound = t.not(failureOf(outcome));
        isSettled = t.or(isSettled, t.and(isSound, is(outcome.value, decisive)));
        isOpposite = t.and(isOpposite, isSound, is(outcome.value, !decisive));
      }
    });
    // Where dialects are mixed, it is left open whose error an operand met.
    const mayLast = !forgives ? t.TRUE : encoding.hasMetLastingErrors ? t.variable("bool") : t.FALSE;
    encoding.raise(operands, t.or(t.not(isSettled), mayLast));
    encoding.raise({ excluded: operands.excluded, watched: operands.watched });
    return decisive ? ternary(isSettled, isOpposite) : ternary(isOpposite, isSettled);
  }

  private conditional({ cases, otherwise }: ExprOf<"if">, locals: Locals): Symbolic {
    const { encoding } = this;
    const options: [Term, Symbolic][] = [];
    const branch = (when: Term, expr: Expr): Symbolic => encoding.under(when, () => this.encode(expr, locals));
    let isOpen = t.TRUE;
    for (const { condition, then } of cases) {
      const value = branch(isOpen, condition);
      const [isTaken, isBroken] = [t.and(isOpen, is(value, true)), t.and(isOpen, isNoBoolean(value))];
      encoding.report(NOT_BOOLEAN, isBroken);
      options.push([isTaken, branch(isTaken, then)], [isBroken, NULL]);
      isOpen = t.and(isOpen, t.not(is(value, true)), t.not(isNoBoolean(value)));
    }
    return choose([...options, [isOpen, branch(isOpen, otherwise)]]);
  }

  private tests({ negated, subject, tests }: UnaryTests, value: Symbolic, outer: Locals, isCell: boolean): Symbolic {
    const { encoding } = this;
    if (tests.length === 0) return constant(isCell);
    const locals = subject ? withLocal(outer, subject, value) : outer;
    let [isPassed, isFailed, isUncompared] = [t.FALSE, t.TRUE, t.FALSE];
    for (const { value: expr, isCondition } of tests) {
      const result = encoding.under(t.not(isPassed), () => {
        const test = this.encode(expr, locals);
        if (isCondition) encoding.report(NOT_BOOLEAN, isNoBoolean(test));
        if (isCondition) return test;
        const passed = passes(encoding, value, test);
        isUncompared = t.or(isUncompared, t.and(isNull(passed), t.not(hasNullEnd(test))));
        return passed;
      });
      [isPassed, isFailed] = [t.or(isPassed, is(result, true)), t.and(isFailed, is(result, false))];
    }
    // Whether this is an error depends on the other tests. With a null it is only a warning.
    encoding.mayFail(
      "a test of another kind than its value",
      t.and(t.not(isPassed), isUncompared, t.not(isNull(value))),
    );
    const result = ternary(isPassed, isFailed);
    return negated ? opposite(result) : result;
  }

  private filter(expr: ExprOf<"filter">, locals: Locals, base: Form): Symbolic | undefined {
    const { encoding } = this;
    const { condition, item } = expr;
    if (isConstant(base, null)) return encoding.settle(NULL_OPERAND);
    const items = itemsOf(base);
    if (!items) return undefined;
    if (!expr.isPredicate && inferredType(condition).kinds & ~(kindBits.boolean | kindBits.null)) {
      const isFixed = allParts(condition).every(({ kind }) => kind === "literal" || kind === "negation");
      return isFixed ? itemAt(encoding, items, constantOf(this.encode(condition, locals))) : undefined;
    }
    return listOf(
      items.map(({ when, value }) => {
        const result = encoding.under(when, () => this.encode(condition, withLocal(locals, item, value)));
        encoding.mayFail("a filter whose condition is no boolean", t.and(when, isNoBoolean(result)));
        return { when: t.and(when, is(result, true)), value };
      }),
    );
  }

  /** The turns of nested loops, in order. Undefined where a list is not known item by item. */
  private turns(
    iterators: readonly Iterator[],
    locals: Locals,
    when: Term,
  ): { when: Term; locals: Locals }[] | undefined {
    if (iterators.length === 0) return [{ when, locals }];
    const [{ local, domain, to }, ...inner] = iterators;
    const ends = this.encoding.capture(() => (to ? [domain, to] : [domain]).map((part) => this.encode(part, locals)));
    const [list, end] = ends.value;
    if (failureOf(ends) !== t.FALSE && when !== t.TRUE) return undefined;
    this.encoding.raise(ends, when);
    const lists = end
      ? [{ when: t.TRUE, items: sequenceOf(list, end) }]
      : list.map((each) => ({ when: each.when, items: isConstant(each.form, null) ? undefined : itemsOf(each.form) }));
    const turns = lists.flatMap(({ when: isThis, items }) =>
      !items
        ? [undefined]
        : items.flatMap((item) =>
            this.turns(inner, withLocal(locals, local, item.value), t.and(when, isThis, item.when)),
          ),
    );
    return turns.every((turn) => turn !== undefined) && turns.length <= MAX_CALLS ? turns : undefined;
  }

  private loop(expr: ExprOf<"for" | "some" | "every">, outer: Locals): Symbolic | undefined {
    const { encoding } = this;
    if (expr.kind === "for" && expr.partial) return undefined;
    const domains = encoding.capture(() => this.turns(expr.iterators, outer, t.TRUE));
    const turns = domains.value;
    // A quantifier may end before it reaches an inner list that has an error.
    if (!turns || (expr.iterators.length > 1 && failureOf(domains) !== t.FALSE)) return undefined;
    encoding.raise(domains);
    const body = (when: Term, locals: Locals): Symbolic => encoding.under(when, () => this.encode(expr.body, locals));
    if (expr.kind === "for")
      return listOf(turns.map(({ when, locals }): Item => ({ when, value: body(when, locals) })));
    const decisive = expr.kind === "some";
    let [isSettled, isOpposite] = [t.FALSE, t.TRUE];
    for (const { when, locals } of turns) {
      const isTried = t.and(when, t.not(isSettled));
      const value = body(isTried, locals);
      encoding.report(NOT_BOOLEAN, t.and(isTried, isNoBoolean(value)));
      isSettled = t.or(isSettled, t.and(isTried, is(value, decisive)));
      isOpposite = t.and(isOpposite, t.implies(when, is(value, !decisive)), t.not(isSettled));
    }
    return decisive ? ternary(isSettled, isOpposite) : ternary(isOpposite, isSettled);
  }

  private closure(expr: ExprOf<"function">, outer: Locals): Symbolic {
    const { encoding } = this;
    const { parameters, self, body } = expr;
    const { dialect } = encoding;
    const call: FormOf<"function">["call"] = (args, names) => {
      const order = names ? argumentOrder(expr, names) : takes(expr, args.length) ? [...parameters.keys()] : undefined;
      if (!order || this.depth >= MAX_CALL_DEPTH || this.calls++ >= MAX_CALLS) return undefined;
      const locals = new Map(outer);
      if (self) locals.set(self, value);
      const bound = encoding.capture(() => {
        for (const [at, parameter] of parameters.entries()) {
          const check = { type: parameter.type, subject: parameter.name, conversion: undefined, isLenient: false };
          locals.set(parameter, checked(encoding, args[order[at]] ?? NULL, check));
        }
      });
      encoding.raise(bound);
      this.depth++;
      const outcome = encoding.capture(() => this.encode(body, locals), dialect);
      this.depth--;
      encoding.raise(outcome, t.not(failureOf(bound)));
      return either(failureOf(bound), NULL, outcome.value);
    };
    const value = only({ kind: "function", call });
    return value;
  }

  /** An agent may give any answer of its type, and gives the same answer to the same question. */
  private agent(expr: AgentExpr, locals: Locals): Symbolic {
    const { encoding } = this;
    const { source, bindings, types, validator, fallback, location } = expr;
    const name = location.decision ?? location.knowledgeModel!;
    const args = bindings.map(({ value }) => this.encode(value, locals));
    const key = JSON.stringify([source, types.map((type) => [type.name, type.constraints.map(({ text }) => text)])]);
    const part = partsOfCall(encoding, { name: `the answer of ${name}`, key }, args);
    const usage = this.world.usageOf(expr);
    const termOf = (steps: readonly unknown[], role: string, sort: t.Sort): Term =>
      part(`${encoding.idOf(JSON.stringify(steps.slice(1)))} ${role}`, sort);
    const description = { types, usages: usage ? [usage] : [], isNullable: false };
    const { value: answer, assumptions } = declare(encoding, { termOf, isAnswer: true }, name, description);
    for (const assumption of assumptions) encoding.assumptions.add(assumption);
    encoding.assumptions.add(`${name} gives the same answer to the same question, with no part of it null.`);

    const judged = encoding.capture(() => {
      const [{ form }] = validator ? this.encode(validator, locals) : NULL;
      return form.kind === "function" ? form.call([answer], undefined) : constant(true);
    });
    const isValid = judged.value ? t.and(is(judged.value, true), t.not(failureOf(judged))) : part("valid", "bool");
    if ((source.policy?.onFailure ?? "error") === "error") {
      encoding.assumptions.add(`${name} gets a valid answer from its agent.`);
      encoding.raise({ excluded: t.not(isValid) });
      this.answers.set(name, answer);
      return answer;
    }
    const isAnswered = t.and(part("answers", "bool"), isValid);
    this.answers.set(name, either(isAnswered, answer, NULL));
    return either(
      isAnswered,
      answer,
      fallback ? encoding.under(t.not(isAnswered), () => this.encode(fallback, locals)) : NULL,
    );
  }
}

function rangeOf(range: FormOf<"range">): Symbolic {
  const { startIncluded, endIncluded, operator } = range;
  const [start, end] = [range.start, range.end].map((each) => each && constantOf(each));
  const varies = (range.start && start === undefined) || (range.end && end === undefined);
  return varies ? only(range) : constant(new Range(start, end, startIncluded, endIncluded, operator));
}
