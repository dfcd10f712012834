// The MCP face: a tool for each operation that the key may use, and one for each active model, with its own types.
import { hash } from "node:crypto";
import { type CallToolResult, ProtocolError, ProtocolErrorCode, Server, type Tool } from "@modelcontextprotocol/server";
import manifest from "../../../package.json" with { type: "json" };
import { hasErrors } from "../../diagnostics/index.ts";
import { type Diagnostic, stringifyJson } from "../../index.ts";
import { admit, requirePermission } from "../admit.ts";
import { catalogue } from "../catalogue.ts";
import { perform } from "../commit.ts";
import { type Key, mayUse } from "../keyring.ts";
import { isAllowed, isCommand, type Operation } from "../operation.ts";
import { pngOf } from "../operations/charts.ts";
import { evaluateDecision } from "../operations/evaluate.ts";
import type { Version } from "../registry.ts";
import type { Service } from "../service.ts";
import { type JsonSchema, jsonSchemaOf, movedTo } from "../shapes.ts";

const operations = new Map(catalogue.filter(({ only }) => !only).map((operation) => [operation.name, operation]));

const INSTRUCTIONS =
  "Ruling evaluates decision models. Each tool named evaluate_… runs one model's active version. To learn why it answered as it did, pass the id in its result to get-decision.";

/** Providers of language models refuse a whole list of tools if one name is outside these letters. */
export function toolName(model: string): string {
  const plain = model.replace(/[^\w-]/g, "_").slice(0, 40);
  return plain === model ? `evaluate_${model}` : `evaluate_${plain}_${hash("sha256", model).slice(0, 6)}`;
}

/** The same holds for a tool's parameters, so `Credit Score` is offered as `Credit_Score`. Both names work. */
function parameterNames({ description }: Version): Map<string, string> {
  const inputs = Object.keys(description.inputSchema.properties ?? {});
  const taken = new Set(inputs);
  return new Map(
    inputs.map((input) => {
      if (/^[\w.-]{1,64}$/.test(input)) return [input, input];
      const plain = input
        .normalize("NFKD")
        .replace(/\p{M}/gu, "")
        .replace(/[^\w.-]+/g, "_")
        .slice(0, 60);
      let name = plain;
      for (let count = 2; taken.has(name); count++) name = `${plain}_${count}`;
      taken.add(name);
      return [input, name];
    }),
  );
}

function modelTool(version: Version): Tool {
  const { summary, description } = version;
  const names = parameterNames(version);
  const {
    $schema: _,
    properties = {},
    required = [],
    ...inputs
  } = description.inputSchema as JsonSchema & { required?: string[] };
  const { $schema: __, ...outputs } = description.outputSchema;
  const answer = jsonSchemaOf(evaluateDecision.output);
  const { id, version: versionHash, diagnostics } = answer.properties as Record<string, JsonSchema>;
  const parameters = Object.entries(properties as Record<string, JsonSchema>).map(([input, schema]) => [
    names.get(input),
    names.get(input) === input ? schema : { ...schema, title: input },
  ]);
  return {
    name: toolName(summary.model),
    title: summary.name,
    description: [`Decides ${description.outputs.join(", ")} by the rules of ${summary.name}.`, description.description]
      .join(" ")
      .trim(),
    inputSchema: {
      ...inputs,
      type: "object",
      properties: Object.fromEntries(parameters),
      required: required.map((input) => names.get(input)!),
    },
    outputSchema: {
      ...answer,
      type: "object",
      properties: { id, version: versionHash, outputs: movedTo("#/properties/outputs", outputs), diagnostics },
    },
    annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: description.asksAgents },
  };
}

function operationTool(operation: Operation): Tool {
  const impact = isCommand(operation) ? operation.impact : undefined;
  return {
    name: operation.name,
    description: impact ? `${operation.description} ${impact.warning}` : operation.description,
    inputSchema: jsonSchemaOf(operation.input) as Tool["inputSchema"],
    outputSchema: jsonSchemaOf(operation.output) as Tool["outputSchema"],
    annotations: { readOnlyHint: !isCommand(operation), destructiveHint: impact !== undefined, openWorldHint: false },
  };
}

async function listTools(service: Service, key: Key): Promise<Tool[]> {
  await service.models.refresh();
  const tools: Tool[] = [];
  for (const { id, active } of isAllowed(evaluateDecision, key) ? service.models.visibleTo(key) : [])
    if (active) tools.push(JSON.parse(stringifyJson(modelTool(await service.models.version(id, undefined, key)))));
  return [...tools, ...[...operations.values()].filter((operation) => isAllowed(operation, key)).map(operationTool)];
}

async function callOperation(service: Service, key: Key, operation: Operation, args: unknown): Promise<CallToolResult> {
  requirePermission(operation, key);
  const result = await perform(operation, admit(operation, key, args), { service, key, wantsPicture: true });
  const chart = operation.picture?.(result);
  const images: CallToolResult["content"] = [];
  if (chart?.status === "ok") {
    images.push({ type: "image", mimeType: "image/png", data: await pngOf(service, chart) });
    // They would fill the reader's context, and can be read back by their references.
    for (const bulk of ["svg", "spec", "echartsSpec"] as const) delete chart[bulk];
  }
  // The text keeps every digit. Structured content is written by the SDK, and so holds the nearest doubles.
  const text = stringifyJson(result);
  const isError =
    chart?.status === "error" ||
    (operation === evaluateDecision && hasErrors((result as { diagnostics: Diagnostic[] }).diagnostics));
  return {
    content: [...images, { type: "text", text }],
    structuredContent: JSON.parse(text),
    ...(isError && { isError }),
  };
}

async function callModel(
  service: Service,
  key: Key,
  name: string,
  args: Record<string, unknown>,
): Promise<CallToolResult> {
  requirePermission(evaluateDecision, key);
  const plain = name.slice("evaluate_".length);
  const find = () =>
    service.models.models.has(plain) && mayUse(key, plain) && toolName(plain) === name
      ? plain
      : service.models.visibleTo(key).find(({ id }) => toolName(id) === name)?.id;
  const model = find() ?? (await service.sync().then(find));
  if (model === undefined)
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, `there is no tool ${JSON.stringify(name)}`);
  const version = await service.models.version(model, undefined, key);
  const inputOf = new Map([...parameterNames(version)].map(([input, parameter]) => [parameter, input]));
  const inputs = Object.fromEntries(
    Object.entries(args).map(([parameter, value]) => [inputOf.get(parameter) ?? parameter, value]),
  );
  return callOperation(service, key, evaluateDecision, { model, inputs });
}

export function mcpServer(service: Service, key: Key, { listChanged }: { listChanged: boolean }): Server {
  const server = new Server(
    { name: "ruling", version: manifest.version },
    { capabilities: { tools: { listChanged } }, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler("tools/list", async () => ({ tools: await listTools(service, key) }));
  server.setRequestHandler("tools/call", async ({ params: { name, arguments: args = {} } }) => {
    const operation = operations.get(name);
    try {
      if (operation) return await callOperation(service, key, operation, args);
      if (name.startsWith("evaluate_")) return await callModel(service, key, name, args);
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `there is no tool ${JSON.stringify(name)}`);
    } catch (cause) {
      if (cause instanceof ProtocolError) throw cause;
      return { content: [{ type: "text", text: stringifyJson({ error: service.report(cause).body }) }], isError: true };
    }
  });
  return server;
}
