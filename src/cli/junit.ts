// Test results as JUnit XML, which build servers read.
import { groupBy } from "../analysis/groups.ts";
import type { CaseResult } from "../analysis/run-tests.ts";
import { escapeMarkup } from "../diagnostics/markup.ts";

type Timed = CaseResult & { file: string; seconds: number };

function counts(results: readonly Timed[]): string {
  const [failures, skipped] = ["failed", "skipped"].map(
    (status) => results.filter((each) => each.status === status).length,
  );
  const seconds = results.reduce((sum, each) => sum + each.seconds, 0);
  return `tests="${results.length}" failures="${failures}" errors="0" skipped="${skipped}" time="${seconds.toFixed(3)}"`;
}

/** `explain` gives the lines that say why a case failed. */
export function junitOf(results: readonly Timed[], explain: (result: CaseResult) => string[]): string {
  const files = groupBy(results, ({ file }) => file);
  const suites = [...files].flatMap(([file, cases]) => [
    `  <testsuite name="${escapeMarkup(file)}" ${counts(cases)}>`,
    ...cases.map((each) => {
      const open = `    <testcase name="${escapeMarkup(each.name)}" classname="${escapeMarkup(file)}" time="${each.seconds.toFixed(3)}"`;
      if (each.status === "passed") return `${open}/>`;
      const text = explain(each).join("\n");
      const summary = escapeMarkup(text.replace(/\s+/g, " ").slice(0, 200));
      return `${open}>\n      ${each.status === "skipped" ? "<skipped/>" : `<failure message="${summary}">${escapeMarkup(text, "content")}</failure>`}\n    </testcase>`;
    }),
    "  </testsuite>",
  ]);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="ruling" ${counts(results)}>`,
    ...suites,
    "</testsuites>",
    "",
  ].join("\n");
}
