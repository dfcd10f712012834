// An output type as the JSON Schema that providers take for structured output.
import { kindsInWords } from "../agents/answer.ts";
import { mapEntries } from "../agents/pack.ts";
import { builtinTypes } from "../feel/values/type.ts";
import type { TypeSpec } from "../model/index.ts";

export interface AnswerSchema {
  schema: Record<string, unknown>;
  /** False where a part may be any value, which the providers' strict modes cannot express. */
  isClosed: boolean;
}

/** The answer stands under `value`, because providers take only an object at the root. */
export function answerSchema(outputType: TypeSpec): AnswerSchema {
  let isClosed = true;
  function schemaOf({ collection, ...one }: TypeSpec): Record<string, unknown> {
    const { typeRef = "Any", enumeration, components } = one;
    if (collection) return { type: "array", items: schemaOf(one) };
    if (components) {
      const properties = mapEntries(components, schemaOf);
      return { type: "object", properties, required: Object.keys(components), additionalProperties: false };
    }
    if (enumeration) return { type: "string", enum: enumeration };
    if (["string", "number", "boolean"].includes(typeRef)) return { type: typeRef };
    const description = kindsInWords[builtinTypes.get(typeRef)?.kinds ?? 0];
    if (description && typeRef !== "list" && typeRef !== "context") return { type: "string", description };
    isClosed = false;
    return typeRef === "context" ? { type: "object" } : typeRef === "list" ? { type: "array", items: {} } : {};
  }
  const schema = schemaOf({ components: { value: outputType } });
  return { schema, isClosed };
}
