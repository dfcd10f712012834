// The commands as people run them.
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parseXml } from "../../src/formats/xml.ts";
import { root, ruling, scratch } from "../support.ts";
import { modelOf } from "./models.ts";

const change = (file: string) => join(root, "examples/change", file);
const loan = (file: string) => join(root, "examples/loan", file);
const json = (args: string[], cwd?: string) => JSON.parse(ruling([...args, "--json"], { cwd }).stdout);

test("the walk through a change prints what its page shows", { timeout: 120_000 }, () => {
  const page = readFileSync(join(root, "docs/changing-rules.md"), "utf8");
  const runs = [...page.matchAll(/^```console\n\$ ruling (.*)\n([\s\S]*?)^```/gm)];
  const names = ["before.csv", "draft.csv", "after.csv", "applications.csv"];
  const cwd = scratch(Object.fromEntries(names.map((name) => [name, readFileSync(change(name))])));
  expect(runs.length).toBeGreaterThan(5);
  for (const [, line, printed] of runs) {
    const args = [...line.matchAll(/'([^']*)'|\S+/g)].map(([whole, quoted]) => quoted ?? whole);
    expect(ruling(args, { cwd }).stdout, line).toBe(printed);
  }
});

test.each([
  [["check", change("after.csv")], 0],
  [["check", change("draft.csv")], 1],
  [["check", change("after.csv"), "--budget", "1"], 0],
  [["check", change("after.csv"), "--budget", "1", "--strict"], 1],
  [["check", change("absent.csv")], 2],
  [["diff", change("after.csv"), change("after.csv"), "--rows", change("applications.csv")], 0],
  [["diff", change("before.csv"), change("after.csv")], 1],
  [["diff", change("before.csv"), change("after.csv"), "--decision", "Outcom"], 2],
  [["diff", change("before.csv"), change("after.csv"), "--chart", "flow.svg"], 2],
  [["eval", change("after.csv"), "--why-not", "Outcom=approve"], 2],
  [["test", loan("loan.dmn"), "--min-coverage", "100"], 1],
])("%j exits with %d", (args, status) => {
  expect(ruling(args).status).toBe(status);
});

test.each([
  ["Premium=< 0", "With Discount = 101 (now 10), Premium is -1."],
  ["Premium < 0", "With Discount = 101 (now 10), Premium is -1."],
  ["Premium>=90", "Premium is 90 already."],
  ["Premium=[190..200]", "Premium is 190."],
  ['Premium="< 0"', 'No input makes it "< 0".'],
  ["Premium=< 10,000", "may be read in two ways"],
  ["Premium=< Limit", "is no unary test on constants"],
])("--why-not %j ends in %j", (question, ending) => {
  const cwd = scratch({
    "p.csv": "Other inputs,Discount: number\nCover,out: Premium\nbasic,100 - Discount\nfull,200 - Discount\n",
  });
  const { stdout, stderr } = ruling(["eval", "p.csv", "-i", '{"Cover":"basic","Discount":10}', "--why-not", question], {
    cwd,
  });
  expect(stdout + stderr).toContain(ending);
});

describe("diff", () => {
  test("pairs tables that are named after their files", () => {
    const fees = (bound: number) => `Age,out: Fee,out: Band\n< ${bound},5,young\n>= ${bound},9,old\n`;
    const cwd = scratch({ "old.csv": fees(30), "rules.csv": fees(25) });
    expect(json(["diff", "old.csv", "rules.csv"], cwd).changes).toMatchObject([
      { kind: "changed", where: [{ name: "Age", test: "[25..30)" }] },
    ]);
  });

  test("starts with the decision in which a change starts", () => {
    const cwd = scratch({ "new.dmn": readFileSync(loan("loan.dmn"), "utf8").replaceAll("740", "720") });
    const { upstream, changes } = json(["diff", loan("loan.dmn"), "new.dmn"], cwd);
    const where = { name: "Applicant.credit score", test: "[720..740)" };
    expect(upstream[0]).toMatchObject({ decision: "Risk", before: "medium", after: "low", where: [where] });
    expect(changes.length).toBeGreaterThan(0);
    for (const each of changes) expect(each.where).toContainEqual(where);
  });

  test("warns of rows that miss a changed rule by their letter case", () => {
    const table = (rate: number) => `Tier,Rate\ngold,${rate}\n-,0\n`;
    const cwd = scratch({ "old.csv": table(1), "new.csv": table(2), "rows.csv": "Tier\ntin\nGold\nGOLD\n" });
    const args = ["diff", "old.csv", "new.csv", "--rows", "rows.csv"];
    expect(json(args, cwd).backtest).toMatchObject({
      changed: 0,
      diagnostics: [{ code: "near-miss", count: 2, location: { line: 3, column: "Tier" } }],
    });
    expect(json([...args, "--ignore-case"], cwd).backtest).toMatchObject({ changed: 2, diagnostics: [] });
  });

  test("counts rows that cannot be read, and draws the rest", { timeout: 30_000 }, () => {
    const cwd = scratch({
      "rows.csv": "Credit Score;Amount;Existing customer\n670;100,5;yes\n700;100;no\nmany;1;no\n",
    });
    const { backtest } = json(
      ["diff", change("before.csv"), change("after.csv"), "--rows", "rows.csv", "--chart", "flow.svg"],
      cwd,
    );
    expect(backtest).toMatchObject({
      compared: 2,
      changed: 1,
      unreadable: 1,
      samples: [{ id: 2, inputs: { Amount: 100.5 } }],
      diagnostics: [{ location: { line: 4 } }],
    });
    expect(readFileSync(join(cwd, "flow.svg"), "utf8")).toMatch(/was approve[\s\S]*now refer/);
  });

  const asking = (result: string) => {
    const agent = {
      prompt_template: "{{ .text }}",
      input_bindings: [{ name: "text", feel: "Text" }],
      output_type: { type_ref: "boolean" },
    };
    const decisions = [
      { name: "Spam", logic: { kind: "agentDecision", agent }, requires: ["Text"] },
      { name: "T", text: `if Text = "hi" then 0 else if Spam then ${result} else 0` },
    ];
    return JSON.stringify(modelOf({ Text: "string" }, decisions));
  };
  const files = {
    "old.vdj": asking("1"),
    "new.vdj": asking("2"),
    "rows.csv": "Text\nhi\na\nb\nc\n",
    "script.json": '{ "Spam": true }',
  };

  test("asks an agent only under a cap, and once for both models", () => {
    const cwd = scratch(files);
    const args = ["diff", "old.vdj", "new.vdj", "--rows", "rows.csv", "--json"];
    const unasked = ruling(args, { cwd, env: { RULING_AGENT: "script:script.json" } });
    expect(JSON.parse(unasked.stdout).backtest).toMatchObject({ compared: 1, unanswered: 3, agentCalls: 0 });
    expect(ruling([...args, "--agent", "script:script.json"], { cwd }).status).toBe(2);
    expect(json([...args, "--agent", "script:script.json", "--max-calls", "2"], cwd).backtest).toMatchObject({
      compared: 3,
      changed: 2,
      unanswered: 1,
      agentCalls: 2,
    });
  });

  test("uses the answers in records", () => {
    const cwd = scratch(files);
    ruling(["eval", "old.vdj", "--input", '{"Text":"a"}', "--agent", "script:script.json", "--record", "a.json"], {
      cwd,
    });
    writeFileSync(
      join(cwd, "log.jsonl"),
      `${JSON.stringify(JSON.parse(readFileSync(join(cwd, "a.json"), "utf8")))}\n{}\n`,
    );
    expect(json(["diff", "old.vdj", "new.vdj", "--records", "a.json", "log.jsonl"], cwd).backtest).toMatchObject({
      compared: 2,
      changed: 2,
      unreadable: 1,
      agentCalls: 0,
    });
  });
});

test("why-not follows a condition upstream, and its suggestion has been run", () => {
  const { whyNot } = json([
    "eval",
    loan("loan.dmn"),
    "--input",
    loan("applicant.json"),
    "--why-not",
    "Offer.rate=0.049",
  ]);
  expect(JSON.stringify(whyNot.rules[0])).toContain('"value":690,"needs":">= 740"');
  expect(whyNot.suggestion.changes).toEqual([{ input: "Applicant.credit score", from: 690, to: 740 }]);
  expect(json(["eval", loan("loan.dmn"), "--input", JSON.stringify(whyNot.suggestion.inputs)]).outputs.Offer.rate).toBe(
    0.049,
  );
});

describe("test", () => {
  test("generated tests fire every rule, and fail when any bound moves", { timeout: 60_000 }, () => {
    const source = readFileSync(change("after.csv"), "utf8");
    const cwd = scratch({ "model.csv": source });
    expect(ruling(["test", "--generate", "model.csv"], { cwd }).status).toBe(0);
    expect(json(["test", "model.csv", "--coverage"], cwd)).toMatchObject({
      failed: 0,
      coverage: [{ rules: 7, fired: 7 }],
    });
    for (const [from, to] of [
      ["< 600", "<= 600"],
      [">= 680", "> 680"],
      ["> 25000,true", ">= 25000,true"],
      ["<= 10000", "< 10000"],
    ]) {
      writeFileSync(join(cwd, "model.csv"), source.replace(from, to));
      expect(ruling(["test", "model.csv"], { cwd }).status, to).toBe(1);
    }
  });

  test("a rule is not covered by that of another decision with the same name", () => {
    const model = modelOf({ X: "number" }, [{ name: "T", columns: ["X"], rules: [["-", "1"]] }]);
    const cwd = scratch({
      "m.vdj": JSON.stringify({ ...model, decisions: ["a", "b"].map((id) => ({ ...model.decisions[0], id })) }),
      "m.test.yaml": "model: m.vdj\ncases:\n  - inputs: {X: 1}\n    expect: {a: 1}\n",
    });
    expect(json(["test", "m.test.yaml", "--coverage"], cwd).coverage).toMatchObject([{ rules: 2, fired: 1 }]);
  });

  test("generating replaces no file unasked, and keeps every digit", () => {
    const model = modelOf({ X: "number" }, [
      {
        name: "T",
        columns: ["X"],
        rules: [
          ["< 1", "1 / 3"],
          [">= 1", '"null"'],
        ],
      },
    ]);
    const cwd = scratch({ "m.vdj": JSON.stringify(model), "m.test.yaml": "mine" });
    expect([1, 2].map(() => ruling(["test", "--generate", "m.vdj"], { cwd }).status)).toEqual([0, 2]);
    expect(readFileSync(join(cwd, "m.test.yaml"), "utf8")).toBe("mine");
    expect(ruling(["test", "m.generated.test.yaml"], { cwd }).stdout).toMatch(/^[1-9]\d* passed, 0 failed/m);
  });

  test("a decision with errors gets no expectation", () => {
    const cwd = scratch({
      "m.vdj": JSON.stringify(
        modelOf({}, [
          { name: "Good", text: "1" },
          { name: "Bad", text: "1 +" },
        ]),
      ),
    });
    const { status, stdout } = ruling(["test", "--generate", "m.vdj", "--out", "-", "--json"], { cwd });
    expect([status, JSON.parse(stdout).cases]).toEqual([1, [{ name: "Good", inputs: {}, expect: { Good: 1 } }]]);
  });

  test("JUnit XML holds each case, whatever its name", () => {
    const cases = [0, 1].map((expected) => ({ name: `<a> & "b" \u0001${expected}`, expect: { D: expected } }));
    const cwd = scratch({
      "m.vdj": JSON.stringify(modelOf({}, [{ name: "D", text: "1" }])),
      "m.test.json": JSON.stringify({ cases }),
    });
    expect(ruling(["test", ".", "--junit", "out.xml"], { cwd }).status).toBe(1);
    const xml = readFileSync(join(cwd, "out.xml"), "utf8");
    expect(parseXml(xml, {}).name).toBe("testsuites");
    expect(xml).toMatch(/tests="2" failures="1"[\s\S]*<failure message="D expected 0 actual 1"/);
  });
});

describe("types", () => {
  test("check the inputs and outputs of loadModel at compile time", { timeout: 60_000 }, () => {
    const program = `
      import { loadModel, replay } from ${JSON.stringify(join(root, "src/index.ts"))};
      import { checkModel } from ${JSON.stringify(join(root, "src/analysis/index.ts"))};
      import type { Loan } from "./loan.ts";
      const model = loadModel<Loan>("");
      const Applicant = { born: new Date(), "credit score": 700, "monthly income": 1, "monthly debts": 0 };
      const Loan = { amount: 1000, months: 12, "applied on": "2026-01-01" };
      export const outcome: "approve" | "refer" | "decline" | null | undefined = model.evaluate({ Applicant, Loan }).outputs.Offer?.outcome;
      // @ts-expect-error
      model.evaluate({ Applicant });
      // @ts-expect-error
      model.evaluate({ Applicant, Loan: { ...Loan, amount: "1000" } });
      // @ts-expect-error
      model.evaluate({ Applicant, Loan }).outputs.Risk === "lo";

      const inputs = { Applicant, Loan };
      export const plain: number | null | undefined = model.evaluate(inputs).outputs.Offer?.instalment;
      model.evaluate(inputs, { exact: true }).outputs.Offer?.instalment?.plus(5);
      // @ts-expect-error
      model.evaluate(inputs, { exact: true }).outputs.Offer!.instalment! + 5;
      // @ts-expect-error
      model.evaluate(inputs, { exact: "auto" }).outputs.Offer!.instalment! + 5;
      const { outputs, trace, record } = await model.evaluateAsync(inputs, { decision: "Risk", trace: true, record: true });
      export const parts: [string | null, number, number] = [outputs.Risk, trace.length, record.version];
      // @ts-expect-error
      outputs.Offer;
      // @ts-expect-error
      model.evaluate(inputs, { decision: ["Risk", "Ofer"] });
      // @ts-expect-error
      model.evaluate(inputs, { exakt: true, trace: true });
      // @ts-expect-error
      model.evaluate(inputs).trace.length;
      checkModel(model);
      await replay(model, record);
      loadModel("").evaluate({}, { decision: String(1), exact: true }).outputs.anything;`;
    const config = {
      extends: join(root, "tsconfig.json"),
      compilerOptions: {
        noEmit: true,
        emitDeclarationOnly: false,
        rootDir: "/",
        typeRoots: [join(root, "node_modules/@types")],
        types: ["node"],
      },
      include: ["*.ts"],
    };
    const cwd = scratch({
      "use.ts": program,
      "package.json": '{ "type": "module" }',
      "tsconfig.json": JSON.stringify(config),
    });
    ruling(["types", loan("loan.dmn"), "--out", "loan.ts"], { cwd });
    const { stdout, status } = spawnSync(process.execPath, [join(root, "node_modules/typescript/bin/tsc"), "-p", cwd], {
      encoding: "utf8",
    });
    expect([stdout, status]).toEqual(["", 0]);
  });

  test("infer the inputs that a model does not declare, and name a type that holds itself", () => {
    const text = 'if order.total > 5 and tier = "gold" and note != null and net + tax > 9 then count(items) else 0';
    const cwd = scratch({
      "open.vdj": JSON.stringify(modelOf({}, [{ name: "D", text }])),
      "tree.vdj": JSON.stringify(
        modelOf({ T: "Tree" }, [{ name: "D", text: "T" }], {
          item_definitions: [{ name: "Tree", components: [{ name: "next", type_ref: "Tree" }] }],
        }),
      ),
    });
    expect(json(["types", "open.vdj"], cwd).inputs).toMatchObject({
      properties: {
        order: { properties: { total: { type: "number" } } },
        tier: { type: "string", examples: ["gold"] },
        items: { type: "array" },
        net: { type: "number" },
      },
      required: ["order", "tier", "net", "tax", "items"],
    });
    expect(ruling(["types", "tree.vdj"], { cwd }).stdout).toContain("next?: TreeInputs_Tree | null;");
  });
});
