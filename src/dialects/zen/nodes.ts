// Translates one node of a graph: its own logic, and the input field, loop, output path and pass-through around it.
import type { Diagnostic } from "../../diagnostics/index.ts";
import { spend } from "../../feel/limits.ts";
import { Context } from "../../feel/values/context.ts";
import { isList, type List, type Value } from "../../feel/values/value.ts";
import type { ContextExpression, Decision, DecisionTable, Expression } from "../../model/index.ts";
import { jdmSetting } from "../../model/jdm.ts";
import { type Scope, translate } from "./expressions.ts";
import { type Data, dataOf, type Field, merged } from "./flow.ts";
import { withPath } from "./merge.ts";
import { mergeData, nullableEntries } from "./nulls.ts";
import { parseZen, ZenError } from "./parser.ts";
import { translateTable } from "./table.ts";
import { choice, forEach, NOWHERE, NULL_TERM, named, pathOf, type Term } from "./terms.ts";
import type { Texts } from "./texts.ts";
import { ANY, ARRAY, NULL, OBJECT } from "./values.ts";

/** The knowledge model that an imported graph becomes. */
export const GRAPH_FUNCTION = "graph";

export interface TranslatedNode {
  logic: Expression;
  kinds: number;
  /** Whether it can end the evaluation with an error. */
  mayFail: boolean;
  /** The node's output, from the value of its logic. */
  outputOf(value: Term): Data;
}

/** A node without its input field, loop, output path and pass-through. */
interface Core extends TranslatedNode {
  /** Whether the output may be null, as that of a table is where no rule matches. */
  mayBeNull?: boolean;
}

interface Place {
  texts: Texts;
  report(problem: Diagnostic): void;
}

export const letting = (entries: readonly (readonly [string, Expression])[], result: Expression): Expression => ({
  kind: "context",
  entries: [...entries.map(([name, value]) => ({ variable: { name }, value })), { value: result }],
});

/** What Zen cannot compile is an error of the node that holds it. */
function compiled(text: string, scope: Scope): Term {
  try {
    return translate(parseZen(text), scope);
  } catch (error) {
    if (!(error instanceof ZenError)) throw error;
    const { code, message, hint, span } = error;
    return { node: { kind: "invalid", code, message, hint, ...span }, kinds: ANY };
  }
}

function expressions({ entries }: ContextExpression, scope: Scope, { texts }: Place): Core {
  const { flow } = scope;
  const names = new Set<string>();
  const fields: (Field & { name: string })[] = [];
  const boxes = entries.map(({ variable, value }) => {
    const key = variable?.name ?? "";
    const text = value?.kind === "literalExpression" ? value.text : "";
    const subject = fields.length > 0 && text.includes("$") ? flow.fields([...fields]) : undefined;
    const term = compiled(text, { ...scope, subject, entries: names });
    let name = /^[$?<]|^$/.test(key) ? `'${key}` : key;
    while (names.has(name)) name += "'";
    names.add(name);
    fields.push({ name, path: key.split("."), value: named(name, term.kinds), nullable: nullableEntries(term.node) });
    // A blank box would be null, where Zen fails.
    return { variable: { name }, value: texts.box(text.trim() ? text : '" "', term) };
  });
  return {
    logic: { kind: "context", entries: boxes },
    kinds: OBJECT,
    mayFail: true,
    outputOf: (row) =>
      flow.fields(fields.map(({ name, value, ...field }) => ({ ...field, value: pathOf(row, [name], value.kinds) }))),
  };
}

/** Under "first", a column whose field ends in `[]` collects from all the rules that match. */
function firstAndLists(rows: List, paths: readonly (readonly string[])[]): Value {
  spend(rows.length * paths.length);
  const valueAt = (row: Value, path: readonly string[]): Value | undefined =>
    path.reduce<Value | undefined>((holder, key) => (holder instanceof Context ? holder.get(key) : undefined), row);
  const collected = (path: readonly string[]): List =>
    rows.map((row) => valueAt(row, path)).filter((value) => value !== undefined);
  return rows.length === 0 ? null : paths.reduce((result, path) => withPath(result, path, collected(path)), rows[0]);
}

function table(source: DecisionTable, scope: Scope, { texts, report }: Place, tellsHits: boolean): Core {
  const { calls, flow } = scope;
  const lists = source.outputs.flatMap(({ name }) => (name?.endsWith("[]") ? [name.slice(0, -2).split(".")] : []));
  const outputs = source.outputs.map((output) => ({ ...output, name: output.name?.replace(/\[\]$/, "") }));
  const isFirst = source.hitPolicy !== "COLLECT";
  const hitPolicy = isFirst && lists.length === 0 ? "FIRST" : "COLLECT";
  const { logic, kinds, alwaysHits, fieldsOf } = translateTable(
    { ...source, hitPolicy, outputs },
    scope,
    texts,
    report,
    tellsHits,
  );
  if (hitPolicy === "FIRST") {
    const outputOf = (row: Term): Data => flow.fields(fieldsOf(row));
    return { logic, kinds: alwaysHits ? kinds : kinds | NULL, mayFail: false, mayBeNull: !alwaysHits, outputOf };
  }
  const row = calls.freshName();
  let result = forEach(row, named("$rows", ARRAY), flow.read(flow.fields(fieldsOf(named(row, kinds)))));
  if (isFirst) {
    const run = (rows: Value): Value => (isList(rows) ? firstAndLists(rows, lists) : null);
    result = calls.custom(`first and ${JSON.stringify(lists)}`, [result], OBJECT | NULL, () => ({ run }));
  }
  return {
    logic: letting([["$rows", logic]], texts.box("$rows", result)),
    kinds: result.kinds,
    mayFail: false,
    outputOf: dataOf,
  };
}

function subDecision(key: string, { calls, flow, root }: Scope, { texts }: Place): Core {
  const callee = pathOf(named(key, OBJECT), [GRAPH_FUNCTION]).node;
  const call: Term = {
    node: { kind: "call", callee, args: [flow.read(root).node], ...NOWHERE },
    kinds: OBJECT | ARRAY,
  };
  calls.makesDates = true;
  return { logic: texts.box(key || '""', call), kinds: call.kinds, mayFail: true, outputOf: dataOf };
}

function coreOf(decision: Decision, scope: Scope, place: Place, tellsHits: boolean): Core {
  const { logic, name } = decision;
  const type = jdmSetting(decision, "type");
  if (type === "decisionNode") return subDecision(jdmSetting(decision, "key") ?? "", scope, place);
  if (type === "decisionTableNode" && logic?.kind === "decisionTable") return table(logic, scope, place, tellsHits);
  if (type === "expressionNode" && logic?.kind === "context") return expressions(logic, scope, place);
  const detail = `${JSON.stringify(name)} lacks the attributes that say which kind of JDM node it is`;
  return {
    logic: logic?.kind === "unknown" ? logic : { kind: "unknown", detail },
    kinds: ANY,
    mayFail: true,
    outputOf: dataOf,
  };
}

export function translateNode(decision: Decision, scope: Scope, place: Place): TranslatedNode {
  const { calls, flow, root } = scope;
  const { texts } = place;
  const [inputField, outputPath, passThrough, executionMode] = (
    ["inputField", "outputPath", "passThrough", "executionMode"] as const
  ).map((setting) => jdmSetting(decision, setting));
  const given = inputField === undefined ? undefined : compiled(inputField, scope);
  const own = named("$input", executionMode ? ANY : (given?.kinds ?? ANY));
  const core = coreOf(
    decision,
    given || executionMode ? { ...scope, root: dataOf(own) } : scope,
    place,
    !!(outputPath || executionMode),
  );
  const wholeOf = (value: Term): Term => {
    const whole = flow.read(core.outputOf(value));
    return core.mayBeNull ? choice(calls.isSet(value), whole, NULL_TERM) : whole;
  };

  let { logic, kinds, outputOf } = core;
  if (executionMode) {
    const value = named("$output", kinds);
    const output = passThrough ? flow.read(merged(dataOf(own), core.outputOf(value))) : wholeOf(value);
    const items = texts.box(inputField ?? "$root", calls.call("executionMode: loop", [given ?? flow.read(root)]));
    const body = letting([["$output", logic]], texts.box("$output", output));
    logic = { kind: "for", variable: "$input", in: { value: items }, body: { value: body } };
    [kinds, outputOf] = [ARRAY, dataOf];
  } else if (given) logic = letting([["$input", texts.box(inputField!, given)]], logic);

  const placed = (value: Term): Data => {
    const output = outputOf(value);
    if (!outputPath) return output;
    const path = outputPath.split(".");
    if (executionMode) return flow.fields([{ path, value }]);
    // An object that is sure to be there need not be built before it is merged.
    if (output.kind === "fields" && !core.mayBeNull && output.fields.some(({ isSet }) => !isSet))
      return flow.fields(output.fields.map((field) => ({ ...field, path: [...path, ...field.path] })));
    return flow.fields([{ path, value: wholeOf(value) }]);
  };
  return {
    logic,
    kinds,
    mayFail: core.mayFail || !!given || !!executionMode,
    outputOf: (value) => (passThrough ? mergeData(root, placed(value), scope) : placed(value)),
  };
}
