// A loopback server that gives each request the next of its replies, and keeps what it was sent.
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

export type Reply = (response: ServerResponse) => void;

export const json =
  (body: unknown, status = 200, headers: object = {}): Reply =>
  (response) =>
    response
      .writeHead(status, { "content-type": "application/json", ...headers })
      .end(typeof body === "string" ? body : JSON.stringify(body));

/** The last reply serves all further requests. */
export async function serve(...replies: Reply[]) {
  const seen: {
    url?: string;
    headers: IncomingHttpHeaders;
    body: ReturnType<typeof JSON.parse>;
    at: number;
    closed: Promise<unknown>;
  }[] = [];
  const server = createServer(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
    seen.push({
      url: request.url,
      headers: request.headers,
      body,
      at: performance.now(),
      closed: once(response, "close"),
    });
    replies[Math.min(seen.length, replies.length) - 1](response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, seen };
}

/** OpenAI's Chat Completions. */
export const completion = (content: string | null, finish_reason = "stop", refusal: string | null = null) =>
  json({
    id: "chatcmpl-1",
    object: "chat.completion",
    created: 1,
    model: "served",
    choices: [{ index: 0, message: { role: "assistant", content, refusal }, finish_reason }],
    usage: { prompt_tokens: 12, completion_tokens: 3, total_tokens: 15 },
  });

/** Anthropic's Messages. */
export const message = (content: object[], stop_reason = "end_turn") =>
  json({
    id: "msg_1",
    type: "message",
    role: "assistant",
    model: "served",
    content,
    stop_reason,
    stop_sequence: null,
    usage: { input_tokens: 12, output_tokens: 3 },
  });
