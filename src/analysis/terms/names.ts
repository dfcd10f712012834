// Gives the terms of what one element's logic reads from the model, and remembers which nodes those were.
import type { Binding } from "../../dialects/index.ts";
import { Fault, Warning } from "../../feel/values/fault.ts";
import type { Value } from "../../feel/values/value.ts";
import type { GraphNode, Reference } from "../../resolve/index.ts";
import { partHandedOn } from "./operators.ts";
import type { Term } from "./term.ts";
import type { Translation } from "./translation.ts";

export class Names {
  readonly translation: Translation;
  readonly node: GraphNode;
  readonly termOf: (node: GraphNode) => Term;
  private impureCalls = 0;

  constructor(translation: Translation, node: GraphNode, termOf: (node: GraphNode) => Term) {
    this.translation = translation;
    this.node = node;
    this.termOf = termOf;
  }

  read(reference: Reference): Term {
    const { translation } = this;
    if (reference.kind === "binding")
      return reference.bound.reduce<Term>(
        (hidden, { node, binding }) => this.bound(this.termOf(node), hidden, binding),
        translation.terms.null,
      );
    const { node } = reference;
    return node.isDeclared ? this.termOf(node) : translation.undeclared(node, reference.kind === "given");
  }

  /** A dialect's view of a required decision, such as one of its outputs. */
  private bound(result: Term, hidden: Term, { name, pick, isLastResort }: Binding): Term {
    if (!pick && !isLastResort) return result;
    const { terms } = this.translation;
    const key = `binding ${name} ${hidden.id}`;
    function apply([value, earlier]: readonly Value[]): Value | undefined {
      const picked = isLastResort && earlier !== null ? earlier : pick ? pick(value) : value;
      return picked instanceof Warning
        ? picked.value
        : picked instanceof Fault
          ? undefined
          : picked === undefined
            ? earlier
            : picked;
    }
    const term = terms.map(result, key, (leaf) => {
      const handedOn = hidden === terms.null ? partHandedOn((value) => apply([value, null]), leaf) : undefined;
      return handedOn ?? terms.operation({ key, pure: true, apply }, [leaf, hidden]);
    });
    if (term.kind !== "constant") term.label ??= name;
    return term;
  }

  nextImpureCall(): string {
    return `${this.node.name} ${this.impureCalls++}`;
  }
}
