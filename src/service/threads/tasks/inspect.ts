// Reads a model that is being deployed, and says what it takes and gives.

import { jsonSchemas } from "../../../analysis/index.ts";
import type { Diagnostic } from "../../../diagnostics/index.ts";
import type { CompiledModel } from "../../../engine/index.ts";
import { importsModel } from "../../../model/imports.ts";
import type { GraphElement } from "../../../model/index.ts";
import { bottomUp, closureOf, type GraphNode } from "../../../resolve/index.ts";
import type { Bundle, Description } from "../../models/bundle.ts";
import { textFormatOf } from "../../models/formats.ts";
import { modelOf } from "./models.ts";
import { outline } from "./outline.ts";

const elementOf = ({ id, name, description }: GraphElement) => ({ id, name, description });

/** Text that either database stores as it is. */
const storable = (text: string): string => text.toWellFormed().replaceAll("\0", " ");

/**
 * Counts the errors that keep a version from going live. As long as some part works, these do not: logic that Ruling does
 * not run, a decision service with no outputs, and errors in parts that no decision or service of the model needs.
 */
function countBlocking({ diagnostics, resolved: { nodes, root } }: CompiledModel): number {
  const own = nodes.filter(({ unit }) => unit === root);
  const callable = own.filter(
    (node) => node.kind === "decision" || (node.kind === "service" && node.element.outputDecisions.length > 0),
  );
  // A library offers its knowledge models.
  const offered = callable.length > 0 ? callable : own.filter(({ kind }) => kind === "knowledgeModel");
  const needed = closureOf([...offered, ...offered.flatMap(({ outputs }) => outputs)]);
  const broken = new Set<GraphNode>();
  for (const node of bottomUp(needed))
    if (node.errors.length > 0 || node.requires.some((each) => broken.has(each))) broken.add(node);
  const isHarmless = (node: GraphNode, { code }: Diagnostic): boolean =>
    !needed.has(node) || code === "unsupported-logic";
  const works = offered.some((node) => !broken.has(node));
  const harmless = new Set(
    works ? nodes.flatMap((node) => node.errors.filter((error) => isHarmless(node, error))) : [],
  );
  return diagnostics.filter((each) => each.severity === "error" && !harmless.has(each)).length;
}

export function inspect(bundle: Bundle) {
  const model = modelOf(bundle);
  const { definitions, diagnostics } = model;
  const schemas = jsonSchemas(model);
  const description: Description = {
    outline: outline(bundle),
    description: definitions.description,
    decisions: definitions.decisions.map(elementOf),
    services: definitions.decisionServices.map(elementOf),
    outputs: model.describe().outputs.map(({ name }) => name),
    inputSchema: { ...schemas.inputs },
    outputSchema: { ...schemas.outputs },
    asksAgents: model.hasAgents,
  };
  return {
    name: storable(definitions.name),
    namespace: definitions.namespace ? storable(definitions.namespace) : null,
    format: textFormatOf(bundle.source),
    wanted: definitions.imports.filter(importsModel),
    description,
    diagnostics,
    blocking: countBlocking(model),
  };
}
