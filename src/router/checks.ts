// Checks requests and decisions against the contract, with no schema library: loading one would slow the start.
import { didYouMean, RulingError } from "../diagnostics/index.ts";
import { isRecord } from "../feel/host/json.ts";
import { LENGTHS, REASON_CODE, RISKS, ROUTES } from "./constraints.ts";
import type { RouteDecision, RouteRequest } from "./contract.ts";

/** Counts code points, as JSON Schema does. */
export function fits(value: unknown, field: keyof typeof LENGTHS): value is string {
  const [least, most] = LENGTHS[field];
  if (typeof value !== "string" || value.length > 2 * most) return false;
  const length = value.length > most || value.length < 2 * least ? [...value].length : value.length;
  return length >= least && length <= most;
}

type Fields = Record<string, (value: unknown) => boolean>;

const REQUEST: Fields = {
  text: (value) => fits(value, "text"),
  needs_vision: (value) => value === undefined || typeof value === "boolean",
  language: (value) => value === undefined || value === null || fits(value, "language"),
};

const VERDICT: Fields = {
  route: (value) => ROUTES.includes(value as never),
  confidence: (value) => typeof value === "number" && value >= 0 && value <= 1,
  needs_vision: (value) => typeof value === "boolean",
  risk: (value) => RISKS.includes(value as never),
  reason_code: (value) => fits(value, "reason_code") && REASON_CODE.test(value),
};

const EXPECTED: Record<string, string> = {
  text: "a string of 1 to 32,000 characters",
  needs_vision: "true or false",
  language: "null or a language tag of 2 to 24 characters",
};

/** The first property that is unknown, or else the first that is missing or wrong. */
function invalidField(record: Record<string, unknown>, fields: Fields): string | undefined {
  for (const name of Object.keys(record)) if (!Object.hasOwn(fields, name)) return name;
  for (const name in fields) if (!fields[name](record[name])) return name;
  return undefined;
}

/** Throws an error that names the field, unless the request conforms to the contract. */
export function checkRouteRequest(request: unknown): RouteRequest {
  if (!isRecord(request)) {
    throw new RulingError(
      "invalid-route-request",
      'a request must be an object with a "text", such as { text: "stop" }',
    );
  }
  const input = invalidField(request, REQUEST);
  if (input === undefined) return request as RouteRequest;
  if (!Object.hasOwn(REQUEST, input)) {
    const hint = didYouMean(input, Object.keys(REQUEST)) ?? "a request has text, language and needs_vision";
    throw new RulingError("invalid-route-request", `unknown property ${JSON.stringify(input)}`, { input }, hint);
  }
  const value = request[input];
  const long = input !== "needs_vision" && typeof value === "string" && value.length > 2;
  const fault = value === undefined ? "missing" : value === "" ? "empty" : long ? "too long" : "not valid";
  throw new RulingError("invalid-route-request", `"${input}" is ${fault}: it must be ${EXPECTED[input]}`, { input });
}

/** A decision without its acknowledgement, as a policy gives it. */
export type Verdict = Omit<RouteDecision, "ack">;

export const invalidVerdictField = (answer: unknown): string | undefined =>
  invalidField(isRecord(answer) ? answer : {}, VERDICT);
