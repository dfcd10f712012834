// Settles what `checkModel` left open: gaps, overlaps, rules that may be useless, and values that may not fit their types.
import { applyAcceptances } from "../analysis/check/accept.ts";
import { type CheckResult, type Finding, ownerOf, type Unproved } from "../analysis/check/findings.ts";
import { rulesInWords } from "../analysis/phrases.ts";
import { hasErrors, type Location } from "../diagnostics/index.ts";
import type { CompiledModel, TableRun } from "../engine/index.ts";
import { toLiteral } from "../feel/values/print.ts";
import type { Model } from "../index.ts";
import { allParts, type Expr, type GraphNode, isGiven, type Table } from "../resolve/index.ts";
import type { Event } from "./encode/encoding.ts";
import { Problem, type Question } from "./problem.ts";
import { attempt, witnessOf } from "./properties.ts";
import { Deadline, encoded, secondsOf } from "./search.ts";
import { withSolver } from "./smt/solver.ts";
import type { Term } from "./smt/terms.ts";
import * as t from "./smt/terms.ts";
import { type Example, type Tried, tryNode } from "./trial.ts";

export interface CompletionOptions {
  /** The seconds that the solver may take in all; 10 by default. */
  timeout?: number;
}

type Shown = Pick<Finding, "example" | "answers" | "through"> & { tried: Tried };

const MAX_SHOWN = 60;
const placeOf = (location: Location): string => JSON.stringify([ownerOf(location), location.entry]);

const isWorthAsking = ({ reason }: Unproved): boolean => reason === "beyond-proof" || reason === "budget";

class Completion {
  readonly findings: Finding[] = [];
  readonly assumptions = new Set<string>();
  private readonly question: Question;
  private readonly result: CheckResult;
  private readonly deadline: Deadline;
  private readonly decisions: GraphNode[];

  constructor(model: CompiledModel, result: CheckResult, deadline: Deadline) {
    this.question = { model, assumptions: [], formulas: [], clock: new Date() };
    this.result = result;
    this.deadline = deadline;
    this.decisions = model.resolved.nodes.filter((node) => node.kind === "decision" && !isGiven(node));
  }

  private happening(problem: Problem, event: Event): Term {
    problem.encoding.event = event;
    const run = problem.addRun();
    return t.any(this.decisions.map((node) => run.node(node).watched!));
  }

  /** Inputs on which the event happens, or a proof that there are none. `parts` are the expressions where it may. */
  private async seek(
    event: Event,
    parts: readonly Expr[],
    shows: (tried: Tried, example: Example) => boolean,
    isWide = false,
  ): Promise<Shown | "never" | undefined> {
    if (this.deadline.milliseconds === 0) return undefined;
    const { model } = this.question;
    const problem = new Problem({ ...this.question, isWide });
    const owner = ownerOf(parts[0].location).decision;
    const entries = this.decisions.toSorted((a, b) => Number(b.name === owner) - Number(a.name === owner));
    const entryFor = (example: Example) => entries.find((node) => shows(tryNode(model, node, example), example));
    const claim = {
      violation: () => this.happening(problem, event),
      objection: ([example]: readonly Example[]) => entryFor(example)?.name,
    };
    const found = await attempt(problem, claim, this.deadline.share(1 / 3));
    if (found.kind === "found") {
      const [example] = found.examples;
      const entry = entryFor(example)!;
      const { clock, ...witness } = witnessOf(problem, example);
      if (clock && example.clock.getTime() !== this.question.clock.getTime()) return undefined;
      return {
        ...witness,
        ...(entry.name !== owner && { through: entry.name }),
        tried: tryNode(model, entry, example),
      };
    }
    const { hasMetEvent, unfollowed, assumptions } = problem.encoding;
    // A service may be given any value in place of a decision, and a dialect that goes on makes values of errors.
    const { nodes, units } = model.resolved;
    const isFollowed =
      hasMetEvent &&
      !problem.isPartial &&
      unfollowed !== undefined &&
      !parts.some((part) => unfollowed.has(part)) &&
      !model.hasAgents &&
      !nodes.some((node) => node.isServiceInput && !isGiven(node)) &&
      units.every(({ dialect }) => dialect.onError === "fail" && !dialect.trustsInputs);
    if (found.kind !== "none" || !isFollowed) return undefined;
    for (const assumption of assumptions) this.assumptions.add(assumption);
    return "never";
  }

  private add(open: Unproved, finding: Pick<Finding, "severity" | "message"> & Partial<Finding>, shown?: Shown): void {
    const { tried: _, ...example } = shown ?? {};
    const { kind, location } = open;
    this.findings.push({ kind, ...ownerOf(location), location, rules: [], ...finding, ...example });
  }

  private hasFinding(kind: string, location: Location): boolean {
    const all = [...this.result.findings, ...(this.result.accepted ?? []), ...this.findings];
    return all.some((finding) => finding.kind === kind && placeOf(finding.location) === placeOf(location));
  }

  /** What is still open of it. */
  async settle(open: Unproved): Promise<Unproved[]> {
    if (!isWorthAsking(open)) return [open];
    const { nodes } = this.question.model.resolved;
    const parts = nodes
      .flatMap(({ logic }) => allParts(logic))
      .filter(({ location }) => placeOf(location) === placeOf(open.location));
    if (open.check) return parts.length > 0 && (await this.settleType(open, parts)) ? [] : [open];
    const tables = parts.filter((part) => part.kind === "table");
    if (tables.length !== 1) return [open];
    if (open.kind === "unreachable") return this.settleRules(open, tables[0]);
    // An item with no region stands for all that was not checked in its table, which one answer does not settle.
    const isOneQuestion = open.kind === "overlap" || open.where !== undefined;
    const before = this.findings.length;
    if (isOneQuestion && (await this.settleTable(open, tables[0]))) return [];
    return this.findings.length === before ? [open] : [{ ...open, message: "other rules may overlap too" }];
  }

  private async settleType(open: Unproved, parts: readonly Expr[]): Promise<boolean> {
    const { subject } = open.check!;
    const { rule } = open.location;
    const isAt = (check: { subject: string }, { location }: Expr): boolean =>
      check.subject === subject && placeOf(location) === placeOf(open.location) && location.rule === rule;
    const shows = ({ error }: Tried): boolean =>
      !!error?.message.startsWith(subject) && placeOf(error.location) === placeOf(open.location);
    const shown = await this.seek({ kind: "misfit", isAt }, parts, shows);
    if (typeof shown === "object") {
      const { code, message } = shown.tried.error!;
      this.add(open, { kind: code, severity: "error", message, rules: open.rules }, shown);
    }
    return shown !== undefined;
  }

  private async settleTable(open: Unproved, table: Table): Promise<boolean> {
    const kind = open.kind === "gap" ? "gap" : "overlap";
    // The solver would only find again what is listed.
    if (this.hasFinding(kind, open.location)) return false;
    const isCase = (run: TableRun): boolean =>
      run.table === table &&
      !!run.values &&
      (kind === "gap" ? run.hits.length === 0 : run.hits.length > 1 && run.result === null);
    const shown = await this.seek({ kind, table }, [table], ({ tables = [] }) => tables.some(isCase));
    if (typeof shown !== "object") return shown === "never";
    const { values, hits } = shown.tried.tables!.find(isCase)!;
    const where = table.inputs.map(({ name }, at) => ({ name, test: toLiteral(values![at] as never, MAX_SHOWN) }));
    const words = where.map(({ name, test }) => `${name} = ${test}`).join(" and ");
    const rules = hits.map((rule) => rule + 1);
    const message =
      kind === "gap"
        ? `no rule matches where ${words}`
        : `${rulesInWords(rules)} match where ${words}, which the hit policy ${table.hitPolicy} forbids`;
    this.add(open, { severity: kind === "gap" ? "warning" : "error", message, rules, where }, shown);
    // One overlap says nothing of the other rules that were in doubt, and a model may accept just this one.
    return kind === "gap" || (open.reason !== "budget" && open.rules.every((rule) => rules.includes(rule)));
  }

  private async settleRules(open: Unproved, table: Table): Promise<Unproved[]> {
    const left: number[] = [];
    for (const number of open.rules) if (!(await this.settleRule(open, table, number - 1))) left.push(number);
    if (left.length === open.rules.length) return [open];
    return left.length === 0
      ? []
      : [{ ...open, rules: left, message: `no input was found that needs ${rulesInWords(left)}` }];
  }

  private async settleRule(open: Unproved, table: Table, rule: number): Promise<boolean> {
    const isHit = ({ tables = [] }: Tried): boolean =>
      tables.some((run) => run.table === table && run.hits.includes(rule));
    const needed: Event = { kind: "needed", table, rule };
    // On inputs that are all constant, the encoding computes with the engine's own operations.
    const isNeeded = (tried: Tried, { inputs }: Example): boolean =>
      isHit(tried) &&
      encoded(() => this.happening(new Problem({ ...this.question, fixed: inputs }), needed)) === t.TRUE;
    const shown = await this.seek(needed, [table], isNeeded, true);
    if (shown !== "never") return shown !== undefined;
    const finding = { severity: "warning" as const, rules: [rule + 1], location: { ...open.location, rule: rule + 1 } };
    const hit = await this.seek({ kind: "hit", table, rule }, [table], isHit, true);
    if (hit === "never")
      this.add(open, { ...finding, message: `rule ${rule + 1} never decides: no input leads to it` });
    // Of two rules that stand in for each other, only one may go.
    else if (this.hasFinding("redundant", open.location)) return false;
    else
      this.add(open, {
        ...finding,
        kind: "redundant",
        message: `rule ${rule + 1} changes no answer: without it, the table would give the same`,
      });
    return true;
  }
}

/** The result of `checkModel`, with what the solver can settle moved from `unproved` to the findings, or dropped. */
export async function completeCheck(
  model: Model,
  result: CheckResult,
  options: CompletionOptions = {},
): Promise<CheckResult> {
  const seconds = secondsOf(options);
  if (!result.unproved.some(isWorthAsking) || hasErrors(model.diagnostics)) return result;
  return withSolver(async () => {
    const completion = new Completion(model as CompiledModel, result, new Deadline(seconds));
    const unproved: Unproved[] = [];
    for (const open of result.unproved) unproved.push(...(await completion.settle(open)));
    const assumptions = [...completion.assumptions];
    const own: CheckResult = { findings: completion.findings, notes: [], unproved: [], proved: true };
    applyAcceptances((model as CompiledModel).resolved, own, new Set());
    const findings = [...result.findings, ...own.findings.filter(({ kind }) => kind !== "invalid-acceptance")];
    const accepted = own.accepted && [...(result.accepted ?? []), ...own.accepted];
    return {
      ...result,
      findings,
      ...(accepted && { accepted }),
      unproved,
      proved: unproved.length === 0,
      ...(assumptions.length > 0 && { assumptions }),
    };
  });
}
