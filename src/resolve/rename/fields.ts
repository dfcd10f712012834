// Finds everything that must change with a field: the structures that share a use of it, and the parts that spell it.
import { quote } from "../../feel/values/print.ts";
import { refuse } from "./draft.ts";
import type { Field, Structure, Structures, Use } from "./structures.ts";

export interface FieldUses {
  sites: Set<object>;
  /** The fields of types. */
  declared: Field[];
  structures: ReadonlySet<Structure>;
}

const describe = ({ given, declared }: Structure): string =>
  given
    ? quote(given.join("."))
    : declared && declared.name !== "context"
      ? `the type ${quote(declared.name)}`
      : "a structure";

/** `chosen` are the structures whose field the caller means. */
export function usesOfField(chosen: readonly Structure[], { uses, name }: Structures, to: string): FieldUses {
  const usesOf = new Map<Structure, Use[]>();
  for (const use of uses) for (const each of use.structures) if (!usesOf.get(each)?.push(use)) usesOf.set(each, [use]);
  const structures = new Set(chosen);
  const sites = new Set<object>();
  for (const structure of structures) {
    for (const use of usesOf.get(structure) ?? []) {
      if (use.obstacle) refuse(use.obstacle.cause, use.obstacle.location);
      if (use.site) sites.add(use.site);
      for (const other of use.structures) structures.add(other);
    }
  }

  const meant = new Set(chosen.flatMap((each) => [each, ...each.types]));
  for (const structure of structures) {
    const { given, declared, types, fields, asked } = structure;
    if (fields.has(to) || asked.has(to))
      refuse(`${quote(to)} is already a field of ${describe(structure)}, or is read as one`);
    // A caller's data changes only where it was chosen, or has a type that was.
    if (meant.has(structure) || !(declared || given) || (given && [...types].some((type) => meant.has(type)))) continue;
    const hint = "give both one type, and rename the field of that type";
    refuse(`the same logic reads or checks the field ${quote(name)} of ${describe(structure)} too`, {}, hint);
  }
  return { sites, structures, declared: [...structures].flatMap(({ declared }) => declared?.field ?? []) };
}
