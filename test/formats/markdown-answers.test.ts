// The conformance suite and other tools' models answer the same as Markdown, and again once that is XML.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { chooseDialect } from "../../src/dialects/index.ts";
import { formatMarkdown, readModel, writeDmn, writeMarkdown } from "../../src/formats/index.ts";
import { loadModelFile, readModelFile } from "../../src/node.ts";
import { hasShared, ruling, scratch, shared } from "../support.ts";
import { sharedModels } from "./models.ts";

const ways = {
  "as Markdown": (text: string) => text,
  "as Markdown and back": (text: string) => writeDmn(readModel(text)),
};

/** Each file keeps its name, since its content tells its format. One that is refused stays as it is. */
async function converted(name: string, back: (text: string) => string) {
  const folder = scratch();
  cpSync(shared(name), join(folder, name), { recursive: true });
  const paths = sharedModels.filter((each) => each.startsWith(name));
  const refused: string[] = [];
  for (const path of paths) {
    const { definitions, imports } = await readModelFile(shared(path));
    try {
      const text = writeMarkdown(definitions, { imports: Object.values(imports) });
      expect(formatMarkdown(text), path).toBe(text);
      writeFileSync(join(folder, path), back(text));
    } catch (error) {
      if (error.code !== "conversion-refused") throw error;
      refused.push(path);
    }
  }
  expect(refused.length).toBeLessThanOrEqual(paths.length * 0.1);
  return { folder, paths: paths.filter((path) => !refused.includes(path)), refused };
}

function statuses(folder: string): string[] {
  const { cases } = JSON.parse(ruling(["test", "tck", "--json"], { cwd: folder }).stdout);
  return cases.map(({ file, name, status }) => `${file} ${name}: ${status}`);
}

describe.skipIf(!hasShared).each(Object.entries(ways))("%s", (way, back) => {
  test("each case of the conformance suite ends as it does on the original", async () => {
    const { folder, paths, refused } = await converted("tck", back);
    const after = statuses(folder);
    expect(after).toEqual(statuses(shared()));
    const passed = after.filter(
      (line) => line.endsWith("passed") && !refused.some((path) => line.startsWith(dirname(path))),
    );
    console.log(`${way}: ${paths.length} models, whose ${passed.length} cases pass; ${refused.length} refused`);
  }, 120_000);

  test("each model of another tool keeps its dialect, its errors and its answers", async () => {
    const { folder, paths, refused } = await converted("real-models", back);
    const errors = (diagnostics) =>
      diagnostics
        .filter(({ severity }) => severity === "error")
        .map(({ code }) => code)
        .sort();
    for (const path of paths) {
      const loaded = async (root: string) => [
        chooseDialect(undefined, readModel(readFileSync(join(root, path)))).name,
        errors((await loadModelFile(join(root, path))).diagnostics),
      ];
      expect(await loaded(folder), path).toEqual(await loaded(shared()));
    }
    const cases = readFileSync(shared("real-models/cases.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const own = cases.filter(({ model }) => paths.includes(`real-models/${model}`));
    for (const { model, decision, inputs } of own) {
      const answer = async (root: string) => {
        const { outputs, diagnostics } = (await loadModelFile(join(root, "real-models", model))).evaluate(inputs, {
          decision,
        });
        return [outputs, errors(diagnostics)];
      };
      expect(await answer(folder), model).toEqual(await answer(shared()));
    }
    console.log(`${way}: ${paths.length} models of other tools, with ${own.length} cases; ${refused.length} refused`);
  }, 120_000);
});
