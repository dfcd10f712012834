// Chooses the dialect of a model or an expression.
import { listed, RulingError } from "../diagnostics/index.ts";
import type { Definitions } from "../model/index.ts";
import { ZEN } from "../model/jdm.ts";
import { camunda } from "./camunda/index.ts";
import { hasJuel } from "./camunda/reading.ts";
import { type Dialect, type DialectName, dialectNames } from "./dialect.ts";
import { flowable } from "./flowable.ts";
import { kie, trisotech } from "./kie/index.ts";
import { zenDialect } from "./on-demand.ts";
import { signavio } from "./signavio.ts";
import { standard } from "./standard.ts";
import { isForVerdict, verdict } from "./verdict.ts";

export type { Binding, Conversion, Dialect, DialectName, OperandRole, Operation, TableQuirks } from "./dialect.ts";
export { dialectNames } from "./dialect.ts";
export { isOwnCondition } from "./syntax.ts";

/** Each tool by the namespaces that it writes, or its name as the exporter. Operaton and CIB seven are forks of Camunda 7. */
const markers: [RegExp, (model: Definitions) => Dialect][] = [
  [/\/\/(?:www\.)?flowable\.org\//, flowable],
  [/\/\/(?:camunda|operaton|cibseven)\.org\/|^Camunda (?:Web )?Modeler$/, (model) => camunda(undefined, model)],
  [/signavio\.com\/|\/schema\/dmn\/1\.\d\/$/, signavio],
  [/drools\.org\/kie\/dmn\/1\.[2-9]|\/\/(?:www\.)?(?:kie|kiegroup|kie\.apache)\.org\//, kie],
  [/trisotech\.com\/|drools\.org\//, trisotech],
];

function markedDialect(model: Definitions): Dialect {
  const marks = [model.namespace ?? "", model.exporter ?? "", ...Object.values(model.prefixes ?? {})];
  const marked = markers.find(([pattern]) => marks.some((mark) => pattern.test(mark)));
  if (marked) return marked[1](model);
  if (hasJuel(model)) return camunda(undefined, model);
  return isForVerdict(model) ? verdict : standard;
}

/** The named dialect; with no name, the one that the model's own markers choose. */
export function chooseDialect(name: DialectName | undefined, model?: Definitions): Dialect {
  // No other dialect could read such a model.
  if (model?.expressionLanguage === ZEN) return zenDialect();
  if (name === undefined) return model ? markedDialect(model) : standard;
  if (name === "standard") return standard;
  if (name === "camunda" || name === "camunda7") return camunda(name === "camunda" ? 8 : 7, model);
  if (name === "kie") return kie();
  const hint = `the dialects are ${listed(dialectNames.map((each) => `"${each}"`))}`;
  throw new RulingError("usage", `there is no dialect ${JSON.stringify(name)}`, {}, hint);
}
