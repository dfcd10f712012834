// The names that a table's formulas may use, and what FEEL's parser makes of a cell that may be one.
import { standardLibrary } from "../../feel/builtins/library.ts";
import { parseExpression, parseUnaryTests } from "../../feel/syntax/parser.ts";
import { childrenOf, type Node, type NodeOf } from "../../feel/syntax/tree.ts";
import { type KnownNames, Vocabulary } from "../../feel/syntax/vocabulary.ts";

export interface Inspection {
  error?: NodeOf<"invalid">;
  /** The known names that the text uses, and the others, less the built-in functions that it calls. */
  uses: string[];
  unknown: string[];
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
    const found: Inspection = { uses: [], unknown: [] };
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
    return found;
  }

  /** The name as FEEL must spell it: in backticks if it starts with a digit, say. */
  escape(name: string): string {
    const node = parseExpression(name, { ...this.known, variables: new Vocabulary(undefined, [name]) });
    return node.kind === "name" && node.name === name ? name : `\`${name}\``;
  }
}

function declaredBy(node: Node): string[] {
  if (node.kind === "context") return node.entries.map(({ key }) => key);
  if (node.kind === "function") return node.parameters.map(({ name }) => name);
  return "iterators" in node ? ["partial", ...node.iterators.map(({ name }) => name)] : [];
}
