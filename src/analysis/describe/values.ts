// The values that a JSON Schema allows, in words.
import { counted, listed } from "../../diagnostics/index.ts";
import { stringifyJson } from "../../feel/host/json.ts";
import type { JsonSchema } from "../types/schemas.ts";

const MAX_CHOICES = 12;

function either(items: string[]): string {
  const rest = items.length - MAX_CHOICES;
  const shown = rest > 1 ? [...items.slice(0, MAX_CHOICES), `one of ${counted(rest, "other")}`] : items;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} or ${shown.at(-1)}`;
}

function bounds({ minimum, maximum, exclusiveMinimum, exclusiveMaximum }: JsonSchema): string {
  const words = { "at least": minimum, above: exclusiveMinimum, "at most": maximum, below: exclusiveMaximum };
  if (minimum !== undefined && maximum !== undefined)
    return ` from ${stringifyJson(minimum)} to ${stringifyJson(maximum)}`;
  const parts = Object.entries(words).flatMap(([word, value]) =>
    value === undefined ? [] : `${word} ${stringifyJson(value)}`,
  );
  return parts.length > 0 ? ` that is ${parts.join(" and ")}` : "";
}

/** A longer list only says that the kind is not known. */
const MAX_KINDS = 3;

/** Leaves out null, which any part of a result may be. It is undefined where nothing is known. */
export function valuesInWords(schema: JsonSchema): string | undefined {
  if (schema.anyOf) {
    const kinds = [...new Set(schema.anyOf.flatMap((each) => valuesInWords(each) ?? []))];
    return kinds.length > MAX_KINDS ? undefined : either(kinds) || undefined;
  }
  if (schema.$ref) return `a structure of the type ${schema.$ref.split("/").at(-1)}`;
  if (schema.enum)
    return either(schema.enum.flatMap((value) => (value === null ? [] : stringifyJson(value)))) || undefined;
  switch ([schema.type].flat().find((type) => type !== "null")) {
    case "boolean":
      return "true or false";
    case "number":
      return `a number${bounds(schema)}`;
    case "integer":
      return `a whole number${bounds(schema)}`;
    case "string": {
      if (schema.format === "date") return "a date";
      // JSON has only text for FEEL's other types, so the schema names them at the end of its description.
      const kind = /A (time|date and time|duration|range|function), (?:such as ".*"|as FEEL .*)\.$/.exec(
        schema.description ?? "",
      );
      if (kind) return `a ${kind[1]}`;
      return schema.examples
        ? `text, such as ${either(schema.examples.slice(0, 3).map((each) => stringifyJson(each)))}`
        : "text";
    }
    case "array": {
      const item = schema.items && valuesInWords(schema.items);
      return item ? `a list in which each item is ${item}` : "a list";
    }
    case "object": {
      const keys = Object.keys(schema.properties ?? {});
      return keys.length > 0 ? `a structure with ${listed(keys)}` : "a structure";
    }
    default:
      return undefined;
  }
}

export interface DescribedField {
  /** With dots between the names of a structure and its fields. */
  name: string;
  /** The values that it may have, in words. It is absent where the model does not tell. */
  values?: string;
  optional?: true;
}

/** The fields of a structure at any depth, less those that are structures themselves. */
export function fieldsOf({ properties = {}, required = [] }: JsonSchema, prefix = ""): DescribedField[] {
  return Object.entries(properties).flatMap(([key, schema]) => {
    const inner = fieldsOf(schema, `${prefix}${key}.`);
    const fields = inner.length > 0 ? inner : [{ name: prefix + key, values: valuesInWords(schema) }];
    return required.includes(key) ? fields : fields.map((field): DescribedField => ({ ...field, optional: true }));
  });
}
