// DMN as the standard has it: FEEL alone, and the model as it is written.
import { standardLibrary } from "../feel/builtins/library.ts";
import { parseExpression, parseUnaryTests } from "../feel/syntax/parser.ts";
import type { Node } from "../feel/syntax/tree.ts";
import type { Dialect } from "./dialect.ts";

export function isFeel(language: string | undefined): boolean {
  // B-FEEL, new in DMN 1.6, looks the same but has other answers where FEEL has null.
  return !language || (/feel|omg\.org\/spec\/DMN/i.test(language) && !/b-feel/i.test(language));
}

function foreign(text: string, language: string | undefined): Node {
  const message = `Ruling does not run expressions in ${JSON.stringify(language)}`;
  return { kind: "invalid", code: "unsupported-logic", message, hint: "write it in FEEL", start: 0, end: text.length };
}

export const standard: Dialect = {
  name: "standard",
  library: standardLibrary,
  readsUndeclared: false,
  transform: (definitions) => definitions,
  parseExpression: (text, { language, known }) =>
    isFeel(language) ? parseExpression(text, known) : foreign(text, language),
  parseUnaryTests: (text, { language, known }) =>
    isFeel(language) || /^\s*-?\s*$/.test(text)
      ? parseUnaryTests(text, known)
      : { negated: false, tests: [foreign(text, language)] },
};
