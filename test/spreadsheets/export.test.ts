import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { TextWriter, Uint8ArrayReader, ZipReader } from "@zip.js/zip.js/lib/zip-core-custom.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readModel, writeDmn } from "../../src/formats/index.ts";
import { tableOwners } from "../../src/formats/spreadsheet/carried.ts";
import { readSpreadsheet, writeSpreadsheet } from "../../src/formats/spreadsheet/index.ts";
import { loadModel } from "../../src/index.ts";
import type { Definitions } from "../../src/model/index.ts";
import { loadModelFile } from "../../src/node.ts";
import { hasShared, root, ruling, scratch, shared } from "../support.ts";
import { rulesOf } from "./support.ts";

const formats = ["csv", "xlsx"] as const;
const exported = (model: Definitions, format: "csv" | "xlsx") => writeSpreadsheet(model, { format });
const asText = async (model: Definitions) => new TextDecoder().decode(await exported(model, "csv"));
const answer = (model: Definitions, inputs: object) => loadModel(model).evaluate(inputs).outputs;

const modelWith = (rules: string[][], inputType = "", outputType = "") => {
  const text = (feel: string) => `<text>${feel.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</text>`;
  const type = (name: string) => (name ? `typeRef="${name}"` : "");
  const rows = rules.map(
    ([when, then]) => `<rule><inputEntry>${text(when)}</inputEntry><outputEntry>${text(then)}</outputEntry></rule>`,
  );
  return readModel(`<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/" name="Offers" namespace="urn:offers">
    <inputData id="tier" name="Tier"><variable name="Tier"/></inputData>
    <decision id="offer" name="Offer"><informationRequirement><requiredInput href="#tier"/></informationRequirement>
      <decisionTable hitPolicy="COLLECT"><input><inputExpression ${type(inputType)}>${text("Tier")}</inputExpression></input>
      <output ${type(outputType)}/>${rows.join("")}</decisionTable></decision>
    <decision id="all" name="Offers"><informationRequirement><requiredDecision href="#offer"/></informationRequirement>
      <literalExpression>${text("reverse(Offer)")}</literalExpression></decision></definitions>`);
};

test("a table that came from a sheet goes back as a sheet and nothing more", async () => {
  const model = await readSpreadsheet('Tier,Weight,out: Rate\n"gold, silver",≥ 5,15%\n,,0');
  expect(await asText(model)).toBe(
    "Decision,Rate,,\nHit policy,First,,\nRuling format,2,,\nRole,Input,Input,Output\nType,string,number,number\nRule,Tier,Weight,Rate\n" +
      '1,"gold, silver",>= 5,0.15\n2,-,-,0\n',
  );
});

test.each(formats)("a number beside text with a percent sign comes back from %s", async (format) => {
  const model = await readSpreadsheet('Tier,out: Fee\na,$9.90\nb,about 15%\nc,"""15%"""');
  const back = await readSpreadsheet(await exported(model, format));
  expect(["a", "b", "c"].map((Tier) => answer(back, { Tier }).Fee)).toEqual([9.9, "about 15%", "15%"]);
});

describe("an exported model", () => {
  const model = modelWith(
    [
      ['"gold"', "10"],
      ["-", "1"],
    ],
    "string",
    "number",
  );

  test("takes an analyst's edits and keeps the logic that is no table", async () => {
    const edited = (await asText(model)).replace("1,gold,10", '1,"gold, silver",12%\n,silver,7');
    expect(answer(await readSpreadsheet(edited), { Tier: "silver" })).toEqual({ Offers: [1, 7, 0.12] });
  });

  test("takes a new input column", async () => {
    const added = { Role: "Input", Type: "", Rule: "Age", 1: "65+", 2: "" };
    const edited = (await asText(model)).replace(/^(Role|Type|Rule|\d),/gm, (all, label) => `${all}${added[label]},`);
    const back = await readSpreadsheet(edited);
    expect([30, 70].map((Age) => answer(back, { Tier: "gold", Age }).Offers)).toEqual([[1], [1, 10]]);
  });

  test.each([
    ["loses the rest of the model", /^"# Ruling model.*$/gm, "", "is part of the model"],
    ["has a damaged rest", /<decision /, "<", "is damaged"],
    ["has a renamed table", "Decision,Offer", "Decision,Other", '"Offer" is not in the file'],
    ["is of a later format", "format 1", "format 2", "newer Ruling"],
  ])("is refused where it %s", async (_, from, to, message) => {
    await expect(readSpreadsheet((await asText(model)).replace(from, to))).rejects.toThrow(message);
  });
});

test.each(formats)("cells that look like something else keep their meaning in %s", async (format) => {
  const words = [
    "gold",
    "any",
    "10-20",
    "007",
    "5",
    "TRUE",
    "null",
    "a, b",
    "=1+1",
    "@x",
    "-",
    "",
    " a",
    "Tier",
    "2026-03-04",
    "#N/A",
    "feel: 1",
    "a*b",
    "e\u0301",
    "a or b",
    "not gold",
    "Mon-Fri",
    "gold and any",
    "other",
    "is empty",
    "Tier-1",
    "'=x",
  ];
  const strings = words.map((word) => JSON.stringify(word));
  const values = [
    ...strings,
    "5",
    "-1.50",
    "(5)",
    "1.250",
    "10-20",
    "true",
    "null",
    "Tier",
    'date("2026-03-04")',
    "-Tier",
    "[1,5]",
  ];
  const value = fc.constantFrom(...values);
  const tests = fc.oneof(
    value,
    fc.array(value, { minLength: 2, maxLength: 3 }).map((items) => items.join(",")),
    value.map((item) => `not(${item})`),
    fc.constantFrom("-", "", "<5", "]1..5[", "1,250", "1,000", "? > 1 and ? < 9", "= 5", "!= 5"),
  );
  const type = fc.constantFrom("", "string", "number", "Any");
  const inputs = [...words, 1, 5, 15, -10, -1.5, 1.25, 250, 1000, true, null];
  const property = fc.asyncProperty(
    fc.array(fc.tuple(tests, value), { maxLength: 8 }),
    type,
    type,
    async (rules, a, b) => {
      const model = modelWith(rules, a, b);
      const [before, after] = [model, await readSpreadsheet(await exported(model, format))].map((each) =>
        loadModel(each),
      );
      for (const Tier of inputs) expect(after.evaluate({ Tier }).outputs).toEqual(before.evaluate({ Tier }).outputs);
    },
  );
  await fc.assert(property, { seed: 3, numRuns: format === "csv" ? 300 : 40 });
});

const risky = modelWith([
  ['"=cmd"', "-Tier"],
  ["= 5", '@"P1D"'],
  ['"a"', '"+1+1"'],
]);

test.each(["Notes", "About", "#1", "[Readme]"])("a table named %s gets a sheet that is read", async (name) => {
  const table = (decision: string) => `Decision,${decision}\nHit policy,First\nA,B\n1,2\n`;
  const model = await readSpreadsheet(table(name) + table("Other"));
  const back = await readSpreadsheet(await exported(model, "xlsx"));
  expect(back.decisions.map((decision) => decision.name)).toEqual([name, "Other"]);
});

test.each(formats)("%s keeps annotations that have no header, and names what it drops", async (format) => {
  const model = modelWith([["1", "2"]]);
  Object.assign(model.decisions[0].logic.rules[0], { annotations: ["why"], label: "L", whenDetails: [{ id: "c" }] });
  const diagnostics = [];
  const back = await readSpreadsheet(await writeSpreadsheet(model, { format, diagnostics }));
  expect(back.decisions[0].logic.rules[0].annotations).toEqual(["why"]);
  expect(diagnostics).toMatchObject([{ message: "dropped what a sheet has no place for: 1 label; 1 id" }]);
});

test("a workbook has a frozen header and no formula", async () => {
  const entries = await new ZipReader(new Uint8ArrayReader(await exported(risky, "xlsx"))).getEntries();
  const xml = await entries.find(({ filename }) => filename.endsWith("sheet1.xml")).getData(new TextWriter());
  expect(xml).toContain('<pane ySplit="7" topLeftCell="A8" activePane="bottomLeft" state="frozen"/>');
  expect(xml).not.toContain("<f>");
  expect(await asText(risky)).not.toMatch(/(?:^|,)"?[-=+@][^,\n]/m);
});

test.skipIf(spawnSync("soffice", ["--version"]).status !== 0)(
  "LibreOffice opens and saves exports, and they read the same (skipped without soffice)",
  async () => {
    const shipping = await readSpreadsheet(readFileSync(join(root, "examples/shipping/shipping.csv")));
    const files = { "a.xlsx": await exported(shipping, "xlsx"), "b.xlsx": await exported(risky, "xlsx") };
    const folder = scratch(files);
    const profile = `-env:UserInstallation=${pathToFileURL(join(folder, "profile"))}`;
    spawnSync("soffice", [profile, "--headless", "--convert-to", "xlsx", "--outdir", "saved", ...Object.keys(files)], {
      cwd: folder,
    });
    for (const [name, bytes] of Object.entries(files)) {
      expect(await readSpreadsheet(readFileSync(join(folder, "saved", name)))).toEqual(await readSpreadsheet(bytes));
    }
  },
  120_000,
);

describe.skipIf(!hasShared).each(formats)("after a round trip through %s", (format) => {
  /** A copy of a shared folder in which each model that has a table has been exported and brought back. */
  async function broughtBack(name: string) {
    const folder = scratch();
    cpSync(shared(name), folder, { recursive: true });
    const changed: string[] = [];
    for (const path of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
      const model = /\.(?:dmn|vdj)$/.test(path) && readModel(readFileSync(join(folder, path)));
      if (!model || tableOwners(model).length === 0) continue;
      writeFileSync(join(folder, path), writeDmn(await readSpreadsheet(await exported(model, format))));
      changed.push(path);
    }
    return { folder, changed };
  }

  test("each conformance model with a table passes the cases that it passed", async () => {
    const { folder, changed } = await broughtBack("tck");
    const folders = [...new Set(changed.map(dirname))];
    const [before, after] = [shared("tck"), folder].map((cwd) =>
      ruling(["test", ...folders], { cwd })
        .stdout.trim()
        .split("\n")
        .at(-1),
    );
    expect(after).toBe(before);
    expect(Number.parseInt(after, 10)).toBeGreaterThan(80);
    console.log(`${format}: ${changed.length} models, ${after}`);
  }, 60_000);

  test("each model from another tool gives the same outputs and diagnostics", async () => {
    const { folder, changed } = await broughtBack("real-models");
    const lines = readFileSync(shared("real-models/cases.jsonl"), "utf8").trim().split("\n");
    const cases = lines.map((line) => JSON.parse(line)).filter(({ model }) => changed.includes(model));
    for (const { model, decision, inputs } of cases) {
      const run = async (base: string) => {
        const { outputs, diagnostics } = (await loadModelFile(join(base, model))).evaluate(inputs, { decision });
        return { outputs, codes: diagnostics.map(({ code }) => code) };
      };
      expect(await run(folder), model).toEqual(await run(shared("real-models")));
    }
    expect(cases.length).toBeGreaterThan(30);
    console.log(`${format}: ${changed.length} models, ${cases.length} cases`);
  }, 60_000);
});

test.each(formats)(
  "a %s file that 0.1 exported reads as it did, and says where today's grammar differs",
  async (format) => {
    const diagnostics = [];
    const model = await readSpreadsheet(readFileSync(join(root, `test/fixtures/0.1/offers.${format}`)), {
      diagnostics,
    });
    expect(rulesOf(model.decisions[0].logic)).toEqual([
      '"not gold" => "Limit - Rebate"',
      '"DE or AT", "Mon-Fri" => "a"',
      '"all" => Limit-1',
      '"max 5" => 1.5',
      "[20..10] => 1",
      "Limit > 5 => 2",
    ]);
    expect(diagnostics.map(({ location }) => location.cell)).toEqual(["B7", "C7", "B8", "B9", "B10", "B11", "B12"]);
    const again = await readSpreadsheet(await exported(model, format));
    expect(rulesOf(again.decisions[0].logic)).toEqual(rulesOf(model.decisions[0].logic));
  },
);

test("an analyst's edit of an export is read by today's grammar", async () => {
  const edited = (await asText(modelWith([['"gold"', "1"]], "string"))).replace("1,gold", "1,DE or AT");
  expect(answer(await readSpreadsheet(edited), { Tier: "AT" })).toEqual({ Offers: [1] });
});
