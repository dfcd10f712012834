// What assets/router/ holds agrees with its sources, and meets the router's targets.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { analyseText } from "../../src/router/assistant/analyse.ts";
import { headsOf } from "../../src/router/assistant/classifiers.ts";
import { Languages } from "../../src/router/assistant/languages.ts";
import { digestOf, trainAssistant } from "../../src/router/assistant/training.ts";
import { WORD_CLASSES } from "../../src/router/assistant/word-classes.ts";
import { readClassifiers } from "../../src/router/classifier/file.ts";
import { ROUTES } from "../../src/router/constraints.ts";
import { createRouter, testRouter } from "../../src/router/index.ts";
import { Ensemble } from "../../src/router/network/ensemble.ts";
import { wordsAndMarksOf, wordsOf } from "../../src/router/words.ts";
import { readRequests } from "../../training/router/requests.js";
import { variationsOf } from "../../training/router/variations.js";
import { hasShared, root, ruling, shared } from "../support.ts";

const asset = (name: string) => readFileSync(`${root}/assets/router/${name}`);

test("the shipped classifiers were trained on these requests, patterns and word lists", () => {
  const { settings } = readClassifiers(asset("linear.bin"));
  const digest = digestOf(readRequests("requests"), variationsOf);
  expect(settings, "run node training/router/build.js").toMatchObject({ digest });
}, 60_000);

test("training learns a few requests, and gives the same bytes each time", () => {
  const requests = readRequests("requests").filter((_, at) => at % 200 === 0);
  const train = () => trainAssistant(requests, () => (request) => request, [1, 1]);
  const [first, second] = [train(), train()];
  expect([Buffer.compare(first.linear, second.linear), Buffer.compare(first.networks, second.networks)]).toEqual([
    0, 0,
  ]);
  const [network, languages] = [new Ensemble(first.networks), new Languages()];
  const learnt = requests.filter(({ text, language, route }) => {
    const [scores] = headsOf(network.score(analyseText(wordsAndMarksOf(text), languages.lexicon(language)).sequence));
    return ROUTES[scores.indexOf(Math.max(...scores))] === route;
  });
  expect(learnt.length / requests.length).toBeGreaterThan(0.9);
}, 60_000);

test("the policy is clean under ruling check", () => {
  const { status, stdout } = ruling(["check", "assets/router/policy.vdj", "--json"]);
  expect([status, JSON.parse(stdout).findings]).toEqual([0, []]);
});

test.each(["held-out", "spoken", "hard"])("no %s request is a training request", (folder) => {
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
