// The requirements graph: one node for each input, decision, knowledge model and decision service.
import { didYouMean, isWorthSeeking, type Location } from "../diagnostics/index.ts";
import { Fault } from "../feel/values/fault.ts";
import { quote } from "../feel/values/print.ts";
import type { Decision, DecisionService, InputData, KnowledgeModel, Reference } from "../model/index.ts";
import { agentDecisionsIn } from "../model/walk.ts";
import type { Unit } from "./units.ts";

interface Elements {
  input: InputData;
  decision: Decision;
  knowledgeModel: KnowledgeModel;
  service: DecisionService;
}

export type NodeKind = keyof Elements;

export interface NodeOf<Kind extends NodeKind> {
  kind: Kind;
  element: Elements[Kind];
  unit: Unit;
  /** The element's name, after the names of the imports that lead to it. */
  name: string;
  /** Where its value lies in an evaluation. */
  slot: number;
  location: Location;
  requires: GraphNode[];
  /** What is wrong with its place in the graph. Any of these makes it null. */
  faults: Fault[];
  /** Set on an input that no element declares, and that an expression reads all the same. */
  undeclared?: boolean;
}

export type GraphNode = { [Kind in NodeKind]: NodeOf<Kind> }[NodeKind];

/** The names by which expressions know an element. */
export function namesOf({ element }: GraphNode): string[] {
  const variable = element.variable?.name;
  return variable && variable !== element.name ? [element.name, variable] : [element.name];
}

export class Graph {
  readonly units: readonly Unit[];
  readonly nodes: GraphNode[] = [];
  /** Whether any logic holds an agent decision. */
  hasAgents = false;
  private brokenReferences = 0;
  private byFullName: Map<string, GraphNode[]> | undefined;
  private readonly byId = new Map<Unit, Map<string, GraphNode>>();
  private readonly byName = new Map<Unit, Map<string, GraphNode>>();
  private readonly callersInputs = new Map<string, NodeOf<"input">>();

  constructor(units: readonly Unit[]) {
    this.units = units;
    for (const unit of units) {
      const { inputData, decisions, knowledgeModels, decisionServices } = unit.definitions;
      this.byId.set(unit, new Map());
      this.byName.set(unit, new Map());
      for (const element of inputData) this.register(this.add("input", element, unit));
      for (const element of decisions) this.register(this.add("decision", element, unit));
      for (const element of knowledgeModels) this.register(this.add("knowledgeModel", element, unit));
      for (const element of decisionServices) this.register(this.add("service", element, unit));
    }
    for (const node of this.nodes) {
      this.link(node);
      if (node.kind === "input" && node.unit === this.root) this.callersInputs.set(node.name, node);
    }
  }

  get root(): Unit {
    return this.units[0];
  }

  private add<Kind extends NodeKind>(kind: Kind, element: Elements[Kind], unit: Unit): NodeOf<Kind> {
    const name = [...unit.path, element.name].join(".");
    const node = {
      kind,
      element,
      unit,
      name,
      slot: this.nodes.length,
      location: { ...unit.location, [kind]: name },
      requires: [],
      faults: [],
    };
    this.nodes.push(node as GraphNode);
    return node;
  }

  private register(node: GraphNode): void {
    const { element, unit } = node;
    const [ids, names] = [this.byId.get(unit)!, this.byName.get(unit)!];
    if (ids.has(element.id)) {
      const fault = new Fault("duplicate-name", `two elements have the id ${quote(element.id)}`);
      for (const each of [ids.get(element.id)!, node]) each.faults.push(fault);
    } else ids.set(element.id, node);
    // A decision goes before an input or a service of its name, since callers ask for decisions.
    if (names.get(element.name)?.kind !== "decision" && (node.kind === "decision" || !names.has(element.name)))
      names.set(element.name, node);
  }

  /** The element with this id or else this name. */
  find(unit: Unit, idOrName: string): GraphNode | undefined {
    return this.byId.get(unit)!.get(idOrName) ?? this.byName.get(unit)!.get(idOrName);
  }

  /** The declared elements that a caller knows by this name. */
  named(name: string): readonly GraphNode[] {
    if (!this.byFullName) {
      this.byFullName = new Map();
      for (const node of this.nodes) {
        if (!this.byFullName.has(node.name)) this.byFullName.set(node.name, []);
        this.byFullName.get(node.name)!.push(node);
      }
    }
    return this.byFullName.get(name) ?? [];
  }

  /** What a reference within a node points at. Where that is nothing, the node gets a fault. */
  follow(from: GraphNode, { target, namespace }: Reference): GraphNode | undefined {
    const imported =
      namespace === undefined ? undefined : from.unit.imports.find(({ declared }) => declared.namespace === namespace);
    const unit = namespace === undefined ? from.unit : imported?.unit;
    const node = unit && this.find(unit, target);
    if (node) return node;
    if (unit) {
      const isEarly = isWorthSeeking({ length: this.brokenReferences++ });
      const hint = isEarly ? didYouMean(target, this.byId.get(unit)!.keys()) : undefined;
      from.faults.push(new Fault("missing-requirement", `it requires ${quote(target)}, which does not exist`, hint));
    } else {
      const model = imported
        ? `the imported model ${quote(imported.declared.name)}, which was not found`
        : `${namespace}, which is not imported`;
      from.faults.push(new Fault("missing-import", `it requires an element of ${model}`));
    }
    return undefined;
  }

  private link(node: GraphNode): void {
    if (node.kind === "input") return;
    let references: Reference[];
    if (node.kind === "service") {
      const { inputData, inputDecisions, outputDecisions } = node.element;
      references = [...inputData, ...inputDecisions, ...outputDecisions];
    } else {
      const { requiredInputs, requiredDecisions, requiredKnowledge, logic } = node.element;
      references = [...requiredInputs, ...requiredDecisions, ...requiredKnowledge];
      for (const { policy } of agentDecisionsIn(logic)) {
        this.hasAgents = true;
        if (policy?.fallbackDecision) references.push({ target: policy.fallbackDecision });
      }
    }
    node.requires = [...new Set(references.flatMap((reference) => this.follow(node, reference) ?? []))];
  }

  /** The caller's input of a name that an expression reads without requiring it. The model may declare it elsewhere. */
  undeclaredInput(name: string): NodeOf<"input"> {
    if (!this.callersInputs.has(name)) {
      this.callersInputs.set(
        name,
        Object.assign(this.add("input", { id: name, name }, this.root), { undeclared: true }),
      );
    }
    return this.callersInputs.get(name)!;
  }
}

/** The nodes and all that they require, not looking past those in `boundary`. */
export function closureOf(nodes: readonly GraphNode[], boundary: readonly GraphNode[] = []): Set<GraphNode> {
  const found = new Set(nodes);
  const edge = new Set(boundary);
  for (const node of found) if (!edge.has(node)) for (const required of node.requires) found.add(required);
  return found;
}
