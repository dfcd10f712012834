import { loadModel } from "../../src/index.ts";

/** A model in Markdown. An input is "name | type | allowed", and a decision is FEEL, or a table if it holds a bar. */
export function sourceOf(inputs: string[], decisions: Record<string, string>) {
  const sections = Object.entries(decisions).map(
    ([name, logic]) => `## ${name}\n\n${logic.includes("|") ? logic : `\`\`\`feel\n${logic}\n\`\`\``}`,
  );
  const rows = inputs.map((input) => `| ${input} |${input.split("|").length < 3 ? " |" : ""}`);
  return ["# Test", "## Inputs", ["| Name | Type | Allowed |", "|-|-|-|", ...rows].join("\n"), ...sections].join(
    "\n\n",
  );
}

export const modelOf = (inputs: string[], decisions: Record<string, string>) => loadModel(sourceOf(inputs, decisions));

export const table = (policy: string, header: string, ...rules: string[]) =>
  [
    `Hit policy: ${policy}\n`,
    `| ${header} |`,
    `|${header
      .split("|")
      .map(() => "-|")
      .join("")}`,
    ...rules.map((rule) => `| ${rule} |`),
  ].join("\n");
