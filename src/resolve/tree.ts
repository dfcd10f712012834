// The resolved tree: FEEL and boxed expressions in one form, with every name bound and every dialect applied.
import type { Diagnostic, Location } from "../diagnostics/index.ts";
import type { Template } from "../dialects/go-template/parse.ts";
import type { Binding, Conversion, Dialect, TableQuirks } from "../dialects/index.ts";
import type { Builtin, Library } from "../feel/builtins/builtin.ts";
import type { Arithmetic } from "../feel/syntax/tree.ts";
import type { Fault } from "../feel/values/fault.ts";
import type { Comparison } from "../feel/values/range.ts";
import type { FeelType } from "../feel/values/type.ts";
import type { Value } from "../feel/values/value.ts";
import type * as model from "../model/index.ts";

/** One model among those that are loaded together. A model that is imported twice is still one unit. */
export interface Unit {
  /** The model after its dialect's transform. */
  readonly definitions: model.Definitions;
  readonly dialect: Dialect;
  readonly library: Library;
  readonly location: Location;
  /** The imports that lead here from the root, on the shortest way. */
  readonly path: readonly string[];
  /** `unit` is absent where the import is no model, or was not supplied. */
  readonly imports: readonly { declared: model.Import; unit?: Unit }[];
}

interface Elements {
  input: model.InputData;
  decision: model.Decision;
  knowledgeModel: model.KnowledgeModel;
  service: model.DecisionService;
}

export type NodeKind = keyof Elements;

/** An element of the requirements graph. */
export interface GraphNodeOf<Kind extends NodeKind> {
  readonly kind: Kind;
  readonly element: Elements[Kind];
  readonly unit: Unit;
  /** The element's name, after the names of the imports that lead to it. */
  readonly name: string;
  /** Its position among the model's nodes. */
  readonly slot: number;
  readonly location: Location;
  /** What it declares as required, and the undeclared inputs that its logic reads. */
  readonly requires: readonly GraphNode[];
  /** Those of them that it uses without listing them, as Verdict allows. */
  readonly unlisted: readonly GraphNode[];
  /** The length of the longest chain of requirements below it. */
  readonly height: number;
  /** The declared type of its variable. */
  readonly type: FeelType;
  /** What computes its value; for a service, its result. An input has none. */
  readonly logic: Expr | undefined;
  /** For a service: its parameters, inputs first, and its output decisions. */
  readonly parameters: readonly GraphNode[];
  readonly outputs: readonly GraphNode[];
  /** Whether a decision service takes it as a parameter. */
  readonly isServiceInput: boolean;
  /** What is wrong with its logic or its place in the graph. With any of these, it has no value. */
  readonly errors: readonly Diagnostic[];
  /** False for an input that no element declares, and that an expression reads all the same. */
  readonly isDeclared: boolean;
}

export type GraphNode = { [Kind in NodeKind]: GraphNodeOf<Kind> }[NodeKind];

/** A name that an expression declares. Two locals of one name are two objects. */
export interface Local {
  readonly name: string;
  /** The declared type of a parameter. */
  readonly type?: FeelType;
  /** For a context's entry: its value. */
  readonly value?: Expr;
  /** For the variable of a loop or a filter: the list or range that it goes through. */
  readonly domain?: Expr;
}

export interface Parameter extends Local {
  readonly type: FeelType;
  readonly optional: boolean;
}

/** Where a part stands. A box that holds no text has no offsets. */
export interface Origin {
  readonly location: Location;
  readonly start?: number;
  readonly end?: number;
}

/** The check of a value against a declared type, with FEEL's implicit conversions or a dialect's own. */
export interface TypeCheck {
  readonly type: FeelType;
  /** What a message calls the value. */
  readonly subject: string;
  readonly conversion: Conversion | undefined;
  /** Whether a value that does not fit is kept, with a warning. */
  readonly isLenient: boolean;
  /** Null has every type, but a column that lists its values takes it only if it is among them. */
  readonly refusesNull?: boolean;
}

/** A required decision, under a name that a dialect gives it. */
export interface Bound {
  readonly node: GraphNodeOf<"decision">;
  readonly binding: Binding;
}

export interface Iterator extends Origin {
  readonly local: Local;
  readonly domain: Expr;
  /** The end of `domain..to`. */
  readonly to: Expr | undefined;
}

/** A table's cell, a list of allowed values, or the right side of `in`. With no tests, anything passes. */
export interface UnaryTests {
  readonly negated: boolean;
  /** `?`, unless these tests leave that name to a cell around them. */
  readonly subject: Local | undefined;
  /** A test that reads the subject is a condition. Any other gives something to compare the value with. */
  readonly tests: readonly { value: Expr; isCondition: boolean }[];
}

/** A cell whose tests are points and ranges that never change. With no tests it is `-`. */
export interface ConstantCell {
  readonly negated: boolean;
  readonly tests: readonly Value[];
}

interface Column {
  readonly name: string;
  readonly check: TypeCheck;
  /** For each rule, the position of its cell among the column's distinct cells. */
  readonly cellOfRule: Int32Array;
}

export interface InputColumn extends Column, Origin {
  readonly value: Expr;
  /** Whether a value of a kind that no cell names is no fault. */
  readonly isLoose: boolean;
  /** The distinct cells. One that is not constant stands here as `-`, and in `formulas` at the same position. */
  readonly cells: readonly ConstantCell[];
  readonly formulas: ReadonlyMap<number, UnaryTests>;
}

export interface OutputColumn extends Column {
  /** The checked value of each distinct cell. One that is not constant is undefined here, and stands in `formulas`. */
  readonly cells: readonly (Value | undefined)[];
  readonly formulas: ReadonlyMap<number, Expr>;
  readonly defaultValue: Expr | undefined;
}

export type Expr = Origin &
  Readonly<
    | { kind: "literal"; value: Value }
    | { kind: "local"; local: Local }
    /** The value of an input, a decision, a knowledge model or a service. */
    | { kind: "node"; node: GraphNode }
    /** An input that the caller need not give, because the name has another meaning then. */
    | { kind: "given"; node: GraphNode; otherwise: Expr }
    /** A name that a dialect binds to results of required decisions. A later one hides an earlier one, and all hide `input`. `latest`, the last of `bound`, is cheaper to ask for. */
    | { kind: "binding"; bound: readonly Bound[]; latest: Bound; input: GraphNode }
    /** A bare name in a filter: the field of the innermost item that has it, or else what it means outside. */
    | { kind: "item field"; name: string; items: readonly Local[]; otherwise: Expr | undefined }
    /** A built-in as a value. A `variable` of the same name hides it only where that holds a function. */
    | { kind: "builtin"; signatures: readonly Builtin[]; variable: Expr | undefined }
    | { kind: "list"; items: readonly Expr[] }
    /** A context whose entries do not see each other. */
    | { kind: "record"; keys: readonly string[]; items: readonly Expr[] }
    /** Each entry sees those before it. With a `result`, that is the value, and the entries only serve it. */
    | { kind: "context"; entries: readonly (Local & { value: Expr })[]; result: Expr | undefined }
    | { kind: "range"; from: Expr; to: Expr; fromIncluded: boolean; toIncluded: boolean }
    /** A comparison with its left side left out, such as `< 10`. */
    | { kind: "bound"; operator: Comparison; operand: Expr }
    | { kind: "negation"; operand: Expr }
    | { kind: "arithmetic"; operator: Arithmetic; left: Expr; right: Expr }
    | { kind: "comparison"; operator: Comparison; left: Expr; right: Expr }
    | { kind: "and" | "or"; operands: readonly Expr[] }
    | { kind: "between"; value: Expr; low: Expr; high: Expr }
    | { kind: "in"; value: Expr; tests: UnaryTests }
    | { kind: "instance of"; value: Expr; type: FeelType }
    /** An `if` with its `else if`s. DMN's boxed forms, here and below, give null for a condition that is no boolean. */
    | { kind: "if"; cases: readonly { condition: Expr; then: Expr }[]; otherwise: Expr; isBoxed: boolean }
    /** `partial` is set where the body reads the results so far. */
    | { kind: "for"; iterators: readonly Iterator[]; body: Expr; partial: Local | undefined }
    | { kind: "some" | "every"; iterators: readonly Iterator[]; body: Expr; isBoxed: boolean }
    /** One that `isLoose` reads only a context's entry, and is null with no word for anything else. */
    | { kind: "path"; base: Expr; name: string; isLoose?: boolean }
    /** Unless it `isPredicate`, the condition may turn out to be a position. */
    | { kind: "filter"; base: Expr; item: Local; condition: Expr; isPredicate: boolean }
    /** `signatures` are those that the call fits, and the arguments stand in their order. */
    | { kind: "builtin call"; signatures: readonly Builtin[]; args: readonly Expr[] }
    | { kind: "call"; callee: Expr; args: readonly Expr[]; names: readonly string[] | undefined }
    /** `self` is the name by which the function may call itself. */
    | { kind: "function"; parameters: readonly Parameter[]; self: Local | undefined; body: Expr }
    | { kind: "typed"; value: Expr; check: TypeCheck }
    | {
        kind: "table";
        source: model.DecisionTable;
        hitPolicy: model.HitPolicy;
        /** Only under COLLECT. */
        aggregation: model.Aggregation | undefined;
        /** The result where no rule matches and no output has a default. */
        noHit: Value;
        inputs: readonly InputColumn[];
        outputs: readonly OutputColumn[];
        /** `?`, which all its input cells share. */
        subject: Local;
        quirks: TableQuirks | undefined;
      }
    | {
        kind: "agent";
        source: model.AgentDecision;
        bindings: readonly { name: string; value: Expr }[];
        template: Template;
        /** The output type, then those of the variables that will hold the answer. It must fit them all. */
        types: readonly FeelType[];
        /** A function of the answer. */
        validator: Expr | undefined;
        /** The decision that stands in after a failure. */
        fallback: Expr | undefined;
        /** Milliseconds. */
        maxLatency: number;
      }
    /** Null, with a fault when it is evaluated. `parts` are resolved, but never run. */
    | { kind: "fault"; fault: Fault; parts: readonly Expr[] }
  >;

/** What the parts of a model became, for a caller that edits the model. A box's value stands before its type's check. */
export interface SourceMap {
  readonly boxes: Map<model.Expression, Expr>;
  readonly types: Map<model.ItemDefinition, FeelType>;
  readonly tests: Map<model.UnaryTests, UnaryTests>;
}

export type ExprOf<Kind extends Expr["kind"]> = Expr & { kind: Kind };
export type Table = ExprOf<"table">;
export type AgentExpr = ExprOf<"agent">;

/** An expression that reads something from outside the logic that holds it. */
export type Reference = ExprOf<"node" | "given" | "binding">;

export const isReference = (expr: Expr): expr is Reference =>
  expr.kind === "node" || expr.kind === "given" || expr.kind === "binding";

export const valuesOfTests = ({ tests }: UnaryTests): Expr[] => tests.map(({ value }) => value);

const present = (...exprs: (Expr | undefined)[]): Expr[] => exprs.filter((expr) => expr !== undefined);

export function partsOf(expr: Expr): readonly Expr[] {
  switch (expr.kind) {
    case "literal":
    case "local":
    case "node":
    case "binding":
      return [];
    case "given":
    case "item field":
      return present(expr.otherwise);
    case "builtin":
      return present(expr.variable);
    case "list":
    case "record":
      return expr.items;
    case "context":
      return [...expr.entries.map(({ value }) => value), ...present(expr.result)];
    case "range":
      return [expr.from, expr.to];
    case "bound":
    case "negation":
      return [expr.operand];
    case "arithmetic":
    case "comparison":
      return [expr.left, expr.right];
    case "and":
    case "or":
      return expr.operands;
    case "between":
      return [expr.value, expr.low, expr.high];
    case "in":
      return [expr.value, ...valuesOfTests(expr.tests)];
    case "instance of":
    case "typed":
      return [expr.value];
    case "if":
      return [...expr.cases.flatMap(({ condition, then }) => [condition, then]), expr.otherwise];
    case "for":
    case "some":
    case "every":
      return [...expr.iterators.flatMap(({ domain, to }) => present(domain, to)), expr.body];
    case "path":
      return [expr.base];
    case "filter":
      return [expr.base, expr.condition];
    case "builtin call":
      return expr.args;
    case "call":
      return [expr.callee, ...expr.args];
    case "function":
      return [expr.body];
    case "table":
      return [
        ...expr.inputs.flatMap(({ value, formulas }) => [value, ...[...formulas.values()].flatMap(valuesOfTests)]),
        ...expr.outputs.flatMap(({ formulas, defaultValue }) => [...formulas.values(), ...present(defaultValue)]),
      ];
    case "agent":
      return [...expr.bindings.map(({ value }) => value), ...present(expr.validator, expr.fallback)];
    case "fault":
      return expr.parts;
  }
}

/** The expression and all its parts, outer before inner. */
export function allParts(root: Expr | undefined): Expr[] {
  const all = present(root);
  for (const expr of all) for (const part of partsOf(expr)) all.push(part);
  return all;
}

export function partsOfKind<Kind extends Expr["kind"]>(root: Expr | undefined, kind: Kind): ExprOf<Kind>[] {
  return allParts(root).filter((expr): expr is ExprOf<Kind> => expr.kind === kind);
}

/** Whether its value is the caller's whole object of inputs. */
export const isWholeInput = ({ kind, unit, name }: GraphNode): boolean =>
  kind === "input" && unit.dialect.wholeInput === name;

export const isNull = (expr: Expr): boolean => expr.kind === "literal" && expr.value === null;

/** The other side of `= null` or `!= null`. */
export function testedForNullBy(expr: Expr): Expr | undefined {
  if (expr.kind !== "comparison" || (expr.operator !== "=" && expr.operator !== "!=")) return undefined;
  return isNull(expr.right) ? expr.left : isNull(expr.left) ? expr.right : undefined;
}
