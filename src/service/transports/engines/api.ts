// What another engine's API consists of, and how it joins the HTTP server.
import type { FastifyInstance, FastifyRequest } from "fastify";
import type { ServiceError } from "../../errors.ts";
import { bodyLimitOf, type Operation } from "../../operations/operation.ts";
import type { Service } from "../../service.ts";
import type { HttpOptions } from "../http/app.ts";
import { failureOf, noRoute, sendRefusal } from "../http/errors.ts";
import { Exchange } from "./exchange.ts";

export interface EngineRoute {
  method: "GET" | "POST";
  /** As Fastify writes it, after the prefix. */
  path: string;
  /** The operation whose permission and limit of size apply before the body is read. */
  operation: Operation;
  answer(exchange: Exchange): void | Promise<void>;
}

export interface EngineApi {
  prefix: string;
  /** The header in which the original takes its token. */
  keyHeader?: string;
  routes: EngineRoute[];
  /** A refusal as the original words it. */
  refusal(error: ServiceError, request: FastifyRequest): { status: number; body: object; type?: string };
}

export function addEngineApi(app: FastifyInstance, service: Service, options: HttpOptions, api: EngineApi): void {
  async function plugin(scope: FastifyInstance): Promise<void> {
    scope.setErrorHandler((cause, request, reply) => {
      const { status, body, type } = api.refusal(failureOf(cause, request, service), request);
      // Some clients send a password only when they are asked for one. A browser is not asked, since it would keep the
      // key and add it to the forms of other sites.
      if (status === 401)
        reply.header("www-authenticate", request.headers["sec-fetch-dest"] ? "Bearer" : 'Basic realm="Ruling"');
      sendRefusal(reply, status, body, type);
    });
    scope.setNotFoundHandler((request, reply) => reply.send(noRoute(request)));
    for (const { method, path, operation, answer } of api.routes) {
      scope.route({
        method,
        url: path,
        bodyLimit: bodyLimitOf(operation, service.limits),
        config: { operation, keyIn: { basic: true, header: api.keyHeader } },
        handler(request, reply) {
          answer(new Exchange(service, request, reply, options))?.catch((error) => reply.send(error));
        },
      });
    }
  }
  app.register(plugin, { prefix: api.prefix });
}
