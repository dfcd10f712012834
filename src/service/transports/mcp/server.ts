// Ruling's tools as a server of the official SDK, for either transport.
import { type CallToolResult, ProtocolError, ProtocolErrorCode, Server } from "@modelcontextprotocol/server";
import * as z from "zod";
import manifest from "../../../../package.json" with { type: "json" };
import { parseJson, stringifyJson } from "../../../index.ts";
import type { ServiceError } from "../../errors.ts";
import { anyObject } from "../../schemas.ts";
import { type Caller, callTool } from "./call.ts";
import { listTools } from "./tools.ts";

export const SERVER_INFO = { name: "ruling", version: manifest.version };

const INSTRUCTIONS =
  "Ruling evaluates decision models. Each tool named evaluate_… runs one model's active version. To learn why it answered as it did, pass the id in its result to get-decision.";

/** The SDK's own schema would leave out an argument named `__proto__`. */
export const toolCall = z.object({ name: z.string(), arguments: anyObject("By name.").optional() });

/** The reply to a message that could not be read, and so has no id. */
export function unreadable({ code, message, body }: ServiceError) {
  const { ParseError, InvalidRequest } = ProtocolErrorCode;
  const error = { code: code === "INVALID_JSON" ? ParseError : InvalidRequest, message, data: body };
  return { jsonrpc: "2.0", error } as const;
}

export function mcpServer(caller: Caller, transport: "http" | "stdio"): Server {
  const { service, key } = caller;
  const capabilities = { tools: { listChanged: transport === "stdio" } };
  const server = new Server(SERVER_INFO, { capabilities, instructions: INSTRUCTIONS });
  server.setRequestHandler("tools/list", async () => {
    try {
      return { tools: await listTools(service, key) };
    } catch (cause) {
      const { message, body } = service.report(cause);
      throw new ProtocolError(ProtocolErrorCode.InternalError, message, body);
    }
  });
  function parse(text: string): unknown {
    const { structuredContent, ...rest } = parseJson(text) as CallToolResult;
    // The SDK's HTTP transport would write a Decimal as a string, and a double would be another number.
    const isWritable = transport === "stdio" || stringifyJson(structuredContent) === JSON.stringify(structuredContent);
    return isWritable ? { ...rest, structuredContent } : rest;
  }
  server.setRequestHandler(
    "tools/call",
    { params: toolCall },
    async (call, { mcpReq: { signal } }) =>
      parse(`{${await callTool({ ...caller, isGone: () => signal.aborted }, call)}}`) as CallToolResult,
  );
  return server;
}
