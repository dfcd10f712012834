// A resolved model compiled to closures. Each input and decision is computed when it is first needed, and once.
import type { Diagnostic } from "../diagnostics/index.ts";
import { findByKeys } from "../feel/host/inputs.ts";
import type { Value } from "../feel/values/value.ts";
import {
  bottomUp,
  type GraphNode,
  isGiven,
  isTestedForNull,
  isWholeInput,
  type Reference,
  type ResolvedModel,
  spellingsOf,
} from "../resolve/index.ts";
import { compileBinding } from "./bindings.ts";
import { compileWhole } from "./expressions/compile.ts";
import { attempt, awaited, mayResume, started } from "./expressions/pending.ts";
import { type Code, goingOn, type Pending, type Run } from "./expressions/run.ts";
import type { Scope } from "./expressions/scope.ts";
import { Input } from "./inputs.ts";
import { serviceOf } from "./service.ts";
import { tracerOf } from "./trace/tracer.ts";

/** Below a decision with a longer chain of requirements than this, on-demand calls could outgrow the call stack. */
export const MAX_HEIGHT_ON_DEMAND = 200;

export class Plan {
  readonly model: ResolvedModel;
  private readonly tracing: boolean;
  /** By slot, what computes a node's value. */
  private readonly bodies: Code[] = [];
  private readonly readers: Code[] = [];
  private readonly results: Code[] = [];
  private readonly inputs: Input[] = [];
  private inputNames: Set<string> | undefined;

  /** `diagnostics` receives the limits that compiling meets. */
  constructor(model: ResolvedModel, tracing: boolean, diagnostics: Diagnostic[]) {
    this.model = model;
    this.tracing = tracing;
    for (const node of model.nodes) if (node.logic) this.bodies[node.slot] = this.compileNode(node, diagnostics);
  }

  private compileNode(node: GraphNode, diagnostics: Diagnostic[]): Code {
    const { model } = this;
    const { dialect } = node.unit;
    const tracing = this.tracing && node.kind !== "service";
    const read = (reference: Reference, scope: Scope): Code => this.read(reference, scope, tracing);
    const environment = { suspends: model.hasAgents, tracing, dialect, read, node };
    const logic = compileWhole(node.logic!, node.errors, environment, diagnostics);
    if (node.kind === "service") this.results[node.slot] = logic;
    if (node.errors.length === 0 && node.kind === "service") return serviceOf(node, logic, model.nodes.length);
    const own = node.errors.length === 0 && isGiven(node) ? this.input(node).code(logic) : logic;
    const code: Code = dialect.onError === "continue" ? goingOn(own) : (run) => run.guarded(node.slot, own);
    return tracing && node.kind === "decision" ? (run) => tracerOf(run).decision(node, code, run) : code;
  }

  private read(reference: Reference, scope: Scope, tracing: boolean): Code {
    const readerOf = (node: GraphNode): Code => {
      const code = node.kind === "input" ? this.fromCaller(node, reference) : this.reader(node);
      if (!tracing || node.kind === "knowledgeModel" || node.kind === "service") return code;
      return (run) => tracerOf(run).read(node, code(run));
    };
    if (reference.kind === "node") return readerOf(reference.node);
    if (reference.kind === "given") return this.input(reference.node).code(scope.compile(reference.otherwise).code);
    const given = this.input(reference.input).code(() => null);
    return compileBinding(reference, readerOf, given, scope.site(reference));
  }

  /** What a service returns, computed within the caller's own run. */
  resultOf(service: GraphNode): Code {
    return this.results[service.slot];
  }

  /** Gives a node's value, computing it if this evaluation has not yet. */
  reader(node: GraphNode): Code {
    this.readers[node.slot] ??= node.kind === "input" ? this.fromCaller(node) : this.onDemand(node);
    return this.readers[node.slot];
  }

  private input(node: GraphNode): Input {
    const whole = this.model.named.get(node.unit.dialect.wholeInput ?? "")?.find(isWholeInput);
    this.inputs[node.slot] ??= new Input(node, whole && whole !== node ? this.reader(whole) : undefined);
    return this.inputs[node.slot];
  }

  /** Reads a node's value from the caller: that of an input, or of a decision that a service is given. */
  fromCaller(node: GraphNode, site?: Reference): Code {
    const { model } = this;
    const input = this.input(node);
    const isKnown = (name: string): boolean => {
      this.inputNames ??= new Set(
        model.nodes.flatMap((each) => (each.kind === "input" ? spellingsOf(model, each).flat() : [])),
      );
      return this.inputNames.has(name);
    };
    let spellings: string[][] | undefined;
    return input.code((run) => {
      spellings ??= spellingsOf(model, node);
      const raw = findByKeys(run.inputs, spellings);
      if (raw !== undefined) return input.accept(run, raw);
      const logic = run.decision?.logic;
      const mayBeAbsent = node.element.variable?.optional || (site && logic && isTestedForNull(logic, site));
      if (mayBeAbsent && input.misspelling(run, isKnown) === undefined) return null;
      return input.missing(run, isKnown, model.root.dialect.readsUndeclared);
    });
  }

  private onDemand(node: GraphNode): Code {
    const { bodies } = this;
    const { slot } = node;
    const isDecision = node.kind === "decision";
    const isDeep = node.height > MAX_HEIGHT_ON_DEMAND && node.errors.length === 0;
    const { hasAgents } = this.model;
    const compute = (run: Run): Value | Pending => {
      if (run.failed !== undefined && run.hasFailed(slot)) return null;
      if (isDeep) this.computeBelow(node, run);
      const outer = run.decision;
      if (isDecision) run.decision = node;
      // The evaluation's own decisions are as few as the model has, but a loop may call a service without end.
      const value = hasAgents
        ? started(run, bodies[slot], { slot }, !run.isInner || mayResume(run))
        : bodies[slot](run);
      run.decision = outer;
      if (!run.failed?.has(slot)) run.globals[slot] = value;
      return value;
    };
    const read = (run: Run): Value | Pending => {
      const known = run.globals[slot];
      return known !== undefined ? known : compute(run);
    };
    return hasAgents ? (run) => awaited(run, read(run)) : (read as Code);
  }

  /** Computes the deep decisions below a node from the bottom up, whether or not they turn out to be needed. */
  private computeBelow(top: GraphNode, run: Run): void {
    const isOpen = ({ slot, height, errors }: GraphNode): boolean =>
      height > MAX_HEIGHT_ON_DEMAND && run.globals[slot] === undefined && !run.failed?.has(slot) && errors.length === 0;
    const open = new Set(top.requires.filter(isOpen));
    for (const node of open) for (const required of node.requires) if (isOpen(required)) open.add(required);
    const { failure } = run;
    for (const node of bottomUp(open)) if (node.height < top.height) attempt(this.reader(node), run);
    run.failure = failure;
  }
}
