import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test, vi } from "vitest";
import { root, scratch } from "../support.ts";
import { onEachDatabase, sharedService } from "./harness.ts";
import { approval, formula } from "./models.ts";
import { conforms, validator } from "./schemas.ts";

const loan = join(root, "examples/loan/loan.dmn");
const eras = [
  ["the handshake of 2025", {}],
  ["the negotiated newest protocol", { versionNegotiation: { mode: "auto" } }],
] as const;

async function connect(transport: Transport, options = {}) {
  const client = new Client({ name: "tests", version: "1.0.0" }, options);
  await client.connect(transport);
  onTestFinished(() => client.close());
  return client;
}

const overHttp = ({ url, key }, options = {}) =>
  connect(
    new StreamableHTTPClientTransport(new URL("/mcp", url), {
      requestInit: { headers: { authorization: `Bearer ${key}` } },
    }),
    options,
  );

const overStdio = (args: string[], options = {}, cwd = root) =>
  connect(
    new StdioClientTransport({ command: process.execPath, args: [join(root, "dist/cli.js"), "mcp", ...args], cwd }),
    options,
  );

async function listsAndCalls(client: Client) {
  const { tools } = await client.listTools();
  for (const { name, inputSchema, outputSchema } of tools) {
    for (const each of [name, ...Object.keys(inputSchema.properties ?? {})]) expect(each).toMatch(/^[\w.-]{1,64}$/);
    for (const schema of [inputSchema, outputSchema!]) validator().compile(schema);
  }
  const tool = tools.find(({ name }) => name === "evaluate_approval")!;
  expect(tool.inputSchema.properties).toMatchObject({ Credit_Score: { title: "Credit Score" } });
  expect(validator().validate(tool.inputSchema, { Credit_Score: "high" })).toBe(false);
  for (const args of [{ Credit_Score: 720 }, { "Credit Score": 720 }]) {
    const { structuredContent: answer } = await client.callTool({ name: tool.name, arguments: args });
    expect(conforms(tool.outputSchema!, answer).outputs).toEqual({ Approval: "approved" });
    expect(validator().validate(tool.outputSchema!, { ...answer, outputs: { Approval: 5 } })).toBe(false);
    const logged = await client.callTool({ name: "get-decision", arguments: { decisionId: answer.id } });
    expect(logged.structuredContent.explanation).toContain("rule 1");
  }

  const applicant = JSON.parse(readFileSync(join(root, "examples/loan/applicant.json"), "utf8"));
  conforms(tools.find(({ name }) => name === "evaluate_loan")!.inputSchema, applicant);
  const offer = await client.callTool({ name: "evaluate_loan", arguments: applicant });
  expect(offer.structuredContent.outputs.Offer.outcome).toBe("approve");

  const rows = [
    { kind: "a", count: 1 },
    { kind: "b", count: 2 },
  ];
  for (const [name, args] of [
    ["render-chart", { rows }],
    ["chart-outcomes", { model: "approval" }],
  ] as const) {
    const [image, text] = (await client.callTool({ name, arguments: args })).content;
    expect([image.mimeType, Buffer.from(image.data, "base64").subarray(1, 4).toString()]).toEqual(["image/png", "PNG"]);
    expect(text.text).not.toContain("<svg");
  }

  const wrong = await client.callTool({ name: tool.name, arguments: { Credit_Score: "high" } });
  expect([wrong.isError, wrong.content[0].text]).toEqual([true, expect.stringContaining("Credit Score")]);
  const missing = await client.callTool({ name: "describe-model", arguments: { model: "aproval" } });
  expect([missing.isError, missing.content[0].text]).toEqual([true, expect.stringContaining("did you mean")]);
  await expect(client.callTool({ name: "evaluate_nothing", arguments: {} })).rejects.toThrow("there is no tool");
}

onEachDatabase((kind) => {
  const api = sharedService(kind);

  test.each(eras)("the official client lists and calls the tools over HTTP, with %s", async (_, options) => {
    await api.deploy("approval", approval());
    await api.deploy("loan", readFileSync(loan));
    await listsAndCalls(await overHttp(api, options));
  });

  test("a key sees only its own tools and models", async () => {
    await api.deploy("Prüfung.a", approval());
    const client = await overHttp(await api.as(["evaluate"], { models: ["Prüfung.a"] }));
    const names = (await client.listTools()).tools.map(({ name }) => name);
    expect(names.filter((name) => /^evaluate_|deploy|activate/.test(name))).toEqual([
      expect.stringMatching(/^evaluate_Pr_fung_a_\w{6}$/),
    ]);
    expect(
      (await client.callTool({ name: names[0], arguments: { Credit_Score: 1 } })).structuredContent.outputs,
    ).toEqual({ Approval: "declined" });
    for (const name of ["evaluate_approval", "evaluate_nothing"])
      await expect(client.callTool({ name, arguments: {} })).rejects.toThrow("there is no tool");
  });

  test("the text of a result keeps every digit, and another origin is refused", async () => {
    await api.deploy("exact", formula("x * 2"));
    const call =
      '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"evaluate_exact","arguments":{"x":1.00000000000000000001}}}';
    const accept = "application/json, text/event-stream";
    const { text } = await api.send("POST", "/mcp", call, { accept });
    expect(text).toContain('\\"Result\\":2.00000000000000000002');
    expect((await api.send("POST", "/mcp", call, { accept, origin: "https://elsewhere.example" })).status).toBe(403);
  });
});

test.each(eras)("the official client lists and calls the tools over standard input, with %s", async (_, options) => {
  const folder = scratch({ "approval.vdj": JSON.stringify(approval()) });
  await listsAndCalls(await overStdio(["approval.vdj", loan], options, folder));
});

test("with --watch, a saved file changes the tool, and the client is told", async () => {
  const file = join(scratch({ "approval.vdj": JSON.stringify(approval()) }), "approval.vdj");
  const client = await overStdio([file, "--watch"]);
  const told = vi.fn();
  client.setNotificationHandler("notifications/tools/list_changed", told);
  writeFileSync(file, JSON.stringify(approval(650)));
  await expect.poll(() => told.mock.calls.length, { timeout: 20_000 }).toBeGreaterThan(0);
  const { structuredContent } = await client.callTool({ name: "evaluate_approval", arguments: { Credit_Score: 680 } });
  expect(structuredContent.outputs).toEqual({ Approval: "approved" });
});
