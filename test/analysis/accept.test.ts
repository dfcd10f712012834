// A model accepts a known finding, with a reason.
import { expect, test } from "vitest";
import { checkModel, formatCheck } from "../../src/analysis/index.ts";
import { readModel, readSpreadsheet, writeDmn, writeVdj } from "../../src/formats/index.ts";

const model = ({ top = "", prose = "", notes = ["", ""], second = "> 18", input = "" }) => `# Fees

${top}

## Inputs

| Name | Type | Note |
| - | - | - |
| Age | number | |
${input}

## Fee

${prose}

| Age | out: Fee | Note |
| - | - | - |
| < 18 | 1 | ${notes[0]} |
| ${second} | 2 | ${notes[1]} |

## Band

| Age | out: Band |
| - | - |
| < 65 | 1 |
| > 65 | 2 |
`;

const open = (source, options) =>
  checkModel(source, options).findings.map(({ kind, decision }) => `${kind} in ${decision}`);

test.each([
  "Accept gap: nobody is 18.",
  "Prose first.\n\n- **Accept gaps:** nobody is 18.",
  "accepted `gap`: nobody is 18.",
])("%j accepts the gap of its own decision, in every format", (prose) => {
  const read = readModel(model({ prose }));
  for (const source of [read, writeDmn(read), writeVdj(read)]) {
    expect(open(source)).toEqual(["gap in Band"]);
    expect(checkModel(source).accepted).toMatchObject([{ kind: "gap", decision: "Fee", reason: "nobody is 18." }]);
  }
});

test("the model's own description covers all of it, and the report does not call that clean", () => {
  const result = checkModel(model({ top: "Accept gap: ages are never whole." }));
  expect(result.findings).toEqual([]);
  expect(formatCheck(result)).toMatch(/^accepted gap: ages are never whole\.\n.*\nno findings, 2 accepted$/s);
});

test("an acceptance covers one kind", () => {
  expect(open(model({ prose: "Accept gap: known", second: "[17..30]" }))).toEqual(["overlap in Fee", "gap in Band"]);
});

test("a rule's note covers that rule alone", async () => {
  const sheet = "Hit policy,First\nAge,out: Fee,Note\n-,1,\n3,2,Accept unreachable: kept for May\n4,3,\n";
  const { findings, accepted } = checkModel(await readSpreadsheet(sheet));
  expect([findings, accepted].map((list) => list.map(({ rules }) => rules))).toEqual([[[3]], [[2]]]);
});

test("a look-up table accepts its gaps in any rule's note, however many they are", async () => {
  const rows = Array.from(
    { length: 30 },
    (_, at) => `${at},${at * 2},${at},${at ? "" : "Accept gap: only these are served"}`,
  );
  const table = await readSpreadsheet(["A,B,out: Zone,Note", ...rows].join("\n"));
  expect(checkModel(table, { maxFindings: 3 })).toMatchObject({ findings: [], unproved: [], proved: true });
});

test("an input's note accepts that it is unused", () => {
  const input = "| Name | text | Accept unused input: it is for the log |\n| Town | text | |";
  const { findings } = checkModel(model({ top: "Accept gap: known", input }));
  expect(findings.map(({ location }) => location.input)).toEqual(["Town"]);
});

test.each([
  ["Accept gap:", /gives no reason/],
  ["Accept gap", /gives no reason/],
  ["Accept overlpa: known", /no kind of finding/],
])("%j accepts nothing, and is a finding", (prose, message) => {
  expect(open(model({ prose }))).toEqual(["gap in Fee", "gap in Band", "invalid-acceptance in Fee"]);
  expect(checkModel(model({ prose })).findings.at(-1).message).toMatch(message);
});

test.each(["Accept cards: Visa only.", "Accept", "Accept GBP: yes", "We accept gap: years."])(
  "%j is prose",
  (prose) => {
    expect(checkModel(model({ prose }))).toEqual(expect.objectContaining({ notes: [] }));
    expect(open(model({ prose }))).toEqual(["gap in Fee", "gap in Band"]);
  },
);

test("an acceptance with nothing to accept is a note, where its kind was sought", () => {
  const source = model({ notes: ["", "Accept redundant: for readers"] });
  expect(checkModel(source).notes).toMatchObject([{ kind: "invalid-acceptance", rules: [2] }]);
  expect(checkModel(source, { kinds: ["gap"] }).notes).toEqual([]);
});
