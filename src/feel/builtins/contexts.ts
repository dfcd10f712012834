// Built-in functions on contexts.
import { checkDepth, spend } from "../limits.ts";
import { Context, Shape } from "../values/context.ts";
import { Fault, invalid } from "../values/fault.ts";
import { describe, quote } from "../values/print.ts";
import type { List, Value } from "../values/value.ts";
import { builtin } from "./builtin.ts";

const entryShape = new Shape(["key", "value"]);

/** With `makesWay`, as in Camunda, a context is made wherever the keys lead through something else. */
export function put(context: Context, keys: List, value: Value, makesWay = false, depth = 0): Context | Fault {
  checkDepth(depth);
  const key = keys[depth];
  if (typeof key !== "string") return invalid("context put() needs one or more keys, all of them strings");
  let entry: Value | Fault = value;
  if (depth < keys.length - 1) {
    const inner = context.get(key) ?? null;
    if (!(inner instanceof Context || makesWay))
      return invalid(`the entry ${quote(key)} is ${describe(inner)}, and not a context`);
    entry = put(inner instanceof Context ? inner : Context.from([]), keys, value, makesWay, depth + 1);
  }
  if (entry instanceof Fault) return entry;
  const { shape, values } = context;
  const index = shape.indexOf(key);
  spend(100 + 16 * values.length);
  if (index >= 0 && index < shape.given) return new Context(shape, values.with(index, entry));
  if (shape.given < values.length) return Context.merged([context, Context.from([[key, entry]])]);
  return new Context(new Shape(shape.keys.concat(key)), values.concat([entry]));
}

/** With `lastWins`, as in Camunda, a key may come twice. */
export function fromEntries(list: readonly (Context | null)[], lastWins = false): Context | Fault {
  const entries = new Map<string, Value>();
  spend(20 * list.length);
  for (const entry of list) {
    const [key, value] = [entry?.get("key"), entry?.get("value")];
    if (typeof key !== "string" || value === undefined)
      return invalid(`context() needs entries with a string "key" and a "value", but got ${describe(entry)}`);
    if (!lastWins && entries.has(key)) return new Fault("duplicate-name", `the key ${quote(key)} is given twice`);
    entries.set(key, value);
  }
  return Context.from(entries);
}

export const contextFunctions = [
  builtin({
    name: "get value",
    parameters: { m: "context", key: "string" },
    returns: "Any",
    example: 'get value({tier: "gold"}, "tier")',
    run: (context: Context, key: string) => context.get(key) ?? null,
  }),
  builtin({
    name: "get entries",
    parameters: { m: "context" },
    returns: "list<context>",
    example: "get entries({a: 1})",
    run: (context: Context) => {
      spend(80 * context.values.length);
      return context.entries().map((entry) => new Context(entryShape, entry));
    },
  }),
  builtin({
    name: "context",
    parameters: { entries: "list<context>" },
    returns: "context",
    example: 'context([{key: "a", value: 1}])',
    run: (list: (Context | null)[]) => fromEntries(list),
  }),
  builtin({
    name: "context put",
    parameters: { context: "context", key: "string", value: "Any" },
    returns: "context",
    example: 'context put({a: 1}, "b", 2)',
    run: (context: Context, key: string, value: Value) => put(context, [key], value),
  }),
  builtin({
    name: "context put",
    parameters: { context: "context", keys: "list<string>", value: "Any" },
    returns: "context",
    example: 'context put({a: {b: 1}}, ["a", "b"], 2)',
    run: (context: Context, keys: List, value: Value) => put(context, keys, value),
  }),
  builtin({
    name: "context merge",
    parameters: { contexts: "list<context>" },
    returns: "context",
    example: "context merge([{a: 1, b: 1}, {b: 2}])",
    run: (contexts: (Context | null)[]) =>
      contexts.includes(null)
        ? new Fault("null-operand", "cannot merge a context and null")
        : Context.merged(contexts as Context[]),
  }),
];
