// A Markdown model's properties and examples use its names too. While it is renamed, their texts stand in it as decisions.
import type { Decision, Definitions, ExampleCell, LiteralExpression, Reference } from "../../model/index.ts";
import type { GraphNode } from "../tree.ts";
import type { Draft } from "./draft.ts";
import type { FlowWalk } from "./flow.ts";
import { union } from "./structures.ts";

/** A step of the path that an example's cell stands under. */
export class ExampleSite {
  readonly path: string[];
  readonly step: number;

  constructor(path: string[], step: number) {
    this.path = path;
    this.step = step;
  }
}

const references = (elements: readonly { id: string }[]): Reference[] => elements.map(({ id }) => ({ target: id }));

export class Statements {
  private readonly definitions: Definitions;
  private readonly cells: ExampleCell[];
  /** By the property or cell whose text each holds. */
  private readonly added = new Map<object, Decision & { logic: LiteralExpression }>();

  /** Adds the decisions to the model. */
  constructor(definitions: Definitions) {
    const { properties = [], examples = [], inputData, decisions, knowledgeModels } = definitions;
    this.definitions = definitions;
    this.cells = examples.flatMap(({ inputs, expected, answers }) => [...inputs, ...expected, ...answers]);
    const add = (owner: object, name: string, text: string, readsNames: boolean): unknown =>
      this.added.set(owner, {
        id: `#${this.added.size}`,
        name,
        logic: { kind: "literalExpression", text },
        requiredInputs: references(readsNames ? inputData : []),
        requiredDecisions: references(readsNames ? decisions : []),
        requiredKnowledge: references(readsNames ? knowledgeModels : []),
        authorityRequirements: [],
      });
    for (const property of properties) add(property, `(the property in line ${property.line})`, property.text, true);
    // A cell reads no name, so only the keys of a context in it can be affected.
    for (const cell of this.cells)
      if (cell.feel.includes("{")) add(cell, `(the example in line ${cell.line})`, cell.feel, false);
    definitions.decisions = [...decisions, ...this.added.values()];
  }

  /** Has each cell read its path, and match what stands there. */
  follow({ model }: Draft, walk: FlowWalk): void {
    for (const cell of this.cells) {
      const { path } = cell;
      const whole = union((model.named.get(path[0]) ?? []).map((node) => walk.hold(node)));
      const part = path
        .slice(1)
        .reduce((flow, name, at) => walk.read(flow, name, new ExampleSite(path, at + 1)), whole);
      const value = model.elements.get(this.added.get(cell)?.id ?? "");
      if (value) walk.match(walk.hold(value), part);
    }
  }

  /** Renames the cells that stand under a node, or under an import. */
  rename(from: string, to: string, node: GraphNode | "import"): void {
    const given = new Set(this.definitions.examples?.flatMap(({ inputs }) => inputs));
    for (const cell of this.cells) {
      const [name] = cell.path;
      const isMeant =
        node === "import"
          ? `${name}.`.startsWith(`${from}.`)
          : name === from && (node.kind !== "input" || given.has(cell));
      if (isMeant) cell.path[0] = to + name.slice(from.length);
    }
  }

  /** Takes the decisions out again, and gives their texts back. */
  restore(): void {
    const { definitions, added } = this;
    definitions.decisions.length -= added.size;
    for (const property of definitions.properties ?? []) property.text = added.get(property)!.logic.text;
    for (const cell of this.cells) cell.feel = added.get(cell)?.logic.text ?? cell.feel;
  }
}
