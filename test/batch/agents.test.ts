import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { readRecords, runBatch } from "../../src/batch/index.ts";
import { ruling, scratch } from "../support.ts";

const model = JSON.stringify({
  vdj: "1.0",
  id: "posts",
  input_data: [{ name: "Text", variable: { name: "Text", type_ref: "string" } }],
  decisions: [
    {
      name: "Tone",
      required_inputs: ["Text"],
      logic: {
        kind: "agentDecision",
        agent: {
          prompt_template: "Tone of {{.text}}?",
          input_bindings: [{ name: "text", feel: "Text" }],
          output_type: { type_ref: "string" },
        },
      },
    },
    {
      name: "Out",
      required_inputs: ["Text"],
      required_decisions: ["Tone"],
      logic: { kind: "literalExpression", text: 'if Text = "ok" then "plain" else Tone' },
    },
  ],
});

async function run(texts: string[], options = {}) {
  const folder = scratch({ "m.vdj": model, "in.csv": `Text\n${texts.join("\n")}` });
  const seen = { asked: [] as string[], running: 0, most: 0 };
  async function agent({ inputs }) {
    seen.most = Math.max(seen.most, ++seen.running);
    await setTimeout(12 - (seen.asked.push(inputs.text) % 4) * 3);
    seen.running--;
    return { value: inputs.text.toUpperCase() };
  }
  const [path, input, output] = ["m.vdj", "in.csv", "out.jsonl"].map((name) => join(folder, name));
  const summary = await runBatch(path, input, output, { agent, ...options });
  return { ...seen, summary, answers: (await readRecords(output)).records.map(({ Out, error }) => error ?? Out) };
}

test("an identical question is asked once, and the rows keep their order", async () => {
  const { asked, answers, summary, most } = await run(["a", "ok", "b", "c", "a", "d", "ok", "b", "e"], {
    concurrency: 3,
  });
  expect(answers).toEqual(["A", "plain", "B", "C", "A", "D", "plain", "B", "E"]);
  expect(asked).toEqual(["a", "b", "c", "d", "e"]);
  expect(summary.agent.toJSON()).toMatchObject({ calls: 5, avoided: 4, skipped: 2, reused: 2 });
  expect(most).toBe(3);
});

test("past the cap, only rows with a new question fail", async () => {
  const { answers, summary } = await run(["a", "b", "c", "a", "ok"], { maxCalls: 2 });
  expect(answers).toEqual(["A", "B", expect.stringContaining("cap of 2 calls"), "A", "plain"]);
  expect(summary).toMatchObject({ failed: 1, agent: { calls: 2, unanswered: 1 } });
});

test("the command takes an agent, and reports the calls made and avoided", () => {
  const cwd = scratch({ "m.vdj": model, "in.csv": "Text\na\na\nok\n", "answers.json": '{"Tone":"kind"}' });
  const { stdout, stderr } = ruling(
    ["batch", "m.vdj", "in.csv", "--agent", "script:answers.json", "--max-calls", "1"],
    { cwd },
  );
  expect(stdout).toBe("Text,Out,error\na,kind,\na,kind,\nok,plain,\n");
  expect(stderr).toContain("1 call made, 2 calls avoided (1 not needed, 1 repeated)");
});
