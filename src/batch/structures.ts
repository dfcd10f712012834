// Reads a cell as a value of any shape: a list or a structure as well as a plain value.

import { readTemporal } from "../feel/host/read.ts";
import { setEntry } from "../feel/host/write.ts";
import { Fault } from "../feel/values/fault.ts";
import { parseCellJson } from "../rows/blocks.ts";
import { type Cell, isRecord, nameFinder } from "../rows/cell.ts";
import { type CellReader, cellReader } from "../rows/values/cell-reader.ts";
import type { Evidence, ValueFormat } from "../rows/values/format.ts";
import { type Shape, untyped } from "./shapes.ts";

/**
 * A list or a structure is JSON in its cell. A list of plain values may also be typed as `a, b` or `a; b`.
 * Dates are read as ISO text, unless the reader `isForModel` and the model has no type that would convert that.
 */
export function shapeReader(
  shape: Shape,
  file: { typed: boolean; valueFormat: ValueFormat; isForModel?: boolean },
  evidence?: Evidence,
): CellReader {
  const { kind, temporalKinds } = shape;
  const { typed, valueFormat } = file;
  const scalar = cellReader(kind === "list" || kind === "context" ? "any" : kind, valueFormat, evidence);
  if (temporalKinds && file.isForModel)
    return (cell) => {
      const text = scalar(cell);
      return typeof text === "string" ? ((readTemporal(text, temporalKinds) as Cell | undefined) ?? text) : text;
    };
  if (kind === "string" && typed) return (cell) => (typeof cell === "string" ? cell : scalar(cell));
  if (kind !== "list" && kind !== "context" && kind !== "any") return scalar;

  // Types nest deeply and share their parts, so the readers of these are made when they are first needed.
  const readers = new Map<Shape, CellReader>();
  const readerOf = (part: Shape) =>
    readers.get(part) ?? readers.set(part, shapeReader(part, { ...file, typed: true }, evidence)).get(part)!;
  let looseItem: CellReader | undefined;
  const fieldNamed = nameFinder(shape.fields.keys());

  function list(cells: Cell[], read: CellReader): Cell | Fault {
    const items = cells.map((item) => read(item));
    return items.find((item) => item instanceof Fault) ?? (items as Cell[]);
  }

  function structured(cell: Cell): Cell | Fault {
    if (Array.isArray(cell) && shape.item) return list(cell, readerOf(shape.item));
    if (!isRecord(cell) || shape.fields.size === 0) return cell;
    // The row's own record goes to the output as it is, so one that must change is copied.
    let record = cell;
    for (const key in cell) {
      const match = shape.fields.has(key) ? key : fieldNamed(key);
      if (match === undefined || (match !== key && Object.hasOwn(cell, match))) continue;
      const value = readerOf(shape.fields.get(match)!)(cell[key]);
      if (value instanceof Fault) return new Fault(value.code, `${match}: ${value.message}`, value.hint);
      if (value === cell[key] && match === key) continue;
      if (record === cell) record = { ...cell };
      if (match !== key) delete record[key];
      setEntry(record, match, value);
    }
    return record;
  }

  return (cell) => {
    if (typeof cell !== "string") return structured(cell ?? null);
    if (typed && kind === "any") return cell;
    const text = cell.trim();
    const json = text[0] === "[" || text[0] === "{" ? parseCellJson(text) : undefined;
    if (json && "value" in json) return structured(json.value);
    if (kind === "any" || text === "") return scalar(cell);
    if (json || kind === "context")
      return new Fault("invalid-cell", json?.fault ?? "a structure must be written as JSON");
    const isOfNumbers = shape.item?.kind === "number" || shape.item?.kind === "any";
    if (isOfNumbers && valueFormat.decimal !== "," && /^-?\d+(?:,\d+)+$/.test(text)) {
      const hint = `write [${text}] for several, or --decimal comma where the comma is the decimal mark`;
      return new Fault("ambiguous-cell", `"${text}" could be one number or several`, hint);
    }
    looseItem ??= shapeReader(shape.item ?? untyped(), { ...file, typed: false }, evidence);
    return list(text.split(text.includes(";") ? ";" : shape.item?.kind === "string" ? "," : /,\s/), looseItem);
  };
}
