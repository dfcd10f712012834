// Where the service may listen, and what its operator is told where it cannot.
import { once } from "node:events";
import { type AddressInfo, BlockList, createServer, isIP } from "node:net";
import type { FastifyInstance } from "fastify";
import { RulingError } from "../../../diagnostics/index.ts";
import type { ServiceOptions } from "../../settings.ts";
import type { HttpOptions } from "./app.ts";

type Options = HttpOptions & ServiceOptions;

const MIN_EXPOSED_KEY_LENGTH = 16;

const loopback = new BlockList();
loopback.addSubnet("127.0.0.0", 8);
loopback.addAddress("::1", "ipv6");

export const isLoopback = (host: string): boolean =>
  host === "localhost" || (isIP(host) !== 0 && loopback.check(host, isIP(host) === 6 ? "ipv6" : "ipv4"));

/** Throws unless the service may listen on the host. */
function checkExposure(host: string, { tls, behindProxy, adminKey }: Options): void {
  if (isLoopback(host) && !behindProxy) return;
  if (!tls && !behindProxy) {
    const hint = "give --tls-cert and --tls-key, or --behind-proxy if a proxy provides TLS";
    throw new RulingError("cannot-listen", `on ${host}, keys and inputs would cross the network unencrypted`, {}, hint);
  }
  if (adminKey !== undefined && adminKey.length < MIN_EXPOSED_KEY_LENGTH) {
    const message = `an admin key that the network can reach needs at least ${MIN_EXPOSED_KEY_LENGTH} characters`;
    throw new RulingError("cannot-listen", message, {}, "make one with: openssl rand -hex 32");
  }
}

function refuse({ code, message, port }: NodeJS.ErrnoException & { port?: number }): never {
  if (code !== "EADDRINUSE") throw new RulingError("cannot-listen", message);
  throw new RulingError("cannot-listen", `port ${port} is in use`, {}, "choose another with --port");
}

/** Throws as `listen` would. A start that cannot succeed must not first put its files live on a service that is running. */
export async function checkAddress(port: number, host: string, options: Options): Promise<void> {
  checkExposure(host, options);
  const probe = createServer((socket) => socket.destroy()).listen(port, host);
  await once(probe, "listening").catch(refuse);
  await once(probe.close(), "close");
}

/** Gives the address. */
export async function listen(app: FastifyInstance, port: number, host: string, options: Options): Promise<string> {
  checkExposure(host, options);
  await app.listen({ port, host }).catch(refuse);
  const shown = host === "0.0.0.0" || host === "::" ? "localhost" : isIP(host) === 6 ? `[${host}]` : host;
  return `${options.tls ? "https" : "http"}://${shown}:${(app.server.address() as AddressInfo).port}`;
}
