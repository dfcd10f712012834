// A place within one element's logic: the terms of its locals, and the conditions under which it runs.
import type { Conversion } from "../../dialects/index.ts";
import { compileOperation } from "../../engine/index.ts";
import type { Fault } from "../../feel/values/fault.ts";
import {
  allParts,
  type Expr,
  type GraphNode,
  type Local,
  locationOf,
  type Origin,
  type Reference,
  type TypeCheck,
} from "../../resolve/index.ts";
import { Conversions } from "./conversions.ts";
import type { Names } from "./names.ts";
import { applying } from "./operators.ts";
import { logicKey } from "./signatures.ts";
import type { Condition, Operator, Term } from "./term.ts";
import type { Terms } from "./terms.ts";
import type { Translation } from "./translation.ts";

interface Declared {
  local: Local;
  term: Term;
  outer: Declared | undefined;
}

export class Place {
  readonly names: Names;
  guards: readonly Condition[] = [];
  /** In a function or a loop that is read on its own, with variables for its parameters: the term of the whole. */
  owner: Term | undefined;
  /** Whether this is one call of a function, so that the logic is read elsewhere too. */
  isCall = false;
  private locals: Declared | undefined;

  constructor(names: Names) {
    this.names = names;
  }

  get translation(): Translation {
    return this.names.translation;
  }

  get terms(): Terms {
    return this.translation.terms;
  }

  get node(): GraphNode {
    return this.names.node;
  }

  conversions({ isLenient }: TypeCheck): Conversions {
    return new Conversions(this.terms, this.translation.assumptions, isLenient);
  }

  with(changes: Partial<Pick<Place, "guards" | "owner" | "isCall">>): Place {
    return Object.assign(new Place(this.names), this, changes);
  }

  when(...conditions: Condition[]): Place {
    return this.with({ guards: [...this.guards, ...conditions] });
  }

  declare(local: Local, term: Term): Place {
    const place = this.with({});
    place.locals = { local, term, outer: this.locals };
    return place;
  }

  termOf(local: Local): Term {
    let each = this.locals!;
    while (each.local !== local) each = each.outer!;
    return each.term;
  }

  typed(term: Term, check: TypeCheck, at: Origin): Term {
    if (check.conversion) return this.converted(term, check.conversion);
    return this.conversions(check).typed(term, check.type, check.subject, (fault) => this.report(fault, at));
  }

  converted(given: Term, conversion: Conversion): Term {
    const { term, halts } = this.translation.strictly.byDialect(given, conversion);
    this.mayHalt(halts);
    return term;
  }

  /** Notes where a dialect ends the whole evaluation here, which terms take for a mere null. */
  mayHalt(where: () => Term): void {
    const { terms, translation, guards } = this;
    if (terms.comparing) translation.addHalt(() => terms.guarded(guards, where(), terms.constant(false)));
  }

  /** A fault that any evaluation which comes here will meet. */
  report({ code, message, hint }: Pick<Fault, "code" | "message" | "hint">, at: Origin): void {
    if (!this.isCall) this.translation.report(code, message, locationOf(at), hint);
  }

  /** The engine's code for an expression that proofs do not look into. What it reads from outside becomes its arguments. */
  capture(expr: Expr, holes: readonly Local[] = []): { operator: Operator; outer: (Reference | Local)[] } {
    const outer: (Reference | Local)[] = [...holes];
    const positions = new Map<unknown, number>(holes.map((hole, position) => [hole, position]));
    const identityOf = (each: Reference | Local): unknown =>
      !("kind" in each) ? each : each.kind === "binding" ? each.bound : each.node;
    const operation = compileOperation(expr, this.node, (each) => {
      if (!positions.has(identityOf(each))) positions.set(identityOf(each), outer.push(each) - 1);
      return positions.get(identityOf(each))!;
    });
    const effects = allParts(expr).flatMap((part) => ("signatures" in part ? (part.signatures[0].effect ?? []) : []));
    // Each impure call has a value of its own, and stands for the call in the same turn in the other model.
    const calls = effects.filter((effect) => effect === "impure").map(() => this.names.nextImpureCall());
    const key = logicKey(expr, this.node.unit, (each) => positions.get(identityOf(each))?.toString());
    return {
      operator: {
        key: [key, ...calls].join("\n"),
        pure: effects.length === 0,
        apply: applying(operation, this.terms.now),
      },
      outer,
    };
  }

  opaque(expr: Expr, traits?: Partial<Operator>): Term {
    const { operator, outer } = this.capture(expr);
    const args = outer.map((each) => ("kind" in each ? this.names.read(each) : this.termOf(each)));
    return this.terms.operation({ ...operator, ...traits }, args);
  }
}
