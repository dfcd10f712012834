// The parts of a decision table as they stand in a sheet, before any cell is given a meaning.
import { type Location, RulingError } from "../../diagnostics/index.ts";
import { cellName, type Grid } from "../../rows/cell.ts";
import type { Merge } from "../../rows/xlsx/merged.ts";
import type { Role, Setting } from "./vocabulary.ts";

export interface SheetRows extends Grid {
  location: { file?: string; sheet?: string };
  merged: Merge[];
  /** Whether a row can be short of cells, as in CSV, where that puts the later cells in the wrong columns. */
  ragged?: boolean;
  /** Where rows and columns were rearranged, the cell of the sheet that each came from. */
  addressOf?(column: number, line: number): string;
  hasDoubleLine?(column: number, line: number, side: "right" | "below"): boolean;
}

/** A cell's text and place. */
export interface Placed {
  text: string;
  location: Location;
}

export const TRAITS = ["Type", "Allowed", "Default", "Label"] as const;
export type Trait = (typeof TRAITS)[number];

export interface SheetColumn {
  index: number;
  role: Role;
  header: Placed;
  traits: Partial<Record<Trait, Placed>>;
  /** Whether only its name, such as Description, makes it a note. */
  isNoteByName?: boolean;
}

export interface SheetTable extends Grid, Pick<SheetRows, "location" | "addressOf"> {
  settings: Partial<Record<Setting, Placed>>;
  columns: SheetColumn[];
  /** Whether it has the full layout of an export, where a first column names the rows above the header. */
  full: boolean;
  /** The single cell above it. */
  title?: Placed;
  /** Whether it is drawn as DMN draws it, so that its title is its name. */
  isDrawn?: boolean;
  /** Inputs that only its formulas use, beside those that its settings list. */
  otherInputs?: string[];
}

/** A column whose role may not be known yet. */
export type Draft = Omit<SheetColumn, "role"> & { role?: Role };

export function placeOf(sheet: Pick<SheetRows, "location" | "addressOf">, column: number, line: number): Location {
  return { ...sheet.location, cell: (sheet.addressOf ?? cellName)(column, line) };
}

export const CONDITIONAL = /^if\s.*\sthen\s.*\selse\s/s;

/** Whether the text could name an input or an output. */
export const isName = (text: string): boolean => /^[\p{L}_]/u.test(text) && !/[<>≤≥]/.test(text);

/** What only an input's cell can be. */
export const isComparison = (text: string): boolean => /^(?:[<>≤≥≠]|[[(\]].*\d\s*\.\.)/.test(text);

/** Also a range with a dash, which an output could hold as text. */
export const isTest = (text: string): boolean =>
  isComparison(text) || /^\d[\d.,]*\s*(?:–|-|\.\.)\s*\d[\d.,]*$/.test(text);

export function unclear(message: string, location: Location, hint?: string): RulingError {
  return new RulingError("unclear-table", message, location, hint);
}
