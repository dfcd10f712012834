// The API reference as Markdown, derived from the catalogue.

import { statuses } from "../errors.ts";
import { eventTypes } from "../events.ts";
import { catalogue } from "../operations/catalogue.ts";
import type { Operation } from "../operations/operation.ts";
import { type JsonSchema, jsonSchemaOf } from "../schemas.ts";

const INTRODUCTION = `# API reference

The operations of [the service](service.md), as its catalogue declares them. \`npm run docs\` writes this page, and a running service gives the full schemas at \`/v1/openapi.json\`.

An operation has the same fields and error codes on each transport, and is on all three unless its section says otherwise.

- **REST** takes the input of a \`POST\` as its JSON body, and that of any other method in the query string.
- **[BEST](best.md)** has a query of the same name for each \`GET\`, and for the others a command whose type is the name in PascalCase.
- **[MCP](mcp.md)** has a tool of the same name.

The key needs one of the permissions listed. A \`?\` marks an optional field. A field with no type is one of the [common fields](#common-fields).`;

const ERRORS =
  'Every error is `{ "error": { "code", "message", "details"? } }`. BEST answers 400 where REST answers 404, 409, 410 or 422 for the present state, and MCP gives the error as a tool result with `isError`. `details` names the `field` or `parameter` at fault, or the `limit` that was passed. 429 and 503 come with `Retry-After`.';

interface Field {
  name: string;
  optional: boolean;
  type: string;
  meaning: string;
  /** Those of the object that it is, or that its items are. */
  fields: Field[];
}

/** By name, the fields that are explained once. */
type Common = Map<string, Field>;

const code = (text: unknown): string => `\`${text}\``;

const table = (heads: string[], rows: string[][]): string =>
  [heads, heads.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

function typeOf({ anyOf, enum: values, const: only, type, items }: JsonSchema): string {
  if (anyOf) return [...new Set((anyOf as JsonSchema[]).map(typeOf))].join(" or ");
  if (values || only) return ((values as unknown[]) ?? [only]).map(code).join(", ");
  if (type !== "array" || !items) return [type ?? "any"].flat().join(" or ");
  return (items as JsonSchema).type === "object" ? "list" : `list of ${typeOf(items as JsonSchema)}`;
}

function fieldsOf(schema: JsonSchema): Field[] {
  const { properties = {}, required = [] } = schema as { properties?: Record<string, JsonSchema>; required?: string[] };
  return Object.entries(properties).map(([name, field]) => {
    const inner = (field.items ?? (field.anyOf as JsonSchema[] | undefined)?.[0] ?? field) as JsonSchema;
    const meaning = String(
      field.description ?? (inner.description ? `${field.items ? "Each: " : ""}${inner.description}` : ""),
    );
    return { name, optional: !required.includes(name), type: typeOf(field), meaning, fields: fieldsOf(inner) };
  });
}

/** An object with a description of its own is checked by another part of Ruling, and has its own page. */
const ownFields = (schema: JsonSchema): Field[] => (schema.description ? [] : fieldsOf(schema));
const isExplained = ({ meaning, fields }: Field): boolean => meaning !== "" || fields.length > 0;
const essenceOf = (field: Field | undefined): string => JSON.stringify({ ...field, optional: undefined });
const withInner = (field: Field): Field[] => [field, ...field.fields.flatMap(withInner)];

/** For each name, its most frequent explanation, if that occurs more than twice. */
function commonIn(schemas: JsonSchema[]): Common {
  const all = schemas
    .flatMap(ownFields)
    .flatMap(withInner)
    .filter((field) => isExplained(field) || field.type.includes("`"));
  const count = (field: Field): number => all.filter((each) => essenceOf(each) === essenceOf(field)).length;
  const repeated = all.filter((field) => count(field) > 2).sort((a, b) => count(a) - count(b));
  return new Map(repeated.map((field) => [field.name, field]));
}

/** The fields that need no words of their own on one line, and the others as a list below it. */
function outline(fields: Field[], common: Common, indent = "", all = false): string {
  const isCommon = (field: Field): boolean => !all && essenceOf(common.get(field.name)) === essenceOf(field);
  const head = (field: Field): string =>
    code(field.name + (field.optional && !all ? "?" : "")) + (isCommon(field) ? "" : ` (${field.type})`);
  const explained = fields.filter((field) => all || (isExplained(field) && !isCommon(field)));
  const plain = fields.filter((field) => !explained.includes(field)).map(head);
  const items = explained.map((field) => {
    const inner = outline(field.fields, common, `${indent}  `);
    const words = (field.meaning && ` ${field.meaning}`) + inner.replace(/^ /, " With ");
    return `\n${indent}- ${head(field)}${words && ":"}${words}`;
  });
  return (plain.length > 0 ? ` ${plain.join(", ")}` : "") + items.join("");
}

function side(title: string, schema: JsonSchema, common: Common): string[] {
  const text = schema.description ? ` ${schema.description}` : outline(ownFields(schema), common);
  return text ? [`**${title}**${text.replace("\n", "\n\n")}`] : [];
}

function routeOf({ route }: Operation): string {
  return route ? code(`${route.method} ${route.path.replace("{id}", `{${route.id}}`)}`) : "";
}

function section(operation: Operation, inputs: Common, results: Common): string[] {
  const { name, description, route, only, input, output } = operation;
  const notes = [route?.text && `Over REST, the body is ${code(route.text)}.`, only && `${only.toUpperCase()} only.`];
  return [
    `### ${name}`,
    [description, ...notes.filter(Boolean)].join(" "),
    ...side("Takes", jsonSchemaOf(input), inputs),
    ...side("Gives", jsonSchemaOf(output), results),
  ];
}

export function apiReference(): string {
  const inputs = commonIn(catalogue.map(({ input }) => jsonSchemaOf(input)));
  const results = commonIn(catalogue.map(({ output }) => jsonSchemaOf(output)));
  const listed = (common: Common): string => {
    const sorted = [...common.keys()].sort().map((name) => common.get(name)!);
    return outline(sorted, common, "", true).trimStart();
  };
  const index = catalogue.map((each) => [
    `[${each.name}](#${each.name})`,
    routeOf(each),
    each.needs.join(", ") || "any",
  ]);
  const events = Object.entries(eventTypes).map(([type, schema]) => [
    code(type),
    Object.keys(schema.shape).map(code).join(", "),
    schema.description!,
  ]);
  const byStatus = [...new Set(Object.values(statuses))].map((status) => [
    String(status),
    Object.entries(statuses)
      .flatMap(([name, each]) => (each === status ? code(name) : []))
      .join(", "),
  ]);
  return `${[
    INTRODUCTION,
    table(["operation", "REST", "permissions"], index),
    "## Common fields",
    "In inputs:",
    listed(inputs),
    "In results:",
    listed(results),
    "## Operations",
    ...catalogue.flatMap((operation) => section(operation, inputs, results)),
    "## Events",
    table(["type", "data", "meaning"], events),
    "## Errors",
    ERRORS,
    table(["status", "codes"], byStatus),
  ].join("\n\n")}\n`;
}
