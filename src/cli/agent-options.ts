// The flags and variables by which the operator picks an agent. A model's file has no say in it.
import { type Command, Option } from "commander";
import type { Agent } from "../agents/agent.ts";
import { RulingError } from "../diagnostics/index.ts";
import { parseJson } from "../feel/host/json.ts";
import { sourceText } from "../formats/source.ts";
import { readBytes } from "../node.ts";
import { positiveWholeNumber } from "./flag-values.ts";

export interface AgentFlags {
  agent?: string;
  agentUrl?: string;
  agentConcurrency?: number;
  agentMaxTokens?: number;
}

const FORMS = "openai:MODEL, anthropic:MODEL, ollama:MODEL, the URL of a bridge, script:FILE, or none";

const providers = new Map<string, { provider: "openai" | "anthropic"; variable?: string; baseURL?: string }>([
  ["openai", { provider: "openai", variable: "OPENAI_API_KEY" }],
  ["anthropic", { provider: "anthropic", variable: "ANTHROPIC_API_KEY" }],
  ["ollama", { provider: "openai", baseURL: "http://localhost:11434/v1" }],
]);

export function addAgentOptions(command: Command): Command {
  return command
    .addOption(new Option("--agent <agent>", `who answers agent decisions: ${FORMS}`).env("RULING_AGENT"))
    .addOption(
      new Option("--agent-url <url>", "the root of the provider's API; its key is read from RULING_AGENT_KEY").env(
        "RULING_AGENT_URL",
      ),
    )
    .option("--agent-concurrency <number>", "the most calls at a time (default: 8)", positiveWholeNumber)
    .option(
      "--agent-max-tokens <number>",
      "the longest answer of a language model (default: 4096 for Anthropic, else the provider's)",
      positiveWholeNumber,
    );
}

async function readScript(file: string): Promise<Agent> {
  const { scriptedAgent } = await import("../agents/scripted.ts");
  const text = sourceText(await readBytes(file), { file });
  const script = /\.ya?ml$/i.test(file)
    ? (await import("../formats/tests/yaml.ts")).readYaml(text, file).data
    : parseJson(text, { file });
  return scriptedAgent(script as []);
}

/** The agent that the flags name, if any. Keys come only from the environment, so that no list of processes shows one. */
export async function agentFrom({ agent, agentUrl, agentMaxTokens }: AgentFlags): Promise<Agent | undefined> {
  if (!agent && agentUrl)
    throw new RulingError("usage", "--agent-url needs --agent to name the model", {}, "add --agent openai:MODEL");
  if (!agent || agent === "none") return undefined;
  const [, kind = "", rest] = /^(\w+):(.+)$/s.exec(agent) ?? [];
  if (kind === "script") return readScript(rest);
  const { httpAgent, llmAgent } = await import("../bridges/index.ts");
  const ownKey = process.env.RULING_AGENT_KEY || undefined;
  if (/^https?$/i.test(kind)) return httpAgent({ url: agent, apiKey: ownKey });
  const known = providers.get(kind.toLowerCase());
  if (!known) throw new RulingError("usage", `--agent takes ${FORMS}`);
  const { provider, variable, baseURL } = known;
  // A provider's key goes to that provider alone, and the key of the operator's own server to no provider.
  const providersKey = agentUrl ? undefined : variable;
  const apiKey = agentUrl ? ownKey : providersKey && process.env[providersKey];
  if (providersKey && !apiKey)
    throw new RulingError(
      "usage",
      `the agent needs a key in ${providersKey}`,
      {},
      "for a server of your own, add --agent-url",
    );
  // The client announces its warnings on standard output, which is for results.
  Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });
  return llmAgent({ provider, model: rest, baseURL: agentUrl || baseURL, apiKey, maxOutputTokens: agentMaxTokens });
}

/** The options for `evaluateAsync`. A model with no agent decision loads no client, and needs no key. */
export async function agentOptions(
  flags: AgentFlags,
  { hasAgents } = { hasAgents: true },
): Promise<{ agent?: Agent; concurrency?: number }> {
  return hasAgents ? { agent: await agentFrom(flags), concurrency: flags.agentConcurrency } : {};
}
