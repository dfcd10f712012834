// Values in a few words.
import { Decimal, type HostValue } from "ruling";

const MAX_LENGTH = 120;
const MAX_FIELDS = 50;

export const isStructure = (value: unknown): value is Record<string, HostValue> =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Decimal);

/** Stops once it has passed `room` characters, so that a value of any size costs the same. */
function format(value: HostValue | undefined, room: number): string {
  if (typeof value === "string") {
    const text = value.slice(0, Math.max(0, room) + 1);
    return /^(?:null|true|false|-?[\d.]*)$|^\s|\s$/.test(text) ? JSON.stringify(text) : text;
  }
  const isList = Array.isArray(value);
  if (!isList && !isStructure(value)) return String(value ?? null);
  let text = "";
  for (const [name, part] of isList ? value.entries() : Object.entries(value)) {
    if (text.length > room) break;
    text += (text && ", ") + (isList ? "" : `${name}: `);
    text += format(part, room - text.length - 1);
  }
  return isList ? `[${text}]` : `{${text}}`;
}

/** On one line. Text has quotes only where it could be taken for something else. */
export function brief(value: HostValue | undefined, maxLength = MAX_LENGTH): string {
  const formatted = format(value, maxLength + 1);
  const text = isStructure(value) && formatted !== "{}" ? formatted.slice(1, -1) : formatted;
  return text.length > maxLength ? `${text.slice(0, maxLength)}…` : text;
}

function* fieldsIn(structure: Record<string, HostValue>): Generator<string> {
  for (const [name, field] of Object.entries(structure)) {
    if (isStructure(field) && Object.keys(field).length > 0) yield* fieldsIn(field);
    else yield `${name}: ${brief(field)}`;
  }
}

/** On one line, without the names of the structures that hold the fields. */
export function briefFields(value: Record<string, HostValue>): string {
  const fields: string[] = [];
  for (const field of fieldsIn(value)) {
    if (fields.length === MAX_FIELDS) return `${fields.join(", ")}, …`;
    fields.push(field);
  }
  return fields.join(", ");
}
