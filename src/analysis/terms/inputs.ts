// What a declared type says of a variable beyond its values: its fields, and which numbers are whole.
import type { FeelType } from "../../feel/values/type.ts";
import { ANY_KIND, TEMPORAL_KINDS } from "../../feel/values/value.ts";
import type { Variable } from "./term.ts";
import type { Translation } from "./translation.ts";

/** Types that share their parts may have millions. The rest get their variables when they are read. */
const MAX_FIELDS = 2000;

/** Gives a variable its declared fields, the nearest first, and notes which are whole numbers, or read from text. */
export function addFields({ terms, assumptions }: Translation, root: Variable, rootType: FeelType): void {
  const parts = [{ variable: root, type: rootType, outer: [] as unknown[] }];
  for (const { variable, type, outer } of parts) {
    if (type.kinds !== ANY_KIND && type.kinds & TEMPORAL_KINDS)
      assumptions.add(variable, { kinds: type.kinds, whole: false, narrows: false });
    // The engine takes `integer` for any number, but a gap between 5 and 6 is none to whoever wrote that.
    if (!terms.comparing && type.isWhole) variable.whole = true;
    if (!type.fields || outer.includes(type.fields) || outer.length > 3 || parts.length > MAX_FIELDS) continue;
    for (const { name, type: own } of type.fields)
      parts.push({ variable: terms.fieldOf(variable, name), type: own, outer: [...outer, type.fields] });
  }
}
