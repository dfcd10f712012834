// What a caller asks of a model: some decisions, a decision service, or the model's final decisions.
import { didYouMean, RulingError } from "../diagnostics/index.ts";
import { quote } from "../feel/values/print.ts";
import { closureOf, isGiven, namesOf } from "./graph.ts";
import type { ResolvedModel } from "./model.ts";
import { type GraphNode, isWholeInput } from "./tree.ts";

export interface Selection {
  /** The name or id of a decision, or a list of them. */
  decision?: string | readonly string[];
  /** The name or id of a decision service. */
  service?: string;
}

export interface Selected {
  /** Each under the key that it has in a result. */
  readonly outputs: readonly { name: string; node: GraphNode }[];
  readonly service: GraphNode | undefined;
}

const LISTED_NAMES = 12;

function findNode(
  { nodes, named, elements, root }: ResolvedModel,
  kind: "decision" | "service",
  wanted: string,
): GraphNode {
  const byName = named.get(wanted)?.filter((node) => node.kind === kind) ?? [];
  if (byName.length === 1) return byName[0];
  const byId = elements.get(wanted);
  if (byId?.kind === kind && byId.element.id === wanted) return byId;
  const refuse = (message: string, hint?: string): RulingError =>
    new RulingError("unknown-decision", message, { ...root.location }, hint);
  if (byName.length > 1)
    throw refuse(
      `several ${kind}s are named ${quote(wanted)}`,
      `ask by id: ${byName.map(({ element }) => quote(element.id)).join(", ")}`,
    );
  const all = nodes.filter((node) => node.kind === kind);
  const names = all.map(({ name }) => name);
  const listed = `it has ${names.slice(0, LISTED_NAMES).map(quote).join(", ")}${names.length > LISTED_NAMES ? " and more" : ""}`;
  const near = didYouMean(String(wanted), [...names, ...all.map(({ element }) => element.id)]);
  throw refuse(`the model has no ${kind} ${JSON.stringify(wanted)}`, near ?? (names.length > 0 ? listed : undefined));
}

/** The decisions that no other decision requires, and those in a cycle, which would otherwise go unseen. */
function finalDecisions({ nodes, root }: ResolvedModel): GraphNode[] {
  const required = new Set(nodes.flatMap((node) => (node.kind === "service" ? [] : node.requires)));
  const isFinal = (node: GraphNode): boolean => !required.has(node) || node.errors.some(({ code }) => code === "cycle");
  return nodes.filter((node) => node.kind === "decision" && node.unit === root && isFinal(node));
}

/** Throws a `RulingError` where the model has no such decision or service. */
export function select(model: ResolvedModel, { decision, service: serviceName }: Selection): Selected {
  if (serviceName !== undefined) {
    if (decision !== undefined) throw new RulingError("usage", "ask for decisions or for a service, not for both");
    const service = findNode(model, "service", serviceName);
    const shown = service.outputs.length > 0 ? service.outputs : [service];
    return { outputs: shown.map((node) => ({ name: node.name, node })), service };
  }
  const nodes =
    decision === undefined
      ? finalDecisions(model)
      : [...new Set([decision].flat().map((name) => findNode(model, "decision", name)))];
  const uses = new Map<string, number>();
  for (const { name } of nodes) uses.set(name, (uses.get(name) ?? 0) + 1);
  // Decisions that share a name go by their ids, so that neither answer is lost.
  const outputs = nodes.map((node) => ({ name: uses.get(node.name) === 1 ? node.name : node.element.id, node }));
  return { outputs, service: undefined };
}

/** Every node that the selection may need. */
export function nodesOf({ outputs, service }: Selected): Set<GraphNode> {
  const nodes = service?.outputs ?? outputs.map(({ node }) => node);
  return closureOf(nodes, service?.parameters);
}

/** The nodes whose values the caller gives. */
export function inputsOf(selected: Selected): GraphNode[] {
  const below = [...nodesOf(selected)].filter(isGiven).sort((a, b) => a.slot - b.slot);
  return [...new Set([...(selected.service?.parameters ?? []), ...below])];
}

/**
 * The ways from the caller's object to an input, the preferred one first. An input may also be given by its variable's
 * name, and for Verdict by its id; an imported one, nested under its imports or by its own name.
 */
export function spellingsOf({ root, elements, named }: ResolvedModel, node: GraphNode): string[][] {
  if (isWholeInput(node)) return [[]];
  const { unit, element, name } = node;
  const isShadowed = unit !== root && elements.get(element.name)?.kind === "input";
  const others = namesOf(node).flatMap((own) => (isShadowed ? [[...unit.path, own]] : [[...unit.path, own], [own]]));
  if (unit === root && unit.dialect.hasLooseNames && !named.has(element.id)) others.push([element.id]);
  return [...new Map([[name], ...others].map((keys) => [JSON.stringify(keys), keys])).values()];
}
