// Describes the type of an agent's answer to the agent.
import { toHost } from "../feel/host/write.ts";
import { builtinTypes, type FeelType } from "../feel/values/type.ts";
import { ANY_KIND, kindBits } from "../feel/values/value.ts";
import type { TypeSpec } from "../model/index.ts";
import { enumerationOf } from "./answer.ts";

/** How many types one description spells out. Item definitions that each use the next twice would double it each time. */
const SPELT_TYPES = 5000;

/** A type that holds itself is spelt out once, and is of any type from there on. */
export function specOfType(root: FeelType): TypeSpec {
  let room = SPELT_TYPES;
  function describe(type: FeelType, within: readonly unknown[]): TypeSpec {
    const { kinds, item, fields } = type;
    if (room-- < 0 || within.includes(fields ?? item)) return {};
    if (kinds === kindBits.list) {
      const inner = item ? describe(item, [...within, item]) : {};
      return { ...(inner.collection ? { typeRef: "list" } : inner), collection: true };
    }
    if (fields?.length) {
      const parts = fields.map(({ name, type: part }) => [name, describe(part, [...within, fields])] as const);
      return { components: Object.fromEntries(parts) };
    }
    const [typeRef] = kinds === ANY_KIND ? [] : [...builtinTypes].find(([, each]) => each.kinds === kinds)!;
    const enumeration = enumerationOf(type)?.map((value) => String(toHost(value, "auto")));
    return { ...(typeRef && { typeRef }), ...(enumeration && { enumeration }) };
  }
  return describe(root, []);
}
