// Checks a model without data: every table for gaps, overlaps and useless rules, and the whole for faults and loose ends.

import type { Diagnostic } from "../../diagnostics/index.ts";
import type { CompiledModel } from "../../engine/index.ts";
import { allBoxes } from "../../model/walk.ts";
import { type BudgetOptions, budgeted, requireRoom, stepsLeft, unmetered, withShare } from "../budget.ts";
import type { TableUse } from "../terms/table-logic.ts";
import { coneOf, type Term } from "../terms/term.ts";
import { translate } from "../terms/translation.ts";
import { applyAcceptances } from "./accept.ts";
import { type CheckResult, type Finding, ownerOf, type TableKind, tableKinds } from "./findings.ts";
import { findGaps } from "./gaps.ts";
import { findUncaught, findUnused } from "./graph.ts";
import { findOverlaps } from "./overlaps.ts";
import { RuleCheck } from "./rules.ts";
import { findSlips } from "./slips.ts";
import { type Checking, TableCheck } from "./table-check.ts";
import { findMisspellings, findUnquoted } from "./texts.ts";
import { checkTypes } from "./types.ts";

export interface CheckOptions extends BudgetOptions {
  /** The proofs to run on tables; all by default. */
  kinds?: readonly TableKind[];
  /** The most gaps, and the most overlaps, to list for one table; 100 by default. */
  maxFindings?: number;
}

/** Warnings that say a model is wrong, and not only unusual. */
const FAULTS = new Set([
  "unknown-name",
  "unknown-function",
  "unknown-type",
  "type-mismatch",
  "not-allowed",
  "invalid-table",
  "invalid-policy",
  "wrong-arguments",
]);

function fromDiagnostic({ code, severity, message, location, hint }: Diagnostic): Finding {
  return {
    kind: code,
    severity: severity === "error" || FAULTS.has(code) ? severity : "note",
    message,
    ...ownerOf(location),
    location,
    rules: location.rule === undefined ? [] : [location.rule],
    ...(hint && { hint }),
  };
}

export function check(model: CompiledModel, options: CheckOptions): CheckResult {
  const { maxFindings: most = 100 } = options;
  const kinds = new Set<string>(options.kinds ?? tableKinds);
  const result: CheckResult = { findings: [], notes: [], unproved: [], proved: false };
  requireRoom([model], options);
  const translation = translate(model);
  const atLoad = new Set(
    model.diagnostics.map(({ code, location }) =>
      JSON.stringify([code, ownerOf(location), location.rule, location.column]),
    ),
  );
  const problems = translation.problems.filter(
    ({ code, location }) => !atLoad.has(JSON.stringify([code, ownerOf(location), location.rule, location.column])),
  );
  const general = unmetered(() => [
    ...findSlips(model.resolved),
    ...findUnquoted(model.resolved),
    ...findUnused(translation),
    ...findUncaught(translation),
  ]);
  for (const finding of [...[...model.diagnostics, ...problems].map(fromDiagnostic), ...general])
    (finding.severity === "note" ? result.notes : result.findings).push(finding);

  const decisions = [...translation.reads.keys()].filter(({ kind }) => kind === "decision");
  let cone: Set<Term> | undefined;
  // A function that is still among the terms is passed around, or called from a loop.
  const isCalledUnseen = (owner: Term): boolean => {
    cone ??= unmetered(() => coneOf(decisions.map((node) => translation.termOf(node))));
    return cone.has(owner);
  };
  const checking = { translation, result, most };
  budgeted(options, () => {
    const typeSteps = stepsLeft() / 4;
    checkTables(checking, kinds, isCalledUnseen);
    // Hard tables must not leave the types unchecked, so these have a share of their own.
    budgeted({ budget: typeSteps }, () => checkTypes(checking, isCalledUnseen));
  });
  const mixed = model.resolved.units.length > 1 ? decisions.find((node) => translation.mixesDialects(node)) : undefined;
  if (mixed) {
    const message =
      "it rests on models whose dialects treat errors differently, and proofs do not follow an error from one into another";
    result.unproved.push({
      kind: "gap",
      reason: "beyond-proof",
      message,
      ...ownerOf(mixed.location),
      location: { ...mixed.location },
      rules: [],
    });
  }
  const read = new Set(translation.tables.map(({ table }) => table.source));
  for (const node of model.resolved.nodes) {
    const logic = node.kind === "decision" || node.kind === "knowledgeModel" ? node.element.logic : undefined;
    if (!allBoxes(logic).some((box) => box.kind === "decisionTable" && !read.has(box))) continue;
    const isBroken = translation.broken.has(node);
    result.unproved.push({
      kind: "gap",
      reason: isBroken ? "errors" : "beyond-proof",
      message: isBroken
        ? "a table is checked once its decision has no errors"
        : "a table was not checked, as too many of its cells, or the box around it, are beyond proof",
      ...ownerOf(node.location),
      location: { ...node.location },
      rules: [],
    });
  }
  applyAcceptances(model.resolved, result, kinds);
  result.proved = result.unproved.length === 0;
  return result;
}

function checkTables(checking: Checking, kinds: ReadonlySet<string>, isUnseen: (owner: Term) => boolean): void {
  const { translation } = checking;
  const definitions = translation.tables.filter(({ isCall }) => !isCall);

  const inServices = new Map(
    unmetered(() => translation.tablesInServices())
      .reverse()
      .map((use) => [use.table.source, use]),
  );
  const sizeOf = ({ table }: TableUse): number => 100 + table.order.length;
  let left = definitions.reduce((sum, use) => sum + sizeOf(use), 0);

  for (const defined of definitions) {
    const own = new TableCheck(defined, checking);
    const calls = defined.owner
      ? unmetered(() => translation.runsOf(defined)).map((use) => new TableCheck(use, checking))
      : [];
    const isCalledUnseen = !!defined.owner && isUnseen(defined.owner);
    const runs = calls.length === 0 || isCalledUnseen ? [...calls, own] : calls;
    const read =
      translation.broken.size > 0
        ? unmetered(() => coneOf(runs.flatMap(({ table }) => table.subjects.map(({ term }) => term))))
        : undefined;
    const [cause] = [...translation.broken].find(([, term]) => read?.has(term)) ?? [];
    if (cause) {
      own.leaveOpen(
        "gap",
        "errors",
        `a table is checked once ${JSON.stringify(cause.name)}, which it reads, has no errors`,
      );
      left -= sizeOf(defined);
      continue;
    }
    const served = defined.owner ? undefined : inServices.get(defined.table.source);
    const widest = served && served.table.key !== defined.table.key ? new TableCheck(served, checking) : own;
    unmetered(() => findMisspellings(widest));
    const [gaps, overlaps] = [new Set<string>(), new Set<string>()];
    const isDone = withShare(Math.min(1, (4 * sizeOf(defined)) / left, left === sizeOf(defined) ? 1 : 0.75), () => {
      for (const run of runs) {
        if (kinds.has("overlap")) findOverlaps(run, run === own && isCalledUnseen, overlaps);
        if (kinds.has("gap")) findGaps(run, run === own && isCalledUnseen, gaps);
      }
      if (kinds.has("unreachable") || kinds.has("redundant"))
        new RuleCheck(widest, defined.owner ? calls : [own]).run(kinds);
      return true;
    });
    if (!isDone) own.leaveOpen("gap", "budget", "the budget ran out before this table was checked");
    left -= sizeOf(defined);
  }
}
