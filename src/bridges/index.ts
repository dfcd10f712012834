// The `ruling/agents` entry: agents that call language models and HTTP servers, and those that wrap or imitate them.
export {
  type Agent,
  AgentError,
  type AgentErrorOptions,
  type AgentReply,
  type AgentRequest,
  AgentTally,
  type FailureKind,
  type Usage,
} from "../agents/agent.ts";
export { type ScriptedAgent, scriptedAgent } from "../agents/scripted.ts";
export { type SharedOptions, sharedAgent } from "../agents/shared.ts";
export type { Script, ScriptLine } from "../model/script.ts";
export { type HttpAgentOptions, httpAgent } from "./http.ts";
export { type LlmAgentOptions, llmAgent } from "./llm.ts";
