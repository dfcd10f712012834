// Reads a model that is being deployed, and says what it takes and gives.
import { jsonSchemas } from "../../../analysis/index.ts";
import { importsModel } from "../../../model/imports.ts";
import type { GraphElement } from "../../../model/index.ts";
import type { Bundle, Description } from "../../models/bundle.ts";
import { modelOf } from "./models.ts";

const elementOf = ({ id, name, description }: GraphElement) => ({ id, name, description });

/** Text that either database stores as it is. */
const storable = (text: string): string => text.toWellFormed().replaceAll("\0", " ");

export function inspect(bundle: Bundle) {
  const model = modelOf(bundle);
  const { definitions, diagnostics } = model;
  const schemas = jsonSchemas(model);
  const description: Description = {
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
    wanted: definitions.imports.filter(importsModel),
    description,
    diagnostics,
  };
}
