// Builds XML elements, and writes them as indented text with the namespace declarations that they need.
import { RulingError } from "../diagnostics/index.ts";
import { escapeMarkup, NOT_IN_XML } from "../diagnostics/markup.ts";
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

export function attributesOf(values: Values | undefined, { namespace, prefix } = unqualified): XmlAttribute[] {
  const attributes: XmlAttribute[] = [];
  for (const name in values) {
    if (values[name] !== undefined) attributes.push({ name, namespace, prefix, value: String(values[name]) });
  }
  return attributes;
}

export function element(home: Vocabulary, name: string, values?: Values, ...content: Content[]): XmlElement {
  const children: XmlElement["children"] = [];
  for (const each of content) {
    if (Array.isArray(each)) for (const child of each) child && children.push(child);
    else if (each) children.push(each as XmlElement | string);
  }
  return { name, namespace: home.namespace, prefix: home.prefix, attributes: attributesOf(values), children };
}

/** An element whose last children are made one by one as they are written, so that a long table is never held as a tree. */
export interface LongElement extends XmlElement {
  later?: Iterable<XmlElement>;
}

/** The namespaces that `belongsOnRoot` picks are declared there once, and the others wherever they are needed. */
export function xmlText(root: XmlElement, belongsOnRoot: (namespace: string) => boolean = () => false): string {
  return new Printer(belongsOnRoot).document(root);
}

type Scope = ReadonlyMap<string, string>;

interface Tag {
  name: string;
  attributes: string;
  scope: Scope;
  declared?: Map<string, string>;
}

const LINES_A_PIECE = 2000;

class Printer {
  private readonly belongsOnRoot: (namespace: string) => boolean;
  private readonly onRoot = new Map<string, string>();
  private readonly pieces: string[] = [];
  private readonly lines: string[] = [];

  constructor(belongsOnRoot: (namespace: string) => boolean) {
    this.belongsOnRoot = belongsOnRoot;
  }

  /** The root's tag is made last, when all that it must declare is known. */
  document(root: XmlElement): string {
    const tag = this.tagOf(root, new Map([["", ""]]).set("xml", XML), "\n    ");
    const isBlock = holdsOnlyElements(root);
    if (isBlock) this.children(root, "  ", tag.scope);
    const rest = isBlock ? ">" : this.content(root, tag);
    tag.declared = new Map([...(tag.declared ?? []), ...this.onRoot]);
    const head = [...(root.comments ?? []).map(comment), opening(root, tag, "\n    ") + rest];
    return head.concat(this.pieces, this.lines, isBlock ? `</${tag.name}>` : []).join("\n");
  }

  private children({ children, later }: LongElement, indent: string, scope: Scope): void {
    for (const child of children) this.block(child as XmlElement, indent, scope);
    if (later) for (const child of later) this.block(child, indent, scope);
  }

  private block(xml: XmlElement, indent: string, outer: Scope): void {
    // A line is a tree of its parts, which costs the garbage collector until it is joined to others.
    if (this.lines.length >= LINES_A_PIECE) this.pieces.push(this.lines.splice(0).join("\n"));
    if (xml.comments) for (const text of xml.comments) this.lines.push(indent + comment(text));
    const tag = this.tagOf(xml, outer);
    if (!holdsOnlyElements(xml)) return void this.lines.push(indent + opening(xml, tag) + this.content(xml, tag));
    this.lines.push(`${indent}${opening(xml, tag)}>`);
    this.children(xml, `${indent}  `, tag.scope);
    this.lines.push(`${indent}</${tag.name}>`);
  }

  /** All after the attributes. Where an element holds text, white space around its children would become part of it. */
  private content(xml: XmlElement, { name, scope }: Tag): string {
    if (xml.children.length === 0) return "/>";
    let text = ">";
    for (const child of xml.children) {
      if (isElement(child)) {
        const tag = this.tagOf(child, scope);
        text += (child.comments?.map(comment).join("") ?? "") + opening(child, tag) + this.content(child, tag);
      } else text += escapedText(child, xml);
    }
    return `${text}</${name}>`;
  }

  private tagOf(xml: XmlElement, scope: Scope, separator = " "): Tag {
    const tag: Tag = { name: xml.prefix ? `${xml.prefix}:${xml.name}` : xml.name, attributes: "", scope };
    for (const prefix in xml.prefixes) this.declare(tag, prefix, xml.prefixes[prefix], false);
    this.declare(tag, xml.prefix, xml.namespace);
    for (let { name, namespace, prefix, value } of xml.attributes) {
      if (namespace) {
        while (!prefix || (this.bound(tag, prefix) ?? namespace) !== namespace) prefix = `${prefix || "ns"}_`;
        this.declare(tag, prefix, namespace);
        name = `${prefix}:${name}`;
      }
      tag.attributes += `${separator}${name}="${escapeMarkup(allowed(value, xml))}"`;
    }
    return tag;
  }

  private bound({ scope }: Tag, prefix: string): string | undefined {
    return scope.get(prefix) ?? this.onRoot.get(prefix);
  }

  private declare(tag: Tag, prefix: string, namespace: string, mayMove = true): void {
    const bound = this.bound(tag, prefix);
    if (bound === namespace) return;
    if (mayMove && bound === undefined && this.belongsOnRoot(namespace)) return void this.onRoot.set(prefix, namespace);
    tag.scope = new Map(tag.scope).set(prefix, namespace);
    tag.declared = (tag.declared ?? new Map()).set(prefix, namespace);
  }
}

const comment = (text: string) => `<!--${text}-->`;
const holdsOnlyElements = ({ children, later }: LongElement) =>
  (children.length > 0 || later !== undefined) && children.every(isElement);

function opening(xml: XmlElement, { name, attributes, declared }: Tag, separator = " "): string {
  if (!declared?.size) return `<${name}${attributes}`;
  const declarations = Array.from(
    declared,
    ([prefix, namespace]) => `xmlns${prefix && `:${prefix}`}="${escapeMarkup(allowed(namespace, xml))}"`,
  );
  return `<${name} ${declarations.join(separator)}${attributes}`;
}

function escapedText(text: string, owner: XmlElement): string {
  const isMarkup = text.includes("</") && !/]]>|\r/.test(text);
  return isMarkup ? `<![CDATA[${allowed(text, owner)}]]>` : escapeMarkup(allowed(text, owner), "content");
}

/** Refuses a character that XML cannot hold, since replacing it would change the model. */
function allowed(text: string, owner: XmlElement): string {
  const start = text.search(NOT_IN_XML);
  if (start < 0) return text;
  const code = text.charCodeAt(start).toString(16).toUpperCase().padStart(4, "0");
  const location = { entry: attributeOf(owner, "id") ?? owner.name, text, start, end: start + 1 };
  const hint = `remove it or, in a FEEL string, write \\u${code}`;
  throw new RulingError("conversion-refused", `XML cannot hold the character U+${code}`, location, hint);
}
