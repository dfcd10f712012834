// Reads an agent decision: its prompt, the table of what the agent sees, and the type of its answer.
import type { AgentDecision, TypeSpec } from "../../model/index.ts";
import { defined, failureModes } from "../shape.ts";
import { type CodeBlock, malformed, type Table } from "./blocks.ts";
import { namesIn, pathIn, plainText } from "./inline.ts";
import type { Types } from "./read-types.ts";
import { recordsOf, type Setting, type Settings } from "./sections.ts";

export function readAgent(prompt: CodeBlock, tables: Table[], settings: Settings, types: Types): AgentDecision {
  const typeSpec = (type: Setting | undefined, answers: Setting | undefined): TypeSpec => {
    const [, list, member] = /^(list(?: of\s+|$))?(.*)$/is.exec(type?.value ?? "")!;
    const enumeration = answers?.value ? namesIn(answers.value) : undefined;
    return defined({ typeRef: type && types.typeRef(member, type), collection: list ? true : undefined, enumeration });
  };
  const outputType = typeSpec(settings.take("Answer type"), settings.take("Answers"));
  const isOfFields = ({ header }: Table) => /^field$/i.test(header.cells[0]);
  for (const row of tables.filter(isOfFields).flatMap((table) => recordsOf(table, ["Field", "Type", "Answers"]))) {
    let spec = outputType;
    for (const name of pathIn(row.Field.value)) {
      if (!Object.hasOwn(spec.components ?? {}, name)) spec.components = { ...spec.components, [name]: {} };
      spec = spec.components![name];
    }
    Object.assign(spec, typeSpec(row.Type, row.Answers));
  }
  const bindings = tables
    .filter((table) => !isOfFields(table))
    .flatMap((table) => recordsOf(table, ["Binding", "Value"]))
    .map(({ Binding, Value }) => ({ name: plainText(Binding.value), feel: plainText(Value.value || Binding.value) }));

  const [retries, failure] = [settings.take("Retries"), settings.take("On failure")];
  if (retries && !/^\d+$/.test(plainText(retries.value)))
    throw malformed("the retries must be a whole number", retries);
  const onFailure = failureModes.find((mode) => mode === plainText(failure?.value ?? "").toLowerCase());
  if (failure && !onFailure) throw malformed(`"On failure" must be one of ${failureModes.join(", ")}`, failure);
  const fallbackDecision = settings.text("Fallback");
  const policy = defined({
    maxLatency: settings.text("Time limit"),
    maxRetries: retries && Number(plainText(retries.value)),
    onFailure: onFailure ?? (fallbackDecision === undefined ? undefined : "fallback"),
    fallbackDecision,
    sessionHint: settings.text("Session hint"),
  });
  const unlessEmpty = <Part extends object>(part: Part) => (Object.keys(part).length > 0 ? part : undefined);
  return defined({
    kind: "agentDecision",
    promptTemplate: prompt.text,
    bindings,
    outputType: unlessEmpty(outputType),
    validator: settings.text("Validator"),
    policy: unlessEmpty(policy),
  });
}
