// Holds each claim of the analysis about a varied model to its evaluation on every case.

import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import Ajv from "ajv/dist/2020.js";
import { checkModel, diffModels, generateTests, jsonSchemas, matchCells, whyNot } from "../../src/analysis/index.ts";
import type { CompiledModel } from "../../src/engine/index.ts";
import { loadModel, type Model, stringifyJson } from "../../src/index.ts";
import { varied } from "./varied.ts";

const budget = Number(process.env.BUDGET ?? 3e7);
const exact = "auto";
const told = (...parts: unknown[]) =>
  parts.map((part) => (typeof part === "string" ? part : stringifyJson(part))).join(" ");
const answer = (model: Model, inputs, decision: string) =>
  model.evaluate(inputs, { decision, exact }).outputs[decision];
/** A failure is an outcome of its own, apart from null. */
function outcome(model: Model, inputs, decision: string) {
  const { outputs, diagnostics } = model.evaluate(inputs, { decision, exact });
  const failsClosed = (model as CompiledModel).resolved.root.dialect.onError === "fail";
  return failsClosed && diagnostics.some(({ severity }) => severity === "error") ? "(fails)" : outputs[decision];
}
const hasErrors = ({ diagnostics }) => diagnostics.some(({ severity }) => severity === "error");
const same = (a: unknown, b: unknown) => isDeepStrictEqual(JSON.parse(stringifyJson(a)), JSON.parse(stringifyJson(b)));
const ownerOf = ({ location }) => location.knowledgeModel ?? location.decision;

function drawn(seed: number, edited?: string) {
  const all = varied(seed, edited);
  const model = loadModel(all.source, all.options);
  const decisions: string[] = all.source.decisions.map(({ name }) => name);
  const isCamunda = all.options.dialect || all.source.namespace?.includes("camunda");
  const runs = (inputs, decision: string | string[] = decisions) =>
    model.evaluate(inputs, { decision, trace: true, exact });
  // A column that converts is taken to get inputs of its own type.
  const converts = (inputs) =>
    decisions.some((name) =>
      runs(inputs, name).diagnostics.some(({ code }) => /conversion-failed|ambiguous-dialect|invalid-table/.test(code)),
    );
  const cases = (areOdd: boolean) =>
    isCamunda ? all.cases(false).filter((inputs) => !converts(inputs)) : all.cases(areOdd);
  return { ...all, model, decisions, runs, cases, isCamunda };
}

/** Each gives the number of claims that it could put to the test. */
export const claims: Record<string, (seed: number) => number> = {
  "a comparison"(seed) {
    const old = drawn(seed);
    assert(diffModels(old.model, drawn(seed).model, { budget }).equivalent, "a model differs from itself");
    let tested = 0;
    for (let edit = 0; edit < 6; edit++) {
      const choice = old.choices[(seed * 31 + edit * 7919) % old.choices.length];
      const next = drawn(seed, choice);
      if (isDeepStrictEqual([old.source, old.options], [next.source, next.options])) continue;
      const { equivalent, changes, decisions } = diffModels(old.model, next.model, { budget });
      for (const { decision, service, kind, example, before, after, fails } of changes) {
        if (kind !== "changed") continue;
        const answers = [old, next].map(({ model }) =>
          service
            ? Object.values(model.evaluate(example, { service: decision, exact }).outputs)[0]
            : answer(model, example, decision),
        );
        assert(
          same(answers, [before, after]) && (!same(before, after) || fails?.length === 1),
          told(choice, "the example", example, answers),
        );
      }
      if (!equivalent) continue;
      tested++;
      for (const inputs of [...old.cases(true), ...next.cases(true)]) {
        const answers = [old, next].map(({ model }) => decisions.map((name) => outcome(model, inputs, name)));
        assert(same(answers[0], answers[1]), told(choice, ": equivalent, but", inputs, answers));
      }
      for (const inputs of old.source.decision_services.length > 0 ? old.serviceCases() : []) {
        const answers = [old, next].map(({ model }) => model.evaluate(inputs, { service: "S", exact }).outputs);
        assert(same(answers[0], answers[1]), told(choice, ": equivalent, but the service", inputs, answers));
      }
    }
    return tested;
  },

  "a check"(seed) {
    const { model, source, options, decisions, runs, cases, isCamunda } = drawn(seed);
    const { findings, notes, unproved } = checkModel(model, { budget });
    const all = [...findings, ...notes];
    for (const { kind, decision, through = decision, example, rules, message } of all) {
      if (kind === "gap" || kind === "overlap") {
        if (!example) continue;
        const { trace, diagnostics } = runs(example, through!);
        const tables = trace.flatMap((each) => each.tables).filter((table) => ownerOf(table) === decision);
        const isShown =
          kind === "gap"
            ? tables.some((table) => table.rules.length === 0)
            : diagnostics.some(({ code }) => code === "hit-policy");
        assert(isShown && !diagnostics.some(({ code }) => code === "missing-input"), told(message, example));
      }
      if (example && /type-mismatch|not-allowed/.test(kind))
        assert(
          model
            .evaluate(example, through === "S" ? { service: through } : { decision: through })
            .diagnostics.some(({ code }) => code === kind),
          told(message, example),
        );
      if ((kind !== "unreachable" && kind !== "redundant") || message.includes("default output")) continue;
      const fewer = structuredClone(source);
      const holder = [...fewer.decisions, ...fewer.business_knowledge_models].find(({ name }) => name === decision);
      (holder.logic?.entries?.[0].value ?? holder.logic ?? holder.encapsulated_logic.body).rules.splice(
        rules[0] - 1,
        1,
      );
      const without = loadModel(fewer, options);
      // Which version of Camunda a file is for, and what its columns convert, is told from its cells.
      for (const inputs of source.namespace?.includes("camunda") ? [] : cases(true))
        for (const name of decisions) {
          // A rule that is of no use may still be the one whose cell fails, or that lets an input be absent.
          const both = [model, without].map((each) => outcome(each, inputs, name));
          assert(both.includes("(fails)") || same(both[0], both[1]), told(decision, message, inputs));
        }
    }
    // Camunda and KIE let values through that a column does not allow, and a check does not count those.
    const isLoose = (isCamunda || source.namespace) && /"values"/.test(JSON.stringify(source));
    for (const inputs of cases(false)) {
      const { trace, diagnostics } = runs(inputs);
      const isTold = (name: string, kinds: RegExp) =>
        [...all, ...unproved].some(
          (each) => each.decision === name && (kinds.test(each.kind) || unproved.includes(each as never)),
        );
      const tables = trace.flatMap((each) => each.tables);
      // What follows from a fault, or from a gap upstream, is reported there alone.
      const gap = tables.find(({ rules, usedDefault }) => rules.length === 0 && !usedDefault);
      if (gap && !isLoose && diagnostics.length === 0 && !/COLLECT|ORDER/.test(gap.hitPolicy))
        assert(isTold(ownerOf(gap), /gap/), told("a gap in", ownerOf(gap), inputs, gap.inputs));
      // An input that heads a column is taken to keep to it.
      const [first] = diagnostics;
      if (
        !isCamunda &&
        first &&
        /^the (?:decision|output|entry|argument) /.test(first.message) &&
        !gap &&
        /type-mismatch|not-allowed/.test(first.code)
      )
        assert(
          [...all, ...unproved].some((each) => /type-mismatch|not-allowed/.test(each.kind)),
          told(first, inputs),
        );
      if (!isLoose && diagnostics[0]?.code === "hit-policy")
        assert(isTold(ownerOf(diagnostics[0]), /overlap/), told(diagnostics[0], inputs));
    }
    return all.length;
  },

  "why not"(seed) {
    const { model, decisions, cases } = drawn(seed);
    const [decision, all] = [decisions.at(-1)!, cases(false)];
    const answers = new Map(
      all.map((inputs) => answer(model, inputs, decision)).map((each) => [stringifyJson(each), each]),
    );
    const wanted = [...answers.values()]
      .slice(0, 4)
      .flatMap((each) => (Array.isArray(each) ? [each, ...each] : [each]));
    for (const value of wanted) {
      const { reached, suggestion } = whyNot(model, all[seed % all.length], { decision, value, budget });
      assert(reached !== false, told("no input gives", [value]));
      if (suggestion) assert(same(answer(model, suggestion.inputs, decision), suggestion.result), told(suggestion));
    }
    return wanted.length;
  },

  "generated tests"(seed) {
    const { model, runs, cases } = drawn(seed);
    const { cases: made, unfired } = generateTests(model, { budget });
    assert(!made.some(({ errors }) => errors?.includes("missing-input")), "a case lacks an input");
    for (const { inputs, expect } of made)
      for (const [name, value] of Object.entries(expect))
        assert(same(answer(model, inputs, name), value), told(inputs));
    const never = unfired.filter(({ reason }) => reason === "unreachable");
    for (const inputs of never.length > 0
      ? cases(true).filter((each) => !runs(each).diagnostics.some(({ code }) => code !== "null-comparison"))
      : [])
      for (const table of runs(inputs).trace.flatMap(({ tables }) => tables))
        for (const { rule } of table.hitPolicy === "PRIORITY" ? [] : table.rules)
          assert(
            !never.some((each) => ownerOf(each) === ownerOf(table) && each.rule === rule),
            told(ownerOf(table), rule, inputs),
          );
    return made.length;
  },

  "matched cells"(seed) {
    const { model, runs, cases } = drawn(seed);
    const some = cases(true).filter((inputs, at) => at % 7 === seed % 7 && !hasErrors(runs(inputs)));
    for (const inputs of some) {
      for (const { decision, tables } of runs(inputs).trace) {
        const table = tables.find((each) => ownerOf(each) === decision);
        if (!table || table.hitPolicy === "PRIORITY" || !table.inputs.every((each) => "value" in each)) continue;
        const [match] = matchCells(model, inputs, { decision });
        assert.deepEqual(
          match.hits,
          table.rules.map(({ rule }) => rule),
          told(decision, inputs, match),
        );
      }
    }
    return some.length;
  },

  "a schema"(seed) {
    const { model, cases } = drawn(seed);
    const { inputs: taken, outputs: schema } = JSON.parse(stringifyJson(jsonSchemas(model)));
    const ajv = new Ajv({
      strict: false,
      validateSchema: false,
      validateFormats: false,
      meta: false,
      ownProperties: true,
    });
    const [isOffered, validate] = [ajv.compile(taken), ajv.compile(schema)];
    // The schema only describes the text of a time or a duration, and Ajv passes over a key named __proto__.
    for (const inputs of cases(true).filter(
      (each) => !/"a"|__proto__/.test(stringifyJson(each)) && isOffered(JSON.parse(stringifyJson(each))),
    )) {
      const refusal = model
        .evaluate(inputs)
        .diagnostics.find(({ code, severity }) => /input/.test(code) && severity === "error");
      assert(!refusal, told(inputs, refusal, taken));
    }
    for (const inputs of cases(false)) {
      const { outputs, diagnostics } = model.evaluate(inputs);
      // KIE keeps a value that is not of its declared type, with a warning.
      if (diagnostics.some(({ code, severity }) => /type-mismatch|not-allowed/.test(code) && severity === "warning"))
        continue;
      assert(validate(outputs), told(inputs, outputs, schema.properties));
    }
    return 1;
  },
};
