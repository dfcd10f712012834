// Removes chosen inputs from traces and records, with the values and prompts that were made from them.
import type { Attempt } from "../../agents/ask.ts";
import { type Json, type JsonObject, mapEntries, pack, tagOf } from "../../agents/pack.ts";
import { renderTemplate } from "../../agents/template/render.ts";
import { TemplateError } from "../../agents/template/tokens.ts";
import { type Diagnostic, misspellingOf, RulingError } from "../../diagnostics/index.ts";
import type { HostValue } from "../../feel/host/write.ts";
import { Fault } from "../../feel/values/fault.ts";
import { Decimal } from "../../feel/values/number.ts";
import type { Graph } from "../graph.ts";
import { type AgentBox, typedAnswer } from "./box.ts";
import type { BoxQuestion } from "./inquiry.ts";
import { type EvaluationRecord, packEntries, type QuestionRecord, questionRecord } from "./record.ts";
import { fieldsOf, spellingsOf, Taint } from "./taint.ts";

export const REDACTED = "[redacted]";

const KEPT_TAINTS = 20;
const taints = new WeakMap<Graph, Map<string, Taint>>();

function taintOf(graph: Graph, paths: readonly string[]): Taint {
  if ((taints.get(graph)?.size ?? KEPT_TAINTS) >= KEPT_TAINTS) taints.set(graph, new Map());
  const [known, key] = [taints.get(graph)!, JSON.stringify(paths)];
  if (!known.has(key)) known.set(key, new Taint(graph, paths));
  return known.get(key)!;
}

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
    removed?.push(value);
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
  private readonly spellings: ReadonlySet<string>;
  private readonly secret = new Set<string>();
  private readonly open = new Set<string>();

  constructor(graph: Graph, chosen: readonly string[], inputs: JsonObject) {
    if (!Array.isArray(chosen) || chosen.some((path) => typeof path !== "string"))
      throw new RulingError("usage", 'redact takes a list of inputs or their fields, such as ["Customer.email"]');
    const paths = chosen.map((path) => respelt(path, inputs));
    this.inputs = inputs;
    for (const path of paths) {
      const removed: unknown[] = [];
      this.inputs = without(this.inputs, path.split("."), removed) as JsonObject;
      collect(removed, this.secret);
      if (removed.length > 0) this.found.push(path);
    }
    collect(this.inputs, this.open);
    this.taint = taintOf(graph, paths);
    this.spellings = spellingsOf(graph);
  }

  /**
   * Of a value that may come from redacted inputs, what is known without them: the model's own texts and other inputs.
   * Truth values are conclusions and stay, as numbers do with `keepsNumbers`, unless they equal a redacted value.
   */
  private mask<Data extends HostValue>(value: Data, keepsNumbers: boolean): Data | string {
    if (value === null) return value;
    const isKnown = (text: string): boolean => this.open.has(text) || this.spellings.has(text);
    if (Array.isArray(value)) return value.map((item) => this.mask(item, keepsNumbers)) as Data;
    if (isStructure(value))
      return Object.keys(value).every(isKnown)
        ? (mapEntries(value, (entry) => this.mask(entry, keepsNumbers)) as Data)
        : REDACTED;
    const isNumeric = typeof value === "number" || value instanceof Decimal || Object.hasOwn(Object(value), "$number");
    const stays = typeof value === "boolean" || (isNumeric && keepsNumbers) || isKnown(spell(value));
    return stays && !this.secret.has(spell(value)) ? value : REDACTED;
  }

  /** The value of the input or decision of this name, or one that was computed within that decision. */
  value<Data extends HostValue>(name: string, value: Data): Data | string {
    const rest = (this.taint.sources.get(name) ?? []).reduce<Data | string>(
      (left, fields) => without(left, fields),
      value,
    );
    return this.taint.reached.has(name) ? this.mask(rest, true) : rest;
  }

  /** The value of an expression within a decision, which may be no more than arithmetic on a redacted number. */
  operand(decision: string, value: HostValue): HostValue {
    return this.taint.reached.has(decision) ? this.mask(value, false) : value;
  }

  /** A message up to where it may quote a value. */
  message(decision: string, text: string): string {
    return this.taint.reached.has(decision) ? text.replace(/: .*/s, `: ${REDACTED}`) : text;
  }

  question(question: BoxQuestion): QuestionRecord {
    const { box, request } = question;
    const whole = questionRecord(question);
    if (!this.taint.reached.has(request.decision)) return whole;
    const { node, definition } = box;
    const isOutermost = node.kind === "decision" && node.element.logic === definition;
    const inputs = mapEntries(request.inputs, (value, key) => {
      const { feel } = definition.bindings.find(({ name }) => name === key)!;
      return isOutermost && !this.taint.reaches(node, feel) ? value : this.mask(value, false);
    });
    let prompt = REDACTED;
    try {
      prompt = renderTemplate(box.template, inputs).text;
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
    }
    const attempts = question.attempts.map((attempt) => this.attempt(box, request.decision, attempt));
    return { ...whole, prompt, inputs: packEntries(inputs), attempts };
  }

  private attempt(box: AgentBox, decision: string, attempt: Attempt): Attempt {
    const { feedback, error } = attempt;
    const value = error === undefined ? typedAnswer(box, attempt) : undefined;
    return {
      ...attempt,
      ...(feedback && { feedback: REDACTED }),
      ...(error !== undefined && { error: this.message(decision, error) }),
      ...(value !== undefined && { answer: value instanceof Fault ? REDACTED : this.mask<Json>(pack(value), true) }),
    };
  }

  /** Its message may quote a value. Those of agent decisions do so only after a colon. */
  private diagnostic(each: Diagnostic): Diagnostic {
    const { input, decision = "" } = each.location;
    if (each.code.startsWith("agent-")) return { ...each, message: this.message(decision, each.message) };
    const isReached = input === undefined ? this.taint.reached.has(decision) : this.taint.sources.has(input);
    const { hint: _, ...rest } = each;
    return isReached ? { ...rest, message: REDACTED } : each;
  }

  /** Changes the record in place. `owners` are the names of the decisions that gave its outputs. */
  record(record: EvaluationRecord, owners: ReadonlyMap<string, string>): void {
    const { outputs, diagnostics, effects } = record;
    record.inputs = this.inputs;
    record.outputs = mapEntries(outputs, (value, key) => this.value(owners.get(key)!, value));
    if (this.found.length > 0) record.redacted = this.found;
    if (diagnostics) record.diagnostics = diagnostics.map((each) => this.diagnostic(each));
    if (!effects) return;
    // A call's key holds its arguments, then the decision that made it.
    const places = [...this.taint.reached].map((name) => `] in [${JSON.stringify(name)},`);
    const isOpen = (call: string): boolean =>
      /^[^[]*\[\] in /.test(call) || !places.some((place) => call.includes(place));
    record.effects = Object.fromEntries(Object.entries(effects).filter(([call]) => isOpen(call)));
  }
}
