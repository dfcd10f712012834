// Collects the marks by which a model names its dialect, for the formats that have no place of their own for them.
import type { Decision, Definitions, XmlElement } from "../../model/index.ts";
import { ruling } from "../dmn/builder.ts";
import { dmnNamespace, hasProcessVariables } from "../namespaces.ts";
import { attributesOf, element, xmlText } from "../xml-writer.ts";

/** The namespaces of standards and of pictures. Any other may mark a dialect. */
const neutral = /^$|^urn:ruling:|\/\/(www\.)?(omg\.org|w3\.org|bpmn\.io)\/|\/verdict\/schema\//;
/** These tools put nothing on a decision that bears on its answer. */
const presenting = /trisotech\.com\/|drools\.org\/|\/\/kie[\w.]*\.org\//;

const isMark = ({ namespace }: { namespace: string }) => !neutral.test(namespace) && !presenting.test(namespace);

/** Splits a model into the XML of its marks, if it has any, and the rest. */
export function separateMarkers(model: Definitions): { markers?: string; rest: Definitions } {
  const { dmnVersion = "1.3", attributes = [] } = model;
  const home = {
    namespace:
      dmnVersion === "1.1" ? "http://www.omg.org/spec/DMN/20151101/dmn.xsd" : dmnNamespace(dmnVersion, "MODEL"),
    prefix: "",
  };
  const marked: XmlElement[] = [];
  const decisions = model.decisions.map((decision): Decision => {
    const { id, attributes = [], extensions = [] } = decision;
    if (!attributes.some(isMark) && !extensions.some(isMark)) return decision;
    const xml = element(home, "decision", { id }, extensions.filter(isMark));
    xml.attributes.push(...attributes.filter(isMark));
    marked.push(xml);
    const others = <T extends { namespace: string }>(all: T[]) => all.filter((each) => !isMark(each));
    return { ...decision, attributes: others(attributes), extensions: others(extensions) };
  });
  const prefixes = Object.entries(model.prefixes ?? {}).filter(([prefix, each]) => prefix && !neutral.test(each));
  const hasMarks =
    marked.length > 0 ||
    prefixes.some(([, namespace]) => namespace !== model.namespace) ||
    (hasProcessVariables(model) && (dmnVersion < "1.3" || attributes.some(isMark)));
  if (!hasMarks) return { rest: model };
  const root = element(home, "definitions", {}, marked);
  root.prefixes = Object.fromEntries(prefixes);
  root.attributes = attributes.filter(({ namespace }) => !neutral.test(namespace));
  root.attributes.push(...attributesOf({ sourceFormat: model.sourceFormat }, ruling));
  return {
    markers: xmlText(root),
    rest: { ...model, decisions, attributes: attributes.filter(({ namespace }) => neutral.test(namespace)) },
  };
}
