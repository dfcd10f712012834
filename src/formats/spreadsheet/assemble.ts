// Joins the tables of a file into one model: names the decisions, and finds the inputs and what requires what.
import type { Decision, Definitions, ItemDefinition, Requirements } from "../../model/index.ts";
import { kindIn, namesIn, type TableOwner, tableOf, tableOwners, withTable } from "./carried.ts";
import { foldName } from "./cell.ts";
import type { Names } from "./names.ts";
import { type SheetColumn, type SheetTable, unclear } from "./parts.ts";
import { readTable } from "./read-table.ts";
import type { DecimalMark } from "./spelling.ts";
import { typeNamed } from "./vocabulary.ts";

const PATH = /^\p{L}[\p{L}\p{N}_ ]*(?:\.\p{L}[\p{L}\p{N}_ ]*)+$/u;
/** A header is a name, however odd, unless it multiplies or calls a function. */
const COMPUTED = /\s\*\s|^[a-z][a-z ]*[a-z]\(.*\)|^`.*`$/;
const DEFAULT_SHEET = /^(?:sheet|tabelle|feuil|hoja|foglio|blad|planilha|table) ?\d*$/i;

const headers = (table: SheetTable, role: string) => table.columns.filter((column) => column.role === role);

export function assemble(
  tables: SheetTable[],
  carried: Definitions | undefined,
  options: { name: string; presumedDecimal: DecimalMark },
): Definitions {
  const empty = { imports: [], itemDefinitions: [], inputData: [], decisions: [], knowledgeModels: [] };
  const model: Definitions = carried ?? { name: options.name, ...empty, decisionServices: [], knowledgeSources: [] };
  const names = decisionNames(tables, options.name);
  const exported = new Map(tableOwners(model).map((owner) => [owner.name.trim(), owner]));
  checkWhole(tables, names, exported, carried);
  // In Camunda's models, names read the caller's variables only while there is no input data.
  const declaresInputs = !carried || model.inputData.length > 0;
  const owners = names.map((name) => exported.get(name) ?? addDecision(model, name));

  const listed = tables.flatMap(otherInputs);
  const plain = tables.flatMap((table, at) => (exported.has(names[at]) ? [] : headers(table, "input")));
  const heads = plain.map(({ header }) => header.text).filter((text) => !COMPUTED.test(text));
  const offered = [
    ...heads.map((text) => (PATH.test(text) ? text.split(".")[0] : text)),
    ...listed.map(([name]) => name),
  ];
  for (const [name, typeRef] of listed) addInput(model, [name], typeRef);

  const needs: [TableOwner, string][] = [];
  for (const [at, sheet] of tables.entries()) {
    const owner = owners[at];
    const old = exported.has(names[at]) ? tableOf(owner) : undefined;
    const scope = namesIn(model, owner, offered);
    const results = resultsOfOthers(tables, names, at, scope);
    const isOld = (text: string) => old?.inputs.some(({ expression }) => expression.text.trim() === text);
    const expressionOf = ({ header: { text } }: SheetColumn) => {
      if (isOld(text) || PATH.test(text)) return text;
      const { error, unknown } = scope.inspect(text);
      const isFeel = !error && (COMPUTED.test(text) || (unknown.length === 0 && !scope.all.has(text)));
      return results.get(foldName(text)) ?? (isFeel ? text : scope.spell(text));
    };
    const kindOf = (typeRef: string | undefined, text?: string) => kindIn(model, typeRef, text);
    const context = { ...options, name: owner.name, names: scope, carried: old, kindOf, expressionOf };
    const { table, uses } = readTable(sheet, context);
    Object.assign(owner, withTable(owner, table));

    for (const [index, column] of headers(sheet, "input").entries()) {
      const { text } = column.header;
      const { text: expression, typeRef } = table.inputs[index].expression;
      if (isOld(text)) continue;
      checkHeader(column, sheet);
      const isName = expression === scope.spell(text);
      const found = isName ? { uses: [text], unknown: [] } : scope.inspect(expression);
      for (const name of [...found.uses, ...found.unknown]) {
        const path = PATH.test(text) ? text.split(".").map((part) => part.trim()) : [name];
        const isParameter = scope.all.has(name) && !offered.includes(name) && !model.inputData.some(named(name));
        if (declaresInputs && !isParameter) addInput(model, path, isName || path.length > 1 ? typeRef : undefined);
        needs.push([owner, name]);
      }
    }
    if (!old) for (const name of uses) needs.push([owner, name]);
  }
  for (const [owner, name] of needs) addRequirement(model, owner, name);
  return model;
}

const named = (wanted: string) => (element: { name: string }) => element.name === wanted;

/** A table is named by its Decision row, else by its one output, else by its sheet or file. */
function decisionNames(tables: SheetTable[], fileName: string): string[] {
  const soleOutputs = tables.map((table) => {
    const [output, ...more] = headers(table, "output").map(({ header }) => header.text);
    const isInputToo = headers(table, "input").some(({ header }) => foldName(header.text) === foldName(output ?? ""));
    return more.length > 0 || isInputToo ? undefined : output;
  });
  const names = tables.map(({ settings, location: { sheet } }, at) => {
    const output = soleOutputs.filter((each) => each === soleOutputs[at]).length === 1 ? soleOutputs[at] : undefined;
    const isNamed = sheet !== undefined && (tables.length > 1 || !DEFAULT_SHEET.test(sheet));
    return settings.Decision?.text ?? output ?? (isNamed ? sheet : fileName);
  });
  for (const [at, table] of tables.entries()) {
    const isOwnInput = !table.full && headers(table, "input").some(({ header }) => header.text === names[at]);
    if (names.indexOf(names[at]) === at && !isOwnInput) continue;
    const message = `the name "${names[at]}" belongs to ${isOwnInput ? "a table and its input" : "two tables"}`;
    const hint = 'give this table another name, in a row above the header that starts with "Decision"';
    throw unclear(message, table.settings.Decision?.location ?? table.location, hint);
  }
  return names;
}

/** Tables that were exported together give their answers only together. */
function checkWhole(tables: SheetTable[], names: string[], exported: Map<string, TableOwner>, carried?: Definitions) {
  const part = tables.find(({ settings }) => settings["Part of"])?.settings["Part of"];
  if (part && !carried) {
    const message = `the table is part of the model "${part.text}", and the rest of that model is not in this file`;
    const hint = 'use the whole file as it was exported or, to use the table alone, delete the row "Part of"';
    throw unclear(message, part.location, hint);
  }
  const missing = [...exported.keys()].find((name) => !names.includes(name));
  if (missing === undefined) return;
  const hint = "a table can be renamed or removed only in the model itself: restore its sheet and its Decision row";
  throw unclear(`the exported table "${missing}" is not in the file`, { file: tables[0].location.file }, hint);
}

function checkHeader(column: SheetColumn, sheet: SheetTable): void {
  const { text, location } = column.header;
  if (sheet.full || (/\p{L}/u.test(text) && !/^[<>≤≥"[]/.test(text))) return;
  throw unclear(`"${text}" is no name for an input`, location, "add a header row that names every column");
}

/** From `Other inputs | Distance: number, Coupon`. */
function otherInputs({ settings }: SheetTable): [name: string, typeRef: string | undefined][] {
  const setting = settings["Other inputs"];
  return (setting?.text.split(/[,;]/) ?? [])
    .filter((item) => item.trim())
    .map((item) => {
      const [name, type] = item.split(":").map((part) => part.trim());
      if (type && !typeNamed(type)) throw unclear(`"${type}" is not a type`, setting!.location);
      return [name, type ? typeNamed(type) : undefined];
    });
}

/** The expressions for the other tables' results, by the folded names that a header may use for them. */
function resultsOfOthers(tables: SheetTable[], names: string[], self: number, scope: Names): Map<string, string> {
  const results = new Map<string, string>();
  for (const [at, table] of tables.entries()) {
    if (at === self) continue;
    const outputs = headers(table, "output").map(({ header }) => header.text);
    const decision = scope.spell(names[at]);
    for (const name of outputs)
      results.set(foldName(name), outputs.length > 1 ? `${decision}.${scope.spell(name)}` : decision);
    if (outputs.length === 1) results.set(foldName(names[at]), decision);
  }
  return results;
}

function freeId({ inputData, decisions, knowledgeModels, decisionServices }: Definitions, name: string): string {
  const taken = new Set([...inputData, ...decisions, ...knowledgeModels, ...decisionServices].map(({ id }) => id));
  let id = name;
  while (taken.has(id)) id += "_";
  return id;
}

function addDecision(model: Definitions, name: string): Decision {
  const requirements = { requiredInputs: [], requiredDecisions: [], requiredKnowledge: [], authorityRequirements: [] };
  const decision = { id: freeId(model, name), name, ...requirements };
  model.decisions.push(decision);
  return decision;
}

/** `Applicant.Age` adds the input Applicant, whose type is a structure with the field Age. */
function addInput(model: Definitions, [name, ...fields]: string[], typeRef: string | undefined): void {
  if ([...model.decisions, ...model.knowledgeModels].some(named(name))) return;
  let input = model.inputData.find(named(name));
  if (!input) {
    input = { id: freeId(model, name), name, variable: { name, typeRef: fields.length > 0 ? `t${name}` : typeRef } };
    model.inputData.push(input);
    if (fields.length > 0) model.itemDefinitions.push({ name: `t${name}`, components: [] });
  }
  let item: ItemDefinition | undefined = model.itemDefinitions.find(named(input.variable?.typeRef ?? ""));
  for (const [depth, field] of fields.entries()) {
    const components: ItemDefinition[] | undefined = item?.components;
    const added =
      depth === fields.length - 1 ? { name: field, typeRef: typeRef ?? "Any" } : { name: field, components: [] };
    item = components?.find(named(field)) ?? components?.[components.push(added) - 1];
  }
}

function addRequirement(model: Definitions, owner: Requirements, name: string): void {
  const lists = [
    [model.inputData, owner.requiredInputs],
    [model.decisions, owner.requiredDecisions],
    [model.knowledgeModels, owner.requiredKnowledge],
  ] as const;
  for (const [elements, references] of lists) {
    const element = elements.find(named(name));
    if (element && !references.some(({ target }) => target === element.id)) references.push({ target: element.id });
  }
}
