// Writes a model as Verdict Decision JSON 1.0: the requirements graph and its types.
import { type Diagnostic, type Location, RulingError } from "../../diagnostics/index.ts";
import { madeUpNamespace } from "../../model/imports.ts";
import type {
  Decision,
  Definitions,
  GraphElement,
  ItemDefinition,
  KnowledgeModel,
  Reference,
  Requirements,
} from "../../model/index.ts";
import { ZEN } from "../../model/jdm.ts";
import { hasProcessVariables, isFeel } from "../namespaces.ts";
import { defined } from "../shape.ts";
import { childElements } from "../xml.ts";
import { Builder, type Json, spellingOf } from "./builder.ts";
import { jsonText } from "./json-text.ts";
import { markersSource } from "./markers.ts";
import { languageIn, textOf, writeExpression, writeItem } from "./write-expression.ts";
import { separateMarkers } from "./write-markers.ts";

export interface VdjOptions {
  /** Receives warnings that name what was dropped, and what other tools will not run. */
  diagnostics?: Diagnostic[];
}

/** Gives VDJ that answers as the model does, or throws a `RulingError` that says why there is none. */
export function writeVdj(source: Definitions, { diagnostics }: VdjOptions = {}): string {
  if (source.expressionLanguage === ZEN) refuse("the edges and settings of a GoRules graph");
  const { markers, rest: model } = separateMarkers(source);
  const to = new Builder(!hasProcessVariables(model) && isFeel(model.expressionLanguage));
  for (const { name, namespace, importType } of model.imports) {
    if (!/PMML/i.test(importType ?? "")) refuse(`the import of ${name ? `"${name}"` : namespace}`);
    to.dropped.add("PMML import", name);
  }
  for (const _ of model.diagrams ? childElements(model.diagrams, "DMNDiagram") : []) to.dropped.add("diagram");
  if (!isFeel(model.typeLanguage)) to.dropped.add("type language", model.typeLanguage);
  if (markers)
    to.carried("a tool's namespaces and marks", "they travel in a knowledge source, for Ruling alone", "note");

  const each = <T extends { name: string }>(parts: T[], key: keyof Location, write: (part: T, to: Builder) => Json) =>
    parts.map((part) => {
      to.location = { [key]: part.name };
      return write(part, to);
    });
  const origin = markers || !model.sourceFormat ? [defined({ ...markersSource, description: markers })] : [];
  const id = model.id ?? model.name;
  const json = to.part(model, {
    vdj: "1.0",
    id,
    name: model.name === id && spellingOf(model).name === false ? undefined : model.name,
    namespace: model.namespace === madeUpNamespace(model) ? undefined : model.namespace,
    version: model.version,
    description: model.description,
    conformance_level: model.conformanceLevel,
    expression_language: model.expressionLanguage,
    exporter: model.exporter,
    exporter_version: model.exporterVersion,
    item_definitions: each(model.itemDefinitions, "itemDefinition", writeItemDefinition),
    input_data: each(model.inputData, "input", (input) => node(input, to, { variable: writeItem(input.variable, to) })),
    decisions: each(model.decisions, "decision", writeDecision),
    business_knowledge_models: each(model.knowledgeModels, "knowledgeModel", writeKnowledgeModel),
    decision_services: each(model.decisionServices, "service", (service) =>
      node(service, to, {
        variable: writeItem(service.variable, to),
        output_decisions: targets(service.outputDecisions, to),
        encapsulated_decisions: targets(service.encapsulatedDecisions, to),
        input_decisions: targets(service.inputDecisions, to),
        input_data: targets(service.inputData, to),
      }),
    ),
    knowledge_sources: each(model.knowledgeSources, "entry", (source) => {
      for (const _ of source.authorityRequirements) to.dropped.add("authority requirement");
      return node(source, to, { type: source.type, owner: source.owner, location_uri: source.locationUri });
    }).concat(origin),
  });
  for (const warning of [...to.warnings, ...to.dropped.addTests(model).warnings("VDJ")]) diagnostics?.push(warning);
  return `${jsonText(json)}\n`;
}

function refuse(what: string, location: Location = {}): never {
  const message = `VDJ has no place for ${what}, and the answers depend on it`;
  throw new RulingError("conversion-refused", message, location, "keep this model as DMN XML");
}

function node(part: GraphElement, to: Builder, fields: Json): Json {
  const spelt = spellingOf(part).id;
  const id = part.id !== part.name ? part.id : spelt === false ? undefined : spelt === "" ? "" : part.id;
  return to.part(part, { id, name: part.name, description: part.description, ...fields });
}

function targets(references: Reference[], to: Builder): string[] {
  return references.map((reference) => {
    if (reference.namespace !== undefined) refuse(`a reference into ${reference.namespace}`, to.location);
    to.dropped.addExtras(reference);
    return reference.target;
  });
}

function requirements(part: Requirements, to: Builder): Json {
  return {
    required_inputs: targets(part.requiredInputs, to),
    required_decisions: targets(part.requiredDecisions, to),
    required_knowledge: targets(part.requiredKnowledge, to),
  };
}

function writeItemDefinition(item: ItemDefinition, to: Builder): Json {
  const { functionItem } = item;
  const language = languageIn(
    [item.allowedValues, item.typeConstraint].filter((each) => !isFeel(each?.expressionLanguage)),
    to,
  );
  if (language) refuse(language, to.location);
  if (item.optional) refuse(`the optional field "${item.name}"`, to.location);
  if (!isFeel(item.typeLanguage)) to.dropped.add("type language", item.typeLanguage);
  return to.part(item, {
    id: item.id,
    name: item.name,
    description: item.description,
    type_ref: item.typeRef,
    is_collection: item.isCollection,
    allowed_values: textOf(item.allowedValues, to),
    type_constraint: textOf(item.typeConstraint, to),
    components: (item.components ?? []).map((component) => writeItemDefinition(component, to)),
    function_item:
      functionItem &&
      to.part(functionItem, {
        parameters: functionItem.parameters.map((parameter) => writeItem(parameter, to)),
        output_type: functionItem.outputTypeRef,
      }),
  });
}

function writeDecision(decision: Decision, to: Builder): Json {
  return node(decision, to, {
    question: decision.question,
    allowed_answers: decision.allowedAnswers,
    variable: writeItem(decision.variable, to),
    ...requirements(decision, to),
    authority_requirements: targets(decision.authorityRequirements, to),
    logic: writeExpression(decision.logic, to),
  });
}

function writeKnowledgeModel(knowledge: KnowledgeModel, to: Builder): Json {
  const { logic } = knowledge;
  const isBare =
    spellingOf(knowledge).encapsulated_logic === "bare" &&
    logic?.parameters.length === 0 &&
    !(logic.functionKind || logic.typeRef || logic.body?.kind === "functionDefinition");
  for (const _ of knowledge.authorityRequirements) to.dropped.add("authority requirement");
  return node(knowledge, to, {
    variable: writeItem(knowledge.variable, to),
    ...requirements(knowledge, to),
    encapsulated_logic: writeExpression((isBare && logic.body) || logic, to),
  });
}
