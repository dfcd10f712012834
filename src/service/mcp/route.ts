// The route /mcp. The SDK is loaded when it is first called.
import type { FastifyInstance } from "fastify";
import { ServiceError } from "../errors.ts";
import { type HttpOptions, originOf } from "../http/app.ts";
import type { Service } from "../service.ts";
import type { McpEndpoint } from "./http.ts";

export function addMcp(app: FastifyInstance, service: Service, options: HttpOptions): void {
  let endpoint: Promise<McpEndpoint> | undefined;
  app.route({
    method: ["POST", "GET", "DELETE"],
    url: "/mcp",
    bodyLimit: service.limits.largeBody,
    async handler(request, reply) {
      // The protocol asks for this check, against pages that a browser was led to.
      const { origin } = request.headers;
      if (origin !== undefined && origin !== new URL(originOf(request, options)).origin)
        throw new ServiceError("FORBIDDEN", "MCP is not offered to pages of another origin");
      endpoint ??= import("./http.ts").then(({ mcpEndpoint }) => mcpEndpoint(service));
      await (await endpoint).handle(request, reply);
    },
  });
}
