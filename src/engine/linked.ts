// A model with its imports, graph and types resolved: all that the plain plan and the traced plan share.
import { type Diagnostic, diagnostic } from "../diagnostics/index.ts";
import { Input } from "../feel/compile/inputs.ts";
import type { Inputs } from "../feel/compile/run.ts";
import type { Vocabulary } from "../feel/syntax/vocabulary.ts";
import { anyType, type FeelType } from "../feel/values/type.ts";
import type { DecisionTable } from "../model/index.ts";
import { Bindings } from "./bindings.ts";
import { Graph, type GraphNode, namesOf } from "./graph.ts";
import { ItemTypes } from "./item-types.ts";
import { orderGraph } from "./order.ts";
import { fieldVocabulary } from "./source.ts";
import type { ParsedTable } from "./table/cells.ts";
import type { Unit } from "./units.ts";

function entryOf(holder: unknown, key: string): unknown {
  return typeof holder === "object" && holder !== null && Object.hasOwn(holder, key)
    ? (holder as Inputs)[key]
    : undefined;
}

export class LinkedModel {
  readonly graph: Graph;
  readonly bindings: Bindings;
  /** By slot, the length of the longest chain of requirements below a node. */
  readonly heights: Int32Array;
  readonly fields: Vocabulary;
  readonly types: ItemTypes;
  readonly tables = new Map<DecisionTable, ParsedTable>();
  private readonly inputs = new Map<GraphNode, Input>();
  private inputNames: Set<string> | undefined;

  constructor(units: readonly Unit[], diagnostics: Diagnostic[]) {
    this.graph = new Graph(units);
    this.bindings = new Bindings(this.graph.nodes);
    this.heights = orderGraph(this.graph.nodes);
    this.fields = fieldVocabulary(units);
    this.types = new ItemTypes(units, this.fields, diagnostics);
    for (const node of this.graph.nodes) {
      if (node.kind !== "input") continue;
      this.typeOf(node, diagnostics);
      for (const { code, message } of node.faults) diagnostics.push(diagnostic("error", code, message, node.location));
    }
  }

  /** The declared type of a node's variable. */
  typeOf({ unit, element, location }: GraphNode, diagnostics: Diagnostic[] = []): FeelType {
    return this.types.resolve(unit, element.variable?.typeRef, location, diagnostics);
  }

  /** Reads a node's value from the caller: that of an input, or of a decision that is given from outside. */
  input(node: GraphNode): Input {
    if (!this.inputs.has(node)) {
      const type = node.unit.dialect.trustsInputs ? anyType : this.typeOf(node);
      this.inputs.set(node, new Input(node.name, node.slot, type, node.unit.location));
    }
    return this.inputs.get(node)!;
  }

  /** An input may also be given by its variable's name; an imported one, nested under its imports or by its own name. */
  findUnderOtherName(node: GraphNode, inputs: Inputs): unknown {
    const holder = node.unit.path.reduce(entryOf, inputs);
    const isShadowed =
      node.unit !== this.graph.root && this.graph.find(this.graph.root, node.element.name)?.kind === "input";
    const found = namesOf(node).flatMap((name) => [
      entryOf(holder, name),
      isShadowed ? undefined : entryOf(inputs, name),
    ]);
    return found.find((raw) => raw !== undefined);
  }

  isInputName(name: string): boolean {
    this.inputNames ??= new Set(
      this.graph.nodes.flatMap((node) => (node.kind === "input" ? [node.name, ...namesOf(node)] : [])),
    );
    return this.inputNames.has(name);
  }
}
