// Resolves a whole model: links its imports, builds its graph and types, and resolves the logic of each element.
import type { Diagnostic } from "../diagnostics/index.ts";
import { baseVocabulary } from "../feel/builtins/vocabulary.ts";
import { asLimitError } from "../feel/limits.ts";
import { Vocabulary } from "../feel/syntax/vocabulary.ts";
import { Fault } from "../feel/values/fault.ts";
import { quote } from "../feel/values/print.ts";
import { Range } from "../feel/values/range.ts";
import { anyType, defineType } from "../feel/values/type.ts";
import { ANY_KIND, kindBit, kindBits } from "../feel/values/value.ts";
import { Bindings } from "./bindings.ts";
import { BoxResolver } from "./boxes.ts";
import { fillIn, GraphBuilder } from "./graph.ts";
import { ImpliedNames, variableOf } from "./implied.ts";
import { ItemTypes } from "./item-types.ts";
import { namesIn } from "./names.ts";
import { orderGraph } from "./order.ts";
import { fieldVocabulary } from "./parse.ts";
import { type Evaluator, Scope } from "./scope.ts";
import { type Expr, type GraphNode, type GraphNodeOf, partsOfKind, type SourceMap, type Unit } from "./tree.ts";
import { passingKinds, resultType, typeCheck, typed } from "./type-checks.ts";
import { type Document, type Linker, linkUnits } from "./units.ts";

export interface ResolvedModel {
  /** The model itself, then each model that it imports. */
  readonly units: readonly Unit[];
  readonly root: Unit;
  readonly nodes: readonly GraphNode[];
  /** The root's elements by id and by name. An id goes first. */
  readonly elements: ReadonlyMap<string, GraphNode>;
  /** The nodes by the names that callers know them by. */
  readonly named: ReadonlyMap<string, readonly GraphNode[]>;
  /** Whether any logic holds an agent decision. */
  readonly hasAgents: boolean;
}

const DESCRIBING_KINDS = kindBits.string | kindBits.boolean | kindBits.number | kindBits["date and time"];

/** `diagnostics` receives what is wrong with the model. */
export function resolveModel(
  root: Document,
  linker: Linker,
  evaluator: Evaluator,
  diagnostics: Diagnostic[],
  sourceMap?: SourceMap,
): ResolvedModel {
  const units = linkUnits(root, linker, diagnostics);
  const graph = new GraphBuilder(units);
  const { nodes, drawnInputs } = graph;
  orderGraph(graph);
  const bindings = new Bindings(nodes);
  const fields = fieldVocabulary(units);
  const types = new ItemTypes(units, fields, evaluator, diagnostics, sourceMap);
  const loose = new Map(
    units
      .filter(({ dialect }) => dialect.hasLooseNames)
      .map((unit) => [unit, new ImpliedNames(unit, nodes, baseVocabulary(unit.library))]),
  );
  const vocabularies = new Map(
    units.map((unit) => [
      unit,
      new Vocabulary(loose.get(unit)?.vocabulary ?? baseVocabulary(unit.library), drawnInputs.keys()),
    ]),
  );

  function resolveNode(node: GraphNode): void {
    const { unit, location } = node;
    const before = diagnostics.length;
    const needed = new Set(node.requires);
    const names = namesIn(node, graph, bindings, loose.get(unit), needed, diagnostics);
    const known = { variables: new Vocabulary(vocabularies.get(unit), names.names), fields };
    const scope = new Scope(
      { unit, known, types: types.visibleIn(unit), diagnostics, drawnInputs, ...names },
      location,
    );
    fillIn(node, { type: types.named(node.element.variable?.typeRef, scope) });
    const faults = graph.faults.get(node)?.map((fault) => scope.error(fault));
    let logic: Expr | undefined;
    try {
      const boxes = new BoxResolver(types, evaluator, (name) => graph.elements.get(unit)!.get(name));
      logic = node.kind === "input" ? undefined : (faults?.[0] ?? logicOf(node, boxes, scope));
    } catch (error) {
      const { code, message, hint } = asLimitError(error);
      logic = scope.error(new Fault(code, message, hint));
    }
    const errors = diagnostics.slice(before).filter(({ severity }) => severity === "error");
    fillIn(node, { logic, errors, requires: [...needed] });
  }

  const declared = [...nodes];
  for (const node of declared) if (node.kind === "input") resolveNode(node);
  for (const node of declared) if (node.kind !== "input") resolveNode(node);

  for (const node of nodes.slice(declared.length)) if (node.isDeclared) resolveNode(node);
  for (const node of declared) if (node.unit.dialect.readsUndeclared) declareByColumns(node);

  const named = new Map<string, GraphNode[]>();
  for (const node of nodes) if (!named.get(node.name)?.push(node)) named.set(node.name, [node]);
  return {
    units,
    root: graph.root,
    nodes,
    elements: graph.elements.get(graph.root)!,
    named,
    hasAgents: graph.hasAgents,
  };
}

/** Where input data is only a drawing, a variable is declared by the columns that it heads, and has their type. */
function declareByColumns({ logic }: GraphNode): void {
  for (const { value, check, cells, formulas } of partsOfKind(logic, "table").flatMap(({ inputs }) => inputs)) {
    if (value.kind !== "node" || value.node.kind !== "input") continue;
    const { kinds, name, isWhole } = check.type;
    // Where an engine ignores a column's type, a formula or a constant of another kind shows that it is not meant.
    const tested = cells.flatMap(({ tests }) => tests.map((test) => (test instanceof Range ? test.bound : test)));
    const fits = tested.every((test) => test === null || kindBit(test) & kinds);
    const isBorneOut = passingKinds(check) !== ANY_KIND || (formulas.size === 0 && fits);
    const describes = value.node.type === anyType && isBorneOut && (kinds & DESCRIBING_KINDS) === kinds;
    fillIn(value.node, { isDeclared: true, ...(describes && { type: defineType(name, kinds, { isWhole }) }) });
  }
}

function logicOf(node: Exclude<GraphNode, { kind: "input" }>, boxes: BoxResolver, scope: Scope): Expr {
  if (node.kind === "service") return resultOfService(node, scope);
  const { name, type, element, unit } = node;
  if (!element.logic) {
    const hint = node.kind === "decision" ? "add its logic, or give its value as an input" : undefined;
    const fault = new Fault("missing-logic", `${quote(name)} has no logic`, hint);
    scope.warn(fault);
    return { kind: "fault", fault, parts: [], ...scope.origin() };
  }
  const isFunction = element.logic.kind === "functionDefinition";
  const value = boxes.resolve(element.logic, scope, { name: isFunction ? element.name : undefined, type });
  const conversion = node.kind === "decision" ? unit.dialect.conversionOf?.(node.element) : undefined;
  return isFunction ? value : typed(value, typeCheck(type, `the decision ${quote(name)}`, scope, conversion), scope);
}

/** One output decision gives its value; several give a context. */
function resultOfService({ name, type, outputs }: GraphNodeOf<"service">, scope: Scope): Expr {
  if (outputs.length === 0) return scope.error(new Fault("missing-logic", `${quote(name)} has no output decision`));
  const at = scope.origin();
  const items = outputs.map((node): Expr => ({ kind: "node", node, ...at }));
  const keys = outputs.map((node) => (node.unit.dialect.hasLooseNames ? variableOf(node) : node.element.name));
  const whole: Expr = items.length === 1 ? items[0] : { kind: "record", keys, items, ...at };
  return typed(whole, typeCheck(resultType(type), "the result", scope), scope);
}
