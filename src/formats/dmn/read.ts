// Reads DMN XML into a model: the requirements graph and its types.
import { type Diagnostic, diagnostic, didYouMean, RulingError } from "../../diagnostics/index.ts";
import { decodedUri } from "../../model/imports.ts";
import type {
  Decision,
  DecisionService,
  Definitions,
  Expression,
  GraphElement,
  Import,
  ItemDefinition,
  KnowledgeModel,
  KnowledgeSource,
  Reference,
  Requirements,
  XmlElement,
} from "../../model/index.ts";
import {
  dmnVersionOf,
  dmnVersions,
  isDiagramNamespace,
  isFeelNamespace,
  isKieNamespace,
  isLaterDraft,
  RULING,
  VERDICT,
} from "../namespaces.ts";
import { asFunction, Malformed, malformedType, noRequirements, oneOf, unknownLogic } from "../shape.ts";
import { placeIn } from "../source.ts";
import { attributeOf, childElements, parseXml } from "../xml.ts";
import { Cursor, type DmnReadState, startDmnRead } from "./cursor.ts";
import { readExpression, readItem, readOperand } from "./read-expression.ts";
import { readTests, ruleConsumer } from "./read-table.ts";
import { upgradeDmn10 } from "./upgrade.ts";

/** The children of <definitions> and <decision> that are kept as XML. */
const artifacts = "group textAnnotation association elementCollection performanceIndicator organizationUnit".split(" ");
const decisionLinks =
  "supportedObjective impactedPerformanceIndicator decisionMaker decisionOwner usingProcess usingTask".split(" ");

const graphElements = ["inputData", "decision", "businessKnowledgeModel", "decisionService", "knowledgeSource"];

export function readDmn(text: string, file: string | undefined, diagnostics: Diagnostic[]): Definitions {
  let kie: string | undefined;
  const onDeclare = (prefixes: Record<string, string>) => {
    kie ??= Object.values(prefixes).find(isKieNamespace);
  };
  const options = { file, limits: { fileSize: Infinity }, onDeclare };
  let state = startDmnRead(file, []);
  let model = readDefinitions(parseXml(text, { ...options, consume: ruleConsumer(state) }), state);
  // What is kept as XML must be whole, and the first pass took the rules out of its tables.
  if (state.keepsXml) {
    state = startDmnRead(file, []);
    model = readDefinitions(parseXml(text, options), state);
  }
  for (const each of state.diagnostics) diagnostics.push(each);
  return kie ? withNamespace(model, kie) : model;
}

/** KIE's editor may declare its namespace only where it uses it. A dialect is chosen by those of the root. */
function withNamespace(model: Definitions, namespace: string): Definitions {
  const { prefixes = {} } = model;
  if (Object.values(prefixes).includes(namespace)) return model;
  let prefix = "kie";
  while (Object.hasOwn(prefixes, prefix)) prefix += "_";
  return { ...model, prefixes: { ...prefixes, [prefix]: namespace } };
}

function readDefinitions(written: XmlElement, state: DmnReadState): Definitions {
  const { file } = state;
  const version = dmnVersionOf(written.namespace);
  const root = version === "1.1" && written.name === "Definitions" ? upgradeDmn10(written) : written;
  if (root.name !== "definitions" || !version) {
    const found = `<${root.name}> in ${root.namespace ? `the namespace ${root.namespace}` : "no namespace"}`;
    const hint = "a model's root is <definitions>, in the namespace of DMN 1.0 to 1.7";
    throw new RulingError("not-a-model", `the XML is no DMN model: its root is ${found}`, placeIn(file), hint);
  }
  const at = new Cursor(root, state);
  const parts = <T>(name: string, read: (at: Cursor) => T, broken?: (at: Cursor, logic: Expression) => T): T[] =>
    at.each(name, (part) => guarded(part, read, broken)).filter((part) => part !== undefined);
  const origin = at.attribute("dmnVersion", RULING);
  state.isDraft = isLaterDraft(root.namespace);
  if (state.isDraft) at.attribute("dmnVersion");
  const model: Definitions = at.finish(
    {
      name: at.attribute("name") ?? attributeOf(root, "id") ?? "",
      namespace: at.attribute("namespace"),
      dmnVersion: dmnVersions.find((each) => each === origin) ?? version,
      sourceFormat: at.attribute("sourceFormat", RULING) === "vdj" ? "vdj" : undefined,
      version: at.attribute("version", VERDICT),
      conformanceLevel: guarded(at, conformanceLevel),
      expressionLanguage: at.attribute("expressionLanguage"),
      typeLanguage: at.attribute("typeLanguage"),
      exporter: at.attribute("exporter"),
      exporterVersion: at.attribute("exporterVersion"),
      prefixes: root.prefixes,
      imports: parts("import", readImport),
      itemDefinitions: parts("itemDefinition", readItemDefinition, ({ xml }) => malformedType(identify(xml).name)),
      inputData: parts("inputData", (input) => node(input, { variable: input.one("variable", readItem) })),
      decisions: parts("decision", readDecision, (part, logic) => ({ ...bare(part), logic })),
      knowledgeModels: parts("businessKnowledgeModel", readKnowledgeModel, (part, logic) => ({
        ...bare(part),
        logic: asFunction(logic),
      })),
      decisionServices: parts("decisionService", readService),
      knowledgeSources: parts("knowledgeSource", readKnowledgeSource),
      elementOrder: childElements(root)
        .filter(({ name }) => graphElements.includes(name))
        .map((element) => identify(element).id),
      diagrams: at.take(({ name, namespace }) => name === "DMNDI" && isDiagramNamespace(namespace))[0],
    },
    artifacts,
  );
  const [strange] = model.otherElements?.filter(({ name }) => !artifacts.includes(name)) ?? [];
  if (strange && model.elementOrder!.length + model.itemDefinitions.length === 0) {
    const message = `the model holds nothing that DMN defines: <${strange.name}> is no element of its namespace`;
    throw new RulingError("not-a-model", message, placeIn(file), didYouMean(strange.name, graphElements));
  }
  settleReferences(model, state);
  settleTypes(model, state);
  return model;
}

/** A malformed part is reported. A type, or a part that has logic, stays, to give an error when it is used. */
function guarded<T>(at: Cursor, read: (at: Cursor) => T, broken?: (at: Cursor, logic: Expression) => T) {
  try {
    return read(at);
  } catch (error) {
    if (!(error instanceof Malformed)) throw error;
    const location = { ...placeIn(at.state.file), entry: `${at.xml.name} "${identify(at.xml).name}"` };
    at.state.diagnostics.push(diagnostic("error", "malformed-model", error.message, location));
    return broken?.(at, unknownLogic(error.message, undefined));
  }
}

function conformanceLevel(at: Cursor) {
  return oneOf(["s-feel", "feel"], at.attribute("conformanceLevel", VERDICT)?.toLowerCase(), "conformanceLevel");
}

function identify(xml: XmlElement): GraphElement {
  const [id, name] = [attributeOf(xml, "id", RULING) ?? attributeOf(xml, "id"), attributeOf(xml, "name")];
  return { id: id || (name ?? ""), name: name ?? id ?? "" };
}

function bare({ xml }: Cursor): GraphElement & Requirements {
  return {
    ...identify(xml),
    ...noRequirements(),
  };
}

function node<const T extends object>(at: Cursor, fields: T, expected: string[] = []): T & GraphElement {
  at.attribute("name");
  return at.finish({ ...identify(at.xml), ...fields }, expected);
}

function readImport(at: Cursor): Import {
  const fields = {
    // DMN 1.1 gives an import no name, so KIE and Trisotech add one in a namespace of their own.
    name: at.attribute("name") ?? at.xml.attributes.find(({ name }) => name === "name")?.value ?? "",
    namespace: at.attribute("namespace") ?? "",
    locationUri: at.attribute("locationURI"),
    importType: at.attribute("importType"),
  };
  return at.finish(fields, []);
}

/** A child of DMN's own, or the same in Ruling's namespace where the file's version has no place for it. */
function oneOrCarried<T>(at: Cursor, name: string, read: (at: Cursor) => T): T | undefined {
  return at.one(name, read) ?? at.extension(name, RULING, read)[0];
}

function readItemDefinition(at: Cursor): ItemDefinition {
  if (at.flag("isRange")) throw new Malformed("Ruling does not run a type with isRange, which came after DMN 1.6");
  const components = at.each("itemComponent", readItemDefinition);
  const fields = {
    name: at.attribute("name") ?? "",
    typeRef: at.text("typeRef")?.trim() ?? at.attribute("typeRef") ?? at.attribute("typeRef", RULING),
    typeLanguage: at.attribute("typeLanguage"),
    isCollection: at.flag("isCollection"),
    optional: at.flag("optional", RULING),
    allowedValues: oneOrCarried(at, "allowedValues", readTests),
    typeConstraint: oneOrCarried(at, "typeConstraint", readTests),
    components: components.length > 0 ? components : undefined,
    functionItem: oneOrCarried(at, "functionItem", (item) =>
      item.finish({ parameters: item.each("parameters", readItem), outputTypeRef: item.attribute("outputTypeRef") }),
    ),
  };
  return at.finish(fields, []);
}

/** Completes `at`, which is the pointer itself or the requirement around it. */
function reference(at: Cursor, href: string | undefined, role?: Reference["role"]): Reference {
  if (href === undefined) throw new Malformed(`<${at.xml.name}> has no href`);
  const hash = href.indexOf("#");
  const namespace = hash > 0 ? href.slice(0, hash).trim() : undefined;
  const found = at.finish({ target: href.slice(hash + 1).trim(), namespace: namespace || undefined, role }, []);
  at.state.references.push(found);
  return found;
}

const pointer = (at: Cursor) => reference(at, at.attribute("href"));

/** The references in the requirements of one kind, each with the name of the child that holds its href. */
function requirements(at: Cursor, kind: string): [string, Reference][] {
  const read = (requirement: Cursor) =>
    requirement
      .take(({ name }) => /^required(Input|Decision|Knowledge|Authority)$/.test(name))
      // An authority bears on no answer, so one that points nowhere is no fault of its decision.
      .filter((child) => kind !== "authorityRequirement" || attributeOf(child, "href") !== undefined)
      .map((child): [string, Reference] => {
        requirement.adopt(child.comments);
        const hasRole = kind === "authorityRequirement" && child.name !== "requiredAuthority";
        const role = hasRole ? (child.name as Reference["role"]) : undefined;
        return [child.name, reference(requirement, attributeOf(child, "href"), role)];
      });
  return [...at.each(kind, read), ...at.extension(kind, RULING, read)].flat();
}

const authorities = (at: Cursor) => requirements(at, "authorityRequirement").map(([, found]) => found);

function readRequirements(at: Cursor): Requirements {
  const all = [...requirements(at, "informationRequirement"), ...requirements(at, "knowledgeRequirement")];
  const named = (wanted: string) => all.filter(([name]) => name === wanted).map(([, found]) => found);
  return {
    requiredInputs: named("requiredInput"),
    requiredDecisions: named("requiredDecision"),
    requiredKnowledge: named("requiredKnowledge"),
    authorityRequirements: authorities(at),
  };
}

function readDecision(at: Cursor): Decision {
  const [agent] = at.extension("agentDecision", VERDICT, ({ xml }) => readExpression(xml, at.state));
  const logic = readOperand(at);
  const isBlank = logic?.kind === "literalExpression" && logic.text.trim() === "";
  if (agent && logic && !isBlank) throw new Malformed(`the decision has both an agent decision and a ${logic.kind}`);
  const fields = {
    question: at.text("question"),
    allowedAnswers: at.text("allowedAnswers"),
    variable: at.one("variable", readItem),
    ...readRequirements(at),
    logic: agent ?? logic ?? strangeLogic(at),
  };
  return node(at, fields, decisionLinks);
}

/** In a decision with no logic, an element that DMN does not define stands where the logic would. */
function strangeLogic(at: Cursor): Expression | undefined {
  const known = ["description", ...decisionLinks];
  const last = childElements(at.xml).findLast(({ name }) => !known.includes(name));
  const [strange] = at.take((child) => child === last);
  return strange && readExpression(strange, at.state);
}

function readKnowledgeModel(at: Cursor): KnowledgeModel {
  const logic = readOperand(at);
  return node(at, {
    variable: at.one("variable", readItem),
    logic: logic && asFunction(logic),
    ...readRequirements(at),
  });
}

function readService(at: Cursor): DecisionService {
  return node(at, {
    variable: at.one("variable", readItem),
    outputDecisions: at.each("outputDecision", pointer),
    encapsulatedDecisions: at.each("encapsulatedDecision", pointer),
    inputDecisions: at.each("inputDecision", pointer),
    inputData: at.each("inputData", pointer),
  });
}

function readKnowledgeSource(at: Cursor): KnowledgeSource {
  return node(at, {
    type: at.text("type"),
    owner: at.attribute("owner", RULING) ?? at.one("owner", (owner) => owner.attribute("href")),
    locationUri: at.attribute("locationURI"),
    authorityRequirements: authorities(at),
  });
}

function settleReferences(model: Definitions, { references, ids }: DmnReadState): void {
  const known = new Set(model.elementOrder);
  for (const each of references) {
    if (each.namespace === model.namespace) delete each.namespace;
    const local = each.namespace === undefined ? ids.get(each.target) : undefined;
    each.target = local ?? (known.has(each.target) ? each.target : decodedUri(each.target));
  }
}

/** DMN 1.1 names a type by an XML prefix, and many files that were upgraded from it still do. */
function settleTypes(model: Definitions, { qualifiedTypes }: DmnReadState): void {
  const declared = new Set(model.itemDefinitions.map(({ name }) => name));
  for (const { part, key, prefixes } of qualifiedTypes) {
    const written = part[key] as string;
    if (declared.has(written)) continue;
    const prefix = written.slice(0, written.indexOf(":")).trim();
    const local = written.slice(written.indexOf(":") + 1).trim();
    const namespace = [prefixes, model.prefixes].find((each) => each && Object.hasOwn(each, prefix))?.[prefix];
    const imported = model.imports.find((each) => each.namespace === namespace && namespace !== model.namespace);
    if (imported) part[key] = imported.name ? `${imported.name}.${local}` : local;
    else if (model.dmnVersion === "1.1" || declared.has(local)) part[key] = local;
    else if (prefix === "feel" || isFeelNamespace(namespace ?? "")) part[key] = local;
  }
}
