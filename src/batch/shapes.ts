// What a model expects of each input: its declared type or, where it has none, what the model's own tables test it as.

import { kindBits } from "../feel/values/value.ts";
import { kindIn } from "../formats/spreadsheet/carried.ts";
import type { FeelType, Model, Selection } from "../index.ts";
import type { DecisionTable, Definitions } from "../model/index.ts";
import { allBoxes } from "../model/walk.ts";
import type { ScalarKind } from "./cells.ts";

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
  for (const input of model.describe(selection).inputs) {
    const shape = copy(declared(input.type, 0));
    // An imported model's inputs are often there only for a decision service, which is given them as arguments.
    const isImported = input.declared && definitions.imports.some(({ name }) => input.name.startsWith(`${name}.`));
    shape.needed = input.declared && !input.optional && !isImported;
    root.fields.set(input.name, shape);
    markFields(shape, input.name, formulas, !input.optional);
    for (const table of input.optional ? [] : tables) learnFrom(table, shape, input.name, definitions);
  }
  return root;
}

/** Inputs and fields of one type share its shape until something is learnt about one of them. */
function copy(shape: Shape): Shape {
  return { ...shape, fields: new Map(shape.fields) };
}

/** Finds the fields that formulas read, such as `Applicant.Age`. Those of an untyped input are known only by this. */
function markFields(shape: Shape, path: string, formulas: string, needed: boolean): void {
  const escaped = path.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const mentions = formulas.matchAll(
    new RegExp(`(?<![\\p{L}\\p{N}_.])${escaped}\\.([^\\n]{1,100}?)(?=[^\\p{L}\\p{N}_ ]|$)`, "gmu"),
  );
  const names = new Set<string>();
  for (const { index } of mentions) {
    const rest = formulas.slice(index + path.length + 1, index + path.length + 201);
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

function learnFrom({ inputs, rules }: DecisionTable, input: Shape, name: string, definitions: Definitions): void {
  for (const [column, { expression }] of inputs.entries()) {
    const text = expression.text.replaceAll("`", "").trim();
    if (text !== name && !text.startsWith(`${name}.`)) continue;
    const path = text.slice(name.length).split(".").slice(1);
    const shape = path.reduce<Shape | undefined>((holder, field) => holder?.fields.get(field), input);
    if (!shape) continue;
    input.needed = shape.needed = true;
    for (const cell of new Set(rules.map(({ when }) => when[column]))) {
      if (cell.includes("?")) continue;
      for (const [, text] of cell.matchAll(/"([^"\\]*)"/g)) shape.texts = (shape.texts ?? new Set<string>()).add(text);
    }
    if (shape.kind !== "any") continue;
    const tested = TESTED_AS.filter(([pattern]) => rules.some(({ when }) => pattern.test(when[column].trim())));
    const stated = kindIn(definitions, expression.typeRef);
    // Camunda 7 calls a date and time "date".
    const hasTimes = stated === "date" && rules.some(({ when }) => when[column].includes("date and time("));
    // Camunda's modeller types every new column as a string, and version 8 runs it whatever its cells hold.
    const isOpen = stated === "any" || stated === "string";
    shape.kind = hasTimes ? "date and time" : isOpen && tested.length === 1 ? tested[0][1] : stated;
  }
}
