// The marks by which a model names its dialect. VDJ has no place for them, so they travel in a knowledge source.
import { RulingError } from "../../diagnostics/index.ts";
import type { Definitions } from "../../model/index.ts";
import { dmnVersionOf, RULING } from "../namespaces.ts";
import { defined } from "../shape.ts";
import { parseXml } from "../xml.ts";

/** Its description is the model's <definitions> element with no content. Engines take no notice of it. */
export const markersSource = { id: "ruling_markers", name: "Origin of this model", type: `${RULING}#markers` };

export function restoreMarkers(model: Definitions): Definitions {
  const source = model.knowledgeSources.find(({ type }) => type === markersSource.type);
  if (!source) return model;
  try {
    const { namespace, prefixes, attributes } = parseXml(source.description ?? "");
    return defined({
      ...model,
      dmnVersion: dmnVersionOf(namespace),
      prefixes: Object.fromEntries(Object.entries(prefixes ?? {}).filter(([prefix]) => prefix !== "")),
      attributes: [...attributes, ...(model.attributes ?? [])],
      knowledgeSources: model.knowledgeSources.filter((each) => each !== source),
    });
  } catch (error) {
    if (!(error instanceof RulingError)) throw error;
    throw new RulingError(error.code, `the model's dialect is unreadable: ${error.message}`, { entry: source.name });
  }
}
