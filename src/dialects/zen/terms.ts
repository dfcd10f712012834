// FEEL trees whose kinds of value are known, and the built-ins through which one model's trees call Zen's functions.
import { type Builtin, builtin, type Declaration } from "../../feel/builtins/builtin.ts";
import { childrenOf, type Node, type Span } from "../../feel/syntax/tree.ts";
import { Fault } from "../../feel/values/fault.ts";
import { kindBit, kindBits, type Value } from "../../feel/values/value.ts";
import { applied, literal } from "../syntax.ts";
import { zenDateFunctions } from "./date-functions.ts";
import { zenFunctions } from "./functions.ts";
import { zenOperators } from "./operators.ts";
import { ANY, ARRAY, BOOL, DATE, FAILED, MARKER, NULL, OBJECT, refusal, type ZenFunction } from "./values.ts";

/** With `MARKER` among its kinds, it may give `FAILED`. */
export interface Term {
  node: Node;
  kinds: number;
}

/** The place of a tree that stands for no text. */
export const NOWHERE = {} as Span;

export const constant = (value: Value): Term => ({ node: literal(value, NOWHERE), kinds: kindBit(value) });
export const [NULL_TERM, TRUE, FALSE] = [null, true, false].map(constant);
export const named = (name: string, kinds: number): Term => ({ node: { kind: "name", name, ...NOWHERE }, kinds });
export const isWithin = ({ kinds }: Term, allowed: number): boolean => (kinds & ~allowed) === 0;
export const at = ({ node, kinds }: Term, { start, end }: Span): Term => ({ node: { ...node, start, end }, kinds });

export const listOf = (items: readonly Term[]): Term => ({
  node: { kind: "list", items: items.map(({ node }) => node), ...NOWHERE },
  kinds: ARRAY,
});

export const recordOf = (entries: readonly (readonly [string, Term])[]): Term => ({
  node: { kind: "context", entries: entries.map(([key, { node }]) => ({ key, value: node, ...NOWHERE })), ...NOWHERE },
  kinds: OBJECT,
});

/** Whether it costs next to nothing, and cannot fail. */
const isPlain = (node: Node): boolean =>
  node.kind === "path" ? isPlain(node.base) : node.kind === "name" || node.kind === "literal";

export function pathOf(base: Term, names: readonly string[], kinds = ANY): Term {
  if (names.length === 0) return base;
  if (!(base.kinds & OBJECT) && isPlain(base.node)) return NULL_TERM;
  return { node: names.reduce<Node>((base, name) => ({ kind: "path", base, name, ...NOWHERE }), base.node), kinds };
}

export function choice(condition: Term, then: Term, otherwise: Term): Term {
  if (condition === TRUE || then === otherwise) return then;
  if (condition === FALSE) return otherwise;
  const cases = [{ condition: condition.node, then: then.node }];
  return { node: { kind: "if", cases, else: otherwise.node, ...NOWHERE }, kinds: then.kinds | otherwise.kinds };
}

/** Of conditions that cannot fail. */
export function junction(kind: "and" | "or", all: readonly Term[]): Term {
  const [neutral, decisive] = kind === "and" ? [TRUE, FALSE] : [FALSE, TRUE];
  const operands = all.filter((term) => term !== neutral);
  if (operands.includes(decisive)) return decisive;
  if (operands.length < 2) return operands[0] ?? neutral;
  return { node: { kind, operands: operands.map(({ node }) => node), ...NOWHERE }, kinds: BOOL };
}

export function forEach(name: string, list: Term, body: Term): Term {
  return { node: { kind: "for", iterators: [{ name, domain: list.node }], body: body.node, ...NOWHERE }, kinds: ARRAY };
}

const sizes = new WeakMap<Node, number>();

/** The number of nodes, where a part that stands twice counts twice, as it does once it is compiled. */
export function sizeOf(node: Node): number {
  if (!sizes.has(node))
    sizes.set(
      node,
      childrenOf(node).reduce((size, child) => size + sizeOf(child), 1),
    );
  return sizes.get(node)!;
}

let declared: Map<string, ZenFunction> | undefined;

export function zenFunction(name: string): ZenFunction | undefined {
  declared ??= new Map(Object.entries({ ...zenOperators(), ...zenFunctions(), ...zenDateFunctions() }));
  return declared.get(name);
}

export const functionNames = (): string[] => [...(declared?.keys() ?? [])].filter((name) => /^\.?\w+$/.test(name));

/** The body with a check of its arguments. An error is a fault or, where it `isLenient`, `FAILED`. */
function checked(name: string, { takes, run }: ZenFunction, isLenient: boolean): Builtin["run"] {
  const [p, q, r] = takes;
  const body = run as (...args: unknown[]) => Value | Fault | undefined;
  return (a, b, c) => {
    const fits =
      (a === undefined || kindBit(a) & p) && (b === undefined || kindBit(b) & q) && (c === undefined || kindBit(c) & r);
    const result = fits ? body(a, b, c) : undefined;
    if (result === undefined) return isLenient ? FAILED : refusal(name, [a, b, c], !!fits);
    return isLenient && typeof result === "object" && result instanceof Fault ? FAILED : result;
  };
}

const typeOf = (kinds: number): string =>
  Object.entries(kindBits)
    .flatMap(([name, bit]) => (kinds & bit ? name : []))
    .join(" | ");

const isOneKind = (kinds: number): boolean => (kinds & (kinds - 1)) === 0;

/** What a function's arguments are meant to be. Those of a comparison or a sum are like each other. */
function expectations(name: string, { takes }: ZenFunction): Declaration["expects"] {
  const meant = takes.map((kinds) => (kinds & NULL ? 0 : kinds & ~DATE || kinds));
  if (/^(?:is )?(?:[=!]=|\+)$/.test(name)) return ([left, right]) => [right.kind, left.kind];
  if (/^#|^(?:is )?in$/.test(name)) return () => (name[0] === "#" ? [ARRAY] : [0, ARRAY]);
  return () =>
    /^is [<>]/.test(name) ? [kindBits.number, kindBits.number] : meant.map((kinds) => (isOneKind(kinds) ? kinds : 0));
}

/** How the operators test a value against a constant, which lets the analysis see into them. */
function testOf(name: string): Declaration["test"] {
  if (name === "is set") return { operator: "!=", operand: null, otherwise: true };
  const [, isTotal, operator] = /^(is )?([=!]=|[<>]=?|in|not|\?)$/.exec(name) ?? [];
  if (operator === "?" || operator === "not") return { operator: operator === "?" ? "=" : "!=", operand: true };
  if (operator === "==" || operator === "!=")
    return { operator: operator === "==" ? "=" : "!=", otherwise: operator === "!=" };
  return operator ? { operator: operator as "<", otherwise: isTotal ? false : undefined } : undefined;
}

const onNumbers = new Map<string, Declaration["onNumbers"]>([
  ...(["+", "-", "*", "/", "abs"] as const).map((operator) => [operator, operator] as const),
  ["round", "half up"],
  ["trunc", "down"],
  ["floor", "floor"],
  ["ceil", "ceiling"],
]);

/** The built-ins of one model. Each is made when a tree first calls it. */
export class Calls {
  readonly library = new Map<string, readonly Builtin[]>();
  /** Whether some value may be a date or an interval, which a result shows as text. */
  makesDates = false;
  private locals = 0;

  /** A name that no other local has. */
  freshName(): string {
    return `$#${++this.locals}`;
  }

  /** Calls a built-in that is declared on the spot. Its name must tell all that it does, since `diff` compares names. */
  custom(
    name: string,
    args: readonly Term[],
    kinds: number,
    declare: () => Omit<Declaration, "name" | "parameters" | "returns">,
  ): Term {
    const key = `<${name}>`;
    if (!this.library.has(key)) {
      const parameters = Object.fromEntries(args.map((_, index) => [`operand ${index + 1}`, "Any"]));
      this.library.set(key, [builtin({ name: key, parameters, returns: typeOf(kinds), ...declare() })]);
    }
    return {
      node: applied(
        name,
        args.map(({ node }) => node),
        NOWHERE,
      ),
      kinds,
    };
  }

  call(name: string, args: readonly Term[], isLenient = false): Term {
    const declaration = zenFunction(name)!;
    const { takes, gives, mayFail, optional, run } = declaration;
    const isSafe = !mayFail && args.every((arg, index) => isWithin(arg, takes[index]));
    const failure = isLenient && !isSafe ? MARKER : 0;
    // After an error a null stands in for any value, so only a function that takes everything goes without a check.
    const isBare = isSafe && takes.every((kinds) => (kinds & ANY) === ANY);
    const variant = `${failure ? "try " : ""}${name}${optional ? ` of ${args.length}` : ""}`;
    return this.custom(variant, args, gives | failure, () => ({
      run: isBare ? (run as Builtin["run"]) : checked(name, declaration, failure !== 0),
      expects: expectations(name, declaration),
      isTotal: isBare || failure !== 0,
      test: failure ? undefined : testOf(name),
      onNumbers: failure ? undefined : onNumbers.get(name),
      carries: name === "without nulls" || name === "as JSON" ? 0 : undefined,
      effect: name === "rand" ? "impure" : undefined,
    }));
  }

  isSet(value: Term): Term {
    return value.kinds === NULL ? FALSE : value.kinds & NULL ? this.call("is set", [value]) : TRUE;
  }

  /** The value, or else `otherwise` where it is null. */
  orElse(value: Term, otherwise: Term): Term {
    if (otherwise.kinds === NULL && otherwise.node.kind === "literal") return value;
    if (value.kinds === NULL && value.node.kind === "literal") return otherwise;
    return this.sharing(value, (own) => choice(this.isSet(own), { ...own, kinds: own.kinds & ~NULL }, otherwise));
  }

  /** Computes a value once for a body that reads it several times, unless it is only a name or a path. */
  sharing(value: Term, body: (own: Term) => Term): Term {
    if (isPlain(value.node)) return body(value);
    const name = this.freshName();
    const result = body(named(name, value.kinds));
    return pathOf(
      recordOf([
        [name, value],
        ["$#", result],
      ]),
      ["$#"],
      result.kinds,
    );
  }

  now(): Term {
    return this.custom("now", [], DATE, () => ({ effect: "clock", run: (now: Value) => now }));
  }
}
