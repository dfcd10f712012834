// An agent that asks a language model through the `ai` package: an OpenAI-compatible server, or Anthropic.
import type { LanguageModel } from "ai";
import { type Agent, AgentError } from "../agents/agent.ts";
import { readJsonText } from "../agents/answer.ts";
import { RulingError } from "../diagnostics/index.ts";
import type { TypeSpec } from "../model/index.ts";
import { Endpoint, type EndpointOptions } from "./endpoint.ts";
import { answerSchema } from "./schema.ts";

export interface LlmAgentOptions extends EndpointOptions {
  /** The wire format. "openai", the default, also serves Ollama, llama.cpp, vLLM and other compatible servers. */
  provider?: "openai" | "anthropic";
  /** The model's name at the provider. */
  model: string;
  /** The root of the API, such as `http://localhost:11434/v1`. By default it is the provider's own. */
  baseURL?: string;
  apiKey?: string;
  /** By default the provider's own, since some models take no other. */
  temperature?: number;
  maxOutputTokens?: number;
}

const addresses = { openai: "https://api.openai.com/v1", anthropic: "https://api.anthropic.com/v1" };
/** Anthropic requires a bound. */
const ANTHROPIC_TOKENS = 4096;

async function connect(
  { provider, model, apiKey, headers }: LlmAgentOptions,
  endpoint: Endpoint,
): Promise<LanguageModel> {
  const { origin, pathname, search } = new URL(endpoint.url);
  const settings = {
    baseURL: origin + pathname,
    headers,
    fetch: async (url: RequestInfo | URL, init: RequestInit = {}) =>
      new Response(await endpoint.text(`${url}${search}`, init)),
  };
  if (provider === "anthropic") {
    // With no key at all, the client would send the one in the environment to whichever server this is.
    return (await import("@ai-sdk/anthropic")).createAnthropic({ ...settings, apiKey: apiKey?.trim() ?? "" })(model);
  }
  return (await import("@ai-sdk/openai-compatible")).createOpenAICompatible({
    ...settings,
    name: "ruling",
    apiKey: apiKey?.trim(),
    supportsStructuredOutputs: true,
    // OpenAI's reasoning models refuse `max_tokens`, while other servers know nothing else.
    transformRequestBody: ({ max_tokens, ...body }) => ({
      ...body,
      [origin === new URL(addresses.openai).origin ? "max_completion_tokens" : "max_tokens"]: max_tokens,
    }),
  })(model);
}

/** The answer in a model's text. A server that ignores the schema may give it bare, or after its thinking. */
function answerIn(text: string, { typeRef = "string", enumeration, collection, components }: TypeSpec): unknown {
  // Any text would pass for free text, so there only JSON tells an answer from an apology.
  const expectsText = typeRef === "string" && !enumeration && !collection && !components;
  const bare = text.replace(/^\s*<think>[\s\S]*?<\/think>/, "").trim();
  const json = readJsonText(bare);
  if (json === undefined) return expectsText || /^(?:$|[{[`])/.test(bare) ? undefined : bare;
  const keys = Object.keys(Object(json));
  const isWrapped = keys.includes("value") && (keys.length === 1 || !Object.hasOwn(components ?? {}, "value"));
  return isWrapped ? (json as { value: unknown }).value : json;
}

export function llmAgent(options: LlmAgentOptions): Agent {
  const { provider = "openai", model: name, temperature } = options ?? {};
  if (!Object.hasOwn(addresses, provider))
    throw new RulingError("usage", 'the provider must be "openai" or "anthropic"');
  if (typeof name !== "string" || !name) throw new RulingError("usage", "llmAgent needs the name of a model");
  const endpoint = new Endpoint(options.baseURL ?? addresses[provider], options.apiKey, options);
  const { maxOutputTokens = provider === "anthropic" ? ANTHROPIC_TOKENS : undefined } = options;
  let loading: Promise<[typeof import("ai"), LanguageModel]> | undefined;
  function prepare(): NonNullable<typeof loading> {
    loading ??= Promise.all([import("ai"), connect(options, endpoint)]);
    return loading;
  }

  const agent: Agent = async ({ prompt, outputType, signal }) => {
    const [{ generateText, Output }, model] = await prepare();
    const { schema, isClosed } = answerSchema(outputType);
    const result = await generateText({
      model,
      // Not every server shows the schema to its model.
      system: `Reply with one JSON object that fits this schema, and nothing else: ${JSON.stringify(schema)}`,
      prompt,
      // The client's own parser would round long numbers.
      output: { ...Output.text(), responseFormat: Promise.resolve({ type: "json", name: "answer", schema }) },
      providerOptions: {
        openaiCompatible: { strictJsonSchema: isClosed },
        anthropic: isClosed ? {} : { structuredOutputMode: "jsonTool" },
      },
      temperature,
      maxOutputTokens,
      maxRetries: 0,
      abortSignal: signal,
    }).catch((error) => {
      throw error instanceof AgentError
        ? error
        : endpoint.error("the reply is not in the provider's format", error.message);
    });
    const usage = { inputTokens: result.usage.inputTokens, outputTokens: result.usage.outputTokens };
    const unusable = (message: string): AgentError => new AgentError(message, { kind: "unusable", usage });
    if (result.finishReason === "content-filter")
      throw unusable(endpoint.error("the model refused to answer", result.text).message);
    if (result.finishReason === "length") throw unusable("the answer was cut off at the limit of tokens");
    const value = answerIn(result.text, outputType);
    if (value === undefined) throw unusable("the answer is not valid JSON");
    return { value, usage, model: result.response.modelId, sessionRef: result.response.id };
  };
  return Object.assign(agent, { prepare });
}
