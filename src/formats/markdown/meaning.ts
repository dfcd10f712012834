// What of a model bears on its answers, in a form that is equal for a model and for its Markdown once that is read back.
import type {
  CellDetails,
  DecisionTable,
  Definitions,
  Expression,
  InformationItem,
  ItemDefinition,
  TypeSpec,
  UnaryTests,
} from "../../model/index.ts";
import { hasProcessVariables, isFeel } from "../namespaces.ts";
import { sameFeel } from "../spreadsheet/cells/read-cell.ts";
import { Names } from "../spreadsheet/names.ts";
import { inputVariableOf } from "./dialects.ts";
import { declaredKind, declareIn, type Scope, within } from "./scope.ts";

export interface ModelScope extends Scope {
  /** Whether an expression marked as FEEL means the same with no mark. */
  isFeelDefault: boolean;
  /** Whether the model's engine gives a column's type, or a sole output's name, a meaning beyond the standard's. */
  hasQuirks: boolean;
}

export function modelScope(model: Definitions, hasQuirks: boolean): ModelScope {
  const { imports, inputData, decisions, knowledgeModels, decisionServices, itemDefinitions } = model;
  const elements = [...inputData, ...decisions, ...knowledgeModels, ...decisionServices];
  const variables = elements.flatMap(({ name, variable }) => [
    { ...variable, name },
    ...(variable?.name ? [variable] : []),
  ]);
  const items = new Map(itemDefinitions.map((item) => [item.name, item]));
  const isFeelDefault = !hasProcessVariables(model) && isFeel(model.expressionLanguage);
  return within({ names: new Names(), variables: [], items, isFeelDefault, hasQuirks }, [...imports, ...variables]);
}

/** KIE's editor writes `<Undefined>` for a type that was never chosen. */
export const statedType = (typeRef: string | undefined): string | undefined =>
  /^(?:Any|<Undefined>)?$/.test(typeRef?.trim() ?? "") ? undefined : typeRef!.trim();

export const languageOf = (cell: CellDetails | undefined, { isFeelDefault }: ModelScope): string | undefined =>
  isFeelDefault && isFeel(cell?.expressionLanguage) ? undefined : cell?.expressionLanguage || undefined;

/** The FEEL text that a box equals, where it has one. Its own type is not part of it. */
export function asFeel(box: Expression | undefined, scope: ModelScope): string | undefined {
  const inner = (part: Expression | undefined) => {
    const text = statedType(part?.typeRef) ? undefined : asFeel(part, scope);
    // A comment would swallow what follows it, and what is no expression alone may become part of one.
    return text && !text.includes("//") && scope.names.reads(text) ? text : undefined;
  };
  const joined = (opening: string, items: (string | undefined)[], closing: string) => {
    if (!scope.isFeelDefault || items.includes(undefined)) return undefined;
    const line = opening + items.join(", ") + closing;
    return line.length <= 80 ? line : `${opening}\n  ${items.join(",\n  ")}\n${closing}`;
  };
  switch (box?.kind) {
    case undefined:
      return "";
    case "literalExpression":
      return languageOf(box, scope) ? undefined : box.text.trim().replace(/\r\n?/g, "\n");
    case "list":
      return joined("[", box.elements.map(inner), "]");
    case "context":
      return box.entries.length === 0 ? joined("{", [], "}") : undefined;
    case "invocation": {
      const callee = inner(box.callee);
      const args = box.bindings.map(({ parameter: { name }, value }) => {
        const text = value ? inner(value) : "null";
        return text && /^\p{L}[\p{L}\d_ ]*$/u.test(name) && new Names().pathOf(name)?.[0] === name
          ? `${name}: ${text}`
          : undefined;
      });
      return callee && scope.names.pathOf(callee) ? joined(`${callee}(`, args, ")") : undefined;
    }
    default:
      return undefined;
  }
}

/** The same FEEL with no line break, unless one ends a comment. */
export function onOneLine(feel: string): string {
  if (!/[\r\n]/.test(feel)) return feel;
  return feel.replace(/((?<!\\)"(?:[^"\\]|\\.)*")|(\/\/.*\s*)|(?<!\s)\s*[\r\n]\s*/g, (_, string, comment) =>
    string ? string.replaceAll("\r", "\\r").replaceAll("\n", "\\n") : (comment ?? " "),
  );
}

/** FEEL text, which is compared with no regard for how it is spaced. */
class Feel {
  readonly text: string;

  constructor(text: string | undefined, blank = "") {
    this.text = onOneLine(text?.trim() || blank);
  }
}

export function isSameMeaning(a: unknown, b: unknown): boolean {
  if (a instanceof Feel && b instanceof Feel)
    return sameFeel(a.text, b.text) && a.text.split("\n").length === b.text.split("\n").length;
  if (!Array.isArray(a) || !Array.isArray(b)) return (a ?? undefined) === (b ?? undefined);
  return a.length === b.length && a.every((item, at) => isSameMeaning(item, b[at]));
}

export const feelMeaning = (text: string): unknown => new Feel(text);

const itemMeaning = ({ name, typeRef, optional }: InformationItem) => [name, statedType(typeRef), optional === true];

const testsMeaning = (tests: UnaryTests | undefined) => [
  new Feel(tests?.text, "-"),
  isFeel(tests?.expressionLanguage) ? undefined : tests?.expressionLanguage,
];

export function typeMeaning(item: ItemDefinition): unknown[] {
  const { name, typeRef, isCollection, optional, components = [], functionItem: signature } = item;
  const base =
    components.length > 0
      ? components.map(typeMeaning)
      : signature
        ? [signature.parameters.map(itemMeaning), statedType(signature.outputTypeRef)]
        : statedType(typeRef);
  return [
    name,
    isCollection === true,
    optional === true,
    base,
    testsMeaning(item.allowedValues),
    testsMeaning(item.typeConstraint),
  ];
}

function specMeaning({ typeRef, collection, enumeration = [], components = {} }: TypeSpec = {}): unknown[] {
  const fields = Object.entries(components).map(([name, spec]) => [name, specMeaning(spec)]);
  return [statedType(typeRef), collection === true, enumeration, fields];
}

/** A value with the type of the variable that holds it. The same type twice checks no more than once. */
export function valueMeaning(typeRef: string | undefined, box: Expression | undefined, scope: ModelScope): unknown[] {
  const [outer, own] = [statedType(typeRef), statedType(box?.typeRef)];
  if (box?.kind === "functionDefinition") return [outer ?? own, boxMeaning(box, scope)];
  return [outer, own === outer ? undefined : own, boxMeaning(box, scope)];
}

function boxMeaning(box: Expression | undefined, scope: ModelScope): unknown {
  const feel = asFeel(box, scope);
  if (feel !== undefined || !box) return feel;
  const typed = (inner: Expression | undefined, where = scope) => valueMeaning(undefined, inner, where);
  const child = (part: { typeRef?: string; value?: Expression }) => valueMeaning(part.typeRef, part.value, scope);
  switch (box.kind) {
    case "literalExpression":
      return [box.expressionLanguage, box.text.trim()];
    case "decisionTable":
      return tableMeaning(box, scope);
    case "context": {
      const inner = within(scope);
      return box.entries.map(({ variable, value }) => {
        const meaning = variable?.name
          ? [variable.name, valueMeaning(variable.typeRef, value, inner)]
          : typed(value, inner);
        if (variable?.name) declareIn(inner, variable);
        return meaning;
      });
    }
    case "invocation": {
      const args = box.bindings.map(({ parameter, value }) => [
        parameter.name,
        typed(value ?? { kind: "literalExpression", text: "null" }),
      ]);
      return [box.kind, typed(box.callee), args];
    }
    case "functionDefinition":
      return [
        box.functionKind ?? "FEEL",
        box.parameters.map(itemMeaning),
        typed(box.body, within(scope, box.parameters)),
      ];
    case "list":
      return [box.kind, box.elements.map((each) => typed(each))];
    case "relation": {
      const cell = (each: Expression, at: number) => {
        const meaning = valueMeaning(box.columns[at].typeRef, each, scope);
        return meaning.map((part, index) => (index === 2 && typeof part === "string" ? new Feel(part, "null") : part));
      };
      return [box.columns.map(itemMeaning), box.rows.map(({ elements }) => elements.map(cell))];
    }
    case "conditional":
      return [box.kind, child(box.if), child(box.then), child(box.else)];
    case "filter":
      return [box.kind, child(box.in), child(box.match)];
    case "for":
    case "some":
    case "every":
      return [box.kind, box.variable, child(box.in), child(box.body)];
    case "agentDecision": {
      const { maxLatency, maxRetries, onFailure = "error", fallbackDecision, sessionHint } = box.policy ?? {};
      const bindings = box.bindings.map(({ name, feel }) => [name, new Feel(feel)]);
      const policy = [maxLatency, maxRetries, onFailure, fallbackDecision, sessionHint].map(
        (each) => each || undefined,
      );
      return [box.promptTemplate, bindings, specMeaning(box.outputType), new Feel(box.validator), policy];
    }
    case "unknown":
      return [box.kind];
  }
}

const literals: Record<string, RegExp> = {
  number: /^-?(?:\d*\.)?\d+$/,
  string: /^"(?:[^"\\]|\\.)*"$/,
  boolean: /^(?:true|false)$/,
  date: /^date\("[^"]*"\)$/,
};

/** The types of a table's columns, less each that checks nothing more than its variable's type or its own cells ensure. */
export function columnTypes({ inputs, outputs, rules }: DecisionTable, scope: ModelScope): (string | undefined)[] {
  const ofInputs = inputs.map(({ expression: { text, typeRef } }) => {
    const declared = [
      declaredKind(scope, text.trim()),
      scope.variables.findLast((each) => each.has(text.trim()))?.get(text.trim()),
    ];
    return !scope.hasQuirks && declared.includes(statedType(typeRef)) ? undefined : statedType(typeRef);
  });
  const ofOutputs = outputs.map(({ typeRef, defaultValue }, at) => {
    const type = statedType(typeRef);
    if (!type || scope.hasQuirks || scope.items.has(type) || !Object.hasOwn(literals, type)) return type;
    const fits = (text = "") => /^(?:null)?$/.test(text.trim()) || literals[type].test(text.trim());
    return fits(defaultValue?.text) && rules.every(({ then }) => fits(then[at])) ? undefined : type;
  });
  return [...ofInputs, ...ofOutputs];
}

function tableMeaning(table: DecisionTable, scope: ModelScope): unknown[] {
  const { hitPolicy = "UNIQUE", aggregation, inputs, outputs, rules } = table;
  const cell = (text: string | undefined, details: CellDetails | undefined, blank = "") => {
    const feel = new Feel(text, blank);
    return [feel, feel.text === blank ? undefined : languageOf(details, scope)];
  };
  const isNamed = outputs.length > 1 || scope.hasQuirks;
  return [
    [hitPolicy, hitPolicy === "COLLECT" ? aggregation : undefined],
    columnTypes(table, scope),
    inputs.map((input) => [
      cell(input.expression.text, input.expression),
      testsMeaning(input.values),
      inputVariableOf(input),
    ]),
    outputs.map(({ name, typeRef, values, defaultValue }) => [
      isNamed ? name || undefined : undefined,
      testsMeaning(values),
      cell(defaultValue?.text, defaultValue),
      statedType(defaultValue?.typeRef) === statedType(typeRef) ? undefined : statedType(defaultValue?.typeRef),
    ]),
    rules.map(({ when, then, whenDetails, thenDetails }) => [
      when.map((text, at) => cell(text, whenDetails?.[at], "-")),
      then.map((text, at) => cell(text, thenDetails?.[at])),
    ]),
  ];
}
