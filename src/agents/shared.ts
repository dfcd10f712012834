// An agent for many evaluations, which asks an identical question once and stops at a cap on calls.
import { RulingError } from "../diagnostics/index.ts";
import { stringifyJson } from "../feel/host/json.ts";
import { type Agent, AgentError, type AgentReply, type AgentRequest, asAgentError } from "./agent.ts";

export interface SharedOptions {
  /** The most calls that reach the agent, retries included. Later questions fail by their own policy. */
  maxCalls?: number;
}

interface Call {
  reply: Promise<AgentReply>;
  /** Set while the call runs. It is aborted once all who wait for it have given up. */
  running?: { controller: AbortController; waiting: number };
}

/** Wraps an agent so that an identical question is asked once, over any number of evaluations. */
export function sharedAgent(agent: Agent, { maxCalls = Number.POSITIVE_INFINITY }: SharedOptions = {}): Agent {
  if (!(maxCalls >= 0)) throw new RulingError("usage", `maxCalls must be a number from 0, but is ${maxCalls}`);
  const calls = new Map<string, Call>();
  let made = 0;

  function start(request: AgentRequest, key: string): Call {
    if (made >= maxCalls) throw new AgentError(`the cap of ${maxCalls} calls is reached`, { kind: "unasked" });
    made++;
    const controller = new AbortController();
    const call: Call = {
      reply: (async () => agent({ ...request, signal: controller.signal }))(),
      running: { controller, waiting: 0 },
    };
    calls.set(key, call);
    const forget = (): boolean => calls.get(key) === call && calls.delete(key);
    controller.signal.onabort = forget;
    call.reply
      .catch((error) => {
        // A failure that may pass is not kept, so that a later evaluation tries again.
        if (["transient", "rate-limit"].includes(asAgentError(error).options.kind)) forget();
      })
      .then(() => {
        call.running = undefined;
      });
    return call;
  }

  const shared: Agent = async (request) => {
    const { decision, boxId, prompt, inputs, outputType, sessionHint, attempt, signal } = request;
    const key = stringifyJson([decision, boxId ?? "", prompt, inputs, outputType, sessionHint ?? "", attempt]);
    const earlier = calls.get(key);
    const { reply, running } = earlier ?? start(request, key);
    const leave = (): void => {
      if (running && --running.waiting === 0) running.controller.abort(signal.reason);
    };
    if (running) running.waiting++;
    signal.addEventListener("abort", leave);
    try {
      const answer = await reply;
      return earlier && answer?.value !== undefined ? { ...answer, reused: true } : answer;
    } catch (error) {
      const { message, options } = asAgentError(error);
      throw new AgentError(message, { ...options, reused: earlier !== undefined });
    } finally {
      signal.removeEventListener("abort", leave);
    }
  };
  return Object.assign(shared, { prepare: agent.prepare });
}
