// Reads the properties of one JSON object by their types, and reports those that nothing read.

import { type Diagnostic, diagnostic, listed, misspellingOf, RulingError } from "../../diagnostics/index.ts";
import { isRecord } from "../../feel/host/json.ts";
import type { Element, XmlAttribute } from "../../model/index.ts";
import { RULING } from "../namespaces.ts";
import { defined, Malformed } from "../shape.ts";
import { placeIn } from "../source.ts";

export const MAX_DEPTH = 300;

/**
 * The attribute that records where a document spells something otherwise than the writer would: an empty array, a
 * short hit policy, a default left out. It holds JSON, where `false` marks an absent property.
 */
const SPELLING = "vdjSpelling";
export const isSpelling = ({ name, namespace }: XmlAttribute) => name === SPELLING && namespace === RULING;

export interface VdjReadState {
  file?: string;
  diagnostics: Diagnostic[];
  /** The unknown properties that were named, by their path less its indexes. */
  warned: Set<string>;
}

/** Makes its part malformed. It has been reported already. */
export class UnknownProperty extends Malformed {
  readonly diagnostic: Diagnostic;

  constructor(found: Diagnostic) {
    super(`${found.message}; ${found.hint}`);
    this.diagnostic = found;
  }
}

/** Wherever one of these stands, its author expects it to bear on the answers. */
const constraints = ["allowed_values", "type_constraint", "type_ref", "is_collection", "hit_policy", "default_value"];

/** VDJ's names for what DMN's XML calls otherwise. */
const DMN_NAMES = new Map([
  ["inputvalues", "values"],
  ["outputvalues", "values"],
  ["defaultoutputentry", "default_value"],
  ["defaultoutput", "default_value"],
  ["inputentries", "when"],
  ["outputentries", "then"],
  ["inputexpression", "expression"],
]);
/** Other tools switch a rule off by one of these properties, with this value. */
const SWITCHES = new Map([
  ["enabled", false],
  ["active", false],
  ["disabled", true],
]);

const isEmpty = (value: unknown) => !value || (Array.isArray(value) && value.length === 0);

export function wrongType(path: string, expected: string, value: unknown): Malformed {
  if (value === undefined) return new Malformed(`${path} is missing`);
  const found = value === null ? "null" : Array.isArray(value) ? "an array" : isRecord(value) ? "an object" : null;
  return new Malformed(`${path} must be ${expected}, and is ${found ?? `a ${typeof value}`}`);
}

export class Fields {
  readonly json: Record<string, unknown>;
  readonly path: string;
  readonly state: VdjReadState;
  private readonly depth: number;
  private readonly asked: string[] = [];
  private spelling: Record<string, unknown> | undefined;

  constructor(json: unknown, path: string, state: VdjReadState, depth = 0) {
    if (depth > MAX_DEPTH) {
      const message = `the document is nested deeper than the limit of ${MAX_DEPTH} objects`;
      throw new RulingError("limit-exceeded", message, { ...placeIn(state.file), entry: `${path.slice(0, 60)}…` });
    }
    if (!isRecord(json)) throw wrongType(path, "an object", json);
    this.json = json;
    this.path = path;
    this.state = state;
    this.depth = depth;
  }

  pathTo(key: string): string {
    return this.path ? `${this.path}.${key}` : key;
  }

  inner(json: unknown, path: string): Fields {
    return new Fields(json, path, this.state, this.depth + 1);
  }

  private typed<T>(key: string, expected: string, fits: (value: unknown) => boolean): T | undefined {
    this.asked.push(key);
    const value = this.json[key] ?? undefined;
    if (value !== undefined && !fits(value)) throw wrongType(this.pathTo(key), expected, value);
    return value as T | undefined;
  }

  string(key: string): string | undefined {
    return this.typed(key, "a string", (value) => typeof value === "string");
  }

  required(key: string): string {
    const value = this.string(key);
    if (value === undefined) throw wrongType(this.pathTo(key), "a string", this.json[key]);
    return value;
  }

  /** A type's name, without the prefix that a converter may have left on it from DMN 1.1. */
  type(key: string): string | undefined {
    return this.string(key)?.replace(/^feel:/, "");
  }

  boolean(key: string): boolean | undefined {
    return this.typed(key, "true or false", (value) => typeof value === "boolean");
  }

  integer(key: string): number | undefined {
    return this.typed(key, "a whole number", Number.isSafeInteger);
  }

  object<T>(key: string, read: (at: Fields) => T): T | undefined {
    const value = this.typed(key, "an object", isRecord);
    return value === undefined ? undefined : read(this.inner(value, this.pathTo(key)));
  }

  array(key: string): unknown[] {
    const value = this.typed<unknown[]>(key, "an array", Array.isArray);
    if (this.json[key] === null || value?.length === 0) this.spell(key, this.json[key]);
    return value ?? [];
  }

  objects<T>(key: string, read: (at: Fields) => T): T[] {
    return Array.from(this.array(key), (item, index) => read(this.inner(item, `${this.pathTo(key)}[${index}]`)));
  }

  strings(key: string): string[] {
    return Array.from(this.array(key), (item, index) => {
      if (typeof item !== "string") throw wrongType(`${this.pathTo(key)}[${index}]`, "a string", item);
      return item;
    });
  }

  spell(key: string, value: unknown): void {
    this.spelling = { ...this.spelling, [key]: value };
  }

  /** The hint for an unknown property that cannot be passed over, since it is nearly a known one, or a misplaced one. */
  private correctionOf(key: string): string | undefined {
    const isShortFor = (known: string) => this.json[known] === undefined && known.split("_").includes(key);
    const fromDmn = DMN_NAMES.get(key.toLowerCase().replace(/[-_]/g, ""));
    const meant =
      misspellingOf(key, this.asked) ??
      this.asked.find((known) => known === fromDmn || (key !== "id" && isShortFor(known)));
    if (meant) return `did you mean "${meant}"?`;
    if (this.asked.includes("then") && SWITCHES.get(key) === this.json[key]) return "to switch a rule off, delete it";
    const misplaced = constraints.includes(key) ? key : misspellingOf(key, constraints);
    if (!misplaced || !this.json[key]) return undefined;
    return `"${misplaced}" belongs elsewhere; here VDJ has ${listed(this.asked, this.asked.length)}`;
  }

  /** `logic` is the property that should hold the part's logic. Where that is absent, an unknown one probably holds it. */
  finish<const T extends object>(fields: T, logic?: string): T & Element {
    let refusal: UnknownProperty | undefined;
    for (const key of Object.keys(this.json)) {
      if (this.asked.includes(key) || this.json[key] === undefined) continue;
      const location = { ...placeIn(this.state.file), entry: this.pathTo(key) };
      // One warning serves for a property that each of a table's rules has.
      const place = location.entry.replace(/\.rules\[\d+]/, ".rules");
      if (this.state.warned.has(place) && SWITCHES.get(key) !== this.json[key]) continue;
      const lacksLogic = logic !== undefined && isEmpty(this.json[logic]) && !/^(?:x[-_]|[$_])/.test(key);
      const hint =
        this.correctionOf(key) ?? (lacksLogic ? `the logic belongs in "${logic}", which is absent` : undefined);
      const message = `VDJ has no property "${key}" here${hint ? "" : ", so it is ignored"}`;
      const found = diagnostic(hint ? "error" : "warning", "unknown-property", message, location, hint);
      this.state.diagnostics.push(found);
      if (hint) refusal ??= new UnknownProperty(found);
      else this.state.warned.add(place);
    }
    if (refusal) throw refusal;
    const part: T & Element = defined(fields);
    if (this.spelling) {
      part.attributes = [{ name: SPELLING, namespace: RULING, prefix: "ruling", value: JSON.stringify(this.spelling) }];
    }
    return part;
  }
}

export const unlessEmpty = <T>(items: T[]) => (items.length > 0 ? items : undefined);
