// Writes a model's JSON Schemas as TypeScript types, for `loadModel<Types>`.
import { oneLine, RulingError } from "../../diagnostics/index.ts";
import { type JsonSchema, type ModelSchemas, takesDate } from "./schemas.ts";

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
/** The global types that the output names, or that a file which imports it would miss. */
const TAKEN = new Set([
  "Array",
  "Date",
  "Record",
  "Object",
  "String",
  "Number",
  "Boolean",
  "Function",
  "Promise",
  "Error",
  "Map",
  "Set",
]);

/** A name for the types of a model, from any text. */
export function typeNameOf(text: string): string {
  const words =
    text
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .match(/[A-Za-z\d]+/g) ?? [];
  const name = words.map((word) => word[0].toUpperCase() + word.slice(1)).join("");
  return TAKEN.has(name) ? `${name}Model` : /^[A-Z]/.test(name) ? name : `Model${name}`;
}

function writer(prefix: string, isInput: boolean): (schema: JsonSchema) => string {
  function members(schema: JsonSchema, indent: string): string[] {
    if (schema.$ref) return [prefix + schema.$ref.slice("#/$defs/".length)];
    if (schema.not && !schema.type) return ["never"];
    if (schema.anyOf) return schema.anyOf.flatMap((each) => members(each, indent));
    // A number that a double cannot hold has no literal type.
    if (schema.enum)
      return schema.enum.map((value) =>
        typeof value === "object" && value !== null ? "number" : JSON.stringify(value),
      );
    return [schema.type ?? "unknown"].flat().flatMap((type) => {
      if (type === "object") return object(schema, indent);
      if (type === "integer") return "number";
      if (type === "string" && isInput && takesDate(schema)) return ["string", "Date"];
      if (type !== "array") return type;
      const items = write(schema.items ?? {}, indent);
      return `${isInput ? "readonly " : ""}${/^\w+$/.test(items) ? items : `(${items})`}[]`;
    });
  }

  function object({ properties, required = [] }: JsonSchema, indent: string): string {
    if (!properties) return isInput ? "object" : "Record<string, unknown>";
    const inner = `${indent}  `;
    const lines = Object.entries(properties).flatMap(([name, schema]) => [
      ...(schema.description ? [`${inner}/** ${oneLine(schema.description).replaceAll("*/", "*\\/")} */`] : []),
      `${inner}${IDENTIFIER.test(name) ? name : JSON.stringify(name)}${required.includes(name) ? "" : "?"}: ${write(schema, inner)};`,
    ]);
    return lines.length === 0 ? "Record<string, never>" : `{\n${lines.join("\n")}\n${indent}}`;
  }

  const write = (schema: JsonSchema, indent = ""): string => [...new Set(members(schema, indent))].join(" | ");
  return write;
}

export function typeScriptOf({ inputs, outputs }: ModelSchemas, name: string): string {
  if (!/^[A-Z][\w$]*$/.test(name))
    throw new RulingError(
      "usage",
      `${JSON.stringify(name)} cannot name a type`,
      {},
      `start with a capital, as in ${typeNameOf(name)}`,
    );
  const blocks = Object.entries({ Inputs: inputs, Outputs: outputs }).flatMap(([part, schema]) => {
    const write = writer(`${name}${part}_`, part === "Inputs");
    return [
      ...Object.entries(schema.$defs ?? {}).map(([key, each]) => `export type ${name}${part}_${key} = ${write(each)};`),
      `export type ${name}${part} = ${write(schema)};`,
    ];
  });
  const whole = `/** For \`loadModel<${name}>(source)\`. */\nexport interface ${name} {\n  inputs: ${name}Inputs;\n  outputs: ${name}Outputs;\n}`;
  return `${["// Written by `ruling types`. Run it again when the model changes.", ...blocks, whole].join("\n\n")}\n`;
}
