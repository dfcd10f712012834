// Calls the service's REST API.
import type { ErrorBody } from "../../../src/service/errors.ts";
import type { Replies } from "./replies.ts";
import { AS_PERSON, currentSession, isPerson, noteRefusal } from "./session.ts";

export class ServiceFailure extends Error {
  /** It is 0 where no answer came. */
  readonly status: number;
  /** Present where the service itself refused the call, so that it is known to have had no effect. */
  readonly refusal?: ErrorBody;

  constructor(message: string, status = 0, refusal?: ErrorBody) {
    super(message);
    this.status = status;
    this.refusal = refusal;
  }
}

export interface CallOptions {
  method?: "GET" | "POST" | "PUT" | "DELETE";
  query?: Record<string, string | number | undefined>;
  /** Text and forms are sent as they are. With a body, the method is POST by default. */
  body?: string | object;
  key?: string;
  signal?: AbortSignal;
  /** Keeps every digit of the numbers in both directions, at the cost of loading the engine. */
  exact?: boolean;
}

/** A path in which each inserted value stays one segment. */
export const path = (parts: TemplateStringsArray, ...values: (string | number)[]): string =>
  String.raw(parts, ...values.map(encodeURIComponent));

/** A reply that breaks off tells no more of the call's effect than one that never came. */
const unanswered = (): Promise<never> =>
  Promise.reject(new ServiceFailure("the service does not answer; is it running?"));

async function request(route: string, options: CallOptions, stringify: (value: object) => string): Promise<Response> {
  const {
    body,
    method = body === undefined ? "GET" : "POST",
    query = {},
    key = currentSession().key,
    signal,
  } = options;
  const url = new URL(`v1${route}`, document.baseURI);
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, String(value));
  // A header holds only ASCII, so any other key is refused without a request.
  if (!isPerson(key) && !/^[!-~]+$/.test(key ?? "")) {
    noteRefusal(key);
    throw new ServiceFailure(key === "" && options.key === undefined ? "you are signed out" : "this is not a key", 401);
  }
  const response = await fetch(url, {
    method,
    signal,
    headers: isPerson(key) ? AS_PERSON : { authorization: `Bearer ${key}` },
    body: typeof body === "object" && !(body instanceof FormData) ? stringify(body) : body,
  }).catch(unanswered);
  if (response.ok) return response;
  if (response.status === 401 && isJson(response)) noteRefusal(key);
  const { error } = JSON.parse(await jsonText(response));
  throw new ServiceFailure(error?.message ?? `the service answered ${response.status}`, response.status, error);
}

const isJson = ({ headers }: Response): boolean => headers.get("content-type")?.includes("json") ?? false;

function jsonText(response: Response): Promise<string> {
  if (isJson(response)) return response.text().catch(unanswered);
  throw new ServiceFailure(`something before the service answered with status ${response.status}`, response.status);
}

/** `Name` is the operation that the route leads to. */
export async function call<Name extends keyof Replies>(
  route: string,
  options: CallOptions = {},
): Promise<Replies[Name]> {
  const { parse, stringify } = options.exact ? await import("./exact-json.ts") : JSON;
  return parse(await jsonText(await request(route, options, stringify)));
}

export async function fetchFile(route: string): Promise<Uint8Array> {
  return new Uint8Array(await (await request(route, {}, JSON.stringify)).arrayBuffer().catch(unanswered));
}
