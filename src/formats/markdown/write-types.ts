// Writes the tables of inputs and of types, and a type wherever one stands.
import { builtinTypes } from "../../feel/values/type.ts";
import type { Definitions, InformationItem, ItemDefinition, UnaryTests } from "../../model/index.ts";
import { cellText } from "../../rows/cell.ts";
import type { ScalarKind } from "../../rows/values/cell-reader.ts";
import { cellWriter } from "../spreadsheet/cells/write-cell.ts";
import { Names } from "../spreadsheet/names.ts";
import { typeNamed } from "../spreadsheet/vocabulary.ts";
import { onOneLine, statedType } from "./meaning.ts";
import { type Items, kindOf } from "./scope.ts";
import { codeSpan, inlineText, nameText, recordsText } from "./write-text.ts";

/** Writes the FEEL of a column's cells in the friendliest words that read back the same. */
export function cellsWriter(kind: ScalarKind | undefined, isInput: boolean, names = new Names()) {
  const write = cellWriter({ kind: kind ?? "any", isInput, names, open: false, valueFormat: { presumedDecimal: "." } });
  return (feel: string, expressionLanguage?: string): string =>
    inlineText(cellText(write(onOneLine(feel), { expressionLanguage }))) || "-";
}

export function typeText(typeRef: string | undefined, items: Items): string {
  const name = statedType(typeRef);
  if (name === undefined) return "";
  const item = items.get(name);
  if (item)
    return isNamedAsWritten(item, items)
      ? name
      : /^(?:optional|list of|function)\b|\?$/i.test(name)
        ? codeSpan(name)
        : nameText(name);
  if (name === "string" && !items.has("text")) return "text";
  return (builtinTypes.has(name) || name === "integer") && (typeNamed(name) ?? name) === name ? name : codeSpan(name);
}

export function parametersText(parameters: readonly InformationItem[], items: Items): string {
  const parameterText = ({ name, typeRef, optional }: InformationItem) => {
    const type = withOptional(typeText(typeRef, items), optional);
    return type ? `${nameText(name)}: ${type}` : nameText(name);
  };
  return `(${parameters.map(parameterText).join(", ")})`;
}

const withOptional = (type: string, optional: boolean | undefined) => (optional ? `optional ${type}`.trim() : type);

function definitionText(
  { typeRef, isCollection, components, functionItem }: Omit<ItemDefinition, "name">,
  items: Items,
): string {
  if (components?.length) return isCollection ? "list" : "";
  const result = typeText(functionItem?.outputTypeRef, items);
  const one = functionItem
    ? `function${parametersText(functionItem.parameters, items)}${result && `: ${result}`}`
    : typeText(typeRef, items);
  return isCollection ? `list of ${one || "Any"}` : one;
}

/** The reader gives `list of number` its own words as a name, so it needs no row. */
const isNamedAsWritten = (item: ItemDefinition, items: Items) =>
  /^(?:list of |function\()/.test(item.name) &&
  item.typeRef !== item.name &&
  !item.allowedValues &&
  !item.typeConstraint &&
  definitionText(item, items) === item.name;

function rowsOf(
  item: ItemDefinition,
  outer: string[],
  items: Items,
  own: Record<string, string | undefined> = {},
): Record<string, string | undefined>[] {
  const path = [...outer, nameText(item.name)];
  const kind = item.components ? undefined : kindOf(items, item.typeRef);
  const tests = (part: UnaryTests | undefined, as = kind) =>
    part?.text.trim() ? cellsWriter(as, true)(part.text) : undefined;
  const row = {
    Name: path.join("."),
    Type: withOptional(definitionText(item, items), item.optional),
    Allowed: tests(item.allowedValues),
    Constraint: tests(item.typeConstraint, item.isCollection ? "any" : kind),
    Id: own.Id,
    Variable: own.Variable,
    Note: item.description && inlineText(item.description.trim()),
  };
  const fields = item.components?.flatMap((each) => rowsOf(each, path, items)) ?? [];
  const isImplied = fields.length > 0 && !Object.values(row).slice(1).some(Boolean);
  return isImplied ? fields : [row, ...fields];
}

/** With `spellsOut`, a type that only its input has, and that is named after it, is written in the input's rows. */
export function typeTables(model: Definitions, items: Items, spellsOut: boolean) {
  const uses = new Map<string | undefined, number>();
  const count = ({ typeRef, components = [], functionItem }: Omit<ItemDefinition, "name">): void => {
    for (const name of [typeRef, functionItem?.outputTypeRef]) uses.set(name, (uses.get(name) ?? 0) + 1);
    for (const each of [...components, ...(functionItem?.parameters ?? [])]) count(each);
  };
  for (const each of [...model.itemDefinitions, ...model.inputData.map(({ variable }) => variable ?? {})]) count(each);
  const named = new Set(model.itemDefinitions.filter((item) => !isNamedAsWritten(item, items)));
  const inputs = model.inputData.flatMap(({ id, name, description, variable }) => {
    const { typeRef, optional } = variable ?? {};
    const item = spellsOut && typeRef === `t${name}` && uses.get(typeRef) === 1 ? items.get(typeRef) : undefined;
    const isOwn = item && (item.isCollection || item.components?.length || item.allowedValues || item.typeConstraint);
    if (isOwn) named.delete(item);
    const own = {
      Id: id === name ? undefined : inlineText(id),
      Variable: variable?.name && variable.name !== name ? nameText(variable.name) : undefined,
    };
    return rowsOf({ ...(isOwn ? item : { typeRef }), name, description, optional }, [], items, own);
  });
  return { inputs: recordsText(inputs), types: recordsText([...named].flatMap((item) => rowsOf(item, [], items))) };
}
