// Makes a document's ids valid and unique. An id that had to change stays beside the new one, as `ruling:id`.
import type { XmlAttribute, XmlElement } from "../../model/index.ts";
import { isDiagramNamespace, RULING } from "../namespaces.ts";
import { attributeOf, isElement } from "../xml.ts";
import { attributesOf } from "../xml-writer.ts";
import { type Builder, ruling } from "./builder.ts";

const diagramPointers = ["dmnElementRef", "sourceElement", "targetElement"];

/** The schema allows these boxes an id, and no other attribute. */
const bareBoxes = ["if", "then", "else", "in", "match", "return", "satisfies"];

export class Ids {
  private readonly reserved = new Set<string>();
  private readonly suffixes = new Map<string, number>();
  /** The ids that elements of the document have. */
  readonly used = new Set<string>();

  reserve(id: string): void {
    this.reserved.add(id);
  }

  fresh(hint: string): string {
    const stem = hint
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .replace(/[^\w.-]+/g, "_")
      .replace(/^(?![a-z_])/i, "_");
    let [id, suffix] = [stem, this.suffixes.get(stem) ?? 1];
    while (this.reserved.has(id) || this.used.has(id)) id = `${stem}_${++suffix}`;
    this.suffixes.set(stem, suffix);
    this.used.add(id);
    return id;
  }
}

/** `nodes` are the elements of the graph, which keep an id that they share with another part. */
export function settleIds(root: XmlElement, nodes: XmlElement[], to: Builder): Ids {
  // The editors built on dmn-js, which read DMN 1.3, refuse letters beyond ASCII.
  const valid = to.version === "1.3" ? /^[a-z_][\w.-]*$/i : /^(?![ªµº])[\p{L}_](?:(?![ªµº])[\p{L}\w.-])*$/u;
  const ids = new Ids();
  const renamed = new Map<string, string>();
  const pointers: XmlAttribute[] = [];

  function visit(xml: XmlElement, see: (id: XmlAttribute, owner: XmlElement) => void): void {
    if (xml.namespace !== to.dmn.namespace && !isDiagramNamespace(xml.namespace)) return;
    for (const attribute of xml.attributes) {
      if (attribute.namespace) continue;
      if (attribute.name === "id") see(attribute, xml);
      else if (attribute.name === "href" || diagramPointers.includes(attribute.name)) pointers.push(attribute);
    }
    for (const child of xml.children) if (isElement(child)) visit(child, see);
  }

  function settle(attribute: XmlAttribute, xml: XmlElement): void {
    const id = attribute.value;
    if (valid.test(id) && !ids.used.has(id)) return void ids.used.add(id);
    attribute.value = ids.fresh(id);
    if (!ids.used.has(id) && !renamed.has(id)) renamed.set(id, attribute.value);
    if (bareBoxes.includes(xml.name) || attributeOf(xml, "id", RULING) !== undefined) return;
    xml.attributes.push(...attributesOf({ id }, ruling));
  }

  const identified = new Map<XmlAttribute, XmlElement>();
  for (const node of nodes) {
    const id = node.attributes.find(({ name, namespace }) => name === "id" && !namespace);
    if (id) identified.set(id, node);
  }
  visit(root, (id, owner) => identified.set(id, owner));
  for (const { value } of identified.keys()) ids.reserve(value);
  for (const target of to.pointers.values()) ids.reserve(target);
  for (const [attribute, xml] of identified) settle(attribute, xml);
  to.settleLate = (xml) => visit(xml, settle);

  for (const pointer of pointers) {
    const hash = pointer.name === "href" ? "#" : "";
    const id = pointer.value.startsWith(hash) ? renamed.get(pointer.value.slice(hash.length)) : undefined;
    if (id !== undefined) pointer.value = hash + id;
  }
  for (const [pointer, target] of to.pointers) pointer.value = `#${renamed.get(target) ?? fragment(target)}`;
  return ids;
}

/** An id as the end of an href. */
export const fragment = (id: string) => id.toWellFormed().replace(/[^\p{L}\p{N}_.-]+/gu, encodeURIComponent);
