// Removes chosen inputs from traces and records, with the values and prompts that were made from them.

import { LRUCache } from "lru-cache";
import type { Attempt } from "../../agents/ask.ts";
import { type Json, type JsonObject, mapEntries, pack, tagOf } from "../../agents/pack.ts";
import { type Diagnostic, misspellingOf, RulingError } from "../../diagnostics/index.ts";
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
import { asModelSpells } from "./paths.ts";
import { fieldsOf, Taint } from "./taint.ts";

export const REDACTED = "[redacted]";

const KEPT_TAINTS = 20;
const taints = new WeakMap<ResolvedModel, LRUCache<string, Taint>>();

function taintOf(model: ResolvedModel, paths: readonly string[]): Taint {
  if (!taints.has(model)) taints.set(model, new LRUCache({ max: KEPT_TAINTS }));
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

/** Another letter case, or spaces around it, do not make a redacted text another. */
const fold = (text: string): string => text.trim().toLowerCase();

const cutMessage = (text: string): string => text.replace(/: .*/s, `: ${REDACTED}`);

function isStructure(value: unknown): value is Record<string, HostValue> {
  return typeof value === "object" && value !== null && !(value instanceof Decimal) && !tagOf(value);
}

/** A scalar as text, whether it is packed or not. */
const spell = (value: unknown): string =>
  String(typeof value === "object" && value !== null && !(value instanceof Decimal) ? Object.values(value)[0] : value);

function collect(value: unknown, into: Set<string>): void {
  if (!isStructure(value)) into.add(spell(value));
  else {
    for (const [key, part] of Object.entries(value)) {
      if (!Array.isArray(value)) into.add(key);
      collect(part, into);
    }
  }
}

/** The value with one part replaced. The way goes through lists, as FEEL's paths do. */
function without<Data extends HostValue>(value: Data, fields: readonly string[], removed?: unknown[]): Data | string {
  if (fields.length === 0) {
    if (value !== REDACTED) removed?.push(value);
    return REDACTED;
  }
  if (Array.isArray(value)) return value.map((item) => without(item, fields, removed)) as Data;
  if (!isStructure(value)) return value;
  const path = fields.join(".");
  return mapEntries(value, (entry, key) => {
    const rest = fieldsOf(path, key);
    return rest ? without(entry, rest, removed) : entry;
  }) as Data;
}

/** The path as the value spells it, where it is misspelt. A slip must not leave an input in the open. */
function respelt(path: string, value: unknown): string {
  const holders = [value].flat(Number.POSITIVE_INFINITY).filter(isStructure);
  const keys = [...new Set(holders.flatMap((holder) => Object.keys(holder)))];
  const [first] = path.split(".");
  const exact = keys.find((key) => fieldsOf(path, key));
  const key = exact ?? misspellingOf(first, keys);
  const rest = path.slice((exact ?? first).length + 1);
  if (key === undefined || (exact && !rest)) return path;
  const inner = holders.map((holder) => holder[key]);
  return rest ? `${key}.${respelt(rest, inner)}` : key;
}

export class Redactor {
  /** The caller's inputs, without the chosen ones. */
  readonly inputs: JsonObject;
  /** The paths that picked something from the inputs. */
  readonly found: string[] = [];
  private readonly taint: Taint;
  private readonly model: ResolvedModel;
  private readonly secret: ReadonlySet<string>;
  private readonly open = new Set<string>();

  constructor(model: ResolvedModel, chosen: readonly string[], inputs: JsonObject) {
    if (!Array.isArray(chosen) || chosen.some((path) => typeof path !== "string"))
      throw new RulingError("usage", 'redact takes a list of inputs or their fields, such as ["Customer.email"]');
    const spelt = [...taintOf(model, chosen).paths].flatMap((path) => [path, respelt(path, inputs)]);
    const removed: unknown[] = [];
    this.model = model;
    this.taint = taintOf(model, [...new Set(spelt)]);
    this.inputs = inputs;
    for (const path of this.taint.paths) {
      const before = removed.length;
      this.inputs = without(this.inputs, path.split("."), removed) as JsonObject;
      if (removed.length > before) this.found.push(path);
    }
    const secret = new Set<string>();
    collect(removed, secret);
    this.secret = new Set(Array.from(secret, fold));
    collect(this.inputs, this.open);
  }

  /**
   * Of a value that may come from redacted inputs, what is known without them: the model's own texts and other inputs.
   * Truth values are conclusions and stay, as numbers do with `keepsNumbers`, unless they equal a redacted value.
   */
  private mask<Data extends HostValue>(value: Data, keepsNumbers: boolean): Data | string {
    if (value === null) return value;
    const isKnown = (text: string): boolean => this.open.has(text) || conclusionsOf(this.model).has(text);
    if (Array.isArray(value)) return value.map((item) => this.mask(item, keepsNumbers)) as Data;
    if (isStructure(value))
      return Object.keys(value).every(isKnown)
        ? (mapEntries(value, (entry) => this.mask(entry, keepsNumbers)) as Data)
        : REDACTED;
    const isNumeric = typeof value === "number" || value instanceof Decimal || Object.hasOwn(Object(value), "$number");
    const stays = typeof value === "boolean" || (isNumeric && keepsNumbers) || isKnown(spell(value));
    return stays && !this.secret.has(fold(spell(value))) ? value : REDACTED;
  }

  /** The value of an input or a decision, or one that was computed within that decision. */
  value<Data extends HostValue>(node: GraphNode, value: Data): Data | string {
    const rest = (this.taint.sources.get(node) ?? []).reduce<Data | string>(
      (left, fields) => without(left, fields),
      value,
    );
    return this.taint.reached.has(node) ? this.mask(rest, true) : rest;
  }

  /** The value of an expression within a decision, which may be no more than arithmetic on a redacted number. */
  operand(decision: GraphNode, expr: Expr, value: HostValue): HostValue {
    return this.taint.reached.has(decision) && this.taint.reaches(expr) ? this.mask(value, false) : value;
  }

  /** Whether a table's cell, within a decision, looks at something redacted other than its column's value. */
  reads(decision: GraphNode, expr: Expr): boolean {
    return this.taint.reached.has(decision) && this.taint.reaches(expr, true);
  }

  /** A text of the model, unless it holds a redacted value. */
  text(text: string): string {
    const words = ` ${fold(text).replace(/[^\p{L}\p{N}]+/gu, " ")} `;
    const holds = (secret: string): boolean => words.includes(` ${secret.replace(/[^\p{L}\p{N}]+/gu, " ").trim()} `);
    return [...this.secret].some(holds) ? REDACTED : text;
  }

  /** A message up to where it may quote a value. */
  message(decision: GraphNode, text: string): string {
    return this.taint.reached.has(decision) ? cutMessage(text) : text;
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
    const { feedback, error } = attempt;
    const value = error === undefined ? typedAnswer(box, attempt) : undefined;
    return {
      ...attempt,
      ...(feedback && { feedback: REDACTED }),
      ...(error !== undefined && { error: cutMessage(error) }),
      ...(value !== undefined && { answer: value instanceof Fault ? REDACTED : this.mask<Json>(pack(value), true) }),
    };
  }

  /** Its message may quote a value. Those of agent decisions do so only after a colon. */
  private diagnostic(each: Diagnostic): Diagnostic {
    const { input, decision = "" } = each.location;
    const { sources, reached } = this.taint;
    const named = this.model.named.get(input ?? decision) ?? [];
    if (!named.some((node) => reached.has(node) || sources.has(node))) return each;
    const { hint: _, ...rest } = each;
    return each.code.startsWith("agent-")
      ? { ...each, message: cutMessage(each.message) }
      : { ...rest, message: REDACTED };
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
