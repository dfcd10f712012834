// The names that one element's logic can see: what it requires and, where the model allows it, the caller's inputs.

import { type Diagnostic, diagnostic } from "../diagnostics/index.ts";
import { quote } from "../feel/values/print.ts";
import type { Bindings } from "./bindings.ts";
import { fillIn, type GraphBuilder, namesOf } from "./graph.ts";
import type { ImpliedNames } from "./implied.ts";
import { type Environment, locationOf } from "./scope.ts";
import type { Expr, GraphNode, Origin } from "./tree.ts";

type Names = Required<Pick<Environment, "resolve" | "names" | "hintFor">> & Pick<Environment, "undeclared" | "implied">;

/** What a node requires, by name: the elements of its own model, and those under the name of each import. */
function requiredByName(node: GraphNode): {
  visible: Map<string, GraphNode>;
  imported: Map<string, Map<string, GraphNode>>;
  /** The names that two required inputs or decisions of the node's own model share. */
  ambiguous: Set<string>;
} {
  const { unit } = node;
  const visible = new Map<string, GraphNode>();
  const imported = new Map<string, Map<string, GraphNode>>();
  const ambiguous = new Set<string>();
  const isOwnValue = (each: GraphNode | undefined): boolean =>
    each?.unit === unit && (each.kind === "input" || each.kind === "decision");
  for (const required of node.kind === "knowledgeModel" ? [node, ...node.requires] : node.requires) {
    if (required.kind === "decision" && required.unit === unit && unit.dialect.bindings) continue;
    const { name: own } = required.element;
    if (isOwnValue(required) && isOwnValue(visible.get(own)) && visible.get(own)!.element.name === own)
      ambiguous.add(own);
    const prefixes =
      required.unit === unit
        ? [""]
        : unit.imports.filter((each) => each.unit === required.unit).map(({ declared }) => declared.name);
    for (const prefix of prefixes) {
      if (prefix && !imported.has(prefix)) imported.set(prefix, new Map());
      for (const name of namesOf(required)) (imported.get(prefix) ?? visible).set(name, required);
    }
  }
  return { visible, imported, ambiguous };
}

/** `needed` receives the inputs that the logic reads without requiring them. */
export function namesIn(
  node: GraphNode,
  graph: GraphBuilder,
  bindings: Bindings,
  loose: ImpliedNames | undefined,
  needed: Set<GraphNode>,
  diagnostics: Diagnostic[],
): Names {
  const { unit } = node;
  const { visible, imported, ambiguous } = requiredByName(node);
  const boundByName = new Map<string, ReturnType<Bindings["of"]>>();
  const direct = bindings.directIn(node);

  function resolve(at: Origin, name: string, member?: string): Expr | undefined {
    const read = (required: GraphNode): Expr => ({ kind: "node", node: required, ...at });
    const members = imported.get(name);
    if (member !== undefined) return members?.has(member) ? read(members.get(member)!) : undefined;

    if (unit.dialect.bindings && !boundByName.has(name))
      boundByName.set(name, bindings.of(node, name, direct.get(name)));
    const meaning = boundByName.get(name);
    if (meaning)
      return {
        kind: "binding",
        get bound() {
          return meaning.bound;
        },
        get latest() {
          return meaning.latest;
        },
        input: graph.callersInput(name),
        ...at,
      };
    if (ambiguous.delete(name)) {
      const message = `it requires two elements named ${quote(name)}`;
      diagnostics.push(diagnostic("error", "duplicate-name", message, { ...node.location }, "rename one of them"));
    }
    if (visible.has(name)) return read(visible.get(name)!);
    return members && { kind: "record", keys: [...members.keys()], items: [...members.values()].map(read), ...at };
  }

  function undeclared(name: string, isNeeded: boolean): GraphNode {
    const input = graph.callersInput(name);
    if (isNeeded || graph.drawnInputs.has(name)) needed.add(input);
    return input;
  }

  const implied: Names["implied"] = (at, name, use) => {
    const [found, ...others] = loose!.find(node, name, use === "invoked");
    if (!found) return undefined;
    if (others.length > 0) {
      const message = `${quote(name)} may mean ${quote(found.name)} or ${quote(others[0].name)}`;
      diagnostics.push(diagnostic("error", "duplicate-name", message, locationOf(at), "rename one of them"));
    }
    if (!needed.has(found) && use !== "field") fillIn(node, { unlisted: [...node.unlisted, found] });
    needed.add(found);
    return { kind: "node", node: found, ...at };
  };

  const isOpen = unit.dialect.readsUndeclared || unit.definitions.inputData.length === 0;
  return {
    resolve,
    names: [...visible.keys(), ...direct.keys(), ...imported.keys()],
    implied: loose && implied,
    undeclared: isOpen ? undeclared : undefined,
    hintFor: (name) =>
      graph.elements.get(unit)!.get(name)?.element.name === name
        ? `${quote(name)} is in the model, but ${quote(node.name)} does not require it`
        : undefined,
  };
}
