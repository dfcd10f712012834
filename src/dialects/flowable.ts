// Flowable, whose cells are JUEL with nothing to say so.
import type { Diagnostic } from "../diagnostics/index.ts";
import { extendLibrary, type Library } from "../feel/builtins/builtin.ts";
import { findNode, type Node, type UnaryTestsNode } from "../feel/syntax/tree.ts";
import { FatalFault } from "../feel/values/fault.ts";
import { isNumber } from "../feel/values/number.ts";
import { quote } from "../feel/values/print.ts";
import { kindBits } from "../feel/values/value.ts";
import type { Decision, DecisionTable } from "../model/index.ts";
import type { Binding, Conversion, Dialect, TableQuirks, TextPlace } from "./dialect.ts";
import { conversionTo, javaTypes, unconverted } from "./java-types.ts";
import { testsOf } from "./juel/cells.ts";
import { juelOperators } from "./juel/operators.ts";
import { isWrapped, parseJuel } from "./juel/parser.ts";
import { givesList, isBlank, outputBindings, rowQuirks, withoutDefaults } from "./rows.ts";
import { isAnything, parseListedValues } from "./standard.ts";
import { subjectAt, substitute } from "./syntax.ts";

/** Stands for the column's expression, which Flowable writes before a cell such as `> 5` or `.contains('x')`. */
const COLUMN = "$column";

const javaName = (typeRef: string | undefined): string | undefined => (typeRef === "number" ? "double" : typeRef);

function parseCell(text: string, place: TextPlace): UnaryTestsNode {
  const { column } = place;
  if (!column) return parseListedValues(text, place);
  if (isAnything(text)) return { negated: false, tests: [] };
  const prefix = isWrapped(text) ? "" : /^\s*(?:[=!]=|[<>]|\.\D)/.test(text) ? `${COLUMN} ` : `${COLUMN} == `;
  return testsOf(substitute(parseJuel(text, prefix), COLUMN, subjectAt), javaName(column.expression.typeRef));
}

/** Flowable leaves an input to JUEL's operators. Making their conversions once keeps the column's cells constant. */
function inputConversion(typeRef: string | undefined): Conversion {
  const type = javaTypes.get(javaName(typeRef) ?? "");
  if (!type) return unconverted;
  // A boolean that the caller leaves out is false.
  const absent = typeRef === "boolean" ? false : null;
  return {
    plain: type.plain | (absent === null ? kindBits.null : 0),
    convert: (value) =>
      value === null
        ? absent
        : typeof value === "object" && !isNumber(value) && typeRef !== "date"
          ? value
          : (type.from(value) ?? value),
  };
}

function quirksOf(table: DecisionTable): TableQuirks {
  return {
    inputs: table.inputs.map(({ expression }) => inputConversion(expression.typeRef)),
    outputs: table.outputs.map(({ typeRef }) => (typeRef === "date" ? unconverted : conversionTo(javaName(typeRef)))),
    ...rowQuirks(table, { omitsBlanks: true, noHit: () => (givesList(table) ? [] : null) }),
  };
}

function bindings({ logic, name: decision }: Decision): Binding[] {
  if (logic?.kind !== "decisionTable") return [];
  if (!givesList(logic)) return outputBindings(logic);
  return outputBindings(logic).map(({ name }) => {
    const message = `Ruling does not run Flowable's reading of ${quote(name)} from the several rows of ${quote(decision)}`;
    return { name, indirect: true, pick: () => new FatalFault("unsupported-logic", message) };
  });
}

/** What Flowable does with a table that its cells alone do not say. */
function refusalOf({ attributes }: Decision, { outputs, rules, aggregation }: DecisionTable): string | undefined {
  const isForced = attributes?.some(({ name, value }) => name === "forceDMN11" && value === "true");
  if (isForced && (aggregation === "SUM" || aggregation === "COUNT"))
    return `Flowable's forceDMN11 leaves equal outputs out of a ${aggregation}`;
  const readsOutput = (node: Node): boolean => node.kind === "name" && outputs.some(({ name }) => name === node.name);
  const mayReadOutput = (text: string): boolean =>
    !isBlank(text) && outputs.some(({ name }) => name && text.includes(name));
  const rule = rules.findIndex(({ then }) =>
    then.some((text) => mayReadOutput(text) && findNode(parseJuel(text), readsOutput)),
  );
  return rule < 0
    ? undefined
    : `rule ${rule + 1} reads an output of its own table, which Flowable updates from cell to cell`;
}

function transformDecision(decision: Decision, diagnostics: Diagnostic[]): Decision {
  const { logic } = decision;
  if (logic?.kind !== "decisionTable") return decision;
  const detail = refusalOf(decision, logic);
  if (detail) return { ...decision, logic: { kind: "unknown", detail } };
  const inputs = logic.inputs.map((input) =>
    input.expression.typeRef === "collection"
      ? { ...input, expression: { ...input.expression, typeRef: undefined } }
      : input,
  );
  return { ...decision, logic: withoutDefaults({ ...logic, inputs }, decision, "Flowable", diagnostics) };
}

let library: Library | undefined;

export function flowable(): Dialect {
  library ??= extendLibrary(new Map(), juelOperators());
  return {
    name: "flowable",
    library,
    readsUndeclared: true,
    onError: "continue",
    trustsInputs: true,
    bindings,
    quirksOf,
    transform(definitions, diagnostics) {
      const decisions = definitions.decisions.map((decision) => transformDecision(decision, diagnostics));
      return { ...definitions, decisions };
    },
    parseExpression: (text) => parseJuel(text),
    parseUnaryTests: parseCell,
  };
}
