// Reads an agent decision from Verdict's extension elements.
import type { AgentDecision, AgentPolicy, TypeSpec } from "../../model/index.ts";
import { XML } from "../namespaces.ts";
import { defined, failureModes, Malformed, oneOf } from "../shape.ts";
import { textOf } from "../xml.ts";
import type { Cursor } from "./cursor.ts";

export function readAgent(at: Cursor): AgentDecision {
  return at.finish({
    kind: "agentDecision",
    typeRef: at.attribute("typeRef"),
    promptTemplate: at.required("promptTemplate", content),
    bindings: at.each("inputBinding", (each) => ({ name: each.attribute("name") ?? "", feel: feel(each) })),
    outputType: at.one("outputType", readTypeSpec),
    validator: at.one("validator", feel),
    policy: at.one("policy", readPolicy),
  });
}

function content(at: Cursor): string {
  return at.attribute("space", XML) === "preserve" ? textOf(at.xml) : textOf(at.xml).trim();
}

const feel = (at: Cursor) => at.attribute("feel") || content(at);

function readTypeSpec(at: Cursor): TypeSpec {
  const components = at.each("component", (each) => [each.attribute("name") ?? "", readTypeSpec(each)] as const);
  return at.finish({
    typeRef: at.attribute("typeRef"),
    collection: at.flag("isCollection"),
    enumeration: at.one("enumeration", (each) => each.each("value", content)),
    components: components.length > 0 ? Object.fromEntries(components) : undefined,
  });
}

function readPolicy(at: Cursor): AgentPolicy {
  const retries = at.attribute("maxRetries")?.trim();
  if (retries && !/^-?\d+$/.test(retries)) throw new Malformed(`maxRetries is "${retries}", which is no whole number`);
  const policy = defined({
    maxLatency: at.attribute("maxLatency"),
    maxRetries: retries ? Number(retries) : undefined,
    onFailure: oneOf(failureModes, at.attribute("onFailure"), "onFailure"),
    fallbackDecision: at.attribute("fallbackDecision"),
    sessionHint: at.attribute("sessionHint"),
  });
  return at.finish(policy);
}
