// Builds XML elements, and writes them as indented text with the namespace declarations that they need.
import { RulingError } from "../diagnostics/index.ts";
import type { XmlAttribute, XmlElement } from "../model/index.ts";
import { XML } from "./namespaces.ts";
import { attributeOf, isElement } from "./xml.ts";

export type Values = Record<string, string | number | boolean | undefined>;
export type Content = XmlElement | string | undefined | false | readonly (XmlElement | undefined)[];

/** A namespace and the prefix that it is written with. */
export interface Vocabulary {
  namespace: string;
  prefix: string;
}

const unqualified: Vocabulary = { namespace: "", prefix: "" };

export function attributesOf(values: Values, { namespace, prefix } = unqualified): XmlAttribute[] {
  const attributes: XmlAttribute[] = [];
  for (const name in values) {
    if (values[name] !== undefined) attributes.push({ name, namespace, prefix, value: String(values[name]) });
  }
  return attributes;
}

export function element(home: Vocabulary, name: string, values: Values = {}, ...content: Content[]): XmlElement {
  const children: XmlElement["children"] = [];
  for (const each of content) {
    if (Array.isArray(each)) for (const child of each) child && children.push(child);
    else if (each) children.push(each as XmlElement | string);
  }
  return { name, namespace: home.namespace, prefix: home.prefix, attributes: attributesOf(values), children };
}

export function xmlText(root: XmlElement): string {
  const lines: string[] = [];
  writeLines(root, "", new Map([["", ""]]).set("xml", XML), lines);
  return lines.join("\n");
}

type Scope = ReadonlyMap<string, string>;

function writeLines(xml: XmlElement, indent: string, outer: Scope, lines: string[]): void {
  for (const comment of xml.comments ?? []) lines.push(`${indent}<!--${comment}-->`);
  if (xml.children.length === 0 || !xml.children.every(isElement)) {
    lines.push(indent + inline(xml, outer, indent === "" ? "\n    " : " "));
    return;
  }
  const { name, tag, scope } = startTag(xml, outer, indent === "" ? "\n    " : " ");
  lines.push(`${indent}${tag}>`);
  for (const child of xml.children) writeLines(child, `${indent}  `, scope, lines);
  lines.push(`${indent}</${name}>`);
}

/** Where an element holds text, white space around its children would become part of that text. */
function inline(xml: XmlElement, outer: Scope, separator = " "): string {
  const { name, tag, scope } = startTag(xml, outer, separator);
  if (xml.children.length === 0) return `${tag}/>`;
  const content = xml.children.map((child) => (isElement(child) ? inline(child, scope) : escapedText(child, xml)));
  return `${tag}>${content.join("")}</${name}>`;
}

function startTag(xml: XmlElement, outer: Scope, separator: string) {
  let scope = outer;
  let own: Map<string, string> | undefined;
  let declared: Map<string, string> | undefined;
  const declare = (prefix: string, namespace: string) => {
    if (scope.get(prefix) === namespace) return;
    own ??= new Map(outer);
    scope = own.set(prefix, namespace);
    declared = (declared ?? new Map()).set(prefix, namespace);
  };
  if (xml.prefixes) for (const [prefix, namespace] of Object.entries(xml.prefixes)) declare(prefix, namespace);
  declare(xml.prefix, xml.namespace);
  let attributes = "";
  for (let { name, namespace, prefix, value } of xml.attributes) {
    if (namespace) {
      while (!prefix || (scope.get(prefix) ?? namespace) !== namespace) prefix = `${prefix || "ns"}_`;
      declare(prefix, namespace);
      name = `${prefix}:${name}`;
    }
    attributes += `${separator}${name}="${escaped(value, /[&<>"\t\n\r]/g, xml)}"`;
  }
  const name = xml.prefix ? `${xml.prefix}:${xml.name}` : xml.name;
  const declarations = Array.from(
    declared ?? [],
    ([prefix, namespace]) => `xmlns${prefix && `:${prefix}`}="${escaped(namespace, /[&<>"]/g, xml)}"`,
  );
  const tag = declared ? `<${name} ${declarations.join(separator)}` : `<${name}`;
  return { name, tag: tag + attributes, scope };
}

function escapedText(text: string, owner: XmlElement): string {
  const isMarkup = text.includes("</") && !/]]>|\r/.test(text);
  return isMarkup ? `<![CDATA[${allowed(text, owner)}]]>` : escaped(text, /[&<>\r]/g, owner);
}

const entities: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

function escaped(text: string, special: RegExp, owner: XmlElement): string {
  return allowed(text, owner).replace(special, (character) => entities[character] ?? `&#${character.charCodeAt(0)};`);
}

/** XML 1.0 has no way to write most control characters, or half of a surrogate pair. */
function allowed(text: string, owner: XmlElement): string {
  const found = /[^\t\n\r\x20-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/u.exec(text);
  if (!found) return text;
  const code = found[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
  const location = { entry: attributeOf(owner, "id") ?? owner.name, text, start: found.index, end: found.index + 1 };
  const hint = `remove it or, in a FEEL string, write \\u${code}`;
  throw new RulingError("conversion-refused", `XML cannot hold the character U+${code}`, location, hint);
}
