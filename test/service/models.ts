// Small models for the service's tests.
const input = (name: string, type_ref?: string) => ({ name, variable: { name, type_ref } });

/** Approves from `threshold`, refers from 500, and declines the rest. */
export function approval(threshold = 700, lowest = "< 500") {
  return {
    vdj: "1.0",
    id: "approval",
    name: "Credit approval",
    input_data: [input("Credit Score", "number"), input("Email", "string")],
    decisions: [
      {
        name: "Approval",
        required_inputs: ["Credit Score"],
        logic: {
          kind: "decisionTable",
          hit_policy: "FIRST",
          inputs: [{ expression: "Credit Score" }],
          outputs: [{ type_ref: "string" }],
          rules: [
            { when: [`>= ${threshold}`], then: ['"approved"'] },
            { when: [">= 500"], then: ['"referred"'] },
            { when: [lowest], then: ['"declined"'] },
          ],
        },
      },
    ],
  };
}

/** One decision, `Result`, over the untyped input `x`. */
export function formula(text: string) {
  const decisions = [{ name: "Result", required_inputs: ["x"], logic: { kind: "literalExpression", text } }];
  return { vdj: "1.0", id: "formula", name: "Formula", input_data: [input("x")], decisions };
}

/** With `x` at 1e9 it runs into the engine's limit of steps. */
export const loop = formula("sum(for i in 1..x return sum(for j in 1..100 return i * j))");

/** Asks an agent about the story, unless the amount is below `free`. `work` is an expression that runs after the answer. */
export function triage(free = 50, work = "0") {
  return {
    vdj: "1.0",
    id: "triage",
    name: "Triage",
    input_data: [input("Amount", "number"), input("Story", "string")],
    decisions: [
      {
        name: "Plausible",
        required_inputs: ["Story"],
        logic: {
          kind: "agentDecision",
          agent: {
            prompt_template: "Is this plausible? {{.story}}",
            input_bindings: [{ name: "story", feel: "Story" }],
            output_type: { type_ref: "boolean" },
          },
        },
      },
      {
        name: "Refund",
        required_inputs: ["Amount"],
        required_decisions: ["Plausible"],
        logic: {
          kind: "literalExpression",
          text: `if Amount < ${free} then "pay" else if Plausible then (if ${work} >= 0 then "pay" else "?") else "review"`,
        },
      },
    ],
  };
}

const DMN = 'xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/"';

export const rates = (rate: number, namespace = "urn:rates") => `<?xml version="1.0" encoding="UTF-8"?>
<definitions ${DMN} id="rates" name="Rates" namespace="${namespace}">
  <decision id="rate" name="Rate"><variable name="Rate"/><literalExpression><text>${rate}</text></literalExpression></decision>
</definitions>`;

export const importer = `<definitions ${DMN} id="fees" name="Fees" namespace="urn:fees">
  <import name="r" namespace="urn:rates" importType="https://www.omg.org/spec/DMN/20191111/MODEL/"/>
  <decision id="fee" name="Fee"><variable name="Fee"/>
    <informationRequirement><requiredDecision href="urn:rates#rate"/></informationRequirement>
    <literalExpression><text>r.Rate * 100</text></literalExpression></decision>
</definitions>`;
