// How a model uses the values that it is given. For an input with no type, this is all that is known of it.
import { properties } from "../feel/values/properties.ts";
import { Range } from "../feel/values/range.ts";
import type { FeelType } from "../feel/values/type.ts";
import { ANY_KIND, kindBit, kindBits, TEMPORAL_KINDS, type Value } from "../feel/values/value.ts";
import { bottomUp, isGiven } from "./graph.ts";
import { inferredType, soleKind } from "./infer.ts";
import {
  type AgentExpr,
  type Expr,
  type ExprOf,
  type GraphNode,
  type InputColumn,
  type Local,
  partsOf,
  type Table,
  testedForNullBy,
  type UnaryTests,
} from "./tree.ts";

/** What the uses of an input, or of a part of one, say of it. */
export class Usage {
  /** The kinds of value that its uses call for. */
  kinds = 0;
  /** The texts that it is compared with. */
  readonly texts = new Set<string>();
  /** The types with allowed values that it is checked against. */
  readonly allowed = new Set<FeelType>();
  isWhole = false;
  /** For text that the model converts, as by `date()`: some that it can read. */
  example: string | undefined;
  isTestedForNull = false;
  /** Whether an expression reads it, and not only a type names it. */
  isRead = false;
  /** Whether a use needs a date, a time or a duration, and does not make one from text as a column of that type does. */
  needsTemporal = false;
  /** The names and paths that read it, each with the decision that runs it. */
  readonly reads: { logic: Expr; site: Expr }[] = [];
  readonly fields = new Map<string, Usage>();
  item: Usage | undefined;

  field(name: string): Usage {
    if (!this.fields.has(name)) this.fields.set(name, new Usage());
    return this.fields.get(name)!;
  }

  /** Whether every decision that reads it lets it be absent. */
  get mayBeAbsent(): boolean {
    return this.reads.length > 0 && this.reads.every(({ logic, site }) => isTestedForNull(logic, site));
  }

  /** As `kinds`, where reading a field calls for a context, unless it is a date's `year` or goes through a list. */
  get likelyKinds(): number {
    const { kinds, fields } = this;
    const isProperty = (name: string): boolean => (kinds & TEMPORAL_KINDS) !== 0 && properties.has(name);
    return kinds & kindBits.list || [...fields.keys()].every(isProperty) ? kinds : kindBits.context;
  }
}

/** What is given from outside: an input or a decision, a function's parameter, or an agent's answer. */
export type Source = GraphNode | Local | AgentExpr;

/** Where a value may come from unchanged. */
interface Flow {
  usages: readonly Usage[];
  entries?: ReadonlyMap<string, Flow>;
  /** For a sum or a product: its operands. */
  operands?: readonly Flow[];
  closure?: { expr: ExprOf<"function">; locals: Locals };
}

type Locals = Map<Local, Flow>;

const COMPUTED: Flow = { usages: [] };
/** Functions that call others twice over would otherwise be followed without bound. */
const MAX_FOLLOWED_CALLS = 3000;
const MAX_TYPE_DEPTH = 3;
const examples = new Map([
  ["date", "2026-01-15"],
  ["time", "12:00:00"],
  ["date and time", "2026-01-15T12:00:00"],
  ["duration", "P1D"],
  ["number", "1"],
]);

const kindOf = (expr: Expr): number => soleKind(inferredType(expr));
const either = (flows: readonly Flow[]): Flow =>
  flows.length === 1 ? flows[0] : { usages: [...new Set(flows.flatMap(({ usages }) => usages))] };

function expect({ usages, operands }: Flow, kinds: number): void {
  if (kinds === ANY_KIND) return;
  for (const usage of usages) {
    usage.kinds |= kinds & ~kindBits.null;
    usage.needsTemporal ||= (kinds & TEMPORAL_KINDS) !== 0 && !(kinds & kindBits.string);
  }
  // A sum that is a number is made of numbers.
  const parts = new Set(kinds === kindBits.number ? operands : []);
  for (const part of parts) {
    for (const usage of part.usages) usage.kinds ||= kinds;
    for (const each of part.operands ?? []) parts.add(each);
  }
}

function expectType(flow: Flow, type: FeelType, depth = 0): void {
  expect(flow, type.kinds);
  for (const usage of flow.usages) {
    if (type.constraints.length > 0) usage.allowed.add(type);
    usage.isWhole ||= type.isWhole === true;
  }
  if (depth === MAX_TYPE_DEPTH || (flow.usages.length === 0 && !flow.entries)) return;
  for (const field of type.fields ?? []) expectType(fieldOf(flow, field.name), field.type, depth + 1);
}

function compareWith(flow: Flow, value: Value): void {
  const point = value instanceof Range ? value.bound : value;
  expect(flow, kindBit(point));
  for (const usage of flow.usages) {
    if (typeof value === "string") usage.texts.add(value);
    usage.isTestedForNull ||= point === null;
  }
}

const fieldOf = ({ usages, entries }: Flow, name: string): Flow =>
  entries?.get(name) ?? { usages: usages.map((usage) => usage.field(name)) };

function itemOf(list: Flow): Flow {
  expect(list, kindBits.list);
  for (const usage of list.usages) usage.item ??= new Usage();
  return { usages: list.usages.map(({ item }) => item!) };
}

/** What the other operand's kind suggests. Two untyped values that are added or subtracted may be of several kinds. */
function operandKind(operator: string, other: number): number {
  if (other & TEMPORAL_KINDS) return 0;
  if (other === kindBits.string && operator === "+") return other;
  return other === 0 && "+-".includes(operator) ? 0 : kindBits.number;
}

/** Follows values through names, contexts and calls, from where they are given to where they are used. */
class UsageWalk {
  readonly sources = new Map<Source, Usage>();
  /** For each name and path that was met, what it may stand for. */
  readonly sites = new Map<Expr, Set<Usage>>();
  private readonly decisions = new Map<GraphNode, Flow>();
  private readonly active = new Set<Expr>();
  private readonly defined = new Set<Expr>();
  private followedCalls = 0;
  /** The logic of the decision that is being visited. */
  private running: Expr | undefined;

  /** A decision that is not visited first counts as given. */
  visit(node: GraphNode): void {
    this.running = node.kind === "decision" ? node.logic : undefined;
    if (!isGiven(node)) this.decisions.set(node, this.walk(node.logic!, new Map()));
  }

  private source(source: Source): Flow {
    if (!this.sources.has(source)) this.sources.set(source, new Usage());
    return { usages: [this.sources.get(source)!] };
  }

  private node(node: GraphNode): Flow {
    if (node.logic?.kind === "function" && !this.decisions.has(node))
      return { usages: [], closure: { expr: node.logic, locals: new Map() } };
    return (node.kind === "service" ? COMPUTED : this.decisions.get(node)) ?? this.source(node);
  }

  walk(expr: Expr, locals: Locals): Flow {
    const flow = this.flowOf(expr, locals);
    for (const usage of flow.usages) usage.isRead = true;
    if (this.running && (expr.kind === "path" || (expr.kind === "node" && isGiven(expr.node))))
      for (const usage of flow.usages) usage.reads.push({ logic: this.running, site: expr });
    if (expr.kind === "node" || expr.kind === "path")
      this.sites.set(expr, new Set([...(this.sites.get(expr) ?? []), ...flow.usages]));
    return flow;
  }

  private flowOf(expr: Expr, locals: Locals): Flow {
    const of = (part: Expr): Flow => this.walk(part, locals);
    // A computed value gets a usage of its own, so that what is said of it under one name holds for each use of the name.
    const declare = (local: Local, flow: Flow): unknown =>
      locals.set(local, flow.usages.length > 0 ? flow : { ...flow, usages: [new Usage()] });
    switch (expr.kind) {
      case "local":
        return locals.get(expr.local) ?? COMPUTED;
      case "node":
        return this.node(expr.node);
      case "given":
        return expr.otherwise.kind === "item field" ? of(expr.otherwise) : this.node(expr.node);
      case "item field":
        return expr.otherwise ? of(expr.otherwise) : fieldOf(locals.get(expr.items[0]) ?? COMPUTED, expr.name);
      case "path":
        return fieldOf(of(expr.base), expr.name);
      case "record":
        return { usages: [], entries: new Map(expr.keys.map((key, at) => [key, of(expr.items[at])])) };
      case "context":
        for (const entry of expr.entries) declare(entry, of(entry.value));
        return expr.result
          ? of(expr.result)
          : { usages: [], entries: new Map(expr.entries.map((entry) => [entry.name, locals.get(entry)!])) };
      case "negation":
        return { usages: [], operands: [of(expr.operand)] };
      case "arithmetic": {
        const operands = [of(expr.left), of(expr.right)];
        expect(operands[0], operandKind(expr.operator, kindOf(expr.right)));
        expect(operands[1], operandKind(expr.operator, kindOf(expr.left)));
        return { usages: [], operands: "+-".includes(expr.operator) ? operands : undefined };
      }
      case "comparison": {
        const [left, right] = [of(expr.left), of(expr.right)];
        const isOrder = expr.operator !== "=" && expr.operator !== "!=";
        this.compare(left, expr.right, isOrder);
        this.compare(right, expr.left, isOrder);
        // A test of `a.b.c` for null allows `b` to be absent too.
        for (
          let holder = testedForNullBy(expr);
          holder?.kind === "path" && holder.base.kind === "path";
          holder = holder.base
        )
          compareWith(of(holder.base), null);
        return COMPUTED;
      }
      case "between": {
        const value = of(expr.value);
        for (const end of [expr.low, expr.high]) {
          expect(of(end), kindOf(expr.value));
          this.compare(value, end, true);
        }
        return COMPUTED;
      }
      case "in":
        this.tests(of(expr.value), expr.tests, locals, kindOf(expr.value));
        return COMPUTED;
      case "and":
      case "or":
        for (const operand of expr.operands) expect(of(operand), kindBits.boolean);
        return COMPUTED;
      case "if":
        for (const { condition } of expr.cases) expect(of(condition), kindBits.boolean);
        return either([...expr.cases.map(({ then }) => then), expr.otherwise].map(of));
      case "for":
      case "some":
      case "every":
        for (const { local, domain, to } of expr.iterators) {
          if (to) for (const end of [domain, to]) expect(of(end), kindOf(domain) || kindOf(to));
          declare(local, to ? COMPUTED : itemOf(of(domain)));
        }
        expect(of(expr.body), expr.kind === "for" ? 0 : kindBits.boolean);
        return COMPUTED;
      case "filter": {
        const list = of(expr.base);
        declare(expr.item, itemOf(list));
        of(expr.condition);
        return expr.isPredicate ? list : kindOf(expr.condition) === kindBits.number ? locals.get(expr.item)! : COMPUTED;
      }
      case "builtin call":
        this.builtinCall(expr, expr.args.map(of));
        return COMPUTED;
      case "call":
        return this.call(of(expr.callee), expr.args.map(of), expr.names);
      case "function": {
        const flow = { usages: [], closure: { expr, locals } };
        if (expr.self) locals.set(expr.self, flow);
        if (!this.defined.has(expr)) {
          this.defined.add(expr);
          this.call(
            flow,
            expr.parameters.map((parameter) => this.source(parameter)),
            undefined,
            false,
          );
        }
        return flow;
      }
      case "typed": {
        const flow = of(expr.value);
        expectType(flow, expr.check.type);
        return flow;
      }
      case "table":
        return this.table(expr, locals);
      case "agent": {
        const answer = this.source(expr);
        for (const { value } of expr.bindings) of(value);
        if (expr.validator) this.call(of(expr.validator), [answer], undefined);
        return expr.fallback ? either([answer, of(expr.fallback)]) : answer;
      }
      default:
        for (const part of partsOf(expr)) of(part);
        return COMPUTED;
    }
  }

  private compare(flow: Flow, other: Expr, isOrder: boolean): void {
    if (other.kind === "literal" && !isOrder) compareWith(flow, other.value);
    else expect(flow, kindOf(other));
  }

  /** `kind` is that of the tested value, where it is known. */
  private tests(flow: Flow, { subject, tests }: UnaryTests, locals: Locals, kind: number): void {
    if (subject) locals.set(subject, flow);
    for (const { value, isCondition } of tests) {
      const isOrder =
        value.kind === "range" || (value.kind === "bound" && value.operator !== "=" && value.operator !== "!=");
      const operands = isOrder || value.kind === "bound" || value.kind === "list" ? partsOf(value) : [value];
      for (const operand of operands) {
        const other = this.walk(operand, locals);
        if (isOrder) expect(other, kind);
        if (!isCondition && kindOf(operand) < kindBits.list) this.compare(flow, operand, isOrder);
      }
    }
  }

  private builtinCall({ signatures, args }: ExprOf<"builtin call">, flows: readonly Flow[]): void {
    const [{ name, spread, expects, testsForNull }] = signatures;
    const stated = expects?.(
      args.map((arg) => ({ kind: kindOf(arg), value: arg.kind === "literal" ? arg.value : undefined })),
    );
    for (const [position, flow] of flows.entries()) {
      const kinds = signatures.reduce((all, { parameters }) => all | (parameters[position]?.type.kinds ?? 0), 0);
      // `date(x)` takes a date too, but an input that needs it is text.
      const isText = kinds & kindBits.string && kinds & TEMPORAL_KINDS && kinds !== ANY_KIND;
      if (stated) expect(flow, stated[position] ?? 0);
      else if (flows.length === 1 || !spread) expect(flow, isText ? kindBits.string : kinds);
    }
    if (testsForNull) compareWith(flows[0], null);
    if (flows.length === 1) for (const usage of flows[0].usages) usage.example ??= examples.get(name);
  }

  private call({ closure }: Flow, args: readonly Flow[], names: readonly string[] | undefined, isCounted = true): Flow {
    if (!closure || this.active.has(closure.expr) || (isCounted && this.followedCalls++ > MAX_FOLLOWED_CALLS))
      return COMPUTED;
    const { expr, locals } = closure;
    for (const [position, parameter] of expr.parameters.entries()) {
      const given = args[names ? names.indexOf(parameter.name) : position] ?? COMPUTED;
      const flow = given.usages.length > 0 ? given : { ...given, usages: [new Usage()] };
      expectType(flow, parameter.type);
      locals.set(parameter, flow);
    }
    this.active.add(expr);
    const result = this.walk(expr.body, locals);
    this.active.delete(expr);
    return result;
  }

  private table({ inputs, outputs, hitPolicy }: Table, locals: Locals): Flow {
    for (const column of inputs) this.column(column, locals);
    const flows = outputs.map(({ formulas, defaultValue }) =>
      either(
        [...formulas.values(), ...(defaultValue ? [defaultValue] : [])].map((formula) => this.walk(formula, locals)),
      ),
    );
    if (hitPolicy === "COLLECT" || hitPolicy.endsWith("ORDER")) return COMPUTED;
    return outputs.length === 1
      ? flows[0]
      : { usages: [], entries: new Map(outputs.map(({ name }, at) => [name, flows[at]])) };
  }

  private column({ value, check, cells, formulas }: InputColumn, locals: Locals): void {
    const flow = this.walk(value, locals);
    const { type, conversion } = check;
    const readsText = conversion ? conversion.plain !== ANY_KIND : type.kinds !== ANY_KIND;
    const served = readsText ? flow.usages.filter(({ needsTemporal }) => !needsTemporal) : [];
    if (flow.usages.length > 0 || flow.operands)
      for (const { tests } of cells) for (const test of tests) compareWith(flow, test);
    for (const tests of formulas.values()) this.tests(flow, tests, locals, kindOf(value));
    // Where a dialect converts a column's value or ignores its type, the cells say more than the type does.
    const isOverruled = conversion && flow.usages.some(({ kinds }) => kinds !== 0 && !(kinds & type.kinds));
    if (!isOverruled) expectType(flow, type);
    for (const usage of served) usage.needsTemporal = false;
  }
}

/** The usage of each source that the nodes read. */
export function usageOf(nodes: Iterable<GraphNode>): ReadonlyMap<Source, Usage> {
  const walk = new UsageWalk();
  for (const node of bottomUp(nodes)) walk.visit(node);
  return walk.sources;
}

const sitesByLogic = new WeakMap<Expr, UsageWalk["sites"]>();

/** Whether a decision's logic, with the functions that it calls, tests for null whatever a name or a path in it reads. */
export function isTestedForNull(logic: Expr, site: Expr): boolean {
  if (!sitesByLogic.has(logic)) {
    const walk = new UsageWalk();
    walk.walk(logic, new Map());
    sitesByLogic.set(logic, walk.sites);
  }
  const usages = [...(sitesByLogic.get(logic)!.get(site) ?? [])];
  return usages.length > 0 && usages.every((usage) => usage.isTestedForNull);
}
