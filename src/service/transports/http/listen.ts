// Where the service may listen, and how it starts and stops listening.
import dns from "node:dns/promises";
import { once } from "node:events";
import { type AddressInfo, BlockList, createServer, isIP, type Server, type Socket } from "node:net";
import type { FastifyInstance } from "fastify";
import { RulingError } from "../../../diagnostics/index.ts";
import type { ServiceOptions } from "../../settings.ts";
import type { HttpOptions } from "./app.ts";

type Options = HttpOptions & ServiceOptions;

const MIN_EXPOSED_KEY_LENGTH = 16;
const CLOSING_MILLISECONDS = 25_000;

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

/** A caller may take `localhost` for IPv4's loopback address or for IPv6's, so the service listens on both. */
async function addressesOf(host: string): Promise<string[]> {
  if (host !== "localhost") return [host];
  const found = await dns.lookup(host, { all: true }).catch(refuse);
  return [...new Set(found.map(({ address }) => address))];
}

/** Listens on a further address. A machine without IPv6 may still list its address, which is then passed over. */
async function listenAlso(server: Server, port: number, address: string): Promise<void> {
  await once(server.listen(port, address), "listening").catch((error) => error.code === "EADDRINUSE" && refuse(error));
}

const closed = (server: Server): Promise<unknown> => new Promise((resolve) => server.close(resolve));

/** Throws as `listen` would. A start that cannot succeed must not first put its files live on a service that is running. */
export async function checkAddress(port: number, host: string, options: Options): Promise<void> {
  checkExposure(host, options);
  for (const [at, address] of (await addressesOf(host)).entries()) {
    const probe = createServer((socket) => socket.destroy());
    if (at > 0) await listenAlso(probe, port, address);
    else await once(probe.listen(port, address), "listening").catch(refuse);
    await closed(probe);
  }
}

/**
 * Fastify would give each further address of `localhost` an HTTP server of its own, which takes no new certificate and is
 * not waited for at the end. Here the further addresses hand their connections to the one server.
 */
export class Listener {
  private readonly app: FastifyInstance;
  private readonly options: Options;
  private readonly others: Server[] = [];
  private readonly sockets = new Set<Socket>();

  constructor(app: FastifyInstance, options: Options) {
    this.app = app;
    this.options = options;
    app.server.on(options.tls ? "secureConnection" : "connection", (socket: Socket) => {
      this.sockets.add(socket.once("close", () => this.sockets.delete(socket)));
    });
  }

  /** Gives the service's URL. */
  async listen(wantedPort: number, host: string): Promise<string> {
    const { app, options } = this;
    checkExposure(host, options);
    const [first, ...rest] = await addressesOf(host);
    await app.listen({ port: wantedPort, host: first }).catch(refuse);
    const { port } = app.server.address() as AddressInfo;
    for (const address of rest) {
      const settings = { allowHalfOpen: !options.tls, noDelay: true };
      const other = createServer(settings, (socket) => app.server.emit("connection", socket));
      this.others.push(other);
      await listenAlso(other, port, address);
    }
    const shown = host === "0.0.0.0" || host === "::" ? "localhost" : isIP(host) === 6 ? `[${host}]` : host;
    return `${options.tls ? "https" : "http"}://${shown}:${port}`;
  }

  /** Stops listening, and resolves when the requests under way have their answers. */
  async close(): Promise<void> {
    const { app, sockets } = this;
    // Node would wait for connections that fall idle later, and for those that a browser opened ahead of need.
    const idle = setInterval(() => {
      app.server.closeIdleConnections();
      for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
    }, 50);
    const deadline = setTimeout(() => app.server.closeAllConnections(), CLOSING_MILLISECONDS);
    await Promise.all([app.close(), ...this.others.map(closed)]);
    clearInterval(idle);
    clearTimeout(deadline);
  }
}
