// Builds the XML elements of a model's parts: the reverse of the cursor.
import { type Diagnostic, diagnostic, type Location } from "../../diagnostics/index.ts";
import type { DmnVersion, Element, XmlAttribute, XmlElement } from "../../model/index.ts";
import { BIODI, dmnNamespace, dmnVersionOf, isDiagramNamespace, RULING } from "../namespaces.ts";
import { isElement } from "../xml.ts";
import { attributesOf, type Content, element, type Values, type Vocabulary } from "../xml-writer.ts";

export const ruling: Vocabulary = { namespace: RULING, prefix: "ruling" };

/** Attributes of diagrams that came with a later version. An earlier one keeps them in Ruling's namespace. */
const laterAttributes = new Map<string, DmnVersion>([
  ["sourceElement", "1.3"],
  ["targetElement", "1.3"],
  ["useAlternativeInputDataShape", "1.5"],
]);

/** dmn-js reserves this prefix for a later namespace, and cannot save a file that binds it to the first. */
const freePrefix = (prefix: string, namespace: string) =>
  prefix === "biodi" && namespace === BIODI ? "biodi1" : prefix;

export interface Extras {
  /** Attributes in Ruling's namespace. */
  ruling?: Values;
  extensions?: XmlElement[];
  /** Where the element is not DMN's own. */
  home?: Vocabulary;
}

export class Builder {
  readonly version: DmnVersion;
  readonly dmn: Vocabulary;
  /** The earliest version that has a place for all that was built. */
  needed: DmnVersion = "1.2";
  /** The part of the model that is being built. */
  location: Location = {};
  /** True where the XML travels as text for Ruling alone, and so need not be valid DMN. */
  isPrivate = false;
  /** The file that the model came from was of another version, whose name for FEEL other tools would refuse. */
  renamesFeel = false;
  /** DMN 1.3 is being written for a model of another version, or on request: then it is meant for dmn-js. */
  isForEditors = false;
  readonly diagnostics: Diagnostic[] = [];
  /** Each href that points into the model, with the model's id for its target. */
  readonly pointers = new Map<XmlAttribute, string>();
  /** Settles the ids of an element that is made only as the document is printed. */
  settleLate: (xml: XmlElement) => void = () => {};

  constructor(version: DmnVersion, prefix = "") {
    this.version = version;
    this.dmn = { namespace: dmnNamespace(version, "MODEL"), prefix };
  }

  /** Whether the version being written has the features that came with `version`. */
  has(version: DmnVersion): boolean {
    if (version > this.needed) this.needed = version;
    return this.version >= version;
  }

  carried(what: string): void {
    const message = `DMN ${this.version} has no place for ${what}, so it is kept in an extension that only Ruling reads`;
    this.diagnostics.push(diagnostic("warning", "conversion-carried", message, this.location));
  }

  language(name: string | undefined): string | undefined {
    const isRenamed = name && this.renamesFeel && /\/spec\/(DMN\/(\d+\/)?FEEL|FEEL\/20140401)\/?$/.test(name);
    return isRenamed ? dmnNamespace(this.version, "FEEL") : name;
  }

  plain(name: string, values?: Values, ...content: Content[]): XmlElement {
    return element(this.dmn, name, values, ...content);
  }

  text(name: string, text: string | undefined): XmlElement | undefined {
    return text === undefined ? undefined : element(this.dmn, name, undefined, text);
  }

  /** The element of a part, with all that any part may carry but its `otherElements`, whose place varies. */
  part(name: string, part: Element, values: Values, content: Content[] = [], extras?: Extras): XmlElement {
    const home = extras?.home ?? this.dmn;
    const xml = element(home, name, { id: part.id, ...values, label: part.label }, ...content);
    if (part.extensions || extras?.extensions) {
      const extensions = [...this.kept(part.extensions), ...(extras?.extensions ?? [])];
      if (extensions.length > 0) xml.children.unshift(element(home, "extensionElements", undefined, extensions));
    }
    if (part.description !== undefined) xml.children.unshift(element(home, "description", undefined, part.description));
    if (part.attributes) xml.attributes.push(...part.attributes.map((attribute) => ({ ...attribute })));
    if (extras?.ruling) xml.attributes.push(...attributesOf(extras.ruling, ruling));
    if (part.comments) xml.comments = part.comments;
    return xml;
  }

  /** The same, for a part in which DMN has no place for other elements. */
  leaf(name: string, part: Element, values: Values, content: Content[] = [], extras?: Extras): XmlElement {
    return this.part(
      name,
      part,
      values,
      part.otherElements ? [...content, this.kept(part.otherElements)] : content,
      extras,
    );
  }

  /** Copies of elements that were kept as XML, moved to the version being written. */
  kept(elements: readonly XmlElement[] = []): XmlElement[] {
    return elements.map((xml) => ({
      ...xml,
      namespace: this.current(xml.namespace),
      prefix: freePrefix(xml.prefix, xml.namespace),
      prefixes: xml.prefixes && this.prefixes(xml.prefixes),
      attributes: xml.attributes.map((attribute) => this.keptAttribute(attribute, xml)),
      children: xml.children.map((child) => (isElement(child) ? this.kept([child])[0] : child)),
    }));
  }

  prefixes(prefixes: Record<string, string>): Record<string, string> {
    return Object.fromEntries(
      Object.entries(prefixes).map(([prefix, name]) => [freePrefix(prefix, name), this.current(name)]),
    );
  }

  private current(namespace: string): string {
    if (dmnVersionOf(namespace)) return this.dmn.namespace;
    return isDiagramNamespace(namespace) ? dmnNamespace(this.version, "DMNDI") : namespace;
  }

  private keptAttribute(attribute: XmlAttribute, owner: XmlElement): XmlAttribute {
    const since = laterAttributes.get(attribute.name);
    if (!since || !isDiagramNamespace(owner.namespace) || !["", RULING].includes(attribute.namespace)) {
      return { ...attribute };
    }
    return { ...attribute, ...(this.has(since) ? { namespace: "", prefix: "" } : ruling) };
  }

  /** Moves an element that DMN does not allow in its place to Ruling's namespace, to stand among the extensions. */
  asExtension(xml: XmlElement): XmlElement {
    if (xml.namespace !== this.dmn.namespace) return xml;
    const children = xml.children.map((child) => (isElement(child) ? this.asExtension(child) : child));
    return { ...xml, ...ruling, children };
  }
}
