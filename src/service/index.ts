// The entry `ruling/server`: the decision service, with its REST, BEST and MCP transports on one port.

import { setTimeout as delay } from "node:timers/promises";
import type { Server as TlsServer } from "node:tls";
import type { FastifyInstance } from "fastify";
import { RulingError } from "../index.ts";
import { increment } from "../store/database.ts";
import { listKeys } from "../store/keys.ts";
import type { Db } from "../store/tables.ts";
import { createKey, type KeyRequest, keyOf } from "./access/keyring.ts";
import { checkOidcOptions, type OidcOptions } from "./access/oidc-options.ts";
import { People } from "./access/people.ts";
import { PERMISSIONS } from "./access/permissions.ts";
import { validate } from "./operations/admit.ts";
import { catalogue } from "./operations/catalogue.ts";
import { type KeyInfo, keyRequest, showStored } from "./operations/keys.ts";
import { Service } from "./service.ts";
import type { ServiceOptions } from "./settings.ts";
import { addBest } from "./transports/best/routes.ts";
import { asRulingError } from "./transports/command-line.ts";
import { addEngineApis } from "./transports/engines/index.ts";
import type { DeployedFile } from "./transports/files/deploy.ts";
import { type DeployOptions, ModelFiles } from "./transports/files/files.ts";
import { addBasics, type Certificate, createApp, type HttpOptions } from "./transports/http/app.ts";
import { limitArrivingBodies } from "./transports/http/body.ts";
import { checkOrigins } from "./transports/http/cors.ts";
import { Listener } from "./transports/http/listen.ts";
import { addMonitoring } from "./transports/http/monitoring.ts";
import { addMcp } from "./transports/mcp/route.ts";
import { addRest } from "./transports/rest/routes.ts";
import { addSignIn } from "./transports/sign-in.ts";
import { storeOptions } from "./transports/startup-policy.ts";
import { addWorkbench } from "./transports/workbench.ts";

export type { KeyRequest } from "./access/keyring.ts";
export type { GroupGrant, OidcOptions } from "./access/oidc-options.ts";
export type { Permission } from "./access/permissions.ts";
export type { KeyInfo } from "./operations/keys.ts";
export { defaultServiceLimits, type LogLevel, type ServiceLimits } from "./settings.ts";
export type { DeployedFile } from "./transports/files/deploy.ts";

export interface ServerOptions extends ServiceOptions, HttpOptions {
  /** Lets people sign in by OpenID Connect, and call with the provider's access tokens. It needs `publicUrl`. */
  oidc?: OidcOptions;
  /** Seconds for which `close` goes on answering while `/readyz` fails, so that a load balancer can turn away first. */
  shutdownDelay?: number;
}

export interface RulingServer {
  /** For routes of your own. Each needs a key, unless its `config` has `public: true`. */
  readonly app: FastifyInstance;
  /** Gives the address. The default is port 8080 on loopback; another host needs `tls` or `behindProxy`. */
  listen(address?: { port?: number; host?: string }): Promise<string>;
  /** Deploys files, or the models in folders, under their names. A changed file goes live. */
  deployFiles(paths: readonly string[], options?: DeployOptions): Promise<DeployedFile[]>;
  createKey(request: KeyRequest): Promise<KeyInfo & { secret: string }>;
  /** Makes a key with every permission and gives its secret, unless some lasting key may administer already. */
  ensureAdminKey(): Promise<string | undefined>;
  /** New connections get this certificate, and open ones go on. It needs `tls`. */
  setCertificate(certificate: Certificate): void;
  /** Lets the requests under way finish, then closes the database. */
  close(): Promise<void>;
}

function checkOptions({ adminKey, publicUrl, oidc, corsOrigins }: ServerOptions): void {
  if (adminKey !== undefined && !/^[!-~]+$/.test(adminKey))
    throw new RulingError("usage", "the admin key must be ASCII with no spaces, since it travels in a header");
  if (publicUrl !== undefined && !(/^https?:\/\/[^\s?#@]+$/.test(publicUrl) && URL.canParse(publicUrl)))
    throw new RulingError("usage", "the public URL must be an address such as https://ruling.example.com");
  if (oidc) checkOidcOptions(oidc, publicUrl);
  checkOrigins(corsOrigins);
}

const refuse = (cause: unknown): Promise<never> => Promise.reject(asRulingError(cause));

async function ensureAdminKey(service: Service): Promise<string | undefined> {
  const isThere = async (db: Db): Promise<boolean> =>
    (await listKeys(db)).some(
      (row) => row.revoked === null && row.expires === null && keyOf(row).permissions.includes("administer"),
    );
  // A usual start writes nothing, so that it works on a full disk too.
  if (await isThere(service.database.reader)) return undefined;
  return service.transact(async (transaction) => {
    // Under the lock, so that of replicas which start together only one makes it.
    await transaction.executeQuery(increment(transaction, "keys"));
    if (await isThere(transaction)) return undefined;
    return (await createKey(transaction, { name: "first administrator", permissions: PERMISSIONS })).secret;
  });
}

/** Opens the database and makes a service, which takes calls once it is told to `listen`. */
export async function createServer(options: ServerOptions = {}): Promise<RulingServer> {
  checkOptions(options);
  const app = createApp(options);
  const service = await Service.open(options, catalogue, app.log);
  const checkPolicy = await storeOptions(service).catch((cause) => service.close().then(() => refuse(cause)));
  const people = options.oidc && new People(options.oidc, options.publicUrl!, service.database, app.log);
  let closing: Promise<void> | undefined;
  addBasics(app, service, options, people);
  limitArrivingBodies(app);
  addMonitoring(app, service, () => closing !== undefined);
  if (people) addSignIn(app, people);
  addRest(app, service, options);
  addEngineApis(app, service, options);
  addBest(app, service, options);
  addMcp(app, service, options);
  addWorkbench(app, options, people);
  const listener = new Listener(app, options);
  const files = new ModelFiles(service, "activate");

  async function stop(): Promise<void> {
    if (options.shutdownDelay && app.server.listening) await delay(1000 * options.shutdownDelay);
    await Promise.all([listener.close(), files.close()]);
    await service.close();
  }

  return {
    app,
    async listen({ port = 8080, host = "127.0.0.1" } = {}) {
      await checkPolicy().catch(refuse);
      // A provider that cannot be used is logged now, and not only at the first sign-in.
      people?.provider().catch(() => {});
      return listener.listen(port, host);
    },
    deployFiles: (paths, settings = {}) => files.deploy(paths, settings),
    async createKey(request) {
      const checked = validate(keyRequest, request, "INVALID_DATA");
      const { row, secret } = await service.transact((transaction) => createKey(transaction, checked)).catch(refuse);
      return { ...showStored(row), secret };
    },
    ensureAdminKey: async () => (options.adminKey ? undefined : ensureAdminKey(service).catch(refuse)),
    setCertificate(certificate) {
      if (!options.tls) throw new RulingError("usage", "a service that started without TLS cannot take a certificate");
      (app.server as unknown as TlsServer).setSecureContext(certificate);
    },
    close() {
      closing ??= stop();
      return closing;
    },
  };
}
