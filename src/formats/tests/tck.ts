// Reads the XML test cases of the DMN Technology Compatibility Kit.
import { RulingError } from "../../diagnostics/index.ts";
import { Context } from "../../feel/values/context.ts";
import { Fault } from "../../feel/values/fault.ts";
import { parseNumber } from "../../feel/values/number.ts";
import { parseDate, parseDateTime, parseDuration, parseTime } from "../../feel/values/temporal-text.ts";
import type { Value } from "../../feel/values/value.ts";
import type { XmlElement } from "../../model/index.ts";
import { positionFinder } from "../../model/positions.ts";
import { attributeOf, childElements, parseXml, textOf } from "../xml.ts";
import type { TestCase, TestFile } from "./test-file.ts";

const SCHEMA_INSTANCE = "http://www.w3.org/2001/XMLSchema-instance";
/** The kit states its expected numbers to this precision. */
const TOLERANCE = 1e-8;

function readNumber(text: string): Value | undefined {
  const number = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i.test(text) ? parseNumber(text) : undefined;
  return number instanceof Fault ? undefined : number;
}

const isTrue = (text: string | undefined): boolean => text === "true" || text === "1";

const scalars = new Map<string, (text: string) => Value | undefined>([
  ["boolean", (text) => (/^(?:true|false|1|0)$/.test(text) ? isTrue(text) : undefined)],
  ...["decimal", "double", "float", "integer", "int", "long"].map((type) => [type, readNumber] as const),
  ["date", parseDate],
  ["time", parseTime],
  ["dateTime", parseDateTime],
  ...["duration", "dayTimeDuration", "yearMonthDuration"].map((type) => [type, parseDuration] as const),
]);

export function readTckFile(text: string, file: string): TestFile {
  const offsets = new Map<XmlElement, number>();
  const root = parseXml(text, { file, onOpen: (xml, offset) => offsets.set(xml, offset) });
  const positionAt = positionFinder(text);

  function readCase(element: XmlElement, index: number): TestCase {
    const name = attributeOf(element, "id") ?? attributeOf(element, "name") ?? String(index + 1);
    const position = positionAt(text.lastIndexOf("<", offsets.get(element)! - 1));

    function readValue(holder: XmlElement | undefined): Value {
      const [content] = holder ? [...childElements(holder, "value"), ...childElements(holder, "list")] : [];
      if (!holder || isTrue(attributeOf(content ?? holder, "nil", SCHEMA_INSTANCE))) return null;
      if (!content)
        return Context.from(
          childElements(holder, "component").map((each) => [attributeOf(each, "name") ?? "", readValue(each)]),
        );
      if (content.name === "list") return childElements(content, "item").map(readValue);
      const type = attributeOf(content, "type", SCHEMA_INSTANCE)?.split(":").at(-1) ?? "string";
      const value = type === "string" ? textOf(content) : scalars.get(type)?.(textOf(content).trim());
      if (value !== undefined) return value;
      throw new RulingError(
        "invalid-test-file",
        `in case ${name}, ${JSON.stringify(textOf(content))} is no value of type ${type}`,
        { file, ...position },
      );
    }

    const named = (node: XmlElement, holder: XmlElement | undefined): [string, Value] => [
      attributeOf(node, "name") ?? "",
      readValue(holder),
    ];
    const results = childElements(element, "resultNode");
    const inputs = childElements(element, "inputNode");
    const namespaceOf = (node: XmlElement) => attributeOf(node, "namespace");
    return {
      name,
      position,
      inputs: Object.fromEntries(inputs.filter((node) => !namespaceOf(node)).map((node) => named(node, node))),
      qualifiedInputs: inputs.filter(namespaceOf).map((node) => {
        const [name, value] = named(node, node);
        return { namespace: namespaceOf(node)!, name, value };
      }),
      expectedNamespaces: results.map(namespaceOf),
      expected: results.map((node) =>
        named(node, isTrue(attributeOf(node, "errorResult")) ? undefined : childElements(node, "expected")[0]),
      ),
      service: attributeOf(element, "type") === "decisionService" ? attributeOf(element, "invocableName") : undefined,
      tolerance: TOLERANCE,
      errors: [],
    };
  }

  const [model] = childElements(root, "modelName");
  return { format: "tck", model: model && textOf(model).trim(), cases: childElements(root, "testCase").map(readCase) };
}
