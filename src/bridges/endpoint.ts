// What the bridges share: a fetch that bounds the reply, turns a status into a kind of failure, and hides the keys.
import { AgentError, type FailureKind, kindOfStatus } from "../agents/agent.ts";
import { readJsonText } from "../agents/answer.ts";
import { RulingError } from "../diagnostics/index.ts";

export interface EndpointOptions {
  /** Sent with every request, and kept out of errors. */
  headers?: Record<string, string>;
  fetch?: typeof fetch;
}

const MAX_REPLY_BYTES = 8 * 1024 * 1024;
const QUOTED_REPLY = 300;
/** Shorter values, such as a version or a placeholder key, are not hidden, since they also occur in ordinary words. */
const MIN_SECRET_LENGTH = 8;
/** A value of this length in a header or parameter named like a key is a credential, and cannot occur by chance. */
const MIN_CREDENTIAL_LENGTH = 16;
const CREDENTIAL = /key|token|auth|secret|sig|pass|cookie|^code$/i;
/** OpenAI and Anthropic also answer 429 when the credit or the month's budget is spent, which no retry can mend. */
const NO_CREDIT = /insufficient_quota|credit_balance_exhausted|_(?:spend|usage)_limit_/;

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

async function bounded({ body }: Response): Promise<string> {
  let size = 0;
  const counting = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, next) {
      size += chunk.length;
      if (size > MAX_REPLY_BYTES) throw new AgentError("the reply is larger than 8 MiB");
      next.enqueue(chunk);
    },
  });
  return new Response(body?.pipeThrough(counting)).text();
}

/** Reads the error in a reply. OpenAI, Anthropic and llama.cpp nest it in an object; Ollama and vLLM may not. */
export function errorInReply(reply: string): { message?: string; codes: string } {
  const { error, message = error?.message ?? error } = Object(readJsonText(reply));
  const codes = [error?.code, error?.type, error?.details?.error_code].filter((code) => typeof code === "string");
  return { message: typeof message === "string" ? message : undefined, codes: codes.join() };
}

const hide = (text: string, secrets: readonly string[]): string =>
  secrets.reduce((left, secret) => left.replaceAll(secret, "[key]"), text);

/** The forms in which each value may be echoed: as it is, without a scheme such as "Bearer", and URL-encoded. */
const encodedFormsOf = (named: readonly string[][]): string[] =>
  named.flatMap(([, value]) => [value.trim(), value.trim().replace(/^\S+ +/, ""), encodeURIComponent(value)]);

export class Endpoint {
  readonly url: string;
  private readonly secrets: string[];
  private readonly credentials: string[];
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
    const sent = [["key", key ?? ""], ...Object.entries(headers)];
    if (sent.some(([, value]) => /[^\t -~]/.test(value.trim())))
      throw new RulingError("usage", "the agent's key or a header holds a line break or a character that is not ASCII");
    this.url = parsed.href;
    const named = [...sent, ...parsed.searchParams];
    // A webhook's key is a part of its path, which a server's own error page repeats.
    const path = parsed.pathname.split("/").filter((part) => part.length >= MIN_CREDENTIAL_LENGTH);
    this.secrets = [...encodedFormsOf(named), ...path].filter(
      (value) => value.length >= MIN_SECRET_LENGTH || (value && value === key?.trim()),
    );
    this.credentials = encodedFormsOf(named.filter(([name]) => CREDENTIAL.test(name))).filter(
      (value) => value.length >= MIN_CREDENTIAL_LENGTH,
    );
    this.send = send ?? ((input, init) => fetch(input, init));
  }

  /** Servers repeat a key that they refuse, whole or with its middle starred. */
  private scrub(text: string): string {
    return hide(text, this.secrets).replace(/[\w-]{0,20}\*{4,}[\w-]*/g, "[key]");
  }

  /** `detail` is the server's own text. It follows a colon, because redaction drops all that follows one. */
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
    // A server that echoes its request must not put the key into an answer.
    if (response.ok) return hide(text, this.credentials);
    const { message = text, codes } = errorInReply(text);
    const { status, headers } = response;
    const kind = NO_CREDIT.test(codes) ? "permanent" : kindOfStatus(status);
    const summary =
      status === 401 || status === 403 ? `the server refused the key (${status})` : `the server answered ${status}`;
    throw this.error(summary, message, kind, retryAfter(headers));
  }
}
