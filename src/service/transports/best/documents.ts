// What BEST callers read about the service: its manifest, catalogues, schemas and recipes.
import { isIP } from "node:net";
import manifest from "../../../../package.json" with { type: "json" };
import type { Key } from "../../access/keyring.ts";
import { catalogue } from "../../operations/catalogue.ts";
import { isAllowed, isCommand, type Operation, pascalCase } from "../../operations/operation.ts";
import { type JsonSchema, jsonSchemaOf } from "../../schemas.ts";
import { type Recipe, recipesFor } from "./recipes.ts";

const PROTOCOL = "0.9.24";
export const SCHEMA_VERSION = "1.0";
export const DIALECT = "https://json-schema.org/draft/2020-12/schema";

const offered = catalogue.filter(({ only = "best" }) => only === "best");
export const commands = offered.filter(isCommand);
export const queries = offered.filter((operation) => !isCommand(operation));

export const kebabCase = (type: string): string => type.replace(/(?<=.)[A-Z]/g, "-$&").toLowerCase();

export const pathOf = (operation: Operation): string =>
  `/${isCommand(operation) ? "commands" : "queries"}/${operation.name}/${SCHEMA_VERSION}`;

/** The host's domain reversed, as far as the protocol's grammar for names allows. */
function serviceName(origin: string): string {
  const { hostname } = new URL(origin);
  const labels = isIP(hostname.replace(/^\[|\]$/g, "")) ? ["localhost"] : hostname.split(".").reverse();
  const usable = labels.filter((label, index) => (index === 0 ? /^[a-z][a-z0-9]*$/ : /^[a-z][a-z0-9_-]*$/).test(label));
  const name = usable[0] === labels[0] ? usable : ["localhost"];
  return [...name, ...(name.at(-1) === "ruling" ? [] : ["ruling"])].join(".");
}

export function manifestFor(origin: string): object {
  const service = serviceName(origin);
  const capability = (name: string, description: string, endpoints: string[]) => ({
    name: `io.best.agents.${name}`,
    version: PROTOCOL,
    service,
    description,
    spec: `https://behavioralstate.io/specs/agents/${name}`,
    schema: `https://behavioralstate.io/v1/schemas/agents/${name}.json`,
    endpoints: endpoints.map((each) => ({ method: each.split(" ")[0], path: each.split(" ")[1] })),
  });
  const description = "Evaluates and explains DMN decision models.";
  return {
    best: {
      version: PROTOCOL,
      authentication: { type: "apiKey", scheme: "X-Api-Key", in: "header" },
      services: { [service]: { version: manifest.version, description, http: { endpoint: `${origin}/best` } } },
      capabilities: [
        capability("commands", "Changes to models, and requests for decisions.", [
          "GET /commands",
          "POST /commands",
          "GET /commands/{schema}/{version}",
        ]),
        capability("queries", "Current models, results and past decisions.", [
          "GET /queries",
          "GET /queries/{schema}/{version}",
          "GET /queries/{schema}",
        ]),
        {
          ...capability("events", "What happened to models and decisions.", [
            "GET /events",
            "GET /events/stream",
            "GET /events/{schema}/{version}",
          ]),
          push: { sse: true },
        },
        capability("workflows", "Recipes for common jobs.", ["GET /workflows", "GET /workflows/{id}"]),
      ],
    },
  };
}

/** What an operation's catalogue entry and its schema document must both say. */
function stampOf(operation: Operation, key: Key) {
  const workflows = recipesFor(key)
    .filter(({ steps }) => steps.some((step) => step.operation === operation))
    .map(({ id }) => id);
  return {
    description: operation.description,
    ...(workflows.length > 0 && { workflows }),
    ...(isCommand(operation) && { commandType: pascalCase(operation.name), impact: operation.impact }),
  };
}

export function entriesOf(operations: readonly Operation[], key: Key, endpoint: string): object[] {
  return operations
    .filter((operation) => isAllowed(operation, key))
    .map((operation) => ({
      schema: operation.name,
      version: SCHEMA_VERSION,
      dataschema: endpoint + pathOf(operation),
      ...stampOf(operation, key),
    }));
}

/** A parameter's schema as the text that spells its value. */
function asText({ description, ...schema }: JsonSchema): JsonSchema {
  if (schema.type === "integer") {
    const range = `From ${schema.minimum} to ${schema.maximum}.`;
    return { type: "string", pattern: "^[0-9]+$", description: [description, range].filter(Boolean).join(" ") };
  }
  if (schema.type === "number") return { type: "string", pattern: "^[0-9]+(\\.[0-9]+)?$", description };
  if (schema.type === "array")
    return asText({ ...(schema.items as JsonSchema), description: `${description} Repeat it for more than one.` });
  if (schema.type === "boolean") return { type: "string", enum: ["true", "false"], description };
  const texts = (schema.anyOf as JsonSchema[] | undefined)?.filter(({ type }) => type === "string");
  return { type: "string", ...(texts ? (texts.length > 1 ? { anyOf: texts } : texts[0]) : schema), description };
}

export function schemaDocument(operation: Operation, key: Key): object {
  const input = jsonSchemaOf(operation.input);
  if (isCommand(operation)) {
    const produces = [...operation.produces, ...(operation.job ? ["CommandFailed"] : [])];
    return { $schema: DIALECT, ...input, ...stampOf(operation, key), produces };
  }
  const properties = Object.entries(input.properties as Record<string, JsonSchema>);
  return {
    ...stampOf(operation, key),
    parameters: {
      ...input,
      properties: Object.fromEntries(properties.map(([name, schema]) => [name, asText(schema)])),
    },
    response: jsonSchemaOf(operation.output),
  };
}

export function recipeDocument({ steps, ...recipe }: Recipe, endpoint: string): object {
  return {
    ...recipe,
    steps: steps.map(({ operation, ...step }) => ({
      kind: isCommand(operation) ? "command" : "query",
      dataschema: endpoint + pathOf(operation),
      ...step,
    })),
  };
}
