// MCP over standard input and output, for the one client that started this process.
import { once } from "node:events";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { operator } from "../keyring.ts";
import type { Service } from "../service.ts";
import { mcpServer } from "./tools.ts";

/** Resolves when the client has gone. */
export async function serveOverStdio(service: Service): Promise<void> {
  const key = operator("mcp");
  const connection = serveStdio(() => {
    const server = mcpServer(service, key, { listChanged: true });
    const announce = (): void => void server.sendToolListChanged().catch(() => {});
    service.signals.on("models", announce);
    server.onclose = () => void service.signals.off("models", announce);
    return server;
  });
  await Promise.race([once(process.stdin, "end"), once(process, "SIGTERM"), once(process, "SIGINT")]);
  await connection.close();
}
