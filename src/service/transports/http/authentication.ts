// Lets a request in: it needs a live key that keeps to its rate, unless its route is marked public.
import rateLimit from "@fastify/rate-limit";
import type { FastifyInstance, FastifyRequest } from "fastify";
import type { Key } from "../../access/keyring.ts";
import { ServiceError } from "../../errors.ts";
import { requirePermission } from "../../operations/admit.ts";
import type { Operation } from "../../operations/operation.ts";
import type { Service } from "../../service.ts";
import { noRoute } from "./errors.ts";

declare module "fastify" {
  interface FastifyRequest {
    key: Key;
  }
  interface FastifyContextConfig {
    /** The route needs no key. */
    public?: boolean;
    /** It takes a key that was live when the database last answered. */
    duringOutage?: boolean;
    /** Throws to refuse a request, whatever its key. */
    screen?(request: FastifyRequest): void;
    /** Its permission is checked before the body is read. */
    operation?: Operation;
  }
}

/** Each request with an unknown key costs a read of the database. */
const MAX_FAILURES_PER_SECOND = 200;

const tooMany = (limit: number, what: string): ServiceError =>
  new ServiceError("RATE_LIMITED", `more than ${limit} requests ${what} in a second; wait a second`, { limit });

function secretOf({ headers }: FastifyRequest): string | undefined {
  return (headers["x-api-key"] as string | undefined) || /^bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1];
}

export async function addAuthentication(app: FastifyInstance, service: Service): Promise<void> {
  const { rate } = service.limits;
  await app.register(rateLimit, { global: false, timeWindow: 1000 });
  const countCall = app.createRateLimit({ max: rate, keyGenerator: ({ key }) => key.id });
  const countFailure = app.createRateLimit({ max: MAX_FAILURES_PER_SECOND });

  /** Another replica, or `ruling keys`, may have made the key a moment ago. */
  async function findNew(request: FastifyRequest, secret: string | undefined): Promise<Key> {
    const count = await countFailure(request);
    if (!count.isAllowed && count.isExceeded) throw tooMany(count.max, "without a valid key");
    if (secret === undefined)
      throw new ServiceError("UNAUTHENTICATED", 'this needs a key, as "Authorization: Bearer KEY" or "X-Api-Key: KEY"');
    await service.sync();
    const key = service.keys.find(secret);
    if (key) return key;
    if (!service.isCurrent) throw service.outage;
    throw new ServiceError("UNAUTHENTICATED", "the key is unknown, revoked or expired");
  }

  app.decorateRequest("key", null as never);
  app.addHook("onRequest", async (request, reply) => {
    if (request.is404) throw noRoute(request);
    const { public: isPublic, duringOutage, screen, operation } = request.routeOptions.config;
    screen?.(request);
    if (isPublic) return;
    // A shared cache knows that Authorization makes an answer private, but not that X-Api-Key does.
    if (request.method !== "POST") reply.header("cache-control", "no-store");
    const secret = secretOf(request);
    // Which keys are live cannot be known just now.
    if (secret !== undefined && !service.isCurrent && !duringOutage) throw service.outage;
    request.key = (secret !== undefined && service.keys.find(secret)) || (await findNew(request, secret));
    const count = await countCall(request);
    if (!count.isAllowed && count.isExceeded) throw tooMany(rate, "with this key");
    if (operation) requirePermission(operation, request.key);
  });
}
