// Questions on the paths that a caller chooses to redact, for whoever must refuse one or do without its value.
import { misspellingOf } from "../../diagnostics/index.ts";
import type { FeelType } from "../../feel/values/type.ts";
import { kindBits } from "../../feel/values/value.ts";
import { isGiven, overlaps, type ResolvedModel, readsOf, spellingsOf } from "../../resolve/index.ts";
import { fieldsOf, Taint } from "./taint.ts";

function hasField({ item, fields }: FeelType, path: readonly string[]): boolean {
  if (path.length === 0) return true;
  return (item?.fields ?? fields ?? []).some(({ name, type }) => {
    const rest = fieldsOf(path.join("."), name);
    return rest && hasField(type, rest);
  });
}

/** Whether the path names an input or a field that the model declares, or that it may read. */
export function fitsModel(model: ResolvedModel, path: string): boolean {
  const reads = model.nodes.flatMap(({ logic }) => readsOf(logic));
  return [...new Taint(model, [path]).sources].some(([node, parts]) => {
    const isOpen =
      !(node.type.item ?? node.type).fields && (node.type.kinds & (kindBits.context | kindBits.list)) !== 0;
    const isRead = (fields: string[]): boolean =>
      reads.some((read) => read.node === node && (isOpen || read.path.length > 0) && overlaps(read.path, fields));
    return (
      (isGiven(node) || node.isServiceInput) && parts.some((fields) => hasField(node.type, fields) || isRead(fields))
    );
  });
}

/** Whether any logic reads these paths, other than to ask an agent, whose answers a record holds. */
export function isReadByRules(model: ResolvedModel, paths: readonly string[]): boolean {
  const taint = new Taint(model, paths);
  return model.nodes.some(({ logic }) => readsOf(logic).some((read) => !read.isForAgent && taint.holds(read)));
}

const inputNames = new WeakMap<ResolvedModel, string[]>();

/** The path as the model spells its input, where that is misspelt. */
export function asModelSpells(model: ResolvedModel, path: string): string {
  if (!inputNames.has(model))
    inputNames.set(
      model,
      model.nodes.filter(isGiven).flatMap((node) => spellingsOf(model, node).map((keys) => keys.join("."))),
    );
  const names = inputNames.get(model)!;
  if (names.some((name) => fieldsOf(path, name))) return path;
  const keys = path.split(".");
  for (let length = keys.length; length > 0; length--) {
    const near = misspellingOf(keys.slice(0, length).join("."), names);
    if (near !== undefined) return [near, ...keys.slice(length)].join(".");
  }
  return path;
}
