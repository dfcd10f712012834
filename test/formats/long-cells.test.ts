// A pattern that tries a long run again from each of its characters would need minutes for these, and time out.
import { expect, test } from "vitest";
import { readModel, readSpreadsheet, writeMarkdown } from "../../src/formats/index.ts";
import { loadModel } from "../../src/index.ts";

const LENGTH = 600_000;
const inMarkdown = (cell) =>
  readModel(`## Inputs\n| Name | Type |\n|-|-|\n| X | text |\n## D\n| X | out: D |\n|-|-|\n| ${cell} | 1 |\n| b | 2 |`);
const inCsv = (cell) => readSpreadsheet(`X (text),out: D\n${cell},1\nb,2\n`);

test.each([" ", "1", "0", "a"].flatMap((run) => [inMarkdown, inCsv].map((read) => [run, read.name, read])))(
  "a long run of %j is read as text %s",
  async (run, _, read) => {
    const X = `a${run.repeat(LENGTH)}b`;
    expect(loadModel(await read(X)).evaluate({ X }).outputs.D).toBe(1);
  },
);

test("a long run of spaces is written to Markdown", () => {
  const X = `a${" ".repeat(LENGTH)}b`;
  expect(loadModel(writeMarkdown(inMarkdown(X))).evaluate({ X }).outputs.D).toBe(1);
});
