// Finds where a test file spells the model's names, so that they can be changed without touching the rest of its text.
import { isAlias, isMap, isScalar, isSeq, parseDocument, visit } from "yaml";
import { escapeMarkup } from "../../../src/diagnostics/markup.ts";
import { attributeOf, childElements, parseXml } from "../../../src/formats/xml.ts";
import type { XmlElement } from "../../../src/model/index.ts";

/** One place in a text, with what stands there. */
export interface Spelling {
  /** A name, or the FEEL of a property. */
  value: string;
  /** The value is no longer the one in the text. */
  isChanged?: boolean;
  start: number;
  end: number;
  /** Gives the text for another value in this place. */
  write(value: string): string;
}

/** The name of an input, a decision or a service, or of a field within its value. */
export interface Name extends Spelling {
  /** The fields of its value or, for a list, those of all its items. */
  fields: Name[];
}

export interface Spellings {
  inputs: Name[];
  /** Decisions and services: those that must give an answer, and those for which an agent's answer is given. */
  results: Name[];
  properties: Spelling[];
}

/** YAML reads such a text back as it is, also within braces. */
const PLAIN = /^(?!(?:true|false|null)$)\p{L}[\p{L}\d _]*$/iu;

function spellingsInYaml(text: string): Spellings {
  const document = parseDocument(text.replace(/\r(?!\n)/g, "\n"));
  // The library's own `resolve` searches the whole document for each alias.
  const [anchors, sources] = [new Map<string, unknown>(), new Map<unknown, unknown>()];
  visit(document, {
    Node(_, node) {
      if (isAlias(node)) sources.set(node, anchors.get(node.source));
      else if (node.anchor) anchors.set(node.anchor, node);
    },
  });
  const resolve = (node: unknown): unknown => sources.get(node) ?? node;
  const itemsOf = (value: unknown): unknown[] => {
    const node = resolve(value);
    return isSeq(node) ? node.items.map(resolve) : [node];
  };
  /** The pairs of a map, with those that it takes in by a merge key. */
  const pairsOf = (node: unknown): { key: unknown; value: unknown }[] =>
    (isMap(node) ? node.items : []).flatMap((pair) =>
      isScalar(pair.key) && pair.key.source === "<<" ? itemsOf(pair.value).flatMap(pairsOf) : pair,
    );
  const get = (node: unknown, name: string): unknown[] =>
    pairsOf(node).flatMap(({ key, value }) => (isScalar(key) && key.value === name ? resolve(value) : []));

  function spelt(node: unknown, fields: Name[] = []): Name[] {
    if (!isScalar(node) || typeof node.value !== "string") return [];
    const [start, end] = node.range!;
    // A block of text takes in the line break that ends it.
    const ending = /\s*$/.exec(text.slice(start, end))![0];
    const write = (value: string) =>
      (node.type === "PLAIN" && PLAIN.test(value) ? value : JSON.stringify(value)) + ending;
    return [{ value: node.value, start, end, write, fields }];
  }
  const namesIn = (node: unknown): Name[] =>
    isSeq(node)
      ? itemsOf(node).flatMap(namesIn)
      : pairsOf(node).flatMap(({ key, value }) => spelt(key, namesIn(resolve(value))));
  const namesInLine = (line: unknown) => spelt(get(line, "decision")[0], get(line, "answer").flatMap(namesIn));
  const namesInScript = (script: unknown) => (isSeq(script) ? itemsOf(script).flatMap(namesInLine) : namesIn(script));

  const root = document.contents;
  const cases = get(root, "cases").flatMap(itemsOf);
  const inCases = (name: string) => cases.flatMap((each) => get(each, name));
  return {
    inputs: inCases("inputs").flatMap(namesIn),
    results: [
      ...inCases("expect").flatMap(namesIn),
      ...inCases("service").flatMap((node) => spelt(node)),
      ...[...get(root, "agent"), ...inCases("agent")].flatMap(namesInScript),
    ],
    properties: get(root, "properties")
      .flatMap(itemsOf)
      .flatMap((each) => [each, ...get(each, "property"), ...get(each, "assume").flatMap(itemsOf)])
      .flatMap((node) => spelt(node)),
  };
}

function spellingsInXml(text: string): Spellings {
  const tagEnds = new Map<XmlElement, number>();
  const root = parseXml(text, { onOpen: (element, offset) => tagEnds.set(element, offset) });
  const write = (value: string) => `"${escapeMarkup(value)}"`;
  function spelt(element: XmlElement, attribute: string, fields: Name[]): Name[] {
    const tagStart = text.lastIndexOf("<", tagEnds.get(element)! - 1);
    const attributes = text.slice(tagStart, tagEnds.get(element)).matchAll(/\s([^\s=]+)\s*=\s*("[^"]*"|'[^']*')/dg);
    const [start, end] = [...attributes].find(([, name]) => name === attribute)?.indices?.[2] ?? [];
    // An element with a namespace of its own belongs to an imported model.
    if (start === undefined || attributeOf(element, "namespace")) return [];
    return [{ value: attributeOf(element, attribute)!, start: tagStart + start, end: tagStart + end!, write, fields }];
  }
  const namesIn = (holder: XmlElement, tag: string): Name[] => [
    ...childElements(holder, tag).flatMap((each) => spelt(each, "name", namesIn(each, "component"))),
    ...["expected", "list", "item"].flatMap((via) => childElements(holder, via).flatMap((each) => namesIn(each, tag))),
  ];
  const cases = childElements(root, "testCase");
  return {
    inputs: cases.flatMap((each) => namesIn(each, "inputNode")),
    results: cases.flatMap((each) => [...namesIn(each, "resultNode"), ...spelt(each, "invocableName", [])]),
    properties: [],
  };
}

export const spellingsIn = (text: string): Spellings => (/^\s*</.test(text) ? spellingsInXml : spellingsInYaml)(text);

const withFields = (name: Name): Name[] => [name, ...name.fields.flatMap(withFields)];

/** The text with the new values in the places that have changed. */
export function rewritten(text: string, { inputs, results, properties }: Spellings): string {
  const changed = [...[...inputs, ...results].flatMap(withFields), ...properties].filter((each) => each.isChanged);
  let [result, at] = ["", 0];
  for (const { value, start, end, write } of changed.sort((a, b) => a.start - b.start)) {
    // YAML's aliases lead to one place several times.
    if (start < at) continue;
    result += text.slice(at, start) + write(value);
    at = end;
  }
  return result + text.slice(at);
}
