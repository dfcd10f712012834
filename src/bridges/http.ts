// An agent that posts each question to a server which speaks Verdict's bridge protocol.
import { type Agent, AgentError } from "../agents/agent.ts";
import { readJsonText } from "../agents/answer.ts";
import { mapEntries } from "../agents/pack.ts";
import { stringifyJson } from "../feel/host/json.ts";
import type { TypeSpec } from "../model/index.ts";
import { Endpoint, type EndpointOptions } from "./endpoint.ts";

export interface HttpAgentOptions extends EndpointOptions {
  url: string | URL;
  /** Sent as a bearer token. */
  apiKey?: string;
}

function wireType({ typeRef, enumeration, collection, components }: TypeSpec): object {
  return { type_ref: typeRef, enumeration, collection, components: components && mapEntries(components, wireType) };
}

/** An agent that posts each question to a server of your own, in Verdict's protocol. */
export function httpAgent(target: string | URL | HttpAgentOptions, rest: Omit<HttpAgentOptions, "url"> = {}): Agent {
  const options = typeof target === "string" || target instanceof URL ? { ...rest, url: target } : target;
  const endpoint = new Endpoint(options?.url, options?.apiKey, options ?? {});
  const headers = new Headers(options.headers);
  headers.set("content-type", "application/json");
  headers.set("accept", "application/json");
  if (options.apiKey) headers.set("authorization", `Bearer ${options.apiKey.trim()}`);

  return async ({ decision, decisionId, boxId, prompt, inputs, outputType, sessionHint, attempt, signal }) => {
    const body = stringifyJson({
      decision_id: boxId ?? decisionId,
      decision_name: decision,
      prompt,
      inputs,
      output_type: wireType(outputType),
      session_hint: sessionHint,
      attempt,
    });
    const reply = Object(readJsonText(await endpoint.text(endpoint.url, { method: "POST", headers, body, signal })));
    const { value, error } = reply;
    if (error)
      throw endpoint.error("the server reported an error", typeof error === "string" ? error : stringifyJson(error));
    if (value === undefined) throw new AgentError("the reply is not a JSON object with a `value`");
    return {
      value,
      usage: { inputTokens: reply.input_tokens, outputTokens: reply.output_tokens },
      model: reply.model,
      sessionRef: reply.session_ref,
    };
  };
}
