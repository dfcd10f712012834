// Checks and comparisons of large tables, beside the time to load them and a pairwise search for overlaps.
import { deepStrictEqual, strictEqual } from "node:assert";
import { join } from "node:path";
import { checkModel, diffModels } from "../../dist/analysis.js";
import { loadModel } from "../../dist/index.js";
import { pairwise, partition, scattered, shuffled, sourceOf } from "../analysis/tables.js";
import { checked, printTable, race, ratio, runNode, seeded } from "../measure.js";
import { column, list, report, span } from "../report.js";

const inMilliseconds = async (contenders, size) =>
  Object.fromEntries(
    Object.entries(await race(contenders, { rounds: size > 1000 ? 2 : 7 })).map(([name, time]) => [name, time / 1000]),
  );

const tables = [];
const overlaps = [];
for (const columns of [5, 12]) {
  for (const size of [100, 1000, 10_000]) {
    for (const [hitPolicy, rules] of [
      ["UNIQUE", partition(size, columns)],
      ["FIRST", scattered(size, columns)],
    ]) {
      const source = sourceOf(rules, hitPolicy);
      const model = loadModel(source);
      const edited = loadModel(sourceOf(rules.with(size >> 3, { ...rules[size >> 3], output: -1 }), hitPolicy));
      const reordered = hitPolicy === "UNIQUE" && loadModel(sourceOf(shuffled(rules, seeded(1)), "FIRST"));
      const { findings, unproved } = checkModel(model);
      if (reordered) deepStrictEqual([findings, unproved, diffModels(model, reordered).equivalent], [[], [], true]);
      strictEqual(diffModels(model, edited).equivalent, false);
      const times = await inMilliseconds(
        {
          load: () => loadModel(source),
          check: () => checkModel(model),
          edit: () => diffModels(model, edited),
          ...(reordered && { order: () => diffModels(model, reordered) }),
        },
        size,
      );
      tables.push({
        rules: size,
        columns,
        table: hitPolicy,
        "load, ms": times.load,
        "check, ms": times.check,
        "check ÷ load": ratio(times.check / times.load, size === 1000 && columns === 5 ? { atMost: 20 } : {}),
        findings: findings.length,
        "left open": [...new Set(unproved.map(({ reason }) => reason))].join(", "),
        "diff of one edit, ms": times.edit,
        "diff to shuffled FIRST, ms": times.order,
      });
    }

    const rules = partition(size, columns);
    for (let copy = 1; copy <= 10; copy++) rules[copy * 9] = rules[size - copy];
    const [model, plain] = [loadModel(sourceOf(rules, "UNIQUE")), pairwise(rules)];
    const search = () => checkModel(model, { kinds: ["overlap"] }).findings.map((finding) => finding.rules);
    deepStrictEqual(search(), plain());
    const times = await inMilliseconds({ search, plain }, 1000);
    overlaps.push({
      rules: size,
      columns,
      "Ruling, ms": times.search,
      "pairwise, ms": times.plain,
      faster: ratio(times.plain / times.search, size === 10_000 ? { atLeast: 10 } : {}),
    });
  }
}
printTable("Check and diff", tables);
printTable("Overlaps, with an example run for each", overlaps);

const explosions = ["check", "diff"].map((work) => {
  const { seconds, megabytes, unproved } = JSON.parse(
    runNode([join(import.meta.dirname, "../analysis/explode.js"), work]),
  );
  return {
    work,
    seconds,
    "peak memory": checked(megabytes, { atMost: 500, unit: " MB" }),
    says: unproved.map(({ message }) => message).join("; "),
  };
});
printTable("Tables that explode: 10,000 rules of 12 columns, at the default budget", explosions);

const where = (rows, wanted, name) =>
  column(
    rows.filter((row) => Object.entries(wanted).every(([key, value]) => row[key] === value)),
    name,
  );
const leads = (rules) => where(overlaps, { rules }, "faster");
const usual = (name) => where(tables, { rules: 1000, columns: 5 }, name);
const large = (table, name) => where(tables, { rules: 10_000, table }, name);
const edits = (rules) => `${span(where(tables, { rules }, "diff of one edit, ms"))} ms`;
const peaks = column(explosions, "peak memory");
report([
  [
    "Overlaps",
    `${list(leads(10_000))}; ${span(leads(1000))} at 1,000 rules, and ${span(leads(100))} at 100`,
    leads(10_000),
  ],
  ["Checking 1,000", `${list(usual("check ÷ load"))}; ${list(usual("check, ms"))} ms`, usual("check ÷ load")],
  [
    "Checking 10,000",
    `${span(large("UNIQUE", "check, ms"))} ms under UNIQUE; ${span(large("FIRST", "check, ms"))} ms under FIRST`,
  ],
  ["The diff", `${edits(1000)}; ${edits(10_000)}`],
  ["Proving", `${list(large("UNIQUE", "diff to shuffled FIRST, ms"))} ms`],
  ["A table that explodes", `${list(column(explosions, "seconds"))} s; ${list(peaks)}`, peaks],
]);
