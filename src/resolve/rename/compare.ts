// Checks that a renamed model resolves to the same trees as before, apart from the name.
import { quote, toLiteral } from "../../feel/values/print.ts";
import { locationOf } from "../scope.ts";
import { type Expr, type Local, partsOf, valuesOfTests } from "../tree.ts";
import { type Draft, refuse } from "./draft.ts";
import type { Editor } from "./edits.ts";

/** Leaves out what depends only on how a name is spelt, such as the built-in that an absent input falls back on. */
function essence(expr: Expr): Expr {
  if (expr.kind === "given") return { ...expr, kind: "node" };
  // JUEL reads `a.year` as `a["year"]`, and `a.age` as a path.
  const [base, key] = expr.kind === "builtin call" && expr.signatures[0].name === "<[]>" ? expr.args : [];
  if (key?.kind === "literal" && typeof key.value === "string") return { ...key, kind: "path", base, name: key.value };
  return expr.kind === "builtin" && expr.variable ? expr.variable : expr;
}

/** The parts of a part that may spell its name for it. */
const spelling = (expr: Expr): readonly Expr[] =>
  expr.kind === "builtin call" ? expr.args.slice(1) : expr.kind === "item field" ? partsOf(expr) : [];

function localsOf(expr: Expr): readonly (Local | undefined)[] {
  if (expr.kind === "context") return expr.entries;
  if (expr.kind === "function") return [expr.self, ...expr.parameters];
  if (expr.kind === "filter") return [expr.item];
  if (expr.kind === "table") return [expr.subject];
  if (expr.kind === "in") return [expr.tests.subject];
  return "iterators" in expr
    ? [expr.kind === "for" ? expr.partial : undefined, ...expr.iterators.map(({ local }) => local)]
    : [];
}

/** All that a part means beside its parts and its locals. `spell` gives each name as it should now be. */
function signatureOf(expr: Expr, spell: (name: string) => string): unknown {
  switch (expr.kind) {
    case "literal":
      return typeof expr.value === "string" ? [spell(expr.value)] : toLiteral(expr.value);
    case "node":
      // An undeclared input gets its slot where it is first read, so only its name is steady.
      return expr.node.kind === "input" && expr.node.unit.path.length === 0 ? [spell(expr.node.name)] : expr.node.slot;
    case "binding":
      return expr.bound.map(({ node }) => node.slot);
    case "path":
    case "item field":
      return spell(expr.name);
    case "record":
      return expr.keys.length;
    case "context":
      return expr.entries.map(({ name }) => spell(name));
    case "call":
      return expr.names?.map(spell);
    case "builtin":
    case "builtin call":
      return expr.signatures[0].name;
    case "table":
      return expr.inputs.map(({ formulas }) => formulas.size);
    case "instance of":
      return expr.type.kinds;
    case "fault":
      return expr.fault.code;
    default:
      return "operator" in expr && expr.operator;
  }
}

/** `isField` tells the bare names in filters that are fields, whatever they would mean outside. */
export function checkSameMeaning(before: Draft, after: Draft, editor: Editor, isField: (expr: Expr) => boolean): void {
  const { from, to, renamed } = editor;
  const rootsOf = ({ model, tests }: Draft): (Expr | undefined)[] => [
    ...model.nodes.filter(({ kind }) => kind !== "input").map(({ logic }) => logic),
    ...[...tests.values()].flatMap(valuesOfTests),
  ];
  const roots = rootsOf(after);
  const pairs = rootsOf(before).map((root, at) => [root!, roots[at]!]);
  const counterparts = new Map<Local | undefined, Local | undefined>();
  const subjects = [...after.tests.values()];
  for (const [at, { subject }] of [...before.tests.values()].entries())
    counterparts.set(subject, subjects[at]?.subject);

  const hint = "choose a name that nothing else here has, with no keyword or symbol in it";
  const differ = (old: Expr): never =>
    refuse(`with the name ${quote(to)}, this would mean something else`, locationOf(old), hint);
  for (const pair of pairs) {
    if (!pair[1]) differ(pair[0]);
    const [old, now] = pair.map(essence);
    const isRenamed = [pair[0], ...spelling(pair[0])].some((part) => renamed.has(part));
    const spell = (name: string): string => (isRenamed && name === from ? to : name);
    const [parts, others] = [old, now].map((expr) => (isField(pair[0]) ? [] : partsOf(expr)));
    const isSame =
      old.kind === now.kind &&
      parts.length === others.length &&
      JSON.stringify(signatureOf(old, spell)) === JSON.stringify(signatureOf(now, String)) &&
      (old.kind !== "local" || counterparts.get(old.local) === (now as typeof old).local);
    if (!isSame) differ(old);
    const locals = localsOf(now);
    for (const [at, local] of localsOf(old).entries()) counterparts.set(local, locals[at]);
    for (const [at, part] of parts.entries()) pairs.push([part, others[at]]);
  }

  const known = new Map<string, number>();
  for (const { code } of before.diagnostics) known.set(code, (known.get(code) ?? 0) + 1);
  for (const { code, message, location } of after.diagnostics) {
    if (!known.get(code)) refuse(`with the name ${quote(to)}, ${message}`, location);
    known.set(code, known.get(code)! - 1);
  }
}
