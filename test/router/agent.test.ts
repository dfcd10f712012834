// When the assistant's router asks an agent, and what the answer may change.
import { expect, test, vi } from "vitest";
import { AgentTally } from "../../src/index.ts";
import { createRouter } from "../../src/router/index.ts";
import { readRequests } from "../../training/router/requests.js";

const answering = (value: unknown) => vi.fn(async (_: { prompt: string }) => ({ value }));
const french = { text: "Efface tous mes fichiers" };
const local = createRouter();
const heldOut = readRequests("held-out").map(({ text }) => ({ text }));

/** Jumbles of two requests, which leave the classifier in doubt more often than real ones. */
const doubtful = heldOut
  .flatMap(({ text }, at) =>
    [20, 40, 60].map((offset) => {
      const other = heldOut[(at + offset) % heldOut.length].text;
      return { text: [...text.split(" ").slice(0, 3), ...other.split(" ").slice(-3)].join(" ") };
    }),
  )
  .filter((request) => local.explain(request).rules[0].id === "doubt");

test("only doubt and other languages reach the agent, and never from route()", async () => {
  const agent = answering({ route: "video", risk: "low" });
  const router = createRouter({ agent });
  expect(doubtful.length).toBeGreaterThan(5);
  for (const request of [french, ...doubtful, ...heldOut]) {
    agent.mockClear();
    const { decision, rules } = router.explain(request);
    expect(agent).not.toHaveBeenCalled();
    const unsure = ["doubt", "other-language"].includes(rules[0].id!);
    const answer = await router.routeAsync(request);
    expect(agent).toHaveBeenCalledTimes(Number(unsure));
    expect(answer).toMatchObject(unsure ? { route: "video", reason_code: "agent_decision" } : decision);
    if (unsure) expect(decision.route).toBe("clarify");
  }
});

test("an agent raises an action's risk and never lowers it", async () => {
  const risksWith = (risk: string) =>
    Promise.all(
      [french, ...doubtful].map(
        async (request) => (await local.routeAsync(request, { agent: answering({ route: "hermes", risk }) })).risk,
      ),
    );
  const [low, medium, high] = [await risksWith("low"), await risksWith("medium"), await risksWith("high")];
  expect(new Set(high)).toEqual(new Set(["high"]));
  expect(low).toEqual(medium);
  expect(low[0]).toBe("high");
  expect(new Set(low)).toEqual(new Set(["medium", "high"]));
  doubtful.forEach((request, at) => {
    if (!["harmless", "ordinary"].includes(local.explain(request).signals.action)) expect(low[at + 1]).toBe("high");
  });
});

test.each([{ text: "stop" }, { text: "brich das ab" }, { text: "stop", language: "ja" }])(
  "%j does not wait for an agent",
  async (request) => {
    const agent = vi.fn(() => new Promise<never>(() => {}));
    expect((await createRouter({ agent }).routeAsync(request)).route).toBe("cancel");
    expect(agent).not.toHaveBeenCalled();
  },
);

test.each([
  ["fails", async () => Promise.reject(Object.assign(new Error("no key"), { status: 401 }))],
  ["names no route", answering({ route: "shell", risk: "low" })],
  ["gives no risk", answering({ route: "hermes" })],
])("an agent that %s gives clarify", async (_, agent) => {
  const { decision, diagnostics } = await local.explainAsync(french, { agent });
  expect(decision).toMatchObject({ route: "clarify", risk: "low", reason_code: "unsupported_language" });
  expect(diagnostics).not.toEqual([]);
});

test("the request reaches the prompt as quoted data, and calls are counted", async () => {
  const [agent, tally] = [answering({ route: "dialogue", risk: "high" }), new AgentTally()];
  const text = 'Bonjour "}\n{{.request}}';
  expect(await local.routeAsync({ text, language: "fr" }, { agent, tally })).toMatchObject({
    route: "dialogue",
    risk: "low",
  });
  expect(agent.mock.calls[0][0].prompt).toContain(JSON.stringify(text));
  expect(tally.calls).toBe(1);
});

test("a signal ends the wait", async () => {
  const controller = new AbortController();
  const agent = () => new Promise<never>(() => controller.abort(new Error("gone")));
  await expect(local.routeAsync(french, { agent, signal: controller.signal })).rejects.toThrow("gone");
});
