// Hands trees that are already translated to the resolver, which asks a dialect to parse each text of a model.
import { childrenOf, type Node, type UnaryTestsNode } from "../../feel/syntax/tree.ts";
import type { CellDetails, LiteralExpression } from "../../model/index.ts";
import type { Term } from "./terms.ts";

/** Starts the name by which a tree reads a step of the graph. No name in Zen's language has a dot. */
export const STEP = "$nodes.";

/** A text means something else in each node, so its tree is filed under a number that stands as the text's language. */
export class Texts {
  private readonly trees: UnaryTestsNode[] = [];
  private steps = new Set<string>();

  cell(tests: UnaryTestsNode): CellDetails {
    const seen = new Set(tests.tests);
    for (const node of seen) {
      if (node.kind === "name" && node.name.startsWith(STEP)) this.steps.add(node.name.slice(STEP.length));
      for (const child of childrenOf(node)) seen.add(child);
    }
    return { expressionLanguage: `${this.trees.push(tests)}` };
  }

  box(text: string, { node }: Term): LiteralExpression {
    return { kind: "literalExpression", text, ...this.cell({ negated: false, tests: [node] }) };
  }

  /** The steps that the trees read which were filed during `work`. */
  reading<Result>(work: () => Result): [Result, Set<string>] {
    const [outer, own] = [this.steps, new Set<string>()];
    this.steps = own;
    const result = work();
    this.steps = outer;
    return [result, own];
  }

  tests(language: string | undefined): UnaryTestsNode | undefined {
    return this.trees[Number(language) - 1];
  }

  expression(language: string | undefined): Node | undefined {
    return this.tests(language)?.tests[0];
  }
}
