// The formulas that the solver is asked about. Equal terms are one object, and what is constant is folded at once.
import { spend } from "../../feel/limits.ts";
import type { FeelNumber, Rounding } from "../../feel/values/number.ts";
import { Rational } from "./rational.ts";

/** A string is a real number that stands for its place in the order of all strings. */
export type Sort = "bool" | "int" | "real" | "string";

/** The values between two constants. An absent end is unbounded. */
export interface Interval {
  readonly from?: Term;
  readonly to?: Term;
  readonly excludesFrom?: boolean;
  readonly excludesTo?: boolean;
}

export interface Term {
  /** A term's arguments have lower ids than it has. */
  readonly id: number;
  readonly op:
    | "constant"
    | "variable"
    /** An unknown function, by its `name`. */
    | "apply"
    | "not"
    | "and"
    | "or"
    | "ite"
    | "="
    | "<="
    | "within"
    | "+"
    | "*"
    | "/"
    /** To a whole number, in the mode that `name` gives. */
    | "round"
    /** To the 34 significant digits of a FEEL number. */
    | "decimal128"
    /** The first day of a month, which its `facts` define. */
    | "first day";
  readonly sort: Sort;
  readonly args: readonly Term[];
  readonly name?: string;
  readonly number?: Rational;
  readonly intervals?: readonly Interval[];
  /** What holds of it wherever it is used. */
  facts?: readonly Term[];
  /** For a whole variable with few values: all of them. */
  values?: readonly Term[];
  /** For a number that only chooses among constants: about how many terms a product with it takes. */
  choices?: number;
}

/** About the bytes that a term keeps, beside its key and its arguments. */
const TERM_STEPS = 1000;
const interned = new Map<string, Term>();
let lastId = 0;

function make(op: Term["op"], sort: Sort, args: readonly Term[], detail = "", more?: Partial<Term>): Term {
  const key = `${op} ${sort} ${args.map(({ id }) => id)} ${detail}`;
  let term = interned.get(key);
  if (!term) {
    spend(TERM_STEPS + 4 * key.length);
    term = { id: ++lastId, op, sort, args, ...more };
    interned.set(key, term);
  }
  return term;
}

export const TRUE = make("constant", "bool", [], "true");
export const FALSE = make("constant", "bool", [], "false");

/** Frees the terms of a finished proof. */
export const forgetTerms = (): void => interned.clear();

export const truth = (value: boolean): Term => (value ? TRUE : FALSE);
export const text = (name: string): Term => make("constant", "string", [], name, { name });
export const variable = (sort: Sort): Term => ({ id: ++lastId, op: "variable", sort, args: [] });
export const applied = (name: string, sort: Sort, args: readonly Term[]): Term =>
  make("apply", sort, args, name, { name });

export function numeral(value: FeelNumber | Rational): Term {
  const number = value instanceof Rational ? value : Rational.of(value);
  return make("constant", number.isWhole ? "int" : "real", [], String(number), { number, choices: 1 });
}

export function not(term: Term): Term {
  if (term.op === "constant") return truth(term === FALSE);
  return term.op === "not" ? term.args[0] : make("not", "bool", [term]);
}

const byId = (a: Term, b: Term): number => a.id - b.id;

function junction(op: "and" | "or", terms: readonly Term[]): Term {
  const decisive = truth(op === "or");
  const open = new Set<Term>();
  for (const term of terms) {
    if (term === decisive) return decisive;
    if (term.op !== "constant") open.add(term);
  }
  for (const term of open) if (term.op === "not" && open.has(term.args[0])) return decisive;
  const args = [...open].sort(byId);
  return args.length > 1 ? make(op, "bool", args) : (args[0] ?? not(decisive));
}

export const all = (terms: readonly Term[]): Term => junction("and", terms);
export const any = (terms: readonly Term[]): Term => junction("or", terms);
export const and = (...terms: Term[]): Term => all(terms);
export const or = (...terms: Term[]): Term => any(terms);
export const implies = (condition: Term, result: Term): Term => or(not(condition), result);

const sortOf = (a: Term, b: Term): Sort => (a.sort === b.sort ? a.sort : "real");
const choicesOf = (a: Term, b: Term): Partial<Term> => ({ choices: a.choices && b.choices && a.choices + b.choices });

export function ite(condition: Term, then: Term, otherwise: Term): Term {
  if (condition === TRUE || then === otherwise) return then;
  if (condition === FALSE) return otherwise;
  if (then.sort === "bool") return or(and(condition, then), and(not(condition), otherwise));
  return make("ite", sortOf(then, otherwise), [condition, then, otherwise], "", choicesOf(then, otherwise));
}

/** The term whose condition holds, of conditions that exclude each other. The result is a balanced tree. */
export function select(options: readonly (readonly [when: Term, term: Term])[]): Term {
  if (options.length === 1) return options[0][1];
  const first = options.slice(0, options.length >> 1);
  return ite(any(first.map(([when]) => when)), select(first), select(options.slice(first.length)));
}

export function equals(a: Term, b: Term): Term {
  if (a === b) return TRUE;
  if (a.sort === "bool") return ite(a, b, not(b));
  if (a.number && b.number) return truth(a.number.compare(b.number) === 0);
  if (a.op === "constant" && b.op === "constant") return truth(a.name === b.name);
  if (a.op === "constant" && b.op === "variable") return equals(b, a);
  if (a.op === "variable" && b.op === "constant") return within(a, [{ from: b, to: b }]);
  return make("=", "bool", a.id < b.id ? [a, b] : [b, a]);
}

export function atMost(a: Term, b: Term): Term {
  if (a === b) return TRUE;
  if (a.number && b.number) return truth(a.number.compare(b.number) <= 0);
  // A quotient against a constant is linear once it is multiplied out.
  if (a.op === "/" && b.number) return bySign(a.args[1], a.args[0], times(a.args[1], b));
  if (b.op === "/" && a.number) return bySign(b.args[1], times(b.args[1], a), b.args[0]);
  if (a.op === "variable" && b.op === "constant") return within(a, [{ to: b }]);
  if (b.op === "variable" && a.op === "constant") return within(b, [{ from: a }]);
  return make("<=", "bool", [a, b]);
}

const bySign = (factor: Term, a: Term, b: Term): Term => ite(atMost(numeral(0), factor), atMost(a, b), atMost(b, a));

export const below = (a: Term, b: Term): Term => not(atMost(b, a));

export function within(term: Term, intervals: readonly Interval[]): Term {
  if (intervals.length === 0) return FALSE;
  if (intervals.some(({ from, to }) => !from && !to)) return TRUE;
  const key = intervals.map(({ from, to, excludesFrom, excludesTo }) => [from?.id, to?.id, excludesFrom, excludesTo]);
  return make("within", "bool", [term], String(key), { intervals });
}

export function plus(a: Term, b: Term): Term {
  if (a.number && b.number) return numeral(a.number.plus(b.number));
  if (a.number?.numerator === 0n) return b;
  if (b.number?.numerator === 0n) return a;
  return make("+", sortOf(a, b), a.id < b.id ? [a, b] : [b, a], "", choicesOf(a, b));
}

export const negated = (term: Term): Term => times(numeral(-1), term);
export const minus = (a: Term, b: Term): Term => plus(a, negated(b));

/** A product is a constant times one term, or has no constant among its factors. */
export function times(a: Term, b: Term): Term {
  if (b.number) return a.number ? numeral(a.number.times(b.number)) : times(b, a);
  if (isScaled(b)) return times(times(a, b.args[0]), b.args[1]);
  if (isScaled(a)) return times(a.args[0], times(a.args[1], b));
  if (a.number?.numerator === 0n) return a;
  if (String(a.number) === "1") return b;
  const factors = a.number ? [a, b] : [a, b].flatMap((term) => (term.op === "*" ? term.args : term)).sort(byId);
  return make("*", sortOf(a, b), factors, "", choicesOf(a, b));
}

const isScaled = ({ op, args }: Term): boolean => op === "*" && args[0].number !== undefined;

/** Where the divisor is zero the result is some number, which the caller must not use. */
export function over(dividend: Term, divisor: Term): Term {
  const inverse = ({ op, args, number }: Term): Term | undefined => {
    if (number) return numeral(number.numerator === 0n ? number : number.inverse());
    const then = op === "ite" ? inverse(args[1]) : undefined;
    const otherwise = then && inverse(args[2]);
    return then && otherwise && ite(args[0], then, otherwise);
  };
  const factor = inverse(divisor);
  return factor
    ? times(dividend, factor)
    : make("/", "real", [dividend, ite(equals(divisor, numeral(0)), numeral(1), divisor)]);
}

/** The quotient of two whole numbers, rounded down. */
export function wholeQuotient(dividend: Term, divisor: number): Term {
  if (dividend.number) return rounded(over(dividend, numeral(divisor)), "floor");
  const quotient = make("variable", "int", [], `${dividend.id}/${divisor}`);
  const product = times(numeral(divisor), quotient);
  quotient.facts ??= [atMost(product, dividend), atMost(dividend, plus(product, numeral(divisor - 1)))];
  return quotient;
}

export function rounded(term: Term, mode: Rounding): Term {
  if (term.sort === "int") return term;
  if (term.number && mode === "floor") return numeral(term.number.floor());
  return make("round", "int", [term], mode, { name: mode });
}

export const firstDay = (month: Term): Term => make("first day", "int", [month]);
export const decimal128 = (term: Term): Term => make("decimal128", "real", [term]);

/** The terms and all that they are made of or depend on, each after its arguments. It does not look into `known` ones. */
export function coneOf(roots: readonly Term[], known?: ReadonlyMap<Term, unknown>): Term[] {
  const found = new Set(roots);
  for (const each of found) {
    if (known?.has(each)) continue;
    const { args, facts = [], intervals = [] } = each;
    for (const term of [...args, ...facts]) found.add(term);
    for (const { from, to } of intervals) for (const end of [from, to]) if (end) found.add(end);
  }
  return [...found].sort(byId);
}
