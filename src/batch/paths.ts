// Finds the input or field that a column's name stands for: `Age`, `applicant.age` or `applicant_age`.
import { nameFinder } from "../rows/cell.ts";
import type { Shape } from "./shapes.ts";

interface Finders {
  size: number;
  field(name: string): string | undefined;
  /** The input of an imported model, `tariff.Weight`, may also go by its own name. */
  imported(name: string): string | undefined;
}

/** Fields are only ever added, so finders hold for as long as their number does. */
const known = new WeakMap<Shape["fields"], Finders>();

function findersOf({ fields }: Shape): Finders {
  if (known.get(fields)?.size !== fields.size) {
    const qualified = new Map<string, string | undefined>();
    for (const name of fields.keys()) {
      const own = name.slice(name.lastIndexOf(".") + 1);
      if (own !== name) qualified.set(own, qualified.has(own) ? undefined : name);
    }
    const ownName = nameFinder(qualified.keys());
    const imported = (name: string) => qualified.get(ownName(name)!);
    known.set(fields, { size: fields.size, field: nameFinder(fields.keys()), imported });
  }
  return known.get(fields)!;
}

export function pathOf(column: string, holder: Shape, isRoot = true): string[] | undefined {
  const { field, imported } = findersOf(holder);
  const whole = field(column);
  if (whole !== undefined) return [whole];
  for (const { 0: joint, index } of column.slice(0, 500).matchAll(/\s*\.\s*|[\s_-]+/g)) {
    const name = field(column.slice(0, index));
    const shape = name === undefined ? undefined : holder.fields.get(name)!;
    if (shape?.kind !== "context" && shape?.kind !== "any") continue;
    // Only a dot may lead to a field that the model does not name.
    const rest = pathOf(column.slice(index + joint.length), shape, !joint.includes("."));
    if (rest) return [name!, ...rest];
  }
  const qualified = imported(column);
  if (qualified !== undefined) return [qualified];
  const isOpen = column !== "" && (holder.isWhole || (!isRoot && (holder.kind === "any" || holder.fields.size === 0)));
  return isOpen ? column.split(".", 20).map((part) => part.trim()) : undefined;
}
