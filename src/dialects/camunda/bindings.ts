// The names of a required decision: in Camunda 8 its variable or its id, and in Camunda 7 its outputs.
import { Fault } from "../../feel/values/fault.ts";
import { quote } from "../../feel/values/print.ts";
import type { Value } from "../../feel/values/value.ts";
import type { Decision } from "../../model/index.ts";
import type { Binding } from "../dialect.ts";
import { outputBindings } from "../rows.ts";
import { ambiguous, type Origin } from "./version.ts";

/** Whether any expression of the model reads this entry of this name. */
export type ReadsPath = (name: string, entry: string) => boolean;

const lastResort = (binding: Binding): Binding => ({ ...binding, isLastResort: true });

/** The binding of one version alone, which warns where the other would read the caller's variable. */
function contested(binding: Binding, version: 7 | 8): Binding {
  const difference = `${quote(binding.name)} is a required decision's result in Camunda ${version}, as here, but the caller's variable in Camunda ${version === 7 ? 8 : 7}`;
  return { ...binding, conflict: ambiguous(null, difference) };
}

/** One of several outputs has the name of the whole. An expression that reaches into it must mean the whole. */
function sharedName(output: Binding, parts: Binding[], readsPath: ReadsPath): Binding {
  const { name } = output;
  const isWhole = parts.some((part) => readsPath(name, part.name));
  const difference = `${quote(name)} is one output in Camunda 7 and all of them in Camunda 8; here it is as in ${isWhole ? 8 : 7}`;
  function pick(result: Value): Value | Fault | undefined {
    const value = isWhole ? result : output.pick!(result);
    return value === undefined || value instanceof Fault ? value : ambiguous(value, difference);
  }
  return { ...output, pick };
}

export function bindingsOf(decision: Decision, { version, stated }: Origin, readsPath: ReadsPath): Binding[] {
  const { logic } = decision;
  const name = decision.variable?.name || decision.id;
  const of8: Binding[] = [{ name }];
  const of7 = logic?.kind === "decisionTable" ? outputBindings(logic) : [{ name, indirect: true }];
  if (stated) return version === 7 ? of7 : of8;

  const shared = of7.find((binding) => binding.name === name);
  const only7 = of7.filter((binding) => binding !== shared);
  const only8 = shared ? [] : of8;
  // Other engines know a decision by its name, and they run files from Camunda's editors too.
  const byName = [...of7, ...of8].some((each) => each.name === decision.name)
    ? []
    : [lastResort({ name: decision.name })];
  if (version === 7) return [...byName, ...only8.map(lastResort), ...of7];
  if (version === 8) return [...byName, ...only7.map(lastResort), ...of8];
  const isOneOfSeveral = logic?.kind === "decisionTable" && logic.outputs.length > 1;
  return [
    ...byName,
    ...only8.map((binding) => contested(binding, 8)),
    ...only7.map((binding) => contested(binding, 7)),
    ...(shared ? [isOneOfSeveral ? sharedName(shared, of7, readsPath) : shared] : []),
  ];
}
