// What the page reads from its users, and how it shows values, on generated input. FUZZ_SCALE makes a long run.
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { parseJson, stringifyJson } from "../../src/index.ts";
import { inWords } from "../../web/src/shell/words.ts";
import { readClip } from "../../web/src/tables/clipboard.ts";
import { offersFor } from "../../web/src/tables/offers.ts";
import { fits, read, textOf } from "../../web/src/trial/fields.ts";
import { brief, briefFields } from "../../web/src/values/brief.ts";

vi.mock("ruling", () => import("../../src/index.ts"));

const options = { seed: 24, numRuns: 300 * Number(process.env.FUZZ_SCALE ?? 1) };
const pieces = [..."\"'\t\n\r,.;-+=%€()[]{}\\ 019aé🐎", "null", "true", "1e400", ", or ", " --flag", "`x`", '""'];
const texts = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 16 });
const values = fc.oneof(
  texts,
  fc.jsonValue({ maxDepth: 3 }).map((value) => parseJson(JSON.stringify(value))),
);
const kinds = fc.constantFrom("number", "text", "any");
const offers = (text: string) => offersFor(text, { values: ['"a"'], kind: "any" }, [{ text: "a.é" }]);
const pasted = (text: string) => readClip({ "text/plain": text, "text/html": "" });

test("a value that the form shows reads back as itself", () => {
  fc.assert(
    fc.property(values, kinds, (value, declared) => {
      const kind = fits(value, declared) ? declared : "any";
      expect(stringifyJson(read(textOf(value, kind), kind).value ?? null)).toBe(stringifyJson(value));
    }),
    options,
  );
});

test("any text is a value, a mistake or the start of a number, and pastes as a full block", () => {
  fc.assert(
    fc.property(texts, kinds, (text, kind) => {
      const { value, error, isPartial } = read(text, kind);
      expect(value !== undefined || !!error || !!isPartial || text.trim() === "").toBe(true);
      expect(new Set(pasted(text).rows.map(({ length }) => length)).size).toBe(1);
      expect(offers(text).length).toBeLessThan(3);
    }),
    options,
  );
});

test.each([
  ["01e400", "1e+400"],
  ["1e99999", "This is not a number."],
  ["-007.50", "-7.5"],
  ["+0.1234567890123456789012", "0.1234567890123456789012"],
])("%s in a field for a number is %s", (text, expected) => {
  const { value, error } = read(text, "number");
  expect(error ?? String(value)).toBe(expected);
});

test("a value in few words is whole, or says that it is not", () => {
  fc.assert(
    fc.property(values, fc.integer({ min: 1, max: 40 }), (value, room) => {
      const [short, whole] = [brief(value, room), brief(value, 1e9)];
      if (whole.length <= room) expect(short).toBe(whole);
      else expect([short.length, short.at(-1)]).toEqual([room + 1, "…"]);
    }),
    options,
  );
  const wide = Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`f${at}`, at]));
  expect(briefFields({ none: {}, a: wide, b: wide })).toMatch(/^none: \{\}, f0: 0.*f8: 8, …$/);
});

test("a message keeps its words, unless they are advice for programs", () => {
  fc.assert(
    fc.property(texts, (text) => {
      fc.pre(!text.includes("--"));
      expect(inWords({ message: `X${text}!` })).toBe(`X${text}!`);
    }),
    options,
  );
});
