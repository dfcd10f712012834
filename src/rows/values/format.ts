// The format in which one file writes its numbers and dates, and what its own cells reveal of that.
export type DecimalMark = "." | ",";
export type DateOrder = "dmy" | "mdy" | "ymd";

export interface ValueFormat {
  decimal?: DecimalMark;
  dateOrder?: DateOrder;
  /** The first of the hundred years that a two-digit year stands for. */
  yearsFrom?: number;
  /** While `decimal` is unknown, the mark that is still taken as decimal in a number such as 1.234. */
  presumedDecimal?: DecimalMark;
}

/** A cell that cannot be read until `setting` is given, or that contradicts it. */
export class Ambiguity {
  readonly setting: "decimal" | "dateOrder" | "yearsFrom";
  readonly message: string;

  constructor(setting: Ambiguity["setting"], message: string) {
    this.setting = setting;
    this.message = message;
  }
}

/** Cells that can be read in one way only show how the others are meant: 24/03/2026 settles 03/04/2026. */
export class Evidence {
  readonly decimals = new Set<DecimalMark>();
  readonly dateOrders = new Set<DateOrder>();
  /** The settings that some cell could not be read without, or only by presuming them. */
  readonly missing = new Set<Ambiguity["setting"]>();

  /** Whether reading further cells would settle nothing more. */
  isConclusive({ decimal, dateOrder }: ValueFormat): boolean {
    return (
      (decimal !== undefined || !this.missing.has("decimal") || this.decimals.size > 0) &&
      (dateOrder !== undefined || !this.missing.has("dateOrder") || this.dateOrders.size > 0)
    );
  }

  /** What was given wins. Evidence that points both ways settles nothing. */
  settle(given: ValueFormat): ValueFormat {
    const only = <T>(seen: Set<T>) => (seen.size === 1 ? [...seen][0] : undefined);
    return {
      decimal: given.decimal ?? only(this.decimals),
      dateOrder: given.dateOrder ?? only(this.dateOrders),
      yearsFrom: given.yearsFrom,
      presumedDecimal: this.decimals.size > 1 ? undefined : given.presumedDecimal,
    };
  }
}

/** Spreadsheets separate with semicolons where the comma is their decimal mark. */
export function presumedDecimal(separator: string | undefined): DecimalMark {
  return separator === ";" ? "," : ".";
}

const TRUTHS = new Map([
  ...["true", "yes", "y", "t", "1", "wahr", "vrai", "verdadero", "waar", "vero", "✓", "✔"].map(
    (word) => [word, true] as const,
  ),
  ...["false", "no", "n", "f", "0", "falsch", "faux", "falso", "onwaar", "✗", "✘"].map(
    (word) => [word, false] as const,
  ),
]);

/** A cell of a column that is known to be boolean. Excel saves TRUE and FALSE in its own language. */
export function readBoolean(text: string): boolean | undefined {
  return TRUTHS.get(text) ?? TRUTHS.get(text.trim().toLowerCase());
}
