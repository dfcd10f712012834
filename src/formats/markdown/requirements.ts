// Works out what each element of a Markdown model requires, from the names that its logic reads.
import { didYouMean, type Location, RulingError } from "../../diagnostics/index.ts";
import type {
  Decision,
  DecisionTable,
  Definitions,
  Expression,
  GraphElement,
  ItemDefinition,
  KnowledgeModel,
  Reference,
  Requirements,
} from "../../model/index.ts";
import { allBoxes, boxesIn } from "../../model/walk.ts";
import { hasProcessVariables, isFeel } from "../namespaces.ts";
import { type NameRead, Names } from "../spreadsheet/names.ts";
import { inputVariableOf } from "./dialects.ts";

export type Owner = Decision | KnowledgeModel;
export type Read = NameRead & { location: Location };
type List = Exclude<keyof Requirements, "authorityRequirements">;

/** A cell of strings, numbers and dates alone reads no name, and most cells are such. */
const readsNothing = (text: string) =>
  !/[\p{L}_`]/u.test(text.replace(/(?:date|time)?\("[^"\\]*"\)|(?<!\\)"(?:[^"\\]|\\.)*"/g, ""));

export class NameIndex {
  /** The names that may follow a dot, or stand in a filter. */
  readonly fields = new Set<string>();
  private readonly model: Definitions;
  private readonly names = new Names();
  private readonly elements = new Map<string, { element: GraphElement; list: List }[]>();

  constructor(model: Definitions) {
    this.model = model;
    const hasAliases = hasProcessVariables(model) || model.sourceFormat === "vdj";
    const add = (
      element: Owner | Definitions["inputData"][number],
      list: List,
      aliases: (string | undefined)[] = [],
    ) => {
      for (const name of new Set([element.name, element.variable?.name, ...aliases])) {
        if (!name) continue;
        this.names.add(name);
        this.elements.set(name, [...(this.elements.get(name) ?? []), { element, list }]);
      }
    };
    for (const input of model.inputData) add(input, "requiredInputs");
    for (const decision of model.decisions) {
      const outputs = decision.logic?.kind === "decisionTable" ? decision.logic.outputs.map(({ name }) => name) : [];
      const isTaken = (name = "") => model.sourceFormat && this.elements.has(name);
      add(decision, "requiredDecisions", hasAliases ? [decision.id, ...outputs].filter((name) => !isTaken(name)) : []);
    }
    for (const each of [...model.knowledgeModels, ...model.decisionServices]) add(each, "requiredKnowledge");
    for (const { name } of model.imports) this.names.add(name);

    const ofItem = ({ name, components = [] }: ItemDefinition): string[] => [name, ...components.flatMap(ofItem)];
    const boxes = [...model.decisions, ...model.knowledgeModels].flatMap(({ logic }) => allBoxes(logic));
    for (const name of [
      ...model.itemDefinitions.flatMap(ofItem),
      ...model.decisions.map(({ name }) => name),
      ...boxes.flatMap(keysOf),
    ]) {
      if (!name) continue;
      this.fields.add(name);
      this.names.addField(name);
    }
  }

  isDeclared(name: string): boolean {
    return this.names.has(name);
  }

  /** The names that an element's logic reads from outside itself. */
  readsOf(owner: Owner): Read[] {
    const found: Read[] = [];
    const visit = (
      box: Expression | undefined,
      names: Names,
      bound: ReadonlySet<string>,
      at: Location,
      isInFilter: boolean,
    ): void => {
      const text = (source: string | undefined, language: string | undefined, location: Location, subject?: string) => {
        if (!source || readsNothing(source)) return;
        const reads =
          (isFeel(language ?? this.model.expressionLanguage) && names.reads(source, subject !== undefined)) ||
          this.mentions(source);
        for (const read of reads) {
          if (bound.has(read.path[0]) || read.path[0] === subject) continue;
          const place = { ...at, ...location, text: source, start: read.start, end: read.end };
          found.push({ ...read, isInFilter: read.isInFilter || isInFilter, location: place });
        }
      };
      const binding = (added: string[]): [Names, Set<string>] => {
        const inner = new Names(names);
        for (const name of added) inner.add(name);
        return [inner, new Set([...bound, ...added])];
      };
      const into = (name = "") => (name ? { ...at, entry: at.entry ? `${at.entry}.${name}` : name } : at);
      if (!box) return;
      switch (box.kind) {
        case "literalExpression":
          text(box.text, box.expressionLanguage, {});
          return;
        case "decisionTable":
          visitTable(box, text, hasProcessVariables(this.model));
          return;
        case "context": {
          const [inner, seen] = binding([]);
          for (const { variable: { name = "" } = {}, value } of box.entries) {
            const show = () => [inner.add(name), seen.add(name)];
            if (value?.kind === "functionDefinition") show();
            visit(value, inner, seen, into(name), isInFilter);
            show();
          }
          return;
        }
        case "functionDefinition":
          if ((box.functionKind ?? "FEEL") === "FEEL")
            visit(box.body, ...binding(box.parameters.map(({ name }) => name)), at, isInFilter);
          return;
        case "invocation": {
          const first = found.length;
          visit(box.callee, names, bound, at, isInFilter);
          if (found.length === first + 1) found[first].isCalled = true;
          for (const { parameter, value } of box.bindings) visit(value, names, bound, into(parameter.name), isInFilter);
          return;
        }
        case "filter":
          visit(box.in.value, names, bound, at, isInFilter);
          visit(box.match.value, ...binding(["item"]), at, true);
          return;
        case "for":
        case "some":
        case "every":
          visit(box.in.value, names, bound, at, isInFilter);
          visit(box.body.value, ...binding([box.variable, "partial"]), at, isInFilter);
          return;
        case "agentDecision":
          for (const { feel } of box.bindings) text(feel, "feel", {});
          visit({ kind: "literalExpression", text: box.validator ?? "" }, ...binding(["value"]), at, isInFilter);
          return;
        default:
          for (const inner of boxesIn(box)) visit(inner, names, bound, at, isInFilter);
      }
    };
    const kind = this.model.knowledgeModels.includes(owner as KnowledgeModel) ? "knowledgeModel" : "decision";
    visit(owner.logic, this.names, new Set(), { [kind]: owner.name }, false);
    return found;
  }

  /** In a text that FEEL's parser cannot read, any of the model's names that occurs may be read. */
  private mentions(text: string): NameRead[] {
    const code = text.replace(/(?<!\\)"(?:[^"\\]|\\.)*"|'[^']*'/g, " ");
    const isWord = (character = "") => /[\p{L}\p{N}_.]/u.test(character);
    return this.names.all().flatMap((name) => {
      for (let start = code.indexOf(name); start >= 0; start = code.indexOf(name, start + 1)) {
        const next = code[start + name.length];
        if (!isWord(code[start - 1]) && (next === "." || !isWord(next)))
          return { path: [name], start: 0, end: text.length, isCalled: false, isInFilter: false };
      }
      return [];
    });
  }

  requirementsOf(owner: Owner, reads: readonly Read[]): Pick<Requirements, List> {
    const lists = { requiredInputs: [], requiredDecisions: [], requiredKnowledge: [] } as Record<List, Reference[]>;
    const seen = new Set<string>();
    const add = (list: List, reference: Reference) => {
      const key = JSON.stringify(reference);
      if (!seen.has(key)) lists[list].push(reference);
      seen.add(key);
    };
    for (const { path, isCalled } of reads) {
      for (const { element, list } of this.elements.get(path[0]) ?? [])
        if (element !== owner) add(list, { target: element.id });
      const imported = path.length > 1 && this.model.imports.find(({ name }) => name === path[0]);
      // The imported model is not at hand, and a reference finds its target by name too.
      if (imported)
        add(isCalled ? "requiredKnowledge" : "requiredDecisions", { target: path[1], namespace: imported.namespace });
    }
    return lists;
  }

  /** The names that are no element's, and that only a caller could give. */
  undeclared(reads: readonly Read[]): Read[] {
    return reads.filter(
      ({ path: [name], isCalled, isInFilter }) =>
        !isCalled && !isInFilter && !this.names.has(name) && !Names.isBuiltIn(name),
    );
  }

  unknownName({ path: [name], location }: Read): RulingError {
    const hint = didYouMean(name, this.names.all()) ?? 'if it is an input, declare it under "## Inputs"';
    return new RulingError("unknown-name", `"${name}" is not defined`, location, hint);
  }
}

/** For an input cell, `text` also gets the name by which the cell knows the value that it tests. */
function visitTable(
  { inputs, outputs, rules }: DecisionTable,
  text: (source: string | undefined, language: string | undefined, location: Location, subject?: string) => void,
  namesSubject: boolean,
): void {
  const columns = [...inputs.map(({ expression }) => expression.text), ...outputs.map(({ name }) => name)];
  for (const [at, { expression }] of inputs.entries())
    text(expression.text, expression.expressionLanguage, { column: columns[at] });
  for (const { name, defaultValue } of outputs)
    text(defaultValue?.text, defaultValue?.expressionLanguage, { column: name });
  for (const [at, column] of columns.entries()) {
    const isInput = at < inputs.length;
    const index = isInput ? at : at - inputs.length;
    const subject = isInput ? (namesSubject ? (inputVariableOf(inputs[at]) ?? "cellInput") : "?") : undefined;
    const seen = new Set<string>();
    rules.forEach(({ when, then, whenDetails, thenDetails }, rule) => {
      const cell = (isInput ? when : then)[index];
      if (seen.has(cell)) return;
      seen.add(cell);
      text(
        cell,
        (isInput ? whenDetails : thenDetails)?.[index]?.expressionLanguage,
        { rule: rule + 1, column },
        subject,
      );
    });
  }
}

/** The keys of the contexts that a box makes. */
function keysOf(box: Expression): (string | undefined)[] {
  if (box.kind === "context") return box.entries.map(({ variable }) => variable?.name);
  if (box.kind === "relation") return box.columns.map(({ name }) => name);
  if (box.kind === "decisionTable") return box.outputs.map(({ name }) => name);
  if (box.kind !== "literalExpression") return [];
  return box.text.match(/(?<=[{,])[^{}:,()[\]]+(?=:)/g)?.map((key) => key.replaceAll('"', "").trim()) ?? [];
}
