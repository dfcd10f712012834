// `ruling init`, `ruling schema` and `ruling describe`, and `ruling verify` on folders.
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { describeModel, formatDescription } from "../../src/analysis/index.ts";
import { filesIn } from "../../src/disk/files.ts";
import { readModel, writeVdj } from "../../src/formats/index.ts";
import { readYamlFile } from "../../src/formats/tests/yaml.ts";
import { loadModel } from "../../src/index.ts";
import { loadModelFile } from "../../src/node.ts";
import { hasShared, root, ruling, scratch, shared } from "../support.ts";

const read = (...path) => readFileSync(join(...path), "utf8");

describe("init", () => {
  test("the job that it writes passes, from a folder deep in a repository, and its schemas are there", () => {
    const cwd = scratch({ ".git/HEAD": "", "app/package.json": "{}" });
    mkdirSync(join(cwd, "app/node_modules/.bin"), { recursive: true });
    symlinkSync(root, join(cwd, "app/node_modules/ruling"));
    writeFileSync(
      join(cwd, "app/node_modules/.bin/ruling"),
      `#!/bin/sh\nexec "${process.execPath}" "${root}/dist/ruling.cjs" "$@"\n`,
      { mode: 0o755 },
    );
    const folder = join(cwd, "app/Ann's: rules");
    expect(ruling(["init", folder]).stdout).toContain(`move the job to ${join(cwd, ".github/workflows/rules.yml")}`);
    const { defaults, steps } = parse(read(folder, ".github/workflows/rules.yml")).jobs.rules;
    const outputs = steps
      .filter(({ run }) => run?.startsWith("npx"))
      .map(({ run }) =>
        spawnSync("sh", ["-c", run], { cwd: join(cwd, defaults.run["working-directory"]), encoding: "utf8" }),
      );
    expect(outputs.map(({ status }) => status)).toEqual([0, 0, 0, 0]);
    expect(outputs.map(({ stdout }) => stdout).join("")).toMatch(/clean.*5 passed.*proved: rises with/s);
    for (const { url } of JSON.parse(read(folder, ".vscode/settings.json"))["json.schemas"])
      expect(JSON.parse(read(folder, url))).toHaveProperty("definitions");
  }, 120_000);

  test("it replaces nothing", () => {
    const cwd = scratch({ "shipping.dmn.md": "mine" });
    expect(JSON.parse(ruling(["init", "--json"], { cwd }).stdout)).toMatchObject({
      kept: ["shipping.dmn.md"],
      written: { length: 2 },
    });
    expect(read(cwd, "shipping.dmn.md")).toBe("mine");
    expect(ruling(["init", "shipping.dmn.md"], { cwd }).status).toBe(2);
  });
});

test("verify finds a folder's properties wherever they stand, and places those that it refutes", () => {
  const model = read(root, "assets/starter/shipping.dmn.md");
  const cwd = scratch({
    "a.dmn.md": model.replace("Fee <= Rate", "Fee >= Rate"),
    "b.dmn.md": model,
    "tests/b.test.yaml": "model: ../b.dmn.md\nproperties:\n  - Fee >= 0\n  - Fee < 10\n",
  });
  const { status, stderr } = ruling(["verify", ".", "--github"], { cwd, env: { GITHUB_WORKSPACE: "" } });
  expect([status, stderr.match(/^::.*?::[^%]*/gm)]).toEqual([
    1,
    [
      "::error file=a.dmn.md,line=48,col=4,title=refuted::refuted: Fee >= Rate",
      "::error file=tests/b.test.yaml,line=4,col=5,title=refuted::refuted: Fee < 10",
    ],
  ]);
}, 60_000);

describe("schema", () => {
  const schemas = { vdj: JSON.parse(ruling(["schema"]).stdout), test: JSON.parse(ruling(["schema", "test"]).stdout) };
  const ajv = addFormats(new Ajv({ allowUnionTypes: true }));
  const faults = (kind, data) => (ajv.validate(schemas[kind], data) ? [] : ajv.errors);
  const vdj = JSON.parse(/```json\n(.*?)```/s.exec(read(root, "docs/vdj.md"))[1]);

  test("the manual's model, the examples and their tests fit", async () => {
    expect(loadModel(vdj).evaluate({ Age: 9 })).toMatchObject({ outputs: { Label: "EUR 1.5" }, diagnostics: [] });
    const files = await filesIn(join(root, "examples"), true);
    const models = files
      .filter((file) => /\.(?:dmn|vdj)$/.test(file))
      .map((file) => JSON.parse(writeVdj(readModel(read(file)))));
    for (const model of [vdj, ...models]) expect(faults("vdj", model)).toEqual([]);
    for (const file of files.filter((each) => each.endsWith(".test.yaml")))
      expect(faults("test", parse(read(file), { merge: true }))).toEqual([]);
  });

  test.each([
    ["vdj", JSON.stringify(vdj).replace("FIRST", "FRIST")],
    ["vdj", JSON.stringify(vdj).replace('"1.5"', "1.5")],
    ["vdj", JSON.stringify(vdj).replace('"text"', '"rules"')],
    ["vdj", JSON.stringify(vdj).replace("type_ref", "typeRef")],
    ["test", '{"cases": [{"expct": {"A": 1}}]}'],
    ["test", '{"cases": [{"expect": {"A": 1}, "agent": [{"decision": "A"}]}]}'],
    ["test", '{"model": "m.dmn"}'],
  ])("the %s schema refuses a slip (%#)", (kind, text) => expect(faults(kind, JSON.parse(text))).not.toEqual([]));

  test("VDJ's reader knows each property of the schema", () => {
    const seen = new Set();
    const full = (each, path) => {
      const name = (each.$ref ?? (each.title ? undefined : each.allOf?.[0].$ref))?.split("/").at(-1);
      if (name)
        return path.filter((step) => step === name).length > 1
          ? undefined
          : full(schemas.vdj.definitions[name], [...path, name]);
      seen.add(each.title);
      if (each.title === "Expression") return full(each.allOf[0].then, []);
      if (each.properties)
        return Object.fromEntries(Object.entries(each.properties).map(([key, inner]) => [key, full(inner, path)]));
      if (each.items) return [full(each.items, path)].filter((item) => item !== undefined);
      return each.const ?? each.enum?.[0] ?? { boolean: true, integer: 1, object: {}, string: "1" }[each.type];
    };
    const model = JSON.parse(JSON.stringify(full(schemas.vdj, [])));
    const logic = schemas.vdj.definitions.expression.allOf.map(({ then }) => full(then, []));
    model.decisions = JSON.parse(JSON.stringify(logic.map((each) => ({ ...model.decisions[0], logic: each }))));
    const diagnostics = [];
    readModel(model, { diagnostics });
    expect([faults("vdj", model), diagnostics]).toEqual([[], []]);
    expect(
      Object.values(schemas.vdj.definitions)
        .filter(({ title }) => !seen.has(title))
        .map(({ title }) => title),
    ).toEqual([]);
  });

  test.skipIf(!hasShared)("it has each property of Verdict's own schema", () => {
    const namesIn = (objects) => new Set(objects.flatMap(({ properties = {} }) => Object.keys(properties)));
    const theirs = namesIn(Object.values(JSON.parse(read(shared("contracts/vdj.schema.json"))).$defs));
    expect(namesIn([schemas.vdj, ...Object.values(schemas.vdj.definitions)])).toEqual(theirs.add("$schema"));
  });

  test.each([
    ["zzz: 1\ncases: []", () => schemas.test],
    ["cases: [{ zzz: 1 }]", () => schemas.test.definitions.case],
    ["cases: [{ expect: { A: 1 }, agent: [{ zzz: 1 }] }]", () => schemas.test.definitions.scriptLine],
  ])("the keys that the reader offers for %j are the schema's", (text, schema) => {
    let hint = "";
    try {
      readYamlFile(text, "m.test.yaml");
    } catch (error) {
      ({ hint } = error);
    }
    expect(hint.slice("use ".length).split(", ").sort()).toEqual(Object.keys(schema().properties).sort());
  });
});

describe("describe", () => {
  test("it says what is decided, from what and how", () => {
    const model = `# Basket
## Inputs
| Name | Type | Allowed | Note |
|-|-|-|-|
| Prices | list of number | > 0 | Net of tax |
| Buyer.age | integer | [0..120] | |
| Buyer.club | optional text | gold, silver | |
| Placed | date and time | | |

## Total
What the buyer pays
### rebate
Hit policy: collect sum

| Buyer.age | Buyer.club | out: rebate |
|-|-|-|
| >= 65 | - | 5 |
| - | gold | 2 |
### (result)
\`\`\`feel
gross(sum(Prices))
  - rebate
\`\`\`
## Late
\`\`\`feel
Placed.hour > 20
\`\`\`
## gross(net)
\`\`\`feel
net * 1.2
\`\`\`
`;
    expect(formatDescription(describeModel(model))).toBe(`Basket decides Total and Late, from Prices, Buyer and Placed.

Inputs
  Prices is a list in which each item is a number that is above 0.
    Net of tax.
  Buyer is a structure.
    Buyer.age is a whole number from 0 to 120.
    Buyer.club is "gold" or "silver", and may be left out.
  Placed is a date and time.

Decisions
  Total is a number.
    What the buyer pays.
    It reads Prices, Buyer.age, Buyer.club and gross.
    It works out rebate, and then computes \`gross(sum(Prices)) - rebate\`. rebate uses a table of 2 rules, and adds up the results of all that match.
  Late is true or false.
    It reads Placed.hour.
    It computes \`Placed.hour > 20\`.

Functions
  gross(net)
    It computes \`net * 1.2\`.`);
    expect(describeModel(model, { decision: "Late" })).toMatchObject({
      inputs: [{ name: "Placed" }],
      decisions: [{ name: "Late" }],
      functions: [],
    });
  });

  test("it names what an agent sees, and the decision that stands in", () => {
    expect(ruling(["describe", "examples/refunds/refunds.dmn"]).stdout).toMatch(
      /sees only `Message` and .*falls back on Claim by keywords/,
    );
  });

  test("a decision with an error is said to have no value", () => {
    const cwd = scratch({
      "m.vdj": '{"vdj": "1.0", "decisions": [{"name": "A", "logic": {"kind": "literalExpression", "text": "1 +"}}]}',
    });
    expect(ruling(["describe", "m.vdj"], { cwd })).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("has no value, because of an error"),
      stderr: expect.stringContaining("m.vdj:1:"),
    });
  });

  test.skipIf(!hasShared)(
    "each real model is described, with every output",
    async () => {
      for (const file of (await filesIn(shared("real-models"), true)).filter((each) => /\.(?:dmn|vdj)$/.test(each))) {
        const description = describeModel(await loadModelFile(file));
        expect(formatDescription(description), file).not.toMatch(/\bundefined\b|\[object/);
        expect(description.decisions.length, file).toBeGreaterThanOrEqual(description.outputs.length);
      }
    },
    120_000,
  );
});

test("describe knows that the least of two numbers is a number, and lists no guesses", () => {
  const model = (formula) =>
    `# M\n\n## Inputs\n\n| Name | Type |\n|---|---|\n| x | number |\n\n## D\n\n\`\`\`feel\n${formula}\n\`\`\`\n`;
  const cwd = scratch({ "a.dmn.md": model("min(20, x)"), "b.dmn.md": model("min([20, x])") });
  expect(ruling(["describe", "a.dmn.md"], { cwd }).stdout).toContain("D is a number.");
  expect(ruling(["describe", "b.dmn.md"], { cwd }).stdout).not.toContain("duration");
});
