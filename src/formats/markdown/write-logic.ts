// Writes a boxed expression as a section of Markdown. One that has no form of its own there is a block of DMN XML.
import type {
  AgentDecision,
  DecisionTable,
  Expression,
  InformationItem,
  Relation,
  TypeSpec,
} from "../../model/index.ts";
import { carriedText } from "../dmn/write-expression.ts";
import { typeNamed } from "../spreadsheet/vocabulary.ts";
import { inputVariableOf } from "./dialects.ts";
import { asFeel, columnTypes, languageOf, type ModelScope, statedType } from "./meaning.ts";
import { RESULT } from "./read-table.ts";
import { declaredKind, declareIn, kindOf, within } from "./scope.ts";
import { reservedLike } from "./sections.ts";
import {
  codeBlock,
  codeSpan,
  inlineText,
  namesText,
  nameText,
  proseText,
  recordsText,
  type SettingLines,
  settingsText,
  tableText,
} from "./write-text.ts";
import { cellsWriter, parametersText, typeText } from "./write-types.ts";

/** From the most readable to the most exact. The next is tried where one does not read back the same. */
export const styles = ["short", "typed", "xml"] as const;

export interface WriteScope extends ModelScope {
  style: (typeof styles)[number];
  /** Receives each box that is written as XML. */
  carried: Set<Expression>;
}

export interface SectionSource {
  level: number;
  variable: InformationItem;
  prose?: string;
  settings?: SettingLines;
  /** Whether the heading may have parameters. Under `##` these make a knowledge model. */
  takesFunction: boolean;
}

type Body = { settings?: SettingLines; blocks: (string | undefined)[] };

const MAX_LEVEL = 6;

export function headingText(level: number, name: string): string {
  const isReserved = level === 2 && reservedLike(name) !== undefined;
  return `${"#".repeat(level)} ${isReserved ? codeSpan(name) : name ? nameText(name) : RESULT}`;
}

export function sectionText(source: SectionSource, logic: Expression | undefined, outer: WriteScope): string {
  const { level, variable, prose, settings, takesFunction } = source;
  const { items } = outer;
  const definition = takesFunction && logic?.kind === "functionDefinition" ? logic : undefined;
  const box = definition ? definition.body : logic;
  const scope = definition ? within(outer, definition.parameters) : outer;
  const type = statedType(variable.typeRef) ?? statedType(definition?.typeRef);
  const body = bodyOf(box, variable.name, level, scope);
  const isTypedApart = body && (definition || statedType(box?.typeRef) !== type);
  if (!body) scope.carried.add(box!);
  const lines = {
    ...settings,
    Type: typeText(type, items),
    "Logic type": isTypedApart && typeText(box?.typeRef, items),
    "Function kind": definition?.functionKind !== "FEEL" && definition?.functionKind,
    ...body?.settings,
  };
  const heading = headingText(level, variable.name) + (definition ? parametersText(definition.parameters, items) : "");
  return [heading, prose, settingsText(lines), ...(body?.blocks ?? [codeBlock("dmn", carriedText(box!))])]
    .filter(Boolean)
    .join("\n\n");
}

function bodyOf(box: Expression | undefined, name: string, level: number, scope: WriteScope): Body | undefined {
  const feel = asFeel(box, scope);
  if (!box || (feel !== undefined && (scope.style !== "xml" || box.kind === "literalExpression")))
    return { blocks: [codeBlock("feel", feel!)] };
  if (scope.style === "xml") return undefined;
  const entry = (variable: InformationItem, value: Expression | undefined, where: WriteScope, description?: string) =>
    sectionText(
      { level: level + 1, variable, prose: proseText(description), takesFunction: variable.name !== "" },
      value,
      where,
    );
  switch (box.kind) {
    case "decisionTable":
      return tableBody(box, name, scope);
    case "relation":
      return relationBody(box, scope);
    case "agentDecision":
      return agentBody(box, scope);
    case "context": {
      if (level === MAX_LEVEL) return undefined;
      const inner = within(scope);
      const blocks = box.entries.map(({ variable, value, description }) => {
        const text = entry(variable?.name ? variable : { name: "" }, value, inner, description);
        if (variable?.name) declareIn(inner, variable);
        return text;
      });
      return { blocks };
    }
    case "invocation": {
      const callee = box.callee?.kind === "literalExpression" && asFeel(box.callee, scope);
      if (level === MAX_LEVEL || !callee || box.bindings.length === 0) return undefined;
      const blocks = box.bindings.map(({ parameter: { name }, value = { kind: "literalExpression", text: "null" } }) =>
        entry({ name }, value, scope),
      );
      return { settings: { Calls: inlineText(callee) }, blocks };
    }
    default:
      return undefined;
  }
}

function tableBody(table: DecisionTable, owner: string, scope: WriteScope): Body {
  const { hitPolicy = "UNIQUE", aggregation, inputs, outputs, rules } = table;
  const { names, items } = scope;
  const catchesAll = rules.length > 1 && rules.at(-1)!.when.every((test) => /^-?$/.test(test.trim()));
  const policy = `${hitPolicy} ${(hitPolicy === "COLLECT" && aggregation) || ""}`.trim().toLowerCase();
  const settings: SettingLines = {
    "Hit policy": (hitPolicy !== "UNIQUE" || catchesAll || scope.style !== "short") && policy,
  };
  const needed = columnTypes(table, scope);

  /** A built-in type goes in the header, and any other in a setting. The short style leaves it to the cells. */
  const typed = (header: string, at: number, typeRef: string | undefined, isKnown: boolean) => {
    const type = scope.style === "short" ? needed[at] : statedType(typeRef);
    const text = typeText(type, items);
    const isBuiltIn = type !== undefined && !items.has(type) && typeNamed(text) === type;
    if (isBuiltIn && (scope.style !== "short" || !/^(?:text|number|boolean)$/.test(text) || !isKnown))
      return `: ${text}`;
    if (!isBuiltIn && (type || scope.style !== "short")) settings[`Type of ${nameText(header)}`] = text || "Any";
    return "";
  };

  const inputColumns = inputs.map(({ expression: { text, typeRef }, values }, at) => {
    const expression = text.trim().replace(/(?<!\s)\s*\n\s*/g, " ");
    const declared = declaredKind(scope, expression);
    const write = cellsWriter(
      statedType(typeRef) ? kindOf(items, typeRef) : scope.style === "short" ? declared : undefined,
      true,
      names,
    );
    if (values?.text.trim()) settings[`Allowed for ${nameText(expression)}`] = write(values.text);
    const variable = inputVariableOf(inputs[at]);
    if (variable) settings[`Input variable for ${nameText(expression)}`] = nameText(variable);
    const header = names.has(expression) || names.pathOf(expression) ? expression : `feel: ${expression}`;
    const mark = typed(expression, at, typeRef, declared === statedType(typeRef));
    return [
      inlineText(header.trim() + mark),
      ...rules.map(({ when, whenDetails }) => write(when[at], languageOf(whenDetails?.[at], scope))),
    ];
  });
  const outputColumns = outputs.map(({ name, typeRef, values, defaultValue }, at) => {
    const header = name?.trim() ? name : (!scope.hasQuirks && owner) || RESULT;
    const [write, writeTests] = [false, true].map((isInput) => cellsWriter(kindOf(items, typeRef), isInput, names));
    const column = outputs.length > 1 ? ` for ${nameText(header)}` : "";
    if (values?.text.trim()) settings[`Allowed${column}`] = writeTests(values.text);
    if (defaultValue?.text.trim()) settings[`Default${column}`] = write(defaultValue.text);
    const mark = typed(header, inputs.length + at, typeRef, false);
    const cells = rules.map(({ then, thenDetails }) => write(then[at], languageOf(thenDetails?.[at], scope)));
    return [`out: ${header === RESULT ? header : nameText(header)}${mark}`, ...cells];
  });
  const noteCount = rules.reduce((most, { annotations = [] }) => Math.max(most, annotations.length), 0);
  const notes = [
    ...Array.from({ length: noteCount }, (_, at) => [
      table.annotations[at]?.trim() || "Note",
      ...rules.map(({ annotations }) => annotations?.[at]),
    ]),
    ["Description", ...rules.map(({ description }) => description)],
  ]
    .filter(([, ...cells]) => cells.some((cell) => cell?.trim()))
    .map(([header, ...cells]) =>
      [header === "Note" ? header : `note: ${header}`, ...cells].map((cell) => inlineText(cell?.trim() ?? "")),
    );
  const columns = [...inputColumns, ...outputColumns, ...notes];
  return { settings, blocks: [tableText(columns[0].map((_, row) => columns.map((column) => column[row])))] };
}

function relationBody({ columns, rows }: Relation, scope: WriteScope): Body | undefined {
  const cells = rows.map(({ elements }) => elements.map((each) => asFeel(each, scope)));
  if (columns.length === 0 || cells.some((row) => row.includes(undefined))) return undefined;
  const header = columns.map(({ name, typeRef }) => {
    const type = typeText(typeRef, scope.items) || (scope.style === "short" ? "" : "Any");
    return type ? `${nameText(name)}: ${type}` : nameText(name);
  });
  const writers = columns.map(({ typeRef }) => cellsWriter(kindOf(scope.items, typeRef), false, scope.names));
  const body = cells.map((row) => row.map((text, at) => writers[at](text!)));
  return { settings: { "Boxed as": "relation" }, blocks: [tableText([header, ...body])] };
}

function agentBody(
  { promptTemplate, bindings, outputType = {}, validator, policy = {} }: AgentDecision,
  { items }: WriteScope,
): Body {
  const specOf = ({ typeRef, collection, enumeration }: TypeSpec) => {
    const type = typeText(typeRef, items);
    return {
      Type: collection ? `list${type && ` of ${type}`}` : type,
      Answers: enumeration?.length ? namesText(enumeration) : undefined,
    };
  };
  const fieldsOf = ({ components = {} }: TypeSpec, outer: string[]): Record<string, string | undefined>[] =>
    Object.entries(components).flatMap(([name, spec]) => {
      const path = [...outer, nameText(name)];
      return [{ Field: path.join("."), ...specOf(spec) }, ...fieldsOf(spec, path)];
    });
  const { Type, Answers } = specOf(outputType);
  const { maxLatency, maxRetries, onFailure, fallbackDecision, sessionHint } = policy;
  return {
    settings: {
      "Answer type": Type,
      Answers,
      Validator: validator && codeSpan(validator.trim().replace(/(?<!\s)\s*\n\s*/g, " ")),
      "Time limit": maxLatency,
      Retries: maxRetries?.toString(),
      "On failure": onFailure ?? (fallbackDecision && "error"),
      Fallback: fallbackDecision && nameText(fallbackDecision),
      "Session hint": sessionHint && inlineText(sessionHint),
    },
    blocks: [
      recordsText(bindings.map(({ name, feel }) => ({ Binding: nameText(name), Value: inlineText(feel.trim()) }))),
      codeBlock("prompt", promptTemplate),
      recordsText(fieldsOf(outputType, [])),
    ],
  };
}
