// Settles what `diffModels` left open: it finds an input on which two models differ, or proves that there is none.
import { sameAnswer } from "../analysis/answers.ts";
import type { Change, DiffResult } from "../analysis/diff/changes.ts";
import { rulesBehind } from "../analysis/diff/comparison.ts";
import { probe } from "../analysis/probe.ts";
import { signatureOf } from "../analysis/terms/signatures.ts";
import type { CompiledModel } from "../engine/index.ts";
import { toHost } from "../feel/host/write.ts";
import type { Value } from "../feel/values/value.ts";
import type { Model } from "../index.ts";
import { type GraphNode, isGiven, isWholeInput } from "../resolve/index.ts";
import type { CompletionOptions } from "./check.ts";
import { sameness } from "./encode/comparisons.ts";
import { absenceOf } from "./encode/inputs.ts";
import type { Examples } from "./examples.ts";
import { inputsIn } from "./formula.ts";
import { Problem, type Question } from "./problem.ts";
import { attempt, type Claim } from "./properties.ts";
import { Deadline, secondsOf } from "./search.ts";
import { withSolver } from "./smt/solver.ts";
import * as t from "./smt/terms.ts";
import { toHostValues } from "./trial.ts";

const KNOWN_FIELDS = "An input has no fields but those that the models name.";

const isSameAnswer = (a: Value, b: Value): boolean => sameAnswer(toHost(a, "auto"), toHost(b, "auto"));

/** Whether every input that a caller can send is among those of the problem, and means the same to both models. */
function coversAllInputs({ descriptions, isPartial }: Problem, models: readonly CompiledModel[]): boolean {
  const given = models.flatMap(inputsIn);
  const arePlain = models.every(
    ({ hasAgents, resolved: { units, nodes } }) =>
      !hasAgents &&
      units.every(({ dialect }) => dialect.onError === "fail" && !dialect.trustsInputs && !dialect.readsUndeclared) &&
      !nodes.some(isWholeInput),
  );
  const areAlike = [...descriptions].every(([name, { types, usages }]) => {
    const nodes = given.filter((node) => node.name === name);
    const optionals = nodes.map(({ element }) => element.variable?.optional === true);
    const spellings = nodes.map(({ kind, element }) => `${kind} ${element.variable?.name ?? name}`);
    return (
      new Set(types.map((type) => signatureOf(type))).size === 1 &&
      new Set(spellings).size === 1 &&
      absenceOf(usages, optionals) !== "mixed"
    );
  });
  return arePlain && areAlike && !isPartial;
}

function comparing(models: readonly CompiledModel[], nodes: readonly GraphNode[], decision: string, now: Date) {
  function changeIn([example]: Examples): Change | undefined {
    const inputs = toHostValues(example.inputs);
    const answers = toHostValues({ ...example.oldAnswers, ...example.answers });
    const runs = nodes.map((node, side) => probe(models[side], node, { inputs, answers }, { now }));
    const fails = (["before", "after"] as const).filter((_, side) => runs[side].failed.length > 0);
    if (isSameAnswer(runs[0].value, runs[1].value) && fails.length !== 1) return undefined;
    const [before, after] = runs.map(({ value }) => toHost(value, "auto"));
    const shown = { example: inputs, ...(Object.keys(answers).length > 0 && { answers }), before, after };
    return {
      decision,
      kind: "changed",
      throughout: false,
      ...shown,
      ...(fails.length > 0 && { fails }),
      rules: rulesBehind(runs, decision),
    };
  }
  const claim: Claim = {
    violation(problem) {
      const run = problem.addRun();
      const [before, after] = [run.node(nodes[0], true), run.node(nodes[1])];
      const isSame = sameness(problem.encoding, before.value, after.value, isSameAnswer);
      return t.ite(before.fails, t.not(after.fails), t.or(after.fails, t.not(isSame)));
    },
    objection(examples) {
      const [first, again] = [changeIn(examples), changeIn(examples)];
      // A host's function may answer differently each time, which is no change of the model.
      return first && again && sameAnswer([first.before, first.after], [again.before, again.after])
        ? decision
        : undefined;
    },
  };
  return { claim, changeIn };
}

/** The result of `diffModels`, with what the solver can settle moved from `unproved` to the changes, or dropped. */
export async function completeDiff(
  old: Model,
  next: Model,
  result: DiffResult,
  options: CompletionOptions = {},
): Promise<DiffResult> {
  const seconds = secondsOf(options);
  // Where a change is listed already, one more example would tell nothing new.
  const isWorthAsking = ({ service, decision }: DiffResult["unproved"][number]): boolean =>
    !service && !result.changes.some((change) => change.decision === decision);
  if (!result.unproved.some(isWorthAsking)) return result;
  const models = [old, next] as CompiledModel[];
  const question: Question = { model: models[1], old: models[0], assumptions: [], formulas: [], clock: new Date() };
  const changes = [...result.changes];
  const assumptions = new Set<string>();

  async function settle(open: DiffResult["unproved"][number], deadline: Deadline): Promise<DiffResult["unproved"]> {
    const { decision } = open;
    const nodes = models.flatMap(
      ({ resolved }) =>
        resolved.named.get(decision)?.filter((node) => node.kind === "decision" && !isGiven(node)) ?? [],
    );
    const isPair = nodes.length === 2 && nodes.every((node, side) => models[side].resolved.nodes.includes(node));
    if (!isPair || !isWorthAsking(open)) return [open];
    const { claim, changeIn } = comparing(models, nodes, decision, question.clock);
    // Ordinary inputs come first, since they make the better example.
    let problem = new Problem(question);
    let found = await attempt(problem, claim, deadline.share(0.5));
    if (found.kind === "none") {
      problem = new Problem({ ...question, isWide: true });
      found = await attempt(problem, claim, deadline);
    }
    if (found.kind === "found") {
      changes.push(changeIn(found.examples)!);
      return [{ ...open, message: "there may be other changes: the solver gives one example, and no regions" }];
    }
    if (found.kind === "unknown" || !coversAllInputs(problem, models)) return [open];
    for (const assumption of problem.encoding.assumptions) assumptions.add(assumption);
    if ([...problem.descriptions.values()].some(({ usages }) => usages.some(({ fields }) => fields.size > 0)))
      assumptions.add(KNOWN_FIELDS);
    return [];
  }

  return withSolver(async () => {
    const deadline = new Deadline(seconds);
    const unproved: DiffResult["unproved"] = [];
    for (const [at, open] of result.unproved.entries())
      unproved.push(...(await settle(open, deadline.share(at === result.unproved.length - 1 ? 1 : 0.5))));
    const equivalent = changes.length > 0 ? false : unproved.length === 0 ? true : null;
    return { ...result, equivalent, changes, unproved, ...(assumptions.size > 0 && { assumptions: [...assumptions] }) };
  });
}
