// Parses XML into plain elements. It expands no entity and fetches nothing.
import { SaxesParser } from "saxes";
import { type DiagnosticCode, RulingError } from "../diagnostics/index.ts";
import type { XmlAttribute, XmlElement } from "../model/index.ts";
import { detach } from "../rows/text.ts";
import { XML } from "./namespaces.ts";
import { placeIn, type Source, type SourceOptions, sourceText } from "./source.ts";

const MAX_DEPTH = 1000;

export interface XmlOptions extends SourceOptions {
  /** Sees each element as it closes. Where it returns true, the element is left out of the tree. */
  consume?: (element: XmlElement, ancestors: readonly XmlElement[]) => boolean;
  /** Sees each element as it opens, with the offset at which its content starts. */
  onOpen?: (element: XmlElement, offset: number) => void;
  /** Sees the namespaces that an element declares, by prefix. */
  onDeclare?: (prefixes: Record<string, string>) => void;
}

type Name = Omit<XmlAttribute, "value">;

/** The prefixes in force, and the names already resolved under them. */
interface Scope {
  outer?: Scope;
  prefixes: Record<string, string>;
  names: Map<string, Name>;
}

/** Gives the root element, or throws a `RulingError` with the line at fault. */
export function parseXml(source: Source, options: XmlOptions = {}): XmlElement {
  const whole = sourceText(source, options);
  const text = whole.trimStart();
  // Resolving each distinct name once, here, is much faster than saxes's own namespace mode.
  const parser = new SaxesParser({ xmlns: false });
  const open: XmlElement[] = [];
  let scope: Scope = { prefixes: { "": "", xml: XML }, names: new Map() };
  const declared: [string, string][] = [];
  let given: XmlAttribute[] = [];
  let comments: string[] | undefined;
  let root: XmlElement | undefined;

  function fail(code: DiagnosticCode, message: string, hint?: string): never {
    const line = parser.line + whole.slice(0, whole.length - text.length).split("\n").length - 1;
    throw new RulingError(
      code,
      message,
      { ...placeIn(options.file), line, character: Math.max(1, parser.column) },
      hint,
    );
  }

  function resolve(qualified: string): Name {
    const known = scope.names.get(qualified);
    if (known) return known;
    const colon = qualified.indexOf(":");
    const prefix = detach(qualified.slice(0, Math.max(colon, 0)));
    let owner: Scope | undefined = scope;
    while (owner && !Object.hasOwn(owner.prefixes, prefix)) owner = owner.outer;
    if (!owner) fail("invalid-xml", `the prefix of "${qualified}" is not declared`, `add xmlns:${prefix}="…"`);
    const name = { name: detach(qualified.slice(colon + 1)), namespace: owner.prefixes[prefix], prefix };
    scope.names.set(qualified, name);
    return name;
  }

  function addText(part: string) {
    if (open.length > 0) open[open.length - 1].children.push(part);
  }

  parser.on("error", ({ message }) => {
    const cause = message.replace(/^\d+:\d+: |\.$/g, "");
    const hint = /entity|character in tag name/.test(cause) ? 'in text, write "<" as &lt; and "&" as &amp;' : undefined;
    fail("invalid-xml", `the XML is not well formed: ${cause}`, hint);
  });
  parser.on("doctype", (doctype) => {
    if (!/<!(ENTITY|ATTLIST)/.test(doctype)) return;
    const hint = "write their values in place, and remove the DOCTYPE";
    fail("xml-entity", "the DOCTYPE declares entities or attribute defaults, which are never expanded", hint);
  });
  parser.on("comment", (comment) => {
    comments ??= [];
    comments.push(detach(comment));
  });
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.on("attribute", ({ name, value }) => {
    if (name === "xmlns" || name.startsWith("xmlns:")) declared.push([name.slice("xmlns:".length), detach(value)]);
    else given.push({ name, namespace: "", prefix: "", value: detach(value) });
  });
  parser.on("opentag", (tag) => {
    if (open.length >= MAX_DEPTH)
      fail("limit-exceeded", `the XML is nested deeper than the limit of ${MAX_DEPTH} elements`);
    const prefixes = declared.length > 0 ? Object.fromEntries(declared.splice(0)) : undefined;
    if (prefixes) {
      scope = { outer: scope, prefixes, names: new Map() };
      options.onDeclare?.(prefixes);
    }
    const attributes = given;
    given = [];
    for (const attribute of attributes) {
      const { name, namespace, prefix } = resolve(attribute.name);
      attribute.name = name;
      if (prefix) Object.assign(attribute, { namespace, prefix });
    }
    const { name, namespace, prefix } = resolve(tag.name);
    const element: XmlElement = { name, namespace, prefix, attributes, children: [] };
    if (prefixes) element.prefixes = prefixes;
    if (comments) [element.comments, comments] = [comments, undefined];
    options.onOpen?.(element, parser.position + whole.length - text.length);
    open.push(element);
  });
  parser.on("closetag", () => {
    const element = open.pop()!;
    element.children = tidy(element.children);
    // Given to the next element, a comment at the end of one decision would move into another.
    if (comments) [element.comments, comments] = [[...(element.comments ?? []), ...comments], undefined];
    if (element.prefixes) scope = scope.outer!;
    if (open.length === 0) root = element;
    else if (!options.consume?.(element, open)) open[open.length - 1].children.push(element);
  });
  parser.write(text).close();
  if (comments) root!.comments = [...(root!.comments ?? []), ...comments];
  return root!;
}

function tidy(children: XmlElement["children"]): XmlElement["children"] {
  let [hasElements, hasText] = [false, false];
  for (const child of children) {
    if (isElement(child)) hasElements = true;
    else if (children.length > 1) hasText ||= child.trim() !== "";
  }
  if (!hasElements)
    return children.length === 0 ? children : [detach(children.length === 1 ? `${children[0]}` : children.join(""))];
  return hasText ? children.map((child) => (isElement(child) ? child : detach(child))) : children.filter(isElement);
}

export const isElement = (child: XmlElement | string): child is XmlElement => typeof child !== "string";

/** The child elements, or those of one local name. */
export function childElements(parent: XmlElement, name?: string): XmlElement[] {
  return parent.children.filter(isElement).filter((child) => name === undefined || child.name === name);
}

/** The value of an attribute; one with no prefix, unless a namespace is given. */
export function attributeOf(element: XmlElement, name: string, namespace = ""): string | undefined {
  return element.attributes.find((each) => each.name === name && each.namespace === namespace)?.value;
}

/** All the text inside an element, untrimmed. */
export function textOf({ children }: XmlElement): string {
  if (children.length === 1 && !isElement(children[0])) return children[0];
  return children.map((child) => (isElement(child) ? textOf(child) : child)).join("");
}
