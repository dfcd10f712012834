// Prompts. What fixtures/templates.json expects was printed by Go 1.26, through fixtures/render.go.
import { describe, expect, test } from "vitest";
import fixture from "./fixtures/templates.json" with { type: "json" };
import { ask, codes, model, spy } from "./models.ts";

async function render(template: string, bindings: Record<string, string>, data: object = {}) {
  const { agent, requests } = spy(() => "ok");
  const result = await model({ A: ask(template, bindings) }, { inputs: ["data"] }).evaluateAsync({ data }, { agent });
  return { prompt: requests[0]?.prompt ?? null, ...result };
}

describe("as in Go", () => {
  const bindings = Object.fromEntries(Object.keys(fixture.bindings).map((key) => [key, `get value(data, "${key}")`]));
  test.each(fixture.cases)("%j", async (template, expected) => {
    const { prompt, diagnostics } = await render(template!, bindings, fixture.bindings);
    // Go prints a placeholder for an entry that is not there. No question is asked with one.
    if (expected?.includes("<no value>")) return expect([prompt, diagnostics[0].code]).toEqual([null, "missing-entry"]);
    expect(prompt).toBe(expected);
    if (expected === null) expect(["invalid-template", "agent-failed"]).toContain(diagnostics[0].code);
  });
});

test.each([
  ["1000000 * 1000000000000000000", "{{.x}}", "1000000000000000000000000"],
  ["0.1 + 0.2", "{{.x}}", "0.3"],
  ["1 / 3", "{{.x}}", `0.${"3".repeat(34)}`],
  ["[12345678901234567890.5]", "{{.x}}", "[\n  12345678901234567890.5\n]"],
  ["null", "{{.x}} {{.x.y}} {{if .x}}a{{else}}b{{end}}{{range .x}}c{{end}}", "null null b"],
  ['date("2026-03-05")', "{{.x}}", "2026-03-05"],
  ['duration("PT26H")', "{{.x}}", "P1DT2H"],
  ['{b: time("10:00:00"), a: null}', "{{.x}}", '{\n  "b": "10:00:00",\n  "a": null\n}'],
  ["3", '{{printf "%.2f %d" .x .x}} {{gt .x 2.5}}', "3.00 3 true"],
  ["2.675", '{{printf "%.2f" .x}}', "2.68"],
])("FEEL's %s in %s", async (x, template, expected) => {
  expect((await render(template, { x })).prompt).toBe(expected);
});

test.each([
  "{{.nmae}}",
  "{{if false}}{{.nmae.first}}{{end}}",
  "{{range .name}}{{$.nmae}}{{end}}",
  "{{with .name}}{{else}}{{.nmae}}{{end}}",
  "{{with .}}{{.nmae}}{{end}}",
  "{{$all := .}}{{range .name}}{{$all.nmae}}{{end}}",
  '{{index . "nmae"}}',
  '{{printf "%s" (.nmae | html)}}',
  '{{define "a"}}{{.nmae}}{{end}}{{template "a" .}}',
])("a field that no binding supplies is an error at load: %s", (template) => {
  const [error, ...rest] = model({ A: ask(template, { name: '"x"' }) }).diagnostics;
  expect(error).toMatchObject({ severity: "error", code: "invalid-template", hint: 'did you mean "name"?' });
  expect(template.slice(error.location.start, error.location.end)).toContain("nmae");
  expect(rest).toEqual([]);
});

test("an entry that a context lacks is an error where it is printed", async () => {
  expect(codes(await render("{{.x.b}}", { x: "{a: 1}" }))).toEqual(["error missing-entry"]);
  expect(codes(await render("{{if .x.b}}!{{end}}", { x: "{a: 1}" }))).toEqual([]);
});

test.each([
  "{{range 1e15}}{{end}}",
  '{{define "a"}}{{template "a"}}{{end}}{{template "a"}}',
  '{{$s := "aa"}}{{range 99}}{{$s = print $s $s}}{{end}}',
  `{{${"(".repeat(50_000)}1${")".repeat(50_000)}}}`,
])("a template without end meets a limit (%#)", async (template) => {
  expect(codes(await render(template, {}))).toEqual(["error limit-exceeded"]);
});
