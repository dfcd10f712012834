// How a GoRules graph stands in a model: each node is a decision, each edge a requirement, and the rest attributes.
import type { Element, XmlAttribute } from "./element.ts";

/** The expression language of such a model, and the namespace of its attributes. */
export const ZEN = "urn:ruling:zen";

/** The final decision, which holds what Zen calls its result. */
export const RESULT = "result";

/** Of a node: its JDM type and settings. Of an edge: its position among all edges, and the switch's statement that it leaves by. */
export type JdmSetting =
  "type" | "passThrough" | "inputField" | "outputPath" | "executionMode" | "schema" | "key" | "edge" | "statement";

export function jdmAttributes(settings: Partial<Record<JdmSetting, string | undefined>>): XmlAttribute[] {
  return Object.entries(settings).flatMap(([name, value]) =>
    value ? { name, namespace: ZEN, prefix: "zen", value } : [],
  );
}

export const jdmSetting = ({ attributes }: Element, setting: JdmSetting): string | undefined =>
  attributes?.find(({ name, namespace }) => name === setting && namespace === ZEN)?.value;
