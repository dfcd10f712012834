// Rows seen as columns: each is read as numbers, instants or categories when that is first asked for.
import { didYouMean } from "../../diagnostics/index.ts";
import { counted, pointer, quote, quoteSome, refuse, type Warn } from "../issues.ts";
import { type ChartLimits, checkLimit } from "../limits.ts";
import { type FieldType, isRecord, type Row } from "../request.ts";
import { EMPTY, MISSING } from "../style/formats.ts";
import { dayOf, readDate } from "./dates.ts";
import { namesIdentifier, namesMeasure, namesReference, namesYear } from "./names.ts";
import { extentOf, present, readNumber } from "./numbers.ts";

export class Table {
  readonly rows: readonly Row[];
  /** Where the rows are in the request. */
  readonly path: string;
  /** In the order in which they are first seen. */
  readonly fields: string[];
  readonly #columns = new Map<string, Column>();

  constructor(rows: readonly Row[], path: string, limits: ChartLimits) {
    checkLimit(limits, "rows", rows.length, path);
    this.rows = rows;
    this.path = path;
    this.fields = fieldsOf(rows, path);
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

/** A column read one way. Blank and unreadable values are NaN. */
export interface Reading {
  values: Float64Array;
  blank: number;
  unreadable: number;
}

export interface Categories {
  /** For each row, the position of its label. */
  codes: Float64Array;
  /** In the order in which they are first seen. */
  labels: string[];
}

export function isBlank(value: unknown): boolean {
  if (typeof value === "string") return value === "" || (value.charCodeAt(0) <= 32 && value.trim() === "");
  return value === null || value === undefined || Number.isNaN(value);
}

export function labelOf(value: unknown): string {
  if (isBlank(value)) return typeof value === "string" ? EMPTY : MISSING;
  return value instanceof Date ? (value.toJSON() ?? MISSING) : String(value);
}

export class Column {
  readonly table: Table;
  readonly field: string;
  /** Whether a warning has told of its skipped values, which is done once. */
  isReported = false;
  readonly #inherited: boolean;
  #type?: FieldType;
  #numbers?: Reading;
  #instants?: Reading;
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

  get numbers(): Reading {
    this.#numbers ??= this.#readEitherWay(readNumber);
    return this.#numbers;
  }

  /** Numbers count as years if they all could be, and otherwise as milliseconds since 1970. */
  get instants(): Reading {
    if (this.#instants) return this.#instants;
    if (Number.isNaN(readNumber(this.#first()))) this.#instants = this.#readEitherWay(readDate);
    else {
      const [least, most] = extentOf(this.numbers.values);
      const fromYear = (year: number) => Math.round(dayOf(Math.floor(year), 1, 1) + (year % 1) * 365 * 86_400_000);
      const instant = least >= 1 && most <= 9999 ? fromYear : (value: number) => new Date(value).getTime();
      this.#instants = this.#read((value) => instant(readNumber(value)), false);
    }
    return this.#instants;
  }

  get categories(): Categories {
    if (this.#categories) return this.#categories;
    const codes = new Float64Array(this.table.rows.length);
    const byValue = new Map<unknown, number>();
    const byLabel = new Map<string, number>();
    for (let row = 0; row < codes.length; row++) {
      const value = this.at(row);
      let code = byValue.get(value);
      if (code === undefined) {
        const label = labelOf(value);
        code = byLabel.get(label) ?? byLabel.size;
        byLabel.set(label, code);
        byValue.set(value, code);
      }
      codes[row] = code;
    }
    this.#categories = { codes, labels: [...byLabel.keys()] };
    return this.#categories;
  }

  /** Whether numbers outnumber the stray words among them, such as "n/a". */
  get isMostlyNumbers(): boolean {
    return (
      this.type === "quantitative" ||
      this.#isMostly((value) => readNumber(value) || readNumber(value, true) || readNumber(value))
    );
  }

  get isEmpty(): boolean {
    return isBlank(this.#first());
  }

  get isMostlyDates(): boolean {
    return this.#isMostly(readDate);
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

  /** Warns of the values that a reading leaves out. */
  reportSkipped({ values, blank, unreadable }: Reading, kind: "number" | "date", path: string, warn: Warn): void {
    if (blank + unreadable === 0) return;
    const first = values.findIndex((value, row) => Number.isNaN(value) && !isBlank(this.at(row)));
    const causes = [
      blank > 0 && `${blank} empty`,
      first >= 0 && `${unreadable} not a ${kind}, such as ${quote(this.at(first))}`,
    ];
    const message = `${counted(blank + unreadable, "value")} of ${quote(this.field)} left out (${causes.filter(Boolean).join("; ")})`;
    if (blank + unreadable === values.length) {
      refuse("INVALID_DATA", `nothing is left to draw: ${message}`, path, `use a field that holds ${kind}s`);
    }
    if (!this.isReported) warn("ROWS_SKIPPED", message, path);
    this.isReported = true;
  }

  #isMostly(read: (value: unknown) => number): boolean {
    const { length } = this.table.rows;
    let [lead, found] = [0, false];
    for (let row = 0; row < length; row += Math.ceil(length / 200)) {
      if (isBlank(this.at(row))) continue;
      const readable = !Number.isNaN(read(this.at(row)));
      lead += readable ? 1 : -1;
      found ||= readable;
    }
    return found ? lead >= 0 : !Number.isNaN(read(this.#first()));
  }

  #first(): unknown {
    return this.at(
      Math.max(
        0,
        this.table.rows.findIndex((_, row) => !isBlank(this.at(row))),
      ),
    );
  }

  #inferType(): FieldType {
    const first = this.#first();
    const opens = (read: typeof readNumber) => !Number.isNaN(read(first)) || !Number.isNaN(read(first, true));
    if (opens(readDate) && this.instants.unreadable === 0) return "temporal";
    if (!opens(readNumber) || this.numbers.unreadable > 0) return "nominal";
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
      if (!Number.isInteger(value) || distinct.add(value).size > 12) return "quantitative";
    }
    return distinct.size < (values.length - blank) / 2 ? "ordinal" : "quantitative";
  }

  /** One column keeps to one convention: a decimal comma, or the day first, is taken only if more values fit it. */
  #readEitherWay(read: (value: unknown, otherWay: boolean) => number): Reading {
    const usual = this.#read(read, false);
    if (usual.unreadable === 0) return usual;
    const other = this.#read(read, true);
    return other.unreadable < usual.unreadable ? other : usual;
  }

  #read(read: (value: unknown, otherWay: boolean) => number, otherWay: boolean): Reading {
    const values = new Float64Array(this.table.rows.length);
    let [blank, unreadable] = [0, 0];
    for (let row = 0; row < values.length; row++) {
      const value = this.at(row);
      values[row] = read(value, otherWay);
      if (!Number.isNaN(values[row])) continue;
      if (isBlank(value)) blank++;
      else unreadable++;
    }
    return { values, blank, unreadable };
  }
}
