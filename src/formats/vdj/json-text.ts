// Prints a VDJ document so that it diffs well: a rule, a variable or a column takes one line.
import { RulingError } from "../../diagnostics/index.ts";
import { MAX_DEPTH } from "./fields.ts";

const MAX_LINE_LENGTH = 100;

export function jsonText(value: unknown, indent = "", depth = 0): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (depth > MAX_DEPTH && !Array.isArray(value)) {
    throw new RulingError("limit-exceeded", `the VDJ would be nested deeper than the limit of ${MAX_DEPTH} objects`);
  }
  if (indent !== "" && isFlat(value)) {
    const line = oneLine(value);
    if (line.length <= MAX_LINE_LENGTH || ("when" in value && "then" in value)) return line;
  }
  const inner = `${indent}  `;
  const lines = Array.isArray(value)
    ? value.map((item) => inner + jsonText(item, inner, depth))
    : Object.entries(value).map(([key, item]) => `${inner}${JSON.stringify(key)}: ${jsonText(item, inner, depth + 1)}`);
  return Array.isArray(value) ? `[\n${lines.join(",\n")}\n${indent}]` : `{\n${lines.join(",\n")}\n${indent}}`;
}

const isScalar = (value: unknown) => typeof value !== "object" || value === null;

function isFlat(value: object): boolean {
  return Object.values(value).every((item) => isScalar(item) || (Array.isArray(item) && item.every(isScalar)));
}

function oneLine(value: unknown): string {
  if (isScalar(value)) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(oneLine).join(", ")}]`;
  const entries = Object.entries(value as object).map(([key, item]) => `${JSON.stringify(key)}: ${oneLine(item)}`);
  return entries.length === 0 ? "{}" : `{ ${entries.join(", ")} }`;
}
