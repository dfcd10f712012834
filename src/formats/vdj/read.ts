// Reads Verdict Decision JSON 1.0 into a model: the requirements graph and its types.

import { type Diagnostic, diagnostic, RulingError } from "../../diagnostics/index.ts";
import { isRecord } from "../../feel/host/json.ts";
import type {
  Decision,
  DecisionService,
  Definitions,
  Expression,
  GraphElement,
  ItemDefinition,
  KnowledgeModel,
  KnowledgeSource,
  Requirements,
} from "../../model/index.ts";
import { allBoxes } from "../../model/walk.ts";
import { asFunction, Malformed, malformedType, noRequirements, oneOf, unknownLogic } from "../shape.ts";
import { placeIn } from "../source.ts";
import { Fields, UnknownProperty, unlessEmpty } from "./fields.ts";
import { restoreMarkers } from "./markers.ts";
import { readExpression, readItem, tests } from "./read-expression.ts";

export function readVdj(json: unknown, file: string | undefined, diagnostics: Diagnostic[]): Definitions {
  if (!isRecord(json) || json.vdj === undefined) {
    const hint = 'a VDJ document is an object that has "vdj": "1.0"';
    throw new RulingError("not-a-model", 'the JSON is no model: it has no property "vdj"', placeIn(file), hint);
  }
  try {
    return restoreMarkers(readDocument(new Fields(json, "", { file, diagnostics, warned: new Set() })));
  } catch (error) {
    if (error instanceof UnknownProperty) {
      const { code, message, location, hint } = error.diagnostic;
      throw new RulingError(code, message, location, hint);
    }
    if (error instanceof Malformed) throw new RulingError("not-a-model", error.message, placeIn(file));
    throw error;
  }
}

function readDocument(at: Fields): Definitions {
  const format = at.required("vdj");
  if (!/^1(\.|$)/.test(format)) throw new Malformed(`the document is VDJ "${format}", and Ruling reads VDJ 1.0`);
  // An editor finds the JSON Schema by it.
  at.string("$schema");
  const [id, name] = [at.string("id"), at.string("name")];
  if (name === undefined) at.spell("name", false);
  const model = {
    id,
    name: name ?? id ?? "",
    description: at.string("description"),
    namespace: at.string("namespace"),
    version: at.string("version"),
    conformanceLevel: oneOf(["s-feel", "feel"], at.string("conformance_level"), "conformance_level"),
    expressionLanguage: at.string("expression_language"),
    exporter: at.string("exporter"),
    exporterVersion: at.string("exporter_version"),
    imports: [],
    itemDefinitions: parts(at, "item_definitions", readItemDefinition, ({ name }) => malformedType(name)),
    inputData: parts(at, "input_data", (input) => node(input, { variable: input.object("variable", readItem) })),
    decisions: parts(at, "decisions", readDecision, (bare, logic) => ({ ...bare, logic })),
    knowledgeModels: parts(at, "business_knowledge_models", readKnowledgeModel, (bare, logic) => ({
      ...bare,
      logic: asFunction(logic),
    })),
    decisionServices: parts(at, "decision_services", readService),
    knowledgeSources: parts(at, "knowledge_sources", readKnowledgeSource),
  };
  namePositionalBindings(model);
  const isLibrary = model.knowledgeModels.length + model.itemDefinitions.length > 0;
  return at.finish(model, isLibrary ? undefined : "decisions");
}

/** Verdict binds an argument that names no parameter by its position. DMN has no such binding, so it gets the name. */
function namePositionalBindings({
  decisions,
  knowledgeModels,
}: Pick<Definitions, "decisions" | "knowledgeModels">): void {
  const called = new Map(knowledgeModels.flatMap((each) => [each.name, each.id].map((key) => [key, each.logic])));
  for (const box of [...decisions, ...knowledgeModels].flatMap(({ logic }) => allBoxes(logic))) {
    if (box.kind !== "invocation" || box.callee?.kind !== "literalExpression") continue;
    const parameters = called.get(box.callee.text)?.parameters;
    for (const [index, { parameter }] of box.bindings.entries()) parameter.name ||= parameters?.[index]?.name ?? "";
  }
}

/** A malformed part is reported. A type, or a part that has logic, stays, to give an error when it is used. */
function parts<T>(
  at: Fields,
  key: string,
  read: (at: Fields) => T,
  broken?: (bare: GraphElement & Requirements, logic: Expression) => T,
): T[] {
  return at.array(key).flatMap((json, index) => {
    const entry = `${key}[${index}]`;
    try {
      return [read(at.inner(json, entry))];
    } catch (error) {
      if (!(error instanceof Malformed)) throw error;
      const location = { ...placeIn(at.state.file), entry };
      if (!(error instanceof UnknownProperty))
        at.state.diagnostics.push(diagnostic("error", "malformed-model", error.message, location));
      const names = isRecord(json) ? [json.id, json.name].filter((each) => typeof each === "string") : [];
      if (!broken || names.length === 0) return [];
      return [
        broken({ id: names[0], name: names.at(-1)!, ...noRequirements() }, unknownLogic(error.message, undefined)),
      ];
    }
  });
}

function node<const T extends object>(at: Fields, fields: T, logic?: string): T & GraphElement {
  const [id, name] = [at.string("id"), at.required("name")];
  if (!id) at.spell("id", id ?? false);
  return at.finish({ id: id || name, name, description: at.string("description"), ...fields }, logic);
}

const references = (at: Fields, key: string) => at.strings(key).map((target) => ({ target }));

function readRequirements(at: Fields) {
  return {
    requiredInputs: references(at, "required_inputs"),
    requiredDecisions: references(at, "required_decisions"),
    requiredKnowledge: references(at, "required_knowledge"),
  };
}

function readItemDefinition(at: Fields): ItemDefinition {
  return at.finish({
    id: at.string("id"),
    name: at.required("name"),
    description: at.string("description"),
    typeRef: at.type("type_ref"),
    isCollection: at.boolean("is_collection"),
    allowedValues: tests(at.string("allowed_values")),
    typeConstraint: tests(at.string("type_constraint")),
    components: unlessEmpty(at.objects("components", readItemDefinition)),
    functionItem: at.object("function_item", (item) =>
      item.finish({ parameters: item.objects("parameters", readItem), outputTypeRef: item.type("output_type") }),
    ),
  });
}

function readDecision(at: Fields): Decision {
  return node(
    at,
    {
      question: at.string("question"),
      allowedAnswers: at.string("allowed_answers"),
      variable: at.object("variable", readItem),
      ...readRequirements(at),
      authorityRequirements: references(at, "authority_requirements"),
      logic: at.object("logic", readExpression),
    },
    "logic",
  );
}

function readKnowledgeModel(at: Fields): KnowledgeModel {
  const logic = at.object("encapsulated_logic", readExpression);
  if (logic && logic.kind !== "functionDefinition") at.spell("encapsulated_logic", "bare");
  return node(
    at,
    {
      variable: at.object("variable", readItem),
      ...readRequirements(at),
      authorityRequirements: [],
      logic: logic && asFunction(logic),
    },
    "encapsulated_logic",
  );
}

function readService(at: Fields): DecisionService {
  return node(at, {
    variable: at.object("variable", readItem),
    outputDecisions: references(at, "output_decisions"),
    encapsulatedDecisions: references(at, "encapsulated_decisions"),
    inputDecisions: references(at, "input_decisions"),
    inputData: references(at, "input_data"),
  });
}

function readKnowledgeSource(at: Fields): KnowledgeSource {
  return node(at, {
    type: at.string("type"),
    owner: at.string("owner"),
    locationUri: at.string("location_uri"),
    authorityRequirements: [],
  });
}
