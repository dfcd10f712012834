// What a model expects of each input: its declared type or, where it has none, what the model uses it as.
import type { CompiledModel } from "../engine/index.ts";
import { anyType } from "../feel/values/type.ts";
import { ANY_KIND, kindBits, TEMPORAL_KINDS } from "../feel/values/value.ts";
import type { FeelType, Model, Selection } from "../index.ts";
import { inputsOf, isWholeInput, nodesOf, select, type Usage, usageOf } from "../resolve/index.ts";
import type { ScalarKind } from "../rows/values/cell-reader.ts";

export interface Shape {
  kind: ScalarKind | "list" | "context";
  item?: Shape;
  fields: Map<string, Shape>;
  /** Whether rows with no column for it would get wrong answers. */
  needed: boolean;
  /** Set on the inputs of a model that reads them all as one context, so that every column is an input. */
  isWhole?: boolean;
  /** The texts that the model's tables compare it with. */
  texts?: Set<string>;
  /** For a date, a time or a duration that has no type: its kinds. The engine would take its text for a string. */
  temporalKinds?: number;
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
const MAX_DEPTH = 8;

export const untyped = (): Shape => ({ kind: "any", fields: new Map(), needed: false });

/** A shape whose fields are the inputs that the selection reads. */
export function shapeOfInputs(model: Model, selection: Selection): Shape {
  const { resolved } = model as CompiledModel;
  const selected = select(resolved, selection);
  const { trustsInputs } = resolved.root.dialect;
  const usages = usageOf(nodesOf(selected));
  /** The shapes of the types, by depth, that the model does not look into. Types may share their parts many times over. */
  const unread = new Map<FeelType, Shape[]>();

  function shapeOf(type: FeelType, usage: Usage | undefined, depth: number, needed: boolean): Shape {
    const known = usage ? undefined : unread.get(type)?.[depth];
    if (known) return known;
    const kinds = type.kinds === ANY_KIND ? (usage?.likelyKinds ?? 0) : type.kinds;
    const kind = depth > MAX_DEPTH ? "any" : (KINDS.get(kinds) ?? "any");
    const shape: Shape = { kind, fields: new Map(), needed, ...(usage?.texts.size && { texts: usage.texts }) };
    if (type.kinds === ANY_KIND && kind !== "any" && kinds & TEMPORAL_KINDS && !trustsInputs)
      shape.temporalKinds = kinds;
    if (kind === "list") shape.item = shapeOf(type.item ?? anyType, usage?.item, depth + 1, false);
    const declared = new Map(type.fields?.map((field) => [field.name, field.type]));
    for (const name of kind === "context" ? new Set([...declared.keys(), ...(usage?.fields.keys() ?? [])]) : []) {
      const field = usage?.fields.get(name);
      shape.fields.set(name, shapeOf(declared.get(name) ?? anyType, field, depth + 1, needed && !!field?.isRead));
    }
    if (!usage) unread.set(type, Object.assign(unread.get(type) ?? [], { [depth]: shape }));
    return shape;
  }

  const fields = inputsOf(selected).map((node): [string, Shape] => {
    const { name, type, element, unit, isDeclared } = node;
    const usage = usages.get(node);
    // An imported model's inputs are often there only for a decision service, which is given them as arguments.
    const isNeeded = isDeclared ? unit === resolved.root : !unit.dialect.readsUndeclared && !usage?.isTestedForNull;
    const needed = isNeeded && !element.variable?.optional;
    return [name, { ...shapeOf(type, usage, 0, needed && !!usage), needed }];
  });
  return { kind: "context", fields: new Map(fields), needed: false, isWhole: resolved.nodes.some(isWholeInput) };
}
