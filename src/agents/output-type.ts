// An agent's output type as a FEEL type to check answers against, and back as a description for the agent.
import { toHost } from "../feel/host/write.ts";
import { equal } from "../feel/values/compare.ts";
import { Fault } from "../feel/values/fault.ts";
import { quote } from "../feel/values/print.ts";
import { builtinTypes, defineType, type FeelType, listType } from "../feel/values/type.ts";
import { ANY_KIND, kindBits, type Value } from "../feel/values/value.ts";
import type { TypeSpec } from "../model/index.ts";
import { coerceAnswer, enumerationOf } from "./answer.ts";

/** `resolve` finds a built-in type or an item definition. */
export function typeOfSpec(spec: TypeSpec, resolve: (typeRef: string | undefined) => FeelType): FeelType {
  const named = resolve(spec.typeRef);
  const isList = named.kinds === kindBits.list;
  const { enumeration = [], components = {} } = spec;
  let one = isList ? (named.item ?? resolve(undefined)) : named;
  const own = Object.entries(components).map(([name, part]) => ({ name, type: typeOfSpec(part, resolve) }));
  if (own.length > 0) {
    const inherited = one.fields?.filter(({ name }) => !Object.hasOwn(components, name)) ?? [];
    one = defineType("context", kindBits.context, { fields: [...own, ...inherited], constraints: one.constraints });
  }
  if (enumeration.length > 0) one = enumerated(one.kinds === ANY_KIND ? builtinTypes.get("string")! : one, enumeration);
  if (isList)
    return defineType(named.name, kindBits.list, { item: listType(one).item, constraints: named.constraints });
  return spec.collection ? listType(one) : one;
}

function enumerated(type: FeelType, texts: readonly string[]): FeelType {
  const bare = defineType(type.name, type.kinds);
  const values = texts
    .map((text) => coerceAnswer(text, bare))
    .filter((each): each is Value => !(each instanceof Fault));
  const allows = (value: Value): boolean => values.some((each) => equal(each, value));
  const constraint = { text: texts.map(quote).join(", "), values, negated: false, allows };
  return defineType(type.name, type.kinds, { ...type, constraints: [...type.constraints, constraint] });
}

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
