// The request and the decision of the OMNI Route Contract v1.
import * as z from "zod/mini";
import { didYouMean, RulingError } from "../diagnostics/index.ts";

export const ROUTES = ["dialogue", "hermes", "video", "image", "cancel", "clarify"] as const;
export const LONGEST_TEXT = 32_000;

const described = <Schema extends z.ZodMiniType>(schema: Schema, description: string) =>
  schema.check(z.describe(description));

const stringOf = (least: number, most: number) => z.string().check(z.minLength(least), z.maxLength(most));

export const routeRequestSchema = z.strictObject({
  text: described(stringOf(1, LONGEST_TEXT), "What the user said or typed."),
  needs_vision: described(z.optional(z.boolean()), "True where the caller knows that a screen or picture is meant."),
  language: described(z.optional(z.nullable(stringOf(2, 24))), 'A tag such as "de-AT". Without it the text decides.'),
});

export const routeDecisionSchema = z.strictObject({
  route: described(z.enum(ROUTES), "What to do with the request; hermes is an action on the computer."),
  confidence: described(z.number().check(z.minimum(0), z.maximum(1)), "The chance that the route is the right one."),
  needs_vision: described(z.boolean(), "Whether the screen, the camera or a shown picture must be looked at."),
  risk: described(z.enum(["low", "medium", "high"]), "High for any action that is not recognised as harmless."),
  reason_code: described(stringOf(1, 80).check(z.regex(/^[a-z][a-z0-9_]*$/)), "Why the route was chosen."),
  ack: described(stringOf(1, 240), "A short acknowledgement in the request's language."),
});

export type RouteRequest = z.infer<typeof routeRequestSchema>;
export type RouteDecision = z.infer<typeof routeDecisionSchema>;
export type Route = RouteDecision["route"];
export type Risk = RouteDecision["risk"];

const EXPECTED: Record<string, string> = {
  text: "a string of 1 to 32,000 characters",
  needs_vision: "true or false",
  language: "null or a language tag of 2 to 24 characters",
};

/** Throws an error that names the field, unless the request keeps the contract. */
export function checkRequest(request: unknown): RouteRequest {
  const { data, error } = routeRequestSchema.safeParse(request);
  if (data) return data;
  const unknown = error.issues.find((issue) => issue.code === "unrecognized_keys");
  if (unknown) {
    const [input] = unknown.keys;
    const hint = didYouMean(input, Object.keys(EXPECTED)) ?? "a request has text, language and needs_vision";
    throw new RulingError("bad-route-request", `unknown property ${JSON.stringify(input)}`, { input }, hint);
  }
  const [{ code, path }] = error.issues;
  if (path.length === 0) {
    throw new RulingError("bad-route-request", 'a request must be an object with a "text", such as { text: "stop" }');
  }
  const input = String(path[0]);
  const value = (request as Record<string, unknown>)[input];
  const fault =
    value === undefined ? "missing" : value === "" ? "empty" : code === "too_big" ? "too long" : "not valid";
  throw new RulingError("bad-route-request", `"${input}" is ${fault}: it must be ${EXPECTED[input]}`, { input });
}
