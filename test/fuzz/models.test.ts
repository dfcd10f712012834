// The examples with their structure and text damaged: each is refused with a code, or loads, evaluates and is written.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { readModel, writeDmn, writeVdj } from "../../src/formats/index.ts";
import { explain, loadModel } from "../../src/index.ts";
import { root } from "../support.ts";
import { assertReadable, below, damaged, fuzz, pick, unlessRefused } from "./fuzz.ts";
import { feel } from "./languages.ts";

const example = (path: string) => readFileSync(join(root, "examples", path), "utf8");
const sources = ["loan/loan.dmn", "camunda/freight.dmn", "refunds/refunds.dmn", "prices/prices.vdj"].map(example);
const inputs = Object.assign(
  {},
  ...["loan/applicant.json", "refunds/request.json", "prices/order.json"].map((path) => JSON.parse(example(path))),
);
const asXml = sources.map((source) => writeDmn(readModel(source)));
const asJson = sources.map((source) => writeVdj(readModel(source)));

const words = ["", " ", "__proto__", "constructor", "toString", "#", "a#b", "a:b", "a.b", "-1", "1e999", "C+", "date"];
const tags = `decision inputData businessKnowledgeModel decisionService itemDefinition itemComponent import context list
  contextEntry invocation binding relation row functionDefinition conditional for filter text rule constructor`.split(
  /\s+/,
);

function replaceOne(text: string, pattern: RegExp, make: (match: RegExpExecArray, other: RegExpExecArray) => string) {
  const matches = [...text.matchAll(pattern)];
  const match = pick(matches);
  return match
    ? text.slice(0, match.index) + make(match, pick(matches)) + text.slice(match.index + match[0].length)
    : text;
}

function mutatedXml(text: string): string {
  const element = new RegExp(`<(${pick([...text.matchAll(/<([\w:]+)/g)])?.[1]})(?: [^<>]*?)?(?:/>|>.*?</\\1>)`, "gs");
  const attribute = / (\w+)="([^"]*)"/g;
  const tag = pick(tags);
  return pick([
    () => replaceOne(text, element, ([whole]) => pick(["", whole + whole, `<${tag}>${whole}</${tag}>`, `<${tag}/>`])),
    () => replaceOne(text, element, ([whole, name]) => whole.replace(new RegExp(`(?<=</?)${name}\\b`, "g"), tag)),
    () => replaceOne(text, /(?<=>)\s+(?=<)/g, () => pick([...text.matchAll(element)])?.[0] ?? ""),
    () => replaceOne(text, attribute, ([, name], other) => pick(["", ` ${name}="${pick([pick(words), other[2]])}"`])),
    () => replaceOne(text, /(?<=<text>)[^<]*/g, () => feel("tests", 2).replaceAll("<", "&lt;")),
    () => text.replaceAll(pick([...text.matchAll(/ (?:name|id)="([^"]+)"/g)])?.[1] ?? "?", pick(words)),
    () => damaged(text),
  ])();
}

function mutatedJson(text: string): string {
  const json = JSON.parse(text);
  const places: [object, string][] = [];
  for (const queue = [json]; queue.length > 0; ) {
    const holder = queue.pop();
    for (const [key, value] of Object.entries(holder)) {
      places.push([holder, key]);
      if (value && typeof value === "object") queue.push(value);
    }
  }
  const [holder, key] = pick(places);
  const [donor, taken] = pick(pick([places, places.filter((place) => place[1] === key)]));
  const copy = structuredClone(donor[taken]);
  holder[key] = pick([copy, copy, copy, pick(words), feel("e", 2), pick([undefined, null, -1, true, [], {}, [[]]])]);
  return JSON.stringify(json);
}

async function check(text: string): Promise<void> {
  const options = { limits: { steps: 300_000, depth: 100 } };
  const asked = { clock: () => new Date(0), agent: async () => ({ value: "low" }) };
  const model = await unlessRefused(() => loadModel(text, options), text);
  if (!model) return;
  model.describe();
  const { outputs, diagnostics, trace } = await model.evaluateAsync(inputs, { ...asked, trace: true, record: true });
  explain(trace);
  assertReadable([...model.diagnostics, ...diagnostics], text);
  const isSound = !model.diagnostics.some(({ severity }) => severity === "error");
  for (const write of [writeDmn, writeVdj]) {
    const written = await unlessRefused(() => write(model.definitions), text);
    if (written === undefined) continue;
    const again = await loadModel(written, options).evaluateAsync(inputs, asked);
    if (isSound) expect(Object.values(again.outputs), write.name).toEqual(Object.values(outputs));
  }
}

const repeatedly = (mutate: (text: string) => string, seeds: string[]) => () =>
  Array.from({ length: 1 + below(3) }).reduce<string>(mutate, pick(seeds));

fuzz("DMN XML", 120, repeatedly(mutatedXml, [...sources.slice(0, 3), ...asXml]), check);
fuzz("VDJ", 120, repeatedly(mutatedJson, asJson), check);
