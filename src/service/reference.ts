// The API reference as Markdown, derived from the catalogue.
import { pascalCase } from "./best/documents.ts";
import { catalogue } from "./catalogue.ts";
import { statuses } from "./errors.ts";
import { eventTypes } from "./facts.ts";
import { permissionNote } from "./http/openapi.ts";
import { isCommand, type Operation } from "./operation.ts";
import { type JsonSchema, jsonSchemaOf } from "./shapes.ts";

/** With its columns aligned, as the project's formatter writes a table. */
function table(heads: string[], rows: string[][]): string {
  const widths = heads.map((head, column) => Math.max(head.length, ...rows.map((row) => row[column].length)));
  return [heads, widths.map((width) => "-".repeat(width)), ...rows]
    .map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`)
    .join("\n");
}

const code = (text: unknown): string => `\`${text}\``;

function typeOf({ anyOf, enum: values, const: only, type, items }: JsonSchema): string {
  if (anyOf) return [...new Set((anyOf as JsonSchema[]).map(typeOf))].join(" or ");
  if (values || only) return ((values as unknown[]) ?? [only]).map(code).join(", ");
  return type === "array" && items ? `list of ${typeOf(items as JsonSchema)}` : String(type ?? "any");
}

/** Each field, and below it those of the objects that it holds. */
function fieldRows(schema: JsonSchema, prefix = ""): string[][] {
  const { properties = {}, required = [] } = schema as { properties?: Record<string, JsonSchema>; required?: string[] };
  return Object.entries(properties).flatMap(([name, field]) => {
    const inner = (field.items ?? (field.anyOf as JsonSchema[] | undefined)?.[0] ?? field) as JsonSchema;
    const own = [
      code(prefix + name) + (required.includes(name) ? "" : " (optional)"),
      typeOf(field),
      String(field.description ?? ""),
    ];
    const opens =
      prefix === "" && !["diagnostics", "error"].includes(name) && Object.keys(inner.properties ?? {}).length > 2;
    return [own, ...(opens ? fieldRows(inner, `${name}${field.items ? "[]" : ""}.`) : [])];
  });
}

function fields(title: string, schema: JsonSchema): string[] {
  // An object that another part of Ruling checks has its own page.
  const rows = schema.description ? [] : fieldRows(schema);
  if (rows.length > 0) return [table([title, "Type", "Meaning"], rows)];
  return schema.description ? [`${title}: ${schema.description}`] : [];
}

function section(operation: Operation): string[] {
  const { name, description, route, only } = operation;
  const id = route?.id && route.id !== "id" ? `, where \`{id}\` is ${code(route.id)}` : "";
  const body = route?.text ? `; the body is ${code(route.text)}` : "";
  const faces = [
    route && `- REST: ${code(`${route.method} ${route.path}`)}${id}${body}`,
    only !== "rest" &&
      `- BEST: ${isCommand(operation) ? `the command ${code(pascalCase(name))}` : `the query ${code(name)}`}`,
    !only && `- MCP: the tool ${code(name)}`,
  ];
  return [
    `### ${name}`,
    `${description} ${permissionNote(operation)}`,
    faces.filter(Boolean).join("\n"),
    ...fields("Input", jsonSchemaOf(operation.input)),
    ...fields("Result", jsonSchemaOf(operation.output)),
  ];
}

export function apiReference(): string {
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
    "# API reference",
    "This page is derived from the service's catalogue of operations; `npx vitest run test/service/docs -u` writes it. [The service](service.md) explains the ideas, and a running service gives the full schemas at `/v1/openapi.json`.",
    "Over REST, the input of a `POST` is its JSON body, and that of any other method is in the query string.",
    "## Operations",
    ...catalogue.flatMap(section),
    "## Events",
    table(["Type", "Data", "Meaning"], events),
    "## Errors",
    'Every error is `{ "error": { "code", "message", "details"? } }`. BEST answers 400 where REST answers 404, 409 or 422 for the state of a model, and MCP gives the error as a tool result with `isError`.',
    table(["Status", "Codes"], byStatus),
  ].join("\n\n")}\n`;
}
