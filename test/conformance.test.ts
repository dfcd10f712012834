// Needs the conformance suite and the reported faults among the outside data, and is skipped without them.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { readTckFile } from "../src/formats/tests/tck.ts";
import { evaluateFeel } from "../src/index.ts";
import { loadModelFile } from "../src/node.ts";
import { hasData, ruling, shared } from "./support.ts";

describe.skipIf(!hasData("tck"))("with the conformance suite", () => {
  test.each(["UTC", "Pacific/Chatham"])(
    "every case of the conformance suite but Java's passes, in the zone %s",
    (TZ) => {
      const { status, stdout } = ruling(["test", shared("tck")], { env: { TZ, LC_ALL: "tr_TR.UTF-8" } });
      expect(stdout.split("\n").filter((line) => line && !line.startsWith("ok"))).toEqual([
        "3373 passed, 0 failed, 18 skipped",
      ]);
      expect(status).toBe(0);
    },
  );

  test("a traced evaluation equals an untraced one, and a null by error says why", async () => {
    const files = readdirSync(shared("tck"), { recursive: true }).filter((file) => /-test-\d+\.xml$/.test(file));
    const clock = () => new Date(0);
    const silent = [];
    for (const file of files) {
      const text = readFileSync(shared("tck", file), "utf8");
      const tests = readTckFile(text, file);
      const model = await loadModelFile(join(shared("tck", dirname(file)), tests.model));
      const erring = [...text.matchAll(/<resultNode [^>]*errorResult="true"[^>]*>/g)].map(
        ([tag]) => / name="([^"]*)"/.exec(tag)[1],
      );
      const decisions = new Set(model.definitions.decisions.map(({ name }) => name));
      for (const { inputs, expected, service } of tests.cases) {
        const names = expected.map(([name]) => name).filter((name) => decisions.has(name));
        const options = service ? { service, clock } : { decision: names, clock };
        const { trace, ...traced } = model.evaluate(inputs, { ...options, trace: true });
        expect(traced).toEqual(model.evaluate(inputs, options));
        const isNull = (name) => erring.includes(name) && traced.outputs[name] === null;
        if (names.some(isNull) && traced.diagnostics.length === 0)
          silent.push(model.definitions.decisions.find(({ name }) => isNull(name)).logic?.text);
      }
    }
    // These are three-valued logic, and no faults.
    expect(silent.filter((text) => !/null/.test(text))).toEqual([]);
  });

  test.skipIf(!hasData("feel-reports.jsonl"))("the faults reported against other engines are absent", () => {
    const reports = readFileSync(shared("feel-reports.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    for (const { expression, context, expected } of reports.filter((report) => !report.dialect)) {
      expect(evaluateFeel(expression, context).value, expression).toEqual(evaluateFeel(expected).value);
    }
  });
});
