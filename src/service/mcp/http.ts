// MCP over HTTP. It keeps no session, so any replica can answer any request.
import { NodeStreamableHTTPServerTransport, toNodeHandler } from "@modelcontextprotocol/node";
import { classifyInboundRequest, createMcpHandler } from "@modelcontextprotocol/server";
import type { FastifyReply, FastifyRequest } from "fastify";
import { readJson } from "../http/body.ts";
import type { Key } from "../keyring.ts";
import type { Service } from "../service.ts";
import { mcpServer } from "./tools.ts";

const HEADERS = ["mcp-protocol-version", "mcp-method", "mcp-name"];

export interface McpEndpoint {
  handle(request: FastifyRequest, reply: FastifyReply): Promise<void>;
}

export function mcpEndpoint(service: Service): McpEndpoint {
  const handler = createMcpHandler(
    ({ authInfo }) => mcpServer(service, authInfo!.extra!.key as Key, { listChanged: false }),
    // A stream that stayed open would outlive its key, and no tool has anything to push.
    { maxSubscriptions: 0 },
  );
  const serve = toNodeHandler(handler);
  return {
    async handle(request, reply) {
      const { key } = request;
      // The SDK's own parser would round long numbers.
      const body = readJson(request, service.limits.nesting) ?? null;
      const [protocolVersionHeader, mcpMethodHeader, mcpNameHeader] = HEADERS.map(
        (name) => request.headers[name] as string | undefined,
      );
      const { kind } = classifyInboundRequest({
        httpMethod: request.method,
        protocolVersionHeader,
        mcpMethodHeader,
        mcpNameHeader,
        body,
      });
      if (kind === "legacy" && request.method === "POST") {
        // The handler would answer a client of 2025 with an event stream, which costs more than the rest of the call.
        const transport = new NodeStreamableHTTPServerTransport({
          sessionIdGenerator: undefined,
          enableJsonResponse: true,
        });
        await mcpServer(service, key, { listChanged: false }).connect(transport);
        return transport.handleRequest(request.raw, reply.hijack().raw, body);
      }
      const auth = { token: "", clientId: key.id, scopes: [...key.permissions], extra: { key } };
      await serve(Object.assign(request.raw, { auth }), reply.hijack().raw, body);
    },
  };
}
