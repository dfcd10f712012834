// The page on Camunda shows what the command prints.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { root, ruling } from "../support.ts";

test("the page's first example runs as it is shown", () => {
  const page = readFileSync(join(root, "docs/camunda.md"), "utf8");
  const [, command, output] = /```sh\nruling (.*)\n```\n\n```text\n([^`]*)```/.exec(page);
  const args = command.match(/'[^']*'|\S+/g).map((arg) => arg.replaceAll("'", ""));
  expect(ruling(args)).toEqual({ status: 0, stdout: output, stderr: "" });
});
