// The terms by which a record is found. They come from the stored record alone, so the index knows no redacted value.
// Stored indexes depend on how terms are spelt and hashed.
import { hash } from "node:crypto";
import { type Json, type JsonObject, tagOf } from "../../agents/pack.ts";
import { hasErrors } from "../../diagnostics/index.ts";
import { REDACTED } from "../../engine/index.ts";
import { Decimal } from "../../index.ts";
import { MAX_BLOCK_RECORDS, type NewBlock } from "../../store/log-index.ts";
import { type Condition, OVERFLOW } from "../../store/search.ts";
import type { EvaluationRow } from "../../store/tables.ts";
import { readRecord, type StoredRecord } from "./records.ts";
import { NOT_LOGGED } from "./unread.ts";

/** A record with more postings than this is marked, and then read by each search for a value. */
const MAX_POSTINGS = 2000;
/** No search can name a longer path. */
export const MAX_PATH_LENGTH = 1000;
const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d{1,4})?$/i;
const OVERFLOW_TERM = "";
const NO_PATH = [0];

/** Holds for a record that has one of the terms; with `path`, only at that path or below it. */
export interface Criterion {
  terms: string[];
  path?: string;
}

type Side = "input" | "outcome";

const PlainDecimal = Decimal.clone({ defaults: true });
const fold = (text: string): string => text.normalize().toLowerCase();
const textTerm = (side: Side, text: string): string => `${side}"${fold(text)}`;
/** A `Decimal` and a double of the same value print alike. */
const numberTerm = (side: Side, value: number | string): string =>
  `${side}#${typeof value === "number" ? value : new PlainDecimal(value)}`;

export const terms = {
  reference: (reference: string) => `reference ${reference}`,
  trace: (id: string) => `trace ${id}`,
  version: (model: string, number: number) => `version ${model} ${number}`,
  key: (id: string) => `key ${id}`,
  failed: (failed: boolean) => `failed ${failed}`,
  path: (path: string) => `path ${fold(path)}`,
};

/** Finds the text, and the number that it spells: 1.50 is 1.5. With a leading zero it is a code, and no number. */
export function valueCriterion(side: Side, text: string, path: string | undefined): Criterion {
  return { terms: [textTerm(side, text), ...(NUMBER.test(text) ? [numberTerm(side, text)] : []), OVERFLOW_TERM], path };
}

export const pathCriterion = (path: string): Criterion => ({ terms: [terms.path(path), OVERFLOW_TERM] });

/** 52 bits, which a double holds exactly. */
const hashOf = (term: string): number =>
  term === OVERFLOW_TERM ? OVERFLOW : Number.parseInt(hash("sha256", term).slice(0, 13), 16);
const pathHashOf = (path: string): number => hashOf(terms.path(path)) % 2 ** 30;

export const conditionOf = ({ terms, path }: Criterion): Condition => ({
  terms: terms.map(hashOf),
  path: path === undefined ? undefined : pathHashOf(path),
});

/** A place in the inputs or the outputs. Records share their places, so that each is hashed once. */
class Path {
  /** Of this path, and of each above it. */
  readonly hashes: number[];
  readonly term: string;
  private readonly prefix: string;
  private readonly fields = new Map<string, Path>();

  constructor(parent?: Path, key = "") {
    const text = (parent?.prefix ?? "") + key;
    this.hashes = parent ? [...parent.hashes, pathHashOf(text)].slice(parent.prefix ? 0 : 1) : NO_PATH;
    this.term = terms.path(text);
    this.prefix = parent ? `${text}.` : "";
  }

  at(key: string): Path {
    if (this.prefix.length + key.length > MAX_PATH_LENGTH) return this;
    return this.fields.get(key) ?? this.fields.set(key, new Path(this, key)).get(key)!;
  }
}

/** It ends the walk by returning false. */
type Visitor = (term: string, paths: readonly number[]) => boolean;

function visitValue(side: Side, value: Json, path: Path, visit: Visitor): boolean {
  if (value === REDACTED || value === NOT_LOGGED) return true;
  if (typeof value === "number") return visit(numberTerm(side, value), path.hashes);
  if (typeof value !== "object" || value === null) return visit(textTerm(side, String(value)), path.hashes);
  if (Array.isArray(value)) return value.every((item) => visitValue(side, item, path, visit));
  const tag = tagOf(value);
  if (tag === undefined || tag === "$object")
    return visitFields(side, (tag ? value[tag] : value) as JsonObject, path, visit);
  const text = String(value[tag]);
  return visit(tag === "$number" && NUMBER.test(text) ? numberTerm(side, text) : textTerm(side, text), path.hashes);
}

function visitFields(side: Side, fields: JsonObject, path: Path, visit: Visitor): boolean {
  for (const key in fields) {
    const inner = path.at(key);
    if (side === "input" && fields[key] !== null && !visit(inner.term, NO_PATH)) return false;
    if (!visitValue(side, fields[key], inner, visit)) return false;
  }
  return true;
}

type Origin = Pick<EvaluationRow, "model" | "version" | "key_id">;

/** False if `visit` ended the walk. */
function visitTerms(row: Origin, record: StoredRecord, root: Path, visit: Visitor): boolean {
  const { reference, traceparent, diagnostics = [], inputs, outputs } = record;
  return (
    visit(terms.version(row.model, row.version), NO_PATH) &&
    visit(terms.key(row.key_id), NO_PATH) &&
    visit(terms.failed(hasErrors(diagnostics)), NO_PATH) &&
    (reference === undefined || visit(terms.reference(reference), NO_PATH)) &&
    (traceparent === undefined || visit(terms.trace(traceparent.split("-")[1]), NO_PATH)) &&
    visitFields("outcome", outputs, root, visit) &&
    visitFields("input", inputs, root, visit)
  );
}

/** Gives the test that reads a record itself, and so relies on no hash of a value. */
export function matcherOf(criteria: readonly Criterion[]): (row: Origin, record: StoredRecord) => boolean {
  const root = new Path();
  const tests = criteria.map(({ terms, path }): Visitor => {
    const wanted = path === undefined ? undefined : pathHashOf(path);
    return (term, paths) => !(terms.includes(term) && (wanted === undefined || paths.includes(wanted)));
  });
  return (row, record) => tests.every((isOther) => !visitTerms(row, record, root, isOther));
}

/** `hashes` remembers the terms of earlier blocks, since most come again. */
function blockOf(rows: EvaluationRow[], root: Path, hashes: Map<string, number>): NewBlock {
  const postings = new Map<string, number[][]>();
  let [offset, count] = [0, 0];
  const add: Visitor = (term, paths) => {
    const places = postings.get(term) ?? postings.set(term, []).get(term)!;
    for (const path of paths) {
      // The bound keeps the work linear where one value stands under ever new keys. A path may then appear twice.
      let at = Math.min(places.length, 32);
      while (at > 0 && places[places.length - at][0] !== path) at--;
      const place = places[places.length - at];
      if (!place) places.push([path, offset]);
      else if (place.at(-1) === offset) continue;
      else place.push(offset);
      count++;
    }
    return count < MAX_POSTINGS;
  };
  for (const row of rows) {
    count = 0;
    if (!visitTerms(row, readRecord(row.record), root, add)) add(OVERFLOW_TERM, NO_PATH);
    offset++;
  }
  const hashed = new Map<number, number[][]>();
  for (const [term, places] of postings) {
    const number = hashes.get(term) ?? hashes.set(term, hashOf(term)).get(term)!;
    hashed.set(number, hashed.get(number)?.concat(places) ?? places);
  }
  // In order, so that the database fills its pages one after another.
  const entries = Array.from(
    Float64Array.from(hashed.keys()).sort(),
    (term) => `"${term}":${JSON.stringify(hashed.get(term))}`,
  );
  return { model: rows[0].model, ids: rows.map(({ id }) => id), postings: `{${entries}}` };
}

/** Indexes records that are given as `readLines` gives them. */
export function blocksOf(lines: string): NewBlock[] {
  const byModel = new Map<string, EvaluationRow[]>();
  // A line begins with its id, so this sorts by id.
  for (const line of lines ? lines.split("\n").sort() : []) {
    const [id, model, version, key_id, record] = line.split("\t");
    const rows = byModel.get(model) ?? byModel.set(model, []).get(model)!;
    rows.push({ id, model, version: Number(version), key_id, record });
  }
  const root = new Path();
  const hashes = new Map<string, number>();
  const blocks: NewBlock[] = [];
  for (const rows of byModel.values())
    while (rows.length > 0) blocks.push(blockOf(rows.splice(0, MAX_BLOCK_RECORDS), root, hashes));
  return blocks;
}
