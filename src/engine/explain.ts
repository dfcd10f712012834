// A trace in words, for a person.
import { formatLocation } from "../diagnostics/index.ts";
import { stringifyJson } from "../feel/host/json.ts";
import type { HostValue } from "../feel/host/write.ts";
import { Decimal } from "../feel/values/number.ts";
import type { DecisionTrace, RuleTrace, TableTrace, Trace } from "./trace.ts";

const WIDEST_VALUE = 160;
const LISTED_RULES = 20;

/** A plain value on one line, much as FEEL writes it. */
export function formatValue(value: HostValue): string {
  if (Array.isArray(value)) return `[${value.map(formatValue).join(", ")}]`;
  if (value === null || typeof value !== "object" || value instanceof Decimal) return stringifyJson(value);
  return `{${Object.entries(value)
    .map(([key, entry]) => `${oneLine(key)}: ${formatValue(entry)}`)
    .join(", ")}}`;
}

const oneLine = (text: string): string => text.replace(/[\s\p{Cc}]+/gu, " ");

function brief(value: HostValue): string {
  const text = formatValue(value);
  return text.length > WIDEST_VALUE ? `${text.slice(0, WIDEST_VALUE)}…` : text;
}

export function explain(trace: Trace): string {
  return trace.map(explainDecision).join("\n\n");
}

function explainDecision({ decision, reads, tables, omitted, result }: DecisionTrace): string {
  return [
    `${oneLine(decision)} = ${brief(result)}`,
    ...Object.entries(reads).map(([name, value]) => `  read ${oneLine(name)} = ${brief(value)}`),
    ...tables.flatMap(explainTable),
    ...(omitted ? [`  and ${omitted} more runs that matched the same rules`] : []),
  ].join("\n");
}

function explainTable({ location, hitPolicy, aggregation, inputs, rules, usedDefault, result }: TableTrace): string[] {
  const place = formatLocation({ knowledgeModel: location.knowledgeModel, entry: location.entry });
  const heading = `table${place && ` in ${place}`} (${[hitPolicy, aggregation].filter(Boolean).join(" ")})`;
  const columns = inputs.map(({ column }) => oneLine(column));
  const values = inputs.map(
    ({ value }, index) => `${columns[index]} ${value === undefined ? "not read" : `= ${brief(value)}`}`,
  );
  return [
    `  ${heading}${values.length > 0 ? ` on ${values.join(", ")}` : ""}`,
    ...rules.slice(0, LISTED_RULES).flatMap((rule) => explainRule(rule, columns)),
    ...(rules.length > LISTED_RULES ? [`    and ${rules.length - LISTED_RULES} more rules`] : []),
    ...(rules.length === 0
      ? [`    no rule matched${usedDefault ? `, so the default applies: ${brief(result)}` : ""}`]
      : []),
  ];
}

function explainRule({ rule, when, then, annotations }: RuleTrace, columns: string[]): string[] {
  const conditions = when.flatMap((cell, index) => {
    if (cell === "" || cell === "-") return [];
    const link = /^(?:[<>=]|!=|not\()/.test(cell)
      ? " "
      : /^[[(\]]|,/.test(cell) && !cell.includes("?")
        ? " in "
        : /^["\d-]|^(?:true|false|null)$/.test(cell)
          ? " = "
          : ": ";
    return `${columns[index]}${link}${cell}`;
  });
  const line = `rule ${rule}: ${conditions.length > 0 ? conditions.join(" and ") : "always"} → ${then.map((cell) => cell || "null").join(", ")}`;
  return [`    ${oneLine(line)}`, ...annotations.map((note) => `      ${oneLine(note)}`)];
}
