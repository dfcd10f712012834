// Gives the terms of the inputs and decisions that one element's logic reads.
import type { Binding } from "../../dialects/index.ts";
import { FatalFault, Fault, Warning } from "../../feel/values/fault.ts";
import type { Value } from "../../feel/values/value.ts";
import { type Expr, type GraphNode, isTestedForNull, isWholeInput, type Reference } from "../../resolve/index.ts";
import { FAILED, FAILURE, NULL } from "../sets/value-set.ts";
import { partHandedOn } from "./operators.ts";
import type { Term } from "./term.ts";
import type { Translation } from "./translation.ts";

export class Names {
  readonly translation: Translation;
  readonly node: GraphNode;
  readonly termOf: (node: GraphNode) => Term;

  constructor(translation: Translation, node: GraphNode, termOf: (node: GraphNode) => Term) {
    this.translation = translation;
    this.node = node;
    this.termOf = termOf;
  }

  /** `decision` is the one that is running. */
  read(reference: Reference, decision: GraphNode): Term {
    const { translation } = this;
    const { terms } = translation;
    if (reference.kind === "binding") {
      const { bound, input } = reference;
      const given = translation.readsBeneathBinding(input) ? this.orNull(this.input(input, true)) : terms.null;
      return bound.reduce((hidden, { node, binding }) => this.bound(this.termOf(node), hidden, binding), given);
    }
    const { node } = reference;
    const isUnlikely =
      reference.kind === "given" &&
      (reference.otherwise.kind === "item field" || reference.otherwise.kind === "builtin" || isWholeInput(node));
    const term = this.input(node, isUnlikely);
    if (!terms.hasAbsence || !translation.inputs.has(term)) return term;
    const mayBeAbsent =
      reference.kind === "given" ||
      this.node.unit.dialect.onError === "continue" ||
      translation.model.resolved.root.dialect.readsUndeclared ||
      (!!node.element.variable?.optional && (node.kind === "input" || node.isServiceInput)) ||
      (node.kind === "input" && testsForNull(decision, reference));
    return mayBeAbsent ? this.orNull(term) : term;
  }

  private input(node: GraphNode, isUnlikely: boolean): Term {
    return node.isDeclared ? this.termOf(node) : this.translation.undeclared(node, isUnlikely);
  }

  /** The term of an input, with null where it is absent. One that is given, but does not fit its type, still fails. */
  private orNull(term: Term): Term {
    const { terms, inputs } = this.translation;
    const variable = inputs.get(term);
    if (!variable) return term;
    const result = terms.choice(variable, [{ set: FAILURE, term: terms.null }], term);
    if (result.kind !== "constant") result.label ??= variable.label;
    return result;
  }

  /** A dialect's view of a required decision, such as one of its outputs. `hidden` is what the name means otherwise. */
  private bound(result: Term, hidden: Term, { name, pick, isLastResort }: Binding): Term {
    const { terms } = this.translation;
    const key = `binding ${name} ${hidden.id}`;
    const picked = (value: Value): Value | undefined => {
      const part = pick!(value);
      return part instanceof Warning
        ? part.value
        : part instanceof FatalFault
          ? FAILED
          : part instanceof Fault
            ? null
            : part;
    };
    function apply([value, earlier]: readonly Value[]): Value {
      const part = value === FAILED ? value : picked(value);
      return part === undefined ? earlier : part;
    }
    const otherwise = isLastResort ? terms.null : hidden;
    const own = !pick
      ? result
      : terms.map(result, `${key} ${isLastResort}`, (leaf) => {
          if (leaf.kind === "constant")
            return picked(leaf.value) === undefined ? otherwise : terms.constant(picked(leaf.value)!);
          const handedOn =
            otherwise === terms.null || (leaf.kind === "operation" && leaf.operator.keys)
              ? partHandedOn(picked, leaf)
              : undefined;
          if (handedOn) return terms.strict([leaf], handedOn);
          return terms.operation({ key: `binding ${name}`, pure: true, isLazy: true, apply }, [leaf, otherwise]);
        });
    const term = isLastResort ? terms.choice(hidden, [{ set: NULL, term: own }], hidden) : own;
    if (term.kind !== "constant") term.label ??= name;
    return term;
  }
}

/** Whether a running decision lets what a name or a path reads be absent. */
export const testsForNull = ({ logic }: GraphNode, site: Expr): boolean => !!logic && isTestedForNull(logic, site);
