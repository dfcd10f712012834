// The operation that routes an assistant's request.
import type * as z from "zod";
import {
  type RouteDecision,
  type RouteRequest,
  routeDecisionSchema,
  routeRequestSchema,
} from "../../router/contract.ts";
import type { Router } from "../../router/index.ts";
import type { Service } from "../service.ts";
import { command } from "./operation.ts";

const routers = new WeakMap<Service, Promise<Router>>();

export const routeRequest = command({
  name: "route-request",
  description:
    "Picks what an assistant should do with a request: talk, act, make an image or a video, stop, or ask. It forwards nothing.",
  needs: ["evaluate"],
  route: { method: "POST", path: "/v1/route" },
  input: routeRequestSchema as unknown as z.ZodType<RouteRequest>,
  output: routeDecisionSchema as unknown as z.ZodType<RouteDecision>,
  produces: ["RequestRouted"],
  async run(request, { service, correlation }) {
    if (!routers.has(service))
      routers.set(
        service,
        import("../../router/index.ts").then(({ createRouter }) => createRouter()),
      );
    const result = await (await routers.get(service)!).routeAsync(request, { agent: service.options.agent });
    if (correlation === undefined) return { result };
    const { route, risk, reason_code } = result;
    return { result, publish: [{ type: "RequestRouted", data: { route, risk, reason_code } }] };
  },
});
