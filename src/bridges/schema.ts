// An output type as the JSON Schema that providers take for structured output.
import { kindsInWords } from "../agents/answer.ts";
import { mapEntries } from "../agents/pack.ts";
import { builtinTypes } from "../feel/values/type.ts";
import type { TypeSpec } from "../model/index.ts";

export interface AnswerSchema {
  schema: Record<string, unknown>;
  /** False where a part may be any value, which no provider's constrained output can express. */
  isClosed: boolean;
  /** Whether OpenAI's strict mode takes it. It answers any other with 400. */
  isStrict: boolean;
}

const STRICT = { levels: 10, properties: 5000, values: 1000, characters: 120_000, long: 250, longCharacters: 15_000 };

/** The answer stands under `value`, because providers take only an object at the root. */
export function answerSchema(outputType: TypeSpec): AnswerSchema {
  let isClosed = true;
  let levels = 0;
  const names: string[] = [];
  const enumerations: string[][] = [];

  function schemaOf({ collection, ...one }: TypeSpec, level: number): Record<string, unknown> {
    const { typeRef = "Any", enumeration, components } = one;
    if (collection || components) levels = Math.max(levels, level);
    if (collection) return { type: "array", items: schemaOf(one, level + 1) };
    if (components) {
      const required = Object.keys(components);
      names.push(...required);
      const properties = mapEntries(components, (part) => schemaOf(part, level + 1));
      return { type: "object", properties, required, additionalProperties: false };
    }
    if (enumeration) {
      enumerations.push(enumeration);
      return { type: "string", enum: enumeration };
    }
    if (["string", "number", "boolean"].includes(typeRef)) return { type: typeRef };
    const description = kindsInWords[builtinTypes.get(typeRef)?.kinds ?? 0];
    if (description && typeRef !== "list" && typeRef !== "context") return { type: "string", description };
    isClosed = false;
    return typeRef === "context" ? { type: "object" } : typeRef === "list" ? { type: "array", items: {} } : {};
  }

  const schema = schemaOf({ components: { value: outputType } }, 1);
  const values = enumerations.flat();
  const literals = [...names, ...values].join("");
  const isStrict =
    isClosed &&
    levels <= STRICT.levels &&
    names.length <= STRICT.properties &&
    values.length <= STRICT.values &&
    literals.length <= STRICT.characters &&
    enumerations.every((each) => each.length <= STRICT.long || each.join("").length <= STRICT.longCharacters) &&
    // Strict mode refuses a quote or a line break in a name or a value, so it is used only if JSON escapes nothing.
    !/["\\\p{Cc}]/u.test(literals);
  return { schema, isClosed, isStrict };
}
