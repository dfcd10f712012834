// `ruling convert`, as a user runs it.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ruling, scratch } from "../support.ts";
import { DMN13, DMN15, decision, dmn, literal, table } from "./models.ts";

const requirement = '<informationRequirement><requiredInput href="#x"/></informationRequirement>';
const model = dmn(
  `<inputData id="x" name="x"><variable name="x" typeRef="number"/></inputData>${decision(requirement + table())}`,
);

test("a model answers the same after passing through every format", () => {
  const cwd = scratch({ "a.dmn": model });
  const files = ["a.dmn", "b.vdj", "c.xlsx", "d.JSON", "e.csv", "f.xml"];
  for (const [index, file] of files.slice(1).entries()) {
    expect(ruling(["convert", files[index], file], { cwd }), file).toMatchObject({ status: 0, stdout: "" });
  }
  expect(ruling(["eval", "f.xml", "--input", '{"x": 2}'], { cwd }).stdout).toBe('D: "2"\n');
});

test("a version and standard output can be asked for", () => {
  const { stdout } = ruling(["convert", "a.dmn", "-", "--format", "dmn", "--dmn-version", "1.5"], {
    cwd: scratch({ "a.dmn": model }),
  });
  expect(stdout).toContain(`<definitions xmlns="${DMN15}"`);
});

test("what is dropped goes to standard error, or into the JSON", () => {
  const cwd = scratch({ "a.dmn": dmn("<textAnnotation/>") });
  expect(ruling(["convert", "a.dmn", "b.vdj"], { cwd })).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("textAnnotation"),
  });
  expect(JSON.parse(ruling(["convert", "a.dmn", "b.vdj", "--json"], { cwd }).stdout)).toMatchObject({
    file: "b.vdj",
    format: "vdj",
    diagnostics: [{ code: "conversion-dropped" }],
  });
});

test("malformed logic is converted, with a warning", () => {
  const cwd = scratch({ "a.dmn": dmn(decision(table('hitPolicy="LAST"'))) });
  expect(ruling(["convert", "a.dmn", "b.vdj"], { cwd })).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('"LAST" is not'),
  });
});

test.each([
  [
    "a refusal",
    dmn(`<import name="r" namespace="urn:r" importType="${DMN13}"/>`),
    ["old.vdj"],
    2,
    "conversion-refused",
  ],
  ["a part that cannot be read", dmn(decision(literal("1") + literal("2"))), ["old.vdj"], 1, "malformed-model"],
  ["a file that is no model", "<a>", ["old.vdj"], 2, "invalid-xml"],
  ["an unknown ending", model, ["new.txt"], 2, "names no format"],
  ["a version for VDJ", model, ["old.vdj", "--dmn-version", "1.3"], 2, "is for DMN XML"],
  ["a missing folder", model, ["none/new.dmn"], 2, "folder does not exist"],
])("%s leaves the folder as it was", (_, source, args, status, cause) => {
  const cwd = scratch({ "a.dmn": source, "old.vdj": "old" });
  expect(ruling(["convert", "a.dmn", ...args], { cwd })).toMatchObject({
    status,
    stderr: expect.stringContaining(cause),
  });
  expect([readdirSync(cwd), readFileSync(join(cwd, "old.vdj"), "utf8")]).toEqual([["a.dmn", "old.vdj"], "old"]);
});
