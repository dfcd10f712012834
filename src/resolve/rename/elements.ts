// Renames an element of the requirements graph: its declaration, the references to it, and its uses.
import { quote } from "../../feel/values/print.ts";
import type { Definitions, GraphElement, InformationItem, Reference } from "../../model/index.ts";
import { agentDecisionsIn } from "../../model/walk.ts";
import { namesOf } from "../graph.ts";
import { locationOf } from "../scope.ts";
import { type GraphNode, partsOfKind } from "../tree.ts";
import { type Draft, refuse } from "./draft.ts";
import type { Editor } from "./edits.ts";
import type { FlowWalk } from "./flow.ts";
import type { Structure } from "./structures.ts";

export type NamedElement = GraphElement & { variable?: InformationItem };

export const elementsOf = (model: Definitions): NamedElement[] => [
  ...model.inputData,
  ...model.decisions,
  ...model.knowledgeModels,
  ...model.decisionServices,
];

function referencesIn({ decisions, knowledgeModels, decisionServices, knowledgeSources }: Definitions): Reference[] {
  return [
    ...[...decisions, ...knowledgeModels].flatMap((each) => [
      ...each.requiredInputs,
      ...each.requiredDecisions,
      ...each.requiredKnowledge,
      ...each.authorityRequirements,
    ]),
    ...decisionServices.flatMap((each) => [
      ...each.inputData,
      ...each.inputDecisions,
      ...each.outputDecisions,
      ...each.encapsulatedDecisions,
    ]),
    ...knowledgeSources.flatMap((each) => each.authorityRequirements),
  ];
}

/** XML states its ids, and diagrams and other models point at them. Elsewhere an id that is the name only stands in for one. */
export const hasDefaultId = (
  { dmnVersion, diagrams }: Definitions,
  { id, name }: { id?: string; name: string },
): boolean => id === name && !dmnVersion && !diagrams;

export function renameDeclaration({ definitions, model }: Draft, element: NamedElement, editor: Editor): void {
  const { from, to } = editor;
  const isDefault = hasDefaultId(definitions, element);
  const meant = model.elements.get(from)?.element;
  // A reference holds an id or, where no element has that id, a name.
  if (isDefault || (meant === element && element.id !== from)) {
    for (const reference of referencesIn(definitions))
      if (reference.target === from && reference.namespace === undefined) reference.target = to;
    for (const { logic } of [...definitions.decisions, ...definitions.knowledgeModels])
      for (const { policy } of agentDecisionsIn(logic))
        if (policy?.fallbackDecision === from) policy.fallbackDecision = to;
  }
  if (isDefault) element.id = to;
  editor.names([element, element.variable]);
}

export function checkNameIsFree({ definitions, model }: Draft, element: NamedElement | undefined, to: string): void {
  const isTaken =
    elementsOf(definitions).some(
      (other) => other !== element && [other.name, other.id, other.variable?.name].includes(to),
    ) ||
    definitions.imports.some(({ name }) => name === to) ||
    model.nodes.some(
      (node) =>
        !node.isDeclared && namesOf(node).includes(to) && model.nodes.some(({ requires }) => requires.includes(node)),
    );
  if (isTaken) refuse(`the model already has something named ${quote(to)}`);
}

/** Renames the uses of a node. It gives the contexts that have a key named after it. */
export function renameUses({ model }: Draft, node: GraphNode, walk: FlowWalk, editor: Editor): Structure[] {
  const { logic, element } = node;
  // Where a dialect knows a decision by its id, and the id stays, so does that use.
  const isBound =
    element.variable?.name === editor.from ||
    element.id !== editor.from ||
    hasDefaultId(model.root.definitions, element);
  for (const use of walk.references) {
    if (use.kind === "binding" && use.input === node)
      refuse(`${quote(editor.from)} is both an input and a decision's result here`, locationOf(use));
    const isMeant =
      use.kind === "binding"
        ? isBound && use.bound.some((each) => each.node === node && !each.binding.pick)
        : use.kind === "local"
          ? logic?.kind === "function" && use.local === logic.self
          : "node" in use && use.node === node;
    if (isMeant) editor.reference(use);
  }
  for (const [call, parameters] of walk.namedArguments) {
    if (!parameters.includes(node)) continue;
    if (parameters.some((other) => other !== node))
      refuse(`this may call a service or another function, and both take ${quote(editor.from)}`, locationOf(call));
    editor.site(call);
  }
  // A table's lone output that has the decision's name stands for the whole of it.
  const rows = [...walk.rowsOf(node)].filter(({ fields }) => fields.size === 1);
  const results = model.nodes.flatMap((each) => (each.outputs.includes(node) ? partsOfKind(each.logic, "record") : []));
  for (const result of results) editor.renamed.add(result);
  return walk.having(new Set([...rows, ...results.map((result) => walk.madeBy(result))]));
}
