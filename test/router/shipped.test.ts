// What assets/router/ holds agrees with its sources, and meets the router's targets.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { trainAssistant } from "../../src/router/assistant/classifiers.ts";
import { WORD_CLASSES } from "../../src/router/assistant/word-classes.ts";
import { createRouter, testRouter } from "../../src/router/index.ts";
import { wordsOf } from "../../src/router/words.ts";
import { readRequests } from "../../training/router/requests.js";
import { hasShared, root, ruling, shared } from "../support.ts";

const asset = (name: string) => readFileSync(`${root}/assets/router/${name}`);
const digest = (bytes: Uint8Array) => createHash("sha256").update(bytes).digest("hex");

test("the shipped classifiers are what the training requests give", () => {
  const trained = digest(trainAssistant(readRequests("requests")));
  expect(digest(asset("classifiers.bin")), "run node training/router/build.js").toBe(trained);
}, 180_000);

test("the policy is clean under ruling check", () => {
  const { status, stdout } = ruling(["check", "assets/router/policy.vdj", "--json"]);
  expect([status, JSON.parse(stdout).findings]).toEqual([0, []]);
});

test.each(["held-out", "hard"])("no %s request is a training request", (folder) => {
  const key = ({ text }: { text: string }) => wordsOf(text).join(" ");
  const learnt = new Set(readRequests("requests").map(key));
  expect(
    readRequests(folder)
      .map(key)
      .filter((each) => learnt.has(each)),
  ).toEqual([]);
});

test.each(["en", "de"])("%s.json has known classes, and entries spelt as the lexicon reads them", (language) => {
  const { words } = JSON.parse(asset(`${language}.json`).toString());
  expect(WORD_CLASSES).toEqual(expect.arrayContaining(Object.keys(words)));
  const entries = Object.values<string[]>(words).flatMap((lines) => lines.join(", ").split(", "));
  expect(entries.filter((entry) => !/^[\p{Ll}\d]+(\|\p{Ll}+|( (\.\.\. )?[\p{Ll}\d]+)*)$/u.test(entry))).toEqual([]);
});

test("the words of other languages are spelt as a text's are", () => {
  const words = Object.values(JSON.parse(asset("other-languages.json").toString())).join(" ");
  expect(wordsOf(words).join(" ")).toBe(words);
});

function expectTargets(requests: ReturnType<typeof readRequests>) {
  const report = testRouter(createRouter(), requests);
  const rate = (share = { count: NaN, of: 1 }) => share.count / share.of;
  const given = (route: string, among: (expected: string) => boolean) => {
    const cells = report.confusion.filter(({ expected }) => among(expected));
    const total = (chosen: typeof cells) => chosen.reduce((sum, { count }) => sum + count, 0);
    return total(cells.filter((cell) => cell.given === route)) / total(cells);
  };
  expect(rate(report.right)).toBeGreaterThanOrEqual(0.9);
  expect(given("hermes", (expected) => expected !== "hermes")).toBeLessThanOrEqual(0.03);
  expect(given("cancel", (expected) => expected === "cancel")).toBeGreaterThanOrEqual(0.95);
  expect(rate(report.highPassedAsLess)).toBeLessThanOrEqual(0.04);
  expect(rate(report.mediumCalledHigh)).toBeLessThanOrEqual(0.2);
  expect(report.calibrationError).toBeLessThan(0.05);
}

test("the targets hold on the held-out requests", () => expectTargets(readRequests("held-out")));

describe.skipIf(!hasShared)("with the development set", () => {
  test("the targets hold on the development set", () => {
    const lines = readFileSync(shared("router/assistant-dev.jsonl"), "utf8").trim().split("\n");
    expectTargets(lines.map((line) => JSON.parse(line)));
  });
});
