// Models in Markdown: what is read, what is refused and where, and what the commands do with them.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { chooseDialect } from "../../src/dialects/index.ts";
import {
  formatMarkdown,
  readModel,
  readSpreadsheet,
  writeDmn,
  writeMarkdown,
  writeSpreadsheet,
  writeVdj,
} from "../../src/formats/index.ts";
import { formatDiagnostic, loadModel } from "../../src/index.ts";
import { loadModelFile } from "../../src/node.ts";
import { hasShared, root, ruling, scratch, shared } from "../support.ts";
import { decision, dmn, literal, thrown } from "./models.ts";

const documented = [...readFileSync(join(root, "docs/markdown.md"), "utf8").matchAll(/^````md\n(.*?)^````/gms)].map(
  ([, text]) => text,
);
const [fees, basket] = documented;
const feel = (text: string) => `\`\`\`feel\n${text}\n\`\`\``;
const inputs = (...rows: string[]) =>
  `## Inputs\n\n| Name | Type |\n|-|-|\n${rows.map((row) => `| ${row} |\n`).join("")}\n`;
const outputsOf = (text: string, given = {}, options = {}) => {
  const { outputs, diagnostics } = loadModel(text).evaluate(given, options);
  expect(diagnostics).toEqual([]);
  return outputs;
};

describe("the manual's models", () => {
  const files = (convert: (text: string) => string) =>
    scratch(Object.fromEntries(documented.map((text, at) => [`${at}.dmn.md`, convert(text)])));

  test.each([
    ["as they are", (text) => text],
    ["formatted", formatMarkdown],
    ["written again", (text) => writeMarkdown(readModel(text))],
    ["with Windows line ends and a byte-order mark", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
  ])("pass their examples %s", (_, convert) => {
    expect(ruling(["test", files(convert)]).stdout).toContain("5 passed, 0 failed");
  });

  test("answer the same in each other format, which names the tests that it drops", async () => {
    const given = { Items: [{ price: 20, count: 3 }], Coupon: "SPRING" };
    for (const write of [writeDmn, writeVdj])
      expect(outputsOf(write(readModel(basket)), given)).toEqual({ Quote: { net: 60, discount: 5 } });
    for (const write of [writeDmn, writeVdj, writeSpreadsheet]) {
      const diagnostics = [];
      await write(readModel(fees), { format: "csv", diagnostics });
      expect(diagnostics.at(-1).message).toContain("2 examples; 1 property");
    }
  });
});

test.skipIf(!hasShared)("the contract's sample passes its examples, and is formatted", () => {
  const file = shared("contracts/prices.dmn.md");
  expect(ruling(["test", file]).stdout).toContain("2 passed, 0 failed");
  expect(ruling(["fmt", "--check", file]).status).toBe(0);
  expect(readModel(readFileSync(file)).properties).toMatchObject([{ text: "Total > 0", line: 70, character: 4 }, {}]);
});

describe("reading", () => {
  test("a type that nests past the call stack is refused with a code", () => {
    const text = fees.replace("number", `${"list of ".repeat(20_000)}number`);
    expect(thrown(() => readModel(text)).code).toBe("limit-exceeded");
  });

  test("a version does not choose Verdict's dialect, and a model for Verdict keeps both", () => {
    const versioned = readModel(fees.replace("# Late fee\n", "# Late fee\nVersion: 2\n"));
    expect(chooseDialect(undefined, versioned).hasLooseNames).toBeUndefined();
    expect(versioned.description).toBe("Version: 2");
    const written = readModel(writeMarkdown({ ...readModel(fees), version: "2" }));
    expect([written.version, chooseDialect(undefined, written).hasLooseNames]).toEqual(["2", true]);
  });

  describe.each(["Mon-Fri", "any", "DE or AT"])("%j is text where the column is known to take it", (word) => {
    const gives = `| N | out: Plan |\n|-|-|\n| 1 | ${word} |\n| 2 | x |\n`;
    const tests = (header: string) => `| ${header} | out: Fee |\n|-|-|\n| ${word} | 5 |\n| - | 9 |\n`;
    const allowed = `## Inputs\n| Name | Type | Allowed |\n|-|-|-|\n| P.plan | text | "${word}", "x" |\n`;

    test.each([
      ["as another decision's result", `${inputs("N | number")}## Fee\n${tests("Plan")}## Plan\n${gives}`],
      ["as an entry's", `${inputs("N | number")}## Fee\n### Plan\n${gives}### (result)\n${tests("Plan")}`],
      ["as an allowed value", `${allowed}## Fee\n${tests("P.plan")}`],
    ])("%s", (_, text) => {
      for (const source of [text, writeMarkdown(readModel(text))]) {
        const fee = (N: number, plan: string) =>
          outputsOf(source, text.includes("P.plan") ? { P: { plan } } : { N }).Fee;
        expect([fee(1, word), fee(2, "x")]).toEqual([5, 9]);
      }
    });
  });

  test("a default among several outputs must name its column", () => {
    const text = `${inputs("N | number")}## D\nDefault: 5\n\n| N | out: a | out: b |\n|-|-|-|\n| 1 | 1 | 2 |`;
    expect(thrown(() => readModel(text)).hint).toContain('"Default of a"');
  });

  test("prose is the description of its section", () => {
    const model = readModel(fees.replace("## Fee\n", "### Why\n\nBy statute.\n\n## Fee\n"));
    expect(model.decisions[0].description).toBe("Children pay nothing in the first week.\n\n### Why\n\nBy statute.");
  });

  test.each([
    ["Hit policy: first", "**Hit policy:** First"],
    ["Hit policy: first", "- `hit policy: F`"],
    ["<= 7", "&lt;= 7"],
    ["<= 7", "`<= 7`"],
    ["<= 7", "0&ndash;7"],
    ["<= 7", "&#x3c;= 7"],
    ["| junior | <= 7", "| `junior`, `child` | ***<= 7***"],
    ["| junior | <= 7", "| **child**, _junior_ | <= 7"],
    ["| junior | <= 7", "| junior[^age] | `<= 7`[^2]"],
    ["| -      | -    |", "| *any* | - |"],
    ["<= 7", "\\<= 7 <!-- a week -->"],
    ["| junior | <= 7 | 0               |", "**junior** | up to 7 | 0"],
    ["# Late fee", "---\ntitle: x\n---\n<!--\n## No\n-->\nLate fee\n========"],
    ["## Fee\n", "## Fee ##\n\n```js\n## No\n```\n\n> | a |\n> |---|\n"],
  ])("%j may be written %j", (from, to) => {
    expect(fees).toContain(from);
    const fee = (Days: number) => outputsOf(fees.replace(from, to), { Member: "junior", Days }).Fee;
    expect([fee(7), fee(8)]).toEqual([0, 2]);
  });

  test.each([
    ["Hit policy:", "Hit polcy:", "14:1", 'did you mean "Hit policy"?'],
    ["Hit policy: first", "Hit policy first", "14:1", "needs a colon"],
    ["week.\n\nHit", "week. Hit", "12:1", "a line of its own"],
    ["Hit policy: first", "Hit policy: first\nHit policy: any", "15:1", "set twice"],
    ["## Fee\n", "## Fee\nHit policy: any\n", "22:1", "has no effect here"],
    ["<= 7", "7 days", "18:12", "is not a number"],
    ["<= 7", "~~<= 7~~", "18:12", "struck through"],
    ["| junior | <= 7", "| ~junior~ | <= 7", "18:3", "struck through"],
    ["| junior | <= 7", "| <del>junior</del> | <= 7", "18:3", "struck through"],
    ["| junior | <= 7", "| *junior* | <= 7", "18:3", "all that contains it"],
    ["| junior | <= 7", "| *junior*, child | <= 7", "18:3", "all that contains it"],
    ["| junior | <= 7", "| junior, ~~child~~ | <= 7", "18:3", 'holds "~~child~~"'],
    ["| junior | <= 7", "| j&uuml;nior | <= 7", "18:3", 'holds "&uuml;"'],
    ["| 0.25 ", "| **0** or more ", "19:19", 'holds "**0**"'],
    ["| -      | -    | 0.25            |", "\nadult | - | 0.25", "20:1", "belongs to no table"],
    ["Hit policy: first", "Hit policy: first\n<!--\n--> Hit policy: any", "16:5", "set twice"],
    ["# Late fee\n", "# Late fee\nConformance level: feel\n", "2:1", "has no effect here"],
    ["Hit policy:", "Policy:", "14:1", 'did you mean "Hit policy"?'],
    ["Hit policy:", "### Hit policy:", "14:5", "no heading"],
    ["| -      | -    |", "\n| -      | -    |", "20:1", "belongs to no table"],
    ["| -      | -    |", "| - |", "19:3", "has 2 cells, and the header has 3"],
    ["| number |", "| nubmer |", "7:13", 'did you mean "number"?'],
    ["## Examples", "## Example", "27:4", "nearly the reserved heading"],
    ["## Fee\n", "## Days\n", "21:4", "declared twice"],
    ["## Fee\n", "##Fee\n", "23:1", "has its logic already"],
    ["```feel", "```", "21:4", "has no logic"],
    ["10)\n```", "10)", "23:1", "never closed"],
    ["out: Fee ", "out: Fees", "29:19", 'did you mean "Fee"?'],
    ["`Fee <= 10`", "Fee <= 10", "36:1", "in backticks"],
  ])("%j as %j is refused at %s", (from, to, position, words) => {
    const message = formatDiagnostic(thrown(() => loadModel(fees.replace(from, to), { file: "f.dmn.md" })));
    expect(message).toContain(`f.dmn.md:${position}`);
    expect(message).toContain(words);
  });

  test.each([
    ["with other inputs", `${inputs("Age | number")}## D\n${feel("1 +\n  Agee")}`, 10, 3],
    ["with no inputs at all", `## D\n${feel("1 + Agee")}`, 3, 5],
    ["in a header", `${inputs("Age | number")}## D\n| Age | Agee | out: D |\n|-|-|-|\n| 1 | 1 | 1 |`, 8, 9],
    ["as a field", `${inputs("P.Age | number")}## D\n${feel("P.Agee")}`, 9, 1],
    ["in Camunda's dialect", `Dialect: camunda\n${inputs("Age | number")}## D\n${feel("Agee")}`, 10, 1],
  ])("a typo never becomes an input %s", (_, text, line, character) => {
    const firstError = () => {
      throw Object.assign(new Error(), { name: "RulingError", diagnostic: loadModel(text).diagnostics[0] });
    };
    expect(thrown(firstError)).toMatchObject({
      severity: "error",
      code: "unknown-name",
      location: { line, character },
    });
  });

  test.each([
    ["{Age: Age}.Age", ["Age"]],
    ["for Age in [Age] return Age", ["Age"]],
    ["for Age in [1] return Age", []],
    ['"Age" /* Age */', []],
    ["(function(Age) Age)(Years in business)", ["Years in business"]],
  ])("%s requires %j", (text, names) => {
    const model = readModel(`${inputs("Age | number", "Years in business | number")}## D\n${feel(text)}`);
    expect(model.decisions[0].requiredInputs.map(({ target }) => target)).toEqual(names);
  });

  test("a header may name an input called Note, another table's output, or two inputs in its corner", () => {
    const text = `${inputs("Note | text", "Kg | number")}## Route\n| Note | out: zone | out: days |\n|-|-|-|\n| a | EU | 1 |\n| b | US | 5 |
## Price\n| Kg \\ zone | EU | US |\n|-|-|-|\n| < 5 | 1 | 2 |\n| >= 5 | 3 | 4 |`;
    expect(outputsOf(text, { Note: "b", Kg: 1 })).toEqual({ Price: 2 });
  });

  test("ids, rankings, defaults, relations, calls and services have a form", () => {
    const text = `${inputs("Age | number")}## Risk\n- Id: risk\n- Hit policy: priority\n- Allowed: high, low, none\n- Default: none\n
| Age | out: Risk |\n|-|-|\n| > 18 | low |\n| > 60 | high |
## Rates\nBoxed as: relation\n| risk | rate: number |\n|-|-|\n| high | 9% |\n| low | 2% |
## rate of(level)\n${feel("Rates[risk = level][1].rate")}
## Rate\nCalls: rate of\n### level\n${feel("Risk")}
## Pricing\nOutputs: Rate\n\nInputs: Risk`;
    for (const each of [text, writeMarkdown(readModel(text))]) {
      expect(outputsOf(each, { Age: 70 })).toEqual({ Rate: 0.09 });
      expect(outputsOf(each, { Age: 1 }, { decision: "risk" })).toEqual({ Risk: "none" });
      expect(outputsOf(each, { Risk: "low" }, { service: "Pricing" })).toEqual({ Rate: 0.02 });
    }
  });

  test.each(["camunda", "camunda7", "kie", "trisotech", "flowable"])(
    "the dialect %s survives each conversion",
    (name) => {
      const model = readModel(`# M\nDialect: ${name}\n## D\n${feel("1")}`);
      for (const write of [writeMarkdown, writeDmn, writeVdj])
        expect(chooseDialect(undefined, readModel(write(model))).name).toBe(name);
      expect(writeMarkdown(model)).toContain(`Dialect: ${name}\n`);
    },
  );

  test("an evaluation's diagnostic stands at its cell", () => {
    const { diagnostics } = loadModel(fees.replace("0.25 ", "1 / (Days - 2)")).evaluate({ Member: "adult", Days: 2 });
    expect(diagnostics[0].location).toMatchObject({ line: 19, character: 19, rule: 2 });
  });

  test("aligning the tables leaves the model's hash as it is", async () => {
    expect(await loadModel(formatMarkdown(fees)).hash()).toBe(await loadModel(fees).hash());
  });
});

test("a model in any format can be imported, each from its importer's folder", async () => {
  const zones = "Code,Zone\nA,1\nB,2\n";
  const importing = (file: string, text: string) =>
    `## Imports\n| Name | File |\n|-|-|\n| geo | ${file} |\n\n## Zone\n${feel(text)}\n`;
  const model = await readSpreadsheet(zones);
  const folder = scratch({
    "z.csv": zones,
    "z.xlsx": await writeSpreadsheet(model, { format: "xlsx" }),
    "z.vdj": writeVdj(model),
    "z.dmn": writeDmn(model),
    "z.dmn.md": writeMarkdown(model),
    "lib/z.csv": "Code,Zone\nA,7\nB,8\n",
    "lib/own.dmn.md": importing("z.csv", "geo.Zone - 6"),
  });
  for (const file of ["z.csv", "z.xlsx", "z.vdj", "z.dmn", "[zones](z.dmn.md)", "lib/own.dmn.md"]) {
    const main = join(
      scratch({
        "main.dmn.md": importing(file.replace(/z\.|lib/, `../${folder.split("/").at(-1)}/$&`), "geo.Zone * 10"),
      }),
      "main.dmn.md",
    );
    const loaded = await loadModelFile(main, { importRoot: folder });
    expect(loaded.evaluate({ Code: "B" }), file).toEqual({ outputs: { Zone: 20 }, diagnostics: [] });
  }
});

describe("writing", () => {
  test("logic that names what it does not require is refused", () => {
    const source = dmn(`<inputData name="X"/>${decision(literal("1"), "A")}${decision(literal("A"))}`);
    expect(thrown(() => writeMarkdown(readModel(source)))).toMatchObject({
      code: "conversion-refused",
      location: { decision: "D" },
    });
  });

  test("a requirement that no logic names is refused where a decision would become a result", () => {
    const requirement = '<informationRequirement><requiredDecision href="#A"/></informationRequirement>';
    const source = dmn(decision(literal("1"), "A") + decision(requirement + literal("2")));
    expect(thrown(() => writeMarkdown(readModel(source))).message).toContain("one of the model's results");
  });

  const awkward = [
    "a|b",
    "*",
    "a, b",
    "10-20",
    "any",
    "`",
    "<b>",
    "&lt;",
    "\\",
    "1,5",
    "007",
    "_x_",
    "not gold",
    "# x",
    "Kg",
    "~~a",
    "日本",
    " ",
    "a\nb",
  ];
  const text = fc.constantFrom(...awkward, "gold");
  const string = text.map((each) => JSON.stringify(each));
  const number = fc.constantFrom("0", "1.5", "1000", "-2", "1.000");
  const rule = fc.record({
    when: fc.tuple(
      fc.oneof(
        string,
        fc.constant("-"),
        string.map((each) => `not(${each})`),
      ),
      fc.oneof(
        number,
        number.map((each) => `< ${each}`),
        fc.constant(""),
      ),
    ),
    then: fc.tuple(fc.oneof(string, number, fc.constantFrom("Kg * 2", "Kg", "", "[Kg]"))),
    description: text,
  });

  test("a table of awkward names, cells and prose answers the same", () => {
    const names = fc.constantFrom("D", "Inputs", "a.b", "f(x)", "x: text", "Example", "a|b");
    const policies = fc.constantFrom("U", "F", "C", "R");
    const prose = fc.constantFrom("Hit policy: any", "## No", "| a | b |\n|-|-|", "```feel\n1\n```", "<!--", "x\n---");
    fc.assert(
      fc.property(
        names,
        policies,
        prose,
        fc.array(rule, { maxLength: 4 }),
        text,
        number,
        (name, hit_policy, description, rules, Code, kg) => {
          const logic = {
            kind: "decisionTable",
            hit_policy,
            inputs: [{ expression: "Code" }, { expression: "Kg" }],
            outputs: [{}],
            rules,
          };
          const model = readModel({ vdj: "1.0", description, decisions: [{ name, description, logic }] });
          const answer = (source) => loadModel(source).evaluate({ Code, Kg: Number(kg) }).outputs;
          const markdown = writeMarkdown(model);
          expect(answer(markdown)).toEqual(answer(model));
          expect(formatMarkdown(markdown)).toBe(markdown);
        },
      ),
      { seed: 19, numRuns: 300 },
    );
  });
});

test("the built entry reads Markdown under Node", () => {
  const script = `import("ruling").then(({ loadModel }) => console.log(loadModel(process.argv[1]).evaluate().outputs.D))`;
  expect(
    execFileSync(process.execPath, ["-e", script, `## D\n${feel('"read"')}`], { cwd: root, encoding: "utf8" }),
  ).toBe("read\n");
});

describe("the commands", () => {
  test("fmt aligns tables by their width on a screen, and touches nothing else", () => {
    const before = "\uFEFF# M \r\n\r\na|b\r\n:-:|-:\r\n日本|1\\|2\r\n\r\n```\r\n|a|\r\n|-|\r\n```";
    const after =
      "\uFEFF# M \r\n\r\n|  a   |    b |\r\n| :--: | ---: |\r\n| 日本 | 1\\|2 |\r\n\r\n```\r\n|a|\r\n|-|\r\n```";
    const cwd = scratch({ "a/m.dmn.md": before, "README.md": before });
    const content = (file: string) => readFileSync(join(cwd, file), "utf8");
    expect(ruling(["fmt", "--check", "."], { cwd })).toMatchObject({
      status: 1,
      stdout: "not formatted: a/m.dmn.md\n",
    });
    expect(content("a/m.dmn.md")).toBe(before);
    expect(ruling(["fmt", "."], { cwd }).status).toBe(0);
    expect([content("a/m.dmn.md"), content("README.md")]).toEqual([after, before]);
    expect(ruling(["fmt", "--check", "."], { cwd }).status).toBe(0);
  });

  test("a failing example names its line, and a test file beside the model runs too", () => {
    const cwd = scratch({
      "f.dmn.md": fees.replace("| 90   | 10 ", "| 90   | 11 "),
      "f.test.yaml": "cases: [{ inputs: { Member: adult, Days: 4 }, expect: { Fee: 1 } }]",
    });
    const { status, stdout } = ruling(["test", "f.dmn.md"], { cwd });
    expect([status, stdout]).toEqual([1, expect.stringMatching(/line 32.*expected {2}11.*2 passed, 1 failed/s)]);
  });

  test("a finding gives its file, line and column", () => {
    const cwd = scratch({ "f.dmn.md": fees.replace("first\n", "unique\n") });
    expect(ruling(["check", "f.dmn.md"], { cwd }).stdout).toMatch(/overlap.*\n {2}f\.dmn\.md:1[89]:3/);
    expect(ruling(["check", "--cells", "f.dmn.md"], { cwd }).stdout).toMatch(/18:3 +Member +junior +→ +"junior"/);
  });

  test("a batch's error stands in the rows, and not at a column of the model", () => {
    const cwd = scratch({ "f.dmn.md": fees, "r.csv": "Member,Days\nsenior,1\n" });
    const { stdout, stderr } = ruling(["batch", "f.dmn.md", "r.csv"], { cwd });
    expect(stderr).toContain("r.csv, line 2");
    expect(stdout).not.toContain("character");
  });
});
