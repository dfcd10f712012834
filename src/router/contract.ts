// The request and the decision of the OMNI Route Contract v1, as types and as schemas for the service.
import * as z from "zod/mini";
import { LENGTHS, REASON_CODE, RISKS, ROUTES } from "./constraints.ts";

const described = <Schema extends z.ZodMiniType>(schema: Schema, description: string) =>
  schema.check(z.describe(description));

const stringOf = ([least, most]: readonly [number, number]) => z.string().check(z.minLength(least), z.maxLength(most));

export const routeRequestSchema = z.strictObject({
  text: described(stringOf(LENGTHS.text), "What the user said or typed."),
  needs_vision: described(z.optional(z.boolean()), "True where the caller knows that a screen or picture is meant."),
  language: described(
    z.optional(z.nullable(stringOf(LENGTHS.language))),
    'A tag such as "de-AT". Without it the text decides.',
  ),
});

export const routeDecisionSchema = z.strictObject({
  route: described(z.enum(ROUTES), "What to do with the request; hermes is an action on the computer."),
  confidence: described(z.number().check(z.minimum(0), z.maximum(1)), "The chance that the route is the right one."),
  needs_vision: described(z.boolean(), "Whether the screen, the camera or a shown picture must be looked at."),
  risk: described(z.enum(RISKS), "High for any action that is not recognised as harmless."),
  reason_code: described(stringOf(LENGTHS.reason_code).check(z.regex(REASON_CODE)), "Why the route was chosen."),
  ack: described(stringOf(LENGTHS.ack), "A short acknowledgement in the request's language."),
});

export type RouteRequest = z.infer<typeof routeRequestSchema>;
export type RouteDecision = z.infer<typeof routeDecisionSchema>;
export type Route = RouteDecision["route"];
export type Risk = RouteDecision["risk"];
