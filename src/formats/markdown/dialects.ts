// The line `Dialect: …`, as the marks that each tool leaves on its own files. They also survive a conversion.
import type { Definitions, InputClause, XmlAttribute } from "../../model/index.ts";

const MODELER = "http://camunda.org/schema/modeler/1.0";

const camunda = (platform: string): Partial<Definitions> => ({
  prefixes: { modeler: MODELER },
  attributes: [{ name: "executionPlatform", namespace: MODELER, prefix: "modeler", value: platform }],
});

export const dialectMarks: ReadonlyMap<string, Partial<Definitions>> = new Map([
  ["standard", {}],
  ["camunda", camunda("Camunda Cloud")],
  ["camunda7", camunda("Camunda Platform")],
  ["kie", { prefixes: { kie: "http://www.drools.org/kie/dmn/1.2" } }],
  ["trisotech", { prefixes: { triso: "http://www.trisotech.com/2015/triso/modeling" } }],
  ["flowable", { prefixes: { flowable: "http://flowable.org/dmn" } }],
  ["verdict", { sourceFormat: "vdj" }],
]);

/** The attribute by which Camunda 7 names a column's value for its cells. */
export const inputVariable = (value: string): XmlAttribute => ({
  name: "inputVariable",
  namespace: "http://camunda.org/schema/1.0/dmn",
  prefix: "camunda",
  value,
});

export const inputVariableOf = ({ attributes }: InputClause): string | undefined =>
  attributes?.find(({ name }) => name === "inputVariable")?.value || undefined;
