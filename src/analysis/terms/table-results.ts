// What a table gives, as a term for each set of rules that match. The engine's own hit policies decide it.

import type { DiagnosticCode } from "../../diagnostics/index.ts";
import { compareRanks, indexed } from "../../engine/index.ts";
import { spend } from "../../feel/limits.ts";
import type { Shape } from "../../feel/values/context.ts";
import { FatalFault, Fault, Warning } from "../../feel/values/fault.ts";
import type { FeelType } from "../../feel/values/type.ts";
import type { Value } from "../../feel/values/value.ts";
import type { Table } from "../../resolve/index.ts";
import { FAILED } from "../sets/value-set.ts";
import { termOfExpr } from "./expressions.ts";
import { applying, partHandedOn } from "./operators.ts";
import type { Scope } from "./scope.ts";
import { signatureOf } from "./signatures.ts";
import type { Constant, Operator, Term } from "./term.ts";
import type { Terms } from "./terms.ts";
import type { CheckedValue } from "./translation.ts";

/** Stands for any rules that may not match together. */
export const CLASH: readonly number[] = [-1, -1];

const STEPS_PER_HIT = 100;

export class TableResults {
  /** What each rule gives. */
  readonly rules: readonly Term[];
  readonly fallback: Term | undefined;
  /** The rules in the order in which they count, and whether the first of them that matches decides. */
  readonly order: readonly number[];
  readonly firstDecides: boolean;
  /** Whether the result is that of one rule. */
  readonly picksOne: boolean;
  /** Shared by tables that make the same result from the same outputs. */
  readonly policy: string;
  readonly outputs: { shape: Shape | undefined; types: readonly FeelType[]; areConstant: boolean };
  /** Whether a dialect may tell a rule's empty output from null. */
  readonly isBlank: (rule: number) => boolean;
  /** Whether an aggregation may refuse what several rules give. */
  readonly mayFailTogether: boolean;
  /** The checked values within the outputs of each rule. Those of the default outputs stand under -1. */
  readonly checked = new Map<number, CheckedValue[]>();
  private readonly fault: (code: DiagnosticCode) => Constant;
  private readonly terms: Terms;
  private readonly table: Table;
  private readonly handsOn: boolean;

  constructor(table: Table, scope: Scope) {
    const { terms } = scope;
    const { hitPolicy, aggregation, quirks, source } = table;
    const { results } = indexed(table);
    const { shape, constants } = results;
    const types = table.outputs.map(({ check }) => check.type);
    const join = (parts: Term[]): Term => (shape ? terms.record(shape.keys, parts) : parts[0]);
    const noting = <Result>(rule: number, work: () => Result): Result => {
      const { checked } = scope.translation;
      const before = checked.length;
      const result = work();
      if (checked.length > before) this.checked.set(rule, checked.slice(before));
      return result;
    };
    const computed = (rule: number): Term => {
      const result = join(
        table.outputs.map(({ cells, formulas, cellOfRule }) => {
          const formula = formulas.get(cellOfRule[rule]);
          return formula ? termOfExpr(formula, scope) : terms.constant(cells[cellOfRule[rule]]!);
        }),
      );
      const reshape = quirks?.reshape?.(rule);
      if (!reshape) return result;
      const key = `reshape ${source.rules[rule].then.map((text) => !text.trim())}`;
      return terms.operation({ key, pure: true, isTotal: () => true, apply: ([value]) => reshape(value) }, [result]);
    };
    this.rules = constants.map((value, rule) =>
      value === undefined ? noting(rule, () => computed(rule)) : terms.constant(value),
    );
    const defaults = noting(-1, () =>
      table.outputs.map(({ defaultValue }) => defaultValue && termOfExpr(defaultValue, scope)),
    );
    this.fallback = defaults.some(Boolean) ? join(defaults.map((each) => each ?? terms.null)) : undefined;

    const areConstant = !constants.includes(undefined) && (this.fallback?.kind ?? "constant") === "constant";
    const outputs = { shape, types, areConstant };
    const isRanked = hitPolicy === "PRIORITY" && areConstant;
    const order = [...constants.keys()];
    const rank = (rule: number): readonly number[] => results.rankOf(rule, constants[rule]!);
    this.order = isRanked ? order.sort((a, b) => compareRanks(rank(a), rank(b))) : order;
    this.firstDecides = isRanked || hitPolicy === "FIRST";
    this.picksOne = hitPolicy !== "COLLECT" && !hitPolicy.endsWith("ORDER");
    this.handsOn = hitPolicy === "FIRST" || hitPolicy === "UNIQUE";
    const ranking = hitPolicy === "PRIORITY" || hitPolicy === "OUTPUT ORDER" ? outputs.types.map(signatureOf) : "";
    this.policy = JSON.stringify([
      hitPolicy,
      aggregation,
      ranking,
      table.noHit,
      outputs.shape?.keys,
      scope.errorKey,
      quirks && [scope.node.unit.dialect.name, defaults.map(Boolean)],
    ]);
    this.isBlank = (rule) => !!quirks && source.rules[rule].then.some((text) => !text.trim());
    const isShort = (term: Term): boolean => term.kind === "constant" && typeof term.value === "number";
    this.mayFailTogether = !!aggregation && aggregation !== "COUNT" && !this.rules.every(isShort);
    this.fault = (code) => scope.fault(code, table);
    this.outputs = outputs;
    this.terms = terms;
    this.table = table;
  }

  /** The hit policy as an operator, with the results that it is applied to. */
  private policyOn(hits: readonly number[]): { operator: Operator; args: Term[] } {
    const { terms } = this;
    const isClash = hits === CLASH || (hits.length > 1 && this.handsOn);
    const rules = isClash ? [0, 1] : hits.toSorted((a, b) => a - b);
    const args = isClash
      ? rules.map((rule) => terms.constant(rule))
      : rules.length > 0
        ? rules.map((rule) => this.rules[rule])
        : this.fallback
          ? [this.fallback]
          : [];
    spend(STEPS_PER_HIT * rules.length);
    const places = new Map(rules.map((rule, at) => [rule, at]));
    const outputs = {
      of: (values: readonly Value[], rule: number): Value => values[places.get(rule)!],
      fallback: this.fallback && (([value]: readonly Value[]): Value => value),
    };
    const apply = (values: readonly Value[]): Value => {
      const result = indexed(this.table).applyHitPolicy(rules, outputs, values);
      if (!(result instanceof Fault)) return result;
      if (result instanceof Warning) return result.value;
      return result instanceof FatalFault ? FAILED : this.fault(result.code).value;
    };
    const key = `${this.policy} ${rules.map((rule) => +(!isClash && this.isBlank(rule)))}`;
    return { operator: { key, pure: true, apply: applying(apply, terms) }, args };
  }

  of(hits: readonly number[]): Term {
    const { terms } = this;
    if (hits.length === 1 && this.handsOn) return this.rules[hits[0]];
    const { operator, args } = this.policyOn(hits);
    const isAlone = args.length === 1 && (hits.length === 0 || this.picksOne);
    const handedOn = isAlone ? partHandedOn((value) => operator.apply([value]), args[0]) : undefined;
    return handedOn ? terms.strict(args, handedOn) : terms.operation(operator, args);
  }
}
