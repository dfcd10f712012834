// The names that a table's formulas may use, and what FEEL's parser makes of a cell that may be one.
import { standardLibrary } from "../../feel/builtins/library.ts";
import { parseExpression, parseUnaryTests } from "../../feel/syntax/parser.ts";
import { childrenOf, findNode, type Node, type NodeOf, type Span } from "../../feel/syntax/tree.ts";
import { type KnownNames, Vocabulary } from "../../feel/syntax/vocabulary.ts";

export interface Inspection {
  error?: NodeOf<"invalid">;
  /** The known names that the text uses, and the others, less the built-in functions that it calls. */
  uses: string[];
  unknown: string[];
  /** Whether a test is true or false by itself, without `?`. */
  isCondition: boolean;
}

/** A name, with the fields that are read from it. */
export interface NameRead extends Span {
  path: string[];
  isCalled: boolean;
  /** Within a filter, any name may be a field of the items. */
  isInFilter: boolean;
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

  static isBuiltIn(name: string): boolean {
    return standardLibrary.has(name);
  }

  private parse(text: string, asTests: boolean): { error?: NodeOf<"invalid">; reads: NameRead[]; roots: Node[] } {
    const roots = asTests ? parseUnaryTests(text, this.known).tests : [parseExpression(text, this.known)];
    const found: ReturnType<Names["parse"]> = { reads: [], roots };
    const visit = (node: Node, bound: readonly string[], isInFilter: boolean, isCalled = false): void => {
      const path = pathOf(node);
      if (path) {
        if (!bound.includes(path[0]))
          found.reads.push({ path, start: node.start, end: node.end, isCalled, isInFilter });
        return;
      }
      if (node.kind === "invalid") found.error ??= node;
      for (const [child, declared] of scopedChildren(node)) {
        const isCondition = node.kind === "filter" && child === node.condition;
        visit(child, [...bound, ...declared], isInFilter || isCondition, node.kind === "call" && child === node.callee);
      }
    };
    for (const root of roots) visit(root, asTests ? ["?"] : [], false);
    return found;
  }

  /** Each name that a text reads from outside itself; `undefined` where the text is no FEEL. */
  reads(text: string, asTests = false): NameRead[] | undefined {
    const { error, reads } = this.parse(text, asTests);
    return error ? undefined : reads;
  }

  /** The steps of a text that is one name, or a path from one. */
  pathOf(text: string): string[] | undefined {
    return pathOf(parseExpression(text, this.known));
  }

  inspect(text: string, asTests = false): Inspection {
    const { error, reads, roots } = this.parse(text, asTests);
    const isCondition = roots.some((root) => isBoolean(root) && !findNode(root, (node) => isNamed(node, "?")));
    const found: Inspection = { error, uses: [], unknown: [], isCondition };
    for (const {
      path: [name],
      isCalled,
      isInFilter,
    } of reads) {
      if (isCalled && standardLibrary.has(name)) continue;
      if (this.has(name)) found.uses.push(name);
      else if (!isInFilter) found.unknown.push(name);
    }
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

function pathOf(node: Node): string[] | undefined {
  if (node.kind !== "path") return node.kind === "name" ? [node.name] : undefined;
  return pathOf(node.base)?.concat(node.name);
}

/** Each child, with the names that the node declares for it. */
function scopedChildren(node: Node): [Node, string[]][] {
  if (node.kind === "context") {
    const keys = node.entries.map(({ key }) => key);
    // A function may call itself.
    return node.entries.map(({ value }, at) => [value, keys.slice(0, value.kind === "function" ? at + 1 : at)]);
  }
  if (node.kind === "function") return [[node.body, node.parameters.map(({ name }) => name)]];
  if (!("iterators" in node)) return childrenOf(node).map((child) => [child, []]);
  const names = node.iterators.map(({ name }) => name);
  const domains = node.iterators.flatMap(({ domain, to }, at) =>
    (to ? [domain, to] : [domain]).map((each): [Node, string[]] => [each, names.slice(0, at)]),
  );
  return [...domains, [node.body, ["partial", ...names]]];
}
