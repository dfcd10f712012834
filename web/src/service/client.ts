// Calls the service's REST API.
import type { Replies } from "./replies.ts";
import { currentSession, noteRefusal } from "./session.ts";

export class ServiceFailure extends Error {
  readonly status: number;

  constructor(message: string, status = 0) {
    super(message);
    this.status = status;
  }
}

export interface CallOptions {
  method?: "GET" | "POST" | "PUT" | "DELETE";
  query?: Record<string, string | number | undefined>;
  /** Text is sent as it is. With a body, the method is POST by default. */
  body?: string | object;
  key?: string;
  signal?: AbortSignal;
  /** Keeps every digit of the numbers in both directions, at the cost of loading the engine. */
  exact?: boolean;
}

/** A path in which each inserted value stays one segment. */
export const path = (parts: TemplateStringsArray, ...values: (string | number)[]): string =>
  String.raw(parts, ...values.map(encodeURIComponent));

/** `Name` is the operation that the route leads to. */
export async function call<Name extends keyof Replies>(
  route: string,
  options: CallOptions = {},
): Promise<Replies[Name]> {
  const {
    body,
    method = body === undefined ? "GET" : "POST",
    query = {},
    key = currentSession().key,
    signal,
  } = options;
  const { parse, stringify } = options.exact ? await import("./exact-json.ts") : JSON;
  const url = new URL(`v1${route}`, document.baseURI);
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, String(value));
  // A header holds only ASCII, so any other key is refused without a request.
  if (!/^[!-~]+$/.test(key ?? "")) {
    noteRefusal(key);
    throw new ServiceFailure("this is not a key", 401);
  }
  const response = await fetch(url, {
    method,
    signal,
    headers: { authorization: `Bearer ${key}` },
    body: typeof body === "object" ? stringify(body) : body,
  }).catch(() => Promise.reject(new ServiceFailure("the service does not answer; is it running?")));
  const { ok, status, headers } = response;
  if (!headers.get("content-type")?.includes("json"))
    throw new ServiceFailure(`something before the service answered with status ${status}`, status);
  const reply = parse(await response.text());
  if (ok) return reply;
  if (status === 401) noteRefusal(key);
  throw new ServiceFailure(reply.error?.message ?? `the service answered ${status}`, status);
}
