// Reads the logic of a section: a table, a block of FEEL, a prompt, or the sections under it as a context's entries.
import type { ContextEntry, Expression, FunctionDefinition, InformationItem } from "../../model/index.ts";
import type { SourcePart } from "../../model/positions.ts";
import { readCarried } from "../dmn/read-expression.ts";
import { defined } from "../shape.ts";
import { malformed } from "./blocks.ts";
import { codeIn, plainText } from "./inline.ts";
import { readAgent } from "./read-agent.ts";
import { outputsOf, RESULT, readDecisionTable, readRelation } from "./read-table.ts";
import type { ReadScope, Types } from "./read-types.ts";
import { declareIn, within } from "./scope.ts";
import { codeBlocksIn, holdsLogic, type Section, Settings, tablesIn } from "./sections.ts";

/** What a section declares, which must be known before any logic is read. */
export interface Declaration {
  section: Section;
  settings: Settings;
  variable: InformationItem;
  /** Present for a function. */
  parameters?: InformationItem[];
  part: SourcePart;
}

/** `vat(net, rate)` is a function. `Price (net)`, with its space, is a name, and so is anything in backticks. */
export function declare(section: Section, types: Types): Declaration {
  const { text, line, character } = section.heading;
  const signature = codeIn(text) === undefined ? /^(`[^`]+`|[^`(]*[^`(\s])\((.*)\)$/.exec(text) : null;
  const name = text === RESULT ? "" : plainText(signature?.[1] ?? text);
  const settings = new Settings(section);
  const type = settings.take("Type");
  return {
    section,
    settings,
    variable: defined({ name, typeRef: type && types.typeRef(type.value, type) }),
    parameters: signature ? types.parameters(signature[2], section.heading) : undefined,
    part: { kind: "entry", name, line, character },
  };
}

export function readLogic(declared: Declaration, scope: ReadScope): Expression {
  const { settings, parameters } = declared;
  const type = settings.take("Logic type");
  const box = readBox(declared, parameters ? within(scope, parameters) : scope);
  const body = type ? defined({ ...box, typeRef: scope.types.typeRef(type.value, type) }) : box;
  if (!parameters) return body;
  return defined<FunctionDefinition>({
    kind: "functionDefinition",
    functionKind: settings.text("Function kind"),
    parameters,
    body,
  });
}

function readBox({ section, settings, part }: Declaration, scope: ReadScope): Expression {
  const [tables, blocks] = [tablesIn(section), codeBlocksIn(section)];
  const inner = section.children.filter(holdsLogic);
  const [code] = blocks;
  const own = code?.language === "prompt" ? blocks : [...tables, ...blocks].sort((a, b) => a.line - b.line);
  const extra = own[1] ?? (own.length > 0 ? inner[0]?.heading : undefined);
  if (extra) {
    const hint = 'give each its own "##" heading, or start the lines of an illustration with ">"';
    throw malformed(`"${section.heading.text}" has its logic already, and this would be a second`, extra, hint);
  }
  if (code?.language === "prompt") return readAgent(code, tables, settings, scope.types);
  if (code?.language === "feel") {
    part.text = { line: code.line + 1, character: 1, value: code.text };
    return { kind: "literalExpression", text: code.text };
  }
  if (code) {
    const carried = readCarried(code.text, { diagnostics: scope.diagnostics, depth: 0 });
    if (!carried) throw malformed("the block is not a boxed expression in well-formed DMN XML", code);
    return carried;
  }
  if (tables.length > 0) {
    const form = settings.take("Boxed as");
    if (form && !/^relation$/i.test(plainText(form.value))) throw malformed('"Boxed as" takes only "relation"', form);
    return (form ? readRelation : readDecisionTable)(tables[0], part, settings, scope);
  }
  const callee = settings.text("Calls");
  const empty = inner.length === 0 ? section : section.children.find((child) => !holdsLogic(child));
  if (empty) {
    const hint = 'add a table, or a code block that opens with ```feel; a heading over prose alone starts with "###"';
    throw malformed(`"${empty.heading.text}" has no logic`, empty.heading, hint);
  }
  const entries = readEntries(inner, part, scope, callee === undefined);
  if (callee === undefined) return { kind: "context", entries };
  const bindings = entries.map(({ variable = { name: "" }, value }) => ({ parameter: variable, value }));
  return { kind: "invocation", callee: { kind: "literalExpression", text: callee }, bindings };
}

/** The entries of a context see those before them. The arguments of a call do not. */
function readEntries(sections: Section[], part: SourcePart, outer: ReadScope, isContext: boolean): ContextEntry[] {
  const results = new Map<string, () => string[]>();
  const scope = { ...within(outer), results: [...outer.results, results] };
  part.parts = [];
  return sections.map((section) => {
    const declared = declare(section, scope.types);
    const { variable, settings, parameters } = declared;
    if (isContext && parameters) declareIn(scope, variable);
    const value = readLogic(declared, scope);
    if (isContext && variable.name) declareIn(scope, variable);
    if (isContext && value.kind === "decisionTable")
      for (const { expression, cells } of outputsOf(section, variable.name, scope.names))
        results.set(expression, cells);
    part.parts!.push(declared.part);
    const description = settings.finish();
    if (variable.name) return defined({ variable, value, description });
    return defined({ value: defined({ ...value, typeRef: variable.typeRef ?? value.typeRef }), description });
  });
}
