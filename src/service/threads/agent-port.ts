// Lets a worker thread ask the agent, which lives on the main thread.
import { MessageChannel, type MessagePort } from "node:worker_threads";
import { type Agent, AgentError, type AgentReply, type AgentRequest, asAgentError } from "../../agents/agent.ts";
import { type Json, pack, unpack } from "../../agents/pack.ts";

/** A message with no request withdraws the question with that id. */
type Question = { id: number; request?: Json };
type Answer = { id: number } & ({ reply: Json } | { error: Pick<AgentError, "message" | "options"> });

/** The port to send to a worker. Closing it on either side aborts the calls that are out. */
export function offerAgent(agent: Agent): { port: MessagePort; close(): void } {
  const { port1: near, port2: port } = new MessageChannel();
  const calls = new Map<number, AbortController>();
  near.on("close", () => {
    for (const call of calls.values()) call.abort();
  });
  near.on("message", async ({ id, request }: Question) => {
    if (!request) return calls.get(id)?.abort();
    const call = new AbortController();
    calls.set(id, call);
    try {
      near.postMessage({ id, reply: pack(await agent({ ...(unpack(request) as AgentRequest), signal: call.signal })) });
    } catch (error) {
      const { message, options } = asAgentError(error);
      near.postMessage({ id, error: { message, options } });
    }
    calls.delete(id);
  });
  return { port, close: () => near.close() };
}

export function agentBehind(port: MessagePort): Agent {
  const waiting: ((answer: Answer) => void)[] = [];
  port.on("message", (answer: Answer) => waiting[answer.id](answer));
  return async ({ signal, ...request }) => {
    const id = waiting.length;
    const answered = new Promise<Answer>((resolve) => waiting.push(resolve));
    port.postMessage({ id, request: pack(request) });
    signal.addEventListener("abort", () => port.postMessage({ id }), { once: true });
    const answer = await answered;
    if ("error" in answer) throw new AgentError(answer.error.message, answer.error.options);
    return unpack(answer.reply) as AgentReply;
  };
}
