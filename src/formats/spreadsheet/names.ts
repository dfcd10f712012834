// The names that a table's formulas may use, and what FEEL's parser makes of a cell that may be one.
import { standardLibrary } from "../../feel/builtins/library.ts";
import { parseExpression, parseUnaryTests } from "../../feel/syntax/parser.ts";
import { childrenOf, findNode, type Node, type NodeOf } from "../../feel/syntax/tree.ts";
import { type KnownNames, Vocabulary } from "../../feel/syntax/vocabulary.ts";

export interface Inspection {
  error?: NodeOf<"invalid">;
  /** The known names that the text uses, and the others, less the built-in functions that it calls. */
  uses: string[];
  unknown: string[];
  /** Whether a test is true or false by itself, without `?`. */
  isCondition: boolean;
}

const builtins = new Vocabulary(undefined, standardLibrary.keys());

export class Names {
  private readonly own = new Set<string>();
  private readonly outer: Names | undefined;
  private readonly known: KnownNames;

  constructor(outer?: Names) {
    this.outer = outer;
    const { variables = builtins, fields = new Vocabulary() } = outer?.known ?? {};
    this.known = { variables: new Vocabulary(variables), fields };
  }

  add(name: string): void {
    this.own.add(name);
    this.known.variables.add(name);
  }

  addField(name: string): void {
    this.known.fields.add(name);
  }

  has(name: string): boolean {
    return this.own.has(name) || (this.outer?.has(name) ?? false);
  }

  all(): string[] {
    return [...(this.outer?.all() ?? []), ...this.own];
  }

  inspect(text: string, asTests = false): Inspection {
    const found: Inspection = { uses: [], unknown: [], isCondition: false };
    // Within a filter, any name may be a field of the items.
    const visit = (node: Node, bound: string[], inFilter: boolean): void => {
      if (node.kind === "invalid") found.error ??= node;
      if (node.kind === "name" && !bound.includes(node.name)) {
        if (this.has(node.name)) found.uses.push(node.name);
        else if (!inFilter) found.unknown.push(node.name);
      }
      const inner = [...bound, ...declaredBy(node)];
      for (const child of childrenOf(node)) {
        const isCallee = node.kind === "call" && child === node.callee;
        if (isCallee && child.kind === "name" && standardLibrary.has(child.name)) continue;
        visit(child, inner, inFilter || (node.kind === "filter" && child === node.condition));
      }
    };
    const roots = asTests ? parseUnaryTests(text, this.known).tests : [parseExpression(text, this.known)];
    for (const root of roots) visit(root, asTests ? ["?"] : [], false);
    found.isCondition = roots.some((root) => isBoolean(root) && !findNode(root, (node) => isNamed(node, "?")));
    return found;
  }

  /** The tests with other text in each place where they use the name. */
  replace(tests: string, name: string, other: string): string {
    const usesOf = (node: Node): Node[] => (isNamed(node, name) ? [node] : childrenOf(node).flatMap(usesOf));
    const uses = parseUnaryTests(tests, this.known).tests.flatMap(usesOf);
    return uses.reduceRight((text, { start, end }) => text.slice(0, start) + other + text.slice(end), tests);
  }

  /** The name as FEEL must spell it: in backticks if it starts with a digit, say. */
  escape(name: string): string {
    const node = parseExpression(name, { ...this.known, variables: new Vocabulary(undefined, [name]) });
    return node.kind === "name" && node.name === name ? name : `\`${name}\``;
  }
}

const isNamed = (node: Node, name: string) => node.kind === "name" && node.name === name;

function isBoolean(node: Node): boolean {
  if (node.kind === "call" && node.callee.kind === "name")
    return standardLibrary.get(node.callee.name)?.[0].returns === "boolean";
  return ["comparison", "and", "or", "between", "in", "instance of", "some", "every"].includes(node.kind);
}

function declaredBy(node: Node): string[] {
  if (node.kind === "context") return node.entries.map(({ key }) => key);
  if (node.kind === "function") return node.parameters.map(({ name }) => name);
  return "iterators" in node ? ["partial", ...node.iterators.map(({ name }) => name)] : [];
}
