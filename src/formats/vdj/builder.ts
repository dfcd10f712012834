// Builds the JSON objects of a model's parts, and keeps count of what VDJ has no place for.
import { type Diagnostic, diagnostic, type Location, type Severity } from "../../diagnostics/index.ts";
import type { Element, XmlAttribute, XmlElement } from "../../model/index.ts";
import { RULING } from "../namespaces.ts";
import { count } from "../shape.ts";
import { isObject, SPELLING } from "./fields.ts";

export type Json = Record<string, unknown>;

const qualified = ({ prefix, name }: XmlAttribute | XmlElement) => (prefix ? `${prefix}:${name}` : name);
const isSpelling = ({ name, namespace }: XmlAttribute) => name === SPELLING && namespace === RULING;

/** How the VDJ document that a part came from spelt its properties. */
export function spellingOf(part: Element): Json {
  const recorded = part.attributes?.find(isSpelling);
  try {
    const spelling: unknown = recorded && JSON.parse(recorded.value);
    return isObject(spelling) ? spelling : {};
  } catch {
    return {};
  }
}

export class Builder {
  /** The part of the model that is being built. */
  location: Location = {};
  /** Whether an expression marked as FEEL means the same with no mark. */
  readonly isFeelDefault: boolean;
  private readonly warnings: Diagnostic[] = [];
  private readonly dropped = new Map<string, { number: number; names: Set<string> }>();

  constructor(isFeelDefault: boolean) {
    this.isFeelDefault = isFeelDefault;
  }

  drop(noun: string, name?: string): void {
    const tally = this.dropped.get(noun) ?? { number: 0, names: new Set() };
    tally.number++;
    if (name !== undefined) tally.names.add(name);
    this.dropped.set(noun, tally);
  }

  carried(what: string, how: string, severity: Severity = "warning"): void {
    const message = `VDJ has no place for ${what}, so ${how}`;
    this.warnings.push(diagnostic(severity, "conversion-carried", message, this.location));
  }

  /** Counts all that a part carries beside its meaning, less what `json` holds. */
  dropExtras(part: Element | undefined, json: Json = {}): void {
    if (!part) return;
    for (const key of ["id", "label", "description"] as const) if (part[key] && !(key in json)) this.drop(key);
    for (const each of part.attributes ?? []) if (!isSpelling(each)) this.drop("attribute", qualified(each));
    for (const each of part.extensions ?? []) this.drop("extension element", qualified(each));
    for (const each of part.otherElements ?? []) this.drop("element", qualified(each));
    for (const _ of part.comments ?? []) this.drop("comment");
  }

  /** Completes a part's object. An empty array is left out, unless the part's own document had it. */
  part(part: Element, fields: Json, required: readonly string[] = []): Json {
    this.dropExtras(part, fields);
    const spelling = spellingOf(part);
    const json: Json = {};
    for (const key in fields) {
      const [value, spelt] = [fields[key], spelling[key]];
      if (Array.isArray(value) && value.length === 0) {
        if (spelt === null) json[key] = null;
        else if (Array.isArray(spelt) || required.includes(key)) json[key] = value;
      } else if (value !== undefined) json[key] = value;
    }
    return json;
  }

  diagnostics(): Diagnostic[] {
    if (this.dropped.size === 0) return this.warnings;
    const parts = Array.from(this.dropped, ([noun, { number, names }]) => {
      return count(number, noun) + (names.size > 0 ? ` (${[...names].join(", ")})` : "");
    });
    const message = `dropped what VDJ has no place for: ${parts.join("; ")}`;
    return [...this.warnings, diagnostic("warning", "conversion-dropped", message)];
  }
}
