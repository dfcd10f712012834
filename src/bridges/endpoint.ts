// What the bridges share: a fetch that bounds the reply, turns a status into a kind of failure, and hides the keys.
import { AgentError, type FailureKind, kindOfStatus } from "../agents/agent.ts";
import { readJsonText } from "../agents/answer.ts";
import { RulingError } from "../diagnostics/index.ts";

export interface EndpointOptions {
  /** Sent with every request, and treated as secret. */
  headers?: Record<string, string>;
  fetch?: typeof fetch;
}

const LARGEST_REPLY = 8 * 1024 * 1024;
const QUOTED_REPLY = 300;
/** Shorter values, such as a version or a placeholder key, would be found in ordinary words. */
const SHORTEST_SECRET = 8;

/** `Retry-After` holds seconds or a date. OpenAI also sends the finer `retry-after-ms`. */
function retryAfter(headers: Headers): number | undefined {
  const header = headers.get("retry-after") ?? "";
  const waits = [
    Number(headers.get("retry-after-ms") ?? undefined),
    Number(header || undefined) * 1000,
    Date.parse(header) - Date.now(),
  ];
  return waits.find(Number.isFinite);
}

async function bounded(response: Response): Promise<string> {
  const reader = response.body?.getReader();
  const decoder = new TextDecoder();
  let text = "";
  for (let size = 0, chunk = await reader?.read(); chunk?.value; chunk = await reader!.read()) {
    size += chunk.value.length;
    if (size > LARGEST_REPLY) {
      await reader!.cancel();
      throw new AgentError("the reply is larger than 8 MiB");
    }
    text += decoder.decode(chunk.value, { stream: true });
  }
  return text + decoder.decode();
}

export class Endpoint {
  readonly url: string;
  private readonly secrets: string[];
  private readonly send: typeof fetch;

  constructor(url: string | URL, key: string | undefined, { headers = {}, fetch: send }: EndpointOptions) {
    const parsed = URL.canParse(String(url)) ? new URL(url) : undefined;
    // The address is not repeated, since it may hold a key.
    if (!parsed || !/^https?:$/.test(parsed.protocol))
      throw new RulingError("usage", "the agent's address must start with http:// or https://");
    if (parsed.username || parsed.password)
      throw new RulingError(
        "usage",
        "the agent's address may hold no user or password",
        {},
        "give it as a key or a header",
      );
    const sent = [key ?? "", ...Object.values(headers)];
    if (sent.some((value) => /[^\t -~]/.test(value.trim())))
      throw new RulingError("usage", "the agent's key or a header holds a line break or a character that is not ASCII");
    this.url = parsed.href;
    this.secrets = [...sent, ...parsed.searchParams.values()]
      .flatMap((value) => [value.trim(), value.trim().replace(/^\S+ +/, "")])
      .filter((value) => value.length >= SHORTEST_SECRET || (value && value === key));
    this.send = send ?? ((input, init) => fetch(input, init));
  }

  /** Servers repeat a key that they refuse, whole or with its middle starred. */
  scrub(text: string): string {
    return this.secrets
      .reduce((left, secret) => left.replaceAll(secret, "[key]"), text)
      .replace(/[\w-]{0,20}\*{4,}[\w-]*/g, "[key]");
  }

  /** `detail` is another party's text. It follows a colon, where redaction cuts. */
  error(summary: string, detail: string, kind?: FailureKind, wait?: number): AgentError {
    const quoted = this.scrub(detail)
      .replace(/[\s\p{Cc}]+/gu, " ")
      .trim()
      .slice(0, QUOTED_REPLY);
    return new AgentError(quoted ? `${summary}: ${quoted}` : summary, { kind, retryAfter: wait });
  }

  /** The text of a successful reply. Anything else is an `AgentError`. */
  async text(url: string, init: RequestInit): Promise<string> {
    let response: Response;
    let text: string;
    try {
      // A redirect would carry the key and the prompt to a server that the operator did not pick.
      response = await this.send(url, { ...init, redirect: "manual" });
      text = await bounded(response);
    } catch (error) {
      if (error instanceof AgentError) throw error;
      const { message = "", cause } = Object(error);
      throw this.error(`the connection to ${new URL(this.url).host} failed`, cause?.code ?? cause?.message ?? message);
    }
    if (response.ok) {
      // A server that echoes its request must not put the key into an answer.
      return this.secrets.reduce(
        (left, secret) => (secret.length < 2 * SHORTEST_SECRET ? left : left.replaceAll(secret, "[key]")),
        text,
      );
    }
    const { error = text, message = error?.message ?? error } = Object(readJsonText(text));
    const { status, headers } = response;
    // OpenAI answers 429 also where the account is out of credit, which no wait mends.
    const kind = error?.code === "insufficient_quota" ? "permanent" : kindOfStatus(status);
    const summary =
      status === 401 || status === 403 ? `the server refused the key (${status})` : `the server answered ${status}`;
    throw this.error(summary, typeof message === "string" ? message : text, kind, retryAfter(headers));
  }
}
