// Repeats a draft's renames in the tests that the service keeps.
import { parseJson, RulingError, stringifyJson } from "ruling";
import { type RenameOptions, renameElement } from "ruling/analysis";
import type { Definitions } from "ruling/formats";
import type { Suite, SuiteChange } from "../../../src/service/models/suite.ts";
import { type Rename, targetIn } from "../workspace/renames.ts";
import { type Name, rewritten, type Spelling, type Spellings, spellingsIn } from "./names.ts";

const POSITION = { line: 1, character: 1 };

/**
 * The places that spell the old name, by the path that leads to them. One that has the new name beside it is left out,
 * since its test was made after the rename.
 */
function placesByPath(lists: Name[][], { path, to }: Rename): Map<string, Name[]> {
  const places = new Map<string, Name[]>();
  function visit(names: Name[], above: string[]): void {
    const isNewer = names.some(({ value }) => value === to);
    for (const name of names) {
      const steps = [...above, name.value];
      const key = JSON.stringify(steps);
      // An imported decision's name starts with that of its import.
      if (!isNewer && `${name.value}.`.startsWith(`${path.at(-1)}.`))
        (places.get(key) ?? places.set(key, []).get(key)!).push(name);
      visit(name.fields, steps);
    }
  }
  for (const names of lists) visit(names, []);
  return places;
}

/**
 * A rename follows into a model's own examples and properties. So the tests' paths and properties are given to the model
 * as those, and read back from the renamed one, which this gives.
 */
function follow(model: Definitions, rename: Rename, tests: Spellings[], options: RenameOptions) {
  const sides = (["inputs", "results"] as const).map((side) =>
    placesByPath(
      tests.map((each) => each[side]),
      rename,
    ),
  );
  const [inputs, expected] = sides.map((places) =>
    [...places.keys()].map((key) => ({ ...POSITION, path: JSON.parse(key) as string[], feel: "null" })),
  );
  const statements = tests.flatMap((each) => each.properties);
  const given = {
    ...model,
    examples: [{ line: 1, inputs, expected, answers: [], errors: [] }],
    properties: statements.map(({ value }, at) => ({ ...POSITION, line: at + 1, text: value })),
  };
  const renamed = renameElement(given, targetIn(model, rename), rename.to, options);
  function put(place: Spelling, value: string): void {
    if (place.value !== value) Object.assign(place, { value, isChanged: true });
  }
  const [example] = renamed.examples!;
  for (const [side, cells] of [example.inputs, example.expected].entries())
    for (const [at, places] of [...sides[side].values()].entries())
      for (const place of places) put(place, cells[at].path.at(-1)!);
  for (const [at, place] of statements.entries()) put(place, renamed.properties![at].text);
  return renamed;
}

/**
 * The change that gives the tests the new names, or undefined where they use none of the old ones. `saved` is the model
 * before the renames.
 */
export function changeAfter(
  renames: Rename[],
  saved: Definitions,
  { cases, properties, files }: Suite,
  options: RenameOptions,
): SuiteChange | undefined {
  // The service's own tests are written as small test files, so that one reader serves all.
  const own = [...cases.map((each) => ({ cases: [each] })), { properties }].map((each) => stringifyJson(each));
  const texts = [...own, ...Object.values(files)];
  const tests = texts.map(spellingsIn);
  let model = saved;
  for (const rename of renames) {
    try {
      model = follow(model, rename, tests, options);
    } catch (error) {
      // What was added since the last save is not in the saved model, and no earlier test can name it.
      if (!(error instanceof RulingError)) throw error;
    }
  }
  const next = texts.map((text, at) => rewritten(text, tests[at]));
  const changedIn = (from: number, to?: number) => next.slice(from, to).filter((text, at) => text !== texts[from + at]);
  const read = (text: string) => parseJson(text) as unknown as Suite;
  const renamedCases = changedIn(0, cases.length).flatMap((text) => read(text).cases);
  const [renamedProperties] = changedIn(cases.length, own.length);
  const change: SuiteChange = {
    ...(renamedCases.length > 0 && { cases: renamedCases }),
    // All the properties are stated again, so that they keep their order.
    ...(renamedProperties && {
      removeProperties: properties.map(({ property }) => property),
      properties: read(renamedProperties).properties,
    }),
    ...(changedIn(own.length).length > 0 && {
      files: Object.fromEntries(Object.keys(files).map((name, at) => [name, next[own.length + at]])),
    }),
  };
  return Object.keys(change).length > 0 ? change : undefined;
}
