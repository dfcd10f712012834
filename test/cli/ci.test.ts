// `check` and `test` as a build server and an editor use them: on folders, with positions, annotations and SARIF.
import { spawn } from "node:child_process";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sarifSchema from "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json" with { type: "json" };
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { readModel, readSpreadsheet, writeDmn, writeSpreadsheet, writeVdj } from "../../src/formats/index.ts";
import { root, ruling, scratch } from "../support.ts";

const fees = (rules: string, prose = "") => `# Fees

## Inputs

| Name | Type   |
| ---- | ------ |
| Age  | number |

## Fee

${prose}

| Age | out: Fee |
| --- | -------- |
${rules}
`;
const SOUND = fees("| < 18 | 1 |\n| >= 18 | 2 |");
const GAP = fees("| < 18 | 1 |\n| > 18 | 2 |");
const OVERLAP = fees("| < 0 | 0 |\n| [0..777] | 1 |\n| >= 777 | 2 |");

/** The text from a position to the end of its line. */
const textAt = (source, { line, character }) => source.split(/\r\n?|\n/)[line - 1].slice(character - 1);
const json = (args, cwd) => JSON.parse(ruling([...args, "--json"], { cwd }).stdout);

describe("several files and folders", () => {
  test("each kind of model is found at any depth, and what may be one is named", async () => {
    const model = readModel(SOUND);
    const table = "Age,out: Fee\n< 18,1\n>= 18,2\n";
    const cwd = scratch({
      "a.dmn.md": SOUND,
      "deep/er/b.DMN": writeDmn(model),
      "c.vdj": writeVdj(model),
      "d.json": writeVdj(model),
      "e.xml": writeDmn(model),
      "f.csv": table,
      "g.xlsx": await writeSpreadsheet(await readSpreadsheet(table), { format: "xlsx" }),
      "h.csv": table.replace("out: ", ""),
      "h.test.yaml": "cases: []",
      "orders.csv": "Decision,Count\napprove,3\n",
      "draft.md": SOUND,
      "old.xls": "",
      "README.md": "# Rules\n\n## Use\n",
      "package.json": "{}",
      "flow.xml": '<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"/>',
      "~$g.xlsx": "lock",
      "node_modules/x/y.dmn": "broken",
      ".git/z.dmn": "broken",
    });
    const { models, skipped } = json(["check", "."], cwd);
    expect(models.map(({ file, passed }) => passed && file)).toEqual([
      "a.dmn.md",
      "c.vdj",
      "d.json",
      join("deep/er/b.DMN"),
      "e.xml",
      "f.csv",
      "g.xlsx",
      "h.csv",
    ]);
    expect(skipped.map(({ file }) => file)).toEqual(["draft.md", "old.xls", "orders.csv"]);
    const { status, stdout, stderr } = ruling(["check", ".", "a.dmn.md"], { cwd });
    expect([status, stdout.trim().split("\n").at(-1)]).toEqual([0, "8 models: 8 passed, 0 failed; 3 files skipped"]);
    expect(stderr).toContain("skipped draft.md: a Markdown model's name ends with .dmn.md");
  });

  test("a spreadsheet that a model imports is not called skipped", () => {
    const cwd = scratch({
      "a.dmn.md": "# A\n\n## Imports\n\n| Name | File |\n|-|-|\n| t | t.csv |\n\n## Twice\n\n```feel\n2 * t.Fee\n```\n",
      "t.csv": "Age,Fee\n< 18,1\n> 18,2\n",
    });
    expect(json(["check", "."], cwd)).toMatchObject({
      models: [{ findings: [{ kind: "gap", location: { file: "t.csv", line: 1 } }] }],
      skipped: [],
    });
  });

  test("the worst model gives the exit code, and hides no other", () => {
    const cwd = scratch({
      "a.dmn": "<definitions",
      "b.dmn.md": GAP,
      "c.dmn.md": SOUND,
      "empty/data.csv": "a,b\n1,2\n",
    });
    expect(ruling(["check", "b.dmn.md", "c.dmn.md"], { cwd }).status).toBe(1);
    const all = ruling(["check", "."], { cwd });
    expect(all.status).toBe(2);
    expect(all.stdout.match(/^(?:ok|FAIL).*/gm)).toEqual(["FAIL a.dmn", "FAIL b.dmn.md", "ok   c.dmn.md"]);
    expect(ruling(["check", "c.dmn.md", "missing.dmn"], { cwd }).status).toBe(2);
    expect(ruling(["check", "empty"], { cwd })).toMatchObject({ status: 2, stderr: /holds no model.*data\.csv/s });
  });

  test("paths that overlap run each test once", () => {
    const once = ruling(["test", "examples/delivery"]).stdout;
    expect(ruling(["test", "examples/delivery", "./examples/delivery/delivery.dmn.md"]).stdout).toBe(once);
  });
});

describe("positions", () => {
  const zen = {
    nodes: [
      { id: "i", type: "inputNode", name: "Request" },
      {
        id: "t",
        type: "decisionTableNode",
        name: "Fee",
        content: {
          inputs: [{ id: "a", name: "Age", field: "age" }],
          outputs: [{ id: "f", name: "Fee", field: "fee" }],
          rules: [
            { a: "< 0", f: "1" },
            { a: "", f: "1 +* 777" },
          ],
        },
      },
    ],
    edges: [{ sourceId: "i", targetId: "t" }],
  };

  test.each([
    ["m.dmn.md", OVERLAP, "[0..777]"],
    ["m.dmn", writeDmn(readModel(OVERLAP)), "[0..777]"],
    ["m.vdj", writeVdj(readModel(OVERLAP)), "[0..777]"],
    ["m.csv", "Fees\n\nAge,out: Fee\n< 0,0\n[0..777],1\n>= 777,2\n", "[0..777]"],
    ["m.csv", 'Note;Age;out: Fee\r\n"a;\r\n""b""";< 0;0\r\n"c;\r\nd";[0..777];1\r\n;>= 777;2\r\n', "[0..777]"],
    ["m.tsv", "\uFEFFNote\tAge\tout: Fee\n\t< 0\t0\nx\t[0..777]\t1\n\t>= 777\t2\n", "[0..777]"],
    ["m.json", JSON.stringify(zen, null, 2), "1 +* 777"],
  ])("a finding in %s stands at its rule", (file, source, start) => {
    const cwd = scratch({ [file]: source });
    const { findings, notes } = json(["check", file], cwd);
    const { location } = [...findings, ...notes].find(({ rules }) => rules.includes(2));
    expect(textAt(source, location).slice(0, start.length)).toBe(start);
    expect(ruling(["check", file], { cwd }).stdout).toContain(`${file}:${location.line}:${location.character}`);
  });

  test("a refusal has a position, and so has an error of an evaluation", () => {
    const sheet = 'Age,Colour,out: Fee\n1,red,1\n2,"not red, blue",2\n';
    const vdj = writeVdj(readModel(fees("| - | 777 / Age |")));
    const cwd = scratch({
      "m.csv": sheet,
      "m.vdj": vdj,
      "broken.vdj": '{\n  "vdj": "1.0",\n  "name" "x"\n}',
      "rows.csv": "Age\n0\n",
    });
    const [refused, failed, broken] = [["m.csv"], ["m.vdj", "-i", '{"Age": 0}'], ["broken.vdj"]].map(
      (args) => json(["eval", ...args], cwd).diagnostics[0].location,
    );
    expect(textAt(sheet, refused)).toBe('"not red, blue",2');
    expect(textAt(vdj, failed)).toMatch(/^777/);
    expect(broken).toMatchObject({ line: 3, character: 10 });
    expect(ruling(["batch", "m.vdj", "rows.csv"], { cwd }).stderr).toContain(
      `m.vdj:${failed.line}:${failed.character}`,
    );
  });

  test("a failed case stands where it is written", () => {
    const cwd = scratch({
      "m.dmn.md": `${SOUND}\n## Examples\n\n| Age | out: Fee |\n|-|-|\n| 1 | 1 |\n| 1 | 9 |\n`,
      "m.test.yaml": "cases:\n  - inputs: {Age: 1}\n    expect: {Fee: 1}\n  - inputs: {Age: 1}\n    expect: {Fee: 9}\n",
      "m-test-01.xml":
        '<testCases>\n <testCase id="1"><resultNode name="Fee"><expected><value>9</value></expected></resultNode></testCase></testCases>',
    });
    expect(ruling(["test", "."], { cwd }).stdout.match(/(?<= at ).*:\d+:\d+$/gm)).toEqual([
      "m-test-01.xml:2:2",
      "m.dmn.md:23:1",
      "m.test.yaml:4:5",
    ]);
  });
});

describe("reports", () => {
  const annotations = (args, options) => ruling([...args, "--github"], options).stderr.match(/^::.*/gm);

  test("an annotation is one line, with its path from the repository's root, and leaves JSON whole", () => {
    const folder = scratch({ "rules/a,b%.dmn.md": GAP });
    const options = { cwd: join(folder, "rules"), env: { GITHUB_WORKSPACE: folder } };
    expect(annotations(["check", "."], options)).toEqual([
      '::warning file=rules/a%2Cb%25.dmn.md,line=9,col=4,title=gap::no rule matches where Age = 18%0Ain decision "Fee"%0Aadd a rule: | 18 |%0Aexample: {"Age":18}',
    ]);
    expect(json(["check", ".", "--github"], options.cwd).models).toHaveLength(1);
  });

  test("failed cases, unfired rules and unusable files are annotated", () => {
    const cwd = scratch({
      "m.dmn.md": SOUND,
      "m.test.yaml": 'cases:\n  - name: "a\\n::error::b"\n    inputs: {Age: 1}\n    expect: {Fee: 9}\n',
      "n.test.yaml": "cases:\n  - expcet: {}\n",
    });
    const found = annotations(["test", ".", "--min-coverage", "100%"], { cwd, env: { GITHUB_WORKSPACE: "" } });
    expect(found.map((line) => line.split("::")[1])).toEqual([
      "error file=m.test.yaml,line=2,col=5,title=test-failed",
      "error file=n.test.yaml,line=2,col=13,title=invalid-test-file",
      "warning file=m.dmn.md,line=16,col=3,title=low-coverage",
    ]);
  });

  function sarif(files, args = ["check", "."]) {
    const cwd = scratch(files);
    ruling([...args, "--sarif", "out.sarif"], { cwd, env: { GITHUB_WORKSPACE: "" } });
    return JSON.parse(readFileSync(join(cwd, "out.sarif"), "utf8"));
  }

  test("SARIF has each finding with its rule and its place, and a fingerprint that outlasts a move", () => {
    const [run] = sarif({ "my rules/#1.dmn.md": GAP }).runs;
    expect(run.tool.driver.rules.map(({ id }) => id)).toEqual(["gap"]);
    expect(run.results).toMatchObject([{ ruleId: "gap", ruleIndex: 0, level: "warning" }]);
    expect(run.results[0].message.text).toContain('example: {{"Age":18}}');
    expect(run.results[0].locations[0].physicalLocation).toEqual({
      artifactLocation: { uri: "my%20rules/%231.dmn.md", uriBaseId: "SRCROOT" },
      region: { startLine: 9, startColumn: 4 },
    });
    const [moved] = sarif({ "my rules/#1.dmn.md": `\n\n${GAP}` }).runs[0].results;
    expect(moved.partialFingerprints).toEqual(run.results[0].partialFingerprints);
  });

  test("SARIF says whether every file was examined, and never replaces a model", () => {
    expect(sarif({ "m.dmn.md": SOUND }).runs[0]).toMatchObject({
      results: [],
      invocations: [{ executionSuccessful: true }],
    });
    expect(sarif({}, ["check", "gone.dmn"]).runs[0].invocations).toEqual([{ executionSuccessful: false }]);
    const cwd = scratch({ "a.dmn.md": SOUND, "b.dmn.md": SOUND });
    expect(ruling(["check", "--sarif", "a.dmn.md", "b.dmn.md"], { cwd }).status).toBe(2);
    expect(readFileSync(join(cwd, "a.dmn.md"), "utf8")).toBe(SOUND);
  });

  test("SARIF fits the standard's schema", () => {
    const { $schema, id, ...schema } = sarifSchema;
    const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);
    const logs = [
      sarif({ "a b.dmn.md": GAP, "é.dmn.md": OVERLAP, "c.dmn": "<" }),
      sarif({}, ["check", join(root, "examples")]),
      sarif({ "m.dmn.md": SOUND, "m.test.yaml": "cases: [{expect: {Fee: 9}}]" }, ["test", "."]),
      sarif({}),
    ];
    for (const log of logs)
      expect([validate(log), validate.errors, log.runs[0].results.length > 0]).toEqual([true, null, true]);
    expect(validate({ ...logs[0], version: "2" })).toBe(false);
  });
});

describe("--watch", () => {
  function watching(args, cwd) {
    const child = spawn(process.execPath, [join(root, "dist/ruling.cjs"), ...args, "--watch"], { cwd });
    onTestFinished(() => void child.kill());
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output += data));
    /** Waits for a run that prints this, after those that were waited for. */
    return async (expected) => {
      await vi.waitFor(() => expect(output).toMatch(new RegExp(`${expected}.*Watching`, "s")), { timeout: 20_000 });
      output = "";
    };
  }

  test("a folder is checked again when a model is saved, breaks, or appears in a new folder", async () => {
    const cwd = scratch({ "a.dmn.md": SOUND });
    const printed = watching(["check", ".", "--sarif", "out.json"], cwd);
    await printed("1 model: 1 passed");
    writeFileSync(join(cwd, "a.tmp"), GAP);
    renameSync(join(cwd, "a.tmp"), join(cwd, "a.dmn.md"));
    await printed("warning gap");
    rmSync(join(cwd, "a.dmn.md"));
    await printed("holds no model");
    mkdirSync(join(cwd, "new"));
    writeFileSync(join(cwd, "new/b.dmn.md"), SOUND);
    await printed("1 model: 1 passed");
    writeFileSync(join(cwd, "new/b.dmn.md"), OVERLAP);
    await printed("error overlap");
  });

  test("tests run again when an import in another folder changes", async () => {
    const cwd = scratch({
      "a.dmn.md":
        "# A\n\n## Imports\n\n| Name | File |\n|-|-|\n| t | data/t.csv |\n\n## Twice\n\n```feel\n2 * t.Fee\n```\n",
      "data/t.csv": "Age,out: Fee\n-,1\n",
      "a.test.yaml": "cases: [{inputs: {Age: 1}, expect: {Twice: 2}}]",
    });
    const printed = watching(["test", "a.test.yaml"], cwd);
    await printed("1 passed");
    writeFileSync(join(cwd, "data/t.csv"), "Age,out: Fee\n-,5\n");
    await printed("actual +10");
  });
});
