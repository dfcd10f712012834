// Reads a model written in Markdown: its sections, and the elements of its graph.
import { type Diagnostic, didYouMean, RulingError } from "../../diagnostics/index.ts";
import type { Definitions, FunctionDefinition, ItemDefinition } from "../../model/index.ts";
import { positionOf, type SourcePart } from "../../model/positions.ts";
import { foldName } from "../../rows/cell.ts";
import { hasProcessVariables } from "../namespaces.ts";
import { defined, noRequirements } from "../shape.ts";
import { placeIn, withinStack } from "../source.ts";
import type { CellReading } from "../spreadsheet/cell-readings.ts";
import { Names } from "../spreadsheet/names.ts";
import { withMarkers } from "../vdj/markers.ts";
import { malformed, scanBlocks, type Table } from "./blocks.ts";
import { plainText } from "./inline.ts";
import { readHead, readImports } from "./read-head.ts";
import { type Declaration, declare, readLogic } from "./read-logic.ts";
import { completeService, type WrittenService } from "./read-service.ts";
import { outputsOf, withFormats } from "./read-table.ts";
import { readExamples, readProperties } from "./read-tests.ts";
import { type ReadScope, Types } from "./read-types.ts";
import { NameIndex, type Read } from "./requirements.ts";
import { within } from "./scope.ts";
import {
  codeBlocksIn,
  holdsLogic,
  RESERVED,
  reservedLike,
  type Section,
  Settings,
  sectionsOf,
  tablesIn,
  withSubsections,
} from "./sections.ts";

/** Takes the error of one element, by its id, so that the reader goes on to the next. */
export type OnError = (error: RulingError, id: string) => void;

export interface MarkdownReadOptions {
  onError?: OnError;
  /** Receives each cell of the decision tables beside the FEEL that it was read as. */
  cells?: CellReading[];
}

const rethrow: OnError = (error) => {
  throw error;
};

/** Throws a `RulingError`, with the line and the character, at the first thing that it cannot be sure of. */
export function readMarkdown(
  text: string,
  file: string | undefined,
  diagnostics: Diagnostic[],
  { onError = rethrow, cells }: MarkdownReadOptions = {},
): Definitions {
  const warnings: Diagnostic[] = [];
  try {
    const model = withinStack(file, () => readDocument(sectionsOf(scanBlocks(text)), file, warnings, onError, cells));
    for (const each of warnings) diagnostics.push({ ...each, location: { ...placeIn(file), ...each.location } });
    return model;
  } catch (error) {
    if (!(error instanceof RulingError)) throw error;
    throw new RulingError(error.code, error.message, { ...placeIn(file), ...error.location }, error.hint);
  }
}

const reservedName = ({ heading }: Section) =>
  RESERVED.find((name) => foldName(name) === foldName(heading.text.replace(/:$/, "")));

function readDocument(
  root: Section,
  file: string | undefined,
  diagnostics: Diagnostic[],
  onError: OnError,
  readings: CellReading[] | undefined,
): Definitions {
  const stray = root.children.find((section) => section.heading.level > 2 && holdsLogic(section));
  const loose = stray?.heading ?? tablesIn(root)[0] ?? codeBlocksIn(root).find(({ language }) => language !== "dmn");
  if (loose) throw malformed("this logic belongs to no decision", loose, 'put a heading such as "## Price" above it');
  const sections = root.children.filter(({ heading }) => heading.level === 2);
  if (sections.length === 0) {
    const hint = 'each decision is a heading such as "## Price", with a table or a feel block under it';
    throw new RulingError("not-a-model", "the Markdown holds no decision", { line: 1, character: 1 }, hint);
  }
  const reserved = (name: (typeof RESERVED)[number]) => sections.filter((section) => reservedName(section) === name);
  const tablesOf = (name: (typeof RESERVED)[number]): Table[] =>
    reserved(name).flatMap((section) => {
      const all = withSubsections(section);
      const wrong =
        all.flatMap(codeBlocksIn)[0] ??
        all
          .flatMap(({ blocks }) => blocks)
          .find((each) => each.kind === "prose" && /^\s*[-*+] /.test(each.text) && !holdsLogic(section));
      if (wrong)
        throw malformed(
          `"## ${name}" holds a table whose first column is Name`,
          wrong,
          `a decision of this name is written ## \`${name}\``,
        );
      return all.flatMap(tablesIn);
    });

  const settings = new Settings(root);
  const parts: SourcePart[] = [];
  const positions = { line: root.heading.line, character: root.heading.character, parts };
  const model = readHead(root, settings, file);
  model.imports = readImports(tablesOf("Imports"), parts);
  const cells = withFormats({ names: new Names(), diagnostics, formats: {} }, settings);
  const description = settings.finish();
  const types = new Types(model, parts, { types: tablesOf("Types"), inputs: tablesOf("Inputs") }, cells);

  const declarations = sections.filter((section) => !reservedName(section)).map((section) => declare(section, types));
  const scope = scopeOf(model, declarations, {
    ...cells,
    types,
    items: types.items,
    readings,
    variables: [],
    outputs: new Map(),
    results: [],
  });
  const ids = new Set(model.inputData.map(({ id }) => id));
  const services = declarations.flatMap((declared) => {
    const id = declared.settings.text("Id") ?? declared.variable.name;
    if (ids.has(id) || !declared.variable.name)
      throw malformed(id ? `"${id}" is declared twice` : "the heading has no name", declared.part);
    ids.add(id);
    parts.push(declared.part);
    return attempt(id, onError, () => addElement(model, declared, id, scope)) ?? [];
  });

  const [markers] = codeBlocksIn(root);
  const marked = markers ? withMarkers(model, markers.text) : model;
  addRequirements(marked, types, (error, id) => {
    const { code, message, location, hint } = error;
    onError(new RulingError(code, message, { ...location, ...positionOf(positions, location) }, hint), id);
  });
  for (const written of services) attempt(written.service.id, onError, () => completeService(written, marked));
  const examples = reserved("Examples").flatMap((section) => readExamples(section, marked, scope));
  const properties = reserved("Properties").flatMap(readProperties);
  const unlessEmpty = <Item>(items: Item[]) => (items.length > 0 ? items : undefined);
  return defined({
    ...marked,
    description,
    examples: unlessEmpty(examples),
    properties: unlessEmpty(properties),
    positions,
  });
}

function attempt<Result>(id: string, onError: OnError, read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof RulingError)) throw error;
    return void onError(error, id);
  }
}

/** Every name of the model, and the outputs of its tables, which another table's header may name. */
function scopeOf(model: Definitions, declarations: Declaration[], empty: ReadScope): ReadScope {
  const inputs = model.inputData.flatMap(({ name, variable }) => [{ ...variable, name }, variable!]);
  const outputs = new Map<string, { decision: string; expression: string }[]>();
  const results = new Map<string, () => string[]>();
  const scope = {
    ...within(empty, [...model.imports, ...inputs, ...declarations.map(({ variable }) => variable)]),
    outputs,
    results: [results],
  };
  const { names } = scope;
  const addFields = ({ components = [] }: ItemDefinition): void => {
    for (const each of components) names.addField(each.name);
    components.forEach(addFields);
  };
  model.itemDefinitions.forEach(addFields);
  for (const { section, variable, parameters } of declarations) {
    for (const { heading } of withSubsections(section)) names.addField(plainText(heading.text));
    for (const { name, expression, cells } of parameters ? [] : outputsOf(section, variable.name, names)) {
      names.addField(name);
      results.set(expression, cells);
      if (hasProcessVariables(model)) {
        names.add(name);
        results.set(names.escape(name), cells);
      } else outputs.set(name, [...(outputs.get(name) ?? []), { decision: variable.name, expression }]);
    }
  }
  return scope;
}

/** Gives a decision service, which can be completed only once the requirements are known. */
function addElement(
  model: Definitions,
  declared: Declaration,
  id: string,
  scope: ReadScope,
): WrittenService | undefined {
  const { section, settings, parameters, part } = declared;
  const { name } = declared.variable;
  const variable = { ...declared.variable, name: settings.text("Variable") ?? name };
  const element = () => defined({ id, name, variable, description: settings.finish() });
  const isBare = !holdsLogic(section) && !parameters;
  const outputs = isBare ? settings.take("Outputs") : undefined;
  if (outputs) {
    const inputs = settings.take("Inputs");
    const service = { ...element(), outputDecisions: [], encapsulatedDecisions: [], inputDecisions: [], inputData: [] };
    part.kind = "service";
    model.decisionServices.push(service);
    return { service, outputs, inputs };
  }
  part.kind = parameters ? "knowledgeModel" : "decision";
  const givenBy = isBare ? settings.take("Given by") : undefined;
  if (givenBy && !/^(?:the )?caller$/i.test(plainText(givenBy.value)))
    throw malformed('"Given by" takes only "caller"', givenBy);
  const meant = parameters || section.heading.text.startsWith("`") ? undefined : reservedLike(name);
  const [table] = tablesIn(section);
  if (meant && !givenBy && (isBare || (table && (meant === "Examples" || /^name$/i.test(table.header.cells[0])))))
    throw malformed(
      `"${name}" is nearly the reserved heading "${meant}"`,
      part,
      `write "## ${meant}" or, for a decision, ## \`${name}\``,
    );
  const logic = givenBy ? undefined : readLogic(declared, scope);
  if (parameters) model.knowledgeModels.push({ ...element(), ...noRequirements(), logic: logic as FunctionDefinition });
  else model.decisions.push(defined({ ...element(), ...noRequirements(), logic }));
  return undefined;
}

function addRequirements(model: Definitions, types: Types, onError: OnError): void {
  const index = new NameIndex(model);
  // The engine reports unknown names itself, except where it would take them from the caller.
  const isOpen = model.inputData.length === 0 || hasProcessVariables(model);
  const listed = new Map([...types.ofInputs].map((item) => [item.name, item]));
  const typeOfInput = new Map(model.inputData.map(({ name, variable }) => [name, listed.get(variable?.typeRef ?? "")]));
  const unknownField = ({ path: [name, ...fields], location, isInFilter }: Read): RulingError | undefined => {
    let item = isInFilter ? undefined : typeOfInput.get(name);
    for (const field of fields) {
      const known = item?.components?.map((each) => each.name);
      if (known && !known.includes(field)) {
        const hint = didYouMean(field, known) ?? 'declare it under "## Inputs"';
        return new RulingError("unknown-name", `the input "${name}" has no field "${field}"`, location, hint);
      }
      item = item?.components?.find((each) => each.name === field);
    }
    return undefined;
  };
  for (const owner of [...model.decisions, ...model.knowledgeModels]) {
    const reads = index.readsOf(owner);
    Object.assign(owner, index.requirementsOf(owner, reads));
    const [undeclared] = isOpen ? index.undeclared(reads) : [];
    const error = undeclared ? index.unknownName(undeclared) : reads.map(unknownField).find(Boolean);
    if (error) onError(error, owner.id);
  }
}
