// Removes chosen inputs from traces and records, with the values and prompts that were made from them.

import QuickLRU from "quick-lru";
import type { Attempt } from "../../agents/ask.ts";
import { type Json, type JsonObject, mapEntries, pack } from "../../agents/pack.ts";
import { type Diagnostic, RulingError } from "../../diagnostics/index.ts";
import { renderTemplate } from "../../dialects/go-template/render.ts";
import { TemplateError } from "../../dialects/go-template/tokens.ts";
import type { HostValue } from "../../feel/host/write.ts";
import { Fault } from "../../feel/values/fault.ts";
import { Decimal } from "../../feel/values/number.ts";
import type { Expr, GraphNode, ResolvedModel, Selected } from "../../resolve/index.ts";
import { type AgentBox, typedAnswer } from "../agents/box.ts";
import type { BoxQuestion } from "../agents/inquiry.ts";
import { type EvaluationRecord, packEntries, type QuestionRecord, questionRecord } from "../records/record.ts";
import { conclusionsOf } from "./conclusions.ts";
import { collect, isStructure, REDACTED, spellingsIn, textOf, without } from "./data.ts";
import { asModelSpells } from "./paths.ts";
import { Secrets } from "./secrets.ts";
import { Taint } from "./taint.ts";

/** A number with fewer digits, on its own, is more likely a score than a piece of a card's number. */
const MIN_TELLING_DIGITS = 3;

/** Which numbers stay: none, those that are no piece of a redacted value, or all. */
type KeptNumbers = "none" | "computed" | "all";

const KEPT_TAINTS = 20;
const taints = new WeakMap<ResolvedModel, QuickLRU<string, Taint>>();

function taintOf(model: ResolvedModel, paths: readonly string[]): Taint {
  if (!taints.has(model)) taints.set(model, new QuickLRU({ maxSize: KEPT_TAINTS }));
  const [known, key] = [taints.get(model)!, JSON.stringify(paths)];
  if (!known.has(key))
    known.set(
      key,
      new Taint(
        model,
        paths.flatMap((path) => [path, asModelSpells(model, path)]),
      ),
    );
  return known.get(key)!;
}

const cutMessage = (text: string): string => text.replace(/: .*/s, `: ${REDACTED}`);

export class Redactor {
  /** The caller's inputs, without the chosen ones. */
  readonly inputs: JsonObject;
  /** The paths that picked something from the inputs. */
  readonly found: string[] = [];
  private readonly taint: Taint;
  private readonly model: ResolvedModel;
  private readonly removed: unknown[] = [];
  private knownSecrets: Secrets | undefined;
  /** The texts of the other inputs. */
  private open: Set<string> | undefined;

  constructor(model: ResolvedModel, chosen: readonly string[], inputs: JsonObject) {
    if (!Array.isArray(chosen) || chosen.some((path) => typeof path !== "string"))
      throw new RulingError("usage", 'redact takes a list of inputs or their fields, such as ["Customer.email"]');
    const asChosen = taintOf(model, chosen);
    const spelt = new Set<string>();
    for (const path of asChosen.paths) for (const each of spellingsIn([inputs], path)) spelt.add(each);
    const others = [...spelt].filter((path) => !asChosen.paths.has(path));
    this.model = model;
    this.taint = others.length > 0 ? taintOf(model, [...chosen, ...others]) : asChosen;
    this.inputs = inputs;
    for (const path of others.length > 0 ? this.taint.paths : spelt) {
      const before = this.removed.length;
      if (path !== "") this.inputs = without(this.inputs, path, this.removed) as JsonObject;
      if (this.removed.length > before) this.found.push(path);
    }
  }

  private get secrets(): Secrets {
    this.knownSecrets ??= new Secrets(this.removed);
    return this.knownSecrets;
  }

  /** Whether the model or another input spells the text. */
  private isKnown(text: string): boolean {
    if (conclusionsOf(this.model).has(text)) return true;
    if (!this.open) {
      this.open = new Set();
      collect(this.inputs, this.open, this.open);
    }
    return this.open.has(text);
  }

  /**
   * Of a value that may come from redacted inputs, what is known without them: the model's own texts and other inputs.
   * Truth values are conclusions and stay, as `numbers` do, unless they equal a redacted value.
   */
  private mask<Data extends HostValue>(value: Data, numbers: KeptNumbers, isPart = false): Data | string {
    if (value === null) return value;
    const { secrets } = this;
    if (Array.isArray(value)) return value.map((item) => this.mask(item, numbers, true)) as Data;
    if (isStructure(value))
      return Object.keys(value).every((key) => this.isKnown(key) && !secrets.isValue(key))
        ? (mapEntries(value, (entry) => this.mask(entry, numbers, true)) as Data)
        : REDACTED;
    const text = textOf(value);
    const isNumeric = typeof value === "number" || value instanceof Decimal || Object.hasOwn(Object(value), "$number");
    const isPiece = (): boolean => (isPart || text.length >= MIN_TELLING_DIGITS) && secrets.hasDigits(text);
    const isKept = isNumeric && (numbers === "all" || (numbers === "computed" && !isPiece()));
    return (isKept || typeof value === "boolean" || this.isKnown(text)) && !secrets.isValueOrKey(text)
      ? value
      : REDACTED;
  }

  /** The value of an input or a decision, or one that was computed within that decision. */
  value<Data extends HostValue>(node: GraphNode, value: Data): Data | string {
    const { sources, reached, dissecting } = this.taint;
    const rest =
      sources.get(node)?.reduce<Data | string>((left, fields) => without(left, fields.join(".")), value) ?? value;
    return reached.has(node) ? this.mask(rest, dissecting.has(node) ? "computed" : "all") : rest;
  }

  /** The value of an expression within a decision, which may be no more than arithmetic on a redacted number. */
  operand(decision: GraphNode, expr: Expr, value: HostValue): HostValue {
    return this.taint.reached.has(decision) && this.taint.reaches(expr) ? this.mask(value, "none") : value;
  }

  /** Whether a table's cell, within a decision, looks at something redacted other than its column's value. */
  reads(decision: GraphNode, expr: Expr): boolean {
    return this.taint.reached.has(decision) && this.taint.reaches(expr, true);
  }

  reaches(decision: GraphNode): boolean {
    return this.taint.reached.has(decision);
  }

  /** A text of the model, unless it holds a redacted value. */
  text(text: string): string {
    return this.secrets.isIn(text) ? REDACTED : text;
  }

  /** A message up to where it may quote a value. */
  message(decision: GraphNode, text: string): string {
    return this.taint.reached.has(decision) ? this.text(cutMessage(text)) : text;
  }

  question(question: BoxQuestion): QuestionRecord {
    const { box, request, asker } = question;
    const whole = questionRecord(question);
    if (!this.taint.reached.has(asker)) return whole;
    const inputs = mapEntries(request.inputs, (value, key) =>
      this.operand(asker, box.bindings.find(({ name }) => name === key)!.value, value),
    );
    let prompt = REDACTED;
    try {
      prompt = renderTemplate(box.template, inputs).text;
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
    }
    const attempts = question.attempts.map((attempt) => this.attempt(box, attempt));
    return { ...whole, prompt, inputs: packEntries(inputs), attempts };
  }

  private attempt(box: AgentBox, attempt: Attempt): Attempt {
    const { feedback, error, problem } = attempt;
    const value = error === undefined ? typedAnswer(box, attempt) : undefined;
    return {
      ...attempt,
      ...(feedback && { feedback: REDACTED }),
      ...(problem !== undefined && { problem: this.text(problem) }),
      ...(error !== undefined && { error: cutMessage(error) }),
      ...(value !== undefined && { answer: value instanceof Fault ? REDACTED : this.mask<Json>(pack(value), "all") }),
    };
  }

  /** Its message may quote a value. Those of agent decisions do so only after a colon, and `failed-requirement` never. */
  private diagnostic(each: Diagnostic): Diagnostic {
    const { sources, reached, neighbours } = this.taint;
    const { input, decision, service, knowledgeModel, column, text } = each.location;
    const named = [input, decision, service, knowledgeModel].flatMap((name) => this.model.named.get(name ?? "") ?? []);
    // The message for an absent entry quotes the context that lacks it, with its other fields.
    const mayQuote = (node: GraphNode): boolean =>
      reached.has(node) || sources.has(node) || (each.code === "missing-entry" && neighbours.has(node));
    if (each.code === "failed-requirement" || !named.some(mayQuote)) return each;
    const location = { ...each.location, ...(column && { column: this.text(column) }) };
    if (text && this.secrets.isIn(text)) for (const key of ["text", "start", "end"] as const) delete location[key];
    const { hint: _, ...rest } = each;
    return each.code.startsWith("agent-")
      ? { ...each, location, message: this.text(cutMessage(each.message)) }
      : { ...rest, location, message: REDACTED };
  }

  /** Changes the record in place. */
  record(record: EvaluationRecord, selected: Selected): void {
    const { outputs, diagnostics, effects } = record;
    const owners = new Map(selected.outputs.map(({ name, node }) => [name, node]));
    record.inputs = this.inputs;
    record.outputs = mapEntries(outputs, (value, key) => this.value(owners.get(key)!, value));
    if (this.found.length > 0) record.redacted = this.found;
    if (diagnostics) record.diagnostics = diagnostics.map((each) => this.diagnostic(each));
    if (!effects) return;
    // A call's key holds its arguments, then the decision that made it.
    const places = [...this.taint.reached].map(({ name }) => `] in [${JSON.stringify(name)},`);
    const isOpen = (call: string): boolean =>
      /^[^[]*\[\] in /.test(call) || !places.some((place) => call.includes(place));
    record.effects = Object.fromEntries(Object.entries(effects).filter(([call]) => isOpen(call)));
  }
}
