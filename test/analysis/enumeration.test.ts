// Holds the proofs to plain enumeration on generated tables and graphs: nothing missed, nothing false, every example real.
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { checkModel, diffModels, matchCells, type Where, whyNot } from "../../src/analysis/index.ts";
import { evaluateFeel, loadModel, type Model } from "../../src/index.ts";
import { everyInput, type Generated, generated, outputsFor, ruleFor, runs, sourceOf, withRules } from "./models.ts";

const SLOW = 600_000;
const load = (model: Generated) => loadModel(sourceOf(model));
const answer = (model: Model, inputs) => model.evaluate(inputs, { decision: "Main" }).outputs.Main;
const fails = (model: Model, inputs, decision = "Main") =>
  model.evaluate(inputs, { decision }).diagnostics.some(({ severity }) => severity === "error");
const hitsOf = (model: Model, inputs) =>
  model
    .evaluate(inputs, { decision: "Main", trace: true })
    .trace!.at(-1)!
    .tables[0].rules.map(({ rule }) => rule);
/** The same table, giving every rule that matches. */
const collecting = (model: Generated) =>
  load({ ...model, tables: model.tables.with(0, { ...model.tables[0], policy: "RULE ORDER" }) });
const ofMain = (model: Generated, kind: string) => {
  const result = checkModel(sourceOf(model), { maxFindings: 1000 });
  expect(result.unproved).toEqual([]);
  return result.findings.filter((finding) => finding.decision === "Main" && finding.kind === kind);
};

test("gaps are found just where no rule matches, and their rules close them without an overlap", {
  timeout: SLOW,
}, () => {
  const property = fc.property(generated(["UNIQUE", "FIRST", "PRIORITY"]), (spec) => {
    const gaps = ofMain(spec, "gap");
    const { rules } = spec.tables[0];
    const patched = collecting(withRules(spec, [...rules, ...gaps.map(({ when }) => [...when!, '"p"'])]));
    for (const inputs of everyInput(spec.used, false)) {
      const hits = hitsOf(patched, inputs);
      expect(hits.filter((rule) => rule > rules.length).length).toBe(hits[0] <= rules.length ? 0 : 1);
    }
    for (const [at, { example }] of gaps.entries()) {
      expect(Object.values(example!)).not.toContain(null);
      expect(hitsOf(patched, example)).toEqual([rules.length + at + 1]);
    }
  });
  fc.assert(property, runs(150));
});

test("overlaps are just the pairs of rules that match together and may not", { timeout: SLOW }, () => {
  const property = fc.property(generated(["UNIQUE", "ANY"]), (spec) => {
    const [{ rules, policy }] = spec.tables;
    const all = collecting(spec);
    const pairs = new Set<string>();
    for (const inputs of everyInput(spec.used, false)) {
      const hits = hitsOf(all, inputs);
      for (const a of hits)
        for (const b of hits)
          if (a < b && (policy === "UNIQUE" || rules[a - 1].at(-1) !== rules[b - 1].at(-1))) pairs.add(`${[a, b]}`);
    }
    const overlaps = ofMain(spec, "overlap");
    expect(overlaps.map((each) => `${each.rules}`).sort()).toEqual([...pairs].sort());
    for (const each of overlaps) expect(hitsOf(all, each.example)).toEqual(expect.arrayContaining(each.rules));
  });
  fc.assert(property, runs(150));
});

test("a rule is reported just when no answer needs it, and all that are reported can go together", {
  timeout: SLOW,
}, () => {
  const property = fc.property(generated(["FIRST", "PRIORITY", "C>"], { isTotal: false }), (spec) => {
    const [{ rules, policy }] = spec.tables;
    const [model, all] = [load(spec), collecting(spec)];
    const cases = everyInput(spec.used, true);
    const answers = cases.map((inputs) => answer(model, inputs));
    const canGo = (gone: number[]) => {
      const fewer = load(
        withRules(
          spec,
          rules.filter((_, at) => !gone.includes(at + 1)),
        ),
      );
      return cases.every((inputs, at) => answer(fewer, inputs) === answers[at]);
    };
    const [unreachable, redundant] = ["unreachable", "redundant"].map((kind) => ofMain(spec, kind));
    const reported = [...unreachable, ...redundant].map(({ rules: [rule] }) => rule);
    const fired = new Set(cases.flatMap((inputs) => hitsOf(model, inputs)));
    // A table below one that always fails is reported as a whole.
    if (unreachable[0]?.rules.length === 0) return fired.size === 0;
    if (policy !== "PRIORITY")
      expect(unreachable.map(({ rules: [rule] }) => rule)).toEqual(
        rules.map((_, at) => at + 1).filter((rule) => !fired.has(rule)),
      );
    expect(canGo(reported)).toBe(true);
    // A rule that is not reported is needed, on its own or once the others are gone.
    for (let rule = 1; rule <= rules.length; rule++) {
      const later = reported.filter((other) => rules[other - 1].at(-1) === rules[rule - 1].at(-1) || policy === "C>");
      expect(reported.includes(rule) ? canGo([rule]) : !canGo([rule]) || !canGo([rule, ...later]), `rule ${rule}`).toBe(
        true,
      );
    }
    for (const { example, rules: own, others } of [...unreachable, ...redundant])
      if (others) expect(hitsOf(all, example)).toContain(own[0]);
  });
  fc.assert(property, runs(120));
});

const policies = ["UNIQUE", "FIRST", "ANY", "PRIORITY", "RULE ORDER", "OUTPUT ORDER", "C+"];

/** A model, and the same with a rule replaced, added, removed or moved, in either table. */
const edited = generated(policies, { isTotal: false, mostRules: 7 }).chain((spec) =>
  fc.nat(spec.tables.length - 1).chain((table) => {
    const { rules, columns, policy } = spec.tables[table];
    const rule = ruleFor(columns, table === 0 ? outputsFor(policy) : ['"x"', '"y"']);
    const next = fc.oneof(
      fc.shuffledSubarray(rules, { minLength: rules.length }),
      fc
        .tuple(fc.nat(rules.length - 1), fc.nat(1), fc.array(rule, { maxLength: 2 }))
        .map(([at, count, added]) => rules.toSpliced(at, count, ...added)),
    );
    return fc.tuple(next, fc.option(fc.constantFrom("UNIQUE", "FIRST", "ANY"), { freq: 2 })).map(([changed, other]) => {
      const tables = withRules(spec, changed, table).tables;
      return [
        spec,
        {
          ...spec,
          tables: other && changed.length % 2 ? tables.with(table, { ...tables[table], policy: other }) : tables,
        },
      ];
    });
  }),
);

test("a comparison's regions hold just the inputs whose answers change", { timeout: SLOW }, () => {
  const property = fc.property(edited, ([before, after]) => {
    const models = [load(before), load(after)];
    const { equivalent, changes, unproved } = diffModels(models[0], models[1], { maxChanges: 5000 });
    expect(unproved).toEqual([]);
    const holds = (inputs, where: Where[]) =>
      where.every(({ name, test }) => {
        if (test === "absent") return false;
        const hasFailed = name.startsWith("Up") && fails(models[+name.endsWith("(new)")], inputs, "Up");
        if (hasFailed || test === "failed") return hasFailed && test === "failed";
        const value = name.startsWith("Up")
          ? models[+name.endsWith("(new)")].evaluate(inputs, { decision: "Up" }).outputs.Up
          : inputs[name];
        const subject = name === "D" && value !== null ? "date(value)" : "value";
        const negated = /^not\((.*)\)$/.exec(test)?.[1];
        return evaluateFeel(`${subject} in (${negated ?? test})`, { value }).value === (negated === undefined);
      });
    let differs = false;
    for (const inputs of everyInput(before.used, true)) {
      const pair = models.map((model) => answer(model, inputs));
      const failing = ["before", "after"].filter((_, side) => fails(models[side], inputs));
      const isChanged = !isDeepStrictEqual(pair[0], pair[1]) || failing.length === 1;
      // A region does not say that what is upstream must not fail.
      const upstream = before.tables.length > 1 && models.some((model) => fails(model, inputs, "Up"));
      const claimed = changes.filter(
        (change) => holds(inputs, change.where!) && (!upstream || isDeepStrictEqual(change.fails ?? [], failing)),
      );
      differs ||= isChanged;
      expect(claimed.length > 0, JSON.stringify(inputs)).toBe(isChanged);
      for (const change of claimed)
        expect([change.before, change.after, change.fails ?? []]).toEqual([...pair, failing]);
    }
    expect(equivalent).toBe(!differs);
    for (const change of changes)
      expect(models.map((model) => answer(model, change.example))).toEqual([change.before, change.after]);
  });
  fc.assert(property, runs(200));
});

test("why-not suggests one changed input where one is enough, and says when none can help", { timeout: SLOW }, () => {
  const property = fc.property(generated(["UNIQUE", "FIRST", "PRIORITY"]), fc.nat(), (spec, pick) => {
    const model = load(spec);
    const cases = everyInput(spec.used, false);
    const inputs = cases[pick % cases.length];
    const { reached, suggestion } = whyNot(model, inputs, { decision: "Main", value: "p" });
    const winners = cases.filter((each) => answer(model, each) === "p");
    const distances = winners.map((each) => spec.used.filter((name) => each[name] !== inputs[name]).length);
    expect(reached === true).toBe(distances.includes(0));
    expect(reached === false).toBe(!everyInput(spec.used, true).some((each) => answer(model, each) === "p"));
    if (reached !== null) return;
    expect(suggestion !== undefined).toBe(winners.length > 0);
    if (suggestion) expect(answer(model, suggestion.inputs)).toBe("p");
    if (distances.includes(1)) expect(suggestion!.changes).toHaveLength(1);
  });
  fc.assert(property, runs(150));
});

test("the rules whose cells all pass are those that match", () => {
  const property = fc.property(generated(["RULE ORDER"], { isTotal: false }), fc.nat(), (spec, pick) => {
    const cases = everyInput(spec.used, true);
    const inputs = cases[pick % cases.length];
    const [{ cells, hits }] = matchCells(sourceOf(spec), inputs, { decision: "Main" });
    expect(hits).toEqual(hitsOf(load(spec), inputs));
    expect(cells.flatMap((passed, at) => (passed.every(Boolean) ? at + 1 : []))).toEqual(hits);
  });
  fc.assert(property, runs(100));
});
