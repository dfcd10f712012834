// What the commands have in common: their flags, their exit codes and the codes of their errors.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { root, ruling, scratch } from "../support.ts";

const model = (logic: string) =>
  `# Fees\n\n## Inputs\n\n| Name | Type |\n| --- | --- |\n| Age | number |\n\n## Fee\n\n${logic}\n`;
const SOUND = model("| Age | out: Fee |\n| --- | --- |\n| < 18 | 1 |\n| >= 18 | 2 |");
const GAP = SOUND.replace(">= 18", "> 18");
const CASES = JSON.stringify({ model: "m.dmn.md", cases: [{ inputs: { Age: 3 }, expect: { Fee: 1 } }] });
const files = { "m.dmn.md": SOUND, "a.test.json": CASES, "bad.json": '{"a":', "rows.csv": "Kind,Age\na,3\nb,40\n" };

test.each([
  [["chart", "gone.json"], "file-error", "there is no such file"],
  [["chart", "rows.csv", "--brand", "gone.json"], "file-error", "there is no such file"],
  [["chart", "."], "file-error", "this is a folder"],
  [["chart", "bad.json"], "invalid-json", "not valid JSON"],
  [["serve", "--config", "gone.yaml"], "file-error", "there is no such file"],
  [["diff", "m.dmn.md", "m.dmn.md", "--records", "."], "file-error", "this is a folder"],
  [["convert", "m.dmn.md", "m.dmn", "--limit", "fileSize=10"], "limit-exceeded", "10 bytes"],
])("%j exits with 2 and %s", (args, code, words) => {
  const { status, stdout } = ruling([...args, "--json"], { cwd: scratch(files) });
  expect([status, JSON.parse(stdout).diagnostics]).toMatchObject([
    2,
    [{ code, message: expect.stringContaining(words) }],
  ]);
});

test.each(["--junit", "--sarif"])("%s replaces an earlier report, and no other file", (flag) => {
  const cwd = scratch(files);
  expect(ruling(["test", flag, "a.test.json", "m.dmn.md"], { cwd }).status).toBe(2);
  expect(readFileSync(join(cwd, "a.test.json"), "utf8")).toBe(CASES);
  const run = () => ruling(["test", flag, "report.json", "a.test.json"], { cwd }).status;
  expect([run(), run()]).toEqual([0, 0]);
});

test("a check whose reader has gone still ends with its verdict", async () => {
  const cwd = scratch({ "a.dmn.md": SOUND, "b.dmn.md": SOUND, "c.dmn.md": GAP });
  const child = spawn(process.execPath, [join(root, "dist/ruling.cjs"), "check", "."], { cwd });
  child.stdout.destroy();
  expect(await once(child, "exit")).toEqual([1, null]);
});

test("verify --json holds the model's errors that make it fail", () => {
  const decision = (name: string, text: string) => ({ name, logic: { kind: "literalExpression", text } });
  const decisions = [decision("Fee", "1"), decision("Tax", "1 +")];
  const cwd = scratch({ "m.vdj": JSON.stringify({ vdj: "1.0", id: "m", decisions }) });
  const { status, stdout } = ruling(["verify", "m.vdj", "--property", "Fee = 1", "--json"], { cwd });
  expect([status, JSON.parse(stdout).diagnostics[0].severity]).toEqual([1, "error"]);
});

test("- stands for standard output in chart too", () => {
  expect(ruling(["chart", "rows.csv", "--out", "-"], { cwd: scratch(files) }).stdout).toMatch(/^<svg/);
});
