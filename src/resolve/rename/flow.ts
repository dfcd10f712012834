// Follows contexts through a model, from where they are made to where a field of theirs is read.
import { quote } from "../../feel/values/print.ts";
import { kindBits } from "../../feel/values/value.ts";
import type { UnaryTests as WrittenTests } from "../../model/index.ts";
import { bottomUp, isGiven } from "../graph.ts";
import { inferredType } from "../infer.ts";
import { locationOf } from "../scope.ts";
import {
  type AgentExpr,
  type Expr,
  type ExprOf,
  type GraphNode,
  partsOf,
  partsOfKind,
  type Table,
  type UnaryTests,
} from "../tree.ts";
import type { Draft } from "./draft.ts";
import { followPrompt } from "./prompts.ts";
import { type Flow, NOTHING, Structures, union } from "./structures.ts";

const HOLDING_KINDS = kindBits.context | kindBits.list | kindBits.function;
/** Built-ins whose second argument is a key. JUEL's `a["b"]` is among them. */
const keyed = new Set(["get value", "context put", "put", "<[]>"]);
/** Built-ins that treat keys as data. */
const reflective = new Set(["get entries", "context", "<method>"]);
/** Built-ins that compare their arguments, or let the entries of one replace those of another. */
const comparing = new Set([
  ...["list contains", "index of", "distinct values", "duplicate values", "union", "is", "context merge", "put all"],
  ...["<==>", "<!=>", "<matches>"],
]);

export class FlowWalk extends Structures {
  /** The parts that read a local, an input or another element. A bare name that is an item's field is not among them. */
  readonly references = new Set<Expr>();
  /** For each call with named arguments: the holders of the parameters that the followed name picks. */
  readonly namedArguments = new Map<Expr, object[]>();
  private readonly draft: Draft;
  /** The inputs that are known to be some, and no fields of a filter's items. */
  private readonly variables: ReadonlySet<GraphNode>;

  constructor(draft: Draft, name: string, target: GraphNode | undefined) {
    super(name);
    this.draft = draft;
    const reads = draft.model.nodes.flatMap(({ logic }) => partsOfKind(logic, "node"));
    this.variables = new Set([...reads.map(({ node }) => node), ...(target ? [target] : [])]);
  }

  /** Walks the model until no flow grows. `also` runs after each walk, and its last result is given back. */
  settle<Result>(also: () => Result): Result {
    const nodes = bottomUp(this.draft.model.nodes);
    for (;;) {
      this.hasGrown = false;
      this.uses = [];
      this.references.clear();
      for (const [item, type] of this.draft.types)
        for (const tests of [item.allowedValues, item.typeConstraint]) this.allowed(this.ofType(type), tests);
      for (const node of nodes) this.hold(node, this.node(node));
      const result = also();
      if (!this.hasGrown) return result;
    }
  }

  private node(node: GraphNode): Flow {
    if (isGiven(node)) return this.checked(union([this.given(node, node.name), this.hold(node)]), node.type);
    const value = this.flowOf(node.logic!);
    if (node.kind !== "service")
      return node.isServiceInput ? this.checked(union([value, this.hold(node)]), node.type) : value;
    const parameters = node.parameters.map((holder) => ({ name: holder.element.name, holder }));
    this.madeBy(node).callable = { parameters, result: node.element };
    this.hold(node.element, value);
    return new Set([this.madeBy(node)]);
  }

  private flowOf(expr: Expr): Flow {
    const of = (part: Expr): Flow => this.flowOf(part);
    switch (expr.kind) {
      case "local":
        this.references.add(expr);
        return this.hold(expr.local);
      case "node":
      case "given":
        this.references.add(expr);
        return this.hold(expr.node);
      case "binding":
        return this.binding(expr);
      case "item field":
        return this.itemField(expr);
      case "path":
        return this.read(of(expr.base), expr.name, expr);
      case "record":
        return this.build(
          expr,
          expr.keys.map((key, at) => [key, of(expr.items[at])]),
        );
      case "context": {
        const entries = expr.entries.map((entry) => [entry.name, this.hold(entry, of(entry.value))] as const);
        return expr.result ? of(expr.result) : this.build(expr, entries);
      }
      case "comparison":
        this.match(of(expr.left), of(expr.right));
        return NOTHING;
      case "in":
        this.tests(of(expr.value), expr.tests);
        return NOTHING;
      case "instance of":
        this.checked(of(expr.value), expr.type);
        return NOTHING;
      case "typed":
        return this.checked(of(expr.value), expr.check.type);
      case "if":
        for (const { condition } of expr.cases) of(condition);
        return union([...expr.cases.map(({ then }) => then), expr.otherwise].map(of));
      case "for":
      case "some":
      case "every": {
        for (const { local, domain, to } of expr.iterators)
          this.hold(local, union((to ? [domain, to] : [domain]).map(of)));
        const body = of(expr.body);
        if (expr.kind !== "for") return NOTHING;
        return expr.partial ? this.hold(expr.partial, body) : body;
      }
      case "filter": {
        const items = this.hold(expr.item, of(expr.base));
        of(expr.condition);
        return items;
      }
      case "function": {
        const flow = new Set([this.madeBy(expr)]);
        const parameters = expr.parameters.map((holder) => ({ name: holder.name, holder }));
        this.madeBy(expr).callable = { parameters, result: expr };
        if (expr.self) this.hold(expr.self, flow);
        for (const parameter of expr.parameters)
          this.hold(parameter, this.checked(this.hold(parameter), parameter.type));
        this.hold(expr, of(expr.body));
        return flow;
      }
      case "call":
        return this.call(of(expr.callee), expr.args.map(of), expr);
      case "builtin call":
        return this.builtinCall(expr, expr.args.map(of));
      case "table":
        return this.table(expr);
      case "agent":
        return this.agent(expr);
      case "list":
      case "bound":
      case "builtin":
      case "fault":
        return union(partsOf(expr).map(of));
      default:
        for (const part of partsOf(expr)) of(part);
        return NOTHING;
    }
  }

  /** A binding that picks a part of a table's result is spelt by the table's output. */
  private binding(expr: ExprOf<"binding">): Flow {
    this.references.add(expr);
    const flows = expr.bound.map(({ node, binding }) =>
      binding.pick ? this.read(this.rowsOf(node), binding.name, expr) : this.hold(node),
    );
    return union(flows);
  }

  /** The rules' results of a decision that is a table. Here even a lone output is a field. */
  rowsOf({ element }: GraphNode): Flow {
    const table = "logic" in element && element.logic && this.draft.boxes.get(element.logic);
    return table && table.kind === "table" ? new Set([this.madeBy(table)]) : NOTHING;
  }

  /** Where nothing shows that an item has the field, the name is the variable that it means outside the filter. */
  private itemField(expr: ExprOf<"item field">): Flow {
    const { name, otherwise } = expr;
    const flows = expr.items.map((item) => this.hold(item));
    const holder = flows.find((flow) => [...flow].some(({ fields }) => fields.has(name)));
    const all = union(flows);
    for (const { asked } of all) asked.add(name);
    if (!holder && otherwise && (otherwise.kind !== "given" || this.variables.has(otherwise.node))) {
      this.holders.delete(expr);
      this.holders.set(otherwise, all);
      return this.flowOf(otherwise);
    }
    const flow = this.read(holder ?? flows[0], name, expr);
    this.holders.set(expr, all);
    return flow;
  }

  private allowed(flow: Flow, written: WrittenTests | undefined): void {
    const tests = written && this.draft.tests.get(written);
    if (tests) this.tests(flow, tests);
  }

  private tests(flow: Flow, { subject, tests }: UnaryTests): void {
    // All columns of a table share one subject, so it holds only the value that is being tested.
    if (subject) this.assign(subject, flow);
    for (const { value } of tests) this.match(flow, this.flowOf(value));
  }

  private call(callee: Flow, args: readonly Flow[], expr?: ExprOf<"call">): Flow {
    const callables = [...callee].flatMap(({ callable }) => callable ?? []);
    const names = expr?.names;
    const parameters = callables.flatMap((each) => each.parameters.map((parameter, at) => ({ ...parameter, at })));
    for (const { name, holder, at } of parameters) this.hold(holder, args[names ? names.indexOf(name) : at]);
    if (expr && names?.includes(this.name))
      this.namedArguments.set(
        expr,
        parameters.flatMap(({ name, holder }) => (name === this.name ? [holder] : [])),
      );
    // A built-in that is held as a value may give its arguments back.
    return union(callables.length > 0 ? callables.map(({ result }) => this.hold(result)) : args);
  }

  private builtinCall(expr: ExprOf<"builtin call">, args: readonly Flow[]): Flow {
    const { name } = expr.signatures[0];
    const all = union(args);
    if (comparing.has(name)) this.match(all, all);
    const key = keyed.has(name) ? expr.args[1] : undefined;
    const keys = key?.kind === "list" ? key.items : key ? [key] : [];
    if (reflective.has(name) || keys.some((each) => each.kind !== "literal")) {
      const cause = `this may reach the field ${quote(this.name)} by a key that is computed`;
      return this.readAll(all, { cause, location: locationOf(expr) });
    }
    if (key) return this.keyedCall(keys as ExprOf<"literal">[], args[0], args[2]);
    // A function among the arguments, as in `sort`, is called with items of the others.
    const items = new Set([...all].filter(({ callable }) => !callable));
    if (items.size < all.size) this.call(all, [items, items]);
    return inferredType(expr).kinds & HOLDING_KINDS ? items : NOTHING;
  }

  /** Reads the entry that the keys lead to or, given a `value`, puts it there. A number picks an item of a list. */
  private keyedCall([key, ...rest]: readonly ExprOf<"literal">[], context: Flow, value: Flow | undefined): Flow {
    if (!key || typeof key.value !== "string") return value ?? context;
    const entry = this.keyedCall(rest, this.read(context, key.value, key), value);
    return value ? union([context, this.build(key, [[key.value, entry]])]) : entry;
  }

  private table(table: Table): Flow {
    const { inputs, outputs, source } = table;
    for (const [column, { value, check, formulas }] of inputs.entries()) {
      const flow = this.checked(this.flowOf(value), check.type);
      this.allowed(flow, source.inputs[column].values);
      for (const tests of formulas.values()) this.tests(flow, tests);
    }
    const entries = outputs.map(({ name, formulas, defaultValue }, column) => {
      const flow = union(
        [...formulas.values(), ...(defaultValue ? [defaultValue] : [])].map((each) => this.flowOf(each)),
      );
      this.allowed(flow, source.outputs[column].values);
      return [name, flow] as const;
    });
    const row = this.build(table, entries);
    return outputs.length === 1 ? entries[0][1] : row;
  }

  private agent(agent: AgentExpr): Flow {
    const { bindings, types, validator, fallback, location } = agent;
    const data = Object.assign(this.madeBy(agent.template), {
      fields: new Map(bindings.map(({ name, value }) => [name, this.flowOf(value)])),
    });
    followPrompt(agent.template, data, this);
    const given = this.given(agent, location.decision ?? location.knowledgeModel!);
    const answer = types.reduce((flow, type) => this.checked(flow, type), given);
    if (validator) this.call(this.flowOf(validator), [answer]);
    return fallback ? union([answer, this.flowOf(fallback)]) : answer;
  }
}
