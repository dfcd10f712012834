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
}

export interface SheetTable extends Grid {
  location: SheetRows["location"];
  settings: Partial<Record<Setting, Placed>>;
  columns: SheetColumn[];
  /** Whether it has the full layout of an export, where a first column names the rows above the header. */
  full: boolean;
}

/** A column whose role may not be known yet. */
export type Draft = Omit<SheetColumn, "role"> & { role?: Role };

export function placeOf({ location }: Pick<SheetRows, "location">, column: number, line: number): Location {
  return { ...location, cell: cellName(column, line) };
}

export function unclear(message: string, location: Location, hint?: string): RulingError {
  return new RulingError("unclear-table", message, location, hint);
}
