// Writes a model as Markdown. What was written is read back, and is given out only if it means the same.
import { type Diagnostic, diagnostic, RulingError } from "../../diagnostics/index.ts";
import { importsModel, madeUpNamespace, mayBeImport, namesOnlyFile } from "../../model/imports.ts";
import type { DecisionService, Definitions, Element, Reference } from "../../model/index.ts";
import { ZEN } from "../../model/jdm.ts";
import { Dropped } from "../dropped.ts";
import { isFeel } from "../namespaces.ts";
import { childElements } from "../xml.ts";
import {
  feelMeaning,
  isSameMeaning,
  type ModelScope,
  modelScope,
  statedType,
  typeMeaning,
  valueMeaning,
} from "./meaning.ts";
import { readMarkdown } from "./read.ts";
import type { Owner } from "./requirements.ts";
import { type WrittenDialect, writtenDialect } from "./write-dialect.ts";
import { headingText, sectionText, styles, type WriteScope } from "./write-logic.ts";
import {
  compareRequirements,
  placeOf,
  refuse,
  targetFinder,
  withAllInputs,
  withoutDrawings,
} from "./write-requirements.ts";
import { testSections } from "./write-tests.ts";
import { codeBlock, inlineText, namesText, nameText, proseText, recordsText, settingsText } from "./write-text.ts";
import { typeTables, typeText } from "./write-types.ts";

export interface MarkdownOptions {
  /** Receives warnings that name what was dropped, and what was written as XML. */
  diagnostics?: Diagnostic[];
  /** The models that this one imports. A requirement names their elements by id, and Markdown by name. */
  imports?: readonly Definitions[];
}

/** Gives Markdown that answers as the model does, or throws a `RulingError` that says why there is none. */
export function writeMarkdown(source: Definitions, { diagnostics, imports = [] }: MarkdownOptions = {}): string {
  if (source.expressionLanguage === ZEN) refuse("it is a GoRules graph, whose edges and settings decide its answers");
  if (source.imports.some((each) => importsModel(each) && !each.name)) refuse("an import has no name");
  const absent = source.imports
    .filter(importsModel)
    .find((each) => !namesOnlyFile(each) && !imports.some((model) => mayBeImport(each, model)));
  if (absent) {
    const message = `the imported model "${absent.name}" was not found, and Markdown needs the names of its elements`;
    throw new RulingError(
      "conversion-refused",
      message,
      {},
      "pass it in `imports`, or allow its folder with --import-root",
    );
  }
  const dropped = new Dropped();
  const dialect = writtenDialect(source);
  const model = withAllInputs(withoutDrawings(source, dropped));
  const scope = modelScope(model, dialect.hasQuirks);
  const drafts = new Map<Owner, WriteScope>(
    ownersOf(model).map((owner) => [owner, { ...scope, style: "short", carried: new Set() }]),
  );
  let spellsOutTypes = true;
  for (;;) {
    const text = documentText(model, dialect, scope, drafts, spellsOutTypes);
    const { back, errors } = readBack(text);
    // An input's own rows list every field that may be read, and a named type does not.
    if (spellsOutTypes && [...errors.values()].some(({ code }) => code === "unknown-name")) {
      spellsOutTypes = false;
      continue;
    }
    const backScope = { ...modelScope(back, dialect.hasQuirks), isFeelDefault: scope.isFeelDefault };
    const twins = new Map(ownersOf(back).map((owner) => [owner.id, ownerMeaning(owner, backScope)]));
    const changed = ownersOf(model).filter(
      (owner) => errors.has(owner.id) || !isSameMeaning(ownerMeaning(owner, scope), twins.get(owner.id)),
    );
    for (const owner of changed) {
      const style = styles[styles.indexOf(drafts.get(owner)!.style) + 1];
      if (!style)
        refuse(errors.get(owner.id)?.message ?? `"${owner.name}" would not read back the same`, placeOf(owner, model));
      drafts.set(owner, { ...scope, style, carried: new Set() });
    }
    if (changed.length > 0) continue;
    compareRest(model, back, imports, errors);
    compareRequirements(source, model, back, { imported: imports, hasQuirks: dialect.hasQuirks }, dropped);
    for (const each of report(dialect.rest, drafts, dropped)) diagnostics?.push(each);
    return text;
  }
}

/** In the order of the source, where it has one. */
function ownersOf({ decisions, knowledgeModels, positions }: Definitions): Owner[] {
  const lines = new Map(positions?.parts?.map(({ name, line }) => [name, line]));
  return [...decisions, ...knowledgeModels].sort((a, b) => (lines.get(a.name) ?? 0) - (lines.get(b.name) ?? 0));
}

function documentText(
  model: Definitions,
  dialect: WrittenDialect,
  { items }: ModelScope,
  drafts: Map<Owner, WriteScope>,
  spellsOutTypes: boolean,
): string {
  const { id, name, namespace, version, conformanceLevel, expressionLanguage, exporter } = model;
  const settings = settingsText({
    Id: id !== name && id && inlineText(id),
    Namespace: namespace !== madeUpNamespace(model) && namespace && inlineText(namespace),
    Version: version && inlineText(version),
    Dialect: dialect.name,
    "Conformance level": conformanceLevel,
    "Expression language":
      (dialect.hasQuirks || !isFeel(expressionLanguage)) && expressionLanguage && inlineText(expressionLanguage),
    Exporter: exporter && inlineText(exporter),
  });
  const imports = model.imports.filter(importsModel).map((each) => ({
    Name: nameText(each.name),
    File: inlineText(each.locationUri ?? ""),
    Namespace: namesOnlyFile(each) ? undefined : inlineText(each.namespace),
    Note: inlineText(each.description?.trim() ?? ""),
  }));
  const { inputs, types } = typeTables(model, items, spellsOutTypes);
  const tables = Object.entries({ Imports: recordsText(imports), Types: types, Inputs: inputs });
  const blocks = [
    `# ${inlineText(name.trim() || "Model")}`,
    proseText(model.description),
    settings,
    dialect.markers && codeBlock("dmn", dialect.markers),
    ...tables.flatMap(([heading, table]) => (table ? [`## ${heading}`, table] : [])),
    ...Array.from(drafts, ([owner, scope]) => ownerText(owner, model, scope)),
    ...model.decisionServices.map((service) => serviceText(service, model, items)),
    ...testSections(model),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

const identity = ({ id, name, variable }: Owner | DecisionService) => ({
  Id: id !== name && inlineText(id),
  Variable: variable?.name && variable.name !== name && nameText(variable.name),
});

function ownerText(owner: Owner, model: Definitions, scope: WriteScope): string {
  const { name, variable, description, logic } = owner;
  const prose = proseText(
    description,
    ...("question" in owner ? [owner.question] : []),
    ...("allowedAnswers" in owner ? [owner.allowedAnswers] : []),
  );
  const takesFunction = "knowledgeModel" in placeOf(owner, model);
  if (logic)
    return sectionText(
      { level: 2, variable: { ...variable, name }, prose, settings: identity(owner), takesFunction },
      logic,
      scope,
    );
  if (takesFunction) refuse(`the knowledge model "${name}" has no logic`, placeOf(owner, model));
  const settings = { ...identity(owner), Type: typeText(variable?.typeRef, scope.items), "Given by": "caller" };
  return [headingText(2, name), prose, settingsText(settings)].filter(Boolean).join("\n\n");
}

function serviceText(
  service: DecisionService,
  { inputData, decisions }: Definitions,
  items: ModelScope["items"],
): string {
  const elements = [...inputData, ...decisions];
  const names = (references: Reference[]) =>
    namesText(
      references.map(({ target }) => {
        const name = elements.find(({ id }) => id === target)?.name;
        return elements.filter((each) => each.name === name).length === 1 ? name! : target;
      }),
    );
  const settings = {
    ...identity(service),
    Type: typeText(service.variable?.typeRef, items),
    Outputs: names(service.outputDecisions),
    Inputs: names([...service.inputData, ...service.inputDecisions]),
  };
  return [headingText(2, service.name), proseText(service.description), settingsText(settings)]
    .filter(Boolean)
    .join("\n\n");
}

function readBack(text: string): { back: Definitions; errors: Map<string, RulingError> } {
  const errors = new Map<string, RulingError>();
  try {
    return { back: readMarkdown(text, undefined, [], { onError: (error, id) => errors.set(id, error) }), errors };
  } catch (error) {
    if (!(error instanceof RulingError)) throw error;
    refuse(error.message);
  }
}

const variableMeaning = ({ id, name, variable }: Definitions["inputData"][number]) => [
  id,
  name,
  variable?.name || name,
  variable?.optional === true,
];

function ownerMeaning(owner: Owner, scope: ModelScope): unknown[] {
  return [variableMeaning(owner), !owner.logic, valueMeaning(owner.variable?.typeRef, owner.logic, scope)];
}

/** Refuses a model whose inputs, types, services or examples would change. */
function compareRest(
  model: Definitions,
  back: Definitions,
  imports: readonly Definitions[],
  errors: Map<string, RulingError>,
): void {
  for (const { message } of errors.values()) refuse(message);
  const targetOf = targetFinder(model, imports);
  const meanings = ({ inputData, itemDefinitions, decisionServices, examples = [] }: Definitions) => {
    const typed = (each: (typeof inputData)[number]) => [variableMeaning(each), statedType(each.variable?.typeRef)];
    const cells = examples.flatMap(({ inputs, answers, expected }) =>
      [...inputs, ...answers, ...expected].map(({ feel }) => feel),
    );
    return new Map<string, unknown>([
      ...inputData.map((input) => [`the input "${input.id}"`, typed(input)] as const),
      ...itemDefinitions.map((item) => [`the type "${item.name}"`, typeMeaning(item)] as const),
      ...decisionServices.map((service) => {
        const edges = [service.outputDecisions, [...service.inputData, ...service.inputDecisions]];
        return [`the service "${service.id}"`, [typed(service), edges.map((each) => each.map(targetOf))]] as const;
      }),
      ["the examples", cells.sort().map(feelMeaning)],
    ]);
  };
  const after = meanings(back);
  for (const [part, meaning] of meanings(model))
    if (!isSameMeaning(meaning, after.get(part))) refuse(`${part} would not read back the same`);
}

function report(model: Definitions, drafts: Map<Owner, WriteScope>, dropped: Dropped): Diagnostic[] {
  const carried = new Set<object>([...drafts.values()].flatMap((scope) => [...scope.carried]));
  const elements = new Set<object>([
    model,
    ...model.inputData,
    ...model.decisions,
    ...model.knowledgeModels,
    ...model.decisionServices,
  ]);
  const described = ["itemDefinitions", "components", "imports", "entries", "rules"];
  const skipped = [
    "attributes",
    "extensions",
    "otherElements",
    "diagrams",
    "knowledgeSources",
    "positions",
    "examples",
    "properties",
    "origin",
    "prefixes",
    "when",
    "then",
  ];
  const count = (part: unknown, key: string): void => {
    if (typeof part !== "object" || part === null || carried.has(part) || skipped.includes(key)) return;
    if (Array.isArray(part)) {
      for (const each of part) count(each, key);
      return;
    }
    // An agent's components are keyed by names that the model chose.
    if (key === "outputType") return;
    dropped.addExtras(
      part as Element,
      elements.has(part) ? { id: true, description: true } : described.includes(key) ? { description: true } : {},
    );
    for (const [inner, value] of Object.entries(part)) count(value, inner);
  };
  count(model, "");
  for (const { name } of model.knowledgeSources) dropped.add("knowledge source", name);
  for (const { name } of model.imports.filter((each) => !importsModel(each)))
    dropped.add("import of another kind", name);
  for (const _ of model.diagrams ? childElements(model.diagrams, "DMNDiagram") : []) dropped.add("diagram");
  const message = "Markdown has no plain form for some of this logic, so it is written as a block of DMN XML";
  const asXml = [...drafts].filter(([, scope]) => scope.carried.size > 0);
  const notes = asXml.map(([owner]) =>
    diagnostic("note", "conversion-carried", message, {
      [model.knowledgeModels.includes(owner as never) ? "knowledgeModel" : "decision"]: owner.name,
    }),
  );
  return [...notes, ...dropped.warnings("Markdown")];
}
