// A whole model as terms: one for each input, decision, knowledge model and decision service.
import { type Diagnostic, type DiagnosticCode, diagnostic, type Location } from "../../diagnostics/index.ts";
import { loadBox } from "../../engine/agents/box.ts";
import { resultType } from "../../engine/boxed.ts";
import { environmentOf } from "../../engine/environment.ts";
import { closureOf, type GraphNode, type NodeOf } from "../../engine/graph.ts";
import type { CompiledModel } from "../../engine/model.ts";
import { edgeOf } from "../../engine/service.ts";
import type { Unit } from "../../engine/units.ts";
import { Run } from "../../feel/compile/run.ts";
import { Scope } from "../../feel/compile/scope.ts";
import { quote } from "../../feel/values/print.ts";
import { anyType, type FeelType } from "../../feel/values/type.ts";
import { ANY_KIND } from "../../feel/values/value.ts";
import type { AgentDecision, ItemDefinition } from "../../model/index.ts";
import { unmetered } from "../budget.ts";
import { NULL } from "../sets/value-set.ts";
import { keyOfBox, termOfBox, termOfFunction, termOfText } from "./boxes.ts";
import { Conversions, TEMPORAL_KINDS } from "./conversions.ts";
import type { Callable } from "./functions.ts";
import { Names } from "./names.ts";
import { applying, orNull } from "./operators.ts";
import { Place } from "./place.ts";
import { asCondition, type TableUse } from "./table-logic.ts";
import { nameTerm, type Operator, type Term, type Variable } from "./term.ts";
import type { Terms } from "./terms.ts";

/** The terms of the nodes in one run of the graph: the model's own, or that within a call of a decision service. */
interface Frame {
  terms: Map<GraphNode, Term>;
  active: Set<GraphNode>;
  caller?: Place;
}

export interface AgentUse {
  node: GraphNode;
  agent: AgentDecision;
  location: Location;
  /** Null where it fails. */
  answer: Variable;
}

const WHOLE_TYPES = new Set(["integer", "int", "long"]);

export class Translation {
  readonly model: CompiledModel;
  readonly terms: Terms;
  readonly conversions: Conversions;
  readonly tables: TableUse[] = [];
  readonly agents: AgentUse[] = [];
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
  /** The node whose logic, or whose call of a function, is being read. */
  translating: GraphNode | undefined;
  private readonly frame: Frame = { terms: new Map(), active: new Set() };
  private readonly sharedTypes: ReadonlyMap<string, FeelType>;
  private readonly numbers = new Map<object, number>();
  private readonly reported = new Set<string>();
  private readonly suspects: Set<string | undefined>;

  /** `sharedTypes` gives, by name, a type that holds the values of an input in both models of a comparison. */
  constructor(model: CompiledModel, terms: Terms, sharedTypes: ReadonlyMap<string, FeelType> = new Map()) {
    this.model = model;
    this.terms = terms;
    this.sharedTypes = sharedTypes;
    this.conversions = new Conversions(terms);
    const errors = model.diagnostics.filter(({ severity }) => severity === "error");
    this.suspects = new Set(errors.flatMap(({ location }) => [location.decision, location.knowledgeModel]));
    const { graph, heights } = model.linked;
    // From the bottom up, since a graph may be deeper than the call stack.
    const nodes = graph.nodes.filter((node) => !node.undeclared).sort((a, b) => heights[a.slot] - heights[b.slot]);
    unmetered(() => {
      for (const node of nodes) this.termOf(node);
    });
  }

  /** Narrows the variables to what this model converts them to. A comparison does so only where both models agree. */
  assume(variables: Iterable<Variable> = this.conversions.assumptions.keys()): this {
    for (const variable of variables) {
      const { kinds, whole, narrows } = this.conversions.assumptions.get(variable)!;
      if (narrows) Object.assign(variable, { possible: orNull(kinds), whole: whole || variable.whole });
    }
    return this;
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

  private placeOf(node: GraphNode, frame: Frame): Place {
    const names = new Names(this, node, (required) => this.termOf(required, frame));
    const place = new Place(names, new Scope(environmentOf(node, this.model.plan, []), node.location));
    const { caller } = frame;
    return caller ? place.with({ guards: caller.guards, owner: caller.owner, isCall: true }) : place;
  }

  private translate(node: GraphNode, frame: Frame): Term {
    const { terms } = this;
    if (node.kind === "input" || (node.kind === "decision" && !node.element.logic)) return this.input(node);
    const place = this.placeOf(node, frame);
    const logic = node.kind === "service" ? undefined : node.element.logic;
    const hasErrors = (): boolean => place.capture("", (scope) => place.logic.compile(logic, scope)).errors.length > 0;
    if (node.faults.length > 0 || (logic && this.suspects.has(node.name) && hasErrors())) {
      // Logic that cannot run is null, but nothing is proved from that: it is not what its authors mean.
      const operator = { key: keyOfBox([node.name, logic, node.faults.length], place), pure: false, apply: () => null };
      const term = terms.operation(operator, node.faults.length > 0 ? [] : node.requires.map(place.names.termOf));
      this.broken.set(node, term);
      return term;
    }
    if (node.kind === "service") return this.service(node, place);
    if (!frame.caller) this.reads.set(node, place.names.read);
    const { typeRef } = node.element.variable ?? {};
    if (logic?.kind === "functionDefinition") return termOfFunction(logic, place, node.element.name, typeRef);
    const conversion = node.kind === "decision" ? node.unit.dialect.conversionOf?.(node.element) : undefined;
    return place.typed(termOfBox(logic, place), place.type(typeRef), `the decision ${quote(node.name)}`, conversion);
  }

  private input(node: GraphNode): Term {
    const { terms, conversions } = this;
    const { type } = this.model.linked.input(node);
    const variable = terms.variable("input", node.name, this.sharedTypes.get(node.name) ?? type);
    const declared = this.model.linked.typeOf(node).kinds;
    if (declared !== ANY_KIND) variable.likely |= declared;
    const item = this.itemOf(node.unit, node.element.variable?.typeRef);
    this.addFields(variable, type, node.unit, item ?? { name: "", typeRef: node.element.variable?.typeRef }, []);
    return terms.guarded(conversions.conditions(variable, type), variable);
  }

  /** Gives a variable all of its declared fields, and notes which are whole numbers, or read from text. */
  private addFields(
    variable: Variable,
    type: FeelType,
    unit: Unit,
    item: ItemDefinition | undefined,
    outer: unknown[],
  ): void {
    if (type.kinds !== ANY_KIND && type.kinds & TEMPORAL_KINDS)
      this.conversions.assumptions.set(variable, { kinds: type.kinds, whole: false, narrows: false });
    if (!this.terms.comparing && this.isWhole(unit, item?.typeRef)) variable.whole = true;
    if (!type.fields || outer.includes(type.fields) || outer.length > 3) return;
    const components = item?.components ?? this.itemOf(unit, item?.typeRef)?.components;
    for (const field of type.fields) {
      const component = components?.find(({ name }) => name === field.name);
      this.addFields(this.terms.fieldOf(variable, field.name), field.type, unit, component, [...outer, type.fields]);
    }
  }

  private itemOf(unit: Unit, typeRef: string | undefined): ItemDefinition | undefined {
    return typeRef === undefined ? undefined : unit.definitions.itemDefinitions.find(({ name }) => name === typeRef);
  }

  /** The engine takes `integer` for any number, but a gap between 5 and 6 is none to whoever wrote that. */
  isWhole(unit: Unit, typeRef: string | undefined): boolean {
    const names = new Set([typeRef]);
    for (const name of names) names.add(this.itemOf(unit, name)?.typeRef);
    return [...names].some((name) => WHOLE_TYPES.has(name?.trim() ?? ""));
  }

  undeclared(name: string, isUnlikely: boolean): Term {
    const variable = this.terms.variable("input", name, this.sharedTypes.get(name) ?? anyType);
    variable.unlikely = isUnlikely && variable.unlikely !== false;
    return variable;
  }

  /** A function that is met within itself. It is known by all the logic that it can reach. */
  private recursive(node: GraphNode): Term {
    const keys = [...closureOf([node])].map((each) =>
      keyOfBox(
        [
          each.name,
          each.element.variable,
          each.kind === "service" ? each.element : "logic" in each.element && each.element.logic,
        ],
        this.placeOf(each, this.frame),
      ),
    );
    return this.terms.operation(this.valueOfNode(node, keys.join()), []);
  }

  private valueOfNode(node: GraphNode, key: string): Operator {
    const { plan, linked } = this.model;
    const apply = applying(
      (run) => plan.reader(node)(new Run({}, linked.graph.nodes.length, run.session)),
      this.terms.now,
    );
    return { key, pure: false, apply };
  }

  private service(node: NodeOf<"service">, place: Place): Term {
    const { terms } = this;
    const edge = edgeOf(node, this.model.linked.graph);
    const parameters = edge.parameters.map((each) => ({
      name: each.element.name,
      type: this.model.linked.typeOf(each),
    }));
    const inline = (args: readonly Term[], caller: Place): Term => {
      const given = new Map(edge.parameters.map((each, at) => [each, args[at]]));
      const frame = { terms: given, active: new Set<GraphNode>([node]), caller };
      const values = edge.outputs.map((each) => this.termOf(each, frame));
      const whole =
        values.length === 1
          ? values[0]
          : terms.record(
              edge.outputs.map(({ element }) => element.name),
              values,
            );
      return place
        .with({ isCall: true })
        .typed(whole, resultType(place.type(node.element.variable?.typeRef)), "the result");
    };
    const whole = edge.outputs.length === 0 ? terms.null : this.recursive(node);
    if (whole !== terms.null) this.callables.set(whole, { parameters, inline });
    return whole;
  }

  /** An agent may answer anything of its type. The same question in two models is taken to get the same answer. */
  agentTerm(agent: AgentDecision, place: Place): Term {
    const { terms } = this;
    const { node } = place.logic;
    const { promptTemplate, bindings, outputType, validator } = agent;
    const asked = bindings.map(({ name, feel }) => [name, termOfText(feel, "feel", place).id]);
    const {
      types: [type = anyType],
      fallback,
    } = loadBox(agent, place.logic, place.intercepting());
    const question = JSON.stringify([
      node.name,
      place.scope.location.entry,
      promptTemplate,
      asked,
      outputType,
      validator,
    ]);
    const answer = terms.variable("answer", node.name, type, question);
    this.addFields(answer, type, node.unit, undefined, []);
    if (!place.isCall) this.agents.push({ node, agent, location: place.scope.location, answer });
    if (fallback) answer.label = `the agent's answer for ${node.name}`;
    const isValid = validator?.trim()
      ? termOfText(validator, "feel", place.declare("value", answer))
      : terms.constant(true);
    const failed = fallback ? place.names.termOf(fallback) : terms.null;
    // An answer that the validator rejects ends as a failure, for which the null answer already stands.
    const [subject, valid] = asCondition(isValid);
    if (subject === answer) answer.possible = valid.or(NULL);
    return failed === terms.null ? answer : terms.choice(answer, [{ set: NULL, term: failed }], answer);
  }

  report(code: DiagnosticCode, message: string, location: Location, hint?: string): void {
    const key = JSON.stringify([message, location]);
    if (this.reported.size < this.reported.add(key).size)
      this.problems.push(diagnostic("warning", code, message, location, hint));
  }

  /** A number for each distinct object. */
  numberOf(object: object): number {
    if (!this.numbers.has(object)) this.numbers.set(object, this.numbers.size);
    return this.numbers.get(object)!;
  }
}
