// Reads a text as Camunda does. Until 7.12 most texts were JUEL by default, so an old file may hold it with no mark.

import { type Diagnostic, diagnostic } from "../../diagnostics/index.ts";
import type { Library } from "../../feel/builtins/builtin.ts";
import { baseVocabulary } from "../../feel/builtins/vocabulary.ts";
import type { Grammar } from "../../feel/syntax/parser.ts";
import { findNode, type Node, type UnaryTestsNode } from "../../feel/syntax/tree.ts";
import type { Decision, Definitions, InputClause } from "../../model/index.ts";
import type { Dialect, TextPlace } from "../dialect.ts";
import { numberOf } from "../java-types.ts";
import { testsOf } from "../juel/cells.ts";
import { isWrapped, parseJuel } from "../juel/parser.ts";
import { isAnything, isFeel, parseListedValues, standard } from "../standard.ts";
import { literal, operationOf, subjectAt, substitute } from "../syntax.ts";
import { someText, someTextOf } from "../texts.ts";
import type { ReadsPath } from "./bindings.ts";
import { allowRepeatedKeys, matchingWhenTrue } from "./feel.ts";
import { typeName } from "./types.ts";
import { camundaAttribute, type Origin } from "./version.ts";

// The closing quote is optional, so that a string which is never closed is scanned once.
const QUOTED = /"[^"\\]*(?:\\.[^"\\]*)*"?|`[^`]*`/gs;
const SINGLY_QUOTED = /"[^"\\]*(?:\\.[^"\\]*)*"?|'([^'"]*)'/gs;
/** What only JUEL has: its operators, single quotes, a list's item 0 and Java's methods. */
const JUEL_ONLY =
  /==|&&|\|\||['%]|!(?!=)|\s\?\s|\[0\]|^\s*not\s+\w|\bempty\s+\w|\s(?:eq|ne|lt|gt|le|ge|div|mod)\s|\.(?:contains|equals\w*|size|length|isEmpty|\w+With|to[A-Z]\w+|get\w*|substring|trim|concat)\(/;

const GRAMMAR: Grammar = { instanceOfTakesSums: true, inTakesConditions: true };

const isJuel = (language: string | undefined): boolean => language?.trim().toLowerCase() === "juel";
const isSyntaxError = (node: Node): boolean => node.kind === "invalid" && node.code === "syntax-error";

function isUnmarkedJuel(text: string): boolean {
  return JUEL_ONLY.test(text) && JUEL_ONLY.test(text.replace(QUOTED, '""')) && !isSyntaxError(parseJuel(text));
}

/** Whether any text is marked as JUEL, which no engine but Camunda 7 and its kin runs. */
export function hasJuel(model: Definitions): boolean {
  return (
    isJuel(model.expressionLanguage) ||
    someTextOf(model, (text, language) => (language ? isJuel(language) : text.includes("{") && isWrapped(text)))
  );
}

/** Whether the model relies on JUEL as the default for everything but input cells. */
export function isLegacy(model: Definitions): boolean {
  return someTextOf(
    model,
    (text, language, isTest) => !language && !isTest && (isWrapped(text) || isUnmarkedJuel(text)),
  );
}

/** A cell knows its column's value by the column's input variable, and that name by `inputVariableName`. */
function withInputVariable(node: Node, column: InputClause, { version, stated }: Origin): Node {
  if (!findNode(node, ({ kind }) => kind === "name") || !column.expression.text.trim()) return node;
  if (version === 8 && stated) return substitute(node, "cellInput", subjectAt);
  const name = camundaAttribute(column, "inputVariable") ?? "cellInput";
  return substitute(substitute(node, name, subjectAt), "inputVariableName", (at) => literal(name, at));
}

/** Warns where DMN 1.1 has `items[1]`, the second item under the default of its time and the first under today's. */
export function noteIndexes(decision: Decision, diagnostics: Diagnostic[]): void {
  someText(decision.logic, (text, language, isTest) => {
    if (language || isTest || !/\w\[\d+\]/.test(text.replace(QUOTED, "")) || isSyntaxError(parseJuel(text)))
      return false;
    const message = "a list counts from 1 here, as in FEEL; up to Camunda 7.12 this text was JUEL, which counts from 0";
    const hint = 'mark it with expressionLanguage="feel" or "juel"';
    return (
      diagnostics.push(diagnostic("warning", "ambiguous-dialect", message, { decision: decision.name, text }, hint)) > 0
    );
  });
}

function refused(text: string): Node {
  const [message, hint] = ["Camunda 8 does not run JUEL", 'write it in FEEL, or use the dialect "camunda7"'];
  return { kind: "invalid", code: "unsupported-logic", message, hint, start: 0, end: text.length };
}

/** JUEL has none of FEEL's functions and cannot add words, so a text that does either is FEEL even among JUEL. */
function needsFeel(node: Node, library: Library): boolean {
  const operation = operationOf(node);
  if (!operation) return node.kind === "call" && node.callee.kind === "name" && library.has(node.callee.name);
  const isWord = (arg: Node): boolean =>
    arg.kind === "literal" && typeof arg.value === "string" && numberOf(arg.value) === undefined;
  return operation.name === "+" && operation.args.some(isWord);
}

export interface ParserOptions {
  origin: Origin;
  /** Whether JUEL is the default for everything but input cells. */
  legacy: boolean;
  library: Library;
  /** False for an expression on its own. */
  inModel: boolean;
}

export function readersOf({
  origin,
  legacy,
  library,
  inModel,
}: ParserOptions): Pick<Dialect, "parseExpression" | "parseUnaryTests"> {
  const knowsJuel = origin.version !== 8;
  const isMarkedJuel = (text: string, language: string | undefined): boolean =>
    isJuel(language) || (isFeel(language) && isWrapped(text));
  const builtins = { variables: baseVocabulary(library), fields: baseVocabulary(library) };
  /** Camunda reads `a-b` as a difference, whatever variables there are. */
  const asCamunda = (place: TextPlace): TextPlace => ({
    ...place,
    known: origin.stated ? builtins : place.known,
    grammar: GRAMMAR,
  });

  function parseExpression(text: string, place: TextPlace): Node {
    const { language } = place;
    if (isMarkedJuel(text, language)) return knowsJuel ? parseJuel(text) : refused(text);
    // A model's default is FEEL's address, and only the word marks one expression as FEEL.
    const isMarkedFeel = /^feel/i.test(language ?? "");
    const juel = legacy && knowsJuel && isFeel(language) && !isMarkedFeel ? parseJuel(text) : undefined;
    if (juel && !isSyntaxError(juel) && !findNode(juel, (node) => needsFeel(node, library))) return juel;
    // An invocation names its knowledge model as it is, with no backticks.
    const callee = inModel && isMarkedFeel ? standard.parseExpression(text, place) : undefined;
    if (callee?.kind === "name") return callee;
    const node = standard.parseExpression(text, asCamunda(place));
    return text.includes("{") ? allowRepeatedKeys(node) : node;
  }

  function juelCell(text: string, column: InputClause): UnaryTestsNode {
    const type = origin.version === 7 ? typeName(column.expression.typeRef) : undefined;
    return testsOf(withInputVariable(parseJuel(text), column, origin), type);
  }

  function parseUnaryTests(text: string, place: TextPlace): UnaryTestsNode {
    const { language, column } = place;
    if (!column) return parseListedValues(text, place);
    if (isAnything(text)) return { negated: false, tests: [] };
    if (isMarkedJuel(text, language))
      return knowsJuel ? juelCell(text, column) : { negated: false, tests: [refused(text)] };
    let parsed = standard.parseUnaryTests(text, asCamunda(place));
    if (knowsJuel && parsed.tests.some(isSyntaxError)) {
      // Camunda 7's first FEEL engine handed its cells to JUEL, and so took single quotes.
      const requoted = standard.parseUnaryTests(
        text.replace(SINGLY_QUOTED, (all, inner) => (inner === undefined ? all : `"${inner}"`)),
        place,
      );
      if (!requoted.tests.some(isSyntaxError)) parsed = requoted;
      else if (isUnmarkedJuel(text)) return juelCell(text, column);
    }
    const tests = parsed.tests.map((test) => {
      if (test.kind === "literal") return test;
      return withInputVariable(
        matchingWhenTrue(text.includes("{") ? allowRepeatedKeys(test) : test, library),
        column,
        origin,
      );
    });
    return { negated: parsed.negated, tests };
  }

  return { parseExpression, parseUnaryTests };
}

/** The model's texts are parsed for this only when it is first asked, which few models need. */
export function pathsIn(model: Definitions, readers: ReturnType<typeof readersOf>, library: Library): ReadsPath {
  const known = { variables: baseVocabulary(library), fields: baseVocabulary(library) };
  let paths: Set<string> | undefined;
  const note = (node: Node): boolean => {
    if (node.kind === "path" && node.base.kind === "name") paths!.add(`${node.base.name}.${node.name}`);
    return false;
  };
  return (name, entry) => {
    if (!paths) {
      paths = new Set();
      someTextOf(model, (text, language, isTest) => {
        const roots = isTest
          ? standard.parseUnaryTests(text, { language, known }).tests
          : [readers.parseExpression(text, { language, known })];
        return roots.some((root) => findNode(root, note));
      });
    }
    return paths.has(`${name}.${entry}`);
  };
}
