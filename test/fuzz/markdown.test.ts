// Markdown models, whole and damaged: each is refused with a code, or answers alike once formatted or converted.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { formatMarkdown, readModel, writeDmn, writeMarkdown } from "../../src/formats/index.ts";
import { root } from "../support.ts";
import { assertReadable, below, damaged, fuzz, pick, some, unlessRefused } from "./fuzz.ts";
import { answersOf, randomTable } from "./tables.ts";

const manual = readFileSync(join(root, "docs/markdown.md"), "utf8");
const sources = [
  ...Array.from(manual.matchAll(/^````md\n(.*?)^````/gms), ([, text]) => text),
  writeMarkdown(readModel(readFileSync(join(root, "examples/loan/loan.dmn")))),
];
const inputs = [
  { Days: 30, Member: "adult", Items: [{ price: 20, count: 3 }], Coupon: "SPRING", Message: "Where is it?" },
  JSON.parse(readFileSync(join(root, "examples/loan/applicant.json"), "utf8")),
];

const LINES = [
  ..."## Inputs ¦ ## Types ¦ ## Examples ¦ ## Imports ¦ ## Properties ¦ ## f(x) ¦ ### (result) ¦ ### a".split(" ¦ "),
  ..."Type: list of Item ¦ Outputs: Fee ¦ Inputs: Days ¦ Calls: total ¦ Boxed as: relation ¦ Id: Fee".split(" ¦ "),
  ..."Dialect: camunda7 ¦ Dialect: kie ¦ Given by: caller ¦ Default: 1 ¦ Allowed: a, b ¦ Variable: x".split(" ¦ "),
  ...["", "```", "```dmn\n<list/>\n```", "```feel\nFee\n```", "| a |\n|-|", "|-|-|", "---", "<!--", "- `Fee > 0`"],
];
const WORDS = [
  "",
  "-",
  "__proto__",
  "constructor",
  "`a.b`",
  "a.b",
  "list",
  "Item",
  "out: Fee",
  "**x**",
  "Note",
  "x(y)",
];

function mutated(text: string): string {
  const lines = text.split("\n");
  const at = below(lines.length);
  const withLines = (count: number, ...added: string[]) => lines.toSpliced(at, count, ...added).join("\n");
  const cells = lines[at].split("|");
  return pick([
    () => withLines(1 + below(3)),
    () => withLines(below(2), pick(LINES)),
    () => withLines(0, "", pick(LINES), ""),
    () => withLines(0, ...lines.slice(below(lines.length)).slice(0, 1 + below(8))),
    () => withLines(1, cells.with(below(cells.length), pick([pick(WORDS), pick(pick(randomTable().rows))])).join("|")),
    () => text.replaceAll(pick(text.match(/[A-Z]\w+/g) ?? ["?"]), pick(WORDS)),
    () => damaged(text),
  ])();
}

async function check(text: string, given?: object[]): Promise<void> {
  const diagnostics = [];
  const read = (source: string) => readModel(source, { file: "model.dmn.md", diagnostics });
  const definitions = await unlessRefused(() => read(text), text);
  const formatted = await unlessRefused(() => formatMarkdown(text), text);
  assertReadable(diagnostics, text);
  if (formatted) expect(formatMarkdown(formatted), "formatted again").toBe(formatted);
  const answers = definitions && answersOf(definitions, text, given);
  if (!answers) return;
  expect(answersOf(read(formatted), text, given), "formatted").toEqual(answers);
  for (const write of [writeMarkdown, writeDmn]) {
    const written = await unlessRefused(() => write(definitions), text);
    if (written) expect(answersOf(readModel(written), text, given), write.name).toEqual(answers);
  }
}

fuzz(
  "damaged Markdown",
  200,
  () => some(2, () => 0).reduce(mutated, mutated(pick(sources))),
  (text) => check(text, inputs),
);

fuzz(
  "cells in Markdown",
  200,
  () => {
    const { settings, rows } = randomTable();
    const styled = (cell: string) => pick(["@", "@", "@", "@", "`@`", "**@**"]).replace("@", () => cell);
    const lines = rows
      .toSpliced(
        1,
        0,
        rows[0].map(() => "-"),
      )
      .map((row, at) => (at > 1 ? row.map(styled) : row));
    const table = lines.map((row) => `| ${row.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`).join("\n");
    const names = ["Age", "Tier", "Day", "Hour", "At", "Wait", "Member", "Weight (kg)", "Order.total", "Note"];
    return `# Fees\n\n## Inputs\n\n| Name |\n|-|\n| ${names.join(" |\n| ")} |\n\n## Fee\n\n${settings}\n\n${table}\n`;
  },
  (text) => check(text),
);
