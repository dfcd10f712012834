// Follows an agent's bindings through its prompt, whose template reads fields as `.customer.name`.
import { type Operand, type Pipeline, ROOT, type Step, type Template } from "../../dialects/go-template/parse.ts";
import { type Flow, NOTHING, type Structure, type Structures, union } from "./structures.ts";

/** A part of a prompt that spells a field's name. */
export class PromptSite {
  readonly template: Template;
  readonly operand: Operand;

  constructor(template: Template, operand: Operand) {
    this.template = template;
    this.operand = operand;
  }
}

export function followPrompt(template: Template, bindings: Structure, structures: Structures): void {
  const read = (flow: Flow, name: string, node: Operand): Flow =>
    structures.read(flow, name, new PromptSite(template, node));

  function operand(node: Operand, dot: Flow, root: Flow): Flow {
    switch (node.kind) {
      case "constant":
        return NOTHING;
      case "dot":
        return dot;
      case "variable":
        return node.variable === ROOT ? root : structures.hold(node.variable);
      case "field":
        return read(operand(node.of, dot, root), node.name, node);
      case "pipeline":
        return pipeline(node.pipeline, dot, root);
      case "call": {
        const args = node.args.map((arg) => operand(arg, dot, root));
        if (node.name !== "index") return union(args);
        const step = (flow: Flow, key: Operand): Flow =>
          key.kind === "constant" && typeof key.value === "string" ? read(flow, key.value, key) : flow;
        return node.args.slice(1).reduce(step, args[0] ?? NOTHING);
      }
    }
  }

  function pipeline({ sets, value }: Pipeline, dot: Flow, root: Flow): Flow {
    const flow = operand(value, dot, root);
    for (const variable of sets) structures.hold(variable, flow);
    return flow;
  }

  function walk(steps: readonly Step[], dot: Flow, root: Flow): void {
    for (const step of steps) {
      const flow = "pipeline" in step && step.pipeline ? pipeline(step.pipeline, dot, root) : NOTHING;
      if (step.kind === "template") structures.hold(template.defined.get(String(step.name.value)) ?? step, flow);
      if (!("body" in step)) continue;
      walk(step.body, step.kind === "if" ? dot : flow, root);
      walk(step.otherwise, dot, root);
    }
  }

  walk(template.steps, new Set([bindings]), new Set([bindings]));
  for (const steps of template.defined.values()) walk(steps, structures.hold(steps), structures.hold(steps));
}
