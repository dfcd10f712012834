// Fits a diagram to the editors built on dmn-js, which read DMN 1.3 alone and lose what they do not understand.
import type { XmlElement } from "../../model/index.ts";
import { RULING } from "../namespaces.ts";
import { attributeOf, childElements, isElement } from "../xml.ts";
import { attributesOf, element, type Vocabulary } from "../xml-writer.ts";
import { ruling } from "./builder.ts";

export const di = { namespace: "http://www.omg.org/spec/DMN/20180521/DI/", prefix: "di" };

/** Moves what these editors would lose to Ruling's namespace, or back from it. Tells whether a style was moved there. */
export function fitToEditors(parent: XmlElement, isForEditors: boolean): boolean {
  let hasMoved = false;
  for (const part of childElements(parent).filter(({ name }) => /^DMN(Diagram|Shape|Edge|Label|Style)$/.test(name))) {
    guardImportedShape(part, isForEditors);
    if (isForEditors) hasMoved = shelveStyle(part) || hasMoved;
    else returnStyle(part);
    hasMoved = fitToEditors(part, isForEditors) || hasMoved;
  }
  return hasMoved;
}

/** They drop a pointer into an imported model, and keep a copy of it. */
function guardImportedShape(part: XmlElement, isForEditors: boolean): void {
  const [own, copy] = [attributeOf(part, "dmnElementRef"), attributeOf(part, "dmnElementRef", RULING)];
  if (copy !== undefined) {
    part.attributes = part.attributes.filter(({ name, namespace }) => name !== "dmnElementRef" || !namespace);
    if (own === undefined) part.attributes.push(...attributesOf({ dmnElementRef: copy }));
  }
  const dmnElementRef = own ?? copy;
  if (isForEditors && dmnElementRef?.includes(":")) part.attributes.push(...attributesOf({ dmnElementRef }, ruling));
}

/** They read neither an element's own style nor a shared style's colours. */
function shelveStyle(part: XmlElement): boolean {
  const isStyle = (child: XmlElement | string) => isElement(child) && /^(DMNStyle|\w+Color)$/.test(child.name);
  const styles = childElements(part).filter(isStyle);
  if (styles.length === 0) return false;
  const [extension = element(di, "extension")] = childElements(part, "extension");
  extension.children.push(...styles.map((style) => moved(style, ruling)));
  part.children = [extension, ...part.children.filter((child) => child !== extension && !isStyle(child))];
  return true;
}

function returnStyle(part: XmlElement): void {
  const [extension] = childElements(part, "extension");
  const isShelved = (child: XmlElement | string) => isElement(child) && child.namespace === RULING;
  if (!extension?.children.some(isShelved)) return;
  const styles = childElements(extension).filter(isShelved);
  extension.children = extension.children.filter((child) => !isShelved(child));
  part.children = [
    ...(extension.children.length > 0 ? [extension] : []),
    ...styles.map((style) => moved(style, part)),
    ...part.children.filter((child) => child !== extension),
  ];
}

function moved(xml: XmlElement, { namespace, prefix }: Vocabulary): XmlElement {
  const children = xml.children.map((child) =>
    isElement(child) && child.namespace === xml.namespace ? moved(child, { namespace, prefix }) : child,
  );
  return { ...xml, namespace, prefix, children };
}
