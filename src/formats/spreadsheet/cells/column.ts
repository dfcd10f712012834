// What the readers of a cell are told of its column, and what they give back.
import type { Names } from "../names.ts";
import type { Typed, TypedColumn } from "./values.ts";

export interface CellColumn extends TypedColumn {
  isInput: boolean;
  /** The names that a formula may use. */
  names: Names;
  /** Whether a formula may also use names that only the rest of the model can tell. */
  open: boolean;
  /** Whether the sheet or the model gives the column's type, so that its cells did not decide it. */
  isTypeStated?: boolean;
  /** The headers of the table's columns of text, which arithmetic cannot use. */
  textInputs?: ReadonlySet<string>;
  /** Whether the table has the layout that version 0.1 exported. */
  isFormat1?: boolean;
}

export interface ReadCell extends Typed {
  /** How it was read. */
  as: "blank" | "value" | "formula" | "words";
  language?: string;
  uses?: string[];
  warning?: { message: string; hint: string };
}
