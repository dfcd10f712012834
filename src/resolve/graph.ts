// Builds the requirements graph: one node for each input, decision, knowledge model and decision service.
import { didYouMean, isWorthSeeking } from "../diagnostics/index.ts";
import { Fault } from "../feel/values/fault.ts";
import { quote } from "../feel/values/print.ts";
import { anyType, type FeelType } from "../feel/values/type.ts";
import type { InputData, Reference } from "../model/index.ts";
import { agentDecisionsIn } from "../model/walk.ts";
import type { GraphNode, GraphNodeOf, NodeKind, Unit } from "./tree.ts";

/** The resolver fills a node in as it goes. No later stage changes one. */
export function fillIn(node: GraphNode, parts: Partial<Omit<GraphNode, "kind" | "element" | "unit">>): void {
  Object.assign(node, parts);
}

/** The names by which expressions know an element. */
export function namesOf({ element }: GraphNode): string[] {
  const variable = element.variable?.name;
  return variable && variable !== element.name ? [element.name, variable] : [element.name];
}

/** Whether the caller gives its value. A decision with no logic is made outside the model. */
export const isGiven = (node: GraphNode): boolean =>
  node.kind === "input" || (node.kind === "decision" && !node.element.logic);

/** The type that a given value must have. Some engines take inputs as they come, so that a type only describes one. */
export const enforcedType = ({ unit, type }: GraphNode): FeelType => (unit.dialect.trustsInputs ? anyType : type);

/** The nodes and all that they require, not looking past those in `boundary`. */
export function closureOf(nodes: readonly GraphNode[], boundary: readonly GraphNode[] = []): Set<GraphNode> {
  const found = new Set(nodes);
  const edge = new Set(boundary);
  for (const node of found) if (!edge.has(node)) for (const required of node.requires) found.add(required);
  return found;
}

/** Each node after those that it requires, so that a walk needs no recursion. A graph may be deeper than the call stack. */
export const bottomUp = (nodes: Iterable<GraphNode>): GraphNode[] => [...nodes].sort((a, b) => a.height - b.height);

export class GraphBuilder {
  readonly root: Unit;
  readonly nodes: GraphNode[] = [];
  /** What is wrong with a node's place in the graph. */
  readonly faults = new Map<GraphNode, Fault[]>();
  /** For each unit, its elements by id and by name. An id goes first. */
  readonly elements = new Map<Unit, Map<string, GraphNode>>();
  /** In engines that take no notice of input data, it only describes the variables that expressions read, by name. */
  readonly drawnInputs: ReadonlyMap<string, InputData>;
  hasAgents = false;
  private brokenReferences = 0;
  private readonly callersInputs = new Map<string, GraphNode>();

  constructor(units: readonly Unit[]) {
    this.root = units[0];
    for (const unit of units) {
      const { inputData, decisions, knowledgeModels, decisionServices } = unit.definitions;
      const first = this.nodes.length;
      const served = new Set(decisionServices.flatMap((service) => service.inputData.map(({ target }) => target)));
      for (const element of inputData)
        if (!unit.dialect.readsUndeclared || served.has(element.id)) this.add("input", element, unit);
      for (const element of decisions) this.add("decision", element, unit);
      for (const element of knowledgeModels) this.add("knowledgeModel", element, unit);
      for (const element of decisionServices) this.add("service", element, unit);
      this.elements.set(unit, this.indexOf(this.nodes.slice(first)));
    }
    for (const node of this.nodes) {
      this.link(node);
      if (node.kind === "input" && node.unit === this.root) this.callersInputs.set(node.name, node);
    }
    const drawn = this.root.dialect.readsUndeclared ? this.root.definitions.inputData : [];
    this.drawnInputs = new Map(
      drawn
        .toReversed()
        .flatMap((input) => [input.name, input.variable?.name || input.name].map((name) => [name, input])),
    );
  }

  private add<Kind extends NodeKind>(
    kind: Kind,
    element: GraphNodeOf<Kind>["element"],
    unit: Unit,
    isDeclared = true,
  ): GraphNode {
    const name = [...unit.path, element.name].join(".");
    const node: GraphNodeOf<Kind> = {
      kind,
      element,
      unit,
      name,
      slot: this.nodes.length,
      location: { ...unit.location, [kind]: name },
      requires: [],
      unlisted: [],
      height: 0,
      type: anyType,
      logic: undefined,
      parameters: [],
      outputs: [],
      isServiceInput: false,
      errors: [],
      isDeclared,
    };
    this.nodes.push(node as GraphNode);
    return node as GraphNode;
  }

  addFault(node: GraphNode, fault: Fault): void {
    if (!this.faults.get(node)?.push(fault)) this.faults.set(node, [fault]);
  }

  private indexOf(nodes: readonly GraphNode[]): Map<string, GraphNode> {
    const [ids, names] = [new Map<string, GraphNode>(), new Map<string, GraphNode>()];
    for (const node of nodes) {
      const { id, name } = node.element;
      if (ids.has(id)) {
        const fault = new Fault("duplicate-name", `two elements have the id ${quote(id)}`);
        for (const each of [ids.get(id)!, node]) this.addFault(each, fault);
      } else ids.set(id, node);
      // A decision goes before an input or a service of its name, since callers ask for decisions.
      if (names.get(name)?.kind !== "decision" && (node.kind === "decision" || !names.has(name))) names.set(name, node);
    }
    return new Map([...names, ...ids]);
  }

  /** What a reference within a node points at. Where that is nothing, the node gets a fault. */
  private follow(from: GraphNode, { target, namespace }: Reference): GraphNode[] {
    const imported =
      namespace === undefined ? undefined : from.unit.imports.find(({ declared }) => declared.namespace === namespace);
    const unit = namespace === undefined ? from.unit : imported?.unit;
    const elements = unit && this.elements.get(unit)!;
    if (elements?.has(target)) return [elements.get(target)!];
    if (elements) {
      const isEarly = isWorthSeeking({ length: this.brokenReferences++ });
      const hint = isEarly ? didYouMean(target, elements.keys()) : undefined;
      this.addFault(from, new Fault("missing-requirement", `it requires ${quote(target)}, which does not exist`, hint));
    } else {
      const model = imported
        ? `the imported model ${quote(imported.declared.name)}, which was not found`
        : `${namespace}, which is not imported`;
      this.addFault(from, new Fault("missing-import", `it requires an element of ${model}`));
    }
    return [];
  }

  private link(node: GraphNode): void {
    const follow = (references: readonly Reference[]): GraphNode[] =>
      references.flatMap((each) => this.follow(node, each));
    if (node.kind === "service") {
      const { inputData, inputDecisions, outputDecisions } = node.element;
      const [parameters, outputs] = [follow([...inputData, ...inputDecisions]), follow(outputDecisions)];
      for (const parameter of parameters) fillIn(parameter, { isServiceInput: true });
      fillIn(node, { parameters, outputs, requires: [...new Set([...parameters, ...outputs])] });
    } else if (node.kind !== "input") {
      const { requiredInputs, requiredDecisions, requiredKnowledge, logic } = node.element;
      const references = [
        ...(node.unit.dialect.readsUndeclared ? [] : requiredInputs),
        ...requiredDecisions,
        ...requiredKnowledge,
      ];
      for (const { policy } of agentDecisionsIn(logic)) {
        this.hasAgents = true;
        if (policy?.fallbackDecision) references.push({ target: policy.fallbackDecision });
      }
      fillIn(node, { requires: [...new Set(follow(references))] });
    }
  }

  /** The caller's input of a name that an expression reads without requiring it. The model may declare it elsewhere. */
  callersInput(name: string): GraphNode {
    const drawn = this.drawnInputs.get(name);
    if (!this.callersInputs.has(name))
      this.callersInputs.set(name, this.add("input", { id: name, ...drawn, name }, this.root, !!drawn));
    return this.callersInputs.get(name)!;
  }
}
