// Translates Zen's expressions to FEEL's tree. FEEL's own forms serve wherever they give Zen's answers.
import { didYouMean } from "../../diagnostics/index.ts";
import type { Arithmetic } from "../../feel/syntax/tree.ts";
import { Fault } from "../../feel/values/fault.ts";
import { quote } from "../../feel/values/print.ts";
import type { Comparison } from "../../feel/values/range.ts";
import { type Data, dataOf, type Flow, NOTHING } from "./flow.ts";
import { type Applied, LOOPS, type Zen, ZenError } from "./parser.ts";
import { zenPattern } from "./patterns.ts";
import type { Calls, Term } from "./terms.ts";
import {
  at,
  choice,
  constant,
  FALSE,
  forEach,
  functionNames,
  isWithin,
  listOf,
  NOWHERE,
  NULL_TERM,
  named,
  pathOf,
  recordOf,
  TRUE,
  zenFunction,
} from "./terms.ts";
import { ABSENT, ANY, ARRAY, BOOL, DATE, FAILED, MARKER, NULL, NUMBER, OBJECT, STRING } from "./values.ts";

/** What an expression can see, and what its errors do. */
export interface Scope {
  calls: Calls;
  flow: Flow;
  /** The node's input. */
  root: Data;
  /** `$`: a column's value, or what an expression node has set so far. */
  subject?: Data;
  /** The outputs of the nodes that run earlier, by name. */
  nodes: ReadonlyMap<string, Data>;
  /** `#`, and the names that loops give their items. */
  items?: ReadonlyMap<string, Term>;
  /** The names of the entries around the expression, which a FEEL context's own keys would hide. */
  entries?: ReadonlySet<string>;
  /** Whether an error gives `FAILED`, and does not end the evaluation. */
  isLenient: boolean;
}

export const lenient = (scope: Scope): Scope => ({ ...scope, isLenient: true });

/** A name and the keys after it, as in `a.b["c d"]`. */
export function pathIn(zen: Zen): string[] | undefined {
  if (zen.kind !== "apply") return zen.kind === "name" ? [zen.name] : undefined;
  const [base, key] = zen.args;
  if (zen.name !== "[]" || key.kind !== "literal" || typeof key.value !== "string") return undefined;
  return pathIn(base)?.concat(key.value);
}

const isArray = (data: Data): boolean =>
  data.kind === "merge" ? isArray(data.patch) : data.kind === "value" && data.value.kinds === ARRAY;

/** A bare name is an error where the node's input is neither an object nor null, as the item of a loop may be. */
function readName(path: string[], { calls, flow, root, isLenient }: Scope): Term {
  const value = flow.readInput(root, path);
  const isSure = root.kind === "value" ? isWithin(root.value, OBJECT | NULL) : !isArray(root);
  if (isSure || path.length > 1) return value;
  const whole = flow.read(root);
  const failure = isLenient ? constant(FAILED) : { ...calls.call("a name", [whole]), kinds: 0 };
  return choice(calls.call("has names", [whole]), value, failure);
}

function read(path: string[], scope: Scope): Term {
  const { flow, root, subject, nodes, items } = scope;
  const [name, ...rest] = path;
  const item = items?.get(name);
  if (item) return pathOf(item, rest);
  if (name === "$root") return flow.readInput(root, rest);
  if (name === "$" && subject) return flow.read(subject, rest);
  if (name !== "$nodes") return readName(path, scope);
  if (rest.length > 0) return nodes.has(rest[0]) ? flow.read(nodes.get(rest[0])!, rest.slice(1)) : NULL_TERM;
  const fields = [...nodes].map(([key, data]) => ({
    path: [key],
    value: flow.read(data),
    isSet: "unless null" as const,
  }));
  return flow.read({ kind: "fields", fields });
}

/** Throws a `ZenError` for what Zen cannot compile. */
export function translate(zen: Zen, scope: Scope): Term {
  if (zen.kind === "literal") return at(constant(zen.value), zen);
  const path = pathIn(zen);
  if (path?.[0] === "#" && !scope.items)
    throw new ZenError("# stands for an item, and only in a function such as map()", zen);
  const mayHaveFailed =
    path?.[0] === "$" && path.length > 1 && scope.subject?.kind === "value" && scope.subject.value.kinds & MARKER;
  return at(path && !mayHaveFailed ? read(path, scope) : apply(zen as Applied, scope), zen);
}

function apply(zen: Applied, scope: Scope): Term {
  const { calls, isLenient } = scope;
  const { name } = zen;
  if (name === "=") return assignments(zen.args, scope, NOTHING);
  if (LOOPS.test(name)) return loop(zen, scope);
  const args = zen.args.map((arg) => translate(arg, scope));
  const [left, right] = args;
  const call = (called: string, ...operands: Term[]): Term => calls.call(called, operands, isLenient);
  switch (name) {
    case "?:":
      return conditional(left, right, args[2], scope);
    case "and":
      return args.reduceRight((rest, operand) => conditional(operand, rest, FALSE, scope));
    case "or":
      return args.reduceRight((rest, operand) => conditional(operand, TRUE, rest, scope));
    case "??":
      return calls.orElse(left, right);
    case "not in":
      return call("not", call("in", left, right));
    case "[,]":
      return array(args, scope);
    case "{}":
      return object(zen, args, scope);
    case "``":
      return call(
        name,
        array(
          args.map((arg) => asText(arg, scope)),
          scope,
        ),
      );
    case "[]":
      return right.node.kind === "literal" && typeof right.node.value === "string" && !(left.kinds & MARKER)
        ? pathOf(left, [right.node.value])
        : call(name, left, right);
    case "+":
    case "-":
    case "*":
    case "/":
      return arithmetic(name, left, right, scope);
    case "<":
    case "<=":
    case ">":
    case ">=":
      return comparison(name, left, right) ?? call(name, left, right);
    default:
      return called(zen, args, scope);
  }
}

/** FEEL's own comparison, where both sides are sure to be numbers. */
export function comparison(operator: Comparison, left: Term, right: Term): Term | undefined {
  if ((left.kinds | right.kinds) !== NUMBER) return undefined;
  return { node: { kind: "comparison", operator, left: left.node, right: right.node, ...NOWHERE }, kinds: BOOL };
}

/** FEEL fails on the same operands as Zen, except that it subtracts dates, and that Zen's quotient by zero is null. */
function arithmetic(operator: Arithmetic, left: Term, right: Term, { calls, isLenient }: Scope): Term {
  const differs =
    (operator === "-" && left.kinds & right.kinds & DATE) ||
    (operator === "/" && (right.node.kind !== "literal" || right.node.value === 0));
  if (differs || (isLenient && (left.kinds | right.kinds) !== NUMBER))
    return calls.call(operator, [left, right], isLenient);
  const kinds = (operator === "+" && left.kinds & right.kinds & (NUMBER | STRING)) || NUMBER;
  return { node: { kind: "arithmetic", operator, left: left.node, right: right.node, ...NOWHERE }, kinds };
}

function conditional(condition: Term, then: Term, otherwise: Term, { calls, isLenient }: Scope): Term {
  if (isWithin(condition, BOOL)) return choice(condition, then, otherwise);
  if (!isLenient) return choice(at(calls.call("?", [condition]), condition.node), then, otherwise);
  // Here nothing that fails is reported, so both branches may be computed.
  return { ...calls.call("?:", [condition, then, otherwise], true), kinds: then.kinds | otherwise.kinds | MARKER };
}

const array = (items: Term[], { calls }: Scope): Term =>
  items.some(({ kinds }) => kinds & MARKER) ? calls.call("[,]", [listOf(items)], true) : listOf(items);

const asText = (term: Term, { calls, isLenient }: Scope): Term =>
  isWithin(term, STRING) ? term : calls.call("string", [term], isLenient);

function object({ args: parts }: Applied, args: Term[], scope: Scope): Term {
  const entries = new Map<string, Term>();
  for (let index = 0; index < args.length; index += 2) {
    const [key, value] = [parts[index], args[index + 1]];
    if (key.kind !== "literal" || typeof key.value !== "string" || value.kinds & MARKER) break;
    if (!scope.entries?.has(key.value) && !/^[$?<]/.test(key.value)) entries.set(key.value, value);
  }
  if (2 * entries.size === args.length) return recordOf([...entries]);
  const items = args.map((arg, index) => (index % 2 ? arg : asText(arg, scope)));
  return scope.calls.call("{}", [array(items, scope)], scope.isLenient);
}

/** Whether a call with these constants may read the clock, as `date("now")` and `d("Europe/Berlin")` do. */
function readsClock({ name, args }: Applied): boolean {
  if (/^\.is(?:Yesterday|To)/.test(name)) return true;
  const { takes } = zenFunction(name)!;
  const isTemporal = name === "d" || takes[0] === DATE || (takes[0] === (NUMBER | STRING) && name !== "duration");
  const text = args[name[0] === "." ? 1 : 0];
  return isTemporal && text?.kind === "literal" && /^(?:now$|[A-Z].)/.test(String(text.value));
}

function called(zen: Applied, args: Term[], { calls, isLenient }: Scope): Term {
  const { name } = zen;
  const declared = zenFunction(name);
  if (!declared) {
    const hint = didYouMean(name, functionNames());
    throw new ZenError(
      `Zen has no ${name[0] === "." ? "method" : "function"} ${quote(name)}`,
      zen,
      hint,
      "unknown-function",
    );
  }
  const { takes, optional = 0 } = declared;
  if (args.length > takes.length || args.length < takes.length - optional) {
    const count = args.length - Number(name[0] === ".");
    throw new ZenError(
      `${name}() cannot be called with ${count} argument${count === 1 ? "" : "s"}`,
      zen,
      undefined,
      "wrong-arguments",
    );
  }
  // In a cell, a pattern that cannot be used would only keep its rule from matching, and nobody would be told.
  const pattern = /^(?:matches|extract)$/.test(name) ? zen.args[1] : undefined;
  const program = pattern?.kind === "literal" && typeof pattern.value === "string" && zenPattern(pattern.value);
  if (program instanceof Fault) throw new ZenError(program.message, pattern!, program.hint, program.code);
  calls.makesDates ||= name === "d";
  if (name === "d" && args.length === 0) return calls.call(name, [calls.call("in UTC", [calls.now()])]);
  if (readsClock(zen)) args[0] = { ...calls.call("at run time", [args[0], calls.now()]), kinds: args[0].kinds };
  const result = calls.call(name, args, isLenient);
  // Without dates, the least and the greatest are numbers.
  return calls.makesDates ? result : { ...result, kinds: result.kinds & ~DATE };
}

function loop({ name, args: [list, body], alias }: Applied, scope: Scope): Term {
  const { calls, isLenient } = scope;
  const call = (called: string, ...operands: Term[]): Term => calls.call(called, operands, isLenient);
  const local = calls.freshName();
  const item = named(local, ANY);
  const inner = { ...scope, items: new Map([...(scope.items ?? []), ["#", item], [alias ?? "#", item]]) };
  const given = translate(list, scope);
  const over = (result: Term): Term => {
    const items = isWithin(given, ARRAY) ? given : call("#", given);
    if (!(items.kinds & MARKER)) return { ...forEach(local, items, result), kinds: ARRAY };
    const guarded = choice(calls.call("is computed", [item]), result, constant(FAILED));
    return forEach(local, calls.call("# or failed", [given]), guarded);
  };
  const checked = (result: Term): Term =>
    isLenient && (result.kinds & MARKER || !isWithin(given, ARRAY)) ? call("[,]", over(result)) : over(result);
  if (name === "map") return checked(translate(body, inner));
  if (name === "flatMap") return call("flatten", checked(translate(body, inner)));
  if (name === "filter") {
    const kept = conditional(translate(body, inner), item, constant(ABSENT), scope);
    return call("drop absent", checked(kept));
  }
  const results = over(translate(body, lenient(inner)));
  return name === "one" ? call("==", call("count #", results), constant(1)) : call(`${name} #`, results);
}

/** Each assignment changes what later ones read. With no last expression, the value is an object of all that was set. */
function assignments([target, value, ...rest]: Zen[], scope: Scope, assigned: Data): Term {
  const { calls, flow, isLenient } = scope;
  if (!value) return target ? translate(target, scope) : flow.read(assigned);
  const path = pathIn(target);
  if (!path) throw new ZenError("only a name or a path can be assigned to", target, 'compare with "=="');
  return calls.sharing(translate(value, scope), (own) => {
    const within = (data: Data): Term => ({
      ...calls.call("=", [flow.read(data), constant(path.join(".")), own]),
      kinds: OBJECT,
    });
    const result = calls.sharing(within(scope.root), (root) =>
      assignments(rest, { ...scope, root: dataOf(root) }, dataOf(within(assigned))),
    );
    return isLenient && own.kinds & MARKER
      ? choice(calls.call("is computed", [own]), result, constant(FAILED))
      : result;
  });
}
