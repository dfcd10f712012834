import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson, stringifyJson } from "../../index.ts";
import { defaultServiceLimits } from "../settings.ts";
import { readJson } from "./read-json.ts";

const outcomeOf = (read: () => unknown) =>
  Promise.resolve()
    .then(read)
    .then(stringifyJson, ({ message }) => message);

const PADDING = `"${'],\\"{é'.repeat(200)}"`;
/** Makes any text long enough to be streamed, and puts the end of a chunk within it. */
const SPACE = " ".repeat(2 ** 20 - 300);
const item = fc.oneof(
  fc.json({ maxDepth: 2, stringUnit: "binary" }),
  fc.constantFrom(PADDING, `[${PADDING},1]`, "0.10000000000000000001", "1e400", "-0", '"\uFEFFa\\ud800"'),
);
const list = fc.array(item, { maxLength: 6 }).map((items) => `[ ${items.join(" ,")} ]`);
const objectOf = (value: fc.Arbitrary<string>) =>
  fc
    .array(fc.tuple(fc.constantFrom("a", "1", "__proto__"), value), { maxLength: 3 })
    .map((entries) => `{${entries.map(([key, text]) => `"${key}":${text}`)}}`);

async function agrees(json: string) {
  const text = `${SPACE}${json}${" ".repeat(301)}`;
  const [inPieces, whole] = [() => readJson(Buffer.from(text), defaultServiceLimits), () => parseJson(text)];
  expect((await outcomeOf(inPieces)) === (await outcomeOf(whole))).toBe(true);
}

test("JSON that is read in pieces gives the value of the whole", () =>
  fc.assert(fc.asyncProperty(fc.oneof(list, objectOf(fc.oneof(list, item, objectOf(list)))), agrees), {
    seed: 1,
    numRuns: 60,
  }));

test.each([
  "[#,]",
  "[#, ,#]",
  "[#,#}",
  "[#,#",
  "{[#,#]:1}",
  '{"a":[#,#]]',
  '{"a":[#,x],"a":1}',
  "[#,#][#,#]",
  "[01]",
  "[1.]",
  '["\t"]',
  '["\\x"]',
  "[1] 2",
  "[1],",
  '{"a":1,}',
  "",
  "null",
])("%s, with a long item for each #, gives the fault of the whole", (text) => agrees(text.replaceAll("#", PADDING)));
