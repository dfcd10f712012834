// A whole model as terms: one for each input, decision, knowledge model and decision service.

import { type Diagnostic, type DiagnosticCode, diagnostic, type Location } from "../../diagnostics/index.ts";
import type { CompiledModel } from "../../engine/index.ts";
import { Range } from "../../feel/values/range.ts";
import { anyType, type FeelType } from "../../feel/values/type.ts";
import { ANY_KIND } from "../../feel/values/value.ts";
import type { DecisionTable } from "../../model/index.ts";
import {
  allParts,
  bottomUp,
  closureOf,
  type Expr,
  enforcedType,
  type GraphNode,
  isGiven,
  readsOf,
  type Source,
  type Usage,
  usageOf,
} from "../../resolve/index.ts";
import { unmetered } from "../budget.ts";
import { groupBy } from "../groups.ts";
import type { AgentUse } from "./agents.ts";
import { Assumptions } from "./assumptions.ts";
import { Conversions } from "./conversions.ts";
import { termOfExpr } from "./expressions.ts";
import type { Callable } from "./functions.ts";
import { addFields } from "./inputs.ts";
import { Names } from "./names.ts";
import { applying } from "./operators.ts";
import { effectOf, Scope } from "./scope.ts";
import { logicKey, signatureOf } from "./signatures.ts";
import type { TableUse } from "./table-logic.ts";
import { type Condition, type Moment, nameTerm, type Operator, type Term, type Variable, variablesIn } from "./term.ts";
import { Terms } from "./terms.ts";

/** The terms of the nodes in one run of the graph: the model's own, or that within a call of a decision service. */
interface Frame {
  terms: Map<GraphNode, Term>;
  active: Set<GraphNode>;
  caller?: Scope;
}

/** A value that is checked against a type, as it is met: on its own, or in one call of the function that holds it. */
export interface CheckedValue extends Pick<TableUse, "guards" | "owner" | "entry"> {
  expr: Expr;
  term: Term;
  /** What must hold beside the type, as that a column's cells can be compared with it. */
  more: readonly Condition[];
  /** Set where it is met only as a caller of these services gives their input decisions. */
  services?: readonly GraphNode[];
}

export interface TranslationOptions extends Partial<Moment> {
  /** By name, a type that holds the values of an input in both models of a comparison. */
  sharedTypes?: ReadonlyMap<string, FeelType>;
  /** Inputs that are taken to be the input of another name: by each one's own name, that other one. */
  aliases?: ReadonlyMap<string, string>;
  /** Whether the caller may give a variable under a name that a dialect binds to a decision. By default, only a declared one. */
  isGiven?(name: string): boolean;
}

function keyOfNode({ name, type, logic, unit, parameters }: GraphNode): string {
  const key =
    logic &&
    logicKey(logic, unit, (outer) =>
      "kind" in outer ? (outer.kind === "binding" ? outer.input : outer.node).name : undefined,
    );
  return JSON.stringify([name, signatureOf(type), parameters.map((each) => each.name), key]);
}

export class Translation {
  readonly model: CompiledModel;
  readonly terms: Terms;
  readonly assumptions: Assumptions;
  /** The conversions of inputs and arguments, which no dialect relaxes. */
  readonly strictly: Conversions;
  readonly tables: TableUse[] = [];
  readonly agents: AgentUse[] = [];
  readonly checked: CheckedValue[] = [];
  /** For the term of each input, its variable. */
  readonly inputs = new Map<Term, Variable>();
  /** Faults that the engine would only find by running. */
  readonly problems: Diagnostic[] = [];
  /** The nodes whose errors make them null. */
  readonly broken = new Map<GraphNode, Term>();
  /** For each node with logic, the nodes that it reads. */
  readonly reads = new Map<GraphNode, Set<GraphNode>>();
  readonly operators = new Map<string, Operator>();
  readonly callables = new Map<Term, Callable>();
  readonly inlining = new Set<Term>();
  inlined = 0;
  /** Whether the model names a function that may give another value each time. Any call may then lead to it. */
  readonly isImpure: boolean;
  impureCalls = 0;
  /** The node whose logic, or whose call of a function, is being read. */
  translating: GraphNode | undefined;
  private readonly frame: Frame = { terms: new Map(), active: new Set() };
  private readonly options: TranslationOptions;
  private readonly turns = new Map<string, number>();
  private readonly numbers = new Map<object, number>();
  private readonly reported = new Set<string>();
  private runs: Map<DecisionTable, TableUse[]> | undefined;
  private readonly variables = new Map<GraphNode, Variable[]>();
  private readonly usages: ReadonlyMap<Source, Usage>;

  constructor(model: CompiledModel, terms: Terms, options: TranslationOptions, refuted: ReadonlySet<string>) {
    this.model = model;
    this.terms = terms;
    this.options = options;
    this.assumptions = new Assumptions(refuted);
    this.strictly = new Conversions(terms, this.assumptions, terms.failed);
    const nodes = bottomUp(model.resolved.nodes.filter(({ isDeclared }) => isDeclared));
    this.isImpure = nodes.some(({ logic }) => allParts(logic).some((part) => effectOf(part) === "impure"));
    this.usages = unmetered(() => usageOf(nodes));
    unmetered(() => {
      for (const node of nodes) this.termOf(node);
    });
  }

  /** The runs of a table that the evaluation of a decision leads to, outside loops. */
  runsOf({ table }: TableUse): TableUse[] {
    this.runs ??= groupBy(
      this.tables.filter(({ owner, entry }) => !owner && entry.kind === "decision"),
      (use) => use.table.source,
    );
    return this.runs.get(table.source) ?? [];
  }

  /** Names an impure call by its element and its turn there, so that it stands for the same call in another model. */
  nextImpureCall({ name }: GraphNode): string {
    this.impureCalls++;
    this.turns.set(name, (this.turns.get(name) ?? 0) + 1);
    return `${name} ${this.turns.get(name)}`;
  }

  readsBeneathBinding(input: GraphNode): boolean {
    return this.options.isGiven?.(input.name) ?? false;
  }

  /** Whether a node rests on logic that fails closed and on logic that goes on, whose meeting the terms do not follow. */
  mixesDialects(node: GraphNode): boolean {
    const logic = [...this.readBy(node)].filter((each) => each.logic);
    return new Set(logic.map(({ unit }) => unit.dialect.onError)).size > 1;
  }

  /** What a caller gets who asks for a decision, or for a service with its input decisions among the inputs. */
  resultOf(node: GraphNode): Term {
    if (node.kind !== "service" || node.errors.length > 0) return this.termOf(node);
    const { terms } = this;
    const given = new Map(node.parameters.map((each) => [each, this.input(each)]));
    const frame = { terms: given, active: new Set([node]), caller: this.scopeOf(node, this.frame) };
    const logic = node.logic!;
    if (logic.kind !== "record") return termOfExpr(logic, this.scopeOf(node, frame));
    // Each output fails on its own, so a failed one stands in the context as a value that no other can be.
    const marker = terms.constant(Range.of("=", "failed output"));
    return terms.record(
      logic.keys,
      node.outputs.map((output) => terms.recovered(this.termOf(output, frame), marker)),
    );
  }

  /** The variables that an example for a node must give. Its logic may read an input that cannot change its result. */
  variablesOf(node: GraphNode): Variable[] {
    if (!this.variables.has(node)) {
      const inputs = [...this.readBy(node)].flatMap((each) =>
        each.kind !== "input" && !node.parameters.includes(each)
          ? []
          : each.kind !== "input"
            ? this.input(each)
            : each.isDeclared
              ? this.termOf(each)
              : this.undeclared(each, true),
      );
      this.variables.set(node, variablesIn([this.resultOf(node), ...inputs]));
    }
    return this.variables.get(node)!;
  }

  /** The node, and all that it reads by way of others. */
  private readBy(node: GraphNode): Set<GraphNode> {
    const nodes = new Set([node]);
    for (const each of nodes)
      for (const read of this.reads.get(each) ?? (each.kind === "service" ? each.requires : [])) nodes.add(read);
    return nodes;
  }

  /** The decisions' tables as they run where callers give the input decisions of services, which may then be anything. */
  tablesInServices(): TableUse[] {
    const given = this.model.resolved.nodes.filter(({ kind, isServiceInput }) => kind === "decision" && isServiceInput);
    if (given.length === 0) return [];
    // Where a dialect keeps a mistyped result, the decision itself may give what no caller could.
    const anyValueOf = (node: GraphNode): Term =>
      node.unit.dialect.keepsMistyped ? this.terms.variable("parameter", node.name, anyType) : this.input(node);
    const terms = new Map(given.map((node) => [node, anyValueOf(node)]));
    const frame = { terms, active: new Set<GraphNode>(), caller: this.scopeOf(given[0], this.frame) };
    const known = this.tables.length;
    const all = this.model.resolved.nodes.filter(({ parameters }) => parameters.some((each) => given.includes(each)));
    for (const node of this.reads.keys()) {
      if (node.kind !== "decision") continue;
      const before = this.checked.length;
      if (given.includes(node)) this.translate(node, frame);
      else this.termOf(node, frame);
      const services = all.filter((service) => !service.parameters.includes(node) && this.readBy(service).has(node));
      const values = this.checked.splice(before);
      if (services.length > 0) for (const value of values) this.checked.push({ ...value, services });
    }
    return this.tables.splice(known).filter(({ owner }) => !owner);
  }

  termOf(node: GraphNode, frame = this.frame): Term {
    let term = frame.terms.get(node);
    if (term) return term;
    if (frame.active.has(node)) return this.recursive(node);
    const outer = this.translating;
    if (!frame.caller) this.translating = node;
    frame.active.add(node);
    term = this.translate(node, frame);
    this.translating = outer;
    frame.active.delete(node);
    nameTerm(term, node.name);
    frame.terms.set(node, term);
    return term;
  }

  private scopeOf(node: GraphNode, frame: Frame): Scope {
    const names = new Names(this, node, (required) => this.termOf(required, frame));
    const scope = new Scope(names);
    const { caller } = frame;
    return caller ? scope.with({ guards: caller.guards, owner: caller.owner, isCall: true }) : scope;
  }

  private translate(node: GraphNode, frame: Frame): Term {
    if (isGiven(node)) return this.input(node);
    const scope = this.scopeOf(node, frame);
    const reads = new Set(readsOf(node.logic).map((read) => read.node));
    if (node.errors.length > 0 && node.kind !== "service") {
      // Logic that cannot run fails, but nothing is proved from that: it is not what its authors mean.
      const operator = {
        key: keyOfNode(node),
        pure: false,
        isLazy: true,
        apply: () => scope.fault(node.errors[0].code).value,
      };
      const term = this.terms.operation(
        operator,
        [...reads].map((each) => scope.read({ kind: "node", node: each, location: node.location })),
      );
      this.broken.set(node, term);
      return term;
    }
    if (node.kind === "service") return this.service(node);
    if (!frame.caller) this.reads.set(node, reads);
    return termOfExpr(node.logic!, scope);
  }

  /** A variable, with what the model's use of it says. */
  variable(role: Variable["role"], source: Source, name: string, type: FeelType, key?: string): Variable {
    const alias = role === "input" ? this.options.aliases?.get(name) : undefined;
    const variable = this.terms.variable(role, alias ?? name, type, key);
    this.terms.noteUsage(variable, this.usages.get(source));
    return variable;
  }

  private input(node: GraphNode): Term {
    const type = enforcedType(node);
    const variable = this.variable("input", node, node.name, this.options.sharedTypes?.get(node.name) ?? type);
    if (node.type.kinds !== ANY_KIND) variable.likely |= node.type.kinds;
    if (node.type.isWhole && !this.terms.comparing) variable.whole = true;
    addFields(this, variable, type);
    this.strictly.noteUnwrapping(variable, type);
    const term = this.terms.guarded(this.strictly.conditions(variable, type), variable, this.terms.failed);
    this.inputs.set(term, variable);
    return term;
  }

  /** `isUnlikely` says that the name more likely means a built-in, or a field of the items in a filter. */
  undeclared(node: GraphNode, isUnlikely: boolean): Term {
    const variable = this.variable("input", node, node.name, this.options.sharedTypes?.get(node.name) ?? anyType);
    variable.unlikely = isUnlikely && variable.unlikely !== false;
    this.inputs.set(variable, variable);
    return variable;
  }

  /** A function that is met within itself, or a service. It is known by all the logic that it can reach. */
  private recursive(node: GraphNode): Term {
    const key = [...closureOf([node])].map(keyOfNode).join();
    const apply = applying(() => this.model.program.valueOf(node), this.terms);
    return this.terms.operation({ key, pure: false, isTotal: () => true, apply }, []);
  }

  private service(node: GraphNode): Term {
    if (node.errors.length > 0) return this.scopeOf(node, this.frame).fault(node.errors[0].code);
    const whole = this.recursive(node);
    const parameters = node.parameters.map(({ element, type }) => ({ name: element.name, type }));
    const inline = (args: readonly Term[], caller: Scope): Term => {
      const terms = new Map(node.parameters.map((each, at) => [each, args[at]]));
      return termOfExpr(node.logic!, this.scopeOf(node, { terms, active: new Set([node]), caller }));
    };
    this.callables.set(whole, { parameters, inline });
    return whole;
  }

  report(code: DiagnosticCode, message: string, location: Location, hint?: string): void {
    const key = JSON.stringify([message, location]);
    if (!this.reported.has(key)) this.problems.push(diagnostic("warning", code, message, location, hint));
    this.reported.add(key);
  }

  /** A number for each distinct object. */
  numberOf(object: object): number {
    if (!this.numbers.has(object)) this.numbers.set(object, this.numbers.size);
    return this.numbers.get(object)!;
  }
}

/** The models over one set of terms. Where a reading refutes what it assumed of an input, they are read again. */
export function translateAll(models: readonly CompiledModel[], options: TranslationOptions): Translation[] {
  const comparing = models.length > 1;
  const failsClosed = models.some(({ resolved }) => resolved.units.some(({ dialect }) => dialect.onError === "fail"));
  for (const refuted = new Set<string>(); ; ) {
    const [terms, before] = [new Terms(comparing, comparing && failsClosed, options), refuted.size];
    const sides = models.map((model) => new Translation(model, terms, options, refuted));
    for (const variable of terms.variables.values())
      if (sides.some(({ assumptions }) => assumptions.isContested(variable))) refuted.add(variable.label!);
    if (refuted.size === before) return sides;
  }
}

export function translate(model: CompiledModel, options: TranslationOptions = {}): Translation {
  const [translation] = translateAll([model], options);
  translation.assumptions.apply();
  return translation;
}
