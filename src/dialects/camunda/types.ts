// What a `typeRef` does: Camunda 7 converts to it, and Camunda 8 checks a decision's and ignores a column's.
import { equal } from "../../feel/values/compare.ts";
import { FatalFault } from "../../feel/values/fault.ts";
import { describe } from "../../feel/values/print.ts";
import { parseDate } from "../../feel/values/temporal-text.ts";
import { builtinTypes } from "../../feel/values/type.ts";
import { ANY_KIND, kindBit, kindBits, type Value } from "../../feel/values/value.ts";
import type { Decision, DecisionTable, KnowledgeModel } from "../../model/index.ts";
import type { Conversion } from "../dialect.ts";
import { conversionTo, javaTypes, numberOf, unconverted } from "../java-types.ts";
import { ambiguous, type Origin } from "./version.ts";

const checkedIn8: ReadonlySet<string> = new Set([
  "number",
  "string",
  "boolean",
  "date",
  "time",
  "dateTime",
  "dayTimeDuration",
  "yearMonthDuration",
]);

/** A type's name with no `feel:` before it. Camunda 7 knows its own in any letter case. */
export function typeName(typeRef: string | undefined): string | undefined {
  const name = typeRef?.trim().replace(/^feel:/, "");
  return javaTypes.has(name?.toLowerCase() ?? "") ? name!.toLowerCase() : name;
}

/** Camunda 8 checks a parameter against its own types, and passes over any other name. */
export function withCheckedParameters(knowledge: KnowledgeModel): KnowledgeModel {
  if (!knowledge.logic) return knowledge;
  const parameters = knowledge.logic.parameters.map((parameter) => {
    const name = typeName(parameter.typeRef) ?? "";
    return { ...parameter, typeRef: checkedIn8.has(name) ? name : undefined };
  });
  return { ...knowledge, logic: { ...knowledge.logic, parameters } };
}

function checkOf(name = ""): Conversion {
  if (!checkedIn8.has(name)) return unconverted;
  const plain = builtinTypes.get(name)!.kinds | kindBits.null;
  return {
    plain,
    convert: (value, subject) =>
      kindBit(value) & plain
        ? value
        : new FatalFault("type-mismatch", `${subject} must be of type ${name}, but is ${describe(value)}`),
  };
}

/** For a model of either version. Where Camunda 7 would change a value or fail on it, `choose` decides, with a warning. */
function eitherWay(name: string | undefined, choose: (value: Value, converted: Value) => Value): Conversion {
  const type = javaTypes.get(name ?? "");
  if (!type) return unconverted;
  return {
    plain: type.plain | kindBits.null,
    convert(value, subject) {
      const converted = type.from(value);
      if (converted === value || (converted !== undefined && equal(converted, value))) return value;
      const chosen = choose(value, converted ?? value);
      const in7 = converted === undefined ? "fails on it" : "converts it";
      const here = chosen === value ? "it stays as it is" : "it is converted";
      return ambiguous(
        chosen,
        `${subject} has the type ${name}, but is ${describe(value)}: Camunda 7 ${in7} and Camunda 8 does not. Here ${here}`,
      );
    },
  };
}

/** Editors give a new column the type "string", so that is no reason to turn a number into text. */
const unlessToText = (value: Value, converted: Value): Value => (typeof converted === "string" ? value : converted);

function someCell({ rules }: DecisionTable, column: number, pattern: RegExp): boolean {
  return rules.some(({ when }) => pattern.test(when[column]));
}

const TEXT_CELL = /^\s*(?:not\s*\(\s*)?["']/;

/** The type of the values that a column's cells test. */
export function testedType(table: DecisionTable, column: number, { version }: Origin): string | undefined {
  const name = typeName(table.inputs[column].expression.typeRef);
  if (name === "date" && (version === 7 || someCell(table, column, /date and time\s*\(/))) return "date and time";
  // "string" is what an editor gives a new column, so it counts only where a cell bears it out.
  return name === "string" && version !== 7 && !someCell(table, column, /["']/) ? undefined : name;
}

/** For a model of either version: whichever of the two values the column's cells can be compared with. */
function fittingCells(table: DecisionTable, column: number, name: string | undefined): Conversion {
  const holdsText = someCell(table, column, TEXT_CELL);
  if (name === "string") return holdsText ? eitherWay(name, (_, converted) => converted) : unconverted;
  if (name === "date" && someCell(table, column, /\bdate\s*\(\s*"|@"[\d-]+"/))
    return eitherWay(name, (value) => (typeof value === "string" && parseDate(value)) || value);
  const stays = holdsText || (name === "date" && someCell(table, column, /:\d\d(?:\.\d+)?[Z+@-]|\bnow\(|\(\s*\?\s*\)/));
  return eitherWay(name, (value, converted) => (stays ? value : converted));
}

export function inputConversion(table: DecisionTable, column: number, { version }: Origin): Conversion {
  const name = typeName(table.inputs[column].expression.typeRef);
  if (version === undefined) return fittingCells(table, column, name);
  return version === 7 ? conversionTo(name) : unconverted;
}

/** Camunda 7 reads a numeric string that SUM, MIN or MAX is given as a number. Anything else fails in the aggregation. */
function aggregated({ version }: Origin): Conversion {
  return {
    plain: ANY_KIND & ~kindBits.string,
    convert(value, subject) {
      const number = numberOf(value);
      if (number === undefined || version === 7) return number ?? value;
      return ambiguous(
        number,
        `${subject} is ${describe(value)}, a number in Camunda 7, as here, but not in Camunda 8`,
      );
    },
  };
}

export function outputConversion(table: DecisionTable, typeRef: string | undefined, origin: Origin): Conversion {
  if (origin.version === 8) return unconverted;
  const name = typeName(typeRef);
  const aggregates = table.hitPolicy === "COLLECT" && table.aggregation && table.aggregation !== "COUNT";
  if (aggregates && !javaTypes.has(name ?? "")) return aggregated(origin);
  return origin.version === 7 ? conversionTo(name) : eitherWay(name, unlessToText);
}

export function resultConversion({ variable, logic }: Decision, { version }: Origin): Conversion {
  const name = typeName(variable?.typeRef);
  const of8 = checkOf(name);
  if (version === 8) return of8;
  const of7 = logic?.kind === "literalExpression" ? conversionTo(name) : unconverted;
  if (version === 7) return of7;
  return {
    plain: of7.plain & of8.plain,
    convert(value, subject) {
      const [in7, in8] = [of7, of8].map(({ convert }) => convert(value, subject));
      if (in7 === in8 || (in7 instanceof FatalFault && in8 instanceof FatalFault)) return in7;
      const lead = `${subject} has the type ${name}, but is ${describe(value)}:`;
      if (in7 instanceof FatalFault) return ambiguous(value, `${lead} Camunda 7 fails on it. Here it is as in 8`);
      return ambiguous(
        in7 as Value,
        `${lead} Camunda 8 ${in8 instanceof FatalFault ? "fails on it" : "does not convert it"}. Here it is as in 7`,
      );
    },
  };
}
