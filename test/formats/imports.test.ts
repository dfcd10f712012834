// Which file an import is bound to, and which it never is.
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadModelFile } from "../../src/node.ts";
import { ruling, scratch } from "../support.ts";
import { DMN13, decision, literal } from "./models.ts";

const model = (namespace: string, body: string) =>
  `<definitions xmlns="${DMN13}" name="m" namespace="${namespace}">${body}</definitions>`;
const rates = (rate: number, namespace = "urn:rates") => model(namespace, decision(literal(`${rate}`), "Rate"));
const requires = (kind: string, href: string) =>
  `<informationRequirement><required${kind} href="${href}"/></informationRequirement>`;
const imports = (location: string) =>
  `<import name="tax" namespace="urn:rates" locationURI="${location}" importType="${DMN13}"/>`;
const main = (location: string) =>
  model("urn:main", imports(location) + decision(requires("Decision", "urn:rates#Rate") + literal("tax.Rate")));

async function answer(location: string, files: Record<string, string>, hasRoot = true) {
  const folder = scratch({ "a/main.dmn": main(location), ...files });
  const loaded = await loadModelFile(join(folder, "a/main.dmn"), { importRoot: hasRoot ? folder : undefined });
  const messages = loaded.diagnostics.map(({ message }) => message).join("\n");
  return { rate: loaded.evaluate({ Zone: "EU" }).outputs.D, messages };
}

test.each([
  ["at its location", "../b/r.dmn", { "b/r.dmn": rates(1), "a/other.dmn": rates(2) }],
  ["at a location that is a URI", "../b/my%20r.dmn", { "b/my r.dmn": rates(1), "a/other.dmn": rates(2) }],
  ["at a location with backslashes", "..\\b\\r.dmn", { "b/r.dmn": rates(1), "a/other.dmn": rates(2) }],
  ["beside the importer", "r.dmn", { "a/other.dmn": rates(1), "b/far.dmn": rates(2) }],
  ["deep within the root", "r.dmn", { "b/c/moved.dmn": rates(1), ".git/r.dmn": rates(2), "b/x.json": "{" }],
  ["past an unrelated file of its name", "r.dmn", { "a/r.dmn": rates(2, "urn:other"), "b/r.dmn": rates(1) }],
  ["by its file's name among several", "old/r.dmn", { "b/r.dmn": rates(1), "b/copy.dmn": rates(2) }],
  ["among equal copies", "", { "b/r.dmn": rates(1), "c/r.dmn": rates(1) }],
  ["in a spreadsheet", "r.csv", { "a/r.csv": "Zone,Rate\nEU,1\nUS,2\n" }],
  [
    "in VDJ",
    "r.vdj",
    { "a/r.vdj": '{"vdj":"1.0","decisions":[{"name":"Rate","logic":{"kind":"literalExpression","text":"1"}}]}' },
  ],
])("an import is found %s", async (_, location, files) => {
  expect(await answer(location, files)).toEqual({ rate: 1, messages: "" });
});

test.each([
  ["an unrelated model", "r.dmn", { "a/r.dmn": rates(2, "urn:other") }, true, /urn:rates, and .*r\.dmn has urn:other/],
  ["one of two that differ", "r.dmn", { "b/r.dmn": rates(1), "c/r.dmn": rates(2) }, true, /fits several files/],
  ["a file outside the folder", "../r.dmn", { "r.dmn": rates(1) }, false, /outside the model's folder/],
  ["a spreadsheet that only has its name", "old/r.csv", { "a/r.csv": "Zone,Rate\nEU,1\n" }, true, /was not found/],
])("an import is never bound to %s", async (_, location, files, hasRoot, message) => {
  expect(await answer(location, files, hasRoot)).toEqual({ rate: null, messages: expect.stringMatching(message) });
});

test("a test case names an imported input or decision by its namespace", () => {
  const stock = '<inputData id="Stock" name="Stock"/>';
  const reads = requires("Input", "#Stock");
  const number = (value: number) => `<value xsi:type="xsd:decimal">${value}</value>`;
  const cases = (namespace: string) => `<testCases xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
    <modelName>main.dmn</modelName><testCase id="1">
    <inputNode name="Stock">${number(1)}</inputNode>
    <inputNode name="Stock" namespace="${namespace}">${number(20)}</inputNode>
    <resultNode name="D"><expected>${number(21)}</expected></resultNode>
    <resultNode name="Rate" namespace="urn:rates"><expected>${number(20)}</expected></resultNode>
    </testCase></testCases>`;
  const total = decision(reads + requires("Decision", "urn:rates#Rate") + literal("Stock + tax.Rate"));
  const cwd = scratch({
    "r.dmn": model("urn:rates", stock + decision(reads + literal("Stock"), "Rate")),
    "main.dmn": model("urn:main", imports("r.dmn") + stock + total),
    "good.xml": cases("urn:rates"),
    "bad.xml": cases("urn:rate"),
  });
  expect(ruling(["test", "good.xml"], { cwd }).stdout).toContain("1 passed, 0 failed");
  expect(ruling(["test", "bad.xml"], { cwd }).stdout).toContain("namespace urn:rate, which no model here has");
});
