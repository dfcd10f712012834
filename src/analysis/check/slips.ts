// Finds what is valid as written, but likely a slip of the pen: an empty result, a comma within a number, a name used twice,
// a date with no type.
import { oneLine } from "../../diagnostics/index.ts";
import { quote } from "../../feel/values/print.ts";
import { ANY_KIND, TEMPORAL_KINDS } from "../../feel/values/value.ts";
import {
  type GraphNode,
  partsOfKind,
  type ResolvedModel,
  type Table,
  type Usage,
  usageOf,
} from "../../resolve/index.ts";
import { groupBy } from "../groups.ts";
import { rulesInWords } from "../phrases.ts";
import { nameOfKind } from "../sets/value-set.ts";
import { type Finding, ownerOf } from "./findings.ts";

/**
 * Digits on both sides of a comma are one number to a reader where a comparison leads them, where those after it start
 * with a zero, or where they are a group of three after a shorter one. `1,2,3` and `100,200` are lists.
 */
const COMMA_IN_NUMBER =
  /[<>]=?\s*-?\d+(?:,\d+)+|(?<![\d.])\d+,0\d+(?:,\d+)*|^\s*-?\d{1,2}(?:,\d{3})+(?:\.\d+)?\s*$|^\s*-?0,\d\d+\s*$/;
const TEXTS_COMMENTS_AND_CALLS = /(?<!\\)"(?:\\.|[^"\\])*"|\/\*.*?(?:\*\/|$)|\/\/.*|\((?<!not\s*\()[^()]*\)/gs;

/** The number in some unary tests that FEEL would read as two tests, if there is one. */
export const splitNumberIn = (tests: string): string | undefined =>
  tests.includes(",") ? COMMA_IN_NUMBER.exec(tests.replace(TEXTS_COMMENTS_AND_CALLS, "_"))?.[0].trim() : undefined;

export const SPLIT_NUMBER_HINT =
  "write one number with no grouping and a decimal point, as in 10000 or 0.45, or put a space after the comma between two tests";

function inTable({ source, inputs, outputs, location, quirks }: Table): Finding[] {
  const finding = (kind: Finding["kind"], column: string, rules: number[], message: string, hint: string): Finding => ({
    kind,
    severity: "warning",
    message,
    ...ownerOf(location),
    location: { ...location, ...(rules.length === 1 && { rule: rules[0] }), ...(column && { column }) },
    rules,
    hint,
  });
  const numbered = source.rules.map(({ when, then }, at) => ({ when, then, number: at + 1 }));
  const commas = inputs.flatMap(({ name }, column) => {
    const cells = groupBy(
      numbered.filter(({ when }) => when[column]?.includes(",")),
      ({ when }) => when[column],
    );
    const allowed = [source.inputs[column].values?.text ?? "", []] as const;
    return [allowed, ...cells].flatMap(([text, rules]) => {
      if (!splitNumberIn(text)) return [];
      const message = `FEEL reads the comma in ${oneLine(text.trim())} as "or", and not as a part of the number`;
      return finding(
        "comma-in-number",
        name,
        rules.map(({ number }) => number),
        message,
        SPLIT_NUMBER_HINT,
      );
    });
  });
  const blanks = outputs.flatMap(({ name }, column) => {
    // Other engines leave an empty output out of the result, and their models count on that.
    const rules = numbered
      .filter(({ then }) => (quirks ? column === 0 && !then.join("").trim() : !then[column]?.trim()))
      .map(({ number }) => number);
    if (rules.length === 0) return [];
    const message = `the result${outputs.length > 1 && !quirks ? ` ${quote(name)}` : ""} is left empty in ${rulesInWords(rules)}`;
    return finding("empty-result", name, rules, message, "fill it in, or write null if no value is meant");
  });
  return [...commas, ...blanks];
}

/** Batches read such an input as its use suggests, so without this the fault would first show in a caller's JSON. */
function untypedDates(node: GraphNode, usage: Usage | undefined, path = node.name): Finding[] {
  if (!usage) return [];
  const { needsTemporal, likelyKinds: kinds, fields } = usage;
  if (!needsTemporal || kinds & ~TEMPORAL_KINDS)
    return [...fields].flatMap(([name, field]) => untypedDates(node, field, `${path}.${name}`));
  const kind = nameOfKind(kinds & -kinds);
  const message = `${quote(path)} is used as a ${kind} but has no type, so the text that a caller gives for it fails`;
  const hint = `declare the type ${kind}`;
  return [{ kind: "missing-type", severity: "warning", message, location: { ...node.location }, rules: [], hint }];
}

export function findSlips({ nodes, root }: ResolvedModel): Finding[] {
  const own = nodes.filter(({ unit }) => unit === root);
  const namesakes = [
    ...groupBy(
      own.filter(({ kind }) => kind === "decision"),
      ({ name }) => name,
    ),
  ].filter(([, { length }]) => length > 1);
  // Where the types of inputs are not checked, declaring one would not help.
  const untyped = own.filter(
    ({ kind, type }) => kind === "input" && type.kinds === ANY_KIND && !root.dialect.trustsInputs,
  );
  const usages = untyped.length > 0 ? usageOf(nodes) : undefined;
  return [
    ...untyped.flatMap((node) => untypedDates(node, usages?.get(node))),
    ...namesakes.map(
      ([name, all]): Finding => ({
        kind: "duplicate-name",
        severity: "warning",
        message: `${all.length} decisions are named ${quote(name)}, so a caller or an expression cannot tell them apart`,
        decision: name,
        location: { ...all[1].location },
        rules: [],
        hint: `rename one of ${all.map(({ element }) => quote(element.id)).join(", ")}`,
      }),
    ),
    ...own.flatMap(({ logic }) => partsOfKind(logic, "table")).flatMap(inTable),
  ];
}
