// Small VDJ models with agent decisions, and agents to answer them.
import { type AgentRequest, loadModel } from "../../src/index.ts";

export const literal = (text: string) => ({ kind: "literalExpression", text });

export function ask(prompt: string, bindings: Record<string, string> = {}, rest: object = {}) {
  const input_bindings = Object.entries(bindings).map(([name, feel]) => ({ name, feel }));
  return { kind: "agentDecision", agent: { prompt_template: prompt, input_bindings, ...rest } };
}

/** Each rule is its cells, the last of which is the output. */
export function table(hit_policy: string, columns: string[], rules: string[][], output: object = {}) {
  return {
    kind: "decisionTable",
    hit_policy,
    inputs: columns.map((expression) => ({ expression })),
    outputs: [{ name: "out", ...output }],
    rules: rules.map((cells) => ({ when: cells.slice(0, -1), then: cells.slice(-1) })),
  };
}

export interface Parts {
  inputs?: string[];
  /** Knowledge models by name: their parameters, then their body. */
  functions?: Record<string, [string[], object]>;
  types?: object[];
}

/** Each decision requires every input and knowledge model, and the decisions before it. Text is FEEL. */
export function document(
  decisions: Record<string, object | string>,
  { inputs = [], functions = {}, types }: Parts = {},
) {
  const names = Object.keys(decisions);
  return {
    vdj: "1.0",
    id: "m",
    name: "m",
    item_definitions: types,
    input_data: inputs.map((name) => ({ name })),
    business_knowledge_models: Object.entries(functions).map(([name, [parameters, body]], index) => ({
      name,
      required_knowledge: Object.keys(functions).slice(0, index),
      encapsulated_logic: { kind: "functionDefinition", parameters: parameters.map((each) => ({ name: each })), body },
    })),
    decisions: Object.entries(decisions).map(([name, logic], index) => ({
      name,
      required_inputs: inputs,
      required_knowledge: Object.keys(functions),
      required_decisions: names.slice(0, index),
      logic: typeof logic === "string" ? literal(logic) : logic,
    })),
  };
}

export const model = (...parts: Parameters<typeof document>) => loadModel(document(...parts));

export const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** An agent that keeps its requests, and the prompts of those that were out at the same time. */
export function spy(answer: (request: AgentRequest) => unknown) {
  const requests: AgentRequest[] = [];
  const rounds: string[][] = [];
  let running = 0;
  const agent = async (request: AgentRequest) => {
    requests.push(request);
    if (running++ === 0) rounds.push([]);
    rounds.at(-1)!.push(request.prompt);
    try {
      await null;
      return { value: await answer(request) };
    } finally {
      running--;
    }
  };
  return { agent, requests, rounds };
}

export const codes = ({ diagnostics }: { diagnostics: readonly { severity: string; code: string }[] }) =>
  diagnostics.map(({ severity, code }) => `${severity} ${code}`);
