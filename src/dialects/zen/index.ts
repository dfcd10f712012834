// GoRules Zen, whose graphs and expressions are translated to FEEL's tree at load.
import { asLimitError } from "../../feel/limits.ts";
import type { Dialect } from "../dialect.ts";
import { standard } from "../standard.ts";
import { WHOLE_INPUT } from "./flow.ts";
import { translateGraph } from "./graph.ts";
import { Calls } from "./terms.ts";
import { Texts } from "./texts.ts";

/** It holds the trees of one model. */
export function zen(): Dialect {
  const [calls, texts] = [new Calls(), new Texts()];
  return {
    ...standard,
    name: "zen",
    library: calls.library,
    readsUndeclared: true,
    trustsInputs: true,
    readsLoosely: true,
    wholeInput: WHOLE_INPUT,
    transform(definitions, diagnostics, isImported) {
      try {
        return translateGraph(definitions, isImported, calls, texts, diagnostics);
      } catch (error) {
        // A field is traced back through a chain of nodes on the call stack.
        throw asLimitError(error);
      }
    },
    parseExpression: (text, place) => texts.expression(place.language) ?? standard.parseExpression(text, place),
    parseUnaryTests: (text, place) => texts.tests(place.language) ?? standard.parseUnaryTests(text, place),
  };
}
