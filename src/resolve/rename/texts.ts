// The texts of a model, each with the resolved parts that stand in it, and the replacing of names within them.
import type { Template } from "../../dialects/go-template/parse.ts";
import { Scanner } from "../../feel/syntax/scanner.ts";
import type { Node, Span } from "../../feel/syntax/tree.ts";
import type { AgentDecision, DecisionTable, Expression, UnaryTests as WrittenTests } from "../../model/index.ts";
import { allBoxes } from "../../model/walk.ts";
import { type AgentExpr, allParts, type Expr, type Table, valuesOfTests } from "../tree.ts";
import type { Draft } from "./draft.ts";

export interface Text {
  /** As it was parsed, which for some texts is without the white space around them. */
  readonly source: string;
  readonly syntax: readonly Node[];
  /** An invocation names its knowledge model as it is, never in backticks. */
  readonly isCallee: boolean;
  /** By the offset at which each starts. */
  readonly edits: Map<number, Span & { text: string }>;
  write(text: string): void;
}

export class Texts {
  readonly all: Text[] = [];
  /** The text that holds a part, or a prompt's template. Those of imported models have none. */
  readonly textOf = new Map<Expr | Template, Text>();
  /** The box that a part was written as. Each row of a relation has the relation. */
  readonly boxOf = new Map<Expr, Expression>();
  private readonly draft: Draft;

  constructor(draft: Draft) {
    this.draft = draft;
    const { decisions, knowledgeModels, itemDefinitions } = draft.definitions;
    for (const box of [...decisions, ...knowledgeModels].flatMap(({ logic }) => allBoxes(logic))) this.box(box);
    const items = [...itemDefinitions];
    for (const { components = [], allowedValues, typeConstraint } of items) {
      for (const each of components) items.push(each);
      for (const tests of [allowedValues, typeConstraint]) this.tests(tests);
    }
  }

  /** Writes the edits into the model. */
  apply(): void {
    for (const { source, edits, write } of this.all) {
      const lastFirst = [...edits.values()].sort((a, b) => b.start - a.start);
      if (edits.size > 0)
        write(lastFirst.reduce((all, { start, end, text }) => all.slice(0, start) + text + all.slice(end), source));
    }
  }

  private add(source: string, roots: readonly (Expr | undefined)[], write: Text["write"], isCallee = false): Text {
    const text = { source, syntax: this.draft.syntax.get(source) ?? [], isCallee, edits: new Map(), write };
    this.all.push(text);
    for (const part of roots.flatMap(allParts)) if (part.start !== undefined) this.textOf.set(part, text);
    return text;
  }

  private literal(box: { text: string }, root: Expr | undefined, isCallee = false): void {
    this.add(box.text, [root], (text) => Object.assign(box, { text }), isCallee);
  }

  private trimmed(whole: string, roots: readonly (Expr | undefined)[], write: Text["write"]): void {
    this.add(whole.trim(), roots, (text) => write(whole.replace(whole.trim(), () => text)));
  }

  private tests(written: WrittenTests | undefined): void {
    const tests = written && this.draft.tests.get(written);
    if (tests) this.trimmed(written.text, valuesOfTests(tests), (text) => Object.assign(written, { text }));
  }

  private box(box: Expression): void {
    const expr = this.draft.boxes.get(box);
    if (!expr) return;
    if (box.kind === "literalExpression") this.literal(box, expr);
    else this.boxOf.set(expr, box);
    if (box.kind === "relation" && expr.kind === "list") for (const row of expr.items) this.boxOf.set(row, box);
    if (box.kind === "invocation" && expr.kind === "call" && box.callee?.kind === "literalExpression")
      this.literal(box.callee, expr.callee, true);
    if (expr.kind === "table") this.table(expr.source, expr);
    if (expr.kind === "agent") this.agent(expr.source, expr);
  }

  private table({ inputs, outputs, rules }: DecisionTable, table: Table): void {
    const cells = (
      side: "when" | "then",
      column: number,
      cellOfRule: Int32Array,
      formulas: [number, Expr[]][],
    ): void => {
      const rows = new Map(formulas.map(([cell]): [number, string[][]] => [cell, []]));
      for (const [rule, cell] of cellOfRule.entries()) rows.get(cell)?.push(rules[rule][side]);
      for (const [cell, roots] of formulas)
        this.add(rows.get(cell)![0][column], roots, (text) => {
          for (const row of rows.get(cell)!) row[column] = text;
        });
    };
    for (const [column, { value, formulas, cellOfRule }] of table.inputs.entries()) {
      this.literal(inputs[column].expression, value);
      this.tests(inputs[column].values);
      cells(
        "when",
        column,
        cellOfRule,
        Array.from(formulas, ([cell, tests]) => [cell, valuesOfTests(tests)]),
      );
    }
    for (const [column, { defaultValue, formulas, cellOfRule }] of table.outputs.entries()) {
      if (defaultValue) this.literal(outputs[column].defaultValue!, defaultValue);
      this.tests(outputs[column].values);
      cells(
        "then",
        column,
        cellOfRule,
        Array.from(formulas, ([cell, formula]) => [cell, [formula]]),
      );
    }
  }

  private agent(source: AgentDecision, { bindings, validator, template }: AgentExpr): void {
    for (const [at, binding] of source.bindings.entries())
      this.add(binding.feel, [bindings[at].value], (feel) => Object.assign(binding, { feel }));
    if (validator) this.trimmed(source.validator!, [validator], (text) => Object.assign(source, { validator: text }));
    const write = (promptTemplate: string): unknown => Object.assign(source, { promptTemplate });
    this.textOf.set(template, this.add(source.promptTemplate, [], write));
  }
}

/** Reads the name that follows a part of an expression. The trees give the offsets of values, and not of their names. */
export class NameScanner extends Scanner {
  /** Where the next name starts, past brackets, a comma or a dot. */
  startAfter(offset: number): number {
    this.advanceTo(offset);
    while ([...")({,."].some((symbol) => this.take(symbol)));
    return this.at;
  }

  /** The key of an entry, or the name of an argument. */
  keyAfter(offset: number): Span {
    const start = this.startAfter(offset);
    if (!this.sees('"')) return { start, end: this.declaredNameEnd() };
    this.readString();
    return { start, end: this.last };
  }
}
