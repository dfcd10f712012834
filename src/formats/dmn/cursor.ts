// Takes an XML element apart piece by piece, and keeps whatever no field of the model took.
import { type Diagnostic, diagnostic, didYouMean, nearestName } from "../../diagnostics/index.ts";
import type { Element, Reference, XmlAttribute, XmlElement } from "../../model/index.ts";
import { RULING } from "../namespaces.ts";
import { Malformed } from "../shape.ts";
import { placeIn } from "../source.ts";
import { attributeOf, childElements, isElement, textOf } from "../xml.ts";

/** What the reading of one document shares. */
export interface DmnReadState {
  file?: string;
  diagnostics: Diagnostic[];
  /** How many carried expressions enclose this document. */
  depth: number;
  /** Parts that are settled once the whole document is known. */
  references: Reference[];
  qualifiedTypes: { part: Record<string, unknown>; key: string; prefixes?: Record<string, string> }[];
  /** The model's ids, by the XML ids that stand for them. */
  ids: Map<string, string>;
  /** Equal cells share one string. */
  texts: Map<string, string>;
  warned: Set<string>;
  /** Whether malformed logic was kept as XML. */
  keepsXml?: boolean;
  /** In a draft of a later version, what the reader does not know may well bear on the answers. */
  isDraft?: boolean;
}

export function startDmnRead(file: string | undefined, diagnostics: Diagnostic[], depth = 0): DmnReadState {
  const [ids, texts] = [new Map(), new Map()];
  return { file, diagnostics, depth, references: [], qualifiedTypes: [], ids, texts, warned: new Set() };
}

/** Passed over, a misspelling of one of these would let a wrong value through. */
const constraints = ["allowedValues", "typeConstraint", "itemComponent", "typeRef", "isCollection"];

export class Cursor {
  readonly xml: XmlElement;
  readonly state: DmnReadState;
  private attributes: XmlAttribute[];
  private elements: XmlElement[];
  private extensions: XmlElement[] | undefined;
  private comments: string[] | undefined;

  constructor(xml: XmlElement, state: DmnReadState) {
    this.xml = xml;
    this.state = state;
    this.attributes = xml.attributes.slice();
    this.elements = xml.children.filter(isElement);
    this.comments = xml.comments;
  }

  attribute(name: string, namespace = ""): string | undefined {
    const { attributes } = this;
    for (let index = 0; index < attributes.length; index++) {
      const { value, name: found, namespace: owner } = attributes[index];
      if (found !== name || owner !== namespace) continue;
      attributes.copyWithin(index, index + 1).pop();
      return value;
    }
    return undefined;
  }

  flag(name: string, namespace = ""): boolean | undefined {
    const value = this.attribute(name, namespace)?.trim().toLowerCase();
    if (value === undefined || value === "") return undefined;
    if (!/^(true|false|1|0)$/.test(value)) throw new Malformed(`${name} is "${value}", and must be true or false`);
    return value === "true" || value === "1";
  }

  /** Takes the child elements that pass a test. */
  take(wanted: (child: XmlElement) => boolean): XmlElement[] {
    if (this.elements.length === 0) return [];
    const [taken, left]: XmlElement[][] = [[], []];
    for (const child of this.elements) (wanted(child) ? taken : left).push(child);
    this.elements = left;
    return taken;
  }

  named(name: string): XmlElement[] {
    return this.take((child) => child.name === name && child.namespace === this.xml.namespace);
  }

  each<T>(name: string, read: (child: Cursor) => T): T[] {
    return this.named(name).map((child) => {
      const at = new Cursor(child, this.state);
      const value = read(at);
      this.adopt(at.comments);
      return value;
    });
  }

  one<T>(name: string, read: (child: Cursor) => T): T | undefined {
    const found = this.each(name, read);
    if (found.length > 1) throw new Malformed(`<${this.xml.name}> has more than one <${name}>`);
    return found[0];
  }

  required<T>(name: string, read: (child: Cursor) => T): T {
    const found = this.one(name, read);
    if (found === undefined) throw new Malformed(`<${this.xml.name}> has no <${name}>`);
    return found;
  }

  text(name: string): string | undefined {
    const found = this.wrappers(name);
    return found.length === 0 ? undefined : found.map(textOf).join("\n");
  }

  private wrappers(name: string): XmlElement[] {
    const found = this.named(name);
    for (const { comments } of found) this.adopt(comments);
    return found;
  }

  /** An element that becomes no part of its own leaves its comments to this one. */
  adopt(comments: string[] | undefined): void {
    if (comments) this.comments = [...(this.comments ?? []), ...comments];
  }

  /** Takes the extension elements of one name. */
  extension<T>(name: string, namespace: string, read: (child: Cursor) => T): T[] {
    const wanted = (child: XmlElement) => child.name === name && child.namespace === namespace;
    const taken = this.allExtensions().filter(wanted);
    this.extensions = this.allExtensions().filter((child) => !wanted(child));
    return taken.map((child) => read(new Cursor(child, this.state)));
  }

  private allExtensions(): XmlElement[] {
    this.extensions ??= this.wrappers("extensionElements").flatMap((each) => childElements(each));
    return this.extensions;
  }

  /** Completes a part with what every element may carry. Outside logic, `expected` names the children that have no field. */
  finish<const T extends object>(fields: T, expected?: readonly string[]): T & Element {
    const part: Element & Record<string, unknown> = {};
    if (this.attributes.length > 0) {
      const written = this.attribute("id");
      const id = this.attribute("id", RULING) ?? written;
      if (id !== undefined) part.id = id;
      if (written !== undefined && id !== written) this.state.ids.set(written, id!);
    }
    for (const key in fields) {
      const value = fields[key];
      if (value === undefined) continue;
      part[key as string] = value;
      if ((key === "typeRef" || key === "outputTypeRef") && (value as string).includes(":")) {
        this.state.qualifiedTypes.push({ part, key, prefixes: this.xml.prefixes });
      }
    }
    if (this.attributes.length > 0) this.finishAttributes(part);
    if (this.elements.length > 0 || this.extensions) this.finishElements(part, expected);
    if (this.comments) [part.comments, this.comments] = [this.comments, undefined];
    return part as T & Element;
  }

  private finishAttributes(part: Element): void {
    const label = this.attribute("label");
    if (label !== undefined) part.label = label;
    if (this.attributes.length > 0) part.attributes = this.attributes;
    for (const { name } of this.attributes.filter(({ namespace }) => !namespace)) {
      const hint = this.xml.name !== "definitions" && didYouMean(name, constraints);
      if (hint) throw new Malformed(`<${this.xml.name}> has no attribute "${name}"; ${hint}`);
      this.warn(`an attribute "${name}"`);
    }
  }

  private finishElements(part: Element, expected?: readonly string[]): void {
    const description = this.text("description");
    if (description !== undefined) part.description = description;
    if (this.allExtensions().length > 0) part.extensions = this.extensions;
    if (this.elements.length > 0) part.otherElements = this.elements;
    for (const { name: local, namespace, prefix } of this.elements) {
      if (expected?.includes(local)) continue;
      const name =
        namespace === this.xml.namespace ? local : prefix ? `${prefix}:${local}` : `${local} xmlns="${namespace}"`;
      // Inside logic, a misspelt element would silently change the answer.
      if (!expected) throw new Malformed(`<${name}> has no place in <${this.xml.name}>`);
      const meant =
        this.xml.name !== "definitions" && namespace === this.xml.namespace && nearestName(local, constraints);
      if (meant) throw new Malformed(`<${name}> has no place in <${this.xml.name}>; did you mean <${meant}>?`);
      this.warn(`an element <${name}>`);
    }
  }

  private warn(what: string): void {
    const { warned, diagnostics, file, isDraft } = this.state;
    if (isDraft && this.xml.name !== "definitions")
      throw new Malformed(
        `<${this.xml.name}> has ${what}, which is not in DMN 1.6, the last version that Ruling knows`,
      );
    const message = `<${this.xml.name}> has ${what} that DMN does not define; it is kept and has no effect`;
    if (warned.has(message)) return;
    warned.add(message);
    const entry = attributeOf(this.xml, "name") ?? attributeOf(this.xml, "id");
    diagnostics.push(diagnostic("warning", "unknown-property", message, { ...placeIn(file), ...(entry && { entry }) }));
  }
}
