// Calls one of the service's operations over REST, BEST or MCP, as a plain client would, and gives its result.
import assert from "node:assert/strict";
import { Agent, request } from "node:http";
import { stringify } from "node:querystring";
import { text } from "node:stream/consumers";

/** `:name` stands for a field of the input. */
const routes = {
  "activate-version": "POST /v1/models/:model/activate",
  "chart-outcomes": "POST /v1/models/:model/chart",
  "check-model": "GET /v1/models/:model/versions/:version/check",
  "deploy-model": "PUT /v1/models/:model",
  "describe-key": "GET /v1/me",
  "describe-model": "GET /v1/models/:model",
  "diff-versions": "GET /v1/models/:model/diff",
  "evaluate-batch": "POST /v1/models/:model/batch",
  "evaluate-decision": "POST /v1/models/:model/evaluate",
  "evaluate-expression": "POST /v1/expressions/evaluate",
  "list-decisions": "GET /v1/evaluations",
  "render-chart": "POST /v1/charts",
  "replay-decision": "GET /v1/evaluations/:decisionId/replay",
  "route-request": "POST /v1/route",
  "run-backtest": "POST /v1/models/:model/backtest",
  "verify-model": "POST /v1/models/:model/versions/:version/verify",
};

/** BEST has a query for each GET and for a proof, and a command for the others. */
const isQuery = (operation) => routes[operation].startsWith("GET") || operation === "verify-model";

export function transportsOf(url, key) {
  const agent = new Agent({ keepAlive: true });

  async function send(method, path, body, more) {
    const headers = { authorization: `Bearer ${key}`, ...(body && { "content-type": "application/json" }), ...more };
    const response = await new Promise((resolve, reject) =>
      request(url + path, { method, headers, agent }, resolve)
        .on("error", reject)
        .end(body),
    );
    const answer = await text(response);
    assert.ok(response.statusCode < 300, `${method} ${path}: ${answer.slice(0, 500)}`);
    return JSON.parse(answer.startsWith("event:") ? answer.slice(answer.indexOf("data:") + 5) : answer);
  }

  function REST(operation, input) {
    const [method, pattern] = routes[operation].split(" ");
    const path = pattern.replace(/:(\w+)/g, (_, name) => input[name]);
    const rest = Object.fromEntries(Object.entries(input).filter(([name]) => !pattern.includes(`:${name}`)));
    if (method === "GET") return send(method, `${path}?${stringify(rest)}`);
    return send(method, path, method === "PUT" ? input.source : JSON.stringify(rest));
  }

  async function BEST(operation, data) {
    if (isQuery(operation)) return send("GET", `/best/queries/${operation}?${stringify(data)}`);
    const id = crypto.randomUUID();
    const envelope = {
      specversion: "1.0",
      id,
      source: "urn:bench",
      type: operation.replace(/(?:^|-)(\w)/g, (_, letter) => letter.toUpperCase()),
      datacontenttype: "application/json",
      dataschema: `${url}/best/commands/${operation}/1.0`,
      time: new Date().toISOString(),
      data,
    };
    await send("POST", "/best/commands", JSON.stringify(envelope));
    for (;;) {
      const { status, result, error } = await send("GET", `/best/queries/get-result?id=${id}`);
      assert.ifError(error);
      if (status === "succeeded") return result;
      await new Promise((resolve) => setTimeout(resolve, 2));
    }
  }

  async function MCP(name, input) {
    const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } };
    const headers = { accept: "application/json, text/event-stream", "mcp-protocol-version": "2025-06-18" };
    const { result } = await send("POST", "/mcp?maxReply=0", JSON.stringify(call), headers);
    assert.ok(!result.isError, result.content[0].text);
    return result.structuredContent;
  }

  return { REST, BEST, MCP };
}
