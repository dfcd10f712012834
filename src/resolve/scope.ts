// The names that an expression can see, and the place where it stands.
import { type Diagnostic, diagnostic, didYouMean, isWorthSeeking, type Location } from "../diagnostics/index.ts";
import { hintIn } from "../feel/syntax/hints.ts";
import type { Span } from "../feel/syntax/tree.ts";
import { type KnownNames, needsTelling, Vocabulary } from "../feel/syntax/vocabulary.ts";
import type { Fault } from "../feel/values/fault.ts";
import type { FeelType } from "../feel/values/type.ts";
import type { Value } from "../feel/values/value.ts";
import type { Expr, GraphNode, Local, Origin, UnaryTests, Unit } from "./tree.ts";

/** The most diagnostics that one expression gives at load. Each carries the expression's whole text. */
const MAX_AT_ONE_PLACE = 100;

/** Some cells and all allowed values must be run to be known, as `date("2026-01-01")` must. The engine does that. */
export interface Evaluator {
  /** The value of an expression that reads nothing, if it has no fault and is the same in every evaluation. */
  constant(expr: Expr): Value | undefined;
  predicate(tests: UnaryTests): (value: Value) => boolean;
}

/** What lies around an expression: an element of a model, or only the caller's inputs. */
export interface Environment {
  unit: Unit;
  known: KnownNames;
  types: { get(name: string): FeelType | undefined; keys(): Iterable<string> };
  diagnostics: Diagnostic[];
  /** A declared name, or `name.member` where the two are declared as one. */
  resolve?(at: Origin, name: string, member?: string): Expr | undefined;
  /** An element that the dialect shows here although it is not required. A name in a filter may be a mere field. */
  implied?(at: Origin, name: string, use: "value" | "field" | "invoked"): Expr | undefined;
  /** The declared names, for suggestions. */
  names?: readonly string[];
  /** The inputs that every element may read, for suggestions. */
  drawnInputs?: ReadonlyMap<string, unknown>;
  /** The caller's input of an undeclared name. Unless it `isNeeded`, the name may also be a field or a built-in. */
  undeclared?(name: string, isNeeded: boolean): GraphNode;
  /** Why a name that exists elsewhere cannot be used here. */
  hintFor?(name: string): string | undefined;
}

const errorCounts = new WeakMap<Location, number>();

export class Scope {
  readonly environment: Environment;
  /** The place and text of the expression that is being resolved. */
  readonly location: Location;
  known: KnownNames;
  /** In a filter: the item, whose fields are names too. */
  item: Local | undefined;
  /** The locals that have been read, shared by all scopes of one element. */
  readonly read: Set<Local>;
  private readonly parent: Scope | undefined;
  private locals: Map<string, Local> | undefined;

  constructor(environment: Environment, location: Location, parent?: Scope) {
    this.environment = environment;
    this.location = location;
    this.parent = parent;
    this.known = (parent ?? environment).known;
    this.read = parent?.read ?? new Set();
  }

  /** An inner scope, perhaps at a more exact place. */
  inner(place?: Location): Scope {
    // Spreading two objects makes V8 give each result a hidden class of its own, which doubles a large table's memory.
    return new Scope(this.environment, place ? Object.assign({}, this.location, place) : this.location, this);
  }

  /** The scope of a box within this one. */
  entry(name: string): Scope {
    const { entry } = this.location;
    return this.inner({ entry: entry === undefined ? name : `${entry}.${name}` });
  }

  origin(span?: Span): Origin {
    return { location: this.location, start: span?.start, end: span?.end };
  }

  declare<Declared extends Local>(local: Declared): Declared {
    const { name } = local;
    this.locals ??= new Map();
    this.locals.set(name, local);
    if (needsTelling(name)) {
      const { known } = this;
      if (known === (this.parent ?? this.environment).known)
        this.known = { ...known, variables: new Vocabulary(known.variables) };
      this.known.variables.add(name);
    }
    return local;
  }

  /** The local of this name, and the filter items, innermost first, whose fields would hide it. */
  lookUp(name: string): { local: Local | undefined; items: Local[] } {
    const items: Local[] = [];
    for (let scope: Scope | undefined = this; scope; scope = scope.parent) {
      if (scope.item) items.push(scope.item);
      const local = scope.locals?.get(name);
      if (local) return { local, items };
    }
    return { local: undefined, items };
  }

  /** A local, or a name that the environment declares. */
  declared(name: string, at: Origin): Expr | undefined {
    const { local } = this.lookUp(name);
    if (!local) return this.environment.resolve?.(at, name);
    this.read.add(local);
    return { kind: "local", local, ...at };
  }

  private names(): string[] {
    return [...(this.locals?.keys() ?? []), ...(this.parent?.names() ?? this.environment.names ?? [])];
  }

  /** The hint for a name that is not defined here. `others` are names beyond those in scope. */
  hintFor(name: string, others: Iterable<string>): string | undefined {
    const { environment } = this;
    if (!isWorthSeeking(environment.diagnostics)) return undefined;
    return (
      environment.hintFor?.(name) ??
      hintIn(name) ??
      didYouMean(name, [...this.names(), ...(environment.drawnInputs?.keys() ?? []), ...others])
    );
  }

  warn({ code, message, hint }: Fault, at = this.origin()): void {
    this.environment.diagnostics.push(diagnostic("warning", code, message, locationOf(at), hint));
  }

  /** Reports an error, which leaves the element that holds this scope with no value. */
  error(fault: Fault, at = this.origin(), parts: readonly Expr[] = []): Expr {
    const count = errorCounts.get(at.location) ?? 0;
    errorCounts.set(at.location, count + 1);
    if (count < MAX_AT_ONE_PLACE)
      this.environment.diagnostics.push(diagnostic("error", fault.code, fault.message, locationOf(at), fault.hint));
    return { kind: "fault", fault, parts, ...at };
  }
}

export function locationOf({ location, start, end }: Origin): Location {
  return Object.assign({}, location, start === undefined ? undefined : { start, end });
}
