// What a model expects of each input: its declared type or, where it has none, what the model's own tables test it as.

import { kindBits } from "../feel/values/value.ts";
import { ModelIndex } from "../formats/spreadsheet/model-index.ts";
import type { FeelType, Model, Selection } from "../index.ts";
import type { DecisionTable } from "../model/index.ts";
import { allBoxes } from "../model/walk.ts";
import type { ScalarKind } from "../rows/values/cell-reader.ts";

export interface Shape {
  kind: ScalarKind | "list" | "context";
  item?: Shape;
  fields: Map<string, Shape>;
  /** Whether rows with no column for it would get wrong answers. */
  needed: boolean;
  /** The texts that the model's tables compare it with. */
  texts?: Set<string>;
}

const KINDS = new Map<number, Shape["kind"]>([
  ...(["string", "number", "boolean", "date", "time", "date and time", "list", "context"] as const).map(
    (kind) => [kindBits[kind], kind] as const,
  ),
  [kindBits["days and time duration"], "duration"],
  [kindBits["years and months duration"], "duration"],
  [kindBits["days and time duration"] | kindBits["years and months duration"], "duration"],
]);
/** A type may refer to itself. */
const DEEPEST = 8;
const TESTED_AS: [RegExp, ScalarKind][] = [
  [/^(?:not\()?\s*"/, "string"],
  [/^(?:not\()?[\s<>=[\](]*-?[\d.]/, "number"],
  [/^(?:true|false)$/, "boolean"],
];

export const untyped = (): Shape => ({ kind: "any", fields: new Map(), needed: false });

/** A shape whose fields are the inputs that the selection reads. */
export function shapeOfInputs(model: Model, selection: Selection): Shape {
  const { definitions } = model;
  const boxes = [...definitions.decisions, ...definitions.knowledgeModels].flatMap(({ logic }) => allBoxes(logic));
  const tables = boxes.filter((box) => box.kind === "decisionTable");
  const texts = boxes.flatMap((box) => {
    if (box.kind === "literalExpression") return [box.text];
    if (box.kind === "agentDecision") return box.bindings.map(({ feel }) => feel);
    if (box.kind !== "decisionTable") return [];
    const cells = new Set(box.rules.flatMap(({ when, then }) => [...when, ...then]));
    return [...box.inputs.map(({ expression }) => expression.text), ...cells];
  });
  const formulas = texts
    .filter((text) => /\.\s*[\p{L}`_]/u.test(text))
    .join("\n")
    .replace(/"(?:[^"\\\n]|\\.)*"|`/g, "");

  const root: Shape = { ...untyped(), kind: "context" };
  const shapes = new Map<FeelType, Shape[]>();
  const declared = (type: FeelType, depth: number): Shape => {
    const known = shapes.get(type)?.[depth];
    if (known) return known;
    const shape: Shape = { ...untyped(), kind: depth > DEEPEST ? "any" : (KINDS.get(type.kinds) ?? "any") };
    if (shape.kind === "list") shape.item = type.item ? declared(type.item, depth + 1) : untyped();
    for (const field of shape.kind === "context" ? (type.fields ?? []) : [])
      shape.fields.set(field.name, declared(field.type, depth + 1));
    if (shape.kind === "context") shapes.set(type, Object.assign(shapes.get(type) ?? [], { [depth]: shape }));
    return shape;
  };
  const tested = new Map<string, Shape>();
  for (const input of model.describe(selection).inputs) {
    const shape = copy(declared(input.type, 0));
    // An imported model's inputs are often there only for a decision service, which is given them as arguments.
    const isImported = input.declared && definitions.imports.some(({ name }) => input.name.startsWith(`${name}.`));
    shape.needed = input.declared && !input.optional && !isImported;
    root.fields.set(input.name, shape);
    markFields(shape, input.name, formulas, !input.optional);
    if (!input.optional) tested.set(input.name, shape);
  }
  const index = new ModelIndex(definitions);
  for (const table of tables) for (const column of table.inputs.keys()) learnFrom(table, column, tested, index);
  return root;
}

/** Inputs and fields of one type share its shape until something is learnt about one of them. */
function copy(shape: Shape): Shape {
  return { ...shape, fields: new Map(shape.fields) };
}

/** Finds the fields that formulas read, such as `Applicant.Age`. Those of an untyped input are known only by this. */
function markFields(shape: Shape, path: string, formulas: string, needed: boolean): void {
  const names = new Set<string>();
  for (let at = formulas.indexOf(`${path}.`); at !== -1; at = formulas.indexOf(`${path}.`, at + 1)) {
    if (/[\p{L}\p{N}_.]/u.test(formulas.charAt(at - 1))) continue;
    const rest = formulas.slice(at + path.length + 1, at + path.length + 201);
    const starts = [...shape.fields.keys()].filter(
      (name) => rest.startsWith(name) && !/^[\p{L}\p{N}_]/u.test(rest.slice(name.length)),
    );
    const word =
      /^[\p{L}_][\p{L}\p{N}_]*(?: (?!(?:and|or|in|then|else|return|satisfies|between|instance)\b)[\p{L}_][\p{L}\p{N}_]*)*/u;
    const name =
      starts.sort((a, b) => b.length - a.length)[0] ?? (shape.kind === "any" ? word.exec(rest)?.[0] : undefined);
    if (name) names.add(name);
  }
  for (const name of names) {
    // What follows the dot after an untyped value may be a date's `year` as well as a field.
    const field = { ...copy(shape.fields.get(name) ?? untyped()), needed: needed && shape.kind === "context" };
    shape.fields.set(name, field);
    markFields(field, `${path}.${name}`, formulas, needed);
  }
}

/** Learns from a column whose expression is an input, or a path into one. */
function learnFrom(
  { inputs, rules }: DecisionTable,
  column: number,
  tested: Map<string, Shape>,
  index: ModelIndex,
): void {
  const { expression } = inputs[column];
  const parts = expression.text.replaceAll("`", "").trim().split(".");
  // The name of an imported input holds a dot too.
  for (let length = 1; length <= Math.min(parts.length, DEEPEST); length++) {
    const input = tested.get(parts.slice(0, length).join("."));
    const shape = parts.slice(length).reduce((holder, field) => holder?.fields.get(field), input);
    if (!input || !shape) continue;
    input.needed = shape.needed = true;
    const cells = [...new Set(rules.map(({ when }) => when[column].trim()))];
    for (const cell of cells.filter((each) => !each.includes("?"))) {
      for (const [, text] of cell.matchAll(/"([^"\\]*)"/g)) shape.texts = (shape.texts ?? new Set<string>()).add(text);
    }
    if (shape.kind === "any") shape.kind = kindTested(cells, index.kindOf(expression.typeRef));
  }
}

function kindTested(cells: string[], stated: ScalarKind): ScalarKind {
  // Camunda 7 calls a date and time "date".
  if (stated === "date" && cells.some((cell) => cell.includes("date and time("))) return "date and time";
  // Camunda's modeller types every new column as a string, and version 8 runs it whatever its cells hold.
  if (stated !== "any" && stated !== "string") return stated;
  const kinds = TESTED_AS.filter(([pattern]) => cells.some((cell) => pattern.test(cell)));
  return kinds.length === 1 ? kinds[0][1] : stated;
}
