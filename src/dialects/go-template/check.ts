// Finds at load what would go wrong in rendering: a field that no binding supplies, a wrong call, a missing template.
import { didYouMean } from "../../diagnostics/index.ts";
import { quote } from "../../feel/values/print.ts";
import { functions } from "./functions.ts";
import { type Operand, type Pipeline, ROOT, type Step, type Template, type Variable } from "./parse.ts";
import { type Span, TemplateError } from "./tokens.ts";

/** Which values are known to be the bindings themselves, whose fields can be checked. */
interface Known {
  dot: boolean;
  variables: Set<Variable>;
}

export function checkTemplate({ steps, defined }: Template, bindings: readonly string[]): TemplateError[] {
  const errors = new Map<number, TemplateError>();
  const report = (message: string, span: Span, hint?: string): unknown =>
    errors.set(span.start, new TemplateError(message, span, hint));
  const checked = new Set<string>();

  function field(name: string, span: Span): void {
    if (bindings.includes(name)) return;
    const listed = bindings.length > 0 ? `the bindings are ${bindings.map(quote).join(", ")}` : "add a binding";
    report(`no binding supplies ${quote(name)}`, span, didYouMean(name, bindings) ?? listed);
  }

  /** Whether the operand is the bindings. */
  function operand(node: Operand, known: Known): boolean {
    if (node.kind === "dot") return known.dot;
    if (node.kind === "variable") return known.variables.has(node.variable);
    if (node.kind === "pipeline") return pipeline(node.pipeline, known);
    if (node.kind === "field" && operand(node.of, known)) field(node.name, node);
    if (node.kind !== "call") return false;
    const { name, args } = node;
    const { least, most = args.length } = functions.get(name)!;
    if (args.length < least || args.length > most)
      report(`${name} cannot take ${args.length} argument${args.length === 1 ? "" : "s"}`, node);
    const [isBindings] = args.map((arg) => operand(arg, known));
    if (name === "index" && isBindings && args[1]?.kind === "constant") field(String(args[1].value), args[1]);
    return false;
  }

  function pipeline({ sets, value }: Pipeline, known: Known, isRange = false): boolean {
    const isBindings = operand(value, known) && !isRange;
    for (const variable of sets) known.variables[isBindings ? "add" : "delete"](variable);
    return isBindings;
  }

  function walk(list: readonly Step[], known: Known): void {
    for (const step of list) {
      if (!("pipeline" in step)) continue;
      const isBindings = !!step.pipeline && pipeline(step.pipeline, known, step.kind === "range");
      if ("body" in step) {
        walk(step.body, step.kind === "if" ? known : { ...known, dot: isBindings });
        walk(step.otherwise, known);
      } else if (step.kind === "template") {
        const body = defined.get(step.name.value as string);
        const call = `${isBindings} ${step.name.value}`;
        if (!body) report(`there is no template ${step.name.text}`, step.name);
        else if (!checked.has(call)) {
          checked.add(call);
          enter(body, isBindings);
        }
      }
    }
  }

  function enter(list: readonly Step[], dot: boolean): void {
    walk(list, { dot, variables: new Set(dot ? [ROOT] : []) });
  }

  enter(steps, true);
  return [...errors.values()];
}
