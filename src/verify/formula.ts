// Reads a property, an assumption or a quantity: FEEL whose names are a model's inputs and decisions.
import { didYouMean, RulingError } from "../diagnostics/index.ts";
import { standard } from "../dialects/standard.ts";
import type { CompiledModel } from "../engine/index.ts";
import { builtin, extendLibrary } from "../feel/builtins/builtin.ts";
import { defaultLimits, metered } from "../feel/limits.ts";
import { quote } from "../feel/values/print.ts";
import { anyType, type FeelType } from "../feel/values/type.ts";
import {
  allParts,
  type Expr,
  type GraphNode,
  inferredType,
  isGiven,
  isWholeInput,
  locationOf,
  namesOf,
  partsOfKind,
  resolveExpression,
  select,
  usageOf,
} from "../resolve/index.ts";

export interface Models {
  readonly model: CompiledModel;
  /** The one that `old` stands for. */
  readonly old?: CompiledModel;
}

export const relations = ["rises with", "falls with", "independent of"] as const;
export type Relation = (typeof relations)[number];

/** An input or a decision that a formula names. */
export interface Read {
  /** As the formula has it, without `old.`. */
  readonly name: string;
  readonly node: GraphNode;
  readonly isOld: boolean;
}

export interface Formula {
  readonly text: string;
  /** A decision whose logic is the formula; for a relation, its first argument. Its inputs stand for the names that it reads. */
  readonly node: GraphNode & { logic: Expr };
  readonly reads: readonly Read[];
  /** Set where it compares two runs that differ in one input, or in one field of an input. */
  readonly relation?: { kind: Relation; path: readonly string[] };
}

const OLD = "old";
const MAX_TYPE_DEPTH = 6;

const relationFunctions = relations.map((name) =>
  builtin({ name, parameters: { decision: "Any", input: "Any" }, returns: "boolean", run: () => null }),
);
const library = extendLibrary(standard.library, relationFunctions);

/** The inputs that a caller has to give. An undeclared name that no decision needs is none. */
export function inputsIn({ resolved }: CompiledModel): GraphNode[] {
  const required = new Set(resolved.nodes.flatMap(({ requires }) => requires));
  return resolved.nodes.filter(
    (node) => isGiven(node) && !isWholeInput(node) && (node.isDeclared || required.has(node)),
  );
}

/** A decision goes before an input of its name. */
function nodesByName(model: CompiledModel): Map<string, GraphNode> {
  const nodes = [...inputsIn(model), ...model.resolved.nodes.filter(({ kind }) => kind === "decision")];
  const own = nodes.filter(({ unit }) => unit === model.resolved.root);
  const aliases = own.flatMap((node) => namesOf(node).map((name) => [name, node] as const));
  return new Map([...aliases, ...nodes.map((node) => [node.name, node] as const)]);
}

function fieldNamesIn({ resolved: { nodes } }: CompiledModel): Set<string> {
  const names = new Set<string>();
  const seen = new Set<FeelType>();
  function add(type: FeelType | undefined, depth: number): void {
    if (!type || seen.has(type) || depth > MAX_TYPE_DEPTH) return;
    seen.add(type);
    add(type.item, depth + 1);
    for (const field of type.fields ?? []) {
      names.add(field.name);
      add(field.type, depth + 1);
    }
  }
  for (const { type, logic } of nodes) for (const each of [type, logic && inferredType(logic)]) add(each, 0);
  const usages = [...usageOf(nodes).values()];
  for (const { fields } of usages) for (const name of fields.keys()) names.add(name);
  return names;
}

const refusal = (expr: Expr, code: "usage" | "unknown-name", message: string, hint?: string): RulingError =>
  new RulingError(code, message, locationOf(expr), hint);

function pathOf(expr: Expr): string[] | undefined {
  if (expr.kind === "node" || expr.kind === "given") return [expr.node.name];
  const base = expr.kind === "path" ? pathOf(expr.base) : undefined;
  return base && expr.kind === "path" ? [...base, expr.name] : undefined;
}

export class FormulaReader {
  private readonly models: Models;
  private readonly names: Map<string, GraphNode>;
  private readonly oldNames: Map<string, GraphNode> | undefined;
  private readonly fields: string[];

  constructor(models: Models) {
    const { model, old } = models;
    this.models = models;
    this.oldNames = old && nodesByName(old);
    this.names = new Map([
      ...(old ? inputsIn(old).map((node) => [node.name, node] as const) : []),
      ...nodesByName(model),
    ]);
    this.fields = [...fieldNamesIn(model), ...(old ? [...fieldNamesIn(old), ...this.oldNames!.keys()] : [])];
  }

  /** Throws a `RulingError` where the text is no FEEL, or names what the models do not have. */
  read(text: string, mayRelate = false): Formula {
    if (typeof text !== "string") throw new RulingError("usage", "a property must be FEEL in a string");
    const language = { dialect: standard, library, names: this.names.keys(), fields: this.fields };
    const { logic: whole, unit, inputs, diagnostics } = metered(defaultLimits, () => resolveExpression(text, language));
    const error = diagnostics.find(({ severity }) => severity === "error");
    if (error) throw new RulingError(error.code, error.message, error.location, error.hint);

    const calls = partsOfKind(whole, "builtin call").filter(({ signatures }) =>
      relationFunctions.includes(signatures[0]),
    );
    const misplaced = calls.find((call) => call !== whole || !mayRelate);
    if (misplaced) {
      const message = `${misplaced.signatures[0].name}() compares two runs, so it must be a whole property`;
      throw refusal(
        misplaced,
        "usage",
        message,
        "state each part as a property of its own, and conditions as assumptions",
      );
    }
    const [call] = calls;
    const logic = call ? call.args[0] : whole;
    const references = { requiredInputs: [], requiredDecisions: [], requiredKnowledge: [], authorityRequirements: [] };
    const node: Formula["node"] = {
      kind: "decision",
      element: { id: text, name: text, ...references, logic: { kind: "literalExpression", text } },
      unit,
      name: text,
      slot: inputs.length,
      location: {},
      requires: inputs,
      height: 1,
      type: anyType,
      logic,
      parameters: [],
      outputs: [],
      isServiceInput: false,
      errors: [],
      isDeclared: true,
      unlisted: [],
    };
    const relation = call && { kind: call.signatures[0].name as Relation, path: this.inputPathOf(call.args[1]) };
    return { text, node, reads: this.readsIn(logic), relation };
  }

  /** The text, once it is sure to be a name or a path, so that `old.` can stand before it. */
  readPath(text: string): string {
    const { logic } = this.read(text).node;
    if (!pathOf(logic)) throw refusal(logic, "usage", "a rise needs the name of a decision, or of a field of one");
    if (!this.oldNames)
      throw refusal(logic, "usage", "a rise needs the old model", "name it with --against, or `against`");
    return text;
  }

  private find(expr: Expr, name: string, isOld: boolean): Read {
    const names = isOld ? this.oldNames! : this.names;
    const node = names.get(name);
    if (!node) {
      const message = `${isOld ? "the old" : "the"} model has no input or decision ${quote(name)}`;
      const hint = name === OLD ? "name the old model with --against, or `against`" : didYouMean(name, names.keys());
      throw refusal(expr, "unknown-name", message, hint);
    }
    // This refuses a name that several decisions share.
    if (node.kind === "decision")
      select((isOld ? this.models.old! : this.models.model).resolved, { decision: node.name });
    return { name, node, isOld };
  }

  private readsIn(logic: Expr): Read[] {
    const isOld = (expr: Expr): boolean => !!this.oldNames && pathOf(expr)?.join(".") === OLD;
    const parts = allParts(logic);
    const ofOld = partsOfKind(logic, "path").filter(({ base }) => isOld(base));
    const reads = ofOld.map((expr) => this.find(expr, expr.name, true));
    for (const expr of parts) {
      if (ofOld.some(({ base }) => base === expr) || (expr.kind !== "node" && expr.kind !== "given")) continue;
      if (isOld(expr))
        throw refusal(expr, "usage", "old needs the name of an input or a decision after it", "write old.Premium");
      if (expr.kind === "node" || this.names.has(expr.node.name)) reads.push(this.find(expr, expr.node.name, false));
    }
    return [...new Map(reads.map((read) => [labelOf(read), read])).values()];
  }

  private inputPathOf(expr: Expr): string[] {
    const [name, ...fields] = pathOf(expr) ?? [];
    const node = name === undefined ? undefined : this.find(expr, name, false).node;
    if (!node || !isGiven(node))
      throw refusal(
        expr,
        "usage",
        "the second argument must be an input, or a field of one",
        "two runs can only differ in what they are given",
      );
    return [node.name, ...fields];
  }
}

export const labelOf = ({ name, isOld }: Read): string => (isOld ? `${OLD}.${name}` : name);

/** What a name in a formula stands for, from the values of what it reads. `gather` makes the context of `old`. */
export function lookUp<Item>(
  reads: readonly Read[],
  name: string,
  values: readonly Item[],
  gather: (entries: [string, Item][]) => Item,
): Item | undefined {
  const olds = reads.flatMap((read, at): [string, Item][] => (read.isOld ? [[read.name, values[at]]] : []));
  return name === OLD && olds.length > 0
    ? gather(olds)
    : values[reads.findIndex((read) => read.name === name && !read.isOld)];
}
