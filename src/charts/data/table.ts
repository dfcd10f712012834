// Rows seen as columns: each is read as numbers, instants or categories when that is first asked for.
import { counted, didYouMean } from "../../diagnostics/index.ts";
import { type Ambiguity, Evidence, type ValueFormat } from "../../rows/values/format.ts";
import { readInstant } from "../../rows/values/instants.ts";
import { otherCurrencyAt } from "../../rows/values/numbers.ts";
import { pointer, quote, quoteSome, refuse, refuseEmpty, type Warn } from "../issues.ts";
import { type ChartLimits, checkLimit } from "../limits.ts";
import { type FieldType, isRecord, type Row } from "../request.ts";
import { EMPTY, isPercentFormat, MISSING } from "../style/formats.ts";
import { numberDates } from "./dates.ts";
import { canBeTotalled, namesIdentifier, namesMeasure, namesReference, namesYear } from "./names.ts";
import { extentOf, numberIn, present, withoutNoise } from "./numbers.ts";

export class Table {
  readonly rows: readonly Row[];
  /** Where the rows are in the request. */
  readonly path: string;
  /** In the order in which they are first seen. */
  readonly fields: string[];
  readonly limits: ChartLimits;
  /** What the request says of how its text writes numbers and dates. */
  readonly format: ValueFormat;
  readonly #columns = new Map<string, Column>();

  constructor(
    rows: readonly Row[],
    path: string,
    limits: ChartLimits,
    { decimal, dateOrder, yearsFrom }: ValueFormat = {},
  ) {
    checkLimit(limits, "rows", rows.length, path);
    this.rows = rows;
    this.path = path;
    this.limits = limits;
    this.format = { decimal, dateOrder, yearsFrom, presumedDecimal: "." };
    this.fields = fieldsOf(rows, path);
    checkLimit(limits, "fields", this.fields.length, path);
  }

  /** Every column, for a reader that chooses among them. */
  get columns(): Column[] {
    checkLimit(this.limits, "cells", this.rows.length * this.fields.length, this.path);
    return this.fields.map((field) => this.column(field));
  }

  /** The column of a field that the request names at `path`. */
  column(field: string, path = this.path): Column {
    let column = this.#columns.get(field);
    if (column) return column;
    if (!this.fields.includes(field)) {
      const hints = [didYouMean(field, this.fields), `the fields are ${quoteSome(this.fields, 40) || "none"}`];
      refuse("FIELD_NOT_FOUND", `no row has the field ${quote(field)}`, path, hints.join(" ").trim());
    }
    column = new Column(this, field);
    this.#columns.set(field, column);
    return column;
  }

  toJson(): string {
    try {
      return JSON.stringify(this.rows);
    } catch {
      // Only a bigint can fail here, and a replacer is too slow to use for all rows.
      return JSON.stringify(this.rows, (_, value) => (typeof value === "bigint" ? String(value) : value));
    }
  }
}

function fieldsOf(rows: readonly Row[], path: string): string[] {
  const seen = new Set<string>();
  const usual: string[] = [];
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    if (!isRecord(row)) {
      refuse("INVALID_REQUEST", `a row cannot be ${quote(row)}`, `${path}/${at}`, 'give an object such as {"x": 1}');
    }
    let position = 0;
    for (const field in row) {
      if (usual[position] !== field) {
        usual[position] = field;
        seen.add(field);
      }
      position++;
      const value = row[field];
      if (typeof value === "object" && value !== null && !(value instanceof Date)) {
        const hint = "rows are flat: give text, a number, true, false or null";
        refuse("INVALID_REQUEST", `the field ${quote(field)} holds ${quote(value)}`, path + pointer(at, field), hint);
      }
    }
  }
  return [...seen];
}

/** A column parsed as numbers or as dates. Blank and unreadable values are NaN. */
export interface ParsedColumn {
  values: Float64Array;
  blank: number;
  unreadable: number;
  /** The first value that can be read in two ways. */
  ambiguous?: { row: number; ambiguity: Ambiguity };
}

export interface Categories {
  /** For each row, the position of its label. */
  codes: Float64Array;
  /** In the order in which they are first seen. */
  labels: string[];
}

export function isBlank(value: unknown): boolean {
  if (typeof value === "string") return value.trimStart() === "";
  return value === null || value === undefined || Number.isNaN(value);
}

/** Spaces at either end are not seen, so they make no category of their own. */
export function labelOf(value: unknown): string {
  if (isBlank(value)) return typeof value === "string" ? EMPTY : MISSING;
  return value instanceof Date ? (value.toJSON() ?? MISSING) : String(value).trim();
}

/** Gives NaN for what it cannot read. */
type Read = (value: unknown, format: ValueFormat, evidence?: Evidence) => number | Ambiguity;

const instantIn: Read = (value, format, evidence) => {
  if (typeof value === "string") return readInstant(value, format, evidence);
  return value instanceof Date ? value.getTime() : Number.NaN;
};

const isReadable = (value: unknown, read: Read) => !Number.isNaN(read(value, {}));

export const SETTINGS = {
  decimal: 'set "decimal" to "." or ",", or use --decimal',
  dateOrder: 'set "dateOrder" to "dmy", "mdy" or "ymd", or use --date-order',
  yearsFrom: 'set "yearsFrom" to the first of the hundred years that are meant, such as 1950, or use --years-from',
};

export class Column {
  readonly table: Table;
  readonly field: string;
  /** Whether its skipped values have been reported, so that the warning is given only once. */
  isReported = false;
  readonly #inherited: boolean;
  #type?: FieldType;
  #numbers?: ParsedColumn;
  #instants?: ParsedColumn;
  #categories?: Categories;

  constructor(table: Table, field: string) {
    this.table = table;
    this.field = field;
    this.#inherited = field in Object.prototype;
  }

  at(row: number): unknown {
    const record = this.table.rows[row];
    return this.#inherited && !Object.hasOwn(record, this.field) ? undefined : record[this.field];
  }

  pathAt(row: number): string {
    return this.table.path === "/datasetRef" ? this.table.path : this.table.path + pointer(row, this.field);
  }

  get type(): FieldType {
    this.#type ??= this.#inferType();
    return this.#type;
  }

  get numbers(): ParsedColumn {
    this.#numbers ??= this.#readSettled(numberIn);
    return this.#unambiguous(this.#numbers);
  }

  /** Its numbers as a format needs them: "12%" is read as 12, which a percent format would multiply by 100. */
  numbersFor(format: string | undefined): Float64Array {
    const { values } = this.numbers;
    return isPercentFormat(format) && this.isPercent ? values.map((value) => withoutNoise(value / 100)) : values;
  }

  get instants(): ParsedColumn {
    return this.#unambiguous(this.#dates);
  }

  get #dates(): ParsedColumn {
    if (this.#instants) return this.#instants;
    if (isReadable(this.first, numberIn)) {
      const instant = numberDates(extentOf(this.numbers.values));
      this.#instants = this.#read((_, row) => instant(this.numbers.values[row]));
    } else this.#instants = this.#readSettled(instantIn);
    return this.#instants;
  }

  get categories(): Categories {
    if (this.#categories) return this.#categories;
    const codes = new Float64Array(this.table.rows.length);
    const labels: string[] = [];
    const longest = this.table.limits.characters;
    // `labelOf` maps a label to itself, so one map can be keyed by both raw values and labels.
    const known = new Map<unknown, number>();
    for (let row = 0; row < codes.length; row++) {
      let value = this.at(row);
      // V8 hashes a very long string by its length alone. One that is cut here is refused if it is drawn.
      if (typeof value === "string" && value.length > longest) value = value.slice(0, longest + 1);
      let code = known.get(value);
      if (code === undefined) {
        const label = labelOf(value);
        code = known.get(label) ?? labels.push(label) - 1;
        known.set(label, code).set(value, code);
      }
      codes[row] = code;
    }
    this.#categories = { codes, labels };
    return this.#categories;
  }

  /** Its categories, checked against the limits. An error points to `path`, where the request uses the field. */
  categoriesFor(path: string): Categories {
    const { codes, labels } = this.categories;
    checkLimit(this.table.limits, "categories", labels.length, path);
    const row = codes.indexOf(labels.findIndex(({ length }) => length > this.table.limits.characters));
    if (row >= 0) checkLimit(this.table.limits, "characters", String(this.at(row)).length, this.pathAt(row));
    return this.categories;
  }

  /** Whether numbers outnumber the stray words among them, such as "n/a". */
  get isMostlyNumbers(): boolean {
    return this.type === "quantitative" || this.#isMostly(numberIn);
  }

  /** Whether its numbers are written with "%". */
  get isPercent(): boolean {
    return this.#isMostly((value) => (typeof value === "string" && value.trimEnd().endsWith("%") ? 0 : Number.NaN));
  }

  get canBeTotalled(): boolean {
    return canBeTotalled(this.field) && !this.isPercent;
  }

  /** Whether its numbers measure something, and are no dates or reference numbers. */
  get holdsAmounts(): boolean {
    return this.isMostlyNumbers && this.type !== "temporal" && !namesIdentifier(this.field) && !this.isSerial;
  }

  get isEmpty(): boolean {
    return isBlank(this.first);
  }

  get isMostlyDates(): boolean {
    return this.#isMostly(instantIn);
  }

  /** Whether its numbers label the rows rather than measure them: whole, each used once, and so named or running on. */
  get isSerial(): boolean {
    if (this.type !== "quantitative" || namesMeasure(this.field)) return false;
    const values = present(this.numbers.values);
    const [least, most] = extentOf(values);
    const runsOn = values.length >= 4 && least >= 1000 && most - least < 3 * values.length;
    return (
      (runsOn || namesReference(this.field)) &&
      values.every(Number.isInteger) &&
      (new Set(values).size === values.length || (namesReference(this.field) && least >= 1000))
    );
  }

  /** Warns of the values that were blank or could not be parsed, and refuses mixed currencies. */
  reportSkipped({ values, blank, unreadable }: ParsedColumn, kind: "number" | "date", path: string, warn: Warn): void {
    if (kind === "number") this.checkCurrency();
    if (blank + unreadable === 0) return;
    const first = values.findIndex((value, row) => Number.isNaN(value) && !isBlank(this.at(row)));
    const causes = [
      blank > 0 && `${blank} empty`,
      first >= 0 && `${unreadable} not a ${kind}, such as ${quote(this.at(first))}`,
    ];
    const message = `${counted(blank + unreadable, "value")} of ${quote(this.field)} left out (${causes.filter(Boolean).join("; ")})`;
    if (blank + unreadable === values.length) {
      refuseEmpty(message, path, `use a field that holds ${kind}s`);
    }
    if (!this.isReported) warn("ROWS_SKIPPED", message, path);
    this.isReported = true;
  }

  /** Reading a number drops its currency sign, so dollars and euros would be added up and share an axis. */
  checkCurrency(): void {
    const { values } = this.numbers;
    const row = otherCurrencyAt(values.length, (at) => (Number.isNaN(values[at]) ? null : this.at(at)));
    if (row < 0) return;
    const message = `${quote(this.field)} holds amounts in more than one currency, such as ${quote(this.at(row))}`;
    refuse("INVALID_DATA", message, this.pathAt(row), "convert them to one, or give each currency a column");
  }

  #isMostly(read: Read): boolean {
    const { length } = this.table.rows;
    let [lead, found] = [0, false];
    for (let row = 0; row < length; row += Math.ceil(length / 200)) {
      if (isBlank(this.at(row))) continue;
      const readable = isReadable(this.at(row), read);
      lead += readable ? 1 : -1;
      found ||= readable;
    }
    return found ? lead >= 0 : isReadable(this.first, read);
  }

  /** The first value that is not blank. */
  get first(): unknown {
    const row = this.table.rows.findIndex((_, at) => !isBlank(this.at(at)));
    return row < 0 ? undefined : this.at(row);
  }

  #inferType(): FieldType {
    const { first } = this;
    if (isReadable(first, instantIn) && this.#dates.unreadable === 0) return "temporal";
    if (!isReadable(first, numberIn) || this.numbers.unreadable > 0) return "nominal";
    const { values, blank } = this.numbers;
    if (namesYear(this.field)) {
      const [least, most] = extentOf(values);
      if (least >= 1900 && most <= 2100) return "temporal";
    }
    if (namesIdentifier(this.field)) return "nominal";
    if (namesMeasure(this.field) || values.length - blank < 8) return "quantitative";
    const distinct = new Set<number>();
    for (const value of values) {
      if (Number.isNaN(value)) continue;
      distinct.add(value);
      if (!Number.isInteger(value) || distinct.size > 12) return "quantitative";
    }
    return distinct.size < (values.length - blank) / 2 ? "ordinal" : "quantitative";
  }

  #unambiguous(parsed: ParsedColumn): ParsedColumn {
    if (!parsed.ambiguous) return parsed;
    const { row, ambiguity } = parsed.ambiguous;
    return refuse("INVALID_DATA", ambiguity.message, this.pathAt(row), SETTINGS[ambiguity.setting]);
  }

  /** As in a file, values that have one reading show how the others are meant: those of this column, or else of any. */
  #readSettled(read: Read): ParsedColumn {
    const { format, fields } = this.table;
    const evidence = new Evidence();
    const study = (column: Column) => column.#read((value) => read(value, format, evidence));
    const first = study(this);
    if (!first.ambiguous && !evidence.decimals.has(",")) return first;
    if (evidence.decimals.size + evidence.dateOrders.size === 0) {
      for (const field of fields) if (this.table.column(field).#isMostly(read)) study(this.table.column(field));
    }
    // A request is JSON, whose decimal mark is the point, so "1,200" is over a thousand unless a value shows otherwise.
    if (evidence.decimals.size === 0 && !String(first.ambiguous && this.at(first.ambiguous.row)).includes("."))
      evidence.decimals.add(".");
    const settled = evidence.settle(format);
    return this.#read((value) => read(value, settled));
  }

  #read(read: (value: unknown, row: number) => number | Ambiguity): ParsedColumn {
    const parsed: ParsedColumn = { values: new Float64Array(this.table.rows.length), blank: 0, unreadable: 0 };
    const { values } = parsed;
    for (let row = 0; row < values.length; row++) {
      const value = this.at(row);
      const number = read(value, row);
      if (typeof number !== "number") parsed.ambiguous ??= { row, ambiguity: number };
      else values[row] = number;
      if (Number.isNaN(number)) parsed[isBlank(value) ? "blank" : "unreadable"]++;
    }
    return parsed;
  }
}
