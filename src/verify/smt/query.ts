// Hands a formula to Z3, and reads the values of a solution back.
import type { Z3_ast, Z3_context, Z3_model, Z3_solver, Z3_sort, Z3Core } from "z3-solver";
import { type Classes, classesOf } from "./classes.ts";
import { factsAbout } from "./facts.ts";
import { isProduct, linearised } from "./products.ts";
import { Rational } from "./rational.ts";
import { StringPlaces } from "./strings.ts";
import { coneOf, type Interval, type Sort, type Term, TRUE } from "./terms.ts";

export type TermValue = boolean | string | Rational;

export interface Strategy {
  /**
   * Months may have any length from 28 to 31 days; beyond that, rounded numbers may have fractions; beyond that, all whole
   * numbers may. The lack of a solution is still a proof, but a solution may be none.
   */
  readonly relaxes?: "calendar" | "roundings" | "all";
  /** Products are left as they are, and not multiplied out. */
  readonly keepsProducts?: boolean;
}

const BITS_IN_A_CASE = 6;

export class Query {
  private readonly assertions: readonly Z3_ast[];
  private readonly z3: Z3Core;
  private readonly context: Z3_context;
  private readonly isRelaxed: boolean;
  private readonly keepsWholeVariables: boolean;
  private readonly strings: StringPlaces;
  private readonly classes = new Map<Term, Classes>();
  private readonly expansions = new Map<Term, Term>();
  private readonly asts = new Map<Term, Z3_ast>();

  /** `watched` are the terms whose values may be asked for. */
  constructor(z3: Z3Core, context: Z3_context, goal: Term, watched: readonly Term[], strategy: Strategy) {
    this.z3 = z3;
    this.context = context;
    this.isRelaxed = strategy.relaxes === "roundings" || strategy.relaxes === "all";
    this.keepsWholeVariables = strategy.relaxes === "roundings";
    const isLeftOut = ({ op }: Term): boolean => op === "first day" && strategy.relaxes !== undefined;
    const cone = coneOf([goal, ...watched]);
    this.strings = new StringPlaces(cone);
    const facts = [...cone.flatMap((term) => (isLeftOut(term) ? [] : (term.facts ?? []))), ...factsAbout(cone)];
    const whole = coneOf([goal, ...watched, ...facts]);

    const uses = new Map<Term, Term[]>();
    for (const term of whole)
      for (const arg of term.args) if (arg.op === "variable" && !uses.get(arg)?.push(term)) uses.set(arg, [term]);
    for (const [variable, tests] of uses) {
      const classes = tests.every(({ op }) => op === "within") && classesOf(tests, (end) => this.placeOf(end));
      if (!classes) continue;
      this.classes.set(variable, classes);
      this.addAll([...classes.bits, ...classes.tests.values()]);
      for (const [test, condition] of classes.tests) this.asts.set(test, this.asts.get(condition)!);
    }
    const { expansions, hints } = linearised(strategy.keepsProducts ? [] : whole.filter(isProduct));
    this.expansions = expansions;
    this.addAll([...whole, ...hints]);
    this.assertions = [goal, ...facts, ...hints].map((term) => this.asts.get(term)!);
  }

  /** Assertions that each cover some classes of the variable that has most. Many small problems are quicker than one large. */
  *cases(): Generator<Z3_ast[]> {
    const { z3, context: c } = this;
    const [widest = []] = Array.from(this.classes.values(), ({ bits }) => bits).sort((a, b) => b.length - a.length);
    const bits = widest.slice(0, -BITS_IN_A_CASE).map((bit) => this.asts.get(bit)!);
    const whole = z3.mk_and(c, [...this.assertions]);
    for (let number = 0; number < 2 ** bits.length; number++) {
      const values = bits.map((_, at) => ((number >> at) & 1 ? z3.mk_true(c) : z3.mk_false(c)));
      const chosen = bits.map((bit, at) => z3.mk_eq(c, bit, values[at]));
      yield [bits.length > 0 ? z3.substitute(c, whole, bits, values) : whole, ...chosen];
    }
  }

  solutionOf(solver: Z3_solver, watched: readonly Term[]): Map<Term, TermValue> {
    const { z3, context } = this;
    const model = z3.solver_get_model(context, solver);
    z3.model_inc_ref(context, model);
    const solution = new Map(watched.map((term) => [term, this.valueIn(model, term)]));
    z3.model_dec_ref(context, model);
    return solution;
  }

  private placeOf(constant: Term): Rational {
    return constant.number ?? this.strings.placeOf(constant);
  }

  private sortOf(sort: Sort): Z3_sort {
    const { z3, context } = this;
    if (sort === "bool") return z3.mk_bool_sort(context);
    return sort === "int" && !this.isRelaxed ? z3.mk_int_sort(context) : z3.mk_real_sort(context);
  }

  /** Z3 would convert between whole and real numbers on its own, and may then cut a fraction off. */
  private as(sort: Sort, term: Term): Z3_ast {
    const ast = this.asts.get(term)!;
    return term.sort === "int" && sort !== "int" && !this.isRelaxed ? this.z3.mk_int2real(this.context, ast) : ast;
  }

  private alike(a: Term, b: Term): [Z3_ast, Z3_ast] {
    const sort = a.sort === b.sort ? a.sort : "real";
    return [this.as(sort, a), this.as(sort, b)];
  }

  private addAll(roots: readonly Term[]): void {
    for (const term of coneOf(roots, this.asts)) {
      if (this.asts.has(term)) continue;
      const expansion = this.expansions.get(term);
      if (expansion) this.addAll([expansion]);
      const ast = expansion ? this.as(term.sort, expansion) : this.astOf(term);
      if (!ast) throw new Error(`the solver refused a term: ${term.op}`);
      this.asts.set(term, ast);
    }
  }

  private astOf(term: Term): Z3_ast {
    const { z3, context: c } = this;
    const { op, sort, args } = term;
    const operands = (): Z3_ast[] => args.map((arg) => this.as(sort, arg));
    switch (op) {
      case "constant":
        if (sort === "bool") return term === TRUE ? z3.mk_true(c) : z3.mk_false(c);
        return z3.mk_numeral(c, String(this.placeOf(term)), this.sortOf(sort));
      case "variable":
      case "round":
      case "decimal128":
      case "first day": {
        const name = z3.mk_string_symbol(c, `v${term.id}`);
        return op === "variable" && sort === "int" && this.keepsWholeVariables
          ? z3.mk_int2real(c, z3.mk_const(c, name, z3.mk_int_sort(c)))
          : z3.mk_const(c, name, this.sortOf(sort));
      }
      case "apply": {
        const domain = args.map((arg) => this.sortOf(arg.sort === "bool" ? "bool" : "real"));
        const declared = z3.mk_func_decl(c, z3.mk_string_symbol(c, term.name!), domain, this.sortOf(sort));
        return z3.mk_app(
          c,
          declared,
          args.map((arg) => this.as("real", arg)),
        );
      }
      case "not":
        return z3.mk_not(c, operands()[0]);
      case "and":
        return z3.mk_and(c, operands());
      case "or":
        return z3.mk_or(c, operands());
      case "ite":
        return z3.mk_ite(c, ...(operands() as [Z3_ast, Z3_ast, Z3_ast]));
      case "=":
        return z3.mk_eq(c, ...this.alike(args[0], args[1]));
      case "<=":
        return z3.mk_le(c, ...this.alike(args[0], args[1]));
      case "within":
        return z3.mk_or(
          c,
          term.intervals!.map((interval) => this.inInterval(args[0], interval)),
        );
      case "+":
        return z3.mk_add(c, operands());
      case "*":
        return z3.mk_mul(c, operands());
      case "/":
        return z3.mk_div(c, ...(operands() as [Z3_ast, Z3_ast]));
    }
  }

  private inInterval(term: Term, { from, to, excludesFrom, excludesTo }: Interval): Z3_ast {
    const { z3, context: c } = this;
    const ends: Z3_ast[] = [];
    if (from) ends.push((excludesFrom ? z3.mk_gt : z3.mk_ge)(c, ...this.alike(term, from)));
    if (to) ends.push((excludesTo ? z3.mk_lt : z3.mk_le)(c, ...this.alike(term, to)));
    return z3.mk_and(c, ends);
  }

  private valueIn(model: Z3_model, term: Term): TermValue {
    const { z3, context: c } = this;
    if (term.op === "constant") return term.number ?? term.name ?? term === TRUE;
    const classes = this.classes.get(term);
    let number: Rational;
    if (classes)
      number = classes.members[classes.bits.reduce((at, bit) => 2 * at + Number(this.valueIn(model, bit)), 0)];
    else {
      const ast = z3.model_eval(c, model, this.asts.get(term)!, true)!;
      if (term.sort === "bool") return z3.get_bool_value(c, ast) === 1;
      const fraction = z3.is_algebraic_number(c, ast) ? z3.get_algebraic_number_lower(c, ast, 40) : ast;
      const [numerator, denominator = "1"] = z3.get_numeral_string(c, fraction).split("/");
      number = new Rational(BigInt(numerator), BigInt(denominator));
    }
    return term.sort === "string" ? this.strings.stringAt(number) : number;
  }
}
