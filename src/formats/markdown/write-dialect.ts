// Says how Markdown keeps a model's dialect: by its name where that says all, and otherwise by the tool's own marks.
import type { Definitions } from "../../model/index.ts";
import { hasProcessVariables } from "../namespaces.ts";
import { separateMarkers } from "../vdj/write-markers.ts";
import { childElements, parseXml } from "../xml.ts";
import { dialectMarks } from "./dialects.ts";

export interface WrittenDialect {
  /** The value of the line `Dialect`. */
  name?: string;
  /** The XML of the marks. */
  markers?: string;
  /** Whether the model's engine may give a column's type, or a sole output's name, a meaning beyond the standard's. */
  hasQuirks: boolean;
  /** The model less the marks that are kept. */
  rest: Definitions;
}

/** The namespaces that each tool declares, all of which choose the same dialect. */
const vendors = new Map([
  ["trisotech", /trisotech\.com\/|drools\.org\/kie\/dmn\/1\.1$/],
  ["kie", /drools\.org\/kie\/dmn\/1\.2$|\/\/kiegroup\.org\//],
  ["camunda", /\/\/camunda\.org\//],
  ["camunda7", /\/\/camunda\.org\//],
  ["flowable", /\/\/flowable\.org\//],
]);

export function writtenDialect(model: Definitions): WrittenDialect {
  const { markers, rest } = separateMarkers(model);
  const isVerdicts = model.sourceFormat || model.version || model.conformanceLevel;
  const name = markers ? nameOf(markers, model) : isVerdicts ? "verdict" : undefined;
  const isStandard = markers
    ? name === "trisotech"
    : !hasProcessVariables(model) && !/kie|drools|signavio/.test(model.namespace ?? "");
  return { name, markers: name ? undefined : markers, hasQuirks: !isStandard, rest };
}

function nameOf(markers: string, { dmnVersion = "1.3", namespace, sourceFormat }: Definitions): string | undefined {
  const root = parseXml(markers);
  if (sourceFormat || childElements(root).length > 0) return undefined;
  const declared = Object.entries(root.prefixes ?? {}).flatMap(([prefix, each]) =>
    prefix && each !== namespace ? each : [],
  );
  const platformOf = ({ attributes }: Pick<Definitions, "attributes">) =>
    attributes?.find(({ name }) => name === "executionPlatform")?.value;
  return [...vendors].find(([name, pattern]) => {
    const marks = dialectMarks.get(name)!;
    // In these tools, a file from before DMN 1.3 has an older FEEL.
    const isSameLanguage = dmnVersion >= "1.3" || !hasProcessVariables(marks as Definitions);
    const isOwn = declared.length > 0 && declared.every((each) => pattern.test(each));
    return isOwn && isSameLanguage && platformOf(marks) === platformOf(root);
  })?.[0];
}
