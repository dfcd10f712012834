// DMN as the standard has it: FEEL alone, and the model as it is written.
import { standardLibrary } from "../feel/builtins/library.ts";
import { parseExpression, parseUnaryTests } from "../feel/syntax/parser.ts";
import { findNode, type Node, type UnaryTestsNode } from "../feel/syntax/tree.ts";
import type { Dialect, TextPlace } from "./dialect.ts";
import { literal } from "./syntax.ts";

export function isFeel(language: string | undefined): boolean {
  // B-FEEL, new in DMN 1.6, looks the same but has other answers where FEEL has null.
  return !language || (/feel|omg\.org\/spec\/DMN/i.test(language) && !/b-feel/i.test(language));
}

export const isAnything = (cell: string): boolean => /^-?$/.test(cell.trim());

function foreign(text: string, language: string | undefined): Node {
  const message = `Ruling does not run expressions in ${JSON.stringify(language)}`;
  return { kind: "invalid", code: "unsupported-logic", message, hint: "write it in FEEL", start: 0, end: text.length };
}

/** A column's list of values, for engines that never parse it: a bare word is a string, and a list with a fault is none. */
export function parseListedValues(text: string, { known }: TextPlace): UnaryTestsNode {
  const { negated, tests } = parseUnaryTests(text, known);
  if (tests.some((test) => findNode(test, ({ kind }) => kind === "invalid"))) return { negated: false, tests: [] };
  return { negated, tests: tests.map((test) => (test.kind === "name" ? literal(test.name, test) : test)) };
}

export const standard: Dialect = {
  name: "standard",
  library: standardLibrary,
  readsUndeclared: false,
  onError: "fail",
  transform: (definitions) => definitions,
  parseExpression: (text, { language, known, grammar }) =>
    isFeel(language) ? parseExpression(text, known, grammar) : foreign(text, language),
  parseUnaryTests: (text, { language, known, grammar }) =>
    isFeel(language) || isAnything(text)
      ? parseUnaryTests(text, known, grammar)
      : { negated: false, tests: [foreign(text, language)] },
};
