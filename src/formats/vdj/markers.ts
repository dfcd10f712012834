// The marks by which a model names its dialect. VDJ has no place for them, so they travel in a knowledge source.
import { RulingError } from "../../diagnostics/index.ts";
import type { Decision, Definitions, XmlElement } from "../../model/index.ts";
import { dmnVersionOf, RULING } from "../namespaces.ts";
import { defined } from "../shape.ts";
import { attributeOf, childElements, parseXml } from "../xml.ts";

/**
 * It says that the model was not written in VDJ, so that DMN's rules hold for it and not Verdict's. Its description, if
 * it has one, is the model's <definitions> with nothing but the marks. Other engines take no notice of it.
 */
export const markersSource = { id: "ruling_markers", name: "Origin of this model", type: `${RULING}#markers` };

export function restoreMarkers(model: Definitions): Definitions {
  const source = model.knowledgeSources.find(({ type }) => type === markersSource.type);
  if (!source) return { ...model, sourceFormat: "vdj" };
  const rest = { ...model, knowledgeSources: model.knowledgeSources.filter((each) => each !== source) };
  return source.description === undefined ? rest : withMarkers(rest, source.description);
}

/** The model with the marks that `separateMarkers` took out of it. */
export function withMarkers(model: Definitions, xml: string): Definitions {
  try {
    const root = parseXml(xml);
    const { namespace, prefixes } = root;
    const attributes = root.attributes.filter((each) => each.namespace !== RULING);
    const marks = new Map(childElements(root).map((decision) => [attributeOf(decision, "id"), decision]));
    return defined({
      ...model,
      dmnVersion: dmnVersionOf(namespace),
      sourceFormat: attributeOf(root, "sourceFormat", RULING) === "vdj" ? "vdj" : model.sourceFormat,
      prefixes: Object.fromEntries(Object.entries(prefixes ?? {}).filter(([prefix]) => prefix !== "")),
      attributes: [...attributes, ...(model.attributes ?? [])],
      decisions: model.decisions.map((decision) => withMarks(decision, marks.get(decision.id))),
    });
  } catch (error) {
    if (!(error instanceof RulingError)) throw error;
    throw new RulingError(error.code, `the model's dialect is unreadable: ${error.message}`, {
      entry: markersSource.name,
    });
  }
}

function withMarks(decision: Decision, marks: XmlElement | undefined): Decision {
  if (!marks) return decision;
  const attributes = [...marks.attributes.filter(({ namespace }) => namespace), ...(decision.attributes ?? [])];
  return { ...decision, attributes, extensions: childElements(marks) };
}
